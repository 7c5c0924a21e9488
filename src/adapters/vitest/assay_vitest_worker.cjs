// One worker of the protocol, which stands for all the workers of Vitest's pool.
"use strict";

const { writeFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { clip } = require("../javascript/assay_describe.cjs");
const { Attempt } = require("./assay_vitest_attempt.cjs");
const { hasOwnThread } = require("./assay_vitest_listing.cjs");
const { isObserved } = require("./assay_vitest_pool.cjs");
const { FileResults } = require("./assay_vitest_results.cjs");
const { jobPath } = require("./assay_vitest_runner.cjs");
const { REPORTED, fileKey, hasFailed, isSuite, tasksIn } = require("./assay_vitest_tasks.cjs");

/**
 * @typedef {import("./assay_vitest_tasks.cjs").Task} Task
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 * @typedef {import("./assay_vitest_attempt.cjs").Record} Record
 * @typedef {import("../javascript/assay_client.cjs").Taken} Taken
 *
 * @typedef {object} Context What the workers of one start share.
 * @property {import("./assay_vitest_entry.cjs").Vitest} vitest
 * @property {import("../javascript/assay_client.cjs").Client} client
 * @property {import("../javascript/assay_client.cjs").Started} started
 * @property {import("./assay_vitest_pool.cjs").Pool} pool
 * @property {Unit[]} units
 * @property {string} reproduce
 * @property {number} list
 * @property {boolean} failFast
 * @property {Map<Unit, string[]>} names Of the tests in each file that has failed.
 * @property {(unit: Unit, record: Record) => void} ended Takes each attempt that counts.
 * @property {(message: string, output?: string) => void} broke Takes a failure of no test.
 */

/** The time that a file took outside its tests. @param {Task} file */
function overheadOf(file) {
  const inTests = tasksIn(file).reduce(
    (sum, task) => sum + (isSuite(task) ? 0 : (task.result?.duration ?? 0)),
    0,
  );
  const { prepareDuration, environmentLoad, setupDuration, collectDuration } = file;
  const parts = [prepareDuration, environmentLoad, setupDuration, collectDuration];
  const inHooks = Math.max((file.result?.duration ?? 0) - inTests, 0);
  return parts.reduce((sum, part) => sum + (part ?? 0), inHooks);
}

class Worker {
  /** @type {Map<string, Attempt>} Those of the batch that have not been handed on, by `fileKey`. */
  #open = new Map();
  /** @type {Set<Attempt>} */
  #crashed = new Set();
  #halted = false;
  #context;
  #taken;

  /** @param {Context} context @param {Taken} taken */
  constructor(context, taken) {
    this.#context = context;
    this.#taken = taken;
  }

  /** Runs batches until there are no more, and exits. */
  async run() {
    const { client } = this.#context;
    const { worker } = this.#taken;
    for (let { tasks } = this.#taken; tasks.length > 0; ) {
      await this.#runBatch(tasks);
      if (this.#halted) break;
      ({ tasks } = await client.call("take", { worker }));
    }
    await client.call("exit", { worker, code: 0 });
  }

  /** @param {any[][]} packs @param {string[][]} events */
  updated(packs, events) {
    const { idMap } = this.#context.vitest.state;
    for (const [id, event] of events) {
      const attempt = this.#attemptAt(id);
      if (!attempt) continue;
      if (event.includes("-hook-")) (attempt.hooks[id] ??= []).push(event);
      const task = idMap.get(id);
      const ends = event === "suite-finished" && task === task.file;
      if (ends && !isObserved(attempt.unit)) this.#reportUnobserved(attempt, task);
    }
    for (const [id, , meta] of packs) {
      const attempt = this.#attemptAt(id);
      if (attempt) attempt.begun = true;
      if (!meta?.[REPORTED]) continue;
      delete meta[REPORTED];
      if (attempt) this.#fileEnded(attempt, idMap.get(id));
    }
  }

  /** @param {any} log */
  logged(log) {
    return Boolean(this.#attemptAt(log.taskId)?.logs.push(log));
  }

  /** Returns whether a file's part in the summary of snapshots has been kept. */
  snapshotSaved(/** @type {any} */ snapshot) {
    const attempt = [...this.#open.values()].find(
      (one) => one.begun && !one.snapshot && one.unit.specification.moduleId === snapshot.filepath,
    );
    if (attempt) attempt.snapshot = snapshot;
    return Boolean(attempt);
  }

  /** Returns whether a file's coverage has been kept. @param {any} coverage */
  covered(coverage) {
    const { projectName, testFiles = [] } = coverage;
    const { root } = this.#context.vitest.getProjectByName(projectName ?? "").config;
    const key = fileKey(projectName, resolve(root, testFiles.join()));
    const attempt = this.#open.get(key);
    if (!attempt) return false;
    attempt.coverage = coverage;
    if (attempt.file) this.#handOn(attempt);
    return true;
  }

  /** @param {import("./assay_vitest_crashes.cjs").Crash} crash */
  crashed(crash) {
    const attempt = this.#open.get(crash.file);
    if (!attempt) return;
    const { client, failFast } = this.#context;
    const { worker } = this.#taken;
    const output = clip(attempt.logs.map((log) => log.content).join("") + crash.output);
    const exit = { worker, shard: crash.shard, keep: true, ...crash.status, output };
    const { charged = [] } = attempt.replay ? {} : client.callSync("exit", exit);
    if (attempt.survive(crash, charged)) {
      this.#crashed.add(attempt);
      if (failFast) this.#halt();
    } else {
      this.#giveUp(attempt, `a worker died outside any test of ${attempt.unit.file}`, output);
    }
  }

  /** @param {Taken["tasks"]} tasks */
  async #runBatch(tasks) {
    const { units, names, pool } = this.#context;
    for (const { unit, replay = false } of tasks) {
      this.#open.set(units[unit].key, new Attempt(units[unit], replay, names.get(units[unit])));
    }
    this.#addOtherTypeTests();
    for (let round = [...this.#open.values()]; round.length > 0; ) {
      this.#crashed.clear();
      const before = this.#open.size;
      this.#writeJob(round);
      await pool.run(
        round.map(({ unit }) => unit),
        this.#taken.shards.length,
      );
      round.forEach(this.#conclude, this);
      // A crash also takes the files that were waiting in the same worker.
      const goesOn = !this.#halted && (this.#crashed.size > 0 || this.#open.size < before);
      round = goesOn ? [...this.#open.values()] : [...this.#crashed];
    }
    for (const attempt of this.#halted ? [] : [...this.#open.values()]) {
      this.#giveUp(attempt, `Vitest did not finish ${attempt.unit.file}`);
    }
    this.#open.clear();
  }

  /** The type checker takes an error in any file that it was not given for one in the source. */
  #addOtherTypeTests() {
    const projectOf = (/** @type {Unit} */ unit) => unit.specification.project;
    const chosen = [...this.#open.values()].map(({ unit }) => unit).filter((u) => u.isTypeTest);
    const projects = new Set(chosen.map(projectOf));
    for (const unit of this.#context.units) {
      if (!unit.isTypeTest || !projects.has(projectOf(unit)) || this.#open.has(unit.key)) continue;
      this.#open.set(unit.key, new Attempt(unit, true, undefined));
    }
  }

  get #reporting() {
    const { reproduce, vitest } = this.#context;
    const hasNamePattern = Boolean(vitest.config.testNamePattern);
    return { worker: this.#taken.worker, reproduce, hasNamePattern };
  }

  /** @param {Attempt[]} attempts */
  #writeJob(attempts) {
    const { list, started } = this.#context;
    const { socket, start, scratch, reuse } = started;
    const inThreads = attempts.flatMap(({ unit }) => (hasOwnThread(unit) ? unit.unit : []));
    /** @type {import("./assay_vitest_runner.cjs").Job} */
    const job = {
      address: { socket, start },
      reporting: this.#reporting,
      shards: this.#taken.shards,
      orders: Object.fromEntries(attempts.map(({ unit, order }) => [unit.key, order])),
      reuse: reuse ? { list, inThreads } : undefined,
    };
    writeFileSync(jobPath(scratch), JSON.stringify(job));
  }

  /** @param {string} id A task's. */
  #attemptAt(id) {
    const task = this.#context.vitest.state.idMap.get(id);
    const file = task?.file ?? task;
    return file && this.#open.get(fileKey(file.projectName, file.filepath, !!file.meta?.typecheck));
  }

  /** Hands on a file that has ended without the usual signs, once the pool is idle. */
  #conclude(/** @type {Attempt} */ attempt) {
    const { unit } = attempt;
    if (!this.#open.has(unit.key)) return;
    if (!isObserved(unit)) {
      const files = this.#context.vitest.state.filesMap.get(unit.specification.moduleId) ?? [];
      const file = files.find((/** @type {Task} */ one) => this.#attemptAt(one.id) === attempt);
      const isOver = file?.result && !["run", "queued"].includes(file.result.state);
      if (isOver) this.#reportUnobserved(attempt, file);
    }
    if (attempt.file && this.#open.has(unit.key)) this.#handOn(attempt);
  }

  /** @param {Attempt} attempt @param {Task} file */
  #reportUnobserved(attempt, file) {
    const { client, vitest } = this.#context;
    // A cancelled browser marks the tests that it had not reached as skipped.
    if (attempt.file || (vitest.isCancelling && !attempt.unit.isTypeTest)) return;
    const reporting = { ...this.#reporting, shard: this.#taken.shards[0].index };
    const printed = (/** @type {Task} */ { id }) =>
      attempt.logs.map((log) => (log.taskId === id ? log.content : "")).join("");
    const loaded = file.tasks.length > 0;
    new FileResults(client, reporting, attempt.order, file, loaded).finish(printed);
    this.#fileEnded(attempt, file);
  }

  /** Its coverage comes just before or just after. @param {Attempt} attempt @param {Task} file */
  #fileEnded(attempt, file) {
    attempt.file = file;
    const isCovered = this.#context.vitest.coverageProvider && !attempt.unit.isTypeTest;
    if (attempt.coverage || !isCovered) this.#handOn(attempt);
  }

  /** @param {Attempt} attempt */
  #handOn(attempt) {
    const { unit } = attempt;
    const { client, failFast, names } = this.#context;
    this.#open.delete(unit.key);
    if (attempt.replay) return;
    const record = attempt.record();
    this.#context.ended(unit, record);
    const empty = record.names.length === 0;
    const { worker } = this.#taken;
    client.send("done", { worker, units: [unit.unit], ms: overheadOf(record.file), empty });
    if (!hasFailed(record.file)) return;
    names.set(unit, record.names);
    const tests = tasksIn(record.file).filter((task) => !isSuite(task));
    if (failFast && tests.some(hasFailed)) this.#halt();
  }

  /** @param {Attempt} attempt @param {string} message @param {string} [output] */
  #giveUp({ unit, replay, names }, message, output) {
    this.#open.delete(unit.key);
    if (replay) return;
    this.#context.broke(message, output);
    const done = { worker: this.#taken.worker, units: [unit.unit], empty: !names?.length };
    this.#context.client.send("done", done);
  }

  #halt() {
    this.#halted = true;
    this.#context.pool.cancel();
  }
}

module.exports = { Worker };
