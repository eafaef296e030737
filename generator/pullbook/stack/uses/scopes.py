"""One Python file's syntax, and which statement gave a name its value at any place in it."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from pullbook.interface.python.syntax import dotted

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Scopes:
    """A **binder** is a node that binds a name: an alias, a parameter, a definition or a target."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.module = ast.Module(body, [])
        self.nodes: list[ast.AST] = [self.module]
        self.parents: dict[ast.AST, ast.AST] = {}
        self.stars: list[ast.ImportFrom] = []
        self.mentions: dict[str, list[ast.Name | ast.Attribute]] = defaultdict(list)  # by their last word
        self._fields: dict[ast.AST, str] = {}  # which part of its parent each node is
        self._binders: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        self._shared: set[tuple[ast.AST, str]] = set()  # declared `global`
        for node in self.nodes:
            for field, value in ast.iter_fields(node):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST) and field != "ctx":
                        self.parents[child], self._fields[child] = node, field
                        self.nodes.append(child)
            self._note(node)

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, str, ast.AST]]:
        """Each step outwards from a node: a parent, which part of it the child is, and the child."""
        while parent := self.parents.get(node):
            yield parent, self._fields[node], node
            node = parent

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The function, class, comprehension or module in which a node is evaluated."""
        if isinstance(node, ast.arg):
            return self.parents[self.parents[node]]
        for parent, field, _ in self.ancestry(node):
            is_body = field == "body" and isinstance(parent, FunctionNode | ast.Lambda | ast.ClassDef)
            if is_body or isinstance(parent, _Comprehension):
                return parent
        return self.module

    def globals(self) -> list[tuple[str, ast.AST]]:
        """Each name that the module binds, with each of its binders."""
        own = ((name, binders) for (scope, name), binders in self._binders.items() if scope is self.module)
        return [(name, binder) for name, binders in own for binder in binders]

    def is_for_type_checkers(self, node: ast.AST) -> bool:
        """Whether a node is under `if TYPE_CHECKING`."""
        tests = (p.test for p, field, _ in self.ancestry(node) if isinstance(p, ast.If) and field == "body")
        return any(dotted(test).endswith("TYPE_CHECKING") for test in tests)

    def binders_in(self, scope: ast.AST, name: str) -> list[ast.AST]:
        """The binders whose value a name may have once a scope has run."""
        return self._latest(self._binders.get((scope, name), []), {(scope, "body")})

    def binders_at(self, node: ast.AST, name: str) -> list[ast.AST]:
        """The binders whose value a name may have at a node."""
        scope = self.scope_of(node)
        binders = self._binders.get((scope, name), [])
        around = {(parent, field) for parent, field, _ in self.ancestry(node)}
        if isinstance(scope, _Comprehension) and binders:
            return binders
        if earlier := [binder for binder in binders if self._start(binder) <= _position(node)]:
            return self._latest(earlier, around)
        if binders and not isinstance(scope, ast.ClassDef):
            return []
        while scope is not self.module:
            scope = self.scope_of(scope)
            if not isinstance(scope, ast.ClassDef) and (binders := self._binders.get((scope, name), [])):
                return self._latest(binders, around | {(scope, "body")})
        return []

    def block_of(self, node: ast.AST) -> tuple[ast.AST, str]:
        """The list of statements that holds a node, as its owner and its part of that owner."""
        if isinstance(node, ast.arg):
            return self.scope_of(node), "body"
        blocks = (
            (parent, field) for parent, field, child in self.ancestry(node) if isinstance(child, ast.stmt)
        )
        return next(blocks)

    def _latest(self, binders: list[ast.AST], around: set[tuple[ast.AST, str]]) -> list[ast.AST]:
        """The last binder that is sure to have run, and those after it, except any in another branch."""
        found = []
        for binder in sorted(binders, key=_position, reverse=True):
            owner, field = self.block_of(binder)
            if isinstance(owner, ast.If) and field == "body" and (owner, "orelse") in around:
                continue
            found.append(binder)
            if (owner, field) in around:
                break
        return found[::-1]

    def _start(self, binder: ast.AST) -> tuple[int, int]:
        """Where a binding takes effect. In `a = a.b`, that is after the right side."""
        parent = self.parents[binder]
        last = parent if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) else binder
        if isinstance(binder, ast.Name | ast.ClassDef | FunctionNode):
            return getattr(last, "end_lineno", 0), getattr(last, "end_col_offset", 0)
        return _position(binder)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                self._bind(node, name)
            case ast.Name(name) | ast.Attribute(_, name):
                self.mentions[name].append(node)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self._bind(node, name)
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                self._bind(node, name)
            case ast.ImportFrom(_, [ast.alias("*")]):
                self.stars.append(node)
            case ast.alias(name, other):
                self._bind(node, other or name.partition(".")[0])
            case ast.Global(names):
                self._shared |= {(self.scope_of(node), name) for name in names}

    def _bind(self, node: ast.AST, name: str) -> None:
        scope = self.scope_of(node)
        self._binders[self.module if (scope, name) in self._shared else scope, name].append(node)


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
