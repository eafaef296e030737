"""A view as a draft, and as its Markdown file."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import jinja2

from pullbook.github.references import ISSUE, ISSUE_ADDRESS
from pullbook.model import Entry, Key
from pullbook.render import drafts
from pullbook.render.description import describe, note_block, release_notes_block
from pullbook.render.drafts import MarkdownWriter
from pullbook.render.escape import Markdown, front_matter
from pullbook.views import wording
from pullbook.views.entry import EntryView
from pullbook.views.parts import DOT, DraftRow, PageLink, PageView, Row
from pullbook.views.release_notes import NotesView

_BLANK_LINES = re.compile(r"\n\n\n+")
# The sanitiser writes every link's tag this way.
_LINK_TAG = re.compile(r'<a href="([^"]+)">')
# On disk, prose links to GitHub. The site sends these links to our own entry where there is one.
_MENTION = re.compile(rf'<a href="https://{ISSUE_ADDRESS}">')
# A link made from `#7` or `octo/app#7`. An address that a note spells out leads where it says.
_SHORTHAND = re.compile(rf'<a href="[^"]*{ISSUE}\d+">(?:[\w./-]*#|GH-)\d+</a>')


class RenderedEntry(NamedTuple):
    """What rendering an entry gives besides its file. It is kept from build to build."""

    title: str
    date: str | None
    draft: bytes
    summary: str | None
    mentions: tuple[Key, ...]  # the pull requests that its prose links to
    row: DraftRow


class GeneratedPage(NamedTuple):
    """A Markdown page on disk, with all that publishing it takes."""

    path: str
    version: bytes  # its view's digest
    title: str  # as it was typed
    date: str | None  # of the newest thing on it
    draft: bytes
    entry: Entry | None = None
    summary: str | None = None  # the sentence of an entry's description that lists show
    mentioned: Mapping[Key, str] = {}  # the pages of the other entries that its prose links to
    leads_to: str | None = None  # the page of a copy's original


def render_page(view: PageView, **prose: Markdown) -> tuple[bytes, bytes]:
    """Return a page's Markdown file, and its draft. Only an entry has `prose`, as sanitised HTML."""
    draft = _BLANK_LINES.sub("\n\n", _template(view.template).render(view=view, **prose)).strip()
    body = MarkdownWriter("../" * view.path.count("/")).write(draft)
    return f"{front_matter(view.meta)}\n\n{body}\n".encode(), draft.encode()


def render_entry(view: EntryView) -> tuple[bytes, RenderedEntry]:
    """Return an entry's Markdown file, and its draft with what lists need."""
    described, mentions = describe(view.entry.facts, view.recurring), list[Key]()
    note = _with_links(note_block(view.entry.note, view.entry.facts), mentions, is_note=True)
    own, rest = _with_links(described.prose, mentions), _with_links(described.boilerplate, mentions)
    file, draft = render_page(view, note=_searched(note), description=_searched(own), folded=Markdown(rest))
    row = _draft_row(view.row(described.summary))
    release = DOT + drafts.inline(view.release) if view.release else ""
    listed = DraftRow(row, len(MarkdownWriter().write(row).encode()), release)
    return file, RenderedEntry(view.title, view.date, draft, described.summary, tuple(mentions), listed)


def _searched(markup: str) -> Markdown:
    return Markdown(markup and drafts.searched(markup))


def _with_links(markup: str | None, mentions: list[Key], is_note: bool = False) -> str:
    """Put a slot in place of each link that the site may point at a page of its own."""

    def slot(tag: re.Match[str]) -> str:
        if (found := _MENTION.match(tag[0])) and (not is_note or _SHORTHAND.match(tag.string, tag.start())):
            mentions.append(Key.of(found[1], found[2], int(found[3])))
            return drafts.mention(mentions[-1], tag[0])
        is_outside = tag[1].lower().startswith(("http://", "https://", "mailto:", "#"))
        return tag[0] if is_outside else drafts.note_link(tag[0])

    return _LINK_TAG.sub(slot, markup or "")


def _release_notes(view: NotesView) -> Markdown:
    pages = dict(view.pages)

    def slot(tag: re.Match[str]) -> str:
        page = pages.get(Key.of(tag[1], tag[2], int(tag[3])))
        return drafts.citation(page, tag[0]) if page else tag[0]

    return Markdown(_MENTION.sub(slot, release_notes_block(view.notes, view.repository) or ""))


def _draft_row(row: Row) -> str:
    # A macro is called without the setting up that rendering a template takes.
    text: str = _template("row.md").module.row(row)  # type: ignore[attr-defined]
    return text.strip()


def _printed(value: object) -> str:
    return _draft_row(value) if type(value) is Row else drafts.inline(value)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pullbook.render"),
        finalize=_printed,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(day=wording.day, counted=wording.count, start=drafts.start, end=drafts.end)
    environment.filters.update(clipped=wording.clip, prose=_release_notes)
    environment.globals = {"PageLink": PageLink, "markdown": Markdown}
    return environment


@cache
def _template(name: str) -> jinja2.Template:
    template = _environment().get_template(name)
    template.globals = dict(template.globals)  # Jinja's own chain of them is slow to copy for each page
    return template
