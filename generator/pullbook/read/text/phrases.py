"""The pieces that GitHub's sentences share: who did it, and when."""

import re
from typing import NamedTuple

from pullbook.model import State
from pullbook.read.text.page import CUT
from pullbook.read.times import PRINTED_DAY, VAGUE_DAY, parse_day
from pullbook.read.values import LOGIN

BADGES: dict[str, State] = {
    "open": "open", "queued": "open", "draft": "draft", "merged": "merged", "closed": "closed",
}  # fmt: skip

PAGE_END = re.compile(r"GitHub\s?, Inc|perform that action|[0-9] participant|Sign in to comment")

# A rendered page can print a time twice: "on Nov 29, 2024Nov 30, 2024" is the local day, then UTC's.
_WHEN = re.compile(
    rf"\s?(?:on\s)?(?:(?:{PRINTED_DAY}|{VAGUE_DAY})\s?(?={PRINTED_DAY}))?(?:(?P<day>{PRINTED_DAY})|{VAGUE_DAY})",
    re.IGNORECASE,
)
_CUT_IN_SECOND_DAY = re.compile(rf"(?:[A-Z][a-z]{{0,2}}| [A-Z][a-z]{{2}} [0-9, ]{{1,7}}){CUT}?$")
_GLUED_MONTH = re.compile(r"(?<=\S)(?=(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} [0-9])")
# "mona", "@mona mona" (after an avatar), "Mona Lisa (mona)", "renovate bot"
_ACTOR = re.compile(
    rf"(?:^|\s)(?:(?P<login>{LOGIN})|\((?P<named>{LOGIN})\))(?:\s(?P<bot>[Bb]ot|AI))?\s?$",
)
_BEFORE_ACTOR = re.compile(r"(?:@\S+ ?|(?:View|Hide) details ?|Revert |All reactions )*")
_REACH = 200


class When(NamedTuple):
    day: str | None  # None when it is relative, or has no year


class Actor(NamedTuple):
    login: str
    is_bot: bool
    starts_line: bool  # as in the timeline's sentences, and seldom in people's own
    start: int


def when_at(text: str, position: int) -> When | None:
    """The time that is printed at `position`, if one is."""
    found = _WHEN.match(unglued(text[position : position + _REACH]).replace("\n", " "))
    if not found:
        return None
    return When(
        None if _CUT_IN_SECOND_DAY.match(found.string, found.end()) else parse_day(found["day"] or "")
    )


def unglued(text: str) -> str:
    """Part a date from the word before it: `mainNov 25, 2025`."""
    return _GLUED_MONTH.sub(" ", text)


def actor_before(text: str, position: int) -> Actor | None:
    """Whoever is named just before the verb at `position`, on its line or alone on the one above."""
    offset = max(0, position - _REACH)
    before = text[offset:position]
    found = _ACTOR.search(before)
    if not found:
        return None
    start = found.start("login" if found["login"] else "named")
    line_start = before.rfind("\n", 0, start) + 1
    login = found["login"] or found["named"]
    starts_line = bool(found["named"] or _BEFORE_ACTOR.fullmatch(before, line_start, start))
    if login.lower() in BADGES or (before.endswith("\n") and not starts_line):
        return None
    return Actor(login, (found["bot"] or "").lower() == "bot", starts_line, offset + line_start)
