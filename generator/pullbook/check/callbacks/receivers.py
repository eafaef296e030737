"""Whether the object on which the dependency makes a call may be the one that has a slot."""

import ast
from collections.abc import Iterable, Iterator

from pullbook.check.callbacks.slots import Slot, SlotCall
from pullbook.check.code.syntax import word_of
from pullbook.check.source import DependencySource, Place
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker, Standard, Target
from pullbook.interface.python.syntax import dotted
from pullbook.model.symbols import Symbol
from pullbook.rules.binding import Signature

_VAGUE = (*UNKNOWN_TYPES, NONE, Standard("object"), Standard("type"), Standard("Callable"))


class Receivers:
    """Asks ty about the dependency's own code. May raise CheckerError."""

    def __init__(self, source: DependencySource, checker: Checker) -> None:
        self._source, self._checker, self._revision = source, checker, source.revision

    def reaching(self, slot: Slot, receiver: Place, calls: Iterable[SlotCall]) -> Iterator[SlotCall]:
        """Those of some calls on one object that may reach a slot."""
        state = self._revision.state(slot.key)
        is_method = state.kind == "function" and bool(slot.key.owner.path)
        declared = Signature.of(state.parameters) if is_method and state.parameters is not None else None
        method = receiver.home if receiver.is_self else None
        if method and not self._may_be(method.owner, slot):
            return
        fitting = [call for call in calls if not (declared and declared.refuses(call.given))]
        if method:
            yield from (call._replace(caller=method) for call in fitting)
            return
        is_in_own_object = is_method and not slot.reaches_subclasses
        if not fitting or (is_in_own_object and self._is_made_here(receiver)):
            return
        types = self._checker.types_within(receiver.home.scope, receiver.node)
        known = [each for each in types if each not in _VAGUE and not self._is_protocol(each)]
        doubt = None
        if owner := next((each for each in known if self._may_be(each, slot)), None):
            if is_in_own_object and isinstance(owner, Symbol) and self._is_ever_made(owner):
                doubt = f"the project's call may be made only on its own `{owner.name}`"
        elif known or not slot.key.owner.path:
            return
        else:
            doubt = "the project's call is made on an object whose type is not known"
            # With nothing else to go by, each keyword must be one that the project's own method spells out.
            fitting = [call for call in fitting if not declared or declared.names >= set(call.given.keywords)]
            # That a call lacks an argument only shows that it is of something else.
            fitting = [call._replace(given=call.given._replace(is_partial=True)) for call in fitting]
        yield from (call._replace(doubt=call.doubt or doubt) for call in fitting)

    def _may_be(self, declared: Target, slot: Slot) -> bool:
        """Whether an object of a declared class, or a module, may be the one that has a slot."""
        if not isinstance(declared, Symbol):
            return False
        home, owner = self._revision.home, slot.key.owner
        if slot.reaches_subclasses and home(declared.member(slot.key.name)) == home(slot.key):
            return True
        return home(declared) in (self._revision.lineage(owner) if owner.path else [home(owner)])

    def _is_made_here(self, receiver: Place) -> bool:
        """Whether the module only ever gives it a new object of one of the project's classes."""
        syntax, node, name = receiver.syntax, receiver.node, dotted(receiver.node)
        values: list[ast.AST | None] = [node]
        if not isinstance(node, ast.Call):
            # A variable belongs to its function, and an attribute to its class.
            scopes = syntax.scopes_of(node)[slice(1) if isinstance(node, ast.Name) else slice(-1, None)]
            binders = syntax.binders.get(word_of(node), ())
            inside = [each for each in binders if any(up in scopes for up, _, _ in syntax.ancestry(each))]
            stores = (each for each in inside if isinstance(getattr(each, "ctx", None), ast.Store))
            values = [syntax.assigned(each) for each in stores if dotted(each) == name]
            values += [each for each in inside if isinstance(each, ast.arg) and each.arg == name]
        real = [value for value in values if not isinstance(value, ast.Constant)]
        made = (
            isinstance(each, ast.Call) and self._source.definition_of(receiver.at(each.func)) for each in real
        )
        return bool(real) and all(key and self._revision.state(key).kind == "class" for key in made)

    def _is_ever_made(self, key: Symbol) -> bool:
        return bool(self._source.matching(rf"\b(?<!class ){key.name}\(", f"{key.name}("))

    def _is_protocol(self, target: Target) -> bool:
        places = self._source.places(target) if isinstance(target, Symbol) else []
        bases = (base for place in places for base in getattr(place.node, "bases", ()))
        return any(dotted(base).endswith("Protocol") for base in bases)
