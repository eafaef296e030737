"""A name of an interface, and what one commit says of it."""

from typing import Literal, NamedTuple

from pullbook.model.requirements import Requirement

Sort = Literal["python", "flag", "variable", "c", "requirement"]
# How an argument reaches a parameter. A "key" is one that the function takes out of its `**`, or passes on.
Passing = Literal["positional", "named", "keyword", "*", "**", "key"]

UNKNOWN = "…"  # a default that exists, but cannot be read

NOT_READ = "was not read"
BASE_NOT_READ = "could not be read"
MAY_BE_BUILT = "so a build may write it"
MAY_BE_INHERITED = "it may be inherited from"


class Parameter(NamedTuple):
    """One parameter of a function or a constructor. A method's `self` or `cls` is not among them."""

    name: str
    default: str | None = None  # None if it is required
    kind: Passing = "named"
    type: str | None = None  # in C alone, where the name does not matter to a caller
    field: Literal["own", "inherited"] | None = None  # if it stands for a field of a dataclass or the like


class Symbol(NamedTuple):
    """A name, as a user would write it."""

    sort: Sort
    scope: str  # a module, or a header's file name
    path: tuple[str, ...]  # empty for a module itself
    home: "Symbol | None" = (
        None  # the better-known name of the same thing, under which its details are compared
    )

    @property
    def name(self) -> str:
        """The last identifier."""
        return self.path[-1] if self.path else self.scope.rpartition(".")[2]

    @property
    def qualified(self) -> str:
        """The whole name, such as `pkg.Client.get` or `verbs.h:open_device`."""
        return (":" if self.sort == "c" else ".").join(filter(None, (self.scope, *self.path)))


class SymbolState(NamedTuple):
    """What one commit says of a name. Its kind is "absent", "unknown", or the kind of thing that it is."""

    kind: str
    file: str = ""  # for an unknown name, any file that hides it
    parameters: tuple[Parameter, ...] | None = None
    default: str | None = None
    deprecated: str | None = None
    doubt: str | None = None  # why its being there, or not there, is only probable
    under: str | None = None  # what it is absent together with, or is inherited from
    wrappers: tuple[str, ...] = ()  # decorators whose effect is not known
    inherits_constructor: bool = False
    is_refused: bool = False  # an attribute or a field of a dataclass that its constructor does not take
    is_written: bool = False  # a field that a written constructor takes, and so is compared as its parameter
    lines: tuple[Requirement, ...] = ()
    short_for: str | None = None  # the longer flag that a parser may take an absent one for
    is_unseen: bool = False  # it is imported from a file of the project that was not read
    takes_self: bool = False  # a method that is given its instance when it is called through its class
    abstract: tuple[str, ...] = ()  # the methods that a subclass must write before it can be made

    @property
    def may_be_inherited(self) -> bool:
        """Whether its absence is in doubt only because of a base class from another project."""
        return (self.doubt or "").startswith(MAY_BE_INHERITED)

    @property
    def is_present(self) -> bool:
        """Whether the commit is known to have the name."""
        return self.kind not in ("absent", "unknown")

    @property
    def is_unknown(self) -> bool:
        """Whether the answer lies in source that was not read."""
        rests_on_unread = (self.doubt or "").endswith((NOT_READ, BASE_NOT_READ, MAY_BE_BUILT))
        return self.kind == "unknown" or self.is_unseen or (self.kind == "absent" and rests_on_unread)


class Listed(NamedTuple):
    """How a name stands in an interface."""

    evidence: str | None = None
    # "own" leaves out what is reported for a base class, and "used" takes in private parameters too.
    # An "inherited" member is reported only for what does not happen to it in the base class too.
    detail: Literal["own", "all", "used", "inherited"] = "all"


ABSENT = SymbolState("absent")
UNREAD = SymbolState("unknown")
