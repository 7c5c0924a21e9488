// Stands around jest-circus for one file, outside the sandbox, and listens to its events.
"use strict";

const { inSuite } = require("../javascript/assay_channel.cjs");
const { Printed, failure, suiteError } = require("../javascript/assay_failure.cjs");
const { FileRun, halted } = require("../javascript/assay_file_run.cjs");

/**
 * @typedef {import("@jest/types").Circus.TestEntry} Case
 * @typedef {import("@jest/types").Circus.DescribeBlock} Block
 * @typedef {import("@jest/types").Circus.State} State
 * @typedef {import("@jest/types").Config.ProjectConfig} Config
 */

/** @param {Config} config @param {string} path */
const keyOf = (config, path) => `${config.id} ${path}`;

/** @param {Block} block @param {string[]} above @returns {[Case, string[]][]} */
function casesIn(block, above) {
  return block.children.flatMap((child) => {
    const titles = [...above, child.name];
    return child.type === "test" ? [[child, titles]] : casesIn(child, titles);
  });
}

/** Jest pairs what was thrown with an error that shows where the test is. @param {unknown} error */
function thrown(error) {
  if (!Array.isArray(error)) return error;
  return error[0]?.stack ? error[0] : (error[0] ?? error[1]);
}

class Listener {
  printed = new Printed();
  /** @type {FileRun<Case> | undefined} */
  #run;
  /** Results that one of Jest's own retries may yet change. @type {Map<Case, () => void>} */
  #held = new Map();
  /** @type {Set<Case>} */
  #failedOnce = new Set();
  /** @type {Set<Case>} */
  #passed = new Set();
  #errorsReported = 0;
  #file;

  /** @param {{key: string, path: string, retries: () => number}} file */
  constructor(file) {
    this.#file = file;
  }

  /** @param {import("@jest/types").Circus.Event} event @param {State} state */
  hear(event, state) {
    if (event.name === "run_start") this.#collect(state);
    else if (event.name === "test_start") this.#start(event.test, state);
    else if (event.name === "test_done") this.#done(event.test, state);
    else if (event.name === "run_finish") this.#finish();
    else if (event.name === "test_skip" || event.name === "test_todo") {
      this.#run?.report(event.test, { outcome: "skipped" });
    }
  }

  /** @param {State} state */
  #collect(state) {
    const titles = new Map(casesIn(state.rootDescribeBlock, []));
    const hasNamePattern = Boolean(state.testNamePattern);
    const run = (this.#run = new FileRun({ ...this.#file, titles, hasNamePattern }));
    for (const test of titles.keys()) if (!run.wants(test)) test.mode = "skip";
  }

  /** @param {Case} test @param {State} state */
  #start(test, state) {
    // Jest tells of these when the file ends, which a crash would prevent.
    for (const error of state.unhandledErrors.slice(this.#errorsReported)) {
      suiteError(`${inSuite(this.#file.path)} failed outside its tests`, thrown(error));
    }
    this.#errorsReported = state.unhandledErrors.length;
    if (!this.#held.has(test) && !this.#run?.wants(test)) test.mode = "skip";
    this.printed.take();
    this.#run?.start(test);
  }

  /** @param {Case} test @param {State} state */
  #done(test, state) {
    const failed = test.errors.length > 0;
    const result = failed
      ? failure(test.errors.map(thrown), this.#file.path, this.printed.take())
      : test.failing
        ? { outcome: "skipped", message: "expected failure" }
        : { outcome: "passed", reran: this.#failedOnce.has(test) };
    const report = () => {
      if (!failed) this.#passed.add(test);
      this.#held.delete(test);
      this.#run?.report(test, { ...result, milliseconds: test.duration ?? 0 });
    };
    if (failed) this.#failedOnce.add(test);
    let mayRunAgain = failed && test.invocations <= this.#file.retries();
    /** @type {Block | undefined} */
    let block = test.parent;
    for (; block; block = block.parent) mayRunAgain ||= state.describeRetryOptions?.has(block);
    if (!mayRunAgain) return report();
    this.#held.set(test, report);
    this.#run?.pause(test);
  }

  #finish() {
    for (const report of [...this.#held.values()]) report();
    for (const { name, errors } of this.#passed) {
      if (errors.length === 0) continue;
      suiteError(`${inSuite(this.#file.path)} > ${name} failed after it ended`, thrown(errors[0]));
    }
    this.#run?.finish();
  }
}

/**
 * @param {import("@jest/types").Config.GlobalConfig} globalConfig
 * @param {Config & {usersTestRunner: string}} config
 * @param {import("@jest/environment").JestEnvironment} environment
 * @param {unknown} runtime
 * @param {string} path
 * @param {...unknown} rest
 */
function runFile(globalConfig, config, environment, runtime, path, ...rest) {
  const listener = new Listener({
    key: halted() ? "" : keyOf(config, path),
    path,
    retries: () => Number(Reflect.get(environment.global, Symbol.for("RETRY_TIMES"))) || 0,
  });
  const users = /** @type {Function | undefined} */ (environment.handleTestEvent);
  environment.handleTestEvent = (event, state) => {
    // The user's handler may change the outcome, so it comes first.
    const handled = users?.call(environment, event, state);
    if (handled?.then) return handled.then(() => listener.hear(event, state));
    return listener.hear(event, state);
  };
  const loaded = require(config.usersTestRunner);
  const stopListening = listener.printed.listenTo([process.stdout, process.stderr]);
  const circus = loaded.default ?? loaded;
  return circus(globalConfig, config, environment, runtime, path, ...rest).finally(stopListening);
}

runFile.keyOf = keyOf;

module.exports = runFile;
