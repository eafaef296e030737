"""What each arrival does to other changes: brings them to its line, or takes them away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.history.arrivals import Arrival, Change
from pullbook.history.claims import (
    Claim,
    Verb,
    announces_backport,
    claims_of,
    claims_of_branch,
    quoted_subjects,
    stance_of,
)
from pullbook.history.graph import Graph
from pullbook.history.messages import Message, parse_message
from pullbook.history.targets import Target, Targets


class Effect(NamedTuple):
    verb: Verb
    how: str  # how the other change was named, to finish "its message ..."
    certain: bool = True
    partial: bool = False  # only some of the other change, so it is linked and otherwise left as it was
    implied: bool = False  # a revert that is void because all that it undid is back


@dataclass(slots=True)
class Effects:
    of: dict[Arrival, dict[Change, Effect]] = field(default_factory=dict)
    copies: set[Arrival] = field(default_factory=set)  # those that are nothing but picks of other changes


def trace_effects(graph: Graph, repo: str, arrivals: Sequence[Arrival], masks: Sequence[int]) -> Effects:
    tracer = _Tracer(graph, repo, Targets(graph, arrivals, masks))
    for arrival in arrivals:
        tracer.trace(arrival)
    return tracer.effects


class _Tracer:
    def __init__(self, graph: Graph, repo: str, targets: Targets) -> None:
        self.effects = Effects()
        self._graph = graph
        self._repo = repo
        self._targets = targets
        self._reverts: dict[Change, list[Arrival]] = defaultdict(list)
        # Which pieces of a merge have been picked or reverted so far, and by what, on one branch or line.
        self._gathered: dict[tuple[Arrival, Verb, str], dict[int, Arrival]] = defaultdict(dict)

    def trace(self, arrival: Arrival) -> None:
        """Arrivals must come in the graph's order, since one inherits the effects of what it names."""
        effects: dict[Change, Effect] = {}
        picks = set()
        for position in (*arrival.pieces, arrival.position):
            for verb, target in self._named_by(arrival, position):
                if target.arrival is arrival:
                    self._retract(effects, verb, target)
                elif target.arrival.change is not arrival.change:
                    whole = self._apply(effects, arrival, verb, target)
                    if whole and effects[target.arrival.change].verb == verb == "backports":
                        picks.add(position)
        if picks and (arrival.position in picks or picks.issuperset(arrival.pieces)):
            self.effects.copies.add(arrival)
        if effects or arrival.change in self._reverts:
            self._record(arrival, effects)

    def _record(self, arrival: Arrival, effects: dict[Change, Effect]) -> None:
        effects.pop(arrival.change, None)
        present = {arrival.change} | {c for c, e in effects.items() if e.verb != "reverts" and not e.partial}
        for change in (arrival.change, *effects):
            for revert in self._reverts.get(change, ())[-1:] if change in present else ():
                if self._undone_by(revert) <= present and self._follows(arrival, revert):
                    effects.setdefault(revert.change, Effect("reverts", "", implied=True))
        effects.pop(arrival.change, None)
        self.effects.of[arrival] = effects
        for change in self._undone_by(arrival):
            self._reverts[change].append(arrival)

    def _named_by(self, arrival: Arrival, position: int) -> Iterator[tuple[Verb, Target]]:
        own = position == arrival.position
        message = arrival.message if own else parse_message(self._graph.commits[position].message, self._repo)
        exact: set[Verb] = set()
        for claim in self._claims(arrival, message, own):
            # A quoted subject only describes the commit that the body names.
            if claim.title and claim.verb in exact:
                continue
            if (target := self._targets.resolve(claim, position)) and self._is_credible(
                claim, message, target
            ):
                if not claim.title:
                    exact.add(claim.verb)
                yield claim.verb, target._replace(partial=claim.partial or target.partial)
        may_be_plain_pick = "backports" not in exact and not (own and message.number)
        if may_be_plain_pick and (original := self._targets.original_of(position)):
            yield "backports", original

    def _claims(self, arrival: Arrival, message: Message, own: bool) -> list[Claim]:
        claims = claims_of(message.title if own else message.subject, message.body, self._repo)
        if message.head:
            claims = claims_of_branch(message.head) + claims
        if arrival.line.tip.series or (claims and announces_backport(message.title)):
            trailers = [Claim("backports", number=number) for number in message.quoted]
            claims = [*quoted_subjects(message.body), *trailers, *claims]
        return claims

    def _is_credible(self, claim: Claim, message: Message, target: Target) -> bool:
        """`Revert "Add a cache" (#7)` and "Add a cache" agree in their words, yet neither is a pick."""
        if claim.verb == "backports" and claim.loose:
            return stance_of(claim.title or message.title) == stance_of(target.arrival.message.title)
        return True

    def _apply(self, effects: dict[Change, Effect], arrival: Arrival, verb: Verb, target: Target) -> bool:
        """Add what naming `target` does. Return whether that concerned the whole of its change."""
        change = target.arrival.change
        if verb == "backports" and self._already_has(arrival, target):
            if change not in self._reverts:
                return False
            verb = "relands" if arrival.line is target.arrival.line else verb
        if verb == "relands" and stance_of(target.arrival.message.title) == "reverts":
            verb = "reverts"  # it names the revert, rather than the original
        if target.partial or not self._completes(arrival, verb, target):
            effects.setdefault(change, Effect(verb, target.how, certain=False, partial=True))
            return False
        effects[change] = Effect(verb, target.how, target.certain)
        for other, effect in self.effects.of.get(target.arrival, {}).items():
            if not effect.partial and not effect.implied:
                certain = target.certain and effect.certain
                effects[other] = Effect(_combine(verb, effect.verb), target.how, certain)
        return True

    def _retract(self, effects: dict[Change, Effect], verb: Verb, target: Target) -> None:
        """Inside one pull request, a commit that reverts another cancels what that one did."""
        if verb != "backports" and target.position != target.arrival.position:
            for _, earlier in self._named_by(target.arrival, target.position):
                if earlier.arrival is not target.arrival:
                    for change in (earlier.arrival.change, *self.effects.of.get(earlier.arrival, ())):
                        effects.pop(change, None)

    def _completes(self, arrival: Arrival, verb: Verb, target: Target) -> bool:
        """A merge of several commits is picked, or reverted, once every one of them is."""
        whole = target.arrival
        if target.position == whole.position or len(whole.pieces) == 1:
            return True
        key = (whole, verb, arrival.line.tip.series or arrival.line.tip.name)
        self._gathered[key][target.position] = arrival
        if len(self._gathered[key]) < len(whole.pieces):
            return False
        contributors = self._gathered.pop(key).values()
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

    def _undone_by(self, arrival: Arrival) -> set[Change]:
        effects = self.effects.of[arrival].items()
        return {c for c, e in effects if e.verb == "reverts" and not e.partial and not e.implied}


def _combine(outer: Verb, inner: Verb) -> Verb:
    """What is done to a change when something that did `inner` to it has `outer` done to it."""
    if outer == "reverts":
        return "relands" if inner == "reverts" else "reverts"
    return "reverts" if inner == "reverts" else outer
