"""Memory in megabytes, where Linux and GNU time count kibibytes."""

import re
from pathlib import Path

MEGABYTES_IN_A_KIBIBYTE = 1024 / 1e6


def _status_of(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * MEGABYTES_IN_A_KIBIBYTE


def resident_of(pid: int) -> float:
    return _status_of(pid, "VmRSS")


def peak_of(pid: int) -> float:
    return _status_of(pid, "VmHWM")


def noting_peak(note: Path, command: list[str]) -> list[str]:
    """The same command, which leaves the peak of its largest process for `noted_peak`."""
    return ["/usr/bin/time", "-f", "%M", "-o", str(note), *command]


def noted_peak(note: Path) -> float:
    return int(note.read_text()) * MEGABYTES_IN_A_KIBIBYTE
