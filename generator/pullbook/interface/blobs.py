"""What each blob says, worked out once and kept between builds."""

import gc
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import BlobReader, every_object, sizes
from pullbook.interface.c.headers import parse_header
from pullbook.interface.options.reader import compiled_options
from pullbook.interface.python.listing import documented_words
from pullbook.interface.python.modules import read_module
from pullbook.interface.python.pieces import Pieces
from pullbook.output.cache import keep_if_able, recall
from pullbook.progress import Progress
from pullbook.support.workers import map_batches

Value = TypeVar("Value")
Reading = Literal["python", "header", "compiled", "document"]

LARGEST_FILE = 1_000_000  # bytes

_BATCH = 400


class CachedValues(Generic[Value]):
    """A dictionary in one cache file, which is read when first needed. Only what it gains is pickled."""

    def __init__(self, file: Path | None, most: int) -> None:
        self._file, self._most = file, most
        self._new: dict[Any, Value] = {}

    @cached_property
    def values(self) -> dict[Any, Value]:
        """The dictionary, which is empty if the file is missing or from other code."""
        return {key: value for _, part in self._parts() for key, value in pickle.loads(part).items()}

    def put(self, key: object, value: Value) -> Value:
        """Add a value, and return it."""
        self.values[key] = self._new[key] = value
        return value

    def save(self) -> None:
        """Write the newest values, and free them all."""
        if self._file and (new := self._new):
            parts = self._parts()
            if sum(count for count, _ in parts) + len(new) > self._most:
                parts, new = [], dict(list(self.values.items())[-self._most :])
            keep_if_able(self._file, [*parts, (len(new), pickle.dumps(new, pickle.HIGHEST_PROTOCOL))])
        self._new = {}
        vars(self).pop("values", None)

    def _parts(self) -> list[tuple[int, bytes]]:
        """What each run added: how many values, and their pickle."""
        return (recall(self._file) if self._file else None) or []


class Answer(NamedTuple):
    """What was worked out from several blobs."""

    value: Any
    consulted: set[str]  # as a snapshot's
    versions: dict[str, object]  # the file of each module among those


class Blobs:
    """Reads blobs. A reading is None for a blob that is missing, too large or not understood."""

    def __init__(self, clone: Clone, file: Path | None, progress: Progress) -> None:
        self._clone, self._progress = clone, progress
        self._store: CachedValues[Any] = CachedValues(file, most=300_000)
        self._reader = BlobReader(clone, LARGEST_FILE)
        self._readers: dict[Reading, Callable[[bytes], Any]] = {
            "python": partial(read_module, pieces=Pieces()),
            "header": parse_header,
            "compiled": compiled_options,
            "document": documented_words,
        }
        self.read: Callable[[str], bytes | None] = lru_cache(2000)(self._read)
        self.answers: dict[Hashable, Answer] = {}  # the latest to each question, for this run alone
        self.missing: set[str] = set()  # the blobs that were not to be had, which a later fetch may bring
        self._arrived = cache(lambda blobs: not blobs.isdisjoint(sizes(clone, blobs)))

    def get(self, reading: Reading, blob: str) -> Any:
        """What a blob says."""
        try:
            return self._store.values[reading, blob]
        except KeyError:
            data = self._read(blob)
            return None if data is None else self._store.put((reading, blob), self._readers[reading](data))

    def prepare(self, wanted: Iterable[tuple[Reading, str, str]]) -> None:
        """Read many blobs on every core. Each has its path, so that a file's versions stay together."""
        known = self._store.values
        new = {(reading, blob): path for reading, path, blob in wanted if (reading, blob) not in known}
        if len(new) < _BATCH:
            return
        self._reader.__exit__()  # or each worker would hold its pipe open
        readable = (item for item in new if item[1] in self._present)
        order = sorted(readable, key=lambda item: (new[item].rpartition("/")[2], item[0]))
        for number, results in enumerate(map_batches(self._read_batch, order, _BATCH), 1):
            for item, value in results:
                self._store.put(item, value)
            self._progress("Reading source files", min(number * _BATCH, len(order)), len(order))

    def still_lacks(self, blobs: frozenset[str]) -> bool:
        """Whether the clone has none of these blobs. If so, they count as missing in this run too."""
        if blobs and self._arrived(blobs):
            return False
        self.missing |= blobs
        return True

    def cause(self, blob: str) -> Literal["unparsed", "too large", "missing"]:
        """Why a blob's reading is None."""
        if self.read(blob) is not None:
            return "unparsed"
        return "too large" if blob in self._present else "missing"

    def close(self) -> None:
        """End git, and keep what was read."""
        self._reader.__exit__()
        self._store.save()
        del self.read, self._readers, self.answers  # the first's cycle would keep them in memory

    @cached_property
    def _present(self) -> set[str]:
        return every_object(self._clone)

    def _read(self, blob: str) -> bytes | None:
        is_hopeless = "_present" in vars(self) and blob not in self._present
        data = None if is_hopeless else self._reader.read(blob)
        if data is None and blob not in self._present:
            self.missing.add(blob)
        return data

    def _read_batch(self, batch: Sequence[tuple[Reading, str]]) -> list[tuple[tuple[Reading, str], Any]]:
        results = []
        with BlobReader(self._clone, LARGEST_FILE) as reader:
            for reading, blob in batch:
                if (data := reader.read(blob)) is not None:
                    results.append(((reading, blob), self._readers[reading](data)))
        return results


class Results(Generic[Value]):
    """Cached results. One that was reached while blobs were missing holds until any of those arrives."""

    def __init__(self, blobs: Blobs, file: Path | None, most: int) -> None:
        self._blobs = blobs
        self._store: CachedValues[tuple[Value, frozenset[str]]] = CachedValues(file, most)
        self._missing = frozenset[str]()  # shared by the results, which keeps the file small

    def get(self, key: object) -> Value | None:
        """Return a result that still holds, or None."""
        kept = self._store.values.get(key)
        return kept[0] if kept and self._blobs.still_lacks(kept[1]) else None

    def put(self, key: object, value: Value) -> Value:
        """Add a result, and return it."""
        if self._missing != self._blobs.missing:
            self._missing = frozenset(self._blobs.missing)
        return self._store.put(key, (value, self._missing))[0]

    def save(self) -> None:
        """Write the newest results."""
        self._store.save()


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the cycle collector, which would scan millions of tuples again and again, and free none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # these two make all that was built old, so that it is not scanned at once
            gc.unfreeze()
            gc.enable()
