"""One commit's interface: the names that it offers, and what it says of any name."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

from packaging.utils import canonicalize_name

from pullbook.history.git.objects import shown
from pullbook.interface.blobs import Answer, Blobs, SourceKind
from pullbook.interface.c.headers import Header
from pullbook.interface.c.names import Headers
from pullbook.interface.c.settings import CompiledFile
from pullbook.interface.c.variables import CVariables
from pullbook.interface.layout import Layout
from pullbook.interface.options.declared import Declared
from pullbook.interface.packaging.generated import naming_file
from pullbook.interface.python.definitions import ANY_NAME
from pullbook.interface.python.facts import Module
from pullbook.interface.python.listing import NOT_PUBLIC, python_names
from pullbook.interface.python.resolver import Resolver, Source
from pullbook.interface.python.states import PythonStates
from pullbook.model.interface import Unread
from pullbook.model.symbols import ABSENT, UNREAD, Doubt, Listed, Symbol, SymbolState

Value = TypeVar("Value")

GENERATED = "<generated>"  # in `consulted`, for an answer that rests on what a build may write

_EMPTY_PACKAGE = Source("", Module({}))
# Variables that belong to the system or to a launcher. A project that stops reading one breaks nobody.
_NOT_OURS = {"HOME", "PATH", "PWD", "USER", "SHELL", "TERM", "LANG", "TMPDIR", "HOSTNAME", "PYTHONPATH"}
_NOT_OURS |= {"LC_ALL", "LC_CTYPE", "TZ"}
_NOT_OURS |= {"RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"}


class Snapshot:
    """Reads files as needed. `consulted` gathers what answers rest on: `module`, `module:name`, `file.h`."""

    def __init__(self, layout: Layout, blobs: Blobs) -> None:
        self.layout, self._blobs = layout, blobs
        self.consulted: set[str] = set()
        self._sources: dict[str, Source | None] = {}
        self._answers: dict[Hashable, tuple[Any, set[str]]] = {}

    @property
    def resolver(self) -> PythonStates:
        """What looks up Python names in this commit."""
        return PythonStates(self)  # not kept, since a cycle would keep the snapshot alive

    def source(self, module: str) -> Source | None:
        """A module of the project, or None if it has none of that name."""
        self.consulted.add(module)
        if module not in self._sources:
            self._sources[module] = self._source(module)
        return self._sources[module]

    def facts_of(self, module: str) -> Module | None:
        """What a module binds and imports, if it was read."""
        return source.module if (source := self.source(module)) else None

    def note(self, module: str, name: str) -> None:
        """Note that an answer rests on what a module binds a name to."""
        self.consulted.add(f"{module}:{name}")

    def generated_by(self, module: str) -> str | None:
        """The file that says that a build may write a module, if one does."""
        self.consulted.add(GENERATED)
        places = (root + module.replace(".", "/") for root in self.layout.roots)
        return naming_file(
            [p + end for p in places for end in (".py", "/__init__.py")], self.layout.generated
        )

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

    def shared(self, question: Hashable, answer: Callable[[], Value]) -> Value:
        """Like `once`, but the last commit's answer serves if the modules that it rests on are the same."""
        kept = self._blobs.answers.get(question)
        if kept and all(self._version(module) == version for module, version in kept.versions.items()):
            self._answers[question] = kept.value, kept.consulted
            return self.once(question, answer)
        value, consulted = self.once(question, answer), self._answers[question][1]
        versions = {module: self._version(module) for module in consulted if ":" not in module}
        self._blobs.answers[question] = Answer(value, consulted, versions)
        return value

    def forget(self) -> None:
        """Free the memory of what can be worked out again."""
        self._answers.clear()
        self._sources.clear()
        vars(self).pop("headers", None)

    def header(self, blob: str) -> Header | None:
        """What a header declares, or None if it was not read."""
        header: Header | None = self._blobs.get("header", blob)
        return header

    def state(self, key: Symbol) -> SymbolState:
        """What the commit says of a name."""
        match key.sort:
            case "python":
                return self.resolver.state(key)
            case "c":
                self.consulted |= (reached := self.headers.reached(key.scope)).sought | {GENERATED}
                beside = () if reached.headers else self.layout.headers
                places = {"".join(path.rpartition("/")[:2]) + key.scope for path in beside}
                state, file = self.headers.state(key), naming_file(sorted(places), self.layout.generated)
                return state._replace(doubt=Doubt("generated", file)) if file else state
            case "requirement":
                return self._requirement(key.name)
        state = self.declared.state(key)
        if key.sort == "variable" and state == ABSENT:
            return state._replace(doubt=self._variables.doubt(key.name))
        return state

    def listing(self) -> dict[Symbol, Listed]:
        """The names that the commit offers."""
        pages = (self._blobs.get("document", blob) or () for blob in self.layout.documents if self._modules)
        scripts = (self._blobs.get("example", blob) or () for blob in self.layout.examples if self._modules)
        documented, used = frozenset[str]().union(*pages), frozenset[str]().union(*scripts)
        listing = python_names(Resolver(self), self._modules, documented, used)
        self._answers.clear()  # or every release's lineages would be in memory at once
        for key, state in self.declared.states.items():
            listing[key] = Listed(
                None if key.name in _NOT_OURS or NOT_PUBLIC.search(state.file) else key.sort
            )
        listing |= {key: Listed() for key, variable in self._variables.found.items() if variable.is_alias}
        listing.update(self.headers.listing())
        for line in self.layout.requirements.items:
            listing[Symbol("requirement", "", (line.name,))] = Listed("requirement")
        return listing

    def wanted(self) -> Iterator[tuple[SourceKind, str, str]]:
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
        headers = ((path, self.header(blob)) for path, blob in self.layout.headers.items())
        found |= {Unread(path, "unparsed") for path, header in headers if header and header.unparsed}
        failed = ((path, blob) for way, path, blob in self.wanted() if self._blobs.get(way, blob) is None)
        found |= {Unread(path, self._blobs.cause(blob)) for path, blob in failed}
        found |= {Unread(path, "computed flags") for path in self.declared.computed.values()}
        return frozenset(Unread(shown(unread.file), unread.cause) for unread in found)

    @cached_property
    def declared(self) -> Declared:
        """Every flag and variable."""
        files = ((way, path, blob) for way, path, blob in self.wanted() if way != "header")
        failed = sorted(path for way, path, blob in files if self._blobs.get(way, blob) is None)
        declared = Declared(self, self._modules, {p: f.options for p, f in self._compiled.items()}, failed)
        for key, variable in self._variables.found.items():
            declared.states[key], declared.consulted[key] = variable.state, variable.files
        return declared

    @cached_property
    def headers(self) -> Headers:
        """What looks up C names in this commit."""
        return Headers(self.layout.headers, self.layout.other_headers, partial(self._blobs.get, "header"))

    def _version(self, module: str) -> object:
        return self.layout.modules.get(module) or module in self.layout.namespaces

    def _source(self, module: str) -> Source | None:
        if (file := self.layout.modules.get(module)) is None:
            return _EMPTY_PACKAGE if module in self.layout.namespaces else None
        return Source(file[0], None if file[0].endswith(".pyx") else self._blobs.get("python", file[1]))

    @cached_property
    def _modules(self) -> dict[str, tuple[str, Module]]:
        sources = ((name, self.source(name)) for name in self.layout.shipped)
        return {name: (source.path, source.module) for name, source in sources if source and source.module}

    @cached_property
    def _compiled(self) -> dict[str, CompiledFile]:
        files = ((path, self._blobs.get("compiled", blob)) for path, blob in self.layout.compiled.items())
        return {path: file for path, file in files if file}

    @cached_property
    def _variables(self) -> CVariables:
        return CVariables(self._compiled)

    def _requirement(self, name: str) -> SymbolState:
        if not (lines := self.layout.requirements.of(canonicalize_name(name))):
            return ABSENT if self.layout.requirements.complete else UNREAD
        specifiers = " or ".join(dict.fromkeys(line.versions for line in lines))
        return SymbolState("requirement", lines[0].file, default=specifiers, lines=lines)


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
