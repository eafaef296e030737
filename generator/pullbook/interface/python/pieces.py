"""Python source to what it binds, a piece at a time.

Versions of a file share most of their text. So a file is cut into its classes and functions, a class into its
members, and a long function into paragraphs, and each piece is parsed once. A cut that falls inside a string
or brackets leaves a piece that does not parse, and the enclosing text is then parsed whole.
"""

import ast
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from pullbook.interface.options.reader import NO_OPTIONS, joined, python_options
from pullbook.interface.python.definitions import (
    ANY_NAME,
    Binding,
    Effects,
    Signature,
    bindings,
    class_of,
    effects_of,
    function_bindings,
)
from pullbook.interface.python.deprecations import warning_in
from pullbook.interface.python.facts import Definition, Options
from pullbook.interface.python.syntax import (
    Function,
    blocks,
    dotted,
    in_our_syntax,
    parse,
    statements_in,
    strings_in,
    text_of,
)

Value = TypeVar("Value")

_TOP_LEVEL = re.compile(r"\n\n(?=(?:#.*\n)*+(?:def |class |async def |@))")
_CLASS = re.compile(r"(?:#.*\n)*+(?:class |@)")
_MEMBER = re.compile(r"\n\n(?=(?:    #.*\n)*+    (?:def |async def |@|\w+: ))")
_INDENT = {False: " " * 4, True: " " * 8}  # of the body of a function, and of a method
_PARAGRAPH = {
    in_class: re.compile(rf"\n\n(?=(?:{indent}#.*\n)*+{indent}(?!el(?:se|if)\b|except\b|finally\b)\w)")
    for in_class, indent in _INDENT.items()
}
_IN_CLASS = "class _:\n"
_LONG_FUNCTION = 3000  # characters


class Piece(NamedTuple):
    """What some statements at the top of a module say."""

    bindings: list[Binding]
    options: Options
    exports: list[str | None]  # None stands for any that are not literal
    tables: dict[str, str | None]  # the strings in collections, each with the module that it is paired with
    served: dict[str, Definition]  # the names that a `__getattr__` here spells out
    serves_any: bool
    deprecated: str | None


_NOTHING = Piece([], NO_OPTIONS, [], {}, {}, False, None)


class Pieces:
    """Reads source, and remembers what each piece of it said."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def of(self, texts: list[str]) -> list[Piece]:
        """Read a module, as `top_level` has cut it. Raises SyntaxError."""
        with suppress(SyntaxError):
            return [self.once(self._piece, text) for text in texts]
        source = "\n\n".join(texts)
        with suppress(SyntaxError):
            return [_read(source, parse(source))]
        source = in_our_syntax(source)
        return [_read(source, parse(source))]

    def once(self, read: Callable[..., Value], text: str, *more: Hashable) -> Value:
        """Call `read(text, *more)` only the first time. Texts are too many to keep, so a hash stands in."""
        key = read.__name__, len(text), hash(text), more
        if key not in self._known:
            self._known[key] = read(text, *more)
        value: Value = self._known[key]
        return value

    def _piece(self, source: str) -> Piece:
        with suppress(SyntaxError):
            if _CLASS.match(source) and (piece := self._class(source)):
                return piece
        return self._long_function(source, in_class=False) or _read(source, parse(source))

    def _class(self, source: str) -> Piece | None:
        head, *texts = _cut(_MEMBER, source)
        if not texts or not (start := self.once(_class_start, head)):
            return None
        node, members, options = start
        parts = [self.once(self._member, text) for text in texts]
        if any(after for _, _, after in parts[:-1]):
            return None
        found = class_of(node, [*members, *(member for part in parts for member in part[0])])
        after = parts[-1][2] or _NOTHING
        return after._replace(
            bindings=[(node.name, found), *after.bindings],
            options=joined([options, *(part[1] for part in parts)]),
        )

    def _member(self, text: str) -> tuple[list[Binding], Options, Piece | None]:
        """What a part of a class binds, its options, and any statements that follow the class."""
        source = _IN_CLASS + text
        if method := self._long_function(source, in_class=True):
            return method.bindings, method.options, None
        own, *others = statements = parse(source)
        members = list(bindings(next(blocks(own)), in_class=True))
        return members, python_options(source, statements), _read("", others) if others else None

    def _long_function(self, source: str, in_class: bool) -> Piece | None:
        """Read by paragraphs, if the source is one long function and nothing more."""
        head, *texts = _cut(_PARAGRAPH[in_class], source) if len(source) > _LONG_FUNCTION else [source]
        if not texts or not (start := self.once(_function_start, head, in_class)):
            return None
        node, options = start
        signature = Signature.of(node, in_class)
        parts = [part for text in texts if (part := self.once(_paragraph, text, signature))]
        options = joined([options, *(part[1] for part in parts)])
        if len(parts) < len(texts) or options.field_flags:  # which may rest on any line of the function
            return None
        found = function_bindings(node, in_class, [part[0] for part in parts])
        return _NOTHING._replace(bindings=found, options=options)


def top_level(source: str) -> list[str]:
    """Cut a module before each of its functions and classes."""
    return _TOP_LEVEL.split(source)


def _cut(pattern: re.Pattern[str], source: str) -> list[str]:
    """Cut where a pattern matches, but not inside a docstring."""
    texts: list[str] = []
    is_inside = False
    for text in pattern.split(source):
        texts.append(f"{texts.pop()}\n\n{text}" if is_inside else text)
        is_inside ^= text.count('"""') % 2 == 1
    return texts


def _class_start(source: str) -> tuple[ast.ClassDef, list[Binding], Options] | None:
    node, *others = parse(f"{source}\n    pass")
    if others or not isinstance(node, ast.ClassDef) or node.body[-1].col_offset != len("    "):
        return None
    start = node, list(bindings(node.body, in_class=True)), python_options(source, [node])
    del node.body[1:]  # all but its docstring has been read
    return start


def _function_start(source: str, in_class: bool) -> tuple[Function, Options] | None:
    with suppress(SyntaxError):
        body = statements = parse(source)
        if in_class and len(body) == 1:
            body = next(blocks(body[0]))
        node = body[0] if len(statements) == len(body) == 1 else None
        if isinstance(node, Function) and node.name != "__getattr__":
            is_aligned = node.body[-1].col_offset == len(_INDENT[in_class])
            return (node, python_options(source, statements)) if is_aligned else None
    return None


def _paragraph(text: str, function: Signature) -> tuple[Effects, Options] | None:
    source = f"def _():\n{text}"
    with suppress(SyntaxError):
        node, *others = parse(source)
        if not others:
            return effects_of(next(blocks(node)), function), python_options(source, [node])
    return None


def _read(source: str, body: list[ast.stmt]) -> Piece:
    exports: list[str | None] = []
    tables: dict[str, str | None] = {}
    served: dict[str, Definition] = {}
    serves_any = False
    for statement in _at_top_level(body):
        if isinstance(statement, ast.FunctionDef) and statement.name == "__getattr__":
            served, serves_any = _served(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else None
            target = target or getattr(statement, "target", statement.value)
            if dotted(target).partition(".")[0] == "__all__":
                exports += _exports(statement.value)
            elif not isinstance(statement.value, ast.Constant):
                tables |= _table(statement.value)
    options = python_options(source, body)
    return Piece(list(bindings(body)), options, exports, tables, served, serves_any, warning_in(body))


def _at_top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for block in blocks(statement):
                yield from _at_top_level(block)


def _exports(value: ast.expr) -> list[str | None]:
    is_literal = isinstance(value, ast.List | ast.Tuple) and all(map(text_of, value.elts))
    return [*strings_in(value)] if is_literal else [*strings_in(value), None]


def _table(value: ast.expr) -> dict[str, str | None]:
    """The names in a table such as `{"module": ["name"]}` or `{"name": "module"}`."""
    found: dict[str, str | None] = {}
    for node in ast.walk(value):
        if isinstance(node, ast.Dict):
            for key, item in zip(map(text_of, node.keys), node.values, strict=True):
                if key and isinstance(item, ast.List | ast.Set):
                    found |= dict.fromkeys(strings_in(item), key)
                elif key and (texts := strings_in(item)):
                    found[key] = texts[0]
        elif text := text_of(node):
            found.setdefault(text, None)
    return {name: module for name, module in found.items() if name.isidentifier()}


def _served(function: ast.FunctionDef) -> tuple[dict[str, Definition], bool]:
    """The names that a module's `__getattr__` spells out, and whether it may serve any other."""
    asked = next((argument.arg for argument in (*function.args.posonlyargs, *function.args.args)), "")
    served = {name: Definition("served") for name in strings_in(function) if name.isidentifier()}
    for branch in statements_in(function.body):
        if isinstance(branch, ast.If) and _tests_for(asked, branch.test):
            if isinstance(branch.body[-1], ast.Raise) and not _is_negative(branch.test):
                for name in strings_in(branch.test):  # it only explains that they are gone
                    served.pop(name, None)
                continue
            found = Definition("served", deprecated=warning_in(branch.body), is_exported=True)
            served |= dict.fromkeys(strings_in(branch.test), found)
    served[ANY_NAME] = Definition(
        "served", deprecated=_warning_for_all(function.body)
    )  # for the names in tables
    return served, _serves_any(asked, function.body)


def _warning_for_all(body: list[ast.stmt]) -> str | None:
    """The deprecation warning that comes with every name that these statements return."""
    returning = [s for s in body if any(isinstance(inner, ast.Return) for inner in statements_in([s]))]
    if len(returning) == 1 and (block := next(blocks(returning[0]), None)):
        return warning_in(body) or _warning_for_all(block)
    return warning_in(body)


def _serves_any(asked: str, body: list[ast.stmt]) -> bool:
    for statement in body:
        if isinstance(statement, ast.If) and _tests_for(asked, statement.test):
            if _is_negative(statement.test):
                return not isinstance(statement.body[-1], ast.Raise)
            if _serves_any(asked, statement.orelse):
                return True
        elif re.search(rf"(?<!\(\))(?:\[{asked}\]|\.get\({asked}\b)", ast.unparse(statement)):
            return False  # it looks the name up in a table
        elif any(isinstance(inner, ast.Return) for inner in statements_in([statement])):
            return True
    return False


def _tests_for(asked: str, test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        return all(_tests_for(asked, part) for part in test.values)
    return isinstance(test, ast.Compare) and isinstance(test.left, ast.Name) and test.left.id == asked


def _is_negative(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotIn | ast.NotEq)
