"""A name gained a warning or a note that it is deprecated."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule

STILL_WORKS = "it is deprecated, and still works"


def detect(pair: Pair) -> Iterator[Difference]:
    """A thing with several names is reported once, unless it is this name that is deprecated."""
    key, _, old, new = pair
    if new.deprecated and not old.deprecated and (not key.home or new.kind == "served"):
        yield Difference(new=new.deprecated)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It is told where the name is written."""
    return Effect(STILL_WORKS) if use.action in ("read", "set", "override") else None


RULE = Rule(
    "deprecated", detect, effect, lambda _: "{qualified} is deprecated", "deprecates", is_harmless=True
)
