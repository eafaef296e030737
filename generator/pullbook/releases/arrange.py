"""Work out, once for a history, the order of its releases, their dates, and what each one follows."""

import re
from bisect import bisect_left, insort_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from packaging.version import Version

from pullbook.model import Release
from pullbook.releases.tags import Tag, read_tags

_RECENT = 10  # releases
_OWN_WEIGHT = 3  # a release whose tag has no name counts as so many of a named family's
_FIRST_VERSIONS = frozenset(map(Version, ("0.0.1", "0.1", "1")))  # where a new package starts

# Whether the first tag's commit descends from the second's.
Descends = Callable[[str, str], bool]


class TagRef(NamedTuple):
    """What git says of a tag."""

    name: str
    commit: str
    committed: str  # its commit's time
    made: str | None = None  # its own time, if it is annotated


class Arrangement(NamedTuple):
    """A repository's tags in order. `Repository` has the same fields."""

    releases: tuple[Release, ...]
    prereleases: tuple[Release, ...]
    previous: tuple[str | None, ...]
    main_family: str


def arrange(refs: Sequence[TagRef], early: Collection[str], repo: str, descends: Descends) -> Arrangement:
    """Order tags, which come after their ancestors in `refs`. Those named in `early` are pre-releases.

    Each family is ordered alone, so that no tag changes what is said of another family's.
    """
    tags = read_tags({ref.name: ref.committed for ref in refs}, repo)
    families: dict[str, list[TagRef]] = defaultdict(list)
    for ref in refs:
        families[tags[ref.name].family].append(ref)
    previous: dict[str, str | None] = {}
    every: list[Release] = []
    for family in families.values():
        placed = _placed(family, tags, descends)
        steps = dict(_predecessors([r for r in placed if r.tag not in early], tags, descends))
        every += _dated(placed, {ref.name: ref.made for ref in family}, steps)
        previous |= steps
    every.sort(key=lambda release: (release.date, release.family, release.height, release.tag))
    releases = tuple(release for release in every if release.tag not in early)
    return Arrangement(
        releases,
        tuple(release for release in every if release.tag in early),
        tuple(previous[release.tag] for release in releases),
        _main_family([tags[release.tag] for release in releases or every]),
    )


def _placed(family: Sequence[TagRef], tags: Mapping[str, Tag], descends: Descends) -> list[Release]:
    """One family's releases with their commits' dates, oldest first."""
    rising = _rising([tags[ref.name] for ref in family], descends)
    equals = (alike for _, alike in groupby(rising, attrgetter("rank")))
    heights = {tag.name: height for height, alike in enumerate(equals) for tag in alike}
    family = sorted(family, key=lambda ref: (ref.committed, heights[ref.name], ref.name))
    lines = _lines([tags[ref.name] for ref in family])
    repeats = _repeats(rising)
    return [
        Release(
            name,
            commit,
            time,
            lines[name],
            tags[name].family,
            heights[name],
            name in repeats,
            tags[name].is_final,
        )
        for name, commit, time, _ in family
    ]


def _rising(family: Sequence[Tag], descends: Descends) -> list[Tag]:
    """By version, except that a tag follows an ancestor if either one's number is out of step.

    So v2.2.0 is above a v2.1.0 that was tagged v2.10, but v1.0.1 stays below a v2.0.0 that it merged.
    """
    in_step = set(_in_step(family))
    order: list[Tag] = []
    highest = family[0].rank

    def must_follow(tag: Tag, other: Tag) -> bool:
        is_in_order = other.rank > tag.rank and {tag.name, other.name} <= in_step
        return not is_in_order and descends(tag.name, other.name)

    for tag in family:
        place = len(order)
        if tag.rank < highest:
            while place and not must_follow(tag, order[place - 1]):
                place -= 1
            while place < len(order) and order[place].rank <= tag.rank:
                place += 1
        order.insert(place, tag)
        highest = max(highest, tag.rank)
    return order


def _in_step(family: Sequence[Tag]) -> Iterator[str]:
    """The tags whose version raises one of an earlier tag's numbers by one."""
    seen: set[tuple[int, ...]] = set()
    for tag in family:
        numbers = (*tag.version.release, 0, 0)
        last = max((place for place, number in enumerate(numbers) if number), default=0)
        if (*numbers[:last], numbers[last] - 1) in seen:
            yield tag.name
        seen.update(numbers[:length] for length in range(1, len(numbers) + 1))


def _repeats(family: Sequence[Tag]) -> set[str]:
    """The tags whose version is also spelled in a commoner way, as `core_r0.8` is by `core_v0.8`."""
    spellings = {tag.name: re.split(r"\d", tag.name)[0] for tag in family}
    uses = Counter(spellings.values())
    commonest: dict[object, int] = defaultdict(int)
    for tag in family:
        commonest[tag.rank] = max(commonest[tag.rank], uses[spellings[tag.name]])
    return {tag.name for tag in family if uses[spellings[tag.name]] < commonest[tag.rank]}


def _lines(family: Sequence[Tag]) -> dict[str, str]:
    """Each tag's line: what its patch releases share, as `v2.11` for `v2.11.1`.

    Where minor versions are the patches, as v58.2 came out after v59.0, the line is `v58`.
    """
    short = [tag for tag in family if len(tag.version.release) <= 2 and not tag.serial]
    top, has_late_minor = None, False
    for tag in short:
        top = max(top or tag, tag, key=attrgetter("rank"))
        has_late_minor |= tag.version.minor > 0 and tag.version.major < top.version.major
    by_major = has_late_minor and len(short) > len(family) * 0.8
    line = re.compile(r".*?\d+(?=\.\d|$)" if by_major else r".*?\d+[._]\d+")
    return {tag.name: found[0] if (found := line.match(tag.name)) else tag.name for tag in family}


def _predecessors(
    family: Sequence[Release], tags: Mapping[str, Tag], descends: Descends
) -> Iterator[tuple[str, str | None]]:
    """Each release, with the one to compare it with.

    That is the highest lower one that is also older, so v2.10.1 follows v2.10 even if v2.11 came between.
    Within that one's line an ancestor is better, so v60.0 follows v59.0 rather than v59.1.
    """
    height_of = attrgetter("height")

    def lower(among: Sequence[Release], own: Release) -> Iterator[Release]:
        """Highest first; and among equals, the usual spelling, its own variant, and then the oldest."""
        below = reversed(range(bisect_left(among, own.height, key=height_of)))
        for _, equals in groupby(map(among.__getitem__, below), height_of):
            yield from sorted(
                equals, key=lambda r: (r.is_repeat, tags[r.tag].variant != tags[own.tag].variant)
            )

    # The releases so far, lowest first: all of them, and those of each line.
    older: list[Release] = []
    lines: dict[str, list[Release]] = defaultdict(list)
    for release in family:
        if highest := next(lower(older, release), None):
            near = lower(lines[highest.line], release)
            yield release.tag, next((r for r in near if descends(release.tag, r.tag)), highest).tag
        else:
            yield release.tag, None
        insort_left(older, release, key=height_of)
        insort_left(lines[release.line], release, key=height_of)


def _dated(
    family: Sequence[Release], made: Mapping[str, str | None], previous: Mapping[str, str | None]
) -> Iterator[Release]:
    """Give each its tag's own time, unless the tag was added after the next release's commit."""
    followed_at = {previous.get(release.tag): release.date for release in reversed(family)}
    for release in family:
        time = made[release.tag]
        is_timely = time and time <= followed_at.get(release.tag, time)
        yield release._replace(date=time) if time and is_timely else release


def _main_family(tags: Sequence[Tag]) -> str:
    """The family of most recent releases, unless the newest carries its versions on under a new name."""
    if not tags:
        return ""
    families = [tag.family for tag in tags]
    usual, newest = Counter(reversed(families[-_RECENT:])).most_common(1)[0][0], families[-1]
    # Tags with no name are the project's own. While they go on, a part that has more releases is only a part.
    beside = Counter(families[families.index(usual) :][-_RECENT:])
    if beside[""] > 1 and beside[""] * _OWN_WEIGHT >= beside[usual]:
        usual = ""
    has_ended = usual not in families[families.index(newest) :]
    first = tags[families.index(newest)]
    is_renamed = has_ended and all(tag.version < first.version for tag in tags if tag.family == usual)
    return newest if is_renamed and first.version not in _FIRST_VERSIONS else usual
