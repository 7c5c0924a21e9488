"""Gives each test file a fork of its own, so that it does not depend on the files before it.

A worker's process has a turn. At the end of a file it hands the worker's tasks on to a new fork of
the main process, unless that would repeat a fixture of the session, or cost too much.
"""

from __future__ import annotations

import importlib
import os
import sys
import warnings
from collections import defaultdict
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from assay_pytest.finding import STANDARD_LIBRARY
from assay_pytest.marks import Muted, mark
from assay_pytest.plugins import in_project, module_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pytest

    from assay_pytest.channel import Message
    from assay_pytest.leftovers import Leftovers
    from assay_pytest.reuse import Watch

FORK_SECONDS = 0.025
# What a worker may spend on new processes: this much, and a share of its time.
FREE_SECONDS = 1.0
SHARE = 0.05
# Imports that take less are not worth making in the main process.
SLOW_IMPORT_SECONDS = 0.06
LIGHT_PLUGINS = ("_pytest", "anyio", "faker", "pytest_asyncio", "pytest_base_url", "xdist")
PLUGIN_SETTINGS = ("django_db_blocker", "django_test_environment")
VARIES = b"PYTEST_CURRENT_TEST"


def is_lasting(fixture: Any, folder: str) -> bool:  # noqa: ANN401
    """Whether a fixture is meant to be set up once for many files, and is no plugin's setting."""
    if fixture.scope not in ("session", "package"):
        return False
    module = module_of(fixture.func)
    if in_project(getattr(sys.modules.get(module), "__file__", None) or "", folder):
        return True
    is_setting = fixture.argname.startswith("_") or fixture.argname in PLUGIN_SETTINGS
    return not is_setting and module.partition(".")[0] not in LIGHT_PLUGINS


class Turns:
    """The main process's side."""

    def __init__(
        self, session: pytest.Session, watch: Watch, leftovers: Leftovers, reused: Iterable[int]
    ) -> None:
        self.items = session.items
        self.watch = watch
        self.leftovers = leftovers
        self.users: dict[Any, set[int]] = defaultdict(set)  # The units that use each fixture.
        for unit, item in enumerate(session.items):
            used = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
            for fixtures in used.values():
                for fixture in fixtures:
                    if fixture.scope in ("session", "package"):
                        self.users[fixture].add(unit)
        self.finished = {*reused}

    def begin(self, taken: Message) -> Turn:
        """Called in a worker's new process."""
        return Turn(self, taken.get("account"))

    def hear(self, record: Message) -> None:
        if "unit" in record:
            self.finished.add(record["unit"])
        elif "handover" in record:
            self._import_for_later(record["handover"].pop("imports"))

    def _import_for_later(self, names: list[str]) -> None:
        """Imports the installed modules that a turn has needed, as a plain run keeps them."""
        wanted = [name for name in names if name not in sys.modules]
        if not wanted:
            return
        mark("unmute")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in wanted:
                with suppress(Exception):
                    importlib.import_module(name)
        mark("mute")
        self.watch.usage.flush()


class Turn:
    """A worker's side. `account` is what its earlier turns have left."""

    def __init__(self, turns: Turns, account: Message | None) -> None:
        self._turns = turns
        self._sources = turns.watch.sources
        self._account = account or {"began": monotonic(), "spent": 0.0}
        self._modules = {*sys.modules}
        self._variables = dict(os.environb)
        self._variables_were_kept = True
        self._sources.import_seconds = 0.0
        self._sources.on_import = self._check_variables

    def may_end(self, tried: set[int]) -> bool:
        for fixture in self._held_fixtures():
            users = self._turns.users[fixture]
            # A fixture that was asked for by name at run time has users that cannot be told.
            if not users & tried or users - tried - self._turns.finished:
                return False
        allowed = FREE_SECONDS + SHARE * (monotonic() - self._account["began"])
        return bool(self._account["spent"] <= allowed)

    def end(self, last: int | None) -> None:
        """A teardown counts for the last file alone, which may not be one that would repeat it."""
        items = self._turns.items
        for fixture in self._held_fixtures():
            files = {items[unit].path for unit in self._turns.users[fixture]}
            if last is None or items[last].path not in files:
                mark("together")

    def handover(self) -> Message:
        seconds = self._sources.import_seconds
        imports = self._installed_imports() if seconds > SLOW_IMPORT_SECONDS else []
        own = sum(path not in self._modules for path in sys.modules) - len(imports)
        # The installed modules will soon be imported once for all.
        repeated = seconds * own / max(1, own + len(imports))
        spent = self._account["spent"] + FORK_SECONDS + repeated
        return {"account": {**self._account, "spent": spent}, "imports": imports}

    def _held_fixtures(self) -> list[Any]:
        return [
            fixture
            for fixture in self._turns.watch.fixtures
            if fixture.cached_result is not None and is_lasting(fixture, self._sources.folder)
        ]

    def _check_variables(self) -> None:
        """An import may depend on a variable that a test has set for it."""
        if self._variables_were_kept:
            now = getattr(os.environ, "_data", {})
            self._variables_were_kept = {**now, VARIES: b""} == {**self._variables, VARIES: b""}

    def _installed_imports(self) -> list[str]:
        leftovers = self._turns.leftovers
        with Muted():
            if not self._variables_were_kept or leftovers.has_threads():
                return []
            if leftovers.has_others_connections() or leftovers.has_children():
                return []
        files = {
            name: str(object.__getattribute__(module, "__dict__").get("__file__"))
            for name, module in list(sys.modules.items())
            if name not in self._modules and issubclass(type(module), type(sys))
        }
        return [
            name
            for name, file in files.items()
            if "-packages/" in file or file.startswith(STANDARD_LIBRARY)
        ]
