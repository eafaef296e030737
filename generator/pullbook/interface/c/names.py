"""What one commit's headers say of a name, counting the headers that they include."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from pullbook.interface.c.build_files import TEMPLATES, made_by
from pullbook.interface.c.headers import Header, Struct
from pullbook.model.symbols import ABSENT, UNKNOWN, UNREAD, Doubt, Listed, Parameter, Symbol, SymbolState

_INSTALLED, _SECOND_NAME = Listed("installed header"), Listed()


class Reached(NamedTuple):
    """What including a header brings."""

    headers: dict[str, Header | None]  # by their paths; None for one that was not read
    sought: set[str]  # the names of all the files that were looked for


class Headers:
    """A header is known by its file's name. One that is not known to be installed counts if no other is."""

    def __init__(
        self, installed: Mapping[str, str], others: Mapping[str, str], read: Callable[[str], Header | None]
    ) -> None:
        self._installed, self._blobs, self._read = installed, {**others, **installed}, read
        self._reached: dict[str, Reached] = {}

    def listing(self) -> Iterator[tuple[Symbol, Listed]]:
        """The installed headers, and their names. A struct that has a `typedef` is public under that."""
        for path, blob in self._installed.items():
            if header := self._read(blob):
                typed = {
                    tag for name, tag in header.aliases.items() if name in header.structs and name != tag
                }
                for key in symbols(path, header):
                    if not any(part.startswith("_") for part in key.path):
                        yield key, _SECOND_NAME if key.name in typed else _INSTALLED

    def reached(self, scope: str) -> Reached:
        """What including the header of some name brings."""
        if scope not in self._reached:
            paths, names = list(self._by_name.get(scope, ())), {scope}
            headers = {}
            for path in paths:
                header = headers[path] = self._read(self._blobs[path])
                for include in header.includes if header else ():
                    names.add(header_name(include))
                    paths += [other for other in self._included(include, path) if other not in paths]
            self._reached[scope] = Reached(
                headers, names | {name + end for name in names for end in TEMPLATES}
            )
        return self._reached[scope]

    def state(self, key: Symbol) -> SymbolState:
        """What a file that includes the header gets for a name or a field."""
        if not (headers := self.reached(key.scope).headers):
            return SymbolState("absent", under=key.scope) if key.path else ABSENT
        if not key.path:
            return SymbolState("header", next(iter(headers)))
        read = {path: header for path, header in headers.items() if header}
        state = self._field(key, read) if key.path[1:] else _declaration(key.name, read)
        if state.is_present:
            return state
        if len(read) < len(headers):
            return UNREAD
        unparsed = (path for path in self._by_name[key.scope] if read[path].unparsed and not key.path[1:])
        return (
            state._replace(doubt=Doubt("unparsed header", path)) if (path := next(unparsed, None)) else state
        )

    def struct(self, scope: str, name: str) -> tuple[str, Struct] | None:
        """The struct or union that a tag or a `typedef` stands for, with the path of its header."""
        headers = {path: header for path, header in self.reached(scope).headers.items() if header}
        names = [name]
        for each in names:
            for path, header in headers.items():
                if each in header.structs:
                    return path, header.structs[each]
                if (target := header.aliases.get(each)) and target not in names:
                    names.append(target)
        return None

    def _field(self, key: Symbol, headers: Mapping[str, Header]) -> SymbolState:
        owner = key.owner
        if not (around := self.state(owner)).is_present:
            return SymbolState("absent", doubt=around.doubt, under=around.under or owner.qualified)
        found = self.struct(key.scope, owner.path[0])
        for part in owner.path[1:]:
            found = found and self.struct(key.scope, found[1].fields.get(part, ""))
        if not found:
            return SymbolState("absent", doubt=Doubt("name remains", around.file, owner.name))
        path, struct = found
        # A macro may keep the old name of a field working.
        if key.name in struct.fields or any(key.name in header.names for header in headers.values()):
            return SymbolState("field", path)
        return ABSENT if struct.is_whole else SymbolState("absent", doubt=Doubt("unparsed header", path))

    def _included(self, include: str, path: str) -> list[str]:
        """A header that is not installed must lie beside the one that includes it, or in a folder above."""
        namesakes = self._by_name.get(header_name(include), ())
        near = (posixpath.normpath(f"{path}/{'../' * up}{include}") for up in range(1, path.count("/") + 2))
        beside = [place + end for place in near for end in ("", *TEMPLATES) if place + end in self._blobs]
        return beside[:1] or [other for other in namesakes if other in self._installed]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        installed = set(map(header_name, self._installed))
        for path in self._blobs:
            if path in self._installed or header_name(path) not in installed:
                found.setdefault(header_name(path), []).append(path)
        return found


def header_name(path: str) -> str:
    """The name of a header's file, or of the file that a template such as `lib.h.in` makes."""
    return made_by(path).rpartition("/")[2]


def symbols(path: str, header: Header) -> Iterator[Symbol]:
    """A header itself, all that it offers, and the fields of its structs."""
    scope = header_name(path)
    yield Symbol("c", scope, ())
    yield from (Symbol("c", scope, (name,)) for name in (*header.functions, *header.kinds))
    for name, struct in header.structs.items():
        if name == struct.name:
            yield from (Symbol("c", scope, (*name.split("."), field)) for field in struct.fields)


def _declaration(name: str, headers: Mapping[str, Header]) -> SymbolState:
    # A function outranks another header's macro of its name, which only renames it.
    for path, header in sorted(headers.items(), key=lambda item: name not in item[1].functions):
        if functions := header.functions.get(name):
            parameters = tuple(
                Parameter(p.name or f"#{number}", UNKNOWN if p.optional else None, "positional", p.type)
                for number, p in enumerate(functions[0].parameters, 1)
            )
            # A macro of the same name, or a second declaration, may take other arguments.
            is_plain = len({len(each.parameters) for each in functions}) == 1 and name not in header.names
            deprecated = "deprecated" if all(function.deprecated for function in functions) else None
            return SymbolState("function", path, parameters if is_plain else None, deprecated=deprecated)
        if name in header.names or name in header.kinds:
            return SymbolState(header.kinds.get(name, "macro"), path)
    mentions = (path for path, header in headers.items() if name in header.tags)
    return SymbolState("absent", doubt=next((Doubt("name remains", path, name) for path in mentions), None))
