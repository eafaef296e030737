"""An argument that is passed by position now reaches another parameter."""

from collections.abc import Iterator

from pullbook.rules.binding import is_renamed, lost_position, signatures_of
from pullbook.rules.rule import Difference, Pair, Rule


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


RULE = Rule(
    "position_changed",
    detect,
    lost_position,
    lambda _: "{function} now takes {new} at the position of {old}",
    "changes the position of",
)
