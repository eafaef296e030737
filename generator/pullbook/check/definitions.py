"""The dependency's own source: which definition is at a point, and what its code is."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from pullbook.check.code.syntax import Point, Syntax, word_of
from pullbook.interface.python.syntax import Function

_ANNOTATIONS = ("annotation", "returns")


class Fingerprint(NamedTuple):
    """What tells two versions of some code apart, whatever their layout, comments and docstrings."""

    running: int  # without its annotations
    annotated: int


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


def fingerprint(text: str, path: tuple[str, ...]) -> Fingerprint:
    """The fingerprint of all that binds a path in a module, or with no path, of the whole module."""
    syntax = parsed(text)
    nodes: list[ast.AST] = [syntax.module]
    if path:
        named = (node for node in syntax.nodes if word_of(node) == path[-1])
        binders = (node for node in named if not isinstance(getattr(node, "ctx", None), ast.Load))
        found = (node for node in binders if _path_of(syntax, node) == path)
        nodes = [node if isinstance(node, ast.stmt) else syntax.parents[node] for node in found]
    return Fingerprint(hash(tuple(_parts(nodes, _ANNOTATIONS))), hash(tuple(_parts(nodes, ()))))


def _path_of(syntax: Syntax, binder: ast.AST) -> tuple[str, ...] | None:
    scopes = syntax.scopes_of(binder)
    if isinstance(binder, ast.Attribute) and scopes and isinstance(scopes[0], Function):  # `self.name`
        scopes = scopes[1:] or scopes
    if isinstance(binder, ast.arg) or not all(isinstance(scope, ast.ClassDef) for scope in scopes):
        return None
    return (*map(word_of, reversed(scopes)), word_of(binder))


def _parts(value: object, left_out: tuple[str, ...]) -> Iterator[str]:
    match value:
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() if left_out:
            pass  # a docstring, or an import that may only serve an annotation
        case ast.AnnAssign(target, _, ast.expr() as given) if left_out:
            yield from _parts(ast.Assign([target], given), left_out)
        case ast.AST():
            yield type(value).__name__
            yield from _parts([v for name, v in ast.iter_fields(value) if name not in left_out], left_out)
        case list():
            for item in value:
                yield from _parts(item, left_out)
        case _ if value is not None:
            yield repr(value)
