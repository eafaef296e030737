"""Which of the user's files a path in a script or an image stands for."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import NamedTuple

from pullbook.stack.formats.file import PinsFile
from pullbook.stack.shell.flow import Word


class Copied(NamedTuple):
    """A file or a folder that was copied to a path."""

    path: str
    source: str
    stage: "Sequence[Copied | Written] | None" = None  # None for the user's own files


class Written(NamedTuple):
    """A file that a script writes or edits."""

    path: str
    content: Word | None  # None if only running the script would tell


def files_at(path: str, disk: Sequence[Copied | Written], script: PinsFile) -> list[PinsFile]:
    """What may be at a path. The folder that a script or a build starts in is not known, so each is tried."""
    for entry in reversed(disk):
        if isinstance(entry, Written):
            if entry.path == path:
                text = entry.content
                return [replace(script, name=text.file, text=text.text, first_line=text.line)] if text else []
        elif (inner := _inside(path, entry.path)) is not None:
            source = posixpath.normpath(posixpath.join(entry.source, inner))
            found = (
                list(_own(source, script)) if entry.stage is None else files_at(source, entry.stage, script)
            )
            if found:
                return found
    return []


def matching(pattern: str, script: PinsFile) -> list[str]:
    """The user's files that a source of COPY names."""
    found = (match for folder in script.folders for match in glob(pattern, root_dir=folder))
    return sorted({Path(match).as_posix() for match in found})


def _inside(path: str, folder: str) -> str | None:
    if folder == ".":
        return None if posixpath.isabs(path) else path
    prefix = f"{folder.rstrip('/')}/"
    return f"{path}/".removeprefix(prefix) if f"{path}/".startswith(prefix) else None


def _own(source: str, script: PinsFile) -> Iterator[PinsFile]:
    for path in dict.fromkeys(folder / source for folder in script.folders):
        if os.path.isfile(path):
            yield script.beside(os.path.relpath(path, script.folders[0]))
