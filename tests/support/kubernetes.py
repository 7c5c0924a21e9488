"""Real clusters from tools/cluster, and servers that use them."""

import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.program import BIN, CACHE, ROOT, lacking, wait_until
from support.server import Server

# How a pod reaches what `expose` lets in. It exists only inside a cluster's own network.
GATEWAY = "10.88.0.1"
IMAGE = "localhost/tests:1"
SMALL = {"cpu": "100m", "memory": "256Mi"}


def copy_in(rootfs, path):
    target = rootfs / Path(path).relative_to("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    if Path(path).is_dir():
        shutil.copytree(
            path,
            target,
            ignore_dangling_symlinks=True,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns("test", "config-3*"),
        )
    else:
        shutil.copy2(path, target)


def add_libraries(rootfs, *programs):
    linked = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    for library in set(re.findall(r"(/\S+) \(0x", linked)):
        copy_in(rootfs, library)


def lay_out_tests_image(rootfs):
    """BusyBox, bash, and Debian's Python with pytest. A sanitized runner needs libraries too."""
    (rootfs / "tmp").mkdir(parents=True)
    (rootfs / "tmp").chmod(0o1777)
    for program in ("/bin/busybox", "/bin/bash", "/usr/bin/python3", "/usr/lib/python3.11"):
        copy_in(rootfs, program)
    for applet in subprocess.check_output(["/bin/busybox", "--list"], text=True).split():
        if applet != "busybox":
            (rootfs / "bin" / applet).symlink_to("busybox")
    for package in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "attr", "py"):
        copy_in(rootfs, f"/usr/lib/python3/dist-packages/{package}")
    modules = Path("/usr/lib/python3.11/lib-dynload").glob("*.so")
    add_libraries(rootfs, "/bin/bash", "/usr/bin/python3", BIN / "assay-runner", *modules)


def lay_out_runner_image(rootfs):
    (rootfs / "usr/bin").mkdir(parents=True)
    shutil.copy(BIN / "assay-runner", rootfs / "usr/bin")
    add_libraries(rootfs, BIN / "assay-runner")


class Cluster:
    """`with` starts it, and at the end removes all of it."""

    def __init__(self, name="a", nodes=0, **variables):
        if not (CACHE / "kubernetes" / "installed.txt").exists() or os.geteuid() != 0:
            lacking("Kubernetes, which ./dev test installs for root if there is micromamba")
        if nodes and not Path("/sys/fs/cgroup/memory").exists():
            lacking("cgroup v1, which the test clusters' nodes need")
        self.name, self.nodes = name, nodes
        self.folder = Path(tempfile.mkdtemp(prefix="assay-k8s-"))
        self.env = os.environ | variables
        self.env |= {"CLUSTER_STATE": str(self.folder), "CLUSTER_TOOLS": str(CACHE / "kubernetes")}
        self.kubeconfig = self.folder / name / "admin.kubeconfig"

    def __enter__(self):
        try:
            self.tool("up")
            if self.nodes:
                self.load("tests:1", lay_out_tests_image)
                self.load("runner:1", lay_out_runner_image)
            for node in range(1, self.nodes + 1):
                self.tool("node-up", node)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.tool("down")
        shutil.rmtree(self.folder)

    def tool(self, verb, *arguments, text=None, check=True):
        command = [ROOT / "tools" / "cluster", verb, self.name, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, input=text, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout if check else done

    def load(self, tag, lay_out):
        rootfs = self.folder / "rootfs"
        lay_out(rootfs)
        self.tool("load-image", tag, rootfs)
        shutil.rmtree(rootfs)

    def kubectl(self, *arguments, **options):
        return self.tool("kubectl", *arguments, **options)

    def items(self, kind, *arguments):
        return json.loads(self.kubectl("get", kind, *arguments, "-o", "json"))["items"]

    def apply(self, *objects):
        whole = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.kubectl("apply", "--server-side", "-f", "-", text=json.dumps(whole))

    def expose(self, listener):
        """Lets pods reach a server of this test, and returns its URL for them."""
        self.tool("expose", listener.port)
        return f"http://{GATEWAY}:{listener.port}"

    def signal(self, part, how):
        """To one of its processes, by the id that tools/cluster has recorded."""
        os.killpg(int((self.folder / self.name / "pid" / part).read_text().split()[0]), how)

    @property
    def url(self):
        return re.search(r"server: (\S+)", self.kubeconfig.read_text())[1]

    @property
    def authority(self):
        return self.folder / self.name / "pki" / "ca.crt"

    def write_kubeconfig(self, file, user):
        place = {"server": self.url, "certificate-authority": str(self.authority)}
        file.write_text(
            json.dumps(
                {
                    "current-context": "it",
                    "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
                    "clusters": [{"name": "it", "cluster": place}],
                    "users": [{"name": "it", "user": user}],
                }
            )
        )

    def token(self, space, account, *flags):
        return self.kubectl("create", "token", "-n", space, account, *flags).strip()

    def install_kueue(self):
        """As a pod, from its own manifests. These clusters have no aggregated API."""
        kueue = CACHE / "kueue"
        if not (kueue / "installed.txt").exists():
            lacking("Kueue, which ./dev test --full builds")

        def lay_out(rootfs):
            rootfs.mkdir()
            shutil.copy(kueue / "manager", rootfs)

        self.load("kueue:1", lay_out)
        manifests = self.kubectl("kustomize", kueue / "config" / "default")
        manifests = re.sub(r"image: \S+/kueue:\S+", "image: localhost/kueue:1", manifests)
        manifests = manifests.replace("imagePullPolicy: Always", "imagePullPolicy: Never")
        manifests = re.sub(r"( +)runAsNonRoot: true", r"\g<0>\n\1runAsUser: 1000", manifests)
        manifests = re.sub(
            r"( +)- --zap-log-level=2", r"\1- --feature-gates=VisibilityOnDemand=false", manifests
        )
        manifests = manifests.replace("cpu: 500m", "cpu: 10m")
        kept = [one for one in manifests.split("\n---\n") if "\nkind: APIService" not in one]
        self.kubectl("apply", "--server-side", "-f", "-", text="\n---\n".join(kept))
        probe = {
            "apiVersion": "kueue.x-k8s.io/v1beta2",
            "kind": "ResourceFlavor",
            "metadata": {"name": "probe"},
        }
        trial = ("create", "--dry-run=server", "-f", "-")
        wait_until(
            lambda: self.kubectl(*trial, text=json.dumps(probe), check=False).returncode == 0, 180
        )


class ClusterServer(Server):
    """Has namespaces of its own on each cluster, and only the rights that `install` gives it."""

    def __init__(
        self, folder, clusters, kubernetes=None, each=None, tenants=({"name": "default"},), **config
    ):
        super().__init__(folder, env=config.pop("env", None), **config)
        self.clusters = clusters
        settings = {"namespacePrefix": f"t{secrets.token_hex(3)}-", "imagePullPolicy": "Never"}
        settings |= kubernetes or {}
        self.prefix = settings["namespacePrefix"]
        self.config = config | {
            "runnerUrl": f"http://{GATEWAY}:{self.port}",
            "runnerImage": "localhost/runner:1",
            "tenants": [
                {"defaultImage": IMAGE, "defaultResources": SMALL} | one for one in tenants
            ],
            "clusters": [
                {
                    "name": one.name,
                    "kubernetes": settings | {"kubeconfig": f"{one.name}.kubeconfig"},
                }
                | (each(one) if each else {})
                for one in clusters
            ],
        }
        self.write_config()
        for cluster in clusters:
            installed = self.administer("install", cluster)
            assert installed.returncode == 0, installed.stderr
            token = cluster.token(self.space("system"), "assay")
            cluster.write_kubeconfig(folder / f"{cluster.name}.kubeconfig", {"token": token})
            cluster.expose(self)

    def administer(self, verb, cluster, *flags):
        command = [BIN / "assay", "cluster", verb, "--config", self.config_file, *flags]
        command += ["--cluster", cluster.name, "--kubeconfig", cluster.kubeconfig]
        return subprocess.run(command, capture_output=True, text=True, env=self.env)

    def space(self, tenant="default"):
        return self.prefix + tenant

    def shards(self, kind, cluster=None, tenant="default"):
        """Its Jobs or its pods."""
        return (cluster or self.clusters[0]).items(
            kind, "-n", self.space(tenant), "-l", "assay/role=shard"
        )

    def causes(self, run_id):
        return [attempt["failureCause"] for attempt in self.attempts(run_id)]

    def reason(self, run_id, words, seconds=60):
        """Waits until the run waits for something with these words in it."""
        return wait_until(
            lambda: words in (text := self.run(run_id).get("waitingFor", "")) and text, seconds
        )
