"""What an expression in the user's code stands for, as far as a local reading shows."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pullbook.interface.python.syntax import dotted, parse, text_of
from pullbook.stack.uses.code import CodeFile, UserCode
from pullbook.stack.uses.dependency import DependencyNames
from pullbook.stack.uses.scopes import FunctionNode

_EMPTY_BASES = {"object", "ABC", "Generic", "Protocol"}
_MOST_BASES = 50  # since classes may derive from each other in a circle


@dataclass(frozen=True)
class Meaning:
    """A name of the dependency; or the code's own module, class or function; or an instance of a class."""

    name: str = ""  # the dependency's
    place: Path | None = None  # of the code's own module
    file: CodeFile | None = None
    node: ast.ClassDef | FunctionNode | None = None
    is_instance: bool = False
    is_super: bool = False  # the class's own body is passed over
    doubt: str | None = field(default=None, compare=False)

    def doubted(self, doubt: str | None) -> "Meaning":
        """The same, with a reason why it may be something else."""
        return replace(self, doubt=self.doubt or doubt)


class Meanings:
    """Follows imports, aliases, instances and base classes, across the code's files."""

    def __init__(self, code: UserCode, dependency: DependencyNames) -> None:
        self.code, self.dependency = code, dependency
        self._known: dict[object, Meaning | None] = {}

    def of(self, file: CodeFile, node: ast.AST) -> Meaning | None:
        """What an expression or a binder stands for, or None if that is not known."""
        if node not in self._known:
            self._known[node] = None  # which ends any circle
            self._known[node] = self._expression(file, node) or self._binder(file, node)
        return self._known[node]

    def module(self, file: CodeFile, name: str) -> Meaning | None:
        """The module that a file imports by a name."""
        if self.dependency.owns(name, file):
            return Meaning(name)
        place = self.code.module(name, file)
        return Meaning(place=place) if place else None

    def member(self, file: CodeFile, owner: Meaning | None, name: str) -> Meaning | None:
        """What `owner.name` stands for. Nothing is followed through a name that is gone."""
        found = None
        if owner is None:
            return None
        if owner.name:
            whole = f"{owner.name}.{name}"
            if not self.dependency.is_gone(owner.name) and self.dependency.owns(whole, file):
                found = Meaning(whole)
        elif owner.place:
            found = self._in_module(owner.place, name)
        elif isinstance(owner.node, ast.ClassDef):
            found = self._in_class(owner, name)
        return found and found.doubted(owner.doubt)

    def lineage(self, owner: Meaning) -> list[Meaning | None]:
        """A class and its bases, nearest first. None stands for a base from a third project."""
        found: list[Meaning | None] = []
        pending: list[Meaning | None] = [replace(owner, is_instance=False, is_super=False)]
        for _ in range(_MOST_BASES):
            if not pending:
                break
            current = pending.pop()
            found = [*(other for other in found if other is None or other != current), current]
            if current and current.file and isinstance(current.node, ast.ClassDef):
                bases = (b for b in current.node.bases if dotted(b).rpartition(".")[2] not in _EMPTY_BASES)
                meanings = [self.of(current.file, base) for base in bases]
                pending += [base and base.doubted(current.doubt) for base in meanings[::-1]]
        return found[owner.is_super :]

    def binders_behind(self, file: CodeFile, node: ast.AST) -> Iterator[tuple[CodeFile, ast.AST]]:
        """The binders of a name or an attribute, in this file or in the one that it comes from."""
        owner, name = None, ""
        match node, file.scopes.parents.get(node):
            case ast.Name(word, ast.Load()), _:
                yield from ((file, binder) for binder in file.scopes.binders_at(node, word))
            case ast.Attribute(value, name, ast.Load()), _:
                owner = self.of(file, value)
            case ast.alias(name), ast.ImportFrom() as statement:
                owner = self.module(file, module_of(statement))
        if owner and owner.place and (other := self.code.file_at(owner.place)):
            yield from ((other, binder) for binder in other.scopes.binders_in(other.scopes.module, name))
        elif owner and owner.node:
            for base in self.lineage(owner):
                if base and base.file:
                    yield from ((base.file, binder) for binder in self._members(base, name))

    def _expression(self, file: CodeFile, node: ast.AST) -> Meaning | None:
        match node:
            case ast.Name(name, ast.Load()):
                binders = file.scopes.binders_at(node, name)
                return self._agreed(file, binders, name) if binders else self._starred(file, name)
            case ast.Attribute(value, name, ast.Load()):
                return self.member(file, self.of(file, value), name)
            case ast.Call():
                return self._result(file, node)
            case ast.Subscript(value):  # `Base[T]`
                found = self.of(file, value)
                return found if found and self.is_class(found) else None
            case ast.IfExp(_, first, second) | ast.BoolOp(_, [first, second]):
                return self._agreed(file, [first, second], "the value")
            case ast.NamedExpr(_, value):
                return self.of(file, value)
        return None

    def _binder(self, file: CodeFile, node: ast.AST) -> Meaning | None:
        match node, file.scopes.parents.get(node):
            case ast.alias(name, other), ast.Import():
                return self.module(file, name if other else name.partition(".")[0])
            case ast.alias(name), ast.ImportFrom() as statement:
                return self.member(file, self.module(file, module_of(statement)), name)
            case ((ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef()) as definition, _):
                return Meaning(file=file, node=definition)
            case ast.arg() as parameter, _:
                return self._parameter(file, parameter)
            case (ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()), statement):
                return self._assigned(file, statement)
        return None

    def _assigned(self, file: CodeFile, statement: ast.AST | None) -> Meaning | None:
        match statement:
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return self.of(file, value)
            case ast.AnnAssign(_, annotation, given):
                return (given and self.of(file, given)) or self._annotated(file, annotation, annotation)
            case ast.withitem(value):
                found = self.of(file, value)
                return found if found and found.is_instance else None
        return None

    def _result(self, file: CodeFile, call: ast.Call) -> Meaning | None:
        match dotted(call.func).rpartition(".")[2], call.args:
            case "super", _ if isinstance(call.func, ast.Name):
                classes = (p for p, _, _ in file.scopes.ancestry(call) if isinstance(p, ast.ClassDef))
                owner = next(classes, None)
                return Meaning(file=file, node=owner, is_instance=True, is_super=True) if owner else None
            case "import_module" | "importorskip", [ast.Constant(str(name)), *_]:
                return self.module(file, name)
            case "getattr", [value, ast.Constant(str(name)), *_]:
                return self.member(file, self.of(file, value), name)
        callee = self.of(file, call.func)
        if callee and self.is_class(callee):
            return replace(callee, is_instance=True)
        if callee and callee.file and isinstance(callee.node, ast.FunctionDef) and callee.node.returns:
            return self._annotated(callee.file, callee.node.returns, callee.node.returns)
        return None

    def _parameter(self, file: CodeFile, parameter: ast.arg) -> Meaning | None:
        function = file.scopes.scope_of(parameter)
        if not isinstance(function, FunctionNode) or parameter in (function.args.vararg, function.args.kwarg):
            return None
        owner, decorators = file.scopes.scope_of(function), list(map(dotted, function.decorator_list))
        is_first = [parameter] == [*function.args.posonlyargs, *function.args.args][:1]
        if isinstance(owner, ast.ClassDef) and is_first and "staticmethod" not in decorators:
            return Meaning(file=file, node=owner, is_instance="classmethod" not in decorators)
        annotation = parameter.annotation
        return self._annotated(file, annotation, annotation) if annotation else None

    def _annotated(self, file: CodeFile, annotation: ast.expr, place: ast.expr) -> Meaning | None:
        """An instance of the class that an annotation names. One in quotes is read as if at `place`."""
        match annotation:
            case ast.Constant(str(text)):
                with suppress(SyntaxError, ValueError):
                    match parse(text):
                        case [ast.Expr(inner)]:
                            return self._annotated(file, inner, place)
            case ast.BinOp(inner, ast.BitOr(), ast.Constant(None)):
                return self._annotated(file, inner, place)
            case ast.Subscript(outer, inner) if dotted(outer).endswith("Optional"):
                return self._annotated(file, inner, place)
        first, *rest = dotted(annotation).split(".")
        found = self._agreed(file, file.scopes.binders_at(place, first), first)
        for name in rest:
            found = self.member(file, found, name)
        return replace(found, is_instance=True) if found and self.is_class(found) else None

    def _agreed(self, file: CodeFile, sources: Sequence[ast.AST], name: str) -> Meaning | None:
        """What several binders give a name. Stand-ins for a missing import or value have no say."""
        real = [source for source in sources if not _is_stand_in(file, source)]
        meanings = [self.of(file, source) for source in real]
        found = next((m for m in meanings if m and m.name), None) or next(filter(None, meanings), None)
        if found is None:
            found = next(filter(None, (self.of(file, source) for source in sources)), None)
        is_agreed = all(meaning == found for meaning in meanings)
        return found and found.doubted(None if is_agreed else f"{name} may be something else there")

    def _starred(self, file: CodeFile, name: str) -> Meaning | None:
        for statement in reversed(file.scopes.stars):
            found = self.member(file, self.module(file, module_of(statement)), name)
            if found and (not found.name or self.dependency.before(found.name).is_present):
                is_alone = len(file.scopes.stars) == 1
                return found.doubted(None if is_alone else "another `import *` may bring it")
        return None

    def _in_module(self, place: Path, name: str) -> Meaning | None:
        if (place, name) not in self._known:
            self._known[place, name] = None
            found = None
            if file := self.code.file_at(place):
                binders = file.scopes.binders_in(file.scopes.module, name)
                found = self._agreed(file, binders, name) if binders else self._starred(file, name)
            if found is None and self.code.has_module(place / name):
                found = Meaning(place=place / name)
            self._known[place, name] = found
        return self._known[place, name]

    def _in_class(self, owner: Meaning, name: str) -> Meaning | None:
        lineage = self.lineage(owner)
        inherited = None
        for base in filter(None, lineage):
            if base.file and (binders := self._members(base, name)):
                # Behind a base that loses the member, the code's own takes over.
                return None if inherited else self._agreed(base.file, binders, name)
            if base.name and not inherited and self.dependency.before(f"{base.name}.{name}").is_present:
                inherited = None if self.dependency.is_gone(base.name) else base
        if inherited is None:
            return None
        doubt = inherited.doubt or ("another base class may have it" if None in lineage else None)
        whole = f"{inherited.name}.{name}"
        others = (f"{base.name}.{name}" for base in lineage if base and base.name)
        if self.dependency.is_gone(whole) and any(self.dependency.after(o).is_present for o in others):
            return None
        return Meaning(whole, doubt=doubt)

    @staticmethod
    def _members(owner: Meaning, name: str) -> list[ast.AST]:
        """What binds a name in the body of the code's own class, or on `self` in its methods."""
        if not (owner.file and owner.node):
            return []
        scopes = owner.file.scopes
        on_self = (
            node
            for node in scopes.mentions.get(name, ())
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if dotted(node.value) in ("self", "cls")
            if any(parent is owner.node for parent, _, _ in scopes.ancestry(node))
        )
        return [*scopes.binders_in(owner.node, name), *on_self]

    def is_class(self, meaning: Meaning) -> bool:
        """Whether a meaning is a class, of the dependency or of the code."""
        if meaning.name:
            return not meaning.is_instance and self.dependency.before(meaning.name).kind == "class"
        return not meaning.is_instance and isinstance(meaning.node, ast.ClassDef)


def module_of(statement: ast.ImportFrom) -> str:
    """The module of a `from` import, with any leading dots."""
    return "." * statement.level + (statement.module or "")


def _is_stand_in(file: CodeFile, source: ast.AST) -> bool:
    parent = file.scopes.parents[source]
    is_assigned = isinstance(parent, ast.Assign | ast.AnnAssign)
    value = getattr(parent, "value", None) if is_assigned else source
    if isinstance(value, ast.Constant) and text_of(value) is None:
        return True
    is_fallback = any(isinstance(outer, ast.ExceptHandler) for outer, _, _ in file.scopes.ancestry(source))
    return is_fallback or file.scopes.is_for_type_checkers(source)
