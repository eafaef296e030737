"""What MkDocs is given in place of the generated Markdown.

Its page loop costs about 10 ms a page and reads Markdown differently, so only the pages in the navigation,
and one shell for each folder, go through it, and then with no text of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from pullbook.problems import UsageError
from pullbook.publish import shell
from pullbook.publish.markup import CONTENT_ID, Markup
from pullbook.render import addresses
from pullbook.render.book import Book
from pullbook.render.escape import front_matter

HOME = "index.md"
_MATERIALS_SEARCH = ("assets/javascripts/lunr/", "assets/javascripts/workers/")


class Prebuilt(File):
    """Lets the manual link to a generated file, which Pullbook itself publishes."""

    def __init__(self, path: str, url: str, config: MkDocsConfig) -> None:
        super().__init__(
            path,
            config.docs_dir,
            config.site_dir,
            config.use_directory_urls,
            inclusion=InclusionLevel.NOT_IN_NAV,
        )
        self.url = url

    def is_documentation_page(self) -> bool:
        return False

    def copy_file(self, dirty: bool = False) -> None:
        pass


@dataclass(frozen=True, slots=True)
class StandIns:
    """Each maps a source path that MkDocs knows to a path in the output folder."""

    pages: dict[str, str]
    shells: dict[str, str]  # to the folder that it serves


def navigated_pages(book: Book) -> dict[str, str]:
    """Paths in the output folder, with their names in the navigation."""
    outline = book.outline
    return {
        addresses.FRONT: "Overview",
        **{addresses.project_file(project): project.name for project in outline.by_project},
        **({addresses.WEEKS: "Weekly digest"} if outline.by_week else {}),
        **({addresses.UPGRADE: "Plan an upgrade"} if outline.can_compare_releases else {}),
        addresses.SEARCH: "Search",
    }


def stand_in(
    files: Files, book: Book, markup: Markup, config: MkDocsConfig, output: str, keeps_search: bool
) -> tuple[Files, StandIns]:
    generated = {f"{output}/{path}" for path in book.folder.claimed | book.removed}
    kept = [
        file
        for file in files
        if file.src_uri not in generated and (keeps_search or not file.src_uri.startswith(_MATERIALS_SEARCH))
    ]
    theirs = list(kept)
    looped = dict.fromkeys([*navigated_pages(book), *addresses.ALWAYS_HTML])
    pages = {f"{output}/{path}": path for path in looped}
    if not any(file.dest_uri == "index.html" and file.inclusion.is_included() for file in kept):
        pages[HOME] = addresses.FRONT
    folders = dict.fromkeys(path.partition("/")[0] for path in book.leaves if path not in looped)
    shells = {f"{output}/{folder}/{shell.NAME}.md": folder for folder in folders}

    for source, path in pages.items():
        kept.append(_empty_page(source, {"title": book.leaves[path].title}, config))
        kept[-1].use_directory_urls = config.use_directory_urls and path not in addresses.ALWAYS_HTML
    kept += (
        _empty_page(source, {"title": shell.TITLE, "search": {"exclude": True}}, config) for source in shells
    )
    kept += (Prebuilt(f"{output}/{p}", markup.url(p), config) for p in book.folder.claimed if p not in looped)
    _refuse_clashes(theirs, kept[len(theirs) :])
    return Files(kept), StandIns(pages, shells)


def _refuse_clashes(theirs: Sequence[File], ours: Sequence[File]) -> None:
    """With directory URLs, `changelog.md` and `changelog/index.md` are one address."""
    taken = {file.url: file for file in theirs if file.inclusion.is_included()}
    for file in ours:
        if file.url in taken:
            raise UsageError(
                f"{taken[file.url].src_uri}: this page and the changelog both need the address {file.url}. "
                "Rename the page, or set `output` to another folder."
            )


def _empty_page(source: str, meta: dict[str, object], config: MkDocsConfig) -> File:
    # The heading gives the theme's "skip to content" link its target.
    text = f"{front_matter(meta | {'hide': ['toc']})}\n\n# {CONTENT_ID}\n"
    return File.generated(config, source, content=text, inclusion=InclusionLevel.NOT_IN_NAV)
