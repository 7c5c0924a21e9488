"""A worker: takes tests from the runner, runs them, and hands on their native results."""

from __future__ import annotations

import gc
import sys
from collections import deque
from os import F_OK, access, getpid
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from assay_pytest.carriers import current_watch, find_carriers
from assay_pytest.channel import clip, encode
from assay_pytest.events import failure_events, pack
from assay_pytest.forking import leave
from assay_pytest.recorder import Recorder
from assay_pytest.start import report_exception

if TYPE_CHECKING:
    from collections.abc import Callable

    from assay_pytest.channel import Channel, Message
    from assay_pytest.events import Event
    from assay_pytest.resident import Residence
    from assay_pytest.start import Start
    from assay_pytest.turns import Turn


def stop_file(start: Start) -> str:
    """Exists once a test or a plugin has ended the session, which stops every worker."""
    return f"{start.scratch}/stop"


class NextItem:
    """Stands for the test after the last one in hand.

    pytest needs the next test only at teardown, to know which fixtures to keep. Asking for work
    no sooner than that leaves it with the other shards while this one is in a slow test.
    """

    def __init__(self, worker: Worker, current: pytest.Item) -> None:
        self._worker = worker
        self._current = current

    def __bool__(self) -> bool:
        return self._worker.upcoming(may_ask=True) is not None

    def listchain(self) -> list[Any]:
        upcoming = self._worker.upcoming(may_ask=True)
        return upcoming.listchain() if upcoming else []

    def __getattr__(self, name: str) -> object:
        return getattr(self._worker.upcoming(may_ask=True) or self._current, name)


class Worker:
    """`taken` is the runner's reply to `take`. With "only" set in it, no more work is asked for."""

    def __init__(
        self,
        session: pytest.Session,
        items: list[pytest.Item],
        start: Start,
        taken: Message,
        controller: Channel,
        residence: Residence | None = None,
        turn: Turn | None = None,
    ) -> None:
        self._session = session
        self._items = items
        self._start = start
        self._number = taken["worker"]
        self._controller = controller
        self._residence = residence
        self._runner = start.join()
        self._pid = getpid()
        self._stop_file = stop_file(start)
        self._recorder = Recorder(
            session, splits_files=start.facts["splitsFiles"], resident=residence is not None
        )
        self._carriers = find_carriers(session.config, start)
        self._hand: deque[tuple[int, bool]] = deque()
        self._more_work = not taken.get("only")
        self._running: int | None = None
        self._tried: set[int] = residence.tried if residence else set()
        self._taken = taken
        self._watch = current_watch()
        self._turn = turn
        self._last_unit: int | None = None
        self._file: Path | None = None  # That of the test that is running, or that ran last.
        self._is_ending = False  # The tasks in hand are for the worker's next process.
        self._accept(taken["tasks"])

    def run(self) -> None:
        for carrier in self._carriers:
            carrier.start_recording()
        try:
            self._run_tasks()
        except BaseException as error:
            self._leave_if_forked()
            self._end_session(error)
        self.guarded("a fixture's teardown failed", self._session._setupstate.teardown_exact, None)

    def finish(self) -> None:
        """Sends the last of what belongs to this process and to no one test."""
        self.send_carried(last=True)
        for carrier in self._carriers:
            carrier.stop_recording()
        if self._watch:
            self._watch.usage.flush()
        if self._turn and self._is_ending and self._hand:
            tasks = [{"unit": unit, "replay": replay} for unit, replay in self._hand]
            order = {**self._taken, "tasks": tasks, "only": not self._more_work}
            self._controller.write(encode({"handover": {**order, **self._turn.handover()}}))
        self._runner.close()

    def check_garbage(self) -> None:
        """Looks for exceptions in finalizers and threads, as pytest 8.4 does at its end."""
        for kind, check in (("unraisable", "unraisable"), ("thread", "thread_exception")):
            module = sys.modules.get(f"_pytest.{kind}exception")
            collect = getattr(module, f"collect_{check}", None)
            if collect and self._session.config.pluginmanager.is_registered(module):
                if kind == "unraisable":
                    gc.collect()
                self.guarded("an exception was left after the tests", collect, self._session.config)

    def guarded(self, what: str, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except BaseException as error:
            report_exception(self._runner, what, error)

    def upcoming(self, *, may_ask: bool) -> pytest.Item | None:
        """The next test in this process. With `may_ask`, the running test is being torn down."""
        if self._is_ending:
            return None
        item = self._next_in_worker(may_ask=may_ask)
        if self._turn and may_ask and (item is None or item.path != self._file):
            self._is_ending = item is None or self._may_end_turn(self._turn)
            if self._is_ending:
                self._turn.end(self._last_unit)
                return None
        return item

    def _may_end_turn(self, turn: Turn) -> bool:
        """A retry keeps its context, and bonded tests their process."""
        bonded = self._start.facts["bondedFiles"]
        upcoming = self._next_in_worker(may_ask=False)
        is_bonded = str(self._file) in bonded and upcoming and str(upcoming.path) in bonded
        return not (self._taken.get("retry") or is_bonded) and turn.may_end(self._tried)

    def _next_in_worker(self, *, may_ask: bool) -> pytest.Item | None:
        while True:
            for unit, _ in self._hand:
                if unit < len(self._items):
                    return self._items[unit]
            if not may_ask or not self._ask():
                return None

    def _accept(self, tasks: list[Message]) -> None:
        for task in self._without_needless_replays(tasks):
            unit, replay = task["unit"], bool(task.get("replay"))
            if unit not in self._tried or not (replay or self._residence):
                self._hand.append((unit, replay))
            elif not replay:
                self._more_work = False  # A retry needs a new process, so the runner gets it back.

    def _without_needless_replays(self, tasks: list[Message]) -> list[Message]:
        """The runner replays all that is bonded, but sharing a process makes no test a context."""
        if not self._start.facts["filesAreIndependent"]:
            return tasks
        tests = [
            (task, self._items[task["unit"]]) for task in tasks if task["unit"] < len(self._items)
        ]
        files = {item.path for task, item in tests if not task.get("replay")}
        needless = {
            task["unit"]
            for task, item in tests
            if item.path not in files
            and not any(mark.name in ("dependency", "xdist_group") for mark in item.iter_markers())
        }
        return [task for task in tasks if task["unit"] not in needless]

    def _ask(self) -> bool:
        if self._more_work and getpid() == self._pid:
            tasks = self._runner.call("take", worker=self._number)["tasks"]
            self._more_work = bool(tasks)
            self._accept(tasks)
            return bool(tasks)
        return False

    def _run_tasks(self) -> None:
        session = self._session
        while not access(self._stop_file, F_OK) and (self._hand or self._ask()):
            if self._is_ending and self._hand and self._hand[0][0] < len(self._items):
                return
            if not self._hand:
                continue
            unit, replay = self._hand.popleft()
            if self._run_unit(unit, replay=replay) == "failed" and not replay:
                # A lost pass is only run again, but a lost failure could turn into a pass.
                self._runner.call("flush")
                if self._start.listing.get("failFast"):
                    self._is_ending = False
                    return
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)

    def _run_unit(self, unit: int, *, replay: bool) -> str:
        self._tried.add(unit)
        self._running = unit
        named = {"pid": self._pid} if self._start.reusing else {}
        self._runner.send("begin", worker=self._number, unit=unit, **named)
        if unit >= len(self._items):
            reason = self._start.facts["skipReasons"][unit - len(self._items)]
            self._report(unit, {"outcome": "skipped", "message": reason})
            return "skipped"
        item = self._items[unit]
        alone = self._start.listing["workers"] == 1 and not self._start.sharing
        self._last_unit, self._file = unit, item.path
        following: object = self.upcoming(may_ask=alone and not self._turn)
        if (self._turn and getattr(following, "path", None) != item.path) or (
            following is None and not alone
        ):
            following = NextItem(self, item)
        if self._watch:
            self._watch.note_test(item)
        result = self._recorder.run(item, following)
        self._leave_if_forked()
        for fixture, output in self._recorder.failed_teardowns:
            message = f"the teardown of the shared fixture {fixture} failed"
            self._runner.send("error", message=message, output=output)
        if replay:
            result.pop("final", None)
        else:
            self._deliver(unit, result["outcome"], self._recorder.events)
        # After a crash the retry replays the file, so only whole files need to be safe by then.
        upcoming = self.upcoming(may_ask=False)
        in_same_file = upcoming is not None and upcoming.path == item.path
        if self._start.sharing or self._start.splits_files or not in_same_file:
            self.send_carried(last=False)
        if self._watch:
            self._watch.usage.flush()
        self._report(unit, result)
        return str(result["outcome"])

    def _deliver(self, unit: int, outcome: str, events: list[Event]) -> None:
        record = {"unit": unit, "outcome": outcome, "events": pack(self._session.config, events)}
        record["resident"] = self._residence is not None
        self.send_record(record)
        if self._residence:
            self._residence.ledger.show_at_once(unit, outcome, events)

    def _report(self, unit: int, result: Message) -> None:
        self._runner.send("result", worker=self._number, unit=unit, done=True, **result)
        self._running = None

    def send_carried(self, *, last: bool) -> None:
        for carrier in self._carriers:
            data = carrier.take(last=last)
            if data:
                owner = {"for": self._last_unit} if self._start.reusing else {}
                self.send_record({"carrier": carrier.name, "data": data, **owner})

    def send_record(self, record: Message) -> None:
        self._start.deliver(record, self._runner, self._controller)

    def _leave_if_forked(self) -> None:
        if getpid() != self._pid:
            leave(1)  # A test's child has returned into pytest.

    def _end_session(self, error: BaseException) -> None:
        """Stops all workers, as this exception would have stopped pytest's own loop."""
        Path(self._stop_file).touch()
        reason = clip(f"{type(error).__name__}: {error}")
        if isinstance(error, (pytest.exit.Exception, KeyboardInterrupt, pytest.Session.Failed)):
            self._runner.send("error", message=f"the session was stopped by {reason}")
            code = getattr(error, "returncode", None)
            default = 1 if isinstance(error, pytest.Session.Failed) else 2
            status = default if code is None else int(code)
        else:
            report_exception(self._runner, "pytest had an internal error", error)
            status = int(pytest.ExitCode.INTERNAL_ERROR)
        self._controller.write(encode({"stopped": reason, "status": status}))
        unit = self._running
        if unit is not None:
            self._deliver(unit, "failed", failure_events(self._items[unit], reason))
            self._report(unit, {"outcome": "failed", "message": reason, "final": True})
