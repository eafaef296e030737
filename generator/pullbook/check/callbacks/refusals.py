"""The calls that only the new version makes in a way that the code's own function refuses."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pullbook.check.callbacks.offers import Callback, Offer
from pullbook.check.callbacks.slots import Slot, SlotCall, call_at
from pullbook.check.callbacks.upstream import UpstreamCalls
from pullbook.check.code.files import Spot
from pullbook.check.definitions import parsed
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Probe
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.names import Names, members_of
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Arguments
from pullbook.rules import argument_added, argument_dropped
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Difference, Pair, printable

_Faults = dict[tuple[str, str], Difference]  # by the rule's type, and the keyword or the position


class Refusal(NamedTuple):
    """An argument that one of the code's own functions does not take, or does not get."""

    pair: Pair
    change: InterfaceChange
    probe: Probe
    function: Spot
    doubt: str | None


class Refusals:
    """Binds the dependency's calls of both versions. Every method may raise CheckerError."""

    def __init__(self, names: Names, dependency: DependencyNames, old: Checker, new: Checker) -> None:
        self._names, self._dependency = names, dependency
        self._old, self._new = UpstreamCalls(old), UpstreamCalls(new)

    def of(self, offer: Offer) -> Iterator[Refusal]:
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
        yield from self._compared(slot, callback, keywords)
        if callback.instance and slot.key.name != "__init__":
            instance = callback.instance._replace(doubt=callback.instance.doubt or callback.doubt)
            for key in dict.fromkeys(call.kept_as for call in self._new.of(slot, keywords) if call.kept_as):
                doubt = f"`{key.name}` may hold an object of another class"
                yield from self._compared(
                    Slot(key), instance._replace(doubt=instance.doubt or doubt), keywords
                )

    def _compared(self, slot: Slot, callback: Callback, keywords: frozenset[str]) -> Iterator[Refusal]:
        calls = [call for call in self._new.of(slot, keywords) if not self._is_replaced(call, slot, callback)]
        refused = [(call, faults) for call in calls if (faults := _faults(callback, call))]
        before = self._old.of(slot, keywords) if refused else []
        known = {fault for call in before for fault in _faults(callback, call)}
        pair, told = self._dependency.pair(slot.key, slot.key), set(known)
        for call, faults in sorted(refused, key=lambda each: each[0].doubt is not None):
            if any(fault in known and not found.doubt for fault, found in faults.items()):
                continue  # a call like it failed before, so the code does not come this way
            if any(kind == argument_added.RULE.type for kind, _ in faults):
                # An argument that went by another name is told once.
                faults = {
                    fault: found for fault, found in faults.items() if fault[0] == argument_added.RULE.type
                }
            is_rare = any(not _faults(callback, other) for other in calls if not other.doubt)
            doubt = (
                callback.doubt or call.doubt or ("only some of the project's calls fail" if is_rare else None)
            )
            for fault in [fault for fault in faults if fault not in told]:
                told.add(fault)
                change = pair.change(fault[0], faults[fault]._replace(key=slot.subject, is_quiet=True))
                excerpt = call.excerpt._replace(
                    file=printable(call.excerpt.file), text=printable(call.excerpt.text)
                )
                like = [call, *before]
                probe = Probe(
                    frozenset(each.excerpt.file for each in like),
                    partial(
                        _is_made,
                        frozenset(each.callee for each in like),
                        callback.takes,
                        callback.is_wrapped,
                        fault,
                    ),
                )
                change = replace(change, call=excerpt, doubt=None)
                yield Refusal(pair, change, probe, callback.function, doubt or faults[fault].doubt)

    def _is_replaced(self, call: SlotCall, slot: Slot, callback: Callback) -> bool:
        """Whether a call is in a method that the code's class never runs, since it has another."""
        if not call.caller:
            return False
        name, home = call.caller.name, self._dependency.new.home
        for owner in self._names.class_around(callback.function) if not slot.parameter else ():
            own = [base for base in self._names.lineage(owner) if isinstance(base, Spot)]
            if any(name in members_of(base) for base in own):
                nodes = (node for base in own for node in ast.walk(base.node))
                return not any(
                    isinstance(n, ast.Attribute) and n.attr == name and dotted(n.value) != "self"
                    for n in nodes
                )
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


def _faults(callback: Callback, call: SlotCall) -> _Faults:
    return _faults_of(callback.takes, callback.is_wrapped, call)


def _faults_of(takes: Signature, is_wrapped: bool, call: SlotCall) -> _Faults:
    given = call.given._replace(is_partial=call.given.is_partial or is_wrapped)
    added = ((argument_added.RULE.type, each) for each in argument_added.surplus(takes, given, call.written))
    dropped = ((argument_dropped.RULE.type, each) for each in argument_dropped.lacking(takes, given))
    return {(kind, each.new or each.parameter or ""): each for kind, each in (*added, *dropped)}


def _is_made(
    callees: frozenset[str],
    takes: Signature,
    is_wrapped: bool,
    fault: tuple[str, str],
    before: Sequence[str],
    after: Sequence[str],
) -> bool:
    def has_fault(text: str) -> bool:
        syntax = parsed(text)
        calls = (
            call_at("", syntax, call, callee)
            for call in syntax.nodes
            if isinstance(call, ast.Call)
            for callee in (call.func, *call.args[:1])
            if dotted(callee) in words and ast.unparse(callee) in callees
        )
        return any(fault in _faults_of(takes, is_wrapped, call) for call in calls)

    words = {dotted(ast.parse(callee, mode="eval").body) for callee in callees}
    kind, name = fault
    passings = re.compile(rf"""\b{name}(?: *=|["'])""").findall
    is_keyword = kind == argument_added.RULE.type and not name.isdigit()
    if is_keyword and len(passings("".join(before))) == len(passings("".join(after))):
        return False  # which saves parsing most commits
    return any(map(has_fault, after)) and not any(map(has_fault, before))
