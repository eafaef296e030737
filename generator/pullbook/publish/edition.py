"""One build of the site: what the plugin does at each of MkDocs' steps."""

import html
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from pullbook.publish import assets, press, shell, translations
from pullbook.publish.markup import Markup, relative
from pullbook.publish.navigation import add_changelog
from pullbook.publish.private import private_files
from pullbook.publish.shell import Shell
from pullbook.publish.sitemap import sitemap_files
from pullbook.publish.stand_ins import HOME, Prebuilt, StandIns, navigated_pages
from pullbook.render import addresses
from pullbook.render.book import Book
from pullbook.render.description import plain_text
from pullbook.search import ManualPage
from pullbook.settings import Workspace, folder_url

# The theme's chrome on every entry may take this many bytes in all. Beyond it, entries get the lean shell.
CHROME_BUDGET = 400_000_000

_MATERIALS_SEARCH = ("assets/javascripts/lunr/", "assets/javascripts/workers/")
_SITEMAP = "sitemap.xml"


class Edition:
    """MkDocs runs once for each language of a site, and one edition serves all of those runs."""

    def __init__(
        self, book: Book, workspace: Workspace, config: MkDocsConfig, destination: press.Destination
    ) -> None:
        self.destination = destination
        self._book, self._workspace, self._config = book, workspace, config
        self._output = workspace.settings.output
        self._markup = Markup(book, self._output, config.use_directory_urls)
        self._keeps_search = any(name.rpartition("/")[2] == "search" for name in config.plugins)
        # The run for another language changes these in `config`.
        self._site_url, self._site_name = folder_url(config.site_url), config.site_name
        self._language = config.theme.get("language") or "en"
        self._files = Files([])
        self._stand_ins: StandIns
        self._looped: set[str] = set()
        self._from_mkdocs: list[File] = []
        self._shells: dict[str, Shell] = {}
        self._manual: list[ManualPage] = []
        config.extra_css.insert(0, self._markup.url(assets.STYLESHEET))

    def prepare_files(self, files: Files) -> None:
        """Take out what is private or generated, before any other plugin reads it."""
        # From here on MkDocs takes the template for one of the theme's files, and would copy it.
        self._config.theme.static_templates.discard(_SITEMAP)
        generated = {f"{self._output}/{path}" for path in self._book.folder.claimed | self._book.removed}
        for file in list(files):
            is_unused = not self._keeps_search and file.src_uri.startswith(_MATERIALS_SEARCH)
            is_template = file.src_uri == _SITEMAP and file.src_dir != self._config.docs_dir
            if is_unused or is_template or file.src_uri in generated:
                files.remove(file)
        for file in private_files(files, self._workspace):
            files.remove(file)
        self._stand_ins = StandIns(self._book, self._markup, self._config, self._output)
        if not translations.is_translated(self._config):  # that plugin would read each from the disk
            self._stand_ins.add_linkable(files)

    def complete_files(self, files: Files) -> None:
        """Add the remaining stand-ins, after every other plugin has had its turn."""
        self._stand_ins.add_all(files)
        self._files = files
        self._looped.update(self._stand_ins.pages.values())
        self._from_mkdocs += (
            file
            for file in files
            if not isinstance(file, Prebuilt)
            and file.inclusion.is_included()
            and file.src_uri not in self._stand_ins.shells
        )

    def navigation(self, nav: Navigation) -> Navigation:
        pages = [(name, self._page(path)) for path, name in navigated_pages(self._book).items()]
        front = pages[0][1]
        home = self._page_of(self._stand_ins.home)
        if HOME in self._stand_ins.pages:
            pages[0] = pages[0][0], home
        nav = add_changelog(nav, pages, front)
        for page in nav.pages:
            leaf = self._book.leaves.get(page.file.src_uri.removeprefix(f"{self._output}/"))
            if leaf and not page.title and not page.file.is_documentation_page():
                page.title = html.escape(leaf.title)
        # Without a home page, the logo links to a folder, which a browser lists when the site is on disk.
        nav.homepage = nav.homepage or home
        return nav

    def content(self, page: Page, rendered: str) -> str:
        source = page.file.src_uri
        if source in self._stand_ins.shells:
            return shell.CONTENT
        if path := self._stand_ins.pages.get(source):
            return self._markup.html(path, self._markup.source(path), page.url)
        search_options = page.meta.get("search")
        if not (isinstance(search_options, dict) and search_options.get("exclude")):
            title = plain_text(str(page.title))
            text = plain_text(rendered).replace("¶", "")
            # A page that has no translation is built again as it is.
            is_copy = translations.language_folder(self._config) and any(
                (known.title, known.text) == (title, text) for known in self._manual
            )
            if not is_copy:
                self._manual.append(ManualPage(title, page.url, text))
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
            root = urlsplit(self._site_url or "/").path
            changelog = f"{root}{self._output}/"
        # Material takes a plain rel="alternate" for a translation, and fetches a sitemap from it.
        address = changelog + self._feed_of(page)
        feed = f'<link rel="feed alternate" type="application/atom+xml" href="{address}">'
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
        looped = (file.page.url for file in self._from_mkdocs if file.page and file.is_documentation_page())
        pages = dict.fromkeys(looped) | {markup.url(path): leaf.date for path, leaf in book.leaves.items()}
        to.folder.write_all(sitemap_files(self._site_url, list(pages.items())))

    def mkdocs_files(self) -> list[str]:
        """Return the files of the site that MkDocs writes."""
        return [file.dest_uri for file in self._from_mkdocs]

    def _feed_of(self, page: Page | None) -> str:
        """A page in a project's folder has that project's feed."""
        source = page.file.src_uri if page else ""
        if not source.startswith(f"{self._output}/"):
            return addresses.FEED
        own = f"{source.removeprefix(f'{self._output}/').partition('/')[0]}/{addresses.FEED}"
        return own if own in self._book.folder.claimed else addresses.FEED

    def _page(self, path: str) -> Page:
        return self._page_of(self._files.src_uris[f"{self._output}/{path}"])

    def _page_of(self, file: File) -> Page:
        return file.page or Page(None, file, self._config)

    def _shell_for_each_page(self) -> dict[str, Shell]:
        chrome = max((full.size for full in self._shells.values()), default=0) * len(
            self._book.outline.entries
        )
        for_entries = {f: self._lean(f) for f in self._shells} if chrome > CHROME_BUDGET else self._shells
        return {
            path: (for_entries if leaf.entry else self._shells)[path.partition("/")[0]]
            for path, leaf in self._book.leaves.items()
            if path not in self._looped
        }

    def _lean(self, folder: str) -> Shell:
        here = self._markup.url(f"{folder}/{shell.NAME}.md").rpartition("/")[0]
        root, theme = relative("", here), self._config.theme
        asset_folder = relative(self._markup.url(f"{assets.FOLDER}/"), here)
        return self._shells[folder].lean(
            root=root,
            assets=asset_folder,
            front=relative(self._markup.url(addresses.FRONT), here),
            site_name=self._site_name,
            language=self._language,
            favicon=theme.get("favicon") or "",
            # MkDocs' own search needs the theme's script, so lean pages always get our box.
            scripts=assets.script_tags(root, asset_folder, with_header_box=True),
        )
