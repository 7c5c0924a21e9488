"""Follows collection, lists the tests, has workers run them, and shows pytest the results."""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING

import pytest

from assay_pytest.controller import Controller
from assay_pytest.launcher import Launcher
from assay_pytest.ledger import Ledger
from assay_pytest.leftovers import Leftovers
from assay_pytest.listing import bonded_files, list_units, reproduce_command
from assay_pytest.load_watch import LoadWatch
from assay_pytest.order import OrderWatch
from assay_pytest.outcome import collection_error, skip_reason
from assay_pytest.plan import Plan, judging_fixtures, serial_request, xdist_workers
from assay_pytest.plugins import disarm

if TYPE_CHECKING:
    from collections.abc import Callable

    from assay_pytest.channel import Message, Runner
    from assay_pytest.reuse import Watch
    from assay_pytest.start import Start

FORK_MS = 30
FRESH_MS = 1000


class Distribution:
    """A plugin of the main process."""

    def __init__(
        self, config: pytest.Config, start: Start, runner: Runner, variables: dict[str, str]
    ) -> None:
        self.has_collected = False
        self._inputs: Watch | None = None
        self._is_muted = self._takes_turns = False
        if start.reusing:
            from assay_pytest.reuse import Watch

            self._inputs = Watch.begin(config, start.folder)
        self.watch = LoadWatch(config, start.folder)
        self._config = config
        self._start = start
        self._runner = runner
        self._variables = variables
        self._leftovers = Leftovers(config)
        self._order = OrderWatch()
        self._skipped_files: list[pytest.CollectReport] = []
        config.pluginmanager.register(self._order, "assay-order")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._skipped_files.append(report)
        elif report.failed:
            self._runner.send("error", **collection_error(report))

    def pytest_collection_finish(self) -> None:
        self.has_collected = True

    def run(self, session: pytest.Session, on_close: Callable[[Message], object]) -> None:
        self.watch.stop()
        option = self._config.option
        plan = Plan(session, self._start, self.watch, self._leftovers)
        self._list(session, plan)
        # A failure may yet pass on its retry, so the runner decides when to stop.
        max_failures, option.maxfail = option.maxfail, 0
        ledger = Ledger(session, self._start)
        launcher = Launcher(
            session,
            self._start,
            self._leftovers,
            fresh=plan.fresh or (plan.resident and plan.has_threads),
            named=self._names_workers(plan),
            seeded_random=self.watch.seeded_random,
            watch=self._inputs,
            takes_turns=self._takes_turns,
        )
        ran_here: set[int] = set()
        if plan.resident:
            from assay_pytest.resident import Residence

            self.end()  # The tests run here.
            residence = Residence(session, self._start, self._runner, launcher, ledger)
            closed, ran_here = residence.run(), residence.tried
        else:

            def keep(record: Message) -> None:
                launcher.hear(record)
                ledger.add(record)

            closed = Controller(
                self._start, self._runner, launcher.launch, keep, ledger.show_waiting
            ).run()
        gc.unfreeze()
        on_close(closed)
        if closed["action"] == "finish" and not ran_here >= set(range(len(session.items))):
            self._admit_lost_memory(plan, closed)
        option.maxfail = max_failures
        ledger.settle(closed)
        if ledger.stopped:
            pytest.exit(ledger.stopped["stopped"], ledger.stopped["status"])
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
        if session.shouldstop:
            raise session.Interrupted(session.shouldstop)

    def end(self) -> None:
        """Lets the trace see this process again."""
        if self._inputs and self._is_muted:
            self._is_muted = False
            self._inputs.resume()

    def _list(self, session: pytest.Session, plan: Plan) -> None:
        config, start = self._config, self._start
        if config.getoption("dist", "no") == "each" or set(config.getoption("tx", [])) - {"popen"}:
            message = "Assay's workers replace xdist's, so --tx and --dist=each cannot be honoured"
            self._runner.send("refuse", message=message)
            raise pytest.UsageError(message)
        stepwise = config.pluginmanager.has_plugin("stepwiseplugin")
        order = self._order.imposed_order(config, session.items)
        order = "the command has --stepwise" if stepwise else order
        # syrupy rewrites whole files, which tests of several files may share.
        updating = (
            "snapshots are being updated" if config.getoption("update_snapshots", 0) else None
        )
        together = plan.together or updating
        workers = 0 if together else xdist_workers(config)
        serial = None if workers else serial_request(config) or order or plan.serial or together
        # xdist would send the tests of one file to different workers.
        splits_files = workers > 1 and config.getoption("dist") in ("load", "worksteal")
        if start.reusing and len({item.path for item in session.items}) >= workers:
            splits_files = False  # Each file can then be reused by itself.
        self._takes_turns = not (splits_files or start.splits_files or order or together)
        start.facts["splitsFiles"] = splits_files or start.splits_files
        optional: Message = {
            "splitBy": "test" if splits_files else None,
            "workers": workers,
            "serial": serial,
            "ordered": bool(serial and (order or plan.resident)),
            "stopAfter": 1 + config.getoption("stepwise_skip")
            if stepwise
            else config.option.maxfail,
        }
        if start.reusing:
            optional["reuse"] = self._describe_for_reuse(plan)
        skipped = [report.nodeid for report in self._skipped_files]
        start.facts["filesAreIndependent"] = bool((plan.resident or together) and not order)
        start.facts["skipReasons"] = [skip_reason(report) for report in self._skipped_files]
        fixture_users = {} if serial else plan.fixture_users
        judges = judging_fixtures(session, start.folder) if start.reusing else {}
        users = {**judges, **fixture_users}
        units = list_units(session, skipped, start.folder, users, together=bool(together))
        start.facts["bondedFiles"] = bonded_files(session, units) if start.reusing else []
        start.facts["listing"] = self._runner.call(
            "list",
            units=units,
            reproduce=reproduce_command(config, start, self._variables),
            workerStartMs=FRESH_MS if plan.fresh else FORK_MS,
            **{key: value for key, value in optional.items() if value},
        )
        plan.settle(start.listing["workers"])
        if plan.together:
            self._note(f"the tests share one process because {plan.together}; -n allows more")
        if fixture_users:
            self._note(
                f"tests that use the fixture {' or '.join(fixture_users)} share a worker, so that "
                "it is set up and torn down once; a number of shards allows more"
            )

    def _describe_for_reuse(self, plan: Plan) -> Message:
        from assay_pytest.reuse import limits

        if self._inputs is None:
            return limits(plan)
        self._is_muted = True
        return {**limits(plan), **self._inputs.describe(self._config, self._runner)}

    def _names_workers(self, plan: Plan) -> bool:
        """Whether workers get xdist's names, by which fixtures keep databases and ports apart."""
        several = self._start.listing["workers"] > 1 or self._start.sharing
        may_need_names = any(map(self._config.pluginmanager.has_plugin, ("xdist", "django")))
        return bool(xdist_workers(self._config)) or (
            several and may_need_names and self._start.shards != 1 and not plan.resident
        )

    def _admit_lost_memory(self, plan: Plan, closed: Message) -> None:
        """For when this process has not run every test that an end-of-run hook may look back on."""
        if plan.memory_gate and not plan.fresh:
            disarm(self._config, "syrupy")  # It would take the snapshots for unused.
            if closed.get("startPassed", closed.get("passed")):
                message = (
                    f"{plan.memory_gate} may judge or save what tests leave in memory, but the "
                    "process that ran them did not live to finish the session"
                )
                self._runner.send("error", message=message, cause="environment")
                closed.update(passed=False, startPassed=False)
        elif plan.memory_reader and not plan.fresh:
            self._note(f"{plan.memory_reader} ran in another process than the tests")

    def _note(self, text: str) -> None:
        self._runner.send("note", text=text)
