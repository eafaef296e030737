"""The project now calls a function of the user's without an argument that it requires.

It is found from the user's code, by `check/callbacks/`, so it is never among a release's own changes.
"""

from collections.abc import Iterator

from pullbook.model.uses import Arguments
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Difference, Rule


def lacking(takes: Signature, given: Arguments) -> Iterator[Difference]:
    """The required parameters that a call leaves out, if all of its arguments can be read."""
    if not (given.has_more_positional or given.has_more_keywords or given.is_partial):
        for parameter in dict.fromkeys((*takes.by_position, *takes.by_name.values())):
            if parameter.default is None and not takes.is_given(parameter.name, given):
                yield Difference(parameter=parameter.name)


RULE = Rule(
    "argument_dropped",
    lambda _: (),
    lambda *_: None,
    lambda _: "{function} is now called without {name}, which your function requires",
    "stops passing",
    remedy=lambda _: "Give {name} a default in your function",
)
