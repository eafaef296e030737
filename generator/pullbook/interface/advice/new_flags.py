"""What a flag, or the option that it is parsed into, is now called."""

import ast
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pullbook.interface.advice.bindings import binder_of, module_in
from pullbook.interface.advice.hops import Hop
from pullbook.interface.advice.sameness import shape
from pullbook.interface.advice.twins import Crossing
from pullbook.interface.blobs import Blobs
from pullbook.interface.python.syntax import dotted, keyword, text_of
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import Proof
from pullbook.model.symbols import Symbol

_DECLARES = ("add_argument", "add_option", "addoption", "option")
_ONLY_SHOWN = ("help", "metavar", "dest", "deprecated", "hidden")
_OF_FORM = ("type", "nargs", "action", "const", "is_flag")


class _Declaration(NamedTuple):
    flags: tuple[str, ...]
    dest: str
    settings: Hashable  # all else that bears on the value
    form: Hashable  # the settings that say how a value is written, but for its choices
    choices: frozenset[Hashable] | None


def new_flag(key: Symbol, crossing: Crossing) -> Hop | None:
    """Another flag that stores the same value in the same place."""
    file = crossing.before.state(key).file
    before = _declared(file, crossing.before, crossing.blobs)
    if len(own := [each for each in before if key.name in each.flags]) != 1:
        return None
    others = {flag for each in before if each[1:3] != own[0][1:3] for flag in each.flags}
    after = _declared(file, crossing.after, crossing.blobs)
    same = [each for each in after if each[1:3] == own[0][1:3] and others.isdisjoint(each.flags)]
    if len(same) != 1 or key.name in same[0].flags:
        return None
    flag = next((flag for flag in same[0].flags if flag.startswith("--")), same[0].flags[0])
    had = any(flag in each.flags for each in before)
    # One that was there already, and is declared apart, may be another command's.
    proof: Proof | None = "alias" if flag in own[0].flags else None if had else "same code"
    return Hop(key._replace(path=(flag,)), proof)


def takes_as_much(old: Symbol, new: Symbol, before: Snapshot, after: Snapshot, blobs: Blobs) -> bool:
    """Whether a flag's successor, however it changed after the rename, takes each value that it took."""
    had, has = (
        [each for each in _declared(side.state(key).file, side, blobs) if key.name in each.flags]
        for key, side in ((old, before), (new, after))
    )
    return all(
        was.form == now.form and (now.choices is None or (was.choices and was.choices <= now.choices))
        for was in had
        for now in has
    )


def new_option(key: Symbol, old: Snapshot, new: Snapshot, blobs: Blobs) -> Hop | None:
    """Where the new side stores the flag that the old side stores under a name."""
    if not (other := old.declared.options.successor(key.name, new.declared.options)):
        return None
    before, after = (
        [d.settings for d in _declared(side.state(option).file, side, blobs) if d.dest == option.name]
        for option, side in ((key, old), (other, new))
    )
    is_same = len(before) == 1 and before == after
    return Hop(other, "same code" if is_same and not old.state(other).is_present else None)


def _declared(file: str, snapshot: Snapshot, blobs: Blobs) -> tuple[_Declaration, ...]:
    blob = next((blob for path, blob in snapshot.layout.modules.values() if path == file), None)
    return _declared_in(blobs.read(blob)) if blob else ()


@lru_cache(maxsize=16)
def _declared_in(source: bytes | None) -> tuple[_Declaration, ...]:
    return tuple(_declarations(module_in(source)))


def _declarations(module: ast.Module) -> Iterator[_Declaration]:
    for call in ast.walk(module):
        if isinstance(call, ast.Call) and dotted(call.func).rpartition(".")[2] in _DECLARES:
            texts = [text_of(argument) or "" for argument in call.args]
            flags = tuple(text for text in texts if text.startswith("-"))
            if flags and all(texts) and "/" not in "".join(flags):
                first = next((flag for flag in flags if flag.startswith("--")), flags[0])
                named = text_of(keyword(call, "dest")) or next(filter(str.isidentifier, texts), None)
                kept = [item for item in call.keywords if item.arg not in _ONLY_SHOWN]
                settings = frozenset(shape(item, {}) for item in kept)
                form = frozenset(shape(item, {}) for item in kept if item.arg in _OF_FORM)
                dest = named or first.lstrip("-").replace("-", "_")
                yield _Declaration(flags, dest, settings, form, _choices(call, module))


def _choices(call: ast.Call, module: ast.Module) -> frozenset[Hashable] | None:
    if not (listed := keyword(call, "choices")):
        return None
    table = getattr(binder_of(dotted(listed), module.body), "value", listed)
    return frozenset(shape(each, {}) for each in getattr(table, "elts", [table]))
