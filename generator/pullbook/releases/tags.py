"""Read a tag as its project meant it: a family, a version, and whether it is final."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from packaging.version import Version

from pullbook.github import bare_name
from pullbook.model import Release

# v2.11, core_v0.16.0, @octo/core@1.0.0, sdk/v1.2.0, go1.21, curl-8_5_0, v15, 2024-01-15
_TAG = re.compile(
    r"(?P<name>|[a-z@][\w@./-]{0,80}?(?<![\d.]))"
    r"(?P<numbers>20\d\d-[01]\d-[0-3]\d|20\d\d[01]\d[0-3]\d|\d{1,9}(?:\.\d{1,9})+|\d{1,4}(?:_\d{1,4})+"
    r"|(?<=^v)\d{1,4})(?!\d)(?P<rest>[^+]*)(?:\+(?P<build>.+))?",
    re.IGNORECASE,
)
_PRE_WORDS = (
    "alpha|beta|canary|cr|dev|ea|experimental|insiders?|milestone|next|nightly|preview|pre|rc|snapshot"
    "|unstable"
)
# rc1, -beta.2, a1, .M3
_PRE = re.compile(rf"(?:(?<![a-z])(?P<word>{_PRE_WORDS})(?![a-z])|^[._-]?([abcm])(?=\.?\d))[.-]?(\d{{0,9}})")
_STAGES = {"alpha": "a", "a": "a", "beta": "b", "b": "b", "rc": "rc", "cr": "rc", "c": "rc"}
# .post1, -p2, -hotfix3
_POST = re.compile(r"[._-]?(?:post|patch|hotfix|rev|[pr])[.-]?(\d{1,9})")
# The "-1" of v2.27.3-1, and the "-0.23" of 23.04.0-0.23
_NUMBERED = re.compile(r"-(\d{1,9}(?:\.\d{1,9})*)")
# -aws, .Final
_VARIANT = re.compile(r"[._-]?(?:final|release|ga|stable|(?P<word>[a-z][a-z_.-]{0,20}\d{0,3}))")
# What marks a tag as a tool's, a packager's or someone's own: ciflow/v1.2, debian/1.0-1, v1.0-test
_NO_RELEASE = re.compile(
    r"(?<![a-z])(?:archived?|backup|before|branch|broken|ci|ciflow|dirty|old|start|te?mp|test|wip)(?![a-z])"
    r"|^(?:debian|ubuntu|upstream)/"
)
_FIRST_YEAR = 1990
_LEAP = 10  # between two major versions, from one scheme to another


class Tag(NamedTuple):
    """A tag, with the family and the version that its name gives."""

    name: str
    family: str  # in octo/app, `v1.2`, `1.2` and `app-1.2` all have none
    version: Version
    serial: tuple[int, ...] = ()  # what follows a hyphen, as in v2.27.3-1
    variant: str = ""  # a suffix that names no stage, such as "aws"
    is_final: bool = True
    era: int = 0  # how often its family had switched between calendar and semantic versions

    @property
    def rank(self) -> tuple[int, Version, tuple[int, ...]]:
        """What tags of one family sort by."""
        return self.era, self.version, self.serial


def parse_tag(name: str, repo: str) -> Tag | None:
    """Read one tag, or what a person typed for one. None if it names no version."""
    # The repository's own name adds nothing: app-1.2 is v1.2.
    short = re.sub(rf"^{re.escape(bare_name(repo))}[-_@/]v?(?=\d)", "v", name, flags=re.IGNORECASE)
    if not (found := _TAG.fullmatch(short)) or _NO_RELEASE.search(re.sub(r"^@.*@", "", short.lower())):
        return None
    prefix, rest = found["name"].lower(), found["rest"].lower()
    numbers = re.sub("[-_]", ".", found["numbers"])
    build = (
        "+" + ".".join(words) if (words := re.findall(r"[a-z0-9]+", (found["build"] or "").lower())) else ""
    )
    tag = Tag(name, _family(prefix, repo), Version(numbers + build))
    if pre := _PRE.search(rest) or re.search(rf"(?<![a-z])(?P<word>{_PRE_WORDS})[-_/]v?$()()", prefix):
        stage = _STAGES.get(pre["word"] or pre[2], ".dev")
        return tag._replace(version=Version(f"{numbers}{stage}{pre[3] or 0}"), is_final=False)
    if post := _POST.fullmatch(rest):
        return tag._replace(version=Version(f"{numbers}.post{post[1]}{build}"))
    if serial := _NUMBERED.fullmatch(rest):
        return tag._replace(serial=tuple(map(int, serial[1].split("."))))
    if re.fullmatch("[a-z]", rest):  # tmux's 3.3a follows 3.3
        return tag._replace(serial=(ord(rest) - ord("a") + 1,))
    if variant := _VARIANT.fullmatch(rest):
        return tag._replace(variant=rest.rstrip("0123456789") if variant["word"] else "")
    return None if rest else tag


def read_tags(dates: Mapping[str, str], repo: str) -> dict[str, Tag]:
    """Read a repository's tags, each with its date, in the light of the others.

    One that names no version is given the numbers that it has, so that it still sorts.
    """
    tags = [parse_tag(name, repo) or _by_digits(name, repo) for name in sorted(dates, key=dates.__getitem__)]
    plain = {(tag.family, tag.version): dates[tag.name] for tag in tags if not tag.serial and not tag.variant}
    read = {}
    for tag in tags:
        # npm's v2.0.0-1 comes before v2.0.0. With no such tag after it, the number counts builds.
        if tag.serial and dates[tag.name] <= plain.get((tag.family, tag.version), ""):
            tag = tag._replace(
                version=Version(f"{tag.version.base_version}.dev{tag.serial[0]}"), is_final=False
            )
        read[tag.name] = tag
    for family in {tag.family for tag in tags}:
        members = [tag for tag in read.values() if tag.family == family]
        members.sort(key=lambda tag: (dates[tag.name], tag.version))
        read |= {tag.name: tag for tag in _with_eras(members)}
    return read


@lru_cache(maxsize=64)
def tags_of(releases: tuple[Release, ...], repo: str) -> dict[str, Tag]:
    """What each release's name says, oldest first."""
    return read_tags({release.tag: release.date for release in releases}, repo)


def _with_eras(family: Sequence[Tag]) -> Iterator[Tag]:
    """Where major versions leap, as from 4 to 2024, each new line on the other side starts an era."""
    majors = sorted({tag.version.major for tag in family})
    leap = next((high for low, high in pairwise(majors) if high - low >= _LEAP and low < _FIRST_YEAR), 0)
    era, was_high = 0, family[0].version.major >= leap
    of_line: dict[tuple[int, ...], int] = {}
    for tag in family:
        line, is_high = tag.version.release[:2], tag.version.major >= leap
        if line not in of_line and is_high != was_high:
            era, was_high = era + 1, is_high
        yield tag._replace(era=of_line.setdefault(line, era))


class Choice(NamedTuple):
    """What became of each of a repository's tags."""

    releases: list[str]
    prereleases: list[str]  # only those that no final release has overtaken
    passed_over: list[str]  # those that name no version, unless a pattern chose among them


def choose_releases(dates: Mapping[str, str], repo: str, pattern: str | None) -> Choice:
    """The releases are the tags that match `pattern`, or without one those that name a final version."""
    tags = read_tags(dates, repo)
    versions = [tag for tag in tags.values() if parse_tag(tag.name, repo)]
    if pattern is None:
        labels = set(_mere_labels(versions, dates))
        versions = [tag for tag in versions if tag.name not in labels]
        releases = [tag for tag in versions if tag.is_final]
    else:
        releases = [tag for tag in tags.values() if re.search(pattern, tag.name)]
    chosen = {tag.name for tag in releases}
    pending = [t.name for t in versions if not t.is_final and t.name not in chosen and _is_ahead(t, releases)]
    passed_over = sorted(tags.keys() - {tag.name for tag in versions}) if pattern is None else []
    return Choice([tag.name for tag in releases], pending, passed_over)


def _mere_labels(tags: Sequence[Tag], dates: Mapping[str, str]) -> Iterator[str]:
    """The tags that name a version, but are no release of their own."""
    uses = Counter((tag.family, tag.variant) for tag in tags)
    plain = {(tag.family, tag.version) for tag in tags if not tag.variant}
    first_patch: dict[tuple[str, tuple[int, ...]], str] = {}
    for tag in sorted(tags, key=lambda tag: dates[tag.name]):
        numbers = tag.version.release
        for length in range(1, len(numbers)) if tag.is_final else ():
            if any(numbers[length:]):
                first_patch.setdefault((tag.family, numbers[:length]), dates[tag.name])
    for tag in tags:
        # A suffix that is used once, beside a plain tag of that version, is an experiment or a slip.
        is_slip = tag.variant and (tag.family, tag.version) in plain and uses[tag.family, tag.variant] == 1
        # A `v1` that is no older than v1.2.0 is moved along with each release.
        is_moving = first_patch.get((tag.family, tag.version.release), "~") <= dates[tag.name]
        if is_slip or (is_moving and tag.is_final):
            yield tag.name


def _family(prefix: str, repo: str) -> str:
    name = re.sub(r"(?:^|(?<=[-_@/.]))(?:v|r|rel|releases?|version)[-_/.]?$", "", prefix)
    return name.removeprefix(bare_name(repo).lower()).strip("-_@/.")


def _by_digits(name: str, repo: str) -> Tag:
    numbers = ".".join(re.findall(r"[0-9]{1,18}", name)) or "0"
    return Tag(name, _family(re.split(r"\d", name.lower())[0], repo), Version(numbers))


def _is_ahead(tag: Tag, releases: Iterable[Tag]) -> bool:
    """Whether it is above every release of its line, or with none there, of its family."""
    releases = list(releases)
    family = [other for other in releases if other.family == tag.family]
    line = [other for other in family if other.version.release[:2] == tag.version.release[:2]]
    return all(other.rank < tag.rank for other in line or family) and bool(family or not releases)
