"""Leaves out of the trace what pytest and coverage.py look at for their own purposes.

Collection runs anew each time, so the files that it passes by are no inputs. The files that it
opens still are, and so are the paths that it misses, such as that of a `conftest.py`.
"""

from __future__ import annotations

import linecache
import os
import posix
import sys
from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from assay_pytest.finding import is_own
from assay_pytest.marks import Muted
from assay_pytest.probe import probe

if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator
    from types import FrameType

# Modules that act for their callers.
GO_BETWEENS = tuple(
    f"{name}."
    for name in [
        "_pytest._code",
        "_pytest._py",
        "_pytest.compat",
        "doctest",
        "genericpath",
        "glob",
        "inspect",
        "linecache",
        "os",
        "pathlib",
        "posixpath",
        "py",
        "warnings",
        "_py_warnings",
    ]
)
PYTEST_PARTS = (
    "assertion cacheprovider config doctest fixtures junitxml logging main nodes pathlib python "
    "reports runner terminal unittest warnings"
)
COLLECTORS = (*(f"_pytest.{name}." for name in PYTEST_PARTS.split()), "pytest_cov.", "pytest_html.")
# These list each folder of `sys.path`, for the packages that are installed in it.
PACKAGE_FINDERS = ("importlib.metadata.", "importlib_metadata.", "pkg_resources.")
MEASURING = ("_should_trace", "erase", "flush_data", "start")  # Functions of coverage.py.
SETTINGS_SUFFIXES = (".cfg", ".ini", ".py", ".toml")
NEVER, IF_PRESENT, ALWAYS = range(3)  # When a look is muted. False and true are the first two.
PACKAGE_SUFFIXES = (".dist-info", ".egg", ".egg-info", ".egg-link", "egg-info")


def asker(frame: FrameType) -> str:
    """The name of the module for which a frame acts, with a dot after it."""
    while True:
        name = f"{frame.f_globals.get('__name__')}."
        if frame.f_back is None or not name.startswith(GO_BETWEENS):
            return name
        frame = frame.f_back


class Entries:
    """Stands for what `os.scandir` returns, and has read the whole folder."""

    def __init__(self, entries: Iterable[object]) -> None:
        self._entries = iter(list(entries))

    def __iter__(self) -> Iterator[object]:
        return self._entries

    def __next__(self) -> object:
        return next(self._entries)

    def __enter__(self) -> Entries:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def close(self) -> None:
        return None


class Walking:
    def __init__(self) -> None:
        self.sources: Container[str] = ()
        self._collecting = True
        self._stopped = False
        self._package_folders: set[str] = set()
        self._read_lines = linecache.updatecache
        if probe is not None:
            looks = (posix.stat, posix.lstat, posix.scandir, posix.listdir)
            probe.watch_files(self._is_muted, *looks, Entries)
            linecache.updatecache = self._update_lines  # type: ignore[assignment]

    def stop(self) -> None:
        """For a process whose collection may not run again. Makes up for what was left out."""
        self._stopped = True
        self._packages()

    def begin_collection(self) -> None:
        self._collecting, self._stopped = True, False

    def end_collection(self) -> str:
        """Returns the packages in the folders whose listings are left out, as a fact."""
        self._collecting = False
        self._package_folders.update(filter(is_own, map(os.path.abspath, map(str, sys.path))))
        with Muted():
            return " ".join(self._packages())

    def _packages(self) -> list[str]:
        names = []
        for folder in self._package_folders:
            with suppress(OSError):
                names += posix.listdir(folder)
        return sorted(name for name in names if name.lower().endswith(PACKAGE_SUFFIXES))

    def _is_muted(self, given: object) -> int:
        frame = sys._getframe().f_back
        if self._stopped or frame is None or not issubclass(type(given), (str, PurePath)):
            return NEVER
        name = asker(frame)
        if name.startswith(COLLECTORS):
            path = str(given)
            if self._collecting and not path.endswith(SETTINGS_SUFFIXES):
                return ALWAYS  # It may be a report, which the next run would find.
            return is_own(os.path.abspath(path)) if self._collecting else path in self.sources  # noqa: PTH100
        if name.startswith(PACKAGE_FINDERS):
            path = os.path.abspath(str(given))  # noqa: PTH100
            if self._collecting and is_own(path) and str(given) in (".", *sys.path):
                self._package_folders.add(path)
            return path in self._package_folders
        if name.startswith("coverage.") and is_for_measuring(frame):
            return (
                IF_PRESENT if str(given).endswith((".coveragerc", *SETTINGS_SUFFIXES)) else ALWAYS
            )
        return NEVER

    def _update_lines(self, file: str, *rest: Any, **options: Any) -> list[str]:  # noqa: ANN401
        """Keeps what pytest reads for its reports out of the cache, where it would hide a read."""
        if file not in self.sources or not asker(sys._getframe(1)).startswith(COLLECTORS):
            return self._read_lines(file, *rest, **options)
        with Muted():
            lines = self._read_lines(file, *rest, **options)
        linecache.cache.pop(file, None)
        return lines


def is_for_measuring(frame: FrameType | None) -> bool:
    """Whether coverage.py is measuring, and is not making a report."""
    while frame is not None and frame.f_code.co_name not in MEASURING:
        if not f"{frame.f_globals.get('__name__')}.".startswith(("coverage.", *GO_BETWEENS)):
            return False
        frame = frame.f_back
    return frame is not None


walking = Walking()
