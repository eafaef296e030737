"""The description: the first comment of the conversation, and so also who wrote it and when."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.read import values
from pullbook.read.text.page import CUT, Page
from pullbook.read.text.phrases import Actor, actor_before, when_at

_COMMENTED = re.compile(
    r"(?:commented|opened this (?:pull request|issue))(?:\son\sbehalf\sof\s\S+)?(?:\svia\semail)?"
)
_TABS = re.compile(
    r"^Conversation…?$|Files\s?changed\s?[0-9,]*(?:\s?\([0-9,]+\))?$", re.MULTILINE | re.IGNORECASE
)
_HEADING = re.compile(r"Conversation")
_ROLE = r"(?:Contributor|Collaborator|Member|Owner|Author|First-time contributor)"
_AVATAR = re.compile(rf"(?:@{values.LOGIN} ?)+")
_REACTION = r"(?:[👍👎😄🎉😕❤🚀👀]\ufe0f?\s?[0-9]*\s?)+"
# The buttons, badges and notices round a comment's text.
_FRAME = re.compile(
    rf"(?:{_ROLE} ?)+|Copy link|Copy Markdown|Quote reply|Pick your reaction|Add your reaction|{_REACTION}|•|\.|[Bb]ot"
    r"|(?:• )?edited(?: by .{1,60})?|Loading|Uh oh!|There was an error while loading\..*|Please reload this page\.?"
    r"|This file contains (?:hidden or )?bidirectional.*|Learn more about bidirectional.*|Show hidden characters"
    r"|No milestone|No one is assigned"
)
# What follows a description's text and nothing else's, when it comes before the next comment.
_FOOT = re.compile(r"Sorry, something went wrong\.|All reactions.*|Pick your reaction|The text was updated.*")
_NEXT_ITEM = re.compile(
    r"^(?:Sign up for free|This comment has been minimized|This was referenced|Reviewers\n(?:.*\n){1,80}?Assignees$"
    r"|Assignees\n(?:.*\n){1,40}?Labels$|Add this suggestion to a batch|Merge info$|© 20|This commit was (?:created|signed))",
    re.MULTILINE,
)
_EVENT = re.compile(
    r"(?:added\s[0-9]+\scommits?|added\s(?:the\s)?[^\n]{1,200}\slabels?\b|and\sothers\sadded|merged\scommit\s"
    r"|requested\s(?:a\s)?review|force-pushed\sthe|self-assigned\sthis|(?:mentioned|referenced)\sthis\spull"
    r"|changed\sthe\s(?:title|base)|closed\sthis\s|marked\sthis\spull|approved\sthese\schanges|reviewed\s+(?:on\s)?[A-Z0-9]"
    r"|had\sa\sproblem\sdeploying|temporarily\sdeployed|linked\san\sissue|left\sa\scomment)"
)
_COMMIT = re.compile(r"`?(?=[a-f]*[0-9])[0-9a-f]{7}`?")
_LAST_NOTICE = re.compile(r"Please check back later\.|Sign in to comment(?:\]\(\S*\))?")
_NONE_GIVEN = re.compile(r"[*_]?No description (?:provided|given)\.?[*_]?")
_LONGEST_FRAME = 60


class Comment(NamedTuple):
    actor: Actor
    day: str | None
    first_line: int
    last_line: int


class Description(NamedTuple):
    author: str | None = None
    day: str | None = None
    body: str | None = None


def find_comments(page: Page) -> Iterator[Comment]:
    """Each "mona commented Mar 2, 2026"."""
    for found in _COMMENTED.finditer(page.flow):
        actor, when = actor_before(page.flow, found.start()), when_at(page.flow, found.end())
        if (
            actor
            and actor.starts_line
            and (when or page.flow[found.end() : found.end() + 2].strip(" ")[:1] in "\n•")
        ):
            last = page.line_at(found.end() + bool(when))
            yield Comment(actor, when and when.day, page.line_at(actor.start), last)


def find_description(page: Page, comments: list[Comment], top: int, host: str) -> Description:
    """`top` is the first line under the page's header."""
    first = comments[0] if comments else None
    limit = first.first_line if first else len(page.lines)
    heading = _conversation_heading(page, top, limit)
    start = _skip_frame(
        page, _skip_sidebar(page, top if heading is None else heading + 1, limit), limit, avatars=True
    )
    if first and _opens_conversation(page, first, start, has_heading=heading is not None, top=top):
        body = _body(page, _skip_frame(page, first.last_line + 1, len(page.lines)), comments[1:], host)
        return Description(first.actor.login, first.day, body)
    if heading is None or "File filter" in page.flow:
        return Description()
    frame = page.lines[heading + 1 : start]
    if "Copy link" not in frame:
        return Description(body=_moved_to_end(page))
    avatar = values.login(frame[0]) if not _FRAME.fullmatch(frame[0]) else None
    return Description(avatar, None, _body(page, start, comments, host))


def _conversation_heading(page: Page, top: int, limit: int) -> int | None:
    """The tab of that name is followed by a count or by the next tab, and the heading is not."""
    while (index := page.find(_HEADING, top, limit)) is not None:
        if not re.match(r"[0-9(]|Commits", "".join(page.lines[index + 1 : index + 2])):
            return index
        top = index + 1
    return None


def _opens_conversation(page: Page, first: Comment, start: int, *, has_heading: bool, top: int) -> bool:
    """Extractors drop some comments, and the Files tab has others, so the first one found may be a reply."""
    head = page.source(first.first_line, first.last_line + 1)
    if "#issue-" in head or "opened this" in head:
        return True
    if "#issuecomment-" in head or re.search(
        r"\bAuthor\b", " ".join(page.lines[start - 1 : first.first_line][-2:])
    ):
        return False
    if has_heading:
        return start == first.first_line
    above = page.flow[page.start_of(top) : page.start_of(first.first_line)]
    return (
        bool(_TABS.search(above))
        and above.count("\n") < _LONGEST_FRAME
        and not re.search("@@|File filter|Showing", above)
    )


def _skip_sidebar(page: Page, start: int, limit: int) -> int:
    """In 2018 the sidebar came first."""
    if page.lines[start : start + 1] == ["Reviewers"]:
        participants = page.find(re.compile(r"[0-9]+ participants?"), start, limit)
        return start if participants is None else participants + 1
    return start


def _skip_frame(page: Page, start: int, limit: int, *, avatars: bool = False) -> int:
    for index in range(start, min(limit, start + _LONGEST_FRAME)):
        line, following = page.lines[index], "".join(page.lines[index + 1 : index + 2])
        # Copied as text, an avatar is the login, with or without its "@".
        is_avatar = _AVATAR.fullmatch(line) or (
            values.login(line) and (_FRAME.fullmatch(following) or index + 1 == limit)
        )
        if not _FRAME.fullmatch(line) and not (avatars and is_avatar):
            return index
    return max(start, min(limit, start + _LONGEST_FRAME))


def _body(page: Page, start: int, later: list[Comment], host: str) -> str | None:
    end = _end_of_body(page, start, later[0].first_line if later else len(page.lines))
    while end > start and _is_trailing(page, page.lines[end - 1]):
        end -= 1
    if end <= start or _NONE_GIVEN.match(page.lines[start].removeprefix("| ")):
        return None
    text = textwrap.dedent(page.source(start, end)).replace("\xa0", " ")
    return values.body(
        _from_clipping(text, host) if page.is_markdown else re.sub(r"(?m)^( *)[•◦] ", r"\1- ", text)
    )


def _is_trailing(page: Page, line: str) -> bool:
    is_avatar = not page.is_node_per_line and _AVATAR.fullmatch(line)
    return bool(
        is_avatar
        or (line != "." and _FRAME.fullmatch(line))
        or line in ("Verified", CUT)
        or line.isdigit()
        or " reacted with " in line
    )


def _end_of_body(page: Page, start: int, limit: int) -> int:
    if item := _NEXT_ITEM.search(page.flow, page.start_of(start), page.start_of(limit)):
        limit = page.line_at(item.start())
    foot = page.find(_FOOT, start, limit)
    for event in _EVENT.finditer(
        page.flow, page.start_of(start), page.start_of(limit if foot is None else foot)
    ):
        actor = actor_before(page.flow, event.start())
        if actor and actor.starts_line and _is_dated(page, event.start()):
            limit, foot = page.line_at(actor.start), None
            break
    if foot is not None:
        return foot
    avatar = None if page.is_node_per_line else page.find(_AVATAR, start, limit)
    commit = page.find(_COMMIT, start + 1, limit)
    # A commit's id comes under its subject, which is not part of the description either.
    return min(end for end in (limit, avatar, commit and max(commit - 1, start + 1)) if end is not None)


def _is_dated(page: Page, position: int) -> bool:
    """An event ends with its time, which sets it apart from a sentence such as "This added the beta label"."""
    gaps = re.finditer(r"\s", page.flow[position : position + 300])
    return any(when_at(page.flow, position + gap.start()) for gap in gaps)


def _from_clipping(text: str, host: str) -> str:
    """Older pages kept a comment in a table of one cell, where converters part paragraphs with two spaces."""
    cell = re.fullmatch(r"\s*(?:\|[ |:-]*\n)+\|(.*)\|\s*(?:\|[ |:-]*\s*)*", text)
    text = re.sub(r" {2,}|(?:<br>)+", "\n\n", cell[1].strip()) if cell else text
    return text.replace("](/", f"](https://{host}/")


def _moved_to_end(page: Page) -> str | None:
    """Main-content extractors such as trafilatura print the description last, after the page's notices."""
    text = page.source(0, len(page.lines))
    notices = list(_LAST_NOTICE.finditer(text))
    tail = text[notices[-1].end() :] if notices else ""
    return (
        None
        if re.search(r"GitHub, Inc|perform that action|Assignees|Uh oh!", tail)
        else values.body(tail.strip())
    )
