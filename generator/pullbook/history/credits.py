"""The pull requests behind the commits between two versions, from those commits alone."""

from collections.abc import Iterator
from functools import cached_property

from pullbook.history.changes.occurrences import find_occurrences
from pullbook.history.changes.tips import Tip
from pullbook.history.git.clone import Clone, Commit
from pullbook.history.git.graph import Graph
from pullbook.history.git.objects import apart
from pullbook.history.wording.messages import public_line
from pullbook.model.interface import MadeBy

# Stands for all that the two sides share.
_SHARED = Commit("", "", [], 0, "", "", "", "", "", "")


class RangeCredits:
    """Reads the commits when it is first asked. A backport is credited to its own pull request."""

    def __init__(self, clone: Clone, repo: str, old: str, new: str) -> None:
        self._clone, self._repo, self._old, self._new = clone, repo, old, new
        self.titles: dict[MadeBy, str] = {}  # of each entry that was given out

    def made_by(self, commits: tuple[str, ...]) -> tuple[MadeBy, ...]:
        """The entries that some commits belong to. A commit that belongs to none stands for itself."""
        found = dict(self._owners.get(commit, (MadeBy(None, commit), "")) for commit in commits)
        self.titles |= {entry: title for entry, title in found.items() if title}
        return tuple(found)

    @cached_property
    def _owners(self) -> dict[str, tuple[MadeBy, str]]:
        graph = Graph([*self._commits(), _SHARED])
        sides = [graph.positions.get(side, 0) for side in (self._new, self._old)]
        tips = [Tip("", position, bit, None, None) for bit, position in enumerate(sides)]
        owners = {}
        for each in find_occurrences(graph, self._repo, tips[:1], tips[1:], graph.reach(sides)):
            landing = each.change.landing
            entry = MadeBy(each.change.number, graph.commits[landing.position].id)
            for position in (each.position, *each.pieces, *each.merges):
                owners[graph.commits[position].id] = entry, public_line(landing.message.title) or ""
        return owners

    def _commits(self) -> Iterator[Commit]:
        own = {commit for commit, _, _ in apart(self._clone, self._old, self._new)}
        for commit in self._clone.commits([f"{self._old}...{self._new}"]):
            yield commit._replace(parents=[each if each in own else _SHARED.id for each in commit.parents])
