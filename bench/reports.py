"""Reading a large JUnit report in Surefire's dialect, beside bare Expat.

Short passing cases cost a reader most for each byte, so nine in ten are that; the rest print, skip
or fail with a stack trace.
"""

import json
import shlex
import sys
from pathlib import Path

from memory import noted_peak, noting_peak
from racing import ASSAY, race
from support.program import BIN

CASES_IN_A_SUITE = 100
FRAME = "\tat com.example.shop.checkout.Basket.total(Basket.java:118)\n"
BODIES = {
    0: '<failure message="expected: &lt;3&gt; but was: &lt;4&gt;" type="AssertionFailedError">'
    f"{FRAME * 25}</failure>",
    1: '<skipped message="not on this platform"/>',
    2: '<skipped message="not on this platform"/>',
} | dict.fromkeys(
    range(3, 10), f"<system-out><![CDATA[{'INFO total is 12,50 € ' * 12}]]></system-out>"
)


def write_junit(path: Path, size: int) -> tuple[int, int]:
    """Returns how many tests and failures it holds."""
    suites = 0
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n')
        while file.tell() < size:
            name = f"com.example.shop.checkout.Basket{suites}Test"
            lines = [f'<testsuite name="{name}" tests="{CASES_IN_A_SUITE}" failures="1">']
            for case in range(CASES_IN_A_SUITE):
                start = f'  <testcase name="addsItem{case}" classname="{name}" time="0.{case:03}"'
                lines.append(
                    f"{start}>{BODIES[case]}</testcase>" if case in BODIES else f"{start}/>"
                )
            file.write("\n".join([*lines, "</testsuite>\n"]).encode())
            suites += 1
        file.write(b"</testsuites>\n")
    return suites * CASES_IN_A_SUITE, suites


def bench_reports(folder: Path) -> None:
    print("A JUnit report of 500 MB, median of 3")
    tests, failed = write_junit(folder / "report.xml", 500_000_000)
    report = noting_peak(folder / "peak", [ASSAY, "report", "report.xml", "--json"])
    medians = race(
        {
            "bare Expat": [[str(BIN.parent / "bench" / "expat-bench"), "report.xml"]],
            "Assay": [["sh", "-c", f"{shlex.join(report)} >counts"]],
        },
        folder,
        rounds=3,
    )
    counts = json.loads((folder / "counts").read_text())
    if (counts["tests"], counts["failed"]) != (tests, failed):
        sys.exit(f"bench: the report has {tests} tests and {failed} failures, not {counts}")
    peak = noted_peak(folder / "peak")
    print(f"  {tests:,} tests at {500 / medians['Assay']:.0f} MB/s, in {peak:.0f} MB of memory")
    print(f"  Assay's speed / bare Expat's: {medians['bare Expat'] / medians['Assay']:.2f}")
