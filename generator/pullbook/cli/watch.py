"""Shows long work: a bar on a terminal, plain lines elsewhere, and nothing while the work is still short."""

import sys
import time
from typing import TYPE_CHECKING

import click

from pullbook.text import clean_line

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_FRAMES = 0.1
SECONDS_BETWEEN_LINES = 3.0


class Watcher:
    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: rich.progress.Progress | None = None

    def __call__(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        if sys.stderr.isatty():
            self._due = now + SECONDS_BETWEEN_FRAMES
            self._draw(clean_line(task), done, total)
        else:
            self._due = now + SECONDS_BETWEEN_LINES
            count = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
            click.echo(clean_line(task) + count, err=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _draw(self, task: str, done: int, total: int | None) -> None:
        self._bar = self._bar or _start_bar()
        for previous in self._bar.task_ids:
            self._bar.remove_task(previous)
        self._bar.add_task(task, completed=done, total=total)
        self._bar.refresh()


def _start_bar() -> "rich.progress.Progress":
    # Imported here because most runs end before any bar is due.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # With no refresh thread, the build stays free to fork its workers.
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    bar.start()
    return bar
