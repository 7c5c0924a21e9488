"""Certifying and verifying a large release, and recording a run beside a long history."""

import json
import os
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path

from memory import noted_peak, noting_peak
from racing import ASSAY
from workloads import instant_suite

RESULTS_A_DAY = 250_000
TESTS_IN_A_RUN = 10_000


def measure(folder: Path, line: str, data: str = "data") -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    peak = folder / "peak"
    start = time.perf_counter()
    subprocess.run(
        noting_peak(peak, [ASSAY, *line.split()]),
        cwd=folder / "source",
        env=os.environ | {"ASSAY_DATA": str(folder / data)},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start, noted_peak(peak)


def write_suite(folder: Path, tests: int) -> None:
    (folder / "source").mkdir(exist_ok=True)
    settings = json.loads(instant_suite(tests)) | {"certification": {"suites": ["instant"]}}
    (folder / "source" / "assay.yaml").write_text(json.dumps(settings))


def bench_release(folder: Path) -> None:
    print(f"A release of {RESULTS_A_DAY:,} results, median of 3")
    write_suite(folder, RESULTS_A_DAY)
    measure(folder, f"run --release 1 --subject sha256:{'a' * 64}")
    measure(folder, "key export --out ../key.pem")
    for line in ("certify 1 --out ../certificate", "verify ../certificate --key ../key.pem"):
        seconds, megabytes = zip(*(measure(folder, line) for _ in range(3)), strict=True)
        print(f"  {line.split()[0]:<10}{statistics.median(seconds):6.2f} s{max(megabytes):6.0f} MB")
    print(f"  the file has {(folder / 'certificate').stat().st_size / 1e6:.1f} MB")


def copy_first_run(database: Path, runs: int) -> None:
    """Running each for real would take hours."""
    with closing(sqlite3.connect(database)) as store, store:
        for table, key in (
            ("runs", "key"),
            *((t, "run") for t in ("shard_attempts", "units", "results")),
        ):
            columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
            changed = {key: "?1", "id": "'copy-' || ?1"}
            values = ", ".join(changed.get(column, column) for column in columns)
            store.executemany(
                f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} = 1",
                [(number,) for number in range(2, runs + 1)],
            )
        store.execute("UPDATE counters SET value = ? WHERE name = 'run'", (runs,))


def bench_history(folder: Path) -> None:
    print(f"Recording {TESTS_IN_A_RUN:,} results, beside {RESULTS_A_DAY:,} a day, median of 11")
    write_suite(folder, TESTS_IN_A_RUN)
    times: dict[int, list[float]] = {1: [], 30: []}
    for days in times:
        measure(folder, "run", f"{days}")
        copy_first_run(folder / f"{days}" / "assay.db", days * RESULTS_A_DAY // TESTS_IN_A_RUN)
    os.sync()
    for _ in range(11):
        for days, samples in times.items():
            samples.append(measure(folder, "run", f"{days}")[0])
    short, long = (statistics.median(samples) for samples in times.values())
    print(f"  with 1 day {short:.3f} s, with 30 days {long:.3f} s: {long / short:.2f}")


def bench_certify(folder: Path) -> None:
    bench_release(folder)
    bench_history(folder)
