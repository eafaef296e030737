"""Write everything of the site that does not go through MkDocs' page loop."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pullbook import search
from pullbook.output import Ledger, OwnedFolder, digest
from pullbook.output.folder import MANIFEST, other_owned_folders
from pullbook.problems import Problem, PullbookError
from pullbook.progress import Progress
from pullbook.publish import assets
from pullbook.publish.markup import Markup
from pullbook.publish.shell import Shell
from pullbook.render.book import Book
from pullbook.render.description import prose_text
from pullbook.render.escape import without_backticks

WARNING_SIZE = 900_000_000  # bytes; GitHub Pages allows 1 GB


@dataclass(frozen=True, slots=True)
class Destination:
    folder: OwnedFolder
    cache: Path | None  # None where the folder does not outlive the build
    progress: Progress


def write_pages(
    book: Book, markup: Markup, shells: Mapping[str, Shell], to: Destination
) -> list[search.Document]:
    """Write each page that `shells` has a shell for. Return the entries as search knows them."""
    versions = {shell: digest(shell) for shell in set(shells.values())}

    def inputs(path: str) -> bytes:
        leaf = book.leaves[path]
        return digest(leaf.version, versions[shells[path]], [markup.entry_at(*m) for m in leaf.mentions])

    def make(path: str) -> tuple[bytes, search.Document | None]:
        leaf, source, url = book.leaves[path], markup.source(path), markup.url(path)
        name = path.rpartition("/")[2].removesuffix(".md")
        page = shells[path].fill(name, without_backticks(leaf.title), markup.html(path, source, url))
        if not leaf.entry:
            return page, None
        return page, search.document(leaf.entry, url, leaf.summary, prose_text(source))

    pages = {_file_of(markup.url(path)): path for path in shells}
    written = Ledger(to.cache and to.cache / "site", to.folder, to.progress).write(
        "Publishing pages", pages, inputs, make, prepare=book.folder.read_ahead
    )
    return [document for _, document in written.values() if document]


def write_assets(
    book: Book,
    markup: Markup,
    documents: Sequence[search.Document],
    manual: Sequence[search.ManualPage],
    to: Destination,
) -> None:
    index = search.index_files(
        book.outline.catalog, documents, manual, to.progress, to.cache and to.cache / "search"
    )
    to.folder.write_all((markup.url(f"{assets.FOLDER}/{path}"), data) for path, data in index)
    to.folder.write_all((markup.url(path), data) for path, data in assets.asset_files())
    data_files = {markup.url(path): path for path in book.folder.claimed if path not in book.leaves}
    to.folder.claim(data_files)
    for url, path in data_files.items():
        to.folder.stream(url, book.folder.chunks(path))


def refuse_unlisted_build(site: OwnedFolder) -> None:
    """Stop if an earlier build's list is lost, since its pages cannot be told from the user's files."""
    if any(path.endswith(assets.STYLESHEET) for path in site.owned):
        return
    nested_sites = [
        found for child in site.root.glob("*/") for found in other_owned_folders(child, site.root)
    ]
    for stylesheet in site.root.rglob(assets.STYLESHEET):
        if not any(stylesheet.is_relative_to(folder) for folder in nested_sites):
            raise PullbookError(
                f"{site.root / MANIFEST}: the list of what Pullbook wrote here is missing or damaged, "
                "so pages that are hidden or gone would stay published. Move any files of your own out of "
                f"{site.root}, delete that folder, and build again."
            )


def size_problems(folder: OwnedFolder) -> list[Problem]:
    size = sum(os.path.getsize(folder.at(path)) for path in folder.claimed)
    if size <= WARNING_SIZE:
        return []
    message = (
        f"the site is {size / 1e6:,.0f} MB, and GitHub Pages allows 1 GB. To trim it, set a later `since` "
        "on the largest history, or turn off its `api` and delete its files under seeds/synced."
    )
    return [Problem(folder.root.name, message, "warning")]


def _file_of(url: str) -> str:
    return f"{url}index.html" if url.endswith("/") else url
