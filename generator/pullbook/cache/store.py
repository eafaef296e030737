"""Values kept from one run to the next, each in a sealed file of its own."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from msgspec import Raw
from typing_extensions import TypeForm

from pullbook.cache.cleaning import FOLDER, clean_once
from pullbook.cache.encoding import decode, encode
from pullbook.cache.keys import code_version, digest
from pullbook.github import RepoKey
from pullbook.problems import PullbookError
from pullbook.support.files import keep_out_of_git, replacing

Value = TypeVar("Value")


@dataclass
class Cache:
    """A name has one value at a time, which holds for the same `inputs` and the same code.

    What is worked out while a clone lacks objects holds only while the clone's extent stays the same.

    A repository has a folder of its own, which the Pages workflow may keep where anyone can read it. So only
    a `shareable` cache writes there, and any other cache `of_repository` just reads it.
    """

    root: Path | None  # None keeps nothing
    scope: tuple[object, ...] = ()
    extent: str = ""
    lacks_objects: bool = False  # whoever finds one missing sets this, and it marks all that is put later
    folders: tuple[str, ...] = ("",)  # all are read, and the first is written

    def within(self, *scope: object) -> "Cache":
        """A part of the store with names of its own."""
        return Cache(self.root, (*self.scope, *scope), folders=self.folders)

    def of_repository(self, key: RepoKey, shareable: bool = False) -> "Cache":
        """The part for one repository. It is `shareable` for what rests on nothing but a remote's commits."""
        own = f"{key.host.replace(':', '_')}/{key.repo}"
        return Cache(self.root, (key,), folders=(own,) if shareable else ("", own))

    def by_content(self) -> "Cache":
        """The part for what rests on a file's bytes alone, whichever clone has it."""
        return Cache(self.root, folders=self.folders)

    def of_clone(self, extent: str, lacks_objects: bool) -> "Cache":
        """The part for what is worked out from a clone."""
        return replace(self.within(lacks_objects), extent=extent, lacks_objects=lacks_objects)

    def get(self, name: object, kind: TypeForm[Value], inputs: object = None) -> Value | None:
        """Return a value, or None if it is missing, stale, damaged or not of its `kind`."""
        for place, file in enumerate(self._files(name)):
            if (value := self._read(file, kind, inputs)) is not None:
                if place == 0:  # in a folder that it only reads, the times would show what was asked
                    with suppress(OSError):
                        os.utime(file, follow_symlinks=False)  # the longest unused go first
                return value
        return None

    def has(self, name: object, inputs: object = None) -> bool:
        """Whether a value is likely to be kept, which is quicker to tell than to get it."""
        return self.get(name, Raw, inputs) is not None

    def put(self, name: object, value: Value, inputs: object = None) -> Value:
        """Keep a value if the disk allows it and its text is all Unicode, and return it."""
        file = next(self._files(name), None)
        if self.root and file and _is_inside(file.parent, self.root):
            with suppress(PullbookError, UnicodeEncodeError):
                data = memoryview(encode((self.extent if self.lacks_objects else None, value)))
                keep_out_of_git(self.root)
                clean_once(self.root)
                with replacing(file) as draft, draft.open("xb") as stream:
                    stream.writelines((digest(code_version(), file.name, inputs), _checksum(data), data))
        return value

    def cached(self, name: object, kind: TypeForm[Value], inputs: object, make: Callable[[], Value]) -> Value:
        """Return the kept value, or else make and keep one."""
        kept = self.get(name, kind, inputs)
        return self.put(name, make(), inputs) if kept is None else kept

    def _files(self, name: object) -> Iterator[Path]:
        if self.root:
            file = digest(self.scope, name).hex()
            yield from (Path(self.root, FOLDER, folder, file) for folder in self.folders)

    def _read(self, file: Path, kind: TypeForm[Value], inputs: object) -> Value | None:
        if not os.path.isfile(file):  # a pipe would never open
            return None
        with suppress(OSError, ValueError, RecursionError, MemoryError), open(file, "rb") as stream:
            key = digest(code_version(), file.name, inputs)
            if stream.read(len(key)) == key and stream.read(4) == _checksum(data := stream.read()):
                value: Value
                extent, value = decode(data, tuple[str | None, kind])  # type: ignore[valid-type]
                if extent in (None, self.extent):
                    self.lacks_objects |= extent is not None
                    return value
        return None


def _is_inside(folder: Path, root: Path) -> bool:
    """A link could lead anywhere, and cleaning deletes files."""
    return not folder.is_symlink() and (folder == root or _is_inside(folder.parent, root))


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
