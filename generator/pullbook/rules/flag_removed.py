"""No file declares a command-line flag any more."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if either commit is in doubt."""
    if pair.key.sort == "flag" and pair.new.kind == "absent":
        doubt = pair.old.doubt or pair.new.doubt
        yield Difference(doubt=doubt and str(doubt), under=pair.new.under)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect:
    """Passing the flag is refused."""
    return Effect(change.doubt)


RULE = Rule("flag_removed", detect, effect, lambda _: "{qualified} is removed", "removes", is_removal=True)
