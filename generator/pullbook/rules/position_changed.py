"""An argument that is passed by position now reaches another parameter."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Use
from pullbook.rules.binding import (
    is_renamed,
    lost_position,
    signatures_of,
)
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """Only the first is reported, since a call that passes a later one by position passes that too."""
    old, new = signatures_of(pair)
    for position in range(len(old.by_position) + 1):
        was, now = old.at(position), new.at(position)
        if not was or not now:
            return
        if was.name == now.name or was.kind == now.kind == "*" or is_renamed(position, old, new):
            continue
        # One that has no position any more is another rule's.
        is_kept = (new.rest and old.by_position) if was.kind == "*" else was.name in new.positions
        if is_kept and pair.is_offered(was):
            doubt = (
                None if was.default is None else "it is optional, so most calls may not pass it by position"
            )
            yield Difference(was.name, now.name, doubt, was.name)
        return


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It touches a call that passes the parameter by position, even if the call still runs."""
    return use.arguments and lost_position(change.name, use.arguments, pair)


RULE = Rule(
    "position_changed",
    detect,
    effect,
    lambda _: "{function} now takes {new} at the position of {old}",
    "changes the position of",
)
