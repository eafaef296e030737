"""A project's files of pins as they were at a commit. They are read from copies."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import BlobReader
from pullbook.problems import PullbookError, UsageError
from pullbook.settings.origins import git_folder
from pullbook.stack.formats import Dependencies
from pullbook.stack.formats.file import LARGEST_FILE
from pullbook.stack.found import Trust, files_of_pins, is_pins, read_pins, top_of_clone

_LINK = "120000"
_BESIDE_PINS = (".python-version", "uv.toml", "setup.py")


def read_pins_at(
    folder: Path, ref: str, chosen: Sequence[str], read_now: Collection[Path]
) -> tuple[dict[str, Trust], dict[str, Dependencies]]:
    """Find and read the files of pins of a commit. `read_now` has all that is read for today's."""
    if not (top := top_of_clone(folder)):
        raise UsageError(f"{folder}: --base needs a git repository, and this is in none.")
    with _empty_checkout(top, ref) as checkout:
        place, start = (
            checkout.folder / folder.relative_to(top),
            "/".join([*folder.relative_to(top).parts, ""]),
        )
        place.mkdir(parents=True, exist_ok=True)
        inside = [path.removeprefix(start) for path in checkout.tree if path.startswith(start)]
        checkout.copy([path for path in checkout.tree if is_pins(path) or path.endswith(_BESIDE_PINS)])
        checkout.copy([*(os.path.normpath(start + name) for name in chosen), *_named_from(top, read_now)])
        while True:  # until no file includes one that has not been copied
            files = files_of_pins(place, inside, chosen)
            read = read_pins(place, {name: files[name] for name in files if os.path.lexists(place / name)})
            if not checkout.copy(_named_from(checkout.folder, [p for s in read.values() for p in s.paths])):
                return files, read


class _Checkout:
    def __init__(self, folder: Path, clone: Clone, commit: str, blobs: BlobReader) -> None:
        self.folder, self._commit, self._blobs = folder, commit, blobs
        rows = (os.fsdecode(row).partition("\t") for row in clone.stream(["ls-tree", "-r", "-z", commit]))
        self.tree = {path: about.split()[::2] for about, _, path in rows if " blob " in about}

    def copy(self, paths: Collection[str]) -> bool:
        """Copy those of some paths that the commit has, and say whether any was new."""
        new = [path for path in set(paths) & self.tree.keys() if not os.path.lexists(self.folder / path)]
        for path in new:
            (mode, blob), file = self.tree.pop(path), self.folder / path
            if (data := self._blobs.read(blob)) is None:
                raise PullbookError(f"{path}: the clone lacks it at {self._commit[:12]}. Fetch that whole.")
            if file.resolve().is_relative_to(self.folder):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.symlink_to(os.fsdecode(data)) if mode == _LINK else file.write_bytes(data)
        return bool(new)


@contextmanager
def _empty_checkout(top: Path, ref: str) -> Iterator[_Checkout]:
    """Git takes it for a worktree at the commit, which is how its submodules are read."""
    clone = Clone(top)
    try:
        commit = clone.ask(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        ).strip()
        if not commit:
            raise UsageError(f"{ref}: the repository has no such commit. Fetch it, or correct --base.")
        with TemporaryDirectory(prefix="pullbook-") as name, BlobReader(clone, LARGEST_FILE) as blobs:
            (git := Path(name, ".git")).mkdir()
            (git / "HEAD").write_text(f"{commit}\n", "ascii")
            (git / "commondir").write_bytes(os.fsencode(git_folder(top) or top))
            yield _Checkout(Path(name).resolve(), clone, commit, blobs)
    except GitError as error:
        raise PullbookError(str(error)) from None


def _named_from(top: Path, paths: Collection[Path]) -> list[str]:
    return [path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)]
