"""Remember what each generated file was made from, so that a rebuild makes only those that changed."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from pullbook.output.cache import digest_bytes, keep, recall
from pullbook.output.folder import OwnedFolder, file_stamp
from pullbook.progress import Progress
from pullbook.support.workers import map_batches

Source = TypeVar("Source")
Item = TypeVar("Item")
Byproduct = TypeVar("Byproduct")

# The digest of a file's inputs; its size and time once written; what else making it gave.
_Line = tuple[bytes, tuple[int, int], Any]

_BATCH = 50  # small, since the slow pages and the changed ones lie together, and one core would get them all
_FEW_FILES = 250


class MadeOnDemand(Mapping[str, Item], Generic[Source, Item]):
    """Items that are made each time they are looked up, so that they are never all held at once."""

    def __init__(self, sources: Mapping[str, Source], make: Callable[[Source], Item]) -> None:
        self._sources, self._make = sources, make

    def __getitem__(self, path: str) -> Item:
        return self._make(self._sources[path])

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


class Ledger:
    """What each file was made from. If that is missing, damaged or from other code, all are made again."""

    def __init__(self, file: Path | None, folder: OwnedFolder, progress: Progress) -> None:
        self._file, self._folder, self._progress = file, folder, progress
        self._basis: bytes | None
        self._lines: dict[str, _Line]
        self._basis, self._lines = (recall(file) if file else None) or (None, {})

    def write(
        self,
        task: str,
        items: Mapping[str, Item],
        inputs: Callable[[Item], bytes],
        make: Callable[[Item], tuple[bytes | Iterable[bytes], Byproduct]],
        prepare: Callable[[list[Item]], None] | None = None,
        basis: bytes | None = None,
    ) -> dict[str, tuple[bytes, Byproduct]]:
        """Bring each path's file up to date, on every core. Return its inputs' digest and its by-product.

        `make` returns the file's bytes, whole or in chunks, and a by-product, which must pickle.
        `prepare` is told which items are about to be made.
        `basis` is a digest of all that the items follow from. While it stays the same, an item is looked
        at only if its file was touched.
        """

        def refresh(paths: Sequence[str]) -> dict[str, _Line]:
            batch = {path: items[path] for path in paths}
            digests = {path: inputs(item) for path, item in batch.items()}
            stale = [path for path in paths if not self._is_current(path, digests[path])]
            if prepare:
                prepare([batch[path] for path in stale])
            return {path: self._store(path, digests[path], *make(batch[path])) for path in stale}

        self._folder.claim(items)
        is_same = basis is not None and basis == self._basis
        doubtful = [path for path in items if not (is_same and self._is_current(path))]
        made: dict[str, _Line] = {}
        for done, batch in enumerate(map_batches(refresh, doubtful, _BATCH, len(doubtful) > _FEW_FILES), 1):
            made |= batch
            self._progress(task, min(done * _BATCH, len(doubtful)), len(doubtful))
        changed = made or len(items) != len(self._lines) or basis != self._basis
        self._basis, self._lines = basis, {path: made.get(path) or self._lines[path] for path in items}
        if changed and self._file:
            keep(self._file, (basis, self._lines))
        return {path: (made_from, byproduct) for path, (made_from, _, byproduct) in self._lines.items()}

    def _is_current(self, path: str, made_from: bytes | None = None) -> bool:
        known = self._lines.get(path)
        if known is None or made_from not in (None, known[0]):
            return False
        return known[1] == file_stamp(self._folder.at(path))

    def _store(self, path: str, made_from: bytes, data: bytes | Iterable[bytes], byproduct: Any) -> _Line:
        if isinstance(data, bytes):
            self._folder.write(path, data)
        else:
            self._folder.stream(path, data)
        return made_from, file_stamp(self._folder.at(path)), byproduct


def view_digest(view: object) -> bytes:
    """Hash all the values in a view. JSON spells them several times as fast as `repr`."""
    return digest_bytes(_as_json(view).encode())


def _values(value: Any) -> object:
    kind: type = type(value)
    return _getter(kind)(value)


@cache
def _getter(kind: type) -> Callable[[Any], object]:
    if is_dataclass(kind):
        # With its name, a record of a single field is not taken for that field's value.
        return attrgetter("__class__.__name__", *(field.name for field in fields(kind)))
    return sorted if kind is frozenset else repr


_as_json = json.JSONEncoder(default=_values, check_circular=False, separators=(",", ":")).encode
