"""Give a new seed a name that says what it holds, without overwriting any other."""

import os
import re
from itertools import count
from pathlib import Path

from pullbook.model import Reading
from pullbook.read.clutter import PAGE_ENDINGS
from pullbook.read.files import GZIP_MARK, NOTE_SUFFIX
from pullbook.settings import Workspace
from pullbook.support.files import locked, write_atomically

_ENDING_FOR = {"json": ".json", "html": ".html", "text": ".txt"}
_LONGEST_STEM = 100


def save_seed(data: bytes, reading: Reading, workspace: Workspace) -> tuple[str, bool]:
    """The name of the file that holds `data`, and whether it is new."""
    stem, ending = _stem(reading), _ending(reading, data)
    names = (f"{stem}{'' if copy == 1 else f'.{copy}'}{ending}" for copy in count(1))
    with locked(workspace.cache / "add.lock", "add"):
        while os.path.lexists(file := workspace.seeds / next(names)):
            if file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data:
                return file.name, False
        write_atomically(file, data)
    return file.name, True


def _stem(reading: Reading) -> str:
    if reading.note:
        about = f"{reading.note.pr.repo} {reading.note.pr.number}" if reading.note.pr else reading.note.file
        return _slug(Path(reading.path).name[: -len(NOTE_SUFFIX)]) or _slug(about or "") or "untitled"
    keys = {record.key for record in reading.records}
    if len(keys) != 1:
        repos = {key.repo for key in keys}
        return _slug(f"{repos.pop() if len(repos) == 1 else ''} pulls")
    record = reading.records[0]
    return _slug(f"{record.repo} {record.number}" if record.repo else f"{record.number} {record.title or ''}")


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:_LONGEST_STEM].rstrip("-")


def _ending(reading: Reading, data: bytes) -> str:
    if reading.note:
        return NOTE_SUFFIX
    zipped = ".gz" if data.startswith(GZIP_MARK) else ""
    given = Path(reading.path.lower().removesuffix(".gz")).suffix
    if given in PAGE_ENDINGS and os.path.lexists(reading.path):
        return given + zipped
    return _ENDING_FOR[reading.records[0].origin if reading.records else "json"] + zipped
