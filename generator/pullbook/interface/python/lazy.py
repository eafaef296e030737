"""The names that a module serves on demand, from a `__getattr__` or a table."""

import ast
import re
from typing import NamedTuple

from pullbook.interface.python.deprecations import warning_in
from pullbook.interface.python.facts import Definition
from pullbook.interface.python.syntax import (
    blocks,
    first_parameter,
    statements_in,
    strings_in,
    text_of,
    written,
)

_THE_MODULE = frozenset({"globals()", "locals()", "vars()", "__name__", "sys.modules[__name__]"})


class Getter(NamedTuple):
    """What a module's `__getattr__` serves."""

    names: dict[str, Definition]  # those that it spells out
    deprecated: str | None  # the warning that comes with every name
    serves_any: bool
    constants: tuple[tuple[str, Definition], ...] = ()  # that hold a name, as in `if name == _OLD`


def hands_module_on(statement: ast.stmt) -> bool:
    """Whether it gives the module to a helper, which may install a `__getattr__`: `offer(globals(), ...)`."""
    match statement:
        case ast.Expr(ast.Call(_, arguments, keywords)):
            given = [*arguments, *(item.value for item in keywords)]
            return len(given) > 1 and not _THE_MODULE.isdisjoint(map(written, given))
    return False


def table_in(value: ast.expr) -> dict[str, str | None]:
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


def getter_of(function: ast.FunctionDef) -> Getter:
    """Read a module's `__getattr__`."""
    asked = first_parameter(function) or ""
    served = {name: Definition("served") for name in strings_in(function) if name.isidentifier()}
    constants = []
    for branch in statements_in(function.body):
        if isinstance(branch, ast.If) and _tests_for(asked, branch.test):
            if isinstance(branch.body[-1], ast.Raise) and not _is_negative(branch.test):
                for name in strings_in(branch.test):  # it only explains that they are gone
                    served.pop(name, None)
                continue
            found = Definition("served", deprecated=warning_in(branch.body), is_exported=True)
            served |= dict.fromkeys(strings_in(branch.test), found)
            match branch.test:
                case ast.Compare(_, [ast.Eq()], [ast.Name(constant)]):
                    constants.append((constant, found))
    return Getter(
        served, _warning_for_all(function.body), _serves_any(asked, function.body), tuple(constants)
    )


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
