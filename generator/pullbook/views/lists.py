"""Long lists: cut into pages, and grouped under headings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from pullbook.model import KINDS, Entry, Key, Kind
from pullbook.text.slugs import fingerprint, slugify
from pullbook.views import wording
from pullbook.views.addresses import nth_page
from pullbook.views.chart import Chart
from pullbook.views.entry import entry_view
from pullbook.views.interface import ChangeSection, InterfaceView
from pullbook.views.outline import Outline, is_routine
from pullbook.views.parts import DraftRow, Inline, PageLink, PageView, Row, joined
from pullbook.views.release_notes import NotesView
from pullbook.views.your_code import ReleaseCostView

ROWS_A_PAGE = 100
BYTES_A_PAGE = 100_000  # of Markdown, which leaves room within 250 KB for the theme and for HTML's overhead
MOST_COUNTS = 60  # in a list with more headings than this, each page counts only its own
PROBABLY_BREAKING = "Probably breaking"

Grouping = Callable[[Entry], str | None]  # gives the heading that an entry goes under


class RowGroup(NamedTuple):
    """The rows under one heading of a page."""

    heading: str | None
    rows: tuple[Row | DraftRow, ...]
    folded: tuple[Row | DraftRow, ...] = ()
    more: Inline | None = None
    is_continued: bool = False  # from the page before

    @property
    def anchor(self) -> str:
        """The id of its heading."""
        return anchor_of(self.heading or "")


class HeadingCount(NamedTuple):
    """How many rows one heading has, and where they start."""

    heading: str
    rows: int
    page: str

    def link(self, label: str | None = None) -> PageLink:
        """Link to the first of the rows."""
        words = label or f"{self.heading} ({self.rows:,})"
        return PageLink(words, self.page, fragment=f"#{anchor_of(self.heading)}")


@dataclass(frozen=True, slots=True, kw_only=True)
class ListView(PageView):
    """One page of a list, such as a release or a week."""

    template: str = "list.md"
    date: str | None = None
    place: Inline
    opening: tuple[Inline | None, ...] = ()  # paragraphs, of which an empty one is not shown
    caveat: str | None = None  # what was not read
    chart: Chart | None = None
    legend: tuple[PageLink, ...] = ()  # for each of the chart's kinds, the list of what it counts
    extent: str | None = None  # which part of a list in order of time this page holds
    counts: tuple[HeadingCount, ...] = ()
    notes: NotesView | None = None
    cost: ReleaseCostView | None = None
    interface: InterfaceView | None = None
    by_mention: tuple[
        tuple[str, str | None, ChangeSection], ...
    ] = ()  # the breaks of `interface`, if the notes leave some out
    groups: tuple[RowGroup, ...] = ()
    pager: Inline | None = None
    closing: tuple[RowGroup, ...] = ()


def anchor_of(heading: str) -> str:
    """Return a heading's id, which differs from the one that MkDocs gives, and from other headings'."""
    slug = slugify(heading)
    is_plain = slug == heading.lower().replace(",", "").replace(":", "").replace(" ", "-")
    return f"list-{slug}" if is_plain else f"list-{slug}-{fingerprint(heading)[:4]}"


def kind_order(entry: Entry) -> tuple[int, bool]:
    """Return a key that sorts entries as `kind_heading` groups them."""
    return KINDS.index(_listed_kind(entry)), entry.verdict.probable


def kind_heading(entry: Entry) -> str:
    """Return the heading that an entry has in a list by kind."""
    kind = _listed_kind(entry)
    return PROBABLY_BREAKING if kind == "breaking" and entry.verdict.probable else wording.KIND_HEADINGS[kind]


def _listed_kind(entry: Entry) -> Kind:
    return "maintenance" if is_routine(entry) else entry.verdict.kind


class Lists(NamedTuple):
    """Makes lists out of the entries' rows."""

    outline: Outline
    rows: Mapping[Key, DraftRow]
    summaries: Mapping[Key, str | None]
    changed: Mapping[Key, Row | DraftRow] = {}  # the rows that these lists word in their own way

    def row_to_change(self, entry: Entry) -> Row:
        """Return an entry's row in its parts."""
        return entry_view(entry, self.outline).row(self.summaries[entry.key])

    def group(self, heading: str | None, entries: Sequence[Entry], more: Inline | None = None) -> RowGroup:
        """Put entries under one heading, with the routine changes folded away."""
        shown, folded = list[Row | DraftRow](), list[Row | DraftRow]()
        for entry in entries:
            row = self.changed.get(entry.key) or self.rows[entry.key]
            (folded if entry.status == "merged" and is_routine(entry) else shown).append(row)
        return RowGroup(heading, tuple(shown), tuple(folded), more)

    def groups(self, entries: Sequence[Entry], heading: Grouping) -> tuple[RowGroup, ...]:
        """Put each run of entries under its heading."""
        return tuple(self.group(name, list(members)) for name, members in groupby(entries, heading))

    def pages(self, first: ListView, entries: Sequence[Entry], heading: Grouping) -> list[ListView]:
        """Fill `first`, and further pages, with entries. Each page leads to every heading of them all."""
        batches = self._batches(entries)
        pages = _paged(first, [_unfolded(self.groups(batch, heading)) for batch in batches])
        return [replace(page, date=_newest(batch)) for page, batch in zip(pages, batches, strict=True)]

    def pages_by_time(
        self,
        first: ListView,
        entries: Sequence[Entry],
        noun: str,
        heading: Grouping = lambda _: None,
        order: Callable[[Entry], tuple[int, bool]] = lambda _: (0, False),
    ) -> list[ListView]:
        """Fill pages with entries that are newest first. Each page is sorted by `order`, and stands alone."""
        pages, batches, done = [], self._batches(entries), 0
        for number, batch in enumerate(batches, 1):
            groups = _unfolded(self.groups(sorted(batch, key=order), heading))
            page = _nth(first, number, len(batches))
            counts = _counts([(page.path, groups)])
            extent = _extent(batch, done, len(entries), noun) if batch else None
            pages.append(replace(page, groups=groups, date=_newest(batch), extent=extent, counts=counts))
            done += len(batch)
        return pages

    def _batches(self, entries: Sequence[Entry]) -> list[list[Entry]]:
        batches: list[list[Entry]] = [[]]
        size = 0
        for entry in entries:
            if len(batches[-1]) == ROWS_A_PAGE or size > BYTES_A_PAGE:
                batches.append([])
                size = 0
            batches[-1].append(entry)
            size += self.rows[entry.key].size
        return batches


def directory(first: ListView, items: Sequence[tuple[str, Row]]) -> list[ListView]:
    """Fill `first`, and further pages, with a list of other pages. Each item is a heading and a row."""
    batches = (items[start : start + ROWS_A_PAGE] for start in range(0, len(items), ROWS_A_PAGE))
    runs = (groupby(batch, lambda item: item[0]) for batch in batches)
    return _paged(
        first, [tuple(RowGroup(name, tuple(r for _, r in rows)) for name, rows in run) for run in runs]
    )


def _paged(first: ListView, batches: Sequence[tuple[RowGroup, ...]]) -> list[ListView]:
    pages = [_nth(first, number, len(batches)) for number in range(1, len(batches) + 1)]
    counts = _counts([(page.path, groups) for page, groups in zip(pages, batches, strict=True)])
    by_heading = {count.heading: count for count in counts}

    def filled(page: ListView, groups: tuple[RowGroup, ...]) -> ListView:
        own = tuple(by_heading[group.heading or ""] for group in groups)
        marked = (g._replace(is_continued=c.page != page.path) for g, c in zip(groups, own, strict=True))
        return replace(page, counts=counts if len(counts) <= MOST_COUNTS else own, groups=tuple(marked))

    return list(map(filled, pages, batches))


def _unfolded(groups: tuple[RowGroup, ...]) -> tuple[RowGroup, ...]:
    """A fold makes room for rows that matter more, so a page that has none of those has no fold."""
    lesser = wording.KIND_HEADINGS["maintenance"].lower()
    if any(group.rows and not (group.heading or "").lower().endswith(lesser) for group in groups):
        return groups
    return tuple(group._replace(rows=group.rows + group.folded, folded=()) for group in groups)


def _counts(pages: Sequence[tuple[str, Sequence[RowGroup]]]) -> tuple[HeadingCount, ...]:
    counts: dict[str, HeadingCount] = {}
    for path, groups in pages:
        for group in groups:
            if group.heading:
                count = counts.get(group.heading, HeadingCount(group.heading, 0, path))
                counts[group.heading] = count._replace(rows=count.rows + len(group.rows) + len(group.folded))
    return tuple(counts.values())


def _newest(entries: Sequence[Entry]) -> str | None:
    return max(filter(None, (entry.facts.date for entry in entries)), default=None)


def _extent(batch: Sequence[Entry], done: int, total: int, noun: str) -> str:
    """Say which entries a page holds, as in "This page has the newest 100 of 230 changes, dated…"."""
    nouns = "entries" if noun == "entry" else f"{noun}s"
    if len(batch) == total:
        which = f"all {total:,} {nouns}" if total > 1 else f"the only {noun}"
    elif not done:
        which = f"the newest {len(batch):,} of {total:,} {nouns}"
    elif len(batch) > 1:
        which = f"{nouns} {done + 1:,} to {done + len(batch):,} of {total:,}"
    else:
        which = f"the oldest of {total:,} {nouns}"
    days = [day for entry in batch if (day := entry.facts.state_date)]
    dated = f", dated {wording.days(min(days), max(days))}" if len(days) == len(batch) else ""
    return f"This page has {which}{dated}."


def _nth(first: ListView, number: int, total: int) -> ListView:
    """Later pages have only the title and the place of the first."""
    pager = joined(" ", *_pager(first.path, number, total)) if total > 1 else None
    if number == 1:
        return replace(first, pager=pager)
    path, title = nth_page(first.path, number), f"{first.title}, page {number}"
    return ListView(path=path, title=title, date=first.date, place=first.place, pager=pager)


def _pager(first: str, number: int, total: int) -> Iterator[Inline]:
    """Yield the parts of "← Previous 1 … 5 Page 6 7 … 20 Next →"."""
    nearby = range(max(number - 1, 1), min(number + 1, total) + 1)  # any more would wrap on a phone
    if number > 1:
        yield PageLink("← Previous", nth_page(first, number - 1))
    last = 0
    for other in sorted({1, *nearby, total}):
        if other > last + 1:
            yield "…" if other > last + 2 else PageLink(f"{last + 1:,}", nth_page(first, last + 1))
        yield f"Page {other:,}" if other == number else PageLink(f"{other:,}", nth_page(first, other))
        last = other
    if number < total:
        yield PageLink("Next →", nth_page(first, number + 1))
