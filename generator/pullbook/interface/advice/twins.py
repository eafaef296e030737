"""Where one commit put the code of a name that it took away."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property

from pullbook.interface.advice.bindings import Binding, binding_of, defined_as, source_of
from pullbook.interface.advice.hops import Hop, hop_to_written
from pullbook.interface.advice.sameness import (
    is_renamed_throughout,
    names_read,
    reads_its_place,
    shape,
    working,
)
from pullbook.interface.blobs import Blobs
from pullbook.interface.left_out import is_left_out
from pullbook.interface.python.facts import Definition
from pullbook.interface.python.resolver import Resolved, members_of
from pullbook.interface.python.syntax import Function
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Symbol

_FEW_MODULES = 12  # each of a commit's files may have to be fetched
_MOST_CANDIDATES = 20
_MOST = 0.75  # the share of its parts that a class or a module keeps as they were, if it only moved
_DEFINED = ("class", "function", "property", "attribute", "instance")


class Crossing:
    """The two sides of a commit. `homes` gives the modules that have gained a name by the new version."""

    def __init__(
        self, before: Snapshot, after: Snapshot, blobs: Blobs, homes: Callable[[str], Collection[str]]
    ) -> None:
        self.before, self.after, self.blobs, self._homes = before, after, blobs, homes
        self._renamed: dict[object, bool] = {}
        self._modules: dict[str, Hop | None] = {}

    def twin(self, key: Symbol, owner: Symbol | None = None) -> Hop | None:
        """The one definition with the same code. A member is sought in `owner`, which its class now is."""
        found = self.before.resolver.locate(key.qualified)
        if not isinstance(found, Resolved) or found.definition.kind not in _DEFINED:
            return None if key.path else self._module(key.scope)
        if not owner and (module := self._module(key.scope)) and module.proof:
            moved = module.key.member(key.name)
            if self.after.state(moved).kind == found.definition.kind:
                return Hop(moved, module.proof)
        gained = self._members(key.owner, owner) if owner else self._gained(key)
        fitting = [other for other, definition in gained if _fits(key, found.definition, other, definition)]
        namesakes = [other for other in fitting if _bare(other) == _bare(key)]
        for others in (namesakes, [other for other in fitting if other not in namesakes]):
            twins = [other for other in others[:_MOST_CANDIDATES] if self._is_twin(key, other, found.module)]
            if twins:
                is_split = (
                    sum(f"_{key.name}_" in f"_{other.name}_" for other in others) > 1
                    and others is not namesakes
                )
                return Hop(twins[0], "same code") if len(twins) == 1 and not is_split else None
        swapped = [other for other in namesakes if not self.before.state(other).is_present]
        return Hop(swapped[0]) if len(swapped) == 1 else None

    def is_renamed(self, old: str, renames: Mapping[str, str], module: str) -> bool:
        """Whether the commit did no more to a word than to rename it, in a module and in its other files."""
        question = old, module, *renames.items()
        if question not in self._renamed:
            others = [name for name in self._changed if name != module and len(self._changed) <= _FEW_MODULES]
            sides = self.before, self.after
            files = ([source_of(name, side, self.blobs) for side in sides] for name in (module, *others))
            self._renamed[question] = is_renamed_throughout(old, renames, files)
        return self._renamed[question]

    @cached_property
    def _changed(self) -> list[str]:
        changed = self.after.layout.modules.items() - self.before.layout.modules.items()
        return sorted(name for name, (file, _) in changed if not is_left_out(file))

    @cached_property
    def _added(self) -> list[str]:
        return [name for name in self._changed if name not in self.before.layout.modules]

    def _gained(self, key: Symbol) -> Iterator[tuple[Symbol, Definition]]:
        near = next((each for each in (self._changed, self._added) if len(each) <= _FEW_MODULES), [])
        homes = self._homes(_bare(key))
        for module in sorted({key.scope, *near, *homes}):
            had = definitions_in(self.before, module)
            for name, definition in definitions_in(self.after, module).items():
                # A move may take two commits: one copies, and one deletes.
                if name not in had or (name == key.name and module in homes):
                    yield Symbol("python", module, (name,)), definition

    def _members(self, old: Symbol, new: Symbol) -> Iterator[tuple[Symbol, Definition]]:
        had = _members_of(old, self.before)
        return (
            (new.member(name), each) for name, each in _members_of(new, self.after).items() if name not in had
        )

    def _is_twin(self, key: Symbol, other: Symbol, module: str) -> bool:
        was, now = binding_of(key, self.before, self.blobs), binding_of(other, self.after, self.blobs)
        if not (was and now):  # an attribute of an instance
            return len(key.path) > 1 and self.is_renamed(key.name, {key.name: other.name}, module)
        if not self._is_same_code(was, now, set()):
            return False
        if _is_telling(was.node) or (key.name == other.name and not self.before.state(other).is_present):
            return True
        return self.is_renamed(key.name, {key.name: other.name}, module)

    def _is_same_code(self, was: Binding, now: Binding, seen: set[Symbol]) -> bool:
        """Whether two definitions say the same, and each name that both read leads to the same."""
        renames, is_namesake = {was.home.name: now.home.name}, _bare(was.home) == _bare(now.home)
        shapes = {shape(each.node, renames, any_report=is_namesake) for each in (was, now)}
        is_class = isinstance(was.node, ast.ClassDef) and is_namesake
        if len(shapes) > 1 and not (is_class and _is_mostly_kept(was.node, now.node)):
            return False
        if was.home.scope != now.home.scope and reads_its_place(now.node):
            return False
        seen.add(was.home)
        before, after = names_read(was.node), names_read(now.node)
        for name in sorted(before.keys() & after.keys()):
            old = hop_to_written(before[name], "alias", was, self.before, self.blobs)
            new = hop_to_written(after[name], "alias", now, self.after, self.blobs)
            if old == new or (old and (old.key in seen or not old.key.path)):
                continue
            had = old and binding_of(old.key, self.before, self.blobs)
            has = new and binding_of(new.key, self.after, self.blobs)
            if not (had and has and self._is_same_code(had, has, seen)):
                return False
        return True

    def _module(self, name: str) -> Hop | None:
        if name not in self._modules:
            self._modules[name] = None if name in self.after.layout.modules else self._moved_module(name)
        return self._modules[name]

    def _moved_module(self, name: str) -> Hop | None:
        key, had = Symbol("python", name, ()), definitions_in(self.before, name).keys()
        homes = Counter(module for each in had for module in self._homes(each.strip("_")))
        others = [
            Symbol("python", module, ())
            for module in self._added
            if len(self._added) <= _FEW_MODULES or module in homes or module.endswith(f".{key.name}")
            if len(had & definitions_in(self.after, module).keys()) > len(had) / 2
        ]
        if len(others) > 1:
            others = [other for other in others if other.name == key.name]
        if len(others) != 1:
            return None
        was, now = binding_of(key, self.before, self.blobs), binding_of(others[0], self.after, self.blobs)
        is_whole = all(defined_as(others[0].member(each), self.after) for each in had if each[0] != "_")
        if was and now and is_whole and _is_mostly_kept(was.node, now.node) and not reads_its_place(now.node):
            return Hop(others[0], "same code")
        return Hop(others[0])


def definitions_in(snapshot: Snapshot, module: str) -> dict[str, Definition]:
    """What a module defines itself."""
    names = facts.names if (facts := snapshot.facts_of(module)) else {}
    return {name: found for name, found in names.items() if found.kind in _DEFINED}


def _members_of(key: Symbol, snapshot: Snapshot) -> dict[str, Definition]:
    found = snapshot.resolver.locate(key.qualified)
    lineage = snapshot.resolver.lineage(found) if isinstance(found, Resolved) else []
    return {name: each for owner in reversed(lineage) for name, each in members_of(owner).items()}


def _bare(key: Symbol) -> str:
    return key.name.strip("_")


def _fits(key: Symbol, was: Definition, other: Symbol, now: Definition) -> bool:
    """Whether two definitions are alike enough to be worth parsing."""

    def outline(found: Definition) -> object:
        return [each.name for each in found.parameters or ()], list(found.members or ()), found.value

    return was.kind == now.kind and (_bare(key) == _bare(other) or outline(was) == outline(now))


def _is_telling(node: ast.AST) -> bool:
    """Whether it has code that another definition would not have by chance."""
    match working(node.body) if isinstance(node, Function | ast.ClassDef) else []:
        case [] | [ast.Raise() | ast.Return(None | ast.Constant() | ast.Name())]:
            return False
        case body:
            return isinstance(node, Function) or len(body) > 1 or _is_telling(body[0])


def _is_mostly_kept(old: ast.AST, new: ast.AST) -> bool:
    before, after = ([shape(part, {}) for part in _parts(node)] for node in (old, new))
    return bool(before) and sum(part in after for part in before) >= _MOST * len(before)


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """The functions and other statements of a module or a class, and those of its classes."""
    yield from getattr(node, "bases", ())
    for statement in working(getattr(node, "body", ())):
        yield from _parts(statement) if isinstance(statement, ast.ClassDef) else [statement]
