"""A Python file's bytes to its names.

Versions of a file share most of their text, so a file is cut into its functions and methods, and each
piece is parsed once. A cut that falls inside a string leaves a piece that does not parse, and the
enclosing text is then parsed whole.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import decode_source
from typing import NamedTuple

from pullbook.interface.definitions import ANY_NAME, Binding, bindings, class_of, settled, warning_in
from pullbook.interface.facts import Definition, Module, Options
from pullbook.interface.options import joined, python_options
from pullbook.interface.syntax import blocks, dotted, in_our_syntax, parse, statements_in, strings_in, text_of

_TOP_LEVEL = re.compile(r"\n\n(?=(?:#.*\n)*+(?:def |class |async def |@))")
_CLASS = re.compile(r"(?:#.*\n)*+(?:class |@)")
_METHOD = re.compile(r"\n\n(?=(?:    #.*\n)*+    (?:def |async def |@))")
_MAKES_NAMES = re.compile(
    r"(?:globals|^locals|^vars)\(\)(?:\[.*\] *=[^=]|\.update|\.setdefault)|= *globals\(\)$|[(, ]globals\(\)\)"
    r"|setattr\(\s*(?:sys\.modules|_?(?:this|current)_?mod)|^ {0,4}exec\(|\]\.__dict__\.update",
    re.MULTILINE,
)
_MAKES_MODULES = re.compile(
    r"sys\.modules(?:\[.*\] *=[^=]|\.update|\.setdefault)|sys\.meta_path|__path__ *[=.]"
)
_REPLACES_ITSELF = re.compile(r"sys\.modules\[(?:__name__|.\w+.)\](?:\.__class__)? *=[^=]")
_RECENT_PIECES = 30_000


class _Piece(NamedTuple):
    bindings: list[Binding]
    options: Options
    exports: list[str | None]  # None stands for any that are not literal
    tables: dict[str, str | None]  # the strings in collections, each with the module that it is paired with
    served: dict[str, Definition]  # the names that a `__getattr__` here spells out
    serves_any: bool
    deprecated: str | None


class _RunTime(NamedTuple):
    """What a module does when it runs, that hides its names from a reader."""

    replaces_itself: bool
    makes_names: bool
    makes_modules: bool


def read_module(data: bytes) -> Module | None:
    """What a Python file defines, or None if it cannot be parsed."""
    # The parser gives the last two for source that is nested too deeply.
    with suppress(SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        source = decode_source(data)
        texts = _TOP_LEVEL.split(source)
        try:
            pieces = list(map(_piece, texts))
        except SyntaxError:
            pieces = [_whole(source)]
        return _module(pieces, _RunTime(*map(any, zip(*map(_run_time, texts), strict=True))))
    return None


def _whole(source: str) -> _Piece:
    try:
        return _read(source, parse(source))
    except SyntaxError:
        source = in_our_syntax(source)
        return _read(source, parse(source))


@lru_cache(_RECENT_PIECES)
def _piece(source: str) -> _Piece:
    head, *methods = _METHOD.split(source)
    if methods and _CLASS.match(head):
        with suppress(SyntaxError):
            if piece := _class_piece(head, methods):
                return piece
    return _read(source, parse(source))


def _class_piece(head: str, methods: list[str]) -> _Piece | None:
    if not (start := _class_start(head)):
        return None
    node, members, options = start
    parts = list(map(_method, methods))
    if any(after for _, _, after in parts[:-1]):
        return None
    found = class_of(node, [*members, *(member for part in parts for member in part[0])])
    after = parts[-1][2] or _read("", [])
    return after._replace(
        bindings=[(node.name, found), *after.bindings],
        options=joined([options, *(part[1] for part in parts)]),
    )


@lru_cache(_RECENT_PIECES // 10)
def _class_start(source: str) -> tuple[ast.ClassDef, list[Binding], Options] | None:
    node, *others = parse(f"{source}\n    pass")
    if others or not isinstance(node, ast.ClassDef) or node.body[-1].col_offset != len("    "):
        return None
    start = node, list(bindings(node.body, in_class=True)), python_options(source, [node])
    del node.body[1:]  # all but its docstring has been read
    return start


@lru_cache(_RECENT_PIECES)
def _method(source: str) -> tuple[list[Binding], Options, _Piece | None]:
    """What a part of a class binds, its options, and any statements that follow the class."""
    source = f"class _:\n{source}"
    statements = parse(source)
    members = list(bindings(next(blocks(statements[0])), in_class=True))
    return members, python_options(source, statements), _read("", statements[1:]) if statements[1:] else None


def _read(source: str, body: list[ast.stmt]) -> _Piece:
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
    return _Piece(list(bindings(body)), options, exports, tables, served, serves_any, warning_in(body))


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
            found = Definition("served", deprecated=warning_in(branch.body), annotation="tested")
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


def _module(pieces: list[_Piece], run_time: _RunTime) -> Module:
    found = [binding for piece in pieces for binding in piece.bindings]
    stars = tuple((star.value or "")[:-1] for name, star in found if name == ANY_NAME and star)
    names = settled(found)
    names.pop(ANY_NAME, None)
    _add_late_members(names)
    exports = [name for piece in pieces for name in piece.exports]
    doubt = None
    if "__getattr__" in names or run_time.replaces_itself:
        doubt = _add_served(names, pieces)
    if run_time.makes_names:
        doubt = "the module makes names at run time"
    return Module(
        {name: found for name, found in names.items() if found.kind != "hint"},
        stars,
        frozenset(filter(None, exports)) if "__all__" in names else None,
        has_more_exports=None in exports or not exports,
        deprecated=next((piece.deprecated for piece in pieces if piece.deprecated), None),
        doubt=doubt,
        makes_modules=run_time.makes_modules,
        options=joined(piece.options for piece in pieces),
    )


@lru_cache(_RECENT_PIECES)
def _run_time(source: str) -> _RunTime:
    return _RunTime(
        _has_line(source, _REPLACES_ITSELF, "sys.modules"),
        _has_line(
            source, _MAKES_NAMES, "globals()", "locals()", "vars()", "setattr(", "exec(", "__dict__.up"
        ),
        _has_line(source, _MAKES_MODULES, "sys.m", "__path__"),
    )


def _has_line(source: str, pattern: re.Pattern[str], *words: str) -> bool:
    """Whether a pattern is on a line with one of the words, which are far quicker to look for."""
    for word in words:
        end = 0
        while (found := source.find(word, end)) >= 0:
            end = source.find("\n", found) % (len(source) + 1)
            if pattern.search(source[max(source.rfind("\n", 0, found) + 1, found - 200) : found + 200]):
                return True
    return False


def _add_late_members(names: dict[str, Definition]) -> None:
    """Move each `Class.name = value` into its class."""
    for target in [name for name in names if "." in name]:
        member = names.pop(target)
        owner, _, name = target.partition(".")
        if (found := names.get(owner)) and found.members is not None:
            names[owner] = found._replace(members={name: member, **found.members})


def _add_served(names: dict[str, Definition], pieces: list[_Piece]) -> str | None:
    """Add the names that a lazy module serves, and say why there may be more."""
    served = {name: found for piece in pieces for name, found in piece.served.items()}
    tables = {name: module for piece in pieces for name, module in piece.tables.items()}
    is_spelt_out = ANY_NAME in served
    from_table = served.pop(ANY_NAME, Definition("served"))
    exported = {name: None for piece in pieces for name in piece.exports if name}
    for name, module in (exported | tables).items():
        served.setdefault(name, from_table._replace(value=f"{module}.{name}" if module else None))
    for name, found in served.items():
        if name not in names:
            names[name] = found
        elif names[name].kind == "hint":
            names[name] = found._replace(value=names[name].value, annotation="tested")
    is_open = any(piece.serves_any for piece in pieces) if is_spelt_out else not any(tables.values())
    return "the module's `__getattr__` may serve it" if is_open else None
