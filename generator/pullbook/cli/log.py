import datetime
from collections.abc import Sequence
from pathlib import Path

import click

from pullbook.assemble.select import Filters, upgrade
from pullbook.cli.common import (
    config_option,
    format_option,
    progress,
    report_skipped,
    say,
    say_json,
    tell_user,
)
from pullbook.model import KINDS, STATES, Catalog, Entry
from pullbook.pipeline import load_catalog
from pullbook.releases.compare import Comparison
from pullbook.render.changelog_file import changelog, upgrade_notes
from pullbook.render.data import entries_csv, entry_json
from pullbook.render.terminal import log_lines
from pullbook.settings import load_workspace
from pullbook.views import wording

LOSSES_NAMED = 20
_STATE = click.Choice([*STATES, "reverted", "unknown"])
_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.option("--project", "projects", multiple=True, metavar="P", help="Only this project, by name or slug.")
@click.option("--repo", "repos", multiple=True, metavar="R", help="Only this repository, as owner/name.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(KINDS), help="Only this kind.")
@click.option("--state", "states", multiple=True, type=_STATE, help="Only this state.")
@click.option("--since", type=_DAY, metavar="DAY", help="Only from this day on, as 2026-03-02.")
@click.option("--until", type=_DAY, metavar="DAY", help="Only up to and including this day.")
@click.option("--from", "old", metavar="TAG", help="Only what this release lacks.")
@click.option("--to", "new", metavar="TAG", help="Only what this release has.")
@format_option("text", "markdown", "json", "csv")
@config_option
def log(
    since: datetime.datetime | None,
    until: datetime.datetime | None,
    old: str | None,
    new: str | None,
    form: str,
    config_file: Path,
    **wanted: tuple[str, ...],
) -> None:
    """List entries, in every state, newest first.

    Repeat --project, --repo, --kind or --state to accept any of several values.

    `--from A --to B` is the upgrade list: what B has and A lacks. It warns about anything that A has and
    B lacks.
    """
    filters = Filters(**wanted, since=_day(since), until=_day(until))
    workspace = load_workspace(config_file)
    with progress() as watcher:
        catalog = load_catalog(workspace, watcher, form == "json", filters.repos, filters.select)
    report_skipped(catalog.problems)
    if not old and not new:
        _print(_matching(catalog, filters), form, catalog)
        return
    span = upgrade(catalog, filters, old, new)
    target = new or span.repository.branches[0]
    _warn_of_losses(span, old, target)
    if caveat := wording.left_out(span.repository, old, new):
        tell_user("warning", f"{caveat} Set an earlier `since` in its history.")
    if form == "markdown":
        title = f"{span.repository.repo}: {old or 'the start'} to {target}"
        caveat = caveat or ("This list is filtered." if filters.picks_among_changes else None)
        say("\n".join(upgrade_notes(title, span.gained, span.lost, caveat)).rstrip())
    else:
        _print(span.gained, form, catalog)


def _day(moment: datetime.datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None


def _matching(catalog: Catalog, filters: Filters) -> list[Entry]:
    entries = filters.select(catalog)
    if not entries:
        names = ", ".join(project.name for project in catalog.projects)
        is_misnamed = names and not any(map(filters.is_about, catalog.entries.values()))
        tell_user("notice", "no entry matches." + (f" The projects are: {names}." if is_misnamed else ""))
    return entries


def _print(entries: Sequence[Entry], form: str, catalog: Catalog) -> None:
    if form == "json":
        say_json([entry_json(entry) for entry in entries])
    elif form == "csv":
        say(entries_csv(entries).removesuffix("\n"))
    elif form == "markdown":
        say("\n".join(changelog(entries, catalog)).rstrip())
    elif entries:
        say("\n".join(log_lines(entries)))


def _warn_of_losses(span: Comparison, old: str | None, target: str) -> None:
    if span.lost:
        lines = [f"{old} has {wording.count(len(span.lost), 'change')} that {target} lacks:"]
        lines += (f"{wording.reference(e.facts)} {wording.title(e.facts)}" for e in span.lost[:LOSSES_NAMED])
        if len(span.lost) > LOSSES_NAMED:
            lines.append(f"and {len(span.lost) - LOSSES_NAMED:,} more; `--format markdown` lists them all.")
        tell_user("warning", "\n  ".join(lines))
