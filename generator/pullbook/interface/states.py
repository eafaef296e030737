"""A name, what one commit says of it, and the changes between two such states."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pullbook.history.git.objects import shown
from pullbook.model.interface import ChangeType, InterfaceChange
from pullbook.model.requirements import is_raised
from pullbook.model.symbols import MAY_BE_INHERITED, UNKNOWN, Listed, Parameter, Sort, Symbol, SymbolState
from pullbook.text import clean_line

_REMOVAL: dict[Sort, ChangeType] = {"flag": "flag_removed", "variable": "env_removed"}
_LONGEST_TEXT = 500
_NOTHING = {"None", "False", "''", "[]", "{}", "()"}


def differences(key: Symbol, listed: Listed, old: SymbolState, new: SymbolState) -> list[InterfaceChange]:
    """How going from one state of a name to another can break its users."""
    if old == new or not old.is_present or new.kind == "unknown":
        return []
    pair = _Pair(key, listed, old, new)
    if new.kind == "absent":
        is_reported_elsewhere = listed.detail == "inherited" and new.under
        return [] if key.sort == "requirement" or is_reported_elsewhere else [pair.removal()]
    return list(pair.changes())


def printable(text: str) -> str:
    """Make text from a source file one short line that can be written anywhere."""
    line = clean_line(text)
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 1]}…"


def signature(key: Symbol, state: SymbolState) -> str | None:
    """A name as a line of its documentation would give it."""
    if state.parameters is None or any(parameter.field for parameter in state.parameters):
        return state.kind if key.sort == "python" else None
    shown = [p for p in state.parameters if p.kind != "key"]
    return f"{key.name}({', '.join(map(_written, shown))})"


class _Pair(NamedTuple):
    """Two states of one name."""

    key: Symbol
    listed: Listed
    old: SymbolState
    new: SymbolState

    def change(
        self,
        kind: ChangeType,
        old: str | None,
        new: str | None,
        doubt: str | None = None,
        *,
        of: str = "",
        under: str | None = None,
    ) -> InterfaceChange:
        """Make a change to the name, or to the parameter that it is `of`."""
        qualified = f"{self.key.qualified}({of})" if of else self.key.qualified
        added = [name for name in self.new.wrappers if name not in self.old.wrappers]
        if added and kind.startswith("parameter"):
            doubt = doubt or f"`{added[0]}` may change what it takes"
        return InterfaceChange(
            kind,
            printable(of or self.key.name),
            printable(qualified),
            shown(self.old.file),
            old and printable(old),
            new and printable(new),
            self.listed.evidence,
            doubt and printable(doubt),
            under and printable(under),
        )

    def removal(self) -> InterfaceChange:
        """Make the change for a name that the new side lacks."""
        key, old, new = self.key, self.old, self.new
        kind, was, doubt = _REMOVAL.get(key.sort, "removed"), signature(key, old), old.doubt or new.doubt
        if old.kind == "field" and (doubt or "").startswith(MAY_BE_INHERITED):
            doubt = None  # a library's base class does not bring a project's fields
        return self.change(kind, was, None, doubt, under=new.under)

    def changes(self) -> Iterator[InterfaceChange]:
        """Find the changes to a name that both sides have."""
        key, old, new = self.key, self.old, self.new
        if new.deprecated and not old.deprecated and not (key.home and new.kind != "served"):
            yield self.change("deprecated", None, new.deprecated)
        is_replaced = self.listed.detail == "inherited" and new.parameters is not None and not new.under
        if key.home and not is_replaced:
            return
        if key.sort == "requirement":
            yield from self._requirement()
        elif key.sort == "c":
            yield from self._c_parameters(old.parameters, new.parameters)
        elif old.parameters is not None and new.parameters is not None:
            if not (self.listed.detail == "own" and new.inherits_constructor):
                yield from self._parameters(old.parameters, new.parameters)
                yield from self._required(old.parameters, new.parameters)
        elif old.kind == new.kind:
            yield from self._default(old.default, new.default)
        if old.kind == "field" and new.is_refused and not (old.is_refused or old.is_written):
            owner = self._replace(key=key._replace(path=key.path[:-1]))
            yield owner.change("parameter_removed", key.name, None, of=key.name)

    def _requirement(self) -> Iterator[InterfaceChange]:
        if is_raised(self.old.lines, self.new.lines):
            is_conditional = any(line.conditional for line in self.new.lines)
            doubt = "it is required only under a condition" if is_conditional else None
            yield self.change("requirement_raised", self.old.default, self.new.default, doubt)

    def _default(self, old: str | None, new: str | None, of: str = "") -> Iterator[InterfaceChange]:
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
        change = self.change("default_changed", old, new, doubt, of=of)
        # One way to say "not given" in place of another is seldom felt.
        is_vague = all(value is None or isinstance(value, _Expression) for value in (before, after))
        is_quiet = {old, new} <= _NOTHING or (doubt and is_vague)
        yield replace(change, evidence=None) if is_quiet else change

    def _parameters(self, old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[InterfaceChange]:
        after = {p.name: p for p in new}
        is_used = self.listed.detail == "used"
        for index, was in enumerate(old):
            # A field is a name of its own, unless it is asked about as a parameter.
            is_compared = was.kind in ("named", "keyword", "positional") and (is_used or not was.field)
            if not is_compared or (was.name.startswith("_") and not is_used):
                continue
            now = after.get(was.name)
            if now and (now.kind != "positional" or was.kind == "positional"):
                yield from self._default(was.default, now.default, was.name)
            elif was.kind != "positional" or index >= len(new):
                doubt = None
                if any(p.kind == "**" for p in new):
                    doubt = "`**` takes any keyword, and may pass it on"
                yield self.change("parameter_removed", _written(was), None, doubt, of=was.name)

    def _required(self, old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[InterfaceChange]:
        before, after = {p.name: p for p in old}, {p.name: p for p in new}
        for index, now in enumerate(new):
            earlier = before.get(now.name)
            if now.kind == "positional" or (index < len(old) and old[index].kind == "positional"):
                earlier = earlier or (old[index] if index < len(old) else None)
            is_new = now.default is None and (earlier is None or earlier.default is not None)
            if is_new and (self.listed.detail == "used" or now.field != "inherited"):
                is_passed_on = any(p.kind in ("*", "**") for p in old) and not (
                    earlier and earlier.kind != "key"
                )
                doubt = "it may have been needed before, through `*` or `**`" if is_passed_on else None
                was_written = _written(earlier) if earlier else None
                replaced = old[index].name if index < len(old) and not earlier else now.name
                is_rename = replaced not in after and old[index].kind == "named" and replaced[0] != "_"
                under = f"{self.key.qualified}({replaced})" if is_rename else None
                yield self.change(
                    "parameter_required", was_written, now.name, doubt, of=now.name, under=under
                )

    def _c_parameters(
        self, old: Sequence[Parameter] | None, new: Sequence[Parameter] | None
    ) -> Iterator[InterfaceChange]:
        """C passes by position, so a new name for a parameter of the same type is no change."""
        if old is None or new is None or [p.type for p in old] == [p.type for p in new]:
            return
        gone = [p for p in old if p.name not in {p.name for p in new}]
        added = [p for p in new if p.name not in {p.name for p in old}]
        for was in list(gone):
            if renamed := next(
                (now for now in added if now.type == was.type and _is_beside(was, old, now, new)), None
            ):
                gone.remove(was)
                added.remove(renamed)
        for was in gone:
            yield self.change("parameter_removed", _written(was), None, of=was.name)
        for now in added:
            if now.type != "...":
                yield self.change("parameter_required", None, _written(now), of=now.name)


def _is_beside(was: Parameter, old: Sequence[Parameter], now: Parameter, new: Sequence[Parameter]) -> bool:
    """Whether two parameters have the same place, counted from either end."""
    return new.index(now) in (old.index(was), old.index(was) + len(new) - len(old))


def _written(parameter: Parameter) -> str:
    if parameter.type:
        return f"{parameter.type} {parameter.name}".replace("* ", "*")
    has_default = parameter.default is not None and parameter.kind not in ("*", "**", "key")
    return f"{parameter.name}={parameter.default}" if has_default else parameter.name


class _Expression(str):
    """A default that is not a literal."""


def _value(text: str) -> object:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(text)
        return list(value) if isinstance(value, tuple) else value
    # `Mode.FAST` and `enums.Mode.FAST` are one value.
    return _Expression(text.rpartition(".")[2] if text.replace(".", "").isidentifier() else text)
