import type { ReactNode } from "react";
import type { Assessment, Run } from "../api/types";
import { oneOf, pageOf, positive } from "../lib/address";
import { capital, duration, grouped } from "../lib/format";
import { runLook } from "../lib/looks";
import { Icon } from "../ui/Icon";
import { PageHead } from "../ui/layout";
import { Choices, PageLink, useAddress } from "../ui/navigation";
import { Notice } from "../ui/states";
import { useNow, When } from "../ui/values";
import { AnswerCards } from "./AnswerCards";
import { Artifacts } from "./Artifacts";
import { Details } from "./Details";
import { tabs, useRunLinks } from "./links";
import { Logs } from "./Logs";
import { CountsBar, Origin } from "./parts";
import { useRun } from "./source";
import { Summary } from "./Summary";
import { TestList } from "./TestList";
import { TestPanel } from "./TestPanel";
import { Timeline } from "./Timeline";
import { describeCounts, describeVerdict, describeWait } from "./wording";

const views = {
  summary: Summary,
  tests: TestList,
  timeline: Timeline,
  logs: Logs,
  artifacts: Artifacts,
  details: Details,
};

function Elapsed({ since }: { since: string }) {
  return <> · {duration(Math.max(useNow(1000) - Date.parse(since), 0))} so far</>;
}

function Verdict({ run }: { run: Run }) {
  const look = runLook(run);
  return (
    <div className={`verdict tone-${look.tone}`}>
      <Icon name={look.icon} />
      <div>
        <h2 aria-live="polite">{look.label}</h2>
        <p>{describeVerdict(run)}</p>
      </div>
      <div className="outcome">
        <CountsBar run={run} />
        <small>
          {describeCounts(run)}
          {run.verdict ? (
            run.durationMs !== undefined && !run.importedFrom && ` in ${duration(run.durationMs)}`
          ) : (
            <Elapsed since={run.submittedAt} />
          )}
        </small>
      </div>
    </div>
  );
}

function Caveats({ run }: { run: Run }) {
  const { selection, rerunOf } = run;
  return (
    <>
      {run.partial && (
        <Notice tone="warn" icon="partial">
          <strong>This is a partial run.</strong>{" "}
          {rerunOf ? (
            <>
              Only tests chosen from <PageLink to={pageOf.run(rerunOf)}>{rerunOf}</PageLink> ran.
            </>
          ) : (
            "Only chosen tests ran."
          )}
          {selection?.leftOut ? ` The selection left out ${grouped(selection.leftOut)}.` : ""} It
          does not speak for the suite.
        </Notice>
      )}
      {run.state === "running" && run.waitingFor && (
        <Notice tone="plain" icon="waiting">
          {describeWait(run)}
        </Notice>
      )}
      {run.state === "waiting" && (
        <Notice tone="plain" icon="queue">
          <PageLink to={pageOf.queue(run.tenant)}>The queue of {run.tenant}</PageLink> shows its
          quota, and what else waits.
        </Notice>
      )}
      {run.stoppedBecause && (
        <Notice tone="plain" icon="cancelled">
          <strong>Stopped:</strong> {run.stoppedBecause}
        </Notice>
      )}
      {run.notes.map((note) => (
        <Notice key={note} tone="plain" icon="info">
          {capital(note)}
        </Notice>
      ))}
    </>
  );
}

export function RunView({ actions, assessment }: { actions?: ReactNode; assessment?: Assessment }) {
  const { run } = useRun();
  const address = useAddress();
  const links = useRunLinks();
  const tab = oneOf(tabs, address.get("tab")) ?? "summary";
  const test = address.get("test");
  const occurrence = positive(address.get("occurrence"));
  const View = views[tab];
  return (
    <>
      <PageHead
        title={run.runId}
        lead={
          <div className="meta">
            <PageLink to={pageOf.suite(run)}>
              <Icon name="suites" />
              {run.tenant} / {run.suite}
            </PageLink>
            <Origin run={run} />
            {run.environment && (
              <span>
                <Icon name="environment" />
                {run.environment}
              </span>
            )}
            <span>
              <Icon name="waiting" />
              <When time={run.submittedAt} />
            </span>
          </div>
        }
      >
        {actions}
      </PageHead>
      <div className={`card glance glance-${tab}`}>
        <Verdict run={run} />
        <AnswerCards assessment={assessment} />
      </div>
      <Caveats run={run} />
      <Choices
        kind="tabs"
        label="Views of the run"
        choices={tabs.map((name) => ({
          label: (
            <>
              {capital(name)}
              {name === "tests" && <span className="tally"> {grouped(run.counts.tests)}</span>}
            </>
          ),
          to: links.tab(name),
          current: name === tab,
        }))}
      />
      <View />
      {test && <TestPanel key={`${test} ${occurrence ?? 1}`} test={test} occurrence={occurrence} />}
    </>
  );
}
