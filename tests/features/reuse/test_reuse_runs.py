"""What a run stores for reuse, which runs may use it, and what they say of it."""

import sqlite3
import time
from contextlib import closing

import pytest
from support.program import GIT
from support.reuse import ReusingSuite, listed_tests
from support.shop import SUBJECT


def names(tests):
    return {test.partition("::")[0] for test in tests}


def test_results_are_kept_by_content_so_a_revert_runs_nothing(project):
    suite = listed_tests(project, "a").prime()
    first = project.ask("runs", "list")[-1]["runId"]
    project.write("tests/a", "true # edited")
    assert suite.run().ran
    project.write("tests/a", "true")
    run = suite.run().expect("passed", passed=1, reused=1)
    assert [event["reusedFrom"] for event in run.events] == [first]
    assert run.record["reuse"]["from"] == {first: 1}
    assert "partial" not in run.record
    assert f"1 of 1 test reused from {first}" in run.summary


def test_only_what_a_change_reaches_runs_and_the_explanation_says_why(project):
    suite = listed_tests(project, "a", "b", "c", shards=3).prime()
    project.write("tests/b", "true # edited")
    run = suite.run().expect("passed", passed=3, reused=2)
    assert names(run.ran) == {"b"}
    assert "1 file because tests/b changed" in run.summary
    (explanation,) = project.ask("runs", "explain")
    account = explanation["reuse"]
    assert (account["reusedTests"], account["savedMs"], account["filesRun"]) == (2, 2000, 1)
    assert [(one["kind"], one["why"], one["files"]) for one in account["reasons"]] == [
        ("changed", "tests/b changed", ["b"])
    ]
    assert "because tests/b changed:\n    b\n" in project.assay("runs", "explain").stdout


def test_a_failure_and_a_flake_are_never_stored(project):
    suite = listed_tests(project, "a", "b", "c", shards=3)
    project.write("tests/b", "false")
    project.write("tests/c", "test -e __pycache__ || ! mkdir __pycache__")
    suite.run().expect("failed", passed=2, flaky=1, failed=1)
    run = suite.run().expect("failed", passed=2, failed=1, reused=1)
    assert names(run.reused) == {"a"}
    assert "likely not" not in run.summary


def test_nothing_of_a_run_with_a_suite_error_is_stored(project):
    suite = listed_tests(project, "a", "b", shards=2)
    project.write("tests/b", 'echo 7 >"$TEST_TMPDIR/code"')
    assert suite.run().errors
    assert not suite.run().reused


@pytest.mark.parametrize(
    "flags",
    [
        ["--no-reuse"],
        ["--urgency", "nightly"],
        ["--urgency", "release"],
        ["--urgency", "premerge", "--release", "1.0", "--subject", SUBJECT],
    ],
)
def test_some_runs_run_every_test(project, flags):
    suite = listed_tests(project, "a").prime()
    suite.run(*flags).expect("passed", passed=1)


def test_the_flag_turns_it_on_and_keeps_the_suites_settings(project):
    suite = listed_tests(project, "a", reuse={"enabled": False, "ignoreEnv": "NOISE"})
    suite.run("--reuse")
    project.env["NOISE"] = "1"
    suite.run().expect("passed", passed=1)
    suite.run("--reuse").expect("passed", passed=1, reused=1)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("maybe", "assay.yaml:1: reuse: "),
        ("{audit: 0.5}", "is not a share from 0% to 100%, such as 2%"),
        ("{audit: 101%}", "is not a share from 0% to 100%"),
        ("{maxage: 1d}", "maxAge"),
        ("{ignoreEnv: [A B]}", "a variable's name"),
    ],
)
def test_a_bad_setting_is_refused(project, setting, said):
    project.write("assay.yaml", f"suites: {{unit: {{command: 'true', reuse: {setting}}}}}")
    done = project.assay("run")
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_an_entry_expires(project):
    suite = listed_tests(project, "a", reuse={"maxAge": "1s"})
    suite.run()
    time.sleep(1.01)
    suite.run().expect("passed", passed=1)


def test_a_reused_pass_adds_nothing_to_a_tests_history_or_timings(project):
    suite = listed_tests(project, "a")
    project.write("tests/a", "test -e __pycache__ || ! mkdir __pycache__")
    suite.run().expect("passed", passed=1, flaky=1)
    suite.run().expect("passed", passed=1)
    (before,) = project.ask("flaky")
    for _ in range(3):
        suite.run().expect("passed", passed=1, reused=1)
    assert project.ask("flaky") == [before]
    with closing(sqlite3.connect(project.folder / ".assay" / "assay.db")) as database:
        samples = database.execute("SELECT CAST(samples_us AS TEXT) FROM unit_timings").fetchall()
    assert samples == [("1000000 1000000",)]


def test_a_share_of_what_could_be_reused_runs_anyway(project):
    suite = listed_tests(project, *"abcd", shards=4, reuse={"audit": "50%"})
    suite.run()
    run = suite.run().expect("passed", passed=4, reused=2)
    assert "2 files because each was picked to check that reuse is right" in run.summary


def test_an_audit_that_fails_twice_turns_reuse_off_loudly(project):
    suite = listed_tests(project, "a", reuse={"audit": "100%"})
    project.write("tests/a", "! test -e __pycache__/late")
    suite.run()
    project.write("__pycache__/late", "")
    run = suite.run().expect("failed", failed=1)
    assert "REUSE IS NOW OFF for this suite, since a failed in" in run.summary
    assert "REUSE IS OFF for this suite until" in suite.run().summary
    # Another definition starts afresh, and the passes from before are gone.
    run = listed_tests(project, "a")
    project.write("tests/a", "! test -e __pycache__/late")
    assert "REUSE IS" not in run.run().expect("failed", failed=1).summary


def test_a_damaged_store_runs_the_tests_and_is_replaced(project):
    suite = listed_tests(project, "a").prime()
    (pack,) = (path for path in project.folder.glob(".assay/**/cache/*/*") if path.is_file())
    pack.chmod(0o600)
    pack.write_bytes(pack.read_bytes().replace(b"tests/a", b"tests/b"))
    assert "since it is damaged" in suite.run().expect("passed", passed=1).summary
    assert "damaged" not in suite.run().expect("passed", passed=1, reused=1).summary


def test_the_store_does_not_grow_with_the_number_of_runs(project):
    suite = listed_tests(project, "a")
    sizes = []
    for edit in range(8):
        project.write("tests/a", f"true # {edit}")
        suite.run()
        sizes.append([path.stat().st_size for path in project.folder.glob(".assay/**/cache/*/*")])
    assert max(map(len, sizes)) == 2
    assert max(sizes[-1]) < 1.2 * max(sizes[4])


def test_a_command_that_names_no_framework_and_writes_a_report_is_reused(project):
    project.write("data", "good")
    case = "<testsuite><testcase name='it'/></testsuite>"
    project.write(
        "check", f'#!/bin/sh\ngrep -q good data && echo "{case}" >"${{XML_OUTPUT_FILE:-/dev/null}}"'
    )
    suite = ReusingSuite(project, "./check").prime()
    project.write("data", "bad")
    suite.fails_as_the_plain_command_does()


def test_selection_runs_what_the_change_reaches_first_and_counts_the_rest_of_those(project):
    suite = listed_tests(project, *"abcdefgh", shards=8)
    project.write("shared.txt", "1")
    for name in "efgh":
        project.write(f"tests/{name}", "cat shared.txt")
    assert (
        project.shell(f"{GIT} init -b main && {GIT} add -A && {GIT} commit -m one").returncode == 0
    )
    for flags in (["--no-reuse"], ["--no-reuse"], []):
        suite.run(*flags)
    project.write("shared.txt", "2")
    run = suite.run("--changed-since", "main", "--budget", "25%").expect(
        "passed", passed=6, reused=4
    )
    assert names(run.ran) < set("efgh")
    assert "the change is known to reach 4 tests, and 2 of them were left out" in run.summary
