"""`pullbook upgrade`"""

from collections.abc import Sequence
from pathlib import Path

import click

from pullbook.assemble.select import Filters
from pullbook.cli.common import config_option, format_option, progress, report_skipped, say, say_json
from pullbook.cli.log import path_option, warn_of_unknown_paths
from pullbook.model import Catalog
from pullbook.problems import PullbookError, UsageError
from pullbook.questions import PIN, Questions
from pullbook.releases.compare import Comparison
from pullbook.releases.refs import LATEST
from pullbook.render.changelog_file import LONGEST_COMMENT, upgrade_notes
from pullbook.render.data import upgrade_json
from pullbook.render.terminal import upgrade_lines
from pullbook.settings import load_workspace
from pullbook.views.upgrade import upgrade_sections

BREAKS = 3


@click.command()
@click.argument("repo", required=False)
@click.option(
    "--from", "old", metavar="REF", default=PIN, help="The version to start from. Default: your pin."
)
@click.option(
    "--to", "new", metavar="REF", default=LATEST, help="The version to move to. Default: the latest release."
)
@path_option
@click.option(
    "--code",
    "folders",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Search this code for lines that break. Default: `stack.code`.",
)
@click.option("--exit-code", is_flag=True, help=f"Exit {BREAKS} if a line of your code certainly breaks.")
@format_option("text", "markdown", "json")
@config_option
def upgrade(
    repo: str | None,
    old: str,
    new: str,
    paths: tuple[str, ...],
    folders: tuple[Path, ...],
    exit_code: bool,
    form: str,
    config_file: Path,
) -> None:
    """Say what an upgrade breaks, gains and loses.

    It compares any two versions, so it works for a downgrade too.

    REPO is `owner/name`, or the name alone. Without it, every pinned repository is compared.

    A REF is a tag, a version such as `2.11`, a commit id, a branch, `latest` or `pin`.
    """
    filters = Filters(repos=(repo,) if repo else (), paths=paths)
    workspace = load_workspace(config_file)
    with progress() as watcher:
        questions = Questions(workspace, watcher)
        code = questions.code(folders)
        if exit_code and not code:
            raise UsageError("--exit-code needs your code. Give --code, or set `code` under `stack`.")
        catalog, spans = questions.moves(filters, old or PIN, new or LATEST, links=form == "json")
        answers = [questions.with_interface(span, catalog, paths, code) for span in spans]
        spans = [questions.with_stack(span) for span, _ in answers]
    report_skipped(catalog.problems)
    report_skipped(dict.fromkeys(problem for _, problems in answers for problem in problems))
    warn_of_unknown_paths(catalog, filters)
    if form == "json":
        say_json([upgrade_json(span) for span in spans])
    else:
        spans.sort(key=lambda span: (not (span.interface and span.interface.breaks_code), not span.watched))
        moves = [list(upgrade_sections(span, catalog, filters.picks_among_changes)) for span in spans]
        lines = (line for sections in moves for line in upgrade_lines(sections))
        say(upgrade_notes(moves, LONGEST_COMMENT) if form == "markdown" else "\n".join(lines).rstrip())
    if exit_code:
        _exit_by_code(spans, catalog, from_pins=old == PIN)


def _exit_by_code(spans: Sequence[Comparison], catalog: Catalog, from_pins: bool) -> None:
    """Success means that all was checked, so a repository that could not be is an error."""
    if any(span.interface and span.interface.breaks_code for span in spans):
        click.get_current_context().exit(BREAKS)
    if not any(span.interface and span.interface.code and span.interface.code.files for span in spans):
        raise PullbookError("None of your code was checked. Mend any warning above, or give another --code.")
    unchecked = [span.repository.repo for span in spans if not (span.interface and span.interface.has_names)]
    unchecked += (key.repo for key, pin in catalog.pins.items() if pin.obstacle and from_pins)
    if unchecked:
        raise PullbookError(f"Your code was not checked against {', '.join(unchecked)}. The report says why.")
