"""A module, a header, or a name in Python or C is gone."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Symbol, SymbolState
from pullbook.model.uses import Use
from pullbook.rules.binding import written
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """An inherited member that its base class lost too is reported there."""
    key, listed, old, new = pair
    if pair.is_left_to_metaclass:
        yield Difference(_described(key, old), doubt="the class still has it, though its instances do not")
    if (
        key.sort not in ("python", "c")
        or new.kind != "absent"
        or (listed.detail == "inherited" and new.under)
    ):
        return
    doubt = old.doubt or (None if old.kind == "field" and new.is_doubted_for("outside mixin") else new.doubt)
    yield Difference(_described(key, old), doubt=doubt and str(doubt), under=new.under)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """Only reading the name fails. A call reads it first."""
    old, new = pair.old, pair.new
    # What only replaced a base's member, or is now left to `__getattr__`, is still there.
    if (old.is_doubted_for("override") and new.may_be_inherited) or (
        old.kind == "instance" and new.is_doubted_for("class getattr")
    ):
        return None
    match use.action:
        case "read":
            return Effect(change.doubt, "attribute unread" if old.kind == "instance" else None)
        case "set":
            return Effect("setting it raises no error, but may have no effect", "set for them")
        case "override":
            return Effect("the override raises no error, but may not be called any more")
    return None


def clause(change: InterfaceChange) -> str:
    """A module is called one, since its name could be a function's."""
    return "The module {qualified} is removed" if change.is_module else "{qualified} is removed"


def _described(key: Symbol, state: SymbolState) -> str | None:
    if state.parameters is None or any(parameter.field for parameter in state.parameters):
        return state.kind if key.sort == "python" else None
    own = (
        parameter for parameter in state.parameters if parameter.kind != "key" and not parameter.is_passed_on
    )
    return f"{key.name}({', '.join(map(written, own))})"


RULE = Rule("removed", detect, effect, clause, "removes", is_removal=True)
