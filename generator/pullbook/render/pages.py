"""A view as Markdown. Whatever a template prints is escaped, unless it is `Markdown` already."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import jinja2

from pullbook.github.references import ISSUE
from pullbook.model import Entry, Key
from pullbook.render.description import MENTION, describe, note_block, plain_text
from pullbook.render.escape import Markdown, code, escape, front_matter
from pullbook.views import wording
from pullbook.views.addresses import query_string
from pullbook.views.entry import EntryView
from pullbook.views.parts import Code, Joined, PageLink, PageView, Row, WebLink

_BLANK_LINES = re.compile(r"\n\n\n+")
# The sanitiser writes every link's tag this way.
_LINK_TAG = re.compile(r'<a href="([^"]+)">')
# A link made from `#7` or `octo/app#7`. An address that a note spells out leads where it says.
_SHORTHAND = re.compile(rf'<a href="[^"]*{ISSUE}\d+">(?:[\w./-]*#|GH-)\d+</a>')


class ProseLink(NamedTuple):
    """The tag that opens a link in prose, and which the site points at a page of its own."""

    tag: str
    target: Key | str  # a pull request that may be an entry, or a page's path as a note gives it


Html = tuple[str | ProseLink, ...]  # one block of sanitised HTML


class Prose(NamedTuple):
    """An entry's note and description, which are slow to render, and so are kept from build to build."""

    note: Html = ()
    description: Html = ()
    boilerplate: Html = ()
    summary: str | None = None
    mentions: tuple[Key, ...] = ()

    @property
    def text(self) -> str:
        """The words that search finds."""
        return plain_text(" ".join(map(MarkdownWriter().html, (self.note, self.description))))


class GeneratedPage(NamedTuple):
    """A Markdown page on disk, with all that publishing it takes."""

    view: PageView
    version: bytes  # the view's digest
    entry: Entry | None = None
    prose: Prose = Prose()
    mentioned: Mapping[Key, str] = {}  # the pages of the other entries that its prose links to

    @property
    def title(self) -> str:
        """The page's title, as it was typed."""
        return self.view.title

    @property
    def date(self) -> str | None:
        """The time of the newest thing on the page."""
        return self.view.date

    @property
    def summary(self) -> str | None:
        """The sentence of an entry's description that lists show."""
        return self.prose.summary


class MarkdownWriter:
    """Writes for a page that is `up` from the output folder. The site's HTML overrides some methods."""

    def __init__(self, up: str = "../") -> None:
        self._up = up

    def fill(self, template: str, view: object, prose: Prose | None = None) -> str:
        """Render a template."""
        text = _environment().get_template(template).render(view=view, prose=prose, write=self)
        return _BLANK_LINES.sub("\n\n", text).strip()

    def inline(self, part: object) -> str:
        """Write a value that a template prints."""
        match part:
            case str():
                return part if isinstance(part, Markdown) else escape(part)
            case Joined():
                return part.separator.join(map(self.inline, part.parts))
            case PageLink():
                return self.page_link(part)
            case WebLink():
                return f"[{self.inline(part.label)}]({part.url})"
            case Code():
                return code(part.text)
            case Row():
                return self.fill("row.md", part)
        return escape(str(part))

    def page_link(self, link: PageLink) -> str:
        """Write a link to a generated file. It is Markdown, since MkDocs rewrites no other kind."""
        return f"[{self.inline(link.label)}]({self._up}{link.path}{query_string(link.query)}{link.fragment})"

    def prose_link(self, link: ProseLink) -> str:
        """Write the tag that opens a link in prose."""
        return link.tag

    def html(self, block: Html) -> Markdown:
        """Write a note or a description."""
        return Markdown("".join(p if isinstance(p, str) else self.prose_link(p) for p in block))

    def start(self, name: str, label: str = "") -> Markdown:
        """Open a part of the page, with a comment: Python-Markdown reads no Markdown inside a <div>."""
        return Markdown(f"<!-- pb:{name} -->" + (label and f"\n\n**{escape(label)}**"))

    def end(self, name: str) -> Markdown:
        """Close a part of the page."""
        return Markdown(f"<!-- /pb:{name} -->")


def render_page(view: PageView, prose: Prose | None = None) -> bytes:
    """Return a page's Markdown file."""
    body = MarkdownWriter("../" * view.path.count("/")).fill(view.template, view, prose)
    return f"{front_matter(view.meta)}\n\n{body}\n".encode()


def render_entry(view: EntryView) -> tuple[bytes, tuple[Prose, Row]]:
    """Return an entry's Markdown file, with its prose and its row."""
    prose = _prose(view.entry, view.recurring)
    row = view.row(prose.summary)
    return render_page(view, prose), (prose, row._replace(size=len(MarkdownWriter().inline(row).encode())))


def _prose(entry: Entry, recurring: tuple[str, ...]) -> Prose:
    described = describe(entry.facts, recurring)
    note = tuple(_pieces(note_block(entry.note, entry.facts), is_note=True))
    own, rest = tuple(_pieces(described.prose)), tuple(_pieces(described.boilerplate))
    targets = (piece.target for piece in (*note, *own, *rest) if isinstance(piece, ProseLink))
    return Prose(note, own, rest, described.summary, tuple(t for t in targets if isinstance(t, Key)))


def _pieces(markup: str | None, is_note: bool = False) -> Iterator[str | ProseLink]:
    if not markup:
        return
    done = 0
    for tag in _LINK_TAG.finditer(markup):
        target: Key | str = tag[1]
        if (found := MENTION.match(tag[0])) and (not is_note or _SHORTHAND.match(markup, tag.start())):
            target = Key.of(found[1], found[2], int(found[3]))
        elif tag[1].lower().startswith(("http://", "https://", "mailto:", "#")):
            continue
        yield from (markup[done : tag.start()], ProseLink(tag[0], target))
        done = tag.end()
    yield markup[done:]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pullbook.render"),
        finalize=jinja2.pass_context(lambda context, value: context.parent["write"].inline(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(day=wording.day, counted=wording.count)
    environment.globals = {"PageLink": PageLink, "markdown": Markdown}  # Jinja copies its own for every row
    return environment
