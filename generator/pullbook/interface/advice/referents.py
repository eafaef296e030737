"""What an expression in one of the project's own files refers to, as far as that file's text shows."""

import ast
from collections import defaultdict

from pullbook.interface.advice.bindings import defined_as
from pullbook.interface.layout import module_name
from pullbook.interface.python.resolver import Resolver
from pullbook.interface.python.syntax import Function, dotted, parameters_of, statements_in
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Symbol


class Referents:
    """Follows a file's imports, its `self`, and its variables that only ever hold one class."""

    def __init__(self, path: str, syntax: ast.Module, snapshot: Snapshot, roots: tuple[str, ...]) -> None:
        self._path, self._snapshot = path, snapshot
        self._module = module_name(path, sorted(roots, key=len, reverse=True)) or ""
        self._imports: defaultdict[str, set[str]] = defaultdict(set)
        self._holds: defaultdict[str, set[str]] = defaultdict(set)
        self._bases: dict[str, list[str]] = {}
        bodies = [syntax.body]
        for node in (each for body in bodies for each in statements_in(body)):
            for name, target in self.imported(node):
                self._imports[name].add(target)
            match node:
                case ast.ClassDef(name, bases, _, body):
                    self._bases[name] = list(map(dotted, bases))
                    bodies.append(body)
                case ast.For(names) | ast.AsyncFor(names) | ast.Assign([ast.Tuple() as names]):
                    for each in getattr(names, "elts", [names]):
                        self._holds[dotted(each)].add("")
                case ast.Assign([variable], value) if not isinstance(value, ast.Constant):
                    self._holds[dotted(variable)].add(dotted(value) if isinstance(value, ast.Call) else "")
                case ast.With(items) | ast.AsyncWith(items):
                    for item in items:
                        self._holds[dotted(item.optional_vars)].add(dotted(item.context_expr))
                case _ if isinstance(node, Function):
                    for argument, *_ in parameters_of(node):
                        self._holds[argument.arg].add(dotted(argument.annotation))

    def imported(self, node: ast.AST | None) -> list[tuple[str, str]]:
        """Each name that an import binds, with its whole target."""
        match node:
            case ast.Import(names):
                return [(each.asname or each.name, each.name) for each in names]
            case ast.ImportFrom(module, names, level):
                start = Resolver.absolute("." * level + (module or ""), self._module, self._path).rstrip(".")
                return [(each.asname or each.name, f"{start}.{each.name}") for each in names]
        return []

    def whole_name(self, written: str, scope: tuple[str, ...]) -> str:
        """The dotted name, from a module on, by which an expression in some definitions reaches a thing."""
        owner, _, member = written.rpartition(".")
        if owner in ("self", "cls", "super") and (inside := [each for each in scope if each in self._bases]):
            classes = [*inside[-1:] * (owner != "super"), *self._bases[inside[-1]]]
            names = (f"{self._absolute(each)}.{member}" for each in classes)
            return next((name for name in names if self.home(name)), "")
        if owner and len(held := self._holds.get(owner, set())) == 1:
            return f"{self._absolute(min(held))}.{member}"
        return self._absolute(written)

    def is_variable(self, name: str) -> bool:
        """Whether the file assigns a name, or has it as a parameter."""
        return name in self._holds

    def home(self, whole_name: str) -> Symbol | None:
        """Where the thing that a dotted name leads to is defined."""
        return defined_as(Symbol("python", whole_name, ()), self._snapshot)

    def _absolute(self, written: str) -> str:
        first, dot, rest = written.partition(".")
        if len(targets := self._imports.get(first, set())) == 1:
            return min(targets) + dot + rest
        is_package = any(name.startswith(f"{first}.") for name in self._imports)  # by `import a.b`
        return written if is_package else f"{self._module}.{written}"
