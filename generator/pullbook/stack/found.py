"""A project's files of pins, as they are or as they were at a commit, and how far each is trusted."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import BlobReader, tree_of
from pullbook.problems import PullbookError, UsageError
from pullbook.settings.origins import git_folder
from pullbook.stack.formats import Dependencies, files_in, format_named, is_lock, read_dependencies
from pullbook.stack.formats.file import LARGEST_FILE

_FOLDERS = ("requirements", "constraints")  # in which any text file is one of pins
_NOT_PINS = (".sh", ".bash", ".md", ".rst", ".dockerignore")  # most scripts install nothing


class Trust(IntEnum):
    """Where a pin comes from. Of two that disagree, the lower is taken."""

    CHOSEN_LOCK = 0
    CHOSEN = 1  # with --pins or `pins`
    LOCK = 2
    INSTALLED = 3
    TOP = 4
    DEEPER = 5


def top_of_clone(folder: Path) -> Path | None:
    """The top of the git repository that holds a folder."""
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


def files_of_pins(folder: Path, inside: Iterable[str], chosen: Sequence[str]) -> dict[str, Trust]:
    """The chosen files, or else those that are found. `inside` has every path from the folder."""
    if chosen:
        return {name: Trust.CHOSEN_LOCK if is_lock(name) else Trust.CHOSEN for name in chosen}
    # Git may ignore a lock, and a workspace keeps one for all of its members.
    above = folder.parents[: len(folder.relative_to(top_of_clone(folder) or folder).parts)]
    locks = ([path for path in files_in(place) if is_lock(path.name)] for place in (folder, *above))
    nearest = [Path(os.path.relpath(path, folder)).as_posix() for path in next(filter(None, locks), [])]
    found = {
        name: Trust.TOP if _is_at_top(name) else Trust.DEEPER for name in sorted(filter(_is_pins, inside))
    }
    return found | dict.fromkeys(nearest, Trust.LOCK)


def read_pins(folder: Path, files: Iterable[str]) -> dict[str, Dependencies]:
    """What each file says, with those that it includes."""
    return {name: read_dependencies({name: folder / name}) for name in files}


def read_pins_at(
    folder: Path, ref: str, chosen: Sequence[str], read_now: Collection[Path]
) -> tuple[dict[str, Trust], dict[str, Dependencies]]:
    """Find and read the files of pins of a commit, from copies. `read_now` has those that are read today."""
    if not (top := top_of_clone(folder)):
        raise UsageError(f"{folder}: --base needs a git repository, and this is in none.")
    with _checkout(top, ref) as (copy, tree, blobs):
        place = copy / folder.relative_to(top)
        start = f"{folder.relative_to(top).as_posix()}/".removeprefix("./")
        wanted = {path.relative_to(top).as_posix() for path in read_now if path.is_relative_to(top)}
        wanted |= {path for path in tree if _is_pins(path) or path.endswith(".python-version")}
        inside, copied = [path.removeprefix(start) for path in tree if path.startswith(start)], set[str]()
        while True:  # until no file includes one that has not been copied
            for path in wanted & tree.keys() - copied:
                if (data := blobs.read(tree[path])) is None:
                    raise PullbookError(f"{ref}: the clone lacks {path} at this commit. Fetch it whole.")
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                (copy / path).write_bytes(data)
                copied.add(path)
            files = files_of_pins(place, inside, chosen)
            read = read_pins(place, (name for name in files if os.path.exists(place / name)))
            tried = (path for said in read.values() for path in said.paths if path.is_relative_to(copy))
            if not (wanted := {path.relative_to(copy).as_posix() for path in tried} & tree.keys() - copied):
                return files, read


@contextmanager
def _checkout(top: Path, ref: str) -> Iterator[tuple[Path, dict[str, str], BlobReader]]:
    """An empty folder that git takes for a worktree at a commit, with its files and their reader."""
    clone = Clone(top)
    try:
        commit = clone.ask(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        ).strip()
    except GitError as error:
        raise PullbookError(str(error)) from None
    if not commit or (tree := tree_of(clone, commit)) is None:
        raise UsageError(f"{ref}: the repository has no such commit. Fetch it, or correct --base.")
    with TemporaryDirectory(prefix="pullbook-") as name, BlobReader(clone, LARGEST_FILE) as blobs:
        (git := Path(name, ".git")).mkdir()
        (git / "HEAD").write_text(f"{commit}\n", "ascii")
        (git / "commondir").write_bytes(os.fsencode(git_folder(top) or top))
        safe = {path: blob for path, blob in tree.items() if {"..", ".git"}.isdisjoint(Path(path).parts)}
        yield Path(name).resolve(), safe, blobs


def _is_pins(path: str) -> bool:
    file = PurePosixPath(path)
    if file.suffix in _NOT_PINS or (file.suffix == ".py" and file.name != "setup.py"):
        return False
    if file.name == "setup.py" and len(file.parts) > 1:  # as often as not, a module like any other
        return False
    return bool(format_named(file.name)) or (file.parent.name in _FOLDERS and file.suffix in (".txt", ".in"))


def _is_at_top(path: str) -> bool:
    return posixpath.dirname(path) in ("", *_FOLDERS)
