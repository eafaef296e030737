"""Every order that releases are put in."""

import re
from bisect import bisect_left, insort_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

from pullbook.model import Release, Repository
from pullbook.releases.tags import Tag, read_tags

_RECENT = 10  # releases


def oldest_first(commit_times: Mapping[str, str], repo: str) -> list[str]:
    """Sort tags by their commit's time, and then by version. A tag itself may have been made long after."""
    tags = read_tags(commit_times, repo)
    return sorted(commit_times, key=lambda name: (commit_times[name], tags[name].rank, name))


@lru_cache(maxsize=64)
def tags_of(releases: tuple[Release, ...], repo: str) -> dict[str, Tag]:
    """Each release's family and version."""
    return read_tags({release.tag: release.date for release in releases}, repo)


@lru_cache(maxsize=64)
def by_version(repository: Repository) -> tuple[Release, ...]:
    """The releases from lowest to highest, family by family, so that the latest release is near the end."""
    tags = tags_of(repository.releases, repository.repo)
    newest = {tags[release.tag].family: place for place, release in enumerate(repository.releases)}
    if tags:
        newest[_main_family([tags[release.tag] for release in repository.releases])] = len(tags)
    return tuple(sorted(repository.releases, key=lambda r: (newest[tags[r.tag].family], tags[r.tag].rank)))


def _main_family(tags: Sequence[Tag]) -> str:
    """The family of most recent releases, unless the newest carries its versions on under a new name."""
    counts = Counter(tag.family for tag in reversed(tags[-_RECENT:]))
    usual, newest = counts.most_common(1)[0][0], tags[-1].family
    families = [tag.family for tag in tags]
    has_ended = usual not in families[families.index(newest) :]
    first = tags[families.index(newest)]
    is_renamed = has_ended and all(tag.version < first.version for tag in tags if tag.family == usual)
    return newest if is_renamed else usual


def latest(repository: Repository, beside: str | None = None) -> Release | None:
    """The highest final release in the family of the tag `beside`, or else in the main family."""
    tags = tags_of(repository.releases, repository.repo)
    finals = [release for release in by_version(repository) if tags[release.tag].is_final]
    family = [
        release for release in finals if beside in tags and tags[release.tag].family == tags[beside].family
    ]
    return (family or finals)[-1] if finals else None


def predecessors(
    releases: tuple[Release, ...], repo: str, descends: Callable[[Release, Release], bool]
) -> Iterator[str | None]:
    """For each release, the one to compare it with. `descends(a, b)` is whether `a` has `b`'s commit.

    That is the highest lower version of its family, so v2.10.1 follows v2.10 even if v2.11 came between.
    Within that one's line an ancestor is better, so v60.0 follows v59.0 rather than v59.1.
    """
    tags = tags_of(releases, repo)
    last = {tags[release.tag].family: place for place, release in enumerate(releases)}
    ranks = {rank: step for step, rank in enumerate(sorted({tag.rank for tag in tags.values()}))}
    height = {name: ranks[tag.rank] for name, tag in tags.items()}  # plain numbers compare far faster

    def height_of(release: Release) -> int:
        return height[release.tag]

    def lower(among: Sequence[Release], own: Tag) -> Iterator[Release]:
        """Highest first; and among equals, its own variant and then the oldest."""
        below = reversed(range(bisect_left(among, height[own.name], key=height_of)))
        for _, equals in groupby(map(among.__getitem__, below), height_of):
            yield from sorted(equals, key=lambda r: tags[r.tag].variant != own.variant)

    # The releases so far, lowest first, of each family and of each of its lines.
    families: dict[str, list[Release]] = defaultdict(list)
    lines: dict[tuple[str, str], list[Release]] = defaultdict(list)
    for place, release in enumerate(releases):
        own = tags[release.tag]
        if highest := next(lower(families[own.family], own), None):
            near = lower(lines[own.family, highest.line], own)
            yield next((r for r in near if descends(release, r)), highest).tag
        else:  # a family can carry on from one that has ended
            ended = (r for r in reversed(releases[:place]) if last[tags[r.tag].family] < place)
            yield next((r.tag for r in ended if r.commit != release.commit), None)
        insort_left(families[own.family], release, key=height_of)
        insort_left(lines[own.family, release.line], release, key=height_of)


@lru_cache(maxsize=256)  # long runs of entries are in the same releases
def first_in_each_line(repository: Repository, tags: tuple[str, ...]) -> tuple[Release, ...]:
    """The earliest of `tags` in each release line, oldest first."""
    having = set(tags)
    firsts: dict[str, Release] = {}
    for release in repository.releases if having else ():
        if release.tag in having:
            firsts.setdefault(release.line, release)
    return tuple(firsts.values())


@lru_cache(maxsize=64)
def release_tags(repository: Repository) -> frozenset[str]:
    """The tags of a repository's releases, without its pre-releases."""
    return frozenset(release.tag for release in repository.releases)


@lru_cache(maxsize=256)
def spans_of(tags: tuple[str, ...], repository: Repository) -> str:
    """Spell some releases briefly, as in "v1.0 to v1.4, v2.1"."""
    having = set(tags)
    runs = (list(run) for has, run in groupby(by_version(repository), lambda r: r.tag in having) if has)
    return ", ".join(run[0].tag + f" to {run[-1].tag}" * (len(run) > 1) for run in runs)


def lines_of(dates: Mapping[str, str], repo: str) -> dict[str, str]:
    """Each tag's line: what its patch releases share, as `v2.11` for `v2.11.1`.

    Where minor versions are the patches, as v58.2 came out after v59.0, the line is `v58`.
    """
    tags = read_tags(dates, repo)
    short = [tags[name] for name in dates if len(tags[name].version.release) <= 2 and not tags[name].serial]
    highest: dict[str, Tag] = {}
    late = 0
    for tag in short:
        top = highest[tag.family] = max(highest.get(tag.family, tag), tag, key=lambda other: other.rank)
        late += tag.version.minor > 0 and tag.version.major < top.version.major
    by_major = late > 0 and len(short) > len(dates) * 0.8
    line = re.compile(r".*?\d+(?=\.\d|$)" if by_major else r".*?\d+[._]\d+")
    return {name: found[0] if (found := line.match(name)) else name for name in dates}
