"""The capacity loop, on a virtual clock and on a real control plane, and the simulator's truth."""

import json
import math
import os
import random
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path

from support.hollow import Scenario, control_plane, histogram
from support.program import BIN, ROOT
from support.server import Server
from support.witness import listed_suite

NODES = int(os.environ.get("ASSAY_BENCH_NODES", "1000"))


def bench_hollow_nodes(folder: Path, number: int) -> None:
    print(f"Scenario {number} at {NODES:,} hollow nodes, on a real control plane", flush=True)
    folder.mkdir()
    with control_plane() as cluster:
        scenario = Scenario(cluster, folder, number, NODES)
        with closing(scenario.server) as server:
            scenario.start()
            took = scenario.play()
            nodes = scenario.nodes_in_the_cluster()
            if nodes != scenario.expected or not scenario.all_run():
                raise RuntimeError(f"it ended with {nodes} nodes, or with pods that do not run")
            print(f"  converged on {nodes:,} nodes in {took:.0f} s")
            for name in "iteration", "unschedulable_to_request":
                buckets, total = histogram(server, f"capacity_{name}_seconds")
                if count := buckets[math.inf]:
                    counts = ", ".join(f"{bound:g} s: {n:.0f}" for bound, n in buckets.items())
                    print(f"  {name}: mean {total / count:.3f} s; up to {counts}", flush=True)


def bench_agreement(folder: Path) -> None:
    print("Pre-merge waits in a burst of 30 runs on 4 CPUs: real, and simulated")
    dice = random.Random(1)
    arrivals = sorted(dice.randrange(40) for _ in range(30))
    size = {"cpu": 1, "memory": "256Mi"}
    machine = {"cpu": 4, "memory": "8Gi"}
    suite = listed_suite(4, "sleep 2", shards=2, splitBy="test", resources=size)
    with closing(Server(folder, clusters=[{"name": "local", "local": machine}]).start()) as server:
        server.wait(server.submit(suite))
        began = time.monotonic()
        runs = []
        for second in arrivals:
            time.sleep(max(0, began + second - time.monotonic()))
            runs.append(server.submit(suite))
        waits = []
        for run_id in runs:
            server.wait(run_id, seconds=600)
            shards = server.get(f"/v1/runs/{run_id}/explanation")["shards"]
            waits.append(min(shard["startedMs"] for shard in shards) / 1000)
    times = [f"09:00:{second:02}" for second in arrivals]
    scenario = {
        "from": "09:00",
        "until": "09:10",
        "clusters": [{"name": "local", "groups": [{"nodes": "1:1:machine", **machine}]}],
        "loads": [{"at": times, "shards": 2, "tests": 4, "shardTime": "4s", "resources": size}],
    }
    (folder / "burst.yaml").write_text(json.dumps(scenario))
    answer = subprocess.check_output([BIN / "assay", "simulate", folder / "burst.yaml", "--json"])
    simulated = json.loads(answer)["variants"][0]["waits"]["premerge"]
    p95 = sorted(waits)[math.ceil(0.95 * len(waits)) - 1]
    for name, real in ("mean", statistics.mean(waits)), ("p95", p95):
        guess = simulated[f"{name}Seconds"]
        print(f"  {name:<6}{real:6.1f} s{guess:6.1f} s   {guess / real - 1:+.0%}")


def bench_capacity(folder: Path) -> None:
    subprocess.run([BIN.parent / "bench" / "capacity-bench"], check=True)
    morning = ROOT / "examples" / "capacity" / "release-morning.yaml"
    subprocess.run([BIN / "assay", "simulate", morning], check=True)
    bench_agreement(folder / "agreement")
    for number in 1, 4:
        bench_hollow_nodes(folder / f"scenario-{number}", number)
