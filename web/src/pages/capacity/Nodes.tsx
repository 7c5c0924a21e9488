import type { CapacityLoop, ClusterCapacity } from "../../api/types";
import { capital, grouped, hundredths, plural, sum, utc } from "../../lib/format";
import { Chart } from "../../ui/Chart";
import { Disclosure, Section, Stat } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { Table } from "../../ui/Table";
import { Figure, When } from "../../ui/values";

const modes = {
  measured: "Assay only measures here. To plan its nodes, name it under capacity in platform.yaml.",
  beside: "Assay keeps a warm buffer, for which the cluster's own autoscaler adds nodes.",
  provider: "Assay adds and removes the nodes.",
};
const actions = {
  add: "Add to",
  drain: "Drain",
  remove: "Remove",
  keep: "Keep",
  backOff: "Back off from",
  buffer: "Resize the",
};

function History({
  cluster: { history, stepSeconds },
  of,
  name,
}: {
  cluster: ClusterCapacity;
  of: "nodes" | "bufferShards" | "backlogShards";
  name: string;
}) {
  // A step that has no figures is a gap, and not a straight line.
  const values = new Map(history.map((point) => [Date.parse(point.time), point[of]]));
  const [first = 0, last = -1] = [[...values.keys()].at(0), [...values.keys()].at(-1)];
  const times = [];
  for (let time = first; time <= last; time += stepSeconds * 1000) times.push(time);
  return (
    <Chart
      name={`${name} over time`}
      format={grouped}
      labels={times.map((time) => utc(time).slice(5, 16))}
      series={[{ name, values: times.map((time) => values.get(time) ?? null) }]}
    />
  );
}

function Groups({ groups }: { groups: CapacityLoop["groups"] }) {
  return (
    <Table
      label="Node groups"
      rows={groups}
      keyOf={(group) => group.name}
      columns={[
        {
          name: "Group",
          kind: "main",
          cell: ({ name, min, max, backedOffUntil }) => (
            <>
              <strong>{name || "In no group"}</strong>
              <small>
                {max > 0 && `${grouped(min)} to ${plural(max, "node")}`}
                {backedOffUntil && `. It failed to deliver, and rests until ${utc(backedOffUntil)}`}
              </small>
            </>
          ),
        },
        ...(["ready", "unready", "coming", "leaving", "unneeded"] as const).map((state) => ({
          name: capital(state),
          kind: "number" as const,
          cell: (group: (typeof groups)[number]) => grouped(group[state]),
        })),
      ]}
    />
  );
}

function Loop({ loop }: { loop: CapacityLoop }) {
  const { decisions = [], unplaceable = [] } = loop;
  return (
    <>
      <Groups groups={loop.groups} />
      <ul className="findings">
        <li className="muted">
          <p>
            Planned <When time={loop.lastIterationAt} />, with{" "}
            {plural(loop.pendingPods, "pending pod")}.
          </p>
        </li>
        {unplaceable.map(({ pod, pods, reason }) => (
          <li key={pod}>
            No node can be had for {plural(pods, "pod")}, such as {pod}: {reason}.
          </li>
        ))}
      </ul>
      {decisions.length > 0 && (
        <Disclosure label="The latest decisions">
          <Table
            label="Decisions"
            rows={decisions}
            keyOf={(decision) => decisions.indexOf(decision)}
            columns={[
              { name: "When", cell: ({ time }) => <When time={time} /> },
              { name: "Decision", cell: ({ action, subject }) => `${actions[action]} ${subject}` },
              { name: "Number", kind: "number", cell: ({ count }) => grouped(count) },
              { name: "Why", kind: "main", cell: ({ reason }) => capital(reason) },
            ]}
          />
        </Disclosure>
      )}
    </>
  );
}

export function Nodes({ cluster, currency }: { cluster: ClusterCapacity; currency: string }) {
  const { name, mode, dryRun, loop, history, nodeHours, cost } = cluster;
  const peak = history.length > 0 ? Math.max(...history.map((one) => one.backlogShards)) : null;
  return (
    <Section
      title={`The cluster ${name}`}
      note={`${modes[mode]}${dryRun ? " This is a dry run, so it changes nothing." : ""}`}
    >
      {loop?.failing && (
        <Notice tone="bad" role="alert">
          <strong>The last iteration failed.</strong> {loop.error ?? "An operator can see why."}
        </Notice>
      )}
      <div className="columns three">
        {loop && (
          <>
            <Stat name="Ready nodes" value={grouped(sum(loop.groups.map(({ ready }) => ready)))}>
              <small>
                In this period: <Figure value={nodeHours} format={grouped} /> node-hours
                {cost === undefined
                  ? ", with no prices set"
                  : `, for ${hundredths(cost)} ${currency}`}
                .
              </small>
              <History cluster={cluster} of="nodes" name="Nodes" />
            </Stat>
            <Stat name="Warm buffer" value={plural(loop.bufferShards, "shard")}>
              <small>{capital(loop.bufferReason)}.</small>
              <History cluster={cluster} of="bufferShards" name="Shards of buffer" />
            </Stat>
          </>
        )}
        <Stat
          name="Largest backlog"
          value={<Figure value={peak} format={(shards) => plural(shards, "shard")} />}
        >
          <small>Waiting for quota, for room or for a pod to start.</small>
          <History cluster={cluster} of="backlogShards" name="Waiting shards" />
        </Stat>
      </div>
      {loop && <Loop loop={loop} />}
    </Section>
  );
}
