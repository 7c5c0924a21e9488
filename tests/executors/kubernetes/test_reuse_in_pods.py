"""Reuse in Restricted pods."""

import pytest
from support.kubernetes import IMAGE
from support.reuse import ReusingSuite

pytestmark = pytest.mark.xdist_group("kubernetes")


def test_pods_are_traced_and_only_the_closer_starts_for_reused_work(server, project):
    server.serve(project)
    for name in "ab":
        project.write(f"{name}.txt", "good")
        project.write(
            f"test_{name}.py", f"def test_{name}(): assert open('{name}.txt').read() == 'good'"
        )
    suite = ReusingSuite(project, "python3 -m pytest", shards=2, image=IMAGE)
    suite.run("--branch", "main").expect("passed", passed=2)
    run = suite.run("--branch", "main").expect("passed", passed=2, reused=2)
    assert len(server.attempts(run.record["runId"])) == 1
    project.write("b.txt", "bad")
    suite.run("--branch", "main").expect("failed", passed=1, failed=1, reused=1)
