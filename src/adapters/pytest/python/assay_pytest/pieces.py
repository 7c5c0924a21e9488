"""Splits a module into the pieces that run as it is imported. Function bodies hang from those."""

from __future__ import annotations

import ast
from importlib.util import decode_source
from typing import TYPE_CHECKING, Any

from assay_pytest.code_names import names_in_text

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
ANONYMOUS: dict[type, str] = {ast.GeneratorExp: "<genexpr>", ast.Lambda: "<lambda>"}
MAIN_GUARD = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)
WAYS_TO_GLOBALS = {"dir", "eval", "exec", "globals", "locals", "vars"}


def text_of(node: Any) -> str | None:  # noqa: ANN401
    """The value of a string literal."""
    field = {"Constant": "value", "Str": "s"}.get(type(node).__name__)
    value = getattr(node, field) if field else None
    return value if isinstance(value, str) else None


def is_text(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and text_of(statement.value) is not None


def dump(nodes: Iterable[ast.AST]) -> str:
    return "\n".join(map(ast.dump, nodes))


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield from ast.walk(node)


class Mentions:
    """The variables and attributes that some nodes use."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.variables: set[str] = set()
        self.attributes: set[str] = set()
        for node in walk(nodes):
            text = text_of(node)
            if isinstance(node, ast.Name):
                self.variables.add(node.id)
            elif isinstance(node, ast.Attribute):
                self.attributes.add(node.attr)
            elif isinstance(node, ast.ImportFrom):
                self.attributes.update(alias.name for alias in node.names)
            elif text:
                self.attributes.update(names_in_text(text), () if " " in text else text.split("."))

    def meet(self, variables: set[str], attributes: set[str], ways: set[str]) -> bool:
        """`ways` are the built-in functions that count as naming every variable."""
        return bool(
            (variables and self.variables & ways)
            or self.variables & variables
            or self.attributes & attributes
        )


class Piece:
    """A statement, one name of an import, a condition, or the head of a function or a class."""

    def __init__(
        self,
        node: ast.AST,
        parts: list[ast.AST],
        owner: Piece | None,
        guards: tuple[tuple[str, list[ast.AST]], ...],
    ) -> None:
        self.node = node
        self.parts = parts  # What is evaluated on import.
        self.owner = owner  # The class in whose body it is.
        self.conditions = [part for _, parts in guards for part in parts]
        self.is_idle = any(label == "if" and dump(tests) == MAIN_GUARD for label, tests in guards)
        self.name: str = getattr(node, "name", "")
        self.scope: str = f"{owner.scope}{owner.name}." if owner else ""
        self.place = (self.scope, *(label + dump(tests) for label, tests in guards))
        self._key: object = None
        self._mentions: Mentions | None = None

    @property
    def key(self) -> object:
        """Is equal for two pieces that do the same."""
        if self._key is None:
            self._key = (self.place, type(self.node), self.name, dump(self.parts))
        return self._key

    @property
    def mentions(self) -> Mentions:
        if self._mentions is None:
            is_import = isinstance(self.node, (ast.Import, ast.ImportFrom))
            self._mentions = Mentions([*self.conditions, *(() if is_import else self.parts)])
        return self._mentions

    @property
    def bound(self) -> list[str]:
        """The names that it gives a value to."""
        if isinstance(self.node, (ast.Import, ast.ImportFrom)):
            alias = self.node.names[0]
            return [alias.asname or alias.name.partition(".")[0]]
        if self.name:
            return [self.name]
        targets = getattr(self.node, "targets", None) or [getattr(self.node, "target", self.node)]
        return [
            node.id
            for node in walk(targets)
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
        ]


class Outline:
    def __init__(self, text: bytes) -> None:
        self.pieces: list[Piece] = []
        self._lines = decode_source(text).split("\n")
        tree = ast.parse(text)
        self.docstring = ast.get_docstring(tree, clean=False)
        self._split(tree.body, None, ())

    def docstrings(self) -> dict[str, list[str | None]]:
        found: dict[str, list[str | None]] = {"the module": [self.docstring]}
        for piece in self.pieces:
            if isinstance(piece.node, (*FUNCTIONS, ast.ClassDef)):
                text = ast.get_docstring(piece.node, clean=False)
                found.setdefault(piece.scope + piece.name, []).append(text)
        return found

    def text(self, function: Any) -> object:  # noqa: ANN401
        """A function's lines, which are much quicker to compare than its tree."""
        end = getattr(function, "end_lineno", None)
        return self._lines[first_line(function) - 1 : end] if end else object()

    def _split(self, body: list[ast.stmt], owner: Piece | None, guards: Any) -> None:  # noqa: ANN401
        def add(node: ast.AST, *parts: ast.AST | None) -> Piece:
            self.pieces.append(Piece(node, [part for part in parts if part], owner, guards))
            return self.pieces[-1]

        node: Any
        for node in body:
            generics = getattr(node, "type_params", ())
            if isinstance(node, FUNCTIONS):
                add(node, *node.decorator_list, *generics, node.args, node.returns)
            elif isinstance(node, ast.ClassDef):
                head = add(node, *node.decorator_list, *generics, *node.bases, *node.keywords)
                self._split(node.body, head, guards)
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in node.names:
                    single = type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]})
                    add(single, single)
            elif isinstance(node, ast.If):
                add(node.test, node.test)
                self._split(node.body, owner, (*guards, ("if", [node.test])))
                self._split(node.orelse, owner, (*guards, ("else", [node.test])))
            elif isinstance(node, ast.Try):
                # Which branch runs depends on the whole of the attempt.
                tried = [*node.body, *(each.type for each in node.handlers if each.type)]
                blocks = [node.body, node.orelse, node.finalbody, *(h.body for h in node.handlers)]
                for number, block in enumerate(blocks):
                    self._split(block, owner, (*guards, (f"try {number}", tried)))
            elif not (isinstance(node, ast.Pass) or is_text(node)):
                add(node, node)


def first_line(function: Any) -> int:  # noqa: ANN401
    return int([*function.decorator_list, function][0].lineno)


def layout_of(function: ast.AST) -> list[tuple[int, ...]]:
    """The lines of a function's nodes, counted from its first."""
    first = first_line(function)
    return [
        tuple(getattr(node, end, first) - first for end in ("lineno", "end_lineno"))
        for node in ast.walk(function)
    ]


def body_of(function: Any) -> list[ast.AST]:  # noqa: ANN401
    """A function's statements, less its docstring."""
    return list(function.body[is_text(function.body[0]) :])


def is_generator(function: ast.AST) -> bool:
    nodes = list(ast.iter_child_nodes(function))
    while nodes:
        node = nodes.pop()
        if isinstance(node, (ast.Yield, ast.YieldFrom)):
            return True
        if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
            nodes += ast.iter_child_nodes(node)
    return False


def code_names(piece: Piece) -> set[str]:
    """The names under which `usage` marks a function, and the code inside it."""
    nodes = list(ast.walk(piece.node))
    inner = {node.name for node in nodes if isinstance(node, FUNCTIONS)}
    if not hasattr(code_names.__code__, "co_qualname"):
        return inner | {ANONYMOUS[type(node)] for node in nodes if type(node) in ANONYMOUS}
    has_globals = any(isinstance(node, ast.Global) for node in nodes)
    return {piece.scope + piece.name, *(inner if has_globals else ())}
