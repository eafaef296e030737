"""`pullbook log`"""

import datetime
from collections.abc import Sequence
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
    tell_user,
)
from pullbook.cli.mine import print_touching, tell_of_gaps
from pullbook.github import RepoKey
from pullbook.model import KINDS, STATES, Catalog, Entry
from pullbook.problems import UsageError
from pullbook.questions import Questions
from pullbook.releases.caveats import how_it_was_read, share_in
from pullbook.releases.compare import Comparison
from pullbook.render.changelog_file import changelog, upgrade_notes
from pullbook.render.data import entries_csv, entry_json
from pullbook.render.terminal import log_lines
from pullbook.settings import Workspace
from pullbook.views import wording
from pullbook.views.upgrade import upgrade_sections

LOSSES_NAMED = 20
_STATE = click.Choice([*STATES, "reverted", "unknown"])
_DAY = click.DateTime(["%Y-%m-%d"])

path_option = click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="GLOB",
    help="Only changes to files that match this glob, written as in .gitignore.",
)


@click.command()
@click.option("--project", "projects", multiple=True, metavar="P", help="Only this project, by name or slug.")
@click.option(
    "--repo", "repos", multiple=True, metavar="R", help="Only this repository, as owner/name or name."
)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(KINDS), help="Only this kind.")
@click.option("--state", "states", multiple=True, type=_STATE, help="Only this state.")
@click.option("--component", "components", multiple=True, metavar="C", help="Only this component.")
@click.option(
    "--grep",
    "texts",
    multiple=True,
    metavar="TEXT",
    help="Only entries whose title, description or commit messages have this text, from a word's start.",
)
@path_option
@click.option("--watched", is_flag=True, help="Only changes to the paths under a history's `watch`.")
@click.option("--mine", is_flag=True, help="Only changes to the definitions that `stack.code` reaches.")
@click.option("--since", type=_DAY, metavar="DAY", help="Only from this day on, as 2026-03-02.")
@click.option("--until", type=_DAY, metavar="DAY", help="Only up to and including this day.")
@click.option("--from", "old", metavar="REF", help="Only what this release, branch or commit lacks.")
@click.option("--to", "new", metavar="REF", help="Only what this release, branch or commit has.")
@format_option("text", "markdown", "json", "csv")
@config_option
def log(
    watched: bool,
    mine: bool,
    since: datetime.datetime | None,
    until: datetime.datetime | None,
    old: str | None,
    new: str | None,
    form: str,
    config_file: Path,
    **wanted: tuple[str, ...],
) -> None:
    """List pull requests and direct commits, newest first.

    Entries in every state are listed unless you give `--state`. Repeat a filter to accept any of several
    values.

    `--from A --to B` lists what B has and A lacks, which is what an upgrade gains. It warns about anything
    that A has and B lacks.

    `--mine` says which definitions each entry changes, and lists the fixes that your pin lacks first.
    """
    workspace = open_workspace(config_file)
    filters = Filters(
        **wanted, since=_day(since), until=_day(until), watched=_watched(workspace) if watched else None
    )
    code = user_code(workspace) if mine else None
    if mine and not code:
        raise UsageError("--mine needs your code. List its folders under `code`, in `stack`.")
    with progress() as watcher:
        questions = Questions(workspace, watcher)
        if old or new:
            catalog, spans = questions.spans(filters, old, new, links=form == "json")
            if form == "markdown" and not filters.picks_among_changes and not mine:
                reports = (questions.checked(span, catalog)[0].interface for span in spans)
                spans = [span._replace(interface=report) for span, report in zip(spans, reports, strict=True)]
        else:
            catalog, spans = questions.entries(filters, links=form == "json"), []
        traces = questions.traces(catalog, filters, spans, code) if code else []
    report_skipped([*catalog.problems, *(code.problems if code else ())])
    warn_of_unknown_paths(catalog, filters)
    entries = [entry for span in spans for entry in span.gained] if spans else _matching(catalog, filters)
    touches = {key: own for trace in traces for key, own in trace.touches.items()}
    for span in spans:
        _warn_of_losses(span._replace(lost=[e for e in span.lost if not mine or e.key in touches]))
        if caveat := wording.left_out(span.repository, span.old, span.new):
            tell_user("warning", f"{caveat} Set an earlier `since` in its history.")
    if mine:
        tell_of_gaps(traces, entries, catalog)
        print_touching([entry for entry in entries if entry.key in touches], touches, form, catalog)
    elif spans and form == "markdown":
        say(
            upgrade_notes(
                [list(upgrade_sections(span, catalog, filters.picks_among_changes)) for span in spans]
            )
        )
    else:
        _print(entries, form, catalog)


def warn_of_unknown_paths(catalog: Catalog, filters: Filters) -> None:
    """Say how many entries a filter on paths could not judge."""
    others = replace(filters, paths=(), watched=None)
    if filters.by_path and (count := sum(entry.facts.files is None for entry in others.select(catalog))):
        tell_user(
            "notice", f"{wording.count(count, 'entry', 'entries')} left out, since their paths are unknown."
        )


def _watched(workspace: Workspace) -> dict[RepoKey, tuple[str, ...]]:
    if not (globs := workspace.watched):
        raise UsageError("--watched needs paths. List them under a history's `watch`.")
    return globs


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


def _warn_of_losses(span: Comparison) -> None:
    if span.lost:
        lines = [f"{span.old} has {wording.count(len(span.lost), 'change')} that {span.target} lacks:"]
        for entry in span.lost[:LOSSES_NAMED]:
            share = share_in(entry, span.target)
            named = f"{wording.reference(entry.facts)} {wording.title(entry.facts)}"
            lines.append(f"{named} ({share})" if share else named)
        if len(span.lost) > LOSSES_NAMED:
            lines.append(f"and {len(span.lost) - LOSSES_NAMED:,} more; `--format markdown` lists them all.")
        tell_user("warning", "\n  ".join([*lines, *how_it_was_read(span.repository)]))
