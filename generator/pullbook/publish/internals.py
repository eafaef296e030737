"""All that Pullbook assumes about MkDocs and Material beyond their documented interfaces.

tests/publish/test_internals.py has a test for each assumption.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, MkDocsException
from mkdocs.structure.files import File, InclusionLevel
from mkdocs.theme import Theme

from pullbook.publish.private import pin_files
from pullbook.settings import Workspace

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

SITEMAP = "sitemap.xml"
SITEMAPS = (SITEMAP, f"{SITEMAP}.gz")  # every build by MkDocs leaves both
SEARCH_INDEX = "search/search_index."
MATERIALS_SEARCH = ("assets/javascripts/lunr/", "assets/javascripts/workers/")
GENERATOR_TAG = re.compile(rb'<meta name="?generator"? content="?mkdocs-')  # on every page
DARK_SCHEME = 'data-md-color-scheme="slate"'  # on every page of a site that has one


class LinkOnlyFile(File):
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
        """Keep the file out of MkDocs' page loop."""
        return False

    def copy_file(self, dirty: bool = False) -> None:
        """Copy nothing."""


def before_each_run(config: MkDocsConfig, hook: Callable[..., None]) -> None:
    """Have MkDocs call `hook` ahead of every plugin's `on_pre_build`."""
    config.plugins.events["pre_build"].insert(0, hook)


def skip_sitemap(theme: Theme) -> None:
    """Stop MkDocs from writing a sitemap. It then takes the template for a file to copy."""
    theme.static_templates.discard(SITEMAP)


class _Loader(jinja2.FileSystemLoader):
    """Loads anything, but does not list dot-folders, which MkDocs never copies."""

    def list_templates(self) -> list[str]:
        found: set[str] = set()
        for root in self.searchpath:
            for folder, subfolders, names in os.walk(root):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                found.update(Path(folder, name).relative_to(root).as_posix() for name in names)
        return sorted(found)


def skip_hidden_folders(theme: Theme) -> None:
    """Spare MkDocs from walking all 14,000 of Material's icons, only to copy none of them."""
    make_environment = theme.get_env

    def get_env() -> jinja2.Environment:
        environment = make_environment()
        environment.loader = _Loader(theme.dirs)
        return environment

    theme.get_env = get_env  # type: ignore[method-assign]


def explain_errors(server: "LiveReloadServer") -> None:
    """Report a failed rebuild in a line. The server prints a traceback for any failure but an `Abort`."""
    rebuild = server.builder

    def builder() -> None:
        try:
            rebuild()
        except MkDocsException as error:
            raise Abort(f"error: {error.message}") from None

    server.builder = builder


def running_command() -> str | None:
    """Name the command that runs. Inside Material's `group`, `on_startup` hears of no deployment."""
    context = click.get_current_context(silent=True)
    return context.command.name if context else None


def watch_sources(server: "LiveReloadServer", workspace: Workspace) -> None:
    """Add the seeds and pins, and hide the output: polling 10,000 files idles at a third of a core."""
    from watchdog.observers.polling import PollingObserverVFS  # a plain build need not import it

    output = os.path.abspath(workspace.output)

    def list_folder(folder: str | None) -> list[os.DirEntry[str]]:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.path != output]

    # MkDocs has no way to leave a folder out, so its watches move to an observer that cannot see it.
    watched = [path for path, times in server._watched_paths.items() for _ in range(times)]
    for path in watched:
        server.unwatch(path)
    server.observer = PollingObserverVFS(os.stat, list_folder, polling_interval=server.observer.timeout)  # type: ignore[arg-type, assignment]
    workspace.seeds.mkdir(parents=True, exist_ok=True)
    pins = [str(path) for path in pin_files(workspace) if path.is_file()]
    for path in [*watched, str(workspace.seeds), *pins]:
        server.watch(path)
