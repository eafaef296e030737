"""A project's interface, read from git and never run: its names, flags, variables and requirements."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.model import Repository
from pullbook.model.interface import ChangeTable, ProjectInterface
from pullbook.progress import Progress
from pullbook.releases.order import by_version, families_of, latest
from pullbook.settings import HistorySource, Workspace

if TYPE_CHECKING:
    from pullbook.interface.project import Interface


def open_interface(
    workspace: Workspace, source: HistorySource, progress: Progress, shareable: bool = False
) -> "Interface":
    """Open a history's interface for questions. Use it in a `with`."""
    from pullbook.interface.project import Interface  # its parsers are slow to load, and often not needed

    def report(task: str, done: int, total: int | None) -> None:
        progress(f"{task} of {source.name}", done, total)

    clone = Clone(workspace.clone_of(source))
    store = Cache(workspace.cache).of_repository(source.key, shareable).within(source.source)
    return Interface(clone, source.source, store.of_clone(clone.extent(), clone.is_shallow()), report)


def read_interface(
    workspace: Workspace, source: HistorySource, repository: Repository, progress: Progress, with_table: bool
) -> ProjectInterface:
    """Compare each release after `since` with the one before it, and the latest with each listed branch."""
    spans = {span: tuple(map(repository.commit_of, span)) for span in _spans(repository)}
    compared, since = {tag for span in spans for tag in span}, repository.since or ""
    families = [
        [(r.tag, r.commit) for r in family if r.tag in compared or r.date >= since]
        for family in families_of(repository).values()
    ]
    table, reports = None, {}
    with open_interface(workspace, source, progress, source.is_remote) as interface:
        if with_table:
            make = partial(interface.table, *families)
            table = interface.cache.cached("table", ChangeTable | None, families, make)
        for done, (span, commits) in enumerate(spans.items(), 1):
            if report := interface.compare(*commits):
                reports[span] = report
            progress(f"Comparing the interfaces of {source.name}", done, len(spans))
    return ProjectInterface(reports, table if any(report.has_names for report in reports.values()) else None)


def _spans(repository: Repository) -> Iterator[tuple[str, str]]:
    previous = dict(zip(repository.releases, repository.previous, strict=True))
    for release in by_version(repository):
        if (before := previous[release]) and release.date >= (repository.since or ""):
            yield before, release.tag
    if newest := latest(repository):
        yield from ((newest.tag, branch) for branch in repository.branches)
