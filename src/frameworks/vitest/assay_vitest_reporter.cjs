// Vitest shows a reporter its resolved configuration before anything runs. So this picks the
// batch's files, wraps the runner in each worker, and reports errors that belong to no file.
"use strict";

const { mkdirSync, writeFileSync } = require("node:fs");
const { join, relative } = require("node:path");
const channel = require("../javascript/assay_channel.cjs");
const { suiteError } = require("../javascript/assay_failure.cjs");
const { diedInTest, keyOf } = require("./assay_vitest_cases.cjs");

const { job, send } = channel;
const WORKER_DIED = /Worker exited unexpectedly|Worker forks emitted error|Channel closed/;

/**
 * @typedef {import("vitest/node").Vitest} Vitest
 * @typedef {import("vitest/node").ResolvedConfig} Config
 * @typedef {import("vitest/node").TestSpecification} Specification
 */

/** @param {Specification} file */
const keyOfFile = ({ project, moduleId }) => keyOf(project.config.name, moduleId);

/**
 * Writes a module whose export is the project's runner, wrapped.
 * @param {Vitest} vitest @param {Config} config @param {number} index
 */
function wrappedRunner({ distPath, version }, config, index) {
  const [major, minor] = version.split(".").map(Number);
  const [name, from] = config.runner
    ? ["default", config.runner]
    : major * 100 + minor >= 401
      ? ["TestRunner", join(distPath, "index.js")]
      : ["VitestTestRunner", join(distPath, "runners.js")];
  const ours = JSON.stringify(require.resolve("./assay_vitest_cases.cjs"));
  const path = join(job.scratch, `runner-${index}.mjs`);
  writeFileSync(
    path,
    `import { createRequire } from "node:module";
import { ${name} as Base } from ${JSON.stringify(from)};
export default createRequire(${ours})(${ours}).observed(Base);`,
  );
  return path;
}

/** Shards replace workers, and the platform decides when to stop. @param {Config} config */
function runInTurn(config) {
  Object.assign(config, { bail: 0, watch: false, fileParallelism: false });
  Object.assign(config, { maxWorkers: 1, minWorkers: 1 });
  for (const pool of Object.values(Reflect.get(config, "poolOptions") ?? {})) {
    Object.assign(pool ?? {}, { maxThreads: 1, minThreads: 1, maxForks: 1, minForks: 1 });
  }
}

/**
 * Another shard that starts empties the folder where coverage is gathered.
 * @param {Vitest} vitest
 */
function gatherCoverageApart(vitest) {
  const coverageFilesDirectory = join(job.scratch, "coverage");
  mkdirSync(coverageFilesDirectory);
  Object.assign(Reflect.get(vitest, "coverageProvider") ?? {}, { coverageFilesDirectory });
}

module.exports = class Reporter {
  /** @type {Vitest | undefined} */
  #vitest;
  #files = 0;
  #reachedFiles = false;
  #ended = false;
  /** @type {Set<unknown>} */
  #reported = new Set();

  /** @param {Vitest} vitest */
  onInit(vitest) {
    this.#vitest = vitest;
    const { config, projects } = vitest;
    if (projects.some((project) => project.config.browser?.enabled)) {
      send("refuse", { text: "Vitest's browser mode is not supported; use `framework: command`" });
    }
    send("settings", { stopAfter: config.bail ?? 0, coverage: config.coverage.enabled });
    gatherCoverageApart(vitest);
    runInTurn(config);
    projects.forEach((project, index) => {
      runInTurn(project.config);
      project.config.runner = wrappedRunner(vitest, project.config, index);
      // For a DOM environment Vite loads only what it would serve to a browser.
      project.vite?.config.server.fs.allow.push(job.scratch);
    });
    const choose = this.#choose.bind(this);
    /** @type {typeof import("vitest/node").BaseSequencer} */
    const Users = Object(config.sequence.sequencer);
    config.sequence.sequencer = class extends Users {
      /** @param {Specification[]} files */
      async sort(files) {
        return choose(await super.sort(files));
      }
    };
  }

  /** @param {Specification[]} files */
  #choose(files) {
    this.#reachedFiles = true;
    if (!job.listing) return channel.chooser(files, keyOfFile)();
    if (files.some(({ pool }) => pool === "typescript")) {
      send("refuse", { text: "type tests are not supported; add --typecheck.enabled=false" });
    }
    for (const file of files) {
      channel.declare({
        key: keyOfFile(file),
        path: file.moduleId,
        project: file.project.config.name,
        again: [`./${relative(process.cwd(), file.moduleId)}`],
      });
    }
    const wholeFiles = channel.listsWholeFiles(this.#files);
    send("settings", { wholeFiles });
    if (wholeFiles) return [];
    channel.noteCostOfLoading(this.#files);
    return files;
  }

  /** @param {unknown[]} files */
  onTestRunStart(files) {
    this.#files = files.length;
  }

  // Vitest tells of these at the end, which a hang would prevent.
  onTaskUpdate() {
    if (this.#vitest?.config.dangerouslyIgnoreUnhandledErrors) return;
    for (const error of this.#vitest?.state.getUnhandledErrors() ?? []) {
      if (this.#reported.has(error)) continue;
      this.#reported.add(error);
      const isCrash = WORKER_DIED.test(Object(error).message) && diedInTest();
      if (!isCrash) suiteError("an unhandled error", error);
    }
  }

  onTestRunEnd() {
    this.onTaskUpdate();
    // Vitest also calls this after its global set-up has failed.
    if (this.#ended || (!this.#reachedFiles && this.#files !== 0)) return;
    this.#ended = true;
    send("end");
  }

  // Version 2 has these in place of onTestRunStart and onTestRunEnd, and 3 calls both.
  onSpecsCollected = this.onTestRunStart;
  onFinished = this.onTestRunEnd;
};
