"""A clone's trees and blobs, of which a partial clone may lack any."""

import re
import subprocess
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from sys import intern
from typing import NamedTuple, Self

from pullbook.history.git.clone import Clone, GitError
from pullbook.text import clean_line

# A commit's id, and that of the commit to compare it with, which a first commit lacks.
Step = tuple[str, str | None]

_FOLDER, _SUBMODULE = b"40000", b"160000"
_EVERY_OBJECT = ("--batch-all-objects", "--unordered")
_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--no-abbrev")


class MissingObjectError(Exception):
    """The clone lacks an object, or it is too large to read."""


class FileChange(NamedTuple):
    """One path that a commit changed. A side with no blob, as of a new file or a submodule, is None."""

    path: str  # a byte that is not UTF-8 is a surrogate, here and in `tree_of`; see `shown`
    old: str | None
    new: str | None
    submodule: bytes = b""  # if either side is one, both sides' ids


def tree_of(clone: Clone, commit: str) -> dict[str, str] | None:
    """Each file of a commit with its blob's id, or None if the clone lacks its trees. Links are left out."""
    with clone.start(["ls-tree", "-r", "-z", commit], subprocess.DEVNULL, subprocess.DEVNULL) as process:
        listing = process.communicate()[0]
    if process.returncode:  # even 1, with which it stops at a missing folder
        return None
    rows = (row.partition("\t") for row in _path(listing).split("\0") if row.startswith("100"))
    # Trees have most of their paths and blobs in common, in memory and in a cache.
    return {intern(path): intern(about[len("100644 blob ") :]) for about, _, path in rows}


def apart(clone: Clone, left: str, right: str) -> list[tuple[str, list[str], bool]]:
    """The commits that only one side has, oldest first: each id, its parents, and whether it is right's."""
    if clone.supplier:
        clone.supplier.bring_between(left, right)
    arguments = ["rev-list", "--left-right", "--parents", "--topo-order", "--reverse", "--stdin"]
    rows = (row.decode() for row in clone.stream(arguments, f"{left}...{right}\n", b"\n") if row)
    return [(ids[0], ids[1:], row[0] == ">") for row in rows for ids in [row[1:].split()]]


def shown(path: str) -> str:
    """A path from git as text that can be written anywhere."""
    return clean_line(path.encode(errors="surrogateescape").decode(errors="replace"))


def every_object(clone: Clone) -> set[str]:
    """The ids of all that the clone has."""
    return set(clone.ask("cat-file", "--batch-check=%(objectname)", *_EVERY_OBJECT).split())


def sizes(clone: Clone, ids: Iterable[str]) -> dict[str, int]:
    """The size of each of these objects that the clone has, and perhaps of others."""

    def listed(*options: str, request: str = "") -> dict[str, int]:
        arguments = ["cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", *options]
        rows = (row.decode().partition(" ") for row in clone.stream(arguments, request, b"\n"))
        return {name: int(size) for name, _, size in rows if size.isdigit()}

    try:
        return listed(request="".join(f"{name}\n" for name in ids))
    except GitError:  # older versions of git end at an object that a partial clone lacks
        return listed(*_EVERY_OBJECT)


def file_changes(clone: Clone, steps: Iterable[Step]) -> Iterator[list[FileChange]]:
    """What each step changed, in the order given. This needs trees, but no blobs."""
    records = clone.stream([*_DIFF, "--raw", "-z"], _request(steps))
    changes: list[FileChange] | None = None
    for record in records:
        if changes is not None and record.startswith(b":"):
            old_mode, new_mode, old, new, _ = record[1:].split()
            blobs = _blob(old_mode, old), _blob(new_mode, new)
            submodule = old + new if _SUBMODULE in (old_mode, new_mode) else b""
            changes.append(FileChange(_path(next(records)), *blobs, submodule))
        else:  # the next commit's id, or the end
            if changes is not None:
                yield changes
            changes = []


def patches(clone: Clone, steps: Sequence[Step]) -> Iterator[bytes]:
    """Each step's diff, in the order given. This needs the blobs of both sides."""
    options = ["--patch", "--full-index", "--no-ext-diff", "--no-textconv", "--format=%x00"]
    return clone.stream([*_DIFF, *options], _request(steps), separator=b"\n\0") if steps else iter(())


class BlobReader:
    """Reads one blob after another from a single git process. Use it in a `with`, and in one process."""

    def __init__(self, clone: Clone, largest: int) -> None:
        self._clone = clone
        self._largest = largest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if process := self.__dict__.pop("_process", None):
            process.communicate()

    def read(self, blob: str) -> bytes | None:
        """A blob's bytes, by its id or as `commit:path`. None if it is missing or too large."""
        if "\n" in blob:  # it would be two requests
            return None
        if (data := self._read(blob)) is None and self._clone.supplier:
            self._clone.supplier.bring_blobs([blob])
            return self._read(blob)
        return data

    def _read(self, blob: str) -> bytes | None:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        requests.write(f"{blob}\n".encode(errors="surrogateescape"))
        requests.flush()
        header = answers.readline().split()
        if not header:  # older versions of git end at a blob that a partial clone lacks
            self.__exit__()
        if len(header) != 3 or not header[2].isdigit():  # `commit:a b missing` has three words too
            return None
        size = int(header[2])
        if size <= self._largest:
            return answers.read(size + 1)[:-1]
        self._process.kill()  # rather than take in the rest
        self.__exit__()
        return None

    @cached_property
    def _process(self) -> "subprocess.Popen[bytes]":
        return self._clone.start(["cat-file", "--batch"], subprocess.PIPE, subprocess.DEVNULL)


class TreeReader:
    """Reads trees one folder at a time, and so can tell a file that is gone from one that was not fetched."""

    def __init__(self, reader: BlobReader) -> None:
        self._entries = lru_cache(maxsize=4096)(partial(_entries_of, reader))
        self._every_folder = lru_cache(maxsize=8)(partial(_every_folder, self._entries))
        # Many changes are looked for in the same files of one tree.
        self.blob_at = lru_cache(maxsize=4096)(self._blob_at)
        self.blobs_named = lru_cache(maxsize=4096)(self._blobs_named)

    def listing(self, tree: str) -> tuple[dict[str, str], dict[str, str]]:
        """The id of each folder and of each file, by name. Raises `MissingObjectError`."""
        folders, others = self._entries(tree)
        files = {_path(name): blob.hex() for name, (mode, blob) in others.items() if mode.startswith(b"100")}
        return {_path(name): inner for name, inner in folders.items()}, files

    def submodule_at(self, tree: str, path: str) -> str | None:
        """The commit of the submodule at a path, if there is one. Raises `MissingObjectError`."""
        entry = self._entry_at(tree, path)
        return entry[1].hex() if entry and entry[0] == _SUBMODULE else None

    def can_compare(self, old: str | None, new: str | None, present: Container[str]) -> bool:
        """Whether every folder in which two trees differ is among those `present`, and can be read."""
        if old == new:
            return True
        if not all(tree in present for tree in (old, new) if tree):
            return False
        try:
            before, after = (self._entries(tree).folders if tree else {} for tree in (old, new))
        except MissingObjectError:
            return False
        return all(self.can_compare(before.get(name), after.get(name), present) for name in before | after)

    def _blob_at(self, tree: str, path: str) -> str | None:
        """The id of a file or a link, or None if the tree has no such one. Raises `MissingObjectError`."""
        mode, blob = self._entry_at(tree, path) or (_SUBMODULE, b"")
        return None if mode == _SUBMODULE else intern(blob.hex())

    def _blobs_named(self, tree: str, name: str) -> list[str]:
        """The id of each file of this name, in any folder. Raises `MissingObjectError`."""
        raw = name.encode(errors="surrogateescape")
        rows = [files[raw] for files in self._every_folder(tree) if raw in files]
        return [blob.hex() for mode, blob in rows if mode.startswith(b"100")]

    def _entry_at(self, tree: str, path: str) -> tuple[bytes, bytes] | None:
        *folders, name = path.encode(errors="surrogateescape").split(b"/")
        for folder in folders:
            if not (tree := self._entries(tree).folders.get(folder, "")):
                return None
        return self._entries(tree).others.get(name)


class _Entries(NamedTuple):
    folders: dict[bytes, str]  # each one's id
    others: dict[bytes, tuple[bytes, bytes]]  # each one's mode, and its id as bytes


def _entries_of(reader: BlobReader, tree: str) -> _Entries:
    if (content := reader.read(tree)) is None:
        raise MissingObjectError(tree)
    # 100644 README.md, a zero, and then the id as bytes
    rows = re.findall(rb"(?s)0?(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), content)
    folders = {name: raw.hex() for mode, name, raw in rows if mode == _FOLDER}
    return _Entries(folders, {name: (mode, raw) for mode, name, raw in rows if mode != _FOLDER})


def _every_folder(entries: Callable[[str], _Entries], tree: str) -> list[dict[bytes, tuple[bytes, bytes]]]:
    folders = [entries(tree)]
    for folder in folders:
        folders += map(entries, folder.folders.values())
    return [folder.others for folder in folders]


def _request(steps: Iterable[Step]) -> str:
    return "".join(f"{commit} {parent}\n" if parent else f"{commit}\n" for commit, parent in steps)


def _blob(mode: bytes, name: bytes) -> str | None:
    return name.decode() if name.strip(b"0") and mode != _SUBMODULE else None


def _path(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")
