"""Find the change that brought another's lines to a branch, whatever its message says."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from heapq import nsmallest

from pullbook.history.changes.occurrences import Occurrence
from pullbook.history.git.contents import Contents
from pullbook.history.git.graph import Graph
from pullbook.history.work.lines import LineSearch
from pullbook.history.work.telling import telling

MOST_FILES = 1000  # a change with more telling files is not looked for
_LIKELIEST = 6  # so many candidates are tried one by one


class Bringers:
    """Knows which changes touch each file."""

    def __init__(
        self, graph: Graph, occurrences: Iterable[Occurrence], contents: Contents, search: LineSearch
    ) -> None:
        self._graph, self._search = graph, search
        # A clone with trees alone has paths, but no lines to read.
        self._paths = contents.paths if contents.unread is not None else {}
        self.files_of = cache(self._files_of)
        self._touching: dict[str, list[Occurrence]] = defaultdict(list)
        for occurrence in occurrences:
            for path in self.paths_of(occurrence):
                self._touching[path].append(occurrence)

    def paths_of(self, change: Occurrence) -> Sequence[str]:
        """Every file that a change touches, if its lines can be read."""
        return self._paths.get(change.position, ())

    def touching(self, paths: Iterable[str]) -> Counter[Occurrence]:
        """The changes to any of some files, each with the number of them that it changes."""
        return Counter(other for path in paths for other in self._touching.get(path, ()))

    def find(
        self, change: Occurrence, may_have: Callable[[Occurrence], bool], needed: Callable[[], int]
    ) -> Occurrence | None:
        """The one that has the `needed` number of a change's lines, while its parent has fewer."""
        shared = {other: n for other, n in self.touching(self.files_of(change)).items() if may_have(other)}
        if not shared or not (least := needed()):
            return None
        time = self._graph.commits[change.position].time

        def unlikeliness(other: Occurrence) -> tuple[int, int, int]:
            return -shared[other], abs(self._graph.commits[other.position].time - time), other.position

        # The lines may have been rewritten since they came, so the likeliest are tried before a bisection.
        likeliest = sorted(nsmallest(_LIKELIEST, shared, key=unlikeliness), key=_position)
        found = next((other for other in likeliest if self.brings(other, change, least)), None)
        return found or self._bisected(change, sorted(shared, key=_position), least)

    def brings(self, other: Occurrence, change: Occurrence, least: int) -> bool:
        """Whether `other` has so many of a change's lines, while its parent is known to have fewer."""
        before = (self._search.count(change.position, p) for p in self._graph.parents[other.position][:1])
        return self._has(other.position, change, least) and all(c.total and c.has < least for c in before)

    def _bisected(self, change: Occurrence, others: Sequence[Occurrence], least: int) -> Occurrence | None:
        if len(others) <= _LIKELIEST or not self._has(others[-1].position, change, least):
            return None
        found = others[bisect_left(others, True, key=lambda other: self._has(other.position, change, least))]
        return found if self.brings(found, change, least) else None

    def _has(self, commit: int, change: Occurrence, least: int) -> bool:
        return self._search.count(change.position, commit, may_lack=0.5).has >= least

    def _files_of(self, change: Occurrence) -> list[str]:
        """The files that a change is looked for in, if it can be."""
        paths = telling(self.paths_of(change))
        return paths if len(paths) <= MOST_FILES else []


def _position(occurrence: Occurrence) -> int:
    return occurrence.position
