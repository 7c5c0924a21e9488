"""pytest's own traps, in versions 7 to 9."""

import textwrap

import pytest
from support.program import python_of

FLAKE = """
    def test_flake():
        first = not os.path.exists("seen")
        open("seen", "w").close()
        assert not first
    """


@pytest.fixture(params=["pytest7", "pytest8", "pytest9"])
def pytest_run(request, project):
    def run(*arguments, shards="auto", **files):
        for name, text in files.items():
            project.write(f"{name}.py", "import os, pytest\n" + textwrap.dedent(text))
        return project.run("--shards", shards, "--", run.python, "-m", "pytest", *arguments)

    run.python = python_of(request.param)
    return run


def test_outcomes_are_counted_as_the_design_says(pytest_run):
    run = pytest_run(
        test_a="""
        import unittest
        @pytest.mark.xfail
        def test_expected(): assert False
        @pytest.mark.xfail
        def test_unexpected(): pass
        @pytest.mark.xfail(strict=True)
        def test_strict(): pass
        @pytest.fixture
        def bad_teardown():
            yield
            raise OSError("cannot clean up")
        def test_teardown(bad_teardown): pass
        class TestSub(unittest.TestCase):
            def test_sub(self):
                for n in range(3):
                    with self.subTest(n=n):
                        self.assertNotEqual(n, 1)
        """,
        test_skipped="pytest.importorskip('no_such_module')",
    )
    run.expect("failed", passed=1, skipped=2, failed=3)
    assert "in teardown: OSError: cannot clean up" in run.summary


def test_shards_that_list_in_different_orders_run_each_test_once(pytest_run, project):
    shuffle = "import random\ndef pytest_collection_modifyitems(items): random.shuffle(items)"
    body = """
        @pytest.mark.parametrize("n", range(10))
        def test_n(n):
            with open("ran.log", "a") as log: log.write(f"{__name__} {n}\\n")
        """
    run = pytest_run(shards=4, conftest=shuffle, **{f"test_{n}": body for n in range(5)})
    run.expect("passed", passed=50)
    assert len(project.lines("ran.log")) == len(set(project.lines("ran.log"))) == 50
    assert {event["shardIndex"] for event in run.events} == {0, 1, 2, 3}


def test_a_shard_that_lists_something_else_is_an_error_that_names_it(pytest_run):
    run = pytest_run(
        shards=2, test_a="@pytest.mark.parametrize('n', [os.getpid()])\ndef test_pid(n): pass"
    )
    assert run.code == 1
    assert "it adds test_a.py::test_pid[" in run.errors


def test_a_file_stays_whole_and_session_fixtures_last_the_process(pytest_run, project):
    conftest = """
        @pytest.fixture(scope="session", autouse=True)
        def once():
            with open("fixture.log", "a") as log: log.write("up\\n")
            yield
            with open("fixture.log", "a") as log: log.write("down\\n")
        """
    body = "seen = []\ndef test_first(): seen.append(1)\ndef test_second(): assert seen"
    run = pytest_run(shards=2, conftest=conftest, **{f"test_{n}": body for n in range(8)})
    run.expect("passed", passed=16)
    assert sorted(project.lines("fixture.log")) == ["down", "down", "up", "up"]


def test_addopts_and_k_and_n_are_respected(pytest_run, project):
    project.write("pytest.ini", "[pytest]\naddopts = -qq -n 3 -W error\n")
    body = """
        def test_wanted(worker_id): assert worker_id == "gw" + os.environ["ASSAY_SHARD_INDEX"]
        def test_other(): assert False
        """
    run = pytest_run("-k", "wanted", shards=2, test_a=body, test_b=body)
    run.expect("passed", passed=2)
    assert "-n is ignored" in run.summary
    pytest_run("-k", "nothing").expect("empty")


def test_x_stops_only_at_a_failure_that_stands(pytest_run):
    body = textwrap.dedent(FLAKE) + "def test_bad(): assert False\ndef test_never(): pass"
    pytest_run("-x", test_a=body).expect("failed", passed=1, flaky=1, failed=1, missing=1)


def test_pyargs_with_equal_ids_in_two_packages(pytest_run, project):
    for package, body in (("one", "pass"), ("two", "assert False")):
        project.write(f"lib/{package}/__init__.py", "")
        project.write(f"lib/{package}/test_same.py", f"def test_it(): {body}")
    project.env["PYTHONPATH"] = str(project.folder / "lib")
    run = pytest_run("--pyargs", "one", "two", shards=2).expect("failed", passed=1, failed=1)
    assert "pytest lib/two/test_same.py::test_it" in run.summary


def test_tests_see_the_users_environment_and_none_of_the_plugins(pytest_run, project):
    project.write("src/helper.py", "")
    project.write("inner/check_it.py", "def test_inner(): pass")
    project.write(
        "test_a.py",
        textwrap.dedent("""
        import os, subprocess, sys, helper
        def test_environment():
            assert os.environ["PYTHONPATH"] == "src"
            assert not {"ASSAY_PYTEST", "PYTEST_PLUGINS"} & set(os.environ)
            subprocess.run([sys.executable, "-m", "pytest", "inner/check_it.py"], check=True)
        """),
    )
    project.suite(command=f"PYTHONPATH=src {pytest_run.python} -m pytest")
    project.env["TMPDIR"] = str(project.write("o'brien/empty", "").parent)
    project.env["ASSAY_DATA"] = str(project.folder / "o'brien" / "data")
    project.run().expect("passed", passed=1)


@pytest.mark.parametrize(
    "trick",
    [
        "def pytest_sessionfinish(session): session.exitstatus = 6",
        "import atexit; atexit.register(os._exit, 1)",
        "def pytest_runtest_call(): pytest.exit('bye', returncode=0)",
        "def pytest_runtest_call(): raise KeyboardInterrupt",
        "def pytest_collection_finish(): os._exit(0)",
        "def pytest_runtest_protocol(): return True",
        "def pytest_sessionfinish(): os.kill(os.getppid(), 9)",
        "def pytest_sessionfinish(): open(os.environ['TEST_INFRASTRUCTURE_FAILURE_FILE'], 'w')",
    ],
)
def test_a_conftest_cannot_make_a_broken_run_green(pytest_run, trick):
    assert pytest_run(conftest=trick, test_a="def test_a(): pass").code in (1, 3)


@pytest.mark.parametrize(
    "option", ["--collect-only", "--setup-plan", "--version", "missing.py", "--wrong"]
)
def test_a_command_that_runs_no_test_is_no_pass(pytest_run, option):
    assert pytest_run(option, test_a="def test_a(): pass").code != 0


def test_a_wrapper_cannot_hide_a_failure(pytest_run, project):
    project.write("test_a.py", "def test_a(): pass")
    project.write("test_b.py", "def test_b(): assert False")
    command = f"{pytest_run.python} -m pytest"
    project.suite(command=f"{command} || true")
    project.run().expect("failed", passed=1, failed=1)
    project.suite(command=f"{command} test_a.py; {command} test_b.py; true")
    run = project.run()
    assert run.code in (1, 3)
    assert "starts pytest twice" in run.errors


def test_test_code_cannot_relabel_its_failure(pytest_run):
    body = "def test_a():\n  open(os.environ['TEST_INFRASTRUCTURE_FAILURE_FILE'], 'w')\n  assert 0"
    run = pytest_run(test_a=body).expect("failed", failed=1)
    assert [event["failureCause"] for event in run.events] == ["test", "test"]


def test_a_forked_child_reports_nothing(pytest_run):
    body = "def test_a():\n  if os.fork() == 0: return\n  os.wait()\n  assert False"
    pytest_run(test_a=body).expect("failed", failed=1)


def test_a_hang_shows_where_it_was(project):
    project.write("test_a.py", "import time\ndef test_a():\n  time.sleep(600)")
    project.suite(command="pytest && true", testTimeout="1s", retries=0)
    project.run().expect("failed", failed=1)
    assert "line 3 in test_a" in project.assay("runs", "logs", "--test", "test_a.py::test_a").stdout


def test_subtests_fold_and_a_plugins_rerun_is_a_flake(project):
    project.write(
        "test_a.py",
        textwrap.dedent("""
        import pytest
        def test_sub(subtests):
            for n in range(3):
                with subtests.test(n=n): assert n != 1
        def test_sub_skip(subtests):
            with subtests.test(): pytest.skip()
        calls = []
        @pytest.mark.flaky(reruns=1)
        def test_rerun():
            calls.append(1)
            assert len(calls) > 1
        """),
    )
    run = project.run("--", python_of("pytest9"), "-m", "pytest")
    run.expect("failed", passed=2, flaky=1, failed=1)


def test_an_id_means_the_same_parameters_in_every_process(pytest_run):
    body = """
        @pytest.mark.parametrize("x", [[letter] for letter in set("abcdefghijklmnopqrstuvwxyz")])
        def test_x(x): assert x != ["a"]
        """
    pytest_run(test_a=body).expect("failed", passed=25, failed=1)


def test_a_session_fixtures_teardown_is_not_cleared_by_retrying_the_last_test(pytest_run):
    conftest = """
        @pytest.fixture(scope="session", autouse=True)
        def open_files():
            files = []
            yield files
            assert not files
        """
    leak = "def test_leak(open_files): open_files.append(1)"
    run = pytest_run(shards=1, conftest=conftest, test_a=leak, test_b="def test_last(): pass")
    assert (run.code, run.errors) == (1, "the teardown of the shared fixture open_files failed")


def test_a_flake_does_not_explain_a_hooks_verdict(pytest_run):
    conftest = (
        "def pytest_sessionfinish(session):\n  if 'LEAK' in os.environ: session.exitstatus = 1"
    )
    leak = "def test_leak(): os.environ['LEAK'] = '1'"
    run = pytest_run(shards=1, conftest=conftest, test_a=leak, test_b=FLAKE)
    assert "pytest_sessionfinish" in run.expect("failed", passed=2, flaky=1).errors


def test_a_failure_is_on_the_record_before_the_next_test_can_kill_the_runner(project):
    killer = (
        "    def test_killer():\n        if os.system('mkdir once') == 0: os.kill(os.getppid(), 9)"
    )
    project.write("test_a.py", "import os\n" + textwrap.dedent(FLAKE.rstrip() + "\n" + killer))
    project.run("--retries", "0", "--", "pytest").expect("failed", passed=1, failed=1)


def test_a_wrapper_that_hides_the_plugin_is_told_so(project):
    project.write("wrapper", "#!/bin/sh\nexport PYTHONPATH=src\nexec pytest")
    run = project.run("--framework", "pytest", "--", "./wrapper").expect("incomplete")
    assert "may only add to PYTHONPATH" in run.errors


def test_tests_that_depend_across_files_stay_together(project):
    mark = "import pytest\n@pytest.mark.dependency({}, scope='session')\n"
    project.write("test_a.py", mark.format("name='a'") + "def test_a(): pass")
    project.write("test_b.py", mark.format("depends=['a']") + "def test_b(): assert False")
    run = project.run("--shards", "2", "--", python_of("pytest9"), "-m", "pytest")
    run.expect("failed", passed=1, failed=1)


def test_a_plugin_that_hides_its_rerun_still_makes_a_flake(project):
    project.write("test_a.py", "import os, flaky\n@flaky.flaky" + textwrap.dedent(FLAKE))
    run = project.run("--", python_of("pytest8"), "-m", "pytest")
    run.expect("passed", passed=1, flaky=1)


@pytest.mark.slow
def test_a_hang_at_exit_is_ended(project):
    body = "import threading\ndef test_a(): threading.Timer(600, print).start()"
    project.write("test_a.py", body)
    run = project.run("--test-timeout", "1s", "--", "pytest").expect("failed", passed=1)
    assert "timed out" in run.errors
