// Runs each worker of a listing: in the main process where Jest would, and else in processes of its
// own. After a crash the worker goes on in a new process, at the next test of the same file.
"use strict";

const { writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { constants } = require("node:os");
const { join } = require("node:path");
const { applyEnv } = require("../javascript/assay_client.cjs");
const { toNative } = require("./assay_jest_natives.cjs");
const { WorkerProcess } = require("./assay_jest_process.cjs");
const { TaskRunner } = require("./assay_jest_tasks.cjs");

/**
 * @typedef {import("../javascript/assay_client.cjs").Taken} Taken
 * @typedef {import("@jest/test-result").Test} Test
 */

/** Suites keep databases and ports apart by JEST_WORKER_ID. @param {Taken} taken */
const envOf = ({ shards: [{ index, env }] }) => ({ ...env, JEST_WORKER_ID: String(index + 1) });

class Workers {
  /** Whether a test has failed in the main process. */
  failedHere = false;
  #site;
  #mainIsFree;
  #processes = 0;
  #sharedFile = "";
  // Both are taken before a test that runs here can change them.
  #env = { ...process.env };
  #writers = [process.stdout, process.stderr].map((stream) => stream.write.bind(stream));

  /**
   * @param {object} site
   * @param {import("../javascript/assay_client.cjs").Client} site.client
   * @param {import("../javascript/assay_client.cjs").Started} site.started
   * @param {import("./assay_jest_tasks.cjs").Job} site.job
   * @param {Test[]} site.tests By their units' numbers.
   * @param {import("./assay_jest_results.cjs").Results} site.results
   * @param {boolean} site.inBand Whether Jest would run the tests in its main process.
   */
  constructor(site) {
    this.#site = site;
    const { job, tests, inBand, started } = site;
    // A server that the global set-up started must stay able to answer the other workers.
    const configs = [job.globalConfig, ...tests.map(({ context }) => context.config)];
    const serves = job.listing.workers > 1 && configs.some(({ globalSetup }) => globalSetup);
    this.#mainIsFree = inBand && !started.isolate && !serves;
    const runsAny = (job.listing.reused?.length ?? 0) < tests.length;
    if (!this.#mainIsFree && runsAny) setImmediate(() => this.#loadTransformers());
  }

  /** Runs a new worker up to its `exit`. @param {Taken} taken */
  run(taken) {
    if (!this.#mainIsFree) return this.#runInProcesses(taken);
    this.#mainIsFree = false;
    return this.#runHere(taken);
  }

  /** @param {Taken} taken */
  async #runHere(taken) {
    const { client, job, tests, results } = this.#site;
    const { worker, tasks } = taken;
    const changes = envOf(taken);
    applyEnv(changes);
    const keep = results.add.bind(results);
    const runner = new TaskRunner({ client, job, worker, record: () => {}, keep });
    // The other lanes start their processes first, since tests may block this one for long.
    if (job.listing.workers > 1) await client.call("flush");
    for (let task; (task = tasks.shift()); ) {
      const next = task;
      if (!next.replay) results.announce(next.unit);
      // Reporters wait, so that what they print is not taken for a test's output.
      await results.inTurn(() => runner.run(next, tests[next.unit]));
      if (job.listing.failFast && runner.failed) break;
      if (tasks.length === 0) tasks.push(...(await client.call("take", { worker })).tasks);
    }
    this.failedHere = runner.failed;
    await client.call("exit", { worker, code: 0 });
  }

  /** @param {Taken} taken */
  async #runInProcesses(taken) {
    const { client, started, results, inBand } = this.#site;
    const { worker } = taken;
    const env = applyEnv(envOf(taken), { ...this.#env });
    let { tasks } = taken;
    let progress;
    while (tasks.length > 0) {
      const journal = join(started.scratch, `journal-${++this.#processes}`);
      /** @type {WorkerProcess} */
      const child = new WorkerProcess({ worker, tasks, progress, journal }, results);
      const { code, signal } = await child.run(this.#shared(), env, this.#writers);
      const status = signal ? { signal: Reflect.get(constants.signals, signal) } : { code };
      const exit = { worker, ...status, output: child.output };
      if (child.left?.ended) {
        // Jest heeds no worker's exit code, but in band a test that logs too late fails it.
        await client.call("exit", inBand ? { ...exit, failureCode: 1 } : { worker, code: 0 });
        return;
      }
      if (!child.left && !child.progress) {
        await client.call("exit", exit);
        return;
      }
      progress = child.left
        ? undefined
        : await this.#recover(child, exit, signal ?? `code ${code}`);
      tasks = child.tasks;
      if (tasks.length === 0) tasks = (await client.call("take", { worker })).tasks;
    }
    await client.call("exit", { worker, code: 0 });
  }

  /**
   * Accounts for a crash inside a file. Returns where to resume, unless the file is given up.
   * @param {WorkerProcess} child
   * @param {{worker: number, code?: number | null, output: string}} exit
   * @param {string} how
   */
  async #recover({ tasks, begun, progress }, exit, how) {
    const { client, job, results } = this.#site;
    const { charged } = await client.call("exit", { ...exit, keep: true });
    let advanced = false;
    for (const { test, occurrence, message } of charged) {
      const one = begun.find((some) => some.test === test && some.occurrence === (occurrence ?? 1));
      if (!one || !progress) continue;
      progress.ended[one.index] = { ...one, result: { outcome: "failed", message } };
      advanced = true;
    }
    if (advanced) return progress;
    const [{ unit, replay }] = tasks.splice(0, 1);
    const message = `${job.files[unit].id} ended its process with ${how}, outside any test`;
    client.send("error", { message, output: exit.output });
    const attempt = { cases: [], error: { message, stack: "" } };
    if (job.sharing && !replay) {
      client.send("native", { list: job.listing.list, unit, data: toNative(attempt, job.base) });
    } else if (!replay) {
      results.add(unit, attempt);
    }
    const empty = Object.keys(progress?.ended ?? {}).length === 0;
    client.send("done", { worker: exit.worker, units: [unit], empty });
    return undefined;
  }

  /** Writes the file that every worker's process reads, once. */
  #shared() {
    if (this.#sharedFile) return this.#sharedFile;
    const { started, job, tests } = this.#site;
    /** @type {import("./assay_jest_worker.cjs").Shared} */
    const shared = {
      job,
      address: { socket: started.socket, start: started.start },
      argv: process.argv,
      projects: {},
    };
    tests.forEach(({ context: { config, moduleMap } }, unit) => {
      shared.projects[job.files[unit].project] ??= { config, moduleMap: moduleMap.toJSON() };
    });
    this.#sharedFile = join(started.scratch, "workers.json");
    writeFileSync(this.#sharedFile, JSON.stringify(shared));
    return this.#sharedFile;
  }

  /** Loads what Jest will need to clean up snapshots, while this process has nothing else to do. */
  async #loadTransformers() {
    const { client, job, tests } = this.#site;
    await client.call("flush");
    const { createScriptTransformer } = createRequire(job.core)("@jest/transform");
    for (const config of new Set(tests.map(({ context }) => context.config))) {
      // Each file reports a transformer that cannot be loaded.
      await createScriptTransformer(config).catch(() => {});
    }
  }
}

module.exports = { Workers };
