"""Lay the index out as files. assets/store.js reads them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from pullbook.model import Catalog, Entry
from pullbook.progress import Progress, silent
from pullbook.search.cache import DictionaryCache
from pullbook.search.dictionary import dictionary
from pullbook.search.documents import ENTRY_TEXT, MANUAL_TEXT, Document, ManualPage, manual_document
from pullbook.search.facets import COLUMNS, tabulate
from pullbook.search.payload import script, stamp, to_json
from pullbook.search.postings import MOST_DOCUMENTS
from pullbook.search.upgrades import release_tables
from pullbook.search.views import view_files

File = tuple[str, bytes]

FOLDER = "index"
RECENT = 128  # up to this many of the newest entries are kept apart, so that one more leaves the rest alone
LARGE_SITE = 30_000  # past this many entries, whole excerpts would take more room than the rest of the index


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
    progress: Progress = silent,
    cache: Path | None = None,
) -> Iterator[File]:
    """Yield each file's path under assets/, and its bytes. `documents` follow `catalog.entries`.

    `cache` is a folder of the index's own, in which one build leaves work for the next.
    """
    entries = list(catalog.entries.values())[::-1]  # numbered from the oldest, so that numbers last
    total = len(entries)
    older = total - total % RECENT
    edges = sorted({*range(0, older, MOST_DOCUMENTS), older, total})
    layout = _LARGE_SITE_ROWS if total > LARGE_SITE else _ENTRY_ROWS
    remaining, dictionaries = iter(documents), DictionaryCache(cache)
    segments = []
    for first, end in reversed(list(pairwise(edges))):
        progress("Indexing", total - end, total)
        segments.append((yield from _segment(islice(remaining, end - first), first, layout, dictionaries)))
    if manual:
        segments.append(
            (yield from _segment(map(manual_document, manual), total, _MANUAL_ROWS, dictionaries))
        )
    progress("Indexing", total, total)
    dictionaries.drop_unused()
    manifest = {
        "entries": total,
        "size": total + len(manual),
        "segments": segments,
        "projects": [{"slug": project.slug, "name": project.name} for project in catalog.projects],
        "columns": (yield from _columns(entries)),
        "repositories": (yield from _repositories(catalog, entries)),
    }
    yield f"{FOLDER}/manifest.js", script(to_json(manifest))
    yield from view_files()


def _segment(
    newest_first: Iterable[Document], first: int, layout: _Rows, cache: DictionaryCache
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
    shards, answers = cache.get(folder, lambda: dictionary(terms))
    for name, scripts in (("terms", shards), ("prefix", answers)):
        for place, content in enumerate(scripts.values()):
            yield f"{FOLDER}/{folder}/{name}-{place}.js", content
    contents = {"shards": list(shards), "broad": list(answers)}
    return {"folder": folder, "first": first, "size": len(rows), **layout._asdict(), **contents}


def _columns(entries: Sequence[Entry]) -> Generator[File, None, dict[str, object]]:
    """Every entry's values for each filter, from which the browser counts."""
    listed: dict[str, object] = {}
    for name, values_of in COLUMNS.items():
        groups, codes = tabulate(map(values_of, entries))
        file = yield from _stamped(name, {"groups": groups, "codes": codes})
        listed[name] = {"file": file, "varies": len(groups) > 1}
    return listed


def _repositories(catalog: Catalog, entries: Sequence[Entry]) -> Generator[File, None, list[object]]:
    listed: list[object] = []
    for repository, table in release_tables(catalog.repositories, entries):
        file = yield from _stamped(f"releases-{len(listed)}", table)
        listed.append(
            {"host": repository.host, "repo": repository.repo, "asOf": repository.as_of[:10], "file": file}
        )
    return listed


def _stamped(name: str, value: object) -> Generator[File, None, str]:
    data = to_json(value)
    file = f"{name}-{stamp(data)}.js"
    yield f"{FOLDER}/{file}", script(data)
    return file
