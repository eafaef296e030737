"""What a commit's message says about the pull request that it came from."""

import re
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
# Merge #7 #8, as bors writes it, with "7: Add a cache r=bo a=ada" and its description for each
_BORS = re.compile(rf"Merge(?: #{NUMBER})+")
_BORS_ITEM = re.compile(rf"^({NUMBER}): (.+) r=\S+ a=(\S+)$", re.MULTILINE)
# The merges of hosts whose numbers are not GitHub's. Where there is no title, the body starts with it.
_ELSEWHERE = re.compile(
    r"Merge pull request '(?P<gitea>.+)' \([#!]\d+\) from \S+ into \S+$"
    r"|(?:Merged PR |Pull request #)\d+: (?P<title>.+)"  # Azure; Bitbucket Server
    r"|Merge pull request #\d+ in \S+ from |Merged in \S+ \(pull request #\d+\)$"  # Bitbucket
)
# What Gitea adds to "Add a cache (#7)"
_GITEA = re.compile(r"^Reviewed-on: https?://\S+/pulls/\d+$", re.MULTILINE)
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


class Message(NamedTuple):
    """A commit's message, taken apart."""

    subject: str
    title: str  # without the number; for a merge, from the body
    body: str
    number: int | None = None
    stated: bool = False  # the number cannot be a mere mention, as a "(#7)" can
    is_request: bool = False  # the merge of a pull request, here or on another host
    head_owner: str | None = None
    head: str | None = None
    quoted: tuple[int, ...] = ()  # other pull requests whose trailers it carries
    author: str | None = None  # a login, where the message gives one
    is_foreign: bool = False  # written on another host or in another repository, with that one's numbers

    @property
    def is_rolled_up(self) -> bool:
        """Whether a merge queue gathered this pull request into another one."""
        return self.subject.startswith("Rollup merge of #")


def may_have_number(text: str) -> bool:
    """Whether a message could hold a number. This spares the many commits inside merges the patterns."""
    return "#" in text or "GH-" in text or PULL in text


def parse_batch(text: str) -> list[Message]:
    """The pull requests that one of bors' merges names, in the order of its parents; otherwise none."""
    if not text.startswith("Merge #"):
        return []
    subject, body = _split(clean_text(text))
    numbers = subject.split(" #")[1:] if _BORS.fullmatch(subject) else []
    items = [item for item in _BORS_ITEM.finditer(body) if item[1] in numbers]
    ends = [*(item.start() for item in items[1:]), None]
    return [
        Message(subject, item[2], body[item.end() : end].strip(), int(item[1]), True, True, author=item[3])
        for item, end in zip(items, ends, strict=False)
    ]


def parse_message(text: str, repo: str) -> Message:
    """Find a commit's title and description, and the number of its pull request if it has one."""
    subject, body = _split(clean_text(text))
    if elsewhere := _from_elsewhere(subject, body):
        return elsewhere
    if merged := _MERGED.match(subject):
        title, body = _split(body)
        number = int(merged["number"])
        return Message(subject, title or subject, body, number, True, True, merged["owner"], merged["head"])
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
    """One line of a commit, without any e-mail address."""
    return without_addresses(clean_line(text)).strip() or None


def _from_elsewhere(subject: str, body: str) -> Message | None:
    """A merge or a squash that GitLab, Gitea, Bitbucket or Azure wrote."""
    found = _ELSEWHERE.match(subject)
    if found and (title := found["gitea"] or found["title"]):
        return Message(subject, title, body, is_request=True, is_foreign=True)
    if found or (subject.startswith("Merge branch") and "See merge request " in body):
        title, rest = _split(body)
        if not title or title.startswith(("See merge request ", "* commit '", "Approved-by:")):
            title, rest = subject, body
        return Message(subject, title, rest, is_request=True, is_foreign=True)
    if "/pulls/" in body and _GITEA.search(body):
        return Message(subject, _SQUASHED.sub("", subject).rstrip() or subject, body, is_foreign=True)
    return None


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
