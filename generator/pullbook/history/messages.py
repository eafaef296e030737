"""What a commit's message says about the pull request that it came from."""

import re
from functools import lru_cache
from typing import NamedTuple

from pullbook.github import bare_name
from pullbook.github.references import NUMBER, PULL
from pullbook.text import clean_line, clean_text
from pullbook.text.contacts import without_addresses

# Add a cache (#7), or (GH-7)
_SQUASHED = re.compile(rf"\((?:#|GH-)({NUMBER})\)\.?$")
# Merge pull request #7 from octo/cache; bors writes "Auto merge of #7 - octo:cache, r=ada"
_MERGED = re.compile(
    rf"(?:Merge pull request|Merge PR|Auto merge of|Rollup merge of) #(?P<number>{NUMBER})\b(?! in )"
    r"(?: (?:from|-) (?P<owner>[\w.-]+)(?:[/:](?P<head>[^\s,]+))?)?"
)
# Pull Request resolved: https://github.com/octo/app/pull/7
_TRAILER = re.compile(
    r"^(?:Summary: *)?(?P<label>Pull[ -]Request(?: resolved)?:|PR-URL:|Closes) +"
    rf"https?://[^/\s]+/[^/\s]+/(?P<name>[^/\s]+){PULL}(?P<number>{NUMBER})/? *$",
    re.MULTILINE | re.IGNORECASE,
)
# What merge scripts add: "Closes #7 from octo/cache.", "PR Close #7", "Merging this change closes #7"
_SCRIPTED = re.compile(
    rf"^(?:Closes #(?=\d+ from [\w.-]+/)|PR Close #|Merging this change closes #)({NUMBER})\b", re.MULTILINE
)
# 1234+ada@users.noreply.github.com
_NOREPLY = re.compile(r"(?:\d+\+)?([A-Za-z0-9][\w-]*(?:\[bot\])?)@users\.noreply\.(.+)")


class Message(NamedTuple):
    subject: str
    title: str  # without the number; for a merge, from the body
    body: str
    number: int | None = None
    stated: bool = False  # the number cannot be a mere mention, as a "(#7)" can
    is_request: bool = False  # the merge of a pull request, or of a GitLab merge request
    head_owner: str | None = None
    head: str | None = None
    quoted: tuple[int, ...] = ()  # other pull requests whose trailers it carries


def may_have_number(text: str) -> bool:
    """A cheap test, for the many commits inside merges."""
    return "#" in text or "GH-" in text or PULL in text


def parse_message(text: str, repo: str) -> Message:
    subject, body = _split(clean_text(text))
    if merged := _MERGED.match(subject):
        title, body = _split(body)
        number = int(merged["number"])
        return Message(subject, title or subject, body, number, True, True, merged["owner"], merged["head"])
    if subject.startswith("Merge branch") and "See merge request " in body:
        title, rest = _split(body)
        if title.startswith("See merge request "):
            title, rest = subject, body
        return Message(subject, title, rest, is_request=True)
    squashed = _SQUASHED.search(subject, max(len(subject) - 16, 0))
    suffix = int(squashed[1]) if squashed else 0
    own, foreign = _trailers(body, repo)
    if suffix in foreign and suffix not in own:  # exported from another repository
        suffix = 0
    # A cherry-pick carries the trailer of its original, which is the older of the two.
    number = suffix if suffix in own or not own else max(suffix, own[-1])
    title = subject[: squashed.start()].rstrip() if squashed and number == suffix != 0 else subject
    quoted = tuple(other for other in own if other != number)
    return Message(subject, title or subject, body, number or None, number in own, quoted=quoted)


def public_line(text: str) -> str | None:
    return without_addresses(clean_line(text)).strip() or None


@lru_cache(maxsize=4096)
def login_of(email: str, host: str) -> str | None:
    """Only the host's own no-reply addresses show a login."""
    found = _NOREPLY.fullmatch(email)
    return found[1] if found and found[2].lower() == host else None


def _split(text: str) -> tuple[str, str]:
    """The subject is the first line, or the first paragraph if an editor wrapped it before its number."""
    text = text.strip()
    first, _, rest = text.partition("\n")
    if rest and rest[0] != "\n" and not _SQUASHED.search(first.rstrip()):
        paragraph, _, after = text.partition("\n\n")
        if paragraph.count("\n") <= 2 and _SQUASHED.search(paragraph):
            first, rest = paragraph, after
    return clean_line(first), rest.lstrip("\n")


def _trailers(body: str, repo: str) -> tuple[list[int], list[int]]:
    """The numbers that trailers give to this repository, under any owner it has had, and to others."""
    own: list[int] = []
    foreign: list[int] = []
    if PULL in body:
        name = bare_name(repo).lower()
        for found in _TRAILER.finditer(body):
            # People write "Closes" about what they supersede. Only Meta's importer means the commit's own.
            if found["label"].endswith(":") or "Differential Revision:" in body:
                (own if found["name"].lower() == name else foreign).append(int(found["number"]))
    if not own and ("lose #" in body or "loses #" in body):
        own = [int(number) for number in _SCRIPTED.findall(body)]
    return own, foreign
