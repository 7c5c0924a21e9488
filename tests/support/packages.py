"""What ./dev package makes, and a minimal Debian to install it in."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.program import BIN, CACHE, ROOT, lacking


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

    def run(self, script):
        """Its processes and mounts end with it."""
        mounts = 'mount --bind "$0" "$0" && mount -t proc proc "$0/proc" && exec chroot "$0" "$@"'
        enter = ["unshare", "--pid", "--fork", "--mount", "sh", "-c", mounts, self.folder]
        env = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "DEBIAN_FRONTEND": "noninteractive"}
        env |= {key: value for key, value in os.environ.items() if re.search("(?i)_proxy$", key)}
        done = subprocess.run(
            [*enter, "bash", "-euc", script], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
