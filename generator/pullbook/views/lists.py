"""Long lists: cut into pages, and grouped under headings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from pullbook.model import KINDS, Entry, Key, Kind
from pullbook.views import wording
from pullbook.views.addresses import nth_page
from pullbook.views.chart import Chart
from pullbook.views.interface import InterfaceView
from pullbook.views.outline import Outline, is_routine
from pullbook.views.parts import Inline, PageLink, PageView, Row, dotted

ROWS_A_PAGE = 100
BYTES_A_PAGE = 100_000  # of Markdown, which leaves room within 300 KB for the theme and for HTML's overhead

Grouping = Callable[[Entry], str | None]  # gives the heading that an entry goes under


class RowGroup(NamedTuple):
    heading: str | None
    rows: tuple[Row, ...]
    folded: tuple[Row, ...] = ()
    more: Inline | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ListView(PageView):
    template: str = "list.md"
    date: str | None = None
    place: Inline
    opening: tuple[Inline | None, ...] = ()  # paragraphs, of which an empty one is not shown
    chart: Chart | None = None
    interface: InterfaceView | None = None
    groups: tuple[RowGroup, ...] = ()
    pager: Inline | None = None
    closing: tuple[RowGroup, ...] = ()


def kind_order(entry: Entry) -> tuple[int, bool]:
    """Return a key that sorts entries as `kind_heading` groups them."""
    return KINDS.index(_listed_kind(entry)), entry.verdict.probable


def kind_heading(entry: Entry) -> str:
    """Return the heading that an entry has in a list by kind."""
    return wording.KIND_HEADINGS[_listed_kind(entry)]


def _listed_kind(entry: Entry) -> Kind:
    return "maintenance" if is_routine(entry) else entry.verdict.kind


class Lists(NamedTuple):
    """Makes lists out of the entries' rows."""

    outline: Outline
    rows: Mapping[Key, Row]

    def group(self, heading: str | None, entries: Sequence[Entry], more: Inline | None = None) -> RowGroup:
        """Put entries under one heading, with the routine changes folded away."""
        shown, folded = list[Row](), list[Row]()
        for entry in entries:
            (folded if entry.status == "merged" and is_routine(entry) else shown).append(self.rows[entry.key])
        return RowGroup(heading, tuple(shown), tuple(folded), more)

    def groups(self, entries: Sequence[Entry], heading: Grouping) -> tuple[RowGroup, ...]:
        """Put each run of entries under its heading."""
        return tuple(self.group(name, list(members)) for name, members in groupby(entries, heading))

    def pages(
        self,
        first: ListView,
        entries: Sequence[Entry],
        heading: Grouping,
        order: Callable[[Entry], tuple[int, bool]] | None = None,
    ) -> Iterator[ListView]:
        """Fill `first` with entries, and add pages for the rest. `order` sorts within each page."""
        batches: list[list[Entry]] = [[]]
        size = 0
        for entry in entries:
            if len(batches[-1]) == ROWS_A_PAGE or size > BYTES_A_PAGE:
                batches.append([])
                size = 0
            batches[-1].append(entry)
            size += self.rows[entry.key].size
        for number, batch in enumerate(batches, 1):
            yield replace(
                _nth(first, number, len(batches)),
                groups=self.groups(sorted(batch, key=order) if order else batch, heading),
                date=max(filter(None, (entry.facts.date for entry in batch)), default=None),
            )


def directory(first: ListView, items: Sequence[tuple[str, Row]]) -> Iterator[ListView]:
    """Fill `first`, and further pages, with a list of other pages. Each item is a heading and a row."""
    starts = range(0, len(items), ROWS_A_PAGE)
    for number, start in enumerate(starts, 1):
        runs = groupby(items[start : start + ROWS_A_PAGE], lambda item: item[0])
        groups = tuple(RowGroup(name, tuple(row for _, row in rows)) for name, rows in runs)
        yield replace(_nth(first, number, len(starts)), groups=groups)


def _nth(first: ListView, number: int, total: int) -> ListView:
    """Later pages have only the title and the place of the first."""

    def link(label: str, to: int) -> PageLink:
        return PageLink(label, nth_page(first.path, to))

    pager = dotted(
        link("First", 1) if number > 2 else None,
        link("← Previous", number - 1) if number > 1 else None,
        f"Page {number:,} of {total:,}" if total > 1 else None,
        link("Next →", number + 1) if number < total else None,
        link("Last", total) if number < total - 1 else None,
    )
    if number == 1:
        return replace(first, pager=pager)
    path, title = nth_page(first.path, number), f"{first.title}, page {number}"
    return ListView(path=path, title=title, date=first.date, place=first.place, pager=pager)
