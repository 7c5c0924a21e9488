import { useGet } from "../../api/hooks";
import type { LoadEvent } from "../../api/types";
import { pageOf } from "../../lib/address";
import { duration, plural, utc } from "../../lib/format";
import { Badge } from "../../ui/Badge";
import { Axis, Span } from "../../ui/lanes";
import { Disclosure, Section } from "../../ui/layout";
import { PageLink } from "../../ui/navigation";
import { Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { diagnoses, eventLook, milestones, seconds, violations } from "./wording";

function Lanes({ event }: { event: LoadEvent }) {
  const degradedFrom = event.start ? Date.parse(event.start) - Date.parse(event.beganAt) : 0;
  const degradedMs = (event.secondsAtLeast ?? 0) * 1000;
  const ends = event.timeline.map((mark) => mark.lastOffsetMs);
  // A moment still needs a sliver to be seen.
  const sliver = Math.max(degradedFrom + degradedMs, ...ends, 1000) / 100;
  const whole = sliver * 101;
  return (
    <ol className="card padded lanes">
      <Axis ms={whole} />
      {event.start && (
        <li className="lane">
          <strong>Degraded</strong>
          <span className="track">
            <Span kind="span-retriesMs" from={degradedFrom} ms={degradedMs} of={whole} />
          </span>
          <small>
            <strong>{seconds(degradedMs / 1000)}</strong> because{" "}
            {event.violations.map((name) => violations[name]).join(", and ")}
          </small>
        </li>
      )}
      {event.timeline.map((mark) => (
        <li key={mark.milestone} className="lane">
          <strong>{milestones[mark.milestone]}</strong>
          <span className="track">
            <Span
              kind="span-testsMs"
              from={Math.max(mark.offsetMs, 0)}
              ms={Math.max(mark.lastOffsetMs - mark.offsetMs, sliver)}
              of={whole}
            />
          </span>
          <small>
            <strong>{duration(Math.max(mark.offsetMs, 0))}</strong>{" "}
            {mark.count > 1 && `to ${duration(mark.lastOffsetMs)}, ${mark.count} times, `}
            from {mark.source}
            {mark.collectionDelayMs > 0 && `; known ${duration(mark.collectionDelayMs)} later`}
          </small>
        </li>
      ))}
    </ol>
  );
}

function Affected({ event: { runs = [], nodes = [], runCount } }: { event: LoadEvent }) {
  return (
    <Disclosure
      label={`${plural(runCount, "run")} waited, and ${plural(nodes.length, "node")} came`}
    >
      <Table
        label="Runs that waited"
        rows={runs}
        keyOf={(run) => run.runId}
        empty={<p className="muted">None of them is this tenant's.</p>}
        columns={[
          {
            name: "Run",
            kind: "main",
            cell: (run) => (
              <PageLink to={pageOf.run(run.runId, { tenant: run.tenant })}>{run.runId}</PageLink>
            ),
          },
          { name: "Urgency", cell: (run) => run.urgency },
          { name: "Pods", kind: "number", cell: (run) => run.pods.length },
          { name: "Longest wait", kind: "number", cell: (run) => duration(run.longestWaitMs) },
        ]}
      />
      <p className="muted">{nodes.join(", ")}</p>
    </Disclosure>
  );
}

export function EventTimeline({ id }: { id: string }) {
  const query = useGet("/v1/capacity/events/{id}", { path: { id } }, { refetchInterval: 5000 });
  return (
    <Loaded query={query} what="the load event">
      {(event) => (
        <Section
          title={`The event of ${utc(event.beganAt)}, on ${event.cluster}`}
          note={`${event.diagnosis ? `${diagnoses[event.diagnosis]}. ` : ""}Each bar runs from the first time to the last. They overlap, so they do not add up.`}
          actions={<Badge look={eventLook(event)} />}
        >
          <Lanes event={event} />
          <Affected event={event} />
        </Section>
      )}
    </Loaded>
  );
}
