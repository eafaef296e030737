"""The maintainers' notes, for assets/upgrade-notes.js to gather as release_notes/gathered.py does."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from functools import cache

from pullbook.model import Catalog, Repository
from pullbook.model.interface import InterfaceChange, MadeBy, ProjectInterface
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.gathered import gather_notes
from pullbook.release_notes.mentions import is_mentioned
from pullbook.releases.compare import Comparison, marks
from pullbook.releases.order import by_tag
from pullbook.render.changelog_file import upgrade_notes
from pullbook.render.description import release_notes_html
from pullbook.search.fragments import Linker, line_of
from pullbook.search.payload import File, edges, stamped
from pullbook.views.changes import enclosing
from pullbook.views.quoted_notes import NOT_MENTIONED, quoted_notes
from pullbook.views.upgrade import UpgradeSection

Places = Mapping[str, int]  # of a repository's refs


def notes_files(
    catalog: Catalog, repository: Repository, places: Places, linker: Linker
) -> Generator[File, None, dict[str, object]]:
    """Yield a file for each release's notes and one that lists them, and return what the manifest says."""
    if not (every := catalog.release_notes.get(repository.key)):
        return {}

    def gained(old: str | None, new: str | None) -> tuple[int, ...]:
        notes, without, _ = gather_notes(Comparison(repository, old, new, [], []), catalog)
        return _runs([*notes, *without], places)

    files = {}
    for tag, notes in every.items():
        files[tag] = yield from stamped("notes/text", _text(tag, notes, repository))
    # Every pair of ends would be too many, so these are the upgrades from the start, and those to the tip.
    listed: dict[str, object] = {
        "files": files,
        "notMentioned": NOT_MENTIONED,
        "upTo": {name: gained(None, name) for name in (*by_tag(repository), *repository.branches)},
        "heights": {name: release.height for name, release in by_tag(repository).items()},
        "after": {name: gained(name, None) for name in by_tag(repository)},
    }
    for key, interfaces in (("breaks", catalog.interfaces), ("breaksFromPin", catalog.from_pins)):
        if (known := interfaces.get(repository.key)) and known.table:
            listed[key] = yield from stamped(
                "notes/breaks", _breaks(catalog, repository, known, places, linker)
            )
    return {"notes": (yield from stamped("notes/list", listed))}


def _text(tag: str, notes: ReleaseNotes, repository: Repository) -> dict[str, object]:
    lines = list(quoted_notes(tag, notes, repository.key))
    return {
        "credit": line_of("The maintainers' notes for ", lines[0].said, "."),
        "html": release_notes_html(notes, repository),
        "markdown": upgrade_notes([[UpgradeSection(None, 2, items=lines)]]).strip(),
    }


def _breaks(
    catalog: Catalog, repository: Repository, known: ProjectInterface, places: Places, linker: Linker
) -> dict[str, object]:
    """Each break with the releases whose notes mention it, and its makers with those that have them."""
    every = catalog.release_notes[repository.key]
    makers: dict[tuple[MadeBy, ...], int] = {}

    @cache
    def about(change: InterfaceChange) -> tuple[object, ...]:
        change = replace(change, entries=known.made_by(change.commits))
        mentions = _runs((tag for tag, notes in every.items() if is_mentioned(change, notes)), places)
        return (
            change.qualified,
            [*enclosing(change)],
            mentions,
            makers.setdefault(change.entries, len(makers)),
        )

    def having(made_by: MadeBy) -> tuple[int, ...]:
        entry = catalog.entry_of(repository, made_by)
        return _runs(marks(entry), places) if entry else ()

    releases, rows = (known.table.releases, known.table.rows) if known.table else ((), ())
    return {
        "releases": releases,
        "rows": [
            (f"{row.old_in:x}", f"{row.new_in:x}", *about(row.change))
            for row in rows
            if row.change.is_break and not row.change.is_lost
        ],
        "makers": [(linker.credit(entries, False), list(map(having, entries))) for entries in makers],
    }


def _runs(names: Iterable[str | None], places: Places) -> tuple[int, ...]:
    return edges(places[name] for name in names if name and name in places)
