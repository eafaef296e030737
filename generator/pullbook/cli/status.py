"""`pullbook status`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pullbook.catalogs import load_catalog
from pullbook.check.stack import unread_pins, user_code
from pullbook.check.upgrade import check_upgrade
from pullbook.cli.common import (
    config_option,
    format_option,
    open_workspace,
    progress,
    report_skipped,
    say,
    say_json,
    tell_user,
)
from pullbook.histories import NO_RANGE
from pullbook.model import Repository
from pullbook.model.interface import InterfaceReport
from pullbook.problems import UsageError
from pullbook.render.layouts import LAYOUTS
from pullbook.render.status import status_json, status_lines
from pullbook.settings import Workspace
from pullbook.views.stack import stack_view

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode


@click.command()
@format_option("text", "markdown", "json")
@config_option
def status(form: str, config_file: Path) -> None:
    """Say which versions you run, and how far behind they are.

    For each pull request that you follow, it says whether your version has it, or which upgrade does. With
    `stack.code`, it names the newest release that breaks none of your code.
    """
    workspace = open_workspace(config_file)
    with progress() as watcher:

        def compare(repository: Repository, old: str, new: str) -> InterfaceReport | None:
            report = check_upgrade(workspace, catalog, repository, old, new, code, watcher).report
            return None if report and report.lacks_files else report  # its count would be too low

        catalog = load_catalog(workspace, watcher, links=False, between=NO_RANGE)
        code = _code_of(workspace) if catalog.pins else None
        view = stack_view(catalog, compare)
        unchecked = list(unread_pins(workspace, catalog, workspace.settings.history))
    # The text has each pin's obstacle already.
    told = {pin.obstacle for pin in catalog.pins.values()} if form == "text" else set()
    report_skipped(problem for problem in catalog.problems if problem.message not in told)
    if form == "json":
        say_json(status_json(view, unchecked))
    else:
        say("\n".join(status_lines(view, unchecked, LAYOUTS[form])).strip())


def _code_of(workspace: Workspace) -> "UserCode | None":
    """The rest of the answer does not need the code, which a checkout of the site alone may lack."""
    try:
        return user_code(workspace)
    except UsageError as error:
        tell_user("warning", str(error))
        return None
