"""The arguments of `setup()`, worked out from the syntax of `setup.py`, which is never run."""

import ast
import configparser
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from pullbook.interface.python.syntax import parse

Scope = dict[str, Any]

NOT_KNOWN: Any = object()  # a value that only running the code would give
MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    SyntaxError,
    RecursionError,
    configparser.Error,
)


class Folder(Protocol):
    """The files beside a `setup.py`."""

    tree: Mapping[str, str]
    unread: set[str]

    def path(self, name: str) -> str:
        """Give a file's path from the top of the repository."""

    def text(self, name: str) -> str:
        """Read a file. One that cannot be read is noted, and raises LookupError."""


class Conditional(str):
    """An item that only one branch of an `if` puts in a list."""


class FileText(str):
    """Text that remembers the file it is from."""

    file = ""


def from_file(file: str, text: str) -> FileText:
    """Mark text with the file that it is from."""
    line = FileText(text)
    line.file = file
    return line


def as_text(value: object) -> str:
    """Return a value that is text, or raise TypeError."""
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


class _Helper(NamedTuple):
    definition: ast.FunctionDef
    scope: Scope


def _file_lines(text: str, *_: object) -> list[str]:
    return [from_file(text.file, line) if isinstance(text, FileText) else line for line in text.splitlines()]


def _same(value: Any, *_: object) -> Any:
    return value


# Our own stand-ins for functions and methods, by their last name. A method's first argument is its object.
_PURE: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("read", "resolve", "absolute", "abspath", "realpath", "module_from_spec"), _same),
    **dict.fromkeys(("list", "tuple", "set", "sorted"), lambda items: _items(items)),
    **dict.fromkeys(("readlines", "splitlines"), _file_lines),
    **dict.fromkeys(("Path", "joinpath", "path.join"), posixpath.join),
    **dict.fromkeys(("getenv", "environ.get"), lambda _, default=None: default),  # as in a plain build
    "str": lambda value: value if isinstance(value, str) else str(int(value)),
    "int": int,
    "bool": bool,
    "dirname": posixpath.dirname,
    "startswith": str.startswith,
    "split": str.split,
    "join": str.join,
    "strip": lambda text, *ends: (
        from_file(text.file, text.strip(*ends)) if isinstance(text, FileText) else text.strip(*ends)
    ),
}
_MOST_STEPS = 50_000
_LONGEST_LIST = 1_000
_parsed = lru_cache(maxsize=128)(parse)


def _items(value: Any) -> list[Any]:
    if isinstance(value, FileText):  # an open file
        return _file_lines(value)
    return value if isinstance(value, list) else [NOT_KNOWN]


def _either(one: Any, other: Any) -> Any:
    """A value after two branches, of which either may have run."""
    if one is other or (isinstance(one, str) and one == other):
        return one
    if isinstance(one, list) and isinstance(other, list):
        first, second = ({item for item in side if isinstance(item, str)} for side in (one, other))
        vague = [] if all(isinstance(item, str) for item in one + other) else [NOT_KNOWN]
        items = [item for item in one + other if isinstance(item, str)]
        return [i if i in first and i in second else Conditional(i) for i in dict.fromkeys(items)] + vague
    return NOT_KNOWN


class SetupReader:
    """Works out the arguments of `setup()` from its syntax. What it cannot follow is unknown."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._modules: dict[str, Scope] = {}
        self._calls: list[Scope] = []
        self._steps = self._depth = 0

    def arguments(self, script: str = "setup.py") -> Scope:
        """Follow the script, and return what it passes to `setup()` by name."""
        self._module(script, "__main__")
        if self._steps > _MOST_STEPS:
            raise ValueError("too much to follow")
        keys = ("name", "python_requires", "install_requires")
        if len(self._calls) != 1:
            return dict.fromkeys(keys, NOT_KNOWN)
        return dict.fromkeys(keys if "**" in self._calls[0] else (), NOT_KNOWN) | self._calls[0]

    def _module(self, path: str, name: str = "") -> Scope:
        if path not in self._modules:
            self._modules[path] = {"__file__": path, "__name__": name}
            try:
                body = _parsed(self._folder.text(path))
            except (SyntaxError, MemoryError) as error:  # the parser's answer to deep nesting
                self._folder.unread.add(self._folder.path(path))
                raise ValueError(path) from error
            self._follow(body, self._modules[path])
        return self._modules[path]

    def _follow(self, body: Sequence[ast.stmt], scope: Scope) -> None:
        for node in body:
            if "return" in scope or self._steps > _MOST_STEPS:
                return
            self._steps += 1
            self._statement(node, scope)

    def _statement(self, node: ast.stmt, scope: Scope) -> None:  # noqa: C901 (a case for each kind of syntax)
        match node:
            case ast.FunctionDef():
                scope[node.name] = _Helper(node, scope)
            case ast.ImportFrom(module=str(module)):
                path = module.replace(".", "/") + ".py"
                with suppress(*MALFORMED):
                    names = self._module(path) if self._folder.path(path) in self._folder.tree else {}
                    scope |= {a.asname or a.name: names[a.name] for a in node.names if a.name in names}
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._assign(target, self._value(value, scope), scope)
            case ast.AugAssign():
                self._assign(
                    node.target, self._value(ast.BinOp(node.target, node.op, node.value), scope), scope
                )
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name) | ast.Subscript(ast.Name(name)) as owner, method), args)
            ) if isinstance(scope.get(name), list | dict) and "__file__" not in scope[name]:
                more = (
                    ast.List(args) if method == "append" else args[0] if method == "extend" and args else None
                )
                self._assign(
                    owner, self._value(ast.BinOp(owner, ast.Add(), more), scope) if more else NOT_KNOWN, scope
                )
            case ast.Expr(value):
                self._value(value, scope)
            case ast.Return(value):
                scope["return"] = value and self._value(value, scope)
            case ast.With():
                for item in node.items:
                    self._assign(item.optional_vars, self._value(item.context_expr, scope), scope)
                self._follow(node.body, scope)
            case ast.If() if (test := self._value(node.test, scope)) is not NOT_KNOWN:
                self._follow(node.body if test else node.orelse, scope)
            case ast.If() | ast.While():
                self._branches(node.body, node.orelse, scope)
            case ast.For():
                self._assign(node.target, NOT_KNOWN, scope)
                self._branches(node.body, [], scope)
            case ast.Try():
                self._follow([*node.body, *node.orelse, *node.finalbody], scope)

    def _branches(self, first: list[ast.stmt], second: list[ast.stmt], scope: Scope) -> None:
        one, other = dict(scope), dict(scope)
        self._follow(first, one)
        self._follow(second, other)
        scope |= {key: _either(one.get(key, NOT_KNOWN), other.get(key, NOT_KNOWN)) for key in one | other}

    def _assign(self, target: ast.expr | None, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope[name] = value
            case ast.Tuple(parts):
                fits = isinstance(value, list) and len(value) == len(parts)
                for part, item in zip(parts, value if fits else [NOT_KNOWN] * len(parts), strict=True):
                    self._assign(part, item, scope)
            case ast.Subscript(ast.Name(name), key):
                known = isinstance(scope.get(name), dict) and isinstance(key, ast.Constant)
                scope[name] = {**scope[name], self._value(key, scope): value} if known else NOT_KNOWN

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        self._steps += 1
        with suppress(*MALFORMED, OverflowError):
            value = self._expression(node, scope) if self._steps <= _MOST_STEPS else NOT_KNOWN
            self._steps += len(value) // 100 if isinstance(value, str) else 0  # long text costs memory
            if not isinstance(value, list) or len(value) <= _LONGEST_LIST:
                return value
        return NOT_KNOWN

    def _known(self, node: ast.expr, scope: Scope) -> Any:
        if (value := self._value(node, scope)) is NOT_KNOWN:
            raise ValueError("unknown")
        return value

    def _expression(self, node: ast.expr, scope: Scope) -> Any:  # noqa: C901 (a case for each kind of syntax)
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return scope[name]
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                lists = [
                    _items(self._value(p.value, scope))
                    if isinstance(p, ast.Starred)
                    else [self._value(p, scope)]
                    for p in parts
                ]
                return [item for items in lists for item in items]
            case ast.Dict(keys, values):
                return {
                    as_text(self._known(k, scope)) if k else "**": self._value(v, scope)
                    for k, v in zip(keys, values, strict=True)
                }
            case ast.Subscript(owner, key):
                return self._known(owner, scope)[self._known(key, scope)]
            case ast.Attribute(owner, name):
                held = self._known(owner, scope)
                return posixpath.dirname(held) if name == "parent" else held[name]
            case ast.JoinedStr(parts):
                return "".join(_PURE["str"](self._known(part, scope)) for part in parts)
            case ast.FormattedValue(part, -1, None):
                return self._known(part, scope)
            case ast.BinOp(left, ast.Add(), right):
                one, other = self._value(left, scope), self._value(right, scope)
                return (
                    _items(one) + _items(other) if list in (type(one), type(other)) else as_text(one) + other
                )
            case ast.BinOp(left, ast.Div(), right):
                return posixpath.join(self._known(left, scope), self._known(right, scope))
            case ast.UnaryOp(ast.Not(), operand):
                return not self._known(operand, scope)
            case ast.BoolOp(ast.And(), parts):
                return all(self._known(part, scope) for part in parts) and self._known(parts[-1], scope)
            case ast.Compare(left, [ast.Eq()], [right]):
                return as_text(self._known(left, scope)) == self._known(right, scope)
            case ast.ListComp(element, [loop]):
                return list(self._comprehension(element, loop, dict(scope)))
            case ast.Call():
                return self._call(node, scope)
        return NOT_KNOWN

    def _comprehension(self, element: ast.expr, loop: ast.comprehension, scope: Scope) -> Iterator[Any]:
        for item in _items(self._value(loop.iter, scope)):
            self._assign(loop.target, item, scope)
            if all(self._known(test, scope) for test in loop.ifs):
                yield self._value(element, scope)

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        named: Scope = {}
        for keyword in node.keywords:
            value = self._value(keyword.value, scope)
            named |= (
                {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {"**": value}
            )
        given = [self._value(argument, scope) for argument in node.args]
        if isinstance(helper := self._value(node.func, scope), _Helper):
            return self._result(helper, given, named)
        if name == "setup":
            self._calls.append(named)
        if name in ("find_packages", "find_namespace_packages"):
            return named["include"]  # the globs stand for what they find
        if isinstance(node.func, ast.Attribute):
            if (dotted := ".".join(ast.unparse(node.func).split(".")[-2:])) in _PURE:
                name = dotted
            elif (owner := self._value(node.func.value, scope)) is not NOT_KNOWN:
                given.insert(0, owner)
        if name == "map" and ast.unparse(node.args[0]) == "str":
            return [_PURE["str"](item) for item in given[1]]
        if any(value is NOT_KNOWN for value in given) or (
            name == "join" and sum(map(len, given[1])) + len(given[0]) > 1_000
        ):
            return NOT_KNOWN
        if name in ("open", "read_text"):
            return self._folder.text(given[0]) if re.search(r"req|dep", given[0], re.I) else NOT_KNOWN
        if name == "spec_from_file_location":
            return self._module(given[1])
        return named if name == "dict" and not given else _PURE[name](*given)

    def _result(self, helper: _Helper, given: list[Any], named: Scope) -> Any:
        signature = helper.definition.args
        names = [argument.arg for argument in signature.args]
        defaults = [self._value(default, helper.scope) for default in reversed(signature.defaults)]
        scope = (
            helper.scope
            | dict.fromkeys(names, NOT_KNOWN)
            | dict(zip(reversed(names), defaults, strict=False))
        )
        scope |= dict(zip(names, given, strict=False)) | named
        if self._depth > 10:
            return NOT_KNOWN
        self._depth += 1
        try:
            self._follow(helper.definition.body, scope)
        finally:
            self._depth -= 1
        return scope.get("return")
