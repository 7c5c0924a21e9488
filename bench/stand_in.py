"""A real server whose runner is a script, so that a benchmark can speak the protocol itself."""

import shutil
from pathlib import Path

from support.program import BIN
from support.server import Server


def server_with_runner(
    script: str, folder: Path, database: str | None = None, **config: object
) -> Server:
    # A server takes the runner that stands beside it.
    shutil.copy(BIN / "assay", folder)
    runner = folder / "assay-runner"
    runner.write_text(f"#!/bin/sh\n{script}\n")
    runner.chmod(0o755)
    return Server(folder, database, program=folder / "assay", sandbox={"enabled": False}, **config)
