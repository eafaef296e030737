"""Python source to syntax trees, including source that is newer or older than the running Python."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import decode_source
from typing import TYPE_CHECKING

from pullbook.model.symbols import Passing

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Function = ast.FunctionDef | ast.AsyncFunctionDef

_LONGEST_VALUE = 200
_STRING_PREFIX = re.compile(rb"[A-Za-z]*")
_OLD_INTEGER = re.compile(rb"0([0-7]+)[lL]?|(\w+)[lL]")  # 0644, 10L
_REPLACEMENTS = {"print_statement": b"pass", "exec_statement": b"exec('')"}


def parse(source: str) -> list[ast.stmt]:
    """The statements of some source. Raises SyntaxError."""
    with warnings.catch_warnings(action="ignore"):  # about others' escape sequences
        return ast.parse(source).body


def nodes_in(file: bytes) -> list[ast.AST]:
    """Every node of a file, or none if it does not parse."""
    with suppress(SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return [node for statement in parse(decode_source(file)) for node in ast.walk(statement)]
    return []


def in_our_syntax(source: str) -> str:
    """The source without the syntax of other Python versions, and with the same names and line numbers."""
    data = source.encode()
    parts, done = [], 0
    for start, end, replacement in _edits(_parser().parse(data).root_node):
        lost_lines = data.count(b"\n", start, end) - replacement.count(b"\n")
        parts += [data[done:start], replacement, b" \\\n" * lost_lines]
        done = end
    return b"".join([*parts, data[done:]]).decode()


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` for that expression, or for a call or subscript of it. Otherwise the empty string."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(value, name):
            return f"{owner}.{name}" if (owner := dotted(value)) else ""
        case ast.Call(inner) | ast.Subscript(inner):
            return dotted(inner)
    return ""


def written(node: ast.expr) -> str:
    """An expression in one spelling, cut short if it is long."""
    text = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def text_of(node: ast.AST | None) -> str | None:
    """The value of a string literal."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def strings_in(node: ast.AST) -> list[str]:
    """Every string literal in an expression or a statement."""
    return [text for inner in ast.walk(node) if (text := text_of(inner))]


def keyword(call: ast.Call | ast.ClassDef, name: str) -> ast.expr | None:
    """The argument that a call passes by this name."""
    return next((item.value for item in call.keywords if item.arg == name), None)


def parameters_of(function: Function | ast.Lambda) -> Iterator[tuple[ast.arg, Passing, ast.expr | None]]:
    """Each parameter in order, with how it is passed and any default."""
    arguments = function.args
    ordered = [*arguments.posonlyargs, *arguments.args]
    defaults = dict(zip(reversed(ordered), reversed(arguments.defaults), strict=False))
    for argument in ordered:
        yield argument, "positional" if argument in arguments.posonlyargs else "named", defaults.get(argument)
    if arguments.vararg:
        yield arguments.vararg, "*", None
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield argument, "keyword", default
    if arguments.kwarg:
        yield arguments.kwarg, "**", None


def first_parameter(function: Function) -> str | None:
    """The name of a function's first parameter, such as `self`."""
    return next((argument.arg for argument, *_ in parameters_of(function)), None)


def blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly inside a compound statement."""
    for name in ("body", "orelse", "finalbody"):
        if block := getattr(statement, name, None):
            yield block
    for clause in getattr(statement, "handlers", None) or getattr(statement, "cases", ()):
        yield clause.body


def statements_in(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Every statement at any depth, except those of nested classes. It is far quicker than `ast.walk`."""
    pending = body[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        if not isinstance(statement, ast.Assign | ast.Expr | ast.Return | ast.ClassDef):
            pending += [inner for block in blocks(statement) for inner in block][::-1]


def _edits(root: "Node") -> Iterator[tuple[int, int, bytes]]:
    pending = [root]
    while pending:
        node = pending.pop()
        if (replacement := _replacement(node)) is not None:
            yield node.start_byte, node.end_byte, replacement
        elif node.type == "except_clause":  # `except A, B:`
            yield node.start_byte, node.children[-1].start_byte, _except_line(node)
            pending.append(node.children[-1])
        else:
            pending += node.children[::-1]


def _except_line(clause: "Node") -> bytes:
    colon = next((child for child in clause.children if child.type == ":"), clause.children[-1])
    rest = (clause.text or b"")[colon.start_byte - clause.start_byte :]
    return b"except Exception" + rest[: clause.children[-1].start_byte - colon.start_byte]


def _replacement(node: "Node") -> bytes | None:
    if node.type == "type_parameter" and node.parent and node.parent.type.endswith("_definition"):
        return b""
    if node.type == "type_alias_statement":
        alias = re.match(rb"type\s+([^\s\[=]+)", node.text or b"")
        return alias[1] + b" = ..." if alias else None
    if node.type == "expression_list" and node.parent and node.parent.type == "raise_statement":
        return b"(%s)" % (node.text or b"")
    if node.type == "integer" and (old := _OLD_INTEGER.fullmatch(node.text or b"")):
        return b"0o" + old[1] if old[1] else old[2]
    if node.type == "string":
        prefix = _STRING_PREFIX.match(node.text or b"")
        if prefix and prefix[0].lower() == b"ur":
            return (node.text or b"")[1:]
        is_template = prefix and set(prefix[0].lower()) & set(b"ft")
        return _plain_template(node) if is_template and not _parses(node.text or b"") else None
    return _REPLACEMENTS.get(node.type)


def _parses(source: bytes) -> bool:
    with suppress(SyntaxError, ValueError):
        return bool(parse(source.decode()))
    return False


def _plain_template(string: "Node") -> bytes:
    """An f-string or a t-string with its words, and with `{_}` for each expression."""
    parts = (
        b"{_}" if part.type == "interpolation" else re.sub(rb"[^\w .-]", b"", part.text or b"")
        for part in string.children[1:-1]
    )
    return b'f"' + b"".join(parts) + b'"'


@cache
def _parser() -> "Parser":
    import tree_sitter_python
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_python.language()))
