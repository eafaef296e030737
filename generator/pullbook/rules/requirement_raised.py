"""The project needs a higher version of Python or of a package."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.requirements import is_raised
from pullbook.rules.rule import Difference, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """A requirement that is new or gone is no change."""
    key, _, old, new = pair
    if key.sort == "requirement" and new.is_present and is_raised(old.lines, new.lines):
        is_conditional = any(line.conditional for line in new.lines)
        doubt = "it is required only under a condition" if is_conditional else None
        yield Difference(old.default, new.default, doubt)


def clause(change: InterfaceChange) -> str:
    """The old range is given if there was one."""
    return "{qualified} must now be {new}, up from {old}" if change.old else "{qualified} must now be {new}"


RULE = Rule("requirement_raised", detect, lambda *_: None, clause, "needs a newer")
