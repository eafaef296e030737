"""Data as scripts, since a page opened from `file://` may load a script but may not fetch."""

import json
from collections.abc import Hashable, Iterable
from hashlib import blake2b
from typing import TypeVar

Value = TypeVar("Value", bound=Hashable)

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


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
