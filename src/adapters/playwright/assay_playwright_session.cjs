// One run of Playwright, from its configuration to its exit. Playwright runs a list of tasks: it
// starts web servers, runs globalSetup, loads the files, makes phases of projects and runs them.
// This module lists the tests once the phases exist, and closes the start after the last phase.
"use strict";

const { stripVTControlCharacters } = require("node:util");
const { readNatives } = require("../javascript/assay_client.cjs");
const { Printed, suiteError } = require("../javascript/assay_describe.cjs");
const { ignoring, wrapMethod } = require("../javascript/assay_trace.cjs");
const { listingOf, supportingProjects } = require("./assay_playwright_listing.cjs");
const { awaitTurn } = require("./assay_playwright_lock.cjs");
const { Natives } = require("./assay_playwright_natives.cjs");
const { Phase } = require("./assay_playwright_phase.cjs");
const { Reporters } = require("./assay_playwright_reporters.cjs");

/**
 * @typedef {import("../javascript/assay_client.cjs").Client} Client
 * @typedef {import("../javascript/assay_client.cjs").Started} Started
 * @typedef {import("../javascript/assay_client.cjs").Closed} Closed
 * @typedef {import("@playwright/test/reporter").TestError} TestError
 * @typedef {{title: string, setup?: (...args: any[]) => Promise<void>}} Task
 */

class Session {
  /** Whether Playwright's task runner was found. */
  isHooked = false;
  configSetsWorkers = true;
  /** Playwright's function that notes a new inline snapshot. @type {Function | undefined} */
  suggestRebaseline;
  /** Playwright has given up, as it does after its global timeout. */
  isHalted = false;
  /** @type {Phase[]} */
  #phases = [];
  /** @type {Phase | undefined} */
  #running;
  /** @type {Promise<Closed> | undefined} */
  #closing;
  /** @type {Closed | undefined} */
  #closed;
  #hasRefused = false;
  #printed = new Printed();
  #stopListening = this.#printed.listenTo([process.stderr]);
  #version;
  /** Playwright's TestRun. @type {any} */
  testRun;
  /** @type {Reporters} */
  reporters = /** @type {any} */ (undefined);

  /** @param {Client} client @param {Started} started @param {string} version */
  constructor(client, started, version) {
    this.client = client;
    this.started = started;
    this.natives = new Natives(started.folder);
    this.#version = version;
  }

  /** Whether the repository's own rule fails a run that has a flaky test. */
  get forbidsFlakes() {
    const { config } = this.testRun;
    return Boolean(
      config.config.failOnFlakyTests || config.failOnFlakyTests || config.cliFailOnFlakyTests,
    );
  }

  /**
   * Changes Playwright's tasks before they run. Returns the milliseconds for which it waited.
   * @param {Task[]} tasks @param {any} testRun
   */
  async takeOver(tasks, testRun) {
    const [clearing, planning, running] = ["clear output", "create phases", "test suite"].map(
      (title) => tasks.find((task) => task.title === title),
    );
    if (this.testRun) return 0;
    if (!planning?.setup || !running?.setup) this.refuse(new Error("its tasks are unknown"));
    this.#stopListening();
    this.testRun = testRun;
    this.reporters = new Reporters(testRun.reporter, {
      onTestBegin: this.guarded((test, result) => this.#running?.attempt?.begin(test, result)),
      onTestEnd: this.guarded((test, result) => this.#running?.attempt?.end(test, result)),
      onError: this.guarded((error) => this.#reportError(error)),
      shows: (test) => !this.started.sharing && !this.#running?.attempt?.isContext(test),
      close: () => this.#close(),
    });
    // The runner counts failures, since a first one may prove to be a flake.
    (testRun.failureTracker ?? testRun).hasReachedMaxFailures = () => false;
    if (clearing && this.started.sharedFolder) clearing.setup = undefined;
    // What the last run has left there is no input, since it is removed.
    if (this.started.reuse) wrapMethod(clearing, "setup", (clear) => ignoring.around(clear));
    this.#follow(planning, () => this.#list());
    this.#follow(running, () => this.#close());

    const before = performance.now();
    if (this.started.sharing) await awaitTurn(this);
    return performance.now() - before;
  }

  /** Tells the runner that Playwright is exiting. @param {number} code */
  end(code) {
    if (this.#hasRefused) return;
    if (!this.isHooked) this.refuse(new Error("its task runner was not found"));
    if (!this.testRun) {
      const printed = stripVTControlCharacters(this.#printed.take()).trim();
      const what = `Playwright exited with code ${code} before it loaded any test`;
      this.client.send(
        "error",
        suiteError(what, { message: printed.split("\n")[0], stack: printed }),
      );
      this.#closed = this.client.callSync("close");
    }
    if (this.#closed) this.client.callSync("end", { code });
  }

  /** Ends the command for a fault of this adapter. @param {unknown} fault @returns {never} */
  refuse(fault) {
    const { message, output } = suiteError(`cannot run Playwright ${this.#version}`, fault);
    this.#hasRefused = true;
    process.stderr.write(`${output}\n`);
    this.client.send("refuse", { message, cause: "platform" });
    process.exit(1);
  }

  /**
   * Keeps this adapter's faults from Playwright, which would report them as the suite's own.
   * @param {(...args: any[]) => any} action @returns {(...args: any[]) => any}
   */
  guarded(action) {
    return (...args) => {
      try {
        const result = action(...args);
        return result instanceof Promise ? result.catch((fault) => this.refuse(fault)) : result;
      } catch (fault) {
        this.refuse(fault);
      }
    };
  }

  /** Runs `action` after a task. @param {any} task @param {() => Promise<unknown>} action */
  #follow(task, action) {
    const { setup } = task;
    task.setup = async (/** @type {any[]} */ ...args) => {
      await setup(...args);
      await this.guarded(action)();
    };
  }

  async #list() {
    const supporting = supportingProjects(this.testRun.phases);
    for (const [index, { dispatcher, projects }] of this.testRun.phases.entries()) {
      const { tests, message, keepsOrder } = listingOf(this, index, supporting);
      if (tests.length === 0) continue;
      const listing = await this.client.call("list", message);
      const phase = new Phase(this, {
        dispatcher,
        projects,
        supporting,
        tests,
        keepsOrder,
        listing,
      });
      dispatcher.run = this.guarded((groups, env) => (this.#running = phase).run(groups, env));
      this.#phases.push(phase);
    }
    const { config, configCLIOverrides } = this.testRun.config;
    const workers = Math.max(1, ...this.#phases.map(({ listing }) => listing.workers));
    // Each worker reads the configuration again, and tests may compare parallelIndex with this.
    if (workers > config.workers) config.workers = configCLIOverrides.workers = workers;
    config.metadata.actualWorkers = workers;
  }

  /**
   * Reports a failure outside the tests, and returns whether reporters see it now.
   * @param {TestError} error
   */
  #reportError(error) {
    const isPartial = this.#closed && this.#closed.action !== "finish";
    // A check in globalTeardown has seen only a part of the tests.
    if (isPartial) return false;
    if (/^(Error: )?No tests found/.test(error.message ?? "")) return true;
    this.client.send("error", suiteError("a failure outside the tests", error));
    if (!this.started.sharing || !this.#running || this.#closed) return true;
    this.client.send("native", {
      list: this.#running.listing.list,
      data: this.natives.packError(error),
    });
    return false;
  }

  /**
   * Closes the start, once. Playwright skips the last tasks after an error, so onEnd calls this
   * too.
   */
  #close() {
    this.#closing ??= this.guarded(async () => {
      const hasRunAll = this.#phases.every((phase) => !phase.isRunning);
      this.isHalted = !hasRunAll;
      for (const phase of this.#phases) await (this.#running = phase).finish();
      const closed = (this.#closed = await this.client.call("close"));
      if (closed.action === "finish") this.#showFinalResults(closed);
      else this.reporters.releaseAll([]);
      return closed;
    })();
    return /** @type {Promise<Closed>} */ (this.#closing);
  }

  /** @param {Closed} closed */
  #showFinalResults(closed) {
    const phases = new Map(this.#phases.map((phase) => [phase.listing.list, phase]));
    /** @param {{list: number, unit?: number}} address */
    const testAt = ({ list, unit }) => phases.get(list)?.tests[unit ?? -1];
    const tests = this.#phases.flatMap((phase) => phase.tests);
    const failures = closed.failures.flatMap(({ excused, ...address }) => {
      const test = testAt(address);
      return test ? [{ test, excused }] : [];
    });

    const listings = this.#phases.map(({ listing }) => listing);
    const reused = listings.flatMap(({ list, reused: units = [] }) =>
      units.flatMap((unit) => testAt({ list, unit }) ?? []),
    );
    // A reused setup test may have run here too, for the sake of others.
    for (const test of this.started.sharing ? tests : reused) test.results = [];
    for (const native of readNatives(...listings, closed)) {
      const { error, results, rebaselines } = this.natives.unpack(native.data);
      const test = testAt(native);
      if (error) this.reporters.showError(error);
      if (test) this.reporters.showStored(test, results);
      for (const { location, code } of rebaselines) this.suggestRebaseline?.(location, code);
    }
    this.reporters.releaseAll(failures);

    const { maxFailures } = this.testRun.config.config;
    if (maxFailures > 0 && failures.filter(({ excused }) => !excused).length >= maxFailures) {
      const message = `Testing stopped early after ${maxFailures} maximum allowed failures.`;
      this.reporters.showError({ message });
    }
    const flaky = tests.find((test) => test.outcome() === "flaky");
    if (flaky && this.forbidsFlakes && closed.startPassed) {
      this.client.send("error", {
        message: `failOnFlakyTests is set, and '${flaky.title}' is flaky`,
      });
    }
  }
}

module.exports = { Session };
