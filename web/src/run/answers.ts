// The questions that people bring to a run, answered from its evidence and no further.
import type { Assessment, Cause, Explanation, Run, ShardAttempt, Triage } from "../api/types";
import { duration, percent, plural } from "../lib/format";
import { look, runLook, type Look } from "../lib/looks";
import { describeShortfall, phases } from "./wording";

export interface Reply extends Look {
  detail: string;
}

const reply = (detail: string, ...short: Parameters<typeof look>): Reply => ({
  ...look(...short),
  detail,
});

function ofFailures(run: Run, triage: Triage): Reply | undefined {
  const failing = triage.clusters.filter(({ tests }) =>
    tests.some(({ status }) => status === "failed"),
  );
  const fresh = failing.filter(({ state }) => state === "new");
  const failed = failing.flatMap(({ tests }) => tests).filter(({ status }) => status === "failed");
  const unreached = failed.filter(({ ranNoChangedCode }) => ranNoChangedCode).length;
  if (unreached > 0 && unreached === run.counts.failed && run.counts.missing === 0) {
    const detail = "No failed test ran code that has changed since it passed.";
    return reply(detail, "Probably not", "warn", "info");
  }
  if (fresh.length > 0) {
    const causes = plural(fresh.length, "new cause");
    return triage.mainRunId
      ? reply(`${causes} of failure, compared with the main branch.`, "Probably", "bad", "failed")
      : reply(
          `${causes} of failure, with no run of the main branch to compare.`,
          "Possibly",
          "bad",
          "failed",
        );
  }
  const seen = failed.length;
  if (seen < run.counts.failed) {
    return reply(
      `Triage has not looked at ${plural(run.counts.failed - seen, "failure")}.`,
      "Not known",
      "bad",
      "unknown",
    );
  }
  if (failing.length === 0 || run.verdict !== "failed" || run.counts.missing > 0) return undefined;
  const known = {
    knownOnMain: "known on the main branch",
    knownFlake: "a known flake",
    tiedToNode: "tied to one node",
    new: "",
  };
  const kinds = [...new Set(failing.map(({ state }) => known[state]))].join(", or ");
  return reply(`Each failure is ${kinds}.`, "Probably not", "warn", "info");
}

export function didItBreak(run: Run, triage: Triage): Reply {
  if (run.suiteErrors.some(({ cause }) => cause === "test")) {
    return reply(
      "The suite itself failed, as it does on an import or build error.",
      "Probably",
      "bad",
      "failed",
    );
  }
  const failures = ofFailures(run, triage);
  if (failures) return failures;
  if (!run.verdict) return reply("The run has not ended.", "Too early to say", "plain", "waiting");
  if (run.verdict === "failed" && run.counts.failed === 0) {
    return reply("A test failed, and then passed on the same code.", "Possibly", "warn", "flaky");
  }
  if (run.verdict !== "passed") {
    const why = run.verdict === "empty" ? "No test ran." : "Not every test gave a result.";
    return reply(why, "Not known", "environment", "unknown");
  }
  if (run.importedFrom?.length)
    return reply("Assay did not see these tests run.", "None reported", "plain", "imported");
  if (run.partial)
    return reply("The rest of the suite did not run.", "Not in these tests", "warn", "partial");
  const excused =
    run.counts.quarantined > 0
      ? "No test failed outside a quarantine."
      : "No test ended as failed or missing.";
  return reply(excused, "No", "good", "passed");
}

/** How often each cause struck, in words. A cause that never did is absent. */
export function troubles(
  run: Run,
  attempts: ShardAttempt[],
  triage: Triage,
): Partial<Record<Cause, string>> {
  const tests = triage.clusters.flatMap((cluster) => cluster.tests);
  const found: Partial<Record<Cause, string>> = {};
  for (const cause of ["test", "environment", "platform"] as const) {
    const hit = tests.filter((test) => (test.failureCause ?? "test") === cause).length;
    const { failed, quarantined, flaky } = run.counts;
    // The verdict's own figure comes first. Triage also leaves out what is past its limit.
    const count = cause === "test" ? failed || Math.max(hit, quarantined + flaky) : hit;
    const shards =
      cause === "test" ? 0 : attempts.filter(({ failureCause }) => failureCause === cause).length;
    const errors = run.suiteErrors.filter((error) => error.cause === cause).length;
    const words = [
      count > 0 && plural(count, "test"),
      shards > 0 && plural(shards, "shard attempt"),
      errors > 0 && plural(errors, "suite error"),
    ];
    if (words.some(Boolean)) found[cause] = words.filter(Boolean).join(", ");
  }
  return found;
}

export function whoseFault(run: Run, attempts: ShardAttempt[], triage: Triage): Reply {
  const { test, environment, platform } = troubles(run, attempts, triage);
  const recovered = run.verdict === "passed" ? "A retry or a quarantine made up for it." : "";
  const machinesMadeUp =
    run.verdict === "failed" &&
    run.counts.missing === 0 &&
    run.suiteErrors.every(({ cause }) => cause === "test");
  const machines = Boolean(environment ?? platform) && !(test && machinesMadeUp);
  if (test && machines) return reply(recovered, "Both", "plain", "warning");
  if (machines && environment && platform)
    return reply(recovered, "The machines", "platform", "platform");
  if (machines && environment)
    return reply(recovered, "The environment", "environment", "environment");
  if (machines && platform) return reply(recovered, "The platform", "platform", "platform");
  const node = triage.clusters.find(({ state }) => state === "tiedToNode")?.node;
  if (node)
    return reply(
      `Some failures follow the node ${node}.`,
      "Perhaps a node",
      "platform",
      "platform",
    );
  if (run.importedFrom?.length)
    return reply("Another system ran the tests.", "Not known", "plain", "imported");
  if (test) {
    const others =
      (environment ?? platform) ? "What a machine lost was redone." : "No machine failed.";
    return run.verdict === "failed" || run.counts.failed > 0
      ? reply(others, "The tests", "bad", "test")
      : reply(`Only flaky or quarantined ones. ${others}`, "The tests", "warn", "test");
  }
  if (!run.verdict) return reply("Nothing has failed yet.", "Neither so far", "plain", "waiting");
  if (run.stoppedBecause)
    return reply(`It was stopped: ${run.stoppedBecause}`, "It was stopped", "plain", "cancelled");
  return reply("No failure was recorded.", "Neither", "plain", "skipped");
}

export function whereTimeWent(run: Run, explanation: Explanation): Reply {
  if (run.importedFrom?.length)
    return reply("Another system ran the tests.", "Not known", "plain", "imported");
  const spent = (phase: (typeof phases)[number]) => explanation.phases[phase.key];
  const most = phases.reduce((longest, phase) => (spent(phase) > spent(longest) ? phase : longest));
  const share = percent(
    Math.round((100 * spent(most)) / Math.max(explanation.durationMs, 1)) / 100,
  );
  const { longest } = explanation;
  const why =
    most.key !== "testsMs"
      ? `: ${most.meaning}.`
      : run.verdict && longest?.setsRunLength && run.counts.tests > 1
        ? `. ${longest.name} set the length.`
        : `, on ${plural(run.shards, "shard")}.`;
  return reply(
    `${share} of ${duration(explanation.durationMs)}${why}`,
    `${most.name}, ${duration(spent(most))}`,
    "plain",
    "waiting",
  );
}

export function canItShip(run: Run, assessment?: Assessment): Reply {
  if (assessment?.rules.length) {
    if (!assessment.met)
      return reply(
        `${assessment.release} ${describeShortfall(assessment)}.`,
        "No",
        "bad",
        "failed",
      );
    if (runLook(run).tone !== "good")
      return reply(
        `${assessment.release} meets the policy on other runs, and this one is no whole pass.`,
        "Not on this run",
        "warn",
        "empty",
      );
    const { certificate } = assessment;
    if (certificate?.revokedAt)
      return reply(
        `The certificate of ${assessment.release} was revoked, and it has no other.`,
        "No",
        "bad",
        "failed",
      );
    return certificate
      ? reply(
          `${assessment.release} meets the policy, and is certified.`,
          "Yes",
          "good",
          "certificate",
        )
      : reply(
          `${assessment.release} meets the policy, and has no certificate yet.`,
          "Ready to certify",
          "live",
          "certificate",
        );
  }
  if (!run.verdict) return reply("The run has no verdict.", "Not yet", "plain", "waiting");
  if (run.verdict === "failed") return reply("The run failed.", "No", "bad", "failed");
  if (runLook(run).tone !== "good") {
    return reply(
      "Only a whole run that Assay saw pass counts.",
      "Not on this run",
      "warn",
      "empty",
    );
  }
  if (run.uncommitted)
    return reply("It tested changes that no commit holds.", "Not on this run", "warn", "empty");
  if (run.counts.reused > 0)
    return reply("A reused result counts for no release.", "Not on this run", "warn", "empty");
  if (run.release)
    return reply(
      `The policy decides for ${run.release}.`,
      "This suite passes",
      "plain",
      "certificate",
    );
  return reply("Other suites may have their say.", "This suite says yes", "good", "passed");
}
