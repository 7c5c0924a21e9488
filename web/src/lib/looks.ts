import type { Cause, Run, Test, TestHealth, Verdict } from "../api/types";
import type { IconName } from "../ui/Icon";

export type Tone = "good" | "bad" | "warn" | "live" | "plain" | "environment" | "platform";

export interface Look {
  label: string;
  tone: Tone;
  icon: IconName;
}

export const look = (label: string, tone: Tone, icon: IconName): Look => ({ label, tone, icon });

export const causeLook: Record<Cause, Look> = {
  test: look("Test", "bad", "test"),
  environment: look("Environment", "environment", "environment"),
  platform: look("Platform", "platform", "platform"),
};

const verdictLook: Record<Verdict, Look> = {
  passed: look("Passed", "good", "passed"),
  failed: look("Failed", "bad", "failed"),
  incomplete: look("Incomplete", "environment", "unknown"),
  empty: look("Empty", "warn", "empty"),
  cancelled: look("Cancelled", "plain", "cancelled"),
};

type Judged = Pick<Run, "verdict"> &
  Partial<Pick<Run, "partial" | "importedFrom" | "state" | "counts">>;

/** Only a whole run that Assay itself saw pass is green. */
export function runLook(run: Judged): Look {
  if (run.verdict === "passed" && run.importedFrom?.length)
    return look("Imported pass", "plain", "imported");
  if (run.verdict === "passed" && run.partial) return look("Partial pass", "warn", "partial");
  if (run.verdict) return verdictLook[run.verdict];
  if (run.counts?.failed) return look("Failing", "bad", "running");
  return run.state === "waiting"
    ? look("Waiting", "plain", "waiting")
    : look("Running", "live", "running");
}

export const statusLook: Record<Test["status"] | "flaky", Look> = {
  failed: verdictLook.failed,
  missing: look("Missing", "environment", "unknown"),
  flaky: look("Flaky", "warn", "flaky"),
  quarantined: look("Quarantined", "warn", "quarantined"),
  passed: verdictLook.passed,
  skipped: look("Skipped", "plain", "skipped"),
  pending: look("Pending", "plain", "waiting"),
};

export const testLook = (test: Pick<Test, "status" | "flaky">) =>
  statusLook[test.flaky && test.status === "passed" ? "flaky" : test.status];

export function healthLook({ state, follows = "" }: TestHealth): Look {
  return {
    flaky: statusLook.flaky,
    followsNode: look(`Follows the node ${follows}`, "platform", "platform"),
    followsCluster: look(`Follows the cluster ${follows}`, "platform", "platform"),
    broken: look("Broken", "bad", "failed"),
    fixed: look("Fixed", "good", "passed"),
    sound: look("Failed only in pull requests", "plain", "info"),
  }[state];
}
