"""Keep the store within its size, and clear away the pickles that earlier versions kept."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

FOLDER = "store"
MOST_BYTES = 2_000_000_000

_FILE_BYTES = 16_000  # added for each file, which bounds their number too
_PICKLE = b"\x80\x05"


@cache
def clean_once(root: Path) -> None:
    """Do it before a run's first write, so that no run loses what it has just kept."""
    with suppress(OSError):
        _remove_pickles(root)
    with suppress(OSError):
        files = (os.path.join(folder, name) for folder, _, names in os.walk(root / FOLDER) for name in names)
        room = MOST_BYTES
        for file, stat in sorted(((f, os.lstat(f)) for f in files), key=lambda each: -each[1].st_mtime):
            room -= stat.st_size + _FILE_BYTES
            if room < 0:
                os.unlink(file)


def _remove_pickles(root: Path) -> None:
    for folder, subfolders, names in os.walk(root):  # which follows no link
        if folder == str(root):
            subfolders[:] = {"catalogs", "histories", "search"}.intersection(subfolders)
        for file in filter(os.path.isfile, (Path(folder, name) for name in names)):
            with file.open("rb") as stream:
                is_pickle = stream.read(len(_PICKLE)) == _PICKLE
            if is_pickle:
                file.unlink()
