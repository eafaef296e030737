"""What the top of a page shows: the repository, the title, the number and the state badge."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from pullbook.github import GITHUB
from pullbook.github.references import BRANCH_PATH, NUMBER, PULL, REPO, pull_urls
from pullbook.model import Record, State
from pullbook.read import values
from pullbook.read.identity import bare_title
from pullbook.read.text.page import CUT, TextPage
from pullbook.read.text.sentences import BADGES, SUMMARY, Ref, Summary

# The number ends its line, unless buttons or the summary were run into it.
HEADING_NUMBER = re.compile(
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
_UNDER_BADGE = re.compile(r"^Conversation|commits? into")
_MOST_TITLE_LINES = 15  # of a title that is split at each `code` span
_BADGE_REACH = 4
_HEADER_LINES = 60
_HEADER_REACH = 10_000
_MOST_MENTIONS = 500
_LONGEST_TITLE = 300  # GitHub allows 256 characters, and converters add some spaces

_NAME = r"([\w-]{1,100})\s?/\s?([\w.-]{1,100}?)"
# "octo / app Public", on one line or on four
_WITH_VISIBILITY = re.compile(
    rf"^{_NAME}\s?(Public|Private|Internal)(?: archive| template| mirror)?$", re.MULTILINE
)
_WITH_SLASH = re.compile(rf"^(?:public |private )?{_NAME}$", re.MULTILINE)
# A repository's owner can turn any tab off but Code, and GitHub adds new ones: "Code Releases Issues 4"
_OTHER_TABS = r"\s?(?:[a-z0-9 .+()]{1,30}\s){0,8}?"
_KNOWN_TAB = r"(?:issues|pull requests|actions|insights)"
_TABS = rf"(?:code{_OTHER_TABS}{_KNOWN_TAB}|{_KNOWN_TAB}{_OTHER_TABS}code$)"
_FIRST_TAB = re.compile(rf"^(?={_TABS})", re.MULTILINE | re.IGNORECASE)
# Signed in, the site's header has the two names with nothing between them. Banners may stand above them, such
# as "Users managed by Octo". Under "Sign in" or "octo / app", two such words are a menu or buttons instead.
_BANNERS = r"(?:(?!sign in\b|[\w-]* ?/ ?[\w.-]*(?: \w+)?$).{1,300}\n){0,10}?"
_SIGNED_IN = re.compile(
    rf"^(?:skip to content|navigation menu)\n{_BANNERS}([\w-]{{1,100}})\n([\w.-]{{1,100}})\n"
    rf"(?=type\s?/\s?to search|repository navigation|search or jump|{_TABS})",
    re.MULTILINE | re.IGNORECASE,
)
_DERIVED = re.compile(rf"^(forked|generated|mirrored) from\s({REPO})$", re.MULTILINE | re.IGNORECASE)
_RELATIVE_LINK = re.compile(rf"\]\(/({REPO}){PULL}({NUMBER})\b")
_BRANCH_LINK = re.compile(rf"into\s*\[[^\]\n]{{1,300}}\]\((?:https://{GITHUB})?{BRANCH_PATH}")
_MENU_WORDS = frozenset({"ci", "search", "type"})  # "CI/CD", and the key that opens the search


class Heading(NamedTuple):
    """A page's title and number, and the lines that they take."""

    title: str | None
    number: int
    first_line: int
    last_line: int


class _PrintedNumber(NamedTuple):
    """One place where the page prints the number, and the lines up to it."""

    number: int
    position: int
    lines: list[str]
    first_line: int  # where the last of `lines` is
    last_line: int


def find_heading(page: TextPage, summaries: list[Summary], end: int, number: int | None) -> Heading | None:
    """Find the title and number above line `end`. `number`, from the address, serves if no summary does."""
    if summaries:
        start = max(
            page.start_of(max(0, summaries[0].line - _HEADER_LINES)), summaries[0].position - _HEADER_REACH
        )
        stop = min(
            page.start_of(min(end, summaries[-1].line + _HEADER_LINES)), summaries[0].position + _HEADER_REACH
        )
    else:
        start, stop = 0, page.start_of(end)
    mentions = list(islice(_mentions(page, start, stop), _MOST_MENTIONS))
    chosen = _beside_summary(mentions, summaries[0]) if summaries else _beside_badge(page, mentions, number)
    if not chosen:
        return None
    copies = (m for m in mentions if m.number == chosen.number and m.first_line > chosen.first_line)
    if summaries and chosen.position > summaries[0].position:  # only the sticky header is left
        lines = _after_last(chosen.lines, _is_badge)
    else:
        lines = _title_lines(page, chosen, next(copies, None))
    title = _joined(lines, beside_number=chosen.first_line == page.line_at(chosen.position))
    return Heading(title, chosen.number, chosen.first_line - len(lines) + 1, chosen.last_line)


def _beside_summary(mentions: list[_PrintedNumber], summary: Summary) -> _PrintedNumber | None:
    above = [mention for mention in mentions if mention.position < summary.position]
    return above[-1] if above else next(iter(mentions), None)


def _beside_badge(
    page: TextPage, mentions: list[_PrintedNumber], number: int | None
) -> _PrintedNumber | None:
    """Words typed above a page may end in a number too, so the mention nearest to the badge wins."""
    for mention, following in zip_longest(mentions, mentions[1:]):
        reach = min(_BADGE_REACH, following.first_line - mention.last_line - 1) if following else _BADGE_REACH
        is_repeated = following and following.lines[-1] == mention.lines[-1]
        if _badge_in(page, mention.last_line + 1, _BADGE_REACH if is_repeated else reach):
            return mention
    window, address = (page.text.find(f"{mark}{number}") for mark in ("· Pull Request #", PULL))
    named = [mention for mention in mentions if mention.number == number and mention.position > window]
    return next((mention for mention in named if mention.position > address), named[0] if named else None)


def find_state(page: TextPage, summaries: list[Summary], heading: Heading | None) -> State | None:
    """Read the state from the badge by the heading, since closed and draft pages say "wants to merge" too."""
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
        below = range(title.stop, title.stop + _BADGE_REACH)
        nearby += takewhile(lambda index: not _UNDER_BADGE.search(page.line(index)), below)
        nearby.append(title.start - 1)
    states = (_badge_in(page, index, 1) for index in nearby if index >= 0 and index not in title)
    return next(filter(None, states), None)


def _badge_in(page: TextPage, start: int, count: int) -> State | None:
    words = (
        line.lower().removeprefix("status: ").removesuffix(CUT) for line in page.lines[start : start + count]
    )
    return next((BADGES[word] for word in words if word in BADGES), None)


def _mentions(page: TextPage, start: int, end: int) -> Iterator[_PrintedNumber]:
    for found in HEADING_NUMBER.finditer(page.text, start, end):
        offset = max(0, found.start() - 2 * _LONGEST_TITLE)
        before = page.text[offset : found.start()].rstrip()
        # The newest layout prints "Title - #7" for screen readers, and then "#7".
        if before := re.sub(rf"\s?-\s#\s?{found[1]}$|\s-$", "", before):
            lines = before.rpartition("Jump to bottom ")[2].split("\n")[-_MOST_TITLE_LINES:]
            first, last = page.line_at(offset + len(before) - 1), page.line_at(found.end() - 1)
            yield _PrintedNumber(int(found[1]), found.start(), lines, first, last)


def _title_lines(page: TextPage, chosen: _PrintedNumber, sticky: _PrintedNumber | None) -> list[str]:
    """A title may be split at its code spans, or wrapped. Its start is clearest after the sticky badge."""
    if sticky:
        repeated = bare_title("".join(_after_last(sticky.lines, _is_badge)))
        for count in range(1, len(chosen.lines) + 1):
            if bare_title("".join(chosen.lines[-count:])) == repeated:
                return chosen.lines[-count:]
    if page.is_node_per_line:
        return _after_last(chosen.lines, _is_above_title) or chosen.lines[-1:]
    return chosen.lines[-2:] if page.is_wrapped_heading(chosen.first_line) else chosen.lines[-1:]


def _is_badge(line: str) -> bool:
    return line.lower() in BADGES


def _is_above_title(line: str) -> bool:
    return bool(
        _is_badge(line) or _ABOVE_TITLE.fullmatch(line) or SUMMARY.search(line) or " · Pull Request #" in line
    )


def _after_last(lines: list[str], is_boundary: Callable[[str], bool]) -> list[str]:
    boundaries = [index for index, line in enumerate(lines[:-1]) if is_boundary(line)]
    return lines[boundaries[-1] + 1 :] if boundaries else []


def _joined(lines: list[str], *, beside_number: bool) -> str | None:
    title = re.sub(r"\n(?=[,.:;)\]])|(?<=[(\[])\n", "", "\n".join(lines))
    # "Security" on a line of its own is a tab, but "Security #7" is a title.
    is_button = _ABOVE_TITLE.fullmatch(title) and not (beside_number and title.isalpha())
    is_title = len(title) <= _LONGEST_TITLE and not SUMMARY.search(title) and not is_button
    return title.replace("\n", " ") if title and is_title else None


def with_repository(record: Record, page: TextPage, heading_line: int, end: int, base: Ref) -> Record:
    """Add the repository, its host and its visibility. From line `end` on, links may lead anywhere."""
    above = page.text[: page.start_of(heading_line)]
    source = page.source(0, end)
    urls = [url for url in pull_urls(source) if url.number == record.number]
    derived = _DERIVED.search(above)
    breadcrumb = _DERIVED.sub("", above)
    labelled = _WITH_VISIBILITY.search(breadcrumb)
    candidates = (
        record.repo,  # from the window title
        labelled and f"{labelled[1]}/{labelled[2]}",
        base.repo,
        *(link[1] for link in _RELATIVE_LINK.finditer(source) if int(link[2]) == record.number),
        *_BRANCH_LINK.findall(page.source(0, end + 1)),
        *(f"{name[1]}/{name[2]}" for name in _unlabelled_names(breadcrumb)),
        *(url.repo for url in urls),
    )
    owner = f"{base.owner}/".lower() if base.owner else ""
    repo = next(
        (name for name in map(values.repo, candidates) if name and name.lower().startswith(owner)), None
    )
    return replace(
        record,
        host=next((url.host for url in urls if repo and url.repo.lower() == repo.lower()), GITHUB),
        repo=repo,
        private=labelled[3] != "Public" if labelled else None,
        fork_of=derived[2] if derived and derived[1].lower() == "forked" else None,
    )


def find_breadcrumb(text: str, start: int) -> int | None:
    """Where the last repository's name is printed, from `start` on."""
    names = [*_WITH_VISIBILITY.finditer(text, start), *_unlabelled_names(text, start)]
    return max((name.start() for name in names), default=None)


def _unlabelled_names(above: str, start: int = 0) -> Iterator[re.Match[str]]:
    if signed_in := _SIGNED_IN.search(above, start):
        yield signed_in
    for tabs in _FIRST_TAB.finditer(above, start):
        names = list(_WITH_SLASH.finditer(above, start, tabs.start()))
        yield from (name for name in names[-1:] if name[1].lower() not in _MENU_WORDS)
