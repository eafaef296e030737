"""One segment's terms and their sets of documents, cut into shards that a browser loads one at a time."""

import re
import struct
from binascii import b2a_base64
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, islice, repeat
from operator import add, iconcat, not_

from pullbook.search.documents import BAND_END, FIELD, IN_TITLE, Bands
from pullbook.search.payload import script, to_json
from pullbook.support.workers import map_batches

WIDTH = 2
MOST_DOCUMENTS = 256**WIDTH

Members = bytes  # a set of documents: a run of two-byte numbers, or a bitmap where that is no longer

_DIGITS_AS_BITS = bytes.maketrans(b"01", b"\0\1")

# The scripts of the shards, by where each starts; and of the answers to broad prefixes, by prefix.
Dictionary = tuple[dict[str, bytes], dict[str, bytes]]

SHARD_BYTES = 10_000
BROAD_PREFIX_BYTES = 20_000  # a prefix whose terms take more than this has its answer stored
ANY_ENDING = "*"  # "con*" stands for every term that starts with "con"
COMMON_WORDS = 4000
VOCABULARY = ""  # the prefix of every term, whose stored answer is the commonest words, without their sets
_FEW_DOCUMENTS = 2000  # starting workers would cost more than it saves
_JOINED = 1000  # documents
_LAST_CHARACTER = "\U0010ffff"
_PLAIN_WORD = re.compile(rf"[^\W\d]\w{{1,19}}{IN_TITLE}?")  # graph, fp8!


class Sets:
    """Makes and converts sets of one segment's documents. A mask is an integer with a bit for each."""

    def __init__(self, size: int) -> None:
        self.numbers = [number.to_bytes(WIDTH, "little") for number in range(size)]
        self.bitmap_length = -(-size // (8 * WIDTH)) * WIDTH

    def invert(self, documents: Iterable[str]) -> tuple[list[str], list[Members]]:
        """Return the sorted terms and their sets, from each document's terms, one to a line."""
        runs: defaultdict[str, bytearray] = defaultdict(bytearray)
        run_of, exhaust = runs.__getitem__, deque[object](maxlen=0).extend
        for lines, number in zip(documents, self.numbers, strict=True):
            # `for term in terms: runs[term] += number` would run millions of times, a third slower.
            exhaust(map(iconcat, map(run_of, lines.splitlines()), repeat(number)))
        terms, full = sorted(runs), self.bitmap_length
        return terms, [
            bytes(run) if len(run) < full else self._bitmap(self._mask(run)) for run in map(run_of, terms)
        ]

    def union(self, sets: Iterable[Members]) -> Members:
        """Return the documents that are in any of the sets."""
        mask, runs, full = 0, bytearray(), self.bitmap_length
        for members in sets:
            if len(members) < full:
                runs += members
            else:
                mask |= int.from_bytes(members, "little")
        mask |= self._mask(runs)
        return self._run(mask) if mask.bit_count() * WIDTH < full else self._bitmap(mask)

    def _mask(self, run: bytes | bytearray) -> int:
        digits, one = bytearray(b"0") * len(self.numbers), ord("1")
        for number in struct.unpack(f"<{len(run) // WIDTH}H", run):
            digits[number] = one
        digits.reverse()
        return int(digits, 2)

    def _bitmap(self, mask: int) -> bytes:
        return mask.to_bytes(self.bitmap_length, "little")

    def _run(self, mask: int) -> bytes:
        return b"".join(compress(self.numbers, f"{mask:b}".encode().translate(_DIGITS_AS_BITS)[::-1]))


def dictionary(documents: Sequence[Bands]) -> Dictionary:
    """Invert the documents' terms, and cut them into shards."""
    sets = Sets(len(documents))

    def invert(batch: Sequence[Sequence[str]]) -> tuple[list[str], list[Members], dict[str, bytes]]:
        [band] = batch
        terms, members = sets.invert(chain.from_iterable(joined.split(BAND_END) for joined in band))
        return terms, members, _BroadPrefixes(sets, terms, members).answers()

    # A few long strings, since a worker copies each page of memory in which it reads a short one.
    runs = (documents[start : start + _JOINED] for start in range(0, len(documents), _JOINED))
    bands = list(zip(*map(_by_band, runs), strict=True))
    inverted = map_batches(invert, bands, 1, share=len(documents) > _FEW_DOCUMENTS)
    terms, members, answers = list[str](), list[Members](), dict[str, bytes]()
    for band_terms, band_members, band_answers in inverted:
        terms += band_terms
        members += band_members
        answers |= band_answers
    return dict(_shards(terms, members)), answers | {VOCABULARY: _vocabulary(terms, members)}


def _by_band(documents: Sequence[Bands]) -> list[str]:
    return list(map(BAND_END.join, zip(*(bands.split(BAND_END) for bands in documents), strict=True)))


def _vocabulary(terms: list[str], members: list[Members]) -> bytes:
    """The commonest words, in that order. The browser splits compounds and corrects spelling by them."""
    sizes = list(map(len, members))
    commonest = map(terms.__getitem__, sorted(range(len(terms)), key=sizes.__getitem__, reverse=True))
    # A word may come twice, for titles and for the rest.
    words = (term.removesuffix(IN_TITLE) for term in commonest if _PLAIN_WORD.fullmatch(term))
    distinct = dict.fromkeys(islice(words, 2 * COMMON_WORDS))
    return script(to_json(" ".join(islice(distinct, COMMON_WORDS))))


def _offsets(terms: list[str], members: list[Members]) -> list[int]:
    return list(accumulate(map(add, map(len, terms), map(len, members)), initial=0))


def _shard(terms: list[str], members: list[Members]) -> bytes:
    names, lengths = to_json("\n".join(terms)), to_json(list(map(len, members)))
    return script(b'[%b,%b,"%b"]' % (names, lengths, b2a_base64(b"".join(members), newline=False)))


def _shards(terms: list[str], members: list[Members]) -> Iterator[tuple[str, bytes]]:
    """Take terms and their sets in order, and cut a shard whenever there are enough."""
    offsets = _offsets(terms, members)
    start = 0
    while start < len(terms):
        end = max(start + 1, bisect_right(offsets, offsets[start] + SHARD_BYTES, start) - 1)
        # Every query loads all the starts, so each is as little of its term as follows the shard before.
        first, before = terms[start], terms[start - 1] if start else ""
        name = next(first[:length] for length in range(len(first) + 1) if first[:length] > before)
        yield name, _shard(terms[start:end], members[start:end])
        start = end


class _BroadPrefixes:
    """Works out the answer to each prefix that would otherwise take many shards to look up."""

    def __init__(self, sets: Sets, terms: list[str], members: list[Members]) -> None:
        self.sets, self.terms, self.members = sets, terms, members
        self.offsets = _offsets(terms, members)
        self.found: dict[str, bytes] = {}

    def answers(self) -> dict[str, bytes]:
        for letter, start, end in self._broad_branches("", 0, len(self.terms)):
            if letter != FIELD:
                self._unite(letter, start, end)
        return self.found

    def _broad_branches(self, prefix: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """The broad prefixes that are one character longer, and where their terms are."""
        while start < end:
            longer = self.terms[start][: len(prefix) + 1]
            stop = start + 1 if longer == prefix else bisect_left(self.terms, longer + _LAST_CHARACTER, start)
            if stop - start > 1 and self.offsets[stop] - self.offsets[start] > BROAD_PREFIX_BYTES:
                yield longer, start, stop
            start = stop

    def _unite(self, prefix: str, start: int, end: int) -> tuple[Members, Members]:
        """A prefix's documents: outside titles, and in them. Longer ones go first, so a set is read once."""
        terms, members, done = list[str](), list[Members](), start
        for longer, first, stop in self._broad_branches(prefix, start, end):
            terms += (*self.terms[done:first], longer + ANY_ENDING, longer + ANY_ENDING + IN_TITLE)
            members += (*self.members[done:first], *self._unite(longer, first, stop))
            done = stop
        terms += self.terms[done:end]
        members += self.members[done:end]
        in_title = list(map(str.endswith, terms, repeat(IN_TITLE)))
        texts = self.sets.union(compress(members, map(not_, in_title)))
        titles = self.sets.union(compress(members, in_title))
        # Titles with the prefix as a whole word rank first, so they come along.
        word = prefix + IN_TITLE
        whole = members[terms.index(word)] if word in terms[:2] else b""
        names = [word, prefix + ANY_ENDING, prefix + ANY_ENDING + IN_TITLE]
        self.found[prefix] = _shard(names, [whole, texts, titles])
        return texts, titles
