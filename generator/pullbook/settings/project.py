"""The `[tool.pullbook]` table of the user's pyproject.toml, which `check` and `init --for` read."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import tomli
from packaging.utils import canonicalize_name

from pullbook.problems import UsageError
from pullbook.text.encoding import decode


class ProjectSettings(NamedTuple):
    """Every key is optional, and names of packages are normalised."""

    pins: tuple[str, ...] = ()
    ignore: frozenset[str] = frozenset()
    repos: Mapping[str, str] = {}


def project_settings(folder: Path) -> ProjectSettings:
    """Read the settings of the project in a folder."""
    if not (file := folder / "pyproject.toml").is_file():
        return ProjectSettings()
    try:
        tools = tomli.loads(decode(file.read_bytes())).get("tool", {})
    except tomli.TOMLDecodeError as error:  # its own message may quote a line, and with it a password
        raise UsageError(f"{file}: not valid TOML at line {error.lineno}. Correct it.") from None
    table = tools.get("pullbook", {}) if isinstance(tools, dict) else {}
    if fault := _fault(table):
        raise UsageError(f"{file}: in [tool.pullbook], {fault}")
    return ProjectSettings(
        tuple(table.get("pins", ())),
        frozenset(map(canonicalize_name, table.get("ignore", ()))),
        {canonicalize_name(name): repo for name, repo in table.get("repos", {}).items()},
    )


def _fault(table: object) -> str | None:
    if not isinstance(table, dict):
        return "expected `key = value` lines."
    for key, value in table.items():
        if key not in ProjectSettings._fields:
            nearest = difflib.get_close_matches(key, ProjectSettings._fields, n=1, cutoff=0)[0]
            return f"`{key}` is unknown. Did you mean `{nearest}`?"
        if key == "repos" and not (isinstance(value, dict) and _are_texts(list(value.values()))):
            return '`repos` must be a table, such as { kiln = "octo/kiln" }.'
        if key != "repos" and not _are_texts(value):
            return f'`{key}` must be a list, such as ["one", "two"].'
    return None


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)
