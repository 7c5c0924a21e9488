// Jest shows its sequencer the files that the command selects, each with its resolved
// configuration. So this lists them, and puts two wrappers around the user's runners.
"use strict";

const { relative } = require("node:path");
const channel = require("../javascript/assay_channel.cjs");
// Loaded here, so that Jest does not put them through the user's transformers.
const { keyOf } = require("./assay_jest_cases.cjs");
const { wrap } = require("./assay_jest_runner.cjs");

const { job, send } = channel;

/** @typedef {import("@jest/test-result").Test} Test */

/** @param {string} text @returns {Test[]} */
function refuse(text) {
  send("refuse", { text });
  return [];
}

/** @param {Test} test */
function declare({ path, context: { config } }) {
  channel.declare({
    key: keyOf(config, path),
    path,
    project: config.displayName?.name,
    // The flag ends any list of values that the command ends with.
    again: ["--watch=false", `${channel.escaped(relative(process.cwd(), path))}$`],
  });
}

module.exports = class Sequencer {
  /** @param {Test[]} tests */
  sort(tests) {
    send("begin");
    const contexts = new Set(tests.map(({ context }) => context));
    if (new Set([...contexts].map((context) => context.config.runner)).size > 1) {
      return refuse(
        "Jest's projects have different runners; pick those of one with --selectProjects",
      );
    }
    for (const context of contexts) context.config = wrap(context.config, tests.length);
    if (!job.listing) return tests;
    tests.forEach(declare);
    if (tests.length > 0) return tests;
    send("end");
    return process.exit(0);
  }

  shard() {
    return refuse("the command has --shard; remove it, and set the suite's `shards`");
  }

  allFailedTests() {
    return refuse("--onlyFailures changes as the run goes; use `assay runs rerun --failed`");
  }

  cacheResults() {
    send("end");
  }
};
