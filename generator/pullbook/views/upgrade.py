"""The sections that the terminal and Markdown give of an upgrade, the most pressing first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.model import Catalog, Entry, Repository
from pullbook.model.unchecked import Unchecked
from pullbook.release_notes.gathered import GatheredNotes, gather_notes
from pullbook.releases.caveats import share_in
from pullbook.releases.compare import Comparison
from pullbook.text.english import some
from pullbook.views.comparison import NONE_DETECTED, by_kind, outcome, remarks
from pullbook.views.findings import how_far
from pullbook.views.interface import (
    ChangeGroup,
    ChangeSection,
    NameEntry,
    conflict_sentence,
    interface_view,
    made_by_whom,
    on_github,
    outermost,
    rest_sentence,
    uses_view,
)
from pullbook.views.parts import Code, Inline, joined, with_code
from pullbook.views.quoted_notes import NOT_MENTIONED, QuotedLine, quoted_notes

MOST_UNCHECKED = 50  # so that they leave room for the rest
MOST_UNMENTIONED = 50
MOST_NAMED = 5


class EntryItem(NamedTuple):
    """An entry in the notes of an upgrade."""

    entry: Entry
    remark: str | None


class UpgradeSection(NamedTuple):
    """One section of the notes of an upgrade."""

    heading: str | None
    level: int
    lead: str | None = None
    items: Sequence[ChangeGroup | EntryItem | QuotedLine] = ()
    not_listed: int = 0
    is_cut_first: bool = False  # where there is no room for all


def unchecked_section(unchecked: Sequence[Unchecked]) -> UpgradeSection:
    """List what keeps a report from being an all-clear."""
    shown = unchecked[:MOST_UNCHECKED]
    items = [ChangeGroup(joined(": ", Code(each.place), with_code(each.reason)), ()) for each in shown]
    return UpgradeSection("What was not checked", 1, None, items, len(unchecked) - len(shown))


def upgrade_sections(
    span: Comparison, catalog: Catalog, is_filtered: bool, is_whole: bool = True
) -> Iterator[UpgradeSection]:
    """Yield what breaks the user's code, then what touches their watched paths, then the rest.

    They say that nothing breaks only if the check that they are part of `is_whole`.
    """
    title = f"{span.repository.repo}: {span.old or 'the start'} to {span.target}"
    notes = (remark for remark in remarks(span, is_filtered) if is_whole or remark != NONE_DETECTED)
    yield UpgradeSection(title, 1, " ".join([outcome(span), *notes]))
    name_entry = on_github(catalog, span.repository)
    if uses := span.interface and uses_view(span.interface, span.repository.repo, name_entry, is_whole):
        yield _changes("What breaks your code", 2, uses.lead, uses.certain)
        yield from (
            _changes(f"{each.package} breaks", 3, None, each.certain) for each in uses.broken_packages
        )
    if span.interface and span.interface.steps and (said := how_far(span.interface.steps, span.old)):
        yield UpgradeSection("How far you can go", 2, said)
    if span.conflicts:
        items = [ChangeGroup(conflict_sentence(conflict, name_entry), ()) for conflict in span.conflicts]
        yield UpgradeSection("What else must move", 2, items=items)
    if uses:
        doubts = [("What may affect your code", uses.possible)]
        doubts += ((f"What else may break in {each.package}", each.possible) for each in uses.broken_packages)
        doubts += ((f"{each.package} may break", each.possible) for each in uses.doubtful_packages)
        yield from (_changes(heading, 2, None, section) for heading, section in doubts if section.total)
    if span.watched:
        yield _entries("In your watched paths", span.watched, span.old)
    if span.interface:
        view = interface_view(span.interface, name_entry)
        if view.used.total:
            yield _changes("Other changes to names that your code uses", 2, None, view.used)
        if is_whole or view.breaks.total or not span.interface.has_names:
            yield _changes("What breaks", 2, view.lead, view.breaks)
        if view.deprecations.total:
            yield _changes("Newly deprecated", 3, None, view.deprecations)
        yield UpgradeSection(None, 2, " ".join(filter(None, (rest_sentence(view), view.limits))))
    yield from _notes(gather_notes(span, catalog), span.repository, name_entry)
    watched = {entry.key for entry in span.watched}
    for heading, entries in by_kind([entry for entry in span.gained if entry.key not in watched]):
        yield _entries(heading, entries, span.old)._replace(is_cut_first=True)
    if span.lost:
        yield _entries("What you would lose", span.lost, span.target)


def _notes(
    gathered: GatheredNotes, repository: Repository, name_entry: NameEntry
) -> Iterator[UpgradeSection]:
    notes, without, unmentioned = gathered
    if unmentioned:
        made = defaultdict(list)
        for change in outermost(unmentioned):
            made[change.entries].append(change.qualified)
        items = [
            ChangeGroup(joined(": ", made_by_whom(entries, False, name_entry), _names(names)), ())
            for entries, names in made.items()
        ]
        shown = items[:MOST_UNMENTIONED]
        yield UpgradeSection(
            "Breaks that the notes do not mention", 2, NOT_MENTIONED, shown, len(items) - len(shown)
        )
    if notes:
        lines = [line for tag, each in notes.items() for line in quoted_notes(tag, each, repository.key)]
        lacking = f"No notes were found for {some(without, MOST_NAMED)}." if without else None
        yield UpgradeSection("The maintainers' notes", 2, lacking, lines, is_cut_first=True)


def _names(names: Sequence[str]) -> Inline:
    names = list(dict.fromkeys(names))
    more = f"and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else None
    return joined(", ", *map(Code, names[:MOST_NAMED]), more)


def _changes(heading: str, level: int, lead: str | None, section: ChangeSection) -> UpgradeSection:
    return UpgradeSection(heading, level, lead, section.groups, section.not_listed)


def _entries(heading: str, entries: Sequence[Entry], other: str | None) -> UpgradeSection:
    return UpgradeSection(heading, 2, items=[EntryItem(entry, share_in(entry, other)) for entry in entries])
