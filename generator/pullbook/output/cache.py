"""Values kept from one build to the next. One that is damaged, or from other code, counts as missing."""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pullbook.output.folder import OwnedFolder, file_stamp
from pullbook.problems import PullbookError
from pullbook.progress import Progress
from pullbook.support.files import replacing
from pullbook.support.workers import map_batches

Value = TypeVar("Value")
Item = TypeVar("Item")
Byproduct = TypeVar("Byproduct")

_SEAL_BYTES = 16
_SHAPERS = ("jinja2", "nh3", "pygments", "pymdownx", "pyromark")

# The digest of a file's inputs; its size and time once written; what else making it gave.
_Line = tuple[bytes, tuple[int, int], Any]

_BATCH = 50  # small, since the slow pages and the changed ones lie together, and one core would get them all
_FEW_FILES = 250


def digest(*parts: object) -> bytes:
    """Hash values by their `repr`, which must show all that they hold."""
    return digest_bytes(repr(parts).encode())


def digest_bytes(data: bytes) -> bytes:
    """Hash bytes."""
    return hashlib.blake2b(data, digest_size=_SEAL_BYTES).digest()


def keep(file: Path, value: Any) -> None:
    """Store a value for `recall`."""
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with replacing(file) as draft, draft.open("wb") as stream:
        stream.writelines((body, _seal(body)))


def keep_if_able(file: Path, value: Any) -> None:
    """Like `keep`, but a question can be asked of a folder that is read-only."""
    with suppress(PullbookError):
        keep(file, value)


def recall(file: Path) -> Any:
    """Return the value that `keep` stored, or None."""
    try:
        data = memoryview(file.read_bytes())
    except OSError:
        return None
    body, seal = data[:-_SEAL_BYTES], data[-_SEAL_BYTES:]
    return pickle.loads(body) if seal == _seal(body) else None


def cached(file: Path | None, inputs: bytes, make: Callable[[], Value]) -> Value:
    """Return the value in `file` if it was made from the same `inputs`, or else make and keep a new one."""
    kept: tuple[bytes, Value] | None = recall(file) if file else None
    if not kept or kept[0] != inputs:
        kept = inputs, make()
        if file:
            keep_if_able(file, kept)
    return kept[1]


def _seal(body: bytes | memoryview) -> bytes:
    return digest(zlib.crc32(body), len(body), _code_stamp())


@cache
def _code_stamp() -> bytes:
    """Changes whenever Pullbook, or a library that shapes its output, is edited or reinstalled."""
    files = [spec.origin or "" for spec in map(find_spec, _SHAPERS) if spec]
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        if not folder.endswith("__pycache__"):
            files += (f"{folder}/{name}" for name in names)
    return digest(sys.version, [(file, file_stamp(file)) for file in sorted(files)])


class Ledger:
    """Remembers what each file was made from, so that a rebuild skips those whose inputs are unchanged.

    Only ever a shortcut: when it is missing, damaged or from other code, everything is made again.
    """

    def __init__(self, file: Path | None, folder: OwnedFolder, progress: Progress) -> None:
        self._file, self._folder, self._progress = file, folder, progress
        self._lines: dict[str, _Line] = (recall(file) if file else None) or {}

    def write(
        self,
        task: str,
        items: Mapping[str, Item],
        inputs: Callable[[Item], bytes],
        make: Callable[[Item], tuple[bytes, Byproduct]],
        prepare: Callable[[list[Item]], None] | None = None,
    ) -> dict[str, tuple[bytes, Byproduct]]:
        """Bring each path's file up to date, on every core. Return its inputs' digest and its by-product.

        `make` returns the file's bytes and a by-product, which must pickle.
        `prepare` is told which items are about to be made.
        """

        def refresh(paths: Sequence[str]) -> dict[str, _Line | None]:
            digests = {path: inputs(items[path]) for path in paths}
            stale = [path for path in paths if not self._is_current(path, digests[path])]
            if prepare:
                prepare([items[path] for path in stale])
            made = {path: self._store(path, digests[path], *make(items[path])) for path in stale}
            return {path: made.get(path) for path in paths}

        self._folder.claim(items)
        lines: dict[str, _Line] = {}
        changed = len(items) != len(self._lines)
        for batch in map_batches(refresh, list(items), _BATCH, share=len(items) > _FEW_FILES):
            lines |= {path: line or self._lines[path] for path, line in batch.items()}
            changed = changed or any(batch.values())
            self._progress(task, len(lines), len(items))
        self._lines = lines
        if changed and self._file:
            keep(self._file, lines)
        return {path: (made_from, byproduct) for path, (made_from, _, byproduct) in lines.items()}

    def _is_current(self, path: str, made_from: bytes) -> bool:
        known = self._lines.get(path)
        return known is not None and known[:2] == (made_from, file_stamp(self._folder.at(path)))

    def _store(self, path: str, made_from: bytes, data: bytes, byproduct: Any) -> _Line:
        self._folder.write(path, data)
        return made_from, file_stamp(self._folder.at(path)), byproduct
