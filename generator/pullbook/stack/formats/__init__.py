"""Read files of pins. `FORMATS` has a parser for each kind of file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import tomli
import yaml

from pullbook.history.git.clone import GitError
from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats import (
    conda,
    dockerfile,
    environments,
    locks,
    projects,
    requirements,
    scripts,
    submodules,
    uv,
)
from pullbook.stack.formats.file import Parser, PinsFile, UnreadPinsError
from pullbook.stack.markers import Machines

CLOSE_GAP = "Follow the output of `pip inspect` instead, or set `pin` under `history`."


class PinsFormat(NamedTuple):
    """One kind of file of pins: how it is told, and its parser."""

    title: str
    names: str  # globs for the file's name in lower case, with spaces between them
    content: str  # a pattern that tells it under any other name
    parse: Parser
    names_its_python: bool = False  # so the project's other files have no say in that


# People also save these under the name of a requirements file.
_LISTINGS = (
    PinsFormat("list of packages", "", environments.TABLE, environments.columns),
    PinsFormat("list of packages", "", r'\A\s*\[\s*(?:\]|\{[^{}]*"name")', environments.json_list),
    PinsFormat("conda list", "", r"^@EXPLICIT|^[\w.-]+=\d[^=\s]*=\w|^[\w./-]+::[\w.-]+-\d", conda.export),
)
_REQUIREMENTS = PinsFormat(
    "requirements file",
    "*requirements*.txt *requirements*.in *constraints*.txt",
    r"^(?:[\w.-]+(?:\[.*\])? ?(?:[=~<>]=\s*\d|@ )|(?:-e )?git\+|-[rc] |\S+\.whl\b)",
    requirements.parse,
)
FORMATS = (
    PinsFormat("list of submodules", ".gitmodules", r"\A\[submodule ", submodules.parse),
    PinsFormat("uv lock file", "uv.lock", r"^source = \{ (?:registry|git|editable|virtual) =", uv.parse),
    PinsFormat("Poetry lock file", "poetry.lock", r"^content-hash = ", locks.poetry),
    PinsFormat("PDM lock file", "pdm.lock", r"^content_hash = ", locks.pdm),
    PinsFormat("pylock file", "pylock.toml pylock.*.toml", r"^\[\[packages\]\]", locks.pylock),
    PinsFormat("Pipenv lock file", "pipfile.lock", r'"pipfile-spec"\s*:', locks.pipenv, True),
    PinsFormat(
        "pixi lock file", "pixi.lock", r"^environments:\n(?s:.*)^ +- (?:conda|pypi): ", conda.pixi_lock
    ),
    PinsFormat("Pipfile", "pipfile", r"^\[packages\]", projects.pipfile, True),
    PinsFormat("pixi.toml", "pixi.toml", r"^\[pypi-dependencies\]", projects.pixi, True),
    PinsFormat("pyproject.toml", "pyproject.toml", r"^\[(?:project|tool\.poetry)\]", projects.pyproject),
    PinsFormat("setup file", "setup.py setup.cfg", r"^(?:from|import) setuptools\b", projects.setup),
    PinsFormat("pip inspect report", "", r'(?s)\A\s*\{.*"installed"\s*:', environments.pip_inspect),
    PinsFormat("conda environment", "environment.y*ml", r"^dependencies:", conda.environment, True),
    PinsFormat("install script", "*.sh *.bash", r"\A#!.*sh\b", scripts.parse),
    PinsFormat("Dockerfile", "dockerfile* containerfile* *.dockerfile", r"^FROM \S", dockerfile.parse, True),
    *_LISTINGS,
    _REQUIREMENTS,
)
_NOT_SOUGHT = (scripts.parse, submodules.parse)  # most of these install nothing


class Dependencies(NamedTuple):
    """What some files of pins say. A file that is missing or malformed is a problem of severity "error"."""

    found: tuple[Dependency, ...]
    problems: tuple[Problem, ...]
    paths: frozenset[Path]  # of every file that was tried, with links resolved
    gaps: tuple[Dependency, ...]  # each is among the problems too, as a warning
    pythons: tuple[Dependency, ...]  # what they, and the project's files beside them, say of Python


def format_named(name: str) -> PinsFormat | None:
    """The format that a file's name alone tells."""
    return next((f for f in FORMATS if any(fnmatch(name.lower(), glob) for glob in f.names.split())), None)


def is_lock(name: str) -> bool:
    """Whether a file's name shows that a tool wrote it, with every package at one version."""
    return bool((form := format_named(Path(name).name)) and "lock file" in form.title)


def files_in(folder: Path) -> list[Path]:
    """The files at the top of a folder whose names show that they are files of pins."""
    named = ((path, format_named(path.name)) for path in sorted(folder.glob("*")))
    return [path for path, form in named if form and form.parse not in _NOT_SOUGHT and os.path.isfile(path)]


def read_dependencies(files: dict[str, Path], machines: Machines | None = None) -> Dependencies:
    """Read files, given by the names to show for them, and those that they include."""
    machines = machines or Machines()
    tried: set[Path] = set()
    pythons: list[Dependency] = []
    read = {name: _read(PinsFile(name, path, machines, tried, pythons)) for name, path in files.items()}
    items = dict.fromkeys(item for said in read.values() for item in said)
    found = tuple(item for item in items if isinstance(item, Dependency) and item.by != "gap")
    gaps = tuple(item for item in items if isinstance(item, Dependency) and item.by == "gap")
    problems = [item for item in items if isinstance(item, Problem)]
    problems += dict.fromkeys(Problem(gap.place, f"{gap.value}. {CLOSE_GAP}", "warning") for gap in gaps)
    pinned = {key for d in found if d.is_exact for key in (d.package, d.repository) if key}
    for name, said in read.items():
        lines = [item for item in said if isinstance(item, Dependency) and item.by != "gap"]
        if lines == said and not any(pinned & {d.package, d.repository} for d in lines):
            problems.append(Problem(name, _why_no_pin(lines), "warning"))
    return Dependencies(found, tuple(problems), frozenset(tried), gaps, tuple(dict.fromkeys(pythons)))


def _why_no_pin(lines: Sequence[Dependency]) -> str:
    first = next(iter(lines), None)
    if not first:
        cause = "it names no package to install and no repository"
    elif first.by in ("unknown", "absent"):
        cause = f"{first.name or 'the package'} at {first.place} {first.value}"
    else:
        cause = "it has only ranges of versions, or branches"
    return f"this file gives no pin: {cause}. Follow a lock file, or the output of `pip freeze`."


def _read(file: PinsFile) -> list[Dependency | Problem]:
    try:
        file = file.loaded()
    except UnreadPinsError as error:
        return [error.problem]
    form = format_named(file.path.name)
    if form is None or form is _REQUIREMENTS:
        told = (f for f in (_LISTINGS if form else FORMATS) if re.search(f.content, file.text, re.MULTILINE))
        is_in_folder = file.path.parent.name == "requirements" and file.path.suffix in (".in", ".txt")
        form = next(told, _REQUIREMENTS if is_in_folder else form)
    if not form:
        advice = "Name a lock file, a requirements file, a Dockerfile or the output of `pip freeze`."
        return [Problem(file.name, f"this is no file of pins that Pullbook knows. {advice}")]
    return _parsed(file if form.names_its_python else _with_projects_python(file), form)


def _with_projects_python(file: PinsFile) -> PinsFile:
    """The nearest pyproject.toml gives a range of versions, and the nearest .python-version one of them."""
    for other in _nearest(file, "pyproject.toml"):
        with suppress(tomli.TOMLDecodeError, AttributeError, TypeError):
            allowed = tomli.loads(other.text).get("project", {}).get("requires-python", "")
            file = replace(file, machines=other.with_pythons(allowed).machines)
    for other in _nearest(file, ".python-version"):
        if len(versions := re.findall(r"^[^#\d\n]*(\d\.[\d.]+)", other.text, re.MULTILINE)) == 1:
            file = replace(file, machines=other.with_python(versions[0]).machines)
    return file


def _nearest(file: PinsFile, name: str) -> Iterator[PinsFile]:
    if path := next((folder / name for folder in file.folders if os.path.isfile(folder / name)), None):
        with suppress(UnreadPinsError):
            yield file.beside(os.path.relpath(path, file.folders[0]))


def _parsed(file: PinsFile, form: PinsFormat) -> list[Dependency | Problem]:
    try:
        return list(form.parse(file))
    except UnreadPinsError as error:
        return [error.problem]
    except GitError:
        advice = "Name the .gitmodules at the top of a clone that has a commit."
        return [Problem(file.name, f"git cannot read the commits of these submodules. {advice}")]
    except (tomli.TOMLDecodeError, yaml.YAMLError, ValueError) as error:
        # A parser's own message may quote a line, and with it a password.
        lines = re.findall(r"\bline (\d+),? column", str(error))
        where = f" at line {lines[-1]}" if lines else ""
    except (AttributeError, LookupError, TypeError, RecursionError):  # a value of another shape
        where = ""
    return [Problem(file.name, f"this is not a valid {form.title}{where}. Correct it, or make it again.")]
