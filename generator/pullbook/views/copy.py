"""Pages that only lead to another: a copy's to its original, and one past a list's end to its last."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pullbook.assemble.projects import entry_name
from pullbook.views import wording
from pullbook.views.addresses import entry_page, nth_page, project_file
from pullbook.views.lists import ROWS_A_PAGE, ListView
from pullbook.views.outline import Outline
from pullbook.views.parts import PageLink, PageView, with_code


@dataclass(frozen=True, slots=True, kw_only=True)
class CopyView(PageView):
    """A page that leads straight on to another."""

    original: PageLink


def copy_views(outline: Outline) -> Iterator[CopyView]:
    """Yield a page for each copy, at the address that it would have as an entry."""
    done = set(outline.catalog.entries)
    for entry in outline.entries:
        for key in entry.copies:
            if key not in done:  # one commit can copy several changes
                done.add(key)
                yield CopyView(
                    template="copy.md",
                    path=project_file(entry.project, f"{entry_name(key)}.md"),
                    title=f"#{key.number}" if key.number else f"Commit {key.mark[:7]}",
                    date=None,
                    original=PageLink(
                        with_code(wording.clip(wording.title(entry.facts), 120)), entry_page(entry)
                    ),
                )


def with_spare_pages(pages: Sequence[ListView], most_rows: int) -> Iterator[PageView]:
    """Yield a list's pages, and keep the addresses that it would have with `most_rows` rows.

    A site built with a row for every copy has longer lists, and links to their pages must keep working.
    """
    yield from pages
    first, last = pages[0], pages[-1]
    for number in range(len(pages) + 1, math.ceil(most_rows / ROWS_A_PAGE) + 1):
        yield CopyView(
            template="spare.md",
            path=nth_page(first.path, number),
            title=f"{first.title}, page {number}",
            date=None,
            original=PageLink(last.title, last.path),
        )
