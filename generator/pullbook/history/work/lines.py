"""Look for a change's lines in another commit's files."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from sys import intern
from typing import Literal, NamedTuple, Self

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.history.git.contents import LARGEST_FILE, is_trivial
from pullbook.history.git.graph import Graph
from pullbook.history.git.objects import BlobReader, FileChange, MissingObjectError, TreeReader, file_changes
from pullbook.history.work.telling import is_generated, telling

_SHORTEST_LINE = 4  # "}" and "end" are everywhere
_FEW = 3

_Sort = Literal["plain", "short", "setting", "reordered", "whole"]


class Count(NamedTuple):
    """How much of a change some commit has. A line that the change removed counts if it is gone."""

    has: int
    total: int

    @property
    def is_nearly_whole(self) -> bool:
        """Whether enough were found to say that the work is there."""
        return self.has >= nearly_all(self.total) > 0

    @property
    def is_mostly_there(self) -> bool:
        """Whether more than half were found."""
        return self.has * 2 > self.total

    @property
    def is_gone(self) -> bool:
        """Whether there were lines to look for, and a tenth at most were found."""
        return self.has * 10 <= self.total > 0


def nearly_all(lines: int) -> int:
    """Nine tenths, rounded up. Work is adapted as it passes between branches, so it seldom arrives whole."""
    return lines - lines // 10


_UNKNOWN = Count(0, 0)


class _Lines(NamedTuple):
    added: frozenset[bytes]  # lines that the file did not have anywhere before
    removed: frozenset[bytes]  # and those that it has nowhere after
    beside: frozenset[tuple[bytes, bytes]] = frozenset()  # if place matters, each line with a neighbour


class _Edit(NamedTuple):
    """What a commit did to one file. Its lines are too many to keep, and are seldom needed again."""

    file: FileChange
    sort: _Sort
    added: int
    removed: int
    found: dict[str, tuple[int, int]]  # by blob, how many of the lines added it has, and of those removed


class LineSearch:
    """Commits are their positions in the graph. Use it in a `with`, at whose end what it found is kept."""

    def __init__(
        self, clone: Clone, graph: Graph, changes: Mapping[int, Sequence[FileChange]], store: Cache
    ) -> None:
        """`changes` saves asking git about some commits."""
        self._clone, self._graph, self._changes, self._store = clone, graph, dict(changes), store
        kept = store.get("lines", tuple[dict[tuple[str, str, str], Count], dict[str, list[_Edit]]])
        self._counts, self._edits = kept or ({}, {})
        self._kept = len(self._counts)
        self._unreadable: set[tuple[str, str, str]] = set()  # not saved, since the files may come
        self._blobs = BlobReader(clone, LARGEST_FILE)
        self._folders = TreeReader(self._blobs)
        self._files = _Files(self._blobs)
        self._sought = cache(self._files.sought)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._blobs.__exit__()
        if len(self._counts) > self._kept:
            self._store.put("lines", (self._counts, self._edits))

    def expect(self, changes: Iterable[int]) -> None:
        """Ask git at once about the commits that are about to be looked for."""
        self.expect_files(p for p in changes if self._graph.commits[p].id not in self._edits)

    def expect_files(self, changes: Iterable[int]) -> None:
        """Ask git at once which files some commits change."""
        if new := [p for p in changes if p not in self._changes]:
            self._changes.update(
                zip(new, file_changes(self._clone, map(self._graph.step, new)), strict=False)
            )

    def count(self, change: int, target: int, *, follow_moves: bool = False, may_lack: float = 1) -> Count:
        """How many of `change`'s lines `target` has, in its telling files. None count if one is unreadable.

        Nor do they once it is clear that more than the share `may_lack` is missing.
        """
        question = intern(f"{follow_moves} {may_lack}")
        return self._once(
            question, change, target, lambda: self._count(change, target, follow_moves, may_lack)
        )

    def size(self, change: int) -> int:
        """How many lines a change is looked for by. Zero if they cannot be read."""
        return self.count(change, change).total

    def adds_lines(self, change: int) -> bool:
        """Whether a change is known by lines that it adds, rather than by lines that it takes away."""
        return self.size(change) > 0 and any(edit.added for edit in self._edits_of(change))

    def is_distinctive(self, change: int) -> bool:
        """Whether a change has lines that are no mere numbers or switches, which come and go by chance."""
        return self.size(change) > 0 and any(edit.sort != "setting" for edit in self._edits_of(change))

    def overlap(self, one: int, other: int) -> Count:
        """How many of the lines that one commit adds the other adds too, in whichever files."""

        def added(commit: int) -> set[bytes]:
            files = (file for file in self._files_of(commit) if not is_generated(file.path))
            return {line for file in files for line in self._sought(file, "plain").added}

        def count() -> Count:
            own = added(one)
            return Count(len(own & added(other)), len(own))

        return self._once("overlap", one, other, count)

    def changed_lines(
        self, change: int, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[str, set[bytes]]]:
        """What a commit adds to each of some files or takes from it, whichever quotation marks it uses.

        Raises `MissingObjectError`.
        """
        for file in (file for file in self._files_of(change) if is_wanted(file.path)):
            old, new = ({line.replace(b"'", b'"') for line in self._files.lines(b)} for b in file[1:3])
            yield file.path, (old ^ new) - {b""}

    def is_as_before(self, change: int, target: int) -> bool:
        """Whether a commit has the code that a change started from, and so neither it nor a rewrite of it."""

        def count() -> Count:
            edits, tree = self._edits_of(change), self._graph.commits[target].tree
            return Count(sum(self._is_as_found(edit, tree) for edit in edits), len(edits))

        files, total = self._once("before", change, target, count)
        return files == total > 0

    def _once(self, question: str, one: int, other: int, answer: Callable[[], Count]) -> Count:
        key = question, self._graph.commits[one].id, self._graph.commits[other].id
        if key not in self._counts and key not in self._unreadable:
            try:
                self._counts[key] = answer()
            except MissingObjectError:
                self._unreadable.add(key)
        return self._counts.get(key, _UNKNOWN)

    def _count(self, change: int, target: int, follow_moves: bool, may_lack: float) -> Count:
        edits, tree = self._edits_of(change), self._graph.commits[target].tree
        # What a change adds tells more than what it takes away, which can be gone for other reasons.
        adds = any(edit.added for edit in edits)
        most_lacking = may_lack * sum([edit.added or edit.removed for edit in edits])
        has = total = 0
        for edit in edits:
            if edit.sort == "whole":
                has, total = has + self._is_as_left(edit.file, tree), total + 1
                continue
            blob = self._folders.blob_at(tree, edit.file.path)
            if follow_moves and not blob:  # a file that is gone may be the only one of its name elsewhere
                same = self._folders.blobs_named(tree, posixpath.basename(edit.file.path))
                blob = same[0] if len(same) == 1 else None
            if blob and blob not in edit.found:
                edit.found[blob] = self._files.found(self._sought(edit.file, edit.sort), blob)
            added, remaining = edit.found[blob] if blob else (0, 0)
            if edit.added:
                # Where the lines that it replaced are still there, as many new ones prove nothing.
                has += max(added - remaining, 0) if remaining * 2 > edit.removed else added
                total += edit.added
            elif not adds or remaining == edit.removed:
                # A file that is not found may have been renamed, with its lines.
                has += edit.removed - remaining if blob or not edit.file.new else 0
                total += edit.removed
            if total - has > most_lacking:
                return _UNKNOWN
        return Count(has, total)

    def _is_as_found(self, edit: _Edit, tree: str) -> bool:
        blob = self._folders.blob_at(tree, edit.file.path)
        if blob == edit.file.old or not blob or not edit.file.old or edit.sort == "whole":
            return blob == edit.file.old
        sought = self._sought(edit.file, edit.sort)
        if sought.removed:
            return self._files.found(sought, blob)[1] * 2 > len(sought.removed)
        # Lines that were wrapped anew are still there.
        text = b"".join(b"".join(_lines_of(self._blobs, blob)).split())
        return sum(b"".join(line.split()) in text for line in sought.added) * 10 <= len(sought.added)

    def _is_as_left(self, file: FileChange, tree: str) -> bool:
        if file.submodule and (commit := self._folders.submodule_at(tree, file.path)):
            return file.submodule.endswith(commit.encode())
        return not file.submodule and self._folders.blob_at(tree, file.path) == file.new

    def _edits_of(self, position: int) -> list[_Edit]:
        commit = self._graph.commits[position].id
        if commit not in self._edits:
            files = {file.path: file for file in self._files_of(position)}
            edits = self._read_edits([files[path] for path in telling(files)])
            self._edits[commit] = sorted(edits, key=lambda edit: -edit.added)
        return self._edits[commit]

    def _files_of(self, position: int) -> Sequence[FileChange]:
        self.expect_files([position])
        return self._changes[position]

    def _read_edits(self, files: Sequence[FileChange]) -> list[_Edit]:
        def edits(files: Iterable[FileChange], sort: _Sort) -> list[_Edit]:
            sought = ((file, self._sought(file, sort)) for file in files)
            return [_Edit(f, sort, len(new), len(old), {}) for f, (new, old, _) in sought if new or old]

        if not (plain := edits(files, "plain")):
            # A file that has no lines to look for, such as an empty one or a submodule, counts as one line.
            changed = (file for file in files if file.old != file.new or file.submodule)
            whole = [_Edit(file, "whole", int(not file.old or bool(file.new)), 1, {}) for file in changed]
            return edits((file for file in files if file.old and file.new), "reordered") or whole
        if all(is_trivial(*self._sought(edit.file, "plain")[:2]) for edit in plain):
            return edits((edit.file for edit in plain), "setting")
        if sum(edit.added for edit in plain) <= _FEW:
            return edits((edit.file for edit in plain), "short")
        return plain


class _Files:
    """Reads blobs as lines, without their indentation. Each method raises `MissingObjectError`."""

    def __init__(self, blobs: BlobReader) -> None:
        @lru_cache(maxsize=512)
        def lines(blob: str | None) -> frozenset[bytes]:
            return frozenset(map(bytes.strip, _lines_of(blobs, blob) if blob else ()))

        @lru_cache(maxsize=32)
        def neighbours(blob: str | None) -> frozenset[tuple[bytes, bytes]]:
            return frozenset(pairwise(filter(None, map(bytes.strip, _lines_of(blobs, blob) if blob else ()))))

        self._blobs, self.lines, self._neighbours = blobs, lines, neighbours

    def sought(self, file: FileChange, sort: _Sort) -> _Lines:
        """The lines that show a change to a file."""
        if sort == "reordered":  # a line that is only shifted or repeated has a new neighbour on each side
            pairs = self._neighbours(file.new) - self._neighbours(file.old)
            shifted = frozenset(first for first, _ in pairs) & {second for _, second in pairs}
            return _Lines(shifted, frozenset(), pairs)
        old, new = self.lines(file.old), self.lines(file.new)
        added, removed = (
            frozenset([line for line in lines if len(line) >= _SHORTEST_LINE])
            for lines in (new - old, old - new)
        )
        # A few lines inside a block could be in any block, so they count only in their place.
        if (
            sort in ("short", "setting")
            and added
            and file.new
            and added.isdisjoint(_lines_of(self._blobs, file.new))
        ):
            beside = frozenset(pair for pair in self._neighbours(file.new) if not added.isdisjoint(pair))
            return _Lines(added, removed, beside)
        return _Lines(added, removed)

    def found(self, sought: _Lines, blob: str) -> tuple[int, int]:
        """How many of the lines added a file has, and how many of those removed."""
        lines = self.lines(blob)
        added = sought.added & lines
        if sought.beside and added:
            added &= {line for pair in sought.beside & self._neighbours(blob) for line in pair}
        return len(added), len(sought.removed & lines)


def _lines_of(blobs: BlobReader, blob: str) -> list[bytes]:
    if (content := blobs.read(blob)) is None:
        raise MissingObjectError(blob)
    return content.split(b"\n")
