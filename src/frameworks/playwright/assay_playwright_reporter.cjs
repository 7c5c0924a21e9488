// Reports Playwright's tests as they start and end.
"use strict";

const { existsSync } = require("node:fs");
const { job, send } = require("../javascript/assay_channel.cjs");
const { failure, suiteError } = require("../javascript/assay_failure.cjs");
const { list, projectOf, serialSuiteOf } = require("./assay_playwright_listing.cjs");
const Recount = require("./assay_playwright_recount.cjs");

/** @typedef {import("@playwright/test/reporter").TestCase} Case */

const STOPPED_EARLY = /^Testing stopped early after/;
const WORKER_DIED = /worker process exited unexpectedly/i;

/** Playwright calls it skipped when a failure elsewhere kept it from running. @param {Case} test */
const attemptsOf = ({ results, expectedStatus }) =>
  results.filter(
    ({ status }) => status !== "interrupted" && (status !== "skipped" || expectedStatus === status),
  );

/** @param {Case} test */
function resultOf(test) {
  const attempts = attemptsOf(test);
  const failed = attempts.filter(({ status }) => status !== test.expectedStatus);
  const last = attempts.at(-1);
  if (!last) {
    const message = "it did not run, since a hook, an earlier serial test or a dependency failed";
    return { outcome: "failed", cause: "environment", message };
  }
  const milliseconds = Math.max(last.duration, 0);
  if (failed.length > 0 && test.outcome() !== "flaky") {
    const { errors, stdout, stderr, status } = failed[failed.length - 1];
    const thrown = status === "passed" ? ["it was expected to fail, but passed"] : errors;
    const result = failure(thrown, test.location.file, [...stdout, ...stderr].join(""));
    // Elsewhere a crash ends the whole command, and the runner looks for this file.
    const excused =
      WORKER_DIED.test(result.message) &&
      existsSync(process.env.TEST_INFRASTRUCTURE_FAILURE_FILE ?? "");
    return { ...result, milliseconds, cause: excused ? "environment" : "test" };
  }
  if (test.expectedStatus === "passed") {
    return { outcome: "passed", milliseconds, reran: failed.length > 0 };
  }
  const reason = test.annotations.find(({ type }) => type === "skip" || type === "fixme");
  const message = test.expectedStatus === "failed" ? "expected failure" : reason?.description;
  return { outcome: "skipped", milliseconds, message };
}

module.exports = class Reporter {
  /** By Playwright's id. @type {Map<string, number>} */
  #owed = new Map();
  /** @type {Case[]} */
  #tests = [];
  /** @type {Set<string | undefined>} */
  #teardowns = new Set();
  #stoppedEarly = false;

  printsToStdio() {
    return job.listing;
  }

  /**
   * @param {import("@playwright/test/reporter").FullConfig} config
   * @param {import("@playwright/test/reporter").Suite} root
   */
  onBegin(config, root) {
    // Playwright goes on after a reporter has thrown, and half a listing must not pass for all.
    try {
      if (job.listing) {
        Recount.remember(root);
        return list(config, root);
      }
      // With no test, the set-up has failed, and that is reported.
      if (config.globalSetup && root.allTests().length > 0 && !Recount.agrees()) {
        const text = "globalSetup changes which tests there are; do that part of it in `setup`";
        return send("refuse", { text });
      }
    } catch (error) {
      return suiteError("cannot list the tests", error);
    }
    this.#tests = root.allTests();
    this.#teardowns = new Set(config.projects.map(({ teardown }) => teardown));
    for (const { token, position } of job.sources.flatMap(({ cases }) => cases)) {
      if (position !== null) this.#owed.set(token, position);
    }
  }

  /** @param {Case} test */
  onTestBegin(test) {
    if (this.#owed.has(test.id)) send("start", { position: this.#owed.get(test.id) });
  }

  /** @param {Case} test @param {import("@playwright/test/reporter").TestResult} attempt */
  onTestEnd(test, attempt) {
    const position = this.#owed.get(test.id);
    if (position === undefined) return;
    const ran = attemptsOf(test).includes(attempt);
    const mayRunAgain =
      attempt.retry < test.retries &&
      (attempt.status !== test.expectedStatus || serialSuiteOf(test));
    if (ran && !mayRunAgain) this.#report(test);
    else send("pause", { position });
  }

  /** @param {import("@playwright/test/reporter").TestError} error */
  onError(error) {
    const said = (error.message ?? "").replace(/^\S*?(?=Testing)/, "");
    if (STOPPED_EARLY.test(said)) this.#stoppedEarly = true;
    else suiteError("a failure outside the tests", error);
  }

  /** @param {import("@playwright/test/reporter").FullResult} run */
  onEnd({ status }) {
    const cutShort = this.#stoppedEarly || status === "interrupted" || status === "timedout";
    for (const test of this.#tests) {
      // No other test shows this failure, and the teardown's own shard may not meet it.
      if (this.#teardowns.has(projectOf(test)) && test.outcome() === "unexpected") {
        suiteError(`the teardown '${test.title}' failed`, test.results.at(-1)?.error);
      }
      if (!cutShort || attemptsOf(test).length > 0) this.#report(test);
    }
    send("end");
  }

  /** @param {Case} test */
  #report(test) {
    const position = this.#owed.get(test.id);
    if (this.#owed.delete(test.id)) send("result", { position, ...resultOf(test) });
  }
};
