"""A Python file's syntax tree, which can also be read upwards and by position."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from pullbook.interface.python.syntax import Function, dotted, in_our_syntax, parse

Point = tuple[int, int]  # a line from 1, and a column in bytes from 0

_NAMED = {ast.Name, ast.Attribute}
_DEFINING = {ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.arg, ast.alias}
_NO_NODES = {"ctx", "id", "attr", "arg", "kind", "type_comment"}  # the parts that are not walked


class Syntax:
    """A **binder** is a node that binds a name: an alias, a parameter, a definition or a target."""

    def __init__(self, text: str) -> None:
        """Raise SyntaxError if no version of Python can read the text."""
        try:
            body = parse(text)
        except SyntaxError:
            body = parse(text := in_our_syntax(text))
        self.lines = text.encode().split(b"\n")
        self.module = ast.Module(body, [])
        self.nodes: list[ast.AST] = [self.module]  # outer ones first
        self.parents: dict[ast.AST, ast.AST] = {}
        self._parts: dict[ast.AST, str] = {}
        for node in self.nodes:
            for part in _parts_of(node._fields):
                value = getattr(node, part, None)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        self.parents[child], self._parts[child] = node, part
                        self.nodes.append(child)

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, str, ast.AST]]:
        """Each step outwards from a node: a parent, which part of it the child is, and the child."""
        while parent := self.parents.get(node):
            yield parent, self._parts[node], node
            node = parent

    def scopes_of(self, node: ast.AST) -> list[Function | ast.Lambda | ast.ClassDef]:
        """The functions and classes whose bodies hold a node, the innermost first."""
        holders = (parent for parent, part, _ in self.ancestry(node) if part == "body")
        return [holder for holder in holders if isinstance(holder, Function | ast.Lambda | ast.ClassDef)]

    def block_of(self, node: ast.AST) -> tuple[ast.AST, str]:
        """The list of statements that holds a node, as its owner and its part of that owner."""
        return next(
            (owner, part) for owner, part, child in self.ancestry(node) if isinstance(child, ast.stmt)
        )

    def assigned(self, binder: ast.AST) -> ast.expr | None:
        """The value that a plain assignment gives a binder."""
        parent = self.parents.get(binder)
        return parent.value if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) else None

    def binder_at(self, point: Point) -> ast.AST | None:
        """The binder that starts at a point, or last before it on its line."""
        line, column = point
        binders = [binder for binder in self._binders.get(line, ()) if start_of(binder)[1] <= column]
        return max(binders, key=start_of, default=None)

    def around(self, start: Point, end: Point) -> ast.AST:
        """The innermost node that covers a range."""
        line = start[0]
        near = (node for first, last, node in self._lines_of if first <= line <= last)
        return next((node for node in near if start_of(node) <= start and end <= end_of(node)), self.module)

    def origin(self, node: ast.AST) -> str:
        """A dotted expression with the target of its import, as `numpy.sum` for `np.sum`. Otherwise empty."""
        first, dot, rest = dotted(node).partition(".")
        target = next(filter(None, self.bound.get(first, ())), None)
        return target + dot + rest if target else ""

    @cached_property
    def mentions(self) -> dict[str, list[ast.Name | ast.Attribute]]:
        """The names and the attributes, by their last word."""
        found = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)):
                found[word_of(node)].append(node)
        return dict(found)

    @cached_property
    def results(self) -> dict[ast.AST, list[ast.Return | ast.Yield | ast.YieldFrom]]:
        """Each function's own `return`s and `yield`s."""
        found: dict[ast.AST, list[ast.Return | ast.Yield | ast.YieldFrom]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)):
                found[(*self.scopes_of(node), self.module)[0]].append(node)
        return dict(found)

    @cached_property
    def stars(self) -> list[str]:
        """The module of each `from x import *`."""
        imports = (node for node in self.nodes if isinstance(node, ast.ImportFrom))
        return [module_of(node) for node in imports if node.names[0].name == "*"]

    @cached_property
    def bound(self) -> dict[str, list[str]]:
        """Every name that the file binds, in any scope, with what each binder imports, if anything."""
        found = defaultdict(list)
        for binder in (binder for _, binders in sorted(self._binders.items()) for binder in binders):
            match binder, self.parents[binder]:
                case ast.alias(name), ast.ImportFrom() as statement:
                    found[word_of(binder)].append(f"{module_of(statement)}.{name}")
                case ast.alias(name, other), _:
                    found[word_of(binder)].append(name if other else word_of(binder))
                case _ if not isinstance(binder, ast.Attribute):
                    found[word_of(binder)].append("")
        return dict(found)

    @cached_property
    def binders(self) -> dict[str, list[ast.AST]]:
        """The binders in any scope, by their names."""
        found = defaultdict(list)
        for binder in (binder for binders in self._binders.values() for binder in binders):
            found[word_of(binder)].append(binder)
        return dict(found)

    @cached_property
    def _binders(self) -> dict[int, list[ast.AST]]:
        found = defaultdict(list)
        for node in self.nodes:
            if type(node) in _DEFINING or (type(node) in _NAMED and type(vars(node)["ctx"]) is ast.Store):
                found[start_of(node)[0]].append(node)
        return found

    @cached_property
    def _lines_of(self) -> list[tuple[int, int, ast.AST]]:
        placed = (node for node in reversed(self.nodes) if hasattr(node, "lineno"))
        return [(start_of(node)[0], end_of(node)[0], node) for node in placed]


@cache
def _parts_of(fields: tuple[str, ...]) -> list[str]:
    return [part for part in fields if part not in _NO_NODES]


def word_of(node: ast.AST) -> str:
    """The name that a node binds, or the last one that it reads."""
    match node:
        case ast.Name(word) | ast.Attribute(_, word) | ast.arg(word):
            return word
        case ast.FunctionDef(word) | ast.AsyncFunctionDef(word) | ast.ClassDef(word):
            return word
        case ast.alias(name, other):
            return other or name.partition(".")[0]
    return ""


def module_of(statement: ast.ImportFrom) -> str:
    """The module of a `from` import, with any leading dots."""
    return "." * statement.level + (statement.module or "")


def start_of(node: ast.AST) -> Point:
    """Where a node starts."""
    return getattr(node, "lineno", 1), getattr(node, "col_offset", 0)


def end_of(node: ast.AST) -> Point:
    """The point just after a node."""
    return getattr(node, "end_lineno", 1), getattr(node, "end_col_offset", 0)
