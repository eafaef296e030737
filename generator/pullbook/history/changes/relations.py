"""What each occurrence does to other changes: brings them to its chain, or takes them away."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.history.changes.evidence import Evidence
from pullbook.history.changes.occurrences import Change, Occurrence
from pullbook.history.wording.resolve import Match
from pullbook.history.wording.statements import Verb

# In a run of reverts of reverts, each would otherwise be related to every one before it.
LONGEST_RUN = 8


class Relation(NamedTuple):
    """What an occurrence does to one other change."""

    verb: Verb
    how: str  # how the other change was named, to finish "Commit 1a2b3c4 on main ..."
    certain: bool = True
    partial: bool = False  # only some of the other change, so it is linked and otherwise left as it was
    implied: bool = False  # the other change is a revert, and all that it undid is back
    steps: int = 1  # how many commits, each naming the one before, lead to the other change

    @property
    def ties(self) -> bool:
        """Whether the other change comes and goes with this one from here on, and is related no further."""
        return self.verb == "relands" and self.steps >= LONGEST_RUN and not self.partial


@dataclass(slots=True)
class Relations:
    """The relations of every occurrence in a history."""

    owners: Mapping[int, Occurrence]  # of each commit
    of: dict[Occurrence, dict[Change, Relation]] = field(default_factory=dict)
    copied: dict[int, set[int]] = field(default_factory=dict)  # for each commit that is a copy, of which


def trace_relations(occurrences: Sequence[Occurrence], evidence: Evidence) -> Relations:
    """Work out what every occurrence reverts, re-lands or backports."""
    tracer = _Tracer(evidence)
    for occurrence in occurrences:
        tracer.trace(occurrence)
    return tracer.relations


class _Tracer:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, index = evidence, evidence.commits
        self.relations = Relations(index.owners)
        self._index = index
        self._of_piece: dict[int, dict[Change, Relation]] = {}
        self._last_revert: dict[Change, Occurrence] = {}
        self._relands: dict[Occurrence, list[Match[int]]] = defaultdict(list)  # as their lines show
        # Which pieces of a merge have been picked or reverted so far, and by what.
        self._gathered: dict[tuple[Occurrence, Verb], list[tuple[int, Occurrence]]] = defaultdict(list)

    def trace(self, occurrence: Occurrence) -> None:
        """Occurrences must come in the graph's order, since one inherits the relations of what it names."""
        relations: dict[Change, Relation] = {}
        for position in (*occurrence.pieces, occurrence.position):
            for match in self._evidence.matches(occurrence, position):
                verb, other = match.verb, self._index.owners[match.target]
                if other is occurrence and verb != "backports":
                    # Inside one pull request, a commit that reverts another cancels what that one did.
                    for change in self._of_piece.get(match.target, ()):
                        relations.pop(change, None)
                elif done := self._relations_of_naming(occurrence, match):
                    _add(relations, done)
                    if position != occurrence.position:
                        _add(self._of_piece.setdefault(position, {}), done)
                    if done[other.change].verb == "backports" and not match.partial:
                        self.relations.copied.setdefault(position, set()).add(match.target)
        for match in self._relands.pop(occurrence, ()):
            change = self._index.owners[match.target].change
            if change not in relations or relations[change].partial:
                relations[change] = Relation("relands", match.how)
        if relations or occurrence.change in self._last_revert:
            self._record(occurrence, relations)

    def _relations_of_naming(self, occurrence: Occurrence, match: Match[int]) -> dict[Change, Relation]:
        verb, other = match.verb, self._index.owners[match.target]
        change = other.change
        theirs = self.relations.of.get(other, {})
        if change is occurrence.change or (verb == "backports" and occurrence.change in theirs):
            return {}  # two commits cannot each be a copy of the other
        if verb == "backports" and self._already_has(occurrence, other):
            if change not in self._last_revert:
                return {}
            verb = "relands" if occurrence.chain is other.chain else verb
        only_part = {change: Relation(verb, match.how, certain=False, partial=True)}
        if match.partial:
            return only_part
        if self._completes(occurrence, verb, match):
            inherited = _inherit({c: r for c, r in theirs.items() if not r.ties}, verb, match)
            return inherited | {change: Relation(verb, match.how, match.certain)}
        return _inherit(self._of_piece.get(match.target, {}), verb, match) | only_part

    def _record(self, occurrence: Occurrence, relations: dict[Change, Relation]) -> None:
        brought = [
            occurrence.change,
            *(c for c, e in relations.items() if e.verb != "reverts" and not e.partial),
        ]
        for change in brought:
            revert = self._last_revert.get(change)
            if (
                revert
                and self._follows(occurrence, revert)
                and set(self._undone_by(revert)).issubset(brought)
            ):
                relations.setdefault(revert.change, Relation("reverts", "", implied=True))
        relations.pop(occurrence.change, None)
        self.relations.of[occurrence] = relations
        for change in self._undone_by(occurrence):
            self._last_revert[change] = occurrence
            is_revert = change.landing in self.relations.of and self._undone_by(change.landing)
            if not is_revert and (found := self._evidence.relanding(change.landing, occurrence)):
                self._relands[found[0]].append(found[1])

    def _completes(self, occurrence: Occurrence, verb: Verb, match: Match[int]) -> bool:
        """A merge of several commits is picked, or reverted, once every one of them is."""
        whole = self._index.owners[match.target]
        if match.target == whole.position or len(whole.pieces) == 1:
            return True
        gathered = self._gathered[whole, verb]
        gathered.append((match.target, occurrence))
        here = [(piece, by) for piece, by in gathered if by is occurrence or self._follows(occurrence, by)]
        if len({piece for piece, _ in here}) < len(whole.pieces):
            return False
        gathered[:] = [pair for pair in gathered if pair not in here]
        return True

    def _already_has(self, occurrence: Occurrence, other: Occurrence) -> bool:
        # Branches merge into one another, so there only the chain itself is proof.
        if occurrence.chain.tip.line is None:
            return occurrence.chain is other.chain
        return self._follows(occurrence, other)

    def _follows(self, later: Occurrence, earlier: Occurrence) -> bool:
        return self._index.may_precede(earlier.carrier, later.position)

    def _undone_by(self, occurrence: Occurrence) -> list[Change]:
        relations = self.relations.of[occurrence].items()
        return [c for c, e in relations if e.verb == "reverts" and not e.partial and not e.implied]


def _add(relations: dict[Change, Relation], more: Mapping[Change, Relation]) -> None:
    """The later of two relations stands, unless it is only partial or says the same again."""
    for change, relation in more.items():
        earlier = relations.get(change)
        if not earlier or (not relation.partial and (earlier.verb != relation.verb or not earlier.certain)):
            relations[change] = relation


def _inherit(relations: Mapping[Change, Relation], verb: Verb, match: Match[int]) -> dict[Change, Relation]:
    """To copy a commit is to repeat its relations, and to revert it is to turn them round."""
    inherited = {}
    for change, relation in relations.items():
        if not relation.partial and not relation.implied:
            after_revert: Verb = "relands" if verb == "reverts" else "reverts"
            result = after_revert if relation.verb == "reverts" else verb
            certain = match.certain and relation.certain
            inherited[change] = Relation(result, match.how, certain, steps=relation.steps + 1)
    return inherited
