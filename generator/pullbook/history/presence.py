"""Which branches and releases have each change, and the events that made it so."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from pullbook.history.graph import Graph
from pullbook.history.occurrences import Change, Occurrence, Tip
from pullbook.history.relations import Relations
from pullbook.model import Event


class _Act(NamedTuple):
    occurrence: Occurrence
    brings: bool  # otherwise it takes the change away


class PresenceFinder:
    def __init__(
        self,
        graph: Graph,
        occurrences: Sequence[Occurrence],
        relations: Relations,
        masks: Sequence[int],
        place: Callable[[Occurrence], Tip],
    ) -> None:
        self._graph = graph
        self._masks = masks
        self._place = place
        self._acts: dict[Change, list[_Act]] = defaultdict(list)
        for occurrence in occurrences:
            self._acts[occurrence.change].append(_Act(occurrence, brings=True))
            for change, relation in relations.of.get(occurrence, {}).items():
                if not relation.partial:
                    self._acts[change].append(_Act(occurrence, brings=relation.verb != "reverts"))
        # Along one chain, order is ancestry. The few changes reverted across chains need the graph itself.
        spanning = {
            act.occurrence.position for acts in self._acts.values() if _spans_chains(acts) for act in acts
        }
        self._bits = {position: bit for bit, position in enumerate(spanning)}
        self._descendants = graph.reach(list(self._bits))

    def mask_of(self, change: Change) -> int:
        """A tip has a change if it has some copy of it, and no revert that descends from that copy."""
        acts = self._acts[change]
        if len(acts) == 1:  # nearly every change lands once, and that is all
            return self._masks[change.landing.carrier]
        reverts = [act.occurrence for act in acts if not act.brings]
        present = 0
        for copy in (act.occurrence for act in acts if act.brings):
            standing = self._masks[copy.carrier]
            for revert in reverts:
                if self._precedes(copy, revert):
                    standing &= ~self._masks[revert.carrier]
            present |= standing
        return present

    def carriers_of(self, change: Change) -> list[Occurrence]:
        """Every occurrence that brings a change: its own, and its copies."""
        return [act.occurrence for act in self._acts[change] if act.brings]

    def events_of(self, change: Change) -> Iterator[Event]:
        """Each commit that gave some tip the change, or took it away."""
        acts = self._acts[change]
        ever_reverted = not all(act.brings for act in acts)
        for index, (occurrence, brings) in enumerate(acts):
            earlier = (acts[before] for before in range(index - 1, -1, -1))
            if ever_reverted:
                last = next((act for act in earlier if self._precedes(act.occurrence, occurrence)), None)
            else:
                last = next((act for act in earlier if act.occurrence.chain is occurrence.chain), None)
            had = last.brings if last else None
            if occurrence is change.landing:
                yield self.event("landed", occurrence, change)
            elif brings and not had:
                yield self.event("picked" if had is None else "restored", occurrence, change)
            elif had and not brings:
                yield self.event("reverted", occurrence, change)

    def event(
        self,
        what: Literal["landed", "picked", "reverted", "restored", "included"],
        occurrence: Occurrence,
        change: Change,
    ) -> Event:
        by = None if occurrence.change is change else occurrence.change.number
        commit = self._graph.commits[occurrence.position].id
        where = occurrence.chain.tip if what == "landed" else self._place(occurrence)
        return Event(what, self._graph.time_of(occurrence.position), commit, where.name, by)

    def _precedes(self, earlier: Occurrence, later: Occurrence) -> bool:
        if earlier.chain is later.chain:
            return earlier.position < later.position
        return bool(self._descendants[earlier.carrier] >> self._bits[later.position] & 1)


def _spans_chains(acts: Sequence[_Act]) -> bool:
    if len(acts) == 1 or all(act.brings for act in acts):
        return False
    return any(act.occurrence.chain is not acts[0].occurrence.chain for act in acts)
