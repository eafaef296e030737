"""Write the catalog to the output folder as Markdown, feeds and data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pullbook.model import Entry, Key
from pullbook.output import Ledger, OwnedFolder, digest_bytes
from pullbook.progress import Progress
from pullbook.render import addresses, wording
from pullbook.render.badges import Badges
from pullbook.render.data import published_json
from pullbook.render.description import describe, mentions
from pullbook.render.entry_page import entry_markdown
from pullbook.render.entry_versions import entry_versions
from pullbook.render.escape import Markdown
from pullbook.render.feeds import feeds
from pullbook.render.front_page import front_page, side_pages
from pullbook.render.listing import Lists
from pullbook.render.outline import Outline
from pullbook.render.project_pages import project_pages
from pullbook.render.release_pages import release_pages
from pullbook.render.rows import row
from pullbook.render.templating import Page
from pullbook.render.week_pages import week_pages
from pullbook.settings import Workspace

_STATIC = Path(__file__).parent / "static"


class Leaf(NamedTuple):
    """A Markdown page on disk."""

    title: str
    date: str | None
    version: bytes  # changes whenever the page does
    entry: Entry | None = None
    summary: str | None = None
    mentions: tuple[tuple[str, str, int], ...] = ()  # the pull requests that its prose links to


@dataclass(frozen=True, slots=True)
class Book:
    """What is in the output folder. Paths are relative to it."""

    outline: Outline
    folder: OwnedFolder
    leaves: Mapping[str, Leaf]  # entries first, in the catalog's order
    removed: frozenset[str]


def write_book(outline: Outline, workspace: Workspace, progress: Progress) -> Book:
    folder = OwnedFolder(workspace.output)
    badges = Badges(outline)
    leaves, rows = _write_entries(badges, Ledger(workspace.cache / "markdown", folder, progress))

    def summary_of(entry: Entry) -> str | None:
        return leaves[addresses.entry_page(entry)].summary

    progress("Writing lists", 0, None)
    for pages in _overviews(Lists(badges, rows), front_page(outline, summary_of)):
        files = {page.path: page.text.encode() for page in pages}
        folder.write_all(files.items())
        leaves |= {page.path: Leaf(page.title, page.date, digest_bytes(files[page.path])) for page in pages}
    folder.write_all(
        [
            *feeds(outline, workspace, summary_of),
            (addresses.SCHEMA, (_STATIC / addresses.SCHEMA).read_bytes()),
        ]
    )
    _write_json(outline, folder)
    return Book(outline, folder, leaves, frozenset(folder.finish()))


def _write_entries(badges: Badges, ledger: Ledger) -> tuple[dict[str, Leaf], dict[Key, Markdown]]:
    def make(entry: Entry) -> tuple[bytes, tuple[str | None, str, tuple[tuple[str, str, int], ...]]]:
        description = describe(entry.facts)
        text = entry_markdown(entry, description, badges)
        return text.encode(), (
            description.summary,
            str(row(entry, description.summary, badges)),
            mentions(text),
        )

    entries = {addresses.entry_page(entry): entry for entry in badges.outline.entries}
    leaves, rows = {}, {}
    for path, (version, (summary, text, mentioned)) in ledger.write(
        "Writing entries", entries, entry_versions(badges), make
    ).items():
        entry = entries[path]
        leaves[path] = Leaf(wording.title(entry.facts), entry.facts.date, version, entry, summary, mentioned)
        rows[entry.key] = Markdown(text)
    return leaves, rows


def _overviews(lists: Lists, front: Page) -> Iterator[list[Page]]:
    yield [front, *side_pages(lists)]
    yield list(week_pages(lists))
    for project in lists.badges.outline.by_project:
        yield [*project_pages(project, lists), *release_pages(project, lists)]


def _write_json(outline: Outline, folder: OwnedFolder) -> None:
    files = {addresses.project_file(p, "entries.json"): entries for p, entries in outline.by_project.items()}
    folder.claim(files)
    for path, entries in files.items():
        folder.stream(path, published_json(entries))
