"""One segment's terms, sorted and cut into shards that a browser can load one at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from operator import add
from os.path import commonprefix

from pullbook.search.documents import FIELD, IN_TITLE
from pullbook.search.payload import to_json
from pullbook.search.postings import bitmap_length, to_bitmap, to_mask, to_text

SHARD_BYTES = 16_000
BROAD_PREFIX_BYTES = 48_000  # a prefix that covers more than this has its answer stored
ANY_ENDING = "*"  # "con*" holds the documents of every term that starts with "con"
_LAST_CHARACTER = "\U0010ffff"


def shards(runs: Mapping[str, bytearray], size: int) -> Iterator[tuple[str, bytes]]:
    """Yield where each shard starts in the order of terms, and its JSON: terms, their sets' lengths, sets."""
    table = _Table(runs, size)
    terms, sets = table.with_broad_prefixes()
    offsets = _offsets(terms, sets)
    start = 0
    while start < len(terms):
        end = max(start + 1, bisect_right(offsets, offsets[start] + SHARD_BYTES, start) - 1)
        shared = commonprefix(terms[start - 1 : start + 1]) if start else None
        names, lengths = to_json("\n".join(terms[start:end])), to_json(list(map(len, sets[start:end])))
        yield (
            "" if shared is None else terms[start][: len(shared) + 1],
            b'[%b,%b,"%b"]' % (names, lengths, to_text(sets[start:end])),
        )
        start = end


def _offsets(terms: list[str], sets: list[bytes | bytearray]) -> list[int]:
    return list(accumulate(map(add, map(len, terms), map(len, sets)), initial=0))


class _Table:
    """Sorted terms and their sets. A set is a bitmap if it has a bitmap's length, and else a shorter run."""

    def __init__(self, runs: Mapping[str, bytearray], size: int) -> None:
        self.size = size
        self.full = bitmap_length(size)
        self.terms = sorted(runs)
        self.sets: list[bytes | bytearray] = [
            run if len(run) < self.full else to_bitmap(to_mask(run, size), size)
            for run in map(runs.__getitem__, self.terms)
        ]
        self.offsets = _offsets(self.terms, self.sets)
        self.unions: dict[str, bytes] = {}

    def with_broad_prefixes(self) -> tuple[list[str], list[bytes | bytearray]]:
        for prefix, start, end in self._branches("", 0, len(self.terms)):
            if prefix != FIELD and self._is_broad(start, end):
                self._unite(prefix, start, end)
        terms: list[str] = []
        sets: list[bytes | bytearray] = []
        done = 0
        for term, bitmap in sorted(self.unions.items()):
            place = bisect_left(self.terms, term, done)
            terms += [*self.terms[done:place], term]
            sets += [*self.sets[done:place], bitmap]
            done = place
        return terms + self.terms[done:], sets + self.sets[done:]

    def _is_broad(self, start: int, end: int) -> bool:
        return end - start > 2 and self.offsets[end] - self.offsets[start] > BROAD_PREFIX_BYTES

    def _branches(self, prefix: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """Split the terms that start with `prefix` by their next character."""
        while start < end:
            longer = self.terms[start][: len(prefix) + 1]
            stop = start + 1 if longer == prefix else bisect_left(self.terms, longer + _LAST_CHARACTER, start)
            yield longer, start, stop
            start = stop

    def _unite(self, prefix: str, start: int, end: int) -> list[int]:
        """Store a prefix's masks, outside titles and in them. Longer ones go first, so a set is read once."""
        masks = [0, 0]
        runs = [bytearray(), bytearray()]
        for longer, first, stop in self._branches(prefix, start, end):
            if self._is_broad(first, stop):
                masks = [a | b for a, b in zip(masks, self._unite(longer, first, stop), strict=True)]
                continue
            for term, members in zip(self.terms[first:stop], self.sets[first:stop], strict=True):
                if len(members) == self.full:
                    masks[term[-1] == IN_TITLE] |= int.from_bytes(members, "little")
                else:
                    runs[term[-1] == IN_TITLE] += members
        masks = [mask | to_mask(run, self.size) for mask, run in zip(masks, runs, strict=True)]
        for ending, mask in zip(("", IN_TITLE), masks, strict=True):
            self.unions[prefix + ANY_ENDING + ending] = to_bitmap(mask, self.size)
        return masks
