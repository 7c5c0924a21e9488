"""Real suites on two cores: through Assay, with its history, and by each framework's own means."""

import json
import os
import shlex
import shutil
from pathlib import Path

from racing import ASSAY, PYTEST, race, seconds_for, without_history
from support.frameworks.javascript import JEST_WITH_SWC, copy_public_suite
from support.program import BIN, CACHE, Project
from workloads import GO_LIBRARY, NETWORKX

ROUNDS = 5


def against(command: str, folder: Path, **settings: object) -> None:
    """Both have built the tests beforehand."""
    Project(folder).suite(command=command, shards=2, **settings)
    contenders = {"the peer": [shlex.split(command)], "Assay": [[ASSAY, "run"]]}
    for commands in contenders.values():
        seconds_for(commands, folder)
    medians = race(contenders, folder, ROUNDS)
    print(f"  Assay / the peer: {medians['Assay'] / medians['the peer']:.2f}")


def bench_pytest(folder: Path) -> None:
    print(f"The networkx suite on 2 shards, median of {ROUNDS}")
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
            "Assay, no history": [without_history(assay)],
        },
        folder,
        ROUNDS,
    )
    for peer in ("pytest", "pytest-xdist", "pytest-split"):
        print(f"  Assay / {peer}: {medians['Assay'] / medians[peer]:.2f}")


def bench_ctest(folder: Path) -> None:
    print(f"Assay's own unit tests, beside ctest -j 2, median of {ROUNDS}")
    against(f"ctest -j 2 --test-dir {BIN.parent}", folder)


def bench_go(folder: Path) -> None:
    for flags in ("-count=1", "-count=1 -short"):
        print(f"Twelve packages of Go's library with {flags}, beside -p 2, median of {ROUNDS}")
        against(f"go test -p 2 {flags} -vet=off {GO_LIBRARY}", folder)


def bench_jest(folder: Path) -> None:
    # Three of rambda's files need parts of its repository that it does not publish.
    suites = {
        "rambda": (["src"], {"testPathIgnorePatterns": ["/(_build|_typings|cond).spec"]}),
        "comment-parser": (["src", "lib", "tests"], {"testRegex": "tests/unit/.*spec"}),
    }
    for package, (folders, selection) in suites.items():
        print(f"The suite of {package}, beside Jest's 2 workers, median of {ROUNDS}")
        project = Project(folder / package)
        copy_public_suite(project, package, *folders)
        project.write("package.json", json.dumps({"jest": JEST_WITH_SWC | selection}))
        against("npx jest --maxWorkers=2", project.folder)
    print("The suite of comment-parser, with files as its units")
    against("npx jest --maxWorkers=2", folder / "comment-parser", env={"ASSAY_FILES_TO_LOAD": "0"})


def bench_nextest(folder: Path) -> None:
    os.environ["PATH"] += f":{CACHE / 'conda' / 'cargo-nextest' / 'bin'}"
    for crate in ("aho-corasick", "semver"):
        print(f"The suite of {crate}, split by test, beside -j 2, median of {ROUNDS}")
        shutil.copytree(CACHE / "cargo" / crate / "source", folder / crate)
        against("cargo nextest run -j 2", folder / crate, splitBy="test")
