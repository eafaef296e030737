"""What a call of a function or a class takes."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from pullbook.interface.python.facts import Handover
from pullbook.interface.python.fields import made_constructor, style_of
from pullbook.interface.python.outside import EMPTY_BASE, may_have_fields
from pullbook.interface.python.resolver import SPECIAL_METHODS, Resolved, Resolver, members_of
from pullbook.model.symbols import ABSENT, UNKNOWN, Parameter

_MOST_HANDOVERS = 4  # of `**kwargs`, from one function to the next
_BASE = "super.__init__"


class Constructor(NamedTuple):
    """What a class takes, as the fields of a `SymbolState` give it."""

    parameters: tuple[Parameter, ...] | None
    is_inherited: bool
    wrappers: tuple[str, ...]
    unread_base: str | None = None
    to_base: Handover | None = None  # the call of `super().__init__`, if that is sure to get all of its `**`


def signature(
    resolver: Resolver, function: Resolved, is_bound: bool, steps: int = 0
) -> tuple[Parameter, ...] | None:
    """What a function takes, if that is known. A bound one is given its first argument by Python."""
    parameters = function.definition.parameters
    if parameters is None:
        return None
    # A command takes its arguments from elsewhere, and a last overload is only one of several.
    is_replaced = any(
        name.endswith(("command", "group", "overload")) for name in function.definition.decorators
    )
    is_called_by_syntax = function.path[-1] in SPECIAL_METHODS and function.path[-1] != "__call__"
    if is_replaced or is_called_by_syntax:
        return None
    if is_bound and parameters and parameters[0].kind in ("positional", "named"):
        parameters = parameters[1:]
    found = []
    for parameter in parameters:
        if parameter.default and parameter.default[-1].isupper():
            parameter = parameter._replace(default=resolver.constant(parameter.default, function))
        if function.file.endswith(".pyi") and parameter.kind == "named" and parameter.name.startswith("__"):
            parameter = parameter._replace(kind="positional")
        found.append(parameter)
    parameters = tuple(found)
    keywords = function.definition.keywords
    for handover in keywords.handovers if keywords and steps < _MOST_HANDOVERS else ():
        if handover.callee != _BASE and (callee := _callee(resolver, function, handover.callee, steps + 1)):
            parameters = _with_handover(parameters, handover, callee, bool(keywords and keywords.is_whole))
    return _with_keys(parameters, _taken_by_decorators(resolver, function))


def overloads(function: Resolved, is_bound: bool) -> tuple[tuple[str, ...], ...]:
    """The names that each of a function's declared overloads takes by position."""
    return tuple(
        tuple(parameter.name for parameter in each[is_bound:] if parameter.kind in ("positional", "named"))
        for each in function.definition.overloads
    )


def constructor(resolver: Resolver, found: Resolved, steps: int = 0) -> Constructor:
    """The nearest constructor, with the keys that its `**` may pass on to the next."""
    nearest = _with_bases(_constructors(resolver, found, steps))
    wrappers = [
        *(name for each in resolver.lineage(found) for name in resolver.wrappers(each)),
        *nearest.wrappers,
    ]
    return nearest._replace(wrappers=tuple(dict.fromkeys(wrappers)))


def _with_bases(chain: Iterator[Constructor]) -> Constructor:
    """The first of some constructors, with what the later ones take of its `**`."""
    first = next(chain)
    if not first.parameters or not any(p.kind == "**" and not p.is_closed for p in first.parameters):
        return first
    base = _with_bases(chain)
    if not base.parameters:  # a mixin's keywords are for whatever it is mixed with
        return first
    handover, callee = first.to_base or Handover(_BASE), _Callee(base.parameters, not base.wrappers)
    return first._replace(parameters=_with_handover(first.parameters, handover, callee, bool(first.to_base)))


class _Callee(NamedTuple):
    parameters: tuple[Parameter, ...]
    is_sure: bool  # no subclass or decorator can put another in its place


def _callee(resolver: Resolver, function: Resolved, name: str, steps: int) -> _Callee | None:
    """What a function in the project takes, which another calls by a name."""
    first, _, member = name.partition(".")
    is_member = first in ("self", "cls", "super") and len(function.path) > 1
    module = function._replace(path=())
    found = resolver.evaluate(".".join(function.path[:-1]) if is_member else name, module)
    if is_member and isinstance(found, Resolved) and member:
        bases = resolver.lineage(found)[first == "super" :]
        found = next((resolver.member(base, member) for base in bases if member in members_of(base)), ABSENT)
    if not isinstance(found, Resolved):
        return None
    if found.definition.kind == "class":
        made = constructor(resolver, found, steps)
        return None if made.parameters is None else _Callee(made.parameters, not (is_member or made.wrappers))
    decorators = found.definition.decorators
    is_bound = "classmethod" in decorators or (is_member and "staticmethod" not in decorators)
    parameters = signature(resolver, found, is_bound, steps)
    return None if parameters is None else _Callee(parameters, not (is_member or resolver.wrappers(found)))


def _with_handover(
    own: tuple[Parameter, ...], handover: Handover, callee: _Callee, is_whole: bool
) -> tuple[Parameter, ...]:
    """A function's parameters, with those that it leaves to the function that it calls."""
    by_position = [p.name for p in callee.parameters if p.kind in ("positional", "named")]
    given = {*by_position[: handover.positional], *handover.named}
    left = [p for p in callee.parameters if p.name not in given]
    still_open = {p.kind for p in left if p.kind in ("*", "**") and not p.is_closed}
    known = {*handover.named, *(p.name for p in own)}
    is_same_order = handover.has_rest and known.isdisjoint(by_position[handover.positional :])
    if not (is_whole and callee.is_sure) or ("**" in still_open and not is_same_order):
        return _with_keys(own, _names(left))
    if is_same_order:
        closed, more = {"*", "**"} - still_open, [p for p in left if p.kind not in ("*", "**")]
    else:
        closed, more = {"**"}, [Parameter(name, UNKNOWN, "keyword") for name in _names(left)]
    return (
        *(p._replace(is_closed=p.kind in closed) for p in own),
        *(p._replace(field=None, is_passed_on=True) for p in more if p.name not in known),
    )


def _taken_by_decorators(resolver: Resolver, function: Resolved) -> Iterator[str]:
    """The keywords that the project's own decorators take out before they call a function."""
    pending = [(name, function) for name in function.definition.decorators]
    for name, place in islice(pending, _MOST_HANDOVERS * len(pending)):
        found = resolver.evaluate(name, place._replace(path=()))
        if isinstance(found, Resolved) and (keywords := found.definition.others_keywords):
            yield from keywords.taken
            pending += [(handover.callee, found) for handover in keywords.handovers]


def _names(parameters: Iterable[Parameter]) -> Iterator[str]:
    return (parameter.name for parameter in parameters if parameter.kind in ("named", "keyword", "key"))


def _with_keys(parameters: tuple[Parameter, ...], names: Iterable[str]) -> tuple[Parameter, ...]:
    known = {parameter.name for parameter in parameters}
    return (*parameters, *(Parameter(n, UNKNOWN, "key") for n in dict.fromkeys(names) if n not in known))


def _constructors(resolver: Resolver, found: Resolved, steps: int) -> Iterator[Constructor]:
    """Each constructor along a class's bases. The last is `object`'s, or is not known."""
    lineage = resolver.lineage(found)
    for index, each in enumerate(lineage):
        members, style, is_inherited = members_of(each), style_of(resolver, each), index > 0
        settings = each.definition.settings
        # pydantic's constructor is its base class's, so any that the project writes comes first.
        is_made = style and style != "model" and "__init__" not in members and settings and settings.init
        if style and is_made:
            parameters = made_constructor(resolver, each, style)
            if parameters and is_inherited:
                parameters = tuple(p._replace(field=p.field and "inherited") for p in parameters)
            outside = (base.outside for base in resolver.lineage(each) if base.outside)
            unread = tuple(filter(may_have_fields, outside))
            yield Constructor(parameters, is_inherited, unread, next(iter(unread), None))
        elif name := next((name for name in ("__init__", "__new__") if name in members), None):
            written = resolver.follow(each._replace(path=(*each.path, name), definition=members[name]))
            parameters = None if members[name].is_conditional else signature(resolver, written, True, steps)
            keywords = written.definition.keywords
            handovers = keywords.handovers if keywords and keywords.is_whole else ()
            to_base = next((handover for handover in handovers if handover.callee == _BASE), None)
            yield Constructor(parameters, is_inherited, tuple(resolver.wrappers(written)), None, to_base)
        elif (each.outside or "").endswith(("BaseModel", "BaseSettings")):
            yield Constructor(made_constructor(resolver, found, "model"), False, ())
        elif resolver.wrappers(each) or (each.outside and not EMPTY_BASE.fullmatch(each.outside)):
            yield Constructor(None, is_inherited, ())
            return
    is_stub = any(each.file.endswith(".pyi") for each in lineage)  # which may leave a constructor out
    yield Constructor(None if is_stub else (), False, ())
