"""An adapter that knows nothing of reuse, with the steps around its framework."""

import shutil

import pytest
from support.program import DEBIAN_PYTHON, ROOT
from support.reuse import ReusingSuite

RUN = f"{DEBIAN_PYTHON} run_checks.py"


@pytest.fixture
def checks(project):
    shutil.copytree(ROOT / "examples" / "adapter", project.folder, dirs_exist_ok=True)
    project.write("report.txt", "")
    (project.folder / "out").mkdir()
    return lambda command=RUN, **more: ReusingSuite(project, command, adapters=["assay"], **more)


def test_the_main_process_and_later_steps_see_the_reused_results(project, checks):
    suite = checks(f"{RUN} && cp report.txt out/published").prime()
    project.write("checks/adds.sh", "true")
    (project.folder / "out/published").unlink()
    run = suite.run().expect("passed", passed=2, reused=1)
    assert run.ran == {"checks/adds.sh"}
    assert project.lines("out/published") == ["ok checks/adds.sh", "ok checks/sorts.sh"]
    suite = checks(f"{RUN} && cp report.txt out/published && ! test -e out/closed").prime()
    project.write("out/closed", "")
    assert suite.fails_as_the_plain_command_does().reused == {"checks/adds.sh", "checks/sorts.sh"}


def test_an_earlier_step_counts_by_what_it_hands_on(project, checks):
    project.write("checks/adds.sh", 'test "$MODE" = good')
    project.write("mode", "good\nnote")
    suite = checks(f"MODE=$(head -n 1 mode) {RUN}").prime()
    project.write("mode", "good\nanother note")
    assert not suite.run().ran
    project.write("mode", "bad")
    suite.fails_as_the_plain_command_does()


def test_a_framework_that_reads_from_a_pipe_is_not_reused(project, checks):
    project.write("checks/adds.sh", "grep -q good")
    project.write("data", "good")
    suite = checks(f"cat data | {RUN}", shards=1)
    assert "gets its input from a pipe" in suite.run().expect("passed", passed=2).summary
    project.write("data", "bad")
    suite.fails_as_the_plain_command_does()


def test_a_change_to_the_adapter_itself_runs_everything(project, checks):
    suite = checks().prime()
    with (project.folder / "assay" / "plugin.py").open("a") as plugin:
        plugin.write("# edited\n")
    assert not suite.run().reused


def test_a_temporary_file_that_a_later_step_reads_is_made_again(project, checks):
    project.write("checks/adds.sh", 'echo made >"$TEST_TMPDIR/left"')
    suite = checks(f'{RUN} && grep -q made "$TEST_TMPDIR/left"', shards=1)
    suite.run().expect("passed", passed=2)
    run = suite.run().expect("passed", passed=2, reused=1)
    assert "it leaves TEST_TMPDIR/left for a later step" in run.summary


def test_tests_that_hand_on_a_file_both_run(project, checks):
    project.write("checks/adds.sh", "echo made >handed")
    project.write("checks/sorts.sh", "grep -q made handed; rm handed")
    suite = checks(shards=1)
    suite.run().expect("passed", passed=2)
    suite.run().expect("passed", passed=2)
