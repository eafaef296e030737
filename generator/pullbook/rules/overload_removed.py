"""A function sorted its `*args` into one of several orders, and now takes only another of them."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import signatures_of
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """An order is told by the first of its parameters that now has another position."""
    old, new = signatures_of(pair)
    if old.rest and not new.rest:
        for name, position in _displaced(pair).items():
            yield Difference(name, new.by_position[position].name, parameter=name)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """Only the type of an argument shows which order a call is in."""
    position = _displaced(pair)[change.name]
    is_passed = use.arguments and len(use.arguments.positional) > position
    return Effect(pair.decorator_doubt, "type refused", position) if is_passed else None


def _displaced(pair: Pair) -> dict[str, int]:
    new, found = signatures_of(pair)[1], {}
    for order in pair.old.overloads:
        places = enumerate(order[: len(new.by_position)])
        if first := next(((name, at) for at, name in places if new.positions.get(name, at) != at), None):
            found[first[0]] = first[1]
    return found


RULE = Rule(
    "overload_removed",
    detect,
    effect,
    lambda _: "{function} no longer takes {old} at the position of {new}",
    "changes the position of",
)
