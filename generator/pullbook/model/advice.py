"""What a project's own history says to write after a change. It is the same for every user."""

from typing import Literal, NamedTuple

# What shows that a new name means the same as the old one:
# "alias"      the old name was bound to the very same object
# "forwarded"  all that the old name did, but for a warning, was to hand its arguments or its value on
# "same code"  one commit took the old definition away, and gave its code the new name
# "announced"  the project says that it was renamed, or documents both alike, and both take the same
Proof = Literal["alias", "forwarded", "same code", "announced"]


class NewName(NamedTuple):
    """Where a name went, or what it is now called."""

    qualified: str  # spelt as a change's is: `pkg.mod.Class.method`, `pkg.f(keyword)` or `--flag`
    module: str | None = None  # the start of `qualified` that is imported, if it is a Python name
    is_renamed: bool = False
    proof: Proof | None = None  # None if it may be, or mean, something else. Nothing is then edited.
    through: tuple[str, ...] = ()  # the names that it had on the way
    is_outside: bool = False  # it is another project's


class Notice(NamedTuple):
    """The project's own words on what to use instead."""

    text: str
    kind: Literal["warning", "docstring", "error"]
    file: str
    line: int
    commit: str  # one that has these words


class Signatures(NamedTuple):
    """What a function or a constructor took, and what it or its new name takes."""

    before: str
    after: str


class MendedCaller(NamedTuple):
    """How the commit that made a change mended the project's own use of it."""

    file: str
    line: int  # of the first line of `diff`, after the commit
    commit: str
    diff: tuple[str, ...]  # each line starts with "-", "+" or a space


class Advice(NamedTuple):
    """All the evidence of what to write. There may be none."""

    new_name: NewName | None = None
    notice: Notice | None = None
    signatures: Signatures | None = None
    caller: MendedCaller | None = None


NO_ADVICE = Advice()
