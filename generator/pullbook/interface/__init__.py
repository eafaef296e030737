"""A project's interface, read from git and never run: its names, flags, variables and requirements."""

from typing import TYPE_CHECKING

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.progress import Progress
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
