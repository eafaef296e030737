"""Reads every file in the seeds folder, except the clutter that systems, browsers and editors leave."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pullbook.model import Reading
from pullbook.progress import Progress
from pullbook.read.files import cannot_open, read_file
from pullbook.read.limits import MEGABYTE
from pullbook.support.workers import map_batches

# Starting workers costs about as much as reading this much.
_WORTH_SHARING = 16 * MEGABYTE
_BATCHES = 64

PAGE_ENDINGS = (".html", ".htm", ".mhtml", ".mht", ".md", ".txt", ".json", ".jsonl")
SYNC_CURSOR = ".cursor.json"

# What browsers, in several languages, add to a page's name for the folder of its images and scripts.
_ASSET_FOLDERS = (
    "_files", "-dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_pliki", ".files",
)  # fmt: skip
_ASSETS = (".css", ".js", ".js.download", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico")
_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir", SYNC_CURSOR})
_STARTS = ("._", ".#", ".~", "~$")
_ENDS = ("~", ":zone.identifier", ".crdownload", ".part", ".swp")


class _Seed(NamedTuple):
    path: str
    file: Path
    size: int


def read_seeds(folder: Path, progress: Progress) -> list[Reading]:
    """One reading for each file under `folder`, in order of path."""
    if not folder.exists():
        return []
    found = list(_walk(folder))
    seeds = [item for item in found if isinstance(item, _Seed)]
    readings: list[Reading] = []
    is_large = sum(seed.size for seed in seeds) >= _WORTH_SHARING
    size = len(seeds) // _BATCHES + 1 if is_large else 1
    for batch in map_batches(lambda some: [read_file(s.file, s.path) for s in some], seeds, size, is_large):
        readings += batch
        progress("Reading seeds", len(readings), len(seeds))
    readings += (item for item in found if isinstance(item, Reading))
    return sorted(readings, key=lambda reading: reading.path)


def seeds_state(folder: Path) -> list[object] | None:
    """The name and a hash of each file that `read_seeds` would read, or what stands in its way."""
    if not folder.exists():
        return None
    return [(item.path, _hash(item.file)) if isinstance(item, _Seed) else item for item in _walk(folder)]


def _hash(file: Path) -> str | None:
    if not os.path.isfile(file):  # opening a pipe would wait for ever
        return None
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        return error.strerror


def _walk(root: Path) -> Iterator[_Seed | Reading]:
    """Yield each file, and a problem for each place that cannot be listed. Links come after real folders."""
    visited: set[str] = set()
    waiting = [(root, "")]
    while waiting:
        folder, prefix = waiting.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            yield Reading(path=prefix.rstrip("/") or ".", problem=cannot_open(error))
            continue
        for name in names:
            file, path = folder / name, prefix + os.fsencode(name).decode(errors="replace")
            if _is_clutter(file):
                continue
            if not os.path.isdir(file):
                yield _Seed(path, file, os.path.getsize(file) if os.path.isfile(file) else 0)
            else:
                waiting.insert(0 if file.is_symlink() else len(waiting), (file, f"{path}/"))


def _is_clutter(file: Path) -> bool:
    name = file.name.lower()
    if name in _NAMES or name.startswith(_STARTS) or name.endswith(_ENDS):
        return True
    if name.startswith("."):  # a page's title can start with a dot, as ".NET" does
        return os.path.isdir(file) or not name.removesuffix(".gz").endswith(PAGE_ENDINGS)
    return name.endswith(_ASSET_FOLDERS) and os.path.isdir(file) and _is_from_browser(file)


def is_seed(file: Path, seeds: Path) -> bool:
    """Whether reading the folder `seeds` reaches `file`."""
    if not file.is_relative_to(seeds):
        return False
    depth = len(file.relative_to(seeds).parts)
    return not any(map(_is_clutter, [file, *file.parents][:depth]))


def _is_from_browser(folder: Path) -> bool:
    ending = next(ending for ending in _ASSET_FOLDERS if folder.name.lower().endswith(ending))
    page = folder.name[: -len(ending)]
    if any(os.path.exists(folder.parent / f"{page}{html}") for html in (".html", ".htm")):
        return True
    try:
        return any(name.lower().endswith(_ASSETS) for name in os.listdir(folder))
    except OSError:
        return False  # so that reading it reports why
