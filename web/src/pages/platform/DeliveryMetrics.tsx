import { useGet } from "../../api/hooks";
import { useScope } from "../../api/scope";
import type { Delivery, Input } from "../../api/types";
import { duration, grouped, percent, plural, shortCommit, shortDay } from "../../lib/format";
import { look } from "../../lib/looks";
import { Badge } from "../../ui/Badge";
import { Chart } from "../../ui/Chart";
import { Section, Stat } from "../../ui/layout";
import { AddressField, AddressSelect, useAddress, useWindow } from "../../ui/navigation";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { Figure, When } from "../../ui/values";

type Filters = Input<"get", "/v1/delivery">["query"];

const metrics = [
  {
    key: "deploymentsPerWeek",
    name: "Deployment frequency",
    format: grouped,
    unit: " a week",
    definition:
      "Deployments for each week of the period. There is no figure before the first one that was ever recorded.",
    basis: (all: Delivery) => `${plural(all.deployments, "deployment")}.`,
  },
  {
    key: "leadTimeMs",
    name: "Lead time for changes",
    format: duration,
    unit: "",
    definition: "The median, over commits, from a commit to the first deployment that has it.",
    basis: (all: Delivery) =>
      `${grouped(all.deploymentsWithoutCommits)} of the deployments named no commits, and add nothing.`,
  },
  {
    key: "changeFailureRate",
    name: "Change failure rate",
    format: percent,
    unit: "",
    definition:
      "Deployments that were recorded as failed, or that an incident names, over all deployments.",
    basis: (all: Delivery) =>
      `${grouped(all.failedDeployments)} of ${plural(all.deployments, "deployment")}.`,
  },
  {
    key: "recoveryTimeMs",
    name: "Time to restore service",
    format: duration,
    unit: "",
    definition:
      "The median from an incident's start to its resolution. One that is still open adds nothing.",
    basis: (all: Delivery) =>
      `${plural(all.incidents, "incident")}, ${grouped(all.openIncidents)} still open.`,
  },
] as const;

function Records({ filters }: { filters: Filters }) {
  const query = { ...filters, limit: 10 };
  return (
    <div className="columns">
      <Section title="Latest deployments">
        <Loaded query={useGet("/v1/deployments", { query })} what="the deployments">
          {({ deployments }) => (
            <Table
              label="Latest deployments"
              rows={deployments}
              keyOf={(row) => `${row.tenant} ${row.service} ${row.id}`}
              empty={<Empty title="None in this period" />}
              columns={[
                {
                  name: "Service",
                  kind: "main",
                  cell: (row) => (
                    <>
                      {row.service}
                      <small>{row.release ?? shortCommit(row.commit ?? row.id)}</small>
                    </>
                  ),
                },
                {
                  name: "Failed",
                  cell: (row) =>
                    row.failed ? (
                      <Badge plain look={look("Failed", "bad", "failed")} />
                    ) : (
                      <span className="muted">no</span>
                    ),
                },
                { name: "Deployed", kind: "number", cell: (row) => <When time={row.deployedAt} /> },
              ]}
            />
          )}
        </Loaded>
      </Section>
      <Section title="Latest incidents">
        <Loaded query={useGet("/v1/incidents", { query })} what="the incidents">
          {({ incidents }) => (
            <Table
              label="Latest incidents"
              rows={incidents}
              keyOf={(row) => `${row.tenant} ${row.service} ${row.id}`}
              empty={<Empty title="None recorded in this period" />}
              columns={[
                {
                  name: "Service",
                  kind: "main",
                  cell: (row) => (
                    <>
                      {row.service}
                      <small>{row.id}</small>
                    </>
                  ),
                },
                {
                  name: "Lasted",
                  cell: (row) =>
                    row.resolvedAt ? (
                      duration(Date.parse(row.resolvedAt) - Date.parse(row.startedAt))
                    ) : (
                      <Badge plain look={look("Still open", "bad", "warning")} />
                    ),
                },
                { name: "Started", kind: "number", cell: (row) => <When time={row.startedAt} /> },
              ]}
            />
          )}
        </Loaded>
      </Section>
    </div>
  );
}

export function DeliveryMetrics() {
  const { tenant } = useScope();
  const address = useAddress();
  const [window, period] = useWindow([28, 91, 182], 91);
  const filters = {
    tenant,
    window,
    service: address.get("service"),
    environment: address.get("environment"),
  };
  const query = useGet("/v1/delivery", { query: filters });
  const services = new Set([
    ...(query.data?.services ?? []),
    ...(filters.service ? [filters.service] : []),
  ]);
  return (
    <>
      <div className="filters">
        {period}
        <AddressSelect
          name="service"
          label="Service"
          options={[["", "All services"], ...[...services].map((name) => [name, name] as const)]}
        />
        <AddressField name="environment" label="Other environment" />
        {!filters.environment && <small>These figures are for production.</small>}
      </div>
      <Loaded query={query} what="the delivery metrics">
        {({ services, overall, weeks }) => (
          <>
            {services.length === 0 && (
              <Empty title="No deployment is recorded">
                Have your pipeline run <code>assay deploy record</code> after each one.
              </Empty>
            )}
            <div className="columns">
              {metrics.map(({ key, name, format, unit, definition, basis }) => (
                <Stat
                  key={key}
                  name={name}
                  value={<Figure value={overall[key]} format={(value) => format(value) + unit} />}
                >
                  <small>{basis(overall)}</small>
                  <Chart
                    name={`${name} by week`}
                    bars={key === "deploymentsPerWeek"}
                    format={format}
                    labels={weeks.map(({ since }) => shortDay(since))}
                    series={[{ name: "Each week", values: weeks.map((week) => week[key]) }]}
                  />
                  <small className="definition">{definition}</small>
                </Stat>
              ))}
            </div>
            {services.length > 0 && <Records filters={filters} />}
          </>
        )}
      </Loaded>
    </>
  );
}
