"""Values kept from one build to the next. One that is damaged, or from other code, counts as missing."""

import hashlib
import marshal
import os
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pullbook.files import replacing

_SEAL_BYTES = 16
_SHAPERS = ("jinja2", "nh3", "pygments", "pymdownx", "pyromark")


def digest(*parts: object) -> bytes:
    return digest_bytes(repr(parts).encode())


def digest_bytes(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_SEAL_BYTES).digest()


def keep(file: Path, value: Any) -> None:
    """`value` is made of what `marshal` takes: no class of ours."""
    body = marshal.dumps(value)
    with replacing(file) as draft, draft.open("wb") as stream:
        stream.writelines((body, _seal(body)))


def recall(file: Path) -> Any:
    try:
        data = memoryview(file.read_bytes())
    except OSError:
        return None
    body, seal = data[:-_SEAL_BYTES], data[-_SEAL_BYTES:]
    return marshal.loads(body) if seal == _seal(body) else None


def file_stamp(file: str) -> tuple[int, int]:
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
    return digest(marshal.version, [(file, file_stamp(file)) for file in sorted(files)])
