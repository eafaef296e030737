"""The index's files of each repository, from which the upgrade view is made."""

from collections.abc import Callable, Generator, Mapping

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
    catalog: Catalog, by_repository: ByRepository, url_of: Callable[[str], str]
) -> Generator[File, None, list[object]]:
    """The files of each repository that has releases."""
    listed: list[object] = []
    for repository in filter(lambda repository: repository.releases, catalog.repositories):
        entries, pin = by_repository.get(repository.key, {}), catalog.pins.get(repository.key)
        refs, linker = list(refs_of(repository, pin)), Linker(catalog, repository, url_of)
        tables: dict[str, tuple[str, object]] = {
            "refs": ("refs", refs),
            "file": ("releases", release_table(repository, refs, entries)),
        }
        for suffix, interfaces in (("", catalog.interfaces), ("FromPin", catalog.from_pins)):
            if (known := interfaces.get(repository.key)) and known.table:
                opening, rest = break_tables(known, known.table, linker.credit)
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
