"""The formats that are TOML: the lock files of uv, Poetry and PDM, pylock.toml and pyproject.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import Any

from pullbook.stack.dependency import FROM_FOLDER, Dependency
from pullbook.stack.formats.file import PinsFile
from pullbook.stack.formats.requirements import at_location, requirement

_Table = Mapping[str, Any]
_CONDITIONS = ("marker", "markers", "python", "platform")


def uv(file: PinsFile) -> Iterator[Dependency]:
    """Read uv.lock."""
    for blank, package in _packages(file, "package"):
        source, version = package.get("source", {}), package.get("version")
        if url := source.get("git"):
            yield blank.from_git(url, url.partition("#")[2], version)
        elif "registry" in source:
            yield blank.at_version(package["version"])
        else:
            yield at_location(source.get("url") or source.get("path") or ".", blank, version)


def poetry(file: PinsFile) -> Iterator[Dependency]:
    """Read poetry.lock."""
    for blank, package in _packages(file, "package"):
        source, version = package.get("source", {}), package["version"]
        if source.get("type") == "git":
            yield blank.from_git(
                source["url"], source.get("resolved_reference") or source["reference"], version
            )
        elif source.get("type") in ("directory", "file", "url"):
            yield at_location(source["url"], blank, version)
        else:
            yield blank.at_version(version)


def pdm(file: PinsFile) -> Iterator[Dependency]:
    """Read pdm.lock."""
    for blank, package in _packages(file, "package"):
        version = package.get("version")
        if url := package.get("git"):
            yield blank.from_git(url, package.get("revision") or package.get("ref"), version)
        elif location := package.get("url") or package.get("path"):
            yield at_location(location, blank, version)
        else:
            yield blank.at_version(package["version"])


def pylock(file: PinsFile) -> Iterator[Dependency]:
    """Read pylock.toml."""
    for blank, package in _packages(file, "packages"):
        version = package.get("version")
        if vcs := package.get("vcs"):
            yield blank.from_git(vcs.get("url", ""), vcs["commit-id"], version)
        elif "directory" in package:
            yield blank.unknown(FROM_FOLDER, version)
        elif version and "archive" not in package:
            yield blank.at_version(version)
        else:
            built = package.get("archive") or package.get("sdist") or package["wheels"][0]
            yield at_location(built.get("url") or built["path"], blank, version)


def pyproject(file: PinsFile) -> Iterator[Dependency]:
    """Read what pyproject.toml requires, with the tables of uv and Poetry."""
    document = tomllib.loads(file.text)
    project, tools = document.get("project", {}), document.get("tool", {})
    for_uv, for_poetry = tools.get("uv", {}), tools.get("poetry", {})
    sourced = list(_tables(file, for_uv.get("sources", {})))
    yield from sourced
    for group in (for_poetry, *for_poetry.get("group", {}).values()):
        yield from _tables(file, group.get("dependencies", {}))
    lines = chain(
        project.get("dependencies", ()),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
        *(for_uv.get(f"{kind}-dependencies", ()) for kind in ("dev", "constraint", "override")),
    )
    for text in dict.fromkeys(line for line in lines if isinstance(line, str)):
        start = re.escape(text.partition(";")[0])
        found = requirement(text, file.dependency(_line_of(file, rf"^[^#\n]*[\"']{start}[\"';]")))
        if found and all(found.package != other.package for other in sourced):
            yield found


def _packages(file: PinsFile, key: str) -> Iterator[tuple[Dependency, _Table]]:
    """Each package of a lock file. tomllib gives no lines, so the headers are counted."""
    headers = re.finditer(rf"^\[\[{key}\]\]", file.text, re.MULTILINE)
    lines = chain((file.line_at(header.end() + 1) for header in headers), repeat(None))
    for package, line in zip(tomllib.loads(file.text).get(key, ()), lines, strict=False):
        yield file.dependency(line, str(package["name"])), package


def _tables(file: PinsFile, by_name: _Table) -> Iterator[Dependency]:
    """Read `app = "1.0"` and `app = {git = "…", tag = "v1.0"}`, or a list of them."""
    for name, given in by_name.items():
        named = file.dependency(_line_of(file, rf"^[\"']?{re.escape(name)}[\"']?\s*="), name)
        for each in given if isinstance(given, list) else [given]:
            table = {"version": each} if isinstance(each, str) else each
            blank = named.only_if(";".join(table[key] for key in _CONDITIONS if key in table))
            if url := table.get("git"):
                branch = f"heads/{table['branch']}" if "branch" in table else None
                yield blank.from_git(url, table.get("rev") or table.get("tag") or branch)
            elif "url" in table or "path" in table or "workspace" in table:
                yield at_location(table.get("url") or table.get("path") or ".", blank)
            elif version := table.get("version"):
                exact = re.fullmatch(r"=*\s*(\d[\w.+!-]*)", version)
                yield blank.at_version(exact[1]) if exact else blank.in_range(version)


def _line_of(file: PinsFile, pattern: str) -> int | None:
    found = re.search(pattern, file.text, re.MULTILINE)
    return file.line_at(found.start()) if found else None
