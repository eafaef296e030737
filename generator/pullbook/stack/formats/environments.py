"""Lists of what is installed: the output of `pip inspect`, `pip list` and `conda list`."""

import json
import re

from pullbook.problems import Problem
from pullbook.stack.dependency import FROM_FOLDER
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.requirements import at_location

HEADER = r"^(?:Package[ \t]+Version|[# ]*Name +Version +Build)\b"
_NAME = r'"name"\s*:\s*"([^"]*)"'
_ROW = re.compile(r"\s*([A-Za-z0-9_][\w.-]*)\s+(v?\d\S*)(.*)")
# A rule under the header, a comment, or what pip says of itself
_NO_ROW = re.compile(r"[\s─-]*|#.*|\[notice\].*|(?:WARNING|DEPRECATION):.*|You should consider upgrading.*")


def pip_inspect(file: PinsFile) -> Said:
    """Read the output of `pip inspect`."""
    lines = file.lines_of(_NAME)
    for package in json.loads(file.text)["installed"]:
        name, version = str(package["metadata"]["name"]), package["metadata"]["version"]
        blank = file.dependency(lines.get(name), name)
        if not (origin := package.get("direct_url")):
            yield blank.at_version(version)
        elif vcs := origin.get("vcs_info"):
            yield blank.from_git(origin["url"], vcs["commit_id"], version)
        else:
            yield at_location(origin["url"], blank, version)


def json_list(file: PinsFile) -> Said:
    """Read the output of `pip list --format=json` or `conda list --json`."""
    lines = file.lines_of(_NAME)
    for package in json.loads(file.text):
        blank, version = (
            file.dependency(lines.get(package["name"]), package["name"].strip()),
            package["version"],
        )
        is_editable = "editable_project_location" in package or package.get("channel") == "<develop>"
        yield blank.unknown(FROM_FOLDER, version) if is_editable else blank.at_version(version)


def columns(file: PinsFile) -> Said:
    """Read the table that `pip list` or `conda list` prints."""
    lines = file.text.split("\n")
    start = next(index for index, line in enumerate(lines) if re.match(HEADER, line))
    editable = lines[start].find("Editable project location")
    for number, line in enumerate(lines[start + 1 :], start + 2):
        if _NO_ROW.fullmatch(line):
            continue
        if not (row := _ROW.fullmatch(line)):
            yield Problem(
                file.dependency(number).place, "this line has no name and version. Make the list again."
            )
        elif "<develop>" in row[3] or (editable > 0 and line[editable : editable + 1].strip()):
            yield file.dependency(number, row[1]).unknown(FROM_FOLDER, row[2])
        else:
            yield file.dependency(number, row[1]).at_version(row[2])
