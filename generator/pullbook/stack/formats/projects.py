"""What a project declares that it needs: pyproject.toml, pixi.toml, Pipfile, setup.py and setup.cfg."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import tomli
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats import conda
from pullbook.stack.formats.file import PinsFile, Said, UnreadPinsError
from pullbook.stack.formats.indexes import indexes_at, of_tools, under_options
from pullbook.stack.formats.requirements import at_location, parse_line

_Table = Mapping[str, Any]
# `app = …` or `[tool.poetry.dependencies.app]`
_KEY = r"""^(?:\[.*\.)?["']?([\w.-]+)["']?\s*[=\]]"""
# A requirement up to its marker, in quotes or on a line of its own. A comment matches, but as nothing.
_REQUIREMENT = r"""(?:["']|^[ \t]*)((?:\w[^"';#\n]*)?)(?:#.*)?"""
_MARKER_KEYS = ("sys_platform", "platform_machine", "platform_system", "os_name", "python_version")


def pyproject(file: PinsFile) -> Said:
    """Read what pyproject.toml requires, with the tables of uv, Poetry, PDM and pixi."""
    document = tomli.loads(file.text)
    project, tools = document.get("project", {}), document.get("tool", {})
    for_uv, for_poetry = tools.get("uv", {}), tools.get("poetry", {})
    groups = (for_poetry, *for_poetry.get("group", {}).values())
    tables = [group.get(key, {}) for group in groups for key in ("dependencies", "dev-dependencies")]
    file = file.with_pythons(project.get("requires-python") or poetry_range(tables[0].get("python", "")))
    indexes, names = of_tools(tools | {"uv": for_uv | _uv_settings(file)})
    file = replace(file, indexes=indexes, index_names=names)
    yield from _tables(file, tables)
    yield from _pixi(file, tools.get("pixi", {}))
    lines = chain(
        project.get("dependencies", ()),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
        *tools.get("pdm", {}).get("dev-dependencies", {}).values(),
        for_uv.get("dev-dependencies", ()),
    )
    yield from _as_uv_installs(file, lines, for_uv)
    if files := tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file"):
        for name in [files] if isinstance(files, str) else files:
            yield from under_options(parse_line(f"-r {name}", None, file), file.index_options)


def _uv_settings(file: PinsFile) -> dict[str, Any]:
    """uv.toml outranks the table in pyproject.toml."""
    return tomli.loads(file.beside("uv.toml").text) if os.path.isfile(file.path.with_name("uv.toml")) else {}


def _as_uv_installs(file: PinsFile, lines: Iterable[object], for_uv: _Table) -> Said:
    """An override takes the place of a package's requirements, and a source says where it then comes from."""
    declared = list(_strings(file, lines))
    overrides = list(_strings(file, for_uv.get("override-dependencies", ())))
    overridden = {item.package for item in overrides if isinstance(item, Dependency)}
    yield from (item for item in declared + overrides if isinstance(item, Problem))
    required = [d for d in declared if isinstance(d, Dependency) and d.package not in overridden]
    required += (d for d in overrides if isinstance(d, Dependency))
    excluded = set(map(canonicalize_name, for_uv.get("exclude-dependencies", ())))
    required = [
        d.absent("is excluded from what uv installs") if d.package in excluded else d for d in required
    ]
    unwanted = {d.package for d in required} - {d.package for d in required if d.by != "absent"}
    sources = [d for d in _tables(file, [for_uv.get("sources", {})]) if d.package not in unwanted]
    sourced = {d.package for d in sources if d.by != "absent" and not d.conditions}
    yield from sources
    tied = _tied_to_indexes(file, for_uv.get("sources", {}))
    limits = _strings(file, for_uv.get("constraint-dependencies", ()))
    for d in (*(d for d in required if d.package not in sourced), *limits):
        yield d.from_indexes(tied[d.package]) if isinstance(d, Dependency) and d.package in tied else d


def _tied_to_indexes(file: PinsFile, sources: _Table) -> dict[str, tuple[str, ...]]:
    """The packages that uv takes from indexes of their own, as with `app = { index = "ours" }`."""
    tied: dict[str, tuple[str, ...]] = {}
    for name, given in sources.items():
        tables = (table for table in (given if isinstance(given, list) else [given]) if "index" in table)
        blank = file.dependency(None, name)
        choices = [d for table in tables for d in from_table(file, blank, {**table, "version": "*"})]
        if used := [d.indexes or ("$",) for d in choices if d.by != "absent"]:
            tied[blank.package] = indexes_at(*chain(*used))
    return tied


def pixi(file: PinsFile) -> Said:
    """Read pixi.toml."""
    document = tomli.loads(file.text)
    return _pixi(replace(file, indexes=of_tools({"pixi": document})[0]), document)


def _pixi(file: PinsFile, document: _Table) -> Said:
    python = document.get("dependencies", {}).get("python")
    file = file.with_pythons(poetry_range(python)) if isinstance(python, str) else file
    for feature in (document, *document.get("feature", {}).values()):
        for platform, table in (("", feature), *feature.get("target", {}).items()):
            from_conda = _tables(replace(file, indexes=()), [table.get("dependencies", {})])
            for found in chain(from_conda, _tables(file, [table.get("pypi-dependencies", {})])):
                yield file.machines.apply(conda.platform_marker(platform), found)


def pipfile(file: PinsFile) -> Said:
    """Read Pipfile."""
    document = tomli.loads(file.text)
    file = file.with_python(document.get("requires", {}).get("python_version", ""))
    others = ("source", "requires", "scripts", "pipenv")
    file = with_sources(file, document.get("source", ()))
    return _tables(file, [table for key, table in document.items() if key not in others])


def with_sources(file: PinsFile, sources: Sequence[_Table]) -> PinsFile:
    """Pipenv takes a package from the first of its sources, unless the package names another."""
    names = {source.get("name", ""): source["url"] for source in sources}
    return replace(file, indexes=indexes_at(sources[0]["url"]), index_names=names) if sources else file


def setup(file: PinsFile) -> Said:
    """Read setup.py, which is never run, or setup.cfg."""
    # These are slow to load, and seldom needed.
    from pullbook.interface.packaging.files import setup_lines
    from pullbook.interface.packaging.setup_script import MALFORMED, Conditional

    def read(path: str) -> bytes | None:
        try:
            return file.beside(path).text.encode()
        except UnreadPinsError:
            return None

    try:
        listed = list(setup_lines(file.path.name, _Disk(file), read))
    except MALFORMED as error:
        raise ValueError from error
    places: dict[str, tuple[PinsFile, dict[str, int | None]]] = {}
    for text, path in listed:
        if text is None:
            yield file.dependency(None).gap("some of its requirements are known only by running it")
            continue
        if path not in places:
            source = file.beside(path)
            places[path] = source, source.lines_of(_REQUIREMENT)
        source, lines = places[path]
        for found in parse_line(text, _line_of(text, lines), source):
            yield (
                found.only_if(text)
                if isinstance(text, Conditional) and isinstance(found, Dependency)
                else found
            )


class _Disk(dict[str, str]):
    """The files beside a `setup.py`, each with its path in place of a blob's id."""

    def __init__(self, file: PinsFile) -> None:
        self._folder = file.path.parent

    def __contains__(self, path: object) -> bool:
        return os.path.isfile(self._folder / str(path))

    def __missing__(self, path: str) -> str:
        return path


def poetry_range(constraint: str) -> str:
    """Poetry's range of versions of Python, such as `^3.10`, in the standard's spelling."""
    spelt = re.sub(r"\^(\d+)([\d.]*)", r">=\1\2,==\1.*", constraint.strip())
    spelt = re.sub(r"~(\d+\.\d+)([\d.]*)", r">=\1\2,==\1.*", spelt)
    spelt = re.sub(r"^(\d[\d.]*\d|\d)(?:\.\*)?$", r"==\1.*", spelt)
    return re.sub(r"(?<=[\d*])\s+(?=[<>=!])", ",", spelt).removeprefix("*")


def from_table(file: PinsFile, blank: Dependency, table: _Table) -> Iterator[Dependency]:
    """Read `{version = "1.0"}` or `{git = "…", tag = "v1.0"}`, as any of the tools spells it."""
    location = table.get("url") or table.get("path") or table.get("file")
    if index := str(table.get("index") or table.get("source", "")):
        blank = blank.from_indexes(indexes_at({"pypi": "", "PyPI": "", **file.index_names}.get(index, index)))
    if url := table.get("git"):
        branch = f"heads/{table['branch']}" if "branch" in table else None
        found = blank.from_git(url, table.get("rev") or table.get("ref") or table.get("tag") or branch)
    elif location or "workspace" in table:
        found = at_location(location or ".", blank)
    elif version := table.get("version"):
        exact = re.fullmatch(r"=*\s*(\d[\w.+!-]*)", version)
        found = blank.at_version(exact[1]) if exact else blank.in_range(version)
    else:
        return
    yield file.machines.apply(" and ".join(f"({marker})" for marker in _markers(table) if marker), found)


def _markers(table: _Table) -> Iterator[str]:
    yield from (table[key] for key in ("marker", "markers") if key in table)
    yield from (f"{key} {table[key]}" for key in _MARKER_KEYS if key in table)
    yield from (f"extra == '{table[key]}'" for key in ("extra", "group") if key in table)
    if "platform" in table:
        yield f"sys_platform == '{table['platform']}'"
    ranges = (SpecifierSet(poetry_range(part)) for part in re.split(r"\|+", table.get("python", "")))
    yield " or ".join(
        " and ".join(sorted(f"python_full_version {bound.operator} '{bound.version}'" for bound in bounds))
        for bounds in ranges
    )


def _tables(file: PinsFile, tables: Iterable[_Table]) -> Iterator[Dependency]:
    """Read tables that give each name a version, a table or a list of tables."""
    lines = file.lines_of(_KEY)
    for name, given in chain.from_iterable(table.items() for table in tables):
        for each in given if isinstance(given, list) else [given]:
            table = {"version": each} if isinstance(each, str) else each
            yield from from_table(file, file.dependency(lines.get(name), name), table)


def _strings(file: PinsFile, texts: Iterable[object]) -> Said:
    lines = file.lines_of(_REQUIREMENT)
    for text in dict.fromkeys(text for text in texts if isinstance(text, str)):
        yield from parse_line(text, _line_of(text, lines), file)


def _line_of(text: str, lines: Mapping[str, int | None]) -> int | None:
    return lines.get(re.split("[;#]", text)[0].strip())
