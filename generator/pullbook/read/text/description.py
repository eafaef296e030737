"""The description: the first comment of the conversation, and so also who wrote it and when."""

import re
import textwrap
from itertools import takewhile
from typing import NamedTuple

from pullbook.read import values
from pullbook.read.text.comments import FRAME, LONGEST_FRAME, Comment, end_of_text, skip_frame
from pullbook.read.text.page import Page

_HEADING = re.compile(r"Conversation")
_TABS = re.compile(r"Conversation.{0,60}Files\s?changed", re.IGNORECASE | re.DOTALL)
_DIFF = re.compile(r"@@ |File filter|Showing [0-9]")
_PARTICIPANTS = re.compile(r"[0-9]+ participants?")
_NONE_GIVEN = re.compile(r"(?:\| )?[*_]?No description (?:provided|given)")
_ONE_CELL_TABLE = re.compile(r"(?:\|[ |:-]*+\n)++\|(.*)\|")
_LAST_NOTICE = re.compile(r"Please check back later\.|Sign in to comment(?:\]\(\S{0,500}\))?")
_SITE_FOOTER = re.compile(r"GitHub, Inc|perform that action|Assignees|Uh oh!")
# One extractor drops a commit's subject and id, and leaves this gap above its message.
_BEFORE_COMMIT_MESSAGE = "\n\n \n\n"


class Description(NamedTuple):
    author: str | None = None
    day: str | None = None
    body: str | None = None


def find_description(page: Page, comments: list[Comment], top: int, host: str) -> Description:
    """`top` is the first line under the page's header."""
    limit = comments[0].first_line if comments else len(page.lines)
    heading = _conversation_heading(page, top, limit)
    start = top if heading is None else _after_sidebar(page, heading + 1, limit)
    start = skip_frame(page, start, limit, avatars=True)
    if comments and _opens_with_description(page, comments, top, None if heading is None else start):
        start = skip_frame(page, comments[0].last_line + 1, len(page.lines))
        return Description(comments[0].actor.login, comments[0].day, _body(page, start, comments[1:], host))
    if heading is None or "File filter" in page.flow:
        return Description()
    frame = page.lines[heading + 1 : start]
    if "Copy link" not in frame:
        return Description(body=_moved_to_end(page))
    # The comment's head was dropped, but its avatar may be left.
    avatar = None if FRAME.fullmatch(frame[0]) else values.login(frame[0])
    return Description(avatar, None, _body(page, start, comments, host))


def _conversation_heading(page: Page, top: int, limit: int) -> int | None:
    """The tab of that name is followed by a count or by the next tab, and the heading is not."""
    while (index := page.find(_HEADING, top, limit)) is not None:
        if not re.match(r"\(?[0-9]*\)?$|Commits", page.line(index + 1) or "-"):
            return index
        top = index + 1
    return None


def _after_sidebar(page: Page, start: int, limit: int) -> int:
    """In 2018 the sidebar came first."""
    last = page.find(_PARTICIPANTS, start, limit) if page.line(start) == "Reviewers" else None
    return start if last is None else last + 1


def _opens_with_description(page: Page, comments: list[Comment], top: int, first_content: int | None) -> bool:
    """Extractors drop some comments, and the Files tab has others, so the first one found may be a reply."""
    first = comments[0]
    head = page.source(first.first_line, first.last_line + 1)
    if "#issue-" in head or first.title:
        return True
    # The author's replies have a badge that the description lacks.
    replies = (comment for comment in comments if _has_author_badge(page, comment))
    if "#issuecomment-" in head or any(c is first or c.actor.login != first.actor.login for c in replies):
        return False
    if first_content is not None:
        return first_content == first.first_line
    above = page.flow[page.start_of(top) : page.start_of(first.first_line)]
    return first.first_line - top < LONGEST_FRAME and bool(_TABS.search(above)) and not _DIFF.search(above)


def _has_author_badge(page: Page, comment: Comment) -> bool:
    above = takewhile(
        FRAME.fullmatch, reversed(page.lines[max(0, comment.first_line - 3) : comment.first_line])
    )
    below = page.lines[comment.last_line + 1 : skip_frame(page, comment.last_line + 1, len(page.lines))]
    return any("Author" in line.split() for line in (*above, *below))


def _body(page: Page, start: int, later: list[Comment], host: str) -> str | None:
    end = end_of_text(page, start, later[0].first_line if later else len(page.lines))
    if end <= start or _NONE_GIVEN.match(page.lines[start]):
        return None
    text = page.source(start, end).partition(_BEFORE_COMMIT_MESSAGE)[0]
    text = textwrap.dedent(text.replace("\xa0", " "))
    if page.is_markdown:
        return values.body(_out_of_table(text).replace("](/", f"](https://{host}/"))
    text = re.sub(r"(?m)^( *+)[•◦] ", r"\1- ", text)
    return values.body(re.sub(r"\n{3,}", "\n\n", text))


def _out_of_table(text: str) -> str:
    """Older pages kept a comment in a table of one cell, where converters part paragraphs with two spaces."""
    cell = _ONE_CELL_TABLE.fullmatch(text.strip())
    return re.sub(r" {2,}|(?:<br>)+", "\n\n", cell[1].strip()) if cell else text


def _moved_to_end(page: Page) -> str | None:
    """Main-content extractors such as trafilatura print the description last, after the page's notices."""
    text = page.source(0, len(page.lines))
    notices = list(_LAST_NOTICE.finditer(text))
    tail = text[notices[-1].end() :] if notices else ""
    return None if _SITE_FOOTER.search(tail) else values.body(tail.strip())
