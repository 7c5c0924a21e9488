import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";
import type { Cause, FailureCluster, Test, Triage } from "../api/types";
import { grouped, plural, testLabel } from "../lib/format";
import { Badge, CauseBadge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { ShowMore } from "../ui/layout";
import { useAddress } from "../ui/navigation";
import { ResultOutput } from "./Output";
import { TestRow } from "./TestRow";
import { noveltyLook } from "./wording";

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
  const [shown, setShown] = useState(tests.length > 5 ? 3 : 5);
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
        {owners.length > 0 && <span>Suggested owner: {owners.join(" ")}</span>}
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
                <TestRow test={test} brief={causes.size === 1} />
              </li>
            ))}
            {tests.length > shown && (
              <li>
                <ShowMore
                  left={tests.length - shown}
                  step={100}
                  onMore={(step) => setShown(shown + step)}
                />
              </li>
            )}
          </ul>
        </>
      )}
    </article>
  );
}
