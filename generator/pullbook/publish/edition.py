"""One build of the site: what the plugin does at each of MkDocs' steps."""

import html
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from pullbook.publish import assets, press, shell
from pullbook.publish.markup import Markup, relative
from pullbook.publish.navigation import add_changelog
from pullbook.publish.shell import Shell
from pullbook.publish.sitemap import sitemap_files
from pullbook.publish.stand_ins import HOME, Prebuilt, StandIns, navigated_pages, stand_in
from pullbook.render import addresses
from pullbook.render.book import Book
from pullbook.render.description import plain_text
from pullbook.search import ManualPage

# The theme's chrome on every entry may take this many bytes in all. Beyond it, entries get the lean shell.
CHROME_BUDGET = 400_000_000


class Edition:
    def __init__(self, book: Book, output: str, config: MkDocsConfig, destination: press.Destination) -> None:
        self.destination = destination
        self._book, self._output, self._config = book, output, config
        self._markup = Markup(book, output, config.use_directory_urls)
        self._keeps_search = any(name.rpartition("/")[2] == "search" for name in config.plugins)
        self._files = Files([])
        self._stand_ins = StandIns({}, {})
        self._shells: dict[str, Shell] = {}
        self._manual: list[ManualPage] = []
        config.extra_css.insert(0, self._markup.url(assets.STYLESHEET))

    def files(self, found: Files) -> Files:
        # Not sooner, or MkDocs would copy the template itself as one of the theme's files.
        self._config.theme.static_templates.discard("sitemap.xml")
        self._files, self._stand_ins = stand_in(
            found, self._book, self._markup, self._config, self._output, self._keeps_search
        )
        return self._files

    def navigation(self, nav: Navigation) -> Navigation:
        pages = [(name, self._page(path)) for path, name in navigated_pages(self._book).items()]
        front = pages[0][1]
        if HOME in self._stand_ins.pages and (home := self._files.src_uris[HOME].page):
            pages[0] = pages[0][0], home
        for page in nav.pages:
            leaf = self._book.leaves.get(page.file.src_uri.removeprefix(f"{self._output}/"))
            if leaf and not page.title and not page.file.is_documentation_page():
                page.title = html.escape(leaf.title)
        return add_changelog(nav, pages, front)

    def content(self, page: Page, rendered: str) -> str:
        source = page.file.src_uri
        if source in self._stand_ins.shells:
            return shell.CONTENT
        if path := self._stand_ins.pages.get(source):
            return self._markup.html(path, self._markup.source(path), page.url)
        search_options = page.meta.get("search")
        if not (isinstance(search_options, dict) and search_options.get("exclude")):
            title = plain_text(str(page.title))
            self._manual.append(ManualPage(title, page.url, plain_text(rendered).replace("¶", "")))
        return rendered

    def mark_in_navigation(self, page: Page, active: bool) -> None:
        """A shell shows its folder's index page as the current place."""
        if folder := self._stand_ins.shells.get(page.file.src_uri):
            index = f"{folder}/index.md"
            self._page(index if index in self._book.leaves else addresses.FRONT).active = active

    def with_scripts(self, output: str, page: Page | None) -> str:
        """With no page this is the 404 page, which is served at any depth and so needs absolute links."""
        if page:
            here = page.url.rpartition("/")[0]
            root, changelog = relative("", here), relative(f"{self._output}/", here)
        else:
            root = urlsplit(self._config.site_url or "/").path
            changelog = f"{root}{self._output}/"
        # Material takes a plain rel="alternate" for a translation, and fetches a sitemap from it.
        feed = f'<link rel="feed alternate" type="application/atom+xml" href="{changelog}{addresses.FEED}">'
        before, end, after = output.replace("</head>", f"{feed}</head>", 1).rpartition("</body>")
        tags = assets.script_tags(root, f"{changelog}{assets.FOLDER}/", not self._keeps_search)
        return before + tags + end + after if end else after + tags

    def keep_if_shell(self, output: str, page: Page) -> str:
        """MkDocs writes nothing for a page whose output is empty."""
        if folder := self._stand_ins.shells.get(page.file.src_uri):
            self._shells[folder] = Shell.of(output)
            return ""
        return output

    def finish(self) -> None:
        book, markup, to = self._book, self._markup, self.destination
        documents = press.write_pages(book, markup, self._shell_for_each_page(), to)
        press.write_assets(book, markup, documents, self._manual, to)
        looped = (
            f.page.url
            for f in self._files.documentation_pages()
            if f.page and f.src_uri not in self._stand_ins.shells
        )
        pages = dict.fromkeys(looped) | {markup.url(path): leaf.date for path, leaf in book.leaves.items()}
        to.folder.write_all(sitemap_files(self._config.site_url, list(pages.items())))

    def mkdocs_files(self) -> list[str]:
        """The files of the site that MkDocs wrote."""
        written = (f for f in self._files if not isinstance(f, Prebuilt) and f.inclusion.is_included())
        return [file.dest_uri for file in written if file.src_uri not in self._stand_ins.shells]

    def _page(self, path: str) -> Page:
        page = self._files.src_uris[f"{self._output}/{path}"].page
        assert page
        return page

    def _shell_for_each_page(self) -> dict[str, Shell]:
        chrome = max((full.size for full in self._shells.values()), default=0) * len(
            self._book.outline.entries
        )
        for_entries = {f: self._lean(f) for f in self._shells} if chrome > CHROME_BUDGET else self._shells
        looped = set(self._stand_ins.pages.values())
        return {
            path: (for_entries if leaf.entry else self._shells)[path.partition("/")[0]]
            for path, leaf in self._book.leaves.items()
            if path not in looped
        }

    def _lean(self, folder: str) -> Shell:
        here = self._markup.url(f"{folder}/{shell.NAME}.md").rpartition("/")[0]
        root, theme = relative("", here), self._config.theme
        asset_folder = relative(self._markup.url(f"{assets.FOLDER}/"), here)
        return self._shells[folder].lean(
            root=root,
            assets=asset_folder,
            front=relative(self._markup.url(addresses.FRONT), here),
            site_name=self._config.site_name,
            language=theme.get("language") or "en",
            favicon=theme.get("favicon") or "",
            # MkDocs' own search needs the theme's script, so lean pages always get our box.
            scripts=assets.script_tags(root, asset_folder, with_header_box=True),
        )
