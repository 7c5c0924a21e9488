"""Reuse on a server: in the sandbox, across runners, and between runs of unequal trust."""

import re

from support.program import DEBIAN_PYTHON
from support.reuse import ReusingSuite, listed_tests

MAIN = ("--branch", "main")
PULL = (*MAIN, "--pull-request", "7")


def test_a_pull_request_reuses_mains_results_and_main_never_reuses_its(
    new_server, project, database
):
    server = new_server(database=database, tenants=[{"name": "default"}, {"name": "other"}]).start()
    server.serve(project)
    suite = listed_tests(project, "a")
    own = ("--tenant", "default")
    assert suite.run(*own, *MAIN).ran
    assert suite.run(*own, *PULL).reused
    assert suite.run("--tenant", "other", *MAIN).ran
    assert suite.run(*own, *MAIN, "--repository", "example.com/another").ran

    project.write("tests/a", "true # edited")
    assert suite.run(*own, *PULL).ran
    assert suite.run(*own, *PULL).reused
    assert suite.run(*own, *MAIN, "--pull-request", "8").ran
    # A token with no trust only claims that it is on main.
    server.serve(project, server.token("submitter"))
    assert suite.run(*MAIN).ran
    server.serve(project)
    assert suite.run(*own, *MAIN).ran
    assert suite.run(*own, *MAIN).reused


def test_what_a_run_with_secrets_made_serves_no_run_without_them(server, project):
    server.serve(project)
    server.ask("PUT", "/v1/secrets/PASSWORD?tenant=default", {"value": "hunter2-hunter2"})
    settings = {"reuse": {"audit": "0%", "ignoreEnv": ["PASSWORD"]}}
    suite = listed_tests(project, "a", secrets=["PASSWORD"], **settings)
    assert suite.run(*MAIN).ran
    assert suite.run(*MAIN).reused
    assert listed_tests(project, "a", **settings).run(*PULL).ran


def test_runners_share_what_they_store_and_none_starts_for_reused_work(server, project):
    server.serve(project)
    for name in "abc":
        project.write(f"{name}.txt", "good")
        project.write(
            f"test_{name}.py", f"def test_{name}(): assert open('{name}.txt').read() == 'good'"
        )
    command = f"{DEBIAN_PYTHON} -m pytest --junitxml=out.xml && cat out.xml"
    suite = ReusingSuite(project, command, shards=3)
    first = suite.run(*MAIN).expect("passed", passed=3)
    assert len(server.attempts(first.record["runId"])) == 3

    run_id = suite.run(*MAIN).expect("passed", passed=3, reused=3).record["runId"]
    assert len(server.attempts(run_id)) == 1
    assert len(re.findall("<testcase ", server.output(run_id))) == 3

    project.write("b.txt", "bad")
    run = suite.run(*MAIN).expect("failed", passed=2, failed=1, reused=2)
    assert run.ran == {"test_b.py::test_b"}
