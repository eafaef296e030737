"""Values kept from one build to the next. One that is damaged, or from other code, counts as missing."""

import copyreg
import hashlib
import os
import pickle
import sys
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from operator import attrgetter, call
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pullbook.model import Entry, Landing, Link, Record
from pullbook.output.folder import file_stamp
from pullbook.problems import PullbookError
from pullbook.support.files import replacing

Value = TypeVar("Value")

_SEAL_BYTES = 16
_PIECE_BYTES = 1 << 20
# The libraries that can change a kept value: those that read the inputs, and those that write the pages.
_LIBRARIES = (
    "bs4", "chardet", "markdownify", "packaging", "pathspec", "selectolax", "tree_sitter", "tree_sitter_bash",
    "tree_sitter_c", "tree_sitter_python", "tomli", "yaml", "jinja2", "nh3", "pygments", "pymdownx",
    "pyromark",
)  # fmt: skip


def digest(*parts: object) -> bytes:
    """Hash values by their `repr`, which must show all that they hold."""
    return digest_bytes(repr(parts).encode())


def digest_bytes(data: bytes) -> bytes:
    """Hash bytes."""
    return hashlib.blake2b(data, digest_size=_SEAL_BYTES).digest()


def keep(file: Path, value: Any, made_from: bytes = b"") -> None:
    """Store a value for `recall`, with the digest of what it was `made_from`."""
    with replacing(file) as temporary, temporary.open("wb") as stream:
        writer = _ChecksumWriter(stream)
        pickler = pickle.Pickler(writer, pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = copyreg.dispatch_table | _REDUCERS
        pickler.dump(value)
        stream.write(_seal(writer.checksum, stream.tell(), made_from))


def keep_if_able(file: Path, value: Any, made_from: bytes = b"") -> None:
    """Like `keep`, but a question can be asked of a folder that is read-only."""
    with suppress(PullbookError):
        keep(file, value, made_from)


def keep_among(file: Path, value: Any, made_from: bytes, most: int) -> None:
    """Like `keep_if_able`, and then remove all but the `most` newest files of the folder."""
    keep_if_able(file, value, made_from)
    with suppress(OSError):
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-most]:
            old.unlink()


def recall(file: Path, made_from: bytes = b"") -> Any:
    """Return the value that `keep` stored with the same `made_from`, or None."""
    with suppress(OSError), file.open("rb") as stream:
        size = file.stat().st_size - _SEAL_BYTES
        if _seal(_checksum(stream, size), size, made_from) == stream.read():
            stream.seek(0)
            return pickle.load(stream)
    return None


def cached(file: Path | None, inputs: bytes, make: Callable[[], Value]) -> Value:
    """Return the value in `file` if it was made from the same `inputs`, or else make and keep a new one."""
    kept: tuple[Value] | None = recall(file, inputs) if file else None
    if not kept:
        kept = (make(),)
        if file:
            keep_if_able(file, kept, inputs)
    return kept[0]


class _ChecksumWriter:
    """Sums the bytes as they are written. Reading them back would also seal what another run wrote there."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.checksum = stream, 0

    def write(self, data: bytes) -> None:
        self.checksum = zlib.crc32(data, self.checksum)
        self._stream.write(data)


def _checksum(stream: BinaryIO, size: int) -> int:
    """Read the first `size` bytes in pieces, since a file can be too large to hold beside its value."""
    checksum = 0
    for start in range(0, size, _PIECE_BYTES):
        checksum = zlib.crc32(stream.read(min(_PIECE_BYTES, size - start)), checksum)
    return checksum


def _seal(checksum: int, size: int, made_from: bytes) -> bytes:
    return digest(checksum, size, made_from, _code_stamp())


@cache
def _code_stamp() -> bytes:
    """A digest that changes whenever Pullbook, or one of `_LIBRARIES`, is edited or reinstalled."""
    files = [spec.origin or "" for spec in map(find_spec, _LIBRARIES) if spec]
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        if not folder.endswith("__pycache__"):
            files += (f"{folder}/{name}" for name in names)
    return digest(sys.version, [(file, file_stamp(file)) for file in sorted(files)])


# A frozen dataclass pickles itself field by field, in Python. These, of which there are many, go at once.
_MANY = {kind: [field.name for field in fields(kind)] for kind in (Entry, Landing, Link, Record)}
_GETTERS = {kind: attrgetter(*names) for kind, names in _MANY.items()}
_SETTERS = {kind: [getattr(kind, name).__set__ for name in names] for kind, names in _MANY.items()}


def _reduce(value: Any) -> tuple[Any, ...]:
    return _restore, (type(value), _GETTERS[type(value)](value))


def _restore(kind: Any, values: tuple[object, ...]) -> object:
    value = object.__new__(kind)
    deque(map(call, _SETTERS[kind], repeat(value), values), maxlen=0)
    return value


_REDUCERS: dict[type, Any] = dict.fromkeys(_MANY, _reduce)
