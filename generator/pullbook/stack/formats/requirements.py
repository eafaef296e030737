"""Requirements as pip takes them: in a requirements file, from `pip freeze`, or one at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement

from pullbook.problems import Problem
from pullbook.stack.dependency import FROM_ARCHIVE, FROM_FOLDER, FROM_VARIABLE, Dependency
from pullbook.stack.formats.file import Include, PinsFile

_LOGICAL_LINE = re.compile(r"^[ \t]*#.*|(?:\\\n|.)+", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
# -r base.txt, --constraint=limits.txt
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[ =]*(\S+)")
_EDITABLE = re.compile(r"^(?:-e|--editable)[ =]*")
# app[extra], and then the rest
_NAMED = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*)")
_LOCATION = re.compile(
    r"[a-z][a-z0-9+]*://|git\+|file:|[./~$]|[A-Za-z]:\\|[\w.-]+/|\S+\.(?:whl|zip|tar\.gz)$"
)
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
# app-1.0+cu128-py3-none-any.whl, app-1.0.tar.gz
_DISTRIBUTION = re.compile(r"(?:^|/)([A-Za-z][\w.-]*?)-(\d[\w.+!]*?)(?:(?:-[\w.]+){3,4}\.whl|\.tar\.gz)$")
# https://github.com/octo/app/archive/refs/tags/v1.0.zip
_SNAPSHOT = re.compile(r"(.+)/archive/(.+?)\.(?:zip|tar\.gz)")


def parse(file: PinsFile) -> Iterator[Dependency | Include | Problem]:
    """Read a requirements file."""
    for found in _LOGICAL_LINE.finditer(file.text):
        yield from parse_line(found[0].replace("\\\n", ""), file.dependency(file.line_at(found.start())))


def parse_line(line: str, blank: Dependency) -> Iterator[Dependency | Include | Problem]:
    """Read one line of a requirements file, whose place `blank` has."""
    text = _EDITABLE.sub("", _COMMENT.sub("", line).strip())
    if include := _INCLUDE.match(text):
        if "://" in include[1] or "$" in include[1]:
            message = "the file that this line includes is not read, as it has no fixed path. List a copy."
            yield Problem(blank.place, message, "warning")
        else:
            yield Include(include[1])
    elif text and not text.startswith("-"):
        found = requirement(text.partition(" --")[0], blank)
        yield found or Problem(blank.place, "this line is no requirement. Correct it.", "warning")


def requirement(text: str, blank: Dependency) -> Dependency | None:
    """Read a name with its versions or its URL, or a URL or a path alone."""
    text, _, marker = map(str.strip, text.partition(";"))
    blank = blank.only_if(marker)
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
        return blank.at_version(exact[0]) if exact else blank.in_range(str(specifiers))
    return None


def at_location(url: str, blank: Dependency, version: str | None = None) -> Dependency:
    """Read where a package is installed from: a repository, an archive or a folder."""
    if not blank.name and (egg := _EGG.search(url)):
        blank = replace(blank, name=egg[1])
    if url.startswith(("git+", "git:")):
        return blank.from_git(url, version=version)
    path = re.split("[?#]", url)[0]
    if snapshot := _SNAPSHOT.fullmatch(path):
        return blank.from_git(snapshot[1], snapshot[2], version)
    if built := _DISTRIBUTION.search(unquote(path)):
        return replace(blank, name=blank.name or built[1]).at_version(built[2])
    if "$" in path.rpartition("/")[2]:
        return blank.unknown(FROM_VARIABLE, version)
    return blank.unknown(FROM_ARCHIVE if url.startswith("http") else FROM_FOLDER, version)
