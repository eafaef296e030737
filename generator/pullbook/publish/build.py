"""Run MkDocs for `pullbook build`, without letting it empty the site folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from pullbook.files import writing_temporary_files
from pullbook.output import OwnedFolder
from pullbook.output.folder import MANIFEST
from pullbook.problems import PullbookError, UsageError
from pullbook.progress import Progress
from pullbook.publish.edition import Edition
from pullbook.publish.plugin import PullbookPlugin
from pullbook.publish.press import Destination
from pullbook.publish.theme import skip_hidden_folders
from pullbook.render.book import Book
from pullbook.settings import Workspace, open_config


def mkdocs_config(workspace: Workspace, **overrides: object) -> MkDocsConfig:
    workspace.docs.mkdir(parents=True, exist_ok=True)  # git keeps no empty folder
    try:
        config = load_config(open_config(workspace.config_file), **overrides)  # type: ignore[arg-type]
    except MkDocsException as error:
        raise UsageError(f"{workspace.config_file.name}: MkDocs refuses it. {error.message}") from None
    _plugin(config).check_site_folder(config)
    return config


def publish(book: Book, workspace: Workspace, config: MkDocsConfig, progress: Progress) -> OwnedFolder:
    site = Path(config.site_dir)
    was_built_before = (site / MANIFEST).exists() or (site / "sitemap.xml.gz").exists()
    destination = Destination(OwnedFolder(site, overwrite=was_built_before), workspace.cache, progress)
    _build(book, config, destination)
    return destination.folder


@contextmanager
def offline_copy(book: Book, workspace: Workspace, progress: Progress) -> Iterator[OwnedFolder]:
    """A second build, for sites with directory URLs, which do not work from disk."""
    with TemporaryDirectory(prefix="pullbook-") as folder:
        destination = Destination(OwnedFolder(Path(folder)), None, progress)
        _build(book, mkdocs_config(workspace, use_directory_urls=False), destination)
        yield destination.folder


def _build(book: Book, config: MkDocsConfig, destination: Destination) -> None:
    plugin = _plugin(config)
    plugin.edition = Edition(book, plugin.settings.output, config, destination)
    skip_hidden_folders(config.theme)
    destination.progress("Running MkDocs", 0, None)
    with writing_temporary_files(), TemporaryDirectory(prefix="pullbook-") as staging:
        config.site_dir = staging
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        except MkDocsException as error:
            raise PullbookError(f"MkDocs stopped. {error.message}") from None
        finally:
            config.plugins.on_shutdown()
        _copy(Path(staging), destination.folder)
    plugin.edition.finish()
    destination.folder.finish()


def _plugin(config: MkDocsConfig) -> PullbookPlugin:
    for plugin in config.plugins.values():
        if isinstance(plugin, PullbookPlugin):
            return plugin
    raise UsageError(
        "mkdocs.yml: the pullbook plugin has `enabled: false`. Enable it, or run `mkdocs` itself."
    )


def _copy(staging: Path, folder: OwnedFolder) -> None:
    files = [Path(parent, name) for parent, _, names in os.walk(staging) for name in names]
    paths = {file.relative_to(staging).as_posix(): file for file in files}
    folder.claim(paths)
    for path, file in paths.items():
        folder.write(path, file.read_bytes())
