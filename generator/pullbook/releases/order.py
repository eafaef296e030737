"""Every order that releases are put in."""

from collections.abc import Iterable, Iterator, Sequence

from pullbook.model import Release, Repository
from pullbook.releases.tags import family_of, version_of


def oldest_first(releases: Iterable[Release]) -> tuple[Release, ...]:
    """Sort releases by date, and then by version."""
    return tuple(sorted(releases, key=lambda release: (release.date, version_of(release.tag), release.tag)))


def by_line(repository: Repository) -> list[Release]:
    """The releases with each line's together, since a late patch of an old line is not the newest."""
    lines = list(dict.fromkeys(release.line for release in repository.releases))
    return sorted(repository.releases, key=lambda release: lines.index(release.line))


def latest(repository: Repository) -> Release:
    """The highest version in the family of the newest release."""
    family = family_of(repository.releases[-1].tag, repository.repo)
    alike = (r for r in repository.releases if family_of(r.tag, repository.repo) == family)
    return max(alike, key=lambda release: version_of(release.tag))


def predecessors(repository: Repository) -> Iterator[str | None]:
    """The highest lower version of each one's family, so v2.10.1 follows v2.10 even if v2.11 came between."""
    known = [(family_of(r.tag, repository.repo), version_of(r.tag), r.tag) for r in repository.releases]
    for position, (family, version, _) in enumerate(known):
        lower = [other for other in known[:position] if other[0] == family and other[1] < version]
        yield max(lower)[2] if lower else known[position - 1][2] if position else None


def first_in_each_line(repository: Repository, tags: Sequence[str]) -> list[Release]:
    """The earliest of `tags` in each release line, oldest first."""
    having = set(tags)
    firsts: dict[str, Release] = {}
    for release in repository.releases if having else ():
        if release.tag in having:
            firsts.setdefault(release.line, release)
    return list(firsts.values())
