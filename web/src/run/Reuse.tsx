import { Fragment } from "react";
import type { ReuseAccount } from "../api/types";
import { pageOf } from "../lib/address";
import { capital, duration, grouped, plural } from "../lib/format";
import { Disclosure, Section } from "../ui/layout";
import { PageLink } from "../ui/navigation";

const runsNamed = 5;

function Savings({ account }: { account: ReuseAccount }) {
  if (account.reusedTests === 0) return <li>No test was reused.</li>;
  const runs = Object.entries(account.from).sort(([, a], [, b]) => b - a);
  return (
    <li>
      <p>
        Reuse saved {duration(account.savedMs)} of test time, with{" "}
        {plural(account.reusedTests, "test")} in {plural(account.reusedFiles, "file")} from{" "}
        {runs.slice(0, runsNamed).map(([id], index) => (
          <Fragment key={id}>
            {index > 0 && ", "}
            <PageLink to={pageOf.run(id)}>{id}</PageLink>
          </Fragment>
        ))}
        {runs.length > runsNamed && ` and ${plural(runs.length - runsNamed, "other run")}`}.
      </p>
    </li>
  );
}

/** What reuse saved, and why each other file ran. */
export function Reuse({ account }: { account: ReuseAccount }) {
  return (
    <Section title="Reuse">
      <ul className="findings">
        <Savings account={account} />
        {account.advice && <li>{capital(account.advice)}.</li>}
      </ul>
      {account.reasons.map(({ kind, why, fileCount, files, durationMs }) => (
        <Disclosure
          key={kind + why}
          label={`${plural(fileCount, "file")} ran for ${duration(durationMs)} because ${why}`}
        >
          <ul className="findings mono">
            {files.map((file) => (
              <li key={file}>
                <bdi>{file}</bdi>
              </li>
            ))}
            {fileCount > files.length && <li>and {grouped(fileCount - files.length)} more</li>}
          </ul>
        </Disclosure>
      ))}
    </Section>
  );
}
