"""The user's virtual environments. Their files are read, and nothing in them is run."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PathDistribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pullbook.check.code.files import CodeFile
from pullbook.interface.packaging.files import PACKAGING_FILES
from pullbook.model.interface import InstalledPackage
from pullbook.model.unchecked import Unchecked
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.environments import as_installed
from pullbook.text import clean_line

_MARKS = ("pyvenv.cfg", "conda-meta")
_USUAL_NAMES = (".venv", "venv")
_PACKAGE_FOLDERS = ("lib/python*/site-packages", "Lib/site-packages")
_PYTHON = re.compile(r"^version(?:_info)? *= *(\d+\.\d+(?:\.\d+)?)", re.MULTILINE)  # in pyvenv.cfg
# kiln/core.py, kiln/__init__.py or kiln/fast.abi3.so, at the start of a row of RECORD
_LISTED_MODULE = re.compile(r"^([\w/]+?)(?:/__init__)?\.(?:py|[\w.-]*(?:so|pyd)),", re.MULTILINE)
_EXTRA = re.compile(r"\bextra ==")


@dataclass(eq=False)
class Distribution:
    """One installed package, as its metadata tells of it."""

    package: InstalledPackage
    requirements: tuple[Requirement, ...]
    path: Path  # of its metadata
    top: Path  # the folder of the user's code, which files are named from
    source: Path | None  # the folder that it runs from, if it is installed as editable
    pin: Dependency

    @property
    def name(self) -> str:
        """Its normalised name."""
        return canonicalize_name(self.package.name)

    @property
    def place(self) -> str:
        """Its metadata, as a report names it."""
        return _named(self.path, self.top)

    def needs(self, names: Collection[str], with_extras: bool = False) -> list[Requirement]:
        """What it requires of some packages."""
        lines = (line for line in self.requirements if canonicalize_name(line.name) in names)
        return [line for line in lines if with_extras or not _EXTRA.search(str(line.marker))]

    @property
    def metadata(self) -> str:
        """The text of its metadata."""
        found = PathDistribution(self.path)
        return found.read_text("METADATA") or found.read_text("PKG-INFO") or ""

    @cached_property
    def import_names(self) -> set[str]:
        """The names of its modules. Unlike `modules`, this looks at none of them."""
        metadata = PathDistribution(self.path)
        listed = _LISTED_MODULE.findall(metadata.read_text("RECORD") or "")
        return {path.replace("/", ".") for path in listed} or set(
            (metadata.read_text("top_level.txt") or "").split()
        )

    @property
    def entry_words(self) -> set[str]:
        """The words of its commands and plugins, which are loaded without any import."""
        return CodeFile(self.path / "entry_points.txt", self.place, False).words

    @cached_property
    def modules(self) -> dict[str, CodeFile]:
        """Its Python files, by the names that they are imported by."""
        folder, metadata = self.path.parent, PathDistribution(self.path)
        paths: list[Path] = []
        with suppress(OSError, ValueError, TypeError):  # a damaged list is as good as none
            paths += map(Path, (self.path.suffix == ".dist-info" and metadata.files) or ())
        if not paths:  # an installer need not list them
            for name in (metadata.read_text("top_level.txt") or self.name.replace("-", "_")).split():
                found = (*folder.joinpath(name).rglob("*.py"), folder / f"{name}.py")
                paths += (path.relative_to(folder) for path in found if name.isidentifier())
        modules = {}
        for path in sorted(path for path in paths if path.suffix == ".py"):
            parts = path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts
            if all(map(str.isidentifier, parts)) and os.path.isfile(folder / path):
                modules[".".join(parts)] = CodeFile(folder / path, _named(folder / path, self.top), True)
        return modules


class Environment:
    """A virtual environment, or one of conda's."""

    def __init__(self, folder: Path, top: Path) -> None:
        self._folder, self._top = folder, top
        self.distributions: list[Distribution] = []
        self.unchecked: list[Unchecked] = []
        self.folders = [path for pattern in _PACKAGE_FOLDERS for path in sorted(folder.glob(pattern))][-1:]
        patterns = ("*.*-info", "*.egg-link")
        for path in sorted(path for each in self.folders for end in patterns for path in each.glob(end)):
            try:
                self.distributions.append(self._distribution(path))
            except (OSError, ValueError, LookupError, AttributeError, TypeError):
                reason = "its metadata could not be read, so it may break unseen. Install it again."
                self.unchecked.append(Unchecked("code", _named(path, top), reason))

    def python(self) -> Iterator[Dependency]:
        """The version of its Python, if that is written down."""
        settings = CodeFile(path := self._folder / "pyvenv.cfg", _named(path, self._top), False)
        if python := _PYTHON.search(settings.text):
            yield Dependency(file=settings.name, line=None, name="python").at_version(python[1])

    def versions(self) -> Iterator[Dependency]:
        """The version of its Python and of each package."""
        yield from self.python()
        for each in self.distributions:
            yield Dependency(file=each.place, line=None, name=each.name).at_version(each.package.version)

    def state(self) -> list[tuple[str, int, int]]:
        """A value that changes when a package is installed, or one of its Python files is edited."""
        found = []
        for folder, subfolders, names in (step for top in self.folders for step in os.walk(top)):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                if name.endswith((".py", ".egg-link")) or folder.endswith("-info"):
                    status = os.lstat(path := os.path.join(folder, name))
                    found.append((path, status.st_size, status.st_mtime_ns))
        return found

    def requiring(self, names: Collection[str]) -> set[str]:
        """Some packages, and those that require one of them through any chain."""
        found = set(names)
        while more := {each.name for each in self.distributions if each.needs(found)} - found:
            found |= more
        return found

    def _distribution(self, path: Path) -> Distribution:
        found, source = PathDistribution(path), None
        if path.suffix == ".egg-link":  # which `setup.py develop` writes
            source = path.parent / path.read_text("utf-8").partition("\n")[0]
            found = PathDistribution(min(source.glob("*.egg-info"), default=path))
        match origin := json.loads(found.read_text("direct_url.json") or "{}"):
            case {"url": str(url), "dir_info": {"editable": True}}:
                source = Path(url2pathname(urlsplit(url).path))
        metadata = found.metadata
        if "Name" not in metadata or "Version" not in metadata:
            raise ValueError(path)
        package = InstalledPackage(clean_line(metadata["Name"]), clean_line(metadata["Version"]))
        requirements = tuple(map(_requirement, found.requires or ()))
        blank = Dependency(file=_named(path, self._top), line=None, name=package.name)
        pin = blank.from_folder(None) if source else as_installed(blank, package.version, origin)
        if (found.read_text("INSTALLER") or "").strip() == "conda":
            pin = pin.from_indexes(())
        source = source and Path(os.path.realpath(source))
        return Distribution(package, requirements, path, self._top, source, pin)


def is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual environment."""
    return any(os.path.exists(folder / mark) for mark in _MARKS)


def environments_for(top: Path, inside: Sequence[Path]) -> list[Path]:
    """The environments in a folder of code, or else the nearest beside it. A usual name outranks others."""
    found = list(inside)
    depth = next((depth for depth, folder in enumerate(top.parents, 1) if (folder / ".git").exists()), 1)
    for folder in top.parents[: 1 if (top / ".git").exists() else depth]:
        with suppress(OSError):
            found = found or sorted(filter(is_environment, folder.iterdir()))
    usual = [folder for folder in found if folder.name in _USUAL_NAMES]
    # What lies beside a whole project under some other name is as likely another project's.
    is_project = any((top / name).exists() for name in (".git", *PACKAGING_FILES))
    return usual or (list(inside) if is_project else found)


def _requirement(line: str) -> Requirement:
    try:
        return Requirement(line)
    except InvalidRequirement:  # older tools allowed versions such as `>=1.8.*`
        return Requirement(re.sub(r"[^\w.;-][^;]*", "", line, count=1))


def _named(path: Path, top: Path) -> str:
    return clean_line(Path(os.path.relpath(path, top)).as_posix())
