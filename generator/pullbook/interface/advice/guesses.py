"""What a removed name may have become, going by names and signatures alone. None of it is proof."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from pullbook.interface.advice.between import Between
from pullbook.interface.changes.commits import Transition
from pullbook.model.symbols import Symbol, SymbolState

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
_ALIKE = 0.85  # the share of their letters that makes two names alike
_MOST_CANDIDATES = 200


class Guesses:
    """Matches what the old side lost with what the new side gained."""

    def __init__(self, between: Between) -> None:
        self._old, self._new = between.old.snapshot, between.new.snapshot
        before, listing = between.listings
        self._by_path: defaultdict[tuple[str, ...], list[Symbol]] = defaultdict(list)
        self._by_owner: defaultdict[tuple[str, ...], list[Symbol]] = defaultdict(list)
        # The public and the short come first.
        defined = (key for key in listing.keys() - before.keys() if listing[key].detail != "inherited")
        for key in sorted(defined, key=lambda key: (not listing[key].evidence, len(key.qualified), key[:3])):
            self._by_path[key.sort, *(key.path or ["", key.name])].append(key)
            self._by_owner[_owner(key)].append(key)

    def moved(self, key: Symbol, step: Transition | None) -> Symbol | None:
        """A thing of the same name that only the new side has."""
        was = self._old.state(key)
        for other in self._by_path.get((key.sort, *(key.path or ["", key.name])), ())[:_MOST_CANDIDATES]:
            now = self._new.state(other)
            is_same = was.kind == now.kind and _is_same(key, other, was, now, step)
            # A header may have had a name before, from the one that it includes.
            if key.sort == "c" or (is_same and not self._old.state(other._replace(home=None)).is_present):
                return other
        return None

    def renamed(self, key: Symbol, step: Transition) -> Symbol | None:
        """A thing much like it, which the commit that removed it put in the same place."""
        was = step.states[0]
        scored = []
        for other in self._by_owner.get(_owner(key), ())[:_MOST_CANDIDATES]:
            is_alike = _are_alike(key.name, other.name)
            if (
                key.sort == "c" and was.kind != "function"
            ):  # most of a header's names share most of their words
                is_alike = _likeness(key.name, other.name) >= _ALIKE
            if (is_alike or len(_names(was)) > 2) and _appears(other, step):
                now = step.snapshots[1].state(other)
                if now.kind == was.kind and (is_alike or _overlap(was, now) >= _ALIKE):
                    scored.append((_likeness(key.name, other.name) + _overlap(was, now), other))
        return max(scored, key=lambda item: item[0])[1] if scored else None


def _owner(key: Symbol) -> tuple[str, ...]:
    return (key.sort, key.scope, *key.path[:-1]) if key.path else ("module", key.scope.rpartition(".")[0])


def _appears(key: Symbol, step: Transition) -> bool:
    return step.snapshots[0].state(key).kind == "absent" and step.snapshots[1].state(key).is_present


def _is_same(key: Symbol, other: Symbol, was: SymbolState, now: SymbolState, step: Transition | None) -> bool:
    """Two things of one name are the same if one commit swapped them, or if they take much the same."""
    if step and _appears(other, step):
        return True
    return _overlap(was, now) > 0.5 or len(_words(key.name)) > 2


def _overlap(old: SymbolState, new: SymbolState) -> float:
    """The share of their parameters that two functions have in common. One or two prove little."""
    before, after = set(_names(old)), set(_names(new))
    return len(before & after) / max(len(before | after), 3)


def alike_parameter(name: str, gained: Sequence[str]) -> str | None:
    """The new parameter whose name is much like a lost one's."""
    closest = max(gained, key=lambda other: _likeness(name, other), default=None)
    return closest if closest and _are_alike(name, closest) else None


def _names(state: SymbolState) -> list[str]:
    return [p.name for p in state.parameters or () if p.kind not in ("**", "key")]


def _are_alike(old: str, new: str) -> bool:
    """Whether two names differ in a few letters, in the first word of several, or by words at one end."""
    short, long = sorted((_words(old), _words(new)), key=len)
    if len(short) > 2 and short[1:] == long[1:]:
        return True
    is_part = len(short) > 1 and short in (long[: len(short)], long[-len(short) :])
    return is_part or sorted(short) == sorted(long) or _likeness(old, new) >= _ALIKE


def _likeness(old: str, new: str) -> float:
    """From 0 to 1. A long start that two names share, as flags do, counts for little."""
    before, after = _words(old), _words(new)
    while len(before) > 2 and len(after) > 2 and before[0] == after[0]:
        del before[0], after[0]
    return SequenceMatcher(None, "".join(before), "".join(after)).ratio()


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
