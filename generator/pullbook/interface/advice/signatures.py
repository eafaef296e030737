"""What a function took and what it takes, cut down to what differs."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.layout import python_key
from pullbook.model.advice import NewName, Signatures
from pullbook.model.symbols import UNKNOWN, Parameter
from pullbook.rules.binding import written
from pullbook.rules.rule import printable

_LONGEST_WHOLE = 80  # characters
_LONGEST_DEFAULT = 30
_MOST_DIFFERENCES = 4


def signatures_for(traced: Traced, new_name: NewName | None, between: Between) -> Signatures | None:
    """Those of a function whose parameter changed, or of one whose new name takes other parameters."""
    key, _, old, new = traced.pair
    change, successor = traced.change, key
    if change.type == "removed" and new_name and not new_name.is_outside:
        successor = python_key(new_name.qualified, [between.new.snapshot.layout]) or key
        new = between.new.snapshot.state(successor)
    elif not change.is_parameter or change.subject != key.qualified or change.type == "default_changed":
        return None  # that of a default would only repeat the change
    if old.parameters is None or new.parameters is None:
        return None
    before, after = (_spelt(side, change.name) for side in (old.parameters, new.parameters))
    if before == after:
        return None
    return Signatures(
        printable(f"{key.name}({_shortened(before, after, change.name)})"),
        printable(f"{successor.name}({_shortened(after, before, change.name)})"),
    )


def _spelt(parameters: Sequence[Parameter], changed: str) -> list[str]:
    """The parameters that are written, with any `/` and `*`. Those that only reach a `**` are not."""
    own = [p for p in parameters if not (p.kind == "key" or p.is_passed_on)]
    words, previous = [], ""
    for parameter in sorted(own, key=lambda p: p.kind == "**"):
        kind = parameter.kind
        if previous == "positional" != kind:
            words.append("/")
        if kind == "keyword" and previous not in ("keyword", "*"):
            words.append("*")
        is_long = len(parameter.default or "") > _LONGEST_DEFAULT and parameter.name != changed
        default = UNKNOWN if is_long else parameter.default
        words.append(written(parameter._replace(default=default)))
        previous = kind
    return [*words, "/"] if previous == "positional" and not own[-1].type else words


def _shortened(own: list[str], other: list[str], changed: str) -> str:
    """One side, with `…` for what is neither among the differences nearest to the change, nor beside one."""
    if max(len(", ".join(side)) for side in (own, other)) <= _LONGEST_WHOLE:
        return ", ".join(own)
    named, differing = [place for place, word in enumerate(own) if word.partition("=")[0] == changed], []
    for tag, start, end, other_start, other_end in SequenceMatcher(None, own, other, False).get_opcodes():
        if tag != "equal":
            differing += [(place, place - 1, place + 1) for place in range(start, end)] or [
                (start, start - 1, start)
            ]
            if any(word.partition("=")[0] == changed for word in other[other_start:other_end]):
                named.append(start)
    nearest = sorted(differing, key=lambda places: abs(places[0] - next(iter(named), 0)))[:_MOST_DIFFERENCES]
    kept = {*named, *(place for places in nearest for place in places)}
    runs = groupby(enumerate(own), lambda item: item[0] in kept or item[1] in ("/", "*"))
    return ", ".join(", ".join(word for _, word in run) if is_kept else UNKNOWN for is_kept, run in runs)
