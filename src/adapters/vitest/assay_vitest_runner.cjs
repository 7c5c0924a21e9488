// Extends Vitest's runner inside a worker, where it sees each test begin and end.
"use strict";

const { threadId } = require("node:worker_threads");
const { applyEnv, join } = require("../javascript/assay_client.cjs");
const { Printed } = require("../javascript/assay_describe.cjs");
const files = require("../javascript/assay_files.cjs");
const { FileResults } = require("./assay_vitest_results.cjs");
const { REPORTED, fileKey, hasFailed, isSuite, plain } = require("./assay_vitest_tasks.cjs");

const { closeSync, openSync, readFileSync, unlinkSync, writeSync } = files;
const { parse, stringify } = JSON;
const { pid } = process;
const HALTED = "assay: the worker was told to begin no other file";
const POOL_ID = Symbol.for("assay.poolId");

/**
 * @typedef {import("./assay_vitest_tasks.cjs").Task} Task
 * @typedef {import("./assay_vitest_results.cjs").Order} Order
 *
 * @typedef {object} Job What the main process asks of the pool's workers.
 * @property {import("../javascript/assay_client.cjs").Address} address
 * @property {Omit<import("./assay_vitest_results.cjs").Reporting, "shard">} reporting
 * @property {import("../javascript/assay_client.cjs").Shard[]} shards
 * @property {Record<string, Order>} orders By `fileKey`.
 * @property {{list: number, inThreads: number[]}} [reuse] With the units that have their own threads.
 */

/** @param {string} scratch */
const jobPath = (scratch) => `${scratch}/job.json`;

/** @param {string} scratch @param {number | undefined} owner @param {number} thread */
const journalPath = (scratch, owner, thread) => `${scratch}/journal-${owner}-${thread}`;

/** @param {Task} task */
const isToRun = ({ mode }) => mode === "run" || mode === "queued";

/** Makes this worker the shard that has its place in the pool. @param {Job} job */
function becomeShard({ shards }) {
  const place = Reflect.get(process, POOL_ID) ?? (Number(process.env.VITEST_POOL_ID) || 1);
  Reflect.set(process, POOL_ID, place);
  const { index, env } = shards[(place - 1) % shards.length];
  // Suites keep their databases and ports apart by this number.
  applyEnv({ ...env, VITEST_POOL_ID: String(index + 1) });
  return index;
}

/**
 * Follows one file. It keeps a journal until the file ends, from which the main process learns
 * what was done before a crash: Vitest's own updates are sent only now and then.
 */
class FileWatcher {
  /** @type {Set<Task>} */
  #running = new Set();
  #printed = new Printed();
  #stopListening = () => {};
  #claims;
  /** @type {FileResults | undefined} */
  #results;
  #journalPath;
  #journal;
  #client;
  #reporting;
  #order;

  /**
   * @param {string} scratch @param {string} key
   * @param {import("./assay_vitest_claims.cjs").Claims | undefined} claims
   */
  constructor(scratch, key, claims) {
    /** @type {Job} */
    const job = parse(readFileSync(jobPath(scratch), "utf8"));
    this.#order = job.orders[key];
    this.#claims = claims;
    const { unit } = this.#order;
    if (job.reuse?.inThreads.includes(unit)) claims?.beginInThread(job.reuse.list, unit);
    this.#reporting = { ...job.reporting, shard: becomeShard(job) };
    this.#client = join(job.address);
    this.#journalPath = journalPath(scratch, pid, threadId);
    this.#journal = openSync(this.#journalPath, "w");
    this.#note({ file: key, shard: this.#reporting.shard });
  }

  /** @param {Task} file */
  collected(file) {
    const loaded = !hasFailed(file);
    this.#results = new FileResults(this.#client, this.#reporting, this.#order, file, loaded);
    this.#note({ names: this.#results.tests.map(({ name }) => name) });
    if (this.#order.ended) file.tasks.forEach((/** @type {Task} */ task) => this.#skipEnded(task));
    const streams = ["_stdout", "_stderr"].flatMap((name) => Reflect.get(console, name) ?? []);
    this.#stopListening = this.#printed.listenTo(streams);
  }

  /** @param {Task} task */
  beforeTest(task) {
    this.#endSkipped();
    const test = this.#results?.owed(task);
    if (!test || !isToRun(task) || hasFailed(task)) return;
    if (this.#running.size === 0) this.#printed.take();
    this.#running.add(task);
    this.#results?.begin(test);
  }

  /** @param {Task} task */
  afterTest(task) {
    this.#running.delete(task);
    const test = this.#results?.owed(task);
    if (!test) return;
    this.#results?.end(test, () => this.#printed.take());
    const { mode, result, meta } = task;
    this.#note({ test: test.key, ended: plain({ mode, result, meta }) });
  }

  /** Vitest calls no later hook for a file that has failed already or is skipped. */
  beforeSuite(/** @type {Task} */ suite) {
    this.#endSkipped();
    if (suite === suite.file && (hasFailed(suite) || !isToRun(suite))) this.#finish(suite);
  }

  /** @param {Task} suite */
  afterSuite(suite) {
    this.#endSkipped();
    this.#results?.reportErrors(suite);
    if (suite === suite.file) this.#finish(suite);
  }

  /** @param {Task} file */
  #finish(file) {
    this.#results?.finish();
    this.#claims?.declare(file.filepath);
    this.#stopListening();
    this.#client.disconnect();
    closeSync(this.#journal);
    unlinkSync(this.#journalPath);
    file.meta[REPORTED] = true;
  }

  /**
   * Skips the tests that ended before a crash, and the blocks that hold no others, so that no hook
   * runs for them. Returns whether anything is left.
   * @param {Task} task @returns {boolean}
   */
  #skipEnded(task) {
    const left = isSuite(task)
      ? task.tasks.map(this.#skipEnded, this).includes(true) || task.tasks.length === 0
      : Boolean(this.#results?.owed(task));
    if (!left && isToRun(task)) task.mode = "skip";
    return left;
  }

  /** No hook tells of a test that skips itself. */
  #endSkipped() {
    for (const task of this.#running) if (task.result?.state === "skip") this.afterTest(task);
  }

  /** @param {object} entry */
  #note(entry) {
    writeSync(this.#journal, `${stringify(entry)}\n`);
  }
}

/**
 * Wraps a runner's class.
 * @param {new (config: any) => any} Base @param {string} scratch @param {boolean} reuse
 */
function observed(Base, scratch, reuse) {
  /** @param {any} config */
  return function Observed(config) {
    const claims = reuse
      ? new (require("./assay_vitest_claims.cjs").Claims)(scratch, config.root)
      : undefined;
    const runner = new Base(config);
    let halted = false;
    /** @type {FileWatcher} */
    let watcher;

    // A cancelled worker finishes its file, since tests cut short would look skipped. Vitest wraps
    // `cancel` again for each file.
    const finishWhenCancelled = () => (runner.cancel = runner.onCancel = () => (halted = true));
    finishWhenCancelled();

    /** Calls `ours` after the runner's own hook. @param {string} hook @param {Function} ours */
    const after = (hook, ours) => {
      const own = runner[hook];
      runner[hook] = async (/** @type {unknown[]} */ ...given) => {
        await own?.apply(runner, given);
        ours(given[0]);
      };
    };
    after("onBeforeCollect", (/** @type {string[]} */ [path]) => {
      if (halted) throw new Error(HALTED);
      finishWhenCancelled();
      claims?.follow();
      watcher = new FileWatcher(scratch, fileKey(config.name, path), claims);
    });
    after("onCollected", (/** @type {Task[]} */ [file]) => watcher.collected(file));
    after("onBeforeRunTask", (/** @type {Task} */ test) => watcher.beforeTest(test));
    after("onAfterRunTask", (/** @type {Task} */ test) => watcher.afterTest(test));
    after("onBeforeRunSuite", (/** @type {Task} */ suite) => watcher.beforeSuite(suite));
    after("onAfterRunSuite", (/** @type {Task} */ suite) => watcher.afterSuite(suite));
    return runner;
  };
}

module.exports = { HALTED, jobPath, journalPath, observed };
