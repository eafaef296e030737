from pathlib import Path

import click

from pullbook.assemble.select import Filters
from pullbook.cli.common import config_option, format_option, progress, report_skipped, say, say_json
from pullbook.cli.log import path_option, warn_of_unknown_paths
from pullbook.questions import PIN, Questions
from pullbook.releases.refs import LATEST
from pullbook.render.changelog_file import upgrade_notes
from pullbook.render.data import upgrade_json
from pullbook.render.terminal import upgrade_lines
from pullbook.settings import load_workspace


@click.command()
@click.argument("repo", required=False)
@click.option("--from", "old", metavar="REF", default=PIN, help="What you run. Default: its `pin`.")
@click.option(
    "--to", "new", metavar="REF", default=LATEST, help="What you want. Default: the latest release."
)
@path_option
@format_option("text", "markdown", "json")
@config_option
def upgrade(
    repo: str | None, old: str, new: str, paths: tuple[str, ...], form: str, config_file: Path
) -> None:
    """Say what a move between two versions breaks, gains and loses, in either direction.

    REPO is `owner/name`, or the name alone. Without it, every pinned repository is compared.

    A REF is a tag, a version such as `2.11`, a commit id, a branch, `latest` or `pin`.
    """
    filters = Filters(repos=(repo,) if repo else (), paths=paths)
    workspace = load_workspace(config_file)
    with progress() as watcher:
        questions = Questions(workspace, watcher)
        catalog, spans = questions.moves(filters, old or PIN, new or LATEST, links=form == "json")
        spans = [questions.with_interface(span, catalog, paths) for span in spans]
    report_skipped(catalog.problems)
    warn_of_unknown_paths(catalog, filters)
    if form == "json":
        say_json([upgrade_json(span) for span in spans])
    else:
        write = upgrade_notes if form == "markdown" else upgrade_lines
        say(
            "\n".join(
                line for span in spans for line in write(span, catalog, filters.picks_among_changes)
            ).rstrip()
        )
