"""Decides in which processes the tests may run without changing what the command means."""

from __future__ import annotations

import inspect
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from assay_pytest.events import REPORTING_HOOKS
from assay_pytest.load_watch import SHARD_VARIABLES, XDIST_VARIABLES
from assay_pytest.plugins import (
    CONTENT_WITH_REPORTS,
    END_HOOKS,
    IDLE_WITHOUT_FIXTURE,
    describe,
    in_project,
    module_of,
    unknown_implementations,
)
from assay_pytest.snapshots import snapshots_stay_in_memory

if TYPE_CHECKING:
    from collections.abc import Callable

    import pytest

    from assay_pytest.leftovers import Leftovers
    from assay_pytest.load_watch import LoadWatch
    from assay_pytest.start import Start

XDIST_HOOKS = ("pytest_configure_node", "pytest_testnodeready", "pytest_testnodedown")


def xdist_workers(config: pytest.Config) -> int:
    """How many workers the command asks pytest-xdist for, or 0."""
    return len(config.getoption("tx", [])) if config.getoption("dist", "no") != "no" else 0


def serial_request(config: pytest.Config) -> str | None:
    if config.getoption("numprocesses", None) == 0:
        return "the command has -n 0"
    if config.pluginmanager.is_blocked("xdist"):
        return "the command has -p no:xdist"
    return None


def tears_down_once(fixture: Any, folder: str) -> bool:  # noqa: ANN401
    """Whether a fixture of the repository's outlives a file, and knows nothing of workers."""
    if fixture.scope not in ("session", "package"):
        return False
    function = inspect.unwrap(fixture.func)
    code = getattr(function, "__code__", None)
    return (
        code is not None
        and in_project(code.co_filename, folder)
        and not {"worker_id", "tmp_path_factory"} & {*fixture.argnames}
        and (
            inspect.isgeneratorfunction(function)
            or inspect.isasyncgenfunction(function)
            or "addfinalizer" in code.co_names
        )
    )


def shared_fixtures(session: pytest.Session, folder: str) -> dict[Any, list[pytest.Item]]:
    """The fixtures that each worker would set up and tear down again, with their tests."""
    users: dict[Any, list[pytest.Item]] = defaultdict(list)
    for item in session.items:
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        for definitions in fixtures.values():
            users[definitions[-1]].append(item)
    return {fixture: items for fixture, items in users.items() if tears_down_once(fixture, folder)}


def judging_fixtures(session: pytest.Session, folder: str) -> dict[str, list[pytest.Item]]:
    """The shared fixtures whose teardown may judge what all their tests did, with those tests."""
    import dis

    judges = {}
    for fixture, items in shared_fixtures(session, folder).items():
        steps = list(dis.get_instructions(inspect.unwrap(fixture.func)))
        first = next((at for at, step in enumerate(steps) if step.opname == "YIELD_VALUE"), None)
        teardown = [] if first is None else steps[first:]
        if any(step.opname == "RAISE_VARARGS" or step.argval == "fail" for step in teardown):
            judges[fixture.argname] = items
    return judges


class Plan:
    def __init__(
        self, session: pytest.Session, start: Start, watch: LoadWatch, leftovers: Leftovers
    ) -> None:
        self.fresh = False  # Workers load the tests for themselves, and are not forked.
        self.resident = False  # One process runs the tests and then finishes the session.
        self.serial: str | None = None  # Why `auto` must keep to one worker.
        self.together: str | None = None  # Why not even a number of shards may split the tests.
        self.memory_reader: str | None = None  # A hook that may read what tests left in memory.
        self.memory_gate: str | None = None  # One of those that can fail the run or write files.
        self.fixture_users: dict[str, list[pytest.Item]] = {}  # Tests that `auto` keeps together.
        self._config = session.config
        self._watch = watch
        self._hooks_know_workers = False
        self._read_end_hooks(session)
        self.has_threads = leftovers.has_threads()
        self._unshareable = (
            "a thread running"
            if self.has_threads
            else "a socket, a pipe or a database open"
            if leftovers.has_connections()
            else None
        )

        if xdist_workers(self._config):
            self._plan_as_xdist()
        elif (start.shards or 1) > 1:
            self._plan_for_several_shards()
        else:
            self._plan_carefully(session, start, leftovers)
        if self.resident and self.has_threads and start.facts.get("isolate"):
            self.resident, self.fresh = False, True

    def settle(self, workers: int) -> None:
        """Takes the runner's decision on the number of workers into account."""
        self.fresh |= workers > 1 and bool(self._watch.used & SHARD_VARIABLES) and not self.resident

    def _plan_as_xdist(self) -> None:
        """Under xdist each worker has a session of its own. A fork will do if none could tell."""
        self.fresh = bool(
            self._unshareable
            or self._watch.used
            or self.memory_reader
            or self._hooks_know_workers
            or unknown_implementations(self._config, *XDIST_HOOKS)
        )
        self.memory_reader = self.memory_gate = None

    def _plan_for_several_shards(self) -> None:
        sets_up_once = unknown_implementations(
            self._config, "pytest_sessionstart", "pytest_sessionfinish", "pytest_unconfigure"
        )
        if self.memory_gate:
            self.together = f"{self.memory_gate} may judge or save what tests leave in memory"
        elif self._watch.used & (SHARD_VARIABLES | XDIST_VARIABLES):
            self.fresh = True
        elif self._unshareable and sets_up_once:
            self.together = (
                f"loading the tests leaves {self._unshareable}, and each new process would "
                f"repeat {describe(sets_up_once[0].function)}"
            )
        else:
            self.fresh = bool(self._unshareable)
        self.resident = bool(self.together)

    def _plan_carefully(self, session: pytest.Session, start: Start, leftovers: Leftovers) -> None:
        left = self._unshareable or ("a process running" if leftovers.has_children() else None)
        if self.memory_reader:
            self.serial = f"{self.memory_reader} may read what tests leave in memory"
        elif left and not self._watch.used & SHARD_VARIABLES:
            self.serial = f"loading the tests leaves {left}"
        self.resident = bool(self.serial)
        self.fresh = bool(left) and not self.resident
        if self.serial or self._watch.used & SHARD_VARIABLES:
            return
        if self._watch.used & XDIST_VARIABLES:
            self.serial = "the tests read pytest-xdist's variables on import, and there is no -n"
            return
        for fixture, items in shared_fixtures(session, start.folder).items():
            name = fixture.argname
            if len(items) == len(session.items):
                self.serial = f"each worker would set up and tear down the session's fixture {name}"
            elif start.shards is None and len({item.path for item in items}) > 1:
                self.fixture_users.setdefault(name, []).extend(items)

    def _read_end_hooks(self, session: pytest.Session) -> None:
        hooks: list[Callable[..., Any]] = [
            one.function
            for one in unknown_implementations(self._config, *END_HOOKS)
            if not self._needs_no_memory(module_of(one.function), session)
        ]
        # An exit handler that is not the repository's own function only cleans up.
        hooks += filter(self._is_own_function, self._watch.exit_handlers)
        for hook in hooks:
            from assay_pytest.memory import Reading

            reading = Reading(hook, self._config)
            self._hooks_know_workers |= reading.knows_workers
            if reading.reads_memory:
                self.memory_reader = describe(hook)
                from_tests = reading.variables - self._fed_by_reports(module_of(hook))
                if reading.may_fail_the_run() or (from_tests and reading.may_write_files()):
                    self.memory_gate = describe(hook)
        if snapshots_stay_in_memory(session):
            self.memory_reader = self.memory_gate = "this version of syrupy"

    def _fed_by_reports(self, module: str) -> set[str]:
        """The variables that a module's reporting hooks fill, which they do in the main process."""
        from assay_pytest.memory import Reading

        return {
            name
            for one in unknown_implementations(self._config, *REPORTING_HOOKS)
            if module_of(one.function) == module
            for name in Reading(one.function, self._config).variables
        }

    def _is_own_function(self, handler: Callable[..., Any]) -> bool:
        file = getattr(getattr(handler, "__code__", None), "co_filename", "")
        return in_project(file, self._watch.folder)

    @staticmethod
    def _needs_no_memory(module: str, session: pytest.Session) -> bool:
        package = module.partition(".")[0]
        if package in CONTENT_WITH_REPORTS:
            return True
        fixture = IDLE_WITHOUT_FIXTURE.get(package)
        return fixture is not None and not any(
            fixture in getattr(item, "fixturenames", ()) or item.get_closest_marker(fixture)
            for item in session.items
        )
