"""What one commit says of a Python name: whether it is there, what it takes, and how sure that is."""

import re
from typing import NamedTuple

from pullbook.interface.layout import parents
from pullbook.interface.python.facts import Definition
from pullbook.interface.python.outside import known_members
from pullbook.interface.python.resolver import (
    MODULE,
    ModuleSources,
    Resolved,
    Resolver,
    is_dataclass,
    members_of,
    unknown_decorators,
)
from pullbook.model.symbols import ABSENT, UNKNOWN, Doubt, Parameter, Symbol, SymbolState

_ABSTRACT = re.compile(r"(?:^|\.)abstract(?:method|property|classmethod|staticmethod)$")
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
        wrappers = () if definition.kind == "property" else tuple(unknown_decorators(definition))
        state = SymbolState(definition.kind, found.file, deprecated=definition.deprecated, wrappers=wrappers)
        if definition.kind == "class":
            return self._with_constructor(state._replace(abstract=self._abstract(found)), found)
        if definition.kind == "function":
            is_command = any(name.endswith(("command", "group")) for name in definition.decorators)
            doubt = Doubt("override") if definition.is_override else None
            takes_self = len(found.path) > 1 and not {"staticmethod", "classmethod"} & {
                *definition.decorators
            }
            parameters = None if is_command else self._parameters(found)
            return state._replace(parameters=parameters, doubt=doubt, takes_self=takes_self)
        fields = self._fields_of(owner) if owner.path else None
        if fields and found.path[-1] in fields:
            state = state._replace(kind="field", default=self.constant(definition.value, found))
        elif definition.kind in ("instance", "hint"):
            state = state._replace(kind="instance", doubt=Doubt("instance"))
        if fields is not None and (kinds := self._taken_by(owner)) is not None:
            if "**" not in kinds and found.path[-1] not in kinds:
                state = state._replace(is_refused=True)
            elif kinds.get(found.path[-1]) in ("named", "keyword"):
                state = state._replace(is_written=True)
        return state if found.path else state._replace(kind="module")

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
        lineage = self.lineage(found)
        metaclasses = [self.base(name, each) for each in lineage if (name := each.definition.metaclass)]
        classes = [*lineage, *(each for metaclass in metaclasses for each in self.lineage(metaclass))]
        return any(_ENFORCES.search(each.outside or "") for each in classes)

    def _taken_by(self, owner: Resolved) -> dict[str, str] | None:
        """The kind of each parameter of a class's constructor. Any that take more keywords are under `**`."""

        def kinds() -> dict[str, str] | None:
            taken = self._with_constructor(ABSENT, owner).parameters
            return (
                None
                if taken is None
                else {"**" if p.kind in ("**", "key") else p.name: p.field or p.kind for p in taken}
            )

        return self.once(("taken", *owner[:2]), kinds)

    def _fields_of(self, owner: Resolved) -> dict[str, tuple[Resolved, Definition]] | None:
        return self.once(("fields", *owner[:2]), lambda: self.fields(owner))

    def _parameters(self, function: Resolved) -> tuple[Parameter, ...]:
        return tuple(
            p._replace(default=self.constant(p.default, function))
            if p.default and p.default[-1].isupper()
            else p
            for p in function.definition.parameters or ()
        )

    def _with_constructor(self, state: SymbolState, found: Resolved) -> SymbolState:
        parameters, is_inherited = self.once(("constructor", *found[:2]), lambda: self._constructors(found))
        own = members_of(found).get("__init__")
        wrappers = (*state.wrappers, *(unknown_decorators(own) if own else ()))
        return state._replace(parameters=parameters, inherits_constructor=is_inherited, wrappers=wrappers)

    def _constructors(self, found: Resolved) -> tuple[tuple[Parameter, ...] | None, bool]:
        parameters: tuple[Parameter, ...] | None = None
        is_inherited = False
        for index, current in enumerate(self.lineage(found)):
            own = self._constructor(current, is_first=index == 0)
            if own is None:
                if unknown_decorators(current.definition):  # one of which may write a constructor
                    break
                continue
            if parameters is None:
                parameters, is_inherited = own, index > 0
            else:  # what `**kwargs` may be passed on to
                known = {parameter.name for parameter in parameters}
                parameters += tuple(Parameter(p.name, UNKNOWN, "key") for p in own if p.name not in known)
            if not any(parameter.kind == "**" for parameter in own):
                break
        return parameters, is_inherited

    def _constructor(self, found: Resolved, is_first: bool) -> tuple[Parameter, ...] | None:
        members = members_of(found)
        if (written := members.get("__init__") or members.get("__new__")) and written.kind == "function":
            return self._parameters(found._replace(definition=written))
        fields = self.fields(found)
        if fields is None or not (
            is_dataclass(found.definition) or any(f[0][:2] == found[:2] for f in fields.values())
        ):
            return None
        return tuple(
            Parameter(
                name,
                self.constant(field.value, owner),
                field="own" if owner[:2] == found[:2] and is_first else "inherited",
            )
            for name, (owner, field) in fields.items()
        )
