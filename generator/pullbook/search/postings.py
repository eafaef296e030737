"""Sets of documents, as they are gathered and as they are written.

A set is gathered as a run of four-byte numbers. A build handles millions of them, so each step here
works on a whole run at once.
"""

import struct
from binascii import b2a_base64
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import repeat
from operator import iconcat

WIDTH = 4


class Postings:
    """Which documents have each term."""

    def __init__(self) -> None:
        self.runs: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add(self, number: int, terms: Iterable[str]) -> None:
        # `for term in terms: runs[term] += packed`, without the interpreter in the loop.
        packed = number.to_bytes(WIDTH, "little")
        deque(map(iconcat, map(self.runs.__getitem__, terms), repeat(packed)), maxlen=0)


def to_mask(run: bytes | bytearray, size: int) -> int:
    """An integer with a bit set for each document of the run."""
    if not run:
        return 0
    digits, one = bytearray(b"0") * size, ord("1")
    for number in struct.unpack(f"<{len(run) // WIDTH}I", run):
        digits[number] = one
    digits.reverse()
    return int(digits, 2)


def bitmap_length(size: int) -> int:
    """The bytes in a bitmap: whole numbers' worth, so that bitmaps and runs can share one array."""
    return -(-size // (8 * WIDTH)) * WIDTH


def to_bitmap(mask: int, size: int) -> bytes:
    return mask.to_bytes(bitmap_length(size), "little")


def to_text(sets: Iterable[bytes | bytearray]) -> bytes:
    return b2a_base64(b"".join(sets), newline=False)
