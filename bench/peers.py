"""Real suites on two cores: through Assay, with its history, and by each framework's own means."""

import json
import os
import shlex
import shutil
from pathlib import Path

from racing import ASSAY, PYTEST, race, seconds_for
from support.frameworks.javascript import copy_public_suite
from support.program import BIN, CACHE, Project
from workloads import GO_LIBRARY, NETWORKX

ROUNDS = 5


def against(peer: str, command: str, folder: Path) -> None:
    """Both have built the tests beforehand."""
    assay = [ASSAY, "run", "--shards", "2", "--", *shlex.split(command)]
    contenders = {"the peer": [shlex.split(peer)], "Assay": [assay]}
    for commands in contenders.values():
        seconds_for(commands, folder)
    medians = race(contenders, folder, ROUNDS)
    print(f"  Assay / the peer: {medians['Assay'] / medians['the peer']:.2f}")


def bench_pytest(folder: Path) -> None:
    print("The networkx suite on 2 shards, median of 5")
    suite = [*PYTEST, "--pyargs", *NETWORKX]
    assay = [ASSAY, "run", "--shards", "2", "--", *suite]
    # Both splitters get their history first.
    seconds_for([[*suite, "--store-durations"]], folder)
    seconds_for([assay], folder)
    medians = race(
        {
            "pytest": [suite],
            "pytest-xdist": [[*suite, "-n", "2"]],
            "pytest-split": [[*suite, "--splits", "2", "--group", group] for group in "12"],
            "Assay": [assay],
            "Assay, no history": [["sh", "-c", f"ASSAY_DATA=$(mktemp -dp .) {shlex.join(assay)}"]],
        },
        folder,
        rounds=5,
    )
    for peer in ("pytest", "pytest-xdist", "pytest-split"):
        print(f"  Assay / {peer}: {medians['Assay'] / medians[peer]:.2f}")


def bench_ctest(folder: Path) -> None:
    print(f"Assay's own unit tests, beside ctest -j 2, median of {ROUNDS}")
    command = f"ctest --test-dir {BIN.parent}"
    against(f"{command} -j 2", command, folder)


def bench_go(folder: Path) -> None:
    print(f"Twelve packages of Go's library, beside go test -p 2, median of {ROUNDS}")
    command = f"go test -count=1 -short -vet=off {GO_LIBRARY}"
    against(command.replace("-count", "-p 2 -count"), command, folder)


def bench_jest(folder: Path) -> None:
    print(f"The suite of comment-parser, beside Jest's 2 workers, median of {ROUNDS}")
    copy_public_suite(Project(folder), "comment-parser", "src", "lib", "tests")
    settings = {
        "transform": {r"\.[jt]s$": "@swc/jest"},
        "moduleNameMapper": {r"^(\.{1,2}/.*)\.js$": "$1"},
    }
    (folder / "package.json").write_text(json.dumps({"jest": settings}))
    against("npx jest tests/unit --maxWorkers=2", "npx jest tests/unit", folder)


def bench_nextest(folder: Path) -> None:
    print(f"The suite of semver, beside nextest -j 2, median of {ROUNDS}")
    os.environ["PATH"] += f":{CACHE / 'conda' / 'cargo-nextest' / 'bin'}"
    shutil.copytree(CACHE / "cargo" / "semver" / "source", folder, dirs_exist_ok=True)
    against("cargo nextest run -j 2", "cargo nextest run", folder)
