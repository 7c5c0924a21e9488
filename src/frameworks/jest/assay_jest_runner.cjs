// Runs the user's runner in this process, on the files that Assay hands out, and reports broken ones.
"use strict";

const { getHeapStatistics } = require("node:v8");
const channel = require("../javascript/assay_channel.cjs");
const { suiteError } = require("../javascript/assay_failure.cjs");
const { halted } = require("../javascript/assay_file_run.cjs");
const { keyOf } = require("./assay_jest_cases.cjs");

const { askForWork, chooser, inSuite, job, listsWholeFiles, send } = channel;

/**
 * @typedef {import("@jest/types").Config.GlobalConfig} GlobalConfig
 * @typedef {import("@jest/test-result").Test} Test
 */

let usersRunner = "";
let selectedFiles = 0;

/** @param {GlobalConfig} config */
const usesWorkers = (config) =>
  config.maxWorkers > 1 && selectedFiles > 1 && !config.detectOpenHandles;

/** Jest leaks a little with each file that it loads. @param {GlobalConfig} config */
function hasMemoryToSpare(config) {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used < (config.workerIdleMemoryLimit ?? limit / 2);
}

/** @param {GlobalConfig} config */
function tellSettings(config) {
  if (config.watch || config.watchAll) {
    send("refuse", { text: "Jest would watch for changes; add --watchAll=false" });
  }
  if (config.collectTests) send("refuse", { text: "the command only lists tests" });
  send("settings", {
    wholeFiles: listsWholeFiles(selectedFiles),
    stopAfter: config.bail,
    coverage: config.collectCoverage,
    usesWorkers: usesWorkers(config),
  });
}

/** @param {GlobalConfig} config @param {Test[]} all @param {(some: Test[]) => Promise<void>} run */
async function serve(config, all, run) {
  if (job.listing) {
    // What a file opens as it loads would be in the way of a second load, so this process ends.
    if (!listsWholeFiles(selectedFiles)) {
      channel.noteCostOfLoading(selectedFiles);
      return run(all);
    }
    // It has --forceExit and the user's --bail, which suit a batch only in this case.
    if (!usesWorkers(config) || config.bail || !askForWork()) return;
  }
  const batch = chooser(all, ({ path, context }) => keyOf(context.config, path));
  do await run(batch());
  while (job.pulls && !halted() && hasMemoryToSpare(config) && askForWork());
}

/**
 * Jest calls this with `new`.
 * @param {GlobalConfig} globalConfig
 * @param {import("jest-runner").TestRunnerContext} context
 */
function Runner(globalConfig, context) {
  if (job.listing) tellSettings(globalConfig);
  const loaded = require(usersRunner);
  // Otherwise what a test prints is held until its file ends, and lost in a crash.
  const printingAtOnce = { ...globalConfig, verbose: true };
  /** @type {import("jest-runner").default} */
  const runner = new (loaded.default ?? loaded)(printingAtOnce, context);
  const runTests = runner.runTests.bind(runner);
  runner.runTests = (all, ...rest) => serve(globalConfig, all, (some) => runTests(some, ...rest));
  if (!runner.supportsEventEmitters) return runner;
  runner.on("test-file-start", () => {
    // Suites keep databases and ports apart by this number.
    process.env.JEST_WORKER_ID = String(job.shard + 1);
  });
  runner.on("test-file-failure", ([{ path }, error]) => {
    suiteError(`cannot run ${inSuite(path)}`, error);
  });
  runner.on("test-file-success", ([{ path }, { testExecError, testResults }]) => {
    if (testExecError) suiteError(`${inSuite(path)} failed outside its tests`, testExecError);
    else if (testResults.length === 0) suiteError(`cannot run ${inSuite(path)}`, "it has no test");
  });
  return Object.assign(runner, { isSerial: true });
}

/** @param {import("@jest/types").Config.ProjectConfig} config @param {number} files */
Runner.wrap = (config, files) => {
  selectedFiles = files;
  usersRunner = config.runner;
  return {
    ...config,
    runner: __filename,
    testRunner: require.resolve("./assay_jest_cases.cjs"),
    usersTestRunner: config.testRunner,
  };
};

module.exports = Runner;
