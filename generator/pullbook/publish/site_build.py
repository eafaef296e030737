"""One build of the site: what the plugin does at each of MkDocs' steps."""

import html
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from pullbook.pipeline import Changelog
from pullbook.publish import internals, shell, site_files, translations
from pullbook.publish.markup import SiteUrls, page_html, relative
from pullbook.publish.navigation import add_changelog
from pullbook.publish.placeholders import HOME, Placeholders, navigated_pages
from pullbook.publish.private import private_files
from pullbook.publish.shell import Shell
from pullbook.publish.site_files import Destination
from pullbook.render.description import plain_text
from pullbook.search import ManualPage
from pullbook.settings import Workspace, folder_url
from pullbook.views import addresses

# The theme's chrome on every entry may take this many bytes in all. Beyond it, entries get the lean shell.
CHROME_BUDGET = 400_000_000


class SiteBuild:
    """MkDocs runs once for each language of a site, and one of these serves all of those runs."""

    def __init__(
        self, changelog: Changelog, workspace: Workspace, config: MkDocsConfig, destination: Destination
    ) -> None:
        self.destination = destination
        self._changelog, self._workspace, self._config = changelog, workspace, config
        self._output = workspace.settings.output
        self._urls = SiteUrls(self._output, config.use_directory_urls)
        self._keeps_search = any(name.rpartition("/")[2] == "search" for name in config.plugins)
        # The run for another language changes these in `config`.
        self._site_url, self._site_name = folder_url(config.site_url), config.site_name
        self._language = config.theme.get("language") or "en"
        self._files = Files([])
        self._placeholders: Placeholders
        self._looped: set[str] = set()
        self._from_mkdocs: list[File] = []
        self._shells: dict[str, Shell] = {}
        self._manual: list[ManualPage] = []
        config.extra_css.insert(0, self._urls.of(site_files.STYLESHEET))

    def prepare_files(self, files: Files) -> None:
        """Take out what is private or generated, before any other plugin reads it."""
        internals.skip_sitemap(self._config.theme)
        paths = self._changelog.folder.claimed | self._changelog.removed
        generated = {f"{self._output}/{path}" for path in paths}
        for file in list(files):
            is_unused = not self._keeps_search and file.src_uri.startswith(internals.MATERIALS_SEARCH)
            is_template = file.src_uri == internals.SITEMAP and file.src_dir != self._config.docs_dir
            if is_unused or is_template or file.src_uri in generated:
                files.remove(file)
        for file in private_files(files, self._workspace):
            files.remove(file)
        self._placeholders = Placeholders(self._changelog, self._urls, self._config)
        if not translations.is_translated(self._config):  # that plugin would read each from the disk
            self._placeholders.add_linkable(files)

    def complete_files(self, files: Files) -> None:
        """Add the remaining placeholders, after every other plugin has had its turn."""
        self._placeholders.add_all(files)
        self._files = files
        self._looped.update(self._placeholders.pages.values())
        self._from_mkdocs += (
            file
            for file in files
            if not isinstance(file, internals.LinkOnlyFile)
            and file.inclusion.is_included()
            and file.src_uri not in self._placeholders.shells
        )

    def navigation(self, nav: Navigation) -> Navigation:
        """Add the changelog's pages to the navigation."""
        pages = [(name, self._page(path)) for path, name in navigated_pages(self._changelog).items()]
        front = pages[0][1]
        home = self._page_of(self._placeholders.home)
        if HOME in self._placeholders.pages:
            pages[0] = pages[0][0], home
        nav = add_changelog(nav, pages, front)
        for page in nav.pages:
            ours = self._changelog.pages.get(page.file.src_uri.removeprefix(f"{self._output}/"))
            if ours and not page.title and not page.file.is_documentation_page():
                page.title = html.escape(ours.title)
        # Without a home page, the logo links to a folder, which a browser lists when the site is on disk.
        nav.homepage = nav.homepage or home
        return nav

    def content(self, page: Page, rendered: str) -> str:
        """Return a placeholder's content. A page of the manual is noted for search, and left as it is."""
        source = page.file.src_uri
        if source in self._placeholders.shells:
            return shell.CONTENT
        if path := self._placeholders.pages.get(source):
            return page_html(self._changelog.pages[path], self._urls, page.url)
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
        """Show the index page of a shell's folder as the current place, or stop showing it."""
        if folder := self._placeholders.shells.get(page.file.src_uri):
            index = f"{folder}/index.md"
            self._page(index if index in self._changelog.pages else addresses.FRONT).active = active

    def with_scripts(self, output: str, page: Page | None) -> str:
        """Add the feed and the scripts. With no page this is the 404 page, which needs absolute links."""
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
        tags = site_files.script_tags(root, f"{changelog}{site_files.ASSETS}/", not self._keeps_search)
        return before + tags + end + after if end else after + tags

    def keep_if_shell(self, output: str, page: Page) -> str:
        """Keep a shell's output and return nothing, so that MkDocs writes no file for it."""
        if folder := self._placeholders.shells.get(page.file.src_uri):
            self._shells[folder] = Shell.of(output)
            return ""
        return output

    def finish(self) -> None:
        """Write all that did not go through MkDocs' page loop."""
        changelog, urls, to = self._changelog, self._urls, self.destination
        site_files.write_pages(changelog, urls, self._shell_for_each_page(), self._manual, to)
        site_files.write_assets(changelog, urls, to)
        looped = (file.page.url for file in self._from_mkdocs if file.page and file.is_documentation_page())
        pages = dict.fromkeys(looped) | {
            urls.of(path): page.date for path, page in changelog.pages.items() if not page.leads_to
        }
        to.folder.write_all(site_files.sitemap_files(self._site_url, list(pages.items())))

    def mkdocs_files(self) -> list[str]:
        """Return the files of the site that MkDocs writes."""
        return [file.dest_uri for file in self._from_mkdocs]

    def _feed_of(self, page: Page | None) -> str:
        """A page in a project's folder has that project's feed."""
        source = page.file.src_uri if page else ""
        if not source.startswith(f"{self._output}/"):
            return addresses.FEED
        own = f"{source.removeprefix(f'{self._output}/').partition('/')[0]}/{addresses.FEED}"
        return own if own in self._changelog.folder.claimed else addresses.FEED

    def _page(self, path: str) -> Page:
        return self._page_of(self._files.src_uris[f"{self._output}/{path}"])

    def _page_of(self, file: File) -> Page:
        return file.page or Page(None, file, self._config)

    def _shell_for_each_page(self) -> dict[str, Shell]:
        largest = max((full.size for full in self._shells.values()), default=0)
        chrome = largest * len(self._changelog.outline.entries)
        for_entries = {f: self._lean(f) for f in self._shells} if chrome > CHROME_BUDGET else self._shells
        return {
            path: shell.REDIRECT
            if page.leads_to
            else (for_entries if page.entry else self._shells)[path.partition("/")[0]]
            for path, page in self._changelog.pages.items()
            if path not in self._looped
        }

    def _lean(self, folder: str) -> Shell:
        here = self._urls.of(f"{folder}/{shell.NAME}.md").rpartition("/")[0]
        root, theme = relative("", here), self._config.theme
        asset_folder = relative(self._urls.of(f"{site_files.ASSETS}/"), here)
        return self._shells[folder].lean(
            root=root,
            assets=asset_folder,
            front=relative(self._urls.of(addresses.FRONT), here),
            site_name=self._site_name,
            language=self._language,
            favicon=theme.get("favicon") or "",
            # MkDocs' own search needs the theme's script, so lean pages always get our box.
            scripts=site_files.script_tags(root, asset_folder, with_header_box=True),
        )
