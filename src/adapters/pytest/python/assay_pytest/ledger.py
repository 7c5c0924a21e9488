"""Collects native results in the process that finishes the session, and shows the final ones."""

from __future__ import annotations

import sys
from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from assay_pytest.carriers import find_carriers
from assay_pytest.events import JUNIT_ADDITIONS, failure_events, reports_in, show, unpack
from assay_pytest.identity import announce_end
from assay_pytest.junit import JunitReport

if TYPE_CHECKING:
    import pytest

    from assay_pytest.channel import Message
    from assay_pytest.events import Event
    from assay_pytest.start import Start

# Results wait for their turn, so that reports have the order of a plain run. Beyond this many they
# are shown anyway, since all that waits must be shown after the last test, when no worker runs.
MAX_WAITING = 500
REUSED_AT_ONCE = 20  # More would keep workers waiting.


class Ledger:
    def __init__(self, session: pytest.Session, start: Start) -> None:
        self.stopped: Message | None = None  # Why a worker ended the session.
        self._session = session
        self._config = session.config
        self._items = list(session.items)
        self._start = start
        self._collection_errors = session.testsfailed
        self._junit = JunitReport(session.config)
        self._shown: set[int] = set()
        self._next = 0
        self._waiting: dict[int, list[Event]] = {}
        # Every attempt of each test that has failed once. The runner has the last word on these.
        self._held: dict[int, list[tuple[str, list[Event]]]] = {}
        natives = start.listing.get("natives")
        self._reused = start.stored(natives) if natives else iter(())
        self._carried: dict[str, list[Any]] = defaultdict(list)

    def add(self, record: Message) -> None:
        if "handover" in record:
            return
        if "stopped" in record:
            self.stopped = self.stopped or record
        elif "carrier" in record:
            self._carried[record["carrier"]].append(record["data"])
        elif "crash" in record:
            if record["unit"] < len(self._items):
                events = failure_events(self._items[record["unit"]], record["crash"])
                self._hold(record["unit"], "failed", events)
        elif record["unit"] not in self._shown:
            self._file(record["unit"], record["outcome"], unpack(self._config, record["events"]))

    def show_waiting(self) -> bool:
        """Shows the results whose turn has come. Returns true if reused ones are left to read."""
        reused = list(islice(self._reused, REUSED_AT_ONCE))
        for record in reused:
            self.add(record)
        if len(self._waiting) > MAX_WAITING:
            for unit in sorted(self._waiting):
                self._show(unit, self._waiting.pop(unit))
        while self._next in self._waiting or self._next in self._shown:
            if self._next in self._waiting:
                self._show(self._next, self._waiting.pop(self._next))
            self._next += 1
        return bool(reused)

    def show_at_once(self, unit: int, outcome: str, events: list[Event]) -> None:
        """For a test that ran in this process, whose plugins expect its reports before the next."""
        self._file(unit, outcome, events)
        if unit in self._waiting:
            self._show(unit, self._waiting.pop(unit))

    def settle(self, closed: Message) -> None:
        """Shows all that is left, by the runner's reply to `close`."""
        for record in self._reused:
            self.add(record)
        if closed.get("natives"):
            for record in self._start.stored(closed["natives"]):
                self.add(record)
        self._forget_failures()
        failures = {failure["unit"]: failure for failure in closed.get("failures", ())}
        for unit in sorted({*self._waiting, *self._held, *failures}):
            if unit < len(self._items) and (unit in failures or unit not in self._shown):
                self._show(unit, self._final_events(unit, failures.get(unit)))
        self._junit.sort()
        for carrier in find_carriers(self._config, self._start):
            carrier.merge(self._carried[carrier.name])
        for node in self._carried["xdist"]:
            announce_end(self._config, node)

    def _file(self, unit: int, outcome: str, events: list[Event]) -> None:
        if outcome == "failed" or unit in self._held:
            self._hold(unit, outcome, events)
        elif unit not in self._shown:
            self._waiting.setdefault(unit, events)

    def _hold(self, unit: int, outcome: str, events: list[Event]) -> None:
        self._held.setdefault(unit, []).append((outcome, events))

    def _forget_failures(self) -> None:
        """Takes back the counts of first attempts that ran in this process."""
        self._session.testsfailed = self._collection_errors
        key = getattr(sys.modules.get("_pytest.subtests"), "failed_subtests_key", None)
        if key is not None:
            self._config.stash.get(key, {}).clear()

    def _final_events(self, unit: int, failure: Message | None) -> list[Event]:
        attempts = self._held.get(unit, [])
        if failure is None:
            passes = [events for outcome, events in attempts if outcome == "passed"]
            return self._waiting.get(unit) or (passes[0] if passes else [])
        item = self._items[unit]
        failed = [events for outcome, events in attempts if outcome == "failed"]
        events = (
            failed[-1] if failed else failure_events(item, "The test failed. See Assay's summary.")
        )
        if failure.get("excused"):
            for report in reports_in(events):
                if report.failed:
                    report.outcome = "skipped"
                    line = (report.location[1] or 0) + 1
                    report.longrepr = (str(item.path), line, "Skipped: failed in quarantine")
        return events

    def _show(self, unit: int, events: list[Event]) -> None:
        item = self._items[unit]
        self._shown.add(unit)
        # pytest-rerunfailures looks here for what --fail-on-flaky forbids.
        reruns = max((getattr(report, "rerun", 0) for report in reports_in(events)), default=0)
        if reruns:
            vars(item)["execution_count"] = reruns + 1
        for name, additions in events:
            if name == JUNIT_ADDITIONS:
                self._junit.add(item, additions)
        show(item, events)
        self._junit.note_shown(unit)
