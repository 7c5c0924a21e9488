"""Runs clang-tidy on each file that has not already passed as it is now.

usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parents[1]


def with_headers(source: Path, found: set[Path]) -> set[Path]:
    if source.exists() and source not in found:
        found.add(source)
        for name in re.findall(r'^#include "(.+?)(?:\.inc)?"', source.read_text(), re.MULTILINE):
            with_headers(ROOT / "src" / name, found)
    return found


def fingerprint(source: Path, command: str, version: str) -> str:
    """The same in every clone, so the checkout's own path is left out."""
    inputs = [ROOT / ".clang-tidy", *sorted(with_headers(source, set()))]
    texts = [version, command.replace(str(ROOT), ""), *(path.read_text() for path in inputs)]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]

    def passes(entry: dict[str, str]) -> bool:
        passed = cache / fingerprint(Path(entry["file"]), entry["command"], version)
        if not passed.exists():
            command = [TIDY, "-p", str(build), "--quiet", entry["file"]]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                print(done.stdout or done.stderr, flush=True)
                return False
            passed.touch()
        return True

    entries = json.loads((build / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(passes, entries))
    print(f"clang-tidy: {sum(outcomes)} of {len(outcomes)} files are clean")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
