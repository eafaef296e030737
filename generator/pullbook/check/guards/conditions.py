"""Whether a condition depends on the dependency's version, and which way it goes with the new one."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import module_of, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import Checker
from pullbook.github import bare_name
from pullbook.interface.python.syntax import Function, dotted, strings_in
from pullbook.model.symbols import Symbol

# `is_te_min_version`, `__version__`, `IS_V2`, `TORCH_GE_2_1`, but not `conversion`
_VERSION = re.compile(r"(?<!con)(?<!in)version|(?:^|_)(?:ver|v\d+|[gl][te]_?\d+)(?:_|$)", re.IGNORECASE)
_PROBES = {"hasattr", "getattr", "dir", "vars", "signature", "getfullargspec", "find_spec", "fields"}
_PARSERS = {"packaging.version.Version", "packaging.version.parse", "pkg_resources.parse_version"}
_INSTALLED = {"importlib.metadata.version", "importlib_metadata.version"}
_ANY_VERSION = re.compile(r"(?:packaging|pkg_resources|importlib|distutils|sys|platform)")  # in their names
_NUMBER = re.compile(r"[<>=!~ v]*\d[\w.]*")
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_COMPARED = ast.Compare | ast.List | ast.Tuple | ast.Set  # as `Kind.V2` is, and a test such as `IS_V2` is not
_MOST_STEPS = 4  # from a test to what its names were made from

_Value = bool | str | Version | None  # None if it is not known


class Conditions:
    """Reads the tests of the user's code. ty, on the old version, says what their names are."""

    def __init__(self, checker: Checker, dependency: DependencyNames) -> None:
        self._checker, self._dependency = checker, dependency
        self._names = set(map(canonicalize_name, (*dependency.old.top_names, bare_name(dependency.repo))))
        self._made = lru_cache(4096)(self._made_of)  # a long function's tests share their names

    def truth(self, test: Spot) -> bool | None:
        """Which way a test goes with the new version, if that alone decides it, however it is spelt."""
        version = self._dependency.version
        spellings = {str(version), f"{version.major}.{version.minor}.{version.micro}"} if version else {None}
        values = {self._value(test, spelling, {}, 0) for spelling in spellings}
        return value if len(values) == 1 and isinstance(value := values.pop(), bool) else None

    def kind(self, test: Spot, changed: str, steps: int = 0) -> str | None:
        """How a test may tell the two versions apart, in words. `changed` is the name that the line needs."""
        nodes = [node for node in ast.walk(test.node) if isinstance(node, ast.Name | ast.Attribute)]
        spots = list(map(test.at, nodes))
        texts = {*strings_in(test.node), *(self._value(spot, None, {}, steps) for spot in spots)} - {None}
        words = {text for text in texts if isinstance(text, str)}
        is_numbered = any(map(_NUMBER.fullmatch, words)) or any(_VERSION.search(word_of(n)) for n in nodes)
        is_named = not self._names.isdisjoint(map(canonicalize_name, words))
        if (is_named and is_numbered) or any(map(self._is_about_version, spots)):
            return "a version test"
        owned = (self._dependency.symbol(word) for word in words if self._dependency.owns(word, test.file))
        if any(map(self._is_unsteady, owned)) or self._is_probe(test, changed in words):
            return "a test of what the installed version has"
        binders = (binder for node in nodes if steps < _MOST_STEPS for binder in self._binders(test.at(node)))
        return next(filter(None, (self._made(binder, changed, steps + 1) for binder in binders)), None)

    def imports(self, spot: Spot, statements: Sequence[ast.AST]) -> Iterator[Symbol]:
        """The dependency's names that some statements import, or read from a module."""
        for node in (node for statement in statements for node in ast.walk(statement)):
            names = [spot.syntax.origin(node)] if isinstance(node, ast.Attribute) else []
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{module_of(node)}." if isinstance(node, ast.ImportFrom) else ""
                names = [prefix + alias.name for alias in node.names if alias.name != "*"]
            yield from (self._dependency.symbol(n) for n in names if self._dependency.owns(n, spot.file))

    def has_probe(self, spot: Spot, statements: Sequence[ast.AST]) -> bool:
        """Whether statements use a name that one of the two versions lacks."""
        return any(map(self._is_unsteady, self.imports(spot, statements)))

    def _is_unsteady(self, key: Symbol) -> bool:
        return "absent" in (self._dependency.old.state(key).kind, self._dependency.new.state(key).kind)

    def _is_about_version(self, spot: Spot) -> bool:
        """A version is taken to be the dependency's, unless it is seen to be another's."""
        node, origin = spot.node, spot.syntax.origin(spot.node)
        word = origin.rpartition(".")[2] or word_of(node)
        if not _VERSION.search(word):
            return False
        if self._is_theirs(spot) or not self._names.isdisjoint(word.lower().split("_")):
            return True
        if origin:  # of a third project, which may have a test of this one
            is_its_own = word.strip("_").lower() in ("version", "version_info")
            is_member = "ver" not in word.lower() and isinstance(spot.syntax.parents[node], _COMPARED)
            return not (is_its_own or is_member or _ANY_VERSION.match(origin) or self._binders(spot))
        is_compared = isinstance(spot.syntax.parents[node], ast.Compare | ast.Call)
        return is_compared and any(isinstance(binder.node, ast.arg) for binder in self._binders(spot))

    def _is_probe(self, test: Spot, names_the_change: bool) -> bool:
        """Whether it looks into the dependency, or into anything for the name that changed."""
        for node in ast.walk(test.node):
            match node:
                case ast.Call(function, [subject, *rest]):
                    asks_if_class = word_of(function) == "isclass" or list(map(dotted, rest)) == ["type"]
                    signs = asks_if_class or word_of(function) in _PROBES, names_the_change
                    if all(signs) or (any(signs) and self._is_theirs(test.at(subject))):
                        return True
                case ast.Attribute(subject, name) if name.startswith("__") and name != "__name__":
                    if self._is_theirs(test.at(subject)):
                        return True
        return False

    def _is_theirs(self, spot: Spot) -> bool:
        if self._dependency.owns(spot.syntax.origin(spot.node), spot.file):
            return True
        owner = spot.at(spot.node.value) if isinstance(spot.node, ast.Attribute) else spot
        found = (*self._checker.types(spot), *self._checker.types(owner), *self._checker.definitions(owner))
        return any(isinstance(each, Symbol) for each in found)

    def _binders(self, spot: Spot) -> list[Spot]:
        found = self._checker.definitions(spot) if isinstance(spot.node, ast.Name | ast.Attribute) else []
        return [
            each
            for each in found
            if isinstance(each, Spot) and not isinstance(each.node, ast.Module | ast.alias)
        ]

    def _made_of(self, binder: Spot, changed: str, steps: int) -> str | None:
        """How the value that a binder gives may tell the two versions apart."""
        node, syntax = binder.node, binder.syntax
        if isinstance(node, ast.arg | ast.ClassDef):
            return None
        owner, _ = syntax.block_of(node)
        owner = syntax.parents[owner] if isinstance(owner, ast.ExceptHandler) else owner
        attempts = [each for each in (owner, *getattr(node, "body", ())) if isinstance(each, ast.Try)]
        if any(self.has_probe(binder, attempt.body) for attempt in attempts):
            return "a test of whether an import worked"
        sources: list[ast.AST | None] = [owner.test if isinstance(owner, ast.If) else None]
        if isinstance(node, Function):
            sources += [each for each in ast.walk(node) if isinstance(each, ast.Return)]
            sources += [each.test for each in ast.walk(node) if isinstance(each, ast.If)]
        else:
            statements = (parent for parent, _, _ in syntax.ancestry(node) if isinstance(parent, ast.stmt))
            sources.append(getattr(next(statements), "value", None))
        return next(filter(None, (self.kind(binder.at(s), changed, steps) for s in sources if s)), None)

    def _value(self, spot: Spot, version: str | None, given: Mapping[str, _Value], steps: int) -> _Value:
        def of(node: ast.AST) -> _Value:
            return self._value(spot.at(node), version, given, steps)

        match spot.node:
            case ast.Constant(str(text)):
                return text
            case ast.UnaryOp(ast.Not(), operand):
                return not value if isinstance(value := of(operand), bool) else None
            case ast.BoolOp(how, operands):
                values, deciding = list(map(of, operands)), isinstance(how, ast.Or)
                if deciding in values:
                    return deciding
                return not deciding if set(values) == {not deciding} else None
            case ast.Compare(left, hows, rights):
                return _compared(hows, list(map(of, (left, *rights))))
            case ast.Name(name) if name in given:
                return given[name]
            case ast.Name() | ast.Attribute():
                return self._named(spot, version, steps)
            case ast.Call(_, arguments, []) if steps < _MOST_STEPS:
                return self._result(spot, list(map(of, arguments)), version, steps)
        return None

    def _named(self, spot: Spot, version: str | None, steps: int) -> _Value:
        if (spot.syntax.origin(spot.node) or dotted(spot.node)).endswith(".__version__"):
            return version if self._is_theirs(spot) else None
        match self._binders(spot):
            case [binder] if steps < _MOST_STEPS and (value := binder.syntax.assigned(binder.node)):
                is_set_again = len(binder.syntax.bound.get(word_of(binder.node), ())) > 1
                return None if is_set_again else self._value(binder.at(value), version, {}, steps + 1)
        return None

    def _result(self, spot: Spot, arguments: list[_Value], version: str | None, steps: int) -> _Value:
        assert isinstance(spot.node, ast.Call)
        function = spot.node.func
        match spot.syntax.origin(function) or dotted(function), arguments:
            case origin, [str(text)] if origin in _PARSERS:
                with suppress(InvalidVersion):
                    return Version(text)
            case origin, [str(text)] if origin in _INSTALLED:
                return version if canonicalize_name(text) in self._names else None
            case "hasattr", [_, str(name)]:
                return self._has(spot.at(spot.node.args[0]), name)
        match self._binders(spot.at(function)):
            case [Spot(node=ast.FunctionDef(args=takes, body=[*before, ast.Return(value)])) as own] if value:
                if all(isinstance(each, ast.Expr | ast.Import | ast.ImportFrom) for each in before):
                    given = dict(zip(map(word_of, takes.args), arguments, strict=False))
                    return self._value(own.at(value), version, given, steps + 1)
        return None

    def _has(self, owner: Spot, name: str) -> bool | None:
        match self._checker.types(owner):
            case [Symbol() as key]:
                state = self._dependency.new.state(self._dependency.member(key, name))
                if not state.doubt and state.kind in ("absent", "class", "function", "attribute"):
                    # An instance may be of a subclass, which has more.
                    return state.is_present or (None if key.path else False)
        return None


def _compared(hows: Sequence[ast.cmpop], values: Sequence[_Value]) -> bool | None:
    is_known = len(set(map(type, values))) == 1 and isinstance(values[0], str | Version)
    if not is_known or not all(type(how) in _COMPARISONS for how in hows):
        return None
    return all(_COMPARISONS[type(how)](*values[place : place + 2]) for place, how in enumerate(hows))
