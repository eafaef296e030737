"""The reference pages are made from the code. `make golden` rewrites them."""

import inspect
import json
import os

import click
import pytest

from pullbook.cli import main
from pullbook.settings import Settings, Stack
from pullbook.settings.workspace import BLOCKS
from tests.sites import PROJECT

MARK = "<!-- The rest is made from the code by `make golden`. -->\n"


def table(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def commands():
    context = click.Context(main, info_name="pullbook")
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        usage = " ".join(["pullbook", name, *command.collect_usage_pieces(context)])
        yield f"## {name}\n\n```\n{usage}\n```\n\n{inspect.cleandoc(command.help)}".replace("\b\n", "")
        options = [p.get_help_record(context) for p in command.params if isinstance(p, click.Option)]
        rows = [
            (f"`{flags.replace('|', ', ')}`", text) for flags, text in options if "--config-file" not in flags
        ]
        if rows:
            yield table(["Option", "Meaning"], rows)


def settings():
    for name, block in {"pullbook": Settings, **BLOCKS}.items():
        rows = [(f"`{key}`", default(field), meaning(field)) for key, field in block.model_fields.items()]
        yield {Settings: "## Top level", Stack: f"## In `{name}`"}.get(block, f"## Each of `{name}`")
        yield table(["Key", "Default", "Meaning"], rows)


def meaning(field):
    return field.description.replace("\n", " ")


def default(field):
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, ()):
        return ""
    return f"`{json.dumps(field.default).strip(chr(34))}`"


@pytest.mark.parametrize("parts", [commands, settings])
def test_the_reference_matches_the_code(parts):
    page = PROJECT / "docs" / f"{parts.__name__}.md"
    expected = page.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(parts()) + "\n"
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(expected, "utf-8")
    assert page.read_text("utf-8") == expected
