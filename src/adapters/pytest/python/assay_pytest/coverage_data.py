"""Carries coverage.py's measurements from the workers into the main process's data."""

from __future__ import annotations

import os
import resource
import sys
from collections import defaultdict
from contextlib import nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import coverage

from assay_pytest.carriers import Carrier, current_watch
from assay_pytest.marks import Muted

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from contextlib import AbstractContextManager

    from assay_pytest.anchors import Anchors
    from assay_pytest.channel import Message
    from assay_pytest.start import Start


def has_had_children() -> bool:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0


class Recording(coverage.CoverageData):  # type: ignore[misc]
    """Takes the place of a worker's data file, and keeps only what it has not seen before."""

    def __init__(self, context: str | None) -> None:
        super().__init__(no_disk=True)
        self.context = context
        self._seen: dict[tuple[str | None, str], set[Any]] = defaultdict(set)
        self._tracers: dict[str, str] = {}
        self.news: dict[str, list[Any]] = defaultdict(list)

    def set_context(self, context: str | None) -> None:
        self.context = context

    def forget(self) -> None:
        self._seen.clear()

    def add_lines(self, line_data: Mapping[str, Iterable[Any]]) -> None:
        for file, measured in line_data.items():
            seen = self._seen[self.context, file]
            new = set(measured) - seen
            if new:
                seen |= new
                self.news["measured"].append((self.context, file, list(new)))

    add_arcs = add_lines

    def add_file_tracers(self, file_tracers: Mapping[str, str]) -> None:
        self.news["tracers"] += file_tracers.items() - self._tracers.items()
        self._tracers.update(file_tracers)

    def touch_files(self, filenames: Iterable[str], plugin_name: str | None = None) -> None:
        self.news["unexecuted"] += [(file, plugin_name) for file in filenames]

    def add_data_file(self, path: Path) -> None:
        """Adds what a test's child process has measured."""
        context = self.context
        data = coverage.CoverageData(str(path))
        data.read()
        files = data.measured_files()
        for name in data.measured_contexts():
            data.set_query_context(name)
            self.context = name or None
            read = data.arcs if data.has_arcs() else data.lines
            self.add_lines({file: read(file) or () for file in files})
        self.context = context


class CoverageCarrier(Carrier):
    name = "coverage"

    def __init__(self, measurer: Any, start: Start) -> None:  # noqa: ANN401
        self._coverage = measurer
        self._data = measurer._data
        self._sharing = start.sharing
        self._reusing = start.reusing
        self._watch = current_watch()
        self._recording = Recording(measurer.config.context)
        self._data_file = Path(self._data.base_filename())
        self._known_files: set[tuple[Path, int]] = set()

    def start_recording(self) -> None:
        with self._unseen():
            self._known_files = self._data_files()
        self._coverage._warn_no_data = self._coverage._warn_unimported_source = False
        self._use(self._recording)
        os.register_at_fork(after_in_child=self.stop_recording)

    def take(self, *, last: bool) -> object:
        self._coverage._collector.flush_data()
        if last and self._coverage._inorout.source_pkgs and not self._reusing:
            # Finds the unexecuted files of packages that only this process has imported.
            self._coverage._post_save_work()
        # On one machine, coverage.py itself finds the files that child processes wrote.
        with self._unseen():
            if self._sharing or (self._reusing and has_had_children()):
                self._take_data_files()
        news, self._recording.news = self._recording.news, defaultdict(list)
        if self._reusing:
            self._recording.forget()  # Each file's entry must be whole by itself.
        if self._watch:
            news["measured"] = [
                (context, file, self._watch.anchored(file, measured))
                for context, file, measured in news["measured"]
            ]
        return {kind: entries for kind, entries in news.items() if entries}

    def stop_recording(self) -> None:
        self._use(self._data)

    def merge(self, parts: list[Message]) -> None:
        if not parts:
            return
        self._coverage._warn_unimported_source = False
        self._coverage._collector.flush_data()
        branches = self._coverage.config.branch
        add = self._data.add_arcs if branches else self._data.add_lines
        contexts: dict[str | None, dict[str, set[Any]]] = defaultdict(lambda: defaultdict(set))
        anchors: dict[str, Anchors] = {}
        for context, file, measured in self._entries(parts, "measured"):
            if self._watch and isinstance(measured, dict):
                anchors[file] = anchors.get(file) or self._watch.anchors_of(file)
                measured = anchors[file].absolute(measured)
            contexts[context][file].update(map(tuple, measured) if branches else measured)
        add({})  # Makes the file, and settles whether it is of lines or of branches.
        with self._data._connect():  # One transaction, since each test may have its own contexts.
            for context, files in contexts.items():
                self._data.set_context(context)
                add(files)
        self._data.set_context(self._coverage.config.context)
        self._data.add_file_tracers(dict(self._entries(parts, "tracers")))
        for file, plugin in dict(self._entries(parts, "unexecuted")).items():
            self._data.touch_file(file, plugin or "")
        if self._reusing:
            self._add_unimported_packages({file for each in contexts.values() for file in each})

    def _add_unimported_packages(self, measured: set[str]) -> None:
        """Finds the unexecuted files of packages that only tests have imported."""
        stand_ins = {}
        for name in self._coverage._inorout.source_pkgs:
            with suppress(ImportError, ValueError):
                spec = None if name in sys.modules else find_spec(name)
                if spec and spec.origin and os.path.realpath(spec.origin) in measured:
                    stand_ins[name] = ModuleType(name)
                    vars(stand_ins[name]).update(__file__=spec.origin, __spec__=spec)
        if stand_ins:
            sys.modules.update(stand_ins)
            try:
                self._coverage._post_save_work()
            finally:
                for name in stand_ins:
                    del sys.modules[name]

    def _unseen(self) -> AbstractContextManager[object]:
        return Muted() if self._reusing else nullcontext()

    def _take_data_files(self) -> None:
        for file in self._data_files() - self._known_files:
            with suppress(coverage.CoverageException):  # It is still being written.
                self._recording.add_data_file(file[0])
                self._known_files.add(file)

    def _use(self, data: object) -> None:
        self._coverage._data = self._coverage._collector.covdata = data

    def _data_files(self) -> set[tuple[Path, int]]:
        files = set()
        if self._sharing or self._reusing:
            for path in self._data_file.parent.glob(f"{self._data_file.name}.*"):
                with suppress(OSError):
                    files.add((path, path.stat().st_mtime_ns))
        return {file for file in files if not file[0].name.endswith("-journal")}

    @staticmethod
    def _entries(parts: list[Message], kind: str) -> list[Any]:
        return [entry for part in parts for entry in part.get(kind, ())]
