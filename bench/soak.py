"""Ten reference days on one server, compressed, with retention on.

Runners are stood in for, as in the ingest benchmark. Each day is 1,000 runs of 250 tests.
"""

import http.client
import json
import os
import re
import shutil
import signal
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import Any, TextIO

from support.program import BIN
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


def describe_day(day: int, took: float, traffic: Traffic) -> None:
    process = Path(f"/proc/{traffic.server.process.pid}")
    memory = int(re.findall(r"VmRSS:\s*(\d+)", (process / "status").read_text())[0]) * 1024 / 1e6
    record = (traffic.server.data / "assay.db").stat().st_size / 1e6
    line = (
        f"  {day:3}{took:7.0f}{memory:8.0f}{len(list((process / 'fd').iterdir())):6}{record:8.0f}"
    )
    for kind in ("submit", "report", "read"):
        cuts = statistics.quantiles(traffic.seconds[kind], n=100)
        line += f"{1000 * cuts[49]:8.1f}{1000 * cuts[98]:6.0f}"
    print(line, flush=True)
    traffic.seconds.clear()


def bench_soak(folder: Path) -> None:
    print(f"{DAYS} days of {RUNS * TESTS:,} results, each in {DAY_SECONDS} s, and kept for one")
    print("  day      s  RAM MB   fds   DB MB  submit   p99  report   p99    read   p99  (ms)")
    shutil.copy(BIN / "assay", folder)
    os.mkfifo(folder / "runners")
    runner = folder / "assay-runner"
    runner.write_text(f"#!/bin/sh\necho $ASSAY_RUNNER_TOKEN $$ >{folder}/runners\nexec sleep 60\n")
    runner.chmod(0o755)
    server = Server(
        folder,
        program=folder / "assay",
        clusters=[{"name": "local", "local": {"cpu": 4 * CLIENTS, "memory": "128Gi"}}],
        sandbox={"enabled": False},
        retention={"maxAge": f"{DAY_SECONDS}s"},
    )
    # Open for writing too, so that it does not end between two runners.
    runners = os.fdopen(os.open(folder / "runners", os.O_RDWR))
    with closing(server.start()), runners, ThreadPoolExecutor(CLIENTS) as pool:
        traffic = Traffic(server, runners)
        for day in range(1, DAYS + 1):
            began = time.monotonic()
            times = [began + DAY_SECONDS * number / RUNS for number in range(RUNS)]
            list(pool.map(traffic.one_run, range(RUNS), times))
            describe_day(day, time.monotonic() - began, traffic)
        print(f"  retention took {sum(line['runs'] for line in server.logged('expired')):,} runs")
