// Joins `playwright test` to the runner. The preload calls this before Playwright's own code runs.
"use strict";

const Module = require("node:module");
const { dirname, join } = require("node:path");
const { start } = require("../javascript/assay_client.cjs");
const { NODE_CACHES, ignoring } = require("../javascript/assay_trace.cjs");

/** Playwright's transformed files, the notes of its browsers, and the cache of fonts. */
const CACHES = [
  ...NODE_CACHES,
  "**/playwright-transform-cache*",
  "**/playwright-transform-cache*/**",
  "**/ms-playwright/*/DEPENDENCIES_VALIDATED",
  "**/.config/*/Crash Reports",
  "**/.config/*/Crash Reports/**",
  "**/.cache/dconf",
  "/run/user/*/dconf/**",
  "**/.cache/dconf/**",
  "**/cache/fontconfig/**",
  "**/.cache/fontconfig",
  "**/.cache/fontconfig/**",
];
const OLDEST = [1, 48];
const RUNS_NO_TESTS = /^(-h|--help|--list|--ui(-host|-port)?)(=|$)/;

/** What Playwright does not export, by the files that declare it. Later versions have bundles. */
const PRIVATE_NAMES = {
  TaskRunner: /\/playwright\/lib\/runner\/(taskRunner|index)\.js$/,
  addSuggestedRebaseline: /\/playwright\/lib\/runner\/(rebase|index)\.js$/,
  collectFiles: /\/playwright\/lib\/runner\/(projectUtils|index)\.js$/,
  validateConfig: /\/playwright\/lib\/common\/(configLoader|index)\.js$/,
};

/**
 * Replaces private functions and classes as Playwright loads, by adding a line to their modules.
 * @param {Record<keyof PRIVATE_NAMES, (original: any) => any>} replacers
 */
function replaceOnLoad(replacers) {
  const compile = Reflect.get(Module.prototype, "_compile");
  /** @this {any} @param {string} source @param {string} file @param {...any} rest */
  function compileWithReplacers(source, file, ...rest) {
    for (const [name, pattern] of Object.entries(PRIVATE_NAMES)) {
      if (!pattern.test(file)) continue;
      this.replacers = replacers;
      source += `\nif (typeof ${name} === "function") ${name} = module.replacers.${name}(${name});`;
    }
    return compile.call(this, source, file, ...rest);
  }
  Reflect.set(Module.prototype, "_compile", compileWithReplacers);
}

/** @param {string[]} words The arguments of the program. */
function runsTests(words) {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if (options[0] !== "test" || process.env.PWTEST_WATCH) return false;
  return !options.some((option) => RUNS_NO_TESTS.test(option));
}

/** @param {string} version */
function isTooOld(version) {
  const [major, minor] = version.split(".").map(Number);
  return (major - OLDEST[0] || minor - OLDEST[1]) < 0;
}

/** @param {string} program The real path of Playwright's cli.js. */
module.exports = function enter(program) {
  const opened =
    runsTests(process.argv.slice(2)) && start("playwright", { caches: CACHES, earlyNatives: true });
  if (!opened) return;
  const { version } = require(join(dirname(program), "package.json"));
  if (isTooOld(version)) {
    const message = `this is Playwright ${version}, and Assay needs ${OLDEST.join(".")} or later`;
    opened.client.send("refuse", { message });
    process.exit(1);
  }

  const { Session } = require("./assay_playwright_session.cjs");
  const session = new Session(opened.client, opened.started, version);
  process.on("exit", (code) => session.end(code));
  replaceOnLoad({
    TaskRunner(TaskRunner) {
      const { run } = TaskRunner.prototype;
      /** @param {any} testRun @param {number} deadline @param {...any} rest */
      TaskRunner.prototype.run = async function (testRun, deadline, ...rest) {
        const waited = await session.takeOver(this._tasks, testRun);
        return run.call(this, testRun, deadline && deadline + waited, ...rest);
      };
      session.isHooked = true;
      return TaskRunner;
    },
    addSuggestedRebaseline: (original) => (session.suggestRebaseline = original),
    // The search for test files runs again each time, so the folders that it lists are no input.
    collectFiles: (collect) =>
      opened.started.reuse
        ? (/** @type {unknown[]} */ ...given) => ignoring.around(() => collect(...given))
        : collect,
    validateConfig:
      (original) =>
      (/** @type {string} */ file, /** @type {any} */ written, /** @type {any[]} */ ...rest) => {
        session.configSetsWorkers = written?.workers !== undefined;
        return original(file, written, ...rest);
      },
  });
};
