"""What the commands share: the -f option, and how they speak."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pullbook.cli.watch import Watcher
from pullbook.problems import Problem, Severity
from pullbook.progress import Progress
from pullbook.text import clean_text

_COLOURS = {"error": "red", "warning": "yellow", "notice": "cyan"}

config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(path_type=Path),
    default="mkdocs.yml",
    show_default=True,
    help="The site's settings.",
)


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Any]:
    choice = click.Choice(formats)
    return click.option("--format", "form", type=choice, default="text", help="How to print. Default: text.")


def say(text: str) -> None:
    """Print a result. Control characters are dropped, so outside text cannot drive the terminal."""
    click.echo(clean_text(text))


def say_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def tell_user(severity: Severity, message: str) -> None:
    label = click.style(f"{severity}:", fg=_COLOURS[severity], bold=True)
    click.echo(f"{label} {clean_text(message)}", err=True)


def report(problems: Iterable[Problem]) -> None:
    for problem in problems:
        tell_user(problem.severity, str(problem))


def report_skipped(problems: Iterable[Problem]) -> None:
    """Report problems that the command carries on past, so none of them is its error."""
    for problem in problems:
        tell_user("notice" if problem.severity == "notice" else "warning", str(problem))


@contextmanager
def progress() -> Iterator[Progress]:
    watcher = Watcher()
    try:
        yield watcher
    finally:
        watcher.close()
