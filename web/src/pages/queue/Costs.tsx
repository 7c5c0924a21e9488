import { useGet } from "../../api/hooks";
import { useScope } from "../../api/scope";
import { grouped, hundredths } from "../../lib/format";
import { Section } from "../../ui/layout";
import { useWindow } from "../../ui/navigation";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";

export function Costs() {
  const { tenant } = useScope();
  const [window, period] = useWindow([7, 30, 90], 30);
  return (
    <Section
      title="Cost"
      note="What each tenant's shards reserved, in the runs that ended in this period, at the cluster's prices."
      actions={period}
    >
      <Loaded query={useGet("/v1/costs", { query: { tenant, window } })} what="the costs">
        {({ costs, currency }) => (
          <Table
            label="Cost"
            rows={costs}
            keyOf={(row) => `${row.tenant} ${row.cluster}`}
            empty={<Empty title="No run ended in this period">Try a longer one.</Empty>}
            columns={[
              {
                name: "Tenant",
                kind: "main",
                cell: (row) => (
                  <>
                    <strong>{row.tenant}</strong> <span className="muted">on {row.cluster}</span>
                  </>
                ),
              },
              { name: "Runs", kind: "number", cell: (row) => grouped(row.runs) },
              {
                name: "CPU hours",
                kind: "number",
                cell: (row) => hundredths(row.cpuHours),
                order: (row) => row.cpuHours,
              },
              { name: "GiB hours", kind: "number", cell: (row) => hundredths(row.memoryGiBHours) },
              {
                name: "Cost",
                kind: "number",
                order: (row) => row.cost,
                cell: (row) =>
                  row.cost === null ? (
                    <span className="no-data">no prices set</span>
                  ) : (
                    `${hundredths(row.cost)} ${currency}`
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
