"""A function lost its `**kwargs`."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import MAY_BE_PASSED, signatures_of
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """It is only probable if the function now spells out more parameters."""
    old, new = signatures_of(pair)
    if old.any_keyword and not new.any_keyword:
        if any(parameter.is_closed for parameter in pair.signatures[1]):
            if pair.is_used:  # it is still written, and where it led before is not known
                doubt = "it is now passed on, to a function that may take all that it took"
                yield Difference(old.any_keyword.name, None, doubt, old.any_keyword.name, is_quiet=True)
            return
        spelt_out = {name for name, parameter in old.by_name.items() if parameter.kind != "key"}
        doubt = "its new parameters may be all that it took" if new.by_name.keys() - spelt_out else None
        yield Difference(old.any_keyword.name, doubt=doubt, parameter=old.any_keyword.name)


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
