"""Descriptions of a whole environment: the output of `pip inspect`, and conda's environment.yml."""

import json
import re
from collections.abc import Iterator

import yaml

from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency
from pullbook.stack.formats.file import Include, PinsFile
from pullbook.stack.formats.requirements import at_location, parse_line

# conda-forge::app=1.11=py311_0, app==1.11, app >=1.11
_CONDA = re.compile(r"(?:\S*::)?(?P<name>[\w.-]+)\s*(?P<rest>.*)")
# `==1.11` and `1.11` are exact, as is `=1.11` with a build.
_CONDA_EXACT = re.compile(r"(?:==\s*|=(?=[^=]+=)|)(\d[\w.+!]*)(?:[= ][\w.*+]+)?")


def pip_inspect(file: PinsFile) -> Iterator[Dependency]:
    """Read the output of `pip inspect`."""
    for package in json.loads(file.text)["installed"]:
        name, version = str(package["metadata"]["name"]), package["metadata"]["version"]
        blank = file.dependency(file.line_at(file.text.find(f'"name": {json.dumps(name)}')), name)
        if not (origin := package.get("direct_url")):
            yield blank.at_version(version)
        elif vcs := origin.get("vcs_info"):
            yield blank.from_git(origin["url"], vcs["commit_id"], version)
        else:
            yield at_location(origin["url"], blank, version)


def conda(file: PinsFile) -> Iterator[Dependency | Include | Problem]:
    """Read environment.yml, with its `pip` list."""
    for item in _listed(yaml.compose(file.text, yaml.SafeLoader), "dependencies"):
        if isinstance(item, yaml.MappingNode):
            for line in _listed(item, "pip"):
                yield from parse_line(line.value, file.dependency(line.start_mark.line + 1))
        elif spec := _CONDA.fullmatch(item.value):
            blank, rest = file.dependency(item.start_mark.line + 1, spec["name"]), spec["rest"]
            if exact := _CONDA_EXACT.fullmatch(rest):
                yield blank.at_version(exact[1])
            elif "/" not in rest:  # which would make it a URL
                yield blank.in_range(re.sub(r"^=(\d[\w.]*?)\.?\*?$", r"==\1.*", rest))


def _listed(mapping: yaml.Node | None, key: str) -> list[yaml.Node]:
    pairs = mapping.value if mapping else ()
    return [item for name, items in pairs if name.value == key for item in items.value]
