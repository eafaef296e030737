"""The title, the number and the state badge at the top of a page."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pullbook.model import State
from pullbook.read.identity import squeezed
from pullbook.read.text.page import CUT, Page
from pullbook.read.text.phrases import BADGES
from pullbook.read.text.summary import SUMMARY, Summary
from pullbook.references import NUMBER

# The number ends its line, unless buttons or the summary were run into it.
_NUMBER = re.compile(
    rf"#\s?({NUMBER})(?= ?(?:(?:Edit(?: title)?|Code|Preview|New issue) ?)*+$"
    r"| ?(?:Open|Draft|Merged|Closed)$"
    r"| ?[^#\n]{0,100}?(?:wants to merge|merged) [0-9]+ commit)",
    re.MULTILINE,
)
# What comes just above a title, in the site's layouts over the years.
_ABOVE_TITLE = re.compile(
    r"jump to bottom|new issue|(?:sign in )?to your account|insights|settings|graphs|edit|code|more"
    r"|loading…?|download zip|(?:how to )?install github cli|dismiss(?: alert)?"
    r"|skip to content|more repository items|security(?: and quality)?|https?://\S+",
    re.IGNORECASE,
)
_MOST_PIECES = 15  # of a title that is split at each `code` span
_BADGE_REACH = 4
_STICKY_REACH = 40
_LONGEST_TITLE = 300  # GitHub allows 256 characters, and converters add some spaces


class Heading(NamedTuple):
    title: str | None
    number: int
    first_line: int
    last_line: int


class _Mention(NamedTuple):
    """One place where the page prints the number, and the lines up to it."""

    number: int
    position: int
    pieces: list[str]
    first_line: int  # that of the last piece
    last_line: int


def find_heading(page: Page, summaries: list[Summary], end: int, number: int | None) -> Heading | None:
    """Look above line `end`. `number` is what the page's address says, for when there is no summary."""
    if summaries:
        end = min(end, summaries[-1].line + _STICKY_REACH)
    mentions = list(_mentions(page, page.start_of(end)))
    chosen = _beside_summary(mentions, summaries[0]) if summaries else _beside_badge(page, mentions, number)
    if not chosen:
        return None
    copies = (m for m in mentions if m.number == chosen.number and m.first_line > chosen.first_line)
    pieces = _title_pieces(page, chosen, next(copies, None))
    return Heading(_joined(pieces), chosen.number, chosen.first_line - len(pieces) + 1, chosen.last_line)


def _beside_summary(mentions: list[_Mention], summary: Summary) -> _Mention | None:
    above = [mention for mention in mentions if mention.position < summary.position]
    return above[-1] if above else next(iter(mentions), None)


def _beside_badge(page: Page, mentions: list[_Mention], number: int | None) -> _Mention | None:
    badged = (mention for mention in mentions if _badge_in(page, mention.last_line + 1, _BADGE_REACH))
    return next(badged, None) or next((mention for mention in mentions if mention.number == number), None)


def find_state(page: Page, summaries: list[Summary], heading: Heading | None) -> State | None:
    """Closed and draft pages say "wants to merge" too, so only a badge beside the heading tells."""
    if any(summary.merged for summary in summaries):
        return "merged"
    title = range(heading.first_line, heading.last_line + 1) if heading else range(0)
    nearby: list[int] = []
    for summary in summaries:
        opening = re.match(
            r"(?:.{0,400}#[0-9]+ ?)?(Open|Draft|Closed) \S+ wants to", page.lines[summary.line]
        )
        if opening:
            return BADGES[opening[1].lower()]
        nearby += range(summary.line - 1, summary.line - 1 - _BADGE_REACH, -1)
    if heading:
        nearby += [*range(title.stop, title.stop + _BADGE_REACH), title.start - 1]
    states = (_badge_in(page, index, 1) for index in nearby if index >= 0 and index not in title)
    return next(filter(None, states), None)


def _badge_in(page: Page, start: int, count: int) -> State | None:
    words = (
        line.lower().removeprefix("status: ").removesuffix(CUT) for line in page.lines[start : start + count]
    )
    return next((BADGES[word] for word in words if word in BADGES), None)


def _mentions(page: Page, end: int) -> Iterator[_Mention]:
    for found in _NUMBER.finditer(page.flow, 0, end):
        # The newest layout prints "Title - #7" for screen readers, and then "#7".
        before = page.flow[max(0, found.start() - 1_500) : found.start()].rstrip()
        before = re.sub(rf"\s?-\s#\s?{found[1]}$|\s-$", "", before)
        if before:
            start = max(0, found.start() - 1_500) + len(before) - 1
            pieces = before.split("\n")[-_MOST_PIECES:]
            yield _Mention(
                int(found[1]), found.start(), pieces, page.line_at(start), page.line_at(found.end() - 1)
            )


def _title_pieces(page: Page, chosen: _Mention, sticky: _Mention | None) -> list[str]:
    """A title may be split at its code spans, or wrapped. Its start is clearest after the sticky badge."""
    if sticky:
        repeated = squeezed("".join(_after_last(sticky.pieces, lambda line: line.lower() in BADGES)))
        for count in range(1, len(chosen.pieces) + 1):
            if squeezed("".join(chosen.pieces[-count:])) == repeated:
                return chosen.pieces[-count:]
    if page.is_node_per_line:
        return _after_last(chosen.pieces, _is_above_title) or chosen.pieces[-1:]
    return chosen.pieces[-2:] if page.is_wrapped_heading(chosen.first_line) else chosen.pieces[-1:]


def _is_above_title(line: str) -> bool:
    return bool(
        line.lower() in BADGES
        or _ABOVE_TITLE.fullmatch(line)
        or SUMMARY.search(line)
        or " · Pull Request #" in line
    )


def _after_last(lines: list[str], is_boundary: Callable[[str], bool]) -> list[str]:
    boundaries = [index for index, line in enumerate(lines[:-1]) if is_boundary(line)]
    return lines[boundaries[-1] + 1 :] if boundaries else []


def _joined(pieces: list[str]) -> str | None:
    title = re.sub(r"\n(?=[,.:;)\]])|(?<=[(\[])\n", "", "\n".join(pieces))
    is_title = (
        len(title) <= _LONGEST_TITLE and not SUMMARY.search(title) and not _ABOVE_TITLE.fullmatch(title)
    )
    return title.replace("\n", " ") if is_title else None
