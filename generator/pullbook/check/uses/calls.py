"""The dependency's function or class that a call reaches, and the arguments that arrive there."""

import ast
from collections.abc import Iterator

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import word_of
from pullbook.check.ty.checker import STAND_IN, Standard
from pullbook.check.uses.arguments import arguments_of, handed_on
from pullbook.check.uses.awaiting import is_awaited
from pullbook.check.uses.names import Lineage, Named, Names, members_of, other_bases
from pullbook.check.uses.reference import CodeReference
from pullbook.interface.python.syntax import Function, dotted
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Action, Arguments, Use

_MOST_HANDOVERS = 6  # of `**kwargs`, from one function to the next


class Calls:
    """Follows a call through `partial`, the code's own subclasses, and its own `**kwargs`."""

    def __init__(self, names: Names) -> None:
        self._names, self._checker = names, names.checker

    def of(self, spot: Spot, call: ast.Call) -> Iterator[CodeReference]:
        """The references that a call makes."""
        return self._reached((spot,), call, None)

    def of_bases(self, spot: Spot, lineage: Lineage, action: Action) -> Iterator[CodeReference]:
        """What a class, or making one, needs of each of the dependency's classes that it derives from."""
        members = frozenset(name for base in lineage if isinstance(base, Spot) for name in members_of(base))
        theirs = [base for base in lineage if isinstance(base, Symbol)]
        doubt = other_bases([*lineage, None] if len(theirs) > 1 else lineage)
        return (
            CodeReference(base, Use(action, members=members), (spot,), "TypeError", doubt) for base in theirs
        )

    def _reached(
        self, places: tuple[Spot, ...], call: ast.Call, handed: Arguments | None, bases: Lineage = ()
    ) -> Iterator[CodeReference]:
        spot = places[-1]
        origin = "" if isinstance(call.func, ast.Call) else spot.syntax.origin(call.func)
        is_partial = origin in ("functools.partial", "dataclasses.replace") and bool(call.args)
        function = spot.at(call.args[0] if is_partial else call.func)

        def given(skipped: int) -> Arguments:
            found = handed or arguments_of(self._checker, spot, call)
            positional = found.positional[skipped + is_partial :]
            return found._replace(positional=positional, is_partial=found.is_partial or is_partial)

        match function.node:
            case _ if is_partial and origin == "dataclasses.replace":  # which calls the constructor
                for made in self._checker.types(function):
                    if not isinstance(made, Standard) and self._names.is_class(made):
                        yield from self._constructor(places, self._lineage(made), given(0), None)
            case ast.Attribute(ast.Call(ast.Name("super")), "__init__"):
                for owner in self._names.class_around(spot):
                    yield from self._constructor(
                        places, bases or self._names.lineage(owner)[1:], given(0), None
                    )
            case ast.Attribute(value, "__init__"):
                for base, doubt in self._names.named(spot.at(value)):
                    yield from self._constructor(places, self._lineage(base), given(1), doubt)
            case _:
                for callee in self._names.named(function) or self._called_object(function):
                    yield from self._callee(places, callee, given(self._is_unbound(function, callee.target)))

    def _callee(self, places: tuple[Spot, ...], callee: Named, given: Arguments) -> Iterator[CodeReference]:
        target, doubt = callee
        if isinstance(target, Spot) and not self._names.leads(target.file):
            return
        if self._names.is_class(target):
            lineage = self._lineage(target)
            if not given.is_partial:
                made = self.of_bases(places[0], lineage, "make")
                yield from (each._replace(places=places, doubt=doubt or each.doubt) for each in made)
            yield from self._constructor(places, lineage, given, doubt)
        elif isinstance(target, Spot):
            yield from self._inside(places, target, given, doubt, ())
        else:
            if target.name == "__call__":
                yield CodeReference(target, Use("read"), places, "TypeError", doubt)
            is_own = len(places) == 1 and not given.is_partial
            awaited = is_awaited(places[0].syntax, places[0].node) if is_own else None
            yield CodeReference(target, Use("call", given, is_async=awaited), places, "TypeError", doubt)

    def _called_object(self, function: Spot) -> list[Named]:
        if not isinstance(function.node, ast.Name | ast.Attribute) or self._names.is_foreign(function):
            return []
        found = self._checker.definitions(function)
        if any(isinstance(each, Symbol) and each.name == "__call__" for each in found):
            return self._names.members(function, "__call__")
        # Calling one of PyTorch's modules runs its `forward`.
        return self._names.members(function, "forward") if STAND_IN in found else []

    def _is_unbound(self, function: Spot, target: Symbol | Spot) -> bool:
        """Whether the first argument is the instance, as in `Base.run(self, 1)`."""
        if not isinstance(function.node, ast.Attribute):
            return False
        takes_self = isinstance(target, Symbol) and self._checker.revision.state(target).takes_self
        return takes_self and self._names.may_be_class(function.at(function.node.value))

    def _lineage(self, target: Symbol | Spot) -> Lineage:
        is_own_class = isinstance(target, Spot) and isinstance(target.node, ast.ClassDef)
        return self._names.lineage(target) if is_own_class and isinstance(target, Spot) else [target]

    def _constructor(
        self,
        places: tuple[Spot, ...],
        lineage: Lineage,
        given: Arguments,
        doubt: str | None,
    ) -> Iterator[CodeReference]:
        """The first `__init__` among a class and its bases."""
        fields: set[str] = set()
        for place, base in enumerate(lineage, 1):
            if isinstance(base, Symbol):
                state = self._checker.revision.state(base)
                passes_on = any(each.is_closed or each.is_passed_on for each in state.parameters or ())
                if lineage[place:] and (state.inherits_constructor or passes_on or not state.parameters):
                    doubt = doubt or "another base class may take the arguments"
                yield CodeReference(
                    base, Use("call", given, members=frozenset(fields)), places, "TypeError", doubt
                )
                return
            if base is None:
                doubt = doubt or "another base class may take the arguments"
            elif isinstance(base.node, ast.ClassDef):
                if written := [each for each in base.node.body if word_of(each) in ("__init__", "__new__")]:
                    yield from self._inside(places, base.at(written[-1]), given, doubt, lineage[place:])
                    return
                if own := {dotted(each.target) for each in base.node.body if isinstance(each, ast.AnnAssign)}:
                    fields |= own
                    given = _without_fields(given, own) if base.node.decorator_list else given

    def _inside(
        self, places: tuple[Spot, ...], function: Spot, given: Arguments, doubt: str | None, bases: Lineage
    ) -> Iterator[CodeReference]:
        """The calls in the code's own function that hand its arguments on. `super()` leads to `bases`."""
        node = function.node
        if not isinstance(node, Function) or not node.args.kwarg or len(places) > _MOST_HANDOVERS:
            return
        if isinstance(function.syntax.parents[node], ast.ClassDef):
            given = given._replace(positional=(None, *given.positional))
        for inner in ast.walk(node):
            handed = handed_on(self._checker, given, function.at(inner), node)
            if handed and isinstance(inner, ast.Call):
                for found in self._reached((*places, function.at(inner)), inner, handed, bases):
                    yield found._replace(doubt=found.doubt or doubt)


def _without_fields(given: Arguments, fields: set[str]) -> Arguments:
    """What is left for a base class, once a dataclass has taken its own fields."""
    keywords = {name: doubt for name, doubt in given.keywords.items() if name not in fields}
    has_more = given.has_more_positional or bool(given.positional)
    return given._replace(positional=(), keywords=keywords, has_more_positional=has_more)
