// Jest and Vitest learn of a file's cases by loading it. From there on they are treated alike.
"use strict";

const { existsSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { escaped, inSuite, job, send, sources, wellFormed } = require("./assay_channel.cjs");

const HALT = join(job.scratch, "halt");

/**
 * @typedef {{position: number, test?: string, occurrence?: number}} Address
 * @typedef {{outcome: string, milliseconds?: number, reran?: boolean, message?: string}} Result
 */

/** Whether a failure has stopped the batch. */
const halted = () => job.failFast && existsSync(HALT);

/** Numbers the names that repeat. @param {string[]} names */
function numbered(names) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return names.map((name) => {
    const occurrence = (seen.get(name) ?? 0) + 1;
    seen.set(name, occurrence);
    return { name, occurrence, key: `${occurrence} ${name}` };
  });
}

/**
 * For each case, the position under which it is to run, or null.
 * @param {string[]} names @param {import("./assay_channel.cjs").Source} source @param {string} file
 */
function positions(names, { cases }, file) {
  if (names.length !== cases.length) {
    const text = `${file} had ${cases.length} tests when it was listed, and now has ${names.length}`;
    send("refuse", { text: `${text}; it must declare the same tests in every process` });
    return names.map(() => null);
  }
  const listed = numbered(cases.map(({ name }) => name));
  const unclaimed = new Map(listed.map(({ key }, index) => [key, cases[index]]));
  const matched = numbered(names).map(({ key }) => {
    const same = unclaimed.get(key);
    unclaimed.delete(key);
    return same;
  });
  if (unclaimed.size > 0) send("note", { text: `test names in ${file} differ in each process` });
  const renamed = unclaimed.values();
  return matched.map((same) => (same ?? renamed.next().value)?.position ?? null);
}

/** @template Case */
class FileRun {
  /** @type {Map<Case, Address>} */
  #owed = new Map();
  /** @type {number | null} */
  #whole = null;
  #empty;

  /**
   * @param {object} file
   * @param {string} file.key
   * @param {string} file.path
   * @param {Map<Case, string[]>} file.titles Of each case and the blocks around it.
   * @param {boolean} file.hasNamePattern The tools take only one.
   */
  constructor({ key, path, titles, hasNamePattern }) {
    const names = [...titles.values()].map((parts) => wellFormed(parts.join(" > ")));
    const cases = [...titles.keys()];
    const source = sources.get(key);
    this.#empty = cases.length === 0;
    if (job.listing) {
      [...titles.values()].forEach((parts, index) => {
        const pattern = `(^| )${parts.map(escaped).join(" (> )?")}$`;
        send("case", { key, name: names[index], again: hasNamePattern ? [] : ["-t", pattern] });
      });
      send("loaded", { key });
    } else if (source?.position === null) {
      positions(names, source, inSuite(path)).forEach((position, index) => {
        if (position !== null) this.#owed.set(cases[index], { position });
      });
    } else if (source) {
      const position = (this.#whole = source.position);
      numbered(names).forEach(({ name, occurrence }, index) => {
        this.#owed.set(cases[index], { position, test: name, occurrence });
      });
    }
  }

  /** Those that are to run, and have no result yet. */
  get owed() {
    return [...this.#owed.keys()];
  }

  /** A file that is one unit is finished even under fail-fast. @param {Case} test */
  wants(test) {
    if (this.#whole === null && halted()) this.#owed.delete(test);
    return this.#owed.has(test);
  }

  /** @param {Case} test */
  start(test) {
    if (this.#owed.has(test)) send("start", this.#owed.get(test));
  }

  /** The test has stopped, but may be run again. @param {Case} test */
  pause(test) {
    if (this.#owed.has(test)) send("pause", this.#owed.get(test));
  }

  /** @param {Case} test @param {Result} result */
  report(test, result) {
    const address = this.#owed.get(test);
    if (!address) return;
    this.#owed.delete(test);
    send("result", { ...address, ...result });
    if (job.failFast && result.outcome === "failed") writeFileSync(HALT, "");
  }

  finish() {
    if (this.#whole === null || this.#owed.size > 0) return;
    const position = this.#whole;
    if (this.#empty) send("result", { position, outcome: "skipped", message: "it has no tests" });
    send("complete", { position });
  }
}

module.exports = { FileRun, halted };
