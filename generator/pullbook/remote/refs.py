"""Choose which of a remote's branches and tags a clone holds."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from packaging.version import Version

from pullbook.releases.refs import LATEST
from pullbook.releases.tags import parse_tag
from pullbook.settings import HistorySource

BRANCHES = "refs/heads/"
TAGS = "refs/tags/"

# 1a2b…9f refs/tags/v1.0, and then 3c4d…8e refs/tags/v1.0^{} for what an annotated tag points at
_REF = re.compile(r"^([0-9a-f]{40,64})[\t ](refs/(?:heads|tags)/[^\n^]+)(\^\{\})?$", re.MULTILINE)
# ref: refs/heads/main	HEAD
_HEAD = re.compile(r"^ref: (refs/heads/[^\t\n]+)\tHEAD$", re.MULTILINE)
_SHA1_DIGITS, _SHA256_DIGITS = 40, 64


@dataclass(frozen=True, slots=True)
class Refs:
    """A repository's branches and tags, by their full names."""

    ids: Mapping[str, str]
    targets: Mapping[str, str]  # the same, but with each annotated tag followed to its end
    head: str | None

    @classmethod
    def parse(cls, listing: str) -> Self:
        """Read the output of `git ls-remote --symref` or `git show-ref --dereference`."""
        rows = _REF.findall(listing)
        head = _HEAD.search(listing)
        return cls(
            ids={ref: object_id for object_id, ref, is_target in rows if not is_target},
            targets={ref: object_id for object_id, ref, _ in rows},
            head=head[1] if head else None,
        )

    @property
    def id_length(self) -> int:
        """The digits in an object's full id."""
        return max(map(len, self.ids.values()), default=_SHA1_DIGITS)

    @property
    def object_format(self) -> str:
        """The hash function, as `git init` names it."""
        return "sha256" if self.id_length == _SHA256_DIGITS else "sha1"

    def names(self, prefix: str) -> list[str]:
        """The short names of the branches, or of the tags."""
        return [ref.removeprefix(prefix) for ref in self.ids if ref.startswith(prefix)]


def choose_refs(remote: Refs, source: HistorySource) -> tuple[Refs, list[str]]:
    """Return the refs that `source` needs, and a warning for each one that it will not get."""
    branches, branch_warnings = _choose_branches(remote, source.branches)
    if pinned := _pinned_branch(remote, source):
        branches.append(pinned)
    tags, tag_warnings = _choose_tags(remote.names(TAGS), source.tags)
    refs = [*(BRANCHES + name for name in branches), *(TAGS + name for name in tags)]
    chosen = Refs(
        {ref: remote.ids[ref] for ref in refs}, {ref: remote.targets[ref] for ref in refs}, remote.head
    )
    return chosen, branch_warnings + tag_warnings


def pinned_commit(remote: Refs, source: HistorySource) -> str | None:
    """Return the pin if it names no branch, tag or version, and so can only be a commit."""
    pin, tags = source.pin, remote.names(TAGS)
    if not pin or pin == LATEST or _pinned_branch(remote, source) or pin.lower() in map(str.lower, tags):
        return None

    def version_of(name: str) -> Version | None:
        return Version(tag.version.public) if (tag := parse_tag(name, source.name)) else None

    return None if (version := version_of(pin)) and version in map(version_of, tags) else pin


def _pinned_branch(remote: Refs, source: HistorySource) -> str | None:
    name = (source.pin or "").removeprefix("origin/")
    return name if BRANCHES + name in remote.ids else None


def _choose_branches(remote: Refs, listed: tuple[str, ...]) -> tuple[list[str], list[str]]:
    offered = remote.names(BRANCHES)
    if not offered:
        return [], ["it has no branches. Check its `repo` and `git` settings."]
    found = [name for name in listed if name in offered]
    warnings = [
        f"it has no branch {name!r}. Correct `branches`; the nearest is "
        f"{difflib.get_close_matches(name, offered, n=1, cutoff=0)[0]!r}."
        for name in listed
        if name not in offered
    ]
    if found:
        return found, warnings
    for default in ((remote.head or "").removeprefix(BRANCHES), "main", "master"):
        if default in offered:
            return [default], warnings
    return [], warnings or [f"it has no default branch. Set `branches`, for example to [{min(offered)!r}]."]


def _choose_tags(offered: list[str], pattern: str | None) -> tuple[list[str], list[str]]:
    """Keep one of any tags that macOS or Windows would confuse, on every system, so that sites agree."""
    files: dict[str, str] = {}  # git stores a tag as a file, in a folder for each slash
    folders: dict[str, str] = {}
    warnings = []
    # A release outranks other tags, and then lower case outranks upper.
    for tag in sorted(offered, key=lambda tag: (bool(re.search(pattern or "", tag)), tag), reverse=True):
        path = unicodedata.normalize("NFC", tag).casefold()
        rivals = (files.get(path), folders.get(path), *map(files.get, _folders_of(path)))
        if rival := next(filter(None, rivals), None):
            warnings.append(
                f"the tag {tag!r} was passed over, since macOS and Windows cannot store it beside {rival!r}. "
                "If it is the release, set `tags` to a pattern that matches it and not the other."
            )
        else:
            files[path] = tag
            folders |= dict.fromkeys(_folders_of(path), tag)
    return list(files.values()), warnings


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
