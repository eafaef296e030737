"""What a Python name leads to at one commit, through imports, aliases and base classes."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple, Protocol, TypeVar

from pullbook.interface.python.definitions import ANY_NAME
from pullbook.interface.python.facts import Definition, Module
from pullbook.interface.python.outside import EMPTY_BASE, known_members, may_have_fields
from pullbook.model.symbols import ABSENT, UNKNOWN, UNREAD, Doubt, SymbolState
from pullbook.support.linearise import linearised

Value = TypeVar("Value")

_MOST_STEPS = 25  # along imports or base classes, which may go round in a circle
_MOST_STARS = 200
MODULE = Definition("import")  # in a `Resolved` with no path
# Those that syntax calls, as `with` calls `__enter__`. Every class has the comparisons.
SPECIAL_METHODS = frozenset(
    f"__{name}__"
    for name in """call enter exit aenter aexit iter next aiter anext await getitem setitem delitem len
    contains fspath neg invert add sub mul matmul truediv floordiv mod pow and or xor""".split()  # noqa: SIM905
)
_FALLBACKS = {"__iter__": ("__getitem__",), "__contains__": ("__iter__", "__getitem__")}
_SETS_ANY = (ANY_NAME, "__getattr__", "__new__")
_MADE = re.compile(r"([\w.]+)\([^()]*\)")
PLAIN_DECORATOR = re.compile(
    r"(?:^|\.)(?:(?:static|class|abstract)method|final|override|overload|total_ordering|runtime_checkable"
    r"|ABCMeta|dataclass(?:_transform)?|define|frozen|mutable|attr\.s|attrs|(?:lru_)?cache|wraps"
    r"|(?:async)?contextmanager|no_grad|inference_mode)$"
)


class Source(NamedTuple):
    """A module's file, and what it says."""

    path: str
    module: Module | None  # None if it was not read


class ModuleSources(Protocol):
    """The modules of one commit."""

    consulted: set[str]  # what answers rest on

    def source(self, module: str) -> Source | None:
        """A module of the project, or None if it has none of that name."""

    def note(self, module: str, name: str) -> None:
        """Note that an answer rests on what a module binds a name to."""

    def generated_by(self, module: str) -> str | None:
        """The file that says that a build may write a module, if one does."""

    def once(self, question: Hashable, answer: Callable[[], Value]) -> Value:
        """An answer, which is worked out only the first time."""

    def shared(self, question: Hashable, answer: Callable[[], Value]) -> Value:
        """An answer, which is taken from another commit if it rests on the same files."""


class Resolved(NamedTuple):
    """A definition, and where it is. What is outside the project is an import whose value names it."""

    module: str
    path: tuple[str, ...]
    file: str
    definition: Definition

    @property
    def outside(self) -> str | None:
        """Its dotted name, if it is not defined in the project."""
        return self.definition.value if self.definition.kind == "import" else None


class Resolver:
    """Answers with a `Resolved`, or with the `SymbolState` of a name that is absent or unknown."""

    def __init__(self, sources: ModuleSources) -> None:
        self._source, self._note, self.once = sources.source, sources.note, sources.once

    def bound(self, module: str, name: str, seen: set[str] | None = None) -> Resolved | SymbolState:
        """What a module binds a name to, before any import is followed."""
        source = self._source(module)
        if source is None:
            return UNREAD
        if source.module is None or len(seen or ()) > _MOST_STARS:
            return UNREAD._replace(file=source.path)
        self._note(module, name)
        own = source.module.names.get(name)
        if own and own.kind == "served" and not own.value and self._source(f"{module}.{name}"):
            own = None  # it is the submodule, which is imported on demand
        # Python asks `__getattr__` only for what `import *` did not bring.
        if own and not (own.kind == "served" and source.module.stars):
            return Resolved(module, (name,), source.path, own)
        if not own and (inner := self._source(f"{module}.{name}")):
            return Resolved(f"{module}.{name}", (), inner.path, MODULE)
        result = SymbolState("absent", doubt=source.module.doubt)
        seen = seen or {module}
        for star in reversed(source.module.stars):  # the last to bring a name wins
            target = self.absolute(star, module, source.path).rstrip(".")
            other = self._source(target)
            self._note(target, ANY_NAME)
            if other is None:
                result = result._replace(doubt=Doubt("star import", target))
            elif target not in seen and (other.module is None or is_starred(name, other.module)):
                seen.add(target)
                found = self.bound(target, name, seen)
                if isinstance(found, Resolved) or (found.kind == "unknown" and not own):
                    return found
                result = found if found.doubt else result
        return Resolved(module, (name,), source.path, own) if own else result

    def is_listed(self, found: Resolved) -> bool:
        """Whether a name is in its own module's `__all__`, or that module is private."""
        source = self._source(found.module)
        return "._" in found.module or bool(
            source and source.module and found.path[0] in (source.module.exports or ())
        )

    def starred(self, module: str) -> list[str]:
        """The names that a module's `from x import *` may bring from the project's other modules."""
        names: list[str] = []
        modules = [module]
        for current in modules:
            source = self._source(current)
            if source and source.module:
                names += [name for name in source.module.names if is_starred(name, source.module)]
                targets = (
                    self.absolute(star, current, source.path).rstrip(".") for star in source.module.stars
                )
                modules += [target for target in targets if target not in modules]
        return names

    def follow(self, found: Resolved, steps: int = 0) -> Resolved:
        """The definition at the end of a name's imports and aliases, as far as they can be followed."""
        kind, value = found.definition.kind, found.definition.value
        if not value or steps > _MOST_STEPS:
            return found
        target: Resolved | SymbolState = ABSENT
        if kind in ("import", "served"):
            target = self.locate(self.absolute(value, found.module, found.file), steps + 1)
            if kind == "served" and not isinstance(target, Resolved):
                target = self.locate(f"{found.module}.{value.lstrip('.')}", steps + 1)
        elif kind == "attribute" and value.replace(".", "").isidentifier():
            target = self._of_instance(value, found, steps + 1) or self.evaluate(value, found, steps + 1)
            if isinstance(target, Resolved) and not target.path:  # a second name for a module
                return target
            if not isinstance(target, Resolved) or target.definition.kind not in ("class", "function"):
                return found
            # A static method that is taken from its class is a plain function.
            kept = (
                name for name in target.definition.decorators if name != "staticmethod" or "." not in value
            )
            decorators = (*found.definition.decorators, *kept)
            target = target._replace(definition=target.definition._replace(decorators=decorators))
        return target if isinstance(target, Resolved) else found

    def _of_instance(self, expression: str, place: Resolved, steps: int) -> Resolved | None:
        """The method that `shared.method` is, after `shared = Class()`."""
        owner, _, name = expression.rpartition(".")
        shared = self.evaluate(owner, place, steps) if owner else None
        if not isinstance(shared, Resolved) or not (made := _MADE.fullmatch(shared.definition.value or "")):
            return None
        kind = self.evaluate(made[1], shared, steps)
        method = self.member(kind, name, steps) if isinstance(kind, Resolved) else None
        if not isinstance(method, Resolved) or method.definition.kind != "function":
            return None
        return method._replace(definition=_bound(method.definition))

    def locate(self, dotted: str, steps: int = 0) -> Resolved | SymbolState:
        """What an absolute name leads to. As in an import, each part but the last is first a module."""
        module, *rest = dotted.split(".")
        source = self._source(module)
        while source and len(rest) > 1 and (inner := self._source(f"{module}.{rest[0]}")):
            module, source = f"{module}.{rest.pop(0)}", inner
        if source is None:
            return UNREAD
        own = source.module.names.get(rest[0]) if source.module and rest else None
        self._note(module, rest[0] if rest else "")
        if own and own.kind == "import" and self.absolute(own.value or "", module, source.path) == dotted:
            inner = self._source(dotted)  # `from . import name`, in the package itself
            return Resolved(dotted, (), inner.path, MODULE) if inner else UNREAD
        return self._descend(Resolved(module, (), source.path, MODULE), rest, steps)

    def evaluate(self, expression: str, place: Resolved, steps: int = 0) -> Resolved | SymbolState:
        """What a dotted expression means beside a definition."""
        first, *rest = expression.split(".")
        found: Resolved | SymbolState = ABSENT
        if len(place.path) > 1 and first != place.path[-1]:
            owner = self._descend(place._replace(path=(), definition=MODULE), place.path[:-1], steps + 1)
            if isinstance(owner, Resolved) and first in (members := owner.definition.members or {}):
                found = owner._replace(path=(*owner.path, first), definition=members[first])
        found = found if isinstance(found, Resolved) else self.bound(place.module, first)
        if not isinstance(found, Resolved) or found[:2] == place[:2]:
            return UNREAD
        found = self.follow(found, steps + 1)
        if found.definition.kind == "import" and found.path:
            outside = ".".join([found.definition.value or "", *rest])
            return found._replace(definition=Definition("import", outside))
        return self._descend(found, rest, steps + 1)

    def full_name(self, expression: str, place: Resolved, steps: int = 0) -> str:
        """`abc.ABC` for `ABC`, if that is imported from outside the project. Any other is as written."""
        found = self.evaluate(expression, place, steps)
        return (isinstance(found, Resolved) and found.outside) or expression

    def lineage(self, found: Resolved, steps: int = 0) -> list[Resolved]:
        """A class and its bases, in the order in which Python searches them. Empty bases come last."""

        def ordered() -> list[Resolved]:
            if found.outside or steps > _MOST_STEPS:
                return [found if found.outside else _outside_class(UNKNOWN)]
            bases = [self.base(name, found, steps + 1) for name in found.definition.bases]
            orders = [self.lineage(base, steps + 1) for base in bases]
            merged = linearised([[found], *orders, bases, [_outside_class("object")]], lambda each: each[:2])
            return sorted(merged, key=lambda each: EMPTY_BASE.fullmatch(each.outside or "") is not None)

        return self.once(("lineage", *found[:2], steps), ordered)

    def base(self, name: str, heir: Resolved, steps: int = 0) -> Resolved:
        """The class that a class's first line names. One that cannot be followed counts as outside."""
        found = self.evaluate(name, heir, steps)
        if isinstance(found, Resolved) and found.definition.kind == "class":
            return found
        return _outside_class(self.full_name(name, heir, steps))

    def constant(self, text: str | None, place: Resolved) -> str | None:
        """A default, with the value in place of a constant's name."""
        if text and text.replace(".", "").isidentifier() and text.rpartition(".")[2].isupper():
            found = self.evaluate(text, place)
            if isinstance(found, Resolved) and found.definition.kind == "attribute" and len(found.path) == 1:
                return found.definition.value if "(" not in (found.definition.value or "")[1:] else text
        return text

    @staticmethod
    def absolute(target: str, module: str, file: str) -> str:
        """The target of an import in `module`, without its leading dots."""
        name = target.lstrip(".")
        if not (level := len(target) - len(name)):
            return target
        parts = module.split(".")
        return ".".join([*parts[: len(parts) - level + ("/__init__." in file)], name])

    def _descend(
        self, found: Resolved, names: tuple[str, ...] | list[str], steps: int
    ) -> Resolved | SymbolState:
        for name in names:
            inner = self.member(found, name, steps) if found.path else self.bound(found.module, name)
            if not isinstance(inner, Resolved):
                return inner
            found = self.follow(inner, steps + 1)
        return found

    def member(self, owner: Resolved, name: str, steps: int = 0) -> Resolved | SymbolState:
        """What a class has or inherits by a name."""
        if owner.definition.kind != "class":
            return UNREAD
        if member := members_of(owner).get(name):
            return owner._replace(path=(*owner.path, name), definition=member)
        lineage = self.lineage(owner, steps)
        for found in lineage:
            if member := members_of(found).get(name):
                return found._replace(path=(*found.path, name), definition=member)
            if found.outside and name in (known_members(found.outside) or ()):
                return UNREAD
        if lent := self.lent(owner, steps).get(name):
            return lent
        doubt = next(self._hidden_members(lineage, name, steps), None)
        for base in (each.outside for each in lineage if each.outside and not known_members(each.outside)):
            if base.startswith(".") or self._source(base.partition(".")[0]):
                doubt = Doubt("unread base", base)
            else:
                doubt = doubt or Doubt("outside base" if may_have_fields(base) else "outside mixin", base)
        return SymbolState("absent", doubt=doubt)

    def metaclasses(self, found: Resolved, steps: int = 0) -> list[Resolved]:
        """The metaclasses of a class and its bases, each with its own lineage."""
        heirs = ((each.definition.metaclass, each) for each in self.lineage(found, steps))
        named = (self.base(name, heir, steps + 1) for name, heir in heirs if name)
        return [each for metaclass in named for each in self.lineage(metaclass, steps + 1)]

    def lent(self, found: Resolved, steps: int = 0) -> dict[str, Resolved]:
        """What a class has from its metaclass."""
        return {
            name: meta._replace(path=(*meta.path, name), definition=_bound(member)._replace(is_lent=True))
            for meta in reversed(self.metaclasses(found, steps))
            for name, member in members_of(meta).items()
            if name.isidentifier() and not name.endswith("__")
        }

    def wrappers(self, found: Resolved, member: str = "__init__", steps: int = 0) -> list[str]:
        """The decorators, and any metaclass, that may change a function, or give a class a member."""
        unknown = []
        metaclass = [found.definition.metaclass] if found.definition.metaclass else []
        for name in (*found.definition.decorators, *metaclass):
            if not PLAIN_DECORATOR.search(name):
                decorator = self.evaluate(name, found, steps + 1)
                sets = decorator.definition.sets if isinstance(decorator, Resolved) else None
                if sets is None or (found.definition.kind == "class" and {member, *_SETS_ANY} & {*sets}):
                    unknown.append(name)
        return unknown

    def _hidden_members(self, lineage: list[Resolved], name: str, steps: int) -> Iterator[Doubt]:
        """Why a class may have a member that cannot be seen."""
        for found in lineage:
            members, owner = members_of(found), found.path[-1]
            if name in SPECIAL_METHODS:  # which Python looks for on the class alone
                yield from (
                    Doubt("fallback", other) for other in _FALLBACKS.get(name, ()) if other in members
                )
            elif "__getattr__" in members:
                yield Doubt("class getattr", owner)
            elif ANY_NAME in members:
                yield Doubt("sets attributes", owner)
            yield from (Doubt("decorator", wrapper, owner) for wrapper in self.wrappers(found, name, steps))


def is_starred(name: str, module: Module) -> bool:
    """Whether `from module import *` would take a name, if the module had it."""
    if module.exports is not None and name in module.exports:
        return True
    return not name.startswith("_") and (module.exports is None or module.has_more_exports)


def members_of(found: Resolved) -> Mapping[str, Definition]:
    """What a class's own body binds."""
    return found.definition.members or {}


def _bound(method: Definition) -> Definition:
    """A method that has been given its first argument, if it takes one, as a class method has."""
    is_static = "staticmethod" in method.decorators
    return method if is_static else method._replace(decorators=(*method.decorators, "classmethod"))


def _outside_class(name: str) -> Resolved:
    return Resolved("", (name,), "", Definition("import", name))
