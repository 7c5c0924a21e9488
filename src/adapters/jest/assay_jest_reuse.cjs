// The main process's part in reuse. It leaves Jest's crawl out of the trace, since that touches
// every file, and states what tests can learn from the crawl.
"use strict";

const { relative } = require("node:path");
const trace = require("../javascript/assay_trace.cjs");
const { followTransformers } = require("./assay_jest_transformers.cjs");
const { typeRootsOf } = require("./assay_jest_types.cjs");

const { NODE_CACHES, ignoring, literalGlob, markAll } = trace;
const IN_CACHE = ["haste-map-*", "perf-cache-*", "jest-transform-cache-*", "ts-jest"];

/**
 * @typedef {import("./assay_jest_start.cjs").Invocation} Invocation
 * @typedef {import("./assay_jest_runner.cjs").Emit} Emit
 */

/** The `caches` of `start`. @param {Invocation} invocation */
function cachesOf({ configs }) {
  const folders = new Set(configs.map(({ cacheDirectory }) => literalGlob(cacheDirectory)));
  const inside = IN_CACHE.flatMap((name) => [`/${name}`, `/${name}/**`]);
  const own = [...folders].flatMap((folder) => ["", ...inside].map((rest) => folder + rest));
  return [...NODE_CACHES, ...own];
}

/**
 * Leaves out what Jest does to find its test files, until a global set-up is loaded or the
 * returned function is called.
 * @param {Invocation} invocation @param {string} scratch
 */
async function ignoreDiscovery({ core, configs }, scratch) {
  const prototype = await followTransformers({ core, scratch, typeRoots: {} }, configs[0]);
  const { loadTransformers } = prototype;
  const loadedBefore = new Set(Object.keys(require.cache));
  const heed = ignoring.open();
  let hasEnded = false;
  const end = () => {
    if (hasEnded) return;
    hasEnded = true;
    prototype.loadTransformers = loadTransformers;
    heed();
    // Node will not read these again for a test that runs in this process.
    const loaded = Object.keys(require.cache).filter((path) => !loadedBefore.has(path));
    markAll(loaded.map((path) => `read ${path}`));
  };
  prototype.loadTransformers = function () {
    end();
    return loadTransformers.call(this);
  };
  return end;
}

/**
 * Reporters hear of every file in each run, so what they read is no input.
 * @param {Emit} emit @returns {Emit}
 */
const ignoringReporters = (emit) => (event, payload) => ignoring.around(() => emit(event, payload));

/**
 * The names that the crawl has given to packages and manual mocks, wherever their files are.
 * @param {import("@jest/test-result").TestContext} context
 */
function namesOf({ moduleMap }) {
  const { duplicates, map, mocks } = Object(moduleMap.toJSON());
  /** @param {unknown[]} pairs */
  const sorted = (pairs = []) => pairs.map((pair) => JSON.stringify(pair)).sort();
  return { mocks: sorted(mocks), packages: [sorted(map), sorted(duplicates)] };
}

/**
 * Returns the `reuse` of `list`, and by each project's id the files that declare types for all.
 * @param {Invocation} invocation @param {import("@jest/test-result").Test[]} tests
 * @param {string} folder The suite's.
 * @param {string[]} changed The files to which coverage is limited, as with --onlyChanged.
 */
async function describeReuse({ core, configs, globalConfig }, tests, folder, changed) {
  const contexts = [...new Set(tests.map(({ context }) => context))].sort(
    (one, other) => configs.indexOf(one.config) - configs.indexOf(other.config),
  );
  /** @type {Record<string, string[]>} */
  const typeRoots = {};
  for (const { config } of contexts) typeRoots[config.id] = await typeRootsOf(core, config);
  const names = contexts.map(namesOf);
  const listed = (/** @type {string[]} */ paths) => paths.map((path) => relative(folder, path));
  const facts = {
    "the list of manual mocks": JSON.stringify(names.map(({ mocks }) => mocks)),
    "the list of packages": JSON.stringify(names.map(({ packages }) => packages)),
    "the list of files with global types": JSON.stringify(Object.values(typeRoots).map(listed)),
    "the list of files to cover": JSON.stringify(
      globalConfig.collectCoverage ? listed(changed).sort() : [],
    ),
  };
  const never = globalConfig.onlyFailures ? "--onlyFailures chooses by the last run" : undefined;
  return { reuse: { facts, never }, typeRoots };
}

module.exports = { cachesOf, describeReuse, ignoreDiscovery, ignoringReporters };
