"""A file as ty is given it, which is altered so that ty answers for every expression.

ty says nothing of code that it takes to be unreachable, such as that under `if DEBUG` or a test of Python's
version, so each condition is hidden from it. It is asked for a type by a position, and a call's only own
position is its closing bracket, so that is set apart from the last argument.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from pullbook.check.code.syntax import Point, Syntax, end_of, start_of
from pullbook.interface.python.syntax import dotted

# What would silence ty, or give it settings of the user's
_DIRECTIVE = re.compile(rb"ty: *ignore|no_type_check|/// script")


class AlteredFile:
    """Knows what was put into each line, and so where each point of the file is."""

    def __init__(self, syntax: Syntax) -> None:
        self._insertions: defaultdict[int, list[tuple[int, bytes]]] = defaultdict(list)
        for (line, column), text in sorted(_insertions(syntax)):
            self._insertions[line].append((column, text))

    def text(self, syntax: Syntax) -> str:
        """The altered text."""
        lines = [bytearray(line) for line in syntax.lines]
        for line, insertions in self._insertions.items():
            for column, text in reversed(insertions):
                lines[line - 1][column:column] = text
        return _DIRECTIVE.sub(lambda found: found[0][:-1] + b"_", b"\n".join(lines)).decode(errors="replace")

    def position(self, point: Point) -> dict[str, int]:
        """Where ty has the character at a point."""
        line, column = point
        added = sum(len(text) for at, text in self._insertions.get(line, ()) if at <= column)
        return {"line": line - 1, "character": column + added}

    def point(self, position: dict[str, int]) -> Point:
        """Where the file has a position of ty's."""
        line, column = position["line"] + 1, position["character"]
        for at, text in self._insertions.get(line, ()):
            if column > at:
                column = max(at, column - len(text))
        return line, column


def _insertions(syntax: Syntax) -> Iterator[tuple[Point, bytes]]:
    # Python 3.11 does not always know where the parts of an f-string are.
    strings = (node for node in syntax.nodes if isinstance(node, ast.JoinedStr))
    in_strings = {inner for string in strings for inner in ast.walk(string)}
    for node in syntax.nodes:
        if isinstance(node, ast.Call | ast.Subscript):
            line, column = end_of(node)
            if node not in in_strings or syntax.lines[line - 1][column - 1 : column] in (b")", b"]"):
                yield (line, column - 1), b" "
        for test in () if node in in_strings else _conditions(node):
            # What `isinstance` tells of a type is worth more than the code that it may hide.
            if not any(dotted(inner) == "isinstance" for inner in ast.walk(test)):
                yield start_of(test), b" (input() and ("
                yield end_of(test), b") or input()) "


def _conditions(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test):
            return [test]
        case ast.comprehension(ifs=tests):
            return tests
        case ast.BoolOp(ast.And(), values):
            return values[:-1]
    return []
