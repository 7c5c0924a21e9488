import { expect, test } from "vitest";
import type { FailureCluster, Run, Test, Triage } from "../api/types";
import { runLook } from "../lib/looks";
import { seeded, seeds } from "../testing";
import { canItShip, didItBreak, whoseFault } from "./answers";

function aRun(counts: Partial<Run["counts"]>, more: Partial<Run>): Run {
  return {
    runId: "unit-1",
    suite: "unit",
    tenant: "default",
    cluster: "local",
    state: "ended",
    verdict: "failed",
    suiteErrors: [],
    counts: {
      tests: 9,
      passed: 8,
      failed: 0,
      skipped: 0,
      quarantined: 0,
      missing: 0,
      flaky: 0,
      reused: 0,
      ...counts,
    },
    urgency: "premerge",
    command: "pytest",
    shards: 1,
    submittedAt: "2030-01-01T00:00:00Z",
    notes: [],
    provenance: "local",
    suiteDigest: "",
    ...more,
  };
}

function aTriage(state?: FailureCluster["state"], test: Partial<Test> = {}): Triage {
  const failed: Test = { test: "t", status: "failed", flaky: false, attempts: 1 };
  const example = { ...failed, message: "", sequence: 1 };
  const tests: Test[] = [{ ...failed, failureCause: "test", ...test }];
  const cluster = {
    summary: "",
    knownOnMain: 0,
    knownFlakes: 0,
    owners: [],
    example,
    files: [],
    tests,
  };
  return { runId: "unit-1", mainRunId: "unit-0", clusters: state ? [{ ...cluster, state }] : [] };
}

test("nothing is green but a whole run that Assay saw pass", () => {
  let green = 0;
  for (const seed of seeds) {
    const { pick } = seeded(seed);
    const verdict = pick([
      "passed",
      "passed",
      "failed",
      "incomplete",
      "empty",
      "cancelled",
      null,
    ] as const);
    const run = aRun(
      {},
      {
        verdict,
        partial: pick([true, false, undefined]),
        importedFrom: pick([["a.xml"], undefined, undefined]),
      },
    );
    const whole = verdict === "passed" && !run.partial && !run.importedFrom;
    for (const { tone } of [runLook(run), didItBreak(run, aTriage()), canItShip(run)]) {
      expect(tone === "good", `seed ${seed}`).toBe(whole);
    }
    green += Number(whole);
  }
  expect(green).toBeGreaterThan(10);
});

test("a change is let off only if every failure is known and no test is missing", () => {
  const answer = (counts: Partial<Run["counts"]>, triage: Triage) =>
    didItBreak(aRun(counts, {}), triage).label;
  expect(answer({ failed: 1 }, aTriage("new"))).toBe("Probably");
  expect(answer({ failed: 1 }, { ...aTriage("new"), mainRunId: undefined })).toBe("Possibly");
  expect(answer({ failed: 1 }, aTriage("knownOnMain"))).toBe("Probably not");
  expect(answer({ failed: 2 }, aTriage("knownOnMain"))).toBe("Not known");
  expect(answer({ failed: 1, missing: 1 }, aTriage("knownOnMain"))).toBe("Not known");
});

test("the machines are told from the tests", () => {
  const lost = {
    number: 1,
    shardIndex: 0,
    try: 1,
    node: "a",
    startedAt: "",
    failureCause: "platform" as const,
    preempted: false,
    message: "",
  };
  const run = aRun({ failed: 1 }, {});
  expect(whoseFault(run, [], aTriage("new")).label).toBe("The tests");
  expect(whoseFault(run, [lost], aTriage("new")).label).toBe("The tests");
  expect(whoseFault(aRun({ failed: 1, missing: 1 }, {}), [lost], aTriage("new")).label).toBe(
    "Both",
  );
  const cutShort = aRun({ missing: 1 }, { verdict: "incomplete" });
  expect(whoseFault(cutShort, [lost], aTriage()).label).toBe("The platform");
  expect(whoseFault(cutShort, [], aTriage("new", { failureCause: "environment" })).label).toBe(
    "The environment",
  );
});
