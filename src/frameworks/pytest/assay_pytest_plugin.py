"""Lets the runner hand tests to one pytest process. PYTEST_DONT_REWRITE.

It runs in the user's interpreter, so it keeps to the standard library of Python 3.7 and to the
hooks that pytest 7, 8 and 9 share.
"""

from __future__ import annotations

import faulthandler
import json
import os
import signal
from collections import deque
from os import getpid
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_TEXT = 128 * 1024


class Channel:
    """The line to the runner. Its files are opened early, since tests mock `open` and `os`."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._pid = getpid()
        self._events = Path(settings["events"]).open("wb")  # noqa: SIM115
        self._bell = Path(settings["bell"]).open("rb", buffering=0)  # noqa: SIM115
        self._reply = Path(settings["reply"]).open("rb", buffering=0)  # noqa: SIM115
        self._encode = json.JSONEncoder(ensure_ascii=False).encode
        self._decode = json.JSONDecoder().decode

    @property
    def forked(self) -> bool:
        return getpid() != self._pid

    def send(self, event: str, *, flush: bool = True, **fields: object) -> None:
        if self.forked:
            return
        self._events.write(self._encode({"event": event, **fields}).encode(errors="replace"))
        self._events.write(b"\n")
        if flush:
            self._events.flush()

    def ask_for_work(self) -> dict[str, Any]:
        self.send("ask")
        if not self._bell.read(1):
            os._exit(3)  # The runner has died.
        self._reply.seek(0)
        return cast("dict[str, Any]", self._decode(self._reply.readall().decode()))


class NextItem:
    """Stands for the test after the last one in hand.

    pytest needs the next test only at teardown, to know which fixtures to keep. Asking for work
    no sooner than that leaves it with the other shards while this one is in a slow test.
    """

    def __init__(self, driver: Driver, current: pytest.Item) -> None:
        self._driver = driver
        self._current = current

    def __bool__(self) -> bool:
        return self._driver.upcoming(may_ask=True) is not None

    def listchain(self) -> list[Any]:
        upcoming = self._driver.upcoming(may_ask=True)
        return upcoming.listchain() if upcoming else []

    def __getattr__(self, name: str) -> object:
        return getattr(self._driver.upcoming(may_ask=True) or self._current, name)


class Driver:
    def __init__(self, channel: Channel, config: pytest.Config, max_failures: int) -> None:
        self._channel = channel
        self._config = config
        self._max_failures = max_failures
        self._items: list[pytest.Item] = []
        # A file that skips itself on import is one skipped test, as in pytest's own count.
        self._skipped_files: list[pytest.CollectReport] = []
        self._hand: deque[tuple[int, bool]] = deque()
        self._already_run: set[int] = set()
        self._more_work = True
        self._fail_fast = False
        self._reports: list[pytest.TestReport] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._skipped_files.append(report)
        elif report.failed:
            text = report.longreprtext
            marked = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
            reason = (marked or text.splitlines() or [""])[-1]
            message = f"cannot collect {report.nodeid}: {reason}"
            self._channel.send("error", message=clip(message), output=clip(text))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._items = list(session.items)
        self._list()
        while self._hand or self._fill_hand():
            position, replay = self._hand.popleft()
            self._channel.send("start", position=position)
            result = self._run(position)
            if self._channel.forked:
                os._exit(1)  # A test's child has returned into pytest.
            self._channel.send("result", position=position, **result)
            if self._fail_fast and not replay and result["outcome"] == "failed":
                break
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
        return True

    def upcoming(self, *, may_ask: bool) -> pytest.Item | None:
        while True:
            for position, _ in self._hand:
                if position < len(self._items):
                    return self._items[position]
            if not may_ask or not self._fill_hand():
                return None

    def _list(self) -> None:
        here = self._config.invocation_params.dir
        files: dict[Path, str] = {}
        for item in self._items:
            if item.path not in files:
                inside = here in item.path.parents
                files[item.path] = str(item.path.relative_to(here) if inside else item.path)
            bonds = [
                str(mark.args[0] if mark.args else mark.kwargs.get("name", "default"))
                for mark in item.iter_markers("xdist_group")
            ]
            self._channel.send(
                "unit", flush=False, id=item.nodeid, file=files[item.path], bonds=bonds
            )
        for report in self._skipped_files:
            self._channel.send("unit", flush=False, id=report.nodeid or ".", file="", bonds=[])
        options = [
            word for word in self._config.invocation_params.args if word not in self._config.args
        ]
        self._channel.send("listed", maxFailures=self._max_failures, options=options)

    def _fill_hand(self) -> bool:
        if not self._more_work or self._channel.forked:
            return False
        reply = self._channel.ask_for_work()
        self._fail_fast = reply["failFast"]
        self._more_work = bool(reply["tasks"])
        for position, replay in reply["tasks"]:
            if not (replay and position in self._already_run):
                self._hand.append((position, replay))
        return self._more_work

    def _run(self, position: int) -> dict[str, Any]:
        self._already_run.add(position)
        if position >= len(self._items):
            skipped = self._skipped_files[position - len(self._items)]
            return {"outcome": "skipped", "message": skip_reason(skipped)}
        item = self._items[position]
        self._reports = []
        following = self.upcoming(may_ask=False) or NextItem(self, item)
        self._config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        return fold(self._reports)


def clip(text: str) -> str:
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[:half]} [...] {text[-half:]}"


def skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    if hasattr(report, "wasxfail"):
        return clip(f"expected failure {report.wasxfail}".strip())
    return clip(str(report.longrepr[-1])) if isinstance(report.longrepr, tuple) else ""


def fold(reports: list[pytest.TestReport]) -> dict[str, Any]:
    """One result from a test's phases, subtests and any reruns that a plugin made."""
    own = [report for report in reports if not hasattr(report, "context")]
    result: dict[str, Any] = {"seconds": sum(report.duration for report in own)}
    failures = [report for report in reports if report.failed]
    skips = [report for report in own if report.skipped]
    if failures:
        crash = getattr(failures[0].longrepr, "reprcrash", None)
        message = crash.message if crash else failures[0].longreprtext
        where = "" if failures[0].when == "call" else f"in {failures[0].when}: "
        texts = [failure.longreprtext for failure in failures]
        texts += [f"--- {title} ---\n{text}" for title, text in reports[-1].sections]
        result.update(
            outcome="failed", message=clip(where + message), output=clip("\n".join(texts))
        )
    elif skips:
        result.update(outcome="skipped", message=skip_reason(skips[0]))
    elif any(report.when == "call" and report.passed for report in own):
        reran = any(not (report.passed or report.skipped) for report in own)
        result.update(outcome="passed", reran=reran)
    elif own:
        result.update(outcome="skipped", message="pytest did not call the test")
    else:
        result.update(outcome="failed", message="pytest made no report on the test")
    return result


def take_over_from_xdist(config: pytest.Config, channel: Channel, shard: int) -> None:
    option = config.option
    if not getattr(option, "numprocesses", None) and not getattr(option, "tx", None):
        return
    option.numprocesses, option.dist, option.distload, option.tx = 0, "no", False, []
    # Suites written for xdist keep their workers apart by this name.
    os.environ["PYTEST_XDIST_WORKER"] = name = f"gw{shard}"
    fixtures = ModuleType("assay_worker_id")
    vars(fixtures)["worker_id"] = pytest.fixture(scope="session", name="worker_id")(lambda: name)
    config.pluginmanager.register(fixtures)
    channel.send("note", text="shards take the place of pytest-xdist's workers, so -n is ignored")


def claim_settings() -> dict[str, Any] | None:
    """Puts the environment back as the user had it, so that a pytest inside a test is left alone."""
    text = os.environ.pop("ASSAY_PYTEST", None)
    if text is None:
        return None
    ours = {
        "PYTHONPATH": (os.pathsep, str(Path(__file__).parent)),
        "PYTEST_PLUGINS": (",", __name__),
    }
    for name, (separator, added) in ours.items():
        others = [entry for entry in os.environ.pop(name, added).split(separator) if entry != added]
        if others:
            os.environ[name] = separator.join(others)
    # Shows where a test hung. This is before pytest captures standard error.
    faulthandler.register(signal.SIGTERM, file=os.dup(2), chain=True)
    return cast("dict[str, Any]", json.loads(text))


UNCLAIMED = [claim_settings()]


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    settings = UNCLAIMED.pop() if UNCLAIMED else None
    if settings is not None:
        attach(config, Channel(settings), settings["shard"])
    yield


def attach(config: pytest.Config, channel: Channel, shard: int) -> None:
    option = config.option
    if option.collectonly:
        channel.send("refuse", text="the command has --collect-only, so it would run no test")
        return
    take_over_from_xdist(config, channel, shard)
    if getattr(option, "xmlpath", None):
        channel.send("note", text="pytest's --junitxml holds one shard only; use assay's --junit")
    if option.basetemp:
        # pytest empties this folder when it starts, under the other shards' feet.
        Path(option.basetemp).mkdir(parents=True, exist_ok=True)
        option.basetemp = str(Path(option.basetemp, f"shard-{shard}"))
    # A failure may yet pass on its retry, so the platform decides when to stop.
    max_failures, option.maxfail = option.maxfail or 0, 0
    config.pluginmanager.register(Driver(channel, config, max_failures))
