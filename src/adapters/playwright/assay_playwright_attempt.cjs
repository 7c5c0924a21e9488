// Reports one batch of tests to the runner. Each test gets one result, which covers all of
// Playwright's own retries of it.
"use strict";

const { existsSync } = require("node:fs");
const { failure, suiteError } = require("../javascript/assay_describe.cjs");
const { serialSuiteOf } = require("./assay_playwright_listing.cjs");
const { appendResult } = require("./assay_playwright_reporters.cjs");

const NOT_RUN = {
  outcome: "failed",
  cause: "environment",
  message: "it did not run, since a hook, an earlier serial test or a dependency failed",
};

/**
 * @typedef {import("@playwright/test/reporter").TestCase} Test
 * @typedef {import("@playwright/test/reporter").TestResult} Result
 * @typedef {import("../javascript/assay_client.cjs").Task} Task
 * @typedef {import("./assay_playwright_natives.cjs").Rebaseline} Rebaseline
 * @typedef {import("./assay_playwright_session.cjs").Session} Session
 *
 * @typedef {object} Process One of Playwright's worker processes.
 * @property {any} worker
 * @property {import("../javascript/assay_client.cjs").Shard} shard
 *
 * @typedef {object} Entry
 * @property {Task | undefined} task None for a supporting test that is counted elsewhere.
 * @property {Result[]} results Those of this batch.
 * @property {Partial<Test>} [before] What a replay must leave as it was.
 * @property {Rebaseline[]} rebaselines
 * @property {boolean} isFinal Playwright forbids a retry, as after writing a snapshot.
 * @property {boolean} isReported
 * @property {number} beganAt
 */

/**
 * Playwright calls a test skipped when a failure elsewhere kept it from running.
 * @param {Test} test @param {Result} result
 */
const hasRun = ({ expectedStatus }, { status }) =>
  status !== "interrupted" && (status !== "skipped" || expectedStatus === "skipped");

/**
 * The fields of a `result`.
 * @param {Test} test @param {Result[]} results @returns {Record<string, unknown>}
 */
function outcomeOf(test, results) {
  const ran = results.filter((result) => hasRun(test, result));
  const failed = ran.filter(({ status }) => status !== test.expectedStatus);
  if (ran.length === 0) return NOT_RUN;
  const ms = Math.max(ran[ran.length - 1].duration, 0);
  if (failed.length === ran.length) {
    const { errors, stdout, stderr, status } = failed[failed.length - 1];
    const thrown = status === "passed" ? ["it was expected to fail, but passed"] : errors;
    return {
      ...failure(thrown, test.location.file, [...stdout, ...stderr].join("")),
      ms,
      cause: "test",
    };
  }
  if (test.expectedStatus === "passed") return { outcome: "passed", ms, reran: failed.length > 0 };
  const reason = test.annotations.find(({ type }) => type === "skip" || type === "fixme");
  const message = test.expectedStatus === "failed" ? "expected failure" : reason?.description;
  return { outcome: "skipped", ms, message };
}

class Attempt {
  /** @type {Map<Test, Entry>} */
  #entries = new Map();
  /** @type {Map<string, Entry>} */
  #byId = new Map();
  /** The places of the steps that are running, by test and step. @type {Map<string, any>} */
  #steps = new Map();
  #session;
  #batch;

  /**
   * @param {Session} session
   * @param {object} batch
   * @param {number} batch.list
   * @param {number} batch.worker
   * @param {Map<number, Process>} batch.processes
   * @param {() => void} batch.onFailure
   */
  constructor(session, batch) {
    this.#session = session;
    this.#batch = batch;
  }

  /**
   * Prepares a test that is about to run.
   * @param {Test} test @param {Task | undefined} task
   * @param {boolean} mayHaveRunElsewhere Its earlier tries are then not among its results.
   */
  add(test, task, mayHaveRunElsewhere) {
    /** @type {Entry} */
    const entry = {
      task,
      results: [],
      rebaselines: [],
      isFinal: false,
      isReported: !task,
      beganAt: 0,
    };
    const { results, expectedStatus, annotations, retries } = test;
    if (task?.replay && results.length > 0) {
      entry.before = { results, expectedStatus, annotations, retries };
      test.results = [...results];
    } else if (task) {
      this.#session.reporters.releaseForRetry(test);
    }
    // Playwright numbers a try by the results so far. That names its output folder, and tells
    // Playwright that its own retries are spent.
    const isRerun = task && (task.replay || mayHaveRunElsewhere);
    while (isRerun && test.results.length <= retries) appendResult(test);
    this.#entries.set(test, entry);
    this.#byId.set(test.id, entry);
  }

  /** @param {Test} test */
  has(test) {
    return this.#entries.has(test);
  }

  /** Whether a test runs only for the sake of others. @param {Test} test */
  isContext(test) {
    const task = this.#entries.get(test)?.task;
    return !task || Boolean(task.replay);
  }

  /** Accounts for a test whose dependency has failed. @param {Task} task */
  reportBlocked({ unit }) {
    const { worker } = this.#batch;
    this.#session.client.send("result", { worker, unit, ...NOT_RUN, done: true });
  }

  /**
   * Takes what only the dispatcher is told from a worker's message.
   * @param {string} event @param {any} fields
   */
  overhear(event, fields) {
    const entry = this.#byId.get(fields.testId);
    if (entry && fields.hasNonRetriableError) entry.isFinal = true;
    const { sharing, reuse } = this.#session.started;
    if (!entry || !(sharing || reuse)) return;
    const step = `${fields.testId} ${fields.stepId}`;
    if (event === "stepBegin") this.#steps.set(step, fields.location);
    if (event !== "stepEnd") return;
    // Only the closing runner may edit the source, so the new inline snapshot travels there.
    if (fields.suggestedRebaseline) {
      entry.rebaselines.push({ location: this.#steps.get(step), code: fields.suggestedRebaseline });
      if (sharing) delete fields.suggestedRebaseline;
    }
    this.#steps.delete(step);
  }

  /** @param {Test} test @param {Result} result */
  begin(test, result) {
    const entry = this.#entries.get(test);
    const pid = this.#batch.processes.get(result.workerIndex)?.worker.process.pid;
    if (!entry || entry.isReported || !pid) return;
    entry.beganAt = performance.now();
    this.#session.client.send("begin", { ...this.#address(entry, result), pid });
  }

  /** Returns whether this was reported as a failure. @param {Test} test @param {Result} result */
  end(test, result) {
    const entry = this.#entries.get(test);
    if (!entry || entry.isReported) return false;
    entry.results.push(result);
    if (this.#blamesInfrastructure(test, entry, result)) return true;
    // Past the testTimeout the runner has ended the test, and only its own retry may follow.
    const limit = this.#session.started.testTimeoutMs ?? Infinity;
    const hasProcess = this.#batch.processes.has(result.workerIndex);
    if (hasProcess && performance.now() - entry.beganAt >= limit) {
      test.retries = result.retry;
      return this.#report(test);
    }

    const serial = serialSuiteOf(test)
      ?.allTests()
      .filter((member) => this.has(member));
    const isExpected = result.status === test.expectedStatus;
    if (
      serial?.at(-1) === test &&
      isExpected &&
      hasRun(test, result) &&
      serial.every((member) => this.#endedWell(member))
    ) {
      for (const member of serial) this.#report(member);
      return false;
    }
    const mayRunAgain = result.retry < test.retries && !entry.isFinal && (!isExpected || serial);
    if (!mayRunAgain && result.status !== "interrupted") return this.#report(test);
    if (hasProcess) this.#session.client.send("pause", this.#address(entry, result));
    return false;
  }

  /**
   * Reports what is left.
   * @param {boolean} isCutShort The runner then takes back the tests that have not run.
   */
  finish(isCutShort) {
    for (const [test, { results }] of this.#entries) {
      if (!isCutShort || results.some((result) => hasRun(test, result))) this.#report(test);
    }
    for (const [test, { before }] of this.#entries) Object.assign(test, before);
  }

  /** Reports a teardown that failed here, where it has no result to fail. @param {Test} test */
  requirePass(test) {
    if (test.ok()) return;
    const error = suiteError(`the teardown '${test.title}' failed`, test.results.at(-1)?.error);
    this.#session.client.send("error", error);
  }

  /** @param {Test} test */
  #endedWell(test) {
    return test.results.at(-1)?.status === test.expectedStatus;
  }

  /** @param {Entry} entry @param {Result | undefined} result */
  #address({ task }, result) {
    const shard = result && this.#batch.processes.get(result.workerIndex)?.shard.index;
    return { worker: this.#batch.worker, unit: task?.unit, shard };
  }

  /**
   * Lets the runner charge a test that has blamed the infrastructure and ended its process.
   * @param {Test} test @param {Entry} entry @param {Result} result
   */
  #blamesInfrastructure(test, entry, result) {
    const { worker, shard } = this.#batch.processes.get(result.workerIndex) ?? {};
    const { exitCode: code = null, signalCode: signal = null } = worker?.process ?? {};
    const file = shard?.env.TEST_INFRASTRUCTURE_FAILURE_FILE;
    if ((code ?? signal) === null || !file || !existsSync(file)) return false;
    const { client } = this.#session;
    const address = this.#address(entry, result);
    const output = [...result.stdout, ...result.stderr].join("");
    client.callSync("exit", { ...address, keep: true, code, signal, output });
    test.retries = result.retry;
    entry.isReported = true;
    this.#store(test, entry);
    client.send("done", { worker: address.worker, units: [address.unit] });
    this.#batch.onFailure();
    return true;
  }

  /** Returns whether it has failed. @param {Test} test */
  #report(test) {
    const { client, forbidsFlakes } = this.#session;
    const entry = this.#entries.get(test);
    if (!entry || entry.isReported) return false;
    entry.isReported = true;
    const outcome = outcomeOf(test, entry.results);
    const final = outcome.cause === "test" && (entry.isFinal || forbidsFlakes);
    this.#store(test, entry);
    client.send("result", {
      ...this.#address(entry, entry.results.at(-1)),
      ...outcome,
      final,
      done: true,
    });
    if (outcome.cause !== "test" || entry.task?.replay) return false;
    client.callSync("flush");
    this.#batch.onFailure();
    return true;
  }

  /** @param {Test} test @param {Entry} entry */
  #store(test, { task, results, rebaselines }) {
    const { client, started, natives } = this.#session;
    if (!(started.sharing || started.reuse) || !task || task.replay) return;
    const data = natives.pack(test, results, rebaselines);
    client.send("native", { list: this.#batch.list, unit: task.unit, data });
  }
}

module.exports = { Attempt };
