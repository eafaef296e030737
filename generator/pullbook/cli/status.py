"""`pullbook status`"""

from pathlib import Path

import click

from pullbook.catalogs import load_catalog
from pullbook.check.stack import unread_pins
from pullbook.check.upgrade import check_upgrade
from pullbook.cli.common import (
    config_option,
    format_option,
    open_workspace,
    progress,
    report_skipped,
    say,
    say_json,
)
from pullbook.model import Repository
from pullbook.model.interface import InterfaceReport
from pullbook.render.layouts import LAYOUTS
from pullbook.render.status import status_json, status_lines
from pullbook.views.stack import stack_view


@click.command()
@format_option("text", "markdown", "json")
@config_option
def status(form: str, config_file: Path) -> None:
    """Say which versions you run, and how far behind they are.

    For each pull request that you follow, it says whether your version has it, or which upgrade does.
    """
    workspace = open_workspace(config_file)
    with progress() as watcher:

        def compare(repository: Repository, old: str, new: str) -> InterfaceReport | None:
            report = check_upgrade(workspace, catalog, repository, old, new, None, watcher).report
            return None if report and report.lacks_files else report  # its count would be too low

        catalog = load_catalog(workspace, watcher, links=False)
        view = stack_view(catalog, compare)
        unchecked = list(unread_pins(workspace, catalog, workspace.settings.history))
    # The text has each pin's obstacle already.
    told = {pin.obstacle for pin in catalog.pins.values()} if form == "text" else set()
    report_skipped(problem for problem in catalog.problems if problem.message not in told)
    if form == "json":
        say_json(status_json(view, unchecked))
    else:
        say("\n".join(status_lines(view, unchecked, LAYOUTS[form])).strip())
