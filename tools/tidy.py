"""Runs clang-tidy on each file that has not already passed as it is now.

Most of its time goes to parsing the libraries' headers, so neighbouring files are checked as one.

usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Earlier versions also check the libraries' headers, which takes six times as long.
TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[1]
FILES_AT_ONCE = 12

Flags = tuple[str, ...]


def with_headers(source: Path, found: set[Path]) -> set[Path]:
    if source.exists() and source not in found:
        found.add(source)
        for name in re.findall(r'^#include "(.+?)(?:\.inc)?"', source.read_text(), re.MULTILINE):
            for folder in (source.parent, ROOT / "src"):
                with_headers((folder / name).resolve(), found)
    return found


def fingerprint(source: Path, flags: Flags, version: str) -> str:
    """The same in every clone, so the checkout's own path is left out."""
    inputs = [ROOT / ".clang-tidy", *sorted(with_headers(source, set()))]
    texts = [version, " ".join(flags).replace(str(ROOT), ""), *(p.read_text() for p in inputs)]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def flags_of(command: str) -> Flags:
    """Without the precompiled header, which is g++'s."""
    kept = re.sub(r" (-include|-o|-c) \S+| -fpch-preprocess| -Winvalid-pch", "", command)
    return tuple(shlex.split(kept)[1:])


def tidy(sources: list[Path], flags: Flags) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as joined:
        joined.writelines(f'#include "{source}"  // NOLINT\n' for source in sources[:-1])
        joined.flush()
        command = [TIDY, "--quiet", str(sources[-1]), "--", *flags]
        command += ["-include", joined.name]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def clean_ones(sources: list[Path], flags: Flags) -> list[Path]:
    done = tidy(sources, flags)
    if done.returncode == 0:
        return sources
    # Two files may have private things of one name, and then cannot be joined.
    if len(sources) > 1 and "clang-diagnostic-error" in done.stdout:
        return clean_ones(sources[::2], flags) + clean_ones(sources[1::2], flags)
    print(done.stdout or done.stderr, flush=True)
    # The others are clean, unless the fault is in a header.
    faulty = {
        Path(name) for name in re.findall(r"^(/\S+?):\d+:\d+: error", done.stdout, re.MULTILINE)
    }
    if not faulty or not faulty <= set(sources):
        return []
    return [source for source in sources if source not in faulty]


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    marks: dict[Path, Path] = {}
    due: dict[Flags, list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, flags = Path(entry["file"]), flags_of(entry["command"])
        if not source.is_relative_to(build.resolve()):
            marks[source] = cache / fingerprint(source, flags, version)
            if not marks[source].exists():
                due[flags].append(source)

    def check(sources: list[Path], flags: Flags) -> None:
        for source in clean_ones(sources, flags):
            marks[source].touch()

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        checks = [
            pool.submit(check, sources[start : start + FILES_AT_ONCE], flags)
            for flags, sources in due.items()
            for start in range(0, len(sources), FILES_AT_ONCE)
        ]
    for finished in checks:
        finished.result()
    clean = sum(mark.exists() for mark in marks.values())
    print(f"clang-tidy: {clean} of {len(marks)} files are clean")
    return int(clean < len(marks))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
