"""`pullbook sync`"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from pullbook.assemble.gather import gather
from pullbook.cli.common import config_option, open_workspace, progress, report, report_skipped, say
from pullbook.github import RepoKey
from pullbook.github.references import Reference
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.read.folder import read_seeds
from pullbook.remote.hosts import Hosts
from pullbook.remote.store import UNCOMMITTED
from pullbook.remote.sync import Outcome, sync_site
from pullbook.settings import SYNCED, Workspace
from pullbook.views.wording import count


@click.command()
@config_option
@click.pass_context
def sync(context: click.Context, config_file: Path) -> None:
    """Update the clones and saved pull requests from GitHub.

    It also learns whether each history is public, by asking its source without credentials.

    It exits 1 if anything could not be fetched. What was fetched is kept, and the next run continues.
    """
    workspace = open_workspace(config_file)
    hosts = Hosts(os.environ, [source.host for source in workspace.settings.history])
    with progress() as watcher:
        saved, committed, skipped = _saved_pull_requests(workspace, watcher)
        outcome = sync_site(workspace, saved, committed, hosts, watcher)
    report_skipped(skipped)
    report(outcome.problems)
    for line in _summary(outcome):
        say(line)
    if any(problem.severity == "error" for problem in outcome.problems):
        context.exit(1)


class _Saved(NamedTuple):
    references: list[Reference]  # under the names that notes give them
    committed: set[RepoKey]  # the repositories of those that git may see
    skipped: list[Problem]


def _saved_pull_requests(workspace: Workspace, watcher: Progress) -> _Saved:
    seeds = workspace.settings.seeds
    readings = [r for r in read_seeds(workspace.seeds, watcher) if not r.path.startswith(f"{SYNCED}/")]
    skipped = {Problem(f"{seeds}/{r.path}", r.problem) for r in readings if r.problem}
    saved, committed = [], set()
    for key, sources in gather(readings, ()).items():
        repo = min((record.repo for record in sources.records if record.repo), default=None)
        if repo and key.number:
            saved.append(Reference(key.host, repo, key.number))
            if not all(path.startswith(f"{UNCOMMITTED}/") for path in sources.paths):
                committed.add(key.repository)
        else:
            message = "this names no repository, so it cannot be refreshed. A note can give it its `repo`."
            skipped |= {Problem(f"{seeds}/{path}", message, "notice") for path in sources.paths}
    return _Saved(saved, committed, sorted(skipped))


def _summary(outcome: Outcome) -> Iterator[str]:
    for repo, update in outcome.clones.items():
        files = ", and its clone gained its files" if update.gained_files else ""
        yield f"{repo}: history {'updated' if update.changed else 'is up to date'}{files}"
    for repo in outcome.listed:
        yield f"{repo}: all pull requests are up to date"
    counts = f"{count(outcome.refreshed, 'saved one')} checked, {len(outcome.changed):,} new or changed"
    removed = f", {outcome.removed:,} removed along with their seeds" if outcome.removed else ""
    yield f"Pull requests: {counts}{removed}"
