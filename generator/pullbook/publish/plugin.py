"""The MkDocs plugin: hooks only. `SiteBuild` does the work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from pullbook.output.folder import OwnedFolder, file_stamps
from pullbook.pipeline import build_lock, generate
from pullbook.privacy import IfUnchecked
from pullbook.problems import Problem, PullbookError
from pullbook.progress import silent
from pullbook.publish import translations
from pullbook.publish.internals import explain_errors, running_command, watch_sources
from pullbook.publish.private import check_folders
from pullbook.publish.site_build import SiteBuild
from pullbook.publish.site_files import Destination, refuse_unlisted_build, size_problems
from pullbook.settings import Settings, Workspace, folder_url, parse_settings

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

log = get_plugin_logger(__name__)

_FIRST, _LAST = 100, -200  # priorities; the plugins that ask to run last use -100
# A deployed site is public without a `site_url`, and the one that a preview gives itself is no address.
_IF_UNCHECKED: dict[str | None, IfUnchecked] = {"gh-deploy": "stop", "serve": "keep"}


class PullbookPlugin(BasePlugin[LegacyConfig]):
    """`pullbook build` hands it a `site_build`. Under `mkdocs` it generates one itself."""

    settings: Settings
    site_build: SiteBuild
    _own_run: ExitStack | None = None
    _left_in_site: dict[str, tuple[int, int]]  # what MkDocs did not remove before it began

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """Check the plugin's settings against Pullbook's own schema."""
        with _as_plugin_error():
            self.settings = parse_settings(options, Path(config_file_path or "mkdocs.yml").name)
        return super().load_config({}, config_file_path)

    def on_config(self, config: MkDocsConfig) -> None:
        """Refuse a `site_dir` that holds any input, before MkDocs empties it."""
        with _as_plugin_error():
            check_folders(self._workspace(config), config.site_dir)

    @event_priority(_FIRST)
    def _prepare_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if not hasattr(self, "site_build"):
            self._generate(config)
        self.site_build.prepare_files(files)
        return files

    @event_priority(_LAST)
    def _complete_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        with _as_plugin_error() if self._own_run else nullcontext():
            self.site_build.complete_files(files)
            # MkDocs leaves a link to a folder in place, and would write through it.
            self.site_build.destination.folder.refuse_links(self.site_build.mkdocs_files())
        return files

    on_files = CombinedEvent(_prepare_files, _complete_files)

    def _add_to_navigation(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        return self.site_build.navigation(nav)

    @event_priority(_LAST)
    def _restore_navigation(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        """With a folder for each language, mkdocs-static-i18n drops every other section."""
        return self.site_build.navigation(nav) if translations.is_translated(config) else nav

    on_nav = CombinedEvent(_add_to_navigation, _restore_navigation)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        """Fill a placeholder, or note a page of the manual for search."""
        return self.site_build.content(page, html)

    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        """Mark a shell's place in the navigation."""
        self.site_build.mark_in_navigation(page, active=True)

    @event_priority(_FIRST)
    def _add_scripts(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        self.site_build.mark_in_navigation(page, active=False)
        return self.site_build.with_scripts(output, page)

    @event_priority(_LAST)  # after other plugins, so that a shell has whatever they add to a page
    def _keep_shell(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        return self.site_build.keep_if_shell(output, page)

    on_post_page = CombinedEvent(_add_scripts, _keep_shell)

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        """Add the scripts to the 404 page."""
        return self.site_build.with_scripts(output, None) if template_name == "404.html" else output

    def _write_site(self, *, config: MkDocsConfig) -> None:
        if self._own_run and not translations.is_translated(config):
            with _as_plugin_error():
                self.site_build.finish()

    @event_priority(_LAST)
    def _end_run(self, *, config: MkDocsConfig) -> None:
        if self._own_run is None or translations.language_folder(config):
            return
        with self._own_run, _as_plugin_error():
            if translations.is_translated(config):  # search and the sitemap had to wait for every language
                self.site_build.finish()
            # So that a later `pullbook build` knows these files for its own, and can remove stale ones.
            site = self.site_build.destination.folder
            stamps = file_stamps(site.root)
            site.claim(path for path in stamps if stamps[path] != self._left_in_site.get(path))
            site.claim(path for path in self.site_build.mkdocs_files() if path in stamps)
            site.finish()
            _log(size_problems(site))

    on_post_build = CombinedEvent(_write_site, _end_run)

    def on_build_error(self, *, error: Exception) -> None:
        """Release the build's lock."""
        if self._own_run:
            self._own_run.close()

    def on_serve(
        self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: Callable[..., Any]
    ) -> None:
        """Watch the seeds and the files of pins, and report a failed rebuild plainly."""
        explain_errors(server)
        watch_sources(server, self._workspace(config))

    def _generate(self, config: MkDocsConfig) -> None:
        workspace = self._workspace(config)
        # Unless the build is `--dirty`, MkDocs has just emptied this folder, so nothing in it can be reused.
        site = OwnedFolder(Path(config.site_dir), overwrite=True)
        self._own_run = ExitStack()
        with _as_plugin_error():
            self._own_run.enter_context(build_lock(workspace))
            changelog = generate(workspace, silent, _IF_UNCHECKED.get(running_command()))
            refuse_unlisted_build(site, changelog.folder)
        _log((*workspace.problems, *changelog.outline.catalog.problems))
        self._left_in_site = file_stamps(site.root)
        self.site_build = SiteBuild(changelog, workspace, config, Destination(site, None, silent))

    def _workspace(self, config: MkDocsConfig) -> Workspace:
        return Workspace(
            config_file=Path(config.config_file_path or "mkdocs.yml").absolute(),
            settings=self.settings,
            docs=Path(config.docs_dir),
            site_name=config.site_name,
            site_url=folder_url(config.site_url),
            directory_urls=config.use_directory_urls,
        )


def _log(problems: Iterable[Problem]) -> None:
    """Only a lost input is a warning to MkDocs, since that is what fails a strict build."""
    for problem in problems:
        if problem.severity == "error":
            log.warning(str(problem))
        else:
            log.info(f"{problem.severity}: {problem}")


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (PullbookError, OSError) as error:
        raise PluginError(str(error)) from None
