// Makes the bundled configuration an input, in place of what esbuild reads to bundle it. Before
// Vite 8 that includes the list of files in the top folder, and in each folder above it.
"use strict";

const childProcess = require("node:child_process");
const Module = require("node:module");
const { resolve } = require("node:path");
const { mark, markAll, wrapMethod } = require("../javascript/assay_trace.cjs");

const ESBUILD = /\/esbuild\/lib\/main\.js$/;
const IGNORED = `test -e '/.assay-trace\nignore'; exec "$@"`;

/** The code of each configuration, until `takeBundles`. @type {string[] | undefined} */
let bundles = [];

/** @param {any} options */
const bundlesConfiguration = (options) =>
  options?.metafile &&
  options.write === false &&
  options.plugins?.some((/** @type {any} */ { name }) => name === "externalize-deps");

/**
 * Builds with an instance of esbuild whose process is left out of the trace.
 * @param {any} esbuild @param {any} options
 */
async function bundle(esbuild, options) {
  const { spawn } = childProcess;
  childProcess.spawn = Object((/** @type {any[]} */ ...[program, words, how]) => {
    mark(`read ${program}`);
    return spawn("/bin/sh", ["-c", IGNORED, "sh", program, ...words], how);
  });
  let building;
  try {
    building = esbuild.build(options);
  } finally {
    childProcess.spawn = spawn;
  }
  const result = await building;
  const files = Object.keys(result.metafile.inputs);
  markAll(files.map((file) => `read ${resolve(options.absWorkingDir ?? "", file)}`));
  for (const { text } of result.outputFiles) {
    bundles?.push(text.replace(/^\/\/# sourceMappingURL=.*/m, ""));
  }
  return result;
}

/** Call this before Vite is loaded. */
function followBundles() {
  let isLoadingSecond = false;
  wrapMethod(Module.prototype, "_compile", (compile, [, path], loaded) => {
    const returned = compile();
    if (!ESBUILD.test(path) || isLoadingSecond) return returned;
    const { build } = loaded.exports;
    /** @type {any} */
    let second;
    /** @param {any} options */
    const value = (options) => {
      if (!bundles || !bundlesConfiguration(options)) return build(options);
      isLoadingSecond = true;
      if (!second) (second = Object(new Module(path))).load(path);
      isLoadingSecond = false;
      return bundle(second.exports, options);
    };
    const properties = Object.getOwnPropertyDescriptors(loaded.exports);
    const exported = { ...properties, build: { value, enumerable: true } };
    loaded.exports = Object.defineProperties({}, exported);
    return returned;
  });
}

/** Returns the code of all configurations. Later ones are traced as any other work is. */
function takeBundles() {
  const code = (bundles ?? []).sort().join("\n");
  bundles = undefined;
  return code;
}

module.exports = { followBundles, takeBundles };
