"""Divide the commits among the changes that brought them: pull requests, and commits with none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.history.changes.tips import Tip
from pullbook.history.git.graph import Graph
from pullbook.history.wording.messages import Message, may_have_number, parse_batch, parse_message
from pullbook.history.wording.statements import announced_verb
from pullbook.history.wording.titles import titles_agree

# The branches that pull requests land on, before a release's pull request brings them to the main one
_LONG_LIVED = re.compile(r"dev(?:el(?:op(?:ment)?)?)?|main|master|next|staging|(?:release|rel|rc)s?\b.*")


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """A run of first parents, so each of its commits descends from those before it."""

    tip: Tip  # the first one that reaches it
    merge: int | None = None  # the commit that merged it in; None for the tip's own first parents
    is_imported: bool = False  # from another repository, as by `git subtree`

    @property
    def direct(self) -> bool:
        """Whether these are the tip's own first parents."""
        return self.merge is None


@dataclass(slots=True, eq=False)
class Change:
    """A pull request, or a commit that landed without one."""

    number: int | None
    landing: "Occurrence" = field(init=False)  # where it landed; a release can have had it sooner


@dataclass(frozen=True, slots=True, eq=False)
class Occurrence:
    """One time that a change came onto a chain."""

    change: Change
    position: int
    carrier: int  # whatever has this commit has the change: for a merge, its second parent
    chain: Chain
    message: Message
    pieces: list[int]  # for a merge, the commits inside it
    merges: list[int]  # and the merges among those, which have no patch of their own


def place_of(occurrence: Occurrence, masks: Sequence[int], releases: Sequence[Tip]) -> Tip:
    """Where a pick or revert was made. A release's branch is still that release's once it is merged back."""
    if occurrence.chain.merge is not None:
        sooner = masks[occurrence.position] & ~masks[occurrence.chain.merge]
        return next((release for release in releases if sooner >> release.bit & 1), occurrence.chain.tip)
    return occurrence.chain.tip


class _Visit(NamedTuple):
    position: int
    chain: Chain
    inside: Occurrence | None


def find_occurrences(
    graph: Graph, repo: str, branches: Sequence[Tip], releases: Sequence[Tip], masks: Sequence[int]
) -> list[Occurrence]:
    """Find every occurrence of every change, in the graph's order."""
    walker = _Walker(graph, repo, masks)
    walker.walk(branches)
    for release in releases:
        walker.walk([release])
    return sorted(walker.occurrences, key=lambda occurrence: occurrence.position)


class _Walker:
    def __init__(self, graph: Graph, repo: str, masks: Sequence[int]) -> None:
        self.occurrences: list[Occurrence] = []
        self._graph = graph
        self._repo = repo
        self._masks = masks
        self._seen = bytearray(len(graph.commits))
        self._numbered: dict[int, Change] = {}
        self._imported: set[int] = set()

    def walk(self, tips: Sequence[Tip]) -> None:
        """Take the tips' own chains first, so that one merged into another is not taken for its contents."""
        own = [visit for tip in tips for visit in self._first_parents(tip.position, Chain(tip), None)]
        merges = [merged for visit in own if (merged := self._take(visit))]
        pending = [self._merged_by(merged) for merged in reversed(merges)]
        while pending:
            if (visit := next(pending[-1], None)) is None:
                pending.pop()
            elif merged := self._take(visit):
                pending.append(self._merged_by(merged))

    def _first_parents(self, start: int, chain: Chain, inside: Occurrence | None) -> list[_Visit]:
        """The first parents from `start` that no other chain has, oldest first."""
        visits = []
        positions = [start]
        while positions and not self._seen[positions[0]]:
            self._seen[positions[0]] = True
            visits.append(_Visit(positions[0], chain, inside))
            positions = self._graph.parents[positions[0]]
        return visits[::-1]

    def _merged_by(self, merged: Sequence[_Visit]) -> Iterator[_Visit]:
        """The commits that a merge brings. There is a visit to the merge for each parent after its first."""
        position = merged[0].position
        for parent, (_, outer, inside) in zip(self._graph.parents[position][1:], merged, strict=True):
            chain = Chain(outer.tip, position, outer.is_imported)
            visits = self._first_parents(parent, chain, inside)
            if visits and not outer.is_imported and self._is_import(position, visits[0].position):
                chain = Chain(outer.tip, position, is_imported=True)
                visits = [visit._replace(chain=chain) for visit in visits]
            if chain.is_imported:
                self._imported.update(visit.position for visit in visits)
            yield from visits

    def _is_import(self, merge: int, oldest: int) -> bool:
        """Whether a merged chain starts from nothing, or from what an earlier import brought."""
        if parents := self._graph.parents[oldest]:
            return parents[0] in self._imported
        # A project that starts afresh and merges its old history in keeps its own numbers.
        is_first_commits = self._graph.commits[merge].parents[0] == self._graph.commits[self._root(merge)].id
        return not is_first_commits or "git-subtree-" in self._graph.commits[merge].message

    def _root(self, position: int) -> int:
        while parents := self._graph.parents[position]:
            position = parents[0]
        return position

    def _take(self, visit: _Visit) -> list[_Visit]:
        """Account for one commit. For a merge, say which request each of its other parents is in."""
        text, parents = self._graph.commits[visit.position].message, self._graph.parents[visit.position]
        if visit.inside and len(parents) == 1 and not may_have_number(text):
            visit.inside.pieces.append(visit.position)
            return []
        if len(parents) > 1 and not visit.chain.is_imported and (batch := parse_batch(text)):
            return self._take_batch(visit, batch)
        message = parse_message(text, self._repo)
        if visit.chain.is_imported and not (message.stated and not message.is_request):
            title = message.title if message.is_request else message.subject
            message = message._replace(number=None, title=title, head=None, is_foreign=True)
        elif message.number and not self._owns_number(message, visit):
            message = message._replace(number=None, title=message.subject, is_request=False)
        if len(parents) < 2:
            if message.number or not visit.inside:
                self._add(visit, message, visit.position)
            else:
                visit.inside.pieces.append(visit.position)
        elif message.number or (message.is_request and not visit.inside):
            visit = visit._replace(inside=self._add(visit, message, parents[1]))
        elif not visit.inside and not message.subject.lower().startswith("merg"):
            self._add(visit, message, visit.position)  # such as "Release 1.2", which happens to be a merge
        elif visit.inside:
            visit.inside.merges.append(visit.position)
            if self._drops_a_release(visit.position):
                visit = visit._replace(inside=None)
        return [visit] * (len(parents) - 1)

    def _drops_a_release(self, merge: int) -> bool:
        """Whether it takes nothing from a side that was released without it, which is then no part of it."""
        first, second, *_ = self._graph.parents[merge]
        own, kept, other = (self._graph.commits[commit].tree for commit in (merge, first, second))
        return own == kept != other and bool(self._masks[second] & ~self._masks[merge])

    def _take_batch(self, visit: _Visit, batch: Sequence[Message]) -> list[_Visit]:
        heads = self._graph.parents[visit.position][1:]
        if len(heads) == len(batch):
            return [visit._replace(inside=self._add(visit, *pair)) for pair in zip(batch, heads, strict=True)]
        added = [self._add(visit, message, visit.position) for message in batch]
        return [visit._replace(inside=added[-1])] * len(heads)

    def _add(self, visit: _Visit, message: Message, carrier: int) -> Occurrence:
        known = self._numbered.get(message.number or 0)
        change = known or Change(message.number)
        occurrence = Occurrence(change, visit.position, carrier, visit.chain, message, [], [])
        if not known:
            change.landing = occurrence
            if message.number:
                self._numbered[message.number] = change
        self.occurrences.append(occurrence)
        return occurrence

    def _owns_number(self, message: Message, visit: _Visit) -> bool:
        """A number can also be an issue's, a fork's, or that of the pull request being reverted."""
        known = self._numbered.get(message.number or 0)
        if visit.inside:
            return not known and self._is_nested_request(message, visit.position, visit.inside.message)
        if not known:
            return True
        first = known.landing.message
        if not message.stated and announced_verb(message.title) not in (None, announced_verb(first.title)):
            return False
        # On another branch the number marks a pick. On the same one it may be an issue's, used again.
        is_same_work = (
            message.stated or visit.chain.tip is not known.landing.chain.tip or announced_verb(message.title)
        )
        return bool(visit.chain.direct and is_same_work) or titles_agree(message.title, first.title)

    def _is_nested_request(self, message: Message, position: int, outer: Message) -> bool:
        """Merging one of the repository's own branches brings the pull requests that landed on it."""
        if message.is_rolled_up:  # the queue's rollups come from a fork, but gather the repository's own
            return True
        from_fork = (outer.head_owner or "").lower() not in ("", self._repo.partition("/")[0].lower())
        by_github = self._graph.commits[position].committer_email.startswith("noreply@")
        return not from_fork and (
            message.stated or by_github or bool(_LONG_LIVED.fullmatch(outer.head or ""))
        )
