"""A suite with reuse, whose runs are held against its plain command."""

import shutil
from pathlib import Path

from support.program import Project


class ReusingSuite:
    def __init__(self, project, command, **settings):
        self.project = project
        self.command = command
        project.suite(command=command, **{"reuse": {"audit": "0%"}} | settings)

    def run(self, *arguments):
        """Returns the run, with the ids of the tests that `ran` and of those that were `reused`."""
        run = self.project.run(*arguments)
        run.ran = {event["test"] for event in run.events if "reusedFrom" not in event}
        run.reused = {event["test"] for event in run.events if "reusedFrom" in event}
        assert run.record["counts"]["reused"] == sum("reusedFrom" in one for one in run.events)
        return run

    def prime(self):
        """Runs every test, and checks that a second run of the same folder reuses them all."""
        first = self.run()
        assert (first.code, first.reused) == (0, set()), first
        second = self.run()
        assert (second.code, second.ran, second.reused) == (0, set(), first.ran), second
        return self

    def fails_as_the_plain_command_does(self):
        run = self.run()
        assert self.project.shell(self.command).returncode != 0, "the change breaks nothing"
        assert run.code != 0, run
        return run

    def copy_to(self, folder):
        """Returns the suite in a fresh copy of the project, which has the same data folder."""
        shutil.copytree(self.project.folder, folder, symlinks=True, copy_function=shutil.copy)
        copy = Project(Path(folder))
        copy.env = self.project.env
        other = ReusingSuite.__new__(ReusingSuite)
        other.project, other.command = copy, self.command
        return other


# Each test is the shell script of its name in tests/, and reports one second.
RUN_LISTED = """#!/bin/sh
echo 0 >"$TEST_TMPDIR/code"
{
  echo '<testsuite>'
  while read -r test; do
    inside=
    sh "tests/${test%%::*}" >&2 || inside='<failure message="no"/>'
    test -z "$inside" || echo 1 >"$TEST_TMPDIR/code"
    echo "<testcase name='$test' time='1'>$inside</testcase>"
  done <"$ASSAY_TEST_LIST"
  echo '</testsuite>'
} >"$XML_OUTPUT_FILE"
exit "$(cat "$TEST_TMPDIR/code")"
"""


def listed_tests(project, *names, **settings):
    """A suite with a passing test of each name. With as many shards, each runs by itself."""
    project.write("run", RUN_LISTED)
    project.write("list", "".join(f"{name}::works\n" for name in names))
    for name in names:
        project.write(f"tests/{name}", "true")
    return ReusingSuite(project, "./run", list="cat list", **settings)
