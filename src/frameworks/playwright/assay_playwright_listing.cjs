// Lists what `playwright test --list` found, with what must stay together.
"use strict";

const { relative } = require("node:path");
const { declare, escaped, send } = require("../javascript/assay_channel.cjs");

/**
 * @typedef {import("@playwright/test/reporter").Suite} Suite
 * @typedef {import("@playwright/test/reporter").TestCase} Case
 * @typedef {import("@playwright/test/reporter").FullConfig} Config
 */

/** The suites around a test, from its project inwards. @param {Case} test */
function suitesOf(test) {
  const suites = [];
  for (let suite = test.parent; suite.parent; suite = suite.parent) suites.unshift(suite);
  return suites;
}

/** The outermost serial suite around a test. @param {Case} test */
const serialSuiteOf = (test) =>
  suitesOf(test).find((suite) => Reflect.get(suite, "_parallelMode") === "serial");

/** @param {Case} test */
const projectOf = (test) => suitesOf(test)[0].title;

/** A run heeds `.only`, but a listing does not. @param {Suite | Case} entry @returns {Case[]} */
function focused(entry) {
  const inside = entry.type === "test" ? [] : entry.entries().flatMap(focused);
  if (inside.length > 0 || !Reflect.get(entry, "_only")) return inside;
  return entry.type === "test" ? [entry] : entry.allTests();
}

/**
 * The projects that Playwright runs before or after this one, asked or not.
 * @param {Config} config @param {string} name @returns {string[]}
 */
function supportOf(config, name) {
  const project = config.projects.find((candidate) => candidate.name === name);
  const direct = [...(project?.dependencies ?? []), project?.teardown ?? []].flat();
  return direct.flatMap((other) => [other, ...supportOf(config, other)]);
}

/** The public configuration shows a web server only if there is just one. @param {Config} config */
function webServers(config) {
  const hidden = Object.getOwnPropertySymbols(config).map((key) => Reflect.get(config, key));
  /** @type {NonNullable<Config["webServer"]>[]} */
  const servers = hidden.flatMap((internal) => internal?.webServers ?? []);
  return servers.map(({ url, port, command }) => url ?? String(port ?? command));
}

/** @param {Config} config @param {Suite} root */
function list(config, root) {
  send("settings", {
    stopAfter: config.maxFailures,
    outputFolder: config.projects[0]?.outputDir,
    webServers: webServers(config),
  });
  const names = [...new Set(root.allTests().map(projectOf))];
  const supporting = new Set(names.flatMap((name) => supportOf(config, name)));
  const isOwn = (/** @type {Case} */ test) => !supporting.has(projectOf(test));
  const only = focused(root).filter(isOwn);
  const own = only.length > 0 ? only : root.allTests().filter(isOwn);

  // A supporting test cannot be asked for. It goes with, and after, a test that brings it along.
  /** @type {Map<string, Case>} */
  const bringers = new Map();
  for (const test of own) {
    for (const name of supportOf(config, projectOf(test))) {
      if (!bringers.has(name)) bringers.set(name, test);
    }
  }
  const brought = root.allTests().filter((test) => bringers.has(projectOf(test)));
  const bringing = new Set(bringers.values());
  for (const test of [...own, ...brought]) {
    const bringer = bringing.has(test) ? test : bringers.get(projectOf(test));
    describe(test, bringer, bringers.has(projectOf(test)));
  }
}

/** @param {Case} test @param {Case | undefined} bringer @param {boolean} last */
function describe(test, bringer, last) {
  const [project, file, ...blocks] = suitesOf(test);
  const path = file.location?.file ?? test.location.file;
  const key = `${project.title} ${path}`;
  const serial = serialSuiteOf(test);
  const place = escaped(relative(process.cwd(), path));
  declare({ key, path, project: project.title, again: [] });
  send("case", {
    key,
    name: [...blocks, test].flatMap(({ title }) => title || []).join(" > "),
    token: test.id,
    last,
    bonds: [bringer?.id ?? [], serial?.titlePath().join(" ") ?? []].flat(),
    again: [
      ...(project.title ? [`--project=${project.title}`] : []),
      `--grep=${escaped(test.title)}`,
      test.location.file === path ? `${place}:${test.location.line}` : place,
    ],
  });
  send("loaded", { key });
}

module.exports = { list, projectOf, serialSuiteOf };
