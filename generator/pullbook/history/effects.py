"""What each arrival does to other changes: brings them to its line, or takes them away."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.history.arrivals import Arrival, Change
from pullbook.history.claims import Verb, stance_of
from pullbook.history.graph import Graph
from pullbook.history.targets import Target, Targets


class Effect(NamedTuple):
    verb: Verb
    how: str  # how the other change was named, to finish "Commit 1a2b3c4 on main ..."
    certain: bool = True
    partial: bool = False  # only some of the other change, so it is linked and otherwise left as it was
    implied: bool = False  # the other change is a revert, and all that it undid is back


@dataclass(slots=True)
class Effects:
    of: dict[Arrival, dict[Change, Effect]] = field(default_factory=dict)
    copies: set[Arrival] = field(default_factory=set)  # those that are nothing but picks of other changes
    sources: dict[Arrival, list[Target]] = field(default_factory=dict)  # for those that copy whole commits


def trace_effects(graph: Graph, repo: str, arrivals: Sequence[Arrival], masks: Sequence[int]) -> Effects:
    tracer = _Tracer(Targets(graph, repo, arrivals, masks))
    for arrival in arrivals:
        tracer.trace(arrival)
    return tracer.effects


class _Tracer:
    def __init__(self, targets: Targets) -> None:
        self.effects = Effects()
        self._targets = targets
        self._of_piece: dict[int, dict[Change, Effect]] = {}
        self._last_revert: dict[Change, Arrival] = {}
        # Which pieces of a merge have been picked or reverted so far, and by what.
        self._gathered: dict[tuple[Arrival, Verb], list[tuple[int, Arrival]]] = defaultdict(list)

    def trace(self, arrival: Arrival) -> None:
        """Arrivals must come in the graph's order, since one inherits the effects of what it names."""
        effects: dict[Change, Effect] = {}
        picks = set()
        sources: dict[int, Target] = {}
        for position in (*arrival.pieces, arrival.position):
            for verb, target in self._targets.named_by(arrival, position):
                if target.arrival is arrival and verb != "backports":
                    # Inside one pull request, a commit that reverts another cancels what that one did.
                    for change in self._of_piece.get(target.position, ()):
                        effects.pop(change, None)
                elif done := self._effects_of_naming(arrival, verb, target):
                    _add(effects, done)
                    if position != arrival.position:
                        _add(self._of_piece.setdefault(position, {}), done)
                    if _is_whole_pick(done[target.arrival.change]):
                        picks.add(position)
                    if verb == "backports" and target.certain and not target.partial:
                        sources[position] = target
        self._note_copy(arrival, picks, sources)
        if effects or arrival.change in self._last_revert:
            self._record(arrival, effects)

    def _note_copy(self, arrival: Arrival, picks: set[int], sources: Mapping[int, Target]) -> None:
        """`picks` are its commits that complete a change's backport, and `sources` all that copy a commit."""
        if sources and (arrival.position in sources or sources.keys() >= set(arrival.pieces)):
            self.effects.sources[arrival] = list(sources.values())
        if picks and (arrival.position in picks or (picks | sources.keys()).issuperset(arrival.pieces)):
            self.effects.copies.add(arrival)

    def _effects_of_naming(self, arrival: Arrival, verb: Verb, target: Target) -> dict[Change, Effect]:
        change = target.arrival.change
        theirs = self.effects.of.get(target.arrival, {})
        if change is arrival.change or (verb == "backports" and arrival.change in theirs):
            return {}  # two commits cannot each be a copy of the other
        if verb == "backports" and self._already_has(arrival, target):
            if change not in self._last_revert:
                return {}
            verb = "relands" if arrival.line is target.arrival.line else verb
        elif verb == "relands" and stance_of(target.arrival.message.title) == "reverts":
            verb = "reverts"  # it names the revert, rather than the original
        only_part = {change: Effect(verb, target.how, certain=False, partial=True)}
        if target.partial:
            return only_part
        if self._completes(arrival, verb, target):
            inherited = _inherit(theirs, verb, target)
            return inherited | {change: Effect(verb, target.how, target.certain)}
        return _inherit(self._of_piece.get(target.position, {}), verb, target) | only_part

    def _record(self, arrival: Arrival, effects: dict[Change, Effect]) -> None:
        brought = [arrival.change, *(c for c, e in effects.items() if e.verb != "reverts" and not e.partial)]
        for change in brought:
            revert = self._last_revert.get(change)
            if revert and self._follows(arrival, revert) and set(self._undone_by(revert)).issubset(brought):
                effects.setdefault(revert.change, Effect("reverts", "", implied=True))
        effects.pop(arrival.change, None)
        self.effects.of[arrival] = effects
        self._last_revert.update(dict.fromkeys(self._undone_by(arrival), arrival))

    def _completes(self, arrival: Arrival, verb: Verb, target: Target) -> bool:
        """A merge of several commits is picked, or reverted, once every one of them is."""
        whole = target.arrival
        if target.position == whole.position or len(whole.pieces) == 1:
            return True
        gathered = self._gathered[whole, verb]
        gathered.append((target.position, arrival))
        here = [(piece, by) for piece, by in gathered if by is arrival or self._follows(arrival, by)]
        if len({piece for piece, _ in here}) < len(whole.pieces):
            return False
        gathered[:] = [pair for pair in gathered if pair not in here]
        contributors = [by for _, by in here]
        if verb == "backports":
            self.effects.copies.update(other for other in contributors if not other.pieces)
        return True

    def _already_has(self, arrival: Arrival, target: Target) -> bool:
        # Branches merge into one another, so there only the line itself is proof.
        if arrival.line.tip.series is None:
            return arrival.line is target.arrival.line
        return self._follows(arrival, target.arrival)

    def _follows(self, later: Arrival, earlier: Arrival) -> bool:
        return self._targets.may_precede(earlier.carrier, later.position)

    def _undone_by(self, arrival: Arrival) -> list[Change]:
        effects = self.effects.of[arrival].items()
        return [c for c, e in effects if e.verb == "reverts" and not e.partial and not e.implied]


def _add(effects: dict[Change, Effect], more: Mapping[Change, Effect]) -> None:
    """The later of two effects stands, unless it is only partial or says the same again."""
    for change, effect in more.items():
        earlier = effects.get(change)
        if not earlier or (not effect.partial and (earlier.verb != effect.verb or not earlier.certain)):
            effects[change] = effect


def _is_whole_pick(effect: Effect) -> bool:
    return effect.verb == "backports" and not effect.partial


def _inherit(effects: Mapping[Change, Effect], verb: Verb, target: Target) -> dict[Change, Effect]:
    """To copy a commit is to repeat its effects, and to revert it is to turn them round."""
    inherited = {}
    for change, effect in effects.items():
        if not effect.partial and not effect.implied:
            after_revert: Verb = "relands" if verb == "reverts" else "reverts"
            result = after_revert if effect.verb == "reverts" else verb
            inherited[change] = Effect(result, target.how, target.certain and effect.certain)
    return inherited
