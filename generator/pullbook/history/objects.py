"""A clone's trees and blobs, of which a partial clone may lack any."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, Self

from pullbook.history.git import Clone, GitError

# A commit's id, and that of the commit to compare it with, which a first commit lacks.
Step = tuple[str, str | None]

_SUBMODULE = b"160000"
_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--no-abbrev")


class FileChange(NamedTuple):
    """One path that a commit changed. A side with no blob, as of a new file or a submodule, is None."""

    path: str
    old: str | None
    new: str | None


def tree_of(clone: Clone, commit: str) -> dict[str, str] | None:
    """Each file of a commit with its blob's id, or None if the clone lacks its trees. Links are left out."""
    with suppress(GitError):
        rows = [row.split(b"\t", 1) for row in clone.stream(["ls-tree", "-r", "-z", commit]) if row]
        return {_path(path): about.split()[2].decode() for about, path in rows if about.startswith(b"100")}
    return None


def sizes(clone: Clone, ids: Iterable[str]) -> dict[str, int]:
    """The size of each of these objects that the clone has, and perhaps of others."""

    def listed(*options: str, request: str = "") -> dict[str, int]:
        arguments = ["cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", *options]
        rows = (row.decode().partition(" ") for row in clone.stream(arguments, request, b"\n"))
        return {name: int(size) for name, _, size in rows if size.isdigit()}

    try:
        return listed(request="".join(f"{name}\n" for name in ids))
    except GitError:  # older versions of git end at an object that a partial clone lacks
        return listed("--batch-all-objects", "--unordered")


def file_changes(clone: Clone, steps: Iterable[Step]) -> Iterator[list[FileChange]]:
    """What each step changed, in the order given. This needs trees, but no blobs."""
    records = clone.stream([*_DIFF, "--raw", "-z"], _request(steps))
    changes: list[FileChange] | None = None
    for record in records:
        if changes is not None and record.startswith(b":"):
            old_mode, new_mode, old, new, _ = record[1:].split()
            changes.append(FileChange(_path(next(records)), _blob(old_mode, old), _blob(new_mode, new)))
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
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = answers.readline().split()
        if not header:  # older versions of git end at a blob that a partial clone lacks
            self.__exit__()
        if len(header) != 3:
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


def _request(steps: Iterable[Step]) -> str:
    return "".join(f"{commit} {parent}\n" if parent else f"{commit}\n" for commit, parent in steps)


def _blob(mode: bytes, name: bytes) -> str | None:
    return name.decode() if name.strip(b"0") and mode != _SUBMODULE else None


def _path(raw: bytes) -> str:
    return raw.decode(errors="replace")
