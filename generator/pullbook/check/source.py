"""One version of the dependency's source, read from a name to what binds it."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.definitions import binders_of, parsed
from pullbook.interface.python.resolver import Resolver
from pullbook.interface.python.syntax import Function, dotted
from pullbook.interface.revision import Revision
from pullbook.model.symbols import Symbol


class Place(NamedTuple):
    """A node of the dependency's source, as a `Spot` is one of the user's."""

    key: Symbol  # the name that led to its definition, whose class is that of `self`
    home: Symbol  # where that definition is
    syntax: Syntax
    node: ast.AST

    def at(self, node: ast.AST) -> "Place":
        """Another node of the same definition."""
        return self._replace(node=node)

    @property
    def is_self(self) -> bool:
        """Whether it is a method's own instance or class."""
        if not isinstance(self.node, ast.Name) or self.node.id not in ("self", "cls"):
            return False
        return len(self.home.path) > 1 and all(isinstance(each, ast.arg) for each in _local_binders(self))


class DependencySource:
    """Follows names, `self` and `super()`. It infers no types."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self.text = cache(lambda module: revision.text_of(module) or "")
        self.syntax = cache(lambda module: parsed(self.text(module)))
        self.places = cache(self._places)

    def _places(self, key: Symbol) -> list[Place]:
        """The binders of one of the dependency's names."""
        if not (home := self.revision.home(key)) or not home.path:
            return []
        syntax = self.syntax(home.scope)
        binders = binders_of(syntax, home.path)
        return [Place(key, home, syntax, node) for node in binders if not _is_overload(node)]

    def binders(self, place: Place) -> list[Place]:
        """The binders of a name or an attribute. A local variable has all those of its function."""
        if local := _local_binders(place):
            return list(map(place.at, local))
        return self.places(key) if (key := self.key_of(place)) else []

    def matching(self, pattern: str, *words: str) -> list[str]:
        """The modules whose text matches a pattern. They must have one of the words, a quicker test."""
        search = re.compile(pattern).search
        texts = ((module, self.text(module)) for module in self.revision.layout.shipped)
        return [
            module for module, source in texts if any(word in source for word in words) and search(source)
        ]

    def quoting(self, text: str) -> list[str]:
        """The modules that have a string in quotes."""
        return self.matching(rf"""["']{re.escape(text)}["']""", text)

    def place_of(self, module: str, node: ast.AST) -> Place:
        """A node of a module, in the function or the method that holds it."""
        scopes = (syntax := self.syntax(module)).scopes_of(node)[::-1]
        classes = len(list(takewhile(lambda scope: isinstance(scope, ast.ClassDef), scopes)))
        key = Symbol("python", module, tuple(map(word_of, scopes[: classes + 1])))
        return Place(key, key, syntax, node)

    def reads(self, module: str, attribute: str) -> Iterator[Place]:
        """Where a module's functions read an attribute by some name, of whatever object."""
        syntax = self.syntax(module if re.search(rf"\.{attribute}\b", self.text(module)) else "")
        for node in syntax.mentions.get(attribute, ()):
            if syntax.scopes_of(node) and isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                yield self.place_of(module, node)

    def definition_of(self, place: Place) -> Symbol | None:
        """The function or the class that a dotted expression names."""
        key = self.key_of(place)
        return key if key and self.revision.state(key).kind in ("function", "class") else None

    def key_of(self, place: Place) -> Symbol | None:
        """The name that a dotted expression is, unless it starts from a local variable."""
        owners = [each for each in place.syntax.scopes_of(place.node) if isinstance(each, ast.ClassDef)]
        match place.node:
            case ast.Name("self" | "cls") if owners:
                return place.key.owner
            case ast.Call(ast.Name("super")) if owners and owners[0].bases:
                return place.home._replace(path=tuple(dotted(owners[0].bases[0]).split(".")))
            case ast.Attribute(value, name) if owner := self.key_of(place.at(value)):
                return owner.member(name)
            case ast.Name(name) if not _local_binders(place):
                key = place.home._replace(path=(name,))
                if self.revision.home(key) or not (target := place.syntax.origin(place.node)):
                    return key
                file = self.revision.state(key._replace(path=())).file  # a function imports it
                module, _, name = Resolver.absolute(target, key.scope, file).rpartition(".")
                return Symbol("python", module, (name,))
        return None


def _local_binders(place: Place) -> Sequence[ast.AST]:
    if not isinstance(name := place.node, ast.Name):
        return []
    syntax = place.syntax
    named = [each for each in syntax.binders.get(name.id, ()) if isinstance(each, ast.Name | ast.arg)]
    for function in (each for each in syntax.scopes_of(name) if isinstance(each, Function | ast.Lambda)):
        parameters = (each for each in named if syntax.parents[each] is function.args)
        targets = (each for each in named if isinstance(each, ast.Name))
        if found := [*parameters, *(each for each in targets if syntax.scopes_of(each)[:1] == [function])]:
            return found
    return []


def _is_overload(node: ast.AST) -> bool:
    return isinstance(node, Function) and "overload" in map(word_of, node.decorator_list)
