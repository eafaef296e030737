"""A function was taken away, and one that only raises an error to say so has its name."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """A decorator may catch the error, or never call the function."""
    if pair.has_details and pair.new.refusal and not pair.old.refusal:
        doubt = f"`{pair.new.wrappers[0]}` may do its work instead" if pair.new.wrappers else None
        yield Difference(new=pair.new.refusal, doubt=doubt)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """The name is still there, so only a call fails."""
    return Effect(change.doubt, error=change.new) if use.action == "call" else None


RULE = Rule("only_raises", detect, effect, lambda _: "{function} now only raises {new}", "disables")
