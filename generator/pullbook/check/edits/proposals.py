"""An edit that is not yet tried, and the pieces that one is written from."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Point, end_of, start_of, word_of
from pullbook.check.hits import Hit
from pullbook.interface.python.syntax import text_of
from pullbook.model.advice import NewName
from pullbook.model.edits import Replacement
from pullbook.model.interface import Location
from pullbook.rules import deprecated, rules

_MOST_LINES = 50  # of comments, between one token and the next


class Proposal(NamedTuple):
    """Replacements in one file, and the hits that they should mend."""

    hits: Sequence[Hit]
    replacements: Sequence[Replacement]
    works_with_old: bool | None

    def covers(self, line: int) -> bool:
        """Whether a line is edited, or is part of a finding that is mended."""
        ranges: list[Replacement | Location] = [*self.replacements, *(h.finding.location for h in self.hits)]
        return any(each.line <= line <= each.end_line for each in ranges)


def proven_name(hit: Hit) -> NewName | None:
    """The name that is shown to mean the same as one that is gone or deprecated."""
    is_replaced = rules()[hit.change.type].is_removal or hit.change.type == deprecated.RULE.type
    name = hit.change.advice.new_name
    return name if is_replaced and name and name.proof else None


def all_work(verdicts: Sequence[bool | None]) -> bool | None:
    """Whether each of some edits works with the old version."""
    return False if False in verdicts else None if None in verdicts else True


def put(spot: Spot, start: Point, end: Point, text: str) -> Replacement:
    """Replace a range of a spot's file."""
    return Replacement(*spot.file.location(start, end)[2:], text)


def replaced(spot: Spot, text: str) -> Replacement:
    """Replace a whole node."""
    return put(spot, start_of(spot.node), end_of(spot.node), text)


def renamed(spot: Spot, word: str) -> Replacement:
    """Replace a name, or the last word of an attribute."""
    line, column = end = end_of(spot.node)
    return put(spot, (line, column - len(word_of(spot.node).encode())), end, word)


def after(spot: Spot, point: Point, pattern: bytes) -> Point:
    """The end of what matches at a point, which is that point if nothing does."""
    line, column = point
    text = b"\n".join(spot.syntax.lines[line - 1 : line + _MOST_LINES])
    found = re.compile(pattern).match(text, column)
    passed = text[: found.end() if found else column].split(b"\n")
    return line + len(passed) - 1, len(passed[-1])


def around(spot: Spot, first: ast.AST, last: ast.AST) -> tuple[str, str]:
    """The text on its line before one node, and that after another."""
    (line, column), (end_line, end_column), lines = start_of(first), end_of(last), spot.syntax.lines
    return lines[line - 1][:column].decode(), lines[end_line - 1][end_column:].decode()


def is_placed(spot: Spot) -> bool:
    """Whether a node can be edited. In an f-string, Python 3.11 may misplace it, and `{x=}` prints it."""
    strings = [outer for outer, _, _ in spot.syntax.ancestry(spot.node) if isinstance(outer, ast.JoinedStr)]
    if not strings:
        return True
    labels = (_bare(text_of(part) or "") for string in strings for part in string.values)
    if any(label.endswith("=") and _bare(ast.unparse(spot.node)) in label for label in labels):
        return False
    (line, column), (end_line, end_column) = start_of(spot.node), end_of(spot.node)
    written = spot.syntax.lines[line - 1][column:end_column].decode(errors="replace")
    return line == end_line and _bare(written) == _bare(ast.unparse(spot.node))


def _bare(code: str) -> str:
    return code.replace(" ", "").replace('"', "'")
