"""A check's report for a terminal or a log. It ends with the verdicts, which so stay on the screen."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from pullbook.model.checkup import TouchedLine
from pullbook.text import clean_line, clean_text
from pullbook.text.english import series
from pullbook.views.advice import Hint
from pullbook.views.checkup import OUTCOMES, CheckupView, FindingGroup, OutcomeLine
from pullbook.views.parts import Code, Inline, Joined, WebLink, as_text

WIDEST_CODE = 100  # characters of one line of code
LEAD_IN = 30  # of those, before the span, if the line is cut
MOST_ITEMS = 20  # in one list

_COLOURS = {"breaks": "1;31", "incomplete": "1;33", "doubtful": "1;33", "clear": "1;32", "heading": "1"}
_COLOURS |= {"-": "31", "+": "32"}  # of the lines of a diff
# GitHub's runner obeys "::error::" at the start of a line, even after spaces, and "##[error]" anywhere.
_COMMAND = re.compile(r"^\s*:(?=:)|##(?=\[)")

_Paint = Callable[[str, str], str]


def screen(view: CheckupView, colour: bool) -> str:
    """Write the whole report."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{inert(text)}\x1b[0m" if colour else text

    named = set[Inline]()
    verdicts = sorted(view.verdicts, key=lambda line: -OUTCOMES.index(line.outcome))
    blocks = [
        *(_group(group, named, paint) for group in view.groups),
        _list("How far you can go", view.steps, paint),
        _list("What else must move", view.conflicts, paint),
        _list("What was not checked", view.unchecked, paint),
        map(one_line, view.notes),
        (_verdict(line, paint) for line in verdicts),
        [_verdict(view.summary, paint)],
    ]
    return "\n\n".join(filter(None, ("\n".join(map(inert, block)) for block in blocks)))


def one_line(part: Inline) -> str:
    """Write a part as plain text, with backticks around code, and with each link's address."""
    return clean_line(_spelled(part))


def inert(line: str) -> str:
    """Put a backslash into whatever a workflow's runner would take for a command."""
    return _COMMAND.sub(r"\g<0>\\", line)


def snippet(place: TouchedLine) -> tuple[str, str, str]:
    """A line of code after its number, and for the line below it the margin and the marks under the span."""
    location, text = place.finding.location, place.finding.text
    start = location.column - 1
    end = location.end_column - 1 if location.end_line == location.line else len(text)
    before, span, after = (
        clean_text(piece).replace("\n", " ").replace("\t", "    ").replace("##[", "##\\[")  # as `inert` will
        for piece in (text[:start].lstrip(), text[start:end], text[end:])
    )
    if len(before + span + after) > WIDEST_CODE:
        before = before if len(before) <= LEAD_IN else f"…{before[1 - LEAD_IN :]}"
        room = WIDEST_CODE - len(before)
        rest = span + after if len(span + after) <= room else f"{(span + after)[: room - 1]}…"
        span, after = rest[: len(span)], rest[len(span) :]
    number = f"{location.line:4}"
    goes_on = f" to line {location.end_line}" if location.end_line > location.line else ""
    margin = f"{' ' * len(number)} | {' ' * _width(before)}"
    return f"{number} | {before}{span}{after}", margin, "^" * max(_width(span), 1) + goes_on


def _spelled(part: Inline) -> str:
    match part:
        case Joined():
            return part.separator.join(map(_spelled, part.parts))
        case Code():
            return f"`{part.text}`"
        case WebLink():
            return part.url
    return as_text(part)


def _width(text: str) -> int:
    """The columns that a terminal gives to text: none to an accent, and two to a wide character."""
    shown = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in shown)


def _group(group: FindingGroup, named: set[Inline], paint: _Paint) -> Iterator[str]:
    """An entry is given in full only once, and is then added to `named`."""
    style, first = "breaks" if group.certain else "doubtful", group.places[0]
    place = clean_line(f"{first.finding.location}:{first.finding.location.column}:")
    yield f"{paint(place, 'heading')} {paint(clean_line(group.heading), style)}"
    if first.finding.text.strip():
        code, margin, marks = snippet(first)
        yield from (code, margin + paint(marks, style))
    again = [label for label, entry in group.made_by.items() if entry in named]
    new = [entry for entry in group.made_by.values() if entry not in named]
    named.update(new)
    rest = *new, f"See {series(again)} above." if again else "", group.other_places
    for said, diff in (*map(Hint, group.said), *group.advice, *map(Hint, filter(None, rest))):
        yield f"     = {one_line(said)}"
        yield from (f"       {paint(line, line[0]) if line[0] in _COLOURS else line}" for line in diff)


def _list(heading: str, items: Sequence[Inline], paint: _Paint) -> Iterator[str]:
    if items:
        yield paint(heading, "heading")
    yield from (f"  {one_line(item)}" for item in items[:MOST_ITEMS])
    if len(items) > MOST_ITEMS:
        yield f"  And {len(items) - MOST_ITEMS:,} more, which `--format json` lists."


def _verdict(line: OutcomeLine, paint: _Paint) -> str:
    return f"{paint(clean_line(line.subject) + ':', line.outcome)} {one_line(line.said)}"
