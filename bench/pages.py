"""The queries behind each page, on a month of history, while results come in."""

import json
import os
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ingest import TESTS, act_as_runner, start_server
from pages_browser import measure
from support.program import BIN, wait_until
from support.server import ADMIN, Server, one_test
from support.services import Postgres

DAYS = int(os.environ.get("ASSAY_BENCH_DAYS", "30"))
VIEWS = 200
SECONDS_BETWEEN_RUNS = 4
# As pages_fill.cc has them.
SUITES = {f"suite-{number}": f"team-{number % 20}" for number in range(100)}
TENANTS = [
    {"name": "default"},
    *({"name": f"team-{n}", "certification": {"suites": [f"suite-{n}"]}} for n in range(20)),
]


def flaky_test(suite: str) -> str:
    return f"tests/test_{suite.removeprefix('suite-')}_0.py::test_7"


def add_records(server: Server) -> None:
    """A quarantine in each suite, and a deployment of each every other day."""
    now = datetime.now(UTC)
    for suite, tenant in SUITES.items():
        entry = {"suite": suite, "test": flaky_test(suite), "owner": tenant, "ticket": "T-1"}
        server.call("POST", "/v1/quarantines", entry | {"tenant": tenant, "expires": "14d"})
        for age in range(DAYS, 0, -2):
            at = now - timedelta(days=age)
            commit = {
                "id": os.urandom(20).hex(),
                "committedAt": f"{at - timedelta(hours=9):%FT%TZ}",
            }
            deployment = {"tenant": tenant, "service": suite, "deployedAt": f"{at:%FT%TZ}"}
            server.ask("POST", "/v1/deployments", deployment | {"commits": [commit]})


def queries(server: Server, view: int, dice: random.Random) -> Iterator[tuple[str, str, Any]]:
    """What one person's pages ask, as (page, path, query).

    Half of them look at one of the largest suites, half at a failed run, and one in five is an
    operator, who sees every tenant.
    """
    suite = f"suite-{dice.randrange(5 if view % 2 else len(SUITES))}"
    named = {"tenant": SUITES[suite], "suite": suite}
    scope = {} if view % 5 == 0 else {"tenant": SUITES[suite]}
    month = {"window": f"{DAYS}d"}
    for narrowed in (
        {},
        {"submittedBy": f"developer-{dice.randrange(200)}"},
        {"verdict": "failed"},
        {"branch": "main", "suite": suite},
    ):
        yield "Runs", "/v1/runs", scope | narrowed

    failed = {"verdict": "failed"} if view % 4 < 2 else {}
    runs = server.get(f"/v1/runs?{urlencode(named | failed)}")["runs"]
    run = f"/v1/runs/{dice.choice(runs or server.get('/v1/runs')['runs'])['runId']}"
    for part in "", "/triage", "/explanation", "/attempts", "/artifacts", "/attempts/1/log":
        yield "Run", run + part, {}
    yield "Run", f"{run}/tests", {"status": "flaky"}
    yield "Run", f"{run}/tests", {"limit": 1000}
    yield "Run", f"{run}/results", {"test": flaky_test(suite)}

    history = {"tenant": SUITES[suite], "test": flaky_test(suite)}
    yield "Test", f"/v1/suites/{suite}/history", history | month
    yield "Suites", "/v1/suites", scope | month
    yield "Suites", "/v1/indicators", named | month
    yield "Suites", "/v1/flakes", named | month | {"failures": "false"}
    yield "Suites", f"/v1/suites/{suite}/slowest", {"tenant": SUITES[suite]}
    yield "Quarantine", "/v1/quarantines", scope
    yield "Releases", "/v1/releases", scope
    for release in server.get(f"/v1/releases?tenant={SUITES[suite]}&limit=1")["releases"]:
        asked = {key: release[key] for key in ("tenant", "release", "subject")}
        yield "Releases", "/v1/releases/assessment", asked
    yield "Queue", "/v1/queue", scope
    yield "Queue", "/v1/clusters", {}
    yield "Queue", "/v1/costs", scope | month
    for part in "indicators", "delivery":
        yield "Platform", f"/v1/{part}", scope | month
    for part in "deployments", "incidents", "tokens", "outbox":
        yield "Platform", f"/v1/{part}", scope
    yield "Platform", "/v1/audit", scope | {"newestFirst": "true", "limit": 50}


def keep_ingesting(server: Server, stop: threading.Event) -> int:
    """Returns how many results were acknowledged."""
    results = 0
    while not stop.is_set():
        due = time.monotonic() + SECONDS_BETWEEN_RUNS
        run_id = server.submit({"name": "live", "command": "x", "shards": 1}, tenant="default")
        (token,) = wait_until(lambda: list((server.folder / "tokens").iterdir()))
        token.unlink()
        act_as_runner(server.port, token.name, threading.Barrier(1))
        if server.wait(run_id)["counts"]["passed"] != TESTS:
            raise RuntimeError("results are missing")
        results += TESTS
        stop.wait(due - time.monotonic())
    return results


def time_queries(server: Server) -> None:
    times: dict[str, dict[str, list[float]]] = {}
    dice = random.Random(1)
    stop = threading.Event()
    began = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        ingest = pool.submit(keep_ingesting, server, stop)
        try:
            for view in range(VIEWS):
                for page, path, query in queries(server, view, dice):
                    start = time.perf_counter()
                    answer = server.call("GET", f"{path}?{urlencode(query)}")
                    took = 1000 * (time.perf_counter() - start)
                    if answer.status != 200:
                        raise RuntimeError(f"{path}: {answer.body!r}")
                    route = path.rpartition("/")[2]
                    times.setdefault(page, {}).setdefault(route, []).append(took)
        finally:
            stop.set()
    print(f"  {'page':<12}{'median':>8}{'p95':>8}   its slowest query, by p95")
    for page, routes in times.items():
        every = [took for samples in routes.values() for took in samples]
        worst, route = max((p95(taken), name) for name, taken in routes.items() if taken[20:])
        print(f"  {page:<12}{statistics.median(every):8.1f}{p95(every):8.1f}   {route} {worst:.0f}")
    print(f"  meanwhile {ingest.result() / (time.perf_counter() - began):,.0f} results a second")


def p95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def on_a_month(folder: Path, database: str | None) -> None:
    (folder / "data").mkdir(parents=True)
    fill = BIN.parent / "bench" / "pages-fill"
    subprocess.run([fill, database or folder / "data" / "assay.db", str(DAYS)], check=True)
    server = start_server(folder, database, tenants=TENANTS)
    try:
        add_records(server)
        time_queries(server)
    finally:
        server.close()


def in_a_browser(folder: Path) -> None:
    report = """awk 'BEGIN { print "1..100000"; for (n = 1; n <= 100000; n++)
      print (n % 2000 ? "ok " : "not ok ") n " - test_" n }' > "$XML_OUTPUT_FILE"; exit 1"""
    log = "seq --format '%099.0f' 1000000"
    server = Server(folder).start()
    try:
        suites = {"name": "many", "command": report, "shards": 1, "retries": 0}, one_test(log)
        many, long = (server.wait(server.submit(suite), seconds=600) for suite in suites)
        print(f"In Chromium, a run of {many['counts']['tests']:,} tests and a long log (ms)")
        for name, figure in measure(server.url, ADMIN, many["runId"], long["runId"]).items():
            print(f"  {name:<22}{json.dumps(figure)}")
    finally:
        server.close()


def bench_pages(folder: Path) -> None:
    print(f"Milliseconds a query, over {VIEWS} views of each page, with {DAYS} reference days")
    print("SQLite", flush=True)
    on_a_month(folder / "sqlite", None)
    print("PostgreSQL", flush=True)
    with Postgres() as postgres:
        on_a_month(folder / "postgres", postgres.fresh_database())
    in_a_browser(folder / "browser")
