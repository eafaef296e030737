"""The edit for an override that is now called with more than it takes."""

import ast
import re
from collections.abc import Sequence

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import end_of, start_of, word_of
from pullbook.check.edits.proposals import Proposal, after, around, put
from pullbook.check.hits import Hit
from pullbook.interface.python.definitions import signature_of
from pullbook.interface.python.syntax import Function, dotted
from pullbook.model.edits import Replacement
from pullbook.model.symbols import Parameter
from pullbook.rules.binding import Signature

_LITERAL = re.compile(r"None|True|False|-?[\d.]+|b?'[^'…]*'|\(\)")  # which means the same in any module


def of_override(spot: Spot, hits: Sequence[Hit], usable: Sequence[Hit]) -> Proposal | None:
    """Take the base's new parameters, and hand them on wherever it is called. `hits` are the whole file's."""
    function = spot.node
    assert isinstance(function, Function)
    pair, takes = usable[0].pair, function.args
    old, new = (Signature.of(state.parameters or ()) for state in (pair.old, pair.new))
    own = Signature.of(tuple(signature_of(function)[1:]))
    added = _added(usable, own, new)
    names = [parameter.name for parameter in added]
    # A new parameter beside a lost one may have its meaning, which the override would then miss.
    is_extended = old.names <= new.names and all(
        new.positions.get(name) == position for name, position in old.positions.items()
    )
    is_taken = any(
        word_of(node) in names for node in ast.walk(function) if not isinstance(node, ast.Attribute)
    )
    if not added or not is_extended or is_taken or takes.kwarg or not takes.args:
        return None
    bases = {"super", *map(dotted, getattr(spot.syntax.parents[function], "bases", ()))}
    calls = [
        spot.syntax.parents[node]
        for node in ast.walk(function)
        if isinstance(node, ast.Attribute) and node.attr == function.name and dotted(node.value) in bases
    ]
    defaults = [parameter.default or "None" for parameter in added]
    if calls and not all(map(_LITERAL.fullmatch, defaults)):
        return None
    written = [f"{n}={d if _LITERAL.fullmatch(d) else None}" for n, d in zip(names, defaults, strict=True)]
    last = max((node for node in ast.iter_child_nodes(takes)), key=end_of)
    replacements = [_appended(spot.at(last), written)]
    for call in calls:
        if not isinstance(call, ast.Call) or word_of(call.func) != function.name:
            return None  # the base's method is kept, to be called who knows how
        if any(end_of(each) == end_of(call) for each in call.args):
            return None  # a generator that shares the call's brackets
        handed = [f"{name}={name}" for name in names]
        if parts := [*call.args, *call.keywords]:
            replacements.append(_appended(spot.at(max(parts, key=end_of)), handed))
        else:
            inside = after(spot, end_of(call.func), rb"\s*\(")
            replacements.append(put(spot, inside, inside, ", ".join(handed)))
    places = {spot.at(node).location for node in (function, *calls)}
    mended = [hit for hit in hits if hit.finding.location in places and hit.change.name in names]
    return Proposal([*usable, *mended], replacements, not calls or old.by_name.keys() >= set(names))


def _added(hits: Sequence[Hit], own: Signature, base: Signature) -> list[Parameter]:
    """The parameters of the base that the hits ask for, unless the override has another in one's place."""
    room = len(own.by_position)
    names = {hit.change.name for hit in hits if not hit.change.new}
    if any(hit.change.new for hit in hits):  # some are passed by position
        names.update(parameter.name for parameter in base.by_position[room:])
    added = [parameter for name, parameter in base.by_name.items() if name in names]
    return (
        added if len(added) == len(names) and all(base.positions.get(n, room) >= room for n in names) else []
    )


def _appended(last: Spot, items: Sequence[str]) -> Replacement:
    """Add to a list of parameters or arguments. Where each has its own line, so do the new ones."""
    line = last.syntax.lines[start_of(last.node)[0] - 1].decode()
    if re.fullmatch(r"\s*,\s*(#.*)?", around(last, last.node, last.node)[1]):
        indent, end = line[: len(line) - len(line.lstrip())], after(last, end_of(last.node), rb".*")
        return put(last, end, end, "".join(f"\n{indent}{item}," for item in items))
    return put(last, end_of(last.node), end_of(last.node), "".join(f", {item}" for item in items))
