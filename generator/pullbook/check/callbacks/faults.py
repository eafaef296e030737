"""What is wrong with one of the dependency's calls of a function, and which commits made it so."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from pullbook.check.callbacks.slots import SlotCall, call_at
from pullbook.check.definitions import parsed
from pullbook.check.hits import Probe
from pullbook.interface.python.syntax import dotted
from pullbook.rules import argument_added, argument_dropped
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Difference


class Fault(NamedTuple):
    """What is the same for two calls that fail in the same way."""

    type: str  # that of its rule
    name: str | None  # None for an argument too many by position


class Taker(NamedTuple):
    """What one of the code's own functions takes."""

    signature: Signature
    is_wrapped: bool  # what holds it may give it more arguments

    def faults(self, call: SlotCall) -> dict[Fault, Difference]:
        """The arguments that it refuses, or else those that it lacks. So a renamed one is told once."""
        given = call.given._replace(is_partial=call.given.is_partial or self.is_wrapped)
        added = argument_added.surplus(self.signature, given, call.written)
        dropped = argument_dropped.lacking(self.signature, given)
        faults = {
            Fault(argument_added.RULE.type, None if each.new else each.parameter): each for each in added
        }
        return faults or {Fault(argument_dropped.RULE.type, each.parameter): each for each in dropped}

    def probe(self, fault: Fault, calls: Sequence[SlotCall]) -> Probe:
        """Tells the commits that gave a fault to a call which is written like one of these, in its class."""
        callees = {(call.scopes[:1], call.callee) for call in calls}
        words = {dotted(ast.parse(callee, mode="eval").body) for _, callee in callees}
        passings = re.compile(rf"""\b{fault.name}(?: *=|["'])""").findall

        def has_fault(text: str) -> bool:
            syntax = parsed(text)
            found = (
                call_at("", syntax, call, callee)
                for call in syntax.nodes
                if isinstance(call, ast.Call)
                for callee in (call.func, *call.args[:1])
                if dotted(callee) in words
            )
            alike = (call for call in found if (call.scopes[:1], call.callee) in callees)
            return any(fault in self.faults(call) for call in alike)

        def is_made(before: Sequence[str], after: Sequence[str]) -> bool:
            is_keyword = fault.type == argument_added.RULE.type and fault.name
            if is_keyword and len(passings("".join(before))) == len(passings("".join(after))):
                return False  # which saves parsing most commits
            return any(map(has_fault, after)) and not any(map(has_fault, before))

        return Probe(frozenset(call.excerpt.file for call in calls), is_made)
