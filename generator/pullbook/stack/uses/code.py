"""The user's code: which files it has, and which of them an import leads to."""

import json
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from pathspec import GitIgnoreSpec

from pullbook.interface.python.syntax import in_our_syntax, parse
from pullbook.problems import Problem, UsageError
from pullbook.stack.uses.scopes import Scopes
from pullbook.text import clean_line

_LARGEST_FILE = 5_000_000  # bytes
_SCRIPT = re.compile(
    r".*\.(?:(?:ba|z|k)?sh|ya?ml|slurm|sbatch|pbs|lsf|sub|env|mk|dockerfile)|(?:Docker|Container)file.*"
    r"|(?:GNU)?makefile|justfile",
    re.IGNORECASE,
)
# Code that may use a dependency, and that is only looked at for its words.
_UNSEARCHED = re.compile(r".*\.(?:ipynb|pyx|pxd|[ch](?:pp|xx)?|cc|hh|cuh?|rs|go)")
_SHEBANG = re.compile(rb"#!.*\b(?:(python)[\d.]*|(?:ba|z|k|da)?sh)\b")
_NOT_THE_USERS = {".git", ".hg", ".tox", ".nox", "__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_PACKAGING = {"pyproject.toml", "setup.py", "setup.cfg"}
_SOURCE_FOLDERS = ("src", "lib", "python")
_TEST = re.compile(r"(?:^|/)(?:(?:\w+_|unit)?tests?/|(?:test_[^/]*|[^/]*_test|conftest)\.py$)")
# `from a.b import (c, d)`, `import a.b as c`
_IMPORT = re.compile(r"(?:\bfrom +(\S+) +)?\bimport\b *(\([^)]*|(?:.*\\\r?\n)*.*)")
_IMPORT_LINE = re.compile(r"^[ \t]*(?:from +(\w[\w.]*) +import\b|import +([\w., ]+))", re.MULTILINE)
_IMPORT_BY_NAME = re.compile(r"import_module|__import__|pytest_plugins")

_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]  # each with its folder, the outermost first


@dataclass(eq=False)
class CodeFile:
    """A Python file or a script. It is parsed when that is first needed, and only once."""

    path: Path
    name: str  # relative to the code's folder, and one clean line
    is_python: bool
    data: bytes = field(repr=False)
    failure: str | None = None  # why it could not be parsed

    @cached_property
    def text(self) -> str:
        """The file's text, which is good enough to look for names in. A notebook's is that of its code."""
        if self.path.suffix == ".ipynb":
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                cells = json.loads(self.data)["cells"]
                return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        return self.data.decode(errors="replace")

    @property
    def words(self) -> set[str]:
        """Every word of the text. JSON, as in a malformed notebook, writes the end of a line as `\\n`."""
        return set(re.findall(r"\w+", self.text.replace("\\n", " ")))

    @cached_property
    def imported_words(self) -> frozenset[str]:
        """Every word of what may be an import, found without parsing."""
        return frozenset(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(self.text)))))

    @property
    def is_test(self) -> bool:
        """Whether it belongs to the code's tests."""
        return bool(_TEST.search(self.name))

    @property
    def module_name(self) -> str:
        """The last word of the name by which it is imported."""
        return self.path.parent.name if self.path.stem == "__init__" else self.path.stem

    @cached_property
    def scopes(self) -> Scopes:
        """The file's syntax, which is empty if it does not parse."""
        try:
            source = decode_source(self.data)
            try:
                return Scopes(parse(source))
            except SyntaxError:
                return Scopes(parse(in_our_syntax(source)))
        except (SyntaxError, ValueError, LookupError):
            self.failure = "it does not parse as Python"
        except (RecursionError, MemoryError):
            self.failure = "it is nested too deeply, or memory ran out"
        return Scopes([])


class UserCode:
    """The files in some folders. One of these serves the questions about every repository."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._files: dict[Path, CodeFile] = {}
        self._roots: dict[Path, Path] = {}  # where imports start, each with the project that it belongs to
        self._checkouts: list[Path] = []  # other repositories inside the folders, such as submodules
        self._failures: dict[Path, str] = {}
        self._tops: list[Path] = []  # the folders that files are named from
        self._walked: set[Path] = set()  # with links resolved
        self.unsearched: list[CodeFile] = []  # notebooks, and code in other languages
        self.problems: list[Problem] = []  # by which no code was lost
        for folder in folders:
            if not folder.exists():
                raise UsageError(f"{folder}: no such folder or file. Correct `--code` or `stack.code`.")
            self._add(folder.resolve())
        self._packages = {parent for path in self._files for parent in path.parents}

    @property
    def files(self) -> Iterable[CodeFile]:
        """Every file that was found."""
        return self._files.values()

    @property
    def failures(self) -> dict[Path, str]:
        """The files and folders that were needed so far and could not be read, each with the cause."""
        return self._failures | {file.path: file.failure for file in self.files if file.failure}

    def name_of(self, path: Path) -> str:
        """A path from the folder that it was found in, as one clean line."""
        top = next(top for top in reversed(self._tops) if path.is_relative_to(top))
        return clean_line(top.name if path == top else path.relative_to(top).as_posix())

    def module(self, name: str, importer: CodeFile) -> Path | None:
        """The place, without a suffix, of the code's own module that a file imports by this name."""
        level = len(name) - len(name.lstrip("."))
        if level:
            roots = list(importer.path.parents[level - 1 : level])
        else:
            roots = sorted(self._roots, key=lambda root: not importer.path.is_relative_to(self._roots[root]))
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

    def may_load(self, file: CodeFile, user: CodeFile) -> bool:
        """Whether a file may be loaded in a program that has another. Tests count only for tests."""
        if file.module_name in ("sitecustomize", "usercustomize"):
            return True
        files = [other for other in self.files if other.is_python and (user.is_test or not other.is_test)]
        return file in files and not _loaders(file, files).isdisjoint(_loaders(user, files))

    def copies_of(self, package: str) -> dict[Path, CodeFile]:
        """The folders whose code imports its own copy of a package, each with that copy."""
        found = (
            (home, self.file_at(root.joinpath(*package.split(".")))) for root, home in self._roots.items()
        )
        return {home: file for home, file in found if file}

    def is_checkout(self, folder: Path) -> bool:
        """Whether a folder is in another repository that lies inside the code."""
        return any(map(folder.is_relative_to, self._checkouts))

    def _add(self, given: Path) -> None:
        top = given if given.is_dir() else given.parent
        root = next((place for place in (top, *top.parents) if not (place / "__init__.py").exists()), top)
        self._roots[root] = root
        self._tops.append(top)
        for path in self._walk(top, top, self._ignores_above(top)) if given == top else [given]:
            try:
                self._read(path)
            except OSError as error:
                self._failures[path] = error.strerror or str(error)

    def _read(self, path: Path) -> None:
        is_python, is_searched = path.suffix in (".py", ".pyw"), not _UNSEARCHED.fullmatch(path.name)
        is_code = is_python or not is_searched or _SCRIPT.fullmatch(path.name)
        # A broken link fails here. One with no suffix may have led to a folder of code.
        if (path.suffix and not is_code) or not stat.S_ISREG((status := path.stat()).st_mode):
            return
        if not is_code:
            with path.open("rb") as stream:
                if not (shebang := _SHEBANG.match(stream.readline(200))):
                    return
            is_python = bool(shebang[1])
        if not is_searched:
            self.unsearched.append(CodeFile(path, self.name_of(path), is_python, path.read_bytes()))
        elif status.st_size > _LARGEST_FILE:
            self._failures[path] = f"it is over {_LARGEST_FILE:,} bytes"
        elif b"\0" in (data := path.read_bytes()):
            self._failures[path] = "it is not UTF-8 text"
        else:
            self._files.setdefault(path, CodeFile(path, self.name_of(path), is_python, data))

    def _walk(self, folder: Path, top: Path, ignores: _Ignores) -> Iterator[Path]:
        try:
            names = set(os.listdir(folder))
        except OSError as error:
            self._failures[folder] = error.strerror or str(error)
            return
        self._walked.add(folder.resolve())
        if folder == top and not names:  # as a submodule is until it is checked out
            self._failures[folder] = "it is empty"
        if folder != top and names & _ENVIRONMENT_MARKS:
            return
        if folder != top and ".git" in names:
            self._checkouts.append(folder)
        if (folder == top or names & {".git", *_PACKAGING}) and "__init__.py" not in names:
            sources = (folder / name for name in _SOURCE_FOLDERS if name in names)
            self._roots |= dict.fromkeys([folder, *sources], folder)
        ignores += self._ignores_in(folder)
        for path in (folder / name for name in sorted(names - _NOT_THE_USERS)):
            if os.path.isdir(path):
                if not (self._is_read_anyway(path, top) or _is_ignored(path, "/", ignores)):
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


def _loaders(file: CodeFile, files: Sequence[CodeFile]) -> set[CodeFile]:
    """A file, and all that may load it through any chain of imports. Only their words are read."""
    found, latest = {file}, {file}
    while latest:
        names = {each.module_name for each in latest}
        folders = {each.path.parent for each in latest if each.path.stem in ("__init__", "conftest")}
        latest = {
            other
            for other in files
            if other not in found
            if names & other.imported_words
            or not folders.isdisjoint(other.path.parents)
            or (_IMPORT_BY_NAME.search(other.text) and any(name in other.text for name in names))
        }
        found |= latest
    return found


def _is_ignored(path: Path, ending: str, ignores: _Ignores) -> bool:
    verdicts = (spec.check_file(path.relative_to(base).as_posix() + ending) for base, spec in ignores[::-1])
    return next((verdict.include for verdict in verdicts if verdict.include is not None), False)
