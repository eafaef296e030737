"""What a title and description say that their change reverts, re-lands or backports."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pullbook.history.wording import WORDING
from pullbook.references import NUMBER

Verb = Literal["reverts", "relands", "backports"]

_TITLE_HINT = re.compile(r"undo|back|re-?(?:appl|land|play)|cp:")
_REFERENCE = re.compile(
    rf"(?:([\w.-]+/[\w.-]+)(?:#|/pull/)|(?<![\w./!-])|GH-|PR-?)({NUMBER})\b", re.IGNORECASE
)


class Claim(NamedTuple):
    """One thing that is said, with each name that it gives for the other change."""

    verb: Verb
    commit: str | None = None
    number: int | None = None
    diff: str | None = None  # a Phabricator revision, such as D1234567
    title: str | None = None
    loose: bool = False  # the number may be a mere mention, so `title` has to agree with it
    partial: bool = False


class _Announcement(NamedTuple):
    verb: Verb
    rest: str  # what follows the verb


def stance_of(title: str) -> Verb | None:
    """Whether a title announces a revert or a re-land. To revert a revert is to re-land."""
    if not (announced := _announcement(title)):
        return None
    reverts = 0
    while announced and announced.verb == "reverts":
        reverts += 1
        announced = _announcement(_quotation(announced.rest) or "")
    return "reverts" if reverts % 2 else "relands"


def may_claim(title: str, body: str) -> bool:
    """Most messages claim nothing, and this test spares them the patterns."""
    text = f"{title}\n{body}".lower()
    if "revert" in text or "cherry" in text or "backport" in text or "upstream" in text:
        return True
    return title.endswith((")", "`")) or _TITLE_HINT.search(text, 0, len(title)) is not None


def claims_of(title: str, body: str, repo: str) -> list[Claim]:
    """Backports come first, since a backport of a revert also names what that one reverts."""
    if not may_claim(title, body):
        return []
    claims = list(_backports(title, body, repo))
    if announced := _announcement(title):
        partial = bool(WORDING.partial.search(_unquoted(title)) or WORDING.partly_reverts.search(body))
        said = [*_in_body(announced.verb, body, repo), *_in_title(announced, repo)]
        if announced.verb == "reverts" and not any(claim.commit for claim in said):
            partial = partial or bool(WORDING.narrowing.search(_after_target(announced.rest)))
        claims += [claim._replace(partial=partial) for claim in said]
    elif found := WORDING.reverts_commit.match(body):
        # Further down, a squashed message only quotes the commits that it was made from.
        claims.append(Claim("reverts", commit=found["commit"]))
    return claims


def claims_of_branch(head: str) -> list[Claim]:
    """GitHub's Revert button and backport bots name their branches after the original."""
    found = WORDING.branch.match(head)
    return (
        [Claim("reverts" if found["revert"] else "backports", number=int(found["number"]))] if found else []
    )


def announces_backport(title: str) -> bool:
    return WORDING.backport_title.match(title) is not None


def quoted_subjects(body: str) -> Iterator[Claim]:
    """The subjects that a squash of several cherry-picks lists."""
    for found in WORDING.listed_subject.finditer(body):
        yield Claim("backports", number=int(found["number"]), title=found["title"], loose=True)


def _announcement(title: str) -> _Announcement | None:
    if found := WORDING.announcement.match(title):
        return _Announcement("reverts" if found["revert"] else "relands", title[found.end() :])
    if found := WORDING.reland_aside.search(title):
        return _Announcement("relands", title[found.end() :] if found["of"] else title[: found.start()])
    return None


def _in_title(announced: _Announcement, repo: str) -> Iterator[Claim]:
    verb, rest = announced
    if quotation := _quotation(rest):
        numbered = WORDING.numbered.search(quotation)
        yield Claim(verb, number=int(numbered["number"]) if numbered else None, title=quotation)
    elif found := WORDING.named_commit.match(rest):
        yield Claim(verb, commit=found["commit"], diff=found["diff"], title=rest[found.end() :] or None)
    elif found := WORDING.references.match(rest):
        yield from _numbers(verb, found[0], repo)
    elif found := WORDING.numbered.search(rest):
        yield Claim(verb, number=int(found["number"]), title=rest[: found.start()], loose=True)
    elif verb == "reverts":  # a re-land that only repeats a title restores nothing
        yield Claim(verb, title=rest)


def _after_target(rest: str) -> str:
    """What a title goes on to say after the quotation or the numbers that it starts with, up to a reason."""
    target = WORDING.quotation.match(rest) or WORDING.references.match(rest)
    return WORDING.reason.split(rest[target.end() :])[0] if target else ""


def _in_body(verb: Verb, body: str, repo: str) -> Iterator[Claim]:
    for found in WORDING.reverts_commit.finditer(body):
        yield Claim(verb, commit=found["commit"])
    for diff in WORDING.original_diff.findall(body):
        yield Claim(verb, diff=diff)
    for found in (WORDING.reverts_pulls if verb == "reverts" else WORDING.relands_pulls).finditer(body):
        yield from _numbers(verb, found["references"], repo)


def _backports(title: str, body: str, repo: str) -> Iterator[Claim]:
    for found in WORDING.picked_commit.finditer(body):
        yield Claim("backports", commit=found["commit"] or found["upstream"])
    outside = _unquoted(title)
    for found in (*WORDING.picked_pulls.finditer(outside), *WORDING.picks_pulls.finditer(body)):
        yield from _numbers("backports", found["references"], repo)
    if announced := WORDING.backport_title.match(outside):
        yield from _sources(WORDING.destination.sub("", outside[announced.end() :]), repo)
    elif suffix := WORDING.numbered.search(title):
        yield Claim("backports", number=int(suffix["number"]), title=title[: suffix.start()], loose=True)


def _sources(rest: str, repo: str) -> Iterator[Claim]:
    """What a backport's title names, after the word that announces it."""
    if found := WORDING.bare_number.search(rest):
        # With no "#", it could as well be the number of a GitLab merge request.
        yield Claim(
            "backports", number=int(found["number"]), title=rest[: found.start()].strip("` "), loose=True
        )
    elif sources := WORDING.source.findall(rest):
        for source in sources:
            yield from _numbers("backports", source, repo)
    else:
        yield Claim("backports", title=rest)


def _numbers(verb: Verb, references: str, repo: str) -> Iterator[Claim]:
    name = repo.partition("/")[2].lower()
    for other, number in _REFERENCE.findall(references):
        if not other or other.partition("/")[2].lower() == name:
            yield Claim(verb, number=int(number))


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
    return WORDING.quotation.sub("", title)
