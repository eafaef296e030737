"""The page of a copy, which only leads to its original's."""

from collections.abc import Iterator
from dataclasses import dataclass

from pullbook.assemble.projects import entry_name
from pullbook.views import wording
from pullbook.views.addresses import entry_page, project_file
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
                    title=f"#{key.number}" if key.number else f"Commit {key.stand_in[:7]}",
                    date=None,
                    original=PageLink(
                        with_code(wording.clip(wording.title(entry.facts), 120)), entry_page(entry)
                    ),
                )
