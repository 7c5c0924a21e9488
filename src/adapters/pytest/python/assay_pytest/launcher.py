"""Starts a worker's process: a fork of the main process, or a fresh interpreter."""

from __future__ import annotations

import gc
import random
import traceback
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from assay_pytest.carriers import current_coverage
from assay_pytest.channel import Channel
from assay_pytest.controller import Process
from assay_pytest.forking import CrashLog, Forked, disown_exit_handlers, fork, leave, wind_down
from assay_pytest.identity import Identities, assume
from assay_pytest.start import change_environment
from assay_pytest.worker import Worker, stop_file

if TYPE_CHECKING:
    from collections.abc import Callable

    import pytest

    from assay_pytest.channel import Message
    from assay_pytest.leftovers import Leftovers
    from assay_pytest.reuse import Watch
    from assay_pytest.start import Start
    from assay_pytest.turns import Turns


class Launcher:
    def __init__(
        self,
        session: pytest.Session,
        start: Start,
        leftovers: Leftovers,
        *,
        fresh: bool,
        named: bool,
        seeded_random: bool,
        watch: Watch | None,
        takes_turns: bool,
    ) -> None:
        self._session = session
        self._start = start
        self._leftovers = leftovers
        self._fresh = fresh
        self.identities = Identities(session, start, named=named or fresh)
        # Python seeds `random` anew in each fork, which must not undo a seed that the suite chose.
        self._random_state = random.getstate() if seeded_random else None
        leftovers.prepare_for_forks()
        self._watch = watch
        self._turns: Turns | None = None
        if watch and takes_turns:
            from assay_pytest.turns import Turns

            self._turns = Turns(session, watch, leftovers, start.listing.get("reused", ()))

    def hear(self, record: Message) -> None:
        """Takes note of what a worker has sent."""
        if self._turns:
            self._turns.hear(record)

    def launch(self, taken: Message) -> Process:
        identity = self.identities.make(taken)
        log = CrashLog(self._start.scratch, taken["worker"])
        ours, theirs = Channel.pair()
        if self._fresh:
            from assay_pytest.fresh import spawn

            pid = spawn(self._session, self._start, taken, identity, theirs)
        else:
            gc.freeze()  # The collector would touch every object, and so copy every page.
            pid = self.fork(theirs)
            if pid == 0:
                raise Forked(partial(self._work, taken, identity, theirs, log))
        theirs.close()
        return Process(pid, ours, log)

    def fork(self, *survivors: Channel) -> int:
        """Forks a child that can run tests as this process would have."""
        measurer = current_coverage()
        self._leftovers.flush_files()
        if self._watch:
            self._watch.usage.flush()
            if measurer is not None:  # What was measured here belongs to no test.
                measurer._collector.flush_data()
        pid = fork(*survivors)
        if pid == 0:
            if self._watch:
                self._watch.usage.begin_work()
            self._leftovers.reopen_files()
            if self._random_state is not None:
                random.setstate(self._random_state)
            restarted = current_coverage()
            if restarted is not measurer:  # Undoes coverage.py's `patch = fork`.
                restarted.stop()
                restarted._auto_save = False
                measurer._auto_load = False
                measurer.start()
        return pid

    def _work(self, taken: Message, identity: Message, controller: Channel, log: CrashLog) -> None:
        """All that a forked worker does, up to its exit."""
        session, config = self._session, self._session.config
        cleanups: list[Callable[[], object]] = []
        try:
            log.attach(config)
            disown_exit_handlers()
            change_environment(identity["env"])
            assume(config, identity)
            vars(config)["add_cleanup"] = cleanups.append
            turn = self._turns.begin(taken) if self._turns else None
            worker = Worker(session, session.items, self._start, taken, controller, turn=turn)
            worker.run()
            worker.check_garbage()
            while cleanups:
                worker.guarded("a cleanup function failed", cleanups.pop())
            wind_down()
            worker.finish()
            self._leftovers.flush_files()
        except BaseException as error:
            self._report_own_fault(error)
        finally:
            leave(0)

    def _report_own_fault(self, error: BaseException) -> None:
        Path(stop_file(self._start)).touch()
        self._start.join().send(
            "error",
            message=f"a pytest worker failed: {error!r}",
            output=traceback.format_exc(),
            cause="platform",
        )
