"""A function became `async`, or stopped being so."""

import re
from collections.abc import Iterator

from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import UNKNOWN
from pullbook.model.uses import Use
from pullbook.rules.rule import Difference, Effect, Pair, Rule

_NEVER_AWAITED = re.compile(r"(?i)none|bool|int|float|str|bytes|(?:list|dict|set|tuple)(?:\[[^|]*)?")


def detect(pair: Pair) -> Iterator[Difference]:
    """The `def` gives no awaitable if its type is a plain one, or is what awaiting the `async def` gives."""
    old, new = pair.old.result, pair.new.result
    if pair.has_details and old and new and old.is_async != new.is_async:
        plain, awaited = (old.type, new.type) if new.is_async else (new.type, old.type)
        is_sure = awaited != UNKNOWN and (_NEVER_AWAITED.fullmatch(plain) or plain == awaited != "Any")
        if is_sure or pair.is_used:
            doubt = None if is_sure else "both versions may give an awaitable, or neither"
            yield Difference(new="async" if new.is_async else "not async", doubt=doubt, is_quiet=not is_sure)


def effect(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """A coroutine that is not awaited never runs, which no `try` mends."""
    if use.is_async in (None, change.new == "async"):
        return None
    if use.action == "override":
        return Effect("the override has not changed with it, and may be called either way")
    return Effect(change.doubt, is_silent=not use.is_async)


RULE = Rule(
    "async_changed", detect, effect, lambda c: f"{{qualified}} is now {c.new}", "adds or drops async on"
)
