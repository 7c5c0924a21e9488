"""What ./dev package makes, and a minimal Debian to install it in."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.program import BIN, CACHE, ROOT, lacking

# A root reaches the registries as this machine does.
OWN_AUTHORITIES = Path("/usr/local/share/ca-certificates")
NETWORK_SETTING = re.compile("(?i)_proxy$|^NODE_EXTRA_CA_CERTS$|^PIP_CERT$")
MOUNT_AND_ENTER = """
mount --bind "$0" "$0"
mount -t proc proc "$0/proc"
mount -t tmpfs shm "$0/dev/shm"
mount -t devpts -o newinstance,ptmxmode=666 pts "$0/dev/pts"
exec chroot "$0" "$@"
"""


def make_packages(folder):
    if not shutil.which("umoci"):
        lacking("umoci")
    maker = ROOT / "tools" / "packages" / "make.sh"
    subprocess.run([maker, BIN.parent, folder], check=True, stdout=subprocess.DEVNULL)
    return folder


def helm(*arguments):
    program = CACHE / "conda" / "kubernetes-helm" / "bin" / "helm"
    if not program.exists():
        lacking("Helm, which ./dev test installs if there is micromamba")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


class DebianRoot:
    """A copy of what debootstrap makes."""

    def __init__(self, folder):
        if os.geteuid() != 0 or not shutil.which("debootstrap"):
            lacking("debootstrap, run as root")
        original = CACHE / "debian-root"
        if not (original / "installed.txt").exists():
            shutil.rmtree(original, ignore_errors=True)
            sites = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Release: bookworm"]
            mirror = subprocess.check_output(sites, text=True).split()[0]
            command = ["debootstrap", "--variant=minbase", "bookworm", original, mirror]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            (original / "installed.txt").touch()
        self.folder = Path(folder)
        subprocess.run(["cp", "--archive", original, folder], check=True)
        if OWN_AUTHORITIES.exists():
            shutil.copytree(OWN_AUTHORITIES, self.folder / OWN_AUTHORITIES.relative_to("/"))

    def run(self, script):
        """Its processes and mounts end with it."""
        enter = ["unshare", "--pid", "--fork", "--mount", "sh", "-ec", MOUNT_AND_ENTER, self.folder]
        env = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "DEBIAN_FRONTEND": "noninteractive"}
        env |= {key: value for key, value in os.environ.items() if NETWORK_SETTING.search(key)}
        done = subprocess.run(
            [*enter, "bash", "-euc", script], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
