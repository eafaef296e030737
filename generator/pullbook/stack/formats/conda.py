"""The files that name conda's packages: environment.yml, the output of `conda list`, and pixi.lock."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import yaml

from pullbook.problems import Problem
from pullbook.stack.dependency import FROM_VARIABLE, Dependency
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.indexes import indexes_at, under_options
from pullbook.stack.formats.requirements import at_location, parse_line

# It keeps 1.10 as text.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# conda-forge::app=1.11=py311_0, app==1.11, app >=1.11
_SPEC = re.compile(r"(?:\S*::)?(?P<name>[\w.-]+)\s*(?P<rest>(?:[\d=<>!~*\[][^/]*)?)")
# `==1.11` and `1.11` are exact, as is `=1.11` with a build.
_EXACT = re.compile(r"(?:==\s*|=(?=[^=]+=)|)(\d[\w.+!]*)(?:[= ][\w.*+]+)?")
# https://example.com/linux-64/app-1.11-py_0.conda#md5, or forge/linux-64::app-1.11-py_0
_BUILD = re.compile(r"(?:\S*/|\S*::)([\w.-]+)-(\d[\w.+!]*)-[\w.+]+(?:#.*)?")
# What pixi builds itself, as in app[1506b3f9] @ packages/app
_SOURCE = re.compile(r"([\w.-]+)(?:\[\w*\])? @ (.+)")
_SYSTEMS = {"linux": "linux", "osx": "darwin", "win": "win32"}
_PROCESSORS = {"64": "x86_64 AMD64", "aarch64": "aarch64", "arm64": "arm64 ARM64"}


def spec(text: str, blank: Dependency) -> Dependency | None:
    """Read a package as conda takes it. None if it is malformed."""
    if not re.search(r"[=-]pypi_0$", text):  # the build of what pip put there
        blank = blank.from_indexes(())
    if build := _BUILD.fullmatch(text):
        return replace(blank, name=build[1]).at_version(build[2])
    if not (found := _SPEC.fullmatch(text)):
        return None
    blank, rest = replace(blank, name=found["name"]), found["rest"]
    if "$" in rest:
        return blank.unknown(FROM_VARIABLE)
    if rest.endswith("=dev_0"):  # the build of what `pip install -e` put there
        return blank.from_folder(rest.split("=")[1])
    if exact := _EXACT.fullmatch(rest):
        return blank.at_version(exact[1])
    return blank.in_range(re.sub(r"^=(\d[\w.]*?)\.?\*?$", r"==\1.*", rest))


def platform_marker(platform: str) -> str:
    """The marker for a platform such as `linux-64` or `unix`."""
    system, _, processor = platform.partition("-")
    if system in ("", "unix"):
        return "os_name == 'posix'" if system else ""
    marker = f"sys_platform == '{_SYSTEMS.get(system, 'other')}'"
    return f"{marker} and platform_machine in '{_PROCESSORS.get(processor, '')}'" if processor else marker


def environment(file: PinsFile) -> Said:
    """Read environment.yml, with its `pip` list."""
    items = _listed(yaml.compose(file.text, _LOADER), "dependencies")
    specs = [
        _line(i.value, i.start_mark.line + 1, file) for i in items if not isinstance(i, yaml.MappingNode)
    ]
    yield from specs
    for python in (each for each in specs if isinstance(each, Dependency) and each.package == "python"):
        file = file.with_python(python.value) if python.is_exact else file.with_pythons(python.value)
    lines = [line for item in items if isinstance(item, yaml.MappingNode) for line in _listed(item, "pip")]
    said = (each for line in lines for each in parse_line(line.value, line.start_mark.line + 1, file))
    yield from under_options(said, file.index_options)


def export(file: PinsFile) -> Said:
    """Read the output of `conda list` with `--export`, `--explicit` or `--canonical`."""
    for number, line in enumerate(map(str.strip, file.text.split("\n")), 1):
        if line and not line.startswith(("#", "@EXPLICIT")):
            yield _line(line, number, file)


def pixi_lock(file: PinsFile) -> Said:
    """Read pixi.lock. Its other environments count only for the packages that the default one lacks."""
    document = yaml.load(file.text, _LOADER)
    packages = {_location(package): package for package in document["packages"]}
    subdirs = {each["name"]: each.get("subdir", each["name"]) for each in document.get("platforms", ())}
    lines = file.lines_of(r"^ +- (?:conda|conda_source|pypi): (.+)")
    found: list[tuple[str, Dependency]] = []
    for name, platform, location in _pixi_entries(document):
        if location not in packages:
            yield file.cut_short("it lacks a package that one of its environments needs")
            continue
        package = _pixi_package(location, packages[location], file.dependency(lines.get(location)))
        if "pypi" in packages[location] and location.startswith("http"):  # others start with `direct+`
            package = package.from_indexes(indexes_at(*document["environments"][name].get("indexes", ())))
        found.append((name, file.machines.apply(platform_marker(subdirs.get(platform, platform)), package)))
    in_default = {d.package for name, d in found if name == "default" and d.by != "absent"}
    for name, package in found:
        if name == "default":
            yield package
        elif package.package not in in_default:
            yield package.only_if(name)


def _pixi_entries(document: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    for name, described in document["environments"].items():
        for platform, entries in described.get("packages", {}).items():
            yield from ((name, platform, _location(entry)) for entry in entries)


def _location(package: Mapping[str, str]) -> str:
    return next(
        (package[key] for key in ("conda", "pypi", "conda_source", "url", "path") if key in package), ""
    )


def _pixi_package(location: str, package: Mapping[str, str], blank: Dependency) -> Dependency:
    name, version = package.get("name"), package.get("version")
    if source := _SOURCE.fullmatch(location):
        name, location = source.groups()
    blank = replace(blank, name=name)
    if location.startswith("git+"):
        return blank.from_git(location, location.partition("#")[2], version)
    is_conda = re.search(r"\.(?:conda|tar\.bz2)$", location)
    return (spec(location, blank) if is_conda else None) or at_location(location, blank, version)


def _line(text: str, line: int, file: PinsFile) -> Dependency | Problem:
    blank = file.dependency(line)
    return spec(text, blank) or Problem(blank.place, "this line is no package of conda's. Correct it.")


def _listed(mapping: yaml.Node | None, key: str) -> list[yaml.Node]:
    pairs = mapping.value if mapping else ()
    return [item for name, items in pairs if name.value == key for item in items.value]
