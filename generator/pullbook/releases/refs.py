"""From what a person types for a release to its tag."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping

from packaging.version import Version

from pullbook.model import Repository
from pullbook.problems import UsageError
from pullbook.releases.order import latest
from pullbook.releases.tags import Tag, parse_tag, tags_of

LATEST = "latest"
_SOLE_SHARE = 0.75  # of the newer tags
# The commit in 2.12.0+5671fd36, 0.3.dev4+g1a2b3c4.d20260101, 2.9.0a0+git1a2b3c4 or v1.0-3-g1a2b3c4. A date,
# as in 1.0+20260101, is none.
_LOCAL_COMMIT = re.compile(r"(?:-\d+-g|\+(?:\w+\.)*?(?:git|g|(?!d?20\d\d[01]\d[0-3]\d)))([0-9a-f]{7,40})\b")


def commit_in(version: str) -> str | None:
    """The commit that a local version names. Give the text as written, since normalising drops zeros."""
    return found[1] if (found := _LOCAL_COMMIT.search(version)) else None


def tag_for(text: str, repository: Repository, beside: str | None = None) -> str | None:
    """The release that a tag, a version or `latest` means. The family of the tag `beside` settles a doubt."""
    known = (*repository.releases, *repository.prereleases)
    tags = tags_of(known, repository.repo)
    if text in tags:
        return text
    if text == LATEST:
        return release.tag if (release := latest(repository, beside)) else None
    if same := [name for name in tags if name.lower() == text.lower()]:
        return same[0]
    # A number alone is no tag's name, but people type 60 for v60.0.
    if not (typed := parse_tag(text, repository.repo) or parse_tag(f"v{text}", repository.repo)):
        return None
    # A wheel's 2.8.0+cu128 is built from the tag of 2.8.0.
    found = [
        tag
        for tag in tags.values()
        if Version(tag.version.public) == Version(typed.version.public)
        and typed.serial in ((), tag.serial)
        and typed.variant in ("", tag.variant)
        and typed.family in ("", tag.family)
    ]
    usual = tags.get(beside or "") or tags.get(tag_for(LATEST, repository) or "")
    preferences: tuple[Callable[[Tag], bool], ...] = (
        lambda tag: (
            usual is not None and tag.family == usual.family and (beside in tags or _is_sole(usual, tags))
        ),
        lambda tag: tag.version == typed.version,
        lambda tag: not tag.variant and not tag.serial,
        lambda tag: tag.version.release == typed.version.release,
    )
    for is_better in preferences:
        found = list(filter(is_better, found)) or found
    if len({r.commit for r in known if tags[r.tag] in found}) > 1:
        names = " and ".join(tag.name for tag in found)
        raise UsageError(f"{text}: {names} are different commits of {repository.repo}. Name one of them.")
    in_main = [tag for tag in found if tag.family == repository.main_family]
    return (in_main or found)[-1].name if found else None


def unknown_ref(text: str, repositories: Iterable[Repository]) -> str:
    """The message for a name that none of the repositories has."""
    tags = [release.tag for repository in repositories for release in repository.releases]
    nearest = difflib.get_close_matches(text, tags, n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else "Check its spelling, or run `pullbook sync`."
    return f"{text}: no such release, branch or commit. {advice}"


def _is_sole(tag: Tag, tags: Mapping[str, Tag]) -> bool:
    """Whether its family has most of the newer tags. A project that renamed them may have both names."""
    newer = list(tags.values())[len(tags) // 2 :]
    return sum(other.family == tag.family for other in newer) > len(newer) * _SOLE_SHARE
