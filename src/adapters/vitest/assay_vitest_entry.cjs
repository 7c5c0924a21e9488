// Finds Vitest's class in its main process, and takes part once it starts to run tests.
"use strict";

const { readFileSync, readdirSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");

/** @typedef {any} Vitest Much of what the adapter uses is private, and differs between versions. */

/**
 * Finds the class in the module that Vitest is about to import. That ends long before Vitest has
 * read its configuration.
 * @param {string} folder The package's.
 */
async function importClass(folder) {
  const chunks = join(folder, "dist", "chunks");
  const name = String(readdirSync(chunks).find((one) => one.startsWith("cli-api.")));
  const exported = await import(pathToFileURL(join(chunks, name)).href);
  return Object.values(exported).find((one) => one?.name === "Vitest");
}

/**
 * Finds the class as its constructor sets `mode`, since version 2 does not export it. The trap is
 * gone before any of the user's code has loaded.
 */
function trapClass() {
  return new Promise((resolve) => {
    Object.defineProperty(Object.prototype, "mode", {
      configurable: true,
      set(value) {
        const ordinary = { value, writable: true, enumerable: true, configurable: true };
        Object.defineProperty(this, "mode", ordinary);
        if (this.constructor?.name !== "Vitest") return;
        Reflect.deleteProperty(Object.prototype, "mode");
        resolve(this.constructor);
      },
    });
  });
}

/**
 * Before version 4, Vitest lists the top folder to find a workspace's file. Only the names that it
 * looks for are inputs.
 * @param {any} prototype
 */
function probeForWorkspace(prototype) {
  const { ignoring, markAll, wrapMethod } = require("../javascript/assay_trace.cjs");
  const names = ["workspace", "projects"].flatMap((kind) =>
    ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((ending) => `vitest.${kind}.${ending}`),
  );
  for (const method of ["getWorkspaceConfigPath", "resolveWorkspaceConfigPath"]) {
    wrapMethod(prototype, method, (find, _, vitest) => {
      const { configFile } = (vitest.vite ?? vitest.server).config;
      const folder = configFile ? dirname(configFile) : vitest.config.root;
      markAll(names.map((name) => `probe ${folder}/${name}`));
      return ignoring.around(find);
    });
  }
}

/** @param {string} program */
module.exports = async function enter(program) {
  const folder = dirname(program).replace(/\/dist$/, "");
  const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  if (process.env.ASSAY_ADAPTER_TRACE) require("./assay_vitest_bundles.cjs").followBundles();
  const found = await (parseInt(version) < 3 ? trapClass() : importClass(folder).catch(() => null));
  if (!found) {
    const message = `Assay's adapter does not know Vitest ${version}; use \`framework: command\``;
    const opened = require("../javascript/assay_client.cjs").start("vitest");
    return opened?.client.send("refuse", { message, cause: "platform" });
  }
  const { prototype } = found;
  if (process.env.ASSAY_ADAPTER_TRACE) probeForWorkspace(prototype);
  const { start } = prototype;
  // `vitest list` and `--merge-reports` never call this.
  prototype.start = function (/** @type {string[]} */ filters = []) {
    prototype.start = start;
    const isBenchmark = this.mode !== "test" || this.config.cliOptions?.benchmarkOnly;
    if (isBenchmark) return this.start(filters);
    return require("./assay_vitest_start.cjs").runStart(this, { program, version }, filters);
  };
};
