"""How long reuse takes to decide on a very large suite."""

import json
import sys
from pathlib import Path

from memory import noted_peak, noting_peak
from racing import ASSAY, race, seconds_for

FILES = 2000
TESTS_IN_A_FILE = 50
INPUTS = 20_000
INPUTS_OF_A_FILE = 500

# An adapter whose tests do nothing but read. It notes how long the reply to `list` takes.
ADAPTER = f"""
import json, os, random, socket, time

link = socket.socket(socket.AF_UNIX)
link.connect(os.environ["ASSAY_ADAPTER_SOCKET"])
lines = link.makefile("rw")

def send(kind, **fields):
    lines.write(json.dumps(dict(type=kind, **fields)) + "\\n")

def call(kind, **fields):
    send(kind, **fields)
    lines.flush()
    return json.loads(lines.readline())

call("start", protocol=1, framework="reader", earlyNatives=True)
units = [
    dict(id=f"tests/test_{{file}}.py::test_case_{{test}}", file=f"tests/test_{{file}}.py")
    for file in range({FILES}) for test in range({TESTS_IN_A_FILE})
]
began = time.perf_counter()
listing = call("list", units=units, serial="it has one process")
with open(os.environ["ASSAY_NOTED"], "a") as noted:
    print(time.perf_counter() - began, len(listing["reused"]), file=noted)
taken = call("take", list=listing["list"])
worker = taken.get("worker")
while taken["tasks"]:
    for task in taken["tasks"]:
        unit = task["unit"]
        os.access(f"/.assay-trace\\nunit {{listing['list']}} {{unit}}", os.F_OK)
        if unit % {TESTS_IN_A_FILE} == 0:
            for read in random.Random(unit).sample(range({INPUTS}), {INPUTS_OF_A_FILE}):
                open(f"inputs/{{read}}").close()
        send("result", worker=worker, unit=unit, outcome="passed", done=True)
    taken = call("take", worker=worker)
if worker:
    call("exit", worker=worker, code=0)
call("close")
call("end", code=0)
"""


def bench_reuse_scale(folder: Path) -> None:
    print(f"{FILES * TESTS_IN_A_FILE:,} tests that read {INPUTS:,} files, all reused, median of 3")
    project = folder / "project"
    (project / "inputs").mkdir(parents=True)
    for number in range(INPUTS):
        (project / "inputs" / str(number)).write_text(f"{number}\n" * 500)
    (folder / "reader.py").write_text(ADAPTER)
    noted = folder / "noted"
    suite = {
        "command": [sys.executable, "-I", str(folder / "reader.py")],
        "env": {"ASSAY_NOTED": str(noted)},
        "reuse": {"audit": "0%"},
    }
    (project / "assay.yaml").write_text(json.dumps({"suites": {"large": suite}}))
    run = noting_peak(folder / "peak", [ASSAY, "run"])
    first = seconds_for([run], project)
    print(f"  the first run takes {first:.1f} s and {noted_peak(folder / 'peak'):.0f} MB")
    race({"the whole run": [run]}, project, rounds=3)
    for line in noted.read_text().splitlines()[1:]:
        seconds, reused = line.split()
        print(
            f"  listed, decided and planned in {float(seconds):.2f} s, with {int(reused):,} reused"
        )
    print(f"  largest process: {noted_peak(folder / 'peak'):.0f} MB")
