"""Checks that a folder in src/ includes only itself and folders on lower lines.

A unit test may use any, so that it can state its case as a user would write it.
"""

import re
import sys
from pathlib import Path

LAYERS = [
    ["base"],
    ["model", "net"],
    ["control", "results", "capacity", "formats"],
    ["execution", "store", "frameworks"],
    ["platform"],
    ["server", "simulation"],
    ["cli", "runner"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def main() -> int:
    faults = 0
    for source in sorted([*Path("src").rglob("*.cc"), *Path("src").rglob("*.h")]):
        if source.name.endswith("_test.cc"):
            continue
        own = source.parts[1]
        for used in re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE):
            if used != own and LEVELS[used] >= LEVELS[own]:
                print(f"{source}: {own} may not use {used}")
                faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
