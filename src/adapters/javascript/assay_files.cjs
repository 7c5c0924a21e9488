// The file functions that an adapter may call beside a running test. Tests replace those of
// `node:fs`, and mock-fs replaces the native ones beneath them, so both are taken early.
"use strict";

const fs = require("node:fs");

const { assign } = Object;
const loadBinding = Reflect.get(process, "binding");
// Under --pending-deprecation a wrapper stands there, whose warning could fail the tests.
const binding = loadBinding?.name === "binding" ? loadBinding("fs") : {};
const genuine = { ...binding };

/**
 * Makes a function run on Node's own native functions, whatever has taken their place.
 * @template {Function} T @param {T} call @returns {T}
 */
function unmocked(call) {
  return Object((/** @type {unknown[]} */ ...given) => {
    if (binding.open === genuine.open) return call(...given);
    const mocked = { ...binding };
    assign(binding, genuine);
    try {
      return call(...given);
    } finally {
      assign(binding, mocked);
    }
  });
}

module.exports = {
  closeSync: unmocked(fs.closeSync),
  existsSync: unmocked(fs.existsSync),
  openSync: unmocked(fs.openSync),
  readFileSync: unmocked(fs.readFileSync),
  readSync: unmocked(fs.readSync),
  unlinkSync: unmocked(fs.unlinkSync),
  writeFileSync: unmocked(fs.writeFileSync),
  writeSync: unmocked(fs.writeSync),
};
