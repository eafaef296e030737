"""A project's interface, read from git and never run: its names, flags, variables and requirements."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pullbook.history.git.clone import Clone
from pullbook.model import Repository
from pullbook.model.interface import InterfaceReport, ProjectInterface
from pullbook.output.cache import digest, keep_if_able, recall
from pullbook.progress import Progress
from pullbook.releases.order import by_version, families_of, latest
from pullbook.settings import HistorySource, Workspace

if TYPE_CHECKING:
    from pullbook.interface.project import Interface

Value = TypeVar("Value")


def open_interface(workspace: Workspace, source: HistorySource, progress: Progress) -> "Interface":
    """Open a history's interface for questions. Use it in a `with`."""
    from pullbook.interface.project import Interface  # its parsers are slow to load, and often not needed

    def report(task: str, done: int, total: int | None) -> None:
        progress(f"{task} of {source.name}", done, total)

    return Interface(Clone(workspace.clone_of(source)), source.source, _folder(workspace, source), report)


def read_interface(
    workspace: Workspace, source: HistorySource, repository: Repository, progress: Progress, with_table: bool
) -> ProjectInterface:
    """Compare each release after `since` with the one before it, and the latest with each listed branch."""
    moves = {move: tuple(map(repository.commit_of, move)) for move in _moves(repository)}
    compared, since = {tag for move in moves for tag in move}, repository.since or ""
    families = [
        [(r.tag, r.commit) for r in family if r.tag in compared or r.date >= since]
        for family in families_of(repository).values()
    ]

    def reports(interface: "Interface") -> dict[tuple[str, str], InterfaceReport]:
        found = {}
        for done, (move, commits) in enumerate(moves.items(), 1):
            if report := interface.compare(*commits):
                found[move] = report
            progress(f"Comparing the interfaces of {source.name}", done, len(moves))
        return found

    def answer(name: str, inputs: object, ask: Callable[["Interface"], Value]) -> Value:
        """An answer is kept for the same inputs, or if files were missing, until the clone gains any."""
        file, key = folder and folder / name, digest(inputs, source.source)
        kept: tuple[bytes, str | None, Value] | None = recall(file) if file else None
        if not kept or kept[0] != key or (kept[1] and kept[1] != extent()):
            value = ask(interface())
            kept = key, None if interface().is_whole else extent(), value
            if file:
                keep_if_able(file, kept)
        return kept[2]

    folder, extent = _folder(workspace, source), cache(Clone(workspace.clone_of(source)).extent)
    with ExitStack() as stack:
        # It is opened only if something is not cached, and then once for both.
        interface = cache(lambda: stack.enter_context(open_interface(workspace, source, progress)))
        whole = answer("table", families, lambda opened: opened.table(*families)) if with_table else None
        found = answer("reports", moves, reports)
    return ProjectInterface(found, whole if any(report.has_names for report in found.values()) else None)


def _folder(workspace: Workspace, source: HistorySource) -> Path | None:
    """Where answers are kept. A shallow clone keeps none, since deepening it can change them."""
    return (
        None if Clone(workspace.clone_of(source)).is_shallow() else workspace.cache_of(source) / "interface"
    )


def _moves(repository: Repository) -> Iterator[tuple[str, str]]:
    previous = dict(zip(repository.releases, repository.previous, strict=True))
    for release in by_version(repository):
        if (before := previous[release]) and release.date >= (repository.since or ""):
            yield before, release.tag
    if newest := latest(repository):
        yield from ((newest.tag, branch) for branch in repository.branches)
