"""A function lost its `**kwargs`."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import MAY_BE_PASSED, signatures_of
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if the function now spells out more parameters."""
    old, new = signatures_of(pair)
    if not old.any_keyword or new.any_keyword:
        return
    name = old.any_keyword.name
    if not any(parameter.is_closed for parameter in pair.signatures[1]):
        spelt_out = {name for name, parameter in old.by_name.items() if parameter.kind != "key"}
        doubt = "its new parameters may be all that it took" if new.by_name.keys() - spelt_out else None
        yield Difference(name, doubt=doubt, parameter=name)
    elif pair.is_used:  # it is still written, and only where it leads has changed
        doubt = "it is now passed on, to a function that may take all that it took"
        yield Difference(name, doubt=doubt, parameter=name, is_quiet=True)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It touches a call with a keyword that only `**` took."""
    old, new = signatures_of(pair)
    if not (given := use.arguments):
        return None
    taken = new.by_name.keys() | {name for name, parameter in old.by_name.items() if parameter.kind != "key"}
    if doubts := [doubt for name, doubt in given.keywords.items() if name not in taken]:
        return Effect(doubts[0] if all(doubts) else pair.decorator_doubt)
    return MAY_BE_PASSED if given.has_more_keywords else None


RULE = Rule("kwargs_removed", detect, effect, lambda _: "{function} no longer takes {name}", "removes")
