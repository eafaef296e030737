"""A parameter, a field or a flag has another default."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import UNKNOWN
from pullbook.model.uses import Use
from pullbook.rules.binding import signatures_of
from pullbook.rules.rule import Difference, Effect, Pair, Rule

_NOTHING = {"None", "False", "''", "b''", "[]", "{}", "()"}
_EMPTY = {"tuple()": "()", "list()": "[]", "dict()": "{}"}


class _Expression(str):
    """A default that is not a literal."""


def detect(pair: Pair) -> Iterator[Difference]:
    """Compare the name's own default, and those of its parameters."""
    if pair.has_details and pair.key.sort != "requirement" and pair.old.kind == pair.new.kind:
        yield from _compared(pair.old.default, pair.new.default)
    old, new = pair.signatures
    defaults = {parameter.name: parameter.default for parameter in new}
    for was in filter(pair.is_offered, old):
        yield from _compared(was.default, defaults.get(was.name), was.name)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """A call meets it only if the value surely differs, and the call is seen to leave the parameter out."""
    given = use.arguments
    if not given or not change.is_parameter or not change.certain:
        return None
    is_open = given.has_more_positional or given.has_more_keywords or given.is_partial
    if is_open or signatures_of(pair)[1].is_given(change.name, given):
        return None
    return Effect("the call still runs, with the new default", "value new" if change.old == "None" else None)


def _compared(old: str | None, new: str | None, parameter: str | None = None) -> Iterator[Difference]:
    if old is None or new is None or UNKNOWN in old + new or old == new:
        return
    before, after = _value(old), _value(new)
    if before == after:
        return
    doubt = None
    if isinstance(before, _Expression) or isinstance(after, _Expression):
        owner = old.rpartition(".")[0]
        is_choice = owner.replace(".", "").isidentifier() and owner == new.rpartition(".")[0]
        doubt = None if is_choice else "the default is computed, and may come to the same"
    elif after is None or {old, new} <= _NOTHING:
        doubt = "None may stand for the other value"
    # One way to say "not given" in place of another is seldom felt.
    is_vague = all(value is None or isinstance(value, _Expression) for value in (before, after))
    yield Difference(old, new, doubt, parameter, is_quiet={old, new} <= _NOTHING or bool(doubt and is_vague))


def _value(text: str) -> object:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(_EMPTY.get(text, text))
        return list(value) if isinstance(value, tuple) else value
    # `Mode.FAST` and `enums.Mode.FAST` are one value.
    return _Expression(text.rpartition(".")[2] if text.replace(".", "").isidentifier() else text)


RULE = Rule(
    "default_changed",
    detect,
    effect,
    lambda _: "The default of {qualified} goes from {old} to {new}",
    "changes the default of",
    is_harmless=True,
    remedy=lambda change: (
        "Set {name} to {old} to keep what you had" if change.old not in (None, UNKNOWN) else None
    ),
)
