"""Ten reference days on one server, compressed, with retention on.

Runners are stood in for, as in the ingest benchmark. Each day is 1,000 runs of 250 tests.
"""

import http.client
import json
import os
import signal
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, TextIO

from memory import resident_of
from stand_in import server_with_runner
from support.server import ADMIN, Server

DAYS, RUNS, TESTS, SUITES, BATCH, CLIENTS = 10, 1000, 250, 200, 50, 8
DAY_SECONDS = 30


class Traffic:
    def __init__(self, server: Server, runners: TextIO) -> None:
        self.server = server
        self.runners = runners
        self.turn = Lock()
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def one_run(self, number: int, due: float) -> None:
        time.sleep(max(0, due - time.monotonic()))
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port)

        def call(kind: str, path: str, token: str, body: object = None) -> dict[str, Any]:
            text = None if body is None else json.dumps(body)
            began = time.perf_counter()
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            connection.request("POST" if text else "GET", path, text, headers)
            answer = (response := connection.getresponse()).read()
            self.seconds[kind].append(time.perf_counter() - began)
            if response.status >= 300:
                raise RuntimeError(answer)
            return dict(json.loads(answer))

        suite = {"name": f"s{number % SUITES}", "command": "x", "shards": 1}
        call("submit", "/v1/runs", ADMIN, {"suite": suite})
        with self.turn:
            token, runner = self.runners.readline().split()
        claim = call("claim", "/v1/runner/claim", token, {})
        name = claim["suite"]["name"]
        units = [{"id": f"tests/test_{name}.py::test_{n}", "file": name} for n in range(TESTS)]
        call("list", "/v1/runner/listing", token, {"framework": "pytest", "units": units})
        reports: list[dict[str, object]] = [{"wantsWork": True}]
        for first in range(0, TESTS, BATCH):
            batch = list(range(first, first + BATCH))
            passes = [{"unit": unit, "outcome": "passed", "duration": 1234} for unit in batch]
            reports.append({"observations": passes, "accounted": batch, "log": "." * 1000})
        reports.append({"finish": {"ending": "done"}})
        for sequence, report in enumerate(reports, 1):
            call("report", "/v1/runner/report", token, report | {"sequence": sequence})
        os.kill(int(runner), signal.SIGTERM)
        run = call("read", f"/v1/runs/{claim['runId']}", ADMIN)
        if (run["verdict"], run["counts"]["passed"]) != ("passed", TESTS):
            raise RuntimeError(run)
        connection.close()


@dataclass
class Day:
    seconds: float
    memory_megabytes: float
    descriptors: int
    record_megabytes: float
    expired_runs: int
    latencies: dict[str, list[float]] = field(repr=False)


def end_day(seconds: float, traffic: Traffic) -> Day:
    server = traffic.server
    latencies, traffic.seconds = traffic.seconds, defaultdict(list)
    return Day(
        seconds=seconds,
        memory_megabytes=resident_of(server.process.pid),
        descriptors=len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())),
        record_megabytes=(server.data / "assay.db").stat().st_size / 1e6,
        expired_runs=sum(line["runs"] for line in server.logged("expired")),
        latencies=latencies,
    )


def soak(folder: Path, runs: int, day_seconds: int) -> Iterator[Day]:
    """Each day has so many runs, and they are kept for one."""
    os.mkfifo(folder / "runners")
    server = server_with_runner(
        f"echo $ASSAY_RUNNER_TOKEN $$ >{folder}/runners; exec sleep 60",
        folder,
        clusters=[{"name": "local", "local": {"cpu": 4 * CLIENTS, "memory": "128Gi"}}],
        retention={"maxAge": f"{day_seconds}s"},
    )
    # Open for writing too, so that it does not end between two runners.
    runners = os.fdopen(os.open(folder / "runners", os.O_RDWR))
    with closing(server.start()), runners, ThreadPoolExecutor(CLIENTS) as pool:
        traffic = Traffic(server, runners)
        for _ in range(DAYS):
            began = time.monotonic()
            times = [began + day_seconds * number / runs for number in range(runs)]
            list(pool.map(traffic.one_run, range(runs), times))
            yield end_day(time.monotonic() - began, traffic)


def bench_soak(folder: Path) -> None:
    print(f"{DAYS} days of {RUNS * TESTS:,} results, each in {DAY_SECONDS} s, and kept for one")
    print("  day      s  RAM MB   fds   DB MB expired", end="")
    print("  submit   p99  report   p99    read   p99  (ms)")
    for number, day in enumerate(soak(folder, RUNS, DAY_SECONDS), 1):
        line = f"  {number:3}{day.seconds:7.0f}{day.memory_megabytes:8.0f}{day.descriptors:6}"
        line += f"{day.record_megabytes:8.0f}{day.expired_runs:8}"
        for kind in ("submit", "report", "read"):
            cuts = statistics.quantiles(day.latencies[kind], n=100)
            line += f"{1000 * cuts[49]:8.1f}{1000 * cuts[98]:6.0f}"
        print(line, flush=True)
