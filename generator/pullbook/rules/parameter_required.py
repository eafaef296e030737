"""There is a new parameter without a default, or a parameter lost its default."""

from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Parameter
from pullbook.model.uses import Use
from pullbook.rules.binding import MAY_BE_PASSED, Signature, c_differences, is_renamed, signatures_of, written
from pullbook.rules.rule import Difference, Effect, Pair, Rule


def detect(pair: Pair) -> Iterator[Difference]:
    """One that takes the place of a removed parameter is under that removal."""
    for now in c_differences(pair)[1]:
        if now.type != "..." and now.default is None:
            yield Difference(new=written(now), parameter=now.name)
    old, new = signatures_of(pair)
    before = {parameter.name: parameter for parameter in pair.signatures[0]}
    for now in pair.signatures[1]:
        if (
            now.name not in new.names
            or now.default is not None
            or ((now.field == "inherited" or now.is_passed_on) and not pair.is_used)
        ):
            continue
        was, replaced, under = before.get(now.name), _replaced_by(now.name, old, new), None
        if replaced and "positional" in (now.kind, replaced.kind):
            was = replaced
        elif replaced and not replaced.field and not replaced.name.startswith("_"):
            under = f"{pair.key.qualified}({replaced.name})"
        if was is None or was.default is not None:
            is_passed_on = (old.rest or old.any_keyword) and (was is None or was.kind == "key")
            doubt = "it may have been needed before, through `*` or `**`" if is_passed_on else None
            yield Difference(was and written(was), now.name, doubt, now.name, under)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """It touches a call that leaves the parameter out, and an override that lacks it."""
    name, given = change.name, use.arguments
    old, new = signatures_of(pair)
    replaced = _replaced_by(name, old, new)
    if use.parameters is not None:
        own = Signature.of(use.parameters)
        if name not in own.names and not (own.rest or own.any_keyword or replaced):
            return Effect("the override has the old parameters, and may be called with the new ones")
    if not given or new.is_given(name, given) or (replaced and replaced.name in given.keywords):
        return None
    if name in use.members:  # as a field of the code's own dataclass
        return None
    return Effect(pair.decorator_doubt) if new.refuses(given) else MAY_BE_PASSED


def _replaced_by(name: str, old: Signature, new: Signature) -> Parameter | None:
    position = new.positions.get(name)
    return old.at(position) if position is not None and is_renamed(position, old, new) else None


RULE = Rule("parameter_required", detect, effect, lambda _: "{function} now requires {name}", "requires")
