"""A class is now frozen, or an attribute is now a property without a setter. Reading works as it did."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """A frozen class is one change, however many fields it has."""
    _, _, old, new = pair
    if not pair.has_details or old.is_settable is False or new.is_settable is not False:
        return
    if old.kind == new.kind == "class":
        doubt = None if old.is_settable else "it may have refused assignments before"
        yield Difference(new="frozen", doubt=f"`{new.wrappers[0]}` may allow it" if new.wrappers else doubt)
    elif old.is_settable and "class" not in (old.kind, new.kind):
        yield Difference()


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """Only an assignment to an instance fails."""
    if use.action == "assign" or (use.action == "alter" and use.members.issubset(pair.new.frozen)):
        return Effect(change.doubt) if (use.action == "alter") == bool(change.new) else None
    if use.action == "alter" and "*" in pair.new.frozen:
        return Effect("it is no field of that class, so the object may be of another that allows it")
    return None


def clause(change: InterfaceChange) -> str:
    """A class refuses every assignment, and a property its own."""
    if change.new:
        return "{qualified} is now frozen, so its attributes cannot be assigned"
    return "{qualified} can no longer be assigned"


RULE = Rule("became_read_only", detect, effect, clause, "stops assignments to")
