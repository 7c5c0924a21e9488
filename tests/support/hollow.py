"""Cluster Autoscaler's six scalability scenarios, on a real control plane with hollow nodes."""

import http.client
import json
import re
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from support.kubernetes import Cluster, ClusterServer
from support.snapshots import node, pod_spec

HOLLOW = {"key": "assay/hollow", "effect": "NoSchedule"}
TOLERANT = {"tolerations": [HOLLOW | {"operator": "Exists"}], "automountServiceAccountToken": False}
NODE = {"cpu": "9", "memory": "90Gi"}
FAST = "--kube-api-qps=1000 --kube-api-burst=1000"
PODS = "/api/v1/namespaces/default/pods"
SETS = "/apis/apps/v1/namespaces/default/replicasets"


class Admin:
    """Calls the API server directly, which is far quicker than kubectl."""

    def __init__(self, cluster):
        keys = cluster.authority.parent
        self.context = ssl.create_default_context(cafile=cluster.authority)
        self.context.load_cert_chain(keys / "admin.crt", keys / "admin.key")
        self.address = cluster.url.removeprefix("https://")
        self.own = threading.local()

    def call(self, method, path, body=None):
        if not hasattr(self.own, "link"):
            self.own.link = http.client.HTTPSConnection(self.address, context=self.context)
        kind = "merge-patch+json" if method == "PATCH" else "json"
        text = body and json.dumps(body)
        self.own.link.request(method, path, text, {"Content-Type": f"application/{kind}"})
        response = self.own.link.getresponse()
        answer = response.read()
        assert response.status < 300, answer
        return answer

    def create(self, collection, objects):
        with ThreadPoolExecutor(6) as pool:
            for _ in pool.map(lambda one: bool(self.call("POST", collection, one)), objects):
                pass


def replica_set(name, replicas, spec):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    return {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
    }


def loop_of(server):
    return server.get("/v1/capacity")["clusters"][0].get("loop", {"groups": []})


def histogram(server, name):
    """The count up to each bound, and the sum."""
    text = server.call("GET", "/metrics").body.decode()
    buckets = re.findall(rf'assay_{name}_bucket\{{.*le="(.*)"\}} (\S+)', text)
    total = re.search(rf"assay_{name}_sum\S* (\S+)", text)
    return {float(bound): float(count) for bound, count in buckets}, float(total[1]) if total else 0


def control_plane():
    # A thousand nodes' heartbeats would take much of a small machine.
    return Cluster(
        CLUSTER_CONTROLLER_FLAGS=f"--node-monitor-grace-period=2h {FAST}",
        CLUSTER_SCHEDULER_FLAGS=FAST,
    )


class Scenario:
    """`start` lays it out with the loop in a dry run, and `play` lets the loop act."""

    def __init__(self, cluster, folder, number, nodes):
        self.number, self.nodes = number, nodes
        self.admin = Admin(cluster)
        self.least = nodes * 97 // 100 if number == 4 else 1
        self.expected = {3: nodes * 7 // 10, 4: self.least}.get(number, nodes)
        self.running = {}
        self.made = 0
        self.server = ClusterServer(folder, [cluster], capacity=self.settings(dryRun=True))

    def settings(self, **more):
        loop = {
            "name": "a",
            "period": "1s",
            "prePull": False,
            "provider": {"hollow": {"registration": "10s", "heartbeat": "1h"}},
            "groups": [{"nodes": f"{self.least}:{self.nodes + 100}:a", **NODE}],
            "scaleDown": {"unneededFor": "5s", "afterAdd": "10m", "maxDrains": 10},
        }
        return {"clusters": [loop | more]}

    def add_nodes(self, name, count, pods_on_each=0, cpu="0", owned=True, **spec):
        names = [f"hollow-{self.made + n}" for n in range(count)]
        self.made += count
        marks = {"labels": {"assay/hollow": "true"}, "taints": [HOLLOW]}
        self.admin.create("/api/v1/nodes", [node(one, **NODE, **marks) for one in names])
        spec = pod_spec(cpu, **spec, **TOLERANT)
        notes = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}
        metadata = {"labels": {"app": name}, "annotations": notes}
        pods = (
            {"metadata": metadata | {"name": f"{on}-{n}"}, "spec": spec | {"nodeName": on}}
            for on in names
            for n in range(pods_on_each)
        )
        self.admin.create(PODS, pods)
        if owned and pods_on_each:
            self.add_pods(name, count * pods_on_each, spec)

    def add_pods(self, name, count, spec, fit=True):
        self.admin.call("POST", SETS, replica_set(name, count, spec))
        self.running[name] = count if fit else 0

    def start(self):
        most, rest = self.nodes * 7 // 10, self.nodes * 3 // 10
        if self.number <= 2:
            self.add_nodes("first", 1, 2, "4500m")
        elif self.number == 3:
            self.add_nodes("busy", most, 1, "6300m")
            self.add_nodes("empty", rest)
        elif self.number == 4:
            self.add_nodes("busy", most, 61, "100m", owned=False)
            self.add_nodes("light", rest, 31, "100m")
        elif self.number == 5:
            self.add_nodes("busy", most, 1, "8100m")
            self.add_nodes("pinned", rest, 1, "2700m", port=4321)
        else:
            self.add_nodes("first", 1, 1, "300m")
            self.add_pods("huge", self.nodes, pod_spec("18", **TOLERANT), fit=False)
        self.server.start()
        self.wait(lambda: self.all_run() and self.ready_nodes() == self.made)

    def play(self):
        """Returns the seconds until it had converged."""
        small = pod_spec("300m", **TOLERANT)
        self.server.reconfigure(capacity=self.settings())
        began = time.monotonic()
        later = 9 * self.nodes if self.number == 2 else 0
        if self.number in (1, 2, 6):
            self.add_pods("burst", 30 * self.nodes - (1 if self.number == 6 else 30) - later, small)
        if later:
            self.wait(lambda: any(group["coming"] for group in loop_of(self.server)["groups"]))
            self.add_pods("second", later, small)
        self.wait(lambda: self.all_run() and self.ready_nodes() == self.expected)
        took = time.monotonic() - began
        # Past the timer, so that a node too few or too many would show.
        iterations = self.iterations()
        self.wait(lambda: self.iterations() > iterations + 8)
        return took

    def iterations(self):
        return histogram(self.server, "capacity_iteration_seconds")[0].get(float("inf"), 0)

    def ready_nodes(self):
        """Nothing while any is coming or going."""
        for group in loop_of(self.server)["groups"]:
            if not group["coming"] + group["unready"] + group["leaving"]:
                return group["ready"]
        return None

    def all_run(self):
        sets = json.loads(self.admin.call("GET", SETS))["items"]
        ready = {one["metadata"]["name"]: one["status"].get("readyReplicas", 0) for one in sets}
        if ready != self.running:
            return False
        waiting = f"{PODS}?fieldSelector=status.phase=Pending&labelSelector=app=busy&limit=1"
        return not json.loads(self.admin.call("GET", waiting))["items"]

    def nodes_in_the_cluster(self):
        return len(json.loads(self.admin.call("GET", "/api/v1/nodes"))["items"])

    def wait(self, condition):
        end = time.monotonic() + 200 + 2 * self.nodes
        while not condition():
            assert time.monotonic() < end, (loop_of(self.server), self.server.log_text[-2000:])
            time.sleep(self.nodes / 300)
