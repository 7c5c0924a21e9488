"""The benchmarks by name, and the smaller ones themselves."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from capacity import bench_capacity
from certify import bench_certify
from checkout import bench_newcomer, bench_rebuild
from ingest import bench_ingest
from kubernetes import bench_kubernetes
from memory import noted_peak, noting_peak
from mutations import bench_mutations
from pages import bench_pages
from peers import (
    bench_cargo,
    bench_catch2,
    bench_ctest,
    bench_go,
    bench_gtest,
    bench_jest,
    bench_maven,
    bench_playwright,
    bench_pytest,
    bench_vitest,
)
from racing import ASSAY, PYTEST, race, without_history
from replay import bench_replay
from reuse_scale import bench_reuse_scale
from soak import bench_soak
from support.program import BIN, SHARED
from triage import bench_triage
from workloads import instant_suite, sharding_ratios

from reports import bench_reports


def bench_overhead(folder: Path) -> None:
    print("One trivial test, median of 21")
    (folder / "test_trivial.py").write_text("def test_trivial(): pass\n")
    medians = race({"pytest": [PYTEST], "Assay": [[ASSAY, "run", "--", *PYTEST]]}, folder, 21)
    print(f"  Assay adds {1000 * (medians['Assay'] - medians['pytest']):.0f} ms")


def bench_scale(folder: Path) -> None:
    print("Instant tests under `list:`, each time in a new data folder, median of 3")
    contenders = {}
    for tests in (10_000, 100_000, 1_000_000):
        (folder / f"{tests}.yaml").write_text(instant_suite(tests))
        run = noting_peak(folder / f"{tests}.peak", [ASSAY, "run", "-f", f"{tests}.yaml"])
        contenders[f"{tests:,}"] = [without_history(run)]
    medians = race(contenders, folder, rounds=3)
    print(f"  100,000 / 10,000: {medians['100,000'] / medians['10,000']:.1f}")
    for tests in (100_000, 1_000_000):
        peak = noted_peak(folder / f"{tests}.peak")
        print(f"  largest process with {tests:,}: {peak:.0f} MB")


def bench_sharding(folder: Path) -> None:
    print(
        "Makespan over its lower bound, planned from an earlier recording, at 8, 16 and 40 shards"
    )
    tables = SHARED / "data" / "durations"
    if not tables.exists():
        print(f"  skipped: the third-party tables in {tables} are absent")
        return
    ratios = sharding_ratios(
        tables,
        lambda arguments: subprocess.check_output([ASSAY, *arguments], cwd=folder, text=True),
    )
    for suite in sorted({name for name, _ in ratios}):
        print(f"  {suite:<16}" + "".join(f"{r:7.3f}" for (n, _), r in ratios.items() if n == suite))
    print(f"  mean {statistics.mean(ratios.values()):.3f}, worst {max(ratios.values()):.3f}")


def bench_admission(folder: Path) -> None:
    subprocess.run([BIN.parent / "bench" / "admission-bench"], cwd=folder, check=True)


def bench_selection(folder: Path) -> None:
    tables = SHARED / "data" / "history"
    if not tables.exists():
        print(f"  skipped: the third-party histories in {tables} are absent")
        return
    histories = sorted(path for path in tables.glob("*.csv.gz") if ".changes." not in path.name)
    program = BIN.parent / "bench" / "selection-bench"
    subprocess.run([program, *histories], cwd=folder, check=True)


def bench_faults(folder: Path) -> None:
    simulation = BIN.parent / "tests" / "fault-simulation"
    subprocess.run([simulation, "0", "100000"], cwd=folder, check=True)


BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "pytest": bench_pytest,
    "ctest": bench_ctest,
    "go": bench_go,
    "jest": bench_jest,
    "vitest": bench_vitest,
    "playwright": bench_playwright,
    "cargo": bench_cargo,
    "maven": bench_maven,
    "gtest": bench_gtest,
    "catch2": bench_catch2,
    "overhead": bench_overhead,
    "scale": bench_scale,
    "reuse-scale": bench_reuse_scale,
    "sharding": bench_sharding,
    "admission": bench_admission,
    "selection": bench_selection,
    "ingest": bench_ingest,
    "kubernetes": bench_kubernetes,
    "certify": bench_certify,
    "triage": bench_triage,
    "reports": bench_reports,
    "pages": bench_pages,
    "capacity": bench_capacity,
    "soak": bench_soak,
    "faults": bench_faults,
    "rebuild": bench_rebuild,
    "newcomer": bench_newcomer,
}


# These take a checkout and their own options.
ON_A_CHECKOUT: dict[str, Callable[[list[str]], None]] = {
    "reuse": bench_replay,
    "mutations": bench_mutations,
}


def main(names: list[str]) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for variable in ("ASSAY_DATA", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    if names and names[0] in ON_A_CHECKOUT:
        ON_A_CHECKOUT[names[0]](names[1:])
        return
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"bench: the benchmarks are {', '.join([*BENCHMARKS, *ON_A_CHECKOUT])}")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))
        print(flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
