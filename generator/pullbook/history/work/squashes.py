"""Find the changes that a release took without saying so: alone, or squashed together into one commit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pullbook.history.changes.copies import Copies
from pullbook.history.changes.occurrences import Occurrence
from pullbook.history.changes.presence import PresenceFinder
from pullbook.history.changes.targets import PICKED_WITHIN, CommitIndex
from pullbook.history.git.graph import Graph
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.lines import LineSearch, nearly_all


@dataclass(frozen=True, slots=True)
class SquashFinder:
    graph: Graph
    commits: CommitIndex
    masks: Sequence[int]
    search: LineSearch
    bringers: Bringers
    presence: PresenceFinder
    copies: Copies

    def find(self, changes: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, Occurrence]]:
        """A listed branch's changes, each with a release's own commit that brought its work."""
        for squash in changes:
            if self.presence.place(squash).line and self.graph.parents[squash.position]:
                paths = set(self.bringers.paths_of(squash))
                for change in self.bringers.touching(sorted(paths)):
                    if self._may_have_taken(squash, change) and self._took(squash, paths, change):
                        yield change, squash

    def _may_have_taken(self, squash: Occurrence, change: Occurrence) -> bool:
        """Whether it is an original from about that time, which some tip with the squash seems to lack."""
        apart = self.graph.commits[change.position].time - self.graph.commits[squash.position].time
        if change.chain.tip.line or abs(apart) >= PICKED_WITHIN or change in self.copies.sources:
            return False
        lacking = ~(self.masks[change.carrier] | self.copies.present(change.change))
        is_built_on = self.commits.may_precede(squash.position, change.position)
        return bool(self.masks[squash.position] & lacking) and not is_built_on

    def _took(self, squash: Occurrence, paths: set[str], change: Occurrence) -> bool:
        files = self.bringers.files_of(change)
        if not files or not paths.issuperset(files) or not self.search.is_distinctive(change.position):
            return False
        return self.bringers.brings(squash, change, nearly_all(self.search.size(change.position)))
