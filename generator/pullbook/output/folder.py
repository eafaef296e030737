"""A folder in which Pullbook rewrites and deletes only what it wrote."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pullbook.problems import PullbookError
from pullbook.support.files import write_atomically, writing

MANIFEST = ".pullbook-files"
_BUFFER = 1 << 16  # naming a size spares `open` a system call
# An empty step or `..`, by which a damaged manifest or a forged cache could lead outside the folder
_OUTSIDE = re.compile(r"(?:\A|[/\\])(?:\.\.)?(?:\Z|[/\\])")


class OwnedFolder:
    """Claim paths, write them, then finish.

    A claim reaches the manifest before its file exists, so whatever an interrupted run left behind
    is still known to be ours, and the next run rewrites or removes it.
    """

    def __init__(self, root: Path, overwrite: bool = False) -> None:
        self.root = root
        self.claimed: set[str] = set()
        self._overwrite = overwrite
        self.owned = self._read_manifest()  # the paths that this run or an earlier one has claimed

    def adopt(self, paths: Iterable[str]) -> None:
        """Take over files that are known to be generated, though not by Pullbook."""
        if new := set(paths) - self.owned:
            self.refuse_links(new)
            self._record(self.owned | new)

    def refuse_links(self, paths: Iterable[str]) -> None:
        """Stop if a path is a symbolic link or lies behind one, since Pullbook makes none."""
        wanted = set(paths)
        suspects = _folders_of(wanted) | wanted
        if link := min((path for path in suspects if os.path.islink(self.at(path))), default=None):
            raise PullbookError(
                f"{self.at(link)}: this is a symbolic link, and Pullbook will not write or delete through "
                "it. Move it away, or choose another folder in mkdocs.yml."
            )

    def claim(self, paths: Iterable[str]) -> None:
        """Reserve paths for this run, or stop if something of the user's is in the way."""
        wanted = set(paths)
        self.refuse_links(wanted - self.claimed)
        new = wanted - self.owned
        if outside := min(filter(_OUTSIDE.search, new), default=None):
            raise PullbookError(f"{outside}: this is outside {self.root}. Delete .cache, and run again.")
        present = (path for path in new if os.path.lexists(self.at(path)))
        if not self._overwrite and (taken := min(present, default=None)):
            raise PullbookError(
                f"{self.at(taken)}: Pullbook did not write this file, and will not overwrite it. "
                f"Move it away, or choose another folder in mkdocs.yml. If {MANIFEST} was lost, and nothing "
                "in that folder is yours, delete the folder."
            )
        self.claimed |= wanted
        if new:
            self._record(self.owned | new)
        for folder in _parents_of(wanted):
            with writing(self.at(folder)):
                os.makedirs(self.at(folder), exist_ok=True)

    def write(self, path: str, data: bytes | Iterable[bytes]) -> None:
        """Write a claimed file from the first chunk that differs, so that watchers see only real changes."""
        assert path in self.claimed, path
        file, chunks = self.at(path), [data] if isinstance(data, bytes) else data
        with writing(file):
            if os.access(file, os.F_OK):
                _rewrite(file, chunks)
            else:
                with open(file, "wb", _BUFFER) as stream:
                    stream.writelines(chunks)

    def write_all(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Claim and write each file."""
        contents = dict(files)
        self.claim(contents)
        for path, data in contents.items():
            self.write(path, data)

    def read(self, path: str) -> bytes:
        """Return a file's bytes."""
        return Path(self.at(path)).read_bytes()

    def chunks(self, path: str) -> Iterator[bytes]:
        """Yield a file's bytes, a megabyte at a time."""
        with open(self.at(path), "rb") as stream:
            while chunk := stream.read(1 << 20):
                yield chunk

    def finish(self) -> set[str]:
        """Remove what earlier runs wrote and this one did not claim, and return those paths."""
        stale = self.owned - self.claimed
        # A link or a folder that has taken a file's place is the user's.
        files = [
            path for path in stale if os.path.isfile(self.at(path)) and not os.path.islink(self.at(path))
        ]
        self.refuse_links(files)
        for path in files:
            os.unlink(self.at(path))
        for folder in sorted(_folders_of(stale), reverse=True):
            with suppress(OSError, PullbookError):  # it is not empty, or is behind a link
                self.refuse_links([folder])
                os.rmdir(self.at(folder))
        if stale:
            self._record(set(self.claimed))
        return stale

    def unlisted(self, under: str = "") -> Iterator[str]:
        """Yield the files in a folder that the list lacks, leaving out any folder with a list of its own."""
        start = len(self.at(""))
        for folder, subfolders, names in os.walk(self.at(under)):
            subfolders[:] = sorted(s for s in subfolders if not os.path.exists(f"{folder}/{s}/{MANIFEST}"))
            paths = (os.path.join(folder, name)[start:].replace(os.sep, "/") for name in names)
            yield from sorted(path for path in paths if path not in self.owned)

    def at(self, path: str) -> str:
        """Return where a path is on disk."""
        return f"{self.root}/{path}"

    def _record(self, paths: set[str]) -> None:
        write_atomically(self.root / MANIFEST, "".join(f"{path}\n" for path in sorted(paths)).encode())
        self.owned = paths

    def _read_manifest(self) -> set[str]:
        try:
            lines = (self.root / MANIFEST).read_text("utf-8", errors="replace").splitlines()
        except (FileNotFoundError, NotADirectoryError):
            return set()
        return {line for line in lines if line.isprintable() and not _OUTSIDE.search(line)}


def other_owned_folders(parent: Path, own: Path) -> Iterator[Path]:
    """Yield the folders under `parent`, other than `own`, that Pullbook has written to."""
    for folder, subfolders, names in os.walk(parent):
        subfolders[:] = sorted(name for name in subfolders if Path(folder, name) != own)
        if MANIFEST in names:
            subfolders.clear()
            yield Path(folder)


def file_stamp(file: str) -> tuple[int, int]:
    """Return a file's size and time, or -1 for both if it is missing."""
    try:
        status = os.stat(file)
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns


def file_stamps(root: Path) -> dict[str, tuple[int, int]]:
    """Return the size and time of each file under `root`, except links and Pullbook's own list."""
    files = (
        os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names if name != MANIFEST
    )
    start = len(os.path.join(root, ""))
    return {file[start:].replace(os.sep, "/"): file_stamp(file) for file in files if not os.path.islink(file)}


def _parents_of(paths: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[0] for path in paths}


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for folder in _parents_of(paths):
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _rewrite(file: str, chunks: Iterable[bytes]) -> None:
    status = os.stat(file)
    if is_shared := status.st_nlink > 1:  # writing into it would change the user's copy too
        os.unlink(file)
    with open(file, "w+b" if is_shared else "r+b", _BUFFER) as stream:
        is_same = True
        for chunk in chunks:
            if is_same and (old := stream.read(len(chunk))) != chunk:
                is_same = False
                stream.seek(-len(old), os.SEEK_CUR)
            if not is_same:
                stream.write(chunk)
        if stream.tell() < status.st_size:
            stream.truncate()
