"""The places where a Python file refers to a dependency's names."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from pullbook.interface.layout import parents
from pullbook.interface.python.syntax import dotted
from pullbook.stack.uses.calls import Arguments, arguments_of, passed_on, without_fields
from pullbook.stack.uses.code import CodeFile
from pullbook.stack.uses.guards import Failure
from pullbook.stack.uses.meanings import Meaning, Meanings, module_of
from pullbook.stack.uses.scopes import FunctionNode

_MOST_HANDOVERS = 6  # of `**kwargs`, from one function to the next


class CodeReference(NamedTuple):
    """One place where the code depends on a dotted name."""

    name: str
    file: CodeFile
    node: ast.AST
    action: Literal["read", "call", "set", "override"]
    failure: Failure  # what it raises if it breaks
    doubt: str | None = None
    arguments: Arguments | None = None
    via: tuple[tuple[CodeFile, ast.Call], ...] = ()  # the code's own calls that hand its keywords on

    @property
    def line(self) -> int:
        """The line that it stands on."""
        return line_of(self.node)


def line_of(node: ast.AST) -> int:
    """The line that a traceback gives for a node."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "end_lineno" if isinstance(node, ast.Attribute) else "lineno", 0)


class References:
    """Reads one file's imports, attributes, calls and overrides."""

    def __init__(self, meanings: Meanings, file: CodeFile) -> None:
        self._meanings, self._dependency, self._file = meanings, meanings.dependency, file

    def __iter__(self) -> Iterator[CodeReference]:
        file = self._file
        for node in file.scopes.nodes:
            match node:
                case ast.Import(names):
                    for alias in names:
                        yield from self._module(node, alias.name)
                case ast.ImportFrom():
                    yield from self._imported(node)
                case ast.Attribute(value, name, action):
                    yield from self._attribute(node, value, name, isinstance(action, ast.Store))
                case ast.Name(name, ast.Load()) if file.scopes.stars:
                    if not file.scopes.binders_at(node, name):
                        yield from self._read(node, self._meanings.of(file, node), "NameError")
                case ast.Call():
                    yield from self._by_string(node)
                    yield from self._call(node)
                case ast.ClassDef():
                    yield from self._overrides(node)

    def _read(self, node: ast.AST, meaning: Meaning | None, failure: Failure) -> Iterator[CodeReference]:
        if meaning and meaning.name:
            yield CodeReference(meaning.name, self._file, node, "read", failure, meaning.doubt)

    def _module(self, node: ast.AST, name: str) -> Iterator[CodeReference]:
        """An import fails at the outermost package that is gone."""
        if self._dependency.owns(name, self._file):
            gone = next(filter(self._dependency.is_gone, parents(name)), name)
            yield from self._read(node, Meaning(gone), "ModuleNotFoundError")

    def _imported(self, statement: ast.ImportFrom) -> Iterator[CodeReference]:
        module = module_of(statement)
        yield from self._module(statement, module)
        for name in (f"{module}.{alias.name}" for alias in statement.names):
            if self._dependency.owns(name, self._file):
                is_gone = self._dependency.is_gone(module)
                yield from self._read(
                    statement, Meaning(name), "ModuleNotFoundError" if is_gone else "ImportError"
                )

    def _attribute(self, node: ast.AST, value: ast.expr, name: str, is_set: bool) -> Iterator[CodeReference]:
        owner = self._meanings.of(self._file, value)
        if owner is None:
            return
        found = self._meanings.member(self._file, replace(owner, is_super=owner.is_super or is_set), name)
        # What the code's own module or class holds is reported where that got it.
        if not found or not (owner.name or self._is_inherited(owner, found)):
            return
        if owner.is_super and getattr(self._file.scopes.scope_of(node), "name", None) == name:
            found = found.doubted("it is in an override, which may not be called any more")
        for reference in self._read(node, found, "AttributeError"):
            yield reference._replace(action="set") if is_set else reference

    def _is_inherited(self, owner: Meaning, member: Meaning) -> bool:
        bases = self._meanings.lineage(owner) if owner.node else []
        return any(base and base.name == member.name.rpartition(".")[0] for base in bases)

    def _by_string(self, call: ast.Call) -> Iterator[CodeReference]:
        match dotted(call.func).split(".")[-2:], call.args:
            case [*_, "import_module" | "__import__"], [ast.Constant(str(name)), *_]:
                yield from self._module(call, name)
            case [*_, "patch"], [ast.Constant(str(name)), *_] if self._dependency.owns(name, self._file):
                is_created = any(item.arg == "create" for item in call.keywords)
                yield from self._read(call, None if is_created else Meaning(name), "AttributeError")
            case ["getattr" | "hasattr" | "setattr" as how], [value, ast.Constant(str(name)), *default]:
                for found in self._attribute(call, value, name, how == "setattr"):
                    is_tolerant = how == "hasattr" or (how == "getattr" and default)
                    yield found._replace(doubt=f"`{how}` allows for its absence") if is_tolerant else found

    def _call(self, call: ast.Call) -> Iterator[CodeReference]:
        for name, doubt, given, via in self._callees(self._file, call, None, 0):
            yield CodeReference(name, self._file, call, "call", "TypeError", doubt, given, via)

    def _callees(
        self, file: CodeFile, call: ast.Call, given: Arguments | None, steps: int
    ) -> Iterator[tuple[str, str | None, Arguments, tuple[tuple[CodeFile, ast.Call], ...]]]:
        """The dependency's function or class that a call reaches, and what is passed to it."""
        is_partial = dotted(call.func) in ("partial", "functools.partial") and bool(call.args)
        function = call.args[0] if is_partial else call.func
        is_constructor = isinstance(function, ast.Attribute) and function.attr == "__init__"
        owner = self._meanings.of(file, function.value) if isinstance(function, ast.Attribute) else None
        callee = owner if is_constructor else self._meanings.of(file, function)
        if callee and callee.is_instance and not is_constructor:
            callee = self._meanings.member(file, callee, "__call__")
        if callee is None or steps > _MOST_HANDOVERS:
            return
        # As in `Base.run(self, 1)`.
        is_unbound = owner and not owner.is_instance and self._meanings.is_class(owner) and call.args
        skipped = is_partial or bool(is_unbound and (is_constructor or dotted(call.args[0]) == "self"))
        given = given or arguments_of(file.scopes, call, skipped)
        given = replace(given, has_more=True) if is_partial else given
        if isinstance(callee.node, ast.ClassDef):
            callee, given = self._constructor(callee, given)
        if callee and callee.name:
            yield callee.name, callee.doubt, given, ()
        elif callee and callee.file and isinstance(callee.node, FunctionNode) and callee.node.args.kwarg:
            for inner in (node for node in ast.walk(callee.node) if isinstance(node, ast.Call)):
                handed = passed_on(callee.file.scopes, given, callee.node, inner)
                if handed and handed.keywords:
                    for name, doubt, passed, via in self._callees(callee.file, inner, handed, steps + 1):
                        yield name, doubt or callee.doubt, passed, ((callee.file, inner), *via)

    def _constructor(self, owner: Meaning, given: Arguments) -> tuple[Meaning | None, Arguments]:
        """The first `__init__` among a class and its bases."""
        doubt = owner.doubt
        for base in self._meanings.lineage(owner):
            if base is None:
                doubt = doubt or "another base class may take the arguments"
            elif base.name:
                return base.doubted(doubt), given
            elif base.file and isinstance(base.node, ast.ClassDef):
                if written := base.file.scopes.binders_in(base.node, "__init__"):
                    found = self._meanings.of(base.file, written[-1])
                    return found and found.doubted(doubt or base.doubt), given
                if fields := {dotted(s.target) for s in base.node.body if isinstance(s, ast.AnnAssign)}:
                    given = without_fields(given, fields)
        return None, given

    def _overrides(self, node: ast.ClassDef) -> Iterator[CodeReference]:
        above = Meaning(file=self._file, node=node, is_instance=True, is_super=True)
        if not any(base and base.name for base in self._meanings.lineage(above)):
            return
        for statement in node.body:
            match statement:
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Assign([ast.Name(name)]) if (
                    name != "__init__"
                ):
                    found = self._meanings.member(self._file, above, name)
                    if found and self._is_inherited(above, found):
                        yield CodeReference(found.name, self._file, statement, "override", "TypeError")
