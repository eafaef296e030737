"""The Python definitions that the user's code reaches: those that it uses, and what they directly call."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from pullbook.check.mine.followed import Followed
from pullbook.check.mine.prints import ASSIGNED, IMPORTED, Prints, python_prints
from pullbook.check.search import Sighting
from pullbook.check.source import Place
from pullbook.check.ty.checker import Checker
from pullbook.interface.revision import Revision
from pullbook.model.own_code import Touch
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Use

_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_CALLED = ("__call__", "forward")  # calling one of PyTorch's modules runs the second


class PythonReach:
    """Reads the version that the code runs. `later` versions only say where its names have moved to."""

    def __init__(self, checker: Checker, later: Sequence[Revision]) -> None:
        self._checker, self._source, self._revision = checker, checker.source, checker.revision
        self._later = later
        self._prints = cache(self._prints_of)
        self.unread: set[str] = set()  # the used names whose code is not Python that could be read

    def followed(self, sightings: Iterable[Sighting]) -> Iterator[Followed]:
        """Where each definition that is reached is written. May raise CheckerError."""
        used: dict[Symbol, bool] = {}  # each with whether its code runs
        for key, use, *_ in (each for each in sightings if each.use.action not in ("assign", "alter")):
            for part in (
                map(self._declared, self._parts(key, use)) if key.sort == "python" and key.path else ()
            ):
                used[part] = used.get(part, False) or use.action not in ("override", "set")
                if part == key and key.scope in self._revision.layout.modules:
                    file, touch = self._revision.layout.modules[key.scope][0], Touch(self._name(key))
                    yield from (Followed(file, names, touch) for names in (key.path, (key.path[0], IMPORTED)))
        for key in used:
            yield from self._written(key, None)
        for key in sorted(key for key, runs in used.items() if runs):
            for callee in {each for place in self._source.places(key) for each in self._callees(place)}:
                yield from self._written(callee, self._name(key))

    def _parts(self, key: Symbol, use: Use) -> Iterator[Symbol]:
        """A name, and for a class all that runs though the code does not name it."""
        state = self._revision.state(key)
        is_hidden = state.is_unknown and self._kind(key.owner) in (None, "class")
        if is_hidden or (state.is_present and not state.file.endswith(".py")):
            self.unread.add(key.qualified)
        if not self._revision.home(key):
            return
        yield key
        if state.kind != "class":
            return
        yield from (lineage := self._revision.lineage(key))
        yield from map(key.member, _CONSTRUCTORS)
        for owner in lineage:
            for names, (kind, _) in self._prints(owner.scope).items():
                *outer, name = names[:-1] if kind == "field" else names
                if tuple(outer) != owner.path or name in use.members:
                    continue
                is_implicit = name in _CALLED or (name.endswith("__") and name != "__repr__")
                is_run = use.action == "subclass" or (use.action == "make" and is_implicit)
                if kind in ("value", "field") or (kind == "function" and is_run):
                    yield key.member(name)

    def _callees(self, place: Place) -> Iterator[Symbol]:
        """What a definition calls, with the functions, properties and constants that it names."""
        code = place.node if isinstance(place.node, ast.stmt) else place.syntax.assigned(place.node)
        for node in ast.walk(code) if code and not isinstance(code, ast.ClassDef) else ():
            if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
                continue
            parts = [part for _, part, _ in place.syntax.ancestry(node)]
            if "annotation" in parts or "returns" in parts:
                continue
            key = (named := self._source.key_of(place.at(node))) and self._declared(named)
            kind = self._kind(key) if key else None
            if key and kind in ("function", "constant"):
                yield key
            if parts[0] != "func" or kind == "function":
                continue
            if key and kind == "class":
                yield from map(key.member, _CONSTRUCTORS)
            elif key and key.name == "apply" and self._kind(key.owner) == "class":  # PyTorch's `Function`
                yield from map(key.owner.member, ("forward", "backward"))
            elif key or not isinstance(node, ast.Name) or self._source.binders(place.at(node)):
                yield from self._inferred(place.at(node))

    def _inferred(self, called: Place) -> Iterator[Symbol]:
        """What runs when a variable, or a method of one, is called."""
        for found in self._checker.types_within(called.home.scope, called.node):
            if isinstance(found, Symbol) and (kind := self._kind(found)) == "function":
                yield found
            elif isinstance(found, Symbol) and kind == "class":  # ty says the same of it and of an instance
                run = [key for key in map(found.member, _CALLED) if self._kind(key)]
                yield from run or map(found.member, _CONSTRUCTORS)

    def _written(self, key: Symbol, through: str | None) -> Iterator[Followed]:
        """Where a name is defined, and for a member each class that could come to override it."""
        touch = Touch(self._name(key), through)
        is_assigned = not self._kind(key)  # or to assign it only uses a property, or overrides a default
        for revision in (self._revision, *self._later):
            home = revision.home(key)
            members = [owner.member(key.name) for owner in revision.lineage(key.owner)]
            nearer = members[: members.index(home)] if home in members else [] if home else members
            for place in filter(None, (*nearer, home)):
                if file := revision.layout.modules.get(place.scope):
                    yield Followed(file[0], place.path, touch)
                    if is_assigned:
                        yield Followed(file[0], (*place.path, ASSIGNED), touch)

    def _declared(self, key: Symbol) -> Symbol:
        """The member of a base class that an attribute is, though a subclass assigns to it."""
        owners = () if self._kind(key) else self._revision.lineage(key.owner)
        return next(filter(self._kind, (owner.member(key.name) for owner in owners)), key)

    def _name(self, key: Symbol) -> str:
        """A name as it is defined. A constructor that only other versions have is named by its class."""
        owner = self._revision.home(key.owner) or key.owner
        return (self._revision.home(key) or owner.member(key.name)).qualified

    def _kind(self, key: Symbol) -> str | None:
        if not (home := self._revision.home(key)) or not (found := self._prints(home.scope).get(home.path)):
            return None
        return "constant" if found.kind == "value" and len(home.path) == 1 else found.kind

    def _prints_of(self, module: str) -> Prints:
        return python_prints(self._source.text(module)) or {}
