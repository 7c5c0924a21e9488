// Runs files in Vitest's own pool, with Assay's order, number of workers and runner.
"use strict";

const { mkdirSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { WorkerDied } = require("./assay_vitest_crashes.cjs");
const { isIsolated, majorOf, sortsInPool, workerWord } = require("./assay_vitest_listing.cjs");
const { HALTED } = require("./assay_vitest_runner.cjs");

const OBSERVED_POOLS = ["forks", "threads", "vmForks", "vmThreads"];
const FORKS_FOR_THREADS = new Map([
  ["threads", "forks"],
  ["vmThreads", "vmForks"],
]);

/**
 * @typedef {import("./assay_vitest_entry.cjs").Vitest} Vitest
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 * @typedef {import("../javascript/assay_client.cjs").Started} Started
 */

/** Whether a unit's worker has our runner, and so reports by itself. @param {Unit} unit */
const isObserved = ({ specification }) => OBSERVED_POOLS.includes(specification.pool);

/** Whether the adapter itself caused an error of the pool. @param {any} error */
const isOurs = (error) =>
  error instanceof WorkerDied || error?.cause instanceof WorkerDied || error?.message === HALTED;

/** The pool makes its sequencer once, and the files reach it in their order. */
class AsGiven {
  /** @param {unknown[]} files */
  sort(files) {
    return files;
  }
}

/**
 * Writes a module whose export is a project's runner, wrapped. In a folder named node_modules, it
 * is loaded without Vite and the user's plugins.
 * @param {Vitest} vitest @param {string | undefined} own @param {Started} started
 * @param {number} index
 */
function writeRunner({ distPath, version }, own, { scratch, reuse = false }, index) {
  const [major, minor] = version.split(".").map(Number);
  const [name, from] = own
    ? ["default", own]
    : major * 100 + minor >= 401
      ? ["TestRunner", join(distPath, "index.js")]
      : ["VitestTestRunner", join(distPath, "runners.js")];
  const ours = JSON.stringify(require.resolve("./assay_vitest_runner.cjs"));
  const path = join(scratch, own ? "" : "node_modules", `assay_runner_${index}.mjs`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    `import { createRequire } from "node:module";
import { ${name} as Base } from ${JSON.stringify(from)};
export default createRequire(${ours})(${ours}).observed(Base, ${JSON.stringify(scratch)}, ${reuse});`,
  );
  return path;
}

/**
 * Moves files from threads to processes, which can be ended by themselves. Returns whether any was.
 * @param {Vitest} vitest @param {any[]} specifications
 */
function leaveThreads(vitest, specifications) {
  const moved = specifications.filter(({ pool }) => FORKS_FOR_THREADS.has(pool));
  for (const specification of moved) {
    const { pool, project } = specification;
    const forks = String(FORKS_FOR_THREADS.get(pool));
    for (const { poolOptions } of majorOf(vitest) < 4 ? [vitest.config, project.config] : []) {
      const options = poolOptions?.[pool];
      if (!options) continue;
      poolOptions[forks] = { ...options, singleFork: options.singleThread };
      poolOptions[forks].maxForks = options.maxThreads;
    }
    specification.pool = forks;
    if (specification[2]) specification[2].pool = forks;
  }
  return moved.length > 0;
}

class Pool {
  #vitest;
  #runTests;
  #ignoresLimits;
  #keepsOrder;
  #keepsWorkers = false;
  #cancelled = false;
  #mayCancel = false;
  /** @type {Promise<unknown> | undefined} */
  #cancelling;

  /**
   * @param {Vitest} vitest @param {Unit[]} units @param {Started} started
   * @param {object} how
   * @param {(specifications: unknown[]) => Promise<void>} how.runTests Vitest's own.
   * @param {boolean} how.ignoresLimits The suite has a number of shards.
   * @param {boolean} how.keepsOrder The order of the listing matters.
   */
  constructor(vitest, units, started, { runTests, ignoresLimits, keepsOrder }) {
    this.#vitest = vitest;
    this.#runTests = runTests;
    this.#ignoresLimits = ignoresLimits;
    this.#keepsOrder = keepsOrder;
    const projects = new Set(units.filter(isObserved).map((unit) => unit.specification.project));
    [...projects].forEach((project, index) => {
      project.config.runner = writeRunner(vitest, project.config.runner, started, index);
      // For a DOM environment Vite loads only what it would serve to a browser.
      project.vite?.config.server.fs.allow.push(started.scratch);
    });
    // The platform decides when to stop, since a failure may prove to be a flake.
    for (const project of vitest.projects) project.config.bail = 0;
  }

  /** Ends the workers that outlast their files, so that a retry gets new ones. */
  async renew() {
    if (this.#keepsWorkers) await this.#vitest.pool.close();
    this.#keepsWorkers = false;
  }

  /** Runs files until they have ended, crashed or been cancelled. */
  async run(/** @type {Unit[]} */ units, /** @type {number} */ shards) {
    const { config } = this.#vitest;
    const { shard } = config;
    if (sortsInPool(this.#vitest)) config.shard = undefined;
    for (const stage of this.#stages(units, shards)) {
      if (this.#cancelled || this.#vitest.isCancelling) break;
      this.#resize(stage.units, stage.workers);
      this.#mayCancel = stage.units.every((unit) => isObserved(unit) || unit.isTypeTest);
      // Each call adds a listener, and a second one would kill the workers.
      const listeners = this.#vitest._onCancelListeners;
      const before = [...listeners];
      await this.#runTogether(stage.units);
      this.#mayCancel = false;
      await this.#cancelling;
      this.#vitest._onCancelListeners = Array.isArray(listeners) ? before : new Set(before);
    }
    config.shard = shard;
    if (this.#cancelling) this.#vitest.isCancelling = false;
    this.#cancelled = false;
    this.#cancelling = undefined;
  }

  /** Lets the files that have begun end, and begins no others. */
  cancel() {
    this.#cancelled = true;
    if (!this.#mayCancel || this.#vitest.isCancelling) return;
    this.#vitest.isCancelling = true;
    const listeners = [...this.#vitest._onCancelListeners];
    this.#cancelling = Promise.all(listeners.map((listener) => listener("test-failure")));
  }

  /**
   * Before version 4 the type checker runs beside the workers, and a call that had both would not
   * wait for it after a crash.
   * @param {Unit[]} units
   */
  async #runTogether(units) {
    const isApart = (/** @type {Unit} */ unit) => unit.isTypeTest && majorOf(this.#vitest) < 4;
    const parts = [units.filter(isApart), units.filter((unit) => !isApart(unit))];
    const calls = parts.map(async (part) => {
      if (part.length === 0) return;
      await this.#runTests(part.map((unit) => unit.specification)).catch((error) =>
        this.#vitest.state.catchError(error, "Unhandled Error"),
      );
    });
    await Promise.all(calls);
  }

  /**
   * Splits files into the sets that may run together. Type tests go with the last.
   * @param {Unit[]} units @param {number} shards
   */
  #stages(units, shards) {
    /** @type {Map<string, {units: Unit[], workers: number}>} */
    const stages = new Map();
    for (const unit of this.#sorted(units.filter(({ isTypeTest }) => !isTypeTest))) {
      const workers = Math.min(shards, (!this.#ignoresLimits && unit.limit.workers) || shards);
      // Before version 4 each kind of pool numbers its own workers, and has one size.
      const key = `${unit.group} ${majorOf(this.#vitest) < 4 ? unit.specification.pool : workers}`;
      const stage = stages.get(key) ?? { units: [], workers };
      stage.units.push(unit);
      stage.workers = Math.max(stage.workers, workers);
      stages.set(key, stage);
    }
    const all = stages.size > 0 ? [...stages.values()] : [{ units: [], workers: shards }];
    all[all.length - 1].units.push(...units.filter((unit) => unit.isTypeTest));
    return all;
  }

  /** Files that can share a worker must follow each other for that. @param {Unit[]} units */
  #sorted(units) {
    const names = [...new Set(units.map((unit) => unit.specification.project.config.name))];
    const place = (/** @type {Unit} */ unit) => {
      if (this.#keepsOrder) return unit.unit;
      return isIsolated(unit) ? -1 : names.indexOf(unit.specification.project.config.name);
    };
    return units.sort((one, other) => one.group - other.group || place(one) - place(other));
  }

  /** @param {Unit[]} units @param {number} workers */
  #resize(units, workers) {
    const { config } = this.#vitest;
    for (const { specification } of units.filter((unit) => !unit.isTypeTest)) {
      const { project, pool } = specification;
      if (majorOf(this.#vitest) >= 4) {
        project.config.maxWorkers = workers;
        continue;
      }
      this.#keepsWorkers ||= pool.startsWith("vm");
      const word = workerWord(pool);
      config.fileParallelism = true;
      config.poolOptions ??= {};
      const options = (config.poolOptions[pool] ??= {});
      Object.assign(options, { [`max${word}s`]: workers, [`min${word}s`]: workers });
      if (!this.#ignoresLimits || workers === 1) continue;
      for (const each of [options, project.config.poolOptions?.[pool] ?? {}]) {
        each[`single${word}`] = false;
      }
    }
  }
}

module.exports = { AsGiven, Pool, isObserved, isOurs, leaveThreads };
