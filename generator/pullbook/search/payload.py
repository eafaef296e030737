"""Data as scripts, since a page opened from `file://` may load a script but may not fetch."""

import json
from collections.abc import Generator, Hashable, Iterable, Sequence
from hashlib import blake2b
from itertools import compress, count
from operator import ne
from typing import TypeVar

Value = TypeVar("Value", bound=Hashable)

_SHORTEST_RUN = 4  # on average, for runs to take less room than a code for each value
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

File = tuple[str, bytes]  # a path under assets/, and its content
FOLDER = "index"


def to_json(value: object) -> bytes:
    """Return compact JSON."""
    # Half a surrogate pair has no UTF-8, and Python's escape for it is also JSON's.
    return _encode(value).encode("utf-8", "backslashreplace")


def script(data: bytes) -> bytes:
    """Wrap JSON in a script that leaves it on its own element, for whoever added it."""
    return b"document.currentScript.payload=%b;\n" % data


def stamp(content: bytes) -> str:
    """Return a name that changes with the content, so that no browser's cache can mix two builds."""
    return blake2b(content, digest_size=5).hexdigest()


def tabulate(values: Iterable[Value]) -> tuple[list[Value], list[int]]:
    """Return the distinct values in order of appearance, and each value's place among them."""
    places: dict[Value, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return list(places), codes


def edges(numbers: Iterable[int]) -> tuple[int, ...]:
    """Return where each run of consecutive numbers starts and stops: 3, 4, 5 and 9 give 3, 6, 9, 10."""
    present = set(numbers)
    return tuple(sorted(present ^ {number + 1 for number in present}))


def column(values: Iterable[Hashable]) -> dict[str, Sequence[object]]:
    """Tabulate values. Where most repeat the one before, keep only the code at the start of each run."""
    groups, codes = tabulate(values)
    starts = list(compress(count(), map(ne, codes, [None, *codes])))
    if len(starts) * _SHORTEST_RUN > len(codes):
        return {"groups": groups, "codes": codes}
    return {"groups": groups, "codes": [codes[start] for start in starts], "starts": starts}


def stamped(name: str, value: object) -> Generator[File, None, str]:
    """Yield a file of the index whose name changes with its content, and return that name. Bytes are JSON."""
    data = value if isinstance(value, bytes) else to_json(value)
    file = f"{name}-{stamp(data)}.js"
    yield f"{FOLDER}/{file}", script(data)
    return file
