"""Which of the dependency's names, or of the code's own definitions, an expression is."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker, Standard, Target
from pullbook.interface.python.outside import EMPTY_BASE
from pullbook.interface.python.syntax import Function, dotted, first_parameter
from pullbook.model.symbols import Symbol
from pullbook.support.linearise import linearised

_MOST_STEPS = 8  # along aliases or base classes, which may go round in a circle
_STAND_INS = (*UNKNOWN_TYPES, NONE, Standard("object"))

# A class and its bases, in the order in which Python searches them. None is another project's.
Lineage = Sequence[Symbol | Spot | None]


class Named(NamedTuple):
    """One thing that an expression may be."""

    target: Symbol | Spot
    doubt: str | None = None  # why it may be something else


class Names:
    """Answers for one version of the dependency."""

    def __init__(self, checker: Checker, dependency: DependencyNames) -> None:
        self.checker, self._dependency, self._state = checker, dependency, checker.revision.state
        self.is_foreign, self.leads = dependency.is_foreign, dependency.reach.leads

    def members(self, owner: Spot, name: str, attribute: Spot | None = None) -> list[Named]:
        """The dependency's names that `owner.name` may be. That `attribute` is given if it is written out."""
        is_imported = self._dependency.owns(owner.syntax.origin(owner.node), owner.file)
        sides = self._dependency.old, self.checker.revision  # the new one must say where it lacks a name too
        if self.is_foreign(owner) or not (is_imported or any(side.may_define(name) for side in sides)):
            return []
        known = [each for each in self.checker.types(owner) if each not in _STAND_INS]
        types = known or self._imported(owner)
        doubt = _may_differ(owner) if len(types) > 1 else None
        if theirs := [each for each in types if isinstance(each, Symbol)]:
            keys = (self._dependency.member(each, name) for each in theirs)
            return [Named(key, doubt) for key in keys if self._is_offered_by(owner, key)]
        own = [each for each in types if isinstance(each, Spot) and isinstance(each.node, ast.ClassDef)]
        is_super = dotted(owner.node) == "super"
        if is_super or _is_receiver(owner):
            own = own or self.class_around(owner)
        lineages = [self.lineage(each) for each in own if self.leads(each.file)]
        found = self.checker.definitions(attribute) if attribute else []
        if found := [each for each in found if each not in UNKNOWN_TYPES]:
            is_theirs = all(isinstance(each, Symbol) and len(each.path) > 1 for each in found)
            doubt = doubt or next(filter(None, map(other_bases, lineages)), None)
            return [Named(each, doubt) for each in found if is_theirs and isinstance(each, Symbol)]
        inherited = (self.inherited(lineage[1:] if is_super else lineage, name) for lineage in lineages)
        return [each._replace(doubt=doubt or each.doubt) for each in inherited if each]

    def named(self, spot: Spot, steps: int = 0) -> list[Named]:
        """The functions and the classes that an expression may be, through the code's own aliases."""
        node = spot.node
        match node:
            case ast.IfExp(_, first, second) | ast.BoolOp(_, [first, second]):
                return self._any_of([spot.at(first), spot.at(second)], spot, steps)
            case ast.Subscript(value):  # `Base[T]`
                return [each for each in self.named(spot.at(value), steps) if self.is_class(each.target)]
            case ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name)), *_]):
                return self.members(spot.at(value), name)
            case (ast.Name("cls") as given) | ast.Call(ast.Name("type"), [given]) if _is_receiver(
                spot.at(given)
            ):
                return list(map(Named, self.class_around(spot)))
            case ast.Attribute(value, name) if found := self.members(spot.at(value), name, spot):
                return [each for each in found if self._is_definition(each.target)]
            case ast.Name() | ast.Attribute() if not self.is_foreign(spot):
                found = self._any_of(self.checker.definitions(spot), spot, steps)
                return found or [Named(each) for each in self._imported(spot) if self._is_definition(each)]
        return []

    def lineage(self, owner: Spot, steps: int = 0) -> Lineage:
        """The lineage of the code's own class, as far as the first of the dependency's on each line."""
        assert isinstance(owner.node, ast.ClassDef)
        lineages: list[Lineage] = []
        for base in owner.node.bases:
            if not EMPTY_BASE.fullmatch(dotted(base).rpartition(".")[2]) and steps < _MOST_STEPS:
                classes = (each.target for each in self.named(owner.at(base)) if self.is_class(each.target))
                found = next(classes, None)
                lineages.append(self.lineage(found, steps + 1) if isinstance(found, Spot) else [found])
        orders = [*lineages, [lineage[0] for lineage in lineages]]
        return [owner, *linearised(orders, lambda each: each.identity if isinstance(each, Spot) else each)]

    def inherited(self, lineage: Lineage, name: str) -> Named | None:
        """The dependency's member that a class gets by a name, unless the code's own comes first."""
        for base in lineage:
            if isinstance(base, Spot) and name in members_of(base):
                return None
            if (
                isinstance(base, Symbol)
                and self._state(key := self._dependency.member(base, name)).is_present
            ):
                return Named(key, other_bases(lineage))
        return None

    def class_around(self, spot: Spot) -> list[Spot]:
        """The class in whose body a node is, if there is one."""
        classes = [each for each in spot.syntax.scopes_of(spot.node) if isinstance(each, ast.ClassDef)]
        return list(map(spot.at, classes[:1]))

    def is_class(self, target: Symbol | Spot) -> bool:
        """Whether it is a class, of the dependency or of the code."""
        if isinstance(target, Spot):
            return isinstance(target.node, ast.ClassDef)
        return self._state(target).kind == "class"

    def may_be_class(self, spot: Spot) -> bool:
        """Whether an expression may be a class itself, and not an instance."""
        return any(self.is_class(each.target) for each in self.named(spot))

    def may_hold_class(self, spot: Spot) -> bool:
        """Like `may_be_class`, and also `type(x)`, a name annotated `type[...]`, or a loop over classes."""
        if word_of(spot.node) == "__class__" or dotted(spot.node) == "type" or self.may_be_class(spot):
            return True
        for binder in (each for each in self.checker.definitions(spot) if isinstance(each, Spot)):
            for node in (binder.node, binder.syntax.parents.get(binder.node)):
                match node:
                    case ast.For(iter=ast.Tuple(items) | ast.List(items)):
                        return any(self.may_be_class(binder.at(item)) for item in items)
                    case ast.arg(annotation=ast.expr() as hint) | ast.AnnAssign(annotation=hint):
                        return re.search(r"\b[Tt]ype\[", ast.unparse(hint)) is not None
        return False

    def _is_offered_by(self, owner: Spot, member: Symbol) -> bool:
        """What a metaclass lends is there for the class, and not for its instances."""
        return not self._dependency.old.state(member).is_lent or self.may_be_class(owner)

    def _imported(self, spot: Spot) -> list[Symbol]:
        """What the file imports by a name. ty loses that to a stand-in, such as `Oven = object`."""
        if not isinstance(spot.node, ast.Name) or not any(spot.syntax.bound.get(spot.node.id, ())):
            return []
        found = self.checker.definitions(spot)
        if any(
            isinstance(each, Spot) and not (isinstance(each.node, ast.alias) or _is_stand_in(each))
            for each in found
        ):
            return []
        if self._dependency.owns(origin := spot.syntax.origin(spot.node), spot.file):
            key = self._dependency.symbol(origin)
            return [key] if self._state(key).is_present else []
        return [each for each in found if isinstance(each, Symbol) and not each.path]

    def _is_definition(self, target: Target) -> bool:
        if isinstance(target, Spot):
            return isinstance(target.node, Function | ast.ClassDef)
        return isinstance(target, Symbol) and self._state(target).kind in ("class", "function", "served")

    def _any_of(self, targets: Sequence[Target], spot: Spot, steps: int) -> list[Named]:
        """What stands in for a missing import or value has no say."""
        real = [each for each in targets if not (isinstance(each, Spot) and _is_stand_in(each))]
        variables = [each for each in real if not self._is_definition(each)]
        found: list[Named] = []
        is_sure = True
        for variable in variables:
            value = _value_of(variable) if isinstance(variable, Spot) and steps < _MOST_STEPS else None
            found += (more := self.named(value, steps + 1) if value else [])
            is_sure = is_sure and bool(more)
        if found or not variables:  # otherwise it is an object, and ty has only told what calling that runs
            defined = (each for each in real if each not in variables and not isinstance(each, Standard))
            found += [Named(each) for each in defined if not (variables and _name_of(each).endswith("__"))]
        distinct = list({self._identity(each.target): each for each in reversed(found)}.values())
        doubt = None if is_sure and len(distinct) == 1 else _may_differ(spot)
        return [each._replace(doubt=each.doubt or doubt) for each in distinct]

    def _identity(self, target: Symbol | Spot) -> object:
        return target.identity if isinstance(target, Spot) else self.checker.revision.home(target) or target


def members_of(owner: Spot) -> set[str]:
    """What the body of the code's own class binds."""
    assert isinstance(owner.node, ast.ClassDef)
    statements = [*owner.node.body]
    for statement in statements:
        if isinstance(statement, ast.If | ast.Try):
            statements += [*statement.body, *statement.orelse]
    targets = (
        target for each in statements for target in getattr(each, "targets", [getattr(each, "target", each)])
    )
    return set(map(word_of, targets))


def other_bases(lineage: Lineage) -> str | None:
    """Why a member may not come from the dependency's base class."""
    if any(isinstance(base, Spot) and "__getattr__" in members_of(base) for base in lineage):
        return "your class's `__getattr__` may serve it"
    return "another base class may have it" if None in lineage else None


def _is_receiver(spot: Spot) -> bool:
    """Whether it is a method's own `self` or `cls`, and not some variable of that name."""
    if not isinstance(spot.node, ast.Name) or spot.node.id not in ("self", "cls"):
        return False
    functions = (scope for scope in spot.syntax.scopes_of(spot.node) if isinstance(scope, Function))
    return spot.node.id in map(first_parameter, functions)


def _name_of(target: Symbol | Spot) -> str:
    return target.name if isinstance(target, Symbol) else word_of(target.node)


def _may_differ(spot: Spot) -> str:
    name = dotted(spot.node)
    return f"`{name}` may be something else there" if name else "it may be something else"


def _value_of(spot: Spot) -> Spot | None:
    """What a binder is assigned, or an expression itself."""
    is_read = isinstance(getattr(spot.node, "ctx", ast.Load()), ast.Load) and isinstance(spot.node, ast.expr)
    value = spot.node if is_read else spot.syntax.assigned(spot.node)
    return spot.at(value) if value else None


def _is_stand_in(spot: Spot) -> bool:
    value = _value_of(spot)
    is_fallback = any(isinstance(outer, ast.ExceptHandler) for outer, _, _ in spot.syntax.ancestry(spot.node))
    return is_fallback or (value is not None and isinstance(value.node, ast.Constant))
