"""The dependency's definition behind a new error, and whether its code or an annotation changed."""

import ast
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.definitions import Fingerprint, fingerprint
from pullbook.check.ty.checker import Checker
from pullbook.interface.python.syntax import Function
from pullbook.model.symbols import Symbol

_MOST_STEPS = 4  # from an expression to what it was made from


class Origin(NamedTuple):
    """A definition that a value comes from."""

    old: Symbol
    new: Symbol  # where it is now
    change: Literal["gone", "gone with its owner", "code", "both", "annotation", "none"]


def origin_of(values: Sequence[Spot], methods: Sequence[str], old: Checker, new: Checker) -> Origin | None:
    """The nearest definition that changed, or else the nearest. The values' `methods` are nearest of all."""

    def keys(checker: Checker) -> list[Symbol]:
        types = [each for value in values for each in checker.types(value) if isinstance(each, Symbol)]
        members = (key.member(method) for key in types for method in methods)
        present = (key for key in members if checker.revision.state(key).is_present)
        sources = (key for value in values for key in _origins(value, checker))
        return [key for key in (*present, *sources, *types) if key.path]

    places = {key.path: key for key in reversed(keys(new))}
    origins = [_compared(key, places.get(key.path, key), old, new) for key in dict.fromkeys(keys(old))]
    if any(new.revision.state(origin.new).kind == "served" for origin in origins):
        return None  # ty goes by the annotation of the module's `__getattr__`
    return min(origins, key=lambda origin: origin.change == "none", default=None)


def _compared(was: Symbol, now: Symbol, old: Checker, new: Checker) -> Origin:
    if (state := new.revision.state(now)).kind == "absent":
        return Origin(was, now, "gone with its owner" if state.under else "gone")
    before, after = _fingerprint(was, old), _fingerprint(now, new)
    if before.code == after.code:
        return Origin(was, now, "none" if before.annotations == after.annotations else "annotation")
    return Origin(was, now, "code" if before.annotations == after.annotations else "both")


def _fingerprint(key: Symbol, checker: Checker) -> Fingerprint:
    """A member may have moved to a base class."""
    home = (checker.revision.home(key) if len(key.path) > 1 else None) or key
    return fingerprint(checker.revision.text_of(home.scope) or "", home.path or key.path)


def _origins(spot: Spot, checker: Checker, steps: int = 0) -> Iterator[Symbol]:
    """The dependency's definitions that an expression's value comes from, the nearest first."""
    match spot.node:
        case ast.Name() | ast.Attribute() | ast.alias():
            for target in checker.definitions(spot):
                if isinstance(target, Symbol):
                    yield target
                elif isinstance(target, Spot) and steps < _MOST_STEPS:
                    for source in _sources(target):
                        yield from _origins(target.at(source), checker, steps + 1)
    for part in ("func", "value", "body", "orelse", "left", "right"):
        if isinstance(inner := getattr(spot.node, part, None), ast.expr):
            yield from _origins(spot.at(inner), checker, steps)


def _sources(binder: Spot) -> list[ast.expr]:
    """The expressions that give one of the code's own names its value."""
    if isinstance(binder.node, Function):
        return [each.value for each in ast.walk(binder.node) if isinstance(each, ast.Return) and each.value]
    if isinstance(binder.node, ast.ClassDef):
        return binder.node.bases
    for parent, _, _ in binder.syntax.ancestry(binder.node):
        match parent:
            case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value):
                return [value]
            case ast.withitem(value) | ast.Assign(value=value) | ast.NamedExpr(value=value):
                return [value]
            case ast.stmt():
                return list(filter(None, [binder.syntax.assigned(binder.node)]))
    return []
