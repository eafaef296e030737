"""Which branches and releases have each change, and the events that made it so."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from pullbook.history.arrivals import Arrival, Change, Tip
from pullbook.history.effects import Effects
from pullbook.history.graph import Graph
from pullbook.model import Event


class Fate(NamedTuple):
    present: int  # a mask of the tips that have the change
    events: tuple[Event, ...]


class _Act(NamedTuple):
    arrival: Arrival
    brings: bool  # otherwise it takes the change away


class Fates:
    def __init__(
        self,
        graph: Graph,
        arrivals: Sequence[Arrival],
        effects: Effects,
        masks: Sequence[int],
        place: Callable[[Arrival], Tip],
    ) -> None:
        self._graph = graph
        self._masks = masks
        self._place = place
        self._acts: dict[Change, list[_Act]] = defaultdict(list)
        for arrival in arrivals:
            self._acts[arrival.change].append(_Act(arrival, brings=True))
            for change, effect in effects.of.get(arrival, {}).items():
                if not effect.partial:
                    self._acts[change].append(_Act(arrival, brings=effect.verb != "reverts"))
        # Along one line, order is ancestry. The few changes reverted across lines need the graph itself.
        tangled = {act.arrival.position for acts in self._acts.values() if _is_tangled(acts) for act in acts}
        self._bits = {position: bit for bit, position in enumerate(tangled)}
        self._descendants = graph.reach(list(self._bits))

    def of(self, change: Change) -> Fate:
        """A tip has a change if it has some copy of it, and no revert that descends from that copy."""
        acts = self._acts[change]
        if len(acts) == 1:  # nearly every change lands once, and that is all
            return Fate(self._masks[change.home.carrier], (self._event("landed", change.home, change),))
        reverts = [act.arrival for act in acts if not act.brings]
        present = 0
        for copy in (act.arrival for act in acts if act.brings):
            standing = self._masks[copy.carrier]
            for revert in reverts:
                if self._precedes(copy, revert):
                    standing &= ~self._masks[revert.carrier]
            present |= standing
        return Fate(present, tuple(self._events(change, acts, bool(reverts))))

    def _events(self, change: Change, acts: Sequence[_Act], ever_reverted: bool) -> Iterator[Event]:
        for index, (arrival, brings) in enumerate(acts):
            earlier = (acts[before] for before in range(index - 1, -1, -1))
            if ever_reverted:
                last = next((act for act in earlier if self._precedes(act.arrival, arrival)), None)
            else:
                last = next((act for act in earlier if act.arrival.line is arrival.line), None)
            had = last.brings if last else None
            if arrival is change.home:
                yield self._event("landed", arrival, change)
            elif brings and not had:
                yield self._event("picked" if had is None else "restored", arrival, change)
            elif had and not brings:
                yield self._event("reverted", arrival, change)

    def _event(
        self, what: Literal["landed", "picked", "reverted", "restored"], arrival: Arrival, change: Change
    ) -> Event:
        by = None if arrival.change is change else arrival.change.number
        commit = self._graph.commits[arrival.position].id
        where = arrival.line.tip if what == "landed" else self._place(arrival)
        return Event(what, self._graph.time_of(arrival.position), commit, where.name, by)

    def _precedes(self, earlier: Arrival, later: Arrival) -> bool:
        if earlier.line is later.line:
            return earlier.position < later.position
        return bool(self._descendants[earlier.carrier] >> self._bits[later.position] & 1)


def _is_tangled(acts: Sequence[_Act]) -> bool:
    if len(acts) == 1 or all(act.brings for act in acts):
        return False
    return any(act.arrival.line is not acts[0].arrival.line for act in acts)
