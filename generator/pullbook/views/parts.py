"""What every view is made of. A plain string is text, and is escaped wherever it is written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

# `code`, or ``code with a ` in it``
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,500}?)(?<!`)\1(?!`)")

DOT = " · "

Role = Literal["plain", "state", "kind", "component", "release", "mine"]
Query = tuple[tuple[str, str], ...]


class Code(NamedTuple):
    """Text that is shown as code."""

    text: str


class PageLink(NamedTuple):
    """A link to a generated file."""

    label: "Inline"
    path: str  # of a generated file, relative to the output folder
    query: Query = ()
    role: Role = "plain"
    fragment: str = ""  # a place on the page, as in `#list-fixes`


class WebLink(NamedTuple):
    """A link that leaves the site."""

    label: "Inline"
    url: str


class Joined(NamedTuple):
    """Several parts in a row."""

    separator: str  # Pullbook's own, and so written as it is
    parts: tuple["Inline", ...]


Inline = str | Code | PageLink | WebLink | Joined


class Row(NamedTuple):
    """One item of a list."""

    title: Inline
    details: Inline
    summary: Inline | None = None


class DraftRow(NamedTuple):
    """An entry's row, rendered once for all the lists that have it."""

    draft: str
    size: int  # its bytes in Markdown, by which long lists are cut into pages
    release: str  # the part of the draft that names its release

    def without_release(self) -> "DraftRow":
        """Return the row as that release's own page shows it."""
        return DraftRow(self.draft.replace(self.release, "", 1), self.size, "")


@dataclass(frozen=True, slots=True, kw_only=True)
class PageView:
    """A page is made from its view alone, so a view holds values and never the catalog."""

    template: str
    path: str  # relative to the output folder
    title: str
    date: str | None  # of the newest thing on it

    @property
    def meta(self) -> dict[str, object]:
        """The page's front matter."""
        return {"title": self.title, "hide": ["toc"]}


def joined(separator: str, *parts: Inline | None) -> Inline:
    """Join the parts that are not empty."""
    kept = tuple(filter(None, parts))
    return Joined(separator, kept) if len(kept) > 1 else kept[0] if kept else ""


def dotted(*parts: Inline | None) -> Inline:
    """Join the parts that are not empty, with a dot between them."""
    return joined(DOT, *parts)


def linked(label: Inline, url: str | None) -> Inline:
    """Link a label to an address, if one is known."""
    return WebLink(label, url) if url else label


def as_text(part: Inline) -> str:
    """Return a part's words alone."""
    match part:
        case str():
            return part
        case Joined():
            return part.separator.join(map(as_text, part.parts))
        case Code():
            return part.text
    return as_text(part.label)


def without(part: Inline, is_unwanted: Callable[[Inline], bool]) -> Inline:
    """Return a part with some of the parts inside it left out."""
    if isinstance(part, Joined):
        return joined(part.separator, *(without(inner, is_unwanted) for inner in part.parts))
    return "" if is_unwanted(part) else part


def with_code(text: str) -> Inline:
    """Return a title or a summary as typed, except that backticks become code."""
    if "`" not in text:
        return text
    parts = _CODE_SPAN.split(text)
    del parts[1::3]  # the backticks
    return joined("", *(Code(part) if place % 2 else part for place, part in enumerate(parts)))


def without_backticks(text: str) -> str:
    """Return a title as plain text."""
    return _CODE_SPAN.sub(r"\2", text) if "`" in text else text
