"""The steps from a graph of commits to where each change is. See docs/development/architecture.md."""

from collections import defaultdict
from collections.abc import Mapping

from pullbook.history.changes.copies import Copies
from pullbook.history.changes.evidence import Evidence
from pullbook.history.changes.occurrences import Change, Occurrence, find_occurrences
from pullbook.history.changes.presence import PresenceFinder
from pullbook.history.changes.relations import trace_relations
from pullbook.history.changes.same_patch import PatchIndex
from pullbook.history.changes.targets import CommitIndex
from pullbook.history.changes.tips import Tips
from pullbook.history.git.clone import Clone
from pullbook.history.git.contents import Contents
from pullbook.history.git.graph import Graph
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.bumps import find_bumps
from pullbook.history.work.dropped import find_dropped
from pullbook.history.work.inclusions import Inclusion, InclusionFinder
from pullbook.history.work.lines import LineSearch
from pullbook.model import Repository


class Trace:
    """Make one, which divides the commits among changes; then `relate` those changes to each other."""

    def __init__(self, graph: Graph, repository: Repository) -> None:
        self.graph = graph
        self.tips = tips = Tips.of(repository, graph)
        self.masks = graph.reach([tip.position for tip in tips.every])
        self.occurrences = find_occurrences(
            graph, repository.repo, tips.branches, tips.by_claim(), self.masks
        )
        self.landings = [each for each in self.occurrences if each is each.change.landing]
        self.occurrences_of: dict[Change, list[Occurrence]] = defaultdict(list)
        for occurrence in self.occurrences:
            self.occurrences_of[occurrence.change].append(occurrence)
        self.commits = CommitIndex(graph, repository.repo, self.occurrences, self.masks)
        self._repo = repository.repo

    def relate(self, clone: Clone, contents: Contents, search: LineSearch) -> None:
        """Find the copies and reverts, and from them the tips that have each change."""
        self.contents = contents
        graph, commits, masks, occurrences = self.graph, self.commits, self.masks, self.occurrences
        patches = PatchIndex(graph, commits, contents.patches)
        bringers = Bringers(graph, occurrences, contents, search)
        self.relations = trace_relations(occurrences, Evidence(commits, patches, contents, search, bringers))
        self.dropped = find_dropped(clone, graph, occurrences, contents, bringers, search)
        self.presence = PresenceFinder(graph, occurrences, self.relations, self.dropped, masks, self.tips)
        self.copies = Copies(self.landings, self.relations, self.presence, masks)
        homes = (
            (each, self.presence.home(each)) for each in self.landings if not self.copies.is_folded(each)
        )
        tags = {landing: home.name for landing, home in homes if home.family is not None}
        self.bumps = set(find_bumps(graph, tags, self._repo, bringers, search))
        self.inclusions: Mapping[Change, Inclusion] = InclusionFinder(
            graph, commits, masks, self.tips, search, bringers, self.presence, self.copies
        ).find([landing for landing in self.landings if landing not in self.bumps])

    def files_of(self, occurrence: Occurrence) -> tuple[str, ...] | None:
        """The paths that a change touched. Where one merge brings several, each has its own commits'."""
        paths = self.contents.paths
        if len(self.graph.parents[occurrence.position]) > 2 and occurrence.position in paths:
            return (
                tuple(sorted({path for piece in occurrence.pieces for path in paths.get(piece, ())})) or None
            )
        return paths.get(occurrence.position)
