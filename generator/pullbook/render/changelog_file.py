"""Entries as one Markdown document, which reads well as plain text and is ready to paste."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from pullbook.model import Catalog, Entry, Repository
from pullbook.releases.order import first_of
from pullbook.views import wording
from pullbook.views.advice import Hint
from pullbook.views.comparison import by_kind
from pullbook.views.interface import ChangeGroup
from pullbook.views.parts import Code, Inline, Joined, WebLink, as_text, with_code
from pullbook.views.quoted_notes import QuotedLine
from pullbook.views.upgrade import EntryItem, UpgradeSection

LONGEST_COMMENT = 65_535  # GitHub takes one more character, which is the final line end

# Only what would mean something to CommonMark or GitHub in the middle of a line.
_MEANINGFUL = re.compile(
    r"""[\\`*] | \](?=[(\[:]) | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9]) | ~(?=\S.*~) | \$(?=\S.*\$)
      | ^[>+-] | ^\#(?!\w) | ^\[(?=[ xX]\]) | (?<=^\d)[.)](?=\ ) | (?<=^\d\d)[.)](?=\ )""",
    re.VERBOSE,
)
# Python-Markdown honours no backslash before these.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|&(?=#?\w+;)")


def changelog(entries: Sequence[Entry], catalog: Catalog) -> Iterator[str]:
    """Yield the lines of a changelog: by repository, then by first release, then by kind."""
    by_repository = defaultdict(list)
    for entry in entries:
        by_repository[entry.key.repository if entry.key.repo else (entry.project.name, "")].append(entry)
    if not entries:
        yield "# Changelog\n\nNo entries."
    for _, members in sorted(by_repository.items()):
        name = members[0].facts.repo or members[0].project.name
        yield f"# Changelog: {plain(name)}\n"
        yield from _releases(members, catalog.repository_of(members[0]))


def upgrade_notes(upgrades: Sequence[Sequence[UpgradeSection]], longest: int | None = None) -> str:
    """Write the sections of upgrades. To fit in `longest` characters, the least pressing items are cut."""
    sections = [section for upgrade in upgrades for section in upgrade]
    items = [[_lines_of(item) for item in section.items] for section in sections]
    if longest:
        room = longest - sum(len(_framed(section, [])) for section in sections)
        # Every upgrade's first section is served before any upgrade's second.
        ranks = [(section.is_cut_first, rank) for each in upgrades for rank, section in enumerate(each)]
        for _, place in sorted(zip(ranks, range(len(sections)), strict=True)):
            fitting = sum(used <= room for used in accumulate(map(len, items[place])))
            items[place] = items[place][:fitting]
            room -= sum(map(len, items[place]))
    return "".join(map(_framed, sections, items)).rstrip()


def _framed(section: UpgradeSection, items: Sequence[str]) -> str:
    heading = section.heading and f"{'#' * section.level} {plain(section.heading)}"
    more = section.not_listed + len(section.items) - len(items)
    listed = "".join(items) + (f"- And {more:,} more.\n" if more else "")
    blocks = (heading, section.lead and plain(with_code(section.lead)), listed.strip())
    return "".join(f"{block}\n\n" for block in blocks if block)


def _lines_of(item: ChangeGroup | EntryItem | QuotedLine) -> str:
    if isinstance(item, QuotedLine):
        return ("\n" if item.follows_gap else "") + _quoted(item)
    if isinstance(item, EntryItem):
        return f"{_item(*item)}\n"
    inner = (*(Hint(line.said) for line in (*item.lines, *item.folded)), *item.advice)
    return f"- {plain(item.heading)}\n{inner_items(inner)}"


def _quoted(line: QuotedLine) -> str:
    if line.kind == "code":
        return fenced(as_text(line.said).split("\n"), 2 * line.depth, "")
    opening = {"release": "### ", "heading": "#### ", "item": "  " * (line.depth - 1) + "- "}
    # At the start of a line these would make a fence, a heading, or a command to GitHub's runner.
    text = re.sub(r"^(?=[~=:])", r"\\", plain(line.said))
    return f"{opening.get(line.kind, '  ' * line.depth)}{text}\n"


def inner_items(hints: Iterable[Hint]) -> str:
    """Write a list inside an item of another."""
    return "".join(f"    - {plain(said)}\n{fenced(diff, 6)}" for said, diff in hints)


def fenced(diff: Sequence[str], depth: int, language: str = "diff") -> str:
    """Write any lines of a diff as a block of code in a list's item. No line of it can close the fence."""
    fence = "`" * max([3, *(len(run) + 1 for line in diff for run in re.findall("`+", line))])
    return "".join(f"{' ' * depth}{line}\n" for line in (fence + language, *diff, fence)) if diff else ""


def plain(part: Inline) -> str:
    """Write text and code so that it reads as typed, with as few escapes as that takes."""
    match part:
        case Joined():
            return part.separator.join(map(plain, part.parts))
        case Code():
            fence = "`" * (max(map(len, re.findall("`+", part.text)), default=0) + 1)
            return f"`{part.text}`" if fence == "`" else f"{fence} {part.text} {fence}"
        case str():
            text = _MEANINGFUL.sub(r"\\\g<0>", " ".join(part.split("\n")))
            return _MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else "&amp;", text)
        case WebLink():
            return f"[{plain(part.label)}]({part.url})"
    return plain(part.label)


def _releases(entries: Sequence[Entry], repository: Repository | None) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in entries:
        landed = "Unreleased" if entry.releases == () else "Landed"
        fallback = landed if entry.status == "merged" else wording.APART_HEADINGS[entry.status]
        # A release that has the work as another entry's lists that one.
        own = entry.first_release
        if repository and own in entry.originals_in:
            own = first_of(repository, tuple(t for t in entry.releases or () if t not in entry.originals_in))
        if not entry.is_copy or entry.followed:
            groups[own or entry.first_release or fallback].append(entry)
    headings = {"Unreleased": "Unreleased", "Landed": "Landed"}
    if repository:
        yield f"History as of {wording.day(repository.as_of)}.\n"
        headings |= {r.tag: f"{plain(r.tag)} ({r.date[:10]})" for r in reversed(repository.releases)}
    apart = wording.APART_HEADINGS.values()
    # A note can put an entry, with its releases, under a repository that has no history.
    headings |= {name: plain(name) for name in groups if name not in headings and name not in apart}
    for name, heading in headings.items():
        if name in groups:
            yield f"## {heading}\n"
            for kind, members in by_kind(groups[name]):
                yield from _section(f"### {kind}", members)
    for heading in apart:
        yield from _section(f"## {heading}", groups[heading])


def _section(heading: str, entries: Sequence[Entry]) -> Iterator[str]:
    if entries:
        yield f"{heading}\n"
        yield from map(_item, entries)
        yield ""


def _item(entry: Entry, remark: str | None = None) -> str:
    facts = entry.facts
    name = wording.reference(facts, facts.repo)
    asides = [
        f"[{name}]({facts.url})" if facts.url else name,
        facts.byline and f"by {plain(facts.byline)}",
        entry.verdict.probable and "probably breaking",
        entry.verdict.is_guess and "kind guessed",
        entry.reverted and entry.releases and "reverted later",
        remark and plain(remark),
    ]
    return (
        f"- {plain(with_code(wording.title(facts)))} ({', '.join(str(aside) for aside in asides if aside)})"
    )
