"""The project now calls a function of the user's with an argument that it does not take.

It is found from the user's code, by `check/callbacks/`, so it is never among a release's own changes.
"""

from collections.abc import Iterator, Sequence

from pullbook.model.interface import InterfaceChange
from pullbook.model.uses import Arguments
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Difference, Rule


def surplus(takes: Signature, given: Arguments, written: Sequence[str]) -> Iterator[Difference]:
    """The arguments that a function refuses. One that is passed by position has its number as `new`."""
    if len(given.positional) > (room := len(takes.by_position)) and not takes.rest:
        yield Difference(new=str(room + 1), parameter=written[room])
    filled = {p.name for p in takes.by_position[: len(given.positional)] if p.kind == "named"}
    for name, doubt in given.keywords.items():
        if name in filled or not (name in takes.by_name or takes.any_keyword):
            yield Difference(doubt=doubt, parameter=name)


def clause(change: InterfaceChange) -> str:
    """An argument that is passed by position is given as the call writes it."""
    if change.new:
        return "{function} is now called with {name} as argument {new}, which your function does not take"
    return "{function} is now called with the keyword {name}, which your function does not take"


RULE = Rule(
    "argument_added",
    lambda _: (),
    lambda *_: None,
    clause,
    "passes",
    remedy=lambda _: "Give your function a parameter for {name}",
)
