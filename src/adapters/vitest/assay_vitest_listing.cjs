// Turns the files that Vitest has selected into a listing, with the order and limits they ask for.
"use strict";

const { existsSync } = require("node:fs");
const { availableParallelism } = require("node:os");
const { dirname, join, relative } = require("node:path");
const { shellWords } = require("../javascript/assay_describe.cjs");
const { fileKey } = require("./assay_vitest_tasks.cjs");

const OWN_SEQUENCERS = ["BaseSequencer", "RandomSequencer"];
const WORKER_START_MS = 200;

/**
 * @typedef {import("./assay_vitest_entry.cjs").Vitest} Vitest
 * @typedef {any} Specification A file in a project.
 *
 * @typedef {object} Unit
 * @property {number} unit
 * @property {string} id
 * @property {string} file From the suite's folder.
 * @property {string[]} select
 * @property {string} key
 * @property {Specification} specification
 * @property {boolean} isTypeTest
 * @property {number} group Lower groups end before higher ones begin.
 * @property {Limit} limit
 *
 * @typedef {{workers?: number, setting?: string}} Limit On the files that may run at once.
 */

/** @param {Vitest} vitest */
const majorOf = (vitest) => parseInt(vitest.version);

/** From version 5, files reach the pool sharded and sorted. @param {Vitest} vitest */
const sortsInPool = (vitest) => majorOf(vitest) < 5;

/** How `poolOptions` calls a pool's workers, before version 4. @param {string} pool */
const workerWord = (pool) => (/threads/i.test(pool) ? "Thread" : "Fork");

/** @param {Specification} specification */
const groupOf = ({ project }) => project.config.sequence.groupOrder ?? 0;

/** @param {Vitest} vitest @param {Specification} specification @returns {Limit} */
function limitOf(vitest, { project, pool }) {
  const [root, own] = [vitest.config, project.config];
  const word = workerWord(pool);
  if (own.poolOptions?.[pool]?.[`single${word}`]) return { workers: 1, setting: `single${word}` };
  const most = root.poolOptions?.[pool]?.[`max${word}s`];
  const config = majorOf(vitest) >= 4 && own.maxWorkers ? own : root;
  if (config.fileParallelism === false) return { workers: 1, setting: "fileParallelism: false" };
  if (majorOf(vitest) < 4 && most) return { workers: most, setting: `max${word}s: ${most}` };
  return { workers: config.maxWorkers || undefined, setting: `maxWorkers: ${config.maxWorkers}` };
}

/** Whether the files are sorted by code of the user's. @param {Function} Sequencer */
function sortsByItself(Sequencer) {
  let owner = Sequencer.prototype;
  while (owner && !Object.hasOwn(owner, "sort")) owner = Object.getPrototypeOf(owner);
  return !OWN_SEQUENCERS.includes(owner?.constructor.name);
}

/**
 * Applies `--shard` and the sequencer, as the pool would. Before version 4, it does so for each
 * kind of worker apart.
 * @param {Vitest} vitest @param {any} Sequencer @param {Specification[]} all
 */
async function selectAndSort(vitest, Sequencer, all) {
  if (!sortsInPool(vitest)) return all;
  const { shard, passWithNoTests } = vitest.config;
  const sequencer = new Sequencer(vitest);
  const kindOf = (/** @type {Specification} */ one) =>
    majorOf(vitest) < 4 ? `${groupOf(one)} ${one.pool}` : "";
  const sorted = [];
  for (const kind of new Set(all.map(kindOf))) {
    const some = all.filter((one) => kindOf(one) === kind);
    if (shard?.count > some.length && !passWithNoTests && majorOf(vitest) >= 3) {
      throw new Error(`--shard asks for ${shard.count} parts of ${some.length} test files`);
    }
    sorted.push(await sequencer.sort(shard ? await sequencer.shard(some) : some));
  }
  return sorted.flat();
}

/** @param {Vitest} vitest @param {Specification[]} specifications @param {string} folder */
function unitsOf(vitest, specifications, folder) {
  const keyOf = (/** @type {Specification} */ { project, moduleId, pool }) =>
    fileKey(project.config.name, moduleId, pool === "typescript");
  const keys = new Set(specifications.map(keyOf));
  return specifications.map((specification, unit) => {
    const { project, moduleId, pool } = specification;
    const isTypeTest = pool === "typescript";
    const runsToo = isTypeTest && keys.has(fileKey(project.config.name, moduleId));
    const label = [project.config.name, runsToo && "typecheck"].filter(Boolean).join(" ");
    const file = relative(folder, moduleId);
    const path = relative(process.cwd(), moduleId);
    return {
      unit,
      id: label ? `[${label}] ${file}` : file,
      file,
      select: [path.startsWith("../") ? path : `./${path}`],
      key: keyOf(specification),
      specification,
      isTypeTest,
      group: groupOf(specification),
      limit: limitOf(vitest, specification),
    };
  });
}

/** The words that start this Vitest from the current folder. @param {string} program */
function launcher(program) {
  for (let folder = process.cwd(); folder !== "/"; folder = dirname(folder)) {
    if (existsSync(join(folder, "node_modules/.bin/vitest"))) return ["npx", "vitest"];
  }
  return ["node", relative(process.cwd(), program)];
}

/**
 * This process's command without its choice of files, to run from the suite's folder.
 * @param {string} program @param {string[]} filters @param {string} folder
 */
function reproduceCommand(program, filters, folder) {
  const chosen = new Set(filters.map((filter) => join(filter)));
  const given = process.argv.slice(2);
  const options = given.filter((word, index) => {
    const isVerb = index === 0 && ["run", "watch", "dev", "related"].includes(word);
    const isShard = /^--shard(=|$)/.test(word) || given[index - 1] === "--shard";
    return !isVerb && !isShard && word !== "--" && !chosen.has(join(word));
  });
  // An option such as --coverage would take a file that followed it for its value.
  const words = [
    ...launcher(program),
    "run",
    ...options.filter((word) => word !== "--run"),
    "--run",
  ];
  const place = relative(folder, process.cwd());
  return `${place ? `cd ${shellWords([place])} && ` : ""}${shellWords(words)}`;
}

/**
 * What must stay on one machine. One run of the type checker covers a project's type tests. Under
 * `auto`, groups that follow each other and projects that run serially stay together too.
 * @param {Unit} unit @param {{groups: boolean, serial: boolean}} binds
 */
function bondsOf({ specification, isTypeTest, limit }, binds) {
  const { name } = specification.project.config;
  const bonds = binds.groups ? ["groupOrder"] : [];
  if (isTypeTest) bonds.push(`typecheck ${name}`);
  else if (binds.serial && limit.workers === 1) bonds.push("serial");
  return bonds;
}

/**
 * The fields of `list`, less `reproduce`.
 * @param {Unit[]} units @param {boolean} ownOrder Whether the user's sequencer sorted them.
 * @param {import("../javascript/assay_client.cjs").Started} started
 */
function describeListing(units, ownOrder, { sharing, shards }) {
  const running = units.filter((unit) => !unit.isTypeTest);
  // An order, or a set-up that prepares a database for each worker, counts on Vitest's own number.
  const setsUp = !sharing && running.some(hasGlobalSetup);
  const counting = (ownOrder && "a sequencer of its own") || (setsUp && "a globalSetup");
  const usual = counting ? Math.max(availableParallelism() - 1, 1) : Infinity;
  const most = running.reduce((best, { limit }) => Math.max(best, limit.workers ?? usual), 0);
  const setting = running[0]?.limit.workers
    ? running[0].limit.setting
    : `${counting}, and one worker on this machine`;
  // Files that share a worker stay in one batch, since the next batch would get a new worker.
  const ordered =
    ownOrder ||
    running.some((unit) => !isIsolated(unit) || /^single/.test(unit.limit.setting ?? ""));
  const careful = sharing && shards === null;
  const binds = {
    groups: careful && new Set(running.map((unit) => unit.group)).size > 1,
    serial: careful && most > 1,
  };
  return {
    units: units.map((unit) => {
      const { id, file, select } = unit;
      return { id, file, select, bonds: bondsOf(unit, binds) };
    }),
    takes: "pool",
    workerStartMs: running.every(isIsolated) ? 0 : WORKER_START_MS,
    ...(most === 1 && { serial: `Vitest has ${setting}`, ordered }),
    ...(most > 1 && most < Infinity && { workers: most }),
  };
}

/** @param {Unit} unit */
function hasGlobalSetup({ specification: { project } }) {
  return [project, project.vitest].some(({ config }) => config.globalSetup?.length > 0);
}

/** Whether each file gets a new worker anyway. @param {Unit} unit */
function isIsolated({ specification: { project, pool } }) {
  const { poolOptions, isolate } = project.config;
  return !pool.startsWith("vm") && (poolOptions?.[pool]?.isolate ?? isolate);
}

/** Whether a file runs in a thread that runs no other. @param {Unit} unit */
function hasOwnThread(unit) {
  const { pool, project } = unit.specification;
  return (
    pool === "threads" && isIsolated(unit) && !project.config.poolOptions?.threads?.singleThread
  );
}

module.exports = {
  describeListing,
  hasOwnThread,
  isIsolated,
  majorOf,
  reproduceCommand,
  selectAndSort,
  sortsByItself,
  sortsInPool,
  unitsOf,
  workerWord,
};
