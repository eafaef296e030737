"""A draft is a filled template, from which both the Markdown file and the site's HTML are written.

It is Markdown, with a slot wherever the two differ: at a link to a generated page, at a link in prose, and
at the edges of a part of the page. Slots stand between NULs, which no escaped or sanitised text holds.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pullbook.model import Key
from pullbook.render.escape import Markdown, code, escape
from pullbook.views.addresses import query_string
from pullbook.views.parts import Code, DraftRow, Joined, PageLink, WebLink

_EDGE = "\0"
_SEARCHED = f"{_EDGE}searched\t{_EDGE}"
_REMEMBERED = 8192  # dates, names, labels and links recur from page to page


def inline(part: object) -> str:
    """Draft a value that a template prints. Text is escaped, unless it is `Markdown` already."""
    return _DRAFTERS[type(part)](part)


def start(name: str, label: str = "") -> Markdown:
    """Open a part of the page."""
    return Markdown(_slot("start", name, escape(label)))


def end(name: str) -> Markdown:
    """Close a part of the page."""
    return Markdown(_slot("end", name))


def mention(key: Key, tag: str) -> str:
    """Draft the tag of a link to a pull request, which the site points at its entry if there is one."""
    return _slot("mention", key.host, key.repo, str(key.number), tag)


def citation(path: str, tag: str) -> str:
    """Draft the tag of a link to a pull request whose entry is known to be at `path`."""
    return _slot("citation", path, tag)


def note_link(tag: str) -> str:
    """Draft the tag of a note's link to a page, by that page's Markdown path."""
    return _slot("note_link", tag)


def searched(markup: str) -> str:
    """Mark prose as text that search finds."""
    return f"{_SEARCHED}{markup}{_SEARCHED}"


def searched_markup(draft: str) -> str:
    """Return the HTML that `searched` marked."""
    return MarkdownWriter().write(" ".join(draft.split(_SEARCHED)[1::2]))


class MarkdownWriter:
    """Writes drafts for a page that is `up` from the output folder. Each kind of slot has a method."""

    def __init__(self, up: str = "../") -> None:
        self._up = up

    def write(self, draft: str) -> str:
        """Fill in the slots."""
        parts = draft.split(_EDGE)
        parts[1::2] = [getattr(self, kind)(*fields) for kind, fields in map(_taken_apart, parts[1::2])]
        return "".join(parts)

    def link(self, path: str, suffix: str, role: str, value: str, label: str) -> str:
        """Write a link to a generated file. It is Markdown, since MkDocs rewrites no other kind."""
        return f"[{label}]({self._up}{path}{suffix})"

    def mention(self, host: str, repo: str, number: str, tag: str) -> str:
        """Leave a mention leading to its host."""
        return tag

    def citation(self, path: str, tag: str) -> str:
        """Leave a citation leading to its host."""
        return tag

    def note_link(self, tag: str) -> str:
        """Leave a note's link as it was written."""
        return tag

    def start(self, name: str, label: str) -> str:
        """Open a part with a comment: Python-Markdown reads no Markdown inside a <div>."""
        return f"<!-- pb:{name} -->" + (label and f"\n\n**{label}**")

    def end(self, name: str) -> str:
        """Close a part."""
        return f"<!-- /pb:{name} -->"

    def searched(self, nothing: str) -> str:
        """Write nothing for the edge of what search finds."""
        return nothing


# Only a slot's last field may hold outside text, and so a tab.
_LAST_FIELD = {"link": 4, "mention": 3, "citation": 1, "note_link": 0, "start": 1, "end": 0, "searched": 0}


@lru_cache(maxsize=_REMEMBERED)
def _taken_apart(slot: str) -> tuple[str, list[str]]:
    kind, _, fields = slot.partition("\t")
    return kind, fields.split("\t", _LAST_FIELD[kind])


def _slot(*fields: str) -> str:
    return _EDGE + "\t".join(fields) + _EDGE


@lru_cache(maxsize=_REMEMBERED)
def _page_link(link: PageLink) -> str:
    value = link.query[0][1] if link.role in ("state", "kind") else ""
    suffix = query_string(link.query) + link.fragment
    return _slot("link", link.path, suffix, link.role, value, inline(link.label))


def _other(value: object) -> str:
    return escape(str(value))


_DRAFTERS: dict[type, Callable[[Any], str]] = defaultdict(lambda: _other)
_DRAFTERS |= {
    str: lru_cache(maxsize=_REMEMBERED)(escape),
    Markdown: str,
    Joined: lambda part: part.separator.join([_DRAFTERS[type(each)](each) for each in part.parts]),
    PageLink: _page_link,
    WebLink: lambda link: f"[{inline(link.label)}]({link.url})",
    Code: lambda part: code(part.text),
    DraftRow: lambda row: row.draft,
}
