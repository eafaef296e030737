"""What a project's packaging files say that it is called and requires. `setup.py` is read, never run."""

import configparser
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import tomli
from packaging.requirements import Requirement as Parsed
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from pullbook.interface.left_out import is_beside_the_project
from pullbook.interface.packaging.setup_script import (
    MALFORMED,
    NOT_KNOWN,
    Conditional,
    SetupReader,
    as_text,
    from_file,
)
from pullbook.model.requirements import Requirement, Requirements, lowest_version

Read = Callable[[str], bytes | None]

PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")

# Extras for those who work on the project, and those that take in every other
_TOOLS = re.compile(r"test|doc|lint|quality|style|typ(?:e|ing)|mypy|format|bench|build|^ci$")
_GATHERING = re.compile(r"dev|all|full|complete")


class PackageNames(NamedTuple):
    """Normalised distribution names, the topmost first, and the files that could not be read."""

    names: tuple[str, ...]
    unread: tuple[str, ...]
    folders: tuple[str, ...]  # of each name's packaging files


def requirements(tree: Mapping[str, str], read: Read) -> Requirements:
    """Read what the topmost package requires at run time. `tree` maps paths to blob ids for `read`.

    `python` is listed with an empty specifier when the files surely set no version.
    """
    folders = [""] if any(name in tree for name in PACKAGING_FILES) else _folders(tree)
    if not folders:
        return Requirements((), False, ())
    project = _Folder(tree, read, folders[0])
    items, complete = [], len(folders) == 1
    python, file = project.field("python_requires")
    try:
        if python is not None or not project.unread:
            items.append(Requirement("python", str(SpecifierSet(as_text(python or ""))), file))
    except (TypeError, ValueError):
        complete = False
    for line, source in project.lines(*project.field("install_requires")):
        try:
            parsed = Parsed(as_text(line))
        except (TypeError, ValueError):
            complete = False
            continue
        marker, conditional = str(parsed.marker or "") or None, isinstance(line, Conditional)
        complete &= not conditional
        if not re.search(r"\bextra ==", marker or ""):
            items.append(Requirement(parsed.name, str(parsed.specifier), source, marker, conditional))
    unread = tuple(sorted(project.unread))  # which an extra's file does not add to
    return Requirements(tuple(dict.fromkeys(items)), complete and not unread, unread, _extras(project))


def _extras(project: "_Folder") -> tuple[Requirement, ...]:
    """What the extras that are meant for users require, as far as that can be read."""
    groups, file = project.field("extras_require")
    found = []
    for key, group in groups.items() if isinstance(groups, dict) else ():
        extra, _, condition = str(key).partition(":")
        for line, source in project.lines(group, file) if extra else ():
            with suppress(TypeError, ValueError):
                parsed = Parsed(as_text(line))
                marker, conditional = str(parsed.marker or condition) or None, isinstance(line, Conditional)
                found.append(
                    Requirement(parsed.name, str(parsed.specifier), source, marker, conditional, extra)
                )
    tools = [line for line in found if _TOOLS.search(line.extra or "")]
    names = {line.name for line in tools}
    gathered = [line for line in found if line.name in names and _GATHERING.match(line.extra or "")]
    return tuple(line for line in dict.fromkeys(found) if line not in (*tools, *gathered))


def package_names(tree: Mapping[str, str], read: Read) -> PackageNames:
    """Read the name of each distribution in a repository, apart from tests, examples and vendored code."""
    projects = [_Folder(tree, read, folder) for folder in _folders(tree)]
    folders: dict[str, str] = {}
    for project in projects:
        if (name := project.field("name")[0]) and isinstance(name, str):
            folders.setdefault(canonicalize_name(name), project.folder)
    unread = sorted({path for project in projects for path in project.unread})
    return PackageNames(tuple(folders), tuple(unread), tuple(folders.values()))


def listed_packages(tree: Mapping[str, str], read: Read) -> set[str]:
    """The top-level names of the packages and modules that any distribution lists as its own."""
    projects = [_Folder(tree, read, folder) for folder in _folders(tree)]
    lists = (project.field(key)[0] for project in projects for key in ("packages", "py_modules"))
    texts = (text for each in lists if isinstance(each, list) for text in each if isinstance(text, str))
    # kiln.glaze, kiln* or src/kiln
    return {re.split(r"\W", posixpath.basename(text.rstrip("/")))[0] for text in texts}


def setup_lines(name: str, tree: Mapping[str, str], read: Read) -> Iterator[tuple[str | None, str]]:
    """Each requirement of one `setup.py` or `setup.cfg`, extras included, with the file that it is in.

    A part that cannot be worked out is None. A malformed file raises one of `MALFORMED`.
    """
    folder = _Folder(tree, read, "")
    fields = _setup_cfg(folder.text(name)) if name.endswith(".cfg") else SetupReader(folder).arguments(name)
    extras = fields.get("extras_require") or {}
    groups = extras if isinstance(extras, dict) else {"": NOT_KNOWN}
    for key, group in [("", fields.get("install_requires")), *groups.items()]:
        marker = key.partition(":")[2]  # as in "gpu:os_name == 'posix'"
        for line, source in folder.lines(group, name):
            if line is NOT_KNOWN:
                yield None, source
            else:
                yield f"{line}; {marker}" if marker and ";" not in line else line, source
    yield from ((None, path) for path in sorted(folder.unread))


def _folders(tree: Mapping[str, str]) -> list[str]:
    files = [
        path
        for path in tree
        if path.endswith(PACKAGING_FILES) and posixpath.basename(path) in PACKAGING_FILES
    ]
    folders = {posixpath.dirname(path) for path in files if not is_beside_the_project(path)}
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))


class _Folder:
    """One folder's packaging files, with their fields under the names that `setup()` uses."""

    def __init__(self, tree: Mapping[str, str], read: Read, folder: str) -> None:
        self.tree, self.read, self.folder = tree, read, folder
        self.unread: set[str] = set()
        self._fields: dict[str, dict[str, Any]] = {}

    def path(self, name: str) -> str:
        """Give a file's path from the top of the repository."""
        return posixpath.normpath(posixpath.join(self.folder, name))

    def text(self, name: str) -> str:
        """Read a file. One that cannot be read is noted, and raises LookupError."""
        path = self.path(name)
        source = self.read(self.tree[path]) if path in self.tree else None
        if source is None:
            self.unread.add(path)
            raise LookupError(path)
        return from_file(path, source.decode("utf-8-sig", errors="replace"))

    def field(self, key: str) -> tuple[Any, str]:
        """A field's value, or None, and the first file that gives it."""
        present = [name for name in PACKAGING_FILES if self.path(name) in self.tree]
        for name in present:
            if name not in self._fields:
                try:
                    parse = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg}.get(name)
                    self._fields[name] = parse(self.text(name)) if parse else SetupReader(self).arguments()
                except MALFORMED:
                    self._fields[name] = {}
                    self.unread.add(self.path(name))
            if key in self._fields[name]:
                return self._fields[name][key], self.path(name)
        said = any(self._fields.values()) and not any("dynamic " + key in f for f in self._fields.values())
        return None if said else NOT_KNOWN, self.path(present[0])

    def lines(self, value: Any, file: str, seen: set[str] | None = None) -> Iterator[tuple[Any, str]]:
        """Each requirement in a text or a list, with its file, following `-r`."""
        seen = set() if seen is None else seen
        for item in value if isinstance(value, list) else [] if value is None else [value]:
            if not isinstance(item, str):
                yield NOT_KNOWN, file
                continue
            source = getattr(item, "file", file)
            for written in item.replace("\\\n", " ").splitlines():
                line = re.sub(r"(?:^|\s)(?:#|--hash).*", "", written).strip()
                if named := re.match(r"(?:-r|--requirement)[ =]*(.+)", line):
                    name = posixpath.join(posixpath.dirname(source), named[1]).removeprefix(f"{self.folder}/")
                    if self.path(name) not in seen and len(seen) < 100:
                        seen.add(self.path(name))
                        with suppress(LookupError):
                            yield from self.lines(self.text(name), file, seen)
                elif line and not re.match(r"--(?!editable)|-[cfi]", line):
                    yield Conditional(line) if isinstance(item, Conditional) else line, source


@lru_cache(maxsize=512)
def _pyproject(text: str) -> dict[str, Any]:
    data = tomli.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    fields: dict[str, Any] = {}
    if "name" in (poetry := tool.get("poetry", {})):
        fields["name"] = poetry["name"]
    if "dependencies" in poetry:
        needs = dict(poetry["dependencies"])
        fields["python_requires"] = _poetry_specifier(needs.pop("python", "*"))
        fields["install_requires"] = [
            line for name, need in needs.items() for line in _poetry_lines(name, need)
        ]
    hatch = tool.get("hatch", {}).get("metadata", {}).get("hooks", {}).get("requirements_txt", {})
    if files := tool.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get(
        "file"
    ) or hatch.get("files"):
        fields["install_requires"] = [f"-r {name}" for name in ([files] if isinstance(files, str) else files)]
    fields |= _pyproject_packages(tool)
    for key, field in (
        ("name", "name"),
        ("requires-python", "python_requires"),
        ("dependencies", "install_requires"),
        ("optional-dependencies", "extras_require"),
    ):
        if key in project:
            fields[field] = project[key]
        elif key in project.get("dynamic", ()):
            fields[f"dynamic {field}"] = True
    return fields


def _pyproject_packages(tool: dict[str, Any]) -> dict[str, Any]:
    setuptools = tool.get("setuptools", {})
    packages = setuptools.get("packages", [])
    wheel = tool.get("hatch", {}).get("build", {}).get("targets", {}).get("wheel", {})
    listed = [
        *(packages if isinstance(packages, list) else packages.get("find", {}).get("include", ())),
        *setuptools.get("py-modules", ()),
        *wheel.get("packages", ()),
        *(package["include"] for package in tool.get("poetry", {}).get("packages", ())),
    ]
    return {"packages": listed} if listed else {}


def _poetry_lines(name: str, need: Any) -> Iterator[str]:
    for choice in need if isinstance(need, list) else [need]:
        table = choice if isinstance(choice, dict) else {"version": choice}
        pythons = SpecifierSet(_poetry_specifier(table.get("python", "*")))
        markers = sorted(f"python_full_version {bound.operator} '{bound.version}'" for bound in pythons)
        markers += [f"sys_platform == '{table['platform']}'"] if "platform" in table else []
        markers += [f"({table['markers']})"] if "markers" in table else []
        if not table.get("optional"):
            yield f"{name}{_poetry_specifier(table.get('version', '*'))};{' and '.join(markers)}".rstrip(";")


def _poetry_specifier(constraint: str) -> str:
    """Poetry's constraint as a standard one. Of `^`, `~` and alternatives, only the lower bound is kept."""
    choices = [re.findall(r"([<>=!~^]*)\s*(\d[\w.*+!]*)", choice) for choice in re.split(r"\|+", constraint)]
    spelt = {"^": ">=", "~": ">=", "": "==", "=": "=="}
    specifiers = [",".join(spelt.get(sign, sign) + version for sign, version in choice) for choice in choices]
    if len(specifiers) == 1:
        return specifiers[0]
    return (
        f">={min(filter(None, (lowest_version([Requirement('', each, '')], {}) for each in specifiers)))[0]}"
    )


@lru_cache(maxsize=512)
def _setup_cfg(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    room = 200_000  # configparser's own `%(name)s` has no limit, and refuses any other `%`
    for part in (parser[name] for name in ("options", "options.extras_require") if name in parser):
        for key in part:
            while room > 0 and (found := re.search(r"%\(([^()]+)\)s", part[key])) and found[1] in part:
                part[key] = part[key].replace(found[0], part[found[1]], 1)
                room -= len(part[key])
    keys = ("metadata", "name"), ("options", "python_requires"), ("options", "install_requires")
    fields: dict[str, Any] = {key: parser[part][key] for part, key in keys if parser.has_option(part, key)}
    if (needs := fields.get("install_requires", "")).startswith("file:"):
        fields["install_requires"] = [f"-r {name.strip()}" for name in needs.removeprefix("file:").split(",")]
    lists = ("options", "packages"), ("options", "py_modules"), ("options.packages.find", "include")
    listed = " ".join(parser.get(part, key, fallback="") for part, key in lists)
    if names := [name for name in re.split(r"[\s,]+", listed) if name and not name.endswith(":")]:
        fields["packages"] = names
    if parser.has_section("options.extras_require"):
        fields["extras_require"] = dict(parser["options.extras_require"])
    return fields
