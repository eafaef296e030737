"""Values kept from one build to the next. One that is damaged, or from other code, counts as missing."""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pullbook.problems import PullbookError
from pullbook.support.files import replacing

Value = TypeVar("Value")

_SEAL_BYTES = 16
_SHAPERS = ("jinja2", "nh3", "pygments", "pymdownx", "pyromark")


def digest(*parts: object) -> bytes:
    """Hash values by their `repr`, which must show all that they hold."""
    return digest_bytes(repr(parts).encode())


def digest_bytes(data: bytes) -> bytes:
    """Hash bytes."""
    return hashlib.blake2b(data, digest_size=_SEAL_BYTES).digest()


def keep(file: Path, value: Any) -> None:
    """Store a value for `recall`."""
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with replacing(file) as draft, draft.open("wb") as stream:
        stream.writelines((body, _seal(body)))


def recall(file: Path) -> Any:
    """Return the value that `keep` stored, or None."""
    try:
        data = memoryview(file.read_bytes())
    except OSError:
        return None
    body, seal = data[:-_SEAL_BYTES], data[-_SEAL_BYTES:]
    return pickle.loads(body) if seal == _seal(body) else None


def cached(file: Path | None, inputs: bytes, make: Callable[[], Value]) -> Value:
    """Return the value in `file` if it was made from the same `inputs`, or else make and keep a new one."""
    kept: tuple[bytes, Value] | None = recall(file) if file else None
    if not kept or kept[0] != inputs:
        kept = inputs, make()
        if file:
            with suppress(PullbookError):  # a question can be asked of a folder that is read-only
                keep(file, kept)
    return kept[1]


def file_stamp(file: str) -> tuple[int, int]:
    """Return a file's size and time, or -1 for both if it is missing."""
    try:
        status = os.stat(file)
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns


def _seal(body: bytes | memoryview) -> bytes:
    return digest(zlib.crc32(body), len(body), _code_stamp())


@cache
def _code_stamp() -> bytes:
    """Changes whenever Pullbook, or a library that shapes its output, is edited or reinstalled."""
    files = [spec.origin or "" for spec in map(find_spec, _SHAPERS) if spec]
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        if not folder.endswith("__pycache__"):
            files += (f"{folder}/{name}" for name in names)
    return digest(sys.version, [(file, file_stamp(file)) for file in sorted(files)])
