"""What the commands share: their options, and how they print results, problems and progress."""

import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click

from pullbook.problems import Problem, Severity
from pullbook.progress import Progress
from pullbook.settings import Workspace, load_workspace
from pullbook.text import clean_line, clean_text

_COLOURS = {"error": "red", "warning": "yellow", "notice": "cyan"}

config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(path_type=Path),
    default="mkdocs.yml",
    show_default=True,
    help="The site's settings.",
)
pins_option = click.option(
    "--pins",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Take the versions from this file. Default: the files that are found.",
)

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_FRAMES = 0.1
SECONDS_BETWEEN_LINES = 3.0


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Any]:
    """Make a `--format` option with these choices."""
    choice = click.Choice(formats)
    return click.option("--format", "form", type=choice, default="text", help="How to print. Default: text.")


def say(text: str) -> None:
    """Print a result. Control characters are dropped, so outside text cannot drive the terminal."""
    click.echo(clean_text(text))


def say_json(value: object) -> None:
    """Print a result as JSON."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def tell_user(severity: Severity, message: str) -> None:
    """Print a labelled message on standard error."""
    label = click.style(f"{severity}:", fg=_COLOURS[severity], bold=True)
    click.echo(f"{label} {clean_text(message)}", err=True)


def report(problems: Iterable[Problem]) -> None:
    """Print each problem with its own severity."""
    for problem in problems:
        tell_user(problem.severity, str(problem))


def open_workspace(config_file: Path) -> Workspace:
    """Load a site's settings, and warn of what was left out of them."""
    workspace = load_workspace(config_file)
    report(workspace.problems)
    return workspace


def report_skipped(problems: Iterable[Problem]) -> None:
    """Report problems that the command carries on past, so none of them is its error."""
    for problem in problems:
        tell_user("notice" if problem.severity == "notice" else "warning", str(problem))


@contextmanager
def progress() -> Iterator[Progress]:
    """Show long work until the block ends: a bar on a terminal, plain lines elsewhere, nothing at first."""
    due, owner = time.monotonic() + QUIET_SECONDS, os.getpid()

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal due
        if (now := time.monotonic()) < due:
            return
        if sys.stderr.isatty() and os.getpid() == owner:  # workers cannot share a bar
            due = now + SECONDS_BETWEEN_FRAMES
            bar()(clean_line(task), done, total)
        else:
            due = now + SECONDS_BETWEEN_LINES
            count = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
            click.echo(clean_line(task) + count, err=True)

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_bar()))
        yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    # Imported here because most runs end before any bar is due.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    def draw(task: str, done: int, total: int | None) -> None:
        for previous in bar.task_ids:
            bar.remove_task(previous)
        bar.add_task(task, completed=done, total=total)
        bar.refresh()

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # With no refresh thread, the build stays free to fork its workers.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        yield draw


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().removeprefix("pullbook: ").removeprefix("notice: ")
        if record.levelno >= logging.ERROR:
            tell_user("error", message)
        elif record.levelno >= logging.WARNING or message.startswith("warning: "):
            tell_user("warning", message.removeprefix("warning: "))
        elif not message.startswith("Page skipped"):  # said of each shell
            tell_user("notice", message)


@contextmanager
def relayed(level: int) -> Iterator[None]:
    """Print MkDocs' log from `level` up as Pullbook's own messages, until the block ends."""
    logger, relay = logging.getLogger("mkdocs"), _Relay(level)
    logger.setLevel(level)
    logger.addHandler(relay)
    try:
        yield
    finally:
        logger.removeHandler(relay)
