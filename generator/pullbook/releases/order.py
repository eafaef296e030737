"""Read off the order that `arrange` gave a repository's releases."""

from collections.abc import Collection
from functools import lru_cache
from itertools import groupby

from pullbook.model import Release, Repository


@lru_cache(maxsize=64)
def families_of(repository: Repository) -> dict[str, tuple[Release, ...]]:
    """Each family's releases from lowest to highest. The main family comes last."""
    newest = {release.family: place for place, release in enumerate(repository.releases)}
    ordered = sorted(
        repository.releases,
        key=lambda r: (r.family == repository.main_family, newest[r.family], r.height, not r.is_repeat),
    )
    return {family: tuple(members) for family, members in groupby(ordered, lambda r: r.family)}


@lru_cache(maxsize=64)
def by_version(repository: Repository) -> tuple[Release, ...]:
    """The releases from lowest to highest, family by family, so that the latest release is near the end."""
    return tuple(release for family in families_of(repository).values() for release in family)


@lru_cache(maxsize=64)
def by_tag(repository: Repository) -> dict[str, Release]:
    """The releases and the pre-releases."""
    return {release.tag: release for release in (*repository.releases, *repository.prereleases)}


def family_beside(repository: Repository, name: str | None) -> str:
    """The family of a tag. For a branch, a commit or nothing, the main family."""
    release = by_tag(repository).get(name or "")
    return release.family if release else repository.main_family


def latest(repository: Repository, beside: str | None = None) -> Release | None:
    """The highest final release in the family of the tag `beside`, or else in the main family."""
    family = families_of(repository).get(family_beside(repository, beside), ())
    return next((r for r in (*family[::-1], *by_version(repository)[::-1]) if r.is_final), None)


def in_one_family(repository: Repository, tags: Collection[str]) -> list[Release]:
    """Those of `tags` that an answer names, oldest first.

    They are the ones in the usual family. If it has none, they are in the family of the oldest.
    """
    having = set(tags)
    releases = [release for release in repository.releases if release.tag in having] if having else []
    usual = [release for release in releases if release.family == repository.usual_family]
    named = usual or [release for release in releases if release.family == releases[0].family]
    return [release for release in named if not release.is_repeat] or named


@lru_cache(maxsize=256)  # long runs of entries are in the same releases
def first_in_each_line(repository: Repository, tags: tuple[str, ...]) -> tuple[Release, ...]:
    """The earliest of `tags` in each release line of one family, oldest first."""
    firsts: dict[str, Release] = {}
    for release in in_one_family(repository, tags):
        firsts.setdefault(release.line, release)
    return tuple(firsts.values())


def first_of(repository: Repository, tags: tuple[str, ...]) -> str | None:
    """The first release among `tags`, as an answer names it."""
    return next((release.tag for release in first_in_each_line(repository, tags)), None)


@lru_cache(maxsize=64)
def release_tags(repository: Repository) -> frozenset[str]:
    """The tags of a repository's releases, without its pre-releases."""
    return frozenset(release.tag for release in repository.releases)


@lru_cache(maxsize=256)
def spans_of(tags: tuple[str, ...], repository: Repository) -> str:
    """Spell some releases of one family briefly, as in "v1.0 to v1.4, v2.1"."""
    if not (named := in_one_family(repository, tags)):
        return ""
    family = (r for r in families_of(repository)[named[0].family] if r.is_repeat == named[0].is_repeat)
    runs = (list(run) for has, run in groupby(family, set(named).__contains__) if has)
    return ", ".join(f"{run[0].tag} to {run[-1].tag}" if len(run) > 1 else run[0].tag for run in runs)
