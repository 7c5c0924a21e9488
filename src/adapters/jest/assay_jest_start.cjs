// One run of Jest, as its main process sees it: the start, the lanes, the close and the end.
"use strict";

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { relative } = require("node:path");
const { applyEnv, readNatives, runLanes, start } = require("../javascript/assay_client.cjs");
const { suiteError } = require("../javascript/assay_describe.cjs");
const { describeListing, hasGlobalSetup, isCommandLine } = require("./assay_jest_listing.cjs");
const { commonFolder, fromNative } = require("./assay_jest_natives.cjs");
const { Results } = require("./assay_jest_results.cjs");
const {
  cachesOf,
  describeReuse,
  ignoreDiscovery,
  ignoringReporters,
} = require("./assay_jest_reuse.cjs");
const Runner = require("./assay_jest_runner.cjs");
const { Workers } = require("./assay_jest_workers.cjs");

const OLDEST_VERSION = 27;
/** Thrown through Jest to pass over its gates and reports. */
const CUT_SHORT = Symbol("cut short");

/**
 * @typedef {import("@jest/test-result").Test} Test
 * @typedef {import("@jest/types").Config.GlobalConfig} GlobalConfig
 * @typedef {{results: {success: boolean}, globalConfig: GlobalConfig}} Outcome What `runCLI` gives.
 *
 * @typedef {object} Invocation
 * @property {string} core The path of the module that has `runCLI`.
 * @property {Record<string, any>} argv The command's options.
 * @property {Record<string, unknown>[]} written The configurations before they were resolved.
 * @property {GlobalConfig} globalConfig
 * @property {import("@jest/types").Config.ProjectConfig[]} configs
 */

/** Why Jest cannot be run, if it cannot. @param {Invocation} invocation */
function refusal({ core, globalConfig }) {
  const version = require(core).getVersion();
  if (parseInt(version) < OLDEST_VERSION) {
    return `Jest ${version} is too old; Assay needs Jest ${OLDEST_VERSION} or later`;
  }
  const watches = globalConfig.watch || globalConfig.watchAll;
  return watches ? "Jest would watch for changes; add --watchAll=false" : null;
}

/** Globs for the folders that Jest itself writes while tests run. @param {Invocation} invocation */
function ownFolders({ configs }) {
  const folders = new Set(configs.map(({ cacheDirectory }) => cacheDirectory));
  // The suite's folder is not known yet, so a folder is matched wherever its last parts appear.
  const tails = [...folders].map((folder) =>
    relative(commonFolder([folder, process.cwd()]), folder),
  );
  return ["**/node_modules/.cache/**", ...tails.filter(Boolean).map((tail) => `**/${tail}/**`)];
}

/** Makes Jest's command line exit at once, and without its warning. @param {Outcome} outcome */
const exitingAtOnce = ({ results, globalConfig }) => ({
  results,
  globalConfig: { ...globalConfig, forceExit: true, detectOpenHandles: true },
});

class Start {
  filesFound = 0;
  #invocation;
  #client;
  #started;
  /** What puts the hooks back, for a program that goes on after Jest. */
  #hooks;
  /** @type {import("../javascript/assay_client.cjs").Closed | undefined} */
  #closed;
  #failedHere = false;
  #endDiscovery = () => {};

  /** Returns null where Jest must be left alone. @param {Invocation} invocation */
  static open(invocation) {
    const { argv, globalConfig } = invocation;
    const lists = globalConfig.listTests || Reflect.get(globalConfig, "collectTests");
    if (lists || argv.showConfig || argv.clearCache) return null;
    const hooked = { ...process.env };
    const opened = start("jest", {
      ignore: ownFolders(invocation),
      caches: cachesOf(invocation),
      earlyNatives: true,
    });
    if (!opened) return null;
    const message = refusal(invocation);
    if (!message) return new Start(invocation, opened, hooked);
    opened.client.send("refuse", { message });
    return process.exit(1);
  }

  /**
   * @param {Invocation} invocation @param {NonNullable<ReturnType<typeof start>>} opened
   * @param {NodeJS.ProcessEnv} hooked
   */
  constructor(invocation, { client, started }, hooked) {
    this.#invocation = invocation;
    this.#client = client;
    this.#started = { ...started, folder: realpathSync(started.folder) };
    this.#hooks = Object.fromEntries(Object.keys(started.env).map((n) => [n, hooked[n] ?? null]));
    let { maxWorkers } = invocation.globalConfig;
    // A global set-up often makes a database for each of `maxWorkers`.
    if (hasGlobalSetup(invocation)) maxWorkers = Math.max(maxWorkers, started.shards ?? 1);
    const seed = invocation.argv.seed ?? started.seed;
    this.globalConfig = Object.freeze({ ...invocation.globalConfig, maxWorkers, seed });
    process.on("exit", this.#onExit);
  }

  /** Call this just before Jest looks for its test files. */
  async beginDiscovery() {
    if (this.#started.reuse)
      this.#endDiscovery = await ignoreDiscovery(this.#invocation, this.#started.scratch);
  }

  /**
   * Stands around the scheduler's `scheduleTests`.
   * @param {any} scheduler @param {Test[]} tests @param {() => Promise<any>} scheduleTests
   */
  async schedule(scheduler, tests, scheduleTests) {
    this.#endDiscovery();
    const cutShort = () => this.#closed && this.#closed.action !== "finish";
    const dispatcher = scheduler._dispatcher;
    const { onRunComplete } = dispatcher;
    dispatcher.onRunComplete = (/** @type {unknown[]} */ ...all) => {
      const { DefaultReporter } = this.#require("@jest/reporters");
      // That one only holds back output, which it must still print.
      const isDefault = (/** @type {object} */ one) => one.constructor === DefaultReporter;
      if (cutShort()) dispatcher._reporters = dispatcher._reporters.filter(isDefault);
      return onRunComplete.apply(dispatcher, all);
    };
    Runner.substitute(tests, async (emit, inBand) => {
      await this.#runTests(scheduler, tests, emit, inBand);
      if (cutShort()) throw CUT_SHORT;
    });
    if (tests.length === 0) this.#closeEmpty();
    try {
      if (cutShort()) throw CUT_SHORT;
      const results = await scheduleTests();
      results.success &&= this.#closed?.passed;
      return results;
    } catch (error) {
      if (error === CUT_SHORT) await this.#tearDown(tests);
      throw error;
    }
  }

  /** Ends the start when `runCLI` has returned. @param {Outcome} outcome */
  end(outcome) {
    const code = outcome.results.success ? 0 : this.globalConfig.testFailureExitCode;
    // Any other program may go on, and then chooses its own code.
    this.#end(isCommandLine() ? code : undefined);
    // A failed attempt may have left a socket open, which must not hang a run that has passed.
    if (!this.#failedHere || !outcome.results.success || this.globalConfig.forceExit)
      return outcome;
    // Such an exit would override the code that a reporter or a teardown has set.
    outcome.results.success = !process.exitCode;
    return exitingAtOnce(outcome);
  }

  /** Ends the start when `runCLI` has thrown. @param {unknown} error @returns {Outcome} */
  endAfter(error) {
    if (error === CUT_SHORT) {
      const { makeEmptyAggregatedTestResult } = this.#require("@jest/test-result");
      const results = { ...makeEmptyAggregatedTestResult(), success: this.#closed?.passed };
      return exitingAtOnce(this.end({ results, globalConfig: this.globalConfig }));
    }
    this.#client.send("error", suiteError("Jest failed", error));
    this.#end(1);
    throw error;
  }

  /** @param {string} name */
  #require(name) {
    return createRequire(this.#invocation.core)(name);
  }

  /**
   * @param {any} scheduler @param {Test[]} found
   * @param {import("./assay_jest_runner.cjs").Emit} emit @param {boolean} inBand
   */
  async #runTests(scheduler, found, emit, inBand) {
    const client = this.#client;
    const started = this.#started;
    const { core, configs } = this.#invocation;
    const { tests, files, fields } = describeListing(this.#invocation, started, found, inBand);
    const { changedFiles, sourcesRelatedToTestsInChangedFiles: related } = scheduler._context;
    const changed = [...(changedFiles ?? []), ...(related ?? [])];
    const { reuse, typeRoots } = started.reuse
      ? await describeReuse(this.#invocation, tests, started.folder, changed)
      : { reuse: undefined, typeRoots: {} };
    const listing = await client.call("list", { ...fields, reuse });
    /** @type {import("./assay_jest_tasks.cjs").Job} */
    const job = {
      core,
      files,
      listing,
      globalConfig: scheduler._globalConfig,
      changedFiles: changedFiles && [...changedFiles],
      relatedSources: related && [...related],
      sharing: started.sharing,
      reuse: Boolean(started.reuse),
      typeRoots,
      scratch: started.scratch,
      base: commonFolder([started.folder, ...configs.map(({ rootDir }) => rootDir)]),
    };
    const results = new Results(job, tests, started.reuse ? ignoringReporters(emit) : emit);
    // Without a testTimeout, tests are isolated only once one has killed the main process.
    results.holdsAll = !started.sharing && started.isolate && started.testTimeoutMs === null;
    const workers = new Workers({ client, started, job, tests, results, inBand });
    try {
      await runLanes(client, listing, (taken) => workers.run(taken));
    } catch (error) {
      client.send("error", { ...suiteError("the Jest adapter failed", error), cause: "platform" });
      throw error;
    }
    this.#failedHere = workers.failedHere;
    await results.settled();
    const closed = (this.#closed = await client.call("close"));
    if (closed.action !== "finish") return;
    results.learn(closed.failures);
    for (const { unit, data } of readNatives(listing, closed)) {
      results.add(Number(unit), fromNative(data, job.base, started.scratch));
      await results.settled();
    }
    await results.finish();
  }

  #closeEmpty() {
    this.#client.callSync("list", { units: [] });
    this.#closed = this.#client.callSync("close");
  }

  /** Runs the global teardown, which Jest does only after its reports. @param {Test[]} tests */
  async #tearDown(tests) {
    const projects = tests.map(({ context }) => context.config);
    const paths = new Set([...projects, this.globalConfig].map((one) => one.globalTeardown));
    for (const path of tests.length > 0 ? paths : []) {
      if (!path) continue;
      const config = projects.find(({ globalTeardown }) => globalTeardown === path) ?? projects[0];
      const transformer = await this.#require("@jest/transform").createScriptTransformer(config);
      await transformer.requireAndTranspileModule(path, (/** @type {Function} */ tearDown) =>
        tearDown(this.globalConfig, config),
      );
    }
  }

  /** Jest exits by itself under --bail, and when it finds no file. @param {number} code */
  #onExit = (code) => {
    if (!this.#closed && this.filesFound === 0) this.#closeEmpty();
    if (this.#closed) this.#end(code);
  };

  /** @param {number | undefined} code */
  #end(code) {
    this.#endDiscovery();
    process.off("exit", this.#onExit);
    if (this.#closed) this.#client.callSync("end", { code });
    this.#client.disconnect();
    applyEnv(this.#hooks);
  }
}

module.exports = { Start };
