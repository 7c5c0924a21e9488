import type { LoadEvent } from "../../api/types";
import { duration } from "../../lib/format";
import { look } from "../../lib/looks";

export const seconds = (count: number) => duration(count * 1000);

export function eventLook({ status, endedAt }: LoadEvent) {
  if (status === "recovered") return look("Recovered", "good", "passed");
  if (status === "noDegradation")
    return endedAt ? look("No degradation", "plain", "skipped") : look("Busy", "plain", "waiting");
  return endedAt ? look("Unrecovered", "bad", "failed") : look("Degraded", "warn", "warning");
}

export const diagnoses = {
  capacityCameLate: "Capacity came late",
  capacityTooLittle: "There was too little capacity",
  capacityNotTheProblem: "Capacity was not the problem",
};

export const violations = {
  maxWait: "a pre-merge run waited too long",
  maxInfrastructureFailures: "too many shards met an infrastructure failure",
  minResultsPerMinute: "too few results came while there was a backlog",
};

export const milestones = {
  pressureSeen: "Pressure seen",
  decision: "Decision",
  nodeReady: "Node ready",
  podBound: "Pod bound",
  runnerReady: "Runner ready",
  backlogDrained: "Backlog drained",
  stable: "Stable",
};
