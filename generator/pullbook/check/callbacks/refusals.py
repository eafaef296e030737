"""The calls that only the new version makes in a way that the code's own function refuses."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from pullbook.check.callbacks.faults import Taker
from pullbook.check.callbacks.offers import Callback, Offer
from pullbook.check.callbacks.slots import Slot, SlotCall
from pullbook.check.callbacks.upstream import UpstreamCalls
from pullbook.check.code.files import Spot
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Breakage
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.names import Names, members_of
from pullbook.check.values.edits import Versions
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import Excerpt
from pullbook.model.uses import Arguments
from pullbook.rules.binding import Signature
from pullbook.rules.rule import printable

_RARE = "only some of the project's calls fail"


class Refusals:
    """Binds the dependency's calls of both versions. Every method may raise CheckerError."""

    def __init__(self, dependency: DependencyNames, versions: Versions, old: Checker, new: Checker) -> None:
        self._names, self._dependency = Names(old, dependency), dependency
        self._old, self._new = UpstreamCalls(versions.old, old), UpstreamCalls(versions.new, new)

    def of(self, offer: Offer) -> Iterator[Breakage]:
        """What the new version's calls of a slot fail on, and the old one's did not."""
        slot, callback, _ = offer
        declared = self._dependency.new.state(slot.key)
        if declared.kind in ("absent", "property") and slot.key.name != "__init__":
            return
        keywords: frozenset[str] = frozenset()
        if not slot.parameter and declared.kind == "function" and declared.parameters is not None:
            own = Signature.of(declared.parameters)
            if _takes_all(callback.takes, own):
                return
            keywords = frozenset(own.by_name.keys() - callback.takes.by_name.keys())
        yield from self._compared(offer, keywords)
        if (instance := callback.instance) and slot.key.name != "__init__":
            for key in dict.fromkeys(call.kept_as for call in self._new.of(slot, keywords) if call.kept_as):
                doubt = (
                    instance.doubt or callback.doubt or f"`{key.name}` may hold an object of another class"
                )
                yield from self._compared(
                    Offer(Slot(key), instance._replace(doubt=doubt), offer.place), keywords
                )

    def _compared(self, offer: Offer, keywords: frozenset[str]) -> Iterator[Breakage]:
        slot, callback, place = offer
        taker = Taker(callback.takes, callback.is_wrapped)
        calls = [call for call in self._new.of(slot, keywords) if not self._is_replaced(call, slot, callback)]
        if not (refused := [call for call in calls if taker.faults(call)]):
            return
        before = self._old.of(slot, keywords)
        known = {fault for call in before for fault in taker.faults(call)}
        is_rare = any(call not in refused and not call.doubt for call in calls)
        pair, told = self._dependency.pair(slot.key, slot.key), set(known)
        for call in sorted(refused, key=lambda each: each.doubt is not None):
            faults = taker.faults(call)
            if any(fault in known and not found.doubt for fault, found in faults.items()):
                continue  # a call like it failed before, so the code does not come this way
            excerpt = Excerpt(printable(call.excerpt.file), call.excerpt.line, printable(call.excerpt.text))
            for fault, found in [(fault, found) for fault, found in faults.items() if fault not in told]:
                told.add(fault)
                change = pair.change(fault.type, found._replace(key=slot.subject, is_quiet=True))
                doubt = callback.doubt or call.doubt or found.doubt or (_RARE if is_rare else None)
                probe = taker.probe(fault, [call, *before])
                change = replace(change, call=excerpt, doubt=None)
                yield Breakage(callback.function, pair, change, None, doubt, probe, place)

    def _is_replaced(self, call: SlotCall, slot: Slot, callback: Callback) -> bool:
        """Whether a call is in a method that the code's class never runs, since it has another."""
        if not call.caller:
            return False
        name, home = call.caller.name, self._dependency.new.home
        for owner in self._names.class_around(callback.function) if not slot.parameter else ():
            own = [base for base in self._names.lineage(owner) if isinstance(base, Spot)]
            if any(name in members_of(base) for base in own):
                nodes = (node for base in own for node in ast.walk(base.node))
                reads = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == name)
                return all(dotted(read.value) == "self" for read in reads)  # and so never `super()`
        if slot.parameter or slot.reaches_subclasses:
            return False
        nearest = home(slot.key.owner.member(name))
        if nearest is None or nearest == home(call.caller):
            return False
        return f"super().{name}(" not in (self._dependency.new.text_of(nearest.scope) or "")


def _takes_all(own: Signature, declared: Signature) -> bool:
    """Whether a function takes any call that the method which it replaces does, which saves looking."""
    most = Arguments((None,) * len(declared.by_position), {}, is_partial=True)
    by_name = Arguments((), dict.fromkeys(declared.by_name), is_partial=True)
    required = {name for name, parameter in declared.by_name.items() if parameter.default is None}
    is_closed = (declared.rest and not own.rest) or (declared.any_keyword and not own.any_keyword)
    least = Arguments((), dict.fromkeys(required))
    return not (is_closed or any(map(own.refuses, (most, by_name, least))))
