"""Keep the inputs and the cache out of the site, and out of the folder that MkDocs empties."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mkdocs.structure.files import File

from pullbook.problems import UsageError
from pullbook.settings import Workspace

# A device and an inode. Unlike a path, it is the same through every link and in any letter case.
_Identity = tuple[int, int]


def check_folders(workspace: Workspace, site_dir: str) -> None:
    """Refuse a layout in which a build would delete its input, or take its own pages for seeds."""
    site, seeds = Path(site_dir).resolve(), workspace.seeds.resolve()
    if site.is_relative_to(seeds) or seeds.is_relative_to(site):
        raise UsageError(f"{site}: `site_dir` overlaps the seeds folder. Set one of them elsewhere.")
    for source in (*workspace.settings.history, *workspace.left_out):
        if any(folder.resolve().is_relative_to(site) for folder in workspace.folders_of(source)):
            raise UsageError(f"{site}: `site_dir` holds the clone of {source.repo}. Move one of them.")
    if any(folder.resolve().is_relative_to(seeds) for folder in (workspace.docs, workspace.output)):
        raise UsageError(
            f"{seeds}: the seeds folder holds the site's own pages. Give the seeds a folder of their own, "
            "and name it in `seeds`."
        )


def private_files(files: Iterable[File], workspace: Workspace) -> list[File]:
    """Return those of MkDocs' files that are inputs, or lie in the cache or in a clone, by whatever route."""
    listed = (*workspace.settings.history, *workspace.left_out)
    clones = [folder for source in listed for folder in workspace.folders_of(source)]
    code = [path for path in map(workspace.path_of, workspace.settings.stack.code) if path.exists()]
    # A folder of code may hold the site itself. Of that one, only what is read as code is kept back.
    around = [path for path in code if workspace.docs.resolve().is_relative_to(path.resolve())]
    apart = [path for path in code if path not in around]
    inputs = _identities([*_files_under(workspace.seeds), *pin_files(workspace), *apart, *_code_in(around)])
    roots = _identities([*clones, *apart])
    closed = _identities([workspace.cache, *apart, *(clone / ".git" for clone in clones)])

    def is_private(file: File) -> bool:
        if not file.abs_src_path:
            return False
        path = Path(file.abs_src_path)
        # A clone may hold the site itself, so it counts only when it is met on the way down from docs_dir.
        way_down = path.parents[: file.src_uri.count("/")]
        checks = (([path], inputs), (way_down, roots), (path.resolve().parents, closed))
        return any(_identities(places) & private for places, private in checks)

    return list(filter(is_private, files))


def pin_files(workspace: Workspace) -> list[Path]:
    """Return the files that `stack.pins` lists, and those that they include."""
    if not workspace.settings.stack.pins:
        return []
    from pullbook.stack import pins  # its parsers are slow to load, and often not needed

    return pins.pin_files(workspace)


def _code_in(folders: list[Path]) -> list[Path]:
    if not folders:
        return []
    from pullbook.check.code.folders import UserCode  # its parsers are slow to load, and often not needed

    code = UserCode(folders)
    return [file.path for file in (*code.files, *code.patches, *code.unsearched)]


def _identities(paths: Iterable[Path]) -> set[_Identity]:
    found = set()
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            found.add((status.st_dev, status.st_ino))
    return found


def _files_under(root: Path) -> Iterator[Path]:
    visited: set[_Identity] = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (identity := _identities([Path(folder)])) & visited:
            subfolders.clear()
            continue
        visited |= identity
        yield from (Path(folder, name) for name in names)
