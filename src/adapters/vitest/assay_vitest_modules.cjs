// Moves the modules that Vite loads out of the main process's inputs, and into a journal from which
// each worker claims its own. Anything else that Vite or a plugin reads counts for every file.
"use strict";

const fs = require("node:fs");
const { mark, muted, wrapMethod } = require("../javascript/assay_trace.cjs");
const { fileOf, modulesPath } = require("./assay_vitest_claims.cjs");

const { appendFileSync, readFileSync, statSync } = fs;
const { captureStackTrace } = Error;
/** The environments in which Vitest loads its own helpers, past the workers' claims. */
const UNCLAIMED = /^__vitest/;
const LOADS_A_MODULE = /^\s+at (async )?loadAndTransform .*\/vite\/dist\//;
const IN_VITE = /\/vite\/dist\//;
const READS_A_DOCBLOCK = /\/vitest\/dist\//;
const RAW = /[?&]raw\b/;
/** Vite's own plugin may read one of these for an `@import`. */
const STYLES = /\.(p?css|less|s[ac]ss|styl(us)?|postcss|sss)$/;

/**
 * @typedef {import("./assay_vitest_entry.cjs").Vitest} Vitest
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 */

/** The line of the stack that has called a function. @param {Function} callee */
function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // A handler of the stack may read sources to map its lines.
  Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: 1 });
  const holder = { stack: "" };
  captureStackTrace(holder, callee);
  const line = holder.stack.split("\n")[1] ?? "";
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return line;
}

/** The objects that run a project's plugins. @param {any} project @returns {any[]} */
function containersOf(project) {
  const server = project.vite ?? project.server;
  if (!server.environments) return [server.pluginContainer];
  return Object.entries(server.environments)
    .filter(([name]) => !UNCLAIMED.test(name))
    .map(([, environment]) => environment.pluginContainer);
}

class Modules {
  /** @type {Set<string>} Files that no plugin has loaded, and that Vite is about to read. */
  #expected = new Set();
  /** @type {Set<string>} Files that are being loaded as text. */
  #raw = new Set();
  /** @type {Set<string>} */
  #loaded = new Set();
  /** @type {Set<string>} */
  #waived = new Set();
  #readFile = fs.promises.readFile;
  #isOn = true;
  #testFiles;
  #journal;
  #hasThreads;

  /** @param {Unit[]} units @param {string} scratch */
  constructor(units, scratch) {
    this.#journal = modulesPath(scratch);
    this.#testFiles = new Set(units.map(({ specification }) => specification.moduleId));
    this.#hasThreads = units.some(({ specification }) => /threads/i.test(specification.pool));
    const projects = new Set(units.map(({ specification }) => specification.project));
    for (const container of new Set([...projects].flatMap(containersOf))) this.#follow(container);
    /** @param {any} path @param {any} options */
    const readFile = async (path, options) =>
      this.#isForWorkers(path, readFile)
        ? this.#divert(path, options)
        : this.#readFile(path, options);
    fs.promises.readFile = Object(readFile);
  }

  stop() {
    this.#isOn = false;
    fs.promises.readFile = this.#readFile;
  }

  /** @param {any} container */
  #follow(container) {
    wrapMethod(container, "load", async (load, [id]) => {
      const file = fileOf(id);
      if (RAW.test(id) && !STYLES.test(file)) this.#raw.add(file);
      const loaded = await load().finally(() => RAW.test(id) && this.#raw.delete(file));
      if (loaded === null || loaded === undefined) this.#expected.add(file);
      return loaded;
    });
    wrapMethod(container, "resolveId", async (resolve, [id, importer]) => {
      const resolved = await resolve();
      const file = fileOf(resolved?.id ?? "");
      if (!this.#isOn || !file.startsWith("/")) return resolved;
      // An import needs its file to exist, even if that is mocked or is never loaded.
      const from = fileOf(importer ?? "");
      if (this.#loaded.has(from)) this.#note({ from, file });
      else if (importer && !from.endsWith("/index.html")) mark(`probe ${file}`);
      else this.#note({ id, file });
      this.#waive(file);
      return resolved;
    });
  }

  /** Whether a read is Vite's or Vitest's own. @param {string} path @param {Function} callee */
  #isForWorkers(path, callee) {
    const isTest = this.#testFiles.has(path);
    if (!this.#isOn || !(isTest || this.#expected.has(path) || this.#raw.has(path))) return false;
    const caller = callerOf(callee);
    if (LOADS_A_MODULE.test(caller)) return this.#expected.delete(path);
    if (IN_VITE.test(caller)) return this.#raw.has(path);
    return isTest && READS_A_DOCBLOCK.test(caller);
  }

  /** @param {string} path @param {any} options */
  #divert(path, options) {
    // This shows the runner the file as it is now, so that a later change cannot go unnoticed.
    statSync(path);
    const text = muted(() => readFileSync(path, options));
    this.#waive(path);
    if (!this.#loaded.has(path)) this.#note({ file: path });
    this.#loaded.add(path);
    return text;
  }

  /** @param {string} file */
  #waive(file) {
    if (this.#waived.has(file)) return;
    this.#waived.add(file);
    // The trace cannot tell the resolver's look at a file from that of a test in this process.
    mark(`waive ${file}`, ...(this.#hasThreads ? [`probe ${file}`] : []));
  }

  /** @param {import("./assay_vitest_claims.cjs").Entry} entry */
  #note(entry) {
    appendFileSync(this.#journal, `${JSON.stringify(entry)}\n`);
  }
}

module.exports = { Modules };
