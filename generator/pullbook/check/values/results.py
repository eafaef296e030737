"""Tuples and tables that come from the dependency, set against what the user's code takes out of them."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Literal

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.guards.around import tests_of
from pullbook.check.hits import Breakage
from pullbook.check.source import DependencySource, Place
from pullbook.check.ty.checker import Checker
from pullbook.check.uses.calls import Calls
from pullbook.check.uses.names import Names
from pullbook.check.uses.reference import Failure
from pullbook.check.values.edits import Versions, spelled
from pullbook.check.values.trails import Lead, Step, Trail, trail_in, trail_of
from pullbook.interface.python.syntax import Function, strings_in
from pullbook.model.symbols import Symbol
from pullbook.rules import key_removed, length_changed
from pullbook.rules.rule import Difference, Pair

_NOT_PLAIN = "it may be altered or tested on the way, or come from elsewhere"
_Access = Literal["read", "get", "set"]
_SILENT: dict[_Access, str] = {
    "get": "it raises no error, but may now give the default",
    "set": "setting it raises no error, but may have no effect",
}


class Results:
    """Follows a value back through the code, and then through both versions of the dependency."""

    def __init__(self, dependency: DependencyNames, versions: Versions, old: Checker, new: Checker) -> None:
        self._dependency, self._versions = dependency, versions
        self._before, self._after = Names(old, dependency), Names(new, dependency)
        self._trail = cache(_trail)

    def at(self, spot: Spot) -> Iterator[Breakage]:
        """What fails if a node unpacks a value, indexes it or looks a key up in it."""
        match spot.node:
            case ast.Tuple(targets, ast.Store()) | ast.List(targets, ast.Store()):
                is_open = any(isinstance(each, ast.Starred) for each in targets)
                fits = range(len(targets) - is_open, sys.maxsize if is_open else len(targets) + 1)
                yield from self._of_length(spot, spot.node, fits, "ValueError")
            case ast.Subscript(value, ast.Constant(int(index)), ast.Load()):
                yield from self._of_length(spot, value, range(index + 1, sys.maxsize), "IndexError")
            case ast.Subscript(value, ast.UnaryOp(ast.USub(), ast.Constant(int(index))), ast.Load()):
                yield from self._of_length(spot, value, range(index, sys.maxsize), "IndexError")
            case ast.Subscript(value, ast.Constant(str(key)), action):
                yield from self._of_key(spot, value, key, "read" if isinstance(action, ast.Load) else "set")
            case ast.Call(ast.Attribute(value, "get" | "pop" as how), [ast.Constant(str(key)), *default]):
                yield from self._of_key(spot, value, key, "get" if default or how == "get" else "read")
            case ast.Call(ast.Attribute(value, "update"), [], keywords):
                for item in keywords:
                    yield from self._of_key(spot.at(item), value, item.arg or "", "set")

    def _of_length(self, spot: Spot, value: ast.AST, fits: range, failure: Failure) -> Iterator[Breakage]:
        for pair, old, new, own in self._compared(spot.at(value), ()):
            before, after = _lengths(old), _lengths(new)
            was, now = sorted(set(before) - {0}), sorted(set(after) - {0})
            if now and any(each in fits for each in was) and not any(each in fits for each in now):
                found = Difference(" or ".join(map(str, was)), " or ".join(map(str, now)))
                change = pair.change(length_changed.RULE.type, found)
                doubt = self._doubt(spot, own, new) if all([*before, *after]) else _NOT_PLAIN
                probe = self._versions.probe(_places([*old.ends, *new.ends]), partial(_is_resized, fits))
                yield Breakage(spot, pair, change, failure, doubt, probe)

    def _of_key(self, spot: Spot, value: ast.AST, key: str, how: _Access) -> Iterator[Breakage]:
        if key not in self._versions.dropped:
            return
        for pair, old, new, own in self._compared(spot.at(value), ("key",)):
            is_lost = new.strings and key in old.strings - new.strings
            is_whole = all(end.is_plain and end.string for end in new.ends)
            is_own_copy = how == "set" and pair.old.kind == "function"
            if is_lost and not is_own_copy and (is_whole or not self._may_be_added(key, pair, new)):
                change = pair.change(key_removed.RULE.type, Difference(key))
                probe = self._versions.string_probe(_places([*old.leads, *new.leads]), key)
                is_plain = is_whole and not _is_tested(spot, key)
                doubt = _SILENT.get(how) or (self._doubt(spot, own, new) if is_plain else _NOT_PLAIN)
                yield Breakage(spot, pair, change, None if how in _SILENT else "KeyError", doubt, probe)

    def _may_be_added(self, key: str, pair: Pair, trail: Trail) -> bool:
        """Whether a key may be computed, or is in code that can reach its table. Any can reach a kept one."""
        if pair.new.kind != "function":
            return bool(self._versions.new.quoting(key))
        functions = (each.node for each in _places(trail.leads) if isinstance(each.node, Function))
        unwritten = _places(end for end in trail.ends if not end.string)
        is_known = all(ast.unparse(each.node) in ("{}", "dict()", "None") for each in unwritten)
        return not is_known or any(key in map(spelled, ast.walk(function)) for function in functions)

    def _compared(self, value: Spot, steps: tuple[Step, ...]) -> Iterator[tuple[Pair, Trail, Trail, Trail]]:
        """Each name that a value comes from, with its old trail, its new one, and that in the code."""
        own = self._own_trail(self._before, value, steps)
        for end in own.ends:
            if not isinstance(end.source, Symbol):
                continue
            old = self._trail(self._versions.old, end.source, end.steps)
            is_written = old.strings if steps else any(_lengths(old))
            if not (is_written and self._dependency.owns(end.source.qualified, value.file)):
                continue
            keys = (each.source for each in self._own_trail(self._after, value, steps).ends)
            namesakes = (key for key in keys if isinstance(key, Symbol) and key.name == end.source.name)
            later = next(namesakes, end.source)
            new = self._trail(self._versions.new, later, end.steps)
            yield self._dependency.pair(end.source, later), old, new, own

    def _doubt(self, spot: Spot, own: Trail, theirs: Trail) -> str | None:
        """Why the user's code may get something other than what the dependency's source shows."""
        if len(own.ends) > 1 or not own.ends[0].is_plain:
            return _NOT_PLAIN
        first = theirs.leads[0].source  # of which ty has said that it is not overridden
        for place, _, _ in (*own.leads, *theirs.leads):
            if not isinstance(place, Symbol) and isinstance(place.node, Function):
                name, is_inner = place.node.name, place != first and place.syntax.scopes_of(place.node)
                written = sum(file.text.count(f"def {name}(") for file in self._dependency.users)
                is_overridden = is_inner and written > (1 if isinstance(place, Spot) else 0)
                if is_overridden or re.search(rf"""[."']{name}["']""", spot.file.text):
                    return f"your code may patch or override `{name}`"
        return None

    def _own_trail(self, names: Names, value: Spot, steps: tuple[Step, ...]) -> Trail:
        def lookup(spot: Spot | Place) -> list[Lead]:
            assert isinstance(spot, Spot)
            return _leads(names, spot) if names.leads(spot.file) else []

        return trail_of([Lead(value, steps)], lookup)


def _leads(names: Names, spot: Spot) -> list[Lead]:
    """What a node of the user's code leads to, by ty."""
    match spot.node:
        case ast.Call(function) as call:
            own = (each for each in names.named(spot.at(function)) if isinstance(each.target, Spot))
            calls = (each for each in Calls(names).of(spot, call) if each.places == (spot,))
            made = (each for each in calls if each.use.arguments and not each.use.arguments.is_partial)
            found = [*own, *((each.key, each.doubt) for each in made)]
            return [Lead(target, ("call",), not doubt) for target, doubt in found]
        case ast.Attribute(value, name) if members := names.members(spot.at(value), name, spot):
            return [Lead(target, (), not doubt) for target, doubt in members]
    targets = [] if names.is_foreign(spot) else names.checker.definitions(spot)
    return [Lead(each, (), len(targets) == 1) for each in targets if isinstance(each, Spot | Symbol)]


def _trail(source: DependencySource, key: Symbol, steps: tuple[Step, ...]) -> Trail:
    return trail_in(source, [Lead(place, steps) for place in source.places(key)])


def _places(leads: Iterable[Lead]) -> list[Place]:
    return [lead.source for lead in leads if isinstance(lead.source, Place)]


def _lengths(trail: Trail) -> list[int]:
    """The length of each value that is written out, and 0 for each reason to think that there are others."""
    lengths = []
    for source, steps, is_plain in trail.ends:
        node = source.node if isinstance(source, Place) else None
        if not (isinstance(node, ast.Constant) and node.value is None):  # which never could be unpacked
            is_value = steps == (("call",) if isinstance(node, ast.ClassDef) else ())
            is_fixed = is_value and (is_plain or not isinstance(node, ast.List))
            lengths += [_length(node) if is_fixed else 0, *([] if is_plain else [0])]
    return lengths


def _length(node: ast.AST | None) -> int:
    match node:
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()):
            return 0 if any(isinstance(each, ast.Starred) for each in items) else len(items)
        case ast.ClassDef(bases=[base], body=body) if word_of(base) == "NamedTuple":
            return 0 if "__iter__" in map(word_of, body) else sum(isinstance(e, ast.AnnAssign) for e in body)
    return 0


def _is_resized(fits: range, before: list[ast.AST], after: list[ast.AST]) -> bool:
    """Whether a commit gave a tuple of a length that fits another that does not."""
    earlier, later = (Counter(filter(None, map(_length, nodes))) for nodes in (before, after))
    return any(each in fits for each in earlier - later) and any(each not in fits for each in later - earlier)


def _is_tested(spot: Spot, key: str) -> bool:
    """Whether a node's function asks `key in` anything, or the node is behind a test that has the key."""
    syntax = spot.syntax
    around = (test for step in syntax.ancestry(spot.node) for test, _ in tests_of(*step))
    tests = (node for node in syntax.nodes if isinstance(node, ast.Compare) and spelled(node.left) == key)
    is_behind = any(key in strings_in(test) for test in around)
    return is_behind or syntax.scopes_of(spot.node) in map(syntax.scopes_of, tests)
