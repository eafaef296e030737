"""The user's code: which files it has, and which of them an import leads to."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from pathspec import GitIgnoreSpec

from pullbook.cache.keys import digest, digest_bytes
from pullbook.check.code.environments import Environment, environments_for, is_environment
from pullbook.check.code.files import TOO_MUCH, CodeFile
from pullbook.check.code.imports import ImportGraph
from pullbook.model.unchecked import Unchecked
from pullbook.problems import Problem, UsageError
from pullbook.text import clean_line

_LARGEST_FILE = 5_000_000  # bytes
_SCRIPT = re.compile(
    r".*\.(?:(?:ba|z|k)?sh|ya?ml|slurm|sbatch|pbs|lsf|sub|env|mk|dockerfile)|(?:Docker|Container)file.*"
    r"|(?:GNU)?makefile|justfile",
    re.IGNORECASE,
)
# Code that may use a dependency, and that is not searched for Python names, flags or variables.
_UNSEARCHED = re.compile(r".*\.(?:pyx|pxd|[ch](?:pp|xx)?|cc|hh|cuh?|rs|go)")
_SHEBANG = re.compile(rb"#!.*\b(?:(python)[\d.]*|(?:ba|z|k|da)?sh)\b")
_NOT_THE_USERS = {".git", ".hg", ".tox", ".nox", "__pycache__", "node_modules", "site-packages"}
_PACKAGING = {"pyproject.toml", "setup.py", "setup.cfg"}
_SOURCE_FOLDERS = ("src", "lib", "python")
_IMPORT_LINE = re.compile(r"^[ \t]*(?:from +(\w[\w.]*) +import\b|import +([\w., ]+))", re.MULTILINE)

_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]  # each with its folder, the outermost first


class UserCode:
    """The files in some folders. One of these serves the questions about every repository."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._files: dict[Path, CodeFile] = {}
        self.roots: dict[Path, Path] = {}  # where imports start, each with the project that it belongs to
        self._checkouts: list[Path] = []  # other repositories inside the folders, such as submodules
        self._failures: dict[Path, str] = {}
        self.folders: list[Path] = []  # those that files are named from
        self._environments: list[Path] = []  # those inside the folders
        self._walked: set[Path] = set()  # with links resolved
        self.unsearched: list[CodeFile] = []  # code in other languages
        self.patches: list[CodeFile] = []
        self.paths: list[Path] = []  # of every file, code or not
        self.problems: list[Problem] = []  # by which no code was lost
        for folder in folders:
            if not folder.exists():
                raise UsageError(f"{folder}: no such folder or file. Correct `--code` or `stack.code`.")
            self._add(folder.resolve())
        self._packages = {parent for path in self._files for parent in path.parents}

    @classmethod
    def of_files(cls, files: Iterable[CodeFile], root: Path) -> Self:
        """Some modules of installed packages. What imports each is not among them, so none is known to."""
        code = cls([])
        code.roots, code.folders, code.graph = {root: root}, [root], ImportGraph([])
        code._files = {file.path: file for file in files}
        code._packages = {parent for path in code._files for parent in path.parents}
        return code

    def with_files(self, files: Iterable[CodeFile]) -> Self:
        """The same code, with some files in place of those that have their paths."""
        code = copy(self)
        code._files = self._files | {file.path: file for file in files}
        vars(code).pop("graph", None)
        return code

    @cached_property
    def environments(self) -> list[Environment]:
        """The virtual environments that the code runs in."""
        found: dict[Path, Path] = {}
        for top in self.folders:
            inside = (path for path in self._environments if path.is_relative_to(top))
            for path in environments_for(top, [path for path in inside if not self.is_checkout(path)]):
                found.setdefault(path, top)
        return [Environment(path, top) for path, top in found.items()]

    @property
    def files(self) -> Iterable[CodeFile]:
        """Every file that was found."""
        return self._files.values()

    @property
    def failures(self) -> dict[Path, str]:
        """The files and folders that were needed so far and could not be read, each with the cause."""
        return self._failures | {file.path: file.failure for file in self.files if file.failure}

    def unreadable(self, counts: Callable[[Path], bool] | None = None) -> Iterator[Unchecked]:
        """The failures at the paths that count. By default, those are outside other repositories."""
        for path, cause in self.failures.items():
            if counts(path) if counts else not self.is_checkout(path):
                advice = "Mend it, or list it in .gitignore."
                reason = f"it could not be read: {cause}. {advice}"
                yield Unchecked("code", self.name_of(path), reason, is_mishap=cause == TOO_MUCH)

    def state(self) -> bytes:
        """A digest that changes when anything that a check could read does."""
        every = *self.files, *self.unsearched, *self.patches
        files = [(str(file.path), _digest_of(file)) for file in every]
        environments = [(list(each.versions()), each.state()) for each in self.environments]
        return digest(files, self.roots, self._checkouts, self._failures, environments)

    def name_of(self, path: Path) -> str:
        """A path from the folder that it was found in, as one clean line."""
        top = next(top for top in reversed(self.folders) if path.is_relative_to(top))
        return clean_line(top.name if path == top else path.relative_to(top).as_posix())

    def module(self, name: str, importer: CodeFile) -> Path | None:
        """The place, without a suffix, of the code's own module that a file imports by this name."""
        level = len(name) - len(name.lstrip("."))
        if level:
            roots = list(importer.path.parents[level - 1 : level])
        else:
            roots = sorted(self.roots, key=lambda root: not importer.path.is_relative_to(self.roots[root]))
            if not self.file_at(importer.path.parent):  # a script imports what lies beside it
                roots.append(importer.path.parent)
        places = (root.joinpath(*name[level:].split(".")) for root in roots)
        return next((place for place in places if self.has_module(place)), None)

    def imports(self, file: CodeFile, packages: Collection[str]) -> str | None:
        """One of some packages that a file seems to import, and does not get from the code itself."""
        for source, listed in _IMPORT_LINE.findall(file.text) if file.is_python else ():
            for name in [source] if source else re.findall(r"(?:^|,) *(\w[\w.]*)", listed):
                for package in packages:
                    is_related = is_within(name, package) or is_within(package, name)
                    if is_related and not self.module(package, file):
                        return package
        return None

    def has_module(self, place: Path) -> bool:
        """Whether a module or a package is at a place."""
        return place in self._packages or self.file_at(place) is not None

    def file_at(self, place: Path) -> CodeFile | None:
        """The source of the module or the package at a place."""
        return self._files.get(place / "__init__.py") or self._files.get(Path(f"{place}.py"))

    @cached_property
    def graph(self) -> ImportGraph:
        """Which of the files may import which."""
        return ImportGraph(self.files)

    def copies_of(self, package: str) -> dict[Path, CodeFile]:
        """The folders whose code imports its own copy of a package, each with that copy."""
        found = (
            (home, self.file_at(root.joinpath(*package.split(".")))) for root, home in self.roots.items()
        )
        return {home: file for home, file in found if file}

    def is_checkout(self, folder: Path) -> bool:
        """Whether a folder is in another repository that lies inside the code."""
        return any(map(folder.is_relative_to, self._checkouts))

    def _add(self, given: Path) -> None:
        top = given if given.is_dir() else given.parent
        root = next((place for place in (top, *top.parents) if not (place / "__init__.py").exists()), top)
        self.roots[root] = root
        self.folders.append(top)
        for path in self._walk(top, top, self._ignores_above(top)) if given == top else [given]:
            self.paths.append(path)
            try:
                self._read(path)
            except OSError as error:
                self._failures[path] = error.strerror or str(error)

    def _read(self, path: Path) -> None:
        is_python, is_searched = (
            path.suffix in (".py", ".pyw", ".ipynb"),
            not _UNSEARCHED.fullmatch(path.name),
        )
        is_patch = path.suffix in (".patch", ".diff")
        is_code = is_python or is_patch or not is_searched or _SCRIPT.fullmatch(path.name)
        if not is_code and (path.suffix or _leads_to_packages(path)):
            return
        # A broken link fails here. One with no suffix may have led to a folder of code.
        if not stat.S_ISREG((status := path.stat()).st_mode):
            return
        if not is_code:
            with path.open("rb") as stream:
                if not (shebang := _SHEBANG.match(stream.readline(200))):
                    return
            is_python = bool(shebang[1])
        file = CodeFile(path, self.name_of(path), is_python)
        is_large = status.st_size > _LARGEST_FILE and is_searched and path.suffix != ".ipynb"
        if is_large or (len(file.text) > _LARGEST_FILE and is_searched):  # a notebook's outputs do not count
            self._failures[path] = f"it is over {_LARGEST_FILE:,} bytes"
        elif file.failure:
            self._failures[path] = file.failure
        elif is_patch:
            self.patches.append(file)
        elif is_searched:
            self._files.setdefault(path, file)
        else:
            self.unsearched.append(file)

    def _walk(self, folder: Path, top: Path, ignores: _Ignores) -> Iterator[Path]:
        try:
            names = set(os.listdir(folder))
        except OSError as error:
            self._failures[folder] = error.strerror or str(error)
            return
        self._walked.add(folder.resolve())
        if folder == top and not names:  # as a submodule is until it is checked out
            self._failures[folder] = "it is empty"
        if folder != top and ".git" in names:
            self._checkouts.append(folder)
        if (folder == top or names & {".git", *_PACKAGING}) and "__init__.py" not in names:
            sources = (folder / name for name in _SOURCE_FOLDERS if name in names)
            plain = (source for source in sources if not os.path.exists(source / "__init__.py"))
            self.roots |= dict.fromkeys([folder, *plain], folder)
        ignores += self._ignores_in(folder)
        for path in (folder / name for name in sorted(names - _NOT_THE_USERS)):
            if os.path.isdir(path):
                if is_environment(path):
                    self._environments.append(path)
                elif not (self._is_read_anyway(path, top) or _is_ignored(path, "/", ignores)):
                    yield from self._walk(path, top, ignores)
            elif not _is_ignored(path, "" if os.path.exists(path) else "/", ignores):
                yield path

    def _is_read_anyway(self, path: Path, top: Path) -> bool:
        return path.is_symlink() and ((real := path.resolve()) in self._walked or real.is_relative_to(top))

    def _ignores_above(self, top: Path) -> _Ignores:
        """The rules of the repository around a folder, unless they ignore the folder that was asked for."""
        above = (top, *top.parents)
        depth = next((depth for depth, folder in enumerate(above) if (folder / ".git").exists()), 0)
        ignores = tuple(found for folder in above[depth:0:-1] for found in self._ignores_in(folder))
        return () if _is_ignored(top, "/", ignores) else ignores

    def _ignores_in(self, folder: Path) -> _Ignores:
        file = folder / ".gitignore"
        try:
            return ((folder, GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "replace").splitlines())),)
        except FileNotFoundError:
            return ()
        except (OSError, ValueError, re.error) as error:
            message = f"was not applied: {error}. Mend it, or the files that it ignores count as your code."
            self.problems.append(Problem(str(file), message, "warning"))
            return ()


def is_within(name: str, package: str) -> bool:
    """Whether a dotted name is a package, or lies inside it."""
    return f"{name}.".startswith(f"{package}.")


def _leads_to_packages(path: Path) -> bool:
    """Whether it is a link into what is installed, and so is broken in a fresh checkout."""
    return path.is_symlink() and not {*_NOT_THE_USERS, ".venv", "venv"}.isdisjoint(path.readlink().parts)


def _is_ignored(path: Path, ending: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.relative_to(base).as_posix() + ending) for base, spec in ignores[::-1])
    return next((verdict.include for verdict in verdicts if verdict.include is not None), False)


def _digest_of(file: CodeFile) -> bytes | None:
    """None for a file that cannot be read. A search that needs it says so."""
    try:
        return digest_bytes(file.path.read_bytes())
    except OSError:
        return None
