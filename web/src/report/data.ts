import type { Artifact, Explanation, Result, Run, ShardAttempt, Test, Triage } from "../api/types";

/**
 * What `assay run --html` writes in place of the placeholder in dist/report.html, as the content of
 * `<script type="application/json" id="assay-data">`. The shapes are those of the API. Each `<` must
 * be written as `\u003c`, so that no text can end the element.
 */
export interface ReportData {
  generatedAt: string;
  runs: ReportedRun[];
}

export interface ReportedRun {
  run: Run;
  triage: Triage;
  explanation: Explanation;
  attempts: ShardAttempt[];
  /** All of them. */
  tests: Test[];
  /**
   * With `shardAttempt` and `reproduce`, and only of the tests that had a failed attempt, several
   * attempts or a message.
   */
  results: Result[];
  /** By a result's `sequence`. */
  outputs: Record<string, string>;
  /** By a shard attempt's `number`. They may be shortened. */
  logs: Record<string, string>;
  /** The files themselves are not in the report. */
  artifacts: Artifact[];
}
