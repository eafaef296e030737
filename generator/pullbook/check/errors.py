"""The errors that ty finds only with the new version, and the dependency's definitions behind them."""

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Point, Syntax
from pullbook.check.definitions import Fingerprint, fingerprint
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker, Standard, Target
from pullbook.check.uses.reference import Failure
from pullbook.interface.python.syntax import Function
from pullbook.interface.revision import Revision
from pullbook.model.symbols import Symbol

_MOST_STEPS = 4  # from an expression to what it was made from
_OF_AN_ARGUMENT = (
    "unknown-argument",
    "too-many-positional-arguments",
    "parameter-already-assigned",
    "positional-only-parameter-as-kwarg",
)
_OF_A_CLASS = (
    "invalid-base",
    "duplicate-base",
    "inconsistent-mro",
    "conflicting-metaclass",
    "instance-layout-conflict",
    "invalid-dataclass-field-order",
    "invalid-frozen-dataclass-subclass",
)
_OF_A_VALUE = (
    "missing-argument",
    "not-callable",
    "not-iterable",
    "not-subscriptable",
    "unsupported-operator",
    "invalid-await",
    "invalid-context-manager",
    "invalid-exception-caught",
    "invalid-raise",
)
# The rules of ty that mean a failure at run time. The others are about annotations.
_FAILURES: dict[str, Failure] = {
    **dict.fromkeys((*_OF_AN_ARGUMENT, *_OF_A_CLASS, *_OF_A_VALUE), "TypeError"),
    "missing-attribute": "AttributeError",
    "missing-union-attribute": "AttributeError",
    "missing-slot": "AttributeError",
    "missing-module-member": "ImportError",
    "unresolved-reference": "NameError",
    "index-out-of-bounds": "IndexError",
    "invalid-assignment": "ValueError",  # only where a value is unpacked
}


class NewError(NamedTuple):
    """An operation that fails only with the new version."""

    spot: Spot
    rule: str  # ty's name for it
    failure: Failure
    origin: Symbol
    doubt: str | None


class _Operation(NamedTuple):
    node: ast.AST
    operands: tuple[ast.AST, ...]


def new_errors(top: Spot, old: Checker, new: Checker, settled: Collection[ast.AST]) -> Iterator[NewError]:
    """A file's new errors, but for those that come from annotations, or that the rules have `settled`."""
    found = {operation: rule for operation, rule in _failures(top, new) if operation.node not in settled}
    # That a value might have been None did not break a line.
    before = _failures(top, old) if found else ()
    broken = {operation.node for operation, rule in before if rule != "missing-union-attribute"}
    for (node, operands), rule in found.items():
        spots = [top.at(operand) for operand in operands]
        if node in broken or any(_may_still_work(rule, spot, old, new) for spot in spots):
            continue
        origins = {origin: None for checker in (old, new) for s in spots for origin in _origins(s, checker)}
        if explained := _explanation(list(origins), old.revision, new.revision):
            origin, doubt = explained
            if rule in ("invalid-assignment", "index-out-of-bounds"):
                doubt = doubt or "its length may depend on the arguments"
            elif any(_is_unsure(spot, old, new) for spot in spots):
                doubt = doubt or "the type of the value is not known for sure"
            place = top.at(node) if isinstance(node, ast.expr | ast.ClassDef | ast.ImportFrom) else spots[0]
            yield NewError(place, rule, _FAILURES[rule], origin, doubt)


def _failures(top: Spot, checker: Checker) -> Iterator[tuple[_Operation, str]]:
    for rule, start, end in checker.errors(top):
        if rule in _FAILURES and (operation := _operation(top.syntax, rule, start, end)):
            yield operation, rule


def _operation(syntax: Syntax, rule: str, start: Point, end: Point) -> _Operation | None:
    """What fails, and the values that it fails on, given the range that ty marks."""
    node = syntax.around(start, end)
    outer = [parent for parent, _, _ in syntax.ancestry(node)]
    if rule in _OF_AN_ARGUMENT:
        node = next((each for each in outer if isinstance(each, ast.Call)), node)
    elif rule in _OF_A_CLASS:
        node = next((each for each in (node, *outer) if isinstance(each, ast.ClassDef)), node)
    match rule, node, outer:
        case "invalid-assignment", ast.Tuple() | ast.List(), [ast.Assign(value=value) as statement, *_]:
            return _Operation(statement, (value,))
        case "invalid-assignment", _, _:
            return None
        case "missing-module-member", ast.alias(), [statement, *_]:
            return _Operation(statement, (node,))
        case (
            "missing-attribute"
            | "missing-union-attribute"
            | "missing-slot"
            | "not-subscriptable"
            | "index-out-of-bounds",
            ast.Attribute(value) | ast.Subscript(value),
            _,
        ):
            return _Operation(node, (value,))
        case "unsupported-operator", _, _:
            return _Operation(
                node, tuple(each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
            )
        case _, ast.ClassDef(bases=bases), _:
            return _Operation(node, tuple(bases))
        case _, ast.Call(function), _ if rule in (*_OF_AN_ARGUMENT, "missing-argument", "not-callable"):
            return _Operation(node, (function,))
    return _Operation(syntax.parents.get(node, node), (node,))


def _may_still_work(rule: str, spot: Spot, old: Checker, new: Checker) -> bool:
    """Whether a value may be what it was, and is only said to be optional, or to be of a wider type."""
    before, after = _known(spot, old), _known(spot, new)
    if NONE in new.types(spot) and len(new.types(spot)) > 1 and rule != "missing-attribute":
        return True
    return before != after and (Standard("object") in after or bool(after and after <= old.supertypes(spot)))


def _is_unsure(spot: Spot, old: Checker, new: Checker) -> bool:
    was_unknown = old.types(spot) and not _known(spot, old)
    return bool(was_unknown) or len(_known(spot, new)) > 1


def _known(spot: Spot, checker: Checker) -> set[Target]:
    return set(checker.types(spot)) - {*UNKNOWN_TYPES, NONE}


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
            yield from (each for each in checker.types(spot) if isinstance(each, Symbol))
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


def _explanation(origins: list[Symbol], old: Revision, new: Revision) -> tuple[Symbol, str | None] | None:
    """The nearest definition whose code changed. None if a file changed only its annotations."""

    def prints(key: Symbol) -> tuple[Fingerprint, Fingerprint]:
        before, after = (fingerprint(revision.text_of(key.scope) or "", key.path) for revision in (old, new))
        return before, after

    definitions = [key for key in origins if key.path]
    for key in definitions:
        before, after = prints(key)
        if before.running != after.running:
            added = set(new.state(key).wrappers) - set(old.state(key).wrappers)
            return key, f"`{min(added)}` may change what it does" if added else None
        if before.annotated != after.annotated:
            before, after = prints(key._replace(path=()))
            is_alone = before.running == after.running
            return None if is_alone else (key, "only its annotation changed, but so may what it calls")
    return (definitions[0], "its own code is the same, but what it calls may not be") if definitions else None
