"""A class has a new abstract method, so a subclass without it cannot be made."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """Each method is a change of its own."""
    key, _, old, new = pair
    if pair.has_details and old.kind == "class":
        added = (name for name in new.abstract if name not in old.abstract)
        yield from (Difference(key=key._replace(path=(*key.path, name))) for name in added)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """A class that lacked another abstract method could not be made before either."""
    if change.name in use.members or not use.members.issuperset(pair.old.abstract):
        return None
    if use.action == "subclass":
        return Effect("the class fails only when it is made, and a subclass of it may have the method")
    return Effect() if use.action == "make" else None


RULE = Rule(
    "abstract_added",
    detect,
    effect,
    lambda _: "{qualified} is now abstract, so a subclass must have it",
    "makes abstract",
    remedy=lambda _: "Write {name} in your subclass",
)
