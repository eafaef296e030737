"""Where comments start, and where the text of one ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.read import values
from pullbook.read.text.page import CUT, Page
from pullbook.read.text.phrases import Actor, actor_before, when_at

_COMMENTED = re.compile(
    r"(?:commented|opened this (?:(?P<titled>pull request)|issue))(?:\son\sbehalf\sof\s\S+)?(?:\svia\semail)?"
)
_ROLE = r"(?:Contributor|Collaborator|Member|Owner|Author|First-time contributor)"
_BUTTON = r"(?:Copy link|Copy Markdown|Quote reply|(?:Pick|Add) your reaction)"
_REACTIONS = r"(?:[👍👎😄🎉😕❤🚀👀]\ufe0f?\s?[0-9]*\s?)++"
_AVATARS = re.compile(rf"(?:@{values.LOGIN} ?)++")
# The buttons, badges and notices round a comment's text.
FRAME = re.compile(
    rf"(?:(?:{_ROLE}|{_BUTTON}) ?)++|{_REACTIONS}|•|\.|[Bb]ot|(?:• )?edited(?: by .{{1,60}})?"
    r"|No milestone|No one is assigned"
    r"|Loading|Uh oh!|There was an error while loading\..*|Please reload this page\.?"
    r"|.{0,200}(?:bidirectional Unicode|appears below\. To review|hidden Unicode characters).*"
    r"|Show hidden characters"
)
LONGEST_FRAME = 60

# What closes a comment, in the layouts that have anything.
FOOT = re.compile(r"Sorry, something went wrong\.|All reactions.*|Pick your reaction|Write Preview")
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


class Comment(NamedTuple):
    actor: Actor
    day: str | None
    first_line: int
    last_line: int
    title: str | None  # in 2013 the pull request's title headed its description


def find_comments(page: Page) -> Iterator[Comment]:
    """Each "mona commented Mar 2, 2026"."""
    for found in _COMMENTED.finditer(page.flow):
        actor = actor_before(page.flow, found.start())
        if not actor or not actor.starts_line:
            continue
        when = when_at(page.flow, found.end())
        if when or page.flow[found.end() : found.end() + 2].lstrip(" ")[:1] in ("\n", "•"):
            last = page.line_at(found.end() + bool(when))
            title = page.line(last + 1) if found["titled"] and last + 2 < len(page.lines) else None
            day = when.day if when else None
            yield Comment(actor, day, page.line_at(actor.start), last + bool(title), title)


def skip_frame(page: Page, start: int, limit: int, *, avatars: bool = False) -> int:
    """The first line from `start` that is not part of a comment's frame."""
    limit = max(start, min(limit, start + LONGEST_FRAME))
    for index in range(start, limit):
        line = page.lines[index]
        if FOOT.fullmatch(line) and page.line(index + 1) == "Quote reply":  # its menu, when signed in
            continue
        # Copied as text, an avatar is the login, with or without its "@".
        is_bare_avatar = values.login(line) and (FRAME.fullmatch(page.line(index + 1)) or index + 1 == limit)
        if not FRAME.fullmatch(line) and not (avatars and (_AVATARS.fullmatch(line) or is_bare_avatar)):
            return index
    return limit


def end_of_text(page: Page, start: int, limit: int) -> int:
    """The line after the text that begins at `start`. `limit` is where the next comment begins."""
    if item := _NEXT_ITEM.search(page.flow, page.start_of(start), page.start_of(limit)):
        limit = page.line_at(item.start())
    foot = page.find(FOOT, start, limit)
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


def _next_event(page: Page, start: int, end: int) -> tuple[int | None, bool]:
    """Its line, and whether it heads a list of commits."""
    for event in _EVENT.finditer(page.flow, page.start_of(start), page.start_of(end)):
        actor = actor_before(page.flow, event.start())
        if actor and actor.starts_line and _is_dated(page, event.start()):
            return page.line_at(actor.start), bool(event["commits"])
    return None, False


def _is_dated(page: Page, position: int) -> bool:
    """An event ends with its time, which sets it apart from a sentence like "This added the beta label"."""
    gaps = re.finditer(r"\s", page.flow[position : position + 300])
    return any(when_at(page.flow, position + gap.start()) for gap in gaps)


def _before_lone_commit(page: Page, start: int, end: int) -> int:
    """A single commit has no heading: only its subject, perhaps a badge, and then its id."""
    ids = [index for index in range(start + 1, end) if _COMMIT_ID.fullmatch(page.lines[index])]
    if not ids:
        return end
    badge = page.find(_COMMIT_BADGE, max(start + 1, ids[-1] - 10), ids[-1])
    return (badge or ids[-1]) - 1


def _is_trailing(page: Page, line: str) -> bool:
    is_avatar = not page.is_node_per_line and _AVATARS.fullmatch(line)
    is_reaction = line.isdigit() or " reacted with " in line
    return bool(is_avatar or is_reaction or line == CUT or (line != "." and FRAME.fullmatch(line)))
