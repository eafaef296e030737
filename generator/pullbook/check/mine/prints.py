"""The definitions in one version of a Python file, each with a print that only a change of its code alters.

Versions share most of their text, so a file is cut before each statement and method, and each piece is
parsed once. A cut inside a string leaves a piece that does not parse, and what holds it is parsed whole.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from pullbook.interface.python.syntax import Function, blocks, dotted, in_our_syntax, parse, statements_in

Names = tuple[str, ...]  # those that lead from a file to a definition

# After a name, these stand for a file's import of it, and for what sets or declares it on an instance.
IMPORTED, ASSIGNED = "<imported>", "<assigned>"

_STATEMENT = re.compile(r"\n\n(?=(?:#.*\n)*+(?!else\b|elif\b|except\b|finally\b)[\w@])")
_METHOD = re.compile(r"\n\n(?=    (?:def |async def |@))")
_CLASS = re.compile(r"(?:[#@].*\n)*+class (\w+)")
_NOT_CODE = {"annotation", "returns", "type_comment", "kind", "ctx", "simple"}


class Print(NamedTuple):
    """It leaves out layout, comments, docstrings, annotations, and the definition's own name."""

    kind: Literal["function", "class", "value", "import", "attribute", "field"]
    code: int = 0  # an import and a field with no value have none


Prints = dict[Names, Print]
_Row = tuple[Names, Print]


def joined(rows: Iterable[_Row]) -> Prints:
    """One print for each name, which several statements may bind."""
    found: Prints = {}
    for names, row in rows:
        known = found.get(names)
        if not known or not known.code:
            found[names] = row
        elif row.code:
            found[names] = Print(known.kind, hash((known.code, row.code)))
    return found


def python_prints(text: str) -> Prints | None:
    """What a file defines, or None if it does not parse."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        with suppress(SyntaxError):
            return joined(row for section in _cut(text, _STATEMENT) for row in _section(section))
        return joined(_piece(text)[1])
    return None


def _cut(text: str, start: re.Pattern[str]) -> list[str]:
    pieces: list[str] = []
    for piece in start.split(text):
        is_in_docstring = pieces and pieces[-1].count('"""') % 2
        pieces.append(f"{pieces.pop()}\n\n{piece}" if is_in_docstring else piece)
    return pieces


def _section(text: str) -> list[_Row]:
    if found := _CLASS.match(text):
        head, *methods = _cut(text, _METHOD)
        with suppress(SyntaxError):
            pieces = [_piece(f"{head}\n    pass"), *(_piece(f"class {found[1]}:\n{m}") for m in methods)]
            if all(count == 1 for count, _ in pieces[:-1]):  # or the class ended before a cut
                return pieces[0][1] + [row for _, rows in pieces[1:] for row in rows[1:]]
    return _piece(text)[1]


@lru_cache(maxsize=4096)
def _piece(text: str) -> tuple[int, list[_Row]]:
    try:
        body = parse(text)
    except SyntaxError:
        body = parse(in_our_syntax(text))
    return len(body), list(_rows(body))


def _rows(body: list[ast.stmt], owner: Names = (), tests: object = ()) -> Iterator[_Row]:
    """`tests` are those of the `if`s around the statements, which choose among definitions."""
    for statement in body:
        match statement:
            case ast.ClassDef(name, bases, keywords, members, marks):
                bases = [b.value if isinstance(b, ast.Subscript) else b for b in bases]  # [T] only annotates
                yield (*owner, name), Print("class", hash((tests, _code([bases, keywords, marks]))))
                yield from _rows(members, (*owner, name))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield from _function(statement, owner, tests)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                yield from (((*owner, a.asname or a.name, IMPORTED), Print("import")) for a in aliases)
            case ast.AnnAssign(ast.Name(name), _, None):
                yield (*owner, name, ASSIGNED), Print("field")
            case _:
                for target in _targets(statement):
                    value = Print("value", hash((tests, _code(statement))))
                    if name := dotted(target).partition(".")[0]:
                        yield (*owner, name), value
                test = getattr(statement, "test", None)
                for block in blocks(statement):
                    yield from _rows(block, owner, (tests, _code(test)) if test else tests)


def _function(function: Function, owner: Names, tests: object) -> Iterator[_Row]:
    if any(dotted(mark).endswith("overload") for mark in function.decorator_list):
        return
    parts = type(function).__name__, _code([function.args, function.decorator_list, function.body])
    yield (*owner, function.name), Print("function", hash((tests, parts)))
    for statement in statements_in(function.body) if owner else ():
        for target in _targets(statement):
            if isinstance(target, ast.Attribute) and dotted(target.value) == "self":
                yield (*owner, target.attr, ASSIGNED), Print("attribute", hash(_code(statement)))


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            yield from target.elts if isinstance(target, ast.Tuple | ast.List) else [target]


def _code(value: object) -> object:
    """Some syntax as nested tuples."""
    match value:
        case list():
            return tuple(_code(item) for item in value if not _is_idle(item))
        case ast.Constant(constant):
            return repr(constant)
        case ast.AnnAssign(target, _, ast.expr() as given):
            return _code(ast.Assign([target], given))
        case ast.Call(function, [_, given]) if dotted(function) in ("cast", "t.cast", "typing.cast"):
            return _code(given)
        case ast.AST():
            parts = (getattr(value, name, None) for name in value._fields if name not in _NOT_CODE)
            return type(value).__name__, *map(_code, parts)
    return value


def _is_idle(node: object) -> bool:
    """Whether it is a docstring, a `pass`, or an annotation alone."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.Pass) or (isinstance(node, ast.AnnAssign) and node.value is None)
