// Makes what Jest's transformers read count as inputs, although their results come from caches.
"use strict";

const { createRequire } = require("node:module");
const { basename, dirname, join } = require("node:path");
const { keeping, mark, markAll, thenAlways, wrapMethod } = require("../javascript/assay_trace.cjs");
const { followTsJest } = require("./assay_jest_types.cjs");

const BABEL_JEST = /\/babel-jest\/build\/index\.js$/;
const SWC_JEST = /\/@swc\/jest\/index\.js$/;
const BABELS_OWN = /\/node_modules\/@babel\/[^/]+\/(lib\/)?index\.js$/;
const METHODS = ["getCacheKey", "getCacheKeyAsync", "process", "processAsync"];

/**
 * @typedef {import("@jest/types").Config.ProjectConfig} Config
 * @typedef {Pick<import("./assay_jest_tasks.cjs").Job, "core" | "scratch" | "typeRoots">} Job
 * @typedef {(file: string) => boolean | string} Vouch Declares what a file's cached result follows from,
 *   beyond what its key has read. Returns false if that is not known, or a text that the key lacks.
 */

/** @type {WeakMap<object, Vouch>} By transformer. */
const vouches = new WeakMap();
/** @type {Map<string, any>} The prototype of ScriptTransformer, by the runner that uses it. */
const prototypes = new Map();
/** @type {Job} That of the start which is running. */
let job;
let transforming = 0;

const isTransforming = () => transforming > 0;

/** @param {() => unknown} action */
function asTransformer(action) {
  transforming += 1;
  return thenAlways(
    () => keeping.around(action),
    () => (transforming -= 1),
  );
}

/**
 * Babel's own plugins read nothing but the configuration, which the key covers. Others may inline
 * a file.
 * @param {string} path Of babel-jest. @param {Config} config @param {object} options
 * @returns {Vouch}
 */
function vouchForBabel(path, config, options) {
  const { excludeJestPreset, ...given } = Object(options);
  return (filename) => {
    try {
      const { loadPartialConfigSync } = createRequire(path)("@babel/core");
      const caller = { name: "babel-jest" };
      const loaded = loadPartialConfigSync({ cwd: config.rootDir, caller, ...given, filename });
      const { plugins, presets } = loaded.options;
      const used = [...plugins, ...presets];
      return !excludeJestPreset && used.every(({ file }) => BABELS_OWN.test(file?.resolved));
    } catch {
      return false;
    }
  };
}

/** SWC looks for its configuration above each file, and the key leaves that out. @type {Vouch} */
function vouchForSwc(file) {
  const marks = [];
  for (let folder = dirname(file); folder !== "/"; folder = dirname(folder)) {
    marks.push(`read ${folder}/.swcrc`);
  }
  markAll(marks);
  return true;
}

/**
 * @param {Config} config
 * @param {{transformer: any, transformerConfig: any}} loaded @param {string} path
 */
function follow(config, { transformer, transformerConfig }, path) {
  if (vouches.has(transformer)) return;
  const hasSwcPlugins = Boolean(transformerConfig?.jsc?.experimental?.plugins?.length);
  /** @type {Vouch} */
  let vouch = () => false;
  if (BABEL_JEST.test(path)) {
    const vouchFor = vouchForBabel(path, config, transformerConfig);
    vouch = (file) => Boolean(asTransformer(() => vouchFor(file)));
  } else if (SWC_JEST.test(path) && !hasSwcPlugins) {
    vouch = vouchForSwc;
  }
  vouches.set(transformer, followTsJest(transformer, path, config, job.typeRoots) ?? vouch);
}

/**
 * Wraps the transformers that a ScriptTransformer has loaded. A module's exports may be frozen, so
 * each gets a stand-in.
 * @param {any} owner
 */
function followLoaded(owner) {
  const config = owner._config;
  const loaded = owner._transformCache;
  for (const [key, entry] of loaded) {
    const [, path] = config.transform.find((/** @type {string[]} */ [, by]) => key.endsWith(by));
    follow(config, entry, path);
    const { transformer } = entry;
    const standIn = Object.create(transformer);
    for (const name of METHODS.filter((one) => typeof transformer[one] === "function")) {
      /** @param {...unknown} given */
      const value = (...given) => asTransformer(() => transformer[name](...given));
      Object.defineProperty(standIn, name, { value });
    }
    loaded.set(key, { ...entry, transformer: standIn });
  }
}

/** What another process has cached would hide what the transformer reads. @param {string} path */
const inOwnCache = (path) => join(job.scratch, `transformed-${process.pid}`, basename(path));

/** Returns the Vouch of the transformer of a file. @param {any} owner @param {string} file */
function vouchOf(owner, file) {
  const { transformer } = (owner.shouldTransform(file) && owner._getTransformer(file)) || {};
  return transformer ? vouches.get(Object.getPrototypeOf(transformer)) : () => true;
}

/** @param {any} prototype ScriptTransformer's. */
function followScriptTransformer(prototype) {
  const isKnown = ["_getFileCachePath", "_getTransformer"].every((name) => prototype[name]);
  if (!isKnown) return mark("never runs in a version of Jest whose caches are not known");
  wrapMethod(prototype, "loadTransformers", async (load, _, owner) => {
    await asTransformer(load);
    followLoaded(owner);
  });
  /** @type {Map<string, ReturnType<Vouch> | undefined>} */
  const vouched = new Map();
  for (const name of ["transform", "transformAsync"]) {
    // Jest also keeps results in memory, so each file that loads a module vouches for it again.
    wrapMethod(prototype, name, (transform, [file, options], owner) => {
      if (options.isInternalModule) return transform();
      vouched.set(file, vouchOf(owner, file)?.(file));
      return thenAlways(transform, () => vouched.delete(file));
    });
  }
  for (const name of ["_getFileCachePath", "_getFileCachePathAsync"]) {
    wrapMethod(prototype, name, (find, [file], owner) => {
      const vouch = vouched.get(file) ?? vouchOf(owner, file)?.(file);
      const move = (/** @type {string} */ path) => {
        if (typeof vouch === "string") return `${path}_${vouch}`;
        return vouch ? path : inOwnCache(path);
      };
      const found = find();
      return found instanceof Promise ? found.then(move) : move(found);
    });
  }
}

/**
 * Follows the transformers of this process from now on. Returns the prototype of ScriptTransformer,
 * which Jest does not export.
 * @param {Job} running @param {Config} config
 */
async function followTransformers(running, config) {
  job = running;
  if (!prototypes.has(config.runner)) {
    const from = config.runner.includes("/jest-runner/") ? config.runner : job.core;
    const { createScriptTransformer } = createRequire(from)("@jest/transform");
    const sample = await createScriptTransformer({ ...config, transform: [] });
    const prototype = Object.getPrototypeOf(sample);
    if (![...prototypes.values()].includes(prototype)) followScriptTransformer(prototype);
    prototypes.set(config.runner, prototype);
  }
  return prototypes.get(config.runner);
}

module.exports = { followTransformers, isTransforming };
