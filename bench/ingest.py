"""Durable results over HTTP, beside bare SQLite.

A real server is given a stand-in for its runner, which only hands over its token. This program then
speaks the runner's protocol for 32 runs at once. Their 256,000 results are a reference day.
"""

import contextlib
import http.client
import json
import resource
import shutil
import sqlite3
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from memory import peak_of
from stand_in import server_with_runner
from support.program import wait_until
from support.server import Server
from support.services import Postgres

RUNNERS, TESTS, BATCH, STREAMS, ROUNDS = 32, 8000, 100, 2000, 5


@dataclass
class Measured:
    per_second: float
    peak_megabytes: float


def start_server(folder: Path, database: str | None, **config: object) -> Server:
    (folder / "tokens").mkdir(parents=True)
    return server_with_runner(
        f"touch {folder}/tokens/$ASSAY_RUNNER_TOKEN; exec sleep 600",
        folder,
        database,
        clusters=[{"name": "local", "local": {"cpu": RUNNERS, "memory": "64Gi"}}],
        limits={"requestsPerSecond": 100_000},
        **config,
    ).start()


def act_as_runner(port: int, token: str, together: threading.Barrier) -> float:
    """Returns the time at which its last result was acknowledged."""
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def post(route: str, body: bytes) -> bytes:
        connection.request(
            "POST", f"/v1/runner/{route}", body, {"Authorization": f"Bearer {token}"}
        )
        response = connection.getresponse()
        text = response.read()
        if response.status != 200:
            together.abort()
            raise RuntimeError(text)
        return text

    suite = json.loads(post("claim", b""))["suite"]["name"]
    units = [{"id": f"tests/test_{suite}.py::test_{n}", "file": suite} for n in range(TESTS)]
    post("listing", json.dumps({"framework": "pytest", "units": units}).encode())
    steps = json.loads(post("report", b'{"sequence": 1, "wantsWork": true}'))["steps"]
    reports: list[bytes] = []
    for first in range(0, TESTS, BATCH):
        batch = [step["unit"] for step in steps[first : first + BATCH]]
        passes = [{"unit": unit, "outcome": "passed", "duration": 1234} for unit in batch]
        report = {"sequence": 2 + len(reports), "observations": passes, "accounted": batch}
        reports.append(json.dumps(report).encode())
    together.wait()
    for body in reports:
        post("report", body)
    done = time.perf_counter()
    together.wait()
    post(
        "report", json.dumps({"sequence": 2 + len(reports), "finish": {"ending": "done"}}).encode()
    )
    return done


def ingest(folder: Path, database: str | None = None, streams: int = 0) -> Measured:
    server = start_server(folder, database)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(RUNNERS) as pool:
        stack.callback(server.close)
        runs = [
            server.submit({"name": f"s{n}", "command": "x", "shards": 1}) for n in range(RUNNERS)
        ]
        waiting = server.submit({"name": "waiting", "command": "x"})
        for _ in range(streams):
            stack.enter_context(server.open("GET", f"/v1/runs/{waiting}/events")).readline()
        wait_until(lambda: len(list((folder / "tokens").iterdir())) == RUNNERS)
        starts: list[float] = []
        together = threading.Barrier(RUNNERS, lambda: starts.append(time.perf_counter()))
        tokens = [file.name for file in (folder / "tokens").iterdir()]
        end = max(pool.map(lambda token: act_as_runner(server.port, token, together), tokens))
        if any(server.wait(run)["counts"]["passed"] != TESTS for run in runs):
            raise RuntimeError("results are missing")
        return Measured(RUNNERS * TESTS / (end - starts[0]), peak_of(server.process.pid))


def bare_sqlite(source: Path, target: Path, batches_in_a_commit: int, *more: str) -> float:
    """The server's own rows and table, copied from memory inside SQLite, so no Python is timed.

    `more` names other parts of the server's schema to make as well.
    """
    database = sqlite3.connect(target, isolation_level=None)
    database.executescript(f"""
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 16000;
        PRAGMA cache_size = -8192; PRAGMA temp_store = MEMORY; ATTACH '{source}' AS server;
        CREATE TEMP TABLE given AS SELECT * FROM server.results
          ORDER BY (sequence - 1) / {BATCH}, run, sequence""")
    schema = dict(database.execute("SELECT name, sql FROM server.sqlite_master"))
    database.executescript(";".join(["DETACH server", *(schema[n] for n in ("results", *more))]))
    size = BATCH * batches_in_a_commit
    start = time.perf_counter()
    for first in range(1, RUNNERS * TESTS, size):
        copy = "INSERT INTO results SELECT * FROM given WHERE rowid >= ? AND rowid < ?"
        database.execute(copy, (first, first + size))
    seconds = time.perf_counter() - start
    database.close()
    return RUNNERS * TESTS / seconds


def bench_ingest(folder: Path) -> None:
    print(f"Results a second, in batches of {BATCH} from {RUNNERS} runners, median of {ROUNDS}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    rates: dict[str, list[float]] = {}
    peaks = []
    with Postgres() as postgres:
        for turn in range(ROUNDS):
            here = folder / str(turn)
            plain = ingest(here / "plain")
            peaks.append(plain.peak_megabytes)
            rows = here / "plain" / "data" / "assay.db"
            for name, rate in {
                "Assay": plain.per_second,
                "Assay, with idle streams": ingest(here / "streams", streams=STREAMS).per_second,
                "Assay on PostgreSQL": ingest(here / "pg", postgres.fresh_database()).per_second,
                "bare SQLite": bare_sqlite(rows, here / "bare.db", 1),
                "bare, with its index": bare_sqlite(rows, here / "index.db", 1, "results_by_test"),
                "bare, 32 batches a commit": bare_sqlite(rows, here / "grouped.db", RUNNERS),
            }.items():
                rates.setdefault(name, []).append(rate)
            shutil.rmtree(here)
    median = {name: statistics.median(samples) for name, samples in rates.items()}
    for name, samples in rates.items():
        print(f"  {name:<28}{median[name]:10,.0f}   ({min(samples):,.0f} to {max(samples):,.0f})")
    for peer in ("bare SQLite", "bare, with its index"):
        print(f"  Assay / {peer}: {median['Assay'] / median[peer]:.2f}")
    with_streams = median["Assay, with idle streams"] / median["Assay"]
    print(f"  with {STREAMS:,} streams / without: {with_streams:.2f}")
    print(f"  the server's peak after {RUNNERS * TESTS:,} results: {max(peaks):.0f} MB")
