"""What a rule is, what it is given, and what it gives."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from pullbook.history.git.objects import shown
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Listed, Parameter, Symbol, SymbolState
from pullbook.model.uses import Use
from pullbook.text import clean_line

_LONGEST_TEXT = 500

# What must also be so for an effect to count. No pair of states shows it, so `check/needs.py` looks.
Need = Literal[
    "given somewhere",  # the user's code has the name as a keyword or a key
    "word gone",  # the new source has no parameter, keyword or string of that name
    "attribute unread",  # the new class does not read the attribute itself
    "set for them",  # the user's class does not set the attribute on `self` to read it itself
    "value new",  # the old function's body did not have the new default already
    "old order",  # nothing shows that the call was written for the new order of parameters
    "type refused",  # only the new version refuses the argument's type
]


class Difference(NamedTuple):
    """What a rule saw of a name. The fields are those of an `InterfaceChange`."""

    old: str | None = None
    new: str | None = None
    doubt: str | None = None
    parameter: str | None = None
    under: str | None = None
    key: Symbol | None = None  # what changed, if that is a member or the owner of the name
    is_quiet: bool = False  # it is seldom felt, and so is not shown as public


class Effect(NamedTuple):
    """That a change touches a use."""

    doubt: str | None = None  # why the line may not break
    needs: Need | None = None
    position: int = 0  # of the argument that it needs something of
    is_silent: bool = False  # it raises nothing that a `try` could catch
    error: str | None = None  # what it raises, if that is not Python's own error for such a use


class Pair(NamedTuple):
    """A name, and what two commits say of it."""

    key: Symbol
    listed: Listed
    old: SymbolState
    new: SymbolState

    @property
    def is_used(self) -> bool:
        """Whether it is compared for some code's sake, and so with its private parameters and its fields."""
        return self.listed.detail == "used"

    @property
    def is_left_to_metaclass(self) -> bool:
        """Whether a class has lost a member of its own, and its metaclass has one of that name."""
        return self.new.is_lent and not self.old.is_lent

    @property
    def has_details(self) -> bool:
        """Whether both commits have the name, and its details are not compared under a better-known one."""
        if self.is_left_to_metaclass:
            return False
        is_replaced = self.listed.detail == "inherited" and self.new.parameters is not None
        return self.new.is_present and (not self.key.home or (is_replaced and not self.new.under))

    @property
    def signatures(self) -> tuple[tuple[Parameter, ...], tuple[Parameter, ...]]:
        """The old and the new parameters, or none of either if they are the same or are not compared."""
        old, new = self.old.parameters, self.new.parameters
        if old is None or new is None or old == new or not self.has_details:
            return (), ()
        return ((), ()) if self.listed.detail == "own" and self.new.inherits_constructor else (old, new)

    @property
    def decorator_doubt(self) -> str | None:
        """Why the new parameters may not be all that it takes."""
        if self.new.unread_base:
            return f"its base {self.new.unread_base} may have fields of its own"
        added = [name for name in self.new.wrappers if name not in self.old.wrappers]
        return f"`{added[0]}` may change what it takes" if added else None

    def is_offered(self, parameter: Parameter) -> bool:
        """Whether a change to a parameter is reported. A field, or one passed on, has a name elsewhere."""
        is_passed_on = parameter.is_passed_on and any(p.kind == "**" for p in self.new.parameters or ())
        return self.is_used or not (parameter.field or is_passed_on or parameter.name.startswith("_"))

    def change(self, kind: str, found: Difference) -> InterfaceChange:
        """Make the record of a difference."""
        key = found.key or self.key
        doubt = found.doubt
        if found.parameter and kind != "default_changed":
            doubt = doubt or self.decorator_doubt
        return InterfaceChange(
            kind,
            printable(found.parameter or key.name),
            printable(key.qualified),
            shown(self.old.file),
            found.old and printable(found.old),
            found.new and printable(found.new),
            None if found.is_quiet else self.listed.evidence,
            doubt and printable(doubt),
            found.under and printable(found.under),
            is_parameter=found.parameter is not None,
            is_module=self.old.kind == "module",
        )


class Rule(NamedTuple):
    """One type of change: how it is seen, which uses it breaks, and how it is told."""

    type: str
    detect: Callable[[Pair], Iterable[Difference]]
    effect: Callable[[Use, InterfaceChange, Pair], Effect | None]
    # A clause in which {qualified}, {function}, {name}, {old} and {new} are shown as code
    clause: Callable[[InterfaceChange], str]
    verb: str  # as in "Its code removes `name`."
    is_removal: bool = False  # what it names is in the old version and not in the new one
    is_harmless: bool = False  # the code runs all the same
    remedy: Callable[[InterfaceChange], str | None] = lambda _: None  # a clause too, if one always holds


def printable(text: str) -> str:
    """Make text from a source file one short line that can be written anywhere."""
    line = clean_line(text)
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 1]}…"
