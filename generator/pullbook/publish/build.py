"""Run MkDocs for `pullbook build` and `pullbook serve`."""

import errno
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from pullbook.output.folder import OwnedFolder
from pullbook.pipeline import Changelog
from pullbook.problems import PullbookError, UsageError
from pullbook.progress import Progress
from pullbook.publish import internals
from pullbook.publish.plugin import PullbookPlugin
from pullbook.publish.private import check_folders
from pullbook.publish.site_build import SiteBuild
from pullbook.publish.site_files import Destination, refuse_unlisted_build
from pullbook.settings import Workspace, open_config
from pullbook.support.files import write_zip, writing_temporary_files

_NOT_ENABLED = (
    "mkdocs.yml: the pullbook plugin has `enabled: false`, or is in a group that is not enabled. "
    "Enable it, or run `mkdocs` itself."
)


def mkdocs_config(workspace: Workspace, **overrides: object) -> MkDocsConfig:
    """Load MkDocs' settings, and refuse those that a build cannot use."""
    workspace.docs.mkdir(parents=True, exist_ok=True)  # git keeps no empty folder
    try:
        config = load_config(open_config(workspace.config_file), **overrides)  # type: ignore[arg-type]
    except MkDocsException as error:
        raise UsageError(f"{workspace.config_file.name}: MkDocs refuses it. {error.message}") from None
    # Material's `group` loads its plugins only once the build has begun.
    if not _plugin(config) and not any("group" in name for name in config.plugins):
        raise UsageError(_NOT_ENABLED)
    check_folders(workspace, config.site_dir)
    return config


def publish(
    changelog: Changelog, workspace: Workspace, config: MkDocsConfig, progress: Progress
) -> OwnedFolder:
    """Build the site, without letting MkDocs empty its folder."""
    site = OwnedFolder(Path(config.site_dir))
    refuse_unlisted_build(site, changelog.folder)
    _build(changelog, workspace, config, Destination(site, workspace.cache, progress))
    return site


def write_offline_copy(
    archive: Path, site: OwnedFolder, changelog: Changelog, workspace: Workspace, progress: Progress
) -> None:
    """Zip the site, or a temporary copy without directory URLs, which do not work from disk."""
    with TemporaryDirectory(prefix="pullbook-") as folder:
        if workspace.directory_urls:
            site, config = OwnedFolder(Path(folder)), mkdocs_config(workspace, use_directory_urls=False)
            _build(changelog, workspace, config, Destination(site, None, progress))
        progress("Zipping", 0, None)
        files = ((path, site.read(path)) for path in sorted(site.claimed))
        write_zip(archive, files, changelog.outline.newest_time)


def preview(workspace: Workspace, dev_addr: str | None) -> None:
    """Run MkDocs' preview server."""
    from mkdocs.commands.serve import serve  # a build need not import it

    address = mkdocs_config(workspace, dev_addr=dev_addr).dev_addr
    try:
        # MkDocs reopens the file by name for each rebuild.
        serve(open_config(workspace.config_file), dev_addr=dev_addr)  # type: ignore[arg-type]
    except MkDocsException as error:
        raise PullbookError(f"MkDocs stopped. {error.message}") from None
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise PullbookError(f"{address} is in use. Choose another address with --dev-addr.") from None


def _build(
    changelog: Changelog, workspace: Workspace, config: MkDocsConfig, destination: Destination
) -> None:
    def hand_over(config: MkDocsConfig) -> None:
        if not (plugin := _plugin(config)):
            raise UsageError(_NOT_ENABLED)
        if not builds:  # a translated site gets here once for each language
            plugin.site_build = SiteBuild(changelog, workspace, config, destination)
            builds.append(plugin.site_build)

    builds: list[SiteBuild] = []
    internals.before_each_run(config, hand_over)
    internals.skip_hidden_folders(config.theme)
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
    builds[0].finish()
    destination.folder.finish()


def _plugin(config: MkDocsConfig) -> PullbookPlugin | None:
    return next((plugin for plugin in config.plugins.values() if isinstance(plugin, PullbookPlugin)), None)


def _copy(staging: Path, folder: OwnedFolder) -> None:
    files = [Path(parent, name) for parent, _, names in os.walk(staging) for name in names]
    paths = {file.relative_to(staging).as_posix(): file for file in files}
    folder.adopt(_left_by_mkdocs(folder, paths))
    folder.claim(paths)
    for path, file in paths.items():
        folder.write(path, file.read_bytes())


def _left_by_mkdocs(site: OwnedFolder, replacements: Mapping[str, Path]) -> list[str]:
    """Return the files in the way that `mkdocs build` wrote, as in a site older than its changelog."""
    if not all(os.path.isfile(site.at(path)) for path in internals.SITEMAPS):
        return []

    def is_generated(path: str) -> bool:
        data = site.read(path)
        # Once there is a list, a page that is not on it may be the user's edited copy of another.
        may_be_a_page = path == "404.html" or (not site.owned and path.endswith(".html"))
        return (
            data == replacements[path].read_bytes()
            or path.startswith(internals.SEARCH_INDEX)
            or (may_be_a_page and bool(internals.GENERATOR_TAG.search(data)))
        )

    unlisted = (path for path in replacements.keys() - site.owned if os.path.isfile(site.at(path)))
    return [*internals.SITEMAPS, *filter(is_generated, unlisted)]
