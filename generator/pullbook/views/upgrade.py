"""The sections that the terminal and Markdown give of an upgrade, the most pressing first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.model import Catalog, Entry
from pullbook.model.unchecked import Unchecked
from pullbook.releases.caveats import share_in
from pullbook.releases.compare import Comparison
from pullbook.views.comparison import NONE_DETECTED, by_kind, outcome, remarks
from pullbook.views.findings import how_far
from pullbook.views.interface import (
    ChangeGroup,
    ChangeSection,
    conflict_sentence,
    interface_view,
    on_github,
    rest_sentence,
    uses_view,
)
from pullbook.views.parts import Code, joined, with_code

MOST_UNCHECKED = 50  # so that they leave room for the rest


class EntryItem(NamedTuple):
    """An entry in the notes of an upgrade."""

    entry: Entry
    remark: str | None


class UpgradeSection(NamedTuple):
    """One section of the notes of an upgrade."""

    heading: str | None
    level: int
    lead: str | None = None
    items: Sequence[ChangeGroup | EntryItem] = ()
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
    watched = {entry.key for entry in span.watched}
    for heading, entries in by_kind([entry for entry in span.gained if entry.key not in watched]):
        yield _entries(heading, entries, span.old)._replace(is_cut_first=True)
    if span.lost:
        yield _entries("What you would lose", span.lost, span.target)


def _changes(heading: str, level: int, lead: str | None, section: ChangeSection) -> UpgradeSection:
    return UpgradeSection(heading, level, lead, section.groups, section.not_listed)


def _entries(heading: str, entries: Sequence[Entry], other: str | None) -> UpgradeSection:
    return UpgradeSection(heading, 2, items=[EntryItem(entry, share_in(entry, other)) for entry in entries])
