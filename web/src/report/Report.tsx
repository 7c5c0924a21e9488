import { useMemo } from "react";
import { Link, Route, Routes, useParams } from "react-router";
import { pageOf } from "../lib/address";
import { plural, utc } from "../lib/format";
import { runLook } from "../lib/looks";
import { CountsBar } from "../run/parts";
import { RunView } from "../run/RunView";
import { RunContext } from "../run/source";
import { describeCounts, describeVerdict } from "../run/wording";
import { Badge } from "../ui/Badge";
import { PageHead } from "../ui/layout";
import { Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { Brand, ThemeButton } from "../ui/theme";
import type { ReportData, ReportedRun } from "./data";
import { fileSource } from "./fileSource";

function OneRun({ data }: { data: ReportedRun }) {
  const shown = useMemo(
    () => ({ run: data.run, source: fileSource(data), mayQuarantine: false }),
    [data],
  );
  return (
    <RunContext value={shown}>
      <RunView />
    </RunContext>
  );
}

function Overview({ runs }: { runs: ReportedRun[] }) {
  return (
    <>
      <PageHead title={`Report of ${plural(runs.length, "run")}`} />
      <Table
        label="Runs"
        rows={runs.map(({ run }) => run)}
        keyOf={(run) => run.runId}
        empty={
          <Empty title="No run is in this report">
            See what the command that wrote it printed.
          </Empty>
        }
        columns={[
          { name: "Verdict", cell: (run) => <Badge plain look={runLook(run)} /> },
          {
            name: "Run",
            kind: "main",
            cell: (run) => (
              <>
                <Link className="strong" to={pageOf.run(run.runId)}>
                  {run.runId}
                </Link>
                <small>{describeVerdict(run)}</small>
              </>
            ),
          },
          {
            name: "Tests",
            cell: (run) => (
              <div className="outcome">
                <CountsBar run={run} />
                <small>{describeCounts(run)}</small>
              </div>
            ),
          },
        ]}
      />
    </>
  );
}

function Chosen({ runs }: { runs: ReportedRun[] }) {
  const { runId } = useParams();
  const data = runs.length === 1 ? runs[0] : runs.find(({ run }) => run.runId === runId);
  return data ? <OneRun key={data.run.runId} data={data} /> : <Overview runs={runs} />;
}

export function Report({ generatedAt, runs }: ReportData) {
  return (
    <>
      <header className="top">
        <Brand />
        {runs.length > 1 && <Link to="/">All {runs.length} runs</Link>}
        <div className="tools">
          <small>Written {utc(generatedAt)}</small>
          <ThemeButton />
        </div>
      </header>
      <main className="page">
        <Routes>
          {["runs/:runId", "*"].map((path) => (
            <Route key={path} path={path} element={<Chosen runs={runs} />} />
          ))}
        </Routes>
      </main>
    </>
  );
}
