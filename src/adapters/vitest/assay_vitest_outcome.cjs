// Keeps what the workers send from Vitest's main process until it is final, and then feeds it in:
// results, the summary of snapshots, coverage and unhandled errors.
"use strict";

const { mkdirSync } = require("node:fs");
const { readNatives } = require("../javascript/assay_client.cjs");
const { suiteError } = require("../javascript/assay_describe.cjs");
const { merge } = require("./assay_vitest_attempt.cjs");
const {
  pack,
  packCoverage,
  relocate,
  unpack,
  unpackCoverage,
} = require("./assay_vitest_natives.cjs");
const { isOurs } = require("./assay_vitest_pool.cjs");
const { Reporters } = require("./assay_vitest_reporters.cjs");
const { hasFailed, plain, testKey } = require("./assay_vitest_tasks.cjs");

/**
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 * @typedef {import("./assay_vitest_attempt.cjs").Record} Record
 * @typedef {import("../javascript/assay_client.cjs").Closed} Closed
 */

class Outcome {
  /** @type {import("./assay_vitest_worker.cjs").Worker | undefined} The one that is running. */
  worker;
  /** @type {number | undefined} The listing's number, from `list` until `close`. */
  list;
  /** @type {Map<Unit, Record[]>} */
  #held = new Map();
  /** @type {Map<Unit, import("./assay_vitest_tasks.cjs").Task>} */
  #published = new Map();
  #heard = Promise.resolve();
  /** @type {(coverage: unknown) => void} */
  #addCoverage = () => {};
  #cleanCoverage = async () => {};
  #vitest;
  #client;
  #started;
  #reporters;
  #addSnapshot;

  /**
   * @param {import("./assay_vitest_entry.cjs").Vitest} vitest
   * @param {import("../javascript/assay_client.cjs").Client} client
   * @param {import("../javascript/assay_client.cjs").Started} started
   */
  constructor(vitest, client, started) {
    this.#vitest = vitest;
    this.#client = client;
    this.#started = started;
    /** @type {import("./assay_vitest_reporters.cjs").Listener} */
    const listener = {
      updated: (packs, events) => this.worker?.updated(packs, events),
      logged: (log) => this.worker?.logged(log) ?? false,
    };
    this.#reporters = new Reporters(vitest, listener, started.sharing);
    this.#addSnapshot = vitest.snapshot.add.bind(vitest.snapshot);
    vitest.snapshot.add = (/** @type {unknown} */ snapshot) =>
      this.worker?.snapshotSaved(snapshot) || this.#addSnapshot(snapshot);
    this.#followErrors();
    const { initCoverageProvider } = vitest;
    vitest.initCoverageProvider = async () => {
      vitest.initCoverageProvider = initCoverageProvider;
      const provider = await vitest.initCoverageProvider();
      if (provider) this.#followCoverage(provider);
      return provider;
    };
  }

  /** Takes an attempt that has ended. @param {Unit} unit @param {Record} record */
  add(unit, record) {
    const { folder, reuse, sharing } = this.#started;
    if (sharing || reuse) {
      this.#client.send("native", { list: this.list, unit: unit.unit, data: pack(record, folder) });
    }
    if (sharing) return;
    if (this.#held.has(unit) || hasFailed(record.file)) {
      this.#hold(unit, record);
    } else {
      this.#publish(unit, record);
    }
  }

  /** Takes a failure that no test can be charged with. */
  addError(/** @type {string} */ message, output = "") {
    this.#client.send("error", { message, output });
    this.#keepError({ name: "Error", type: "Unhandled Error", message, stack: output });
  }

  /**
   * Feeds in all that was held back or stored.
   * @param {Closed} closed @param {{natives?: string}} listing @param {Unit[]} units
   */
  async finish(closed, listing, units) {
    const { state } = this.#vitest;
    const { folder, scratch } = this.#started;
    await this.release();
    for (const { unit, data } of readNatives(listing, closed)) {
      const moved = relocate(data, folder);
      if (unit === undefined) await this.#adopt(moved);
      else this.#hold(units[unit], await unpack(units[unit].specification.project, moved, scratch));
    }
    /** @type {Map<Unit, Map<string, {excused: boolean}>>} */
    const failures = new Map();
    for (const { unit, test = "", occurrence = 1, excused } of closed.failures) {
      const key = testKey(test.slice(`${units[unit].id} > `.length), occurrence);
      failures.set(units[unit], (failures.get(units[unit]) ?? new Map()).set(key, { excused }));
    }
    for (const [unit, records] of this.#held) {
      this.#publish(unit, merge(records, failures.get(unit) ?? new Map()));
    }
    await this.#heard;
    // A file that ran again after it was published, as a replay does, has taken that one's place.
    for (const [{ specification }, file] of this.#published) {
      if (state.idMap.get(file.id) === file) continue;
      state.collectFiles(specification.project.workspaceProject ?? specification.project, [file]);
    }
  }

  /** Does what was put off in case another runner would close the run. */
  async release() {
    await this.#cleanCoverage();
    this.#cleanCoverage = async () => {};
    await this.#reporters.release();
  }

  /** Leaves out the reports and the coverage gate, which would be of a part. */
  async dismiss() {
    await this.#heard;
    this.#reporters.dismiss();
    const provider = this.#vitest.coverageProvider;
    if (provider) provider.generateCoverage = async () => undefined;
    // In a shared folder, the raw coverage is left for the closing runner to remove.
    this.#vitest.reportCoverage = async () => this.#started.sharing || provider?.cleanAfterRun?.();
  }

  /** @param {Unit} unit @param {Record} record */
  #hold(unit, record) {
    this.#held.set(unit, [...(this.#held.get(unit) ?? []), record]);
  }

  /** @param {Unit} unit @param {Record} record */
  #publish(unit, record) {
    if (this.#published.has(unit)) return;
    this.#published.set(unit, record.file);
    if (record.snapshot) this.#addSnapshot(record.snapshot);
    if (record.coverage) this.#addCoverage(record.coverage);
    this.#heard = this.#reporters.publish(unit.specification.project, record);
  }

  /** Feeds in a native that belongs to no file. @param {any} data */
  async #adopt(data) {
    if (data.error) return this.#vitest.state.errorsSet.add(data.error);
    const project = this.#vitest.getProjectByName(data.coverage.projectName ?? "");
    this.#addCoverage(await unpackCoverage(project, data, this.#started.scratch));
  }

  /**
   * Stores data that belongs to no file, if another runner or a later run may need it. Returns
   * whether it comes back at `close`.
   * @param {() => object} data
   */
  #share(data) {
    const { folder, reuse, sharing } = this.#started;
    if (this.list === undefined || !(sharing || reuse)) return false;
    this.#client.send("native", { list: this.list, data: { ...data(), folder } });
    return sharing;
  }

  /** @param {unknown} error */
  #keepError(error) {
    if (!this.#share(() => ({ error: plain(error) }))) this.#vitest.state.errorsSet.add(error);
  }

  /** Reports unhandled errors as they come, since a hang would keep Vitest from telling of them. */
  #followErrors() {
    const { state, config } = this.#vitest;
    const catchError = state.catchError.bind(state);
    state.catchError = (/** @type {any} */ error, /** @type {string} */ type) => {
      if (isOurs(error)) return;
      const { size } = state.errorsSet;
      catchError(error, type);
      // Each part of an AggregateError has come through here by itself.
      if (this.list === undefined || (error instanceof Error && "errors" in error)) return;
      for (const caught of [...state.errorsSet].slice(size)) {
        state.errorsSet.delete(caught);
        this.#keepError(caught);
        if (config.dangerouslyIgnoreUnhandledErrors) continue;
        this.#client.send("error", suiteError("an unhandled error", caught));
      }
    };
  }

  /** @param {any} provider */
  #followCoverage(provider) {
    this.#addCoverage = provider.onAfterSuiteRun.bind(provider);
    provider.onAfterSuiteRun = (/** @type {unknown} */ coverage) => {
      if (this.worker?.covered(coverage)) return;
      if (!this.#share(() => ({ coverage: packCoverage(coverage) }))) this.#addCoverage(coverage);
    };
    if (!this.#started.sharing) return;
    // Runners may share a folder, so only the one that writes the report empties its place.
    const { clean, generateCoverage } = provider;
    provider.clean = (/** @type {boolean} */ all) => {
      const { coverageFilesDirectory } = provider;
      if (coverageFilesDirectory) mkdirSync(coverageFilesDirectory, { recursive: true });
      this.#cleanCoverage = () => clean.call(provider, all);
    };
    provider.generateCoverage = async (/** @type {unknown} */ options) => {
      await this.release();
      return generateCoverage.call(provider, options);
    };
  }
}

module.exports = { Outcome };
