"""A name of an interface, and what one commit says of it."""

from typing import Literal, NamedTuple

from pullbook.model.requirements import Requirement

Sort = Literal["python", "flag", "option", "variable", "c", "requirement", "file"]
# How an argument reaches a parameter. A "key" is one that the function takes out of its `**`, or passes on.
Passing = Literal["positional", "named", "keyword", "*", "**", "key"]

UNKNOWN = "…"  # a default that exists, but cannot be read

Cause = Literal[
    "conditional",
    "override",
    "instance",
    "makes names",
    "makes modules",
    "module getattr",
    "star import",
    "name remains",
    "generated",
    "unread base",
    "outside base",
    "outside mixin",
    "class getattr",
    "sets attributes",
    "decorator",
    "fallback",
    "unparsed header",
    "unread file",
    "mentioned",
    "computed name",
    "abbreviation",
    "field",
    "unfollowed fields",
    "guessed fields",
    "sometimes set",
]
_SENTENCES: dict[Cause, str] = {
    "conditional": "it was defined only under a condition",
    "override": "it overrode an inherited method",
    "instance": "an instance's attribute can be set from anywhere",
    "makes names": "the module makes names at run time",
    "makes modules": "{subject} may make modules at run time",
    "module getattr": "the module's `__getattr__` may serve it",
    "star import": "`from {subject} import *` may bring it",
    "name remains": "{subject} still has the name {name}",
    "generated": "{subject} names its file, so a build may write it",
    "unread base": "its base {subject} could not be read",
    "outside base": "it may be inherited from {subject}",
    "outside mixin": "it may be inherited from {subject}",  # which has no fields
    "class getattr": "`{subject}.__getattr__` may serve it",
    "sets attributes": "{subject} sets attributes by name",
    "decorator": "`{subject}` may add it to {name}",
    "fallback": "Python falls back on `{subject}`",
    "unparsed header": "part of {subject} was not understood",
    "unread file": "{subject} was not read",
    "mentioned": "{subject} still mentions it",
    "computed name": "{subject} builds names like {name}",
    "abbreviation": "the parser may take it as short for {subject}",
    "field": "{subject} has a field that may make it",
    "unfollowed fields": "{subject} makes flags from a class that could not be followed",
    "guessed fields": "{subject} only seems to make flags from these fields",
    "sometimes set": "{subject} still sets it in some cases",
}


class Doubt(NamedTuple):
    """Why a name's being there, or not there, is only probable. `str` gives the sentence."""

    cause: Cause
    subject: str = ""  # the file, module, class, decorator or flag that raises it
    name: str = ""

    def __str__(self) -> str:
        return _SENTENCES[self.cause].format(subject=self.subject, name=self.name)


class Parameter(NamedTuple):
    """One parameter of a function or a constructor. A method's `self` or `cls` is not among them."""

    name: str
    default: str | None = None  # None if it is required
    kind: Passing = "named"
    type: str | None = None  # in C alone, where the name does not matter to a caller
    field: Literal["own", "inherited"] | None = None  # if it stands for a field of a dataclass or the like
    is_closed: bool = False  # a `*` or `**` that takes no more than the parameters that are listed beside it
    is_passed_on: bool = False  # it is that of another function, which gets this one's `**`


class CallResult(NamedTuple):
    """What calling a function gives."""

    is_async: bool
    type: str  # after any `await`, as it is annotated. "None" stands for any literal too.


class Symbol(NamedTuple):
    """A name, as a user would write it."""

    sort: Sort
    scope: str  # a module, or a header's file name
    path: tuple[str, ...]  # empty for a module or a header itself
    home: "Symbol | None" = (
        None  # the better-known name of the same thing, under which its details are compared
    )

    @property
    def name(self) -> str:
        """The last identifier, or the name of a header itself."""
        if self.path:
            return self.path[-1]
        return self.scope if self.sort == "c" else self.scope.rpartition(".")[2]

    @property
    def owner(self) -> "Symbol":
        """The class or the module that has it."""
        return Symbol(self.sort, self.scope, self.path[:-1])

    def member(self, name: str) -> "Symbol":
        """A name inside it."""
        return Symbol(self.sort, self.scope, (*self.path, name))

    @property
    def qualified(self) -> str:
        """The whole name, such as `pkg.Client.get` or `verbs.h:device.name`."""
        return (":" if self.sort == "c" else ".").join(filter(None, (self.scope, ".".join(self.path))))


class SymbolState(NamedTuple):
    """What one commit says of a name. Its kind is "absent", "unknown", or the kind of thing that it is."""

    kind: str
    file: str = ""  # for an unknown name, any file that hides it
    parameters: tuple[Parameter, ...] | None = None  # None if they are not known
    default: str | None = None
    deprecated: str | None = None
    doubt: Doubt | None = None
    under: str | None = None  # what it is absent together with, or is inherited from
    wrappers: tuple[str, ...] = ()  # decorators, metaclasses and bases that may change what it takes
    unread_base: str | None = None  # of a dataclass: one from another project, which may have fields too
    inherits_constructor: bool = False
    is_refused: bool = False  # an attribute or a field of a dataclass that its constructor does not take
    is_written: bool = False  # a field that a written constructor takes, and so is compared as its parameter
    lines: tuple[Requirement, ...] = ()
    short_for: str | None = None  # the longer flag that a parser may take an absent one for
    is_unseen: bool = False  # it is imported from a file of the project that was not read
    is_lent: bool = False  # a class has it from its metaclass, so that its instances lack it
    takes_self: bool = False  # a method that is given its instance when it is called through its class
    overloads: tuple[tuple[str, ...], ...] = ()  # for each that is declared, its parameters by position
    abstract: tuple[str, ...] = ()  # what a subclass must implement before Python makes an instance, sorted
    result: CallResult | None = None  # None if `async` does not tell whether to await it
    refusal: str | None = None  # the error of a function that only raises one to say that it is gone
    # Whether an instance lets this attribute be assigned, or for a class any. None if that is not known.
    is_settable: bool | None = None
    frozen: tuple[str, ...] = ()  # the fields of a frozen class, with "*" if it refuses other names too

    def is_doubted_for(self, *causes: Cause) -> bool:
        """Whether it has a doubt with one of these causes."""
        return self.doubt is not None and self.doubt.cause in causes

    @property
    def may_be_inherited(self) -> bool:
        """Whether its absence is in doubt only because of a base class from another project."""
        return self.is_doubted_for("outside base", "outside mixin")

    @property
    def is_present(self) -> bool:
        """Whether the commit is known to have the name."""
        return self.kind not in ("absent", "unknown")

    @property
    def is_unknown(self) -> bool:
        """Whether the answer lies in source that was not read."""
        rests_on_unread = self.is_doubted_for("unread file", "unread base", "generated")
        return self.kind == "unknown" or self.is_unseen or (self.kind == "absent" and rests_on_unread)


class Listed(NamedTuple):
    """How a name stands in an interface."""

    evidence: str | None = None
    # "own" leaves out what is reported for a base class, and "used" takes in private parameters too.
    # An "inherited" member is reported only for what does not happen to it in the base class too.
    detail: Literal["own", "all", "used", "inherited"] = "all"


ABSENT = SymbolState("absent")
UNREAD = SymbolState("unknown")
