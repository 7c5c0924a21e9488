// Marks the trace from which the runner learns each test's inputs. docs/contributors/reuse.md
// describes the marks.
"use strict";

const { existsSync } = require("./assay_files.cjs");

/** The marks of one call, which stay well below the limit on its length. */
const MARKS_AT_ONCE = 200;

/** Node keeps compiled modules here, by their content. */
const NODE_CACHES = ["**/node-compile-cache", "**/node-compile-cache/**"];

/** @param {string[]} marks */
function markAll(marks) {
  for (let from = 0; from < marks.length; from += MARKS_AT_ONCE) {
    const lines = marks
      .slice(from, from + MARKS_AT_ONCE)
      .map((line) => (/[\n\0]/.test(line) ? "never uses a path with a control character" : line));
    existsSync(`/.assay-trace\n${lines.join("\n")}`);
  }
}

/** @param {...string} marks */
const mark = (...marks) => markAll(marks);

/**
 * Calls `action`, and then `end` once that has returned or its promise has settled.
 * @template T @param {() => T} action @param {() => void} end @returns {T}
 */
function thenAlways(action, end) {
  let isPending = false;
  try {
    const result = action();
    if (!(result instanceof Promise)) return result;
    isPending = true;
    return Object(result.finally(end));
  } finally {
    if (!isPending) end();
  }
}

/**
 * Leaves out what this thread does in `action`.
 * @template T @param {() => T} action @returns {T}
 */
function muted(action) {
  mark("mute");
  try {
    return action();
  } finally {
    mark("unmute");
  }
}

/** A pair of marks that is sent only for the outermost of several uses. */
class Span {
  #depth = 0;
  #begin;
  #end;

  /** @param {string} begin @param {string} end */
  constructor(begin, end) {
    this.#begin = begin;
    this.#end = end;
  }

  /** Begins a use, and returns the function that ends it. That may be called again. */
  open() {
    if (this.#depth++ === 0) mark(this.#begin);
    let isOpen = true;
    return () => {
      if (isOpen && --this.#depth === 0) mark(this.#end);
      isOpen = false;
    };
  }

  /** @template T @param {() => T} action @returns {T} */
  around(action) {
    return thenAlways(action, this.open());
  }
}

/** What is read meanwhile also counts for the later units of this process. */
const keeping = new Span("keep", "unkeep");
/** What this process and its children do meanwhile counts for no unit. */
const ignoring = new Span("ignore", "heed");

/**
 * Puts `around` in the place of a method, if the object has it.
 * @param {any} object @param {string} name
 * @param {(call: () => any, given: any[], self: any) => unknown} around
 */
function wrapMethod(object, name, around) {
  const original = object?.[name];
  if (typeof original !== "function") return;
  object[name] = function (/** @type {any[]} */ ...given) {
    return around(() => original.apply(this, given), given, this);
  };
}

/** @param {string} path */
const isInstalled = (path) => path.includes("/node_modules/");

/** Makes a glob that matches only this path. @param {string} path */
const literalGlob = (path) => path.replace(/[*?[\]{}\\]/g, "?");

module.exports = {
  NODE_CACHES,
  ignoring,
  isInstalled,
  keeping,
  literalGlob,
  mark,
  markAll,
  muted,
  thenAlways,
  wrapMethod,
};
