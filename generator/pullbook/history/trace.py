"""The steps from a graph of commits to where each change is. docs/architecture.md draws an example."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pullbook.history.contents import Contents
from pullbook.history.copies import Copies
from pullbook.history.evidence import Evidence
from pullbook.history.graph import Graph
from pullbook.history.inclusions import Inclusion, InclusionFinder
from pullbook.history.lines import LineSearch
from pullbook.history.occurrences import Change, Occurrence, Tip, find_occurrences, place_of
from pullbook.history.presence import PresenceFinder
from pullbook.history.relations import trace_relations
from pullbook.history.same_patch import PatchIndex
from pullbook.history.targets import CommitIndex
from pullbook.model import Repository
from pullbook.releases.order import by_version


class Tips(NamedTuple):
    """The commits whose contents are asked about. Each has a bit, in this order."""

    releases: tuple[Tip, ...]
    prereleases: tuple[Tip, ...]
    asked: tuple[Tip, ...]
    branches: tuple[Tip, ...]
    every: tuple[Tip, ...]

    @classmethod
    def of(cls, repository: Repository, graph: Graph) -> "Tips":
        """Give each of a repository's releases, branches and further commits its bit."""
        asked = [(name, commit, name) for name, commit in repository.tips if name not in repository.branches]
        rows = [
            *((r.tag, r.commit, r.line) for r in (*repository.releases, *repository.prereleases)),
            *asked,
            *((name, commit, None) for name, commit in repository.tips if name in repository.branches),
        ]
        every = tuple(
            Tip(name, graph.positions[commit], bit, line) for bit, (name, commit, line) in enumerate(rows)
        )
        released, listed = len(repository.releases), len(every) - len(repository.branches)
        tagged = released + len(repository.prereleases)
        return cls(every[:released], every[released:tagged], every[tagged:listed], every[listed:], every)


class Trace:
    """Make one, which divides the commits among changes; then `relate` those changes to each other."""

    def __init__(self, graph: Graph, repository: Repository) -> None:
        self.graph = graph
        self.tips = tips = Tips.of(repository, graph)
        self.masks = graph.reach([tip.position for tip in tips.every])
        self.occurrences = find_occurrences(
            graph, repository.repo, tips.branches, [tip for tip in tips.every if tip.line]
        )
        self.landings = [each for each in self.occurrences if each is each.change.landing]
        self.occurrences_of: dict[Change, list[Occurrence]] = defaultdict(list)
        for occurrence in self.occurrences:
            self.occurrences_of[occurrence.change].append(occurrence)
        self.commits = CommitIndex(graph, repository.repo, self.occurrences, self.masks)
        self._repository = repository

    def relate(self, contents: Contents, search: LineSearch) -> None:
        """Find the copies and reverts, and from them the tips that have each change."""
        self.contents = contents
        patches = PatchIndex(self.graph, self.commits, contents.patches)
        self.relations = trace_relations(self.occurrences, Evidence(self.commits, patches, contents, search))
        self.presence = PresenceFinder(self.graph, self.occurrences, self.relations, self.masks, self.place)
        self.copies = Copies(self.landings, self.relations, self.presence, self.masks)
        finder = InclusionFinder(
            self.graph, self.commits, self.masks, contents, search, self.presence, self.copies
        )
        self.inclusions: Mapping[Change, Inclusion] = finder.find(self.landings, self._upgrade_order())

    def place(self, occurrence: Occurrence) -> Tip:
        """The branch or release where an occurrence was made."""
        return place_of(occurrence, self.masks, self.tips.releases)

    def files_of(self, occurrence: Occurrence) -> tuple[str, ...] | None:
        """The paths that a change touched. Where one merge brings several, each has its own commits'."""
        paths = self.contents.paths
        if len(self.graph.parents[occurrence.position]) > 2 and occurrence.position in paths:
            return (
                tuple(sorted({path for piece in occurrence.pieces for path in paths.get(piece, ())})) or None
            )
        return paths.get(occurrence.position)

    def _upgrade_order(self) -> Sequence[Tip]:
        tags = {tip.name: tip for tip in self.tips.releases}
        return [
            *(tags[r.tag] for r in by_version(self._repository)),
            *self.tips.prereleases,
            *self.tips.asked,
            *self.tips.branches[::-1],
        ]
