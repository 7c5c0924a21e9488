// The client of the adapter protocol, which docs/contributors/adapters.md describes. It runs in the user's Node,
// so it keeps to what version 18 has. Functions are taken early, since tests mock them.
"use strict";

const { Buffer } = require("node:buffer");
const { connect } = require("node:net");
const { closeSync, openSync, readSync, writeSync } = require("./assay_files.cjs");

const { parse, stringify } = JSON;
const exitProcess = process.exit.bind(process);
const PROTOCOL = 1;
const CHUNK_BYTES = 64 * 1024;

/**
 * @typedef {Record<string, string | null>} EnvChanges Where null removes a variable.
 * @typedef {{socket: string, start: number}} Address What another process needs to join a start.
 * @typedef {{unit: number, replay?: boolean}} Task
 * @typedef {{index: number, env: EnvChanges}} Shard
 * @typedef {{worker: number, tasks: Task[], shards: Shard[], retry?: boolean}} Taken
 * @typedef {{list: number, unit?: number, data: any}} Native
 * @typedef {{list: number, unit: number, test?: string, occurrence?: number}} TestAddress
 * @typedef {TestAddress & {excused: boolean}} Standing A failure that stands.
 *
 * @typedef {object} Listing The reply to `list`.
 * @property {number} list
 * @property {number} workers
 * @property {boolean} failFast
 * @property {number[]} [reused]
 * @property {string} [natives] Those of the reused units, where runners do not share the work.
 *
 * @typedef {object} Started The reply to `start`.
 * @property {number} start
 * @property {string} socket
 * @property {EnvChanges} env
 * @property {string} runId
 * @property {number} seed
 * @property {string} folder
 * @property {string} scratch
 * @property {number | null} shards
 * @property {string} splitBy
 * @property {number | null} testTimeoutMs
 * @property {boolean} sharing
 * @property {boolean} sharedFolder
 * @property {boolean} isolate
 * @property {boolean} [reuse]
 *
 * @typedef {object} Closed The reply to `close`.
 * @property {"finish" | "skip" | "stop"} action
 * @property {string} [natives]
 * @property {Standing[]} failures
 * @property {boolean} passed
 * @property {boolean} startPassed
 * @property {boolean} first
 */

/** Replaces halves of surrogate pairs, which UTF-8 cannot spell. @param {string} text */
const wellFormed = (text) => text.replace(/[\ud800-\udfff]/gu, "\ufffd");

/** @param {object} message */
function encode(message) {
  let line = stringify(message);
  if (/\\ud[89a-f]/.test(line)) {
    line = stringify(message, (_, value) =>
      typeof value === "string" ? wellFormed(value) : value,
    );
  }
  return Buffer.from(`${line}\n`);
}

/** Puts lines together from chunks of bytes. */
class Lines {
  /** @type {Buffer[]} */
  #unfinished = [];

  /** Returns the lines that `chunk` completes. @param {Buffer} chunk */
  add(chunk) {
    const lines = [];
    let from = 0;
    for (let end; (end = chunk.indexOf("\n", from)) >= 0; from = end + 1) {
      lines.push(Buffer.concat([...this.#unfinished, chunk.subarray(from, end)]).toString());
      this.#unfinished = [];
    }
    if (from < chunk.length) this.#unfinished.push(Buffer.from(chunk.subarray(from)));
    return lines;
  }
}

/** One connection to the runner. It keeps the process alive only while a call is open. */
class Client {
  #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  #lines = new Lines();
  /** @type {Map<number, (reply: any) => void>} */
  #open = new Map();
  #lastId = 0;
  #closed = false;
  #socket;
  /** @type {{fd: number, setBlocking(blocking: boolean): void}} */
  #handle;

  /** @param {string} path */
  constructor(path) {
    const callback = (/** @type {number} */ size) => (this.#receive(size), true);
    // A Unix socket is connected when this returns, although Node says so only later.
    this.#socket = connect({ path, onread: { buffer: this.#buffer, callback } }).unref();
    this.#handle = Reflect.get(this.#socket, "_handle");
    this.#socket.on("error", () => this.#lost()).on("end", () => this.#lost());
  }

  /**
   * Sends a message. It is in the socket when this returns, so a crash cannot lose it.
   * @param {string} type @param {object} [fields]
   */
  send(type, fields) {
    const bytes = encode({ type, ...fields });
    const { fd } = this.#handle;
    for (let sent = 0; sent < bytes.length; ) {
      try {
        sent += writeSync(fd, bytes, sent);
      } catch (error) {
        if (Object(error).code !== "EAGAIN") return this.#lost();
        sent += this.#blocking(() => writeSync(fd, bytes, sent));
      }
    }
  }

  /**
   * Makes a call. Any number may be open at once.
   * @param {string} type @param {object} [fields] @returns {Promise<any>}
   */
  call(type, fields) {
    this.#socket.ref();
    return new Promise((resolve) => this.#ask(type, fields, resolve));
  }

  /**
   * Makes a call, and blocks the thread until it is answered.
   * @param {string} type @param {object} [fields] @returns {any}
   */
  callSync(type, fields) {
    let answer;
    this.#ask(type, fields, (reply) => (answer = reply));
    while (!answer) {
      const size = this.#blocking(() => readSync(this.#handle.fd, this.#buffer));
      if (size === 0) return this.#lost();
      this.#receive(size);
    }
    return answer;
  }

  /** Closes the connection, which ends the start if this connection opened it. */
  disconnect() {
    this.#closed = true;
    this.#socket.destroy();
  }

  /** @param {string} type @param {object | undefined} fields @param {(reply: any) => void} then */
  #ask(type, fields, then) {
    const id = ++this.#lastId;
    this.#open.set(id, then);
    this.send(type, { ...fields, id });
  }

  /** @param {number} size */
  #receive(size) {
    for (const line of this.#lines.add(this.#buffer.subarray(0, size))) {
      const reply = parse(line);
      this.#open.get(reply.id)?.(reply);
      this.#open.delete(reply.id);
    }
    if (this.#open.size === 0) this.#socket.unref();
  }

  /** Runs a read or a write that waits until it can go on. @param {() => number} transfer */
  #blocking(transfer) {
    this.#handle.setBlocking(true);
    try {
      for (;;) {
        try {
          return transfer();
        } catch (error) {
          if (Object(error).code !== "EINTR") return (this.#lost(), 0);
        }
      }
    } finally {
      this.#handle.setBlocking(false);
    }
  }

  /** Ends the process, since nobody would learn what it goes on to do. */
  #lost() {
    if (this.#closed) return;
    writeSync(2, "assay: the connection to the runner was lost\n");
    exitProcess(1);
  }
}

/** Applies changes to an environment, and returns it. @param {EnvChanges} changes */
function applyEnv(changes, env = process.env) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) delete env[name];
    else env[name] = value;
  }
  return env;
}

/**
 * Opens a start, and gives this process the user's own environment back.
 * Returns null if the framework must be left alone.
 * @param {string} framework
 * @param {{scope?: string, ignore?: string[], caches?: string[], earlyNatives?: boolean}} [fields]
 * @returns {{client: Client, started: Started} | null}
 */
function start(framework, fields) {
  const path = process.env.ASSAY_ADAPTER_SOCKET;
  if (!path) return null;
  const client = new Client(path);
  const message = { protocol: PROTOCOL, framework, env: process.env, ...fields };
  const started = client.callSync("start", message);
  if (started.alone) {
    client.disconnect();
    return null;
  }
  applyEnv(started.env);
  return { client, started };
}

/** Connects another process or thread to a start. @param {Address} address */
function join(address) {
  const client = new Client(address.socket);
  client.send("join", { start: address.start });
  return client;
}

/**
 * Runs a listing's lanes until no work is left.
 * @param {Client} client @param {Listing} listing
 * @param {(taken: Taken) => Promise<void>} runWorker Runs one new worker, up to its `exit`.
 */
async function runLanes(client, { list, workers }, runWorker) {
  const lane = async () => {
    for (let taken; (taken = await client.call("take", { list })).tasks.length > 0; ) {
      await runWorker(taken);
    }
  };
  await Promise.all(Array.from({ length: workers }, lane));
}

/**
 * Makes a function that yields the whole lines which a file has gained since it was last called.
 * @param {number} fd
 */
function readLines(fd) {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const lines = new Lines();
  return function* () {
    for (let size; (size = readSync(fd, buffer)) > 0; ) yield* lines.add(buffer.subarray(0, size));
  };
}

/**
 * Yields the native results that `list` or `close` gave, oldest first, without holding them all.
 * @param {...{natives?: string}} replies @returns {Generator<Native>}
 */
function* readNatives(...replies) {
  for (const path of replies.flatMap(({ natives }) => natives || [])) {
    const fd = openSync(path, "r");
    try {
      for (const line of readLines(fd)()) yield parse(line);
    } finally {
      closeSync(fd);
    }
  }
}

module.exports = { Client, applyEnv, join, readLines, readNatives, runLanes, start, wellFormed };
