"""What a file of Jest, Vitest or Playwright depends on, and what it does not."""

import json
import shutil
import socket
from dataclasses import dataclass, field

import pytest
from support.frameworks.javascript import link_packages
from support.program import lacking
from support.reuse import ReusingSuite

JEST = "node_modules/.bin/jest"
VITEST = "node_modules/.bin/vitest run"
PLAYWRIGHT = "node_modules/.bin/playwright test"
slow = pytest.mark.slow
each_version = pytest.mark.parametrize(
    "installed", ["current", pytest.param("older", marks=slow), pytest.param("oldest", marks=slow)]
)


@dataclass
class Case:
    """A test file that passes with `files`, and fails after `change`. None removes a file."""

    test: str
    change: dict
    files: dict = field(default_factory=dict)


def check(expression, before=""):
    return f"{before}\ntest('it', async () => expect({expression}).toBe(1));\n"


def apply(project, files):
    for name, text in files.items():
        if text is None:
            (project.folder / name).unlink()
        else:
            project.write(name, text)


def lay_out(project, command, files, installed="current", shards=1):
    link_packages(project.folder, installed)
    apply(project, {"package.json": "{}"} | files)
    return ReusingSuite(project, command, shards=shards)


def files_of(tests):
    return {test.partition(" > ")[0] for test in tests}


def ran(run):
    """The test files that were not reused."""
    return files_of(run.ran)


def failed(run):
    return files_of(event["test"] for event in run.events if event["outcome"] == "failed")


def expect_exactly(project, command, cases, bystanders, ending=".test.js", **layout):
    """Makes all changes at once. That the bystanders are reused shows that none hides another."""
    files = dict(bystanders)
    for name, case in cases.items():
        files |= case.files | {name + ending: case.test}
    suite = lay_out(project, command, files, **layout).prime()
    for case in cases.values():
        apply(project, case.change)
    run = suite.run()
    broken = {name + ending for name in cases}
    assert (ran(run), failed(run)) == (broken, broken), run


def expect_a_failure(project, command, case, **layout):
    """The plain command goes first, so that the tool's own caches are warm."""
    others = {"a.test.js": case.test, "b.test.js": case.test}
    suite = lay_out(project, command, others | case.files, **layout)
    assert project.shell(command).returncode == 0
    suite.prime()
    apply(project, case.change)
    run = suite.run()
    assert run.code == 1, run
    assert not run.reused, run


def cjs(value):
    return f"module.exports = {value};"


def esm(value):
    return f"export default {value};"


def package(name, main):
    return {
        f"node_modules/{name}/package.json": json.dumps({"name": name, "main": "index.js"}),
        f"node_modules/{name}/index.js": main,
    }


def snapshot_case(head):
    def holding(value):
        return {
            "__snapshots__/snapshot.test.js.snap": f"// {head}\n\nexports[`it 1`] = `{value}`;\n"
        }

    return Case("test('it', () => expect(1).toMatchSnapshot());", holding(2), holding(1))


READ = "Number(require('node:fs').readFileSync('{}', 'utf8'))".format
CHILD = "Number(require('node:child_process').execSync('sh child.sh'))"
COMMON_CASES = {
    "data": Case(check(READ("data.txt")), {"data.txt": "2"}, {"data.txt": "1"}),
    "child": Case(check(CHILD), {"child.sh": "echo 2"}, {"child.sh": "echo 1"}),
}


def jest_config(**settings):
    return {"jest.config.json": json.dumps({"transform": {}} | settings)}


JEST_CASES = COMMON_CASES | {
    "first": Case(
        check("require('./outer')"),
        {"inner.js": cjs(2)},
        {"outer.js": cjs("require('./inner')"), "inner.js": cjs(1)},
    ),
    "second": Case(check("require('./outer')"), {}),
    "shadowed": Case(check("require('./tax')"), {"tax.js": cjs(2)}, {"tax/index.js": cjs(1)}),
    "shadowed_too": Case(check("require('./tax')"), {}),
    "deleted": Case(check("require('./gone')"), {"gone.js": None}, {"gone.js": cjs(1)}),
    "redirected": Case(
        check("require('./lib')"),
        {"lib/package.json": None, "lib/index.js": cjs(2)},
        {"lib/package.json": '{"main": "old.js"}', "lib/old.js": cjs(1)},
    ),
    "mocked_and_deleted": Case(
        "test('it', () => { jest.doMock('./unused', () => 1); });",
        {"unused.js": None},
        {"unused.js": cjs(0)},
    ),
    "automatic": Case(
        check("Object.keys(require('./shape')).length", "jest.mock('./shape');"),
        {"shape.js": cjs("{ a() {}, b() {} }")},
        {"shape.js": cjs("{ a() {} }")},
    ),
    "manual": Case(
        check("require('./clock')", "jest.mock('./clock');"),
        {"__mocks__/clock.js": cjs(2)},
        {"clock.js": cjs(0), "__mocks__/clock.js": cjs(1)},
    ),
    "installed": Case(check("require('dep')"), package("dep", cjs(2)), package("dep", cjs(1))),
}
JEST_BYSTANDERS = {
    "own.js": cjs(1),
    # Jest runs the largest file first, and the smallest last.
    "large.test.js": check("require('./own')", "// " + "x" * 500),
    "small.test.js": "test('it', () => console.log(1));",
}


@each_version
def test_jest_runs_only_the_files_that_a_change_reaches(project, installed):
    guide = "jestjs.io/docs/snapshot-testing" if installed == "current" else "goo.gl/fbAQLP"
    cases = JEST_CASES | {"snapshot": snapshot_case(f"Jest Snapshot v1, https://{guide}")}
    expect_exactly(project, JEST, cases, JEST_BYSTANDERS | jest_config(), installed=installed)


@slow
def test_jest_is_as_precise_in_workers_and_with_babel(project):
    config = {"jest.config.json": '{"workerIdleMemoryLimit": "2GB"}'}
    expect_exactly(project, JEST, JEST_CASES, JEST_BYSTANDERS | config, shards=2)


@slow
def test_jest_is_as_precise_with_es_modules(project):
    def imports(path):
        return check("value", f"import value from '{path}';")

    cases = {
        "first": Case(imports("./value"), {"value.js": esm(2)}, {"value.js": esm(1)}),
        "second": Case(imports("./value"), {}),
        "shadowed": Case(imports("./tax"), {"tax.js": esm(2)}, {"tax/index.js": esm(1)}),
    }
    files = {"package.json": '{"type": "module"}', "own.js": esm(1), "a.test.js": imports("./own")}
    expect_exactly(project, f"NODE_OPTIONS=--experimental-vm-modules {JEST}", cases, files)


INLINES = f"""module.exports = () => ({{ visitor: {{ Identifier(path) {{
  if (path.node.name === "VALUE") path.replaceWithSourceString(String({READ("value.txt")}));
}} }} }});"""
REPLACES = """module.exports = () => ({ visitor: { StringLiteral(path) {
  if (path.node.value === "one") path.node.value = "two";
} } });"""
ENVIRONMENT = """
const { TestEnvironment } = require("jest-environment-node");
let known;
module.exports = class extends TestEnvironment {
  async setup() { await super.setup(); this.global.value = () => (known ??= VALUE); }
};"""
WITH_ENVIRONMENT = jest_config(testEnvironment="./environment.js")
JEST_SHARED_CASES = {
    "set-up file": Case(
        check("value"),
        {"setup.js": "globalThis.value = 2;"},
        jest_config(setupFiles=["./setup.js"]) | {"setup.js": "globalThis.value = 1;"},
    ),
    "configuration": Case(
        check("value"), jest_config(globals={"value": 2}), jest_config(globals={"value": 1})
    ),
    "global set-up": Case(
        check("Number(process.env.VALUE)"),
        {"value.txt": "2"},
        jest_config(globalSetup="./setup.js")
        | {"setup.js": cjs(f"() => {{ process.env.VALUE = {READ('value.txt')}; }}")}
        | {"value.txt": "1"},
    ),
    "new mock of a package": Case(
        check("require('dep')"),
        {"far/__mocks__/dep.js": cjs(2)},
        jest_config() | package("dep", cjs(1)),
    ),
    "package that a package imports": Case(
        check("require('dep')"),
        {f"node_modules/dep/{name}": text for name, text in package("inner", cjs(2)).items()},
        jest_config() | package("dep", cjs("require('inner')")) | package("inner", cjs(1)),
    ),
    "new .babelrc": Case(
        check("Number(require('./sub/word') === 'o' + 'ne')"),
        {"sub/.babelrc": '{"plugins": ["../plugin.js"]}'},
        {"plugin.js": REPLACES, "sub/word.js": cjs("'one'")},
    ),
    "file that a Babel plugin inlines": Case(
        check("require('./inlined')"),
        {"value.txt": "2"},
        {"plugin.js": INLINES, "value.txt": "1", "inlined.js": cjs("VALUE")}
        | {".babelrc": '{"plugins": ["./plugin.js"]}'},
    ),
    "file that a transformer remembers": Case(
        check("VALUE"),
        {"value.txt": "2"},
        jest_config(transform={r"test\.js$": "./transform.js"})
        | {"value.txt": "1"}
        | {
            "transform.js": f"""let known; exports.process = (code) =>
                ({{ code: code.replace("VALUE", (known ??= {READ("value.txt")})) }});"""
        },
    ),
    "module that an environment requires late": Case(
        check("value()"),
        {"late.js": cjs(2)},
        WITH_ENVIRONMENT
        | {"environment.js": ENVIRONMENT.replace("VALUE", "require('./late')"), "late.js": cjs(1)},
    ),
    "file that an environment remembers": Case(
        check("value()"),
        {"value.txt": "2"},
        WITH_ENVIRONMENT
        | {"environment.js": ENVIRONMENT.replace("VALUE", READ("value.txt")), "value.txt": "1"},
    ),
    "import that a resolver remembers": Case(
        check("require('./tax')"),
        {"tax.js": cjs(2)},
        jest_config(resolver="./resolver.js")
        | {"tax/index.js": cjs(1)}
        | {
            "resolver.js": """const known = {}; module.exports = (name, options) =>
                (known[options.basedir + name] ??= options.defaultResolver(name, options));"""
        },
    ),
}


@slow
@pytest.mark.parametrize("case", JEST_SHARED_CASES)
def test_jest_sees_what_its_files_share(project, case):
    expect_a_failure(project, JEST, JEST_SHARED_CASES[case])


@slow
def test_jest_sees_a_new_swcrc_past_its_cache(project):
    config = jest_config(transform={r"\.js$": "@swc/jest"})
    constant = {"jsc": {"transform": {"optimizer": {"globals": {"vars": {"VALUE": "2"}}}}}}
    files = config | {"sub/value.js": "globalThis.VALUE = 1; module.exports = VALUE;"}
    files["a.test.js"] = check("require('./sub/value')")
    suite = lay_out(project, JEST, files | {"b.test.js": check(1)}, installed="suites")
    project.shell(JEST)
    suite.prime()
    project.write("sub/.swcrc", json.dumps(constant))
    assert ran(suite.run()) == {"a.test.js"}


@slow
def test_ts_jest_depends_on_the_types_that_a_file_can_use(project):
    files = {
        "jest.config.json": '{"preset": "ts-jest"}',
        "tsconfig.json": '{"compilerOptions": {"strict": true, "types": [], "lib": ["es2020"]}}',
        "jest.d.ts": "declare function test(name: string, body: () => void): void;",
        "deep.ts": "export type Deep = number;",
        "price.ts": "import type { Deep } from './deep'; export type Price = Deep;",
        "a.test.ts": "import { Price } from './price'; test('it', () => { 1 satisfies Price; });",
        "b.test.ts": "export {}; test('it', () => {});",
    }
    suite = lay_out(project, JEST, files, installed="suites").prime()
    assert ran(suite.copy_to(f"{project.folder}-copy").run()) == set()
    apply(project, {"deep.ts": "export type Deep = string;", "new.ts": "export const x = 1;"})
    run = suite.run()
    assert ("a.test.ts" in run.errors, files_of(run.reused)) == (True, {"b.test.ts"}), run
    apply(project, {"deep.ts": files["deep.ts"], "clash.ts": "declare const test: number;"})
    run = suite.run()
    assert not run.reused, run


def vitest_config(vite="", **settings):
    test = json.dumps({"globals": True} | settings)
    head = "import { createRequire } from 'module'; const require = createRequire(import.meta.url);"
    return {"vitest.config.mjs": f"{head}\nexport default {{ test: {test}, {vite} }};"}


def imported(path, before=""):
    return check(f"(await import('{path}')).default", before)


VITEST_CASES = COMMON_CASES | {
    "first": Case(
        check("value", "import value from './outer';"),
        {"inner.ts": esm(2)},
        {"outer.ts": "export { default } from './inner';", "inner.ts": esm(1)},
    ),
    "second": Case(imported("./outer"), {}),
    "variable": Case(
        check("(await import(/* @vite-ignore */ name)).default", "const name = './lan' + 'g.js';"),
        {"lang.js": esm(2)},
        {"lang.js": esm(1)},
    ),
    "reset": Case(
        imported("./again", "afterAll(() => vi.resetModules());"),
        {"again.js": esm(2)},
        {"again.js": esm(1)},
    ),
    "repaired": Case(
        check("await import('./broken').then(() => 2, () => 1)"),
        {"broken.js": esm(1)},
        {"broken.js": "throw new Error();"},
    ),
    "deleted": Case(imported("./gone"), {"gone.js": None}, {"gone.js": esm(1)}),
    "raw": Case(
        check("Number(text)", "import text from './text.txt?raw';"),
        {"text.txt": "2"},
        {"text.txt": "1"},
    ),
    "json": Case(imported("./value.json"), {"value.json": "2"}, {"value.json": "1"}),
    "enumeration": Case(
        check("Kind.One", "import { Kind } from './kind';"),
        {"kind.ts": "export const enum Kind { One = 2 }"},
        {"kind.ts": "export const enum Kind { One = 1 }"},
    ),
    "automatic": Case(
        check("Object.keys(await import('./shape')).length", "vi.mock('./shape');"),
        {"shape.js": "export function a() {}; export function b() {}"},
        {"shape.js": "export function a() {}"},
    ),
    "new_mock": Case(
        imported("./clock", "vi.mock('./clock');"),
        {"__mocks__/clock.js": esm(2)},
        {"clock.js": esm(1), "__mocks__/other.js": ""},
    ),
    "snapshot": snapshot_case("Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"),
}
VITEST_BYSTANDERS = {
    "own.js": esm(1),
    "large.test.js": imported("./own", "// " + "x" * 500),
    "small.test.js": "test('it', () => {});",
}


def some_of(cases, *names):
    return {name: cases[name] for name in names}


def test_vitest_runs_only_the_files_that_a_change_reaches(project):
    cases = some_of(VITEST_CASES, "first", "second", "data")
    expect_exactly(project, VITEST, cases, VITEST_BYSTANDERS | vitest_config())


@slow
@pytest.mark.parametrize("installed", ["current", "older", "oldest"])
def test_vitest_sees_each_way_to_load_a_module(project, installed):
    files = VITEST_BYSTANDERS | vitest_config()
    expect_exactly(project, VITEST, VITEST_CASES, files, installed=installed, shards=2)


@slow
@pytest.mark.parametrize("installed", ["current", "older"])
def test_vitest_tells_its_threads_apart(project, installed):
    cases = some_of(VITEST_CASES, "first", "second", "data", "raw")
    files = VITEST_BYSTANDERS | vitest_config(pool="threads")
    expect_exactly(project, VITEST, cases, files, installed=installed, shards=2)


REMEMBERS = f"""plugins: [(() => {{ let known; return {{ name: "inline", transform: (code, id) =>
    id.endsWith(".test.js") ? code.replace("VALUE", (known ??= {READ("value.txt")})) : null
}}; }})()]"""
REMEMBERS_LATER = """plugins: [(() => { let known; return { name: "inline",
    async transform(code, id) {
      if (!id.endsWith(".test.js")) return null;
      known ??= require("node:fs").promises.readFile(`${process.cwd()}/value.js`, "utf8");
      return code.replace("VALUE", (await known).match(/\\d/)[0]);
} }; })()]"""
MEMO = {"memo.js": f"let known; export default () => (known ??= {READ('value.txt')});"}
VITEST_SHARED_CASES = {
    "set-up file": Case(
        check("value"),
        {"setup.js": "globalThis.value = 2;"},
        vitest_config(setupFiles=["./setup.js"]) | {"setup.js": "globalThis.value = 1;"},
    ),
    "module of the global set-up": Case(
        check("Number(process.env.VALUE)"),
        {"value.js": esm(2)},
        vitest_config(globalSetup=["./setup.js"])
        | {"setup.js": "import v from './value'; export default () => { process.env.VALUE = v; };"}
        | {"value.js": esm(1)},
    ),
    "new resolution in the configuration": Case(
        check("VALUE"),
        {"value.js": esm(2)},
        {"value/index.js": esm(1)}
        | {
            "vitest.config.mjs": """import value from './value';
                export default { test: { globals: true }, define: { VALUE: value } };"""
        },
    ),
    "new .env": Case(
        check("Number(import.meta.env.VITE_VALUE ?? 1)"), {".env": "VITE_VALUE=2"}, vitest_config()
    ),
    "new tsconfig.json": Case(
        imported("./sub/fields"),
        {"sub/tsconfig.json": '{"compilerOptions": {"useDefineForClassFields": false}}'},
        vitest_config()
        | {"sub/fields.ts": "class A { x: number; } export default Object.keys(new A()).length;"}
        | {"tsconfig.json": '{"compilerOptions": {"useDefineForClassFields": true}}'},
    ),
    "new resolution": Case(
        imported("./tax"), {"tax.ts": esm(2)}, vitest_config() | {"tax/index.ts": esm(1)}
    ),
    "glob": Case(
        check("Object.keys((await import('./all')).default).length"),
        {"pages/two.js": ""},
        vitest_config() | {"all.js": esm("import.meta.glob('./pages/*.js')"), "pages/one.js": ""},
    ),
    "style sheet": Case(
        check("Number(css.includes('red'))", "import css from './outer.css?inline';"),
        {"inner.css": "a { color: blue }"},
        vitest_config(css=True)
        | {"outer.css": "@import './inner.css';", "inner.css": "a { color: red }"},
    ),
    "installed package": Case(
        imported("dep"), package("dep", cjs(2)), vitest_config() | package("dep", cjs(1))
    ),
    "file that a plugin remembers": Case(
        check("VALUE"), {"value.txt": "2"}, vitest_config(REMEMBERS) | {"value.txt": "1"}
    ),
    "module that a plugin remembers, with threads": Case(
        check("VALUE"),
        {"value.js": esm(2)},
        vitest_config(REMEMBERS_LATER, pool="threads")
        | {"value.js": esm(1), "a.test.js": check("VALUE", "import './value';")},
    ),
    "module of an environment": Case(
        check("value"),
        {"value.js": esm(2)},
        vitest_config(environment="./environment.js")
        | {"value.js": esm(1)}
        | {
            "environment.js": """import value from './value'; export default {
              name: 'own', viteEnvironment: 'ssr', transformMode: 'ssr',
              setup(global) { global.value = value; return { teardown() {} }; } };"""
        },
    ),
} | {
    f"memo in {pool}": Case(
        check("value()", "import value from './memo';"),
        {"value.txt": "2"},
        vitest_config(pool=pool, isolate=pool.startswith("vm")) | MEMO | {"value.txt": "1"},
    )
    for pool in ("forks", "threads", "vmForks", "vmThreads")
}


@slow
@pytest.mark.parametrize("installed", ["current", "older"])
@pytest.mark.parametrize("case", VITEST_SHARED_CASES)
def test_vitest_sees_what_its_files_share(project, case, installed):
    expect_a_failure(project, VITEST, VITEST_SHARED_CASES[case], installed=installed)


@slow
def test_a_type_test_depends_on_what_the_checker_reads(project):
    files = vitest_config(typecheck={"enabled": True}) | {
        "tsconfig.json": '{"compilerOptions": {"skipLibCheck": true, "module": "preserve"}}',
        "price.ts": "export type Price = number;",
        "a.test-d.ts": """import { expectTypeOf, test } from 'vitest';
            import type { Price } from './price';
            test('it', () => { expectTypeOf<Price>().toEqualTypeOf<number>(); });""",
        "b.test.js": check(1),
    }
    suite = lay_out(project, f"PATH=$PWD/node_modules/.bin:$PATH {VITEST}", files).prime()
    project.write("price.ts", "export type Price = string;")
    assert failed(suite.run()) == {"a.test-d.ts"}


def coverage_of(project):
    """Without the hash of each file, which covers the folder in which it was instrumented."""
    report = json.loads((project.folder / "coverage/coverage-final.json").read_text())
    return {path: covered | {"hash": ""} for path, covered in report.items()}


LIBRARY = "function f(x) {\n  if (x) {\n    return 1;\n  }\n  return 0;\n}\n"


@slow
@pytest.mark.parametrize(
    ("command", "installed"),
    [
        (f"{JEST} --coverage --coverageReporters=json --collectCoverageFrom='lib/*'", "current"),
        (f"{JEST} --coverage --coverageReporters=json --coverageProvider=v8", "current"),
        (f"{VITEST} --coverage --coverage.reporter=json --coverage.include='lib/*'", "current"),
        (f"{VITEST} --coverage --coverage.reporter=json --coverage.provider=istanbul", "older"),
    ],
)
def test_coverage_is_whole_after_an_edit_and_in_another_folder(project, command, installed):
    is_jest = command.startswith(JEST)
    files = {} if is_jest else vitest_config()
    for name in ("a", "b", "shared", "unused"):
        files[f"lib/{name}.js"] = LIBRARY + (cjs if is_jest else esm)("f")
    load = "require('./lib/{}')".format if is_jest else "(await import('./lib/{}')).default".format
    files["a.test.js"] = check(f"{load('a')}(1) + {load('shared')}(0)")
    files["b.test.js"] = check(f"{load('b')}(0) + {load('shared')}(1)")
    suite = lay_out(project, command, files, installed=installed).prime()
    suite = suite.copy_to(f"{project.folder}-in-another-place")
    project = suite.project
    project.write("lib/a.js", "\n\n" + files["lib/a.js"])
    assert ran(suite.run()) == {"a.test.js"}
    with_reuse = coverage_of(project)
    assert project.shell(command).returncode == 0
    assert with_reuse == coverage_of(project)


def playwright_test(body, fixtures=""):
    return f"""const {{ expect, test }} = require("@playwright/test");
        test("it", async ({{ {fixtures} }}) => {{ {body} }});"""


@slow
@pytest.mark.parametrize("installed", ["current", "older"])
def test_playwright_reuses_an_unchanged_folder_and_reports_it(project, installed):
    attaches = "require('fs').writeFileSync(test.info().outputPath('note.txt'), 'kept');"
    files = {
        "a.test.js": playwright_test(f"expect({READ('value.txt')}).toBe(1);"),
        "b.test.js": playwright_test(attaches),
        "value.txt": "1",
        "playwright.config.js": cjs("{ reporter: [['json', { outputFile: 'report.json' }]] }"),
    }
    suite = lay_out(project, PLAYWRIGHT, files, installed=installed).prime()
    assert json.loads((project.folder / "report.json").read_text())["stats"]["expected"] == 2
    assert [path.read_text() for path in project.folder.glob("test-results/*/*.txt")] == ["kept"]
    project.write("value.txt", "2")
    assert failed(suite.run()) == {"a.test.js"}


@slow
def test_playwright_reuses_a_browser_test_unless_it_reaches_a_server(project):
    browser = shutil.which("chromium") or lacking("chromium")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    config = {
        "timeout": 120_000,
        # Debian's script for the browser lists the top folder, to expand the star above.
        "outputDir": "out/results",
        "use": {"launchOptions": {"executablePath": browser, "args": [offline]}},
        "webServer": {"command": "node server.js", "url": url},
    }
    shows = "expect(await page.textContent('p')).toBe('1');"
    files = {
        "playwright.config.js": cjs(json.dumps(config)),
        "server.js": f"""require("http").createServer((_, response) =>
            response.end("<!doctype html><p>1")).listen({port}, "127.0.0.1");""",
        "page.html": "<p>1",
        "out/kept": "",
        "a.test.js": playwright_test(
            f"await page.goto(`file://${{__dirname}}/page.html`); {shows}", "page"
        ),
        "b.test.js": playwright_test(f"await page.goto('{url}'); {shows}", "page"),
    }
    suite = lay_out(project, PLAYWRIGHT, files, shards=2)
    suite.run().expect("passed", passed=2)
    run = suite.run()
    assert ran(run) == {"b.test.js"}, run
    project.write("page.html", "<p>2")
    assert failed(suite.run()) == {"a.test.js"}
