// One start of Vitest, from `start` to `end`. Vitest runs as it always does, except that its pool is
// given its files by the platform, and its reporters hear only of final results.
"use strict";

const { dirname, relative, resolve } = require("node:path");
const { runLanes, start } = require("../javascript/assay_client.cjs");
const { suiteError } = require("../javascript/assay_describe.cjs");
const { takeBundles } = require("./assay_vitest_bundles.cjs");
const { watchWorkers } = require("./assay_vitest_crashes.cjs");
const listings = require("./assay_vitest_listing.cjs");
const { Outcome } = require("./assay_vitest_outcome.cjs");
const { AsGiven, Pool, leaveThreads } = require("./assay_vitest_pool.cjs");
const reuse = require("./assay_vitest_reuse.cjs");
const { Worker } = require("./assay_vitest_worker.cjs");

const OLDEST = [2, 1];
const OWN_FILES = [
  "**/node_modules/.vite/**",
  "**/node_modules/.vite-temp/**",
  "**/node_modules/.experimental-vitest-cache/**",
  "**/*.tsbuildinfo",
  "**/tsconfig*.temp.json",
];

/**
 * @typedef {import("./assay_vitest_entry.cjs").Vitest} Vitest
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 */

/** Returns why this version cannot be served, if it cannot. @param {string} version */
function refusalOf(version) {
  const [major, minor] = version.split(".").map(Number);
  if (major > OLDEST[0] || (major === OLDEST[0] && minor >= OLDEST[1])) return undefined;
  return `Vitest ${version} is too old: Assay needs ${OLDEST.join(".")} or later`;
}

/** Vitest takes the time for a seed where none is given. @param {any} config @param {number} seed */
function replaceDrawnSeed({ sequence }, seed) {
  const isDrawn =
    sequence.seed >= Math.floor(performance.timeOrigin) && sequence.seed <= Date.now();
  if (isDrawn) sequence.seed = seed;
}

class Start {
  /** @type {import("../javascript/assay_client.cjs").Closed | undefined} */
  #closed;
  #vitest;
  #client;
  #started;
  #reproduce;
  #outcome;
  #Sequencer;

  /**
   * @param {Vitest} vitest @param {NonNullable<ReturnType<typeof start>>} opened
   * @param {string} reproduce
   */
  constructor(vitest, { client, started }, reproduce) {
    this.#vitest = vitest;
    this.#client = client;
    this.#started = started;
    this.#reproduce = reproduce;
    this.#outcome = new Outcome(vitest, client, started);
    if (started.reuse) reuse.ignorePreparations(vitest);
    const { config } = vitest;
    this.#Sequencer = config.sequence.sequencer;
    if (listings.sortsInPool(vitest)) config.sequence.sequencer = AsGiven;
    replaceDrawnSeed(config, started.seed);
    for (const { config: each } of [vitest, ...vitest.projects]) {
      each.watch = false;
      // A global set-up may read this number, to prepare for each worker.
      if (each.maxWorkers && started.shards) each.maxWorkers = started.shards;
    }
    if (config.coverage.allowExternal) {
      const ours = [`${dirname(__dirname)}/**`, `${started.scratch}/**`];
      config.coverage.exclude = [...config.coverage.exclude, ...ours];
    }
    const exitAtOnce = vitest.exit.bind(vitest, true);
    watchWorkers(started.scratch, (crash) => {
      // Before version 4, what is left of a dead worker would keep Vitest from exiting.
      vitest.exit = exitAtOnce;
      this.#outcome.worker?.crashed(crash);
    });
    // An earlier listener may have changed the code.
    process.on("exit", (code) => this.#end(Number(process.exitCode ?? code)));
  }

  /** @param {string[]} filters */
  async run(filters) {
    const vitest = this.#vitest;
    // The pool is made just before the global set-up, and is used just after it.
    const { initializeGlobalSetup } = vitest;
    vitest.initializeGlobalSetup = (/** @type {unknown[]} */ specifications) => {
      const { pool } = vitest;
      const { runTests } = pool;
      pool.runTests = (/** @type {unknown[]} */ all, /** @type {string[]} */ invalidated) =>
        this.#runTests(all, (some) => runTests.call(pool, some, invalidated));
      return initializeGlobalSetup.call(vitest, specifications);
    };
    const thrown = [];
    try {
      return await vitest.start(filters);
    } catch (error) {
      if (Object(error).code !== "VITEST_FILES_NOT_FOUND") thrown.push(error);
      throw error;
    } finally {
      if (!this.#closed) await this.#closeWithoutTests(thrown);
    }
  }

  /**
   * Stands in for the pool's `runTests`.
   * @param {unknown[]} all @param {(specifications: unknown[]) => Promise<void>} runTests
   */
  async #runTests(all, runTests) {
    const selected = await listings.selectAndSort(this.#vitest, this.#Sequencer, all);
    try {
      const { units, listing } = await this.#runSelected(selected, runTests);
      const closed = await this.#close();
      if (closed.action === "finish") await this.#outcome.finish(closed, listing, units);
      else await this.#outcome.dismiss();
    } catch (error) {
      const { output } = suiteError("", error);
      const message = `Assay's adapter for Vitest ${this.#vitest.version} failed: ${output}`;
      this.#client.send("refuse", { message, cause: "platform" });
      throw error;
    }
  }

  /** @param {unknown[]} selected @param {(specifications: unknown[]) => Promise<void>} runTests */
  async #runSelected(selected, runTests) {
    const [vitest, client, started] = [this.#vitest, this.#client, this.#started];
    if (started.isolate && leaveThreads(vitest, selected)) {
      const reason = started.testTimeoutMs ? "`testTimeout` can end one" : "a crash ends only one";
      client.send("note", {
        text: `Vitest's workers are processes, not threads, so that ${reason}`,
      });
    }
    const units = listings.unitsOf(vitest, selected, started.folder);
    const ownOrder = listings.sortsByItself(this.#Sequencer);
    const listing = await client.call("list", {
      ...listings.describeListing(units, ownOrder, started),
      reproduce: this.#reproduce,
      reuse: started.reuse ? { facts: { "the configuration": takeBundles() } } : undefined,
      stopAfter: vitest.config.bail || undefined,
    });
    const outcome = this.#outcome;
    outcome.list = listing.list;
    const pool = new Pool(vitest, units, started, {
      runTests,
      ignoresLimits: started.shards !== null,
      keepsOrder: ownOrder || this.#Sequencer.name === "RandomSequencer",
    });
    /** @type {import("./assay_vitest_worker.cjs").Context} */
    const context = {
      ...{ vitest, client, started, pool, units, reproduce: this.#reproduce },
      list: listing.list,
      failFast: listing.failFast,
      names: new Map(),
      ended: (unit, record) => outcome.add(unit, record),
      broke: (message, output) => outcome.addError(message, output),
    };
    // Vitest has one pool, and each worker needs all of it.
    const run = () =>
      runLanes(client, { ...listing, workers: 1 }, async (taken) => {
        await pool.renew();
        outcome.worker = new Worker(context, taken);
        await outcome.worker.run();
        outcome.worker = undefined;
      });
    await (started.reuse ? reuse.withClaims(units, started.scratch, run) : run());
    return { units, listing };
  }

  async #close() {
    this.#outcome.list = undefined;
    const closed = await this.#client.call("close");
    return (this.#closed = closed);
  }

  /** Vitest found no file, or failed before it reached any. @param {unknown[]} thrown */
  async #closeWithoutTests(thrown) {
    for (const error of [...thrown, ...this.#vitest.state.getUnhandledErrors()]) {
      this.#client.send("error", suiteError("Vitest could not run its tests", error));
    }
    await this.#outcome.release();
    await this.#close();
  }

  /** @param {number} own Vitest's exit code. */
  #end(own) {
    if (!this.#closed) return;
    const { action, passed } = this.#closed;
    const code = (action === "finish" && own) || (passed ? 0 : 1);
    process.exitCode = code;
    this.#client.callSync("end", { code });
  }
}

/**
 * Takes the place of Vitest's `start`.
 * @param {Vitest} vitest @param {{program: string, version: string}} installed
 * @param {string[]} filters
 */
async function runStart(vitest, { program, version }, filters) {
  const { root, coverage } = vitest.config;
  const reports = relative(process.cwd(), resolve(root, coverage.reportsDirectory));
  const opened = start("vitest", {
    ignore: [...OWN_FILES, `**/${reports}/.tmp*/**`],
    caches: reuse.CACHES,
    earlyNatives: true,
  });
  if (!opened) return vitest.start(filters);
  const refusal = refusalOf(version);
  if (refusal) {
    opened.client.send("refuse", { message: refusal });
    throw new Error(refusal);
  }
  const reproduce = listings.reproduceCommand(program, filters, opened.started.folder);
  return new Start(vitest, opened, reproduce).run(filters);
}

module.exports = { runStart };
