"""The parts of GitHub's sentences (who, when and which branch), and the summary under the title."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.model import State
from pullbook.read import values
from pullbook.read.text.page import CUT, TextPage
from pullbook.read.values import LOGIN, PRINTED_DAY, VAGUE_DAY, parse_day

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

# "mona merged 3 commits into main from mona:cache on Mar 2, 2026". It comes on one line or many, with
# tooltips run into the branch names, or with its links dropped.
SUMMARY = re.compile(r"(wants\sto\smerge|merged)\s?([0-9][0-9,.]{0,8})\s?commits?\sinto", re.IGNORECASE)

_SUMMARY_REACH = 2_000
_COPY_BUTTON = re.compile(rf"(?i:Copy\shead\sbranch\sname\sto\sclipboard)|Copy(?:\sh[a-z ]{{0,30}})?{CUT}?$")
# An open pull request's hidden menu for changing its base. The group is the present one.
_BASE_MENU = re.compile(
    r"\s?[*_]?base:[*_]?\s(\S+)\s(?:.*?\s)??(?:from\s(?!the\s)|^(?=[\w-]+:\S+$))", re.DOTALL | re.MULTILINE
)
_FROM = re.compile(r"\s?(\S*?(?:\s\S+:\S+?)?)\s?from(?:\s|$)(?!from\s)")
_AFTER_HEAD = re.compile(r"\s?$|\s?\n|\s(?:[+−][0-9]|Conversation|Copy|Merged|Open|Closed|Draft)")
_NOT_BRANCHES = frozenset({*BADGES, "conversation", "loading", "commits", "from"})
_BRANCH = re.compile(rf"(?!.*\.\.)[^\s~^:?*\[\\{CUT}]+(?<!-)")  # one that ends in a hyphen was wrapped


class When(NamedTuple):
    """A time that a page prints."""

    day: str | None  # None when it is relative, or has no year


class Actor(NamedTuple):
    """Whoever a sentence says did something."""

    login: str
    is_bot: bool
    starts_line: bool  # as in the timeline's sentences, and seldom in people's own
    start: int


def when_at(text: str, position: int) -> When | None:
    """The time that is printed at `position`, if one is."""
    found = _WHEN.match(_with_date_apart(text[position : position + _REACH]).replace("\n", " "))
    if not found:
        return None
    return When(
        None if _CUT_IN_SECOND_DAY.match(found.string, found.end()) else parse_day(found["day"] or "")
    )


def _with_date_apart(text: str) -> str:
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


def find_actions(text: str, verb: re.Pattern[str], *span: int) -> Iterator[tuple[Actor, re.Match[str]]]:
    """Find each sentence that opens its line with who did `verb`, as the timeline's do."""
    for found in verb.finditer(text, *span):
        if (actor := actor_before(text, found.start())) and actor.starts_line:
            yield actor, found


class Ref(NamedTuple):
    """A branch, and as much of its repository as is shown."""

    branch: str | None = None
    owner: str | None = None
    repo: str | None = None


class Summary(NamedTuple):
    """The sentence under a title, which says who merges what into where."""

    position: int
    line: int
    merged: bool
    actor: str | None  # the merger if it is merged, and otherwise the author
    commits: int
    base: Ref
    head: Ref
    day: str | None


def find_summaries(page: TextPage, end: int) -> list[Summary]:
    """The sentence and its copy in the sticky header, if they come before line `end`."""
    summaries = []
    for found in SUMMARY.finditer(page.text, 0, page.start_of(end)):
        actor = actor_before(page.text, found.start())
        base, head, day = _branches(page.text[found.end() : found.end() + _SUMMARY_REACH])
        summaries.append(
            Summary(
                position=found.start(),
                line=page.line_at(found.start()),
                merged=found[1].lower() == "merged",
                actor=actor.login if actor else None,
                commits=int(re.sub("[,.]", "", found[2])),
                base=base,
                head=head,
                day=day,
            )
        )
        if len(summaries) == 2:
            break
    return summaries


def parse_ref(text: str) -> Ref:
    """Read `main` or `octo:main`, with or without its tooltip, `octo/app:main`, spaced or run together."""
    text = "".join(text.replace("`", "").split())
    start, _, branch = text.rpartition(":")
    if not _BRANCH.fullmatch(branch):
        return Ref()
    owner, _, shown = start.rpartition(":")
    if shown.startswith(branch) and (repo := values.repo(shown.removeprefix(branch))):
        return Ref(branch, repo.partition("/")[0], repo)
    if owner:
        return Ref()  # a tooltip that does not repeat the name was cut short
    if repo := values.repo(shown):
        return Ref(branch, repo.partition("/")[0], repo)
    return Ref(branch, values.login(shown)) if not shown or values.login(shown) else Ref()


def joined_refs(text: str) -> str:
    """Undo what parts `octo:main` at its colon, or runs it into what follows."""
    return _with_date_apart(_COPY_BUTTON.sub("\n", re.sub(r"\s:\s", ":", text)))


def _branches(text: str) -> tuple[Ref, Ref, str | None]:
    text = joined_refs(text)
    words = text.split(maxsplit=1)
    menu = _BASE_MENU.match(text) or (_BASE_MENU.match(words[1]) if len(words) == 2 else None)
    if menu:
        shown = parse_ref(words[0])
        base, rest = shown if shown.branch == menu[1] else parse_ref(menu[1]), menu.string[menu.end() :]
    elif found := _FROM.match(text):
        base, rest = parse_ref(found[1]), text[found.end() :]
    else:
        return Ref(), Ref(), _day(text)
    if not base.branch or when_at(rest, 0):  # the links were dropped
        return base, Ref(), _day(rest)
    head, rest = _head(rest.removeprefix("unknown repository"), base)
    return base, head, _day(rest)


def _head(text: str, base: Ref) -> tuple[Ref, str]:
    """The head branch, and the text after it."""
    found = re.match(r"(\S+)(\s\S+/\S+:\S+)?", text)
    if not found:
        return Ref(), text
    head, rest = parse_ref(found[0]), text[found.end() :]
    if not head.branch and found[2]:
        head, rest = parse_ref(found[1]), ""
    stands_alone = (_AFTER_HEAD.match(rest) and not rest.startswith("\n#")) or when_at(rest, 0)
    lacks_owner = base.owner and not base.repo and not head.owner
    if not stands_alone or lacks_owner or found[1].lower() in _NOT_BRANCHES or re.match("[+−#]", found[1]):
        return Ref(), rest
    return head, rest


def _day(text: str) -> str | None:
    when = when_at(text.lstrip(), 0)
    return when.day if when else None
