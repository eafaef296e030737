"""`pullbook upgrade`"""

from dataclasses import replace
from pathlib import Path

import click

from pullbook.assemble.select import Filters
from pullbook.check.stack import user_code
from pullbook.cli.common import (
    config_option,
    format_option,
    open_workspace,
    progress,
    report_skipped,
    say,
    say_json,
)
from pullbook.cli.fixing import Findings, edit_options, make_edits, print_edits, refuse_both, steps_after
from pullbook.cli.log import path_option, warn_of_unknown_paths
from pullbook.history.ends import PIN
from pullbook.model.checkup import BREAKS
from pullbook.model.interface import Finding
from pullbook.problems import PullbookError, UsageError
from pullbook.questions import Questions, Upgrades
from pullbook.releases.compare import Comparison
from pullbook.releases.refs import LATEST
from pullbook.render.changelog_file import LONGEST_COMMENT, upgrade_notes
from pullbook.render.checkup.text import inert
from pullbook.render.data import upgrades_json
from pullbook.render.terminal import upgrade_lines
from pullbook.text.english import some
from pullbook.views.upgrade import unchecked_section, upgrade_sections

PLACES_NAMED = 3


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
@click.option(
    "--exit-code",
    is_flag=True,
    help=f"Exit {BREAKS} if a line of your code certainly breaks, or else 1 if anything was not checked.",
)
@edit_options
@format_option("text", "markdown", "json")
@config_option
def upgrade(
    repo: str | None,
    old: str,
    new: str,
    paths: tuple[str, ...],
    folders: tuple[Path, ...],
    exit_code: bool,
    diff: bool,
    fix: bool,
    form: str,
    config_file: Path,
) -> None:
    """Say what an upgrade breaks, gains and loses.

    It compares any two versions, so it works for a downgrade too.

    REPO is `owner/name`, or the name alone. Without it, every pinned repository is compared.

    A REF is a tag, a version such as `2.11`, a commit id, a branch, `latest` or `pin`.
    """
    refuse_both(diff, fix)
    filters = Filters(repos=(repo,) if repo else (), paths=paths)
    workspace = open_workspace(config_file)
    code = user_code(workspace, folders)
    if not code and (option := "--exit-code" if exit_code else "--diff" if diff else "--fix" if fix else ""):
        raise UsageError(f"{option} needs your code. Give --code, or set `code` under `stack`.")

    def compared() -> Upgrades:
        with progress() as watcher:
            return Questions(workspace, watcher).upgrades(
                filters, old or PIN, new or LATEST, form == "json", code
            )

    upgrades = compared()
    findings = _findings(upgrades)
    if fix and make_edits(findings):
        code = user_code(workspace, folders)
        upgrades = compared()
        upgrades = upgrades._replace(spans=[_after_edits(span, findings) for span in upgrades.spans])
    catalog, spans, unchecked = upgrades
    if not spans and not exit_code:
        raise UsageError("\n".join(map(str, unchecked)))
    report_skipped([*catalog.problems, *(code.problems if code else ())])
    warn_of_unknown_paths(catalog, filters)
    if diff and code:
        print_edits(findings, code.folders, is_whole=not unchecked)
    elif form == "json":
        say_json(upgrades_json(spans, unchecked, catalog))
    else:
        _print(upgrades, form, filters.picks_among_changes)
    if exit_code and any(span.interface and span.interface.breaks_code for span in spans):
        click.get_current_context().exit(BREAKS)
    if exit_code and unchecked:
        places = list(dict.fromkeys(each.place for each in unchecked))
        raise PullbookError(f"Something was not checked: {some(places, PLACES_NAMED)}. The report says why.")


def _findings(upgrades: Upgrades) -> dict[str, list[Finding]]:
    return {
        span.repository.repo: [finding for change in span.interface.changes for finding in change.findings]
        for span in upgrades.spans
        if span.interface
    }


def _after_edits(span: Comparison, before: Findings) -> Comparison:
    if not (report := span.interface):
        return span
    steps = steps_after(report.steps, span.target, before.get(span.repository.repo, ()))
    return span._replace(interface=replace(report, steps=steps))


def _print(upgrades: Upgrades, form: str, is_filtered: bool) -> None:
    catalog, spans, unchecked = upgrades
    spans = sorted(
        spans, key=lambda s: (not (s.interface and s.interface.breaks_code), not s.conflicts, not s.watched)
    )
    parts = [list(upgrade_sections(span, catalog, is_filtered, is_whole=not unchecked)) for span in spans]
    if unchecked:
        parts.insert(0, [unchecked_section(unchecked)])
    lines = (inert(line) for sections in parts for line in upgrade_lines(sections))
    say(upgrade_notes(parts, LONGEST_COMMENT) if form == "markdown" else "\n".join(lines).rstrip())
