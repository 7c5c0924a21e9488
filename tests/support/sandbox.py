"""A chroot, and most containers, allow no user namespaces, so a server has no sandbox there."""

import functools
import subprocess

from support.program import lacking


@functools.cache
def can_sandbox():
    trial = "bwrap --unshare-all --share-net --ro-bind / / --proc /proc true"
    return subprocess.run(trial, shell=True, capture_output=True).returncode == 0


def need_sandbox():
    if not can_sandbox():
        lacking("user namespaces, or bubblewrap")


def sandbox_flags():
    """For a test that needs a server, with a sandbox or without."""
    return [] if can_sandbox() else ["--no-sandbox"]
