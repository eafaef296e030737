"""Atom feeds. An item's id names the pull request and the event, so it survives any regrouping."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pullbook.model import Entry
from pullbook.render import addresses, wording
from pullbook.render.outline import Outline
from pullbook.settings import Workspace
from pullbook.text.slugs import fingerprint

MOST_ITEMS = 100


class Item(NamedTuple):
    at: str
    event: str  # the end of its id; empty for a landing
    headline: str
    entry: Entry


def feeds(
    outline: Outline, workspace: Workspace, summary_of: Callable[[Entry], str | None]
) -> Iterator[tuple[str, bytes]]:
    def feed(path: str, title: str, items: Iterable[Item]) -> tuple[str, bytes]:
        latest = list(islice(items, MOST_ITEMS))
        updated = latest[0].at if latest else outline.newest_time
        return path, _Feed(path, workspace, summary_of).write(title, updated, latest)

    name = workspace.site_name
    yield feed(addresses.FEED, name, _landings(outline.entries))
    fates = (item for entry in outline.followed for item in _fate(entry, outline))
    newest = heapq.nlargest(MOST_ITEMS, fates, key=lambda item: (item.at, item.entry.key, item.event))
    yield feed(addresses.FOLLOWED_FEED, f"{name}: pull requests you follow", newest)
    for project, entries in outline.by_project.items():
        yield feed(
            addresses.project_file(project, addresses.FEED), f"{name}: {project.name}", _landings(entries)
        )


def _landings(entries: Iterable[Entry]) -> Iterator[Item]:
    """Atom demands a time, so an entry that has none is left out."""
    for entry in entries:
        if entry.status == "merged" and entry.facts.date:
            yield Item(entry.facts.date, "", wording.title(entry.facts), entry)


def _fate(entry: Entry, outline: Outline) -> Iterator[Item]:
    title = wording.title(entry.facts)
    if entry.facts.state == "merged" and entry.facts.date:
        yield Item(entry.facts.date, ":landed", f"Landed: {title}", entry)
    for event in entry.events:
        if event.what in ("reverted", "restored"):
            headline = f"{event.what.capitalize()} in {event.where}: {title}"
            yield Item(event.at, f":{event.what}:{event.commit}", headline, entry)
    repository = outline.catalog.repository_of(entry)
    for release in repository.releases if repository else ():
        if release.tag == entry.first_release:
            yield Item(
                release.date, f":released:{quote(release.tag)}", f"Released in {release.tag}: {title}", entry
            )


class _Feed:
    def __init__(self, path: str, workspace: Workspace, summary_of: Callable[[Entry], str | None]) -> None:
        self._path, self._workspace, self._summary_of = path, workspace, summary_of
        # Without a site_url, links are relative to the feed, which readers resolve.
        site = workspace.site_url
        self._base = f"{site}{workspace.settings.output}/" if site else "../" * path.count("/")

    def write(self, title: str, updated: str | None, items: list[Item]) -> bytes:
        feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
        address = f"{self._workspace.site_url or ''}{self._workspace.settings.output}/{self._path}"
        _add(feed, id=f"urn:pullbook:feed:{fingerprint(address)}", title=title)
        if updated:  # a site with nothing dated has no true time to give
            _add(feed, updated=_timestamp(updated))
        _add(SubElement(feed, "author"), name=self._workspace.site_name)
        SubElement(feed, "link", rel="self", href=self._base + self._path)
        SubElement(feed, "link", href=self._url(self._path.rpartition("/")[0] + "/index.md") or "./")
        for item in items:
            self._add_item(SubElement(feed, "entry"), item)
        indent(feed)
        data: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
        return data + b"\n"

    def _add_item(self, element: Element, item: Item) -> None:
        entry, facts = item.entry, item.entry.facts
        _add(element, id=_entry_id(entry) + item.event, title=item.headline, updated=_timestamp(item.at))
        SubElement(element, "link", href=self._url(addresses.entry_page(entry)))
        if author := facts.byline:
            _add(SubElement(element, "author"), name=author)
        SubElement(element, "category", term=entry.verdict.kind)
        about = f"{wording.kind_label(entry)} in {entry.project.name}, {wording.reference(facts)}."
        _add(element, summary=" ".join(filter(None, (about, self._summary_of(entry)))))

    def _url(self, page: str) -> str:
        return self._base + addresses.site_url(page.lstrip("/"), self._workspace.directory_urls)


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = text


def _entry_id(entry: Entry) -> str:
    host, repo, number, mark = entry.key
    if not repo:
        return f"urn:pullbook:{host}:{number}:{fingerprint(mark)}"
    return f"urn:pullbook:{host}/{repo}:{number or mark}"


def _timestamp(time: str) -> str:
    return time if "T" in time else f"{time}T00:00:00Z"
