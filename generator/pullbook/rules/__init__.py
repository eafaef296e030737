"""The ways in which an upgrade can break its users. Each module here that has a `RULE` is one."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from pullbook.model.interface import InterfaceChange
from pullbook.rules.rule import Pair, Rule


@cache
def rules() -> dict[str, Rule]:
    """Every rule, by the type of the changes that it finds."""
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return {module.RULE.type: module.RULE for module in modules if hasattr(module, "RULE")}


def differences(pair: Pair) -> list[InterfaceChange]:
    """How going from one state of a name to another can break its users."""
    if pair.old == pair.new or not pair.old.is_present or pair.new.kind == "unknown":
        return []
    return [pair.change(rule.type, found) for rule in rules().values() for found in rule.detect(pair)]
