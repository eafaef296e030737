"""Keep the seeds, the cache and the clones out of the site, and out of the folder that MkDocs empties."""

import os
from collections.abc import Iterable, Iterator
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
    for source in workspace.settings.history:
        if workspace.clone_of(source).resolve().is_relative_to(site):
            raise UsageError(f"{site}: `site_dir` holds the clone of {source.repo}. Move one of them.")
    if any(folder.resolve().is_relative_to(seeds) for folder in (workspace.docs, workspace.output)):
        raise UsageError(
            f"{seeds}: the seeds folder holds the site's own pages. Give the seeds a folder of their own, "
            "and name it in `seeds`."
        )


def private_files(files: Iterable[File], workspace: Workspace) -> list[File]:
    """Return those of MkDocs' files that are seeds, or lie in the cache or in a clone, by whatever route."""
    clones = [workspace.clone_of(source) for source in workspace.settings.history]
    seeds = set(_identities_under(workspace.seeds))
    closed = {_identity(folder) for folder in (workspace.cache, *(clone / ".git" for clone in clones))} - {
        None
    }
    clone_roots = set(map(_identity, clones)) - {None}

    def is_private(file: File) -> bool:
        if not file.abs_src_path:
            return False
        path = Path(file.abs_src_path)
        # A clone may hold the site itself, so it counts only when it is met on the way down from docs_dir.
        way_down = path.parents[: file.src_uri.count("/")]
        return (
            _identity(path) in seeds
            or any(_identity(folder) in clone_roots for folder in way_down)
            or any(_identity(folder) in closed for folder in path.resolve().parents)
        )

    return list(filter(is_private, files))


def _identity(path: Path) -> _Identity | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _identities_under(root: Path) -> Iterator[_Identity]:
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (identity := _identity(Path(folder))) in visited:
            subfolders.clear()
            continue
        visited.add(identity)
        yield from filter(None, (_identity(Path(folder, name)) for name in names))
