"""The changes between any two releases, worked out from the points at which each name's state changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pullbook.interface.changes.find import holds
from pullbook.interface.changes.timelines import Timelines, masks_of
from pullbook.model.advice import NO_ADVICE, Advice
from pullbook.model.interface import InterfaceChange, InterfaceReport, TableRow
from pullbook.model.symbols import Listed, Symbol, SymbolState
from pullbook.rules import differences
from pullbook.rules.rule import Pair

_States = Mapping[SymbolState, int]  # each that a name has, with the mask of its releases
_EVERY = -1  # the mask of all releases


def rows_of(timelines: Timelines, steps: Sequence[InterfaceReport]) -> tuple[TableRow, ...]:
    """The table's rows. `steps` compare each release with the next, and give commits and advice."""
    states = masks_of(timelines.states)
    made: defaultdict[tuple[str, str], list[tuple[int, InterfaceChange]]] = defaultdict(list)
    for index, step in enumerate(steps):
        for change in step.changes:
            made[change.type, change.name].append((index, change))
    named = {key.qualified: own for key, own in states.items()}
    cells: defaultdict[tuple[InterfaceChange, int], int] = defaultdict(int)
    for key, standings in masks_of(timelines.standings).items():
        for row in _rows(key, standings, states[key]):
            same = [
                step for step in made[row.change.type, row.change.name] if _is_same(key, row.change, step[1])
            ]
            for part in _with_commits(row, same, states[key], named):
                cells[part.change, part.new_in] |= part.old_in
    rows = (TableRow(change, old_in, new_in) for (change, new_in), old_in in cells.items())
    return tuple(sorted(rows, key=lambda row: (order(row.change), row.old_in, row.new_in)))


def order(change: InterfaceChange) -> tuple[bool | str, ...]:
    """A key that sorts the changes to what the user uses first, then public ones, and then certain ones."""
    return (
        not change.is_used,
        not change.public,
        not change.certain,
        change.qualified,
        change.type,
        change.file,
        change.old or "",
        change.new or "",
    )


def _rows(
    key: Symbol, standings: Mapping[Listed, int], states: Mapping[SymbolState, int]
) -> Iterator[TableRow]:
    for listed, listed_in in standings.items():
        for old, held_in in states.items():
            if old_in := listed_in & held_in:
                found: defaultdict[InterfaceChange, int] = defaultdict(int)
                for new, new_in in states.items():
                    for change in differences(Pair(key, listed, old, new)):
                        found[change] |= new_in
                yield from (TableRow(change, old_in, new_in) for change, new_in in found.items())


def _is_same(key: Symbol, change: InterfaceChange, other: InterfaceChange) -> bool:
    """Whether two changes of one type are to one thing, whose best-known name may differ between releases."""
    if change.qualified == other.qualified:
        return True
    is_detail = key.sort == "python" and change.type != "removed" and bool(key.path)
    return (
        is_detail and change.file == other.file and other.subject.endswith(change.subject[len(key.scope) :])
    )


def _with_commits(
    row: TableRow, made: Sequence[tuple[int, InterfaceChange]], own: _States, named: Mapping[str, _States]
) -> Iterator[TableRow]:
    """Split a row by the steps that lie on the way from its old side to its new one."""
    if not made:
        yield row
        return
    for _, old_last, old_in in _runs(row.old_in):
        parts: defaultdict[tuple[InterfaceChange, int], int] = defaultdict(int)
        for new_first, _, new_in in _runs(row.new_in):
            passed = [(index, change) for index, change in made if old_last <= index < new_first]
            passed = [(index, change) for index, change in passed if not change.is_lost] or passed
            if not passed:
                parts[row.change, old_in] |= new_in
                continue
            commits = tuple(dict.fromkeys(commit for _, step in passed for commit in step.commits))
            index, last = passed[-1]
            for advice, olds, news in _lasting(last, index, own, named):
                change = replace(row.change, commits=commits, is_lost=last.is_lost, advice=advice)
                parts[change, old_in & olds] |= new_in & news
        yield from (TableRow(change, olds, news) for (change, olds), news in parts.items() if olds and news)


def _lasting(
    change: InterfaceChange, index: int, own: _States, named: Mapping[str, _States]
) -> Iterator[tuple[Advice, int, int]]:
    """What holds of one step's advice for longer spans, with the masks of their old and their new sides.

    Signatures and a proof hold while both sides stay as they were. Nothing holds once the new name is gone.
    """
    advice, name = change.advice, change.advice.new_name
    successor, present = own, _EVERY
    if name and not name.is_outside:
        qualified, _, parameter = name.qualified.removesuffix(")").partition("(")
        successor = named.get(qualified, {})
        masks = (mask for state, mask in successor.items() if holds(state, parameter))
        present = sum(masks) | 2 << index
    loose = advice._replace(new_name=name and name._replace(proof=None), signatures=None)
    olds = _EVERY if loose == advice else _alike(own, index)
    news = present if loose == advice else _alike(successor, index + 1) & present
    yield from ((advice, olds, news), (loose, ~olds, news), (loose, _EVERY, present & ~news))
    yield NO_ADVICE, _EVERY, ~present


def _alike(states: _States, place: int) -> int:
    """The releases in which a name is the same kind of thing, and takes the same, as in one of them."""
    shapes = [(state.kind, state.parameters) for state, mask in states.items() if mask >> place & 1]
    return (
        sum(mask for state, mask in states.items() if (state.kind, state.parameters) in shapes) | 1 << place
    )


def _runs(mask: int) -> Iterator[tuple[int, int, int]]:
    """Each run of set bits: its first, its last, and its own mask."""
    while mask:
        lowest = mask & -mask
        run = mask & ~(mask + lowest)
        yield lowest.bit_length() - 1, run.bit_length() - 1, run
        mask ^= run
