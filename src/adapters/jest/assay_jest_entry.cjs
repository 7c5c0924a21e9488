// Puts the adapter into @jest/core, in whichever program loads it. Nothing is added to a project's
// configuration while tests run, since it is part of the key of Jest's cache of transformed files.
"use strict";

const { createRequire } = require("node:module");

/**
 * @typedef {import("./assay_jest_start.cjs").Start} Start
 * @typedef {{run: Start | null, configs: Record<string, unknown>[]}} Call One call of `runCLI`.
 */

/** The call that has yet to reach its tests. @type {Call | null} */
let preparing = null;

/**
 * Wraps a function for all who load its module from now on. Jest's exports cannot be assigned to.
 * @param {string} path @param {string} name @param {(original: any) => Function} wrap
 */
function wrapExport(path, name, wrap) {
  const original = require(path);
  const properties = Object.getOwnPropertyDescriptors(original);
  properties[name] = { value: wrap(original[name]), enumerable: true, writable: true };
  Object(require.cache[path]).exports = Object.defineProperties({}, properties);
}

/**
 * Keeps the configurations as they were written. Once they are resolved, a request for one worker
 * looks like the default on two cores.
 * @param {Function} validate
 */
function keepingConfigs(validate) {
  return (/** @type {any} */ config, /** @type {unknown} */ options) => {
    preparing?.configs.push(config);
    return validate(config, options);
  };
}

/** Opens the start once the configuration is known. @param {string} core @param {Function} read */
function openingStart(core, read) {
  return async (/** @type {any} */ argv, /** @type {unknown[]} */ ...rest) => {
    const call = preparing;
    const resolved = await read(argv, ...rest);
    if (!call || call.run) return resolved;
    const { Start } = require("./assay_jest_start.cjs");
    call.run = Start.open({ core, argv, written: call.configs, ...resolved });
    await call.run?.beginDiscovery();
    return call.run ? { ...resolved, globalConfig: call.run.globalConfig } : resolved;
  };
}

/** @param {typeof import("@jest/core")} core */
async function takeOverScheduling({ SearchSource, createTestScheduler }) {
  const { getTestPaths } = SearchSource.prototype;
  /** @param {Parameters<typeof getTestPaths>} all */
  SearchSource.prototype.getTestPaths = async function (...all) {
    const found = await getTestPaths.apply(this, all);
    if (preparing?.run) preparing.run.filesFound += found.tests.length;
    return found;
  };
  // The class is not exported.
  const sample = await createTestScheduler(Object({ reporters: [] }), Object({}));
  const prototype = Object.getPrototypeOf(sample);
  const { scheduleTests } = prototype;
  /** @param {any} tests @param {any} watcher */
  prototype.scheduleTests = function (tests, watcher) {
    const run = preparing?.run;
    preparing = null;
    const schedule = () => scheduleTests.call(this, tests, watcher);
    return run ? run.schedule(this, tests, schedule) : schedule();
  };
}

/** @param {string} core The path of the module that has `runCLI`. */
module.exports = function install(core) {
  const config = createRequire(core).resolve("jest-config");
  wrapExport(createRequire(config).resolve("jest-validate"), "validate", keepingConfigs);
  wrapExport(config, "readConfigs", (read) => openingStart(core, read));
  /** @type {Promise<void> | undefined} */
  let takenOver;
  wrapExport(core, "runCLI", (runCLI) => async (/** @type {unknown[]} */ ...all) => {
    // A version without this function is refused when its start opens.
    if (require(core).createTestScheduler) await (takenOver ??= takeOverScheduling(require(core)));
    /** @type {Call} */
    const call = (preparing = { run: null, configs: [] });
    try {
      const outcome = await runCLI(...all);
      return call.run ? call.run.end(outcome) : outcome;
    } catch (error) {
      if (!call.run) throw error;
      return call.run.endAfter(error);
    } finally {
      if (preparing === call) preparing = null;
    }
  });
};
