"""What a call of a function or a class takes."""

from collections.abc import Iterator
from typing import NamedTuple

from pullbook.interface.python.fields import made_constructor, style_of
from pullbook.interface.python.outside import EMPTY_BASE, known_members
from pullbook.interface.python.resolver import SPECIAL_METHODS, Resolved, Resolver, members_of
from pullbook.model.symbols import UNKNOWN, Parameter


class Constructor(NamedTuple):
    """What a class takes, as the fields of a `SymbolState` give it."""

    parameters: tuple[Parameter, ...] | None
    is_inherited: bool
    wrappers: tuple[str, ...]


def signature(resolver: Resolver, function: Resolved, is_bound: bool) -> tuple[Parameter, ...] | None:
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
    return tuple(found)


def constructor(resolver: Resolver, found: Resolved) -> Constructor:
    """The nearest constructor, with the keys that its `**` may pass on to the next."""
    nearest, *others = _constructors(resolver, found)
    last = parameters = nearest.parameters
    for other in others:
        if not parameters or not any(parameter.kind == "**" for parameter in last or ()):
            break
        last, known = other.parameters, {parameter.name for parameter in parameters}
        names = (p.name for p in last or () if p.kind in ("named", "keyword", "key") and p.name not in known)
        parameters += tuple(Parameter(name, UNKNOWN, "key") for name in names)
    wrappers = [
        *(name for each in resolver.lineage(found) for name in resolver.wrappers(each)),
        *nearest.wrappers,
    ]
    return Constructor(parameters, nearest.is_inherited, tuple(dict.fromkeys(wrappers)))


def _constructors(resolver: Resolver, found: Resolved) -> Iterator[Constructor]:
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
            yield Constructor(parameters, is_inherited, _bases_with_fields(resolver, each))
        elif name := next((name for name in ("__init__", "__new__") if name in members), None):
            written = resolver.follow(each._replace(path=(*each.path, name), definition=members[name]))
            parameters = None if members[name].is_conditional else signature(resolver, written, is_bound=True)
            yield Constructor(parameters, is_inherited, tuple(resolver.wrappers(written)))
        elif (each.outside or "").endswith(("BaseModel", "BaseSettings")):
            yield Constructor(made_constructor(resolver, found, "model"), False, ())
        elif resolver.wrappers(each) or (each.outside and not EMPTY_BASE.fullmatch(each.outside)):
            yield Constructor(None, is_inherited, ())
            return
    is_stub = any(each.file.endswith(".pyi") for each in lineage)  # which may leave a constructor out
    yield Constructor(None if is_stub else (), False, ())


def _bases_with_fields(resolver: Resolver, found: Resolved) -> tuple[str, ...]:
    """The bases from outside that may be dataclasses too, and so put fields before a class's own."""
    names = (each.outside for each in resolver.lineage(found) if each.outside)
    return tuple(name for name in names if not known_members(name) and not name.endswith("Mixin"))
