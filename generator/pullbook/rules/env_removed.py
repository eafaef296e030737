"""No file reads an environment variable any more."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if either commit is in doubt."""
    if pair.key.sort == "variable" and pair.new.kind == "absent":
        doubt = pair.old.doubt or pair.new.doubt
        yield Difference(doubt=doubt and str(doubt), under=pair.new.under)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect:
    """Setting the variable does nothing."""
    return Effect(change.doubt)


RULE = Rule(
    "env_removed",
    detect,
    effect,
    lambda _: "The variable {qualified} is no longer read",
    "stops reading",
    is_removal=True,
)
