"""`pullbook find`"""

import sys
from pathlib import Path

import click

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
from pullbook.questions import Questions
from pullbook.render.data import found_json
from pullbook.render.terminal import found_lines
from pullbook.text.encoding import decode


@click.command(context_settings={"ignore_unknown_options": True})  # so that TEXT can be a flag
@click.argument("text")
@click.option(
    "--repo", "repos", multiple=True, metavar="R", help="Only this repository, as owner/name or name."
)
@format_option("text", "json")
@config_option
def find(text: str, repos: tuple[str, ...], form: str, config_file: Path) -> None:
    """Say which releases have a name, a flag, a variable or a message.

    It also says what added, changed and removed it. TEXT may be an error message, or `-` to read a traceback
    from standard input.
    """
    workspace = open_workspace(config_file)
    if text == "-":
        text = decode(sys.stdin.buffer.read())
    with progress() as watcher:
        catalog, found = Questions(workspace, watcher).names(text, repos)
    report_skipped(catalog.problems)
    if form == "json":
        say_json([found_json(name) for name in found])
    elif found:
        say("\n".join(found_lines(found, catalog)).rstrip())
    if not found:
        searched = ", ".join(r.repo for r in catalog.repositories if r.key in catalog.interfaces)
        tell_user("notice", f"no name, flag, variable or message that explains this was found in {searched}.")
