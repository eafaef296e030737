"""What one commit says of a Python name: whether it is there, what it takes, and how sure that is."""

import re
from typing import NamedTuple

from pullbook.interface.layout import parents
from pullbook.interface.python.assignment import freezing, is_settable
from pullbook.interface.python.fields import fields_of, style_of
from pullbook.interface.python.outside import known_members
from pullbook.interface.python.resolver import (
    MODULE,
    PLAIN_DECORATOR,
    ModuleSources,
    Resolved,
    Resolver,
    members_of,
)
from pullbook.interface.python.signatures import Constructor, constructor, overloads, signature
from pullbook.model.symbols import UNKNOWN, Doubt, Parameter, Symbol, SymbolState

_ABSTRACT = re.compile(r"(?:^|\.)abstract(?:method|property|classmethod|staticmethod)$")
_GIVEN_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")
_ENFORCES = re.compile(r"(?:^|\.)(?:ABC|ABCMeta|Protocol)$")


class _Reached(NamedTuple):
    """The end of a path from a module."""

    owner: Resolved
    bound: Resolved
    found: Resolved  # what `bound` leads to
    is_conditional: bool  # a member is no surer than its class


class PythonStates(Resolver):
    """Describes the definition that a name leads to. Use one for each `consulted` of its sources."""

    def __init__(self, sources: ModuleSources) -> None:
        super().__init__(sources)
        self._generated_by = sources.generated_by
        self._owners: dict[tuple[str, tuple[str, ...]], _Reached | SymbolState] = {}

    def state(self, key: Symbol) -> SymbolState:
        """What the commit says of a Python name."""
        state = self._state(key.scope, key.path)
        if state.kind == "absent" and key.home and not state.under:
            home = self._state(key.home.scope, key.home.path)
            if home.kind == "absent":
                return state._replace(under=home.under or key.home.qualified)
        is_member_with_parameters = len(key.path) > 1 and state.parameters is not None
        if is_member_with_parameters and key.home and self._state(key.home.scope, key.home.path) == state:
            return state._replace(under=key.home.qualified)
        return state

    def _state(self, module: str, path: tuple[str, ...]) -> SymbolState:
        source = self._source(module)
        if source is None:
            return self._without_module(module, path)
        if not path:
            return SymbolState("module", source.path, deprecated=source.module and source.module.deprecated)
        reached = self._reach(Resolved(module, (), source.path, MODULE), path)
        if isinstance(reached, SymbolState):
            return reached
        owner, bound, found, is_conditional = reached
        is_method = found.definition.kind == "function" and not bound.definition.annotation
        if owner.path and bound.definition.kind == "attribute" and not is_method:
            found = bound  # what an attribute holds has a name of its own
        state = self._described(found, owner)
        if self._is_from_unread_file(found):
            state = state._replace(is_unseen=True)
        if bound.definition.is_lent:
            state = state._replace(is_lent=True)
        if is_conditional:
            state = state._replace(doubt=Doubt("conditional"))
        if bound.definition.kind == "served" and bound.definition.deprecated:
            state = state._replace(kind="served", deprecated=bound.definition.deprecated)
        return state

    def _reach(self, top: Resolved, path: tuple[str, ...]) -> _Reached | SymbolState:
        if len(path) == 1:
            owner, is_conditional, inner = top, False, self.bound(top.module, path[0])
        else:
            if (outer := self._owners.get((top.module, path[:-1]))) is None:
                outer = self._reach(top, path[:-1])
                if isinstance(outer, SymbolState) and outer.kind == "absent" and not outer.under:
                    outer = outer._replace(under=".".join([top.module, *path[:-1]]))
                self._owners[top.module, path[:-1]] = outer
            if isinstance(outer, SymbolState):
                return outer
            owner, is_conditional = outer.found, outer.is_conditional
            inner = self.member(owner, path[-1]) if owner.path else self.bound(owner.module, path[-1])
        if isinstance(inner, SymbolState):
            return inner
        return _Reached(owner, inner, self.follow(inner), is_conditional or inner.definition.is_conditional)

    def _is_from_unread_file(self, found: Resolved) -> bool:
        if found.definition.kind not in ("import", "served") or not found.definition.value:
            return False
        module = self.absolute(found.definition.value, found.module, found.file).rpartition(".")[0]
        source = self._source(module)
        return source is not None and source.module is None

    def _without_module(self, module: str, path: tuple[str, ...]) -> SymbolState:
        doubt, gone = None, module
        for parent in parents(module):
            if (source := self._source(parent)) is None:
                gone = parent
                break
            if source.module is None or source.module.makes_modules:
                doubt = Doubt("makes modules", parent)
        outer, _, name = gone.rpartition(".")
        if outer and isinstance(self.bound(outer, name), Resolved):
            doubt = Doubt("name remains", outer, name)
        if file := self._generated_by(module):
            doubt = Doubt("generated", file)
        return SymbolState("absent", doubt=doubt, under=gone if path or gone != module else None)

    def _described(self, found: Resolved, owner: Resolved) -> SymbolState:
        definition = found.definition
        state = SymbolState(definition.kind, found.file, deprecated=definition.deprecated)
        if definition.kind == "class":
            made = self._constructor(found)
            state = state._replace(inherits_constructor=made.is_inherited, abstract=self._abstract(found))
            allows, frozen = freezing(self, found)
            state = state._replace(is_settable=allows, frozen=frozen)
            return state._replace(
                parameters=made.parameters, wrappers=made.wrappers, unread_base=made.unread_base
            )
        if definition.kind == "function":
            is_class_method = "classmethod" in definition.decorators or found.path[-1] in _GIVEN_THE_CLASS
            takes_self = bool(owner.path) and not (is_class_method or "staticmethod" in definition.decorators)
            marks, result = definition.decorators, definition.result
            is_stub = found.file.endswith(".pyi") or any(map(_ABSTRACT.search, marks))
            is_bare = not is_stub and all(map(PLAIN_DECORATOR.search, marks))
            return state._replace(
                result=result if is_bare or not result else result._replace(type=UNKNOWN),
                refusal=None if any(map(_ABSTRACT.search, marks)) else self._refusal(found),
                parameters=signature(self, found, is_bound=takes_self or is_class_method),
                doubt=Doubt("override") if definition.is_override else None,
                wrappers=tuple(self.wrappers(found)),
                takes_self=takes_self,
                overloads=overloads(found, is_bound=takes_self or is_class_method),
            )
        fields = fields_of(self, owner) if owner.path else {}
        state = state._replace(is_settable=is_settable(self, found, owner)) if owner.path else state
        if fields and found.path[-1] in fields:
            state = state._replace(kind="field", default=self.constant(definition.value, found))
        elif definition.kind in ("instance", "hint"):
            state = state._replace(kind="instance", doubt=Doubt("instance"))
        if owner.path and (taken := self._taken_by(owner)) is not None:
            # attrs takes `_name` as `name`.
            parameter = taken.get(found.path[-1]) or taken.get(found.path[-1].lstrip("_"))
            if parameter is None:
                state = state._replace(is_refused=all(p.kind not in ("**", "key") for p in taken.values()))
            elif not parameter.field and parameter.kind in ("named", "keyword"):
                state = state._replace(is_written=True)
        return state if found.path else state._replace(kind="module")

    def _refusal(self, found: Resolved) -> str | None:
        if target := found.definition.delegate:
            inner = self.locate(self.absolute(target, found.module, found.file))
            if isinstance(inner, Resolved) and not inner.definition.decorators:
                return inner.definition.refusal
        return found.definition.refusal

    def _abstract(self, found: Resolved) -> tuple[str, ...]:
        """The abstract members that nothing implements, so that Python refuses to make an instance."""
        abstract: list[str] = []
        seen: set[str] = set()
        for each in self.lineage(found):
            if each.outside:
                if (known := known_members(each.outside)) is None:
                    break  # it may implement any of the rest
                seen.update(known)
            members = members_of(each)
            own = [name for name, m in members.items() if any(map(_ABSTRACT.search, m.decorators))]
            if own and self._enforces_abstract(each):
                abstract += (name for name in own if name not in seen)
            seen.update(members)
        return tuple(sorted(abstract))

    def _enforces_abstract(self, found: Resolved) -> bool:
        classes = [*self.lineage(found), *self.metaclasses(found)]
        return any(_ENFORCES.search(each.outside or "") for each in classes)

    def _constructor(self, found: Resolved) -> Constructor:
        return self.once(("constructor", *found[:2]), lambda: constructor(self, found))

    def _taken_by(self, owner: Resolved) -> dict[str, Parameter] | None:
        """The parameters of a class that has fields, if they are known."""

        def by_name() -> dict[str, Parameter] | None:
            has_fields = any(style_of(self, each) for each in self.lineage(owner))
            parameters = self._constructor(owner).parameters if has_fields else None
            return None if parameters is None else {parameter.name: parameter for parameter in parameters}

        return self.once(("taken", *owner[:2]), by_name)
