// Runs the user's runner in this process, one file at a time, and reports broken files.
"use strict";

const { inSuite, job, listsWholeFiles, send } = require("../javascript/assay_channel.cjs");
const { suiteError } = require("../javascript/assay_failure.cjs");

let usersRunner = "";
let selectedFiles = 0;

/**
 * Also ends a listing that need load nothing.
 * @param {import("@jest/types").Config.GlobalConfig} config
 */
function tellSettings(config) {
  if (config.watch || config.watchAll) {
    send("refuse", { text: "Jest would watch for changes; add --watchAll=false" });
  }
  if (config.collectTests) send("refuse", { text: "the command only lists tests" });
  const wholeFiles = listsWholeFiles(selectedFiles);
  send("settings", {
    wholeFiles,
    stopAfter: config.bail,
    coverage: config.collectCoverage,
    usesWorkers: config.maxWorkers > 1 && selectedFiles > 1 && !config.detectOpenHandles,
  });
  if (!wholeFiles) return;
  send("end");
  process.exit(0);
}

/**
 * Jest calls this with `new`.
 * @param {import("@jest/types").Config.GlobalConfig} globalConfig
 * @param {import("jest-runner").TestRunnerContext} context
 */
function Runner(globalConfig, context) {
  if (job.listing) tellSettings(globalConfig);
  const loaded = require(usersRunner);
  // Otherwise what a test prints is held until its file ends, and lost in a crash.
  const printingAtOnce = { ...globalConfig, verbose: true };
  /** @type {import("jest-runner").default} */
  const runner = new (loaded.default ?? loaded)(printingAtOnce, context);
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
