from pathlib import Path

import click

from pullbook import pipeline
from pullbook.cli.common import config_option, progress, report_skipped, say
from pullbook.cli.summary import near, summary
from pullbook.settings import load_workspace


@click.command()
@config_option
def generate(config_file: Path) -> None:
    """Write the changelog as Markdown, feeds and data under docs/."""
    workspace = load_workspace(config_file)
    with pipeline.build_lock(workspace), progress() as watcher:
        outline = pipeline.generate(workspace, watcher).outline
    report_skipped(outline.catalog.problems)
    say(f"{summary(outline, outline.catalog.problems)}\nMarkdown: {near(workspace.output)}")
