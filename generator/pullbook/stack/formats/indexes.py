"""Which package indexes a file of pins names, so that no other is sent a package's name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency

IndexOption = tuple[str, str]  # as pip's or uv's command line spells it, with its value

_LONGEST_ADDRESS = 4_000
_MAIN = ("-i", "--index-url", "--default-index")
_EXTRA = ("--extra-index-url", "--index")
_VARIABLES = {
    **dict.fromkeys(("PIP_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX"), _MAIN[0]),
    **dict.fromkeys(("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX"), _EXTRA[0]),
}
# uv allows a `name=` before it. The credentials and the query are left out.
_ADDRESS = re.compile(r"(?:[\w.-]+=)?((?:https?|file)://)(?:[^\s/?#]*@)?([^\s$`{}?#@]+?)/*(?:[?#]\S*)?", re.I)
# The public index, and the host of its files
_PUBLIC = re.compile(r"https?://(?:(?:www\.)?pypi(?:\.python)?|files\.pythonhosted)\.org(?:/.*)?", re.I)


def indexes_at(*addresses: str) -> tuple[str, ...]:
    """Some addresses as `Dependency.indexes` has them. If any is not known, there are none."""
    indexes = []
    for address in addresses:
        found = _ADDRESS.fullmatch(address) if len(address) <= _LONGEST_ADDRESS else None
        if address and not (found and address.isascii() and address.isprintable()):
            return ()
        index = found[1] + found[2] if found else ""
        indexes.append("" if _PUBLIC.fullmatch(index) else index)
    return tuple(dict.fromkeys(indexes))


def options_in(variables: Mapping[str, str]) -> list[IndexOption]:
    """The options that environment variables stand for."""
    options = [
        (option, url) for name, option in _VARIABLES.items() for url in variables.get(name, "").split()
    ]
    is_off = variables.get("PIP_NO_INDEX", "").lower() not in ("", "0", "false", "no", "off")
    return [*options, ("--no-index", "")] if is_off else options


def under_options(
    said: Iterable[Dependency | Problem], options: Sequence[IndexOption]
) -> list[Dependency | Problem]:
    """Apply options to all that one command installs. Going through `said` may add to them."""
    items = list(said)
    main, extra = ([url for name, url in options if name in names] for names in (_MAIN, _EXTRA))
    is_off = any(name == "--no-index" for name, _ in options)
    if not (main or extra or is_off):
        return items
    indexes = () if is_off else indexes_at(*(main[-1:] or [""]), *extra)
    return [replace(d, indexes=indexes) if isinstance(d, Dependency) and d.indexes else d for d in items]


def of_tools(tools: Mapping[str, Any]) -> tuple[tuple[str, ...], dict[str, str]]:
    """From the `tool` table of pyproject.toml: any package's indexes, and each index's address by name."""
    for_uv, pixi = tools.get("uv", {}), tools.get("pixi", {}).get("pypi-options", {})
    main = for_uv.get("index-url") or pixi.get("index-url", "")
    others = [*for_uv.get("extra-index-url", ()), *pixi.get("extra-index-urls", ())]
    named, has_main = {}, True
    for tool, key in (("uv", "index"), ("poetry", "source"), ("pdm", "source")):
        for index in tools.get(tool, {}).get(key, ()):
            name = index.get("name", "")
            url = named[name] = index.get("url", "" if name.lower() == "pypi" else "$")
            priority = index.get("priority", "secondary" if index.get("secondary") else "primary")
            # Each tool has its way to put an index in the public one's place.
            is_main = index.get("default") or name.lower() == "pypi"
            has_main &= not (is_main or (tool == "poetry" and priority in ("primary", "default")))
            others += [] if index.get("explicit") or priority == "explicit" else [url]
    is_off = for_uv.get("no-index") or pixi.get("no-index")
    return () if is_off else indexes_at(*([main] if has_main else []), *others), named
