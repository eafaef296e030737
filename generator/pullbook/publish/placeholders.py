"""What MkDocs is given in place of the generated Markdown.

Its page loop costs about 10 ms a page and reads Markdown differently, so only the pages in the navigation,
and one shell for each folder, go through it, and then with no text of their own.
"""

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from pullbook.pipeline import Changelog
from pullbook.problems import UsageError
from pullbook.publish import shell, translations
from pullbook.publish.internals import LinkOnlyFile
from pullbook.publish.markup import CONTENT_ID, SiteUrls
from pullbook.render.escape import front_matter
from pullbook.views import addresses

HOME = "index.md"
# Every page holds the navigation. With more projects than this, only the front page lists them.
MOST_NAVIGATED = 50


def navigated_pages(changelog: Changelog) -> dict[str, str]:
    """Return the paths of the pages in the navigation, with their names there."""
    outline = changelog.outline
    projects = outline.by_project if len(outline.by_project) <= MOST_NAVIGATED else ()
    return {
        addresses.FRONT: "Overview",
        **{addresses.project_file(project): project.name for project in projects},
        **({addresses.WEEKS: "Weekly digest"} if outline.by_week else {}),
        **({addresses.UPGRADE: "Plan an upgrade"} if outline.can_compare_releases else {}),
        addresses.SEARCH: "Search",
    }


class Placeholders:
    """The files of one run of MkDocs. `pages` and `shells` are keyed by the source path that it knows."""

    home: File  # set by `add_all`

    def __init__(self, changelog: Changelog, urls: SiteUrls, config: MkDocsConfig) -> None:
        self._changelog, self._config, output = changelog, config, urls.output
        language = translations.language_folder(config)
        self._home_address = f"{language}index.html"
        looped = {} if language else dict.fromkeys([*navigated_pages(changelog), *addresses.ALWAYS_HTML])
        folders = (
            [] if language else [path.partition("/")[0] for path in changelog.pages if path not in looped]
        )
        self.pages = {f"{output}/{path}": path for path in looped}  # to its path in the output folder
        self.shells = {f"{output}/{folder}/{shell.NAME}.md": folder for folder in folders}
        self._linkable = [
            *(self._page(source, path) for source, path in self.pages.items()),
            *(
                LinkOnlyFile(f"{output}/{p}", urls.of(p), config)
                for p in changelog.folder.claimed
                if p not in looped
            ),
        ]

    def add_linkable(self, files: Files) -> None:
        """Add the files that a page or a navigation may name, where they are missing."""
        for file in self._linkable:
            if file.src_uri not in files.src_uris:
                files.append(file)

    def add_all(self, files: Files) -> None:
        """Add the rest too. A plugin that made a navigation after this would list the shells."""
        self._refuse_clashes(files)
        self.add_linkable(files)
        homes = (
            file for file in files if file.dest_uri == self._home_address and file.inclusion.is_included()
        )
        self.home = next(homes, None) or self._add_front_as_home(files)
        for source in self.shells:
            files.append(
                _empty_page(source, {"title": shell.TITLE, "search": {"exclude": True}}, self._config)
            )

    def _add_front_as_home(self, files: Files) -> File:
        self.pages[HOME] = addresses.FRONT
        home = self._page(HOME, addresses.FRONT)
        home.dest_uri = self._home_address
        if excluded := files.src_uris.get(HOME):
            files.remove(excluded)
        files.append(home)
        return home

    def _page(self, source: str, path: str) -> File:
        file = _empty_page(source, {"title": self._changelog.pages[path].title}, self._config)
        file.use_directory_urls = self._config.use_directory_urls and path not in addresses.ALWAYS_HTML
        return file

    def _refuse_clashes(self, files: Files) -> None:
        """With directory URLs, `changelog.md` and `changelog/index.md` are one address."""
        ours = {file.url: file.src_uri for file in self._linkable}
        for file in files:
            if file.inclusion.is_included() and ours.get(file.url, file.src_uri) != file.src_uri:
                raise UsageError(
                    f"{file.src_uri}: this page and the changelog both need the address {file.url}. "
                    "Rename the page, or set `output` to another folder."
                )


def _empty_page(source: str, meta: dict[str, object], config: MkDocsConfig) -> File:
    # The heading gives the theme's "skip to content" link its target.
    # mkdocs-rss-plugin passes over a draft. These pages have no file that it could date or quote.
    text = f"{front_matter(meta | {'hide': ['toc'], 'draft': True})}\n\n# {CONTENT_ID}\n"
    file = File.generated(config, source, content=text, inclusion=InclusionLevel.NOT_IN_NAV)
    translations.mark_untranslated(file, config)
    return file
