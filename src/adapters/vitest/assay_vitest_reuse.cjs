// The main process's part in reuse. It leaves out of the trace what Vitest does anew in each run,
// such as finding the test files, and has each worker claim its own modules.
"use strict";

const trace = require("../javascript/assay_trace.cjs");
const { Modules } = require("./assay_vitest_modules.cjs");
const { isObserved } = require("./assay_vitest_pool.cjs");

const { NODE_CACHES, ignoring, keeping, wrapMethod } = trace;

/** The `caches` of `start`. Optimised dependencies are left out, since they can be stale. */
const CACHES = [
  ...NODE_CACHES,
  "**/node_modules/.vite",
  "**/node_modules/.vite/vitest",
  "**/node_modules/.vite/vitest/*",
  "**/node_modules/.vite/**/results.json",
  "**/node_modules/.vite-temp",
  "**/node_modules/.vite-temp/**",
  "**/*.timestamp-*.mjs",
  "**/*.tsbuildinfo",
  "**/tsconfig*.temp.json",
];
const BEFORE_TESTS = ["onInit", "onTestRunStart", "onPathsCollected", "onSpecsCollected"];

/**
 * @typedef {import("./assay_vitest_entry.cjs").Vitest} Vitest
 * @typedef {import("./assay_vitest_listing.cjs").Unit} Unit
 */

/**
 * Leaves out the search for test files, and the preparing of reports.
 * @param {Vitest} vitest
 */
function ignorePreparations(vitest) {
  /** @param {() => unknown} call */
  const ignored = (call) => ignoring.around(call);
  for (const project of vitest.projects) wrapMethod(project, "globTestFiles", ignored);
  wrapMethod(vitest.cache.stats, "populateStats", ignored);
  wrapMethod(vitest, "report", (report, [name]) =>
    BEFORE_TESTS.includes(name) ? ignored(report) : report(),
  );
  wrapMethod(vitest, "initCoverageProvider", async (init) => {
    const provider = await init();
    wrapMethod(provider, "clean", ignored);
    return provider;
  });
}

/**
 * Runs tests, during which what the main process reads may serve any later file.
 * @param {Unit[]} units @param {string} scratch @param {() => Promise<void>} run
 */
async function withClaims(units, scratch, run) {
  // A browser or a custom pool asks for modules without our runner.
  const allClaim = units.every((unit) => isObserved(unit) || unit.isTypeTest);
  const modules = allClaim ? new Modules(units, scratch) : undefined;
  try {
    await keeping.around(run);
  } finally {
    modules?.stop();
  }
}

module.exports = { CACHES, ignorePreparations, withClaims };
