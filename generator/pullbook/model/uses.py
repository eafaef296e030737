"""What one place in the user's code does with a name of a dependency."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pullbook.model.symbols import Parameter

# To "make" is to call a class, be it through the code's own subclass and constructor.
# To "pass" is to give a flag, or to set an environment variable.
# To "inspect" is to need a class itself: as a base, for `isinstance`, or for an attribute.
# Code that sets an attribute of an instance is also said to "assign" the attribute, and to "alter" the class.
Action = Literal["read", "inspect", "set", "assign", "alter", "call", "make", "subclass", "override", "pass"]


class Arguments(NamedTuple):
    """The arguments of one call."""

    positional: tuple[str | None, ...]  # each as it is written, if it is a literal
    keywords: Mapping[str, str | None]  # each with why it may not be passed
    has_more_positional: bool = False  # through a `*`
    has_more_keywords: bool = False  # through a `**` that cannot be read
    is_partial: bool = False  # the rest are given elsewhere, and are judged there
    absent: frozenset[str] = frozenset()  # keywords that are known not to be among those unread


class Use(NamedTuple):
    """An action, with what the rules need to know of it."""

    action: Action
    arguments: Arguments | None = None  # of a call
    parameters: tuple[Parameter, ...] | None = None  # of an override
    members: frozenset[str] = frozenset()  # that the code's own subclass writes, or the one that it alters
    is_async: bool | None = None  # whether a call is awaited or an override is `async`, if that is known
