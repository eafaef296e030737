"""The MkDocs plugin: hooks only. `Edition` does the work."""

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

from pullbook.output import OwnedFolder
from pullbook.pipeline import build_lock, generate
from pullbook.problems import Problem, PullbookError, UsageError
from pullbook.progress import silent
from pullbook.publish.edition import Edition
from pullbook.publish.press import Destination, size_problems
from pullbook.publish.watching import explain_errors, watch_sources
from pullbook.settings import Settings, Workspace, parse_settings

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer
    from mkdocs.utils.templates import TemplateContext

log = get_plugin_logger(__name__)


class PullbookPlugin(BasePlugin[LegacyConfig]):
    """`pullbook build` hands it an `edition`. Under `mkdocs` it generates one itself."""

    settings: Settings
    edition: Edition
    _own_run: ExitStack | None = None

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        with _as_plugin_error():
            self.settings = parse_settings(options, Path(config_file_path or "mkdocs.yml").name)
        return super().load_config({}, config_file_path)

    def on_config(self, config: MkDocsConfig) -> None:
        with _as_plugin_error():
            self.check_site_folder(config)

    def check_site_folder(self, config: MkDocsConfig) -> None:
        """MkDocs empties `site_dir`, so this must be known before it starts."""
        site, seeds = Path(config.site_dir).resolve(), self._workspace(config).seeds.resolve()
        if site.is_relative_to(seeds) or seeds.is_relative_to(site):
            raise UsageError(f"{site}: `site_dir` overlaps the seeds folder. Set one of them elsewhere.")

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if not hasattr(self, "edition"):
            self._generate(config)
        with _as_plugin_error() if self._own_run else nullcontext():
            return self.edition.files(files)

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        return self.edition.navigation(nav)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return self.edition.content(page, html)

    def on_page_context(
        self, context: "TemplateContext", /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        self.edition.mark_in_navigation(page, active=True)

    @event_priority(100)
    def _add_scripts(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        self.edition.mark_in_navigation(page, active=False)
        return self.edition.with_scripts(output, page)

    @event_priority(-200)  # after other plugins, so that a shell has whatever they add to a page
    def _keep_shell(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        return self.edition.keep_if_shell(output, page)

    on_post_page = CombinedEvent(_add_scripts, _keep_shell)

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        return self.edition.with_scripts(output, None) if template_name == "404.html" else output

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._own_run is None:
            return
        with self._own_run, _as_plugin_error():
            self.edition.finish()
            _log(size_problems(self.edition.destination.folder))
            # So that a later `pullbook build` knows these files for its own, and can remove stale ones.
            self.edition.destination.folder.claim(self.edition.mkdocs_files())

    def on_build_error(self, *, error: Exception) -> None:
        if self._own_run:
            self._own_run.close()

    def on_serve(
        self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: Callable[..., Any]
    ) -> None:
        explain_errors(server)
        watch_sources(server, self._workspace(config))

    def _generate(self, config: MkDocsConfig) -> None:
        workspace = self._workspace(config)
        self._own_run = ExitStack()
        with _as_plugin_error():
            self._own_run.enter_context(build_lock(workspace))
            book = generate(workspace)
        _log(book.outline.catalog.problems)
        # MkDocs has just emptied this folder, so there is nothing in it to keep or to reuse.
        destination = Destination(OwnedFolder(Path(config.site_dir), overwrite=True), None, silent)
        self.edition = Edition(book, self.settings.output, config, destination)

    def _workspace(self, config: MkDocsConfig) -> Workspace:
        return Workspace(
            config_file=Path(config.config_file_path or "mkdocs.yml").absolute(),
            settings=self.settings,
            docs=Path(config.docs_dir),
            site_name=config.site_name,
            site_url=config.site_url or None,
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
