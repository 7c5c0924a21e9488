"""Makes an import depend on the paths at which it could find a module, and not on whole folders.

Python lists each folder that it searches, so any new file there would otherwise be a change.
Every traced Python process imports this, so it imports nothing that Python has not loaded.
"""

from __future__ import annotations

import os
from importlib.machinery import FileFinder, ModuleSpec
from posix import access

from assay_pytest.marks import Muted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STANDARD_LIBRARY = getattr(os, "__file__", "").rpartition("/")[0] + "/"
projects: list[str] = []  # Folders, each with a slash at its end.


def is_own(path: str) -> bool:
    """Whether an absolute path is the repository's, and not an installed package's."""
    path += "/"
    return (
        path.startswith(tuple(projects))
        and "-packages/" not in path
        and not path.startswith(STANDARD_LIBRARY)
    )


def narrow_searches() -> None:
    projects.append(os.getcwd().rstrip("/") + "/")  # noqa: PTH109
    search = FileFinder.find_spec

    def find_spec(self: Any, name: str, target: Any = None) -> ModuleSpec | None:  # noqa: ANN401
        if not is_own(self.path):
            return search(self, name, target)
        with Muted() as marks:
            spec = search(self, name, target)
            base = f"{self.path}/{name.rpartition('.')[2]}"
            stems = [base]
            if (spec and spec.submodule_search_locations) or access(base, 0):
                stems.append(f"{base}/__init__")
            paths = [base, *(stem + suffix for stem in stems for suffix, _ in self._loaders)]
            found = spec.origin if spec and is_test_module(name) else None
            marks += [f"probe {path}" for path in paths if path != found]
        return spec

    FileFinder.find_spec = find_spec  # type: ignore[method-assign,assignment]


def is_test_module(name: str) -> bool:
    """Whether pytest is likely to load the module, after which it counts by its content."""
    last = name.rpartition(".")[2]
    return last.startswith("test") or last.endswith(("_test", "_tests"))
