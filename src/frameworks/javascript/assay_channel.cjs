// The line to the runner, and what it asks of this process. This runs in the user's Node, so it
// keeps to what version 18 has. Functions are taken early, since tests mock them.
"use strict";

const { openSync, readFileSync, readSync, writeSync } = require("node:fs");
const { join, relative } = require("node:path");

const { parse, stringify } = JSON;
const FILES_WORTH_A_NOTE = 20;

/**
 * @typedef {object} Source A test file in one of the tool's projects.
 * @property {string} key
 * @property {number | null} position Set when the whole file is the unit.
 * @property {{name: string, token: string, position: number | null}[]} cases All that were listed.
 *
 * @typedef {object} Job
 * @property {boolean} listing
 * @property {number | null} mostFilesToLoad Above this, the listing holds files and not cases.
 * @property {boolean} failFast
 * @property {boolean} pulls Whether to ask for more work.
 * @property {number} shard
 * @property {string} folder The suite's.
 * @property {string} scratch For this process and its workers alone.
 * @property {Source[]} sources In the order to run them.
 */

/** @type {Job} */
const job = parse(readFileSync(join(__dirname, "job.json"), "utf8"));
const events = openSync(join(job.scratch, "events"), "w");
const bell = openSync(join(job.scratch, "bell"), "r");
/** @type {Map<string, Source>} */
const sources = new Map();

function indexSources() {
  sources.clear();
  for (const source of job.sources) sources.set(source.key, source);
}
indexSources();

/** Half of a surrogate pair has no spelling in UTF-8. @param {string} text */
const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, "\ufffd");

/** @param {string} event @param {object} [fields] */
function send(event, fields) {
  const line = stringify({ event, ...fields }, (_, value) =>
    typeof value === "string" ? wellFormed(value) : value,
  );
  const bytes = Buffer.from(`${line}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(events, bytes, sent);
}

/** Waits for the next batch, which becomes the job. False when there is none. */
function askForWork() {
  send("ask");
  readSync(bell, Buffer.alloc(1), 0, 1, null);
  Object.assign(job, parse(readFileSync(join(job.scratch, "reply"), "utf8")));
  indexSources();
  return job.sources.length > 0;
}

/** @param {string} path */
const inSuite = (path) => relative(job.folder, path);

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Tells the runner of a test file.
 * @param {{key: string, path: string, project?: string, again: string[]}} source
 *   `again` holds the arguments that run it once more.
 */
function declare({ key, path, project, again }) {
  const file = inSuite(path);
  send("source", { key, file, id: project ? `[${project}] ${file}` : file, again });
}

/** @param {number} files */
const listsWholeFiles = (files) => job.mostFilesToLoad !== null && files > job.mostFilesToLoad;

/** @param {number} files All that the listing is about to load. */
function noteCostOfLoading(files) {
  if (job.mostFilesToLoad === null || files <= FILES_WORTH_A_NOTE) return;
  const cost = `each shard loads all ${files} files to list their tests`;
  send("note", { text: `${cost}; with ASSAY_FILES_TO_LOAD=0, files are the units and load once` });
}

/**
 * Makes a function that keeps those that the current batch has, in its order.
 * @template T
 * @param {T[]} found
 * @param {(file: T) => string} keyOf
 */
function chooser(found, keyOf) {
  const byKey = new Map(found.map((file) => [keyOf(file), file]));
  return () => job.sources.flatMap(({ key }) => byKey.get(key) ?? []);
}

module.exports = {
  askForWork,
  chooser,
  declare,
  escaped,
  inSuite,
  job,
  listsWholeFiles,
  noteCostOfLoading,
  send,
  sources,
  wellFormed,
};
