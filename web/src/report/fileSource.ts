import type { RunSource, TestQuery } from "../run/source";
import type { ReportedRun } from "./data";

/** Answers from the report's own data what a server would. */
export function fileSource(data: ReportedRun): RunSource {
  const tests = ({ status, search = "", cursor = "0", limit = 1000 }: TestQuery) => {
    const part = search.toLowerCase();
    const matching = data.tests.filter(
      (test) =>
        (status === "flaky" ? test.flaky : !status || test.status === status) &&
        test.test.toLowerCase().includes(part),
    );
    const end = Number(cursor) + limit;
    return {
      tests: matching.slice(Number(cursor), end),
      total: matching.length,
      nextCursor: end < matching.length ? String(end) : null,
    };
  };
  return {
    triage: () => Promise.resolve(data.triage),
    explanation: () => Promise.resolve(data.explanation),
    attempts: () => Promise.resolve(data.attempts),
    artifacts: () => Promise.resolve(data.artifacts),
    tests: (query) => Promise.resolve(tests(query)),
    results: (test) => Promise.resolve(data.results.filter((result) => result.test === test)),
    output: (sequence) => Promise.resolve(data.outputs[sequence] ?? null),
    log(attempt, offset) {
      const bytes = new TextEncoder().encode(offset === 0 ? (data.logs[attempt] ?? "") : "");
      return Promise.resolve({ bytes, next: offset + bytes.length });
    },
  };
}
