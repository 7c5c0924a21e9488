"""What sets one worker apart from the others: its variables, xdist's names, and its folder."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from assay_pytest.plugins import (
    NO_XDIST,
    implementations,
    is_wrapper,
    module_of,
    unknown_implementations,
)

if TYPE_CHECKING:
    import pytest

    from assay_pytest.channel import Message
    from assay_pytest.start import Start

TEMPORARY_FIXTURES = {"tmp_path_factory", "tmpdir_factory"}


class Identities:
    """Made in the main process, which hands one out for each new worker."""

    def __init__(self, session: pytest.Session, start: Start, *, named: bool) -> None:
        self._config = session.config
        self._start = start
        self._named = named
        self._counts: dict[str, int] = {}
        self._base = self._temporary_folder(session.items)
        # A lone worker uses pytest's own folder, as a plain run does.
        self.base_is_free = not named and start.listing["workers"] == 1 and not start.sharing

    def make(self, taken: Message) -> Message:
        shard = taken["shards"][0]
        name = f"gw{shard['index']}"
        identity: Message = {"env": dict(shard["env"]), "basetemp": self._folder_for(name)}
        if self._named:
            import hashlib  # It loads OpenSSL, which takes as long as half of this package.

            count = max(self._start.shards or 0, self._start.listing["workers"], shard["index"] + 1)
            run = f"{self._start.facts['runId']} {self._start.facts['start']}"
            uid = self._config.getoption("testrunuid", None)
            uid = uid or hashlib.sha256(run.encode()).hexdigest()[:32]
            identity["workerinput"] = {"workerid": name, "workercount": count, "testrunuid": uid}
            identity["env"].update(
                PYTEST_XDIST_WORKER=name,
                PYTEST_XDIST_WORKER_COUNT=str(count),
                PYTEST_XDIST_TESTRUNUID=uid,
            )
        return identity

    def _temporary_folder(self, items: list[pytest.Item]) -> Path | None:
        # Once pytest has made its folder it deletes those of old runs, which can take seconds.
        if not self._config.getoption("basetemp", None) and all(
            TEMPORARY_FIXTURES.isdisjoint(getattr(item, "fixturenames", ())) for item in items
        ):
            return Path(self._start.scratch)
        factory: Any = getattr(self._config, "_tmp_path_factory", None)
        with suppress(AttributeError, OSError):  # A test that needs it will meet the error.
            if self._start.facts.get("sharedFolder") and factory._given_basetemp:
                # pytest would empty it, under another runner's feet.
                factory._given_basetemp.mkdir(mode=0o700, exist_ok=True)
                factory._basetemp = factory._given_basetemp.resolve()
            return Path(factory.getbasetemp())
        return None

    def _folder_for(self, name: str) -> str | None:
        """A new folder for tmp_path. As under xdist, its parent is common to the workers."""
        if self._base is None or self.base_is_free:
            self.base_is_free = False
            return None
        while True:
            count = self._counts[name] = self._counts.get(name, 0) + 1
            folder = self._base / (f"popen-{name}-{count}" if count > 1 else f"popen-{name}")
            with suppress(FileExistsError):
                folder.mkdir(mode=0o700, parents=True)
                return str(folder)


def assume(config: pytest.Config, identity: Message) -> None:
    """Makes this process's configuration a worker's. Its variables are set apart from this."""
    factory: Any = getattr(config, "_tmp_path_factory", None)
    if identity["basetemp"]:
        config.option.basetemp = identity["basetemp"]
        if factory:
            factory._basetemp = factory._given_basetemp = Path(identity["basetemp"])
    if "workerinput" in identity:
        vars(config).update(workerinput=identity["workerinput"], workeroutput={})
        if hasattr(config.option, "numprocesses"):
            vars(config.option).update(NO_XDIST, maxprocesses=None)


def node_for(config: pytest.Config, workerinput: Message) -> SimpleNamespace:
    """Stands for the object by which xdist's hooks know a worker."""
    gateway = SimpleNamespace(id=workerinput["workerid"])
    return SimpleNamespace(
        config=config, workerinput=workerinput, gateway=gateway, workerinfo={"id": gateway.id}
    )


def call_each(hooks: list[Any], **arguments: object) -> None:
    for hook in reversed(hooks):
        if not is_wrapper(hook):
            hook.function(*(arguments[name] for name in hook.argnames))


def announce_start(config: pytest.Config, workerinput: Message) -> None:
    """Lets plugins add to a fresh worker's `workerinput`. Coverage takes a way of its own."""
    node = node_for(config, workerinput)
    hooks = implementations(config, "pytest_configure_node")
    call_each(
        [one for one in hooks if not module_of(one.function).startswith("pytest_cov")], node=node
    )
    call_each(unknown_implementations(config, "pytest_testnodeready"), node=node)


def announce_end(config: pytest.Config, ended: Message) -> None:
    node = node_for(config, ended["workerinput"])
    node.workeroutput = ended["workeroutput"]
    call_each(unknown_implementations(config, "pytest_testnodedown"), node=node, error=None)
