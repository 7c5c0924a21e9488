"""What Assay adds to a bare Job, and what it costs to follow a thousand pods."""

import json
import shutil
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from memory import peak_of
from support.hollow import Admin
from support.kubernetes import GATEWAY, Cluster, ClusterServer, lay_out_runner_image
from support.program import wait_until
from support.server import one_test
from support.witness import Witness

ROUNDS, PODS, NODES, IDLE_SECONDS = 9, 1000, 20, 10


def without_assay(job: dict[str, Any], name: str, command: str) -> dict[str, Any]:
    """The same pod, whose first container only copies the runner and whose second runs the test."""
    pod = job["spec"]["template"]["spec"]
    pod["initContainers"][0]["command"] = ["/busybox", "cp", "/usr/bin/assay-runner", "/assay/"]
    pod["containers"][0]["command"] = ["/bin/sh", "-c", command]
    spec = {
        "completionMode": "Indexed",
        "completions": 1,
        "ttlSecondsAfterFinished": 0,
        "template": {"spec": pod},
    }
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def bench_first_result(folder: Path) -> None:
    print(f"From submission to the first result, median of {ROUNDS}")

    def with_busybox(rootfs: Path) -> None:
        lay_out_runner_image(rootfs)
        shutil.copy("/bin/busybox", rootfs)

    with Cluster(nodes=1) as cluster:
        cluster.load("runner:1", with_busybox)
        server, witness, admin = ClusterServer(folder, [cluster]).start(), Witness(), Admin(cluster)
        try:
            cluster.expose(witness)
            witness.host = GATEWAY
            server.submit(one_test(witness.hold("first")))
            witness.hear("first")
            (job,) = server.shards("jobs")
            witness.release("first")
            times: dict[str, list[float]] = {"bare Job": [], "Assay": []}
            for turn in range(ROUNDS):
                for name, samples in times.items():
                    wait_until(lambda: not cluster.items("pods", "-n", server.space()))
                    word = f"{name[0]}{turn}"
                    start = time.perf_counter()
                    if name == "Assay":
                        run_id = server.submit(one_test(witness.say(word)))
                        wait_until(lambda run_id=run_id: server.results(run_id))
                    else:
                        bare = without_assay(job, word, witness.say(word))
                        admin.call("POST", f"/apis/batch/v1/namespaces/{server.space()}/jobs", bare)
                        witness.hear(word)
                    samples.append(time.perf_counter() - start)
        finally:
            server.close()
            witness.close()
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    for name, samples in times.items():
        print(f"  {name:<12}{medians[name]:6.2f} s   ({min(samples):.2f} to {max(samples):.2f})")
    print(f"  Assay adds {medians['Assay'] - medians['bare Job']:.2f} s")


def add_fake_node(admin: Admin, name: str) -> None:
    room = {"cpu": "64", "memory": "256Gi", "pods": "110"}
    status = {
        "allocatable": room,
        "capacity": room,
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    admin.call("POST", "/api/v1/nodes", {"metadata": {"name": name}, "status": status})
    admin.call("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}})


def bench_tracking(folder: Path) -> None:
    print(f"Following {PODS:,} pods on nodes that are fake")
    audit, policy = folder / "audit.log", folder / "policy.json"
    rule = {"level": "Metadata", "userGroups": ["system:serviceaccounts:bench-system"]}
    policy.write_text(
        json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]})
    )
    fast = "--kube-api-qps=1000 --kube-api-burst=1000"

    def requests() -> Counter[str]:
        events = (json.loads(line) for line in audit.read_text().splitlines())
        return Counter(
            one["verb"]
            for one in events
            if one["stage"] == "RequestReceived" and "objectRef" in one
        )

    with (
        Cluster(
            CLUSTER_APISERVER_FLAGS=f"--audit-policy-file={policy} --audit-log-path={audit}",
            CLUSTER_CONTROLLER_FLAGS=f"--node-monitor-grace-period=2h {fast}",
            CLUSTER_SCHEDULER_FLAGS=fast,
        ) as cluster,
        ThreadPoolExecutor(4) as pool,
    ):
        admin = Admin(cluster)
        for node in range(NODES):
            add_fake_node(admin, f"fake-{node}")
        server = ClusterServer(folder, [cluster], kubernetes={"namespacePrefix": "bench-"}).start()
        try:
            runs = [
                server.submit({"name": "wide", "command": "x", "shards": 100})
                for _ in range(PODS // 100)
            ]
            bound = (
                "get",
                "pods",
                "-n",
                server.space(),
                "--field-selector=spec.nodeName!=",
                "-o",
                "name",
            )
            wait_until(lambda: len(cluster.kubectl(*bound).split()) == PODS, 180)
            paths = [
                f"/api/v1/namespaces/{server.space()}/pods/{name.removeprefix('pod/')}/status"
                for name in cluster.kubectl(*bound).split()
            ]

            def report(state: dict[str, Any]) -> None:
                container = {
                    "name": "tests",
                    "image": "x",
                    "imageID": "fake",
                    "ready": False,
                    "restartCount": 0,
                    "state": state,
                }
                list(
                    pool.map(
                        lambda path: admin.call(
                            "PATCH", path, {"status": {"containerStatuses": [container]}}
                        ),
                        paths,
                    )
                )

            def seen() -> int:
                return sum(
                    one.get("image") == "fake" for run in runs for one in server.attempts(run)
                )

            report({"waiting": {"reason": "ContainerCreating"}})
            before = requests()
            time.sleep(IDLE_SECONDS)
            idle = requests() - before
            report({"running": {}})
            wait_until(lambda: seen() == PODS)
            peak = peak_of(server.process.pid)
        finally:
            server.close()
    print(f"  requests until all were bound and starting: {dict(before)}")
    print(f"  in {IDLE_SECONDS} idle seconds, apart from the readiness probe: {dict(idle)}")
    print(f"  the server's peak, once it had seen each of them run: {peak:.0f} MB")


def bench_kubernetes(folder: Path) -> None:
    for part in (bench_first_result, bench_tracking):
        (folder / part.__name__).mkdir()
        part(folder / part.__name__)
