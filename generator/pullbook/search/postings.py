"""Sets of documents. A set is a run of two-byte numbers, or a bitmap where that is no longer."""

import struct
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import compress, repeat
from operator import iconcat

WIDTH = 2
MOST_DOCUMENTS = 256**WIDTH

Members = bytes

_DIGITS_AS_BITS = bytes.maketrans(b"01", b"\0\1")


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
