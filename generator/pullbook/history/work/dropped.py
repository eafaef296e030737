"""Find the changes that a merge has among its ancestors, but left out of its files."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pullbook.history.changes.occurrences import Occurrence
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.contents import Contents
from pullbook.history.git.graph import Graph
from pullbook.history.git.objects import file_changes, shown
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.lines import LineSearch

_FIRST, _SECOND, _BOTH = 1, 2, 3


class _Side(NamedTuple):
    """What only one parent of a merge has."""

    merge: int
    parent: int
    other_parent: int
    commits: list[int]


def find_dropped(
    clone: Clone,
    graph: Graph,
    occurrences: Sequence[Occurrence],
    contents: Contents,
    bringers: Bringers,
    search: LineSearch,
) -> Mapping[Occurrence, list[int]]:
    """Give the merges that dropped each occurrence, as `git merge -s ours` or a resolved conflict can."""
    readable = {each.position: each for each in occurrences if bringers.files_of(each)}
    sides = [
        side
        for side in _sides_to_check(graph, occurrences, min(readable, default=len(graph.commits)))
        if not readable.keys().isdisjoint(side.commits)
    ]
    dropped = defaultdict(list)
    with suppress(GitError):  # a partial clone can lack a merge's trees
        taken = _differences(clone, graph, ((side.merge, side.other_parent) for side in sides))
        altered = _differences(clone, graph, ((side.merge, side.parent) for side in sides))
        for side, from_other, from_own in zip(sides, taken, altered, strict=False):
            # A merge that changes other files than the side did may have adapted the work to them.
            if from_other <= {path for commit in side.commits for path in contents.paths.get(commit, ())}:
                for each in filter(None, map(readable.get, side.commits)):
                    if from_own.issuperset(bringers.files_of(each)) and _is_left_out(each, side, search):
                        dropped[each].append(side.merge)
    return dropped


def _sides_to_check(graph: Graph, occurrences: Sequence[Occurrence], oldest: int) -> Iterator[_Side]:
    """A pull request merges cleanly. Of the many merges inside them, only those of `-s ours` are checked."""
    clean = {each.position for each in occurrences if each.message.is_request}
    inner = {merge for each in occurrences for merge in each.merges}
    for merge in range(oldest, len(graph.commits)):
        trees = [graph.commits[parent].tree for parent in graph.parents[merge]]
        if (
            len(trees) == 2
            and merge not in clean
            and (merge not in inner or graph.commits[merge].tree in trees)
        ):
            yield from _sides(graph, merge)


def _differences(clone: Clone, graph: Graph, pairs: Iterable[tuple[int, int]]) -> list[set[str]]:
    steps = [(graph.commits[one].id, graph.commits[other].id) for one, other in pairs]
    return [{shown(file.path) for file in files} for files in file_changes(clone, steps)]


def _is_left_out(change: Occurrence, side: _Side, search: LineSearch) -> bool:
    return (
        search.is_distinctive(change.position)
        and search.count(change.position, side.merge).is_gone
        and search.count(change.position, side.parent).is_mostly_there
        and search.is_as_before(change.position, side.merge)
        and not search.count(change.position, side.merge, follow_moves=True).is_mostly_there
    )


def _sides(graph: Graph, merge: int) -> Iterator[_Side]:
    first, second = graph.parents[merge]
    reached = {first: _FIRST}
    reached[second] = reached.get(second, 0) | _SECOND
    queue = sorted(-position for position in reached)
    unshared = sum(sides != _BOTH for sides in reached.values())  # of those in the queue
    while unshared:
        sides = reached[position := -heapq.heappop(queue)]
        unshared -= sides != _BOTH
        for parent in graph.parents[position]:
            if not (before := reached.get(parent, 0)):
                heapq.heappush(queue, -parent)
            reached[parent] = before | sides
            unshared += (reached[parent] != _BOTH) - (before not in (0, _BOTH))
    for own, parent, other in ((_FIRST, first, second), (_SECOND, second, first)):
        yield _Side(merge, parent, other, [position for position, sides in reached.items() if sides == own])
