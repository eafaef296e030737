"""What the user's code or the dependency's must also show, for a rule's effect on a use to count."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.reference import CodeReference
from pullbook.check.values.edits import Versions, spelled
from pullbook.interface.python.syntax import dotted, written
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Symbol
from pullbook.rules.binding import signatures_of
from pullbook.rules.rule import Effect, Pair

# `f(name=1)`, `name: 1`, `a.name = 1` or `"name"`, and not a word inside some text
_GIVEN = r"""(?m)(?:^|[(,.{{])\s*{0}\s*[=:]|["']{0}["']"""


class Needs:
    """Looks for what an `Effect` needs. Every method may raise CheckerError."""

    def __init__(self, dependency: DependencyNames, versions: Versions, old: Checker, new: Checker) -> None:
        self._dependency, self._versions, self._old, self._new = dependency, versions, old, new
        self.code_has = cache(lambda pattern: any(re.search(pattern, f.text) for f in dependency.users))
        self._is_spelt = cache(self._new_source_spells)

    def holds(self, effect: Effect, change: InterfaceChange, pair: Pair, reference: CodeReference) -> bool:
        """Whether what an effect needs is so."""
        name = change.name
        match effect.needs:
            case "given somewhere":
                return self.code_has(_GIVEN.format(name))
            case "word gone":
                return not self._is_spelt(name)
            case "attribute unread":
                return not self._reads_own(pair.key.owner, name)
            case "set for them":
                return not _is_kept_for_itself(reference.places[0])
            case "value new":
                return all(written(each) != change.new for each in self._old_expressions(pair.key))
            case "old order":
                return not self._is_in_new_order(reference, pair, effect.position)
            case "type refused":
                arguments = list(_positional(reference))[effect.position :]
                return bool(arguments) and self._is_refused_only_by_new(arguments[0])
        return True

    def heir_with(self, reference: CodeReference) -> str | None:
        """A subclass in the new version that has a lost member or setter, if the object may be one."""
        key, spot, new = reference.key, reference.places[0], self._dependency.new
        if (
            len(key.path) < 2
            or not isinstance(spot.node, ast.Attribute)
            or isinstance(spot.node.value, ast.Call)
        ):
            return None
        owner = spot.at(spot.node.value)
        is_class = any(
            isinstance(each, Symbol) and each.name == key.owner.name for each in self._old.definitions(owner)
        )
        if is_class or not all(isinstance(each, Symbol) for each in self._old.types(owner)):
            return None
        others = (other for other in new.listing if other.name == key.name and len(other.path) > 1)
        heirs = (
            each.owner for each in others if reference.use.action != "assign" or new.state(each).is_settable
        )
        return next((heir.name for heir in heirs if new.home(key.owner) in new.lineage(heir)[1:]), None)

    def _new_source_spells(self, word: str) -> bool:
        """Whether it has a parameter, a keyword or a string that is just this word."""
        source = self._versions.new
        nodes = (
            node for module in source.matching(rf"\b{word}\b", word) for node in source.syntax(module).nodes
        )
        return any(word == (node.arg if isinstance(node, ast.arg) else spelled(node)) for node in nodes)

    def _reads_own(self, owner: Symbol, name: str) -> bool:
        """Whether a class of the new version still reads an attribute of its own."""
        source = self._versions.new
        classes = source.revision.lineage(owner)
        reads = (read for base in classes for read in source.reads(base.scope, name))
        return any(read.home.owner in classes and ast.unparse(read.node) == f"self.{name}" for read in reads)

    def _old_expressions(self, key: Symbol) -> Iterator[ast.expr]:
        places = self._versions.old.places(key.member("__init__")) or self._versions.old.places(key)
        statements = (statement for place in places for statement in getattr(place.node, "body", ()))
        return (node for each in statements for node in ast.walk(each) if isinstance(node, ast.expr))

    def _is_in_new_order(self, reference: CodeReference, pair: Pair, start: int) -> bool:
        """Whether an argument's name, or its type, shows that a call was written for the new version."""
        old, new = signatures_of(pair)
        if not isinstance(reference.places[0].node, ast.Call):
            # A bare decorator, which takes its function first if it is also meant to be called without one
            return any(first.default == "None" for first in new.by_position[:1])
        arguments = list(_positional(reference))
        for position, argument in enumerate(arguments[start:], start):
            was, now = old.at(position), new.at(position)
            if was and now and word_of(argument.node) == now.name != was.name:
                return True
        return any(_is_mistyped(each, self._old) for each in arguments) and not any(
            _is_mistyped(each, self._new) for each in arguments
        )

    def _is_refused_only_by_new(self, argument: Spot) -> bool:
        call = argument.at(argument.syntax.parents[argument.node])
        return _is_mistyped(argument, self._new) and not _is_mistyped(call, self._old, "no-matching-overload")


def _is_kept_for_itself(spot: Spot) -> bool:
    """Whether an attribute is set on `self`, in a file that reads it there too."""
    name = dotted(spot.node)
    reads = (
        each for each in spot.syntax.mentions.get(word_of(spot.node), ()) if isinstance(each.ctx, ast.Load)
    )
    return name.startswith("self.") and name in map(dotted, reads)


def _positional(reference: CodeReference) -> Iterator[Spot]:
    """The arguments that a call gives by position, if they are all written in it."""
    spot, given = reference.places[0], reference.use.arguments
    if (
        isinstance(spot.node, ast.Call)
        and given
        and len(reference.places) == 1
        and not given.has_more_positional
    ):
        yield from map(spot.at, spot.node.args[len(spot.node.args) - len(given.positional) :])


def _is_mistyped(spot: Spot, checker: Checker, rule: str = "invalid-argument-type") -> bool:
    return any(
        found == rule and spot.syntax.around(*ends) is spot.node for found, *ends in checker.errors(spot)
    )
