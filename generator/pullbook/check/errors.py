"""The errors that ty finds only with the new version. Most come from annotations, and are left out."""

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Point, Syntax, word_of
from pullbook.check.definitions import binders_of, parsed
from pullbook.check.origins import Origin, origin_of
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker, Standard, Target
from pullbook.check.uses.nodes import is_used_as_class
from pullbook.check.uses.reference import Failure
from pullbook.interface.python.syntax import dotted
from pullbook.model.symbols import Symbol

# The rules of ty that mean a failure at run time. The others are about annotations.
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
_OF_AN_ATTRIBUTE = ("missing-attribute", "missing-union-attribute")
_OF_A_VALUE = (
    *_OF_AN_ATTRIBUTE,
    "not-callable",
    "not-iterable",
    "not-subscriptable",
    "unsupported-operator",
    "invalid-await",
    "invalid-context-manager",
    "invalid-exception-caught",
    "invalid-raise",
)
_OF_A_LENGTH: dict[str, Failure] = {"invalid-assignment": "ValueError", "index-out-of-bounds": "IndexError"}
_FAILURES: dict[str, Failure] = {
    **dict.fromkeys((*_OF_AN_ARGUMENT, *_OF_A_CLASS, *_OF_A_VALUE, "missing-argument"), "TypeError"),
    **dict.fromkeys(_OF_AN_ATTRIBUTE, "AttributeError"),
    **_OF_A_LENGTH,
    "missing-module-member": "ImportError",
    "unresolved-reference": "NameError",
}
_METHODS = {
    **dict.fromkeys((*_OF_AN_ARGUMENT, "missing-argument", "not-callable"), ("__call__", "__init__")),
    "not-subscriptable": ("__getitem__",),
    "not-iterable": ("__iter__",),
}
_PROTOCOLS = ("Protocol", "typing.Protocol", "t.Protocol", "typing_extensions.Protocol")
_DOUBTS = {
    "both": "its annotation changed too, and may be all that ty goes by",
    "none": "its own code gives what it did, so the cause lies deeper",
}


class NewError(NamedTuple):
    """An operation that fails only with the new version."""

    spot: Spot
    rule: str  # ty's name for it
    failure: Failure
    origin: Origin
    doubt: str | None


class Operation(NamedTuple):
    """What fails, and the values that it fails on."""

    node: ast.AST
    operands: tuple[ast.AST, ...]


def new_errors(top: Spot, old: Checker, new: Checker, settled: Collection[ast.AST]) -> Iterator[NewError]:
    """A file's new errors, but for those that come from annotations, or that the rules have `settled`."""
    found = {operation: rule for operation, rule in failures(top, new) if operation.node not in settled}
    before = dict(failures(top, old)) if found else {}
    for operation, rule in found.items():
        was_optional = before.get(operation) == "missing-union-attribute" and rule == "missing-attribute"
        if (operation not in before or was_optional) and (error := _error(top, operation, rule, old, new)):
            yield error


def _error(top: Spot, operation: Operation, rule: str, old: Checker, new: Checker) -> NewError | None:
    """An error with its origin, unless the code may well run as it did."""
    node, values = top.at(operation.node), list(map(top.at, operation.operands))
    place = node if isinstance(node.node, ast.expr | ast.ClassDef | ast.ImportFrom) else values[0]
    if rule == "unresolved-reference":  # which `import *` no longer brings
        doubt = "another `import *` may bring it" if len(top.syntax.stars) > 1 else None
        keys = (each for each in old.definitions(node) if isinstance(each, Symbol) and len(each.path) == 1)
        return next(
            (NewError(node, rule, "NameError", Origin(key, key, "code"), doubt) for key in keys), None
        )
    methods, is_set = _METHODS.get(rule, ()), isinstance(getattr(node.node, "ctx", None), ast.Store)
    named = values[0] if rule == "missing-module-member" else node
    origin = origin_of(values if methods else [named], methods, old, new)
    missed = () if is_set else (*methods, word_of(named.node))
    if origin and origin.change == "gone" and origin.old.name in missed:
        if old.revision.state(origin.old).is_doubted_for("sets attributes"):
            return None  # ty goes by a line that only replaces the attribute, on the instances that have it
        return NewError(place, rule, _FAILURES[rule], origin, None)
    if rule == "missing-attribute" and (key := _lost_member(values[0], word_of(node.node), old, new)):
        return NewError(place, rule, _FAILURES[rule], Origin(key, key, "gone"), None)
    origin = origin_of(values, methods, old, new)
    # If something else is gone, the code has failed before it comes here.
    if not origin or origin.change in ("annotation", "gone", "gone with its owner"):
        return None
    was, now = old.revision.state(origin.old), new.revision.state(origin.new)
    is_class = (was.kind, now.kind) == ("class", "function") and any(map(is_used_as_class, values))
    is_async = was.result and now.result and was.result.is_async != now.result.is_async
    if is_class or (is_async and dotted(values[0].node).endswith(origin.old.name)):
        return None  # each has a rule
    doubt = _DOUBTS.get(origin.change)
    if is_set:
        doubt = "it may now be read-only, or only expect another type"
        may_refuse = origin.change != "none" and now.kind in ("property", "class")
        return NewError(place, rule, "AttributeError", origin, doubt) if may_refuse else None
    if rule in _OF_A_VALUE and not any(_is_another_type(rule, value, old, new) for value in values):
        return None
    if rule in _OF_A_LENGTH:
        doubt = doubt or "its length may depend on the arguments"
    if rule == "unsupported-operator" and was.kind != now.kind == "property":  # as `x = property(x, put)`
        doubt = doubt or "it is now a property, whose value ty may misread"
    if set(now.wrappers) - set(was.wrappers):
        doubt = doubt or "a new decorator may change what it does"
    return NewError(place, rule, _FAILURES[rule], origin, doubt)


def _lost_member(owner: Spot, name: str, old: Checker, new: Checker) -> Symbol | None:
    """A member that a class lost, where only the new version's annotations show an object to be of it."""
    match [] if _known(owner, old) else new.types(owner):
        case [Symbol() as kind] if old.revision.state(key := kind.member(name)).is_present:
            return key if new.revision.state(key).kind == "absent" else None
    return None


def failures(top: Spot, checker: Checker) -> Iterator[tuple[Operation, str]]:
    """What ty expects to fail in a file when it runs, each with ty's name for the rule."""
    for rule, start, end in checker.errors(top):
        node = _marked(top.syntax, rule, start, end) if rule in _FAILURES else None
        if node and (operation := _operation(rule, node, top.syntax.parents.get(node, node))):
            yield operation, rule


def _marked(syntax: Syntax, rule: str, start: Point, end: Point) -> ast.AST:
    """The node that an error is about. For some, ty marks only an argument or a field."""
    node = syntax.around(start, end)
    outer = [parent for parent, _, _ in syntax.ancestry(node)]
    if rule in _OF_AN_ARGUMENT:
        return next((each for each in outer if isinstance(each, ast.Call)), node)
    if rule in _OF_A_CLASS:
        return next((each for each in (node, *outer) if isinstance(each, ast.ClassDef)), node)
    return node


def _operation(rule: str, node: ast.AST, parent: ast.AST) -> Operation | None:
    match rule, node, parent:
        case "invalid-assignment", ast.Tuple() | ast.List(), ast.Assign(value=value):
            return Operation(node, (value,))
        case "invalid-assignment", ast.Attribute(value), _:
            return Operation(node, (node, value))
        case ("invalid-assignment", _, _) | (_, ast.Attribute(ctx=ast.Store()), _):
            return None  # which Python allows, whatever was declared
        case "missing-module-member", ast.alias(), _:
            return Operation(parent, (node,))
        case _, ast.Attribute(value), _ if rule in _OF_AN_ATTRIBUTE:
            return Operation(node, (value,))
        case "not-subscriptable" | "index-out-of-bounds", ast.Subscript(value), _:
            return Operation(node, (value,))
        case "unresolved-reference", _, _:
            return Operation(node, (node,))
        case "unsupported-operator", _, _:
            operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
            return Operation(node, tuple(operands))
        case _, ast.ClassDef(bases=bases), _:
            return Operation(node, tuple(bases))
        case _, ast.Call(function), _ if rule in (*_OF_AN_ARGUMENT, "missing-argument", "not-callable"):
            return Operation(node, (function,))
    return Operation(parent, (node,))


def _is_another_type(rule: str, spot: Spot, old: Checker, new: Checker) -> bool:
    """Whether a value had a known type, and now has one other that is neither optional nor merely wider."""
    before, after = _known(spot, old), _known(spot, new) or set(new.types(spot)) - set(UNKNOWN_TYPES)
    if not before or len(after) != 1 or not before.isdisjoint(after) or after == {Standard("object")}:
        return False
    if NONE in set(new.types(spot)) - after and rule != "missing-attribute":  # None may be all that fails
        return False
    if any(isinstance(each, Symbol) and _is_protocol(each, new) for each in after):
        return False  # the object is of some other class, which may have more
    return _names(after).isdisjoint(_names(before | old.supertypes(spot)))


def _is_protocol(key: Symbol, checker: Checker) -> bool:
    found = binders_of(parsed(checker.revision.text_of(key.scope) or ""), key.path) if key.path else []
    return any(dotted(base) in _PROTOCOLS for each in found for base in getattr(each, "bases", ()))


def _names(targets: set[Target]) -> set[object]:
    """What stays the same when a class moves."""
    return {each.path if isinstance(each, Symbol) else each for each in targets}


def _known(spot: Spot, checker: Checker) -> set[Target]:
    return set(checker.types(spot)) - {*UNKNOWN_TYPES, NONE}
