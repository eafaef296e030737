"""`pullbook follow`"""

from pathlib import Path

import click

from pullbook.cli.common import config_option, report_skipped, say
from pullbook.problems import UsageError
from pullbook.settings import load_workspace
from pullbook.settings.edit import add_to_settings, editing, remove_histories
from pullbook.stack.follow import Follower


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option(
    "--code",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path, exists=True),
    help="Add this as your own code, even if it is a clone.",
)
@config_option
def follow(sources: tuple[str, ...], code: tuple[Path, ...], config_file: Path) -> None:
    """Add repositories, lock files or your code to the settings.

    A SOURCE can be a repository, given as `owner/name`, a URL or a local clone. It can also be a file that
    pins your versions, such as `uv.lock` or a Dockerfile, or a folder of your own code. The rest of the
    settings file stays as it is.
    """
    if not sources and not code:
        raise UsageError("Name what to follow, as in `pullbook follow owner/name ../app/uv.lock`.")
    with editing(config_file) as workspace:
        follower = Follower(workspace)
        follower.follow(sources, code)
        if follower.additions:
            add_to_settings(config_file, follower.additions)
        say("\n".join(follower.report))
        _take_out_own_code(config_file)
    report_skipped(follower.problems)
    if follower.additions:
        first = "`pullbook sync`, and then " if follower.needs_sync else ""
        say(f"\nNext: run {first}`pullbook status` or `pullbook build`.")


def _take_out_own_code(config_file: Path) -> None:
    """Remove the histories that hold the user's code. If the file cannot be edited there, warn of them."""
    workspace = load_workspace(config_file)
    if workspace.left_out and remove_histories(config_file, workspace.left_out):
        for source, code in workspace.left_out.items():
            say(f"took   {source.repo} out of `history`, since it holds your own code, {code}")
    else:
        report_skipped(workspace.problems)
