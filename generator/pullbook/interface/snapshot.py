"""One commit's interface: the names that it offers, and what it says of any name."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from packaging.utils import canonicalize_name

from pullbook.interface.blobs import Blobs, Reading
from pullbook.interface.changes import Unread
from pullbook.interface.definitions import ANY_NAME
from pullbook.interface.facts import Definition, Module, Options, Parameter
from pullbook.interface.headers import Header
from pullbook.interface.layout import Layout
from pullbook.interface.listing import python_names
from pullbook.interface.resolver import Found, Resolver, Source
from pullbook.interface.states import ABSENT, NOT_READ, UNREAD, Key, Listed, State

Value = TypeVar("Value")

_CLASS_NAME = re.compile(r"(?:\w+\.)*[A-Z]\w*")
_MOST_FLAGS = 5000  # from one class, whose fields may be classes in turn
_EMPTY_PACKAGE = Source("", Module({}))
_NOWHERE = Definition("import")
# Variables that belong to the system or to a launcher. A project that stops reading one breaks nobody.
_NOT_OURS = {"HOME", "PATH", "PWD", "USER", "SHELL", "TERM", "LANG", "TMPDIR", "HOSTNAME", "PYTHONPATH"}
_NOT_OURS |= {"RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"}


class Declared(NamedTuple):
    """The flags and variables of a commit."""

    states: dict[Key, State]
    hints: dict[str, str]  # a name that may yet be read, and why
    patterns: dict[str, str]  # a glob of such names, and its file
    consulted: dict[Key, frozenset[str]]  # the modules that a flag's dataclass is read from


class Snapshot:
    """Files are read as they are needed. `consulted` gathers what answers rest on: `module`, `module:name`, `file.h`."""

    def __init__(self, layout: Layout, blobs: Blobs) -> None:
        self.layout, self._blobs = layout, blobs
        self.consulted: set[str] = set()
        self._sources: dict[str, Source | None] = {}
        self._answers: dict[Hashable, tuple[Any, set[str]]] = {}

    @property
    def resolver(self) -> Resolver:
        return Resolver(self)  # not kept, since a cycle would keep the snapshot alive

    def source(self, module: str) -> Source | None:
        """A module of the project, or None if it has none of that name."""
        self.consulted.add(module)
        if module not in self._sources:
            self._sources[module] = self._source(module)
        return self._sources[module]

    def note(self, module: str, name: str) -> None:
        """Note that an answer rests on what a module binds a name to."""
        self.consulted.add(f"{module}:{name}")

    def once(self, question: Hashable, answer: Callable[[], Value]) -> Value:
        """An answer, which is worked out only the first time. What it rests on is noted each time."""
        if question not in self._answers:
            outer, self.consulted = self.consulted, set()
            self._answers[question] = answer(), self.consulted
            self.consulted = outer
        value: Value
        value, consulted = self._answers[question]
        self.consulted |= consulted
        return value

    def forget(self) -> None:
        """Free the memory of what can be worked out again."""
        self._answers.clear()
        self._sources.clear()

    def header(self, blob: str) -> Header | None:
        """What a header declares, or None if it was not read."""
        header: Header | None = self._blobs.get("header", blob)
        return header

    def state(self, key: Key) -> State:
        """What the commit says of a name."""
        match key.sort:
            case "python":
                return self.resolver.state(key)
            case "c":
                return self._c_function(key)
            case "requirement":
                return self._requirement(key.name)
        return self.declared.states.get(key) or self._undeclared(key)

    def listing(self) -> dict[Key, Listed]:
        """The names that the commit offers."""
        pages = (self._blobs.get("document", blob) or () for blob in self.layout.documents if self._modules)
        listing = python_names(self.resolver, self._modules, frozenset[str]().union(*pages))
        for key in self.declared.states:
            listing[key] = Listed(None if key.name in _NOT_OURS else key.sort)
        installed = Listed("installed header")
        for path, header in self._headers.items():
            names = (function.name for function in header.functions if not function.name.startswith("_"))
            file_name = path.rpartition("/")[2]
            listing |= {Key("c", file_name, (name,)): installed for name in names}
        for line in self.layout.requirements.items:
            listing[Key("requirement", "", (line.name,))] = Listed("requirement")
        return listing

    def wanted(self) -> Iterator[tuple[Reading, str, str]]:
        """How each file is read, with its path and its blob."""
        layout = self.layout
        for name in layout.shipped:
            path, blob = layout.modules[name]
            if not path.endswith(".pyx"):
                yield "python", path, blob
        yield from (("header", path, blob) for path, blob in layout.headers.items())
        yield from (("compiled", path, blob) for path, blob in layout.compiled.items())

    @cached_property
    def unread(self) -> frozenset[Unread]:
        """The files that prove nothing."""
        found = {Unread(path, "unparsed") for path in self.layout.requirements.unread}
        found |= {Unread(path, "unparsed") for path, header in self._headers.items() if header.unparsed}
        failed = ((path, blob) for way, path, blob in self.wanted() if self._blobs.get(way, blob) is None)
        return frozenset(found | {Unread(path, self._blobs.cause(blob)) for path, blob in failed})

    @cached_property
    def declared(self) -> Declared:
        """Every flag and variable."""
        found = Declared({}, {}, {}, {})
        for name, (path, module) in self._modules.items():
            if module.options.field_flags or module.options.constants:
                self._add_computed(found, Found(name, (), path, _NOWHERE), module.options)
        for path, module in reversed(self._modules.values()):
            _add_literal(found, path, module.options)
        for path, blob in self.layout.compiled.items():
            if options := self._blobs.get("compiled", blob):
                _add_literal(found, path, options)
        return found

    def _source(self, module: str) -> Source | None:
        if (file := self.layout.modules.get(module)) is None:
            return _EMPTY_PACKAGE if module in self.layout.namespaces else None
        return Source(file[0], None if file[0].endswith(".pyx") else self._blobs.get("python", file[1]))

    @cached_property
    def _modules(self) -> dict[str, tuple[str, Module]]:
        sources = ((name, self.source(name)) for name in self.layout.shipped)
        return {name: (source.path, source.module) for name, source in sources if source and source.module}

    def _add_computed(self, found: Declared, place: Found, options: Options) -> None:
        resolver = self.resolver
        for constant in options.constants:
            target = resolver.evaluate(constant, place)
            value = (target.definition.value or "") if isinstance(target, Found) else ""
            if value[:1] == "'" and value[1:-1].isidentifier() and value.isupper():
                found.states[Key("variable", "", (value[1:-1],))] = State("variable", place.file)
        for call in options.field_flags:
            self.consulted = {place.module, place.file}
            if call.imported:
                owner = resolver.locate(resolver.absolute(call.imported, place.module, place.file))
            else:
                owner = resolver.evaluate(call.source, place)
            maker = resolver.evaluate(call.maker, place)
            source = self.source(maker.module) if isinstance(maker, Found) else None
            # The project's own maker may switch a field off with `--disable-x`, beside the usual `--no-x`.
            is_disabling = source and source.module and "disable" in source.module.options.quoted
            negations = ("no", "disable") if is_disabling else ("no",)
            flags = dict(islice(_field_flags(resolver, owner, call.excluded, negations), _MOST_FLAGS))
            if not flags and call.is_sure:
                found.hints.update(self._all_fields(place.file))
            consulted = frozenset(self.consulted)
            for name, state in flags.items():
                key = Key("flag", "", (name,))
                found.states[key], found.consulted[key] = state, consulted
                found.hints[_plain(name)] = f"{state.file} has a field that may make it"

    def _all_fields(self, file: str) -> Iterator[tuple[str, str]]:
        classes = (found for _, module in self._modules.values() for found in module.names.values())
        reason = f"{file} makes flags from a class that could not be followed"
        for members in (found.members for found in classes if found.members and found.decorators):
            yield from (
                (_plain(f"--{name}"), reason) for name, member in members.items() if member.annotation
            )

    def _undeclared(self, key: Key) -> State:
        found, name = self.declared, key.name
        doubt = found.hints.get(name) or (key.sort == "flag" and found.hints.get(_plain(name))) or None
        for glob, file in found.patterns.items():
            if glob.startswith("-") == (key.sort == "flag") and fnmatchcase(name, glob):
                doubt = doubt or f"{file} builds names like {glob}"
        kinds = (".py",) if key.sort == "flag" else ("",)
        if not doubt and (files := sorted(file for file, _ in self._failed if file.endswith(kinds))):
            doubt = f"{files[0]} {NOT_READ}"
        return State("absent", doubt=doubt)

    @cached_property
    def _failed(self) -> list[tuple[str, str]]:
        files = ((way, path, blob) for way, path, blob in self.wanted() if way != "header")
        return [(path, blob) for way, path, blob in files if self._blobs.get(way, blob) is None]

    @cached_property
    def _headers(self) -> dict[str, Header]:
        parsed = ((path, self.header(blob)) for path, blob in self.layout.headers.items())
        return {path: header for path, header in parsed if header}

    @cached_property
    def _header_files(self) -> dict[str, dict[str, str]]:
        """The headers of each file name. One that is not known to be installed counts if no other is."""
        found: dict[str, dict[str, str]] = {}
        for files in (self.layout.other_headers, self.layout.headers):
            by_name: dict[str, dict[str, str]] = {}
            for path, blob in files.items():
                by_name.setdefault(path.rpartition("/")[2], {})[path] = blob
            found |= by_name
        return found

    def _c_function(self, key: Key) -> State:
        state = ABSENT
        names = [key.scope]
        for file_name in names:
            self.consulted.add(file_name)
            for path, blob in self._header_files.get(file_name, {}).items():
                if (header := self.header(blob)) is None:
                    state = UNREAD
                elif declared := _declaration(header, path, key.name):
                    return declared
                else:
                    if header.unparsed and state.kind == "absent" and file_name == key.scope:
                        state = State("absent", doubt=f"part of {path} was not understood")
                    included = (include.rpartition("/")[2] for include in header.includes)
                    names += [name for name in dict.fromkeys(included) if name not in names]
        return state

    def _requirement(self, name: str) -> State:
        if not (lines := self.layout.requirements.of(canonicalize_name(name))):
            return UNREAD
        specifiers = " or ".join(dict.fromkeys(line.specifier or "any" for line in lines))
        return State("requirement", lines[0].file, default=specifiers, lines=lines)


def differing(module: str, old: Source | None, new: Source | None) -> Iterator[str]:
    """What answers may rest on that differs between two versions of a module, as `consulted` names it."""
    if not (old and new and old.module and new.module and old.path == new.path):
        yield module
        return
    before, after = old.module, new.module
    if any(
        getattr(before, fact) != getattr(after, fact)
        for fact in ("stars", "deprecated", "doubt", "makes_modules")
    ):
        yield module
    if (before.exports, before.has_more_exports) != (after.exports, after.has_more_exports):
        yield f"{module}:{ANY_NAME}"
    for name in before.names.keys() | after.names.keys():
        was, now = before.names.get(name), after.names.get(name)
        if was is not now and was != now:
            yield f"{module}:{name}"


def _declaration(header: Header, path: str, name: str) -> State | None:
    functions = [function for function in header.functions if function.name == name]
    if not functions:
        return State("macro", path) if name in header.names else None
    parameters = tuple(
        Parameter(p.name or f"#{number}", None, "positional", p.type)
        for number, p in enumerate(functions[0].parameters, 1)
    )
    # A macro of the same name, or a second declaration, may take other arguments.
    is_plain = len({len(function.parameters) for function in functions}) == 1 and name not in header.names
    deprecated = "deprecated" if all(function.deprecated for function in functions) else None
    return State("function", path, parameters if is_plain else None, deprecated=deprecated)


def _add_literal(found: Declared, path: str, options: Options) -> None:
    for flag in options.flags:
        key = Key("flag", "", (flag.name,))
        other = found.states.get(key)
        # Two commands can give one flag two defaults.
        default = flag.default if other is None or other.default == flag.default else None
        found.states[key] = State("flag", path, default=default)
    for name in options.variables:
        found.states.setdefault(Key("variable", "", (name,)), State("variable", path))
    for name in options.quoted:
        found.hints.setdefault(name, f"{path} still mentions it")
    for glob in options.patterns:
        found.patterns.setdefault(glob, path)


def _field_flags(
    resolver: Resolver,
    owner: Found | State,
    excluded: frozenset[str],
    negations: tuple[str, ...],
    prefix: str = "",
) -> Iterator[tuple[str, State]]:
    if not isinstance(owner, Found) or owner.definition.kind != "class" or prefix.count(".") > 3:
        return
    fields: Mapping[str, tuple[Found, Definition]] = resolver.fields(*resolver.lineage(owner)) or {}
    for name, (place, field) in fields.items():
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
        default = None if is_switch else resolver.constant(field.flag_default or field.value, place)
        own = [f"{word}-{flag}" for word in negations] if field.value == "True" else [flag]
        for spelling in field.flags or [f"--{prefix}{word}" for word in own]:
            yield spelling, State("flag", place.file, default=default)


def _plain(flag: str) -> str:
    """What a flag shares with the other spellings that libraries give to one field."""
    name = flag.lstrip("-").rpartition(".")[2].replace("_", "-")
    return "field " + name.removeprefix("no-").removeprefix("disable-").removeprefix("enable-")
