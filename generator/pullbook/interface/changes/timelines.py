"""How each name stands in each of a run of releases, kept as what changes from one to the next."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from operator import eq
from typing import NamedTuple, TypeVar

from pullbook.interface.changes.tracker import Tracker
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Listed, Symbol, SymbolState
from pullbook.progress import Progress

Value = TypeVar("Value")


class Timelines(NamedTuple):
    """For each commit, what differs from the one before it. The first has every name's state."""

    commits: tuple[str, ...] = ()
    standings: Sequence[Mapping[Symbol, Listed | None]] = ()
    states: Sequence[Mapping[Symbol, SymbolState]] = ()

    def listing(self, index: int) -> dict[Symbol, Listed]:
        """The names that one of the commits offers."""
        standings: dict[Symbol, Listed | None] = {}
        for changes in self.standings[: index + 1]:
            standings |= changes
        return {key: listed for key, listed in standings.items() if listed}

    def altered(self, old: str, new: str) -> set[Symbol]:
        """The names whose states may differ between two of the commits."""
        first, last = sorted(map(self.commits.index, (old, new)))
        return set[Symbol]().union(*self.states[first + 1 : last + 1])

    def along(self, commits: Sequence[str], snapshots: Sequence[Snapshot], progress: Progress) -> "Timelines":
        """The timelines of other commits. As far as they start alike, only new names are looked up."""
        shared = sum(takewhile(bool, map(eq, self.commits, commits)))
        standings, previous = list(self.standings[:shared]), self.listing(shared - 1)
        for snapshot in snapshots[shared:]:
            listing = snapshot.listing()
            differing = {key: listed for key, listed in listing.items() if previous.get(key) != listed}
            standings.append(differing | dict.fromkeys(previous.keys() - listing.keys()))
            previous = listing
            progress("Listing the names", len(standings), len(commits))
        known = self.states[0].keys() if shared else set()
        new = set(chain.from_iterable(standings[shared:])) - known
        states = []
        if shared:
            earlier = states_of(new, snapshots[:shared])
            states = [{**old, **more} for old, more in zip(self.states, earlier, strict=False)]
        current = {key: state for changes in states for key, state in changes.items()}
        for changes in states_of(new | known, snapshots[shared:]):
            states.append({key: state for key, state in changes.items() if current.get(key) != state})
            current |= changes
            progress("Looking up the names", len(states), len(commits))
        return Timelines(tuple(commits), standings, states)


def states_of(keys: Collection[Symbol], snapshots: Sequence[Snapshot]) -> Iterator[dict[Symbol, SymbolState]]:
    """What the first commit says of each name, and then what each says otherwise than the one before."""
    if snapshots:
        tracker = Tracker(snapshots[0])
        tracker.add(keys)
        yield tracker.states.copy()
        yield from map(tracker.go_to, snapshots[1:])


def masks_of(timeline: Sequence[Mapping[Symbol, Value | None]]) -> dict[Symbol, dict[Value, int]]:
    """Give each value that each name has, with the commits in which it has it."""
    found: defaultdict[Symbol, dict[Value, int]] = defaultdict(dict)
    ends: dict[Symbol, int] = {}
    for start in reversed(range(len(timeline))):
        for key, value in timeline[start].items():
            if value is not None:
                masks = found[key]
                masks[value] = masks.get(value, 0) | (1 << ends.get(key, len(timeline))) - (1 << start)
            ends[key] = start
    return found
