"""The benchmarks by name, and the smaller ones themselves."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from certify import bench_certify
from checkout import bench_newcomer, bench_rebuild
from ingest import bench_ingest
from kubernetes import bench_kubernetes
from pages import bench_pages
from peers import bench_ctest, bench_go, bench_jest, bench_nextest, bench_pytest
from racing import ASSAY, PYTEST, race
from reports import write_junit
from soak import bench_soak
from triage import bench_triage
from workloads import instant_suite, sharding_ratios

from capacity import bench_capacity

ROOT = Path(__file__).resolve().parents[1]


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
        run = f"/usr/bin/time -f %M -o {tests}.peak {shlex.quote(ASSAY)} run -f {tests}.yaml"
        contenders[f"{tests:,}"] = [["sh", "-c", f"ASSAY_DATA=$(mktemp -dp .) {run}"]]
    medians = race(contenders, folder, rounds=3)
    print(f"  100,000 / 10,000: {medians['100,000'] / medians['10,000']:.1f}")
    for tests in (100_000, 1_000_000):
        peak = int((folder / f"{tests}.peak").read_text()) * 1024 / 1e6
        print(f"  largest process with {tests:,}: {peak:.0f} MB")


def bench_sharding(folder: Path) -> None:
    print(
        "Makespan over its lower bound, planned from an earlier recording, at 8, 16 and 40 shards"
    )
    tables = Path(os.environ.get("ASSAY_SHARED", ROOT.parent / "shared")) / "data" / "durations"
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
    subprocess.run([ROOT / "build" / "bench" / "admission-bench"], cwd=folder, check=True)


def bench_selection(folder: Path) -> None:
    tables = Path(os.environ.get("ASSAY_SHARED", ROOT.parent / "shared")) / "data" / "history"
    if not tables.exists():
        print(f"  skipped: the third-party histories in {tables} are absent")
        return
    histories = sorted(path for path in tables.glob("*.csv.gz") if ".changes." not in path.name)
    program = ROOT / "build" / "bench" / "selection-bench"
    subprocess.run([program, *histories], cwd=folder, check=True)


def bench_reports(folder: Path) -> None:
    print("A JUnit report of 500 MB, median of 3")
    tests, failed = write_junit(folder / "report.xml", 500_000_000)
    report = f"/usr/bin/time -f %M -o peak {shlex.quote(ASSAY)} report report.xml --json >counts"
    medians = race(
        {
            "bare Expat": [[str(ROOT / "build" / "bench" / "expat-bench"), "report.xml"]],
            "Assay": [["sh", "-c", report]],
        },
        folder,
        rounds=3,
    )
    counts = json.loads((folder / "counts").read_text())
    if (counts["tests"], counts["failed"]) != (tests, failed):
        sys.exit(f"bench: the report has {tests} tests and {failed} failures, not {counts}")
    peak = int((folder / "peak").read_text()) * 1024 / 1e6
    print(f"  {tests:,} tests at {500 / medians['Assay']:.0f} MB/s, in {peak:.0f} MB of memory")
    print(f"  Assay's speed / bare Expat's: {medians['bare Expat'] / medians['Assay']:.2f}")


def bench_faults(folder: Path) -> None:
    simulation = ROOT / "build" / "tests" / "fault-simulation"
    subprocess.run([simulation, "0", "100000"], cwd=folder, check=True)


BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "pytest": bench_pytest,
    "ctest": bench_ctest,
    "go": bench_go,
    "jest": bench_jest,
    "nextest": bench_nextest,
    "overhead": bench_overhead,
    "scale": bench_scale,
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


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"bench: the benchmarks are {', '.join(BENCHMARKS)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for variable in ("ASSAY_DATA", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))
        print(flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
