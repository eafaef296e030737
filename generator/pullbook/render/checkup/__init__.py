"""The report of `pullbook check`, with a module for each format."""

from typing import Literal, get_args

from pullbook.model.checkup import Checkup
from pullbook.render.checkup.annotations import annotations
from pullbook.render.checkup.comment import comment
from pullbook.render.checkup.data import checkup_json
from pullbook.render.checkup.sarif import sarif
from pullbook.render.checkup.text import screen
from pullbook.views.checkup import checkup_view

Form = Literal["text", "markdown", "json", "github", "sarif"]
FORMS: tuple[Form, ...] = get_args(Form)


def report(checkup: Checkup, form: Form, *, with_probable: bool, folder: str, colour: bool) -> str:
    """Write a report, ready to print, without a last line end.

    `folder` is the code's path from the top of its repository, and is empty at the top.
    """
    if form == "json":
        return checkup_json(checkup)
    view = checkup_view(checkup, with_probable)
    match form:
        case "text":
            return screen(view, colour)
        case "markdown":
            return comment(view)
        case "github":
            # GitHub shows only ten annotations of each level, so the log has the whole report too.
            return "\n".join([*annotations(view, folder), screen(view, colour)])
        case "sarif":
            return sarif(view, folder)
