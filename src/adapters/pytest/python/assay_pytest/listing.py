"""The units that a session offers, and the command that runs one of them again."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assay_pytest.plan import xdist_workers
from assay_pytest.plugins import unknown_implementations

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    import pytest

    from assay_pytest.channel import Message
    from assay_pytest.start import Start

PROGRAMS = {"py.test", "py.test-3", "pytest", "pytest-3"}
PYTEST_IN_COMMAND = re.compile(r"(?:^|[\s/])py\.?test(?:-3)?(?=\s|$)")


def shortened(path: Path, base: Path) -> str:
    return str(path.relative_to(base) if base in path.parents else path)


def xdist_scope(config: pytest.Config) -> Callable[[str], str] | None:
    """What gives the same name to the ids that xdist's scheduler would keep in one worker."""
    if not xdist_workers(config):
        return None
    if unknown_implementations(config, "pytest_xdist_make_scheduler"):
        scheduler: Any = config.hook.pytest_xdist_make_scheduler(config=config, log=None)
        # A scheduler that does not work by scopes has rules that cannot be told.
        return getattr(scheduler, "_split_scope", lambda _: "scheduler")
    return {
        "loadfile": lambda nodeid: nodeid.partition("::")[0],
        "loadscope": lambda nodeid: nodeid.rpartition("::")[0],
    }.get(config.getoption("dist"))


def bonds_of(item: pytest.Item, file: str, *, depends_across_files: bool) -> Iterator[str]:
    for mark in item.iter_markers():
        if mark.name == "xdist_group":
            yield f"group {mark.args[0] if mark.args else mark.kwargs.get('name', 'default')}"
        elif mark.name == "dependency":
            # pytest-dependency skips a test whose prerequisite has not run in the same process.
            yield "dependency" if depends_across_files else file
        elif mark.name in ("order", "run"):
            yield file


def list_units(
    session: pytest.Session,
    skipped_files: list[str],
    folder: str,
    fixture_users: dict[str, list[pytest.Item]],
    *,
    together: bool,
) -> list[Message]:
    """A unit for each test, then one for each file that skipped itself, as pytest counts them."""
    config = session.config
    scope = xdist_scope(config)
    depends_across_files = any(
        mark.kwargs.get("scope") in ("session", "package")
        for item in session.items
        for mark in item.iter_markers("dependency")
    )
    names = {
        path: (shortened(path, Path(folder)), shortened(path, config.invocation_params.dir))
        for path in {item.path for item in session.items}
    }
    users = {name: {*map(id, items)} for name, items in fixture_users.items()}
    units = []
    for item in session.items:
        file, argument = names[item.path]
        unit: Message = {"id": item.nodeid, "file": file}
        bonds = list(bonds_of(item, file, depends_across_files=depends_across_files))
        bonds += ["session"] if together else [f"scope {scope(item.nodeid)}"] if scope else []
        bonds += [f"fixture {name}" for name in users if id(item) in users[name]]
        if bonds:
            unit["bonds"] = bonds
        # With --pyargs, or from another folder, an id does not lead back to its file.
        first, separator, rest = item.nodeid.partition("::")
        if first != argument:
            unit["select"] = [argument + separator + rest]
        units.append(unit)
    bonds = ["session"] if together else []
    return units + [{"id": name or ".", "bonds": bonds} for name in skipped_files]


def bonded_files(session: pytest.Session, units: list[Message]) -> list[str]:
    """The files that have a bond in common with another."""
    files: dict[str, set[Path]] = {}
    for item, unit in zip(session.items, units):
        for bond in unit.get("bonds", ()):
            files.setdefault(bond, set()).add(item.path)
    return [*{str(path) for paths in files.values() if len(paths) > 1 for path in paths}]


def launcher(here: Path, folder: Path) -> list[str]:
    is_program = Path(sys.argv[0]).name in PROGRAMS
    program = Path(os.path.abspath(here / sys.argv[0]) if is_program else sys.executable)  # noqa: PTH100
    if folder in program.parents:
        name = os.path.relpath(program, here)
    else:
        name = program.name if shutil.which(program.name) == str(program) else str(program)
    return [name] if is_program else [name, "-m", "pytest"]


def reproduce_command(config: pytest.Config, start: Start, variables: dict[str, str]) -> str:
    """A shell command for the suite's folder, which lacks only the test's id."""
    here, folder = config.invocation_params.dir, Path(start.folder)
    words = map(str, config.invocation_params.args)
    options = [word for word in words if word != "--pyargs" and word not in config.args]
    if config.pluginmanager.has_plugin("randomly") and "--randomly-seed" not in " ".join(options):
        options.append(f"--randomly-seed={config.getoption('randomly_seed')}")
    seed = variables.get("PYTHONHASHSEED")

    if "TOX_ENV_NAME" in variables:
        tox = ["tox", "exec", "-e", variables["TOX_ENV_NAME"], "--hashseed", seed or "notset"]
        return joined([*tox, "--", *launcher(here, folder), *options])

    # The user's own words before pytest may set variables or choose an environment.
    command = start.facts.get("command", "")
    mentions = list(PYTEST_IN_COMMAND.finditer(command))
    typed = command[: mentions[0].end()] if len(mentions) == 1 else ""
    if typed and not {*typed} & {*"'\"`(){}"}:
        setting = f"PYTHONHASHSEED={shlex.quote(seed)}" if seed else ""
        if setting and {*typed} & {*";&|\n"}:
            setting = f"export {setting};"
        return f"{setting} {typed} {joined(options)}".strip()

    parts = [] if here == folder else ["cd", shlex.quote(os.path.relpath(here, folder)), "&&"]
    parts += [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join([*parts, joined([*launcher(here, folder), *options])])


def joined(words: list[str]) -> str:
    return " ".join(map(shlex.quote, words))
