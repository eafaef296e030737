"""Remember what each generated file was made from, so that a rebuild makes only those that changed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from typing_extensions import TypeForm

from pullbook.cache.keys import digest_bytes
from pullbook.cache.store import Cache
from pullbook.output.folder import OwnedFolder, file_stamp
from pullbook.progress import Progress
from pullbook.support.workers import map_batches

Item = TypeVar("Item")
Byproduct = TypeVar("Byproduct")

# The digest of a file's inputs; its size and time once written; what else making it gave.
_Line = tuple[bytes, tuple[int, int], Byproduct]

_BATCH = 50  # small, since the slow pages and the changed ones lie together, and one core would get them all
_FEW_FILES = 250


@dataclass(frozen=True)
class Ledger:
    """What each file of a folder was made from. If the cache has lost that, all are made again."""

    cache: Cache
    folder: OwnedFolder
    progress: Progress

    def write(
        self,
        task: str,
        paths: Collection[str],
        item_at: Callable[[str], Item],
        inputs: Callable[[Item], bytes],
        make: Callable[[Item], tuple[bytes | Iterable[bytes], Byproduct]],
        kind: TypeForm[Byproduct],
        basis: bytes | None,
    ) -> dict[str, tuple[bytes, Byproduct]]:
        """Bring each path's file up to date, on every core. Return its inputs' digest and its by-product.

        `task` names the step, both to the user and in the cache.
        `item_at` is asked in the workers, so the items are never all held at once.
        `make` returns the file's bytes, whole or in chunks, and a by-product of that `kind`.
        `basis` is a digest of all that the items follow from. While it stays the same, an item is looked
        at only if its file was touched.
        """
        known: dict[str, _Line[Byproduct]]
        kept = self.cache.get(task, tuple[bytes | None, dict[str, _Line[kind]]])  # type: ignore[valid-type]
        old_basis, known = kept or (None, {})

        def is_intact(path: str) -> bool:
            return path in known and known[path][1] == file_stamp(self.folder.at(path))

        def refresh(batch: Sequence[str]) -> dict[str, _Line[Byproduct]]:
            lines = {}
            for path in batch:
                made_from = inputs(item := item_at(path))
                if not is_intact(path) or known[path][0] != made_from:
                    data, byproduct = make(item)
                    self.folder.write(path, data)
                    lines[path] = made_from, file_stamp(self.folder.at(path)), byproduct
            return lines

        self.folder.claim(paths)
        is_same = basis is not None and basis == old_basis
        doubtful = [path for path in paths if not (is_same and is_intact(path))]
        made: dict[str, _Line[Byproduct]] = {}
        for done, batch in enumerate(map_batches(refresh, doubtful, _BATCH, len(doubtful) > _FEW_FILES), 1):
            made |= batch
            self.progress(task, min(done * _BATCH, len(doubtful)), len(doubtful))
        lines = {path: made.get(path) or known[path] for path in paths}
        if made or len(lines) != len(known) or basis != old_basis:
            self.cache.put(task, (basis, lines))
        return {path: (made_from, byproduct) for path, (made_from, _, byproduct) in lines.items()}


def view_digest(view: object) -> bytes:
    """Hash all the values in a view. JSON spells them several times as fast as `repr`."""
    return digest_bytes(msgspec.json.encode(view, enc_hook=repr))
