"""Put the changelog into a site's navigation, without overruling its owner."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

TITLE = "Changelog"


def add_changelog(nav: Navigation, pages: Sequence[tuple[str, Page]], front: Page) -> Navigation:
    """Add `pages` to the navigation. The first is the front page, or the site's home when that shows it.

    A `nav` that lists only the front page gets a section there. One that lists none of these pages gets it
    added. One that lists more of them is laid out by hand, and is left alone.
    """
    overview = pages[0][1]
    listed = [
        page for page in _pages_in(nav.items) if page is front or any(page is ours for _, ours in pages)
    ]
    if any(page is not overview and page is not front for page in listed):
        return nav
    place = listed[-1] if listed else None
    section = Section(place.title if place and place.title else TITLE, [page for _, page in pages])
    if place:
        section.children[0] = place
        section.parent = place.parent
        siblings = place.parent.children if place.parent else nav.items
        siblings[next(n for n, item in enumerate(siblings) if item is place)] = section
    else:
        nav.items.insert(len(nav.items) if overview is front else 0, section)
    for (name, _), page in zip(pages, section.children, strict=True):
        page.title, page.parent = escape(name), section
    ordered = list(_pages_in(nav.items))
    for before, after in pairwise(ordered):
        before.next_page, after.previous_page = after, before
    return Navigation(nav.items, ordered)


def _pages_in(items: Sequence[StructureItem]) -> Iterator[Page]:
    for item in items:
        if isinstance(item, Page):
            yield item
        elif isinstance(item, Section):
            yield from _pages_in(item.children)
