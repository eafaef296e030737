"""Read files of pins. `FORMATS` has a parser for each kind of file."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import yaml

from pullbook.history.git import GitError
from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats import environments, locks, requirements, scripts, submodules
from pullbook.stack.formats.file import Include, Parser, PinsFile
from pullbook.text.encoding import decode


class PinsFormat(NamedTuple):
    """One kind of file of pins: how it is told, and its parser."""

    title: str
    names: str  # globs for the file's name in lower case, with spaces between them
    content: str  # a pattern that tells it under any other name
    parse: Parser


FORMATS = (
    PinsFormat("list of submodules", ".gitmodules", r"\A\[submodule ", submodules.parse),
    PinsFormat("uv lock file", "uv.lock", r"^source = \{ (?:registry|git|editable|virtual) =", locks.uv),
    PinsFormat("Poetry lock file", "poetry.lock", r"^content-hash = ", locks.poetry),
    PinsFormat("PDM lock file", "pdm.lock", r"^content_hash = ", locks.pdm),
    PinsFormat("pylock file", "pylock.toml pylock.*.toml", r"^\[\[packages\]\]", locks.pylock),
    PinsFormat("pyproject.toml", "pyproject.toml", r"^\[(?:project|tool\.poetry)\]", locks.pyproject),
    PinsFormat("pip inspect report", "", r'(?s)\A\s*\{.*"installed"\s*:', environments.pip_inspect),
    PinsFormat("conda environment", "environment.y*ml", r"^dependencies:", environments.conda),
    PinsFormat("Dockerfile", "dockerfile* containerfile* *.dockerfile", r"^FROM \S", scripts.parse),
    PinsFormat("install script", "*.sh *.bash", r"\A#!.*sh\b", scripts.parse),
    PinsFormat(
        "requirements file",
        "*requirements*.txt *requirements*.in *constraints*.txt",
        r"^(?:[\w.-]+(?:\[.*\])? ?(?:[=~<>]=\s*\d|@ )|(?:-e )?git\+|-[rc] )",
        requirements.parse,
    ),
)


class Dependencies(NamedTuple):
    """What some files of pins say, and what could not be read of them."""

    found: tuple[Dependency, ...] = ()
    problems: tuple[Problem, ...] = ()
    paths: frozenset[Path] = frozenset()  # of every file that was tried, with links resolved


def format_named(name: str) -> PinsFormat | None:
    """The format that a file's name alone tells."""
    return next((f for f in FORMATS if any(fnmatch(name.lower(), glob) for glob in f.names.split())), None)


def read_dependencies(files: dict[str, Path]) -> Dependencies:
    """Read files, given by the names to show for them, and those that they include."""
    seen: set[Path] = set()
    items = [item for name, path in files.items() for item in _read(name, path, None, seen)]
    return Dependencies(
        tuple(item for item in items if isinstance(item, Dependency)),
        tuple(item for item in items if isinstance(item, Problem)),
        frozenset(seen),
    )


def _read(name: str, path: Path, form: PinsFormat | None, seen: set[Path]) -> Iterator[Dependency | Problem]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    try:
        text = decode(path.read_bytes()).replace("\r\n", "\n")
    except OSError as error:
        yield Problem(name, f"this file of pins cannot be read: {error.strerror}. Correct its path.")
        return
    form = form or format_named(path.name)
    form = form or next((f for f in FORMATS if re.search(f.content, text, re.MULTILINE)), None)
    if not form:
        advice = "Name a lock file, a requirements file, a Dockerfile or the output of `pip freeze`."
        yield Problem(name, f"this is no file of pins that Pullbook knows. {advice}")
        return
    for item in _parsed(PinsFile(name, path, text), form):
        if isinstance(item, Include):
            shown = posixpath.normpath(posixpath.join(posixpath.dirname(name), item.path))
            yield from _read(shown, path.parent / item.path, format_named("requirements.txt"), seen)
        else:
            yield item


def _parsed(file: PinsFile, form: PinsFormat) -> list[Dependency | Include | Problem]:
    try:
        return list(form.parse(file))
    except GitError:
        advice = "Name the .gitmodules at the top of a clone that has a commit."
        return [Problem(file.name, f"git cannot read the commits of these submodules. {advice}")]
    except (tomllib.TOMLDecodeError, yaml.YAMLError, ValueError) as error:
        # A parser's own message may quote a line, and with it a password.
        lines = re.findall(r"\bline (\d+),? column", str(error))
        where = f" at line {lines[-1]}" if lines else ""
    except (AttributeError, LookupError, TypeError, RecursionError):  # a value of another shape
        where = ""
    return [Problem(file.name, f"this is not a valid {form.title}{where}. Correct it, or make it again.")]
