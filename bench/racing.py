"""Times commands in turn, so that a busy spell hits them all."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from support.program import BIN

ASSAY = str(BIN / "assay")
PYTEST = [os.environ.get("ASSAY_SUITES_PYTHON", sys.executable), "-m", "pytest", "-q"]

Commands = list[list[str]]


def without_history(command: list[str]) -> list[str]:
    """The same command, with a new data folder each time."""
    return ["sh", "-c", f"ASSAY_DATA=$(mktemp -dp .) {shlex.join(command)}"]


def seconds_for(commands: Commands, folder: Path) -> float:
    """Runs the commands side by side."""
    start = time.perf_counter()
    processes = [
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    for process, command in zip(processes, commands, strict=True):
        if process.wait() != 0:
            sys.exit(f"bench: exit code {process.returncode} from {shlex.join(command)}")
    return time.perf_counter() - start


def race(contenders: dict[str, Commands], folder: Path, rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, commands in contenders.items():
            times[name].append(seconds_for(commands, folder))
    for name, samples in times.items():
        spread = f"{min(samples):.3f} to {max(samples):.3f}"
        print(f"  {name:<24}{statistics.median(samples):8.3f} s   ({spread})")
    return {name: statistics.median(samples) for name, samples in times.items()}
