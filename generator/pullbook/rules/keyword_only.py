"""A parameter that could be passed by position must now be named."""

from collections.abc import Iterator

from pullbook.rules.binding import lost_position, signatures_of, written
from pullbook.rules.rule import Difference, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """Find the parameters that kept their names and lost their positions."""
    old, new = signatures_of(pair)
    for was in filter(pair.is_offered, old.by_position):
        if was.name in new.by_name and was.name not in new.positions:
            doubt = "`*` takes any argument, and may pass it on" if new.rest else None
            yield Difference(written(was), written(new.by_name[was.name]), doubt, was.name)


RULE = Rule(
    "keyword_only",
    detect,
    lost_position,
    lambda _: "{function} now takes {name} only by name",
    "needs a keyword for",
    remedy=lambda _: "Pass {name} by name",
)
