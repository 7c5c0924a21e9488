"""Times the run page in Chromium: its failures, its list of tests, and a long log.

Playwright has an environment of its own, so `measure` runs this file in that.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page  # type: ignore[import-not-found]

ROUNDS = 5
# Notes when the first failure is drawn, counted from the start of the navigation.
WATCH = """
window.failureShown = new Promise(done => new MutationObserver(() => {
  if (document.querySelector(".cluster .test-row"))
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, {childList: true, subtree: true}));
"""
# Gives the time between frames while it scrolls, by a step or else from end to end.
SCROLL = """async (box, step) => {
  const frames = 300, times = [];
  box.scrollIntoView();
  box.scrollTop = 0;
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; frame++) {
    box.scrollTop += step || box.scrollHeight / frames;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}"""


def measure(url: str, token: str, big_run_id: str, big_log_run_id: str) -> dict[str, Any]:
    """The first run must have failures, and the second its long log in attempt 1. Times are in ms.

    tests/web/install.sh installs what this needs.
    """
    cache = Path(os.environ.get("ASSAY_CACHE", Path.home() / ".cache" / "assay"))
    done = subprocess.run(
        [cache / "python" / "browser" / "bin" / "python", "-I", "-B", __file__],
        input=json.dumps([url, token, big_run_id, big_log_run_id]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return dict(json.loads(done.stdout))


def _frames(box: "Locator") -> dict[str, Any]:
    """`work` is the page's own processor time for a frame, which a busy machine changes little."""
    tools = box.page.context.new_cdp_session(box.page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def worked() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(one["value"] for one in metrics if one["name"] == "TaskDuration"))

    figures = {}
    for name, step in ("wheel", 120), ("drag", 0):
        before = worked()
        times = sorted(box.evaluate(SCROLL, step))
        spread = {
            "p50": times[len(times) // 2],
            "p95": times[len(times) * 95 // 100],
            "max": times[-1],
            "work": 1000 * (worked() - before) / len(times),
        }
        figures[name] = {key: round(value, 1) for key, value in spread.items()}
    return figures


def _in_browser(
    page: "Page", url: str, token: str, big_run_id: str, big_log_run_id: str
) -> dict[str, Any]:
    page.set_default_timeout(300_000)
    page.add_init_script(WATCH)
    page.goto(f"{url}/runs#token={token}")
    page.get_by_role("table").wait_for()

    shown = []
    for _ in range(ROUNDS):
        page.goto(f"{url}/runs/{big_run_id}")
        page.locator(".cluster .test-row").first.wait_for()
        shown.append(round(page.evaluate("failureShown")))

    page.goto(f"{url}/runs/{big_run_id}?tab=tests")
    tests = page.get_by_role("region", name="Tests")
    tests.wait_for()
    first_tests = page.evaluate("performance.now()")
    # Rows that have not come yet would be quicker to draw than real ones.
    count = tests.get_by_role("listitem").first.get_attribute("aria-setsize")
    tests.evaluate("box => box.scrollTop = box.scrollHeight")
    tests.locator(f"[aria-posinset='{count}'] a").wait_for()
    whole_list = page.evaluate("performance.now()")
    list_frames = _frames(tests)

    page.goto(f"{url}/runs/{big_log_run_id}?tab=logs")
    log = page.get_by_role("region", name="Log")
    log.wait_for()
    first_lines = page.evaluate("performance.now()")
    page.locator("button:enabled", has_text="Download").wait_for()
    whole_log = page.evaluate("performance.now()")
    size = page.locator(".pushed small").inner_text()
    log_frames = _frames(log)

    # Text that is nowhere has every byte looked at. The time includes the pause after typing.
    start = page.evaluate("performance.now()")
    page.get_by_label("Search the log").fill("text that no log holds")
    page.get_by_text("0 matching lines").wait_for()
    return {
        "failuresShownMs": statistics.median(shown),
        "failuresShownFirstMs": shown[0],
        "listFirstRowsMs": round(first_tests),
        "listLoadedMs": round(whole_list),
        "listFrameMs": list_frames,
        "log": size,
        "logFirstLinesMs": round(first_lines),
        "logLoadedMs": round(whole_log),
        "logFrameMs": log_frames,
        "logSearchMs": round(page.evaluate("performance.now()") - start),
        "loadAverage": round(os.getloadavg()[0], 1),
    }


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = os.environ.get("ASSAY_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        print(json.dumps(_in_browser(page, *json.load(sys.stdin))))
