"""What each Atom feed holds."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from pullbook.model import Entry
from pullbook.views import wording
from pullbook.views.addresses import FEED, FOLLOWED_FEED, MINE_FEED, WATCHED_FEED, project_file
from pullbook.views.outline import Outline
from pullbook.views.parts import as_text
from pullbook.views.your_upgrade import touched

MOST_ITEMS = 100


class FeedItem(NamedTuple):
    """One event of an entry, as a feed tells it."""

    at: str
    event: str  # the end of its id; empty for a landing
    headline: str
    entry: Entry
    remark: str = ""  # why it is in this feed


class FeedView(NamedTuple):
    """A feed and its items."""

    path: str
    title: str
    updated: str | None
    items: tuple[FeedItem, ...]


def feed_views(outline: Outline, site_name: str) -> Iterator[FeedView]:
    """Yield the site's feed, those that the user's settings and seeds ask for, and each project's."""

    def feed(path: str, title: str, items: Iterable[FeedItem]) -> FeedView:
        latest = tuple(islice(items, MOST_ITEMS))
        return FeedView(path, title, latest[0].at if latest else outline.newest_time, latest)

    yield feed(FEED, site_name, _landings(outline.entries))
    events = (item for entry in outline.followed for item in _events(entry, outline))
    newest = heapq.nlargest(MOST_ITEMS, events, key=lambda item: (item.at, item.entry.key, item.event))
    yield feed(FOLLOWED_FEED, f"{site_name}: pull requests you follow", newest)
    if outline.catalog.watched:
        watched = _landings(filter(outline.is_watched, outline.entries))
        yield feed(WATCHED_FEED, f"{site_name}: your watched paths", watched)
    if outline.catalog.own_code.traced:
        mine = _landings(filter(outline.is_mine, outline.entries))
        touches_of = outline.catalog.own_code.touches_of
        mine = (item._replace(remark=as_text(touched(touches_of(item.entry.key)))) for item in mine)
        yield feed(MINE_FEED, f"{site_name}: changes to the code that you use", mine)
    for project, entries in outline.by_project.items():
        yield feed(project_file(project, FEED), f"{site_name}: {project.name}", _landings(entries))


def _landings(entries: Iterable[Entry]) -> Iterator[FeedItem]:
    """Atom demands a time, so a landing whose time no source shows is left out."""
    for entry in entries:
        if entry.is_change and (landed := entry.facts.landed_at):
            yield FeedItem(landed, "", wording.title(entry.facts), entry)


def _events(entry: Entry, outline: Outline) -> Iterator[FeedItem]:
    title = wording.title(entry.facts)
    if landed := entry.facts.landed_at:
        yield FeedItem(landed, ":landed", f"Landed: {title}", entry)
    for event in entry.events:
        if event.what in ("reverted", "restored"):
            headline = f"{event.what.capitalize()} in {event.where}: {title}"
            yield FeedItem(event.at, f":{event.what}:{event.commit}", headline, entry)
    repository = outline.catalog.repository_of(entry)
    for release in repository.releases if repository else ():
        if (tag := release.tag) == entry.first_release:
            yield FeedItem(release.date, f":released:{quote(tag)}", f"Released in {tag}: {title}", entry)
