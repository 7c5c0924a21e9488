"""Waits, in any Python process, for pytest, tox or nox to be imported.

An entry point would be simpler, but pytest can be told to ignore those, and `pip freeze` would
list it. This file is executed, not imported, and whoever does so sets FOLDER.
"""

from __future__ import annotations

import _imp
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False  # Importing `typing` would slow every process down.
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

FOLDER: str = globals()["FOLDER"]
PACKAGE = "assay_pytest"
PLUGIN = PACKAGE + ".plugin"
SOCKET = "ASSAY_ADAPTER_SOCKET"
TRACE = "ASSAY_ADAPTER_TRACE"
# These are loaded without the cache of bytecode, which would slow every process down.
SMALL = (PACKAGE, PACKAGE + ".bytecode", PACKAGE + ".finding", PACKAGE + ".marks")


class Importer:
    """Imports this package without a place on sys.path, and sees every other import go by."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] == PACKAGE:
            return ModuleSpec(name, self, is_package=name == PACKAGE)  # type: ignore[arg-type]
        if name.startswith("_pytest."):
            add_default_plugin()
        elif name in ("tox", "nox") and SOCKET in os.environ:
            pass_hook_to_commands()
            if os.environ.get("PYTHONHASHSEED", "0").lstrip("0").isdigit():
                # Older versions of tox would draw another seed on each machine.
                os.environ.setdefault("TOX_HASH_SEED", os.environ["PYTHONHASHSEED"])
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Runs the module under a name in angle brackets, which coverage.py does not measure."""
        name = module.__name__
        path = f"{FOLDER}/{PACKAGE}/{name.partition('.')[2] or '__init__'}.py"
        loader = SourceFileLoader(name, path)
        if name in SMALL:
            code = loader.get_code(name)
        else:
            from assay_pytest.bytecode import compiled

            code = compiled(loader)
        assert code is not None
        _imp._fix_co_filename(code, f"<{name}>")  # type: ignore[attr-defined]
        vars(module)["FOLDER"] = FOLDER
        exec(code, vars(module))

    def invalidate_caches(self) -> None:
        return None


def add_default_plugin() -> None:
    config: Any = sys.modules.get("_pytest.config")
    plugins = getattr(config, "default_plugins", (PLUGIN,))
    if PLUGIN not in plugins and SOCKET in os.environ:
        config.default_plugins = (*plugins, PLUGIN)
        if TRACE in os.environ:
            __import__(PACKAGE + ".walking")  # pytest looks around before it loads a plugin.


def pass_hook_to_commands() -> None:
    """Puts the hook back into the environments that tox and nox make for their commands."""
    import subprocess

    from assay_pytest.isolated import reaching_isolated_python

    start = subprocess.Popen.__init__

    def start_with_hook(self: subprocess.Popen[Any], *args: object, **options: object) -> None:
        given = options.get("env")
        if isinstance(given, dict) and SOCKET in os.environ:
            env = options["env"] = {**given, SOCKET: os.environ[SOCKET]}
            path = env.get("PYTHONPATH")
            if FOLDER not in (path or "").split(":"):
                env["PYTHONPATH"] = f"{FOLDER}:{path}" if path else FOLDER
            for name in ("TOX_ENV_NAME", "NOX_CURRENT_SESSION"):
                if env.get(name) not in (None, os.environ.get(name)):
                    env["ASSAY_PYTEST_SCOPE"] = env[name]
            if args and isinstance(args[0], (list, tuple)):
                args = (reaching_isolated_python(args[0]), *args[1:])
        start(self, *args, **options)  # type: ignore[call-overload]

    subprocess.Popen.__init__ = start_with_hook  # type: ignore[method-assign]


sys.meta_path.insert(0, Importer())
if TRACE in os.environ and SOCKET in os.environ:
    from assay_pytest.finding import narrow_searches

    narrow_searches()
