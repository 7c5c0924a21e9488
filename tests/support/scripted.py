"""A test that does what script.json says, and notes each time that it ran.

Each entry has a name, a file and actions: one for each time the test runs, the last repeating.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
TESTS = json.loads((HERE / "script.json").read_text())


def kill_runner():
    """Kills the nearest ancestor that is a runner: the one that started this test."""
    pid = os.getpid()
    while Path(f"/proc/{pid}/comm").read_text() != "assay-runner\n":
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])
    os.kill(pid, signal.SIGKILL)


def prepare(index):
    """Does what need not happen in the test's own process, and returns what must."""
    log = HERE / "ran.log"
    earlier = log.read_text().split().count(str(index)) if log.exists() else 0
    with log.open("a") as file:
        file.write(f"{index}\n")
    actions = TESTS[index]["actions"]
    action = actions[min(earlier, len(actions) - 1)]
    if action in ("hang", "kill-runner"):
        (HERE / "hanging.pid").write_text(str(os.getpid()))
        if action == "kill-runner":
            kill_runner()
        time.sleep(600)
    if action == "infrastructure":
        Path(os.environ["TEST_INFRASTRUCTURE_FAILURE_FILE"]).write_text("the database is down")
        return "crash"
    if action.startswith("sleep "):
        time.sleep(float(action.split()[1]))
        return "pass"
    return action


def perform(index):
    action = prepare(index)
    if action == "crash":
        os.abort()
    if action == "exit0":
        os._exit(0)
    if action == "fail":
        print(f"output of test {index}", flush=True)
    return action


def report(indices):
    """Runs the tests and writes JUnit XML, as a `command` suite does."""
    from xml.sax.saxutils import quoteattr

    cases = []
    for index in indices:
        start = time.monotonic()
        inside = {
            "pass": "",
            "skip": "<skipped/>",
            "fail": f'<failure message="it is broken">output of test {index}</failure>',
        }[perform(index)]
        name = quoteattr(TESTS[index]["name"])
        cases.append(f'<testcase name={name} time="{time.monotonic() - start}">{inside}</testcase>')
    Path(os.environ["XML_OUTPUT_FILE"]).write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    return int(any("<failure" in case for case in cases))


def main(mode, index=None):
    if mode == "prepare":
        print(prepare(int(index)))
    elif mode == "one":
        return {"pass": 0, "fail": 1, "skip": 77}[perform(int(index))]
    elif mode == "list":
        print("\n".join(test["name"] for test in TESTS))
    elif mode == "listed":
        wanted = Path(os.environ["ASSAY_TEST_LIST"]).read_text().splitlines()
        return report(index for index, test in enumerate(TESTS) if test["name"] in wanted)
    else:
        Path(os.environ["TEST_SHARD_STATUS_FILE"]).touch()
        shard, shards = int(os.environ["TEST_SHARD_INDEX"]), int(os.environ["TEST_TOTAL_SHARDS"])
        return report(range(shard, len(TESTS), shards))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
