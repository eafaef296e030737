"""`pullbook generate`, and the summary that `build` ends with too."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from pullbook import pipeline
from pullbook.cli.common import config_option, open_workspace, progress, report_skipped, say
from pullbook.problems import Problem
from pullbook.render.terminal import columns
from pullbook.views.outline import Outline
from pullbook.views.parts import as_text
from pullbook.views.project import tally
from pullbook.views.wording import count

PROJECTS_SHOWN = 12


@click.command()
@config_option
def generate(config_file: Path) -> None:
    """Write the changelog as Markdown, feeds and JSON.

    The files go under docs/. `build` does this too, and then builds the site from them.
    """
    workspace = open_workspace(config_file)
    with pipeline.build_lock(workspace), progress() as watcher:
        outline = pipeline.generate(workspace, watcher).outline
    report_skipped(outline.catalog.problems)
    say(f"{summary(outline, outline.catalog.problems)}\nMarkdown: {short_path(workspace.output)}")


def summary(outline: Outline, problems: Sequence[Problem]) -> str:
    """Write the last lines of a build: the entries of each project, and the count of problems."""
    shown = list(outline.by_project.items())[:PROJECTS_SHOWN]
    lines = [
        f"{count(len(outline.entries), 'entry', 'entries')} in {count(len(outline.by_project), 'project')}"
    ]
    lines += (f"  {line}" for line in columns([(p.name, as_text(tally(entries))) for p, entries in shown]))
    if len(outline.by_project) > len(shown):
        lines.append(f"  and {len(outline.by_project) - len(shown):,} more")
    severities = Counter(problem.severity for problem in problems)
    problem_count = count(severities["error"], "problem") if severities["error"] else "No problems"
    warnings = f", {count(severities['warning'], 'warning')}" if severities["warning"] else ""
    return "\n".join([*lines, problem_count + warnings])


def short_path(path: Path) -> Path:
    """Give a path as the user would type it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
