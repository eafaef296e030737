"""Cut a changelog into a section for each version, by its lines alone, so that no fault in it spreads."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from pullbook.release_notes.titles import VersionTitle, is_dateline, is_unreleased, read_title, seen

Markup = Literal["markdown", "rst", "plain"]

_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)|(={1,6}) (.+) =+\s*")  # "## 1.2", or a wiki's "== 1.2 =="
_RULE = re.compile(r"""([=\-~^*+#"'`._:])\1{2,}\s*""")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BULLET = re.compile(r"\s*[-*+] ")
# A directive, a role or a link, which shows that a file with no telling name is reStructuredText
_RST = re.compile(r"^\.\. [\w-]+::|^\.\. _.+:|:\w+:`[^`\n]+`|>`_|(?<!`)``\w[^`\n]*``(?!`)", re.MULTILINE)
_BARE = 0  # the level of a line that is a heading only by what it says


class FileHeading(NamedTuple):
    """A heading of a changelog, with the lines that it takes."""

    start: int
    end: int
    level: int
    text: str


class Chunk(NamedTuple):
    """A heading within a release's notes, and the text up to the next one."""

    level: int
    heading: str | None
    text: str


class VersionSection(NamedTuple):
    """What a changelog says under one version."""

    heading: str
    title: VersionTitle
    chunks: tuple[Chunk, ...]

    @property
    def is_unreleased(self) -> bool:
        """Whether it says that its version is still to come."""
        opening = self.chunks[0].text.strip().partition("\n")[0]
        return is_unreleased(self.heading) or (is_dateline(opening) and is_unreleased(opening))


def markup_of(path: str, text: str) -> Markup:
    """How a file is written."""
    ending = path.lower().rpartition(".")[2]
    if ending in ("md", "markdown", "mdx"):
        return "markdown"
    return "rst" if ending in ("rst", "rest") or _RST.search(text) else "plain"


def whole(text: str, markup: Markup) -> tuple[Chunk, ...]:
    """All of a text that is about one release."""
    lines = text.split("\n")
    return _chunks(lines, list(_headings(lines, markup)), 0, len(lines))


def sections_of(
    text: str, markup: Markup, is_known: Callable[[frozenset[str]], bool]
) -> list[VersionSection]:
    """Each version's section. `is_known` says whether some words name the project."""
    lines = text.split("\n")
    headings = list(_headings(lines, markup))
    titles = _releases(headings, is_known)
    taken = {number for heading in headings for number in range(heading.start, heading.end)}
    bare = _releases([h for h in _bare_headings(lines, markup) if h.start not in taken], is_known)
    if len(bare) <= len(titles):  # a file may have changed its style, so the plainest count even then
        bare = {h: title for h, title in bare.items() if markup != "rst" and _stands_alone(h, title, lines)}
    headings, titles = sorted([*headings, *bare]), titles | bare
    last = max(titles, default=None)
    sections = []
    for place, heading in enumerate(headings):
        if last and heading in titles:
            later = (headings[number] for number in range(place + 1, len(headings)))
            inner = []
            while (other := next(later, None)) and other not in titles and not _ends(heading, other, last):
                inner.append(other)
            chunks = _chunks(lines, inner, heading.end, other.start if other else len(lines))
            sections.append(VersionSection(heading.text, titles[heading], chunks))
    return sections


def _releases(
    headings: Sequence[FileHeading], is_known: Callable[[frozenset[str]], bool]
) -> dict[FileHeading, VersionTitle]:
    """The headings that start a release. "Python 3.8" does not, unless most of them are written so."""
    titles = {heading: title for heading in headings if (title := read_title(heading.text))}
    styles = Counter((heading.level, title.before) for heading, title in titles.items())
    known = sum(is_known(title.before) for title in titles.values())
    usual = {style for style, count in styles.most_common(1) if count > max(known, 1)}
    titles = {
        h: title for h, title in titles.items() if is_known(title.before) or (h.level, title.before) in usual
    }
    levels = sorted(h.level for h, title in titles.items() if title.is_set_off and h.level != _BARE)
    usual_level = max(levels, key=Counter(levels).__getitem__, default=None)
    releases: dict[FileHeading, VersionTitle] = {}
    for heading, title in titles.items():
        is_placed = heading.level != _BARE and usual_level in (heading.level, None)
        above, outer = next(reversed(releases.items()), (heading, None))
        if outer and above.level < heading.level and repr(outer.version) == repr(title.version):
            continue  # "Changes in 2.3", under "2.3"
        is_later = heading.level != _BARE and _is_patch_of(title, outer)
        if title.is_set_off or is_placed or is_later:
            releases[heading] = title
    return releases


def _is_patch_of(title: VersionTitle, outer: VersionTitle | None) -> bool:
    """The page of 3.2 may end with "3.2.1 fixes a crash"."""
    if not (title.version and outer and outer.version):
        return False
    inner, line = title.version.version, outer.version.version
    return inner > line and inner.release[:2] == line.release[:2]


def _ends(release: FileHeading, other: FileHeading, last: FileHeading) -> bool:
    """Between two releases, a heading of their own level with no number is a part, such as "Bug Fixes"."""
    if release.level == _BARE or other.level > release.level:
        return "unreleased" in other.text.lower()
    has_number = bool(re.search(r"\d[\d.]", seen(other.text)))
    return other.level < release.level or other > last or has_number or is_unreleased(other.text)


def _chunks(lines: Sequence[str], headings: Sequence[FileHeading], start: int, end: int) -> tuple[Chunk, ...]:
    ends = [*(heading.start for heading in headings), end]
    inner = (
        Chunk(heading.level, heading.text, "\n".join(lines[heading.end : stop]))
        for heading, stop in zip(headings, ends[1:], strict=True)
    )
    return Chunk(0, None, "\n".join(lines[start : ends[0]])), *inner


def _prose(lines: Sequence[str], markup: Markup) -> Iterator[tuple[int, str]]:
    """The numbered lines outside code and comments. A fence that is left open ends at a release's heading."""
    closing = None
    for number, line in enumerate(lines):
        fence = _FENCE.match(line) if markup == "markdown" else None
        if closing == "-->":
            closing = None if "-->" in line else closing
        elif closing and not re.match(r"##+ \[?v?\d+\.\d", line):
            closing = None if fence and fence[1].startswith(closing) else closing
        elif fence:
            closing = fence[1]
        elif markup == "markdown" and line.startswith("<!--") and "-->" not in line:
            closing = "-->"
        else:
            closing = None
            yield number, line


def _headings(lines: Sequence[str], markup: Markup) -> Iterator[FileHeading]:
    # In reStructuredText, a level is the order in which its kind of rule first appears.
    rules = [] if markup == "rst" else ["=", "-"]
    end = 0
    for number, line in _prose(lines, markup):
        if number < end or not line.strip() or _RULE.fullmatch(line):
            continue
        above = lines[number - 1] if number > end else ""
        under = _RULE.fullmatch(lines[number + 1]) if number + 1 < len(lines) else None
        if markup != "rst" and (found := _HASHES.fullmatch(line)):
            end = number + 1
            yield FileHeading(number, end, len(found[1] or found[3]), (found[2] or found[4]).rstrip("# \t"))
        elif under and (markup != "markdown" or under[1] in "=-") and not _BULLET.match(line):
            is_boxed = above.strip() == under[0].strip()
            if is_boxed or (not line[0].isspace() and (not above.strip() or read_title(line))):
                rule = under[1] * (2 if is_boxed and markup == "rst" else 1)
                rules += [] if rule in rules else [rule]
                end = number + 2
                yield FileHeading(number - is_boxed, end, rules.index(rule) + 1, line.strip())


def _bare_headings(lines: Sequence[str], markup: Markup) -> Iterator[FileHeading]:
    """Lines such as "Version 1.2 (2024-01-15)", which start in the margin and say little else."""
    for number, line in _prose(lines, markup):
        if line[:1].strip() and (title := read_title(line)):
            follows_gap = not number or not lines[number - 1].strip()
            is_phrase = _BULLET.match(line) or title.after
            if len(title.after) <= 6 and (follows_gap or not is_phrase):
                yield FileHeading(number, number + 1, _BARE, line.strip())


def _stands_alone(heading: FileHeading, title: VersionTitle, lines: Sequence[str]) -> bool:
    is_phrase = title.after or _BULLET.match(heading.text) or heading.text.endswith(".")
    return not is_phrase and not (heading.start and lines[heading.start - 1].strip())
