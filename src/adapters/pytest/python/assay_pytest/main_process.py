"""The main process's part in a start, from `start` to `end`."""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pytest

from assay_pytest.carriers import current_coverage
from assay_pytest.channel import Runner
from assay_pytest.distribution import Distribution
from assay_pytest.forking import flush_streams
from assay_pytest.plan import xdist_workers
from assay_pytest.plugins import (
    NO_XDIST,
    describe,
    disarm_reports,
    is_wrapper,
    unknown_implementations,
)
from assay_pytest.start import MANAGED_FILES, Start, change_environment, report_exception

if TYPE_CHECKING:
    from collections.abc import Iterator

    from assay_pytest.channel import Message

FOLDER: str = globals()["FOLDER"]
SCOPE = "ASSAY_PYTEST_SCOPE"
SOCKET = "ASSAY_ADAPTER_SOCKET"
TRACE = "ASSAY_ADAPTER_TRACE"


def users_environment(changes: Message) -> Message:
    """The runner's changes, with those for what `startup` has added under tox and nox."""
    path = changes.get("PYTHONPATH", os.environ.get("PYTHONPATH")) or ""
    others = ":".join(entry for entry in path.split(":") if entry != FOLDER)
    own = {SCOPE: None, SOCKET: None, "PYTHONPATH": others or None}
    if SCOPE in os.environ and "TOX_ENV_NAME" in os.environ:
        own["PYTHONHASHSEED"] = os.environ.get("PYTHONHASHSEED")  # tox always sets one.
    return {**changes, **own}


class MainProcess:
    @staticmethod
    def open(config: pytest.Config) -> MainProcess | None:
        """Tells the runner of this start. Returns None if pytest is to be left alone."""
        try:
            runner = Runner(os.environ[SOCKET])
        except OSError:  # The run that set the variable is over.
            return None
        scope = {"scope": os.environ[SCOPE]} if SCOPE in os.environ else {}
        traced: Message = {}
        if TRACE in os.environ:
            from assay_pytest.reuse import caches

            traced = {"caches": caches(config), "earlyNatives": True}
        reply = runner.call(
            "start",
            protocol=1,
            framework="pytest",
            env=dict(os.environ),
            ignore=MANAGED_FILES,
            **scope,
            **traced,
        )
        if reply.get("alone"):
            runner.close()
            return None
        if int(pytest.__version__.partition(".")[0]) in range(1, 7):
            message = f"Assay needs pytest 7 or later, and this is pytest {pytest.__version__}"
            runner.send("refuse", message=message)
            runner.call("flush")
            raise pytest.UsageError(message)
        return MainProcess(config, runner, reply)

    def __init__(self, config: pytest.Config, runner: Runner, reply: Message) -> None:
        self._config = config
        self._runner = runner
        # tox and nox go on to their next environment, and judge each one by itself.
        self._verdict = "startPassed" if SCOPE in os.environ else "passed"
        seeds = {name: os.environ[name] for name in ("PYTHONHASHSEED",) if name in os.environ}
        shown = ("PYTHONPATH", *(("TOX_ENV_NAME",) if SCOPE in os.environ else ()))
        self._hook = change_environment(users_environment(reply.pop("env", {})))
        variables = {**seeds, **{name: os.environ[name] for name in shown if name in os.environ}}
        self._start = Start({**reply, "seeds": seeds, "path": list(sys.path), "options": {}})
        self.reusing = self._start.reusing
        self._distribution = Distribution(config, self._start, runner, variables)
        self._closed: Message | None = None
        self._configured = False
        self._failure_noted = False
        config.add_cleanup(self._end_if_unconfigured)

    @contextmanager
    def loading_conftests(self) -> Iterator[None]:
        """Hides -n from pytest-cov, which is to measure as it does in a single process."""
        options: Message = vars(self._config.known_args_namespace)
        hidden: Message = {name: options[name] for name in NO_XDIST if name in options}
        options.update({name: NO_XDIST[name] for name in hidden})
        self._config.pluginmanager.register(self._distribution, "assay")
        try:
            yield
        finally:
            options.update(hidden)

    def configure(self) -> None:
        self._configured = True
        manager = self._config.pluginmanager
        # xdist keeps its options and its fixtures, but starts no workers of its own.
        manager.set_blocked("dsession")
        manager.set_blocked("terminaldistreporter")
        for name, prefix in (("randomly_seed", None), ("random_order_seed", "default:")):
            if str(self._config.getoption(name, None)).startswith("default"):
                seed = self._start.facts["seed"]
                self._start.facts["options"][name] = f"{prefix}{seed}" if prefix else seed
        vars(self._config.option).update(self._start.facts["options"])

    def note_failure(self, error: BaseException) -> None:
        self._failure_noted = True
        report_exception(self._runner, "pytest failed", getattr(error, "cause", error))

    def run_tests(self, session: pytest.Session) -> bool | None:
        option = self._config.option
        self._start.facts["xdist"] = xdist_workers(self._config) > 0
        goes_on = option.continue_on_collection_errors or self._start.facts["xdist"]
        if option.collectonly or (session.testsfailed and not goes_on):
            self._close()
            return None  # pytest's own loop ends the session, and runs no test.
        try:
            self._distribution.run(session, self._close)
        except Exception as error:
            if not isinstance(error, (pytest.exit.Exception, session.Failed)):
                self.note_failure(error)
            raise
        return True

    def end(self, status: int | None) -> int | None:
        """Tells the runner that pytest is done, and returns the exit code that it must have."""
        self._distribution.watch.stop()
        if self._closed is None:
            self._explain_early_end(status)
        closed = self._close()
        if not closed.get(self._verdict, True):
            status = status or int(pytest.ExitCode.TESTS_FAILED)
        elif closed["action"] != "finish" and status is not None:
            status = 0
        if closed["action"] == "stop":
            if current_coverage() is not None:
                current_coverage()._auto_save = False
            atexit._run_exitfuncs()  # The runner is about to end this process.
        flush_streams()
        self._distribution.end()
        self._runner.call("end", **({} if status is None else {"code": int(status)}))
        self._runner.close()
        change_environment(self._hook)  # The program may start pytest again.
        return status

    def _close(self, reply: Message | None = None) -> Message:
        if self._closed is None:
            self._closed = reply or self._runner.call("close")
            if self._closed["action"] != "finish":
                disarm_reports(self._config)
        return self._closed

    def _explain_early_end(self, status: int | None) -> None:
        loops = [
            one.function
            for one in unknown_implementations(self._config, "pytest_runtestloop")
            if not is_wrapper(one)
        ]
        if self._failure_noted:
            return
        if loops and self._distribution.has_collected:
            message = f"{describe(loops[-1])} runs the tests itself, so Assay cannot see them"
            self._runner.send("error", message=message, cause="environment")
        elif status or self._distribution.has_collected:
            message = f"pytest ended with the code {int(status or 0)} before it ran a test"
            self._runner.send("error", message=message)

    def _end_if_unconfigured(self) -> None:
        """For an error in the options or a first conftest file, after which no hook is called."""
        if not self._configured:
            self._configured = True
            error = sys.exc_info()[1]
            if error and not self._failure_noted:
                self.note_failure(error)
            self.end(None)
