"""What the maintainers wrote, as a release's page and an entry's show it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.github.references import NUMBER, PULL_OR_ISSUE, REPO
from pullbook.model import Entry, Key, Repository
from pullbook.model.interface import InterfaceChange, InterfaceReport
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.mentions import is_mentioned
from pullbook.views.changes import enclosing
from pullbook.views.interface import ChangeSection, NameEntry, interface_view, public_breaks
from pullbook.views.outline import Outline
from pullbook.views.parts import Code, Inline, dotted, joined, linked, with_code
from pullbook.views.quoted_notes import NOT_MENTIONED

MOST_QUOTED = 10  # lines on one entry's page

# #7, GH-7, octo/app#7 or octo/app/pull/7. Rendering decides which of these are links.
_NUMBERED = re.compile(rf"(?:({REPO})(?:#|{PULL_OR_ISSUE})|#|GH-)({NUMBER})")
_SOURCES = {
    "GitHub release": "their release on GitHub",
    "tag message": "the tag's message",
    "release commit": "the message of the release's commit",
}


class NotesView(NamedTuple):
    """A release's notes, or one line of them."""

    credit: Inline
    notes: ReleaseNotes
    repository: RepoKey
    pages: tuple[tuple[Key, str], ...]  # of the entries that the text may cite


def notes_view(repository: Repository, tag: str | None, outline: Outline) -> NotesView | None:
    """Return a release's notes, if it has any."""
    if not (notes := outline.catalog.release_notes.get(repository.key, {}).get(tag or "")):
        return None
    credit = joined("", f"Written by the maintainers of {repository.repo}, in ", _source(notes), ".")
    return NotesView(credit, notes, repository.key, _cited(notes.text, repository, outline))


def quoted_lines(entry: Entry, outline: Outline) -> Iterator[NotesView]:
    """Yield the lines of the notes that cite an entry."""
    if not (repository := outline.catalog.repository_of(entry)):
        return
    for number, line in enumerate(entry.noted[:MOST_QUOTED], 1):
        notes = outline.catalog.release_notes[repository.key][line.release]
        has_page = entry.releases is not None and any(r.tag == line.release for r in repository.releases)
        credit = dotted(
            outline.named_release(repository, line.release) if has_page else line.release,
            line.heading and joined("", "under “", with_code(line.heading), "”"),
            joined(" ", "in", _source(notes)),
            f"{len(entry.noted):,} lines cite it in all" if number == MOST_QUOTED else None,
        )
        others = tuple(cited for cited in _cited(line.text, repository, outline) if cited[0] != entry.key)
        yield NotesView(credit, notes._replace(text=line.text), repository.key, others)


def breaks_by_mention(
    report: InterfaceReport, notes: ReleaseNotes, name_entry: NameEntry
) -> Iterator[tuple[str, str | None, ChangeSection]]:
    """Set apart the breaks that the notes do not mention, if there are any.

    To mention a name is to mention its removed module.
    """
    breaks = public_breaks(report)
    inside: dict[str, list[InterfaceChange]] = {change.qualified: [] for change in breaks}
    for change in report.changes:
        for name in inside.keys() & enclosing(change):
            inside[name].append(change)
    divided: dict[bool, list[InterfaceChange]] = {False: [], True: []}
    for whole in ([change, *inside[change.qualified]] for change in breaks):
        divided[any(is_mentioned(part, notes) for part in whole)] += whole
    for is_told, changes in divided.items() if divided[False] else ():
        if changes:
            title = "The other breaks" if is_told else "Not mentioned in this release's notes"
            own = interface_view(replace(report, changes=tuple(changes)), name_entry).breaks
            yield title, None if is_told else NOT_MENTIONED, own


def _source(notes: ReleaseNotes) -> Inline:
    return linked(_SOURCES.get(notes.source) or Code(notes.source), notes.url)


def _cited(text: str, repository: Repository, outline: Outline) -> tuple[tuple[Key, str], ...]:
    keys = {Key.of(repository.host, repo or repository.repo, int(n)) for repo, n in _NUMBERED.findall(text)}
    return tuple((key, page) for key in sorted(keys) if (page := outline.page_of(key)))
