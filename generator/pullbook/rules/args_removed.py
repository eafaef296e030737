"""A function lost its `*args`."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import MAY_BE_PASSED, signatures_of
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if the function now spells out more parameters."""
    old, new = signatures_of(pair)
    if old.rest and not new.rest:
        is_spelt_out = len(new.by_position) > len(old.by_position)
        doubt = "its new parameters may be all that it took" if is_spelt_out else None
        yield Difference(old.rest.name, doubt=doubt, parameter=old.rest.name)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It touches a call that has an argument too many, or that now gives a parameter two values."""
    old, new = signatures_of(pair)
    if not (given := use.arguments):
        return None
    extra = (new.at(position) for position in range(len(old.by_position), len(given.positional)))
    if any(now is None or now.name in given.keywords for now in extra):
        return Effect(pair.decorator_doubt)
    return MAY_BE_PASSED if given.has_more_positional and not given.is_partial else None


RULE = Rule("args_removed", detect, effect, lambda _: "{function} no longer takes {name}", "removes")
