"""The adapter's part in reuse: what a process says about its inputs, and about a listing."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from assay_pytest import finding, symbols
from assay_pytest.anchors import Anchors
from assay_pytest.carriers import current_coverage
from assay_pytest.marks import mark
from assay_pytest.probe import probe
from assay_pytest.sources import Sources
from assay_pytest.usage import Usage
from assay_pytest.walking import walking

if TYPE_CHECKING:
    from assay_pytest.channel import Message, Runner
    from assay_pytest.plan import Plan

CACHES = (
    ".coverage .coverage.* .hypothesis .hypothesis/** .pytest_cache .pytest_cache/v "
    ".pytest_cache/v/cache .pytest_cache/v/cache/** assay-bytecode assay-bytecode/** "
    "pytest-of-* pytest-of-*/**"
)


def caches(config: pytest.Config) -> list[str]:
    """The paths that are neither inputs nor outputs."""
    given = getattr(config.known_args_namespace, "basetemp", None)
    folders = [str(Path(given).resolve())] if given else []
    own = [folder + below for folder in folders for below in ("", "/**")]
    return [f"**/{pattern}" for pattern in CACHES.split()] + own


def installed_packages() -> str:
    """The loaded packages, any of which may have changed something as it was imported."""
    files = {
        name: object.__getattribute__(module, "__dict__").get("__file__")
        for name, module in list(sys.modules.items())
        if "." not in name and issubclass(type(module), type(sys))
    }
    return " ".join(sorted(name for name, file in files.items() if "-packages/" in str(file)))


class Watch:
    """A plugin. There is one in a process, however often pytest starts there."""

    current: Watch | None = None

    @classmethod
    def begin(cls, config: pytest.Config, folder: str) -> Watch | None:
        """Returns None if the interpreter cannot be watched, so that whole files must count."""
        if probe is None:
            return None
        if cls.current is None:
            cls.current = Watch(Sources(folder))
        walking.begin_collection()
        config.pluginmanager.register(cls.current, "assay-reuse")
        return cls.current

    def __init__(self, sources: Sources) -> None:
        assert probe is not None
        self.sources = sources
        self.usage = Usage(probe, sources)
        self.fixtures: set[Any] = set()  # Those set up here that can outlive a file.
        self._noted: set[object] = set()
        finding.projects.append(sources.folder)
        walking.sources = sources.by_file

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module) and "Doctest" not in type(collector).__name__:
            self.usage.test_files.add(self._relative(collector.path))

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> None:
        if fixturedef.scope in ("session", "package"):
            self.fixtures.add(fixturedef)

    def describe(self, config: pytest.Config, runner: Runner) -> Message:
        """Ends the collection, and returns the keys of `reuse` that follow from it."""
        facts = {
            "the list of packages in the source tree": walking.end_collection(),
            "the list of installed packages that the tests import": installed_packages(),
        }
        self.usage.end_loading()
        mark("mute")  # From here on, this process only hands out work and shows results.
        paths = [self.sources.folder + path for path in self.sources.order]
        states = runner.call("compare", sources=paths)["states"]
        return {"facts": facts, "reached": self._answers(config, states) if states else []}

    def resume(self) -> None:
        mark("unmute")

    def note_test(self, item: pytest.Item) -> None:
        """Called in a worker, for what a test depends on even if it is skipped."""
        kind: Any = getattr(item, "cls", None)
        if (item.path, kind) not in self._noted:
            self._noted.add((item.path, kind))
            mark(f"read {item.path}")
            self.usage.add(symbols.tests_of(self._relative(item.path)))
            own = filter(self.usage.is_own_class, kind.__mro__ if kind else ())
            self.usage.add(*(symbols.whole_class(base.__name__) for base in own))

    def anchored(self, file: str, measured: list[Any]) -> object:
        """Called in a worker. Returns coverage in a form that stays true while it can be reused."""
        path = self.sources.by_file.get(file)
        anchors = Anchors(self.sources.codes[path]) if path else None
        relative = anchors.relative(measured) if anchors else None
        if path is None or anchors is None or relative is None:
            mark(f"read {file}")
            return measured
        self.usage.add(*(self.usage.symbol_of(path, anchors.functions[name]) for name in relative))
        return relative

    def anchors_of(self, file: str) -> Anchors:
        code = self.sources.codes.get(self.sources.by_file.get(file, ""))
        return Anchors(code or compile(Path(file).read_bytes(), file, "exec", dont_inherit=True))

    def _answers(self, config: pytest.Config, states: list[Message]) -> list[Message]:
        from assay_pytest.loaded import Loaded
        from assay_pytest.reach import answer

        loaded = Loaded(config, self.sources, self.usage.test_files)
        measuring = current_coverage() is not None
        return [answer(loaded, state["files"], measuring=measuring) for state in states]

    def _relative(self, path: Path) -> str:
        return self.sources.by_file.get(str(path)) or str(path).replace(self.sources.folder, "", 1)


def limits(plan: Plan) -> Message:
    """The keys of `reuse` that follow from a plan."""
    if plan.memory_gate:
        return {"never": f"{plan.memory_gate} may judge or save what tests leave in memory"}
    return {"whole": True} if plan.resident or plan.memory_reader else {}
