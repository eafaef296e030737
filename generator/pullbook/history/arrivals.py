"""Divide the commits among the changes that brought them: pull requests, and commits with none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.history.claims import stance_of
from pullbook.history.graph import Graph
from pullbook.history.messages import Message, may_have_number, parse_message
from pullbook.history.titles import titles_agree


class Tip(NamedTuple):
    """A listed branch, or a release."""

    name: str
    position: int
    bit: int  # its bit in the masks of what each tip has
    series: str | None = None  # a release's line; None for a branch


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    """A run of first parents, so each of its commits descends from those before it."""

    tip: Tip  # the first one that reaches it
    merge: int | None = None  # the commit that merged it in; None for the tip's own first parents

    @property
    def direct(self) -> bool:
        return self.merge is None


@dataclass(slots=True, eq=False)
class Change:
    """A pull request, or a commit that landed without one."""

    number: int | None
    home: "Arrival" = field(init=False)  # where it landed; a release can have had it sooner


@dataclass(frozen=True, slots=True, eq=False)
class Arrival:
    """One time that a change came onto a line."""

    change: Change
    position: int
    carrier: int  # whatever has this commit has the change: for a merge, its second parent
    line: Line
    message: Message
    pieces: list[int]  # for a merge, the commits inside it


def place_of(arrival: Arrival, masks: Sequence[int], releases: Sequence[Tip]) -> Tip:
    """Where a pick or revert was made. A release's branch is still that release's once it is merged back."""
    if arrival.line.merge is not None:
        sooner = masks[arrival.position] & ~masks[arrival.line.merge]
        return next((release for release in releases if sooner >> release.bit & 1), arrival.line.tip)
    return arrival.line.tip


class _Stop(NamedTuple):
    position: int
    line: Line
    inside: Arrival | None


def find_arrivals(graph: Graph, repo: str, branches: Sequence[Tip], releases: Sequence[Tip]) -> list[Arrival]:
    """Every arrival, in the graph's order."""
    walk = _Walk(graph, repo)
    walk.visit(branches)
    for release in releases:
        walk.visit([release])
    return sorted(walk.arrivals, key=lambda arrival: arrival.position)


class _Walk:
    def __init__(self, graph: Graph, repo: str) -> None:
        self.arrivals: list[Arrival] = []
        self._graph = graph
        self._repo = repo
        self._seen = bytearray(len(graph.commits))
        self._numbered: dict[int, Change] = {}

    def visit(self, tips: Sequence[Tip]) -> None:
        """Take the tips' own lines first, so that one merged into another is not taken for its contents."""
        own = [stop for tip in tips for stop in self._claim(tip.position, Line(tip), None)]
        merges = [merge for stop in own if (merge := self._take(stop))]
        pending = [self._merged_by(merge) for merge in reversed(merges)]
        while pending:
            if (stop := next(pending[-1], None)) is None:
                pending.pop()
            elif merge := self._take(stop):
                pending.append(self._merged_by(merge))

    def _claim(self, start: int, line: Line, inside: Arrival | None) -> list[_Stop]:
        """The first parents from `start` that no other line has, oldest first."""
        stops = []
        positions = [start]
        while positions and not self._seen[positions[0]]:
            self._seen[positions[0]] = True
            stops.append(_Stop(positions[0], line, inside))
            positions = self._graph.parents[positions[0]]
        return stops[::-1]

    def _merged_by(self, merge: _Stop) -> Iterator[_Stop]:
        for parent in self._graph.parents[merge.position][1:]:
            yield from self._claim(parent, Line(merge.line.tip, merge.position), merge.inside)

    def _take(self, stop: _Stop) -> _Stop | None:
        """Account for one commit. For a merge, return it with the request that its other parents are in."""
        text, parents = self._graph.commits[stop.position].message, self._graph.parents[stop.position]
        if stop.inside and len(parents) == 1 and not may_have_number(text):
            stop.inside.pieces.append(stop.position)
            return None
        message = parse_message(text, self._repo)
        if message.number and not self._owns_number(message, stop):
            message = message._replace(number=None, title=message.subject, is_request=False)
        if len(parents) < 2:
            if message.number or not stop.inside:
                self._arrive(stop, message, stop.position)
            else:
                stop.inside.pieces.append(stop.position)
            return None
        if message.number or (message.is_request and not stop.inside):
            return stop._replace(inside=self._arrive(stop, message, parents[1]))
        if not stop.inside and not message.subject.lower().startswith("merg"):
            self._arrive(stop, message, stop.position)  # such as "Release 1.2", which happens to be a merge
        return stop

    def _arrive(self, stop: _Stop, message: Message, carrier: int) -> Arrival:
        known = self._numbered.get(message.number or 0)
        change = known or Change(message.number)
        arrival = Arrival(change, stop.position, carrier, stop.line, message, [])
        if not known:
            change.home = arrival
            if message.number:
                self._numbered[message.number] = change
        self.arrivals.append(arrival)
        return arrival

    def _owns_number(self, message: Message, stop: _Stop) -> bool:
        """A number can also be an issue's, a fork's, or that of the pull request being reverted."""
        known = self._numbered.get(message.number or 0)
        if stop.inside:
            return not known and self._is_nested_request(message, stop.position, stop.inside.message)
        if not known:
            return True
        first = known.home.message
        if not message.stated and stance_of(message.title) not in (None, stance_of(first.title)):
            return False
        # On another branch the number marks a pick. On the same one it may be an issue's, used again.
        is_same_work = message.stated or stop.line.tip is not known.home.line.tip or stance_of(message.title)
        return bool(stop.line.direct and is_same_work) or titles_agree(message.title, first.title)

    def _is_nested_request(self, message: Message, position: int, outer: Message) -> bool:
        """Merging one of the repository's own branches brings the pull requests that landed on it."""
        from_fork = (outer.head_owner or "").lower() not in ("", self._repo.partition("/")[0].lower())
        by_github = self._graph.commits[position].committer_email.startswith("noreply@")
        return not from_fork and (message.stated or by_github)
