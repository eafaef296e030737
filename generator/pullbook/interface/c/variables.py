"""The environment variables that a project declares through its own macros, functions and tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pullbook.interface.c.settings import Call, CompiledFile, Mount, Routine, Table
from pullbook.interface.c.text import STRING
from pullbook.model.symbols import Doubt, Symbol, SymbolState

_READS = re.compile(r"get_?env", re.IGNORECASE)
_MAY_READ = re.compile(r"env|param", re.IGNORECASE)
_DEFAULT = re.compile(r"default|deft|dfl|defval", re.IGNORECASE)  # the name of a parameter
_NAME = re.compile(r"[A-Z][A-Z\d]*_[A-Z\d_]*[A-Z\d]")
_PREFIX = re.compile(r"[A-Z][A-Z\d_]*_")
_PART = re.compile(rf"{STRING}|#?\w+(?:->\w+)?|[^\s&]")
_UNKNOWN = "\0"  # in a text, for a part that could not be worked out
_DEEPEST = 4  # of constants made of constants
_MOST_STEPS = 200  # from one call


class Variable(NamedTuple):
    """A variable whose name was worked out."""

    state: SymbolState
    files: frozenset[str]  # all that its name and its default rest on
    is_alias: bool = False  # it is a row under the prefix of a table that takes in the row's own table


class CVariables:
    """Puts together what a commit's compiled files say. A name that is not known in full gives a doubt."""

    def __init__(self, files: Mapping[str, CompiledFile]) -> None:
        self.found: dict[Symbol, Variable] = {}
        self._endings: dict[str, str] = {}  # how a name that was not worked out ends, and its file
        self._constants: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self._routines: defaultdict[str, list[tuple[str, Routine]]] = defaultdict(list)
        self._mounts: defaultdict[str, list[tuple[str, Mount]]] = defaultdict(list)
        self._prefixes = {kind: (path, p) for path, file in files.items() for kind, p in file.prefixes}
        self._overridden = " ".join([*(name for file in files.values() for name in file.overridden), ""])
        for path, file in files.items():
            for name, value in file.constants:
                self._constants[name].append((path, value))
            for routine in file.routines:
                self._routines[routine.name].append((path, routine))
            for mount in file.mounts:
                self._mounts[mount.table].append((path, mount))
        for path, file in files.items():
            self._add_calls(path, file.calls)
            for table in file.tables:
                self._add_table(path, table)

    def doubt(self, name: str) -> Doubt | None:
        """Why a variable that was not found may yet be read."""
        ending = next((ending for ending in _endings_of(name) if ending in self._endings), None)
        return Doubt("computed name", self._endings[ending], f"*_{ending}") if ending else None

    def _add(self, name: str, variable: Variable) -> None:
        known = self.found.setdefault(key := Symbol("variable", "", (name,)), variable)
        if known is not variable:
            first = variable if known.is_alias and not variable.is_alias else known
            defaults = {known.state.default, variable.state.default}
            state = first.state._replace(default=defaults.pop() if len(defaults) == 1 else None)
            self.found[key] = first._replace(state=state, files=known.files | variable.files)

    def _add_calls(self, path: str, calls: Iterable[Call]) -> None:
        known, unknown = set[str](), list[str]()
        for call in calls:
            files = {path}
            if not (names := list(self._read_by(call, path, files))) and _MAY_READ.search(call.callee):
                unknown += [argument[1:-1].upper() for argument in call.arguments if argument[:1] == '"']
            for name in names:
                if _NAME.fullmatch(name):
                    given = self._default_in(call)
                    state = SymbolState("variable", path, default=self._default(given, path, files))
                    self._add(name, Variable(state, frozenset(files)))
                    known.update(_endings_of(name))
                elif ending := name.rpartition(_UNKNOWN)[2].strip("_"):
                    self._endings.setdefault(ending, path)
        # A call that cannot be followed may only fetch what another call has declared.
        self._endings = {ending: path for ending in unknown if ending not in known} | self._endings

    def _read_by(self, start: Call, path: str, files: set[str]) -> Iterator[str]:
        """Follow a call through the project's routines, to the names that it reads."""
        pending = [(start, frozenset[str]())]
        for call, passed in pending:
            if _READS.search(call.callee) and call.arguments:
                files |= passed
                yield self._text(call.arguments[0], path, files)
                continue
            for home, routine in self._routines.get(call.callee, ()):
                bound = dict(zip(routine.parameters, call.arguments, strict=False))
                if routine.builds:
                    files |= passed | {home}
                    built = routine.builds[-1 if set(routine.nobody) & set(call.arguments) else 0]
                    name = self._text(_substituted(built, bound), path, files)
                    yield name.upper() if routine.is_uppercased else name
                elif len(pending) < _MOST_STEPS:
                    for inner in routine.calls:
                        arguments = tuple(_substituted(argument, bound) for argument in inner.arguments)
                        pending.append((Call(inner.callee, arguments), passed | {home}))

    def _default_in(self, call: Call) -> str:
        for _, routine in self._routines.get(call.callee, ()):
            for parameter, argument in zip(routine.parameters, call.arguments, strict=False):
                if _DEFAULT.search(parameter):
                    return argument
        return ""

    def _add_table(self, path: str, table: Table) -> None:
        home, start = self._prefixes.get(table.row_type, (path, _UNKNOWN))
        files = {path, home}
        prefixes = self._prefixes_of(table.name, start, files, {table.name})
        for row in table.rows:
            default = None if f"{row.name} " in self._overridden else self._default(row.default, path, files)
            state = SymbolState("variable", path, default=default)
            state = SymbolState("variable", path, deprecated="deprecated") if row.is_deprecated else state
            for prefix, is_alias in prefixes.items():
                if _UNKNOWN in start + prefix:
                    self._endings.setdefault(row.name, path)
                else:
                    self._add(start + prefix + row.name, Variable(state, frozenset(files), is_alias))

    def _prefixes_of(self, table: str, start: str, files: set[str], seen: set[str]) -> dict[str, bool]:
        """A table's own prefixes, and with True, those of the tables that take it in."""
        own, every = set[str](), set[str]()
        for path, mount in self._mounts.get(table, ()):
            files.add(path)
            texts = ["" if each == "NULL" else self._text(each, path, files) for each in mount.beside]
            named = [text for text in texts if _PREFIX.fullmatch(text) and text != start]
            prefix = named[0] if named else "" if "" in texts else _UNKNOWN
            above = {}
            if mount.parent and mount.parent not in seen:
                seen.add(mount.parent)
                above = self._prefixes_of(mount.parent, start, files, seen)
            every.update([prefix, *above])
            # A table that is taken in without a prefix is part of the one that takes it in.
            own.update([prefix] if prefix or not mount.parent else (p for p in above if not above[p]))
        return {prefix: prefix not in own for prefix in sorted(every) or [_UNKNOWN]}

    def _value(self, name: str, path: str, files: set[str]) -> str | None:
        """What a constant stands for, if the file itself or else the whole project agrees on it."""
        every = self._constants.get(name, [])
        found = [pair for pair in every if pair[0] == path] or every
        if len({value for _, value in found}) != 1:
            return None
        files.add(found[0][0])
        return found[0][1]

    def _text(self, expression: str, path: str, files: set[str], depth: int = 0) -> str:
        """The string that an expression makes of literals and constants."""
        text = ""
        for part in _PART.findall(expression):
            if part[0] == '"':
                text += part[1:-1]
            elif depth < _DEEPEST and (value := self._value(part, path, files)):
                text += self._text(value, path, files, depth + 1)
            else:
                text += _UNKNOWN
        return text

    def _default(self, expression: str, path: str, files: set[str]) -> str | None:
        if not expression or expression[0] == "&":  # where the value is put
            return None
        if _UNKNOWN not in (text := self._text(expression, path, files)):
            return f'"{text}"'
        return (
            {"true": "1", "false": "0"}.get(expression) or self._value(expression, path, files) or expression
        )


def _endings_of(name: str) -> Iterator[str]:
    return (name[at + 1 :] for at, letter in enumerate(name) if letter == "_")


def _substituted(expression: str, bound: Mapping[str, str]) -> str:
    def replace(match: re.Match[str]) -> str:
        argument = bound.get(match[2] or "")
        return match[0] if argument is None else f'"{argument}"' if match[1] else argument

    return re.sub(rf"{STRING}|(#?)(?<![\w>])(\w+)", replace, expression)[:1000]
