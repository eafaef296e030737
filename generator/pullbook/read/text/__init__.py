"""Reads a page that was copied as text, converted, or clipped to Markdown.

A page has a header (heading, badge and summary) and then a conversation. People can write anything in
the conversation, so what identifies a pull request is only ever taken from above it.
"""

import re
from dataclasses import replace

from pullbook.github.references import pull_urls
from pullbook.model import Reading, Record
from pullbook.read import values
from pullbook.read.identity import WindowTitle, bare_title, parse_window_title
from pullbook.read.records import page_reading, with_bots_marked
from pullbook.read.text import timeline
from pullbook.read.text.comments import Comment, find_comments, with_description, written_lines
from pullbook.read.text.gh import read_gh_view
from pullbook.read.text.header import HEADING_NUMBER, Heading, find_heading, find_state, with_repository
from pullbook.read.text.page import LINK, TextPage
from pullbook.read.text.refusal import ISSUE_OR_LIST, refusal
from pullbook.read.text.sentences import BADGES, PAGE_END, SUMMARY, Ref, Summary, find_summaries
from pullbook.read.text.tabs import read_tabs, with_tabs_around

_PULL_TABS = re.compile(r"^(?:Conversation|Commits).{0,60}Files\s?changed", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^Conversation$(?!\n[0-9(]|\nCommits)", re.MULTILINE)
_CONTENT = re.compile(rf"{_HEADING.pattern}|^@@ |^File filter", re.MULTILINE)
_SITE_MENU = re.compile(r"^Skip to content\n(?:.*\n){0,300}?Pull requests", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*---\n[\w-]+:|Title: .*\s+URL Source: .*\s+(?:.*\s+)?Markdown Content:")
_PAGE_SIGNS = re.compile(
    r"^(?!.* Pull Request #)"
    rf"(?:.*(?:(?i:{SUMMARY.pattern})|{PAGE_END.pattern})|Conversation$|Skip to content)",
    re.MULTILINE,
)
_MENU_REACH = 20_000
_FRONT_MATTER_TITLE = re.compile(r"(?:title|Title): ?(['\"]?)(.*)")
_OTHER_KEYS = ("description: ", "summary: ", "excerpt: ")  # these can quote it after other words


def read_text(text: str) -> Reading:
    """Read one page of text or a list of tabs, and warn if a page is cut off."""
    if record := read_gh_view(text):
        return with_tabs_around(page_reading(record), text)
    page = TextPage(text)
    if not (_FRONT_MATTER.match(text) or _shows_a_page(page)) and (tabs := read_tabs(text)):
        return tabs
    cut_off = bool(_SITE_MENU.search(page.text, 0, _MENU_REACH)) and not PAGE_END.search(page.text)
    return with_tabs_around(page_reading(read_page(page), cut_off=cut_off), text)


def _shows_a_page(page: TextPage) -> bool:
    """Whether a text has more of a page than its window title and its address."""
    has_heading = HEADING_NUMBER.search(page.text) and any(line.lower() in BADGES for line in page.lines)
    return bool(has_heading or _PAGE_SIGNS.search(page.text)) or any(find_comments(page))


def read_page(page: TextPage) -> Record:
    """Read a page's header, events, description and sidebar. Raise if it is not a pull request."""
    comments = list(find_comments(page))
    conversation = comments[0].first_line if comments else len(page.lines)
    # Where the description has lost its head, a header that it quotes still lies under the heading.
    summaries = find_summaries(page, page.search(_HEADING, 0, conversation))
    record, top = _read_header(page, comments, summaries, conversation)
    record = _with_timeline(record, page.without(written_lines(page, comments)), summaries)
    record = timeline.with_sidebar(with_description(record, page, comments, top), page)
    bots = {comment.actor.login for comment in comments if comment.actor.is_bot}
    return with_bots_marked(record, bots)


def _read_header(
    page: TextPage, comments: list[Comment], summaries: list[Summary], conversation: int
) -> tuple[Record, int]:
    """What the lines above the conversation say, and the first line under the header."""
    last_summary = summaries[-1].line if summaries else 0
    content = min(conversation, page.search(_CONTENT, last_summary, len(page.lines)))
    above = summaries[0].line if summaries else content
    url = next(pull_urls(LINK.sub("", page.text[: page.start_of(above)])), None)
    window = _window_title(page, above, None)
    heading = find_heading(page, summaries, content, window.number if window else url.number if url else None)
    if heading and comments and comments[0].title:
        heading = heading._replace(title=comments[0].title, first_line=above, last_line=above)
    if heading:
        window = _window_title(page, above, heading)
    state = find_state(page, summaries, heading)
    named = heading or window or (url if summaries or timeline.find_merge(page) else None)
    if not named:
        raise refusal(page)
    # Issues and lists have headings and badges as well, some of them those of pull requests.
    hints = (state in ("merged", "draft"), url and url.number == named.number, _PULL_TABS.search(page.text))
    if not (summaries or window or (any(hints) and not ISSUE_OR_LIST.search(page.text))):
        raise refusal(page)
    title = window.title if window else heading and heading.title
    first_line = min(heading.first_line, above) if heading else above
    end = summaries[-1].line + 1 if summaries else heading.last_line + 1 if heading else 0
    base = next((summary.base for summary in summaries if summary.base.branch), Ref())
    head = next((summary.head for summary in summaries if summary.head.branch), Ref())
    actor = next((summary.actor for summary in summaries if summary.actor), None)
    merged = any(summary.merged for summary in summaries)
    record = Record(
        origin="text",
        repo=window and window.repo,
        number=named.number,
        title=values.line(title),
        state=state,
        author=(window and window.author) or (None if merged else actor),
        merged_by=actor if merged else None,
        base=base.branch,
        head=head.branch,
        head_repo=head.repo,
        commits=summaries[0].commits if summaries else None,
        merged_at=next((summary.day for summary in summaries if summary.day), None),
    )
    return with_repository(record, page, first_line, max(end, first_line), base), end


def _window_title(page: TextPage, end: int, heading: Heading | None) -> WindowTitle | None:
    """Converters print it first. Clippers also put it in front matter, where a long one is folded."""
    windows = []
    for index, line in enumerate(page.lines[:end]):
        keyed = _FRONT_MATTER_TITLE.fullmatch(line)
        if keyed:
            line = _unquoted(keyed[1], keyed[2], page.lines[index + 1 : index + 3])
        if (
            " Pull Request #" in line
            and not line.startswith(_OTHER_KEYS)
            and (window := parse_window_title(line, heading and heading.title))
        ):
            windows.append(window)
    windows = [window for window in windows if not heading or window.number == heading.number]
    return windows[-1]._replace(title=_better_title(page, windows[-1].title, heading)) if windows else None


def _better_title(page: TextPage, title: str, heading: Heading | None) -> str:
    """The window title keeps backticks and `:emoji:` codes, but its line may be wrapped or have a prefix."""
    if not heading or not heading.title or page.is_node_per_line or re.search(r":\w+:", title):
        return title
    return title if bare_title(title) == bare_title(heading.title) else heading.title


def _unquoted(quote: str, start: str, following: list[str]) -> str:
    """A YAML title, which runs on until its quote closes."""
    if not quote:
        return start
    for line in following:
        if not start.endswith(quote):
            start = f"{start} {line}"
    return start.removesuffix(quote).replace("''" if quote == "'" else '\\"', quote)


def _with_timeline(record: Record, page: TextPage, summaries: list[Summary]) -> Record:
    """Counts, and the last word on its state, hold only if the page was copied to its end."""
    is_whole = bool(PAGE_END.search(page.text))
    # A summary that says "wants to merge" rules a merge out, even with no badge.
    may_be_merged = record.state == "merged" or not (record.state or summaries)
    merge = timeline.find_merge(page) if may_be_merged else None
    closing = timeline.find_closing(page) if is_whole else None
    state = record.state or ("merged" if merge else "closed" if closing else None)
    merge = merge or timeline.Merge()
    base, head = record.base or merge.base, timeline.find_head(page)
    return replace(
        timeline.with_checks(record, page),
        state=state,
        merged_by=record.merged_by or merge.by,
        merged_at=record.merged_at or merge.day,
        closed_at=closing and closing.day,
        commit=merge.commit,
        base=base,
        head=record.head or (None if head == base else head),
        deployments=timeline.find_deployments(page) if is_whole else None,
    )
