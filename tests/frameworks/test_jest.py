"""What is particular to Jest, and what the three JavaScript tools share."""

import json

import pytest
from support.frameworks.javascript import (
    FLAKE,
    JEST_WITH_SWC,
    Jest,
    copy_example,
    copy_public_suite,
    expect_the_bare_counts,
    once,
    packages,
)

slow = pytest.mark.slow


@pytest.fixture
def jest(project):
    return Jest(project)


def test_the_example_runs_through_npm(project):
    copy_example(project, "jest")
    run = project.run("--", "npm", "test").expect("passed", passed=3)
    assert run.events[0]["test"] == "tests/cart.test.js > a cart > costs nothing when empty"


@slow
@pytest.mark.parametrize("manager", ["npm", "yarn", "pnpm"])
def test_scripts_that_call_scripts_are_followed(jest, project, manager):
    project.env["PATH"] = f"{packages('older') / '.bin'}:{project.env['PATH']}"
    scripts = {"test": f"{manager} run unit", "unit": "NODE_OPTIONS=--no-warnings jest --bail"}
    project.write("package.json", json.dumps({"scripts": scripts}))
    files = {"a": f"{FLAKE} test('bad', () => expect(1).toBe(2)); test('never', () => {{}});"}
    run = jest.run_files(files, command=f"{manager} test")
    run.expect("failed", passed=1, flaky=1, failed=1, missing=1)
    again = project.shell(run.reproduce)
    assert "1 failed, 2 skipped" in again.stderr + again.stdout


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("npx jest && echo done", "must end with it"),
        ("npx jest a; npx jest b", "more than once"),
        ("true", "must pass its arguments on"),
        pytest.param("npx jest --shard=1/2", "--shard", marks=slow),
        ("npx jest --listTests", "only lists"),
        pytest.param("npx jest --collectTests", "only lists", marks=slow),
        pytest.param("npx jest --watchAll", "would watch", marks=slow),
    ],
)
def test_a_command_that_cannot_be_served_is_told_why(jest, command, said):
    run = jest.run_files({"a": FLAKE}, command=command, framework="jest")
    assert run.record["verdict"] == "incomplete"
    assert said in run.errors


@slow
@pytest.mark.parametrize("installed", ["current", "older"])
def test_projects_setup_files_and_filters_stay_in_force(project, installed):
    jest = Jest(project, installed)
    projects = [{"displayName": name, "setupFilesAfterEnv": ["./setup.js"]} for name in "xy"]
    project.write("jest.config.js", f"module.exports = {json.dumps({'projects': projects})};")
    project.write("setup.js", "globalThis.ready = true; jest.retryTimes(2);")
    text = """
        let calls = 0;
        test("kept: again", () => expect(++calls).toBe(2));
        test.concurrent.each([1, 2])("kept %i", async () => expect(ready).toBe(true));
        test.todo("kept for later");
        test("left out", () => expect(1).toBe(2));"""
    files = {"t/[id]/p": text, "other": "throw 1;"}
    run = jest.run_files(files, "-t kept -w 2 p.test.js", shards=2)
    run.expect("passed", passed=6, flaky=2, skipped=4)
    assert run.attempts("[y] t/[id]/p.test.js > kept: again") == [(1, "passed", None, None)]


@slow
def test_a_block_that_jest_retries_whole_is_a_flake(jest):
    text = f"""describe("d", () => {{
        jest.retryTimes(1, {{ entireDescribe: true }}); test("good", () => {{}}); {FLAKE} }});"""
    jest.run_files({"a": text}, retries=0).expect("passed", passed=2, flaky=1)


@slow
@pytest.mark.parametrize(
    "text",
    [
        "afterAll(() => { throw new Error('no'); }); test('a', () => {});",
        "afterAll(() => process.exit(1)); test('a', () => {});",
        "",
    ],
)
def test_a_flake_hides_no_failure_outside_the_tests(jest, text):
    run = jest.run_files({"a": FLAKE, "b": text}, shards=1)
    assert run.record["verdict"] == "failed"
    assert "b.test.js" in run.errors or "outside any test" in run.errors


@slow
def test_names_that_change_and_mocked_files_do_no_harm(jest):
    text = """
        jest.useFakeTimers();
        jest.spyOn(require("fs"), "writeSync").mockImplementation(() => 0);
        afterAll(() => jest.restoreAllMocks());
        test(`at ${Math.random()}`, () => {});
        test("half \\ud800 a pair", () => {});"""
    run = jest.run_files({"a": text}, shards=1).expect("passed", passed=2)
    assert "differ in each process" in run.summary


@slow
def test_a_test_that_the_listing_lacked_is_no_pass(jest):
    text = f"test('a', () => {{}}); if (!{once('listed')}) test('b', () => {{}});"
    run = jest.run_files({"a": text}, shards=1)
    assert run.record["verdict"] == "incomplete"
    assert "now has 2" in run.errors


@slow
def test_a_large_suite_loads_each_file_once(jest, project):
    note = "require('fs').appendFileSync('loaded', `${__filename}\\n`);"
    files = {f"f{n}": f"{note} test('t', () => {{}}); test('t', () => {{}});" for n in range(100)}
    project.write("package.json", json.dumps({"jest": {"transform": {}}}))
    run = jest.run_files(files | {"flaky": FLAKE}, shards=2).expect("passed", passed=201, flaky=1)
    assert len(project.lines("loaded")) == 100
    assert run.attempts("flaky.test.js > flake")[-1] == (2, "passed", None, "test")


@slow
def test_the_suite_chooses_how_many_files_are_worth_loading(jest, project):
    text = "require('fs').appendFileSync('loaded', 'once\\n'); test('t', () => {});"
    files = {f"f{n}": text for n in range(21)}
    for settings, loads in [({}, 42), ({"ASSAY_FILES_TO_LOAD": "0"}, 21)]:
        project.write("loaded", "")
        run = jest.run_files(files, shards=1, env=settings).expect("passed", passed=21)
        assert len(project.lines("loaded")) == loads
        assert ("ASSAY_FILES_TO_LOAD=0" in run.summary) == (not settings)
    run = jest.run_files(files, shards=1, env={"ASSAY_FILES_TO_LOAD": "none"})
    assert "must be a number of files" in run.expect("incomplete").errors


def note_each_start_and_end(project, **settings):
    for hook in ("globalSetup", "globalTeardown"):
        note = f"require('fs').appendFileSync('hooks', '{hook}\\n')"
        project.write(f"{hook}.js", f"module.exports = () => {note};")
        settings[hook] = f"./{hook}.js"
    project.write("package.json", json.dumps({"jest": {"transform": {}} | settings}))


@slow
@pytest.mark.parametrize("installed", ["current", "older"])
@pytest.mark.parametrize(("options", "processes"), [("-w 2", 1), ("-i", 2), ("-w 2 --bail", 2)])
def test_a_large_suite_starts_few_processes_and_tears_each_down(
    project, installed, options, processes
):
    jest = Jest(project, installed)
    note_each_start_and_end(project)
    files = {f"f{n}": "test('t', () => {});" for n in range(101)}
    jest.run_files(files, options, shards=2).expect("passed", passed=101)
    hooks = project.lines("hooks")
    assert hooks.count("globalSetup") == hooks.count("globalTeardown") == 2 * processes


@slow
@pytest.mark.parametrize(("limit", "processes"), [("2GB", 2), ("1MB", 6)])
def test_a_process_takes_files_until_its_memory_limit(jest, project, limit, processes):
    note_each_start_and_end(project, workerIdleMemoryLimit=limit)
    text = "test('t', () => require('fs').appendFileSync('pids', `${process.pid}\\n`));"
    jest.run_files({f"f{n}": text for n in range(6)}, shards=2).expect("passed", passed=6)
    assert len(set(project.lines("pids"))) == processes


@slow
@pytest.mark.plain_build
def test_comment_parsers_own_suite(project):
    copy_public_suite(project, "comment-parser", "src", "lib", "tests")
    project.write("package.json", json.dumps({"jest": JEST_WITH_SWC}))
    expect_the_bare_counts(project, "npx jest tests/unit", "--json", at_least=100)


@slow
def test_a_wrapper_that_starts_jest_twice_loses_no_suite(jest, project):
    threshold = {"collectCoverage": True, "coverageThreshold": {"global": {"lines": 100}}}
    for folder, settings in [("a", threshold), ("b", {"passWithNoTests": True})]:
        project.write(f"{folder}/package.json", json.dumps({"jest": settings}))
    project.write("a/one.js", "module.exports = () => {\n  return 1;\n};")
    project.write("a/a.test.js", "const one = require('./one'); test('good', () => void one());")
    project.write("b/b.test.js", "test('bad', () => { throw 1; });")
    loop = 'for p in a b; do (cd $p; ../node_modules/.bin/jest "$@"); done'
    project.write("both", f"#!/bin/sh\nset -e\n{loop}\n")
    project.suite(command="./both", framework="jest", shards=1)
    run = project.run()
    assert (run.record["verdict"], "more than once" in run.errors) == ("incomplete", True)


@slow
def test_a_leaked_timer_that_a_worker_would_hide_is_no_hang(jest):
    files = {"a": "setInterval(() => {}, 1e3); test('a', () => {});", "b": "test('b', () => {});"}
    jest.run_files(files, "--maxWorkers=2", timeout="2m").expect("passed", passed=2)
