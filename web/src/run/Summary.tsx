import { useState } from "react";
import { Link } from "react-router";
import type { FailureCluster, Run, Test, Triage } from "../api/types";
import { positive } from "../lib/address";
import { capital, firstLine, grouped, plural } from "../lib/format";
import { CauseBadge } from "../ui/Badge";
import { Section, ShowMore } from "../ui/layout";
import { useAddress } from "../ui/navigation";
import { Empty, Loaded, Notice } from "../ui/states";
import { ClusterCard } from "./ClusterCard";
import { useRunLinks } from "./links";
import { Output } from "./Output";
import { useAttempts, useEvidence, useRun, useTriage } from "./source";
import { TestRow } from "./TestRow";
import { shardName } from "./wording";

const shownAtFirst = 10;
const openAtFirst = 3;

const printedBy = ({ message, output }: Run["suiteErrors"][number]) =>
  [message.trim().split("\n").slice(1).join("\n"), output].filter(Boolean).join("\n\n");

function SuiteErrors() {
  const { suiteErrors } = useRun().run;
  if (suiteErrors.length === 0) return null;
  return (
    <Section
      title={plural(suiteErrors.length, "suite error")}
      note="Failures that belong to no test. No retry or quarantine clears one."
    >
      {suiteErrors.map((error, index) => (
        <div key={index} className="card padded stack">
          <div className="cluster-head">
            <h3>{firstLine(error.message)}</h3>
            <CauseBadge cause={error.cause} />
          </div>
          {printedBy(error) && <Output text={printedBy(error)} message={error.message} />}
        </div>
      ))}
    </Section>
  );
}

const tolerated = ({ status }: Test) => status === "passed" || status === "quarantined";
const failsTheRun = ({ tests }: FailureCluster) => !tests.every(tolerated);

function Clusters({ clusters, triage }: { clusters: FailureCluster[]; triage: Triage }) {
  const [shown, setShown] = useState(shownAtFirst);
  const linked = positive(useAddress().get("cluster"));
  return (
    <>
      {clusters.map(
        (cluster, index) =>
          (index < shown || cluster.example.sequence === linked) && (
            <ClusterCard
              key={cluster.example.sequence}
              cluster={cluster}
              triage={triage}
              linked={cluster.example.sequence === linked}
              openAtFirst={index < openAtFirst && failsTheRun(cluster)}
            />
          ),
      )}
      <ShowMore
        left={clusters.length - shown}
        step={50}
        onMore={(step) => setShown(shown + step)}
      />
    </>
  );
}

function Failures({ triage }: { triage: Triage }) {
  const known = ({ state }: FailureCluster) => Number(state !== "new");
  const clusters = triage.clusters.filter(failsTheRun).sort((a, b) => known(a) - known(b));
  if (clusters.length === 0) return null;
  const failures = clusters.flatMap(({ tests }) => tests).filter((test) => !tolerated(test));
  return (
    <Section
      title={`${plural(failures.length, "failure")} with ${plural(clusters.length, "likely cause")}`}
    >
      {triage.leftOut ? (
        <Notice tone="warn">
          {grouped(triage.leftOut)} more were not looked at. They are under Tests.
        </Notice>
      ) : null}
      <Clusters clusters={clusters} triage={triage} />
    </Section>
  );
}

function ToleratedFailures({ triage }: { triage: Triage }) {
  const clusters = triage.clusters.filter((cluster) => !failsTheRun(cluster));
  if (clusters.length === 0) return null;
  return (
    <Section title="Failures of tests that then passed, or are quarantined">
      <Clusters clusters={clusters} triage={triage} />
    </Section>
  );
}

function LostShards() {
  const links = useRunLinks();
  const lost =
    useAttempts().data?.filter(({ failureCause }) => failureCause && failureCause !== "test") ?? [];
  if (lost.length === 0) return null;
  return (
    <Section
      title={`${plural(lost.length, "shard attempt")} ended early`}
      actions={lost.length > shownAtFirst && <Link to={links.tab("timeline")}>See all</Link>}
    >
      <ul className="card rows">
        {lost.slice(0, shownAtFirst).map((attempt) => (
          <li key={attempt.number} className="test-row">
            <CauseBadge cause={attempt.failureCause} />
            <span className="name">{capital(firstLine(attempt.message))}</span>
            <span className="meta small">
              <span>{attempt.node}</span>
            </span>
            <Link to={links.log(attempt.number)}>{shardName(attempt)}</Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const groups = {
  failed: "",
  missing: "They were planned and gave no result of their own, so the run cannot pass.",
  flaky: "They failed, and then passed on the same code.",
  quarantined: "They failed in a way that a quarantine excuses, which fails no run.",
};

function Group({ status }: { status: keyof typeof groups }) {
  const count = useRun().run.counts[status];
  const links = useRunLinks();
  const query = useEvidence(
    ["some", status],
    (source) => source.tests({ status, limit: shownAtFirst }),
    5000,
  );
  return (
    <Section
      title={plural(count, `${status} test`)}
      note={groups[status]}
      actions={count > shownAtFirst && <Link to={links.tab("tests", { status })}>See all</Link>}
    >
      <Loaded query={query} what={`the ${status} tests`}>
        {({ tests }) => (
          <ul className="card rows">
            {tests.map((test, index) => (
              <li key={index}>
                <TestRow test={test} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Nothing() {
  const { run } = useRun();
  const links = useRunLinks();
  const logs = <Link to={links.tab("logs")}>logs</Link>;
  if (!run.verdict)
    return (
      <Empty title="No failure so far">
        Failures show here as they happen. The {logs} are live.
      </Empty>
    );
  if (run.verdict !== "passed")
    return <Empty title="No test failed, and the run did not pass">The {logs} may say why.</Empty>;
  return (
    <Empty title="No failure to look at">
      See <Link to={links.tab("tests")}>each test</Link>, or{" "}
      <Link to={links.tab("timeline")}>where the time went</Link>.
    </Empty>
  );
}

export function Summary() {
  const { run } = useRun();
  const triage = useTriage();
  const { failed, missing, flaky, quarantined } = run.counts;
  const quiet = run.suiteErrors.length + failed + missing + flaky + quarantined === 0;
  return (
    <>
      <SuiteErrors />
      <Loaded query={triage} what="the causes of failure">
        {(found) =>
          quiet && found.clusters.length === 0 ? <Nothing /> : <Failures triage={found} />
        }
      </Loaded>
      {/* Triage only advises, so the failures show without it too. */}
      {failed > 0 && (triage.error || triage.data?.clusters.some(failsTheRun) === false) && (
        <Group status="failed" />
      )}
      <LostShards />
      {(["missing", "flaky", "quarantined"] as const).map(
        (status) => run.counts[status] > 0 && <Group key={status} status={status} />,
      )}
      {triage.data && <ToleratedFailures triage={triage.data} />}
    </>
  );
}
