"""What each blob says, worked out once and kept between builds."""

import gc
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from pullbook.cache.keys import digest_bytes
from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import BlobReader, every_object
from pullbook.interface.c.headers import Header, parse_header
from pullbook.interface.c.settings import CompiledFile, parse_compiled
from pullbook.interface.python.facts import Module
from pullbook.interface.python.listing import documented_words, names_used
from pullbook.interface.python.modules import ModuleReader
from pullbook.progress import Progress
from pullbook.support.jobs import run_jobs
from pullbook.support.pool import usable_cores

SourceKind = Literal["python", "header", "compiled", "document", "example"]

LARGEST_FILE = 2_000_000  # bytes; the stub of PyTorch's functions has 1.1 MB

_BATCH = 400
_JOBS_A_CORE = 4
# Each value is kept in a tuple, so that a file that is not understood is not taken for one not yet read.
_KEPT: dict[SourceKind, Any] = {
    "python": tuple[Module | None],
    "header": tuple[Header],
    "compiled": tuple[CompiledFile],
    "document": tuple[frozenset[str]],
    "example": tuple[frozenset[str]],
}


class Answer(NamedTuple):
    """What was worked out from several blobs."""

    value: Any
    consulted: set[str]  # as a snapshot's
    versions: dict[str, object]  # the file of each module among those


class Blobs:
    """Reads blobs. What one says is None if it is missing, too large or not understood."""

    def __init__(self, clone: Clone, cache: Cache, progress: Progress) -> None:
        self._clone, self._cache, self._progress = clone, cache, progress
        self._by_content = cache.by_content()
        self._known: dict[tuple[SourceKind, str], Any] = {}
        self._made: dict[str, bytes] = {}
        self._reader = BlobReader(clone, LARGEST_FILE)
        self._parser = _Parser(self._by_content)
        self.read: Callable[[str], bytes | None] = lru_cache(2000)(self._read)
        self.answers: dict[Hashable, Answer] = {}  # the latest to each question, for this run alone

    def get(self, kind: SourceKind, blob: str) -> Any:
        """What a blob says."""
        if not self._recall(key := (kind, blob)) and (data := self._read(blob)) is not None:
            self._known[key] = self._parser.parse(kind, blob, data)
        return self._known.get(key)

    def add(self, data: bytes) -> str:
        """Give an id to a file that no commit has. It is kept for this run alone."""
        self._made[blob := digest_bytes(data).hex()] = data
        return blob

    def prepare(self, wanted: Iterable[tuple[SourceKind, str, str]]) -> None:
        """Read many blobs on every core. Each has its path, so that a file's versions stay together."""
        new = {(kind, blob): path for kind, path, blob in wanted if not self._recall((kind, blob))}
        if len(new) < _BATCH:
            return
        self._reader.__exit__()  # or each worker would hold its pipe open
        if self._clone.supplier:  # which the workers cannot share
            self._clone.supplier.bring_blobs([blob for _, blob in new])
        readable = (item for item in new if self._has(item[1]))
        order = sorted(readable, key=lambda item: (new[item].rpartition("/")[2], item[0]))
        if (parts := min(len(order) // _BATCH, usable_cores() * _JOBS_A_CORE)) > 1 < usable_cores():
            ends = [len(order) * part // parts for part in range(parts + 1)]
            clone = Clone(self._clone.path)
            jobs = [partial(_parsed, clone, self._by_content, order[a:b]) for a, b in pairwise(ends)]
            for parsed in run_jobs(jobs, self._progress):
                self._known |= parsed

    def cause(self, blob: str) -> Literal["unparsed", "too large", "missing"]:
        """Why what a blob says is None."""
        if self.read(blob) is not None:
            return "unparsed"
        return "too large" if self._has(blob) else "missing"

    def close(self) -> None:
        """End git."""
        self._reader.__exit__()
        del self.read, self._parser, self._known, self.answers  # the first's cycle would keep them in memory

    @cached_property
    def _present(self) -> set[str]:
        return every_object(self._clone)

    def _has(self, blob: str) -> bool:
        return self._clone.supplier is not None or blob in self._present

    def _read(self, blob: str) -> bytes | None:
        if blob in self._made:
            return self._made[blob]
        is_hopeless = "_present" in vars(self) and not self._has(blob)
        data = None if is_hopeless else self._reader.read(blob)
        if data is None and not self._has(blob):
            self._cache.lacks_objects = True
        return data

    def _recall(self, key: tuple[SourceKind, str]) -> bool:
        if key not in self._known and (kept := self._by_content.get(key, _KEPT[key[0]])):
            self._known[key] = kept[0]
        return key in self._known


class _Parser:
    """Works out what blobs say, and keeps that."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._readers: dict[SourceKind, Callable[[bytes], Any]] = {
            "python": ModuleReader().read,
            "header": parse_header,
            "compiled": parse_compiled,
            "document": documented_words,
            "example": names_used,
        }

    def parse(self, kind: SourceKind, blob: str, data: bytes) -> Any:
        return self._cache.put((kind, blob), (self._readers[kind](data),))[0]


def _parsed(
    clone: Clone, cache: Cache, wanted: Sequence[tuple[SourceKind, str]], progress: Progress
) -> dict[tuple[SourceKind, str], Any]:
    parser, found = _Parser(cache), {}
    with without_collection(), BlobReader(clone, LARGEST_FILE) as reader:
        for done, (kind, blob) in enumerate(wanted, 1):
            if (data := reader.read(blob)) is not None:
                found[kind, blob] = parser.parse(kind, blob, data)
            progress("Reading source files", done, len(wanted))
    return found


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
