"""Lay the index out as files. assets/store.js reads them."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pullbook.assemble.select import pin_rank
from pullbook.cache.store import Cache
from pullbook.github import RepoKey
from pullbook.model import Catalog, Entry
from pullbook.progress import Progress
from pullbook.releases.compare import in_pin
from pullbook.search.dictionary import MOST_DOCUMENTS, Dictionary, dictionary
from pullbook.search.documents import (
    COLUMNS,
    ENTRY_TEXT,
    MANUAL_TEXT,
    MINE,
    PINNED,
    Document,
    ManualPage,
    manual_document,
    release_document,
)
from pullbook.search.fragments import Linker
from pullbook.search.names import Name, error_patterns, name_shards, names_of
from pullbook.search.paths import path_shards
from pullbook.search.payload import FOLDER, File, column, edges, script, stamp, stamped, to_json
from pullbook.search.release_notes import NotedRelease
from pullbook.search.repositories import UPGRADE_SCRIPTS, ByRepository, projects_of, repository_files

_Tables = tuple[list[File], dict[str, Any]]

RECENT = 128  # up to this many of the newest entries are kept apart, so that one more leaves the rest alone
LARGE_SITE = 30_000  # past this many entries, whole excerpts would take more room than the rest of the index

# Each view's browser code is one file, since a request costs more than most of its parts do.
_ASSETS = Path(__file__).with_name("assets")
_LISTS = ("view", "words", "store", "highlight", "results", "fragments")
_FILTERS = (
    "sets",
    "lookup",
    "vocabulary",
    "nearest",
    "refs",
    "releases",
    "paths",
    "order",
    "facets",
    "filter-notices",
)
_MATCHING = ("references", "logs", "query", "levels", "dashes", "compounds", "phrases", "matching", "misses")
_SEARCH = (*_LISTS, *_FILTERS, *_MATCHING, "engine", "notices", "errors", "names")
_PARTS = {
    "suggestions": (*_SEARCH, "suggestions"),
    "search": (*_SEARCH, "menus", "filters", "search-page"),
    "upgrade": (*_SEARCH, "menus", *UPGRADE_SCRIPTS),
}


class _Rows(NamedTuple):
    """How result rows are stored: how many to a file, and with how much text."""

    block: int
    text: int


_ENTRY_ROWS = _Rows(block=16, text=ENTRY_TEXT)
_LARGE_SITE_ROWS = _Rows(block=16, text=200)
_MANUAL_ROWS = _Rows(block=1, text=MANUAL_TEXT)


def index_files(
    catalog: Catalog,
    documents: Iterable[Document],
    manual: Sequence[ManualPage],
    progress: Progress,
    cache: Cache,
    url_of: Callable[[str], str],
    releases: Sequence[NotedRelease] = (),
) -> Iterator[File]:
    """Yield each file's path under assets/, and its bytes. `documents` follow `catalog.entries`.

    `url_of` gives the address of a generated page, from the site's root.
    """
    entries = list(catalog.entries.values())[::-1]  # numbered from the oldest, so that numbers last
    total = len(entries)
    older = total - total % RECENT
    edges = sorted({*range(0, older, MOST_DOCUMENTS), older, total})
    layout = _LARGE_SITE_ROWS if total > LARGE_SITE else _ENTRY_ROWS
    remaining = iter(documents)
    segments = []
    for place, (first, end) in reversed(list(enumerate(pairwise(edges)))):
        progress("Indexing", total - end, total)
        newest_first = islice(remaining, end - first)
        segments.append((yield from _segment(newest_first, first, layout, cache.within(place))))
    if manual or releases:
        # They share a segment, since each one more would cost every search a shard for each word.
        noted = cache.cached(
            "search notes", list[Document], releases, lambda: [*map(release_document, releases)]
        )
        pages = [*reversed(noted), *map(manual_document, manual)]
        segments.append((yield from _segment(pages, total, _MANUAL_ROWS, cache.within("manual"))))
    progress("Indexing", total, total)
    inputs = catalog.made_from, [list(known.reports) for known in catalog.from_pins.values()], url_of("a.md")
    store = cache if catalog.made_from else Cache(None)
    make = partial(_tables, catalog, entries, url_of, cache)
    files, tables = store.cached("search tables", _Tables, inputs, make)
    yield from files
    notes = None
    if releases:
        rows = [(f"{each.repository.host}/{each.repository.repo}", each.tag, each.day) for each in releases]
        notes = {"first": total + len(manual), "file": (yield from stamped("notes", rows))}
    manifest = {
        "entries": total,
        "size": total + len(manual) + len(releases),
        "segments": segments,
        "notes": notes,
        "projects": [{"slug": project.slug, "name": project.name} for project in catalog.projects],
        **tables,
    }
    yield f"{FOLDER}/manifest.js", script(to_json(manifest))
    for view, parts in _PARTS.items():
        sources = ((_ASSETS / f"{part}.js").read_bytes() for part in parts)
        yield f"views/{view}.js", b"\n".join((b'"use strict";', *sources))


def _segment(
    newest_first: Iterable[Document], first: int, layout: _Rows, cache: Cache
) -> Generator[File, None, dict[str, object]]:
    """A dictionary and rows for the documents from number `first` on."""
    documents = [
        (mark, bands, b"[%b,%b]" % (row, to_json(text[: layout.text])))
        for mark, bands, row, text in newest_first
    ]
    stamps, terms, rows = zip(*reversed(documents), strict=True)
    folder = stamp("".join((str(layout), *stamps)).encode())
    for block, start in enumerate(range(0, len(rows), layout.block)):
        data = b"[%b]" % b",".join(rows[start : start + layout.block])
        yield f"{FOLDER}/{folder}/rows-{block}.js", script(data)
    # Most builds change only the newest segment.
    shards, answers = cache.cached("search terms", Dictionary, folder, lambda: dictionary(terms))
    for name, scripts in (("terms", shards), ("prefix", answers)):
        for place, content in enumerate(scripts.values()):
            yield f"{FOLDER}/{folder}/{name}-{place}.js", content
    contents = {"shards": list(shards), "broad": list(answers)}
    return {"folder": folder, "first": first, "size": len(rows), **layout._asdict(), **contents}


def _tables(
    catalog: Catalog, entries: Sequence[Entry], url_of: Callable[[str], str], cache: Cache
) -> _Tables:
    """The files that follow from the catalog alone, and what the manifest says of them."""
    by_repository: defaultdict[RepoKey, dict[int, Entry]] = defaultdict(dict)
    for number, entry in enumerate(entries):
        by_repository[entry.key.repository][number] = entry
    listed: dict[str, object] = {}
    linkers = [Linker(catalog, repository, url_of) for repository in catalog.repositories]

    def files() -> Iterator[File]:
        listed["columns"] = yield from _columns(catalog, entries)
        listed["repositories"] = yield from repository_files(catalog, by_repository, linkers, cache)
        listed["paths"] = yield from _paths(entries, by_repository)
        listed["names"] = yield from _names(catalog, linkers, cache)
        listed[MINE] = yield from _own_code(catalog, entries)

    return list(files()), listed


def _columns(catalog: Catalog, entries: Sequence[Entry]) -> Generator[File, None, dict[str, object]]:
    """Every entry's values for each filter, from which the browser counts."""
    listed: dict[str, object] = {}
    columns = dict(COLUMNS)
    if catalog.pins:
        columns[PINNED] = lambda entry: (value,) if (value := in_pin(entry, catalog)) else ()
    if catalog.own_code.traced:
        columns[MINE] = lambda entry: ("1",) if catalog.own_code.touches_of(entry.key) else ()
    for name, values_of in columns.items():
        table = column(map(values_of, entries))
        listed[name] = {"file": (yield from stamped(name, table)), "varies": len(table["groups"]) > 1}
    return listed


def _own_code(catalog: Catalog, entries: Sequence[Entry]) -> Generator[File, None, dict[str, object] | None]:
    """The traced repositories, and the entries that change what the user's code reaches, by rank."""
    if not (traced := [each for each in catalog.repositories if each.key in catalog.own_code.traced]):
        return None
    numbers = [number for number, entry in enumerate(entries) if catalog.own_code.touches_of(entry.key)]
    numbers.sort(key=lambda number: (pin_rank(entries[number], catalog), -number))
    listed = [{"host": each.host, "repo": each.repo} for each in traced]
    return {"traced": listed, "ranked": (yield from stamped("ranked", numbers))}


def _paths(entries: Sequence[Entry], by_repository: ByRepository) -> Generator[File, None, dict[str, object]]:
    """A list of every repository with the shards of its paths, and of the entries whose paths are known."""
    listed = []
    for key, own in by_repository.items():
        shards = []
        for paths, numbers in path_shards(own):
            names = yield from stamped("paths/names", paths)
            shards.append((paths[0], names, (yield from stamped("paths/entries", numbers))))
        name = next(iter(own.values())).facts.repo or ""  # with its case
        listed.append({"host": key.host, "repo": name, "projects": projects_of(own), "shards": shards})
    known = edges(number for number, entry in enumerate(entries) if entry.facts.files is not None)
    file = yield from stamped("paths", {"repositories": listed, "known": known})
    return {"file": file, "any": bool(known)}


def _names(
    catalog: Catalog, linkers: Sequence[Linker], cache: Cache
) -> Generator[File, None, dict[str, object] | None]:
    tabled = [
        (linker.repository, known, known.table, linker)
        for linker in linkers
        if (known := catalog.interfaces.get(linker.repository.key)) and known.table
    ]

    def make() -> tuple[list[bytes], list[str]]:
        names: list[Name] = []
        for repository, known, table, linker in tabled:
            names += names_of(repository, known, table, linker.credit)
        return list(map(to_json, name_shards(names))), sorted({name.repo for name in names})

    # Of a repository, names tell only of the releases.
    inputs = [
        (r.repo, r.branches, r.releases, r.previous, r.main_family, r.usual_family, linker.changes_digest)
        for r, *_, linker in tabled
    ]
    shards, repos = cache.cached("search names", tuple[list[bytes], list[str]], inputs, make)
    if not shards:
        return None
    folder = f"names-{stamp(b''.join(shards))}"
    for place, data in enumerate(shards):
        yield f"{FOLDER}/{folder}/{place}.js", script(data)
    return {"folder": folder, "shards": len(shards), "repos": repos, "patterns": error_patterns()}
