"""Remembers what each file was made from, so that a rebuild skips those whose inputs are unchanged."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pullbook.output.cache import file_stamp, keep, recall
from pullbook.output.folder import OwnedFolder
from pullbook.progress import Progress
from pullbook.support.workers import map_batches

Item = TypeVar("Item")
Byproduct = TypeVar("Byproduct")

# The digest of a file's inputs; its size and time once written; what else making it gave.
_Line = tuple[bytes, tuple[int, int], Any]

_BATCH = 50  # small, since the slow pages and the changed ones lie together, and one core would get them all
_FEW_FILES = 250


class Ledger:
    """Only ever a shortcut: when it is missing, damaged or from other code, everything is made again."""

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
