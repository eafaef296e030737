"""`pullbook read`"""

from collections.abc import Iterator
from pathlib import Path

import click

from pullbook.cli.common import config_option, format_option, say, say_json, tell_user
from pullbook.model import Reading
from pullbook.read.files import read_file
from pullbook.render.data import record_json
from pullbook.render.terminal import record_lines
from pullbook.text import clean_line


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@format_option("text", "json")
@config_option
@click.pass_context
def read(context: click.Context, files: tuple[str, ...], form: str, config_file: Path) -> None:
    """Show what Pullbook reads from a saved file or a note.

    This needs no site. It exits 1 if any file cannot be used, and a warning alone does not count.
    """
    readings = [read_file(Path(file), file) for file in files]
    if form == "json":
        say_json([_as_json(reading) for reading in readings])
    for reading in readings:
        if form == "text" and (reading.records or reading.notes):
            say("\n".join(_lines(reading)))
        for warning in reading.warnings:
            tell_user("warning", f"{reading.path}: {warning}")
        if reading.problem:
            tell_user("error", f"{reading.path}: {reading.problem}")
    context.exit(int(any(reading.problem for reading in readings)))


def _as_json(reading: Reading) -> dict[str, object]:
    return {
        "file": reading.path,
        "records": [record_json(record) for record in reading.records],
        "warnings": reading.warnings,
        "problem": reading.problem,
    }


def _lines(reading: Reading) -> Iterator[str]:
    yield clean_line(reading.path)
    for record in reading.records:
        yield from (f"  {line}" for line in record_lines(record))
    for note in reading.notes:
        yield f"  A note about {f'{note.pr.repo}#{note.pr.number}' if note.pr else note.file}"
        said = {**note.corrections, "project": note.project, "kind": note.kind, "hide": note.hide}
        yield from (f"    {name}: {value}" for name, value in said.items() if value)
        yield from (f"    {line}" for line in (note.body or "").splitlines())
