"""The calls that only the new version makes in a way that the code's own function refuses."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from pullbook.check.callbacks.faults import Taker
from pullbook.check.callbacks.offers import Offer
from pullbook.check.callbacks.slots import Slot, SlotCall
from pullbook.check.callbacks.upstream import UpstreamCalls
from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Breakage
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.names import Names, members_of
from pullbook.check.uses.reference import Failure
from pullbook.check.values.edits import Versions
from pullbook.interface.python.resolver import PLAIN_DECORATOR
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import Excerpt
from pullbook.model.uses import Arguments
from pullbook.rules.binding import Signature
from pullbook.rules.rule import printable

_RARE = "only some of the project's calls fail"
_NEW = "the old version did not call it, so your code may never come this way"
_HOOK = "__init_subclass__"
_PATCH = r"""\.{0} = |setattr\(.*["']{0}["']"""
_HEIR = r"class \w+\([^)]*\b{}\b[^)]*\):((?:.|\n(?!\S))*)"  # the body of `class Mine(Base):`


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
        calls = [call for call in self._new.of(slot, keywords) if not self._is_replaced(call, offer)]
        if not (refused := [call for call in calls if taker.faults(call)]):
            return
        before = self._old.of(slot, keywords)
        if not before and callback.doubt:
            return  # the old version's call may only be out of sight, and the function may take it
        known = {fault for call in before for fault in taker.faults(call)}
        is_rare = any(call not in refused and not call.doubt for call in calls)
        unsure = _RARE if is_rare else None if before else _NEW
        failure: Failure | None = "TypeError" if slot.parameter else None  # a patch's `try` is soon over
        pair, told = self._dependency.pair(slot.key, slot.key), set(known)
        for call in sorted(refused, key=lambda each: each.doubt is not None):
            faults = taker.faults(call)
            if any(fault in known and not found.doubt for fault, found in faults.items()):
                continue  # a call like it failed before, so the code does not come this way
            excerpt = Excerpt(printable(call.excerpt.file), call.excerpt.line, printable(call.excerpt.text))
            for fault, found in [(fault, found) for fault, found in faults.items() if fault not in told]:
                told.add(fault)
                change = pair.change(fault.type, found._replace(key=slot.subject, is_quiet=True))
                doubt = callback.doubt or call.doubt or found.doubt or unsure or self._rival(call, offer)
                probe = taker.probe(fault, [call, *before])
                change = replace(change, call=excerpt, doubt=None)
                yield Breakage(callback.function, pair, change, failure, doubt, probe, place)

    def _rival(self, call: SlotCall, offer: Offer) -> str | None:
        """How other code may keep a call from the function: by a patch of the caller, or by a subclass."""
        caller, texts = "".join(call.scopes[-1:]), [f.text for f in self._dependency.users if f.is_python]
        if caller != offer.slot.key.name and re.search(_PATCH.format(caller), offer.place.file.text):
            return f"your code may patch `{caller}`, which makes the call"
        for name in (word_of(owner.node) for owner in self._owners(offer)):
            bodies = (body for text in texts if name in text for body in re.findall(_HEIR.format(name), text))
            if any(f"def {each}(" in body for body in bodies for each in (caller, offer.slot.key.name)):
                return f"a subclass of `{name}` may be all that your code uses"
        return "a decorator or a base of its class may wrap it" if self._may_be_wrapped(offer) else None

    def _may_be_wrapped(self, offer: Offer) -> bool:
        """Whether making the code's class runs something that may replace its methods."""
        new, theirs = self._dependency.new, offer.slot.key.owner
        bases = (base for owner in self._owners(offer) for base in self._names.lineage(owner))
        if not (own := [base for base in bases if isinstance(base, Spot)]):
            return False
        classes = [base.node for base in own if isinstance(base.node, ast.ClassDef)]
        marks = [
            mark for each in classes for mark in (*each.decorator_list, *(k.value for k in each.keywords))
        ]
        return bool(
            any(not PLAIN_DECORATOR.search(dotted(mark)) for mark in marks)
            or any(_HOOK in members_of(base) for base in own)
            or new.state(theirs.member(_HOOK)).is_present
            or new.state(theirs).wrappers
        )

    def _owners(self, offer: Offer) -> list[Spot]:
        """The code's class that has an override, be it its own or a mixin's."""
        around = [] if offer.slot.parameter else self._names.class_around(offer.callback.function)
        return [offer.place] if isinstance(offer.place.node, ast.ClassDef) else around

    def _is_replaced(self, call: SlotCall, offer: Offer, is_direct: bool = True) -> bool:
        """Whether a call is in a method that the code's class never runs, since it has another."""
        if not call.caller:
            return False
        slot, name, home = offer.slot, call.caller.name, self._dependency.new.home
        for owner in self._owners(offer):
            own = [base for base in self._names.lineage(owner) if isinstance(base, Spot)]
            if any(name in members_of(base) for base in own):
                nodes = (node for base in own for node in ast.walk(base.node))
                reads = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == name)
                return all(dotted(read.value) == "self" for read in reads)  # and so never `super()`
            is_helper = is_direct and name.startswith("_") and not any(name in b.file.words for b in own)
            outer = self._new.of(Slot(slot.key.owner.member(name)), frozenset()) if is_helper else []
            if outer and all(self._is_replaced(each, offer, is_direct=False) for each in outer):
                return True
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
