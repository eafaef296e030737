"""A name's definition, as one commit's source has it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from pullbook.interface.blobs import Blobs
from pullbook.interface.python.resolver import Resolved, Resolver
from pullbook.interface.python.syntax import Function, blocks, dotted, parse, statements_in
from pullbook.interface.revision import source_text
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Symbol

_MOST_IMPORTS = 10  # which may go round in a circle


class Binding(NamedTuple):
    """The statement that last binds a name, or a whole module."""

    home: Symbol
    file: str
    module: ast.Module
    node: ast.stmt | ast.Module


def binding_of(key: Symbol, snapshot: Snapshot, blobs: Blobs) -> Binding | None:
    """The definition that a Python name leads to, through any imports and base classes."""
    found = snapshot.resolver.locate(key.qualified) if key.sort == "python" else None
    if not isinstance(found, Resolved) or found.module not in snapshot.layout.modules:
        return None
    file, blob = snapshot.layout.modules[found.module]
    module = module_in(blobs.read(blob))
    node: ast.stmt | ast.Module | None = module
    for name in found.path:
        node = binder_of(name, node.body) if isinstance(node, ast.Module | ast.ClassDef) else None
    return Binding(Symbol("python", found.module, found.path), file, module, node) if node else None


@lru_cache(maxsize=64)
def module_in(source: bytes | None) -> ast.Module:
    """A file's syntax, which is empty if it does not parse. It is shared, and so must not be altered."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.Module(parse(source_text(source) or ""), [])
    return ast.Module([], [])


def binder_of(name: str, body: list[ast.stmt]) -> ast.stmt | None:
    """The last statement of a scope that defines or assigns a name."""
    return next(binders_of(name, body), None)


def binders_of(name: str, body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a scope that define or assign a name, the last first."""
    for statement in reversed(body):
        if isinstance(statement, Function | ast.ClassDef):
            if statement.name == name:
                yield statement
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            if name in map(dotted, targets_of(statement)):
                yield statement
        else:
            yield from binders_of(name, [inner for block in blocks(statement) for inner in block])


def targets_of(statement: ast.Assign | ast.AnnAssign) -> list[ast.expr]:
    """What an assignment assigns to."""
    return statement.targets if isinstance(statement, ast.Assign) else [statement.target]


def is_chosen(module: str, name: str, snapshot: Snapshot, blobs: Blobs) -> bool:
    """Whether an import or an alias on the way to a definition is one of several, or may not be made."""
    for _step in range(_MOST_IMPORTS):
        found = snapshot.resolver.bound(module, name)
        if not isinstance(found, Resolved) or found.definition.kind not in ("import", "attribute"):
            return False
        body = module_in(source_of(found.module, snapshot, blobs)).body
        if found.definition.is_conditional or len([*binders_of(name, body), *_importers_of(name, body)]) > 1:
            return True
        if found.definition.kind == "attribute" or not found.definition.value:
            return False
        module, _, name = Resolver.absolute(found.definition.value, found.module, found.file).rpartition(".")
    return False


def _importers_of(name: str, body: list[ast.stmt]) -> Iterator[ast.alias]:
    for statement in statements_in([each for each in body if not isinstance(each, Function)]):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield from (alias for alias in statement.names if name == (alias.asname or alias.name))


def source_of(module: str, snapshot: Snapshot, blobs: Blobs) -> bytes | None:
    """A module's file, if the commit has it."""
    return blobs.read(file[1]) if (file := snapshot.layout.modules.get(module)) else None


def defined_as(key: Symbol, snapshot: Snapshot) -> Symbol | None:
    """The name that a Python name has where it is defined."""
    found = snapshot.resolver.locate(key.qualified)
    return Symbol("python", found.module, found.path) if isinstance(found, Resolved) else None
