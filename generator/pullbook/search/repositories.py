"""The index's files of each repository, from which the upgrade view is made."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial

from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.model import Catalog, Entry
from pullbook.search.breaks import break_tables
from pullbook.search.fragments import Linker
from pullbook.search.gathered_notes import notes_files
from pullbook.search.own_code import own_files
from pullbook.search.payload import File, stamped
from pullbook.search.upgrades import refs_of, release_table

ByRepository = Mapping[RepoKey, Mapping[int, Entry]]  # each repository's entries, by their numbers

UPGRADE_SCRIPTS = (
    *("upgrade", "breaks", "upgrade-filter", "upgrade-entries", "upgrade-own", "upgrade-steps"),
    *("upgrade-notes", "upgrade-chooser", "upgrade-page"),
)


def repository_files(
    catalog: Catalog, by_repository: ByRepository, linkers: Sequence[Linker], cache: Cache
) -> Generator[File, None, list[object]]:
    """The files of each repository that has releases."""
    listed: list[object] = []
    for linker in (linker for linker in linkers if linker.repository.releases):
        repository = linker.repository
        entries, pin = by_repository.get(repository.key, {}), catalog.pins.get(repository.key)
        refs = list(refs_of(repository, pin))
        tables: dict[str, tuple[str, object]] = {
            "refs": ("refs", refs),
            "file": ("releases", release_table(repository, refs, entries)),
        }
        for suffix, interfaces in (("", catalog.interfaces), ("FromPin", catalog.from_pins)):
            if (known := interfaces.get(repository.key)) and known.table:
                make = partial(break_tables, known, known.table, linker.credit)
                place, inputs = ("search breaks", repository.key), linker.changes_digest
                opening, rest = make() if suffix else cache.cached(place, tuple[bytes, bytes], inputs, make)
                tables |= {f"breaks{suffix}": ("breaks", opening), f"rest{suffix}": ("rest", rest)}
        files = yield from own_files(catalog, repository, entries, linker)
        places = {ref[0]: place for place, ref in enumerate(refs)}
        files |= yield from notes_files(catalog, repository, places, linker)
        if pin and pin.ref:
            files["pin"] = pin.ref
        for key, (name, value) in tables.items():
            files[key] = yield from stamped(f"{name}-{len(listed)}", value)
        about = {"host": repository.host, "repo": repository.repo, "projects": projects_of(entries)}
        listed.append({**about, "asOf": repository.as_of[:10], **files})
    return listed


def projects_of(entries: Mapping[int, Entry]) -> list[str]:
    """The slugs of the projects that some entries belong to."""
    return sorted({entry.project.slug for entry in entries.values()})
