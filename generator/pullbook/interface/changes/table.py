"""The changes between any two releases, worked out from the points at which each name's state changes."""

from bisect import bisect_left, bisect_right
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
_Named = Mapping[str, Mapping[Symbol, _States]]  # the names that have each spelling
_Step = tuple[int, InterfaceChange]  # a change from the release at some place to the next
_EVERY = -1  # the mask of all releases


def rows_of(timelines: Timelines, steps: Sequence[InterfaceReport]) -> tuple[TableRow, ...]:
    """The table's rows. `steps` compare each release with the next, and give commits and advice."""
    states = masks_of(timelines.states)
    made: defaultdict[tuple[str, str], list[_Step]] = defaultdict(list)
    for index, step in enumerate(steps):
        for change in step.changes:
            made[change.type, change.name].append((index, change))
    named: defaultdict[str, dict[Symbol, _States]] = defaultdict(dict)
    for key, own in states.items():
        named[key.qualified][key] = own
    cells: defaultdict[tuple[InterfaceChange, int], int] = defaultdict(int)
    for key, standings in masks_of(timelines.standings).items():
        for row, spared in _rows(key, standings, states[key]):
            same = [
                step for step in made[row.change.type, row.change.name] if _is_same(key, row.change, step[1])
            ]
            for part in _with_commits(row, same, spared, states[key], named):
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


def _rows(key: Symbol, standings: Mapping[Listed, int], states: _States) -> Iterator[tuple[TableRow, int]]:
    """Each row, with the releases that have the name and spare the old side any change like the row's."""
    present = sum(mask for state, mask in states.items() if state.is_present)
    for listed, listed_in in standings.items():
        for old, held_in in states.items():
            if old_in := listed_in & held_in:
                found: defaultdict[InterfaceChange, int] = defaultdict(int)
                for new, new_in in states.items():
                    for change in differences(Pair(key, listed, old, new)):
                        found[change] |= new_in
                alike: defaultdict[tuple[str, str], int] = defaultdict(int)
                for change, new_in in found.items():
                    alike[change.type, change.qualified] |= new_in
                for change, new_in in found.items():
                    yield TableRow(change, old_in, new_in), present & ~alike[change.type, change.qualified]


def _is_same(key: Symbol, change: InterfaceChange, other: InterfaceChange) -> bool:
    """Whether two changes of one type are to one thing, whose best-known name may differ between releases."""
    if change.qualified == other.qualified:
        return True
    is_detail = key.sort == "python" and change.type != "removed" and bool(key.path)
    return (
        is_detail and change.file == other.file and other.subject.endswith(change.subject[len(key.scope) :])
    )


def _with_commits(
    row: TableRow, made: Sequence[_Step], spared: int, own: _States, named: _Named
) -> Iterator[TableRow]:
    """Split a row by the steps that made its change, on the way from its old side to its new one."""
    if not made:
        yield row
        return
    for passed, old_in, new_in in _ways(row, made, spared):
        if not passed:
            yield TableRow(row.change, old_in, new_in)
            continue
        commits = tuple(dict.fromkeys(commit for place in passed for commit in made[place][1].commits))
        index, last = made[passed[-1]]
        for advice, olds, news in _lasting(last, index, own, named):
            if old_in & olds and new_in & news:
                change = replace(row.change, commits=commits, is_lost=last.is_lost, advice=advice)
                yield TableRow(change, old_in & olds, new_in & news)


def _ways(row: TableRow, made: Sequence[_Step], spared: int) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """The places in `made` of the steps that count for some of a row's upgrades, with those upgrades' masks.

    A step is undone if a later release is `spared`, as when each stable branch takes the same fix and the
    next starts without it. So only the last round of steps counts, or of what was lost only the first.
    """
    indexes = [index for index, _ in made]
    rounds = [(spared & (2 << index) - 1).bit_length() for index in indexes]
    gained, lost = ([at for at, (_, c) in enumerate(made) if c.is_lost == side] for side in (False, True))

    def counted(start: int, end: int) -> list[int]:
        if passed := gained[bisect_left(gained, start) : bisect_left(gained, end)]:
            return passed[bisect_left(passed, rounds[passed[-1]], key=rounds.__getitem__) :]
        passed = lost[bisect_left(lost, start) : bisect_left(lost, end)]
        return passed and passed[: bisect_right(passed, rounds[passed[0]], key=rounds.__getitem__)]

    ends = [(bisect_left(indexes, first), new_in) for first, _, new_in in _runs(row.new_in)]
    ways: defaultdict[tuple[tuple[int, ...], int], int] = defaultdict(int)
    for _, last, old_in in _runs(row.old_in):
        start, news = bisect_left(indexes, last), defaultdict[tuple[int, ...], int](int)
        for end, new_in in ends:
            news[tuple(counted(start, end))] |= new_in
        for way in news.items():
            ways[way] |= old_in
    return ((passed, old_in, new_in) for (passed, new_in), old_in in ways.items())


def _lasting(
    change: InterfaceChange, index: int, own: _States, named: _Named
) -> Iterator[tuple[Advice, int, int]]:
    """What holds of one step's advice for longer spans, with the masks of their old and their new sides.

    Signatures and a proof hold while both sides stay as they were. Nothing holds once the new name is gone.
    """
    advice, name = change.advice, change.advice.new_name
    successor, present = own, _EVERY
    if name and not name.is_outside:
        qualified, _, parameter = name.qualified.removesuffix(")").partition("(")
        successor = _meant(named.get(qualified, {}), name.module)
        masks = (mask for state, mask in successor.items() if holds(state, parameter))
        present = sum(masks) | 2 << index
    loose = advice._replace(new_name=name and name._replace(proof=None), signatures=None)
    olds = _EVERY if loose == advice else _alike(own, index)
    news = present if loose == advice else _alike(successor, index + 1) & present
    yield from ((advice, olds, news), (loose, ~olds, news), (loose, _EVERY, present & ~news))
    yield NO_ADVICE, _EVERY, ~present


def _meant(spelt_alike: Mapping[Symbol, _States], module: str | None) -> _States:
    """The states of a new name. `pkg.f` may be both a function of `pkg` and a module."""
    key = max(spelt_alike, key=lambda k: (k.scope == module, bool(k.path), not k.home, repr(k)), default=None)
    return spelt_alike[key] if key else {}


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
