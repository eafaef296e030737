"""A check as the workflow commands that make GitHub Actions mark lines."""

from collections.abc import Iterator, Mapping

from pullbook.model.interface import Location
from pullbook.render.checkup.text import inert, one_line
from pullbook.views.checkup import CheckupView, in_repository
from pullbook.views.parts import Inline

_IN_MESSAGE = str.maketrans({"%": "%25"})  # `one_line` leaves no line end to escape
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(view: CheckupView, folder: str) -> Iterator[str]:
    """Yield a command for each place, and for each thing that was not checked."""
    # Only the first ten are shown, so every cause gets one before any gets a second.
    places = [(turn, group, place) for group in view.groups for turn, place in enumerate(group.places)]
    for _, group, (finding, *_) in sorted(places, key=lambda each: each[0]):
        file, where = in_repository(group.package, finding, folder)
        properties = {"file": file, **_range(where), "title": group.heading}
        yield _command("error" if group.certain else "warning", properties, group.message(finding))
    yield from (_command("error", {"title": "Not checked"}, gap) for gap in view.gaps)


def _range(where: Location | int) -> dict[str, int]:
    if isinstance(where, int):
        return {"line": where}
    # GitHub takes columns only within one line.
    columns = {"col": where.column, "endColumn": where.end_column} if where.line == where.end_line else {}
    return {"line": where.line, "endLine": where.end_line, **columns}


def _command(level: str, properties: Mapping[str, object], message: Inline) -> str:
    known = (
        f"{key}={one_line(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items() if value
    )
    return "::" + inert(f"{level} {','.join(known)}::{one_line(message).translate(_IN_MESSAGE)}")
