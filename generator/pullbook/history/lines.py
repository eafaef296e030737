"""Look for a change's lines in another commit's files, and for the commit that brought them there."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pullbook.history.contents import is_trivial
from pullbook.history.git import Clone
from pullbook.history.graph import Graph
from pullbook.history.objects import BlobReader, MissingObjectError, TreeReader, file_changes, tree_of
from pullbook.output.cache import keep_if_able, recall

MOST_FILES = 500  # a larger change is not looked for
_SHORTEST_LINE = 4  # "}" and "end" are everywhere
_FEW = 3


class Count(NamedTuple):
    """How much of a change some commit has. A line that the change removed counts if it is gone."""

    has: int
    total: int

    @property
    def is_whole(self) -> bool:
        """Whether there were lines to look for, and all were found."""
        return self.has == self.total > 0


_UNKNOWN = Count(0, 0)


class _Edit(NamedTuple):
    path: str
    added: frozenset[bytes]  # lines that the file did not have anywhere before
    removed: frozenset[bytes]  # and those that it has nowhere after
    deletes_file: bool
    beside: frozenset[tuple[bytes, bytes]] = frozenset()  # for a short insertion, each line with a neighbour


class LineSearch:
    """Commits are their positions in the graph. Counts are kept by commit; call `save` when done."""

    def __init__(
        self, clone: Clone, graph: Graph, blobs: BlobReader, folder: Path | None, extent: str
    ) -> None:
        """`extent` marks what a clone with missing files has so far, since more can change a count."""
        self._clone, self._graph, self._blobs = clone, graph, blobs
        self._file = folder and folder / "lines"
        self._extent = extent
        kept = recall(self._file) if self._file else None
        self._kept: dict[tuple[str, str], Count] = kept[1] if kept and kept[0] == extent else {}
        self._used: dict[tuple[str, str], Count] = {}
        self._unreadable: set[tuple[str, str]] = set()  # not saved, since the files may come
        self._folders = TreeReader(blobs)
        self._edits = cache(self._edits_of)
        self._found = lru_cache(maxsize=65536)(self._found_in)
        self._lines = lru_cache(maxsize=512)(self._lines_of)
        self._by_name = lru_cache(maxsize=4)(self._blobs_by_name)

    def count(self, change: int, target: int, *, follow_moves: bool = False) -> Count:
        """How many of `change`'s lines `target` has. None are counted if a file that matters is unreadable.

        Nor are they for a trivial change.
        """
        key = self._graph.commits[change].id, self._graph.commits[target].id + "~" * follow_moves
        if key not in self._used and key not in self._unreadable:
            try:
                self._used[key] = self._kept.get(key) or self._count(change, target, follow_moves)
            except MissingObjectError:
                self._unreadable.add(key)
        return self._used.get(key, _UNKNOWN)

    def brought_by(self, change: int, candidates: Sequence[int]) -> int | None:
        """The first of some commits, oldest first, that has all the lines, while its parent does not."""
        if not candidates or not (most := self.count(change, candidates[-1]).has):
            return None
        found = candidates[bisect_left(candidates, most, key=lambda commit: self.count(change, commit).has)]
        before = (self.count(change, parent) for parent in self._graph.parents[found][:1])
        is_new = all(count.has < count.total for count in before)
        return found if self.count(change, found).is_whole and is_new else None

    def overlap(self, one: int, other: int) -> Count:
        """How many of the lines that one commit adds the other adds too, in whichever files."""
        try:
            own, theirs = (
                {line for edit in self._edits(each) for line in edit.added} for each in (one, other)
            )
        except MissingObjectError:
            return _UNKNOWN
        return Count(len(own & theirs), len(own))

    def save(self) -> None:
        """Keep the new counts for the next run."""
        if self._file and self._used.keys() - self._kept.keys():
            keep_if_able(self._file, (self._extent, self._kept | self._used))

    def _count(self, change: int, target: int, follow_moves: bool) -> Count:
        edits = self._edits(change)
        # What a change adds tells more than what it takes away, which can be gone for other reasons.
        adds = any(edit.added for edit in edits)
        has = total = 0
        for edit in edits:
            blob = self._folders.blob_at(self._graph.commits[target].tree, edit.path)
            if follow_moves and not blob:
                blob = self._moved(target, edit.path)
            added, remaining = self._found(edit, blob) if blob else (0, 0)
            if edit.added:
                # Where the lines that it replaced are still there, the new ones are there for another reason.
                has += 0 if remaining * 2 > len(edit.removed) else added
                total += len(edit.added)
            elif not adds or remaining == len(edit.removed):
                # A file that is not found may have been renamed, with its lines.
                has += len(edit.removed) - remaining if blob or edit.deletes_file else 0
                total += len(edit.removed)
        return Count(has, total)

    def _found_in(self, edit: _Edit, blob: str) -> tuple[int, int]:
        """How many of the lines added a file has, and how many of those removed."""
        lines = self._lines(blob)
        added = edit.added & lines
        if edit.beside and added:
            added &= {line for pair in edit.beside & self._neighbours(blob) for line in pair}
        return len(added), len(edit.removed & lines)

    def _edits_of(self, position: int) -> list[_Edit]:
        edits, moved = {}, []
        for path, before, after in next(file_changes(self._clone, [self._graph.step(position)])):
            old, new = (self._lines(blob) if blob else frozenset() for blob in (before, after))
            added, removed = (
                frozenset(line for line in lines if len(line) >= _SHORTEST_LINE)
                for lines in (new - old, old - new)
            )
            if added or removed:
                edits[_Edit(path, added, removed, deletes_file=not after)] = after
            elif before and after:
                moved += self._moves(path, before, after)
        if not edits:
            return moved
        if all(is_trivial(list(edit.added), list(edit.removed)) for edit in edits):
            return []
        is_short = sum(len(edit.added) for edit in edits) <= _FEW
        return [self._anchored(edit, blob) if is_short and blob else edit for edit, blob in edits.items()]

    def _moves(self, path: str, before: str, after: str) -> list[_Edit]:
        """A line that is only moved or repeated is known by having a new neighbour on each side."""
        pairs = frozenset(self._neighbours(after) - self._neighbours(before))
        lines = frozenset(first for first, _ in pairs) & {second for _, second in pairs}
        return [_Edit(path, lines, frozenset(), deletes_file=False, beside=pairs)] if lines else []

    def _anchored(self, edit: _Edit, blob: str) -> _Edit:
        """A few lines inside a block could be in any block, so they count only in their place."""
        if edit.added.intersection((self._blobs.read(blob) or b"").split(b"\n")):  # such as an import
            return edit
        pairs = self._neighbours(blob)
        return edit._replace(beside=frozenset(pair for pair in pairs if edit.added.intersection(pair)))

    def _neighbours(self, blob: str) -> set[tuple[bytes, bytes]]:
        return set(pairwise(filter(None, map(bytes.strip, (self._blobs.read(blob) or b"").split(b"\n")))))

    def _lines_of(self, blob: str) -> frozenset[bytes]:
        if (content := self._blobs.read(blob)) is None:
            raise MissingObjectError(blob)
        return frozenset(map(bytes.strip, content.split(b"\n")))

    def _moved(self, target: int, path: str) -> str | None:
        """A file that is gone may be the only one of its name in another folder."""
        if (by_name := self._by_name(target)) is None:
            raise MissingObjectError(path)
        same = by_name.get(posixpath.basename(path), ())
        return same[0] if len(same) == 1 else None

    def _blobs_by_name(self, position: int) -> Mapping[str, list[str]] | None:
        if (files := tree_of(self._clone, self._graph.commits[position].id)) is None:
            return None
        by_name = defaultdict(list)
        for path, blob in files.items():
            by_name[posixpath.basename(path)].append(blob)
        return by_name
