"""The lock files of Poetry, PDM and Pipenv, pylock.toml, and what all lock files have in common."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import tomli
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pullbook.stack.dependency import DEFAULT_INDEXES, Dependency
from pullbook.stack.formats.file import PinsFile, Said, UnreadPinsError
from pullbook.stack.formats.indexes import indexes_at, of_tools
from pullbook.stack.formats.projects import from_table, poetry_range, with_sources
from pullbook.stack.formats.requirements import at_location, distribution

Table = Mapping[str, Any]


def poetry(file: PinsFile) -> Said:
    """Read poetry.lock."""
    document = tomli.loads(file.text)
    if "metadata" not in document:
        yield file.cut_short("it lacks the `metadata` table that ends it")
    file = file.with_pythons(poetry_range(document.get("metadata", {}).get("python-versions", "")))
    for blank, package in packages(file, document, "package"):
        source, version = package.get("source", {}), package["version"]
        if source.get("type") == "git":
            found = blank.from_git(
                source["url"], source.get("resolved_reference") or source["reference"], version
            )
        elif source.get("type") in ("directory", "file", "url"):
            found = at_location(source["url"], blank, version)
        else:
            blank = blank.from_indexes(indexes_at(source.get("url", "")))
            found = locked(blank, version, package.get("files", ()))
        marker = package.get("markers", "")
        if isinstance(marker, dict):  # one for each group, and a group without one always has the package
            is_everywhere = any(group not in marker for group in package.get("groups", ()))
            marker = "" if is_everywhere else " or ".join(f"({each})" for each in marker.values())
        yield file.machines.apply(marker, found)


def pdm(file: PinsFile) -> Said:
    """Read pdm.lock. Only the pyproject.toml beside it names the indexes."""
    with suppress(UnreadPinsError, tomli.TOMLDecodeError):
        tools = tomli.loads(file.beside("pyproject.toml").text).get("tool", {})
        file = replace(file, indexes=of_tools(tools)[0])
    for blank, package in packages(file, tomli.loads(file.text), "package"):
        version = package.get("version")
        if url := package.get("git"):
            found = blank.from_git(url, package.get("revision") or package.get("ref"), version)
        elif location := package.get("url") or package.get("path"):
            found = at_location(location, blank, version)
        else:
            found = locked(blank, package["version"], package.get("files", ()))
        yield file.machines.apply(package.get("marker", ""), found)


def pylock(file: PinsFile) -> Said:
    """Read pylock.toml."""
    document = tomli.loads(file.text)
    file = file.with_pythons(document.get("requires-python", ""))
    for blank, package in packages(file, document, "packages"):
        version = package.get("version")
        if vcs := package.get("vcs"):
            found = blank.from_git(vcs.get("url", ""), vcs["commit-id"], version)
        elif "directory" in package:
            found = blank.from_folder(version)
        elif version and "archive" not in package:
            found = locked(blank.from_indexes(_pylock_indexes(package)), version, built_files(package))
        else:
            found = at_location(_address(package.get("archive") or built_files(package)[0]), blank, version)
            found = found if "archive" in package else found.from_indexes(_pylock_indexes(package))
        yield file.machines.apply(package.get("marker", ""), found)


def _pylock_indexes(package: Table) -> tuple[str, ...]:
    """pip writes no `index`, and the address of a file tells only the public one."""
    if "index" in package:
        return indexes_at(package["index"])
    return DEFAULT_INDEXES if indexes_at(*map(_address, built_files(package))) == DEFAULT_INDEXES else ()


def pipenv(file: PinsFile) -> Said:
    """Read Pipfile.lock."""
    document = json.loads(file.text)
    meta = document.pop("_meta")
    file, requires = with_sources(file, meta.get("sources", ())), meta.get("requires", {})
    file = file.with_python(requires.get("python_full_version") or requires.get("python_version", ""))
    lines = file.lines_of(r'"([\w.-]+)"\s*:\s*\{')
    for category in document.values():
        for name, package in category.items():
            yield from from_table(file, file.dependency(lines.get(name), name), package)


def packages(file: PinsFile, document: Table, key: str) -> Iterator[tuple[Dependency, Table]]:
    """Each package of a lock file in TOML. tomli gives no lines, so the headers are counted."""
    if not document:
        raise ValueError("even a lock of no packages has a header")
    headers = re.finditer(rf"^\[\[{key}\]\]", file.text, re.MULTILINE)
    lines = chain((file.line_at(header.end() + 1) for header in headers), repeat(None))
    listed = document.get(key, ())
    counts = Counter(package["name"] for package in listed)
    for index, (package, line) in enumerate(zip(listed, lines, strict=False)):
        blank = file.dependency(line, str(package["name"]))
        # A lock has a package more than once only to choose between the versions.
        yield blank.only_if(f"package {index}") if counts[package["name"]] > 1 else blank, package


def built_files(package: Table) -> list[Table]:
    """A package's source archive and its wheels, as uv and pylock.toml list them."""
    return [built for built in (package.get("sdist"), *package.get("wheels", ())) if built]


def locked(blank: Dependency, version: str, files: Iterable[Table]) -> Dependency:
    """Pin a package to its version, unless the files that would be installed are of another."""
    for name, built in dict.fromkeys(filter(None, (distribution(_address(each)) for each in files))):
        with suppress(InvalidVersion):
            is_other = Version(Version(built).public) != Version(Version(version).public)
            if is_other and canonicalize_name(name) == blank.package:
                return blank.unknown(f"is locked at {Version(version)}, but with a file of {Version(built)}")
    return blank.at_version(version)


def _address(built: Table) -> str:
    return next((str(built[key]) for key in ("url", "path", "file", "filename", "name") if key in built), "")
