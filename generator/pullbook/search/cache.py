"""Dictionaries kept from one build to the next, since most builds change only the newest segment."""

import marshal
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

from pullbook.files import write_atomically, writing
from pullbook.search.dictionary import Dictionary

_CHECK_BYTES = 4
_CODE = ("dictionary.py", "postings.py")  # what shapes a dictionary, besides its documents


class DictionaryCache:
    """With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.used: set[Path] = set()

    def get(self, name: str, build: Callable[[], Dictionary]) -> Dictionary:
        """The dictionary that was kept under this name; or, if it is missing or damaged, a new one."""
        if self.folder is None:
            return build()
        file = self.folder / name
        self.used.add(file)
        with suppress(OSError):
            kept = memoryview(file.read_bytes())
            if kept[:_CHECK_BYTES] == _checksum(kept[_CHECK_BYTES:]):
                return cast(Dictionary, marshal.loads(kept[_CHECK_BYTES:]))
        dictionary = build()
        data = marshal.dumps(dictionary)
        write_atomically(file, _checksum(data) + data)
        return dictionary

    def drop_unused(self) -> None:
        for file in set(self.folder.glob("*") if self.folder else ()) - self.used:
            with writing(file):
                file.unlink()


def _checksum(data: bytes | memoryview) -> bytes:
    """It covers the code too, so that what another version of Pullbook kept counts as damaged."""
    code = b"".join(Path(__file__).with_name(name).read_bytes() for name in _CODE)
    return zlib.crc32(data, zlib.crc32(code)).to_bytes(_CHECK_BYTES)
