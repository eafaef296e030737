"""The code's own functions and classes that it gives to the dependency, and where it puts each."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pullbook.check.callbacks.slots import Slot
from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import start_of, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.names import Names, members_of
from pullbook.check.uses.reference import CodeReference
from pullbook.interface.python.definitions import signature_of
from pullbook.interface.python.resolver import PLAIN_DECORATOR
from pullbook.interface.python.syntax import Function, dotted, keyword, text_of
from pullbook.model.symbols import Parameter, Symbol
from pullbook.rules.binding import Signature

_MOST_STEPS = 3  # through the functions that return a function, and the objects that wrap one
# `oven.hook =`, but not `self.hook =`
_SETS = re.compile(r"\.(?<![^.\w]self\.)\s*(\w+)\s*(?::[^=\n]+)?=(?!=)")


class Callback(NamedTuple):
    """A function or a lambda of the code's own, as a caller meets it."""

    function: Spot
    skipped: int = 0  # of its first parameters, which are already given
    doubt: str | None = None  # why it may not be what is called
    is_wrapped: bool = False  # what holds it may give it more arguments
    instance: "Callback | None" = None  # for a constructor, what calling the new object runs

    @property
    def takes(self) -> Signature:
        """What is left for a caller to give."""
        assert isinstance(self.function.node, Function | ast.Lambda)
        parameters = signature_of(self.function.node)
        by_position: list[Parameter] = [p for p in parameters if p.kind in ("positional", "named")]
        return Signature.of(tuple(p for p in parameters if p not in by_position[: self.skipped]))


class Offer(NamedTuple):
    """A callback, and where the dependency finds it."""

    slot: Slot
    callback: Callback
    place: Spot  # where the code gives it


class Offers:
    """Reads the code under the old version."""

    def __init__(self, dependency: DependencyNames, checker: Checker) -> None:
        self._names, self._dependency = Names(checker, dependency), dependency

    def at(self, spot: Spot, references: Sequence[CodeReference]) -> Iterator[Offer]:
        """What a node gives to the dependency, where it makes these references."""
        for reference in references:
            yield from self._of(reference)
        if not references:
            yield from self._by_name(spot)

    def may_be_in(self, text: str) -> bool:
        """Whether a file may give something by an attribute's name alone."""
        return not self._fields.keys().isdisjoint(_SETS.findall(text))

    def _of(self, reference: CodeReference) -> Iterator[Offer]:
        """What an override, an assignment or a call gives to the name that it reaches."""
        key, use, (spot, *_), _, doubt = reference
        found: Iterator[tuple[Slot, Callback]] = iter(())
        if use.action == "override" and isinstance(spot.node, Function):
            found = ((Slot(key), each) for each in self._function(spot, is_bound=True))
        elif use.action == "override" and isinstance(spot.node, ast.Assign):
            found = ((Slot(key), each) for each in self._callbacks(spot.at(spot.node.value), is_bound=True))
        elif use.action == "set" or (use.action == "read" and isinstance(spot.node, ast.Call)):
            found = self._patched(key, spot)
        elif use.action == "subclass":
            found = self._derived(key, spot)
        elif use.action == "call" and isinstance(spot.node, ast.Call):
            found = self._passed(reference, spot, spot.node)
        elif use.action == "call" and isinstance(decorated := spot.syntax.parents[spot.node], Function):
            takes = Signature.of(self._dependency.old.state(key).parameters or ()).by_position[:1]
            given = self._function(spot.at(decorated), is_bound=False, below=start_of(spot.node)[0])
            found = ((Slot(key, parameter.name), each) for each in given for parameter in takes)
        # A class that has an override has it, whatever its other bases are.
        doubt = None if use.action == "override" else doubt
        return (Offer(slot, each._replace(doubt=each.doubt or doubt), spot) for slot, each in found)

    def _by_name(self, spot: Spot) -> Iterator[Offer]:
        """What is put in an attribute of who knows what, that is named like one of the dependency's."""
        value = spot.syntax.assigned(spot.node) if isinstance(spot.node, ast.Attribute) else None
        if value and value is not spot.node and dotted(getattr(spot.node, "value", None)) != "self":
            doubt = "the type of what it is assigned to is not known, and only the field's name is the same"
            keys = self._fields.get(word_of(spot.node), ())
            wrapped = [each for each in self._callbacks(spot.at(value)) if each.is_wrapped] if keys else []
            yield from (Offer(Slot(key), e._replace(doubt=doubt), spot) for key in keys for e in wrapped)

    @cached_property
    def _fields(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for key in sorted(key for key in self._dependency.old.listing if len(key.path) > 1 and not key.home):
            found.setdefault(key.name, []).append(key)
        return found

    def _derived(self, key: Symbol, spot: Spot) -> Iterator[tuple[Slot, Callback]]:
        """A subclass's constructor, and what its mixins override. Other bases are read for themselves."""
        yield from ((Slot(key.member("__init__")), each) for each in self._class(spot))
        for base in self._names.lineage(spot)[1:]:
            if isinstance(base, Spot) and not any(isinstance(b, Symbol) for b in self._names.lineage(base)):
                for name in sorted(members_of(base) - members_of(spot) - {"__init__"}):
                    if method := self._method(spot, name):
                        yield Slot(key.member(name)), method

    def _patched(self, key: Symbol, spot: Spot) -> Iterator[tuple[Slot, Callback]]:
        match spot.node:
            case ast.Call(how, [owner, *_, value]) if word_of(how) in ("setattr", "patch", "object"):
                pass
            case ast.Attribute(owner) if assigned := spot.syntax.assigned(spot.node):
                value = assigned
            case _:
                return
        # Python gives a function its instance only if it finds the function on the class.
        owners = [each.target for each in self._names.named(spot.at(owner))]
        is_class = any(map(self._names.is_class, [key.owner] if text_of(owner) else owners))
        for each in self._callbacks(spot.at(value), is_bound=is_class):
            yield Slot(key, reaches_subclasses=is_class), each

    def _passed(
        self, reference: CodeReference, spot: Spot, call: ast.Call
    ) -> Iterator[tuple[Slot, Callback]]:
        takes = Signature.of(self._dependency.old.state(reference.key).parameters or ())
        given = reference.use.arguments
        values = {item.arg: item.value for item in call.keywords if given and item.arg in given.keywords}
        if given and len(reference.places) == 1 and 0 < len(given.positional) <= len(call.args):
            plain = call.args if given.has_more_positional else call.args[-len(given.positional) :]
            names = (parameter.name for parameter in takes.by_position[: len(given.positional)])
            values |= zip(names, plain, strict=False)
        for name, value in values.items():
            yield from ((Slot(reference.key, name), each) for each in self._callbacks(spot.at(value)))

    def _callbacks(self, spot: Spot, is_bound: bool = False, steps: int = 0) -> Iterator[Callback]:
        """The code's own functions and classes that an expression may be, or that the dependency wraps."""
        node, origin = spot.node, spot.syntax.origin(getattr(spot.node, "func", spot.node))
        if steps > _MOST_STEPS:
            return
        match node:
            case ast.Lambda():
                yield Callback(spot, is_bound)
            case ast.Call(ast.Attribute(inner, "__get__")):
                yield from self._callbacks(spot.at(inner), True, steps + 1)
            case ast.Call(_, [inner, _]) if origin == "types.MethodType":
                yield from self._callbacks(spot.at(inner), True, steps + 1)
            case ast.Call(ast.Name("staticmethod" | "classmethod" as how), [inner]):
                yield from self._callbacks(spot.at(inner), how == "classmethod", steps + 1)
            case ast.Call(_, [inner, *given]) if origin == "functools.partial":
                if not any(isinstance(argument, ast.Starred) for argument in given):
                    for each in self._callbacks(spot.at(inner), False, steps + 1):
                        yield each._replace(skipped=each.skipped + len(given), is_wrapped=True)
            case ast.Call():
                yield from self._result(spot, node, is_bound, steps)
            case ast.Name() | ast.Attribute() | ast.IfExp() | ast.BoolOp():
                yield from self._named(spot, is_bound, steps)

    def _named(self, spot: Spot, is_bound: bool, steps: int) -> Iterator[Callback]:
        named = self._names.named(spot)
        for target, doubt in named:
            if isinstance(target, Spot) and isinstance(target.node, ast.ClassDef):
                yield from (each._replace(doubt=each.doubt or doubt) for each in self._class(target))
            elif isinstance(target, Spot):
                found = self._function(target, is_bound or self._is_bound(spot, target))
                yield from (each._replace(doubt=each.doubt or doubt) for each in found)
        if not named and isinstance(spot.node, ast.Name) and not self._names.is_foreign(spot):
            match self._names.checker.definitions(spot):
                case [Spot() as binder] if value := binder.syntax.assigned(binder.node):
                    yield from self._callbacks(binder.at(value), is_bound, steps + 1)

    def _is_bound(self, spot: Spot, function: Spot) -> bool:
        """Whether an expression is a method that has its instance or its class."""
        if not isinstance(function.syntax.parents[function.node], ast.ClassDef):
            return False
        return not (
            isinstance(spot.node, ast.Attribute) and self._names.may_be_class(spot.at(spot.node.value))
        )

    def _result(self, spot: Spot, call: ast.Call, is_bound: bool, steps: int) -> Iterator[Callback]:
        """What the code's own function or class gives, or what a class of the dependency is given first."""
        for target, doubt in self._names.named(spot.at(call.func)):
            if isinstance(target, Spot) and isinstance(target.node, Function):
                returns = (each for each in ast.walk(target.node) if isinstance(each, ast.Return))
                values = [
                    r.value for r in returns if r.value and target.syntax.scopes_of(r)[0] is target.node
                ]
                if len(values) > 1:
                    doubt = f"`{target.node.name}` may return another function"
                found = (each for v in values for each in self._callbacks(target.at(v), is_bound, steps + 1))
                yield from (each._replace(doubt=each.doubt or doubt) for each in found)
            elif isinstance(target, Spot) and (method := self._method(target, "__call__")):
                yield method._replace(doubt=method.doubt or doubt)
            elif isinstance(target, Symbol) and self._names.is_class(target):
                doubt = f"it is inside a `{target.name}`, which may give it other arguments"
                takes = Signature.of(self._dependency.old.state(target).parameters or ())
                named = (keyword(call, parameter.name) for parameter in takes.by_position[:1])
                for value in filter(None, call.args[:1] or named):
                    inner = self._callbacks(spot.at(value), False, _MOST_STEPS)
                    yield from (each._replace(doubt=doubt, is_wrapped=True) for each in inner)

    def _class(self, spot: Spot) -> Iterator[Callback]:
        """The constructor of the code's own class, if it is written in the code."""
        instance = self._method(spot, "__call__") or self._method(spot, "forward")
        if made := self._method(spot, "__init__"):
            yield made._replace(instance=instance)

    def _method(self, owner: Spot, name: str) -> Callback | None:
        for base in self._names.lineage(owner):
            if not isinstance(base, Spot) or not isinstance(base.node, ast.ClassDef):
                return None
            if written := [each for each in base.node.body if word_of(each) == name]:
                return next(self._function(base.at(written[-1]), is_bound=True), None)
            if name == "__init__" and base.node.decorator_list:  # which may write one, as `dataclass` does
                return None
        return None

    def _function(self, spot: Spot, is_bound: bool, below: int = 0) -> Iterator[Callback]:
        """A function with its decorators, or with those `below` the line of one that is given it."""
        if isinstance(spot.node, Function):
            marks = [dotted(m) for m in spot.node.decorator_list if m.lineno > below]
            unknown = (
                f"`{mark}` may change what it takes" for mark in marks if not PLAIN_DECORATOR.search(mark)
            )
            if not any(mark.endswith(("property", "setter", "overload")) for mark in marks):
                skipped = "classmethod" in marks or (is_bound and "staticmethod" not in marks)
                yield Callback(spot, skipped, next(unknown, None))
