"""Reads a page that was copied as text, converted, or clipped to Markdown.

A page has a header (heading, badge and summary) and then a conversation. People can write anything in
the conversation, so what identifies a pull request is only ever taken from above it.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from pullbook.model import Reading, Record, State
from pullbook.read import values
from pullbook.read.identity import WindowTitle, parse_window_title, pull_urls, squeezed
from pullbook.read.records import page_reading, with_bots_marked, with_inferred_merge
from pullbook.read.text import timeline
from pullbook.read.text.comments import Comment, find_comments, find_description, written_lines
from pullbook.read.text.gh import read_gh_view
from pullbook.read.text.header import Heading, find_heading, find_place, find_state
from pullbook.read.text.page import LINK, Page
from pullbook.read.text.refusal import ISSUE_OR_LIST, refusal
from pullbook.read.text.sentences import PAGE_END, Ref, Summary, find_summaries
from pullbook.read.text.timeline import find_sidebar

_PULL_TABS = re.compile(r"^(?:Conversation|Commits).{0,60}Files\s?changed", re.MULTILINE | re.DOTALL)
_CONTENT = re.compile(r"^Conversation$(?!\n[0-9(]|\nCommits)|^@@ |^File filter", re.MULTILINE)
_SITE_MENU = re.compile(r"^Skip to content\n(?:.*\n){0,300}?Pull requests", re.MULTILINE)
_MENU_REACH = 20_000
_FRONT_MATTER_TITLE = re.compile(r"(?:title|Title): ?(['\"]?)(.*)")
_OTHER_KEYS = ("description: ", "summary: ", "excerpt: ")  # these can quote it after other words


class _Header(NamedTuple):
    number: int
    title: str | None
    state: State | None
    window: WindowTitle | None
    summaries: list[Summary]
    first_line: int
    end: int  # the first line under it


def read_text(text: str, path: str) -> Reading:
    """Read one page, as `split_pages` gives it."""
    if record := read_gh_view(text):
        return page_reading(record, path)
    page = Page(text)
    cut_off = bool(_SITE_MENU.search(page.flow, 0, _MENU_REACH)) and not PAGE_END.search(page.flow)
    return page_reading(read_page(page), path, cut_off=cut_off)


def read_page(page: Page) -> Record:
    comments = list(find_comments(page))
    header = _read_header(page, comments)
    record = _with_timeline(_header_facts(page, header), page.without(written_lines(page, comments)), header)
    description = find_description(page, comments, header.end, record.host)
    record = replace(
        record, author=record.author or description.author, created_at=description.day, body=description.body
    )
    if sidebar := find_sidebar(page):
        # Even labels that cannot be told apart show whether "Merged" is among them.
        record = with_inferred_merge(replace(record, labels=sidebar.labels or sidebar.label_words))
        record = replace(record, labels=sidebar.labels, reviewers=sidebar.reviewers)
    bots = {comment.actor.login for comment in comments if comment.actor.is_bot}
    return with_bots_marked(record, bots)


def _read_header(page: Page, comments: list[Comment]) -> _Header:
    conversation = comments[0].first_line if comments else len(page.lines)
    summaries = find_summaries(page, conversation)
    content = min(conversation, _first_line_of_content(page, summaries[-1].line if summaries else 0))
    above = summaries[0].line if summaries else content
    url = next(pull_urls(LINK.sub("", page.flow[: page.start_of(above)])), None)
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
    hints = (state in ("merged", "draft"), url and url.number == named.number, _PULL_TABS.search(page.flow))
    if not (summaries or window or (any(hints) and not ISSUE_OR_LIST.search(page.flow))):
        raise refusal(page)
    title = window.title if window else heading and heading.title
    first_line = min(heading.first_line, above) if heading else above
    end = summaries[-1].line + 1 if summaries else heading.last_line + 1 if heading else 0
    return _Header(named.number, values.line(title), state, window, summaries, first_line, end)


def _first_line_of_content(page: Page, start: int) -> int:
    found = _CONTENT.search(page.flow, page.start_of(start))
    return page.line_at(found.start()) if found else len(page.lines)


def _window_title(page: Page, end: int, heading: Heading | None) -> WindowTitle | None:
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


def _better_title(page: Page, title: str, heading: Heading | None) -> str:
    """The window title keeps backticks and `:emoji:` codes, but its line may be wrapped or have a prefix."""
    if not heading or not heading.title or page.is_node_per_line or re.search(r":\w+:", title):
        return title
    return title if squeezed(title) == squeezed(heading.title) else heading.title


def _unquoted(quote: str, start: str, following: list[str]) -> str:
    """A YAML title, which runs on until its quote closes."""
    if not quote:
        return start
    for line in following:
        if not start.endswith(quote):
            start = f"{start} {line}"
    return start.removesuffix(quote).replace("''" if quote == "'" else '\\"', quote)


def _header_facts(page: Page, header: _Header) -> Record:
    summaries, window = header.summaries, header.window
    base = next((summary.base for summary in summaries if summary.base.branch), Ref())
    head = next((summary.head for summary in summaries if summary.head.branch), Ref())
    actor = next((summary.actor for summary in summaries if summary.actor), None)
    merged = any(summary.merged for summary in summaries)
    place = find_place(
        page,
        header.first_line,
        max(header.end, header.first_line),
        header.number,
        window and window.repo,
        base,
    )
    return Record(
        origin="text",
        host=place.host,
        repo=place.repo,
        private=place.private,
        fork_of=place.fork_of,
        number=header.number,
        title=header.title,
        state=header.state,
        author=(window and window.author) or (None if merged else actor),
        merged_by=actor if merged else None,
        base=base.branch,
        head=head.branch,
        head_repo=head.repo,
        commits=summaries[0].commits if summaries else None,
        merged_at=next((summary.day for summary in summaries if summary.day), None),
    )


def _with_timeline(record: Record, page: Page, header: _Header) -> Record:
    """Counts, and the last word on its state, hold only if the page was copied to its end."""
    is_whole = bool(PAGE_END.search(page.flow))
    # A summary that says "wants to merge" rules a merge out, even with no badge.
    may_be_merged = record.state == "merged" or not (record.state or header.summaries)
    merge = timeline.find_merge(page) if may_be_merged else None
    closing = timeline.find_closing(page) if is_whole else None
    state = record.state or ("merged" if merge else "closed" if closing else None)
    merge = merge or timeline.Merge()
    base, head = record.base or merge.base, timeline.find_head(page)
    checks_commit, checks = timeline.find_checks(page)
    return replace(
        record,
        state=state,
        merged_by=record.merged_by or merge.by,
        merged_at=record.merged_at or merge.day,
        closed_at=closing and closing.day,
        commit=merge.commit,
        base=base,
        head=record.head or (None if head == base else head),
        checks=checks,
        checks_commit=checks_commit,
        checks_summary=timeline.find_checks_summary(page),
        deployments=timeline.find_deployments(page) if is_whole else None,
    )
