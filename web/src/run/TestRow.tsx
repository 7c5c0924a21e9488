import { memo } from "react";
import { Link } from "react-router";
import type { Test } from "../api/types";
import { pageOf } from "../lib/address";
import { duration, firstLine, testLabel } from "../lib/format";
import { testLook } from "../lib/looks";
import { Badge, CauseBadge } from "../ui/Badge";
import { PageLink } from "../ui/navigation";
import { useRunLinks } from "./links";
import { useRun } from "./source";

interface Props {
  test: Test;
  /** Leaves out the cause and the reason, where a heading has given them. */
  brief?: boolean;
}

// A long list draws all its rows at each step of a scroll, and few of them have changed.
export const TestRow = memo(function TestRow({ test, brief = false }: Props) {
  const { run } = useRun();
  const links = useRunLinks();
  return (
    <div className="test-row">
      <Badge plain look={testLook(test)} />
      <Link data-row className="name mono" to={links.test(test)} title={test.test}>
        <bdi>{testLabel(test)}</bdi>
      </Link>
      {!brief && test.reason && (
        <small className="reason" title={test.reason}>
          {firstLine(test.reason)}
        </small>
      )}
      {test.ranNoChangedCode && (
        <small className="aside" title="It ran no code that has changed since it passed.">
          Likely not the change's fault
        </small>
      )}
      {test.quarantine && (
        <PageLink className="small aside" to={pageOf.quarantine(run.tenant, test.quarantine)}>
          {test.quarantine}
        </PageLink>
      )}
      {!brief && test.failureCause && (
        <span className="aside">
          <CauseBadge cause={test.failureCause} />
        </span>
      )}
      <small className="took">
        {test.reusedFrom ? (
          <span title={`It really ran in ${test.reusedFrom}.`}>reused</span>
        ) : (
          test.durationMs !== undefined && test.attempts !== 0 && duration(test.durationMs)
        )}
      </small>
    </div>
  );
});
