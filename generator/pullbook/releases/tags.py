"""Which tags are releases, and the family, version and line that each one names."""

import re
from collections.abc import Mapping

from packaging.version import Version

from pullbook.github import bare_name
from pullbook.text import clean_line

# v2.11, 1.4.0, v15, core_v0.16.0, v2.27.3-1, llvmorg-17.0.1, release/3.1, pkg@1.2.3, v0.6.1.post1
_FINAL_VERSION = re.compile(
    r"v\d{1,4}|(?P<name>(?:rel|releases?)/|[a-z@][\w@.-]{0,60}?[-_@])?[vr]?"
    r"\d+(?:\.\d+)+(?:-\d+(?:\.\d+)*)?(?:\.?post\d+|[.-](?:final|release))?",
    re.IGNORECASE,
)
# nightly-2.1.0, v1.0-rc-1.2
_NOT_FINAL = re.compile(
    r"(?<![a-z])(?:alpha|beta|canary|ci|dev|nightly|pre|preview|rc|snapshot|test|tmp)(?![a-z])", re.IGNORECASE
)
# The "core_v0.16" of core_v0.16.1
_LINE = re.compile(r".*?\d+\.\d+")
_DIGITS = re.compile(r"([0-9]+)")


def release_tags(tags: Mapping[str, str], pattern: str | None) -> dict[str, str]:
    """The tags that match `pattern`, or without one those that name a final version."""
    is_release = _is_final_version if pattern is None else re.compile(pattern).search
    return {clean_line(tag): commit for tag, commit in tags.items() if is_release(tag)}


def family_of(tag: str, repo: str) -> str:
    """The name before a tag's version. In octo/app, `v1.2`, `1.2` and `app-1.2` all have none."""
    name = _DIGITS.split(tag.lower().removeprefix(bare_name(repo).lower()))[0]
    return name.strip("-_@/").removesuffix("v").strip("-_")


def _is_final_version(tag: str) -> bool:
    found = _FINAL_VERSION.fullmatch(tag)
    return found is not None and not _NOT_FINAL.search(found["name"] or "")


def line_of(tag: str) -> str:
    """What a release shares with its patches: `v2.11` for `v2.11.1`."""
    found = _LINE.match(tag)
    return found[0] if found else tag


def version_of(tag: str) -> Version:
    """The numbers in a tag, as a version that sorts."""
    return Version(".".join(_DIGITS.findall(tag)) or "0")
