"""What one source file says, on its own. These are cached by blob, and are tuples so as to load fast."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pullbook.model.symbols import CallResult, Doubt, Parameter


class FieldSettings(NamedTuple):
    """What a call such as `field()` is told of one field, or one such as `dataclass()` of them all."""

    init: bool = True
    kw_only: bool | None = None
    auto_attribs: bool = False
    frozen: bool | None = False  # None if it is computed
    alias: str | None = None
    is_computed: bool = False  # so that the settings above are not known
    flags: tuple[str, ...] = ()  # that its metadata gives it
    flag_default: str | None = None
    stored_as: str | None = None  # the `dest` that its metadata gives it


class Handover(NamedTuple):
    """A call that is given a function's `**`."""

    callee: str  # as written, with `super` for `super()`
    positional: int = 0  # how many arguments the call gives itself by position
    named: tuple[str, ...] = ()  # and those that it gives by name
    has_rest: bool = False  # it passes the function's `*` too


class Keywords(NamedTuple):
    """What becomes of the keywords in a `**`."""

    taken: tuple[str, ...]  # the keys that are looked for
    handovers: tuple[Handover, ...]
    is_whole: bool = False  # all the other keys are sure to reach the one call


class Definition(NamedTuple):
    """What a module or a class binds a name to."""

    # An "instance" attribute is set on `self`. A "served" name comes from a module's `__getattr__`.
    # A "hint" is bound for type checkers alone, and an "incidental" name by a loop or the like.
    kind: Literal[
        "class", "function", "property", "attribute", "instance", "import", "served", "hint", "incidental"
    ]
    value: str | None = None  # as written; for an import its dotted target, with any leading dots
    parameters: tuple[Parameter, ...] | None = None  # with any `self`
    deprecated: str | None = None  # the warning's words
    annotation: str | None = None
    decorators: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    members: Mapping[str, "Definition"] | None = None
    is_conditional: bool = False
    is_override: bool = False
    is_lent: bool = False  # to a class by its metaclass
    is_exported: bool = False  # by `import x as x`, or by a `__getattr__` that tests for the name
    # For a decorator that keeps the signature of what it is given, the attributes that it sets on that.
    sets: tuple[str, ...] | None = None
    keywords: Keywords | None = None  # of its own `**`
    others_keywords: Keywords | None = None  # of a function that it decorates
    overloads: tuple[tuple[Parameter, ...], ...] = ()
    metaclass: str | None = None
    settings: FieldSettings | None = None  # of a class, or of an attribute that a call makes a field
    result: CallResult | None = None
    refusal: str | None = None  # as a state has it
    delegate: str | None = None  # the import that a function only calls


class Flag(NamedTuple):
    """One spelling of a command-line flag."""

    name: str
    default: str | None
    takes_prefix: bool | None = False  # whether a unique prefix does for it; None if its parser is not seen


class Stored(NamedTuple):
    """An attribute that is put on a parser's namespace."""

    name: str  # a glob, if it is computed
    flags: tuple[str, ...] = ()  # that store there
    is_always: bool = True


class FieldFlags(NamedTuple):
    """A call that may make a flag from each field of a class."""

    maker: str
    source: str
    imported: str | None  # its target, if the function itself imports it
    excluded: frozenset[str]
    is_sure: bool  # the call is not one that usually takes something else


class Options(NamedTuple):
    """A file's flags and environment variables."""

    flags: tuple[Flag, ...] = ()
    field_flags: tuple[FieldFlags, ...] = ()
    stored: tuple[Stored, ...] = ()
    variables: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()  # names that hold the name of a variable that is read
    prefixes: tuple[str, ...] = ()  # after which click reads a variable for each flag
    patterns: tuple[str, ...] = ()  # globs, for flags and variables whose names are built at run time
    quoted: tuple[str, ...] = ()  # other strings that look like a flag or a variable
    parsers: tuple[bool, ...] = ()  # for each that it makes, whether a prefix does for a flag
    typer_flags: tuple[Flag, ...] = ()  # which hold only if the project uses Typer
    command_parameters: tuple[str, ...] = ()  # of which Typer may make flags, and click variables
    signature_parsers: tuple[str, ...] = ()  # imported libraries that make a flag of each parameter


class Module(NamedTuple):
    """What a Python file binds and exports."""

    names: Mapping[str, Definition]
    stars: tuple[str, ...] = ()  # the modules of `from x import *`
    exports: frozenset[str] | None = None  # `__all__`, as far as it is literal
    has_more_exports: bool = False
    deprecated: str | None = None
    doubt: Doubt | None = None  # why it may have names that cannot be seen
    makes_modules: bool = False  # it writes to `sys.modules`, or the like
    options: Options = Options()
    imports: tuple[str, ...] = ()  # the targets of those that run when it is loaded, with any leading dots
    late_imports: tuple[str, ...] = ()  # in functions
