// Declares, in a worker, the modules that Vite has loaded for its test file. The main process reads
// each of them once, for all workers.
"use strict";

const { fileURLToPath } = require("node:url");
const { existsSync, readFileSync } = require("../javascript/assay_files.cjs");
const { mark, markAll } = require("../javascript/assay_trace.cjs");

const { parse } = JSON;
const REQUESTS = new Set(["fetch", "transform"]);
const OWN_ENVIRONMENTS = ["node", "jsdom", "happy-dom", "edge-runtime"];

/**
 * @typedef {{file: string, from?: string, id?: string}} Entry A file that Vite has loaded. With
 *   `from`, one that a module imports. With `id`, one that a request has named so.
 *
 * @typedef {object} Journal
 * @property {Map<string, string[]>} modules Each file that Vite has loaded, with its imports.
 * @property {Map<string, string[]>} files By the ids of requests.
 */

/** The main process's journal of modules. @param {string} scratch */
const modulesPath = (scratch) => `${scratch}/modules.jsonl`;

/** The path in one of Vite's ids. @param {string} id */
const fileOf = (id) => id.replace(/[?#].*$/s, "");

/** @param {string} scratch @returns {Journal} */
function readJournal(scratch) {
  /** @type {Journal} */
  const journal = { modules: new Map(), files: new Map() };
  const path = modulesPath(scratch);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  for (const line of lines) {
    /** @type {Entry} */
    const { file, from, id } = parse(line);
    if (from) journal.modules.get(from)?.push(file);
    else if (id) journal.files.set(id, [...(journal.files.get(id) ?? []), file]);
    else journal.modules.set(file, []);
  }
  return journal;
}

class Claims {
  /** @type {Set<string>} The ids and addresses of the modules that this worker has asked for. */
  #asked = new Set();
  /** Set where it may have had modules that are not among those. */
  #claimsAll = false;
  #isInThread = false;
  /** @type {unknown} */
  #rpc;
  #scratch;
  #root;

  /** @param {string} scratch @param {string} root */
  constructor(scratch, root) {
    this.#scratch = scratch;
    this.#root = root;
    this.follow();
  }

  /** Hears the worker's requests from now on, and takes in the modules that it has already. */
  follow() {
    const state = Reflect.get(globalThis, "__vitest_worker__");
    const loaded = state?.evaluatedModules?.idToModuleMap ?? state?.moduleCache;
    if (!loaded || !state.rpc) {
      this.#claimsAll = true;
      return;
    }
    for (const id of loaded.keys()) this.#asked.add(id);
    // Before version 4, a custom environment has a loader that is not seen here.
    const environment = state.ctx?.environment?.name;
    this.#claimsAll ||= !state.evaluatedModules && !OWN_ENVIRONMENTS.includes(environment);
    if (state.rpc === this.#rpc) return;
    state.rpc = this.#rpc = new Proxy(state.rpc, {
      get: (rpc, name) => (REQUESTS.has(String(name)) ? this.#noting(rpc[name]) : rpc[name]),
    });
  }

  /**
   * Begins a file that has a thread of the main process to itself.
   * @param {number} list @param {number} unit
   */
  beginInThread(list, unit) {
    mark(`unit ${list} ${unit}`);
    this.#isInThread = true;
  }

  /** Marks what has been asked for so far as inputs. @param {string} testFile */
  declare(testFile) {
    const journal = readJournal(this.#scratch);
    const { modules } = journal;
    const spelt = [testFile, ...this.#asked].flatMap((id) => this.#filesOf(id, journal));
    const files = this.#claimsAll ? [...spelt, ...modules.keys()] : spelt;
    const imported = files.flatMap((file) => modules.get(file) ?? []);
    const marks = [...files.map((file) => `read ${file}`), ...imported.map((f) => `probe ${f}`)];
    markAll([...new Set(marks)]);
    this.#asked.clear();
    if (this.#isInThread) mark("shared");
  }

  /** @param {Function} request */
  #noting(request) {
    return (/** @type {string} */ id, /** @type {unknown[]} */ ...rest) => {
      const reply = request(id, ...rest);
      reply.then(
        (/** @type {any} */ found) => found?.externalize || this.#asked.add(found?.file ?? id),
        // It is not known how far a failed request got.
        () => (this.#claimsAll = true),
      );
      return reply;
    };
  }

  /**
   * The loaded files that an id may stand for.
   * @param {string} id @param {Journal} journal
   */
  #filesOf(id, { modules, files }) {
    const path = id.startsWith("file:")
      ? fileURLToPath(fileOf(id))
      : fileOf(id).replace(/^(mock:)?(\/@fs(?=\/))?/, "");
    return [path, this.#root + path, ...(files.get(id) ?? [])].filter((one) => modules.has(one));
  }
}

module.exports = { Claims, fileOf, modulesPath };
