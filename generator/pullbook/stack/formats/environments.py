"""Lists of what is installed: the output of `pip inspect`, `pip list` and `conda list`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pullbook.problems import Problem
from pullbook.stack.dependency import DEFAULT_INDEXES, Dependency
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.requirements import at_location

_HEADER = r"^(?:Package[ \t]+Version|[# ]*Name +Version +Build|# packages in environment at)\b"
# A requirements file that was made from such a table may still have its header, as a comment.
TABLE = rf"\A(?!(?s:.*)^[\w.-]+ ?[=<>~]=)(?s:.*){_HEADER}"
# pip before 21.3 calls it "Location", which under `--verbose` every package has, and an "Installer" too.
_EDITABLE = re.compile(r"Editable project location|Location *$")
_NAME = r'"name"\s*:\s*"([^"]*)"'
# A version of conda's may be a word, such as `custom`.
_ROW = re.compile(r"\s*([A-Za-z0-9_][\w.-]*)\s+(v?\d\S*|\w\S*(?=  ))(.*)")
# A rule under the header, a comment, or what pip says of itself
_NO_ROW = re.compile(r"[\s─-]*|#.*|\[notice\].*|(?:WARNING|DEPRECATION):.*|You should consider upgrading.*")


def pip_inspect(file: PinsFile) -> Said:
    """Read the output of `pip inspect`."""
    lines = file.lines_of(_NAME)
    for package in json.loads(file.text)["installed"]:
        name, version = str(package["metadata"]["name"]), package["metadata"]["version"]
        yield as_installed(file.dependency(lines.get(name), name), version, package.get("direct_url"))


def as_installed(blank: Dependency, version: str, origin: Mapping[str, Any] | None) -> Dependency:
    """Pin an installed package. `origin` is what its direct_url.json has, if it came from no index."""
    if not origin:
        return blank.at_version(version)
    if vcs := origin.get("vcs_info"):
        return blank.from_git(origin["url"], vcs["commit_id"], version)
    return at_location(origin["url"], blank, version)


def json_list(file: PinsFile) -> Said:
    """Read the output of `pip list --format=json` or `conda list --json`."""
    lines = file.lines_of(_NAME)
    for package in json.loads(file.text):
        name, version = package["name"], package["version"]
        blank = file.dependency(lines.get(name), name.strip())
        blank = blank if package.get("channel", "pypi") == "pypi" else blank.from_indexes(())
        is_editable = "editable_project_location" in package or package.get("channel") == "<develop>"
        yield blank.from_folder(version) if is_editable else blank.at_version(version)


def columns(file: PinsFile) -> Said:
    """Read the table that `pip list` or `conda list` prints."""
    lines = file.text.split("\n")
    start = next(index for index, line in enumerate(lines) if re.match(_HEADER, line))
    editable = _EDITABLE.search(lines[start])
    for number, line in enumerate(lines[start + 1 :], start + 2):
        if _NO_ROW.fullmatch(line):
            continue
        if not (row := _ROW.fullmatch(line)):
            yield Problem(
                file.dependency(number).place, "this line has no name and version. Make the list again."
            )
        elif "<develop>" in row[3] or (editable and line[editable.start() :][:1].strip()):
            yield file.dependency(number, row[1]).from_folder(row[2])
        else:
            is_conda = re.search(r"Name +Version|packages in", lines[start]) and "pypi" not in row[3]
            yield (
                file.dependency(number, row[1])
                .at_version(row[2])
                .from_indexes(() if is_conda else DEFAULT_INDEXES)
            )
