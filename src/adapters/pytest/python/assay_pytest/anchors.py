"""Gives measured lines relative to their functions, so that stored coverage outlasts a move."""

from __future__ import annotations

from bisect import bisect_right
from dis import findlinestarts
from types import CodeType
from typing import TYPE_CHECKING, Any

from assay_pytest.code_names import is_function

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


def outer_functions(code: CodeType, scope: str = "") -> Iterator[tuple[str, CodeType]]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and not inner.co_name.startswith("<"):
            if is_function(inner):
                yield scope + inner.co_name, inner
            else:
                yield from outer_functions(inner, f"{scope}{inner.co_name}.")


def last_line(code: CodeType) -> int:
    inner = [last_line(each) for each in code.co_consts if isinstance(each, CodeType)]
    return max([code.co_firstlineno, *inner, *(line or 0 for _, line in findlinestarts(code))])


def shifted(measured: Any, by: int) -> Any:  # noqa: ANN401
    """Moves a line or an arc. A negative line in an arc stands for an entry or an exit."""
    if isinstance(measured, int):
        return measured + by if measured > 0 else measured - by
    return [shifted(line, by) for line in measured]


class Anchors:
    """The functions of one module, each under a name that does not depend on its lines."""

    def __init__(self, module: CodeType) -> None:
        self.functions: dict[str, CodeType] = {}
        for name, code in sorted(outer_functions(module), key=lambda each: each[1].co_firstlineno):
            while name in self.functions:
                name += "'"
            self.functions[name] = code

    def relative(self, measured: Iterable[Any]) -> dict[str, list[Any]] | None:
        """Returns lines or arcs by function, or None if one of them is in no function."""
        names = list(self.functions)
        firsts = [code.co_firstlineno for code in self.functions.values()]
        lasts: dict[int, int] = {}
        found: dict[str, list[Any]] = {}
        for each in measured:
            lines = [abs(line) for line in ([each] if isinstance(each, int) else each)]
            at = bisect_right(firsts, min(lines)) - 1
            if at >= 0 and at not in lasts:
                lasts[at] = last_line(self.functions[names[at]])
            if at < 0 or max(lines) > lasts[at]:
                return None
            found.setdefault(names[at], []).append(shifted(each, 1 - firsts[at]))
        return found

    def absolute(self, relative: dict[str, list[Any]]) -> list[Any]:
        return [
            shifted(each, self.functions[name].co_firstlineno - 1)
            for name, measured in relative.items()
            for each in measured
        ]
