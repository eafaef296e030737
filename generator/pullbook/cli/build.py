"""`pullbook build`"""

import logging
from pathlib import Path
from zipfile import is_zipfile

import click

from pullbook.cli.common import config_option, open_workspace, progress, relayed, report, report_skipped, say
from pullbook.cli.generate import short_path, summary
from pullbook.pipeline import build_lock, generate
from pullbook.problems import PullbookError, UsageError
from pullbook.publish.build import mkdocs_config, publish, write_offline_copy
from pullbook.publish.site_files import size_problems
from pullbook.settings import Workspace
from pullbook.views.wording import count


@click.command()
@click.option("--strict", is_flag=True, help="Fail if an input cannot be used, or if MkDocs gives a warning.")
@click.option(
    "--zip",
    "archive",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Also write an offline copy of the site to this zip file.",
)
@click.option(
    "--skip-unchecked",
    is_flag=True,
    help="Leave out a history that is not known to be public, where a site with an address would stop.",
)
@config_option
def build(strict: bool, archive: Path | None, skip_unchecked: bool, config_file: Path) -> None:
    """Generate the changelog, and build the site."""
    workspace = open_workspace(config_file)
    if archive:
        _check_zip_target(archive, workspace)
    with relayed(logging.WARNING), build_lock(workspace), progress() as watcher:
        config = mkdocs_config(workspace, strict=strict or None)
        changelog = generate(workspace, watcher, "skip" if skip_unchecked else None)
        problems = changelog.outline.catalog.problems
        if config.strict and (lost := sum(problem.severity == "error" for problem in problems)):
            report(problems)
            raise PullbookError(f"{count(lost, 'problem')} in strict mode. The site was not built.")
        report_skipped(problems)
        site = publish(changelog, workspace, config, watcher)
        if archive:
            write_offline_copy(archive, site, changelog, workspace, watcher)
        report(oversize := size_problems(site))
    say(f"{summary(changelog.outline, [*problems, *oversize])}\nSite: {short_path(site.root / 'index.html')}")
    if archive:
        say(f"Offline copy: {archive}")


def _check_zip_target(archive: Path, workspace: Workspace) -> None:
    if archive.exists() and archive.stat().st_size and not is_zipfile(archive):
        raise UsageError(f"{archive}: this exists and is not a zip file. Choose another name for --zip.")
    if any(
        archive.resolve().is_relative_to(folder.resolve()) for folder in (workspace.seeds, workspace.docs)
    ):
        raise UsageError(f"{archive}: the next build would take this for input. Put the zip file elsewhere.")
