"""The releases that lie between the two ends of an upgrade."""

from itertools import dropwhile
from typing import NamedTuple

from packaging.version import Version

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import apart
from pullbook.model import Release, Repository
from pullbook.problems import PullbookError
from pullbook.releases.order import by_tag, families_of, family_beside
from pullbook.releases.tags import parse_tag

_End = tuple[str, str]  # a name, and its commit


class Stop(NamedTuple):
    """A final release."""

    tag: str
    commit: str
    version: Version | None


class UpgradeRoute(NamedTuple):
    """The way up from an old version. A downgrade has none."""

    start: str | None = None  # the old version, if it is a release
    between: tuple[Stop, ...] | None = ()  # lowest first; None if they are not known
    end: str | None = None  # the target, if it is a final release


def route_of(repository: Repository, clone: Clone, old: _End, new: _End) -> UpgradeRoute:
    """The way between two tags, branches or commits."""
    tags = by_tag(repository)
    start, end = (name if name in tags and tags[name].is_final else None for name, _ in (old, new))
    try:
        way = _between(repository, clone, old, new)
    except (PullbookError, GitError):  # the history could not be fetched
        return UpgradeRoute(start, None, end)
    if way is None:
        return UpgradeRoute()
    return UpgradeRoute(start, tuple(Stop(r.tag, r.commit, version_of(repository, r)) for r in way), end)


def _between(repository: Repository, clone: Clone, old: _End, new: _End) -> list[Release] | None:
    """Tags of one family go by their versions, and any other end by its history. None for a downgrade."""
    tags = by_tag(repository)
    family = family_beside(repository, new[0] if new[0] in tags else old[0])
    first, last = (r if (r := tags.get(name)) and r.family == family else None for name, _ in (old, new))
    members = families_of(repository).get(family, ())
    # v2.1 and v2.1.0 may be two tags of one release.
    way = list({(r.height, r.commit): r for r in members if r.is_final and not r.is_repeat}.values())
    times = {} if first and last else clone.times([old[1], new[1], *(r.commit for r in members)])
    if first and last:
        is_upward = first.height <= last.height
    else:
        is_upward = times[new[1]] > times[old[1]] or is_behind(clone, old[1], new[1])
    if not is_upward:
        return None
    way = [r for r in way if (not first or r.height > first.height) and (not last or r.height < last.height)]
    if not first:  # an older line may have had patches since
        newer = (r for r in way if times[r.commit] >= times[old[1]] and r.commit != old[1])
        way = list(dropwhile(lambda r: not is_behind(clone, old[1], r.commit), newer))
    if not last:  # and the target may be on such a line
        older = (r for r in reversed(way) if times[r.commit] <= times[new[1]])
        way = list(dropwhile(lambda r: not is_behind(clone, r.commit, new[1]), older))[::-1]
    return way


def version_of(repository: Repository, release: Release | None) -> Version | None:
    """The version that code would find installed, if a release is final."""
    tag = parse_tag(release.tag, repository.repo) if release else None
    return tag.version if tag and tag.is_final else None


def is_behind(clone: Clone, commit: str, other: str) -> bool:
    """Whether a commit is another, or lacks more of it than it adds. Releases are cut on branches."""
    is_gained = [row[2] for row in apart(clone, commit, other)]
    return commit == other or is_gained.count(True) > is_gained.count(False)
