// Runs a worker's files in this process, each with its project's own runner.
"use strict";

const { createRequire } = require("node:module");
const { FileReporter } = require("./assay_jest_cases.cjs");
const { OWN_RUNNER } = require("./assay_jest_listing.cjs");
const { toNative } = require("./assay_jest_natives.cjs");
const { resumed } = require("./assay_jest_results.cjs");

const CIRCUS = /\/jest-circus\/(build\/)?runner\.js$/;
const now = performance.now.bind(performance);

/**
 * @typedef {import("@jest/test-result").Test} Test
 * @typedef {import("@jest/types").Config.ProjectConfig} Config
 * @typedef {import("./assay_jest_results.cjs").Attempt} Attempt
 *
 * @typedef {object} Job What all workers of a start are told, as plain data.
 * @property {string} core The path of the module that has `runCLI`.
 * @property {import("./assay_jest_listing.cjs").File[]} files By their units' numbers.
 * @property {import("../javascript/assay_client.cjs").Listing} listing
 * @property {import("@jest/types").Config.GlobalConfig} globalConfig
 * @property {string[]} [changedFiles]
 * @property {string[]} [relatedSources]
 * @property {boolean} sharing
 * @property {boolean} reuse Whether results may be stored for a later run.
 * @property {Record<string, string[]>} typeRoots The files with global types, by project id.
 * @property {string} scratch
 * @property {string} base The folder that paths in native results start from.
 */

/** The reporter of the file that is running. @type {FileReporter | null} */
let reporter = null;
/** Its inputs, under reuse. @type {import("./assay_jest_inputs.cjs").FileInputs | null} */
let inputs = null;
/** @type {Set<string>} */
const wrapped = new Set();

/** Makes jest-circus show each file's environment to its reporter. @param {string} path */
function listenToCircus(path) {
  if (wrapped.has(path) || !CIRCUS.test(path)) return;
  wrapped.add(path);
  const loaded = require(path);
  const circus = loaded.default ?? loaded;
  const listening = (/** @type {any[]} */ ...all) => {
    inputs?.ready();
    const stop = reporter?.listenTo(all[2]);
    // The last argument sends a copy of each test's result to Jest's runner, where nobody listens.
    const isHeard = !OWN_RUNNER.test(all[1].runner);
    return circus(...(isHeard ? all : all.slice(0, 5))).finally(stop);
  };
  Object(require.cache[path]).exports = loaded.default
    ? { __esModule: true, default: listening }
    : listening;
}

/** Copies what matters of an error, which JSON would not. @param {any} error */
function plainError(error) {
  if (typeof error === "string") return { message: error, stack: "" };
  return { message: error?.message, stack: error?.stack, code: error?.code, type: "Error" };
}

class TaskRunner {
  /** Whether a test has failed in this process. */
  failed = false;
  /** @type {Map<Config, any>} */
  #runners = new Map();
  #site;
  #TestWatcher;

  /**
   * @param {object} site
   * @param {import("../javascript/assay_client.cjs").Client} site.client
   * @param {Job} site.job
   * @param {number} site.worker
   * @param {(record: object) => void} site.record Keeps what must outlast a crash.
   * @param {(unit: number, attempt: Attempt) => void} site.keep Takes a result to the main process.
   */
  constructor(site) {
    this.#site = site;
    const { core } = site.job;
    // Jest 27 has the class in its core.
    this.#TestWatcher =
      createRequire(core)("jest-watcher").TestWatcher ?? require(core).TestWatcher;
  }

  /**
   * Runs a file, and reports it up to its `done`.
   * @param {import("../javascript/assay_client.cjs").Task} task @param {Test} test
   * @param {import("./assay_jest_cases.cjs").Progress} [progress]
   */
  async run({ unit, replay }, test, progress) {
    const { client, job, worker, record, keep } = this.#site;
    const file = job.files[unit];
    const from = now();
    const own = new FileReporter({ client, address: { worker, unit }, file, record, progress });
    reporter = own;
    const { result, error } = await this.#runFile(unit, test).catch((thrown) => ({
      error: thrown,
      result: undefined,
    }));
    reporter = null;
    if (result && own.cases.length === 0) own.reportAfterwards(result.testResults);
    if (error !== undefined) own.error(`cannot run ${file.id}`, error);
    else if (result?.testExecError)
      own.error(`${file.id} failed outside its tests`, result.testExecError);
    else if (result?.testResults.length === 0) own.error(`cannot run ${file.id}`, "it has no test");
    else if (result?.leaks) own.error(`cannot run ${file.id}`, "it leaks memory");
    this.failed ||= own.failed;
    /** @type {Attempt} */
    let attempt = { cases: own.cases.map((one) => [one.test, one.occurrence]), result };
    if (error !== undefined) attempt.error = plainError(error);
    if (result && progress) attempt = resumed(attempt, own.cases, progress);
    if ((job.sharing || job.reuse) && !replay) {
      client.send("native", { list: job.listing.list, unit, data: toNative(attempt, job.base) });
    }
    if (!job.sharing && !replay) keep(unit, attempt);
    inputs?.end();
    inputs = null;
    const empty = own.sent.results === 0 && !progress;
    const ms = Math.max(0, now() - from - own.sent.ms);
    client.send("done", { worker, units: [unit], empty, ms });
  }

  /**
   * Neither is set where a runner leaves the file out.
   * @param {number} unit @param {Test} test
   * @returns {Promise<{result?: import("@jest/test-result").TestResult, error?: unknown}>}
   */
  async #runFile(unit, test) {
    const { job } = this.#site;
    const watcher = new this.#TestWatcher({ isWatchMode: false });
    const runner = await this.#runnerFor(test.context.config);
    if (job.reuse)
      inputs = await require("./assay_jest_inputs.cjs").FileInputs.begin(job, unit, test);
    const { JEST_WORKER_ID } = process.env;
    const outcome = {};
    // A runner that works in band calls itself worker 1.
    const onStart = async () => void Object.assign(process.env, { JEST_WORKER_ID });
    /** @type {(test: Test, result: unknown) => Promise<void>} */
    const onResult = async (_, result) => void Object.assign(outcome, { result });
    /** @type {(test: Test, error: unknown) => Promise<void>} */
    const onFailure = async (_, error) =>
      void Object.assign(outcome, { error: error ?? "it failed" });
    // Jest 27 marks its runners' events as private.
    if (!runner.supportsEventEmitters && !runner.__PRIVATE_UNSTABLE_API_supportsEventEmitters__) {
      await runner.runTests([test], watcher, onStart, onResult, onFailure, { serial: true });
      return outcome;
    }
    const subscriptions = [
      runner.on("test-file-start", onStart),
      runner.on("test-file-success", (/** @type {any[]} */ [, result]) => onResult(test, result)),
      runner.on("test-file-failure", (/** @type {any[]} */ [, error]) => onFailure(test, error)),
    ];
    const unusedCallbacks = runner.supportsEventEmitters ? [] : [undefined, undefined, undefined];
    await runner.runTests([test], watcher, ...unusedCallbacks, { serial: true });
    for (const unsubscribe of subscriptions) unsubscribe();
    return outcome;
  }

  /** @param {Config} config */
  async #runnerFor(config) {
    if (this.#runners.has(config)) return this.#runners.get(config);
    const { core, globalConfig, changedFiles, relatedSources } = this.#site.job;
    listenToCircus(config.testRunner);
    let Runner;
    if (OWN_RUNNER.test(config.runner)) {
      Runner = require(config.runner).default;
    } else {
      const { createScriptTransformer } = createRequire(core)("@jest/transform");
      Runner = await (
        await createScriptTransformer(config)
      ).requireAndTranspileModule(config.runner);
    }
    const context = {
      changedFiles: changedFiles && new Set(changedFiles),
      sourcesRelatedToTestsInChangedFiles: relatedSources && new Set(relatedSources),
    };
    const runner = new Runner(globalConfig, context, Reflect.get(config, "runnerOptions"));
    this.#runners.set(config, runner);
    return runner;
  }
}

module.exports = { TaskRunner };
