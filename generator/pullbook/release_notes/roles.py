"""Sphinx's roles as Markdown. reStructuredText writes one as :pr:`7`, and MyST as {pr}`7`."""

import re
from typing import NamedTuple
from urllib.parse import quote, urljoin

from pullbook.github import issue_url, web_url
from pullbook.github.references import NUMBER, REPO

_PULL = re.compile(r"(?:gh-?)?(?:pr|pull|pull-?request)")
_ISSUE = re.compile(r"gh|github|(?:gh-?)?issue")
_PREFIXES = {"pep": "PEP ", "rfc": "RFC ", "cve": "CVE-", "ghsa": "GHSA-", "user": "@", "ghuser": "@"}
_PROSE = ("abbr", "doc", "emphasis", "guilabel", "ref", "strong", "sub", "sup", "term")
_TITLED = re.compile(r"(.+?)\s*<([^<>]+)>")  # the pool <httpx.Pool>
_NUMBERED = re.compile(rf"(?:({REPO})#|#)?({NUMBER})")
# What would be read as markup: a tag, emphasis, or a link
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])(?!https?:)|[*`]|(?<!\w)_+(?=\w*_\b)|\](?=\()")


class NotesPlace(NamedTuple):
    """Where some notes are, which is what their references are relative to."""

    host: str
    repo: str
    ref: str = "HEAD"
    path: str = ""

    @property
    def url(self) -> str:
        """The address of the file."""
        return f"https://{self.host}/{self.repo}/blob/{quote(self.ref)}/{quote(self.path)}"

    def address(self, target: str) -> str:
        """A link's target as an address that holds anywhere, and that Markdown reads whole."""
        is_from_top = target.startswith("/") and not target.startswith("//")
        try:
            joined = (
                urljoin(self._replace(path="").url, target[1:]) if is_from_top else urljoin(self.url, target)
            )
        except ValueError:
            return self.url
        return re.sub(r"[\s()<>\\]", lambda found: quote(found[0]), joined)


def escaped(text: str) -> str:
    """Plain text as Markdown, with as few escapes as that takes."""
    return _MARKUP.sub(backslashed, text)


def backslashed(found: re.Match[str]) -> str:
    """Each character of a match, escaped."""
    return "".join(f"\\{character}" for character in found[0])


def code(text: str) -> str:
    """A span of code."""
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def role_text(role: str, text: str, place: NotesPlace) -> str:
    """What a role shows. One that is not known is taken to name some code."""
    role, text = role.lower().rpartition(":")[2], " ".join(text.split())
    label, target = titled.groups() if (titled := _TITLED.fullmatch(text)) else (None, text)
    if _PULL.fullmatch(role) or _ISSUE.fullmatch(role):
        return ", ".join(_numbered(role, each.strip(), label, place) for each in target.split(","))
    if role in _PREFIXES:
        return escaped(label or _PREFIXES[role] + target.removeprefix(_PREFIXES[role]))
    if role in _PROSE:
        return escaped(label or target)
    if target.isdigit() and role:  # a ticket of some other tracker
        return f"{role} {target}"
    return code(
        label or (target.rpartition(".")[2].lstrip("~") if target[:1] == "~" else target.lstrip(".!"))
    )


def _numbered(role: str, target: str, label: str | None, place: NotesPlace) -> str:
    if not (found := _NUMBERED.fullmatch(target)):
        return escaped(label or target)
    repo, number = found[1] or place.repo, int(found[2])
    url = web_url(place.host, repo, number) if _PULL.fullmatch(role) else issue_url(place.host, repo, number)
    name = label or f"{found[1] or ''}#{number}"
    return f"[{escaped(name)}]({url})"
