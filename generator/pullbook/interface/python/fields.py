"""The fields of a dataclass or the like, and the constructor that is made from them."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from pullbook.interface.python.facts import Definition, FieldSettings
from pullbook.interface.python.resolver import Resolved, Resolver, members_of
from pullbook.model.symbols import UNKNOWN, Parameter

# A "model" is one of pydantic's, and a "validated" class is one of its dataclasses.
Style = Literal["dataclass", "attrs", "validated", "model", "dictionary"]

_BY_DECORATOR: dict[str, Style] = {
    r"^pydantic\..*dataclass$": "validated",
    r"(?:^|\.)(?:define|frozen|mutable|s|attrs)$|^attr\.dataclass$": "attrs",
    r"dataclass(?!_transform)": "dataclass",
}
_BY_DESCENT: dict[str, Style] = {
    r"(?:BaseModel|BaseSettings)$": "model",
    r"TypedDict$": "dictionary",
    r"(?:Struct|PyTreeNode|linen\.Module)$": "dataclass",
}
# What pydantic may fill in, whatever follows the annotation.
_MAY_BE_FILLED = re.compile(r"\b(?:Field|Optional|None|Any)\b")
_VALIDATOR = re.compile(r"(?:model|root)_validator$")


class Field(NamedTuple):
    """A field, in the class that declares it."""

    owner: Resolved
    definition: Definition
    is_keyword: bool


def style_of(resolver: Resolver, found: Resolved) -> Style | None:
    """How a class makes fields of its own attributes, if it does."""
    names = [resolver.full_name(name, found) for name in found.definition.decorators]
    bases = resolver.lineage(found)[1:]
    for table, texts in ((_BY_DECORATOR, names), (_BY_DESCENT, [base.outside or "" for base in bases])):
        for pattern, style in table.items():
            if any(re.search(pattern, text) for text in texts):
                return style
    is_transformed = any(
        "dataclass_transform" in name for base in bases for name in base.definition.decorators
    )
    is_tuple = any(name.endswith("NamedTuple") for name in found.definition.bases)
    return "dataclass" if is_transformed or is_tuple else None


def fields_of(resolver: Resolver, found: Resolved) -> Mapping[str, Field]:
    """A class's own and inherited fields that a constructor would take, in order."""

    def gathered() -> dict[str, Field]:
        fields: dict[str, Field] = {}
        for each in reversed(resolver.lineage(found)):
            if style := style_of(resolver, each):
                own = dict(_own_fields(each, style))
                if style == "attrs":  # which puts a field that is declared again last
                    fields = {name: field for name, field in fields.items() if name not in own}
                fields |= own
        return {name: field for name, field in fields.items() if _is_taken(field.definition)}

    return resolver.once(("fields", *found[:2]), gathered)


def made_constructor(resolver: Resolver, found: Resolved, style: Style) -> tuple[Parameter, ...] | None:
    """The parameters that are made from a class's fields, or None if they are not known."""
    fields = fields_of(resolver, found)
    settings = (each.settings for f in fields.values() for each in (f.definition, f.owner.definition))
    if style == "dictionary" or any(each and each.is_computed for each in settings):
        return None
    is_pydantic = style in ("model", "validated")
    parameters = []
    for name, field in fields.items():
        default = _default(resolver, name, field)
        if is_pydantic and default is None and _may_be_filled(resolver.lineage(found), field.definition):
            default = UNKNOWN
        if style == "attrs":
            if any(f"{name}.default" in method.decorators for method in members_of(field.owner).values()):
                default = UNKNOWN
            name = (field.definition.settings or FieldSettings()).alias or name.lstrip("_")
        is_own = field.owner[:2] == found[:2]
        parameter = Parameter(name, default, field="own" if is_own else "inherited")
        parameters.append(parameter._replace(kind="keyword") if field.is_keyword else parameter)
    parameters.sort(key=lambda parameter: parameter.kind == "keyword")
    return (*parameters, Parameter("**data", UNKNOWN, "**")) if is_pydantic else tuple(parameters)


def _own_fields(found: Resolved, style: Style) -> Iterator[tuple[str, Field]]:
    members, settings = members_of(found), found.definition.settings or FieldSettings()
    calls = {
        name: member for name, member in members.items() if member.kind == "attribute" and member.settings
    }
    # attrs goes by its calls alone under its old names, and where one of the calls has no annotation.
    has_old_name = any(name.rpartition(".")[2] in ("s", "attrs") for name in found.definition.decorators)
    is_by_call = (has_old_name and not settings.auto_attribs) or not all(m.annotation for m in calls.values())
    annotated = {name: member for name, member in members.items() if member.annotation}
    is_keyword = style == "model" or bool(settings.kw_only)
    for name, member in (calls if style == "attrs" and is_by_call else annotated).items():
        if "KW_ONLY" in (member.annotation or ""):
            is_keyword = True
        elif not (style == "model" and name.startswith(("_", "model_config"))):
            own = (member.settings or FieldSettings()).kw_only
            yield name, Field(found, member, is_keyword if own is None else own)


def _is_taken(field: Definition) -> bool:
    return "ClassVar" not in (field.annotation or "") and (field.settings or FieldSettings()).init


def _default(resolver: Resolver, name: str, field: Field) -> str | None:
    """A bare annotation keeps what a base class gives the name."""
    for each in resolver.lineage(field.owner):
        if (member := members_of(each).get(name)) and member.kind not in ("hint", "instance"):
            return resolver.constant(member.value, each) if member.kind == "attribute" else UNKNOWN
    return None


def _may_be_filled(lineage: list[Resolved], field: Definition) -> bool:
    """Whether pydantic may take a field under another name, or from elsewhere."""
    members = [item for each in lineage for item in members_of(each).items()]
    return (
        bool((field.settings and field.settings.alias) or _MAY_BE_FILLED.search(field.annotation or ""))
        or any((each.outside or "").endswith("BaseSettings") for each in lineage)
        or any(name in ("Config", "model_config") for name, _ in members)
        or any(_VALIDATOR.search(name) for _, member in members for name in member.decorators)
    )
