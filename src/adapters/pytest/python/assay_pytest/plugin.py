"""The hooks by which the adapter joins a pytest session. PYTEST_DONT_REWRITE.

The main process collects once. Workers, which are forked from it where that is safe, run the tests
and record their reports. The main process then shows each test's final reports to its own plugins.
"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator

    from assay_pytest.main_process import MainProcess

# With one of these options pytest runs no test, or none in this process.
RUNS_NO_TEST = (
    "cacheshow collectonly help looponfail markers setuponly setupplan show_fixtures_per_test "
    "showfixtures version"
)

_mains: dict[pytest.Config, MainProcess] = {}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    options = vars(early_config.known_args_namespace)
    main = None
    if os.environ.get("ASSAY_ADAPTER_SOCKET") and not any(map(options.get, RUNS_NO_TEST.split())):
        from assay_pytest.main_process import MainProcess

        main = MainProcess.open(early_config)
    if "assay_pytest.walking" in sys.modules and not (_mains or (main and main.reusing)):
        sys.modules["assay_pytest.walking"].walking.stop()
    if main is None:
        yield
        return
    _mains[early_config] = main
    with main.loading_conftests():
        outcome = yield
    if outcome.excinfo:
        main.note_failure(outcome.excinfo[1])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, None]:
    main = _mains.get(config)
    if main is None:
        yield
        return
    main.configure()
    outcome = yield
    del _mains[config]
    if outcome.excinfo:
        main.note_failure(outcome.excinfo[1])
        main.end(None)
    else:
        outcome.force_result(main.end(outcome.get_result()))


# This module is registered just after pytest's own, so only its loop is replaced.
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    main = _mains.get(session.config)
    if main is None:
        return None
    from assay_pytest.forking import Forked

    try:
        return main.run_tests(session)
    except Forked as forked:
        work = forked.work
    work()  # This is a worker, which exits at the end of it.
    return True
