import { Link } from "react-router";
import { useGet } from "../../api/hooks";
import type { Answer, LoadEvent } from "../../api/types";
import { grouped, percent, plural, utc } from "../../lib/format";
import { Badge } from "../../ui/Badge";
import { Section, Stat } from "../../ui/layout";
import { useAddress } from "../../ui/navigation";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { Figure } from "../../ui/values";
import { EventTimeline } from "./EventTimeline";
import { diagnoses, eventLook, seconds } from "./wording";

type Recovery = Answer<"get", "/v1/capacity/events">;

function Summary({ recovery }: { recovery: Recovery }) {
  const time = (value: number | null) => <Figure value={value} format={seconds} />;
  return (
    <div className="columns three">
      <Stat name="Mean time to recover" value={time(recovery.meanSeconds)}>
        <small>
          The median: {time(recovery.p50Seconds)}. The 95th percentile: {time(recovery.p95Seconds)}.
        </small>
        <small className="definition">
          From the first violation until {seconds(recovery.objective.windowSeconds)} begin in which
          no pre-merge run waits over {seconds(recovery.objective.maxWaitSeconds)}, and failures and
          throughput are in bounds.
        </small>
      </Stat>
      <Stat
        name="Unrecovered"
        value={<Figure value={recovery.unrecoveredShare} format={percent} />}
      >
        <small>With these, the mean is at least: {time(recovery.meanSecondsAtLeast)}.</small>
        <small className="definition">
          Of the degraded events, those still bad at the cut-off.
        </small>
      </Stat>
      <Stat
        name="No degradation"
        value={<Figure value={recovery.noDegradationShare} format={percent} />}
      >
        <small>Of {plural(recovery.eventCount, "ended event")}.</small>
        <small className="definition">Shards had to wait, and the objective held throughout.</small>
      </Stat>
    </div>
  );
}

function finding({ diagnosis, backlogShards, drainSeconds }: LoadEvent) {
  if (!backlogShards) return diagnosis ? diagnoses[diagnosis] : "";
  const drain = typeof drainSeconds === "number" ? `in ${seconds(drainSeconds)}` : "never";
  return `A backlog of ${plural(backlogShards, "shard")}. At these rates it drains ${drain}`;
}

function EventTable({ events }: { events: LoadEvent[] }) {
  const address = useAddress();
  return (
    <Table
      label="Load events"
      rows={events}
      keyOf={(event) => event.id}
      empty={
        <Empty title="No load event in this period">
          One begins when a server's shard has to wait for quota or for room.
        </Empty>
      }
      columns={[
        {
          name: "Began",
          cell: (event) => (
            <>
              <Link data-row className="strong" to={address.link({ event: event.id })}>
                {utc(event.beganAt)}
              </Link>
              <small>on {event.cluster}</small>
            </>
          ),
        },
        { name: "Status", cell: (event) => <Badge look={eventLook(event)} /> },
        { name: "Finding", kind: "main", cell: finding },
        {
          name: "Degraded for",
          kind: "number",
          order: (event) => event.secondsAtLeast,
          cell: ({ seconds: exact, secondsAtLeast: least }) =>
            least === null ? "" : `${exact === null ? "at least " : ""}${seconds(least)}`,
        },
        { name: "Runs", kind: "number", cell: (event) => grouped(event.runCount) },
      ]}
    />
  );
}

export function LoadEvents({ window }: { window: string }) {
  const chosen = useAddress().get("event");
  const query = useGet(
    "/v1/capacity/events",
    { query: { window, limit: 20 } },
    { refetchInterval: 5000 },
  );
  return (
    <Loaded query={query} what="the load events">
      {(recovery) => {
        const { events } = recovery;
        const shown = chosen ?? (events.find((event) => event.start) ?? events[0])?.id;
        return (
          <>
            <Summary recovery={recovery} />
            {shown && <EventTimeline id={shown} />}
            <Section title="Load events" note={events.length === 20 && "The newest 20."}>
              <EventTable events={events} />
            </Section>
          </>
        );
      }}
    </Loaded>
  );
}
