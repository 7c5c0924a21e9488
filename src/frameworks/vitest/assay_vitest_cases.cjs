// Extends Vitest's runner inside a worker, where it sees each case start and end.
"use strict";

const { existsSync, readdirSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { inSuite, job } = require("../javascript/assay_channel.cjs");
const { Printed, failure, suiteError } = require("../javascript/assay_failure.cjs");
const { FileRun, halted } = require("../javascript/assay_file_run.cjs");

const { pid } = process;
const MARK = "in-test-";

/**
 * @typedef {import("vitest").RunnerTestCase} Case
 * @typedef {import("vitest").RunnerTestSuite} Suite
 * @typedef {import("vitest").RunnerTestFile} File
 * @typedef {import("@vitest/runner").VitestRunner} Runner
 */

/** @param {string | undefined} project @param {string} path */
const keyOf = (project, path) => `${project ?? ""} ${path}`;

/**
 * Vitest goes on after a worker has died. The rest of the batch is then left for a new process, so
 * that the exit is charged to the test that was running.
 */
function diedInTest() {
  return readdirSync(job.scratch).some(
    (name) => name.startsWith(MARK) && !existsSync(`/proc/${name.slice(MARK.length)}`),
  );
}

/** @param {Suite} suite @param {string[]} above @returns {[Case, string[]][]} */
function casesIn(suite, above) {
  return suite.tasks.flatMap((task) => {
    const titles = [...above, task.name];
    return task.type === "suite" ? casesIn(task, titles) : [[task, titles]];
  });
}

/** @param {Case | Suite} task */
const isToRun = ({ mode }) => mode === "run" || mode === "queued";

class Listener {
  /** @type {Set<Case>} */
  #running = new Set();
  /** @type {Set<unknown>} */
  #reported = new Set();
  #file;
  #run;
  #printed;

  /** @param {File} file @param {Runner["config"]} config @param {Printed} printed */
  constructor(file, config, printed) {
    this.#file = file;
    this.#printed = printed;
    const loaded = file.result?.state !== "fail";
    const key = halted() || diedInTest() ? "" : keyOf(config.name, file.filepath);
    const titles = new Map(loaded ? casesIn(file, []) : []);
    const hasNamePattern = Boolean(config.testNamePattern);
    this.#run = new FileRun({
      key: loaded || job.listing ? key : "",
      path: file.filepath,
      titles,
      hasNamePattern,
    });
    if (!loaded) this.reportErrors(file, "cannot run");
    else this.#narrow(file, true, config.passWithNoTests);
  }

  /**
   * Skips what is not wanted, so that no hook runs for it. Returns whether anything is left.
   * @param {Case | Suite} task @param {boolean} reached @param {boolean} mayBeEmpty
   * @returns {boolean}
   */
  #narrow(task, reached, mayBeEmpty) {
    const runs = reached && isToRun(task);
    let wanted;
    if (task.type === "suite") {
      this.reportErrors(task);
      if (runs && task.tasks.length === 0 && !mayBeEmpty) {
        suiteError(`cannot run ${inSuite(this.#file.filepath)}`, `'${task.name}' has no test`);
      }
      wanted = task.tasks.map((child) => this.#narrow(child, runs, mayBeEmpty)).includes(true);
    } else {
      if (!runs || task.result?.state === "fail") this.end(task);
      wanted = this.#run.wants(task);
    }
    if (!wanted && isToRun(task)) task.mode = "skip";
    return wanted;
  }

  /** @param {Suite} suite */
  reportErrors(suite, what = "a failure outside the tests of") {
    for (const error of suite.result?.errors ?? []) {
      if (!this.#reported.has(error)) suiteError(`${what} ${inSuite(this.#file.filepath)}`, error);
      this.#reported.add(error);
    }
  }

  /** @param {Case} test */
  start(test) {
    this.endSkipped();
    if (!this.#run.wants(test) && isToRun(test)) test.mode = "skip";
    if (!isToRun(test)) return;
    if (this.#running.size === 0) {
      writeFileSync(join(job.scratch, MARK + pid), "");
      this.#printed.take();
    }
    this.#running.add(test);
    this.#run.start(test);
  }

  /** @param {Case} test */
  end(test) {
    const { state, errors = [], duration = 0, retryCount = 0 } = test.result ?? {};
    const note = Reflect.get(test.result ?? {}, "note");
    const result =
      state === "fail"
        ? failure(errors, this.#file.filepath, this.#printed.take())
        : state === "pass" && !test.fails
          ? { outcome: "passed", reran: retryCount > 0 }
          : { outcome: "skipped", message: state === "pass" ? "expected failure" : note };
    this.#run.report(test, { ...result, milliseconds: duration });
    if (this.#running.delete(test) && this.#running.size === 0)
      rmSync(join(job.scratch, MARK + pid));
  }

  /** No hook tells of a test that skips itself. */
  endSkipped() {
    for (const test of this.#running) if (test.result?.state === "skip") this.end(test);
  }

  finish() {
    this.endSkipped();
    this.reportErrors(this.#file);
    // These never started because a hook failed, which is a suite error.
    for (const test of this.#run.owed) if (test.result?.state === "skip") this.end(test);
    this.#run.finish();
  }
}

/** @param {new (config: Runner["config"]) => Runner} Base */
function observed(Base) {
  // Suites keep databases and ports apart by this number.
  process.env.VITEST_POOL_ID = String(job.shard + 1);
  const printed = new Printed();
  printed.listenTo(["_stdout", "_stderr"].flatMap((name) => Reflect.get(console, name) ?? []));
  /** @type {Map<File, Listener>} */
  const listeners = new Map();

  /** @param {Runner["config"]} config */
  return function Observed(config) {
    const runner = new Base(config);
    /**
     * Calls `ours` once the runner's own hook is done.
     * @param {keyof Runner} hook @param {(argument: any) => void} ours
     */
    const after = (hook, ours) => {
      const own = /** @type {Function | undefined} */ (runner[hook]);
      Reflect.set(runner, hook, async (/** @type {unknown[]} */ ...given) => {
        await own?.apply(runner, given);
        ours(given[0]);
      });
    };
    after("onCollected", (/** @type {File[]} */ files) => {
      for (const file of files) listeners.set(file, new Listener(file, config, printed));
    });
    after("onBeforeRunTask", (/** @type {Case} */ test) => listeners.get(test.file)?.start(test));
    after("onAfterRunTask", (/** @type {Case} */ test) => listeners.get(test.file)?.end(test));
    after("onBeforeRunSuite", (/** @type {Suite} */ { file }) => listeners.get(file)?.endSkipped());
    after("onAfterRunSuite", (/** @type {Suite} */ suite) => {
      listeners.get(suite.file)?.endSkipped();
      listeners.get(suite.file)?.reportErrors(suite);
    });
    after("onAfterRunFiles", () => {
      for (const listener of listeners.values()) listener.finish();
      listeners.clear();
    });
    return runner;
  };
}

module.exports = { diedInTest, keyOf, observed };
