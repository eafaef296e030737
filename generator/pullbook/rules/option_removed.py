"""A parser's namespace has lost an attribute, since its flag is gone or is stored under another name."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if the project may still set the attribute."""
    if pair.key.sort == "option" and pair.new.kind == "absent":
        yield Difference(doubt=pair.new.doubt and str(pair.new.doubt))


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect:
    """Only reading it fails."""
    is_set = use.action == "set"
    return Effect("setting it raises no error, but may have no effect" if is_set else change.doubt)


RULE = Rule(
    "option_removed",
    detect,
    effect,
    lambda _: "The parsed option {qualified} is removed",
    "removes",
    is_removal=True,
)
