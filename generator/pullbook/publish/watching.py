"""What the preview server watches, and how it reports a failed rebuild."""

import os
from typing import TYPE_CHECKING

from mkdocs.exceptions import Abort, MkDocsException

from pullbook.settings import Workspace

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer


def explain_errors(server: "LiveReloadServer") -> None:
    """The server prints a traceback for any failure but an `Abort`, even for a typo in mkdocs.yml."""
    rebuild = server.builder

    def builder() -> None:
        try:
            rebuild()
        except MkDocsException as error:
            raise Abort(f"error: {error.message}") from None

    server.builder = builder


def watch_sources(server: "LiveReloadServer", workspace: Workspace) -> None:
    """Add the seeds, and hide the output folder: polling 10,000 files idles at a third of a core."""
    from watchdog.observers.polling import PollingObserverVFS  # a plain build need not import it

    output = os.path.abspath(workspace.output)

    def list_folder(folder: str | None) -> list[os.DirEntry[str]]:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.path != output]

    # MkDocs has no way to leave a folder out, so its watches move to an observer that cannot see it.
    watched = [path for path, times in server._watched_paths.items() for _ in range(times)]
    for path in watched:
        server.unwatch(path)
    server.observer = PollingObserverVFS(os.stat, list_folder, polling_interval=server.observer.timeout)  # type: ignore[arg-type, assignment]
    workspace.seeds.mkdir(parents=True, exist_ok=True)
    for path in [*watched, str(workspace.seeds)]:
        server.watch(path)
