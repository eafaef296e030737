"""Write everything of the site that does not go through MkDocs' page loop."""

import gzip
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from pullbook import search
from pullbook.output import Ledger, OwnedFolder, digest
from pullbook.output.folder import MANIFEST, other_owned_folders
from pullbook.pipeline import Changelog
from pullbook.problems import Problem, PullbookError
from pullbook.progress import Progress
from pullbook.publish.markup import SiteUrls, page_html
from pullbook.publish.shell import Shell
from pullbook.releases.compare import in_pin
from pullbook.search import ManualPage
from pullbook.views.parts import without_backticks

WARNING_SIZE = 900_000_000  # bytes; GitHub Pages allows 1 GB
ASSETS = "assets"
STYLESHEET = f"{ASSETS}/pullbook.css"

_OWN = Path(__file__).with_name("static")
_SEARCH = Path(search.__file__).with_name("assets")
_OWN_STYLES = ("theme.css", "badges.css", "lists.css", "entry.css", "print.css")

MOST_URLS = 50_000  # the protocol's limit for one file

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


@dataclass(frozen=True, slots=True)
class Destination:
    folder: OwnedFolder
    cache: Path | None  # None where the folder does not outlive the build
    progress: Progress


def write_pages(
    changelog: Changelog, urls: SiteUrls, shells: dict[str, Shell], manual: list[ManualPage], to: Destination
) -> None:
    """Write each page that `shells` has a shell for, and the search index of the entries and the manual."""
    versions = {shell: digest(shell) for shell in set(shells.values())}

    def inputs(path: str) -> bytes:
        page = changelog.pages[path]
        return digest(page.version, page.mentioned, versions[shells[path]], urls)

    def make(path: str) -> tuple[bytes, search.Document | None]:
        page, url = changelog.pages[path], urls.of(path)
        name = path.rpartition("/")[2].removesuffix(".md")
        data = shells[path].fill(name, without_backticks(page.title), page_html(page, urls, url))
        if not page.entry:
            return data, None
        pinned = in_pin(page.entry, changelog.outline.catalog)  # its view has this too, and so its version
        return data, search.document(page.entry, url, page.summary, page.prose.text, pinned)

    files = {_file_of(urls.of(path)): path for path in shells}
    ledger = Ledger(to.cache and to.cache / "site", to.folder, to.progress)
    written = ledger.write("Publishing pages", files, inputs, make)
    documents = (document for _, document in written.values() if document)
    cache = to.cache and to.cache / "search"
    index = search.index_files(changelog.outline.catalog, documents, manual, to.progress, cache, urls.of)
    to.folder.write_all((urls.of(f"{ASSETS}/{path}"), data) for path, data in index)


def write_assets(changelog: Changelog, urls: SiteUrls, to: Destination) -> None:
    """Write the styles and scripts, the feeds and the data."""
    to.folder.write_all((urls.of(path), data) for path, data in _asset_files())
    data_files = {urls.of(path): path for path in changelog.folder.claimed if path not in changelog.pages}
    to.folder.claim(data_files)
    for url, path in data_files.items():
        to.folder.stream(url, changelog.folder.chunks(path))


def _asset_files() -> Iterator[tuple[str, bytes]]:
    """Paths are relative to the output folder."""
    styles = [*(_OWN / name for name in _OWN_STYLES), *(_SEARCH / name for name in search.STYLES)]
    yield STYLESHEET, b"\n".join(file.read_bytes() for file in styles)
    for file in (_OWN / "lean.js", _SEARCH / search.SITE_SCRIPT, _SEARCH / search.HEADER_SCRIPT):
        yield f"{ASSETS}/{file.name}", file.read_bytes()


def script_tags(root: str, assets: str, with_header_box: bool) -> str:
    """Return the tags that load our scripts, given the ways from the page to the root and to the assets."""
    names = (search.SITE_SCRIPT, search.HEADER_SCRIPT) if with_header_box else (search.SITE_SCRIPT,)
    return "".join(f'<script defer src="{assets}{name}" data-root="{root}"></script>' for name in names)


def refuse_unlisted_build(site: OwnedFolder) -> None:
    """Stop if an earlier build's list is lost, since its pages cannot be told from the user's files."""
    if any(path.endswith(STYLESHEET) for path in site.owned):
        return
    nested_sites = [
        found for child in site.root.glob("*/") for found in other_owned_folders(child, site.root)
    ]
    for stylesheet in site.root.rglob(STYLESHEET):
        if not any(stylesheet.is_relative_to(folder) for folder in nested_sites):
            raise PullbookError(
                f"{site.root / MANIFEST}: the list of what Pullbook wrote here is missing or damaged, "
                "so pages that are hidden or gone would stay published. Move any files of your own out of "
                f"{site.root}, delete that folder, and build again."
            )


def size_problems(folder: OwnedFolder) -> list[Problem]:
    """Warn of a site that is near the limit of GitHub Pages."""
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


def sitemap_files(
    site_url: str | None, pages: Sequence[tuple[str, str | None]]
) -> Iterator[tuple[str, bytes]]:
    """Yield the sitemap of `pages`, which are URLs and their dates. It needs a `site_url` to list any.

    MkDocs' own knows only the pages of its loop, and dates them by the clock.
    """
    base = escape(site_url or "")
    lines = [
        f"<url><loc>{base}{escape(url)}</loc>{f'<lastmod>{date[:10]}</lastmod>' if date else ''}</url>\n"
        for url, date in (pages if site_url else ())
    ]
    if len(lines) <= MOST_URLS:
        top = _document("urlset", lines)
    else:
        parts = {f"sitemap-{n}.xml": at for n, at in enumerate(range(0, len(lines), MOST_URLS), 1)}
        yield from ((name, _document("urlset", lines[at : at + MOST_URLS])) for name, at in parts.items())
        top = _document("sitemapindex", [f"<sitemap><loc>{base}{name}</loc></sitemap>\n" for name in parts])
    yield "sitemap.xml", top
    yield "sitemap.xml.gz", gzip.compress(top, compresslevel=6, mtime=0)


def _document(root: str, lines: Sequence[str]) -> bytes:
    return f'{_HEAD}<{root} xmlns="{_NAMESPACE}">\n{"".join(lines)}</{root}>\n'.encode()
