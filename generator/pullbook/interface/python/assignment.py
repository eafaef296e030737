"""Whether an instance lets its attributes be assigned. None stands for not known."""

import re

from pullbook.interface.python.definitions import ANY_NAME
from pullbook.interface.python.facts import FieldSettings
from pullbook.interface.python.fields import fields_of, style_of
from pullbook.interface.python.outside import known_members
from pullbook.interface.python.resolver import Resolved, Resolver, members_of

_TUPLE = re.compile(r"namedtuple(?:\(\))?$", re.IGNORECASE)
_GETTER_ALONE = re.compile(r"property\((?:[\w.]+|lambda \w+: [^,]*)\)")
_DESCRIPTOR = re.compile(r"[\w.]*[Pp]roperty\(|(?:\w+\.)?[a-z_]+$")  # or what may be a second name for one


def freezing(resolver: Resolver, found: Resolved) -> tuple[bool | None, tuple[str, ...]]:
    """A class's `is_settable` and `frozen`, as a state has them."""
    allows: bool | None = True
    for each in resolver.lineage(found):
        style, settings = style_of(resolver, each), each.definition.settings or FieldSettings()
        if "__setattr__" in members_of(each) or (style and settings.frozen is None):
            return None, ()
        marks = (resolver.full_name(name, each) for name in each.definition.decorators)
        is_frozen = style and (settings.frozen or any(name.endswith(".frozen") for name in marks))
        if (is_frozen and style != "model") or any(map(_TUPLE.search, each.definition.bases)):
            # Only attrs keeps a subclass from taking other names.
            others = [ANY_NAME] if each[:2] == found[:2] or style == "attrs" else []
            return False, (*sorted(fields_of(resolver, each)), *others)
        if each.outside and not known_members(each.outside):
            allows = None
    return allows, ()


def is_settable(resolver: Resolver, member: Resolved, owner: Resolved) -> bool | None:
    """What an attribute's own definition says. A stub, a protocol or an abstract one says nothing."""
    kind, value, marks = member.definition.kind, member.definition.value or "", member.definition.decorators
    is_protocol = any(base.endswith("Protocol") for base in owner.definition.bases)
    if is_protocol or member.file.endswith(".pyi") or any("abstract" in mark for mark in marks):
        return None
    if marks[:1] == ("property",) or _GETTER_ALONE.fullmatch(value):
        return None if any("__setattr__" in members_of(each) for each in resolver.lineage(owner)) else False
    if kind == "property" and not marks[0].endswith((".setter", "cached_property")):
        return None
    allows, _ = resolver.once(("freezing", *owner[:2]), lambda: freezing(resolver, owner))
    return None if allows is False or _DESCRIPTOR.match(value) else True
