"""Find copies and reverts by their patches, whatever their messages say."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from pullbook.history.changes.targets import CommitIndex
from pullbook.history.git.contents import Patch
from pullbook.history.git.graph import Graph
from pullbook.history.wording.resolve import Match
from pullbook.history.wording.titles import is_distinctive, title_key, titles_agree

# A patch of fewer lines can be made twice by chance, so it needs more to back it up.
_SMALL = 6


class PatchIndex:
    """Commits by their patch. A merge counts with all that it brought, and so does each commit inside it."""

    def __init__(self, graph: Graph, commits: CommitIndex, patches: Mapping[int, Patch]) -> None:
        self._graph = graph
        self._commits = commits
        self._patches = patches
        self._alike: dict[int, list[int]] = defaultdict(list)
        for position, patch in sorted(patches.items()):
            if patch.net and not self._repeats_its_merge(position):
                self._alike[patch.net].append(position)

    def matches(self, position: int) -> Iterator[Match[int]]:
        """What one commit undoes, and what it repeats."""
        patch = self._patches.get(position)
        if not patch or position not in self._alike.get(patch.net, ()):
            return
        if (undone := self._undone_by(position, patch)) is not None:
            yield Match("reverts", undone, "has the inverse patch")
        if (original := self._original_of(position, patch)) is not None:
            yield Match("backports", original, "has the same patch")

    def _undone_by(self, position: int, patch: Patch) -> int | None:
        earlier = (
            other for other in reversed(self._alike.get(-patch.net, ())) if self._precedes(other, position)
        )
        undone = next(earlier, None)
        if undone is None or any(
            undone < again and self._precedes(again, position) for again in self._alike[patch.net]
        ):
            return None
        return undone if self._is_proof(position, undone) else None

    def _original_of(self, position: int, patch: Patch) -> int | None:
        """Of several landings on the original's branch, it is the last before the copy."""
        owners = self._commits.owners
        alike = [
            other
            for other in self._alike[patch.net]
            if other == position
            or (
                owners[other] is not owners[position]
                and (self._is_proof(position, other) or self._reads_alike(position, other))
            )
        ]
        first = min(alike, key=self._commits.seniority)
        if owners[first].chain.tip is owners[position].chain.tip and (
            first == position or self._precedes(first, position)
        ):
            return None  # to land again, it must first have been undone, which the inverse patch shows
        sooner = (other for other in reversed(alike) if other < position and self._precedes(first, other))
        return next((other for other in sooner if owners[other].chain.tip is owners[first].chain.tip), first)

    def _is_proof(self, one: int, other: int) -> bool:
        """Whether the two patches alone show that the commits are related."""
        patch = self._patches[one]
        if patch.is_trivial:
            return False
        if patch.size >= _SMALL:
            fewer, more = sorted((patch.context, self._patches[other].context), key=len)
            return len(fewer & more) * 2 >= len(fewer)
        return (
            patch.context == self._patches[other].context
            and not self._recurs(patch.net)
            and not self._recurs(-patch.net)
        )

    def _recurs(self, net: int) -> bool:
        """Whether one branch took this patch again and again."""
        alike = self._alike.get(net, ())
        return any(self._precedes(one, other) for one, other in pairwise(alike))

    def _reads_alike(self, one: int, other: int) -> bool:
        """Whether a weak patch has the backing of an author's date, or of a telling title."""
        if self._graph.commits[one].written == self._graph.commits[other].written:
            return self._graph.commits[one].author_email == self._graph.commits[other].author_email
        titles = self._commits.subject_of(one), self._commits.subject_of(other)
        return titles_agree(*titles) and all(
            is_distinctive(re.sub(r"\S*\d\S*", "", title_key(t))) for t in titles
        )

    def _repeats_its_merge(self, position: int) -> bool:
        merge = self._commits.owners[position].position
        return (
            merge != position
            and merge in self._patches
            and self._patches[merge].net == self._patches[position].net
        )

    def _precedes(self, earlier: int, later: int) -> bool:
        return self._commits.may_precede(earlier, later)
