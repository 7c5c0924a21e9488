import { Link } from "react-router";
import type { Explanation } from "../api/types";
import { capital, duration, firstLine, plural } from "../lib/format";
import { causeLook, look } from "../lib/looks";
import { Badge, CauseBadge } from "../ui/Badge";
import { Axis, Span } from "../ui/lanes";
import { Section } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { useRunLinks } from "./links";
import { Reuse } from "./Reuse";
import { useAttempts, useExplanation, useRun } from "./source";
import { describeLongest, phases, shardName } from "./wording";

function Phases({ explanation }: { explanation: Explanation }) {
  let reached = 0;
  const spans = phases.map((phase) => {
    const ms = explanation.phases[phase.key];
    reached += ms;
    return { ...phase, ms, from: reached - ms };
  });
  return (
    <ol className="card padded lanes">
      <Axis ms={explanation.durationMs} />
      {spans.map(({ key, name, meaning, from, ms }) => (
        <li key={key} className="lane">
          <strong>{name}</strong>
          <span className="track">
            <Span kind={`span-${key}`} from={from} ms={ms} of={explanation.durationMs} />
          </span>
          <small>
            <strong>{duration(ms)}</strong> {meaning}
          </small>
        </li>
      ))}
    </ol>
  );
}

function Shards({ explanation }: { explanation: Explanation }) {
  const links = useRunLinks();
  const attempts = useAttempts().data;
  const of = explanation.durationMs;
  if (explanation.shards.length === 0)
    return <Empty title="No shard has started">Each shows here once it has.</Empty>;
  return (
    <ol className="card padded lanes">
      <Axis ms={of} />
      {explanation.shards.map((shard, index) => {
        const { startedMs, startUpMs, endedMs, failureCause: cause } = shard;
        const attempt = attempts?.[index];
        const marked = cause && `span-${cause} tone-${causeLook[cause].tone}`;
        return (
          <li key={index} className="lane">
            <Link data-row to={links.log(index + 1)}>
              {shardName(shard)}
            </Link>
            <span className="track">
              <Span kind={marked ?? "span-startUpMs"} from={startedMs} ms={startUpMs} of={of} />
              <Span
                kind={marked ?? (shard.try > 1 ? "span-retriesMs" : "span-testsMs")}
                from={startedMs + startUpMs}
                ms={endedMs - startedMs - startUpMs}
                of={of}
              />
            </span>
            <small>
              <strong>{duration(endedMs - startedMs)}</strong> {plural(shard.results, "result")}
              {attempt?.node && ` on ${attempt.node}`}
              {attempt &&
                !attempt.endedAt &&
                (attempt.pending ? ", not started" : ", running")}{" "}
              <CauseBadge cause={cause} />
              {shard.preempted && <Badge look={look("Preempted", "plain", "cancelled")} />}
              {(cause ?? shard.preempted) && ` ${capital(firstLine(shard.message))}`}
            </small>
          </li>
        );
      })}
    </ol>
  );
}

function Findings({ explanation }: { explanation: Explanation }) {
  const links = useRunLinks();
  const { longest, slowestTest, preemptions, pausedMs, guessedDurations } = explanation;
  if (!longest) return null;
  const firstTries = explanation.shards.filter((shard) => shard.try === 1);
  const laterTries = explanation.shards.length - firstTries.length;
  return (
    <ul className="findings">
      <li>
        {describeLongest(longest)}
        {!longest.setsRunLength &&
          " Nothing took longer, and that is within one shard's share of the work."}
      </li>
      {laterTries > 0 && (
        <li>
          The shards' first tries ended after{" "}
          {duration(Math.max(...firstTries.map(({ endedMs }) => endedMs)))}. What failed or was left
          took {plural(laterTries, "more try", "more tries")}.
        </li>
      )}
      {slowestTest && (
        <li>
          <p>
            The slowest test, <Link to={links.test(slowestTest)}>{slowestTest.test}</Link>, took{" "}
            {duration(slowestTest.durationMs)}.
          </p>
        </li>
      )}
      <li>One after another, the tests take {duration(explanation.inTestsMs)}.</li>
      {preemptions ? (
        <li>
          Preemption stopped {plural(preemptions, "shard")}, and for {duration(pausedMs)} none was
          running.
        </li>
      ) : null}
      {guessedDurations ? (
        <li>
          The plan had to guess {plural(guessedDurations, "duration")}. The next run will know them.
        </li>
      ) : null}
    </ul>
  );
}

export function Timeline() {
  const { run } = useRun();
  const query = useExplanation();
  if (run.importedFrom)
    return (
      <Empty title="An imported run has no timeline">Each test's duration is under Tests.</Empty>
    );
  return (
    <Loaded query={query} what="the timeline">
      {(explanation) => (
        <>
          <Section title="Phases">
            <Phases explanation={explanation} />
            <Findings explanation={explanation} />
          </Section>
          {explanation.reuse && <Reuse account={explanation.reuse} />}
          <Section
            title="Shards"
            note="Each start of each shard, with its start-up in the fainter shade. Its name leads to its log."
          >
            <Shards explanation={explanation} />
          </Section>
        </>
      )}
    </Loaded>
  );
}
