"""The dependency's own source: which definition is at a point, and what its code is."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Point, Syntax, word_of
from pullbook.check.hits import Probe
from pullbook.interface.python.modules import ModuleReader
from pullbook.interface.python.syntax import Function
from pullbook.interface.revision import Revision
from pullbook.rules.rule import Pair

_ANNOTATIONS = ("annotation", "returns")


class Fingerprint(NamedTuple):
    """What tells two versions of some code apart, whatever their layout, comments and docstrings."""

    code: int  # without its annotations
    annotations: int  # of what it gives


@lru_cache(maxsize=16)
def parsed(text: str) -> Syntax:
    """A file's syntax, which is empty if it does not parse."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return Syntax(text)
    return Syntax("")


def path_at(syntax: Syntax, point: Point) -> tuple[str, ...] | None:
    """The names that lead from a module to the binder at a point. None if it is local to a function."""
    binder = syntax.binder_at(point)
    return _path_of(syntax, binder) if binder else None


def binders_of(syntax: Syntax, path: tuple[str, ...]) -> list[ast.AST]:
    """The nodes that bind one of a module's names, or a member of one of its classes."""
    return [node for node in syntax.binders.get(path[-1], ()) if _path_of(syntax, node) == path]


def fingerprint(text: str, path: tuple[str, ...]) -> Fingerprint:
    """The fingerprint of what a definition in a module shows its users."""
    syntax = parsed(text)
    found = binders_of(syntax, path)
    statements = (node if isinstance(node, ast.stmt) else syntax.parents[node] for node in found)
    nodes = [part for statement in statements for part in _outward(statement)]
    annotations = [getattr(node, name, None) for node in nodes for name in _ANNOTATIONS]
    calls = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Call))
    annotations += [call.args[:1] for call in calls if word_of(call.func) == "cast"]
    return Fingerprint(hash(tuple(_parts(nodes))), hash(tuple(_parts(annotations))))


def code_probe(pair: Pair) -> Probe:
    """Tells the commits that changed what a definition shows its users. Moving it is no change."""

    def codes(texts: Sequence[str]) -> set[int]:
        return {fingerprint(text, pair.key.path).code for text in texts}

    return Probe(
        frozenset((pair.old.file, pair.new.file)), lambda before, after: codes(before) != codes(after)
    )


def export_probe(name: Spot, revision: Revision) -> Probe:
    """Tells the commits after which `import *` no longer brings a name."""
    word = word_of(name.node)

    def brings(text: str) -> bool:
        if not (module := ModuleReader().read(text.encode())):
            return False
        return word in (module.names if module.exports is None else module.exports)

    files = (
        revision.layout.modules[star][0] for star in name.syntax.stars if star in revision.layout.modules
    )
    return Probe(
        frozenset(files), lambda before, after: any(map(brings, before)) and not any(map(brings, after))
    )


def _outward(node: ast.AST) -> list[ast.AST]:
    """The parts that decide how it is used and what it gives. No other edit is blamed."""
    if not isinstance(node, Function | ast.ClassDef):
        return [node]
    first_line = copy(node)
    first_line.body = []
    if isinstance(node, ast.ClassDef):
        return [first_line, *(each for each in node.body if not isinstance(each, Function))]
    results = [each for each in ast.walk(node) if isinstance(each, ast.Return | ast.Yield | ast.YieldFrom)]
    names = {word_of(each) for result in results for each in ast.walk(result)} - {""}
    assignments = (each for each in ast.walk(node) if isinstance(each, ast.Assign))
    return [first_line, *results, *(each for each in assignments if word_of(each.targets[0]) in names)]


def _path_of(syntax: Syntax, binder: ast.AST) -> tuple[str, ...] | None:
    scopes = syntax.scopes_of(binder)
    if isinstance(binder, ast.Attribute) and scopes and isinstance(scopes[0], Function):  # `self.name`
        scopes = scopes[1:] or scopes
    if isinstance(binder, ast.arg) or not all(isinstance(scope, ast.ClassDef) for scope in scopes):
        return None
    return (*map(word_of, reversed(scopes)), word_of(binder))


def _parts(value: object) -> Iterator[str]:
    match value:
        case ast.Expr(ast.Constant()):  # a docstring
            pass
        case ast.Call(function, [_, given]) if word_of(function) == "cast":
            yield from _parts(given)
        case ast.AnnAssign(target, _, ast.expr() as given):
            yield from _parts(ast.Assign([target], given))
        case ast.AST():
            yield type(value).__name__
            yield from _parts([part for name, part in ast.iter_fields(value) if name not in _ANNOTATIONS])
        case list():
            for item in value:
                yield from _parts(item)
        case _ if value is not None:
            yield repr(value)
