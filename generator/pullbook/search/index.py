"""Lay the index out as files. assets/store.js reads them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pullbook.model import Catalog, Entry
from pullbook.progress import Progress, silent
from pullbook.search.dictionary import shards
from pullbook.search.documents import ENTRY_TEXT, MANUAL_TEXT, Document, ManualPage, manual_document
from pullbook.search.facets import COLUMNS, tabulate
from pullbook.search.payload import script, stamp, to_json
from pullbook.search.postings import Postings
from pullbook.search.upgrades import release_tables

File = tuple[str, bytes]

FOLDER = "index"
RECENT = 128  # up to this many of the newest entries are kept apart, so that one more leaves the rest alone
LARGE_SITE = 30_000  # past this many entries, whole excerpts would take more room than the rest of the index


class _Rows(NamedTuple):
    """How result rows are stored: how many to a file, and with how much text."""

    block: int
    text: int


_ENTRY_ROWS = _Rows(block=16, text=ENTRY_TEXT)
_LARGE_SITE_ROWS = _Rows(block=16, text=300)
_MANUAL_ROWS = _Rows(block=1, text=MANUAL_TEXT)


def index_files(
    catalog: Catalog,
    documents: Iterable[Document],
    manual: Sequence[ManualPage],
    progress: Progress = silent,
) -> Iterator[File]:
    """Yield each file's path under assets/, and its bytes. `documents` follow `catalog.entries`."""
    entries = list(reversed(catalog.entries.values()))  # numbered from the oldest, so that numbers last
    total = len(entries)
    older = total - total % RECENT
    newest_first = _reported(documents, total, progress)
    rows = _LARGE_SITE_ROWS if total > LARGE_SITE else _ENTRY_ROWS
    segments = [
        (yield from _segment(islice(newest_first, total - older), older, total - older, _ENTRY_ROWS)),
        (yield from _segment(newest_first, 0, older, rows)),
        (yield from _segment(map(manual_document, manual), total, len(manual), _MANUAL_ROWS)),
    ]
    manifest = {
        "entries": total,
        "size": total + len(manual),
        "segments": [segment for segment in segments if segment["size"]],
        "projects": [{"slug": project.slug, "name": project.name} for project in catalog.projects],
        "columns": (yield from _columns(entries)),
        "repositories": (yield from _repositories(catalog, entries)),
    }
    yield f"{FOLDER}/manifest.js", script(to_json(manifest))


def _reported(documents: Iterable[Document], total: int, progress: Progress) -> Iterator[Document]:
    for done, item in enumerate(documents, 1):
        if done % 1000 == 0 or done == total:
            progress("Indexing", done, total)
        yield item


def _segment(
    documents: Iterable[Document], first: int, size: int, layout: _Rows
) -> Generator[File, None, dict[str, object]]:
    """A dictionary and rows for `size` documents, which come highest number first."""
    postings = Postings()
    rows, stamps = [], [str(layout)]
    for number, (terms, row, text, mark) in zip(reversed(range(size)), documents, strict=True):
        postings.add(number, terms.split("\n") if terms else ())
        rows.append(b"[%b,%b]" % (row, to_json(text[: layout.text])))
        stamps.append(mark)
    rows.reverse()
    folder = stamp("".join(stamps).encode())
    for block, start in enumerate(range(0, size, layout.block)):
        data = b"[%b]" % b",".join(rows[start : start + layout.block])
        yield f"{FOLDER}/{folder}/rows-{block}.js", script(data)
    del rows
    starts: list[str] = []
    for boundary, data in shards(postings.runs, size):
        yield f"{FOLDER}/{folder}/terms-{len(starts)}.js", script(data)
        starts.append(boundary)
    return {"folder": folder, "first": first, "size": size, **layout._asdict(), "shards": starts}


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
