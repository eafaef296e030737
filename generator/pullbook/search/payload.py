"""Data as scripts, since a page opened from `file://` may load a script but may not fetch."""

import json
from hashlib import blake2b

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def to_json(value: object) -> bytes:
    # Half a surrogate pair has no UTF-8, and Python's escape for it is also JSON's.
    return _encode(value).encode("utf-8", "backslashreplace")


def script(data: bytes) -> bytes:
    """A script that leaves JSON on its own element, for whoever added it."""
    return b"document.currentScript.payload=%b;\n" % data


def stamp(content: bytes) -> str:
    """A name that changes with the content, so that no browser's cache can mix two builds."""
    return blake2b(content, digest_size=5).hexdigest()
