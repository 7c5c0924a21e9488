import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";
import type { Cause, FailureCluster, Test, Triage } from "../api/types";
import { pageOf } from "../lib/address";
import { duration, firstLine, grouped, plural, testLabel } from "../lib/format";
import { testLook } from "../lib/looks";
import { Badge, CauseBadge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { PageLink, useAddress } from "../ui/navigation";
import { useRunLinks } from "./links";
import { ResultOutput } from "./Output";
import { useRun } from "./source";
import { noveltyLook } from "./wording";

export function TestRow({ test }: { test: Test }) {
  const { run } = useRun();
  const links = useRunLinks();
  return (
    <div className="test-row">
      <Badge plain look={testLook(test)} />
      <Link data-row className="name mono" to={links.test(test)} title={test.test}>
        {testLabel(test)}
      </Link>
      {test.reason && (
        <small className="reason" title={test.reason}>
          {firstLine(test.reason)}
        </small>
      )}
      {test.quarantine && (
        <PageLink className="small aside" to={pageOf.quarantine(run.tenant, test.quarantine)}>
          {test.quarantine}
        </PageLink>
      )}
      {test.failureCause && (
        <span className="aside">
          <CauseBadge cause={test.failureCause} />
        </span>
      )}
      <small className="took">
        {test.durationMs !== undefined && test.attempts !== 0 && duration(test.durationMs)}
      </small>
    </div>
  );
}

interface Props {
  cluster: FailureCluster;
  triage: Triage;
  linked: boolean;
  openAtFirst: boolean;
}

export function ClusterCard({ cluster, triage, linked, openAtFirst }: Props) {
  const { example, tests, owners } = cluster;
  const address = useAddress();
  const card = useRef<HTMLElement>(null);
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? (openAtFirst || linked);
  const [shown, setShown] = useState(3);
  useEffect(() => {
    if (linked) card.current?.scrollIntoView({ block: "nearest" });
  }, [linked]);
  const causes = new Set<Cause | undefined>(tests.map((test) => test.failureCause));
  const count = (status: Test["status"]) => tests.filter((test) => test.status === status).length;
  return (
    <article ref={card} className={`card cluster${linked ? " linked" : ""}`}>
      <div className="cluster-head">
        <h3>
          <button data-row aria-expanded={open} onClick={() => setOpen(!open)}>
            <Icon name="down" />
            <span>{cluster.summary}</span>
          </button>
        </h3>
        <Link
          className="button quiet"
          replace
          to={address.link({ cluster: example.sequence })}
          aria-label="Link to this cause"
        >
          <Icon name="link" />
        </Link>
      </div>
      <div className="meta small">
        <strong>{plural(tests.length, "test")}</strong>
        <Badge look={noveltyLook(cluster, triage)} />
        {[...causes].map((cause) => (
          <CauseBadge key={cause ?? ""} cause={cause} />
        ))}
        {count("passed") > 0 && <span>{grouped(count("passed"))} passed on a retry</span>}
        {count("quarantined") > 0 && <span>{grouped(count("quarantined"))} quarantined</span>}
        {owners.length > 0 && <span>suggested owner {owners.join(" ")}</span>}
      </div>
      {open && (
        <>
          <ResultOutput
            sequence={example.sequence}
            message={example.message}
            caption={testLabel(example)}
            excerpt
          />
          <ul className="rows">
            {tests.slice(0, shown).map((test, index) => (
              <li key={index}>
                <TestRow test={test} />
              </li>
            ))}
            {tests.length > shown && (
              <li>
                <button className="link" onClick={() => setShown(shown + 100)}>
                  Show more of the other {grouped(tests.length - shown)}
                </button>
              </li>
            )}
          </ul>
        </>
      )}
    </article>
  );
}
