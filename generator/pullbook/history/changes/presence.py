"""Which branches and releases have each change, and the events that made it so."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

from pullbook.history.changes.occurrences import Change, Occurrence, place_of
from pullbook.history.changes.relations import Relations
from pullbook.history.changes.tips import Tip, Tips
from pullbook.history.git.graph import Graph
from pullbook.model import Event


class _Action(NamedTuple):
    occurrence: Occurrence
    brings: bool  # otherwise it takes the change away
    ties: bool = False  # from here on, the change comes and goes with the occurrence's own


class _Tie(NamedTuple):
    """What became of an occurrence that other changes are tied to."""

    mask: int  # the tips that have it
    last: Event | None  # the last time that it was reverted or restored


class PresenceFinder:
    """Works out which tips have a change, from its copies and its reverts."""

    def __init__(
        self,
        graph: Graph,
        occurrences: Sequence[Occurrence],
        relations: Relations,
        dropped: Mapping[Occurrence, Sequence[int]],
        masks: Sequence[int],
        tips: Tips,
    ) -> None:
        self._graph = graph
        self._masks = masks
        self._dropped = dropped
        self._tips = tips
        self._actions: dict[Change, list[_Action]] = defaultdict(list)
        for occurrence in occurrences:
            self._actions[occurrence.change].append(_Action(occurrence, brings=True))
            for change, relation in relations.of.get(occurrence, {}).items():
                if not relation.partial:
                    self._actions[change].append(
                        _Action(occurrence, brings=relation.verb != "reverts", ties=relation.ties)
                    )
        self._reverts = {a.occurrence for actions in self._actions.values() for a in actions if not a.brings}
        # Along one chain, order is ancestry. The few changes reverted across chains need the graph itself.
        spanning = {
            action.occurrence.position
            for actions in self._actions.values()
            if _spans_chains(actions)
            for action in actions
        }
        self._bits = {position: bit for bit, position in enumerate(spanning)}
        self._descendants = graph.reach(list(self._bits))
        # Newest first, since each may itself be tied to a later one.
        self._ties: dict[Occurrence, _Tie] = {}
        for occurrence in reversed(occurrences):
            if any(relation.ties for relation in relations.of.get(occurrence, {}).values()):
                self._ties[occurrence] = self._tie_to(occurrence)

    def mask_of(self, change: Change) -> int:
        """The tips that have some copy of a change, and no revert that descends from that copy."""
        actions = self._actions[change]
        if len(actions) == 1:  # nearly every change lands once, and that is all
            return self.reach(change.landing)
        reverts = [action.occurrence for action in actions if not action.brings]
        present = 0
        for copy, _, ties in (action for action in actions if action.brings):
            tie = self._ties.get(copy) if ties else None
            standing = tie.mask if tie else self.reach(copy)
            for revert in reverts:
                if self._precedes(copy, revert):
                    standing &= ~self.reach(revert)
            present |= standing
        return present

    def reach(self, occurrence: Occurrence) -> int:
        """The tips that descend from an occurrence, and from no merge that dropped it."""
        if merges := self._dropped.get(occurrence):
            return self._masks[occurrence.carrier] & ~reduce(or_, map(self._masks.__getitem__, merges))
        return self._masks[occurrence.carrier]

    def last_revert(self, change: Change, tip: Tip) -> int | None:
        """The last commit in a tip that reverted a change, unless that change is a revert itself."""
        if change.landing in self._reverts:
            return None
        reverts = (action.occurrence for action in self._actions[change] if not action.brings)
        return max((each.position for each in reverts if self.reach(each) >> tip.bit & 1), default=None)

    def carriers_of(self, change: Change) -> list[Occurrence]:
        """Every occurrence that brings a change: its own, and its copies."""
        return [action.occurrence for action in self._actions[change] if action.brings]

    def events_of(self, change: Change) -> Iterator[Event]:
        """Each commit that gave some tip the change, or took it away."""
        actions = self._actions[change]
        ever_reverted = not all(action.brings for action in actions)
        for index, (occurrence, brings, ties) in enumerate(actions):
            earlier = (actions[before] for before in range(index - 1, -1, -1))
            if ever_reverted:
                last = next(
                    (action for action in earlier if self._precedes(action.occurrence, occurrence)), None
                )
            else:
                last = next(
                    (action for action in earlier if action.occurrence.chain is occurrence.chain), None
                )
            had = last.brings if last else None
            if occurrence is change.landing:
                yield self.event("landed", occurrence, change)
                yield from self._drops(occurrence)
            elif brings and not had:
                yield self.event("picked" if had is None else "restored", occurrence, change)
            elif had and not brings:
                yield self.event("reverted", occurrence, change)
            if ties and (tie := self._ties.get(occurrence)) and tie.last:
                yield self.event("tied", occurrence, change)
                yield tie.last

    def event(
        self,
        what: Literal["landed", "picked", "reverted", "restored", "included", "tied"],
        occurrence: Occurrence,
        change: Change,
    ) -> Event:
        """Say when and where an occurrence did something to a change."""
        by = None if occurrence.change is change else occurrence.change.number
        commit = self._graph.commits[occurrence.position].id
        where = self.home(occurrence) if what == "landed" else self.place(occurrence)
        return Event(what, self._graph.time_of(occurrence.position), commit, where.name, by)

    def place(self, occurrence: Occurrence) -> Tip:
        """The branch or release where an occurrence was made."""
        return place_of(occurrence, self._masks, self._tips.releases)

    def home(self, landing: Occurrence) -> Tip:
        """Where a change landed. That is not on a branch that dropped it, if a release had it before."""
        return self.place(landing) if landing in self._dropped else landing.chain.tip

    def _drops(self, occurrence: Occurrence) -> Iterator[Event]:
        for merge in self._dropped.get(occurrence, ()):
            where = next(
                t for t in (*self._tips.branches, *self._tips.every) if self._masks[merge] >> t.bit & 1
            )
            yield Event("dropped", self._graph.time_of(merge), self._graph.commits[merge].id, where.name)

    def _tie_to(self, occurrence: Occurrence) -> _Tie:
        mask = self.mask_of(occurrence.change)
        if occurrence is not occurrence.change.landing:  # a pick speaks only for the tips that reach it
            return _Tie(mask & self._masks[occurrence.carrier], None)
        turns = [
            event for event in self.events_of(occurrence.change) if event.what in ("reverted", "restored")
        ]
        return _Tie(mask, turns[-1] if turns else None)

    def _precedes(self, earlier: Occurrence, later: Occurrence) -> bool:
        if earlier.chain is later.chain:
            return earlier.position < later.position
        return bool(self._descendants[earlier.carrier] >> self._bits[later.position] & 1)


def _spans_chains(actions: Sequence[_Action]) -> bool:
    if len(actions) == 1 or all(action.brings for action in actions):
        return False
    return any(action.occurrence.chain is not actions[0].occurrence.chain for action in actions)
