"""One hop from a name to the next, and where a name in the source leads."""

import ast
from typing import NamedTuple

from pullbook.interface.advice.bindings import Binding, defined_as, is_chosen
from pullbook.interface.blobs import Blobs
from pullbook.interface.layout import python_key
from pullbook.interface.python.resolver import Resolved, Resolver
from pullbook.interface.python.syntax import (
    Function,
    dotted,
    parameters_of,
    statements_in,
    written,
)
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import Proof
from pullbook.model.symbols import Symbol


class Hop(NamedTuple):
    """The next name on the way from an old one to what is written today."""

    key: Symbol
    proof: Proof | None = None
    is_outside: bool = False


def hop_to_written(
    name: ast.expr, proof: Proof, place: Binding, snapshot: Snapshot, blobs: Blobs
) -> Hop | None:
    """What a dotted name means inside a definition, which may have imports of its own."""
    first, dot, rest = written(name).partition(".")
    if written(name) != dotted(name):
        return None

    def inside(imported: str) -> Hop | None:
        hop = hop_to(imported + dot + rest, proof, snapshot)
        # In another project, `a.b` of `a.b.c` may be an object, from which nothing can be imported.
        return (
            None if hop and hop.is_outside and rest and hop.key.scope not in _imported(place.module) else hop
        )

    if isinstance(place.node, Function) and first in (each.arg for each, *_ in parameters_of(place.node)):
        return None
    # In a `__getattr__` each branch has its own imports, and the nearest one counts.
    earlier = [each for each in statements_in(getattr(place.node, "body", [])) if each.lineno <= name.lineno]
    for statement in reversed(earlier):
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            if first == (alias.asname or alias.name.partition(".")[0]):
                target = alias.name if alias.asname else first
                if isinstance(statement, ast.ImportFrom):
                    target = "." * statement.level + ".".join(filter(None, [statement.module, alias.name]))
                return inside(Resolver.absolute(target, place.home.scope, place.file))
    found = snapshot.resolver.bound(place.home.scope, first)
    if not isinstance(found, Resolved) or is_chosen(place.home.scope, first, snapshot, blobs):
        return None
    return inside(snapshot.resolver.follow(found).outside or f"{place.home.scope}.{first}")


def _imported(module: ast.Module) -> set[str]:
    imports = (each for each in statements_in(module.body) if isinstance(each, ast.Import))
    return {"os.path", *(alias.name for each in imports for alias in each.names)}


def hop_to(qualified: str, proof: Proof | None, snapshot: Snapshot) -> Hop | None:
    """The hop to a whole dotted name, of this project or of another."""
    if key := python_key(qualified, [snapshot.layout]):
        home = defined_as(key, snapshot)
        # A method that is taken from an instance, or from a class, is not the function that defines it.
        return Hop(home, proof) if home and len(home.path) < 2 else None
    module, _, name = qualified.rpartition(".")
    is_importable = module.islower() and not qualified.startswith(".")
    return Hop(Symbol("python", module, (name,)), proof, is_outside=True) if is_importable else None
