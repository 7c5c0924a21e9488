"""Carriers bring the main process what a known plugin has gathered in a worker's memory."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pytest

    from assay_pytest.reuse import Watch
    from assay_pytest.start import Start


class Carrier:
    name = ""

    def start_recording(self) -> None:
        """Called in a worker, before its first test."""

    def take(self, *, last: bool) -> object:
        """Called in a worker. Returns what is new as plain data, or something false."""
        raise NotImplementedError

    def stop_recording(self) -> None:
        """Called in a worker, which may go on to finish the session."""

    def merge(self, parts: list[Any]) -> None:
        """Called in the process that finishes the session, with all that the workers took."""
        raise NotImplementedError


class FlakyReport(Carrier):
    """The text that the `flaky` plugin prints at the end."""

    name = "flaky"

    def __init__(self) -> None:
        self._stream = sys.modules["flaky.flaky_pytest_plugin"].PLUGIN.stream

    def take(self, *, last: bool) -> object:
        text = self._stream.getvalue()
        self._stream.seek(0)
        self._stream.truncate()
        return text

    def merge(self, parts: list[Any]) -> None:
        self._stream.write("".join(parts))


class Metadata(Carrier):
    """What fixtures add to pytest-metadata's table, which pytest-html prints."""

    name = "metadata"

    def __init__(self, table: dict[str, object]) -> None:
        self._table = table
        self._taken = dict(table)

    def take(self, *, last: bool) -> object:
        news = {key: got for key, got in self._table.items() if self._taken.get(key) is not got}
        self._taken.update(news)
        return news

    def merge(self, parts: list[Any]) -> None:
        for part in parts:
            self._table.update(part)


def current_coverage() -> Any:  # noqa: ANN401
    """The object that is measuring, whether pytest-cov or `coverage run` started it."""
    measurer = getattr(sys.modules.get("coverage"), "Coverage", None)
    return measurer.current() if measurer and hasattr(measurer, "current") else None


def current_watch() -> Watch | None:
    """What watches the inputs of this process, if results may be reused."""
    module = sys.modules.get("assay_pytest.reuse")
    return module.Watch.current if module else None


def find_carriers(config: pytest.Config, start: Start) -> list[Carrier]:
    carriers: list[Carrier] = []
    if current_coverage() is not None:
        from assay_pytest.coverage_data import CoverageCarrier

        carriers.append(CoverageCarrier(current_coverage(), start))
        plugin = config.pluginmanager.get_plugin("_cov")
        if start.reusing and hasattr(plugin, "pid"):
            # Before 7.0, pytest-cov measures a fork into files of its own, which no entry holds.
            vars(plugin)["pid"] = os.getpid()
    if hasattr(getattr(config, "_syrupy", None), "add_worker_report"):
        from assay_pytest.snapshots import SnapshotCarrier

        carriers.append(SnapshotCarrier(config))
    if "flaky.flaky_pytest_plugin" in sys.modules:
        carriers.append(FlakyReport())
    key = getattr(sys.modules.get("pytest_metadata.plugin"), "metadata_key", None)
    if key is not None and key in config.stash:
        carriers.append(Metadata(config.stash[key]))
    return carriers
