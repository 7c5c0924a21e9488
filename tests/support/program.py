"""Runs the built `assay` as a user would, in a folder of its own."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ASSAY_BIN", ROOT / "build" / "bin"))
SHARED = Path(os.environ.get("ASSAY_SHARED", ROOT.parent / "shared"))
CACHE = Path(os.environ.get("ASSAY_CACHE", Path.home() / ".cache" / "assay"))
DEBIAN_PYTHON = "/usr/bin/python3"
# A new machine has no identity to commit under.
GIT = "git -c user.name=test -c user.email=test@example.com"


def lacking(what):
    """Skips the test, except in CI, which must have every tool."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this machine lacks {what}")


def python_of(environment):
    if environment == "pytest7":
        return DEBIAN_PYTHON
    if not (CACHE / "python" / environment / "installed.txt").exists():
        lacking(f"the Python environment {environment}")
    return str(CACHE / "python" / environment / "bin" / "python")


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"the third-party files in {SHARED} are absent")
    return SHARED / path


def clean_environment():
    """Without what an outer Assay, test runner or CI system has set."""
    outer = (
        "ASSAY_",
        "PYTEST_",
        "GTEST_",
        "TEST_",
        "GITHUB_",
        "CI_",
        "BUILDKITE",
        "GIT_",
        "TRACEP",
    )
    env = {key: value for key, value in os.environ.items() if not key.startswith(outer)}
    return env | {"PATH": f"{BIN}:/usr/bin:/bin:{os.environ['PATH']}"}


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@dataclass
class Run:
    code: int
    record: dict
    events: list
    summary: str

    def __repr__(self):
        return f"exit {self.code}\n{self.summary}"

    @property
    def counts(self):
        """Those that are not zero, without the total."""
        return {key: n for key, n in self.record["counts"].items() if n and key != "tests"}

    @property
    def errors(self):
        return "\n".join(error["message"] for error in self.record["suiteErrors"])

    @property
    def reproduce(self):
        """The first command that the summary offers for running a failure again."""
        return self.summary.partition("reproduce: ")[2].splitlines()[0]

    def expect(self, verdict, **counts):
        assert (self.record["verdict"], self.counts) == (verdict, counts), self.summary
        return self

    def attempts(self, name):
        """As (attempt, outcome, cause, previous cause), for the test whose id ends in `name`."""
        return [
            (
                event["attempt"],
                event["outcome"],
                event["failureCause"],
                event["previousAttemptCause"],
            )
            for event in self.events
            if event["test"].endswith(name)
        ]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self.env = clean_environment()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def suite(self, **settings):
        self.write("assay.yaml", json.dumps({"suites": {"unit": settings}}, ensure_ascii=False))

    def start(self, *arguments, **options):
        process = subprocess.Popen(
            [BIN / "assay", *map(str, arguments)],
            **{"cwd": self.folder, "env": self.env, "text": True}
            | {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            | options,
        )
        self.started.append(process)
        return process

    def assay(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def ask(self, *arguments):
        done = self.assay(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json_lines(done.stdout)

    def shell(self, command):
        return subprocess.run(
            command, shell=True, cwd=self.folder, env=self.env, text=True, capture_output=True
        )

    def run(self, *arguments, verb=("run",)):
        """Runs one suite, and checks what must hold of every run."""
        done = self.assay(*verb, "--json", "--events", "events.jsonl", *arguments)
        assert done.stdout, done.stderr
        (record,) = json_lines(done.stdout)
        codes = {"passed": 0, "failed": 1, "incomplete": 3, "empty": 4, "cancelled": 5}
        assert done.returncode == codes[record["verdict"]], done.stderr
        assert "Sanitizer" not in done.stderr, done.stderr
        counts = record["counts"]
        statuses = ("passed", "failed", "skipped", "quarantined", "missing")
        assert counts["tests"] == sum(counts[status] for status in statuses)
        events = json_lines((self.folder / "events.jsonl").read_text())
        keys = [(event["test"], event.get("occurrence"), event["attempt"]) for event in events]
        assert len(keys) == len(set(keys))
        return Run(done.returncode, record, events, done.stderr)

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()
