"""One version of the dependency's own code, parsed only where a word shows that it matters."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.definitions import parsed
from pullbook.interface.python.syntax import Function, dotted
from pullbook.interface.revision import Revision
from pullbook.model.symbols import Symbol


class UpstreamNode(NamedTuple):
    """A node of the dependency's source."""

    module: str
    syntax: Syntax
    node: ast.AST

    def at(self, node: ast.AST) -> "UpstreamNode":
        """Another node of the same module."""
        return self._replace(node=node)

    @property
    def method(self) -> Symbol | None:
        """The method that holds it."""
        scopes = self.syntax.scopes_of(self.node)[::-1]
        depth = next((at for at, scope in enumerate(scopes) if not isinstance(scope, ast.ClassDef)), 0)
        return Symbol("python", self.module, tuple(map(word_of, scopes[: depth + 1]))) if depth else None

    @property
    def is_self(self) -> bool:
        """Whether it is a method's own instance or class."""
        return isinstance(self.node, ast.Name) and self.node.id in ("self", "cls") and bool(self.method)


class UpstreamSource:
    """Finds the nodes of a version's modules."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision

    def has(self, pattern: str) -> bool:
        """Whether any module's text matches."""
        return any(map(re.compile(pattern).search, self._texts.values()))

    def modules_with(self, word: str, pattern: str, chosen: Collection[str] = ()) -> Iterator[UpstreamNode]:
        """Each module whose text has a word, and that matches a pattern or is `chosen`."""
        search = re.compile(pattern).search
        for module, text in self._texts.items():
            if word in text and (module in chosen or search(text)):
                yield UpstreamNode(module, syntax := parsed(text), syntax.module)

    def definition(self, key: Symbol) -> UpstreamNode | None:
        """The statement that defines a function or a class."""
        if not (home := self.revision.home(key)) or not home.path:
            return None
        syntax = parsed(self._texts.get(home.scope, ""))
        for node in reversed(syntax.nodes):
            is_named = isinstance(node, Function | ast.ClassDef) and node.name == home.name
            if is_named and tuple(map(word_of, syntax.scopes_of(node)[::-1])) == home.path[:-1]:
                return UpstreamNode(home.scope, syntax, node)
        return None

    def named(self, expression: UpstreamNode) -> Symbol | None:
        """The project's own function or class that an expression names."""
        first, *rest = dotted(expression.node).split(".")
        keys = [Symbol("python", expression.module, (first, *rest))] if first else []
        if first in ("self", "cls", "super") and expression.method and len(rest) == 1:
            bases = self.revision.lineage(expression.method.owner)[first == "super" :]
            keys = [base.member(rest[0]) for base in bases]
        return next((key for key in keys if self.revision.state(key).kind in ("function", "class")), None)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {name: self.revision.text_of(name) or "" for name in self.revision.layout.shipped}
