// Tells the trace which file each read is for. Jest gives each test file its own modules, but Node,
// the resolver and the transformers remember what they have read for an earlier file.
"use strict";

const Module = require("node:module");
const { dirname } = require("node:path");
const { readFileSync } = require("../javascript/assay_files.cjs");
const trace = require("../javascript/assay_trace.cjs");
const { OWN_RUNNER } = require("./assay_jest_listing.cjs");
const { followTransformers, isTransforming } = require("./assay_jest_transformers.cjs");

const { isInstalled, keeping, mark, muted, wrapMethod } = trace;
/** Code that can read a file, or that imports code which is not seen here. */
const MAY_READ = /["'`](node:)?(fs|fs\/promises|fs-extra|graceful-fs|child_process)["'`]/;
const ADAPTERS = `${dirname(__dirname)}/`;
const IS_ES_MODULE = /\.m[jt]s$/;

/** @type {WeakSet<object>} */
const followed = new WeakSet();
/** Whether the resolver's cache of the file system holds something that only this file has seen. */
let resolverKnowsMore = false;

/** Returns whether this is the first call for `thing`. @param {object} thing */
function isNew(thing) {
  return !followed.has(thing) && Boolean(followed.add(thing));
}

/**
 * Makes each later file of this process inherit from the earlier ones, if the repository's own code
 * outside the sandbox might remember a file that a test made it read.
 * @param {string} path
 */
function distrustIfItReads(path) {
  if (isInstalled(path) || isTransforming() || !path.startsWith("/") || path.startsWith(ADAPTERS))
    return;
  if (IS_ES_MODULE.test(path) || MAY_READ.test(muted(() => readFileSync(path, "latin1")))) {
    keeping.open();
  }
}

/** Node loads a module outside the sandbox once, such as a test environment. */
function followRequire() {
  wrapMethod(Module, "_load", (load, [name]) =>
    Module.isBuiltin(name) ? load() : keepingWhile(load),
  );
  wrapMethod(Module.prototype, "load", (load, [path]) => {
    distrustIfItReads(path);
    return load();
  });
}

/** A module's exports may be a promise, which must stay the same. @param {() => unknown} action */
const keepingWhile = (action) => keeping.around(() => [action()])[0];

/**
 * An installed package's imports are resolved once, and count for all later files. The repository's
 * own are resolved again for each file.
 * @param {any} Resolver
 */
function followResolver(Resolver) {
  for (const name of ["findNodeModule", "findNodeModuleAsync"]) {
    wrapMethod(Resolver, name, (find, [, { basedir, resolver }]) => {
      const isKept = isInstalled(`${basedir}/`);
      if (!isKept && !resolver) {
        resolverKnowsMore = true;
        return find();
      }
      if (resolverKnowsMore) Resolver.clearDefaultResolverCache();
      resolverKnowsMore = false;
      const found = keeping.around(find);
      // A custom resolver may have a cache of its own. Only the file that loads a module needs it.
      const waive = (/** @type {unknown} */ path) => {
        const isOwn = typeof path === "string" && path.startsWith("/") && !isKept;
        if (isOwn) mark(`waive ${path}`, `probe ${path}`);
        return path;
      };
      return found instanceof Promise ? found.then(waive) : waive(found);
    });
  }
}

/** Empties a resolver's caches, but for the imports of installed packages. @param {any} resolver */
function forgetResolutions(resolver) {
  resolver.constructor.clearDefaultResolverCache();
  // Jest also asks that cache whether a file is an ES module.
  resolverKnowsMore = true;
  for (const cache of Object.values(resolver).filter((value) => value instanceof Map)) {
    for (const key of cache.keys()) {
      if (!isInstalled(`${String(key).split(":", 1)[0]}/`)) cache.delete(key);
    }
  }
}

/** The inputs of one test file, from its start to `end`. */
class FileInputs {
  #endSetUp = () => {};
  #isSetUp = false;

  /** @type {FileInputs | undefined} */
  static #current;

  /**
   * @param {import("./assay_jest_tasks.cjs").Job} job @param {number} unit
   * @param {import("@jest/test-result").Test} test
   */
  static async begin(job, unit, { context: { config, resolver } }) {
    if (isNew(Module)) followRequire();
    if (isNew(resolver.constructor)) followResolver(resolver.constructor);
    const prototype = await followTransformers(job, config);
    if (isNew(prototype)) {
      wrapMethod(prototype, "requireAndTranspileModule", (load, [path]) => {
        if (IS_ES_MODULE.test(path)) distrustIfItReads(path);
        if (FileInputs.#current) FileInputs.#current.#beginSetUp();
        return keeping.around(load);
      });
    }
    // Another runner may have caches and processes of its own.
    if (!OWN_RUNNER.test(config.runner)) keeping.open();
    forgetResolutions(resolver);
    mark(`unit ${job.listing.list} ${unit}`);
    return (FileInputs.#current = new FileInputs());
  }

  /** Call this when the environment is ready, and the test file is about to be loaded. */
  ready() {
    this.#endSetUp();
  }

  end() {
    this.#endSetUp();
    FileInputs.#current = undefined;
    mark("shared");
  }

  /** An environment may prepare something for its first file, and use it for the others. */
  #beginSetUp() {
    if (!this.#isSetUp) this.#endSetUp = keeping.open();
    this.#isSetUp = true;
  }
}

module.exports = { FileInputs };
