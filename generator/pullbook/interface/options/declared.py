"""The command-line flags and environment variables of one commit, whichever file declares them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from pullbook.interface.options.parsed import ParsedOptions, option_key
from pullbook.interface.options.reader import FLAG_FACTORY
from pullbook.interface.python.facts import FieldFlags, FieldSettings, Flag, Module, Options, Stored
from pullbook.interface.python.fields import fields_of
from pullbook.interface.python.resolver import MODULE, ModuleSources, Resolved, Resolver
from pullbook.model.symbols import Doubt, Symbol, SymbolState

_CLASS_NAME = re.compile(r"(?:\w+\.)*[A-Z]\w*")
_MOST_FLAGS = 5000  # from one class, whose fields may be classes in turn


class _FieldFlag(NamedTuple):
    state: SymbolState
    stored_as: str


class Declared:
    """`states` has every flag and variable, and `consulted` what each flag made from a field rests on."""

    def __init__(
        self,
        sources: ModuleSources,
        modules: Mapping[str, tuple[str, Module]],
        compiled: Mapping[str, Options],
        unread: Sequence[str],
    ) -> None:
        self.states: dict[Symbol, SymbolState] = {}
        self.consulted: dict[Symbol, frozenset[str]] = {}
        self.computed: dict[str, str] = {}  # a glob of flags whose names are not written out, and its file
        self._parameters: dict[str, str] = {}  # each that a library may make a flag of, and its file
        self._makers: set[str] = set()  # the files whose computed flags were read from fields
        self._hints: dict[str, Doubt] = {}  # a name that may yet be read, and why
        self._patterns: dict[str, str] = {}  # a glob of variables whose names are built, and its file
        self._lenient: dict[str, SymbolState] = {}  # flags in which an underscore does for a dash
        self._abbreviable: dict[str, set[str]] = {}  # each file's flags, for which a prefix may do
        self._stored_fields: list[tuple[str, Stored]] = []  # each with its file
        self._parsers = {each for _, module in modules.values() for each in module.options.parsers}
        self._has_typer = any("typer" in module.options.signature_parsers for _, module in modules.values())
        self._modules, self._unread = modules, unread
        for name, (path, module) in modules.items():
            for constant in module.options.constants:
                self._add_constant(Resolver(sources), Resolved(name, (), path, MODULE), constant)
            for call in module.options.field_flags:
                self._add_fields(sources, Resolved(name, (), path, MODULE), call)
            if module.options.signature_parsers:
                self._add_parameters(sources, Resolved(name, (), path, MODULE))
            if any(found.kind == "class" and FLAG_FACTORY.search(n) for n, found in module.names.items()):
                self._makers.add(path)
        for path, module in reversed(list(modules.values())):
            self._add_literals(path, module.options)
        for path, options in compiled.items():
            self._add_literals(path, options)

    @cached_property
    def options(self) -> ParsedOptions:
        """What the flags are stored as, and what else is put beside them."""
        files = self._modules.values()
        written = ((path, stored) for path, module in files for stored in module.options.stored)
        # What a maker computes has been read from its fields.
        kept = (each for each in written if each[1].name.isidentifier() or each[0] not in self._makers)
        return ParsedOptions([*self._stored_fields, *kept])

    def state(self, key: Symbol) -> SymbolState:
        """What the commit says of a flag, a parsed option or a variable."""
        if key.sort == "option":
            return self._option(key.name)
        if key in self.states:
            return self.states[key]
        name, is_flag = key.name, key.sort == "flag"
        if same := self._lenient.get(name.replace("_", "-")):
            return same
        if is_flag and (file := self._may_make(name)):
            return SymbolState("unknown", file)
        doubt = self._hints.get(name) or (self._hints.get(_plain(name)) if is_flag else None)
        for glob, file in self._patterns.items():
            if not is_flag and fnmatchcase(name, glob):
                doubt = doubt or Doubt("computed name", file, glob)
        for file in self._unread:
            if file.endswith(".py") or not is_flag:
                doubt = doubt or Doubt("unread file", file)
        if longer := self._longer(name):
            doubt = doubt or Doubt("abbreviation", longer)
        return SymbolState("absent", doubt=doubt, short_for=longer)

    def _option(self, name: str) -> SymbolState:
        """An option is no surer to be absent than the flag of its name."""
        state, flag = (
            self.options.state(name),
            self.state(Symbol("flag", "", (f"--{name.replace('_', '-')}",))),
        )
        is_hidden = flag.is_unknown or flag.is_doubted_for("unfollowed fields")
        return flag._replace(short_for=None) if state.kind == "absent" and is_hidden else state

    def _may_make(self, flag: str) -> str | None:
        """A file that may make a flag at run time."""
        computing = (file for glob, file in self.computed.items() if fnmatchcase(flag, glob))
        return next(computing, None) or self._parameters.get(_plain(flag))

    def _takes_prefix(self, options: Options) -> bool:
        """For a parser that was not seen, which is one of the file's own, or else any of the project's."""
        return any(options.parsers or self._parsers or [True])

    def _longer(self, prefix: str) -> str | None:
        """The only flag of some file that starts with a prefix. Each file may have a parser of its own."""
        if not prefix.startswith("--"):
            return None
        each = ([flag for flag in flags if flag.startswith(prefix)] for flags in self._abbreviable.values())
        return min((fitting[0] for fitting in each if len(fitting) == 1), default=None)

    def _add_literals(self, path: str, options: Options) -> None:
        if flags := options.flags + options.typer_flags if self._has_typer else options.flags:
            states, abbreviable = _literal_flags(path, flags, self._takes_prefix(options))
            both = {key: _after(self.states[key], states[key]) for key in states.keys() & self.states.keys()}
            self.states |= states | both
            if abbreviable:
                self._abbreviable.setdefault(path, set()).update(abbreviable)
        if self._has_typer:
            self._parameters |= dict.fromkeys(map(_plain, options.command_parameters), path)
        for name in options.variables:
            self.states.setdefault(Symbol("variable", "", (name,)), SymbolState("variable", path))
        for prefix in options.prefixes:
            self._add_prefix(path, prefix)
        for name in options.quoted:
            self._hints.setdefault(name, Doubt("mentioned", path))
        for glob in options.patterns:
            if not glob.startswith("-"):
                self._patterns.setdefault(glob, path)
            elif path not in self._makers:
                self.computed.setdefault(glob, path)

    def _add_prefix(self, path: str, prefix: str) -> None:
        """Click may read a variable for each option, with the names of any subcommands in the middle."""
        for _, module in self._modules.values():
            flags = (flag.name.lstrip("-").replace("-", "_") for flag in module.options.flags)
            for word in (*flags, *module.options.command_parameters):
                self._patterns.setdefault(f"{prefix}*_{word}".upper(), path)

    def _add_parameters(self, sources: ModuleSources, place: Resolved) -> None:
        """Any function that a module defines or imports may be a command, and so may a member of one."""
        resolver = Resolver(sources)
        for name in self._modules[place.module][1].names:
            if isinstance(found := resolver.evaluate(name, place), Resolved):
                members = found.definition.members or {}
                if not found.path and found.module in self._modules:
                    members = self._modules[found.module][1].names
                words = (
                    p.name for each in (found.definition, *members.values()) for p in each.parameters or ()
                )
                self._parameters |= dict.fromkeys(map(_plain, words), found.file)

    def _add_constant(self, resolver: Resolver, place: Resolved, constant: str) -> None:
        target = resolver.evaluate(constant, place)
        value = (target.definition.value or "") if isinstance(target, Resolved) else ""
        if value[:1] == "'" and value[1:-1].isidentifier() and value.isupper():
            self.states[Symbol("variable", "", (value[1:-1],))] = SymbolState("variable", place.file)

    def _add_fields(self, sources: ModuleSources, place: Resolved, call: FieldFlags) -> None:
        resolver = Resolver(sources)
        sources.consulted = {place.module, place.file}
        if call.imported:
            owner = resolver.locate(resolver.absolute(call.imported, place.module, place.file))
        else:
            owner = resolver.evaluate(call.source, place)
        maker = resolver.evaluate(call.maker, place)
        source = sources.source(maker.module) if isinstance(maker, Resolved) else None
        # The project's own maker may switch a field off with `--disable-x`, beside the usual `--no-x`.
        is_disabling = source and source.module and "disable" in source.module.options.quoted
        negations = ("no", "disable") if is_disabling else ("no",)
        flags = _flags_of(sources, owner, call.excluded, negations) if isinstance(owner, Resolved) else {}
        if not flags and call.is_sure:
            flags = self._guessed_flags(resolver, place)
            reason = Doubt("unfollowed fields", place.file)
            self._hints |= dict.fromkeys(map(_plain, self._every_field()), reason)
        elif flags and isinstance(maker, Resolved):
            self._makers.add(maker.file)
        consulted = frozenset(sources.consulted)
        # All but tyro make an ordinary argparse parser.
        if not call.maker.startswith("tyro.") and self._takes_prefix(self._modules[place.module][1].options):
            self._abbreviable.setdefault(place.file, set()).update(flags)
        for name, (state, stored_as) in flags.items():
            self._stored_fields.append((state.file, Stored(stored_as, (name,))))
            self.consulted[option_key(stored_as)] = consulted
            key = _flag(name, state.file, state.default)[0]
            self.states[key], self.consulted[key] = state, consulted
            self._hints[_plain(name)] = Doubt("field", state.file)
            if call.maker.startswith(("tyro.", "HfArgument")):
                self._lenient[name] = state

    def _guessed_flags(self, resolver: Resolver, place: Resolved) -> dict[str, _FieldFlag]:
        """A maker that is given a variable is probably given the module's one dataclass of dataclasses."""
        owners = (resolver.evaluate(name, place) for name in self._modules[place.module][1].names)
        each = [dict(islice(_field_flags(resolver, o, frozenset(), ("no",)), _MOST_FLAGS)) for o in owners]
        nested = [flags for flags in each if any("." in name for name in flags)]
        doubt = Doubt("guessed fields", place.file)
        return (
            {name: _FieldFlag(state._replace(doubt=doubt), to) for name, (state, to) in nested[0].items()}
            if len(nested) == 1
            else {}
        )

    def _every_field(self) -> Iterator[str]:
        pending = [found for _, module in self._modules.values() for found in module.names.values()]
        for found in pending:
            if found.members:
                yield from (name for name, member in found.members.items() if member.annotation)
                pending += found.members.values()


@lru_cache(maxsize=256)  # most commits leave most files' flags as they were
def _literal_flags(
    path: str, flags: tuple[Flag, ...], takes_prefix: bool
) -> tuple[dict[Symbol, SymbolState], set[str]]:
    """The states of one file's flags, and the names for which a prefix may do."""
    states: dict[Symbol, SymbolState] = {}
    for flag in flags:
        key, state = _flag(flag.name, path, flag.default)
        states[key] = _after(states[key], state) if key in states else state
    return states, {f.name for f in flags if (takes_prefix if f.takes_prefix is None else f.takes_prefix)}


@lru_cache(maxsize=20_000)
def _flag(name: str, path: str, default: str | None) -> tuple[Symbol, SymbolState]:
    return Symbol("flag", "", (name,)), SymbolState("flag", path, default=default)


def _after(earlier: SymbolState, later: SymbolState) -> SymbolState:
    """Two commands can give one flag two defaults."""
    return later if earlier.default == later.default else later._replace(default=None)


def _flags_of(
    sources: ModuleSources, owner: Resolved, excluded: frozenset[str], negations: tuple[str, ...]
) -> dict[str, _FieldFlag]:
    def answer() -> dict[str, _FieldFlag]:
        sources.source(owner.module)  # the answer rests on it, even if the class names nothing else
        return dict(islice(_field_flags(Resolver(sources), owner, excluded, negations), _MOST_FLAGS))

    return sources.shared(("flags", *owner[:2], excluded, negations), answer)


def _field_flags(
    resolver: Resolver,
    owner: Resolved | SymbolState,
    excluded: frozenset[str],
    negations: tuple[str, ...],
    prefix: str = "",
) -> Iterator[tuple[str, _FieldFlag]]:
    if not isinstance(owner, Resolved) or owner.definition.kind != "class" or prefix.count(".") > 3:
        return
    for name, (place, field, _) in fields_of(resolver, owner).items():
        if name in excluded or name.startswith("_"):
            continue
        flag = name.replace("_", "-")
        if _CLASS_NAME.fullmatch(annotation := field.annotation or ""):
            inner = resolver.evaluate(annotation, place._replace(path=(*place.path, name)))
            nested = _field_flags(resolver, inner, frozenset(), negations, f"{prefix}{flag}.")
            if first := next(nested, None):
                yield from chain([first], nested)
                continue
        is_switch = field.value in ("True", "False") or "bool" in annotation
        settings = field.settings or FieldSettings()
        default = None if is_switch else resolver.constant(settings.flag_default or field.value, place)
        stored_as = settings.stored_as or prefix.partition(".")[0].replace("-", "_") or name
        own = [f"{word}-{flag}" for word in negations] if field.value == "True" else [flag]
        for spelling in settings.flags or [f"--{prefix}{word}" for word in own]:
            yield spelling, _FieldFlag(_flag(spelling, place.file, default)[1], stored_as)


@lru_cache(maxsize=20_000)
def _plain(flag: str) -> str:
    """What a flag shares with the other spellings that libraries give to one field."""
    name = flag.lstrip("-").rpartition(".")[2].replace("_", "-")
    return "field " + name.removeprefix("no-").removeprefix("disable-").removeprefix("enable-")
