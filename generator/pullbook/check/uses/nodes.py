"""What each node of a Python file does with the dependency's names."""

import ast
from collections.abc import Iterable, Iterator

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import module_of, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.calls import Calls
from pullbook.check.uses.names import Named, Names
from pullbook.check.uses.reference import CodeReference, Failure
from pullbook.interface.layout import parents
from pullbook.interface.python.definitions import signature_of
from pullbook.interface.python.syntax import Function, dotted
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Action, Use


class Nodes:
    """Reads imports, attributes, calls and subclasses, under one version of the dependency."""

    def __init__(self, checker: Checker, dependency: DependencyNames) -> None:
        self._checker, self._dependency = checker, dependency
        self._names = Names(checker, dependency)
        self._calls = Calls(self._names)

    def at(self, spot: Spot) -> list[CodeReference]:
        """The references that one node makes."""
        owns = self._dependency.owns
        found = (*self._found(spot), *self._as_class(spot), *self._assigned(spot))
        return [each for each in found if owns(each.key.qualified, each.places[-1].file)]

    def _found(self, spot: Spot) -> Iterator[CodeReference]:
        match spot.node:
            case ast.Import(names):
                for alias in names:
                    yield from self._module(spot, alias.name)
            case ast.ImportFrom() as statement:
                yield from self._imported(spot, statement)
            case ast.Attribute(value, name, ast.Store()) if not isinstance(
                spot.syntax.parents[spot.node], ast.AugAssign
            ):
                yield from _each(self._names.members(spot.at(value), name), spot, "set", "AttributeError")
            case ast.Attribute(value, name):
                yield from self._attribute(spot, value, name)
            case ast.Name(name, ast.Load()) if spot.syntax.stars and name not in spot.syntax.bound:
                yield from self._starred(spot, name)
            case ast.Call() as call:
                yield from self._by_string(spot, call)
                yield from self._calls.of(spot, call)
            case ast.withitem(value):
                is_async = isinstance(spot.syntax.parents[spot.node], ast.AsyncWith)
                for name in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
                    yield from self._special(spot.at(value), name)
            case ast.Subscript(ast.Attribute(_, "modules"), ast.Constant(str(name)), ast.Store()):
                yield from (found._replace(use=Use("set")) for found in self._module(spot, name))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() as definition:
                yield from self._defined(spot, definition)

    def _as_class(self, spot: Spot) -> Iterator[CodeReference]:
        if not is_used_as_class(spot):
            return
        parent = spot.syntax.parents[spot.node]
        failure: Failure = "AttributeError" if isinstance(parent, ast.Attribute) else "TypeError"
        for found in _each(self._names.named(spot), spot, "inspect", failure):
            text = self._dependency.new.text_of(found.key.scope) if failure == "AttributeError" else None
            is_given = f"{found.key.name}.{word_of(parent)} =" in (text or "")
            yield found._replace(doubt="the function is given that attribute") if is_given else found

    def _assigned(self, spot: Spot) -> Iterator[CodeReference]:
        """An attribute that is set on an instance. A class takes it even where its instances do not."""
        match spot.node, spot.syntax.parents.get(spot.node):
            case _, ast.AnnAssign(value=None):
                return
            case (ast.Attribute(value, name, ast.Store()), _) | (
                ast.Call(ast.Name("setattr"), [value, ast.Constant(str(name)), _]),
                _,
            ) if not self._names.is_foreign(owner := spot.at(value)):
                members = list(_each(self._names.members(owner, name), spot, "assign", "AttributeError"))
                types = (Named(each) for each in self._checker.types(owner) if isinstance(each, Symbol))
                owners = [Named(each.key.owner, each.doubt) for each in members] or types
                classes = [each for each in owners if self._names.is_class(each.target)]
                if classes and not self._names.may_hold_class(owner):
                    yield from members
                    for found in _each(classes, spot, "alter", "AttributeError"):
                        yield found._replace(use=Use("alter", members=frozenset([name])))

    def _defined(self, spot: Spot, definition: Function | ast.ClassDef) -> Iterator[CodeReference]:
        for mark in definition.decorator_list:  # each is called with what it decorates
            decorated = ast.copy_location(ast.Name("_"), mark)
            yield from self._calls.of(spot.at(mark), ast.Call(mark, [decorated], []))
        if isinstance(definition, ast.ClassDef) and definition.bases:
            yield from self._subclass(spot, definition)

    def _special(self, value: Spot, method: str) -> Iterator[CodeReference]:
        return _each(self._names.members(value, method), value, "read", "TypeError")

    def _module(self, spot: Spot, name: str) -> Iterator[CodeReference]:
        """An import fails at the outermost package that is gone."""
        if self._dependency.owns(name, spot.file):
            packages = (Symbol("python", package, ()) for package in parents(name))
            key = next(filter(self._dependency.is_gone, packages), Symbol("python", name, ()))
            yield CodeReference(key, Use("read"), (spot,), "ModuleNotFoundError")

    def _imported(self, spot: Spot, statement: ast.ImportFrom) -> Iterator[CodeReference]:
        module = Symbol("python", module_of(statement), ())
        yield from self._module(spot, module.scope)
        failure: Failure = "ModuleNotFoundError" if self._dependency.is_gone(module) else "ImportError"
        for alias in statement.names:
            if alias.name != "*" and self._dependency.owns(module.scope, spot.file):
                yield CodeReference(
                    self._dependency.member(module, alias.name), Use("read"), (spot,), failure
                )

    def _attribute(self, spot: Spot, value: ast.expr, name: str) -> Iterator[CodeReference]:
        if name == "__init__":  # which every class has
            return
        is_in_override = dotted(value) == "super" and name in map(word_of, spot.syntax.scopes_of(value))
        for found in _each(self._names.members(spot.at(value), name, spot), spot, "read", "AttributeError"):
            doubt = (
                "it is in an override, which may not be called any more" if is_in_override else found.doubt
            )
            yield found._replace(doubt=doubt)

    def _starred(self, spot: Spot, name: str) -> Iterator[CodeReference]:
        stars = spot.syntax.stars
        keys = (Symbol("python", star, (name,)) for star in reversed(stars))
        if key := next((key for key in keys if self._checker.revision.state(key).is_present), None):
            doubt = "another `import *` may bring it" if len(stars) > 1 else None
            yield CodeReference(key, Use("read"), (spot,), "NameError", doubt)

    def _by_string(self, spot: Spot, call: ast.Call) -> Iterator[CodeReference]:
        needs_it = not any(item.arg in ("create", "raising") for item in call.keywords)
        match dotted(call.func).split(".")[-2:], call.args:
            case [*_, "import_module" | "__import__"], [ast.Constant(str(name)), *_]:
                yield from self._module(spot, name)
            case ["len"], [value]:
                yield from self._special(spot.at(value), "__len__")
            case [*_, "patch"] | ["monkeypatch", "setattr"], [ast.Constant(str(name)), *_] if needs_it:
                yield CodeReference(self._dependency.symbol(name), Use("read"), (spot,), "AttributeError")
            case ["patch", "object"] | ["monkeypatch", "setattr"], [value, ast.Constant(str(name)), *_] if (
                needs_it
            ):
                yield from _each(self._names.members(spot.at(value), name), spot, "read", "AttributeError")
            case ["getattr" | "hasattr" | "setattr" as how], [value, ast.Constant(str(name)), *default]:
                is_tolerant = how == "hasattr" or (how == "getattr" and default)
                action: Action = "set" if how == "setattr" else "read"
                for found in _each(self._names.members(spot.at(value), name), spot, action, "AttributeError"):
                    yield found._replace(doubt=f"`{how}` allows for its absence") if is_tolerant else found

    def _subclass(self, spot: Spot, definition: ast.ClassDef) -> Iterator[CodeReference]:
        lineage = self._names.lineage(spot)
        yield from self._calls.of_bases(spot, lineage, "subclass")
        for statement in definition.body:
            match statement:
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Assign([ast.Name(name)]):
                    is_own = name == "__init__" or (name.startswith("__") and not name.endswith("__"))
                    found = None if is_own else self._names.inherited(lineage[1:], name)
                    takes = tuple(signature_of(statement)[1:]) if isinstance(statement, Function) else None
                    if found and isinstance(found.target, Symbol):
                        is_async = None if takes is None else isinstance(statement, ast.AsyncFunctionDef)
                        use = Use("override", parameters=takes, is_async=is_async)
                        yield CodeReference(found.target, use, (spot.at(statement),), "TypeError")


def is_used_as_class(spot: Spot) -> bool:
    """Whether an imported name stands where no function could: as a base, in `isinstance`, or as an owner."""
    if not isinstance(spot.node, ast.Name | ast.Attribute) or not spot.syntax.origin(spot.node):
        return False
    node = (
        spot.syntax.parents[spot.node] if isinstance(spot.syntax.parents[spot.node], ast.Tuple) else spot.node
    )
    match spot.syntax.parents[node]:
        case ast.Attribute(_, name, ast.Load()):
            return not hasattr(_each, name)  # every function has `__name__` and the like
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, classes]):
            return classes is node
        case ast.ClassDef(bases=bases):
            return node in bases
        case ast.BinOp(_, ast.BitOr()) | ast.ExceptHandler():
            return True
    return False


def _each(found: Iterable[Named], spot: Spot, action: Action, failure: Failure) -> Iterator[CodeReference]:
    for target, doubt in found:
        if isinstance(target, Symbol):
            yield CodeReference(target, Use(action), (spot,), failure, doubt)
