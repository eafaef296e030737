"""Requirements as pip takes them: in a requirements file, from `pip freeze`, or one at a time."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement

from pullbook.problems import Problem
from pullbook.stack.dependency import FROM_ARCHIVE, FROM_FOLDER, FROM_VARIABLE, Dependency
from pullbook.stack.formats.file import PinsFile, Said, UnreadPinsError
from pullbook.stack.formats.indexes import under_options
from pullbook.stack.markers import Machines

_LOGICAL_LINE = re.compile(r"^[ \t]*#.*|(?:\\\n|.)+", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
# -r base.txt, --constraint="my limits.txt"
_INCLUDE = re.compile(r"""(?:-[rc]|--requirement|--constraint)[\s=]*(["']?)(.+?)\1(?:\s+-.*)?""")
_EDITABLE = re.compile(r"^(?:-e|--editable)[\s=]*")
_OPTION = re.compile(r"--[a-z][a-z-]*(?:[\s=].*)?|-[if].*")
_INDEX_OPTION = re.compile(r"""(?<!\S)(-i|--(?:extra-)?index-url|--no-index)[\s=]*["']?((?!-)[^\s"']+)?""")
_TRAILING_OPTIONS = re.compile(r"\s(?:--|-C).*")
# app[extra], and then the rest
_NAMED = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*)")
_LOCATION = re.compile(
    r"[a-z][a-z0-9+]*://|git\+|file:|[./~$]|[A-Za-z]:\\|[\w.-]+/|[^\s@]+\.(?:whl|zip|tar\.gz)(?:\[.*\])?$"
)
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
# app-1.0+cu128-py3-none-any.whl, app-1.0.tar.gz
_DISTRIBUTION = re.compile(
    r"([A-Za-z0-9][\w.]*)-([\d$][^-]*)-.*\.whl|([A-Za-z][\w.-]*)-(\d[^-]*)\.(?:tar\.gz|zip)"
)
# The end of 2.7+cu12abi$ABI, which is not known but names no commit
_PLATFORM_PART = re.compile(r"\+(?:cu|cpu|rocm).*[$*].*")
# https://github.com/octo/app/archive/refs/tags/v1.0.zip
_SNAPSHOT = re.compile(r"(.+)/archive/(.+?)\.(?:zip|tar\.gz)")


def parse(file: PinsFile) -> Said:
    """Read a requirements file and those that it includes."""
    return iter(under_options(parse_lines(file), file.index_options))


def parse_lines(file: PinsFile, seen: set[str] | None = None) -> Said:
    """Like `parse`, but leave out files that were `seen`, and only gather the options for indexes."""
    seen = {os.path.realpath(file.path)} if seen is None else seen
    for found in _LOGICAL_LINE.finditer(file.text):
        yield from parse_line(found[0].replace("\\\n", ""), file.line_at(found.start()), file, seen)
    if _COMMENT.sub("", file.text).rstrip().endswith("\\"):
        yield file.cut_short("its last line ends with a backslash")


def parse_line(text: str, line: int | None, file: PinsFile, seen: set[str] | None = None) -> Said:
    """Read one line of a requirements file."""
    text, blank = _EDITABLE.sub("", _COMMENT.sub("", text).strip()), file.dependency(line)
    if include := _INCLUDE.fullmatch(text):
        yield from _included(include[2], blank.place, file, seen or set())
    elif _OPTION.fullmatch(text):
        file.index_options.extend(_INDEX_OPTION.findall(text))
    elif text:
        found = requirement(_TRAILING_OPTIONS.sub("", text), blank, file.machines)
        yield found or Problem(blank.place, "this line is no requirement. Correct it.")


def _included(path: str, place: str, file: PinsFile, seen: set[str]) -> Said:
    if re.search(r"://|[$\0]", path):
        yield Problem(
            place, "the file that this line includes is not read, as it has no fixed path. Include a copy."
        )
    elif (real := os.path.realpath(file.path.parent / path)) not in seen:
        seen.add(real)
        try:
            yield from parse_lines(file.beside(path), seen)
        except UnreadPinsError as error:
            yield error.problem


def requirement(text: str, blank: Dependency, machines: Machines) -> Dependency | None:
    """Read a name with its versions or its URL, or a URL or a path alone. None if it is malformed."""
    text, _, marker = map(str.strip, text.partition(";"))
    with suppress(ValueError):
        if found := _without_marker(text, blank):
            return machines.apply(marker, found)
    return None


def _without_marker(text: str, blank: Dependency) -> Dependency | None:
    if _LOCATION.match(text):
        return at_location(text, blank)
    if not (named := _NAMED.fullmatch(text)):
        return None
    blank, rest = replace(blank, name=named[1]), named[2]
    if rest.startswith("@"):
        return at_location(rest[1:].strip(), blank)
    if "$" in rest:
        return blank.unknown(FROM_VARIABLE)
    with suppress(InvalidRequirement):
        specifiers = Requirement(text).specifier
        exact = [s.version for s in specifiers if s.operator in ("==", "===") and "*" not in s.version]
        return blank.at_version(min(exact)) if exact else blank.in_range(str(specifiers))
    return None


def distribution(url: str) -> tuple[str, str] | None:
    """The name and the version in the address of a wheel or a source archive."""
    name = re.split(r"[/\\]", unquote(re.split(r"[?#]|\[[^/]*$", url)[0]))[-1]
    found = _DISTRIBUTION.fullmatch(name)
    return found and (found[1] or found[3], found[2] or found[4])


def at_location(url: str, blank: Dependency, version: str | None = None) -> Dependency:
    """Read where a package is installed from: a repository, an archive or a folder."""
    blank = blank.from_indexes(())
    if not blank.name and (egg := _EGG.search(url)):
        blank = replace(blank, name=egg[1])
    if url.startswith(("git+", "git:")):
        return blank.from_git(url, version=version)
    path = re.split("[?#]", url)[0]
    if not path.endswith(".whl") and (snapshot := _SNAPSHOT.fullmatch(path)):
        return blank.from_git(snapshot[1], snapshot[2], version)
    if built := distribution(url):
        blank = replace(blank, name=blank.name or built[0])
        public = _PLATFORM_PART.sub("", built[1])
        if "$" in public or "*" in public:
            return blank.unknown(FROM_VARIABLE if "$" in public else FROM_ARCHIVE)
        return blank.at_version(public)
    if "$" in path.rpartition("/")[2]:
        return blank.unknown(FROM_VARIABLE, version)
    return blank.unknown(FROM_ARCHIVE if url.startswith("http") else FROM_FOLDER, version)
