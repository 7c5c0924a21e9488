"""Workloads that the benchmarks and the tests share."""

import json
from collections.abc import Callable
from pathlib import Path

NETWORKX = [
    "networkx.algorithms.flow",
    "networkx.algorithms.connectivity",
    "networkx.algorithms.centrality",
    "networkx.classes",
]
GO_LIBRARY = (
    "strings bytes strconv sort regexp/... encoding/json compress/flate container/... text/template"
)
NUMPY = ["numpy.polynomial", "numpy.ma", "numpy.fft"]


def instant_suite(tests: int) -> str:
    """A suite file whose tests take no time, so that all of the run is Assay's own work."""
    cases = """sed 's|.*|<testcase name="&" time="0"/>|' "$ASSAY_TEST_LIST\""""
    suite = {
        "list": f"seq -f 'com.example.shop.CheckoutFlowTest.case%.0f' {tests}",
        "command": f"{{ echo '<testsuite>'; {cases}; echo '</testsuite>'; }} >\"$XML_OUTPUT_FILE\"",
    }
    return json.dumps({"suites": {"instant": suite}})


def sharding_ratios(
    tables: Path, assay: Callable[[list[str]], str]
) -> dict[tuple[str, int], float]:
    """Makespan over its lower bound, for each suite that has an earlier recording to plan from."""
    ratios = {}
    for earlier in sorted((tables / "earlier").glob("*.csv.gz")):
        for shards in (8, 16, 40):
            files = ["--durations", str(earlier), "--actual", str(tables / earlier.name)]
            plan = json.loads(assay(["plan", "--json", "--shards", str(shards), *files]))
            name = earlier.name.removesuffix(".csv.gz")
            ratios[name, shards] = plan["makespanSeconds"] / plan["lowerBoundSeconds"]
    return ratios
