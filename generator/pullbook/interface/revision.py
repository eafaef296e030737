"""One commit of a project, as a check of the user's code needs it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source

from pullbook.interface.blobs import Blobs
from pullbook.interface.c.names import Headers
from pullbook.interface.layout import Tree, parents
from pullbook.interface.options.parsed import ParsedOptions
from pullbook.interface.packaging.files import PACKAGING_FILES
from pullbook.interface.python.facts import Module
from pullbook.interface.python.fields import style_of
from pullbook.interface.python.resolver import Resolved
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Listed, Symbol, SymbolState

# `kiln = "kiln.cli:main"`, as each kind of packaging file spells it
_ENTRY_POINT = re.compile(rb"""([\w-]+)["']? *= *["']?[A-Za-z_][\w.]*:[A-Za-z_]""")


class Revision:
    """What a commit ships, and what it says of any name."""

    def __init__(
        self,
        commit: str,
        snapshot: Snapshot,
        tree: Tree,
        blobs: Blobs,
        listing: Callable[[], Mapping[Symbol, Listed]],
    ) -> None:
        self.commit, self.layout = commit, snapshot.layout
        self._snapshot, self._tree, self._blobs, self._listing = snapshot, tree, blobs, listing
        self._states: dict[Symbol, SymbolState] = {}

    def state(self, key: Symbol) -> SymbolState:
        """What the commit says of a name."""
        if key not in self._states:
            self._states[key] = self._snapshot.state(key)
        return self._states[key]

    @cached_property
    def listing(self) -> Mapping[Symbol, Listed]:
        """The names that it offers."""
        return self._listing()

    @property
    def options(self) -> ParsedOptions:
        """What its parsers store."""
        return self._snapshot.declared.options

    @property
    def headers(self) -> Headers:
        """Its C headers."""
        return self._snapshot.headers

    def home(self, key: Symbol) -> Symbol | None:
        """Where a Python name is defined, which all the names of one thing have in common."""
        found = self._snapshot.resolver.locate(key.qualified)
        return Symbol("python", found.module, found.path) if isinstance(found, Resolved) else None

    def nearest(self, key: Symbol, others: Iterable[Symbol]) -> Symbol | None:
        """Of some names of one thing, that which is spelt like `key`, or else like the definition."""
        home = self.home(key)
        same = (other for other in others if home and self.home(other) == home)
        return max(same, key=lambda it: (it.path == key.path, home and it.path == home.path), default=None)

    def is_key(self, key: Symbol) -> bool:
        """Whether a name is a key of a `TypedDict`, and so is no attribute of anything."""
        owner = self._snapshot.resolver.locate(key.owner.qualified) if len(key.path) > 1 else None
        return isinstance(owner, Resolved) and style_of(self._snapshot.resolver, owner) == "dictionary"

    def lineage(self, key: Symbol) -> list[Symbol]:
        """The homes of a class and its bases in the project, in the order in which Python searches them."""
        resolver = self._snapshot.resolver
        found = resolver.locate(key.qualified)
        classes = resolver.lineage(found) if isinstance(found, Resolved) and found.path else []
        return [Symbol("python", each.module, each.path) for each in classes if not each.outside]

    @cached_property
    def packages(self) -> tuple[str, ...]:
        """The outermost packages and modules that it ships, looking through any shared namespace."""
        names = set(self.layout.shipped)
        return tuple(sorted(name for name in names if names.isdisjoint(parents(name))))

    @cached_property
    def other_packages(self) -> set[str]:
        """The top-level packages that it has beside those that are compared."""
        regular = (name for name, (path, _) in self.layout.modules.items() if "/__init__." in path)
        return {name for name in regular if "." not in name} - self.top_names

    @cached_property
    def top_names(self) -> set[str]:
        """The first words of the imports of its packages."""
        return {package.partition(".")[0] for package in self.packages}

    @cached_property
    def programs(self) -> set[str]:
        """What starts the project: the commands that it installs, and the scripts in its top folder."""
        texts = (self._blobs.read(self._tree[path]) or b"" for path in PACKAGING_FILES if path in self._tree)
        scripts = {path for path in self._tree if "/" not in path and path.endswith((".py", ".sh"))}
        commands = {name.decode() for text in texts for name in _ENTRY_POINT.findall(text)}
        return (scripts - set(PACKAGING_FILES)) | (commands - {"build-backend"})

    def may_define(self, word: str) -> bool:
        """Whether any module or class of its interface may have a name. It quickly rules most words out."""
        return self._words is None or word in self._words

    def python_files(self) -> Iterator[tuple[str, str | None]]:
        """Each module's path from where imports start, with its text, or None if that cannot be read."""
        shipped = set(self.layout.shipped)
        for module in self.layout.modules:
            if module.partition(".")[0] in self.top_names:
                text = self.text_of(module)
                lazy = self._lazy_imports(module) if module in shipped else ()
                yield self.place_of(module), text and text + "".join(lazy)

    def place_of(self, module: str) -> str:
        """A module's path from where imports start."""
        is_package = "/__init__." in self.layout.modules[module][0]
        return module.replace(".", "/") + ("/__init__.py" if is_package else ".py")

    def facts_of(self, module: str) -> Module | None:
        """What a module binds and imports, if it was read."""
        return self._snapshot.facts_of(module)

    def text_of(self, module: str) -> str | None:
        """A module's source, if it is Python that can be read."""
        path, blob = self.layout.modules.get(module, ("", ""))
        return source_text(self._blobs.read(blob)) if path.endswith((".py", ".pyi")) else None

    def with_modules(self, files: Mapping[str, tuple[str, str]]) -> "Revision":
        """The commit as it would be if it also shipped some modules, each with a path and a text."""
        made = {module: (path, self._blobs.add(text.encode())) for module, (path, text) in files.items()}
        modules = self.layout.modules | made
        layout = self.layout._replace(
            modules=modules,
            shipped=tuple(dict.fromkeys((*self.layout.shipped, *made))),
            namespaces=frozenset(parent for name in modules for parent in parents(name)) - modules.keys(),
        )
        tree = {**self._tree, **dict(made.values())}
        return Revision(self.commit, Snapshot(layout, self._blobs), tree, self._blobs, self._listing)

    def has_file(self, path: str) -> bool:
        """Whether it has a file, of any sort."""
        return path in self._tree

    def text_at(self, path: str) -> str | None:
        """Any file's text, if it can be read."""
        return source_text(self._blobs.read(self._tree[path])) if path in self._tree else None

    @cached_property
    def _words(self) -> set[str] | None:
        """None if a module was not read, and so may have any name."""
        words: set[str] = set()
        for name in self.layout.shipped:
            if not (source := self._snapshot.source(name)) or not source.module:
                return None
            tables = [source.module.names]
            for table in tables:
                tables += [definition.members for definition in table.values() if definition.members]
            words.update(name.split("."), *tables)
        return words

    def _lazy_imports(self, module: str) -> Iterator[str]:
        """The imports that a module's `__getattr__` makes on demand, which a type checker cannot see."""
        source = self._snapshot.source(module)
        for name, definition in source.module.names.items() if source and source.module else ():
            home = self.home(Symbol("python", module, (name,))) if definition.kind == "served" else None
            if home and len(home.path) == 1 and home.scope != module and name.isidentifier():
                yield f"\nfrom {home.scope} import {home.name} as {name}"


def source_text(data: bytes | None) -> str | None:
    """A Python file's text, or None if it has none."""
    with suppress(SyntaxError, ValueError, LookupError):
        return None if data is None else decode_source(data)
    return None
