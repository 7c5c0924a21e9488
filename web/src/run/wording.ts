import type { Assessment, Explanation, FailureCluster, Run, Triage } from "../api/types";
import { duration, firstLine, grouped, plural } from "../lib/format";
import { look, type Look } from "../lib/looks";

export function describeCounts({ counts, suiteErrors, verdict }: Run): string {
  const some = (count: number, word: string) => count > 0 && `${grouped(count)} ${word}`;
  const flaky = counts.flaky > 0 ? ` (${grouped(counts.flaky)} flaky)` : "";
  const parts = [
    suiteErrors.length > 0 && plural(suiteErrors.length, "suite error"),
    some(counts.failed, "failed"),
    some(counts.missing, "missing"),
    some(counts.passed, `passed${flaky}`),
    some(counts.quarantined, "quarantined"),
    some(counts.skipped, "skipped"),
  ].filter(Boolean);
  const reused = counts.reused > 0 ? ` [${grouped(counts.reused)} reused]` : "";
  return parts.join(", ") + reused || (verdict ? "no results" : "no results yet");
}

export function describeWait({ waitingFor, position, tenant }: Run): string {
  const place = position ? ` It is number ${position} in the queue of ${tenant}.` : "";
  return `A shard is waiting for ${waitingFor ?? "its turn"}.${place}`;
}

function whyFailed({ counts, suiteErrors }: Run): string {
  const error = suiteErrors.find(({ cause }) => cause === "test");
  if (counts.failed > 0)
    return `${grouped(counts.failed)} of ${plural(counts.tests, "test")} failed.`;
  if (error) return `A failure belongs to no test: ${firstLine(error.message)}`;
  return counts.flaky > 0
    ? `${plural(counts.flaky, "test")} passed only on a retry, and failOnFlaky is set.`
    : "The suite failed.";
}

function whyIncomplete({ counts, suiteErrors: [error], plan }: Run): string {
  if (counts.missing > 0)
    return `${grouped(counts.missing)} of ${plural(counts.tests, "test")} gave no result, so this is not a pass.`;
  if (error) return `A suite error kept it from a verdict: ${firstLine(error.message)}`;
  return plan
    ? "A shard never accounted for its tests, so this is not a pass."
    : "The tests were never listed, so this is not a pass.";
}

function whyPassed({ counts, partial, importedFrom }: Run): string {
  const passed = `${plural(counts.passed, "test")} passed`;
  if (importedFrom?.length) return `Another system reports that ${passed}. Assay did not run them.`;
  if (partial) return `${passed}, but only chosen tests ran.`;
  if (counts.quarantined > 0)
    return `${passed}. ${grouped(counts.quarantined)} failed under a quarantine, which fails no run.`;
  return counts.flaky > 0
    ? `${passed}, ${grouped(counts.flaky)} of them only on a retry.`
    : `${passed}.`;
}

/** The reason for a run's verdict, or for its having none yet. */
export function describeVerdict(run: Run): string {
  switch (run.verdict) {
    case "passed":
      return whyPassed(run);
    case "failed":
      return whyFailed(run);
    case "incomplete":
      return whyIncomplete(run);
    case "empty":
      return "No test ran: none was selected, or all were skipped.";
    case "cancelled":
      return "It was stopped before it had a verdict.";
    case null:
      if (run.state === "waiting") return describeWait(run);
      if (!run.plan) return "The shards are setting up and listing the tests.";
      return `${plural(run.counts.tests, "test")} done, with ${plural(run.runningShards ?? 0, "shard")} running.`;
  }
}

export function describeShortfall({ rules }: Pick<Assessment, "rules">): string {
  const count = (state: string) => rules.filter((rule) => rule.state === state).length;
  const unjudged = count("unjudged") > 0 ? `, and ${count("unjudged")} cannot be judged` : "";
  return `does not meet ${count("unmet")} of ${plural(rules.length, "rule")}${unjudged}`;
}

export function describeLongest(longest: NonNullable<Explanation["longest"]>): string {
  const length = longest.setsRunLength ? ", and set the run's length" : "";
  const split =
    longest.splitSavesMs > 0
      ? ` With splitBy: test it could save about ${duration(longest.splitSavesMs)}.`
      : "";
  return `${longest.name} took ${duration(longest.durationMs)}${length}.${split}`;
}

export function noveltyLook(cluster: FailureCluster, triage: Triage): Look {
  if (cluster.state === "tiedToNode")
    return look(`Tied to the node ${cluster.node ?? ""}`, "platform", "platform");
  if (cluster.state === "knownFlake") return look("Known flake", "warn", "flaky");
  if (cluster.state === "knownOnMain") return look("Known on the main branch", "plain", "branch");
  const label =
    cluster.knownOnMain > 0
      ? `New, but for ${grouped(cluster.knownOnMain)} known on the main branch`
      : cluster.knownFlakes > 0
        ? `New, but for ${grouped(cluster.knownFlakes)} known to flake`
        : triage.mainRunId
          ? "New"
          : "New, with no main branch to compare";
  return look(
    label,
    cluster.tests.some(({ status }) => status === "failed") ? "bad" : "plain",
    "warning",
  );
}

export const phases = [
  { key: "queueMs", name: "Queue", meaning: "waiting for quota or a lock" },
  {
    key: "capacityMs",
    name: "Capacity",
    meaning: "waiting for a machine with room",
  },
  { key: "startUpMs", name: "Start-up", meaning: "setup, and listing the tests" },
  { key: "testsMs", name: "Tests", meaning: "until the slowest shard ended" },
  { key: "retriesMs", name: "Retries", meaning: "after the last first attempt" },
] as const;

export const shardName = (attempt: { shardIndex: number; try: number }) =>
  `Shard ${attempt.shardIndex}${attempt.try > 1 ? `, try ${attempt.try}` : ""}`;
