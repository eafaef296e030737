"""A class is now a function. Calling it may work as it did."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """A decorator may make anything of a function."""
    if pair.has_details and (pair.old.kind, pair.new.kind) == ("class", "function"):
        doubt = f"`{pair.new.wrappers[0]}` may make a class of it" if pair.new.wrappers else None
        yield Difference(doubt=doubt)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """Only what needs a class fails."""
    return Effect(change.doubt) if use.action == "inspect" else None


RULE = Rule(
    "became_function",
    detect,
    effect,
    lambda _: "{qualified} is now a function, not a class",
    "makes a function of",
)
