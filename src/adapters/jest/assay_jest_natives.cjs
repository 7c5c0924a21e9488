// Turns an attempt at a file into plain data that another process or machine can read.
"use strict";

const { createHash } = require("node:crypto");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { escaped } = require("../javascript/assay_describe.cjs");

const { parse, stringify } = JSON;
/** Stands for the folder that holds the suite and Jest's projects. */
const BASE = "<assay:base>";
/** Coverage refers to offsets in these texts, so they must not change. */
const SOURCE_TEXTS = new Set(["code", "originalCode"]);

/** @typedef {import("./assay_jest_results.cjs").Attempt} Attempt */

/** The deepest folder that holds all of these. @param {string[]} paths */
function commonFolder([first, ...others]) {
  const holds = (/** @type {string} */ path) => `${path}/`.startsWith(`${first}/`);
  while (first !== "/" && !others.every(holds)) first = dirname(first);
  return first;
}

/**
 * Serialises an attempt. What a test threw may have cycles or big integers.
 * @param {Attempt} attempt
 */
function toJson(attempt) {
  try {
    return stringify(attempt);
  } catch {
    for (const test of attempt.result?.testResults ?? []) {
      test.failureDetails = test.failureMessages.map((message) => ({ message }));
    }
    return stringify(attempt);
  }
}

/**
 * Copies an attempt, with its texts and paths changed.
 * @param {string} json @param {(text: string) => string} change @returns {Attempt}
 */
function rewritten(json, change) {
  return parse(json, (key, value) => {
    if (typeof value === "string") return SOURCE_TEXTS.has(key) ? value : change(value);
    if (key !== "coverage" || !value) return value;
    return Object.fromEntries(Object.entries(value).map(([path, data]) => [change(path), data]));
  });
}

/** The transformed files that V8's coverage refers to. @param {Attempt} attempt @returns {any[]} */
const transformedFiles = (attempt) =>
  (attempt.result?.v8Coverage ?? []).flatMap((script) => script.codeTransformResult ?? []);

/** @param {Attempt} attempt @param {string} base */
function toNative(attempt, base) {
  const files = transformedFiles(attempt);
  for (const file of files) {
    // The map is in this machine's cache.
    if (existsSync(file.sourceMapPath))
      file.sourceMap = parse(readFileSync(file.sourceMapPath, "utf8"));
  }
  const json = toJson(attempt);
  for (const file of files) delete file.sourceMap;
  const here = new RegExp(`(?<=^|[^\\w./@-]|file://)${escaped(base)}(?![\\w.@-])`, "g");
  return rewritten(json, (text) => (base === "/" ? text : text.replace(here, BASE)));
}

/** @param {unknown} data @param {string} base @param {string} scratch */
function fromNative(data, base, scratch) {
  const attempt = rewritten(stringify(data), (text) => text.split(BASE).join(base));
  for (const file of transformedFiles(attempt)) {
    file.sourceMapPath = null;
    if (!file.sourceMap) continue;
    const map = stringify(file.sourceMap);
    file.sourceMapPath = join(scratch, `${createHash("sha256").update(map).digest("hex")}.map`);
    writeFileSync(file.sourceMapPath, map);
    delete file.sourceMap;
  }
  return attempt;
}

module.exports = { commonFolder, fromNative, toJson, toNative };
