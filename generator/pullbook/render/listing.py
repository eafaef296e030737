"""Long lists: cut into pages, and grouped under headings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from pullbook.model import KINDS, Entry, Key, Kind
from pullbook.render import wording
from pullbook.render.addresses import nth_page
from pullbook.render.badges import Badges
from pullbook.render.escape import Markdown
from pullbook.render.outline import is_routine
from pullbook.render.templating import Page, dotted, page

Item = TypeVar("Item")
Rows = Mapping[Key, Markdown]

ROWS_A_PAGE = 100
BYTES_A_PAGE = 100_000  # of Markdown, which leaves room within 300 KB for the theme and for HTML's overhead


class Section(NamedTuple):
    heading: str | None
    rows: Sequence[Markdown]
    folded: Sequence[Markdown] = ()
    more: Markdown | None = None

    @property
    def fold_label(self) -> str:
        return wording.count(len(self.folded), "maintenance or bot change")


class _Sheet(NamedTuple):
    """What differs between the pages of one list."""

    sections: list[Section]
    date: str | None


def in_pages(items: Sequence[Item], row_of: Callable[[Item], str]) -> list[list[Item]]:
    pages: list[list[Item]] = [[]]
    size = 0
    for item in items:
        if len(pages[-1]) == ROWS_A_PAGE or size > BYTES_A_PAGE:
            pages.append([])
            size = 0
        pages[-1].append(item)
        size += len(row_of(item).encode())
    return pages


def pager(first: str, number: int, total: int, badges: Badges) -> Markdown | None:
    if total == 1:
        return None
    return dotted(
        badges.to("First", first) if number > 2 else None,
        badges.to("← Previous", nth_page(first, number - 1)) if number > 1 else None,
        f"Page {number:,} of {total:,}",
        badges.to("Next →", nth_page(first, number + 1)) if number < total else None,
        badges.to("Last", nth_page(first, total)) if number < total - 1 else None,
    )


def kind_order(entry: Entry) -> tuple[int, bool]:
    return KINDS.index(_listed_kind(entry)), entry.verdict.probable


def kind_heading(entry: Entry) -> str:
    return wording.KIND_HEADINGS[_listed_kind(entry)]


def _listed_kind(entry: Entry) -> Kind:
    return "maintenance" if is_routine(entry) else entry.verdict.kind


class Lists:
    """Makes pages out of entries whose rows are already rendered."""

    def __init__(self, badges: Badges, rows: Rows) -> None:
        self.badges = badges
        self.rows = rows

    def section(self, heading: str | None, entries: Sequence[Entry]) -> Section:
        folded = [entry.status == "merged" and is_routine(entry) for entry in entries]
        rows = [(self.rows[entry.key], is_folded) for entry, is_folded in zip(entries, folded, strict=True)]
        return Section(heading, [r for r, hidden in rows if not hidden], [r for r, hidden in rows if hidden])

    def grouped(self, entries: Sequence[Entry], heading: Callable[[Entry], str | None]) -> list[Section]:
        return [self.section(name, list(members)) for name, members in groupby(entries, heading)]

    def by_kind(self, entries: Sequence[Entry]) -> list[Section]:
        return self.grouped(sorted(entries, key=kind_order), kind_heading)

    def pages(
        self,
        first: str,
        title: str,
        entries: Sequence[Entry],
        sections: Callable[[Sequence[Entry]], list[Section]],
        *,
        place: Markdown,
        opening: Sequence[str | None] = (),
        closing: Sequence[Section] = (),
    ) -> Iterator[Page]:
        """`opening` paragraphs and `closing` sections are on the first page only."""
        sheets = [
            _Sheet(sections(batch), max((entry.facts.date or "" for entry in batch), default=None) or None)
            for batch in in_pages(entries, lambda entry: self.rows[entry.key])
        ]
        return self._numbered(first, title, sheets, place, opening, closing)

    def directory(
        self, first: str, title: str, items: Sequence[tuple[str, Markdown]], place: Markdown, date: str | None
    ) -> Iterator[Page]:
        """A list of other pages. Each item is a heading and a row."""
        sheets = []
        for batch in in_pages(items, lambda item: item[1]):
            groups = groupby(batch, lambda item: item[0])
            sheets.append(_Sheet([Section(name, [row for _, row in rows]) for name, rows in groups], date))
        return self._numbered(first, title, sheets, place)

    def _numbered(
        self,
        first: str,
        title: str,
        sheets: Sequence[_Sheet],
        place: Markdown,
        opening: Sequence[str | None] = (),
        closing: Sequence[Section] = (),
    ) -> Iterator[Page]:
        for number, sheet in enumerate(sheets, 1):
            yield page(
                "list.md",
                nth_page(first, number),
                title if number == 1 else f"{title}, page {number}",
                sheet.date,
                place=place,
                opening=[paragraph for paragraph in opening if paragraph] if number == 1 else (),
                sections=sheet.sections,
                pager=pager(first, number, len(sheets), self.badges),
                closing=closing if number == 1 else (),
            )
