"""How Python gives a call's arguments to a function's parameters, before and after a change."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Parameter
from pullbook.model.uses import Arguments, Use
from pullbook.rules.rule import Effect, Pair

MAY_BE_PASSED = Effect("the call may pass it among arguments that cannot be read")


class Signature(NamedTuple):
    """A function's parameters, by how an argument reaches them."""

    by_position: list[Parameter]
    by_name: dict[str, Parameter]
    rest: Parameter | None  # `*args`
    any_keyword: Parameter | None  # `**kwargs`
    names: set[str]  # of all but those two
    positions: dict[str, int]  # the first that each takes

    @classmethod
    @lru_cache(maxsize=256)  # each rule asks for the same two
    def of(cls, parameters: tuple[Parameter, ...]) -> "Signature":
        """Sort some parameters."""
        by_position = [p for p in parameters if p.kind in ("positional", "named")]
        rest = next((p for p in parameters if p.kind == "*" and not p.is_closed), None)
        return cls(
            by_position,
            {p.name: p for p in parameters if p.kind in ("named", "keyword", "key")},
            rest,
            next((p for p in parameters if p.kind == "**" and not p.is_closed), None),
            {p.name for p in parameters if p.kind not in ("*", "**")},
            {p.name: position for position, p in enumerate([*by_position, rest]) if p},
        )

    def at(self, position: int) -> Parameter | None:
        """The parameter that takes the argument at a position."""
        return self.by_position[position] if position < len(self.by_position) else self.rest

    def is_given(self, name: str, given: Arguments) -> bool:
        """Whether a call is seen to give a parameter a value."""
        by_position = (p.name for p in self.by_position[: len(given.positional)])
        return name in by_position or (name in given.keywords and name in self.by_name)

    def refuses(self, given: Arguments) -> bool:
        """Whether a call certainly raises a TypeError."""
        keywords = {name for name, doubt in given.keywords.items() if not doubt}
        filled = {p.name for p in self.by_position[: len(given.positional)] if p.kind == "named"}
        required = (p for p in (*self.by_position, *self.by_name.values()) if p.default is None)
        is_whole = not (given.has_more_positional or given.has_more_keywords or given.is_partial)
        return bool(
            (len(given.positional) > len(self.by_position) and not self.rest)
            or (keywords - self.by_name.keys() and not self.any_keyword)
            or keywords & filled
            or (is_whole and not all(self.is_given(p.name, given) for p in required))
        )


def signatures_of(pair: Pair) -> tuple[Signature, Signature]:
    """A Python function's old and new signatures, which are both empty if they are not compared."""
    old, new = pair.signatures if pair.key.sort == "python" else ((), ())
    if pair.old.unread_base or pair.new.unread_base:  # whose fields come first, so that no position is known
        old, new = (tuple(p._replace(kind="keyword") if p.field else p for p in side) for side in (old, new))
    return Signature.of(old), Signature.of(new)


def is_renamed(position: int, old: Signature, new: Signature) -> bool:
    """Whether a position only has a new name in place of one that is gone."""
    if position >= min(len(old.by_position), len(new.by_position)):
        return False
    return old.by_position[position].name not in new.names and new.by_position[position].name not in old.names


def lost_position(use: Use, change: InterfaceChange, pair: Pair) -> Effect | None:
    """What becomes of a call, now that a parameter no longer has its position. It may break and still run."""
    old, new = signatures_of(pair)
    given, position = use.arguments, old.positions.get(change.name)
    if given is None or position is None:
        return None
    if position >= len(given.positional):
        return MAY_BE_PASSED if given.has_more_positional and not given.is_partial else None
    was, now = old.at(position), new.at(position)
    if not was or not now or now.name in given.keywords:
        return Effect(pair.decorator_doubt)
    if is_renamed(position, old, new):
        is_same = was.default == now.default
        return None if is_same else Effect(f"it now goes to `{now.name}`, which may mean the same")
    if new.refuses(given):
        return Effect(pair.decorator_doubt)
    if now.name == f"*{was.name}s":
        return None
    # A renamed parameter often leaves its old name behind as a keyword, for a while.
    kept = new.by_name.get(was.name)
    if kept and now.name not in old.names:
        doubt = f"it now goes to `{now.name}`, which may mean the same"
        is_behind = kept.kind != "named" or _is_overtaken(position, old, new)
        if is_behind and kept.default != was.default == now.default:
            return None
        if is_behind or (was.default is None and kept.default is not None):
            return Effect(doubt, "old order", position)
    if "*" in (was.kind, now.kind):
        return Effect(f"it now goes to `{now.name}`, which may mean the same")
    if all(_leave_defaults(given, position, old, new)):
        return Effect(f"it now goes to `{now.name}`, but is the default of both")
    return Effect(pair.decorator_doubt, "old order", position)


def _is_overtaken(position: int, old: Signature, new: Signature) -> bool:
    """Whether a parameter is now behind one that it was before. A new one that is put in only shifts it."""
    own, *later = (new.positions.get(parameter.name) for parameter in old.by_position[position:])
    return own is not None and any(other is not None and other < own for other in later)


def written(parameter: Parameter) -> str:
    """A parameter as its function's first line has it."""
    if parameter.type:
        return f"{parameter.type} {parameter.name}".replace("* ", "*")
    has_default = parameter.default is not None and parameter.kind not in ("*", "**", "key")
    return f"{parameter.name}={parameter.default}" if has_default else parameter.name


def c_differences(pair: Pair) -> tuple[list[Parameter], list[Parameter]]:
    """The parameters that a C function lost, and those that it gained. A new name alone is no change."""
    old, new = pair.signatures
    if pair.key.sort != "c" or [p.type for p in old] == [p.type for p in new]:
        return [], []
    gone = [p for p in old if p.name not in {p.name for p in new}]
    added = [p for p in new if p.name not in {p.name for p in old}]
    for was in list(gone):
        places = old.index(was), old.index(was) + len(new) - len(old)  # counted from either end
        alike = (now for now in added if now.type == was.type or len(old) == len(new))
        if renamed := next((now for now in alike if new.index(now) in places), None):
            gone.remove(was)
            added.remove(renamed)
    return gone, added


def _leave_defaults(given: Arguments, start: int, old: Signature, new: Signature) -> Iterator[bool]:
    """For each argument from a position on, whether it is the default of both parameters that it meets."""
    for position, value in enumerate(given.positional[start:], start):
        was, now = old.at(position), new.at(position)
        yield bool(was and now and (was.name == now.name or (value and value == was.default == now.default)))
