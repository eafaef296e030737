"""What a title and description say that their change reverts, re-lands or backports."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pullbook.github import bare_name
from pullbook.github.references import NUMBER, PULL
from pullbook.history.wording import phrases

Verb = Literal["reverts", "relands", "backports"]

_TITLE_HINT = re.compile(r"undo|back|re-?(?:appl|land|play)|cp:")
_REFERENCE = re.compile(
    rf"(?:([\w.-]+/[\w.-]+)(?:#|{PULL})|(?<![\w./!-])|GH-|PR-?)({NUMBER})\b", re.IGNORECASE
)


class Statement(NamedTuple):
    """One thing that is said, with each name that it gives for the other change."""

    verb: Verb
    commit: str | None = None
    number: int | None = None
    diff: str | None = None  # a Phabricator revision, such as D1234567
    title: str | None = None
    loose: bool = False  # the number may be a mere mention, so `title` has to agree with it
    partial: bool = False
    is_announced: bool = False  # so if a loose number leads nowhere, the title alone may


class _Announcement(NamedTuple):
    verb: Verb
    rest: str  # what follows the verb


def announced_verb(title: str) -> Verb | None:
    """Whether a title announces a revert or a re-land. To revert a revert is to re-land."""
    if not (announced := _announcement(title)):
        return None
    reverts = 0
    while announced and announced.verb == "reverts":
        reverts += 1
        announced = _announcement(_quotation(announced.rest) or "")
    return "reverts" if reverts % 2 else "relands"


def may_state(title: str, body: str) -> bool:
    """Whether the text is worth the patterns. Most messages state nothing."""
    text = f"{title}\n{body}".lower()
    if "revert" in text or "cherry" in text or "backport" in text or "upstream" in text:
        return True
    return title.endswith((")", "`")) or _TITLE_HINT.search(text, 0, len(title)) is not None


def statements_of(title: str, body: str, repo: str) -> list[Statement]:
    """What a title and body state. Backports come first, as one of a revert also names what it reverts."""
    if not may_state(title, body):
        return []
    statements = list(_backports(title, body, repo))
    if announced := _announcement(title):
        partial = bool(phrases.PARTIAL.search(_unquoted(title)) or phrases.PARTLY_REVERTS.search(body))
        said = [*_in_body(announced.verb, body, repo), *_in_title(announced, repo)]
        if announced.verb == "reverts" and not any(statement.commit for statement in said):
            partial = partial or bool(phrases.NARROWING.search(_after_target(announced.rest)))
        statements += [statement._replace(partial=partial) for statement in said]
    elif found := phrases.REVERTS_COMMIT.match(body):
        # Further down, a squashed message only quotes the commits that it was made from.
        statements.append(Statement("reverts", commit=found["commit"]))
    return statements


def statements_of_branch(head: str) -> list[Statement]:
    """What a branch's name states: GitHub's Revert button and backport bots put the original in it."""
    found = phrases.BRANCH.match(head)
    return (
        [Statement("reverts" if found["revert"] else "backports", number=int(found["number"]))]
        if found
        else []
    )


def announces_backport(title: str) -> bool:
    """Whether a title starts as "cp:" or "Backport" does."""
    return phrases.BACKPORT_TITLE.match(title) is not None


def quoted_subjects(body: str) -> Iterator[Statement]:
    """The subjects that a squash of several cherry-picks lists."""
    for found in phrases.LISTED_SUBJECT.finditer(body):
        yield Statement("backports", number=int(found["number"]), title=found["title"], loose=True)


def _announcement(title: str) -> _Announcement | None:
    if found := phrases.ANNOUNCEMENT.match(title):
        return _Announcement("reverts" if found["revert"] else "relands", title[found.end() :])
    if found := phrases.RELAND_ASIDE.search(title):
        return _Announcement("relands", title[found.end() :] if found["of"] else title[: found.start()])
    return None


def _in_title(announced: _Announcement, repo: str) -> Iterator[Statement]:
    verb, rest = announced
    if quotation := _quotation(rest):
        numbered = phrases.NUMBERED.search(quotation)
        yield Statement(verb, number=int(numbered["number"]) if numbered else None, title=quotation)
    elif found := phrases.NAMED_COMMIT.match(rest):
        yield Statement(verb, commit=found["commit"], diff=found["diff"], title=rest[found.end() :] or None)
    elif found := phrases.REFERENCES.match(rest):
        yield from _numbers(verb, found[0], repo)
    elif found := phrases.NUMBERED.search(rest):
        yield Statement(verb, number=int(found["number"]), title=rest[: found.start()], loose=True)
    elif verb == "reverts":  # a re-land that only repeats a title restores nothing
        yield Statement(verb, title=rest)


def _after_target(rest: str) -> str:
    """What a title goes on to say after the quotation or the numbers that it starts with, up to a reason."""
    target = phrases.QUOTATION.match(rest) or phrases.REFERENCES.match(rest)
    return phrases.REASON.split(rest[target.end() :])[0] if target else ""


def _in_body(verb: Verb, body: str, repo: str) -> Iterator[Statement]:
    for found in phrases.REVERTS_COMMIT.finditer(body):
        yield Statement(verb, commit=found["commit"])
    for diff in phrases.ORIGINAL_DIFF.findall(body):
        yield Statement(verb, diff=diff)
    for found in (phrases.REVERTS_PULLS if verb == "reverts" else phrases.RELANDS_PULLS).finditer(body):
        yield from _numbers(verb, found["references"], repo)


def _backports(title: str, body: str, repo: str) -> Iterator[Statement]:
    lower = body.lower()
    if (
        "pick" not in lower
        and "backport" not in lower
        and "back-port" not in lower
        and "upstream" not in lower
    ):
        body = ""  # spares most bodies the patterns
    for found in phrases.PICKED_COMMIT.finditer(body):
        yield Statement("backports", commit=found["commit"] or found["upstream"])
    outside = _unquoted(title)
    for found in (*phrases.PICKED_PULLS.finditer(outside), *phrases.PICKS_PULLS.finditer(body)):
        yield from _numbers("backports", found["references"], repo)
    if announced := phrases.BACKPORT_TITLE.match(outside):
        yield from _sources(phrases.DESTINATION.sub("", outside[announced.end() :]), repo)
    elif suffix := phrases.NUMBERED.search(title):
        yield Statement("backports", number=int(suffix["number"]), title=title[: suffix.start()], loose=True)


def _sources(rest: str, repo: str) -> Iterator[Statement]:
    """What a backport's title names, after the word that announces it."""
    if found := phrases.BARE_NUMBER.search(rest):
        # With no "#", it could as well be the number of a GitLab merge request.
        title = rest[: found.start()].strip("` ")
        yield Statement("backports", number=int(found["number"]), title=title, loose=True, is_announced=True)
    elif sources := phrases.SOURCE.findall(rest):
        for source in sources:
            yield from _numbers("backports", source, repo)
    else:
        yield Statement("backports", title=rest)


def _numbers(verb: Verb, references: str, repo: str) -> Iterator[Statement]:
    name = bare_name(repo).lower()
    for other, number in _REFERENCE.findall(references):
        if not other or bare_name(other).lower() == name:
            yield Statement(verb, number=int(number))


def _quotation(rest: str) -> str | None:
    """GitHub cuts a long subject short with an ellipsis, and its closing quote goes too."""
    closing = {'"': '"', "“": "”", "`": "`", "'": "'"}.get(rest[:1])
    if closing is None:
        return None
    if rest.endswith(("…", "...")):
        return rest[1:]
    inside, found, after = rest[1:].rpartition(closing)
    if not found:
        return rest[1:]
    # In "Revert `fork` to `spawn`" the marks are for code.
    return inside if closing in '"”' or not after.strip() else None


def _unquoted(title: str) -> str:
    return phrases.QUOTATION.sub("", title)
