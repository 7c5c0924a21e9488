// Finds the inputs of ts-jest's type check. It reads the whole project at once, but a module's
// check depends only on what that imports, and on the files that declare something for all.
"use strict";

const { createHash } = require("node:crypto");
const { createRequire } = require("node:module");
const { dirname, join, resolve } = require("node:path");
const trace = require("../javascript/assay_trace.cjs");

const { isInstalled, keeping, markAll, muted, wrapMethod } = trace;
const TS_JEST = /\/ts-jest\/dist\/(legacy\/)?index\.js$/;
const DECLARES_FOR_ALL = /\bdeclare\s+(global|module)\b|\/\/\/\s*<reference|\bexport\s+as\s+name/;
const IS_MODULE = /^(import\s[^(]|export\s)/m;

/**
 * @typedef {import("@jest/types").Config.ProjectConfig} Config
 * @typedef {{imports: string[], marks: string[], isGlobal: boolean, digest: string}} Node
 */

/** @param {string} text */
const digestOf = (text) => createHash("sha1").update(text).digest("hex");

/** The imports between a project's files, those of types too, as TypeScript resolves them. */
class TypeGraph {
  /** @type {Map<string, Node>} */
  #nodes = new Map();
  /** @type {Map<string, {files: string[], marks: string[]}>} By folder and name. */
  #resolved = new Map();
  #ts;
  #options;
  #folder;

  /** @param {any} configSet ts-jest's settings. */
  constructor({ compilerModule, parsedTsConfig, rootDir }) {
    this.#ts = compilerModule;
    this.#options = parsedTsConfig.options;
    this.#folder = rootDir;
  }

  /** The packages of types that the project has without an import. @returns {string[]} */
  automaticTypes() {
    const from = join(this.#folder, "index.ts");
    const names = this.#ts.getAutomaticTypeDirectiveNames(this.#options, this.#ts.sys);
    return names.flatMap((/** @type {string} */ name) => this.#resolve(name, from, true).files);
  }

  /**
   * Returns the files that some files lead to, less those in `seen`, which gains them.
   * @param {string[]} files @param {Set<string>} seen @param {(file: string) => boolean} enters
   */
  reach(files, seen, enters = () => true) {
    const reached = [];
    for (let file, open = [...files]; (file = open.pop()); ) {
      if (seen.has(file)) continue;
      seen.add(file);
      reached.push(file);
      if (enters(file)) open.push(...this.node(file).imports);
    }
    return reached;
  }

  /** A digest of some files and their contents. @param {Iterable<string>} files */
  digest(files) {
    return digestOf(Array.from(files, (file) => this.node(file).digest).join());
  }

  /** @param {string} file @returns {Node} */
  node(file) {
    const known = this.#nodes.get(file);
    if (known) return known;
    const text = this.#ts.sys.readFile(file) ?? "";
    const found = this.#ts.preProcessFile(text, true, true);
    /** @param {{fileName: string}[]} references */
    const names = (references) => references.map(({ fileName }) => fileName);
    // A tag of JSX imports its types, and so does a helper of the compiler.
    const implied = file.endsWith("x")
      ? [`${this.#options.jsxImportSource ?? "react"}/jsx-runtime`]
      : [];
    if (this.#options.importHelpers) implied.push("tslib");
    const resolved = [
      ...[...names(found.importedFiles), ...implied].map((name) =>
        this.#resolve(name, file, false),
      ),
      ...names(found.typeReferenceDirectives).map((name) => this.#resolve(name, file, true)),
    ];
    const referenced = names(found.referencedFiles).map((name) => resolve(dirname(file), name));
    const node = {
      imports: [...referenced, ...resolved.flatMap(({ files }) => files)],
      marks: [`read ${file}`, ...resolved.flatMap(({ marks }) => marks)],
      digest: digestOf(`${file}\n${text}`),
      isGlobal: DECLARES_FOR_ALL.test(text) || !(IS_MODULE.test(text) || file.endsWith(".json")),
    };
    this.#nodes.set(file, node);
    return node;
  }

  /** @param {string} name @param {string} from @param {boolean} isPackageOfTypes */
  #resolve(name, from, isPackageOfTypes) {
    const key = `${isPackageOfTypes} ${dirname(from)} ${name}`;
    const known = this.#resolved.get(key);
    if (known) return known;
    const ts = this.#ts;
    /** @type {Set<string>} */
    const marks = new Set();
    /** @param {string} kind @param {(path: string) => unknown} look */
    const noting = (kind, look) => (/** @type {string} */ path) => {
      marks.add(`${kind} ${resolve(path)}`);
      return look(path);
    };
    const host = {
      ...ts.sys,
      fileExists: noting("probe", ts.sys.fileExists),
      directoryExists: noting("probe", ts.sys.directoryExists),
      readFile: noting("read", ts.sys.readFile),
    };
    // ts-jest replaces the kind of module, and so may resolve a name as either kind does.
    const older = { ...this.#options, moduleResolution: ts.ModuleResolutionKind.NodeJs };
    const files = [this.#options, older].flatMap((options) => {
      const target = isPackageOfTypes
        ? ts.resolveTypeReferenceDirective(name, from, options, host).resolvedTypeReferenceDirective
        : ts.resolveModuleName(name, from, options, host).resolvedModule;
      return target?.resolvedFileName ?? [];
    });
    const resolved = { files, marks: [...marks] };
    this.#resolved.set(key, resolved);
    return resolved;
  }
}

/**
 * @typedef {object} Project
 * @property {any} configSet ts-jest's settings.
 * @property {TypeGraph} graph
 * @property {boolean} isPlain It runs no code whose reads are unknown.
 * @property {Map<string, string>} digests Of what each module's check depends on.
 * @property {Set<string>} [global] The files that all of its modules depend on, once declared.
 */

/** @type {Map<string, Project | undefined>} */
const projects = new Map();

/**
 * Returns nothing unless the transformer is ts-jest, with settings that it accepts.
 * @param {any} transformer @param {string} path @param {Config} config
 */
function projectOf(transformer, path, config) {
  if (!TS_JEST.test(path) || !transformer._createConfigSet) return undefined;
  const options = { ...Object(config.globals)["ts-jest"], ...transformer.transformerOptions };
  const key = JSON.stringify([config.id, options]);
  if (projects.has(key)) return projects.get(key);
  if (projects.size === 0) {
    // The project's list of files is no input, since `typeRootsOf` runs again each time.
    wrapMethod(createRequire(path)("typescript").sys, "readDirectory", muted);
  }
  const globals = { ...config.globals, "ts-jest": options };
  const isPlain = !options.astTransformers && !options.babelConfig && !process.env.TS_JEST_HOOKS;
  /** @type {Project | undefined} */
  let project;
  try {
    const configSet = keeping.around(() => transformer._createConfigSet({ ...config, globals }));
    project = { configSet, graph: new TypeGraph(configSet), isPlain, digests: new Map() };
  } catch {
    // Each file reports that.
  }
  projects.set(key, project);
  return project;
}

/**
 * Returns the files whose declarations any module of a project can use without an import.
 * @param {string} core @param {Config} config @returns {Promise<string[]>}
 */
async function typeRootsOf(core, config) {
  const roots = [];
  for (const [, path, options] of config.transform.filter(([, by]) => TS_JEST.test(by))) {
    const loaded = createRequire(core)(path);
    const transformer = await (loaded.default ?? loaded).createTransformer(options);
    const project = projectOf(transformer, path, config);
    if (!project || project.configSet.isolatedModules) continue;
    const { configSet, graph } = project;
    /** @type {string[]} */
    const files = configSet.parsedTsConfig.fileNames;
    const find = () => {
      const own = files.filter((file) => !configSet.isTestFile(file));
      const reached = graph.reach(own, new Set(), (file) => !isInstalled(file));
      const global = reached.filter((file) => isInstalled(file) || graph.node(file).isGlobal);
      return [...global, ...graph.automaticTypes()];
    };
    roots.push(...muted(find));
  }
  return [...new Set(roots)].sort();
}

/**
 * Leaves out what ts-jest reads for its type check, and returns the function that declares one
 * module's part of that. Returns nothing for another transformer.
 * @param {any} transformer @param {string} path @param {Config} config
 * @param {Record<string, string[]>} typeRoots By the project's id.
 * @returns {import("./assay_jest_transformers.cjs").Vouch | undefined}
 */
function followTsJest(transformer, path, config, typeRoots) {
  const project = projectOf(transformer, path, config);
  if (!project?.isPlain) return undefined;
  if (project.configSet.isolatedModules) return () => true;
  for (const name of ["getCacheKey", "getCacheKeyAsync", "process", "processAsync"]) {
    wrapMethod(transformer, name, muted);
  }
  const { graph } = project;
  /** @param {string[]} files @param {Set<string>} seen */
  const declare = (files, seen) => {
    const reached = muted(() => graph.reach(files, seen));
    markAll([...new Set(reached.flatMap((file) => graph.node(file).marks))]);
    return seen;
  };
  // Jest makes the transformer again for each test file.
  /** @type {Set<string> | undefined} */
  let seen;
  return (file) => {
    const roots = typeRoots[config.id];
    if (roots) project.global ??= keeping.around(() => declare(roots, new Set()));
    declare([file], (seen ??= new Set(project.global)));
    // The global types are not known yet for a global set-up, which runs again each time.
    if (!project.global) return true;
    // ts-jest's own key leaves out indirect imports, so a check that would fail could pass.
    const { digests, global } = project;
    if (!digests.has("")) digests.set("", graph.digest(global));
    if (!digests.has(file)) {
      const used = graph.reach([file], new Set(), (one) => !global.has(one));
      digests.set(file, digestOf(digests.get("") + graph.digest(used)));
    }
    return String(digests.get(file));
  };
}

module.exports = { followTsJest, typeRootsOf };
