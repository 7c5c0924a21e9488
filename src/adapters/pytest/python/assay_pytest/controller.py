"""Keeps each lane busy with a worker, and gathers what the workers send."""

from __future__ import annotations

import os
from select import select
from typing import TYPE_CHECKING

from assay_pytest.forking import CrashLog, leave
from assay_pytest.worker import stop_file

if TYPE_CHECKING:
    from collections.abc import Callable

    from assay_pytest.channel import Channel, Message, Runner
    from assay_pytest.start import Start

# How often to ask after a worker whose connection a daemon of its tests may be holding open.
PATIENCE_SECONDS = 1


def ending(status: int) -> dict[str, int]:
    if os.WIFSIGNALED(status):
        return {"signal": os.WTERMSIG(status)}
    return {"code": os.WEXITSTATUS(status)}


class Process:
    """A process that runs a worker. `pid` is None for one that is not this process's child."""

    def __init__(self, pid: int | None, channel: Channel, log: CrashLog) -> None:
        self.pid = pid
        self.channel = channel
        self.log = log
        self.status: int | None = None
        self.successor: Message | None = None  # The order for the worker's next process.

    def has_ended(self, *, wait: bool) -> bool:
        if self.status is None and self.pid is not None:
            try:
                pid, status = os.waitpid(self.pid, 0 if wait else os.WNOHANG)
            except ChildProcessError:  # The suite ignores SIGCHLD, so the status is lost.
                pid, status = self.pid, 0
            self.status = status if pid else None
        return self.status is not None


class Controller:
    def __init__(
        self,
        start: Start,
        runner: Runner,
        launch: Callable[[Message], Process],
        keep: Callable[[Message], None],
        catch_up: Callable[[], bool] = lambda: False,
    ) -> None:
        self._start = start
        self._runner = runner
        self._launch = launch
        self._keep = keep
        self._catch_up = catch_up
        self._calls: dict[int, Callable[[Message], None]] = {}
        self._call_count = 0
        self._busy: dict[Channel, tuple[int, Process]] = {}

    def run(self) -> Message:
        """Runs until there is no more work, and returns the runner's reply to `close`."""
        for _ in range(self._start.listing["workers"]):
            self._ask_for_worker()
        is_behind = True
        while self._calls or self._busy:
            patience = 0 if is_behind else PATIENCE_SECONDS
            ready = select([self._runner, *self._busy], [], [], patience)[0]
            for channel in ready:
                if channel is self._runner:
                    self._hear_runner()
                else:
                    self._hear_worker(channel)
            for channel, (_, process) in [] if ready else list(self._busy.items()):
                if process.has_ended(wait=False) and not select([channel], [], [], 0)[0]:
                    self._bury(channel)
            is_behind = self._catch_up()
        return self._runner.call("close")

    def _call(self, kind: str, then: Callable[[Message], None], **fields: object) -> None:
        self._call_count += 1
        self._calls[self._call_count] = then
        self._runner.send(kind, id=self._call_count, **fields)

    def _hear_runner(self) -> None:
        if not self._runner.fill():
            leave(3)
        for reply in self._runner.received():
            self._calls.pop(reply["id"])(reply)

    def _is_stopped(self) -> bool:
        return os.access(stop_file(self._start), os.F_OK)

    def _ask_for_worker(self) -> None:
        if not self._is_stopped():
            self._call("take", self._start_worker, list=self._start.listing["list"])

    def _start_worker(self, taken: Message) -> None:
        if taken["tasks"] and self._is_stopped():
            self._end_worker(taken["worker"], {"code": 0})
        elif taken["tasks"]:
            process = self._launch(taken)
            self._busy[process.channel] = taken["worker"], process

    def _hear_worker(self, channel: Channel) -> None:
        alive = channel.fill()
        for record in channel.received():
            self._keep(record)
            if "handover" in record:
                self._busy[channel][1].successor = record["handover"]
            elif "idle" in record:  # The worker has ended, and its process lives on.
                self._end_worker(self._busy.pop(channel)[0], {"code": 0})
        if not alive and channel in self._busy:
            self._bury(channel)

    def _bury(self, channel: Channel) -> None:
        worker, process = self._busy.pop(channel)
        channel.close()
        if not process.has_ended(wait=True):
            leave(3)  # A test has killed the main process. The runner will start it again.
        assert process.status is not None
        if process.successor and process.status == 0:
            self._start_worker(process.successor)
        else:
            self._end_worker(worker, ending(process.status), process.log.read())

    def _end_worker(self, worker: int, how: dict[str, int], output: str = "") -> None:
        def charge(reply: Message) -> None:
            for test in reply.get("charged", ()):
                record = {"unit": test["unit"], "crash": f"{test['message']}\n{output}".strip()}
                if self._start.sharing:
                    self._start.store(record, self._runner)
                else:
                    self._keep(record)
            self._ask_for_worker()

        self._call("exit", charge, worker=worker, output=output, **how)
