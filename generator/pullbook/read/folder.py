"""Finds the files in the seeds folder, and reads them all."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pullbook.model import Reading
from pullbook.progress import Progress, silent
from pullbook.read.clutter import is_clutter
from pullbook.read.files import cannot_open, read_file
from pullbook.read.limits import MEGABYTE
from pullbook.support.workers import map_batches

# Starting workers costs about as much as reading this much.
_WORTH_SHARING = 16 * MEGABYTE
_BATCHES = 64


class _Seed(NamedTuple):
    path: str
    file: Path
    size: int


def read_seeds(folder: Path, progress: Progress = silent) -> list[Reading]:
    """One reading for each file under `folder`, in order of path."""
    if not folder.exists():
        return []
    found = list(_walk(folder))
    seeds = [item for item in found if isinstance(item, _Seed)]
    readings: list[Reading] = []
    for batch in _read_batches(seeds):
        readings += batch
        progress("Reading seeds", len(readings), len(seeds))
    readings += (item for item in found if isinstance(item, Reading))
    return sorted(readings, key=lambda reading: reading.path)


def _read_batches(seeds: list[_Seed]) -> Iterator[list[Reading]]:
    if sum(seed.size for seed in seeds) < _WORTH_SHARING:
        return (_read_batch([seed]) for seed in seeds)
    return map_batches(_read_batch, seeds, size=len(seeds) // _BATCHES + 1)


def _read_batch(seeds: Sequence[_Seed]) -> list[Reading]:
    return [read_file(seed.file, seed.path) for seed in seeds]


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
            if is_clutter(file):
                continue
            if not os.path.isdir(file):
                yield _Seed(path, file, os.path.getsize(file) if os.path.isfile(file) else 0)
            else:
                waiting.insert(0 if file.is_symlink() else len(waiting), (file, f"{path}/"))
