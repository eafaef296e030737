"""The notes of the releases that an upgrade gains, and the breaks that they do not mention."""

from typing import NamedTuple

from pullbook.model import Catalog, Release
from pullbook.model.interface import InterfaceChange
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.mentions import is_mentioned
from pullbook.releases.compare import Comparison, marks
from pullbook.releases.order import by_tag, family_beside


class GatheredNotes(NamedTuple):
    """What the maintainers wrote of an upgrade."""

    notes: dict[str, ReleaseNotes]  # by tag, the highest first
    without: list[str]  # the releases gained that have none
    unmentioned: list[InterfaceChange]


def gather_notes(span: Comparison, catalog: Catalog) -> GatheredNotes:
    """Gather an upgrade's notes. A break is unmentioned only if a release that brought it has notes."""
    every, gained = catalog.release_notes.get(span.repository.key, {}), _releases_gained(span, catalog)
    notes = {release.tag: every[release.tag] for release in gained if release.tag in every}
    without = [release.tag for release in gained if release.tag not in every]
    is_complete = not without and span.target in by_tag(span.repository)
    by_date = sorted(gained, key=lambda release: release.date)

    def is_covered(change: InterfaceChange) -> bool:
        entries = [catalog.entry_of(span.repository, made_by) for made_by in change.entries]
        firsts = (next((r.tag for r in by_date if e and r.tag in marks(e)), None) for e in entries)
        return is_complete or (bool(entries) and all(first in notes for first in firsts))

    changes = span.interface.changes if span.interface and notes else ()
    breaks = [change for change in changes if change.is_break and not change.is_lost]
    # To mention one name of a removed module is to mention its removal.
    told = {c.under or c.qualified for c in breaks if any(is_mentioned(c, each) for each in notes.values())}
    unmentioned = [c for c in breaks if not {c.under, c.qualified} & told and is_covered(c)]
    return GatheredNotes(notes, without, unmentioned)


def _releases_gained(span: Comparison, catalog: Catalog) -> list[Release]:
    """Those of one family above the old version, up to the new one. The highest comes first."""
    tags = by_tag(span.repository)
    old, new = tags.get(span.old or ""), tags.get(span.target)
    name = family_beside(span.repository, span.target if new else span.old)
    family = [r for r in span.repository.releases if r.family == name and not r.is_repeat]
    if new:
        # A patch of an older line that came out after the target may hold what the target lacks.
        family = [r for r in family if r.height < new.height and (r.date <= new.date or r.line == new.line)]
        family.append(new)
    elif span.target != span.repository.branches[0]:
        own = (e for e in catalog.entries.values() if e.key.repository == span.repository.key)
        lacked = {tag for e in own if e.branches and span.target not in marks(e) for tag in e.releases or ()}
        family = [release for release in family if release.tag not in lacked]
    if old and old.family == name:
        family = [release for release in family if release.height > old.height]
    elif span.old:  # a commit, a branch or another family has no height, so the entries gained must tell
        having = {tag for entry in span.gained for tag in marks(entry)}
        family = [release for release in family if release.tag in having]
    return sorted(family, key=lambda release: release.height, reverse=True)
