"""Where comments start and end, and which of them is the description."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from pullbook.model import Record
from pullbook.read import values
from pullbook.read.text.page import CUT, LINK, TextPage
from pullbook.read.text.sentences import PAGE_END, Actor, find_actions, when_at

_COMMENTED = re.compile(
    r"(?:commented|opened this (?:(?P<titled>pull request)|issue))(?:\son\sbehalf\sof\s\S+)?(?:\svia\semail)?"
)
_ROLE = r"(?:Contributor|Collaborator|Member|Owner|Author|First-time contributor)"
_BUTTON = r"(?:Copy link|Copy Markdown|Quote reply|(?:Pick|Add) your reaction)"
_REACTIONS = r"(?:[👍👎😄🎉😕❤🚀👀]\ufe0f?\s?[0-9]*\s?)++"
_AVATARS = re.compile(rf"(?:@{values.LOGIN} ?)++")
# The buttons, badges and notices round a comment's text.
_FRAME = re.compile(
    rf"(?:(?:{_ROLE}|{_BUTTON}) ?)++|{_REACTIONS}|•|\.|[Bb]ot|(?:• )?edited(?: by .{{1,60}})?"
    r"|No milestone|No one is assigned"
    r"|Loading|Uh oh!|There was an error while loading\..*|Please reload this page\.?"
    r"|.{0,200}(?:bidirectional Unicode|appears below\. To review|hidden Unicode characters).*"
    r"|Show hidden characters"
)
_LONGEST_FRAME = 60

# What closes a comment, in the layouts that have anything.
_FOOT = re.compile(r"Sorry, something went wrong\.|All reactions.*|Pick your reaction|Write Preview")
# Whatever else can come next: a comment with no head, a review's diff, the sidebar, the page's footer.
_NEXT_ITEM = re.compile(
    r"^(?:Copy link$|This comment has been minimized|This was referenced|Merge info$|Sign up for free"
    r"|Merged\svia\s(?:the\s)?queue\sinto"
    r"|Reviewers\n(?:.*\n){1,80}?Assignees$|Assignees\n(?:.*\n){1,40}?Labels$|[0-9]+\sparticipants?$"
    r"|Add this suggestion to a batch|© 20[0-9]{2}\sGitHub|.{1,200} Outdated\n@@ )",
    re.MULTILINE,
)
_EVENT = re.compile(
    r"(?P<commits>(?:and\s(?:others|\S+)\s)?added\s(?:[0-9]+|a|some)\scommits?)"
    r"|(?:added|removed)\s[\s\S]{1,400}?\slabels?\b|merged\scommit\s|requested\s(?:a\s)?review"
    r"|force-pushed\sthe|self-assigned\sthis|(?:mentioned|referenced|marked)\sthis\spull|closed\sthis\s"
    r"|changed\sthe\s(?:title|base)|approved\sthese\schanges|reviewed\s(?:on\s)?[A-Z0-9]|linked\san\sissue"
    r"|had\sa\sproblem\sdeploying|temporarily\sdeployed|(?:deployed|requested\sa\sdeployment)\sto\s.{1,150}?—\swith"
)
_COMMIT_ID = re.compile(r"`? ?(?=[a-f]*[0-9])[0-9a-f]{7} ?`?")
_COMMIT_BADGE = re.compile(
    r"(?:Un|Partially )?[Vv]erified|This commit was (?:created|signed).*|Loading status.*|…"
)

# A foot below an avatar, a review or a comment's button belongs to some later comment.
_LATER_ITEM = re.compile(
    r"@(\S+)(?: \1\b.*)?|Copy link|.*(?:approved these|requested|View reviewed) changes.*"
)
# These can follow a description that has no foot: a merge with no time, and the box of checks.
_UNDATED_EVENT = re.compile(r".*merged commit.*|[0-9]+ (?:successful|failing|skipped|neutral)\b.*checks?")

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


class Comment(NamedTuple):
    """The head of a comment, and the lines that it takes."""

    actor: Actor
    day: str | None
    first_line: int
    last_line: int
    title: str | None  # in 2013 the pull request's title headed its description


def find_comments(page: TextPage) -> Iterator[Comment]:
    """Find the head of each comment: "mona commented Mar 2, 2026"."""
    for actor, found in find_actions(page.text, _COMMENTED):
        when = when_at(page.text, found.end())
        if when or page.text[found.end() : found.end() + 2].lstrip(" ")[:1] in ("\n", "•"):
            last = page.line_at(found.end() + bool(when))
            title = page.line(last + 1) if found["titled"] and last + 2 < len(page.lines) else None
            day = when.day if when else None
            yield Comment(actor, day, page.line_at(actor.start), last + bool(title), title)


def _skip_frame(page: TextPage, start: int, limit: int, *, avatars: bool = False) -> int:
    """The first line from `start` that is not part of a comment's frame."""
    limit = max(start, min(limit, start + _LONGEST_FRAME))
    for index in range(start, limit):
        line = page.lines[index]
        if _FOOT.fullmatch(line) and page.line(index + 1) == "Quote reply":  # its menu, when signed in
            continue
        # Copied as text, an avatar is the login, with or without its "@".
        is_bare_avatar = values.login(line) and (_FRAME.fullmatch(page.line(index + 1)) or index + 1 == limit)
        if not _FRAME.fullmatch(line) and not (avatars and (_AVATARS.fullmatch(line) or is_bare_avatar)):
            return index
    return limit


def _end_of_text(page: TextPage, start: int, limit: int) -> int:
    """The line after the text that begins at `start`. `limit` is where the next comment begins."""
    limit = page.search(_NEXT_ITEM, start, limit)
    foot = page.find(_FOOT, start, limit)
    event, lists_commits = _next_event(page, start, limit if foot is None else foot)
    if event is None and foot is not None:
        end = foot
    else:
        end = limit if event is None else event
        avatar = None if page.is_node_per_line else page.find(_AVATARS, start, end)
        if avatar is not None:
            end = avatar
        elif not lists_commits:
            end = _before_lone_commit(page, start, end)
    while end > start and _is_trailing(page, page.lines[end - 1]):
        end -= 1
    return end


def first_after_comment(page: TextPage) -> int:
    """The first line of a comment's foot, an event, the sidebar or the footer, or else the page's end."""
    end = min(page.search(pattern, 0, len(page.lines)) for pattern in (_NEXT_ITEM, PAGE_END))
    foot, (event, _) = page.find(_FOOT, 0, end), _next_event(page, 0, end)
    return min(line for line in (foot, event, end) if line is not None)


def _next_event(page: TextPage, start: int, end: int) -> tuple[int | None, bool]:
    """Its line, and whether it heads a list of commits."""
    for actor, event in find_actions(page.text, _EVENT, page.start_of(start), page.start_of(end)):
        if _is_dated(page, event.start()):
            return page.line_at(actor.start), bool(event["commits"])
    return None, False


def _is_dated(page: TextPage, position: int) -> bool:
    """An event ends with its time, which sets it apart from a sentence like "This added the beta label"."""
    gaps = re.finditer(r"\s", page.text[position : position + 300])
    return any(when_at(page.text, position + gap.start()) for gap in gaps)


def _before_lone_commit(page: TextPage, start: int, end: int) -> int:
    """A single commit has no heading: only its subject, perhaps a badge, and then its id."""
    ids = [index for index in range(start + 1, end) if _COMMIT_ID.fullmatch(page.lines[index])]
    if not ids:
        return end
    badge = page.find(_COMMIT_BADGE, max(start + 1, ids[-1] - 10), ids[-1])
    return (badge or ids[-1]) - 1


def _is_trailing(page: TextPage, line: str) -> bool:
    is_avatar = not page.is_node_per_line and _AVATARS.fullmatch(line)
    is_reaction = line.isdigit() or " reacted with " in line
    return bool(is_avatar or is_reaction or line == CUT or (line != "." and _FRAME.fullmatch(line)))


def written_lines(page: TextPage, comments: list[Comment]) -> Iterator[range]:
    """The lines that people wrote, which can read like events: each comment with a foot, and the first."""
    for index, comment in enumerate(comments):
        limit = comments[index + 1].first_line if index + 1 < len(comments) else len(page.lines)
        start = _skip_frame(page, comment.last_line + 1, limit)
        foot = page.find(_FOOT, start, limit)
        if foot is not None and page.find(_LATER_ITEM, start, foot) is None:
            yield range(start, foot)
        elif index == 0:
            yield range(start, _end_of_description(page, start, limit))


def _end_of_description(page: TextPage, start: int, limit: int) -> int:
    """An empty one says "No description provided", so a first line with no avatar or link is no event."""
    end = _end_of_text(page, start, limit)
    if (event := page.find(_UNDATED_EVENT, start + 1, end)) is not None:
        end = event - 1
    if end > start or start >= limit or page.is_node_per_line:
        return end
    is_event = page.lines[start].startswith("@") or LINK.search(page.source(start, start + 1))
    return end if is_event else start + 1


def with_description(record: Record, page: TextPage, comments: list[Comment], top: int) -> Record:
    """Add the description, and so its author and day. `top` is the first line under the header."""
    limit = comments[0].first_line if comments else len(page.lines)
    heading = _conversation_heading(page, top, limit)
    start = top if heading is None else _after_sidebar(page, heading + 1, limit)
    start = _skip_frame(page, start, limit, avatars=True)
    if comments and _opens_with_description(page, comments, top, None if heading is None else start):
        start = _skip_frame(page, comments[0].last_line + 1, len(page.lines))
        author, body = record.author or comments[0].actor.login, _body(page, start, comments[1:], record.host)
        return replace(record, author=author, created_at=comments[0].day, body=body)
    if heading is None or "File filter" in page.text:
        return record
    frame = page.lines[heading + 1 : start]
    if "Copy link" not in frame:
        return replace(record, body=_moved_to_end(page))
    # The comment's head was dropped, but its avatar may be left.
    avatar = None if _FRAME.fullmatch(frame[0]) else values.login(frame[0])
    return replace(record, author=record.author or avatar, body=_body(page, start, comments, record.host))


def _conversation_heading(page: TextPage, top: int, limit: int) -> int | None:
    """The tab of that name is followed by a count or by the next tab, and the heading is not."""
    while (index := page.find(_HEADING, top, limit)) is not None:
        if not re.match(r"\(?[0-9]*\)?$|Commits", page.line(index + 1) or "-"):
            return index
        top = index + 1
    return None


def _after_sidebar(page: TextPage, start: int, limit: int) -> int:
    """In 2018 the sidebar came first."""
    last = page.find(_PARTICIPANTS, start, limit) if page.line(start) == "Reviewers" else None
    return start if last is None else last + 1


def _opens_with_description(
    page: TextPage, comments: list[Comment], top: int, first_content: int | None
) -> bool:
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
    above = page.text[page.start_of(top) : page.start_of(first.first_line)]
    return first.first_line - top < _LONGEST_FRAME and bool(_TABS.search(above)) and not _DIFF.search(above)


def _has_author_badge(page: TextPage, comment: Comment) -> bool:
    above = takewhile(
        _FRAME.fullmatch, reversed(page.lines[max(0, comment.first_line - 3) : comment.first_line])
    )
    below = page.lines[comment.last_line + 1 : _skip_frame(page, comment.last_line + 1, len(page.lines))]
    return any("Author" in line.split() for line in (*above, *below))


def _body(page: TextPage, start: int, later: list[Comment], host: str) -> str | None:
    end = _end_of_text(page, start, later[0].first_line if later else len(page.lines))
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


def _moved_to_end(page: TextPage) -> str | None:
    """Main-content extractors such as trafilatura print the description last, after the page's notices."""
    text = page.source(0, len(page.lines))
    notices = list(_LAST_NOTICE.finditer(text))
    tail = text[notices[-1].end() :] if notices else ""
    return None if _SITE_FOOTER.search(tail) else values.body(tail.strip())
