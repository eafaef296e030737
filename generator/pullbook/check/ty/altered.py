"""A file as ty is given it, which is altered so that ty answers for every expression.

- ty says nothing of code that it takes to be unreachable, such as that under `if DEBUG` or a test of Python's
  version, so each condition is hidden from it.
- It forgets what a function returns if a decorator has no annotations, so such decorators are set aside.
  They stay if they plainly make something else, whose attributes the file reads.
- It is asked for a type by a position. A call's only own position is its closing bracket, so that is set
  apart from the last argument.
- It looks beside a script last, and Python first, so an import of a neighbour is made relative.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from pullbook.check.code.syntax import Point, Syntax, end_of, start_of
from pullbook.interface.python.syntax import Function, dotted

# What would silence ty, or give it settings of the user's
_DIRECTIVE = re.compile(rb"ty: *ignore|no_type_check|/// script")
# A decorator that makes something other than a function like the one that it is given
_RESHAPING = r"[\w.]*(?:property|method|setter|deleter|overload|contextmanager|dataclass|define|ordering)"
_DECORATOR = re.compile(rf"^([ \t]*@)(?!{_RESHAPING})(?=\w)", re.MULTILINE)
# Most nodes are one of these, which nothing is wrapped around.
_PLAIN = {ast.Name, ast.Attribute, ast.Constant, ast.keyword, ast.Assign, ast.Subscript, ast.Expr}
_SAME = "reveal_type"  # which ty knows without an import, and which returns its argument
_UNSURE = b" (input() and (", b") or input()) "


class AlteredFile:
    """Knows what was put into each line, and so where each point of the file is."""

    def __init__(self, syntax: Syntax, is_neighbour: Callable[[str], bool]) -> None:
        self._insertions: defaultdict[int, list[tuple[int, bytes]]] = defaultdict(list)
        for (line, column), text in sorted([*_insertions(syntax), *_imports(syntax, is_neighbour)]):
            self._insertions[line].append((column, text))
        lines = [bytearray(line) for line in syntax.lines]
        for line, insertions in self._insertions.items():
            for column, text in reversed(insertions):
                lines[line - 1][column:column] = text
        whole = _DIRECTIVE.sub(lambda found: found[0][:-1] + b"_", b"\n".join(lines))
        self.text = whole.decode(errors="replace")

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


def without_decorators(text: str) -> str:
    """A file that is only imported, with its decorators set aside."""
    return _DECORATOR.sub(rf"\1{_SAME} if True else ", text)


def _insertions(syntax: Syntax) -> Iterator[tuple[Point, bytes]]:
    # Python 3.11 does not always know where the parts of an f-string are.
    strings = (node for node in syntax.nodes if isinstance(node, ast.JoinedStr))
    in_strings = {inner for string in strings for inner in ast.walk(string)}
    for node in syntax.nodes:
        if isinstance(node, (ast.Call, ast.Subscript)):
            line, column = end_of(node)
            if node not in in_strings or syntax.lines[line - 1][column - 1 : column] in (b")", b"]"):
                yield (line, column - 1), b" "
        is_kept = type(node) in _PLAIN or node in in_strings or _is_made_an_object(node, syntax)
        for inner, (before, after) in () if is_kept else _wrapped(node):
            yield from ((start_of(inner), before), (end_of(inner), after))


def _is_made_an_object(node: ast.AST, syntax: Syntax) -> bool:
    """Whether a function's name is read for an attribute that no function has, as in `cli.command()`."""
    if not isinstance(node, Function) or not node.decorator_list:
        return False
    outers = (syntax.parents[each] for each in syntax.mentions.get(node.name, ()) if type(each) is ast.Name)
    return any(isinstance(each, ast.Attribute) and not hasattr(dotted, each.attr) for each in outers)


def _wrapped(node: ast.AST) -> Iterator[tuple[ast.expr, tuple[bytes, bytes]]]:
    """The parts of a node that are put between two texts."""
    tests: list[ast.expr] = []
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test) | ast.Match(test):
            tests = [test]
        case ast.comprehension(ifs=tests) | ast.BoolOp(ast.And(), [*tests, _]):
            pass
        case ast.Call(ast.Name("isinstance")):  # which still tells the type of what passes it
            yield node, (b" (input() and ", b") ")
        case ast.Call(ast.Attribute(_, "importorskip"), [ast.Constant(str(name)), *_]):
            yield node, (b" (", f", __import__('importlib').import_module({name!r}))[1] ".encode())
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            plain = (mark for mark in node.decorator_list if not re.match(_RESHAPING, dotted(mark)))
            yield from ((mark, (b"(", f", {_SAME})[1]".encode())) for mark in plain)
    yield from ((test, _UNSURE) for test in tests if "isinstance" not in map(dotted, ast.walk(test)))


def _imports(syntax: Syntax, is_neighbour: Callable[[str], bool]) -> Iterator[tuple[Point, bytes]]:
    for node in syntax.nodes:
        match node:
            case ast.ImportFrom(str(module), level=0) if is_neighbour(module.partition(".")[0]):
                line, column = start_of(node)
                yield (line, column + len("from")), b" ."
            case ast.Import([ast.alias(module)]) if is_neighbour(module):
                yield start_of(node), b"from . "
