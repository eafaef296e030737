"""A project's files of pins, and how far each is trusted."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path, PurePosixPath

from pullbook.stack.formats import Dependencies, files_in, format_named, is_lock, read_dependencies

# requirements/py311/base.txt, requirements-dev.lock or environment-gpu.yml, whose contents tell
_MAY_BE_PINS = re.compile(
    r"(?:^|/)(?:(?:requirements|constraints)/.*\.(?:txt|in)|requirements[^/]*\.lock|environment[^/]*\.ya?ml)$"
)
_NOT_PINS = (".sh", ".bash", ".md", ".rst", ".dockerignore")  # most scripts install nothing


class Trust(IntEnum):
    """Where a pin comes from. Of two that disagree, the lower is taken."""

    CHOSEN_LOCK = 0
    CHOSEN = 1  # with --pins or `pins`
    LOCK = 2
    INSTALLED = 3
    TOP = 4
    ABOVE = 5  # as a workspace's lock is for its members
    DEEPER = 6


def top_of_clone(folder: Path) -> Path | None:
    """The top of the git repository that holds a folder."""
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


def files_of_pins(folder: Path, inside: Iterable[str], chosen: Sequence[str]) -> dict[str, Trust]:
    """The chosen files, or else those that are found. `inside` has every path from the folder."""
    if chosen:
        return {name: Trust.CHOSEN_LOCK if is_lock(name) else Trust.CHOSEN for name in chosen}
    found = {
        name: Trust.TOP if _is_at_top(name) else Trust.DEEPER for name in sorted(filter(is_pins, inside))
    }
    found |= {path.name: Trust.LOCK for path in files_in(folder) if is_lock(path.name)}  # git may ignore one
    above = folder.parents[: len(folder.relative_to(top_of_clone(folder) or folder).parts)]
    nearest = next(filter(None, map(files_in, above)), []) if Trust.LOCK not in found.values() else []
    for path in [path for path in nearest if is_lock(path.name)] or nearest:
        found[Path(os.path.relpath(path, folder)).as_posix()] = Trust.ABOVE
    return found


def read_pins(folder: Path, files: Mapping[str, Trust]) -> dict[str, Dependencies]:
    """What each file says, with those that it includes."""
    read = {name: read_dependencies({name: folder / name}) for name in files}
    return {name: said for name, said in read.items() if said.found or _is_surely_pins(name, files[name])}


def is_pins(path: str) -> bool:
    """Whether a path from a project's folder is that of a file of pins, or may be."""
    file = PurePosixPath(path)
    if file.suffix in _NOT_PINS or (file.suffix == ".py" and file.name != "setup.py"):
        return False
    if file.name == "setup.py" and len(file.parts) > 1:  # as often as not, a module like any other
        return False
    return bool(format_named(file.name) or _MAY_BE_PINS.search(path))


def _is_surely_pins(path: str, trust: Trust) -> bool:
    return trust <= Trust.CHOSEN or format_named(PurePosixPath(path).name) is not None


def _is_at_top(path: str) -> bool:
    return "/" not in path or path.startswith(("requirements/", "constraints/"))
