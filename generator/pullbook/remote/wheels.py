"""Read the source files of a wheel, or of an installed copy of one. Neither is trusted."""

import csv
import json
import re
import stat
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.parser import Parser
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from packaging.utils import canonicalize_name
from packaging.version import Version

from pullbook.interface.layout import SOURCE_FOLDERS, module_name, parents
from pullbook.remote import RemoteError
from pullbook.remote.metadata import as_pyproject

MOST_FILES = 200_000
LONGEST_PATH = 1_000
# In bytes, for the files that are read. Compiled ones never are.
LARGEST_FILE = 50_000_000
LARGEST_TOTAL = 1_000_000_000

_SOURCE = (".py", ".pyi")
_UNSAFE_PATH = re.compile(r"[\x00-\x1f\x7f-\x9f\\]|^[a-z]:|(?:^|/)(?:\.{0,2}|\.git|git~1)(?:/|$)", re.I)
_LIBRARY_FOLDER = re.compile(r"^[^/]+\.data/(?:pure|plat)lib/")
_INFO = re.compile(r"[^/]+\.dist-info/(METADATA|entry_points\.txt)")
# fast.cpython-311-x86_64-linux-gnu.so, fast.abi3.so, fast.pyd or fast.so, but not libfast.so
_COMPILED = re.compile(r"((?:.*/)?(?!lib\w*\.so$)\w+)(?:\.(?:cp|abi|pypy)[\w-]+)?\.(?:so|pyd|pyc)")


class _Member(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]
    changed: int = 0

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)  # an archive may understate it


class Wheel:
    """The files that a package puts where imports start."""

    def __init__(self, members: Mapping[str, _Member], name: str) -> None:
        sizes = [member.size for path, member in members.items() if _is_read(path)]
        if max(sizes, default=0) > LARGEST_FILE or sum(sizes) > LARGEST_TOTAL:
            limits = f"{LARGEST_FILE // 10**6} MB in one file, or {LARGEST_TOTAL // 10**6} MB in all"
            raise _unusable(f"has more source than is read ({limits})")
        info = {found[1]: member for path, member in members.items() if (found := _INFO.fullmatch(path))}
        with _reading():
            self._info = {file: member.read().decode(errors="replace") for file, member in info.items()}
            self.metadata = self._info.get("METADATA", "")
            fields = Parser().parsestr(self.metadata, headersonly=True)
            if canonicalize_name(str(fields.get("Name", ""))) != name:
                raise _unusable("is of another package")
            self.version = Version(str(fields.get("Version", "")))
        self._sources: dict[str, _Member | None] = {
            path: member
            for path, member in members.items()
            if path.endswith(_SOURCE) and module_name(path, [""]) and path != "setup.py"
        }
        self.modules = {module_name(path, [""]) or "" for path in self._sources}
        for found in filter(None, map(_COMPILED.fullmatch, members)):
            module = module_name(path := f"{found[1]}.pyx", [""])
            if module and module not in self.modules and "__pycache__" not in path:
                self._sources[path] = None  # a module that exists, and is not read
                self.modules.add(module)
                # maturin puts it behind an `import *`, so only the package's stub shows its names.
                package = found[1].rpartition("/")[0]
                if f"{package}/__init__.pyi" in members and self._is_front(f"{package}/__init__.py", module):
                    del self._sources[f"{package}/__init__.py"]

    @classmethod
    def from_archive(cls, file: Path, name: str) -> Self:
        """Check a wheel's table of contents. Nothing is ever unpacked onto the disk."""
        with _reading():
            archive = ZipFile(file)
        if len(archive.infolist()) > MOST_FILES:
            raise _unusable(f"has over {MOST_FILES:,} files")
        members = {}
        for entry in (entry for entry in archive.infolist() if not entry.filename.endswith("/")):
            _check_path(entry.orig_filename)
            if stat.S_ISLNK(entry.external_attr >> 16):
                raise _unusable(f"holds a link, {entry.filename!a}")
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others cannot be read in part
                raise _unusable("is compressed in an unusual way")
            if (path := _LIBRARY_FOLDER.sub("", entry.filename)) in members:
                raise _unusable(f"holds {path!a} twice")
            members[path] = _Member(entry.file_size, partial(archive.open, entry))
        return cls(members, name)

    @classmethod
    def from_installed(cls, info: Path, name: str) -> Self:
        """Check the files that a .dist-info folder lists. An editable install has none of its own."""
        with _reading():
            root, members = info.parent.resolve(), {}
            with suppress(FileNotFoundError, AttributeError):
                origin = json.loads(_on_disk(root, f"{info.name}/direct_url.json").read())
                if origin.get("dir_info", {}).get("editable"):
                    raise _unusable("is editable")
            lines = _on_disk(root, f"{info.name}/RECORD").read().decode().splitlines()
            if len(lines) > MOST_FILES:
                raise _unusable(f"has over {MOST_FILES:,} files")
            # Commands and data are listed too, as ../../../bin/kiln.
            for path in (row[0] for row in csv.reader(lines) if row and not row[0].startswith(("../", "/"))):
                if _is_read(path) or ("__pycache__" not in path and _COMPILED.fullmatch(path)):
                    _check_path(path)
                    members[path] = _on_disk(root, path)
        return cls(members, name)

    def _is_front(self, path: str, module: str) -> bool:
        star = rf"(?m)^from \.{module.rpartition('.')[2]} import \*"
        with _reading():
            return bool((member := self._sources.get(path)) and re.search(star.encode(), member.read()))

    @property
    def import_names(self) -> frozenset[str]:
        """Its outermost modules, looking through namespaces."""
        return frozenset(name for name in self.modules if self.modules.isdisjoint(parents(name)))

    @property
    def state(self) -> object:
        """A value that changes when an installed file does."""
        return self._info, [
            (path, file and (file.size, file.changed)) for path, file in self._sources.items()
        ]

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The paths and contents of a repository that has the same interface."""
        packages = {name.partition(".")[0] for name in self.modules}
        entry_points = self._info.get("entry_points.txt", "").replace("\r", "")
        yield "pyproject.toml", as_pyproject(self.metadata, entry_points, packages).encode(errors="replace")
        # In a repository, imports would start from a namespace that is named like `lib`.
        for name in {parent for module in self.import_names for parent in parents(module)}:
            if name.rpartition(".")[2] in SOURCE_FOLDERS or f"{name}.setup" in self.modules:
                yield f"{name.replace('.', '/')}/__init__.py", b""
        with _reading():
            for path, member in self._sources.items():
                yield path, member.read() if member else b""


def _is_read(path: str) -> bool:
    return path.endswith(_SOURCE) or _INFO.fullmatch(path) is not None


def _check_path(path: str) -> None:
    if len(path) > LONGEST_PATH or _UNSAFE_PATH.search(path):
        raise _unusable(f"has an unsafe path, {path[:100]!a}")


def _on_disk(root: Path, path: str) -> _Member:
    status = (file := root / path).lstat()
    if not stat.S_ISREG(status.st_mode) or not file.parent.resolve().is_relative_to(root):
        raise _unusable(f"holds a link, {path!a}")
    return _Member(min(status.st_size, LARGEST_FILE + 1), lambda: file.open("rb"), status.st_mtime_ns)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, RuntimeError, BadZipFile, zlib.error, csv.Error):
        raise _unusable("is damaged") from None


def _unusable(fault: str) -> RemoteError:
    return RemoteError(f"its wheel {fault}, so it was not read. Choose another version, or another index.")
