"""Lays out one script of tests for each real framework. Each module here adds its FRAMEWORKS."""

import importlib
import pkgutil

FRAMEWORKS = {
    name: kind
    for module in pkgutil.iter_modules(__path__)
    for name, kind in getattr(
        importlib.import_module(f"{__name__}.{module.name}"), "FRAMEWORKS", {}
    ).items()
}
