"""Running only what a change needs, and saying what that left out."""

import json

import pytest
from support.program import DEBIAN_PYTHON, GIT, Project, json_lines
from support.shop import SUBJECT

AREAS = ["accounts", "basket", "coupons", "delivery", "emails", "refunds", "search", "tax"]
SELECT = ("--changed-since", "main", "--budget", "25%")

# Each test reports one second, and fails if the file `broken` names it.
RUN_LISTED = """#!/bin/sh
status=0
{
  echo '<testsuite>'
  while read -r test; do
    inside=
    if grep -qxF "$test" broken; then inside='<failure message="no"/>'; status=1; fi
    echo "<testcase name='$test' time='1'>$inside</testcase>"
  done <"$ASSAY_TEST_LIST"
  echo '</testsuite>'
} >"$XML_OUTPUT_FILE"
exit $status
"""


def id_of(area):
    return f"tests/test_{area}.py::works"


def areas_in(tests):
    return [test.split("test_")[1].split(".")[0] for test in tests]


def ran(run):
    return areas_in(event["test"] for event in run.events if event["attempt"] == 1)


class Repository(Project):
    """A suite in a subfolder of a repository, on a branch off main."""

    def __init__(self, top):
        super().__init__(top / "shop")
        self.write("run", RUN_LISTED)
        self.write("broken", "")
        self.write("poetry.lock", "")
        self.list_tests(AREAS)
        for area in AREAS:
            self.write(f"src/{area}.py", area)
            self.write(f"tests/test_{area}.py", area)
        self.configure()
        self.git("init -b main ..")
        self.commit()
        self.git("switch -c work")

    def configure(self, **more):
        suite = {"command": "./run", "list": "cat list", "shards": 1, "fullRunOn": "*.lock"}
        rules = {"suites": {"unit": suite | more}, "certification": {"suites": ["unit"]}}
        self.write("assay.yaml", json.dumps(rules))

    def list_tests(self, areas):
        self.write("list", "".join(id_of(area) + "\n" for area in areas))

    def git(self, words):
        done = self.shell(f"{GIT} {words}")
        assert done.returncode == 0, done.stderr

    def commit(self):
        self.git("add -A -- :/ :!events.jsonl")
        self.git("commit -m step")

    def with_history(self):
        for _ in range(3):
            self.run().expect("passed", passed=8)
        return self


@pytest.fixture
def new_repository(tmp_path):
    repository = Repository(tmp_path / "repository")
    yield repository
    repository.close()


@pytest.fixture
def repository(new_repository):
    return new_repository.with_history()


@pytest.fixture(params=["embedded", "sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def anywhere(request, new_repository, new_server):
    if request.param != "embedded":
        postgres = request.param == "postgres" and request.getfixturevalue("postgres")
        database = postgres.fresh_database() if postgres else None
        new_server(database=database).start().serve(new_repository)
    return new_repository.with_history()


def test_a_change_runs_its_own_tests_and_says_what_it_left_out(anywhere):
    anywhere.write("src/tax.py", "changed")
    run = anywhere.run(*SELECT).expect("passed", passed=2)
    assert ran(run) == ["tax", "accounts"]
    assert run.record["partial"] is True
    assert run.record["selection"] == {
        "since": "main",
        "changedFiles": 1,
        "budgetPercent": 25,
        "observe": False,
        "leftOut": 6,
        "leftOutMs": 6006,
    }
    assert "left out 6 of 8 tests" in run.summary
    assert "tests/test_basket.py" in run.summary
    left_out = anywhere.ask("select", run.record["runId"])
    assert areas_in(row["test"] for row in left_out) == AREAS[1:7]

    anywhere.write("poetry.lock", "changed")
    run = anywhere.run(*SELECT).expect("passed", passed=8)
    assert "partial" not in run.record
    assert run.record["selection"]["fullBecause"] == "poetry.lock changed, and fullRunOn has *.lock"


def test_observing_reports_a_miss_and_learns_from_it(anywhere):
    anywhere.write("broken", id_of("search"))
    run = anywhere.run(*SELECT, "--observe").expect("failed", passed=7, failed=1)
    assert "partial" not in run.record
    selection = run.record["selection"]
    assert (selection["failures"], selection["missed"]) == (1, [id_of("search")])
    assert "would have missed 1 of 1 failed test" in run.summary

    assert "search" in ran(anywhere.run(*SELECT).expect("failed", passed=1, failed=1))
    anywhere.write("broken", "")
    assert ran(anywhere.run().expect("passed", passed=8))[0] == "search"
    assert ran(anywhere.run("--urgency", "nightly")) == AREAS

    # Two namesakes fill the budget, so only the memory of this file brings it back.
    anywhere.write("src/tax.py", "changed")
    anywhere.write("src/emails.py", "changed")
    assert sorted(ran(anywhere.run(*SELECT))) == ["emails", "tax"]
    anywhere.write("broken", id_of("search"))
    assert "search" in ran(anywhere.run(*SELECT).expect("failed", passed=2, failed=1))


def test_new_and_changed_tests_run_whatever_the_budget(repository):
    repository.list_tests([*AREAS, "vouchers"])
    repository.write("tests/test_emails.py", "changed")
    repository.configure(repeatNew=2)
    run = repository.run("--changed-since", "main", "--budget", "1%").expect("passed", passed=2)
    assert sorted(ran(run)) == ["emails", "vouchers"]
    assert len(run.attempts(id_of("vouchers"))) == 2
    assert "1 new, 1 changed" in run.summary


def test_the_change_is_all_that_differs_from_the_merge_base(repository):
    repository.git("switch main")
    repository.write("poetry.lock", "only on main")
    repository.commit()
    repository.git("switch work")
    repository.git("mv src/refunds.py src/returns.py")
    repository.commit()
    repository.write("src/search.py", "staged")
    repository.git("add src")
    repository.write('../docs/-é "new"\n/tax.md', "untracked")
    repository.write("tests/__pycache__/test_basket.pyc", "")
    run = repository.run("--changed-since", "main", "--budget", "1%")
    assert sorted(ran(run)) == ["refunds", "search", "tax"]
    assert run.record["selection"]["changedFiles"] == 4


def test_some_runs_are_always_full(new_repository):
    def reason(*flags):
        run = new_repository.run(*SELECT, *flags).expect("passed", passed=8)
        assert "partial" not in run.record
        assert run.record["selection"]["fullBecause"] in run.summary
        return run.record["selection"]["fullBecause"]

    for _ in range(3):
        assert "too little history" in reason()
    assert reason("--urgency", "release") == "a release run is always full"
    assert reason("--urgency", "nightly") == "a nightly run is always full"
    assert new_repository.run(*SELECT).record["partial"]


def test_certification_refuses_a_selected_subset(repository):
    def certify():
        done = repository.assay("certify", "1.0", "--out", "../../certificate.json", "--json")
        return done.returncode, [unmet["rule"] for unmet in json.loads(done.stdout)["unmet"]]

    release = ("--release", "1.0", "--subject", SUBJECT, "--urgency", "premerge")
    subset = repository.run(*SELECT, *release).expect("passed", passed=2)
    assert certify() == (1, ["partial"])
    repository.run(subset.record["runId"], verb=("runs", "rerun")).expect("passed", passed=2)
    assert certify() == (1, ["partial"])
    repository.run(*SELECT, "--observe", *release).expect("passed", passed=8)
    assert certify() == (0, [])


def test_a_selection_outlives_its_server(new_repository, server, witness):
    server.serve(new_repository)
    new_repository.with_history()
    new_repository.write("broken", id_of("tax"))
    new_repository.configure(command=f"{witness.hold('running')}; ./run")
    selected, observed = (
        new_repository.ask("run", "--detach", *SELECT, *more)[0]["runId"]
        for more in ([], ["--observe"])
    )
    witness.hear("running", times=2)
    server.kill()
    server.start()
    witness.release("running")

    run = server.wait(selected)
    assert (run["verdict"], run["partial"], run["counts"]["tests"]) == ("passed", True, 2)
    first = server.get(f"/v1/runs/{selected}/left-out?limit=4")
    second = server.get(f"/v1/runs/{selected}/left-out?limit=4&cursor={first['nextCursor']}")
    assert areas_in(row["test"] for row in first["tests"] + second["tests"]) == AREAS[2:]
    assert second["nextCursor"] is None
    assert server.wait(observed)["selection"]["missed"] == [id_of("tax")]


def test_pytest_runs_the_likely_file_first_and_whole(new_repository):
    for area in AREAS:
        new_repository.write(f"tests/test_{area}.py", "def test_a(): pass\ndef test_b(): pass\n")
    new_repository.suite(command=f"{DEBIAN_PYTHON} -m pytest", shards=1)
    new_repository.commit()
    for _ in range(3):
        new_repository.run().expect("passed", passed=16)
    new_repository.write("src/search.py", "changed")
    flags = ("--changed-since", "HEAD", "--budget", "1%")
    assert ran(new_repository.run(*flags)) == ["search", "search"]
    assert ran(new_repository.run(*flags, "--observe"))[:3] == ["search", "search", "accounts"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--budget", "25%"], "--budget needs --changed-since"),
        (["--observe"], "--observe needs --changed-since"),
        (["--changed-since", ""], "it is empty"),
        (["--changed-since", "mian"], "check the name, or fetch it"),
        (["--changed-since=--all"], "check the name, or fetch it"),
        (["--changed-since", "main", "--budget", "0.25"], "such as 25%"),
        (["--changed-since", "main", "--budget", "101%"], "such as 25%"),
    ],
)
def test_bad_usage_runs_nothing(new_repository, flags, said):
    done = new_repository.assay("run", "--json", *flags)
    assert (done.returncode, json_lines(done.stdout)) == (2, [])
    assert said in done.stderr


def test_a_test_file_that_is_named_after_a_changed_file_runs_though_all_share_that_name(tmp_path):
    """As in a Go package, whose name is in every test's id."""
    repository = Repository(tmp_path)
    tests = [f"tax/{area}_test.go::TestIt" for area in AREAS]
    repository.write("list", "".join(test + "\n" for test in tests))
    repository.commit()
    repository.git("branch -f main")
    repository.with_history()
    repository.write("tax/tax.go", "package tax")
    run = repository.run("--changed-since", "main", "--budget", "1%")
    assert [event["test"] for event in run.events] == ["tax/tax_test.go::TestIt"]
