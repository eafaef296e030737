"""What one compiled file says that may help to name an environment variable, or to give its default."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.interface.c.text import STRING, Brackets, blanked
from pullbook.interface.options.reader import compiled_options
from pullbook.interface.python.facts import Options

_TOPIC = "env|param|config|option|tunable"
_IS_TOPIC = re.compile(_TOPIC, re.IGNORECASE)
_WORTH_READING = re.compile(rf"(?:{_TOPIC})\w{{0,60}}(?:\)?\s*\(|_table\b| \w+\[\])")  # in small letters
_CALL = re.compile(r"\b(\w++)\)?\s*\(")  # a macro may wrap the name: `int VERSIONED(define)(...)`
# `#define NAME "text"`, `#define NAME 4`, `char name[] = "text"`, and `object = { .name = "text"`
_CONSTANTS = (
    re.compile(
        rf"#[ \t]*define[ \t]+(\w+)[ \t]+((?:\w+[ \t]+)?{STRING}|\(?-?\d+\)?)[ \t]*(?:/[/*].*)?$", re.M
    ),
    re.compile(rf"char[ *]+(\w+)(?:\[\w*\])? *= *({STRING});"),
)
_NAMED_OBJECT = re.compile(r"struct \w+ (\w+) *= *\{[^{}]{0,300}?\.name\s*=\s*([^,{}]{1,100}),")
_MACRO_BODY = re.compile(r"(?:\\\n|.)*")
_FUNCTION_BODY = re.compile(r"\s*\{")
_FORMAT = re.compile(r'"([A-Z][A-Z\d_]*_%s(?:_%s)?)"((?:\s*,\s*[\w>-]+)+)\s*\)')  # "LIB_%s", name)
_TABLE = re.compile(r"\b(\w++) +(\w++)\[\] *= *\{")
_PREFIX = re.compile(r'#[ \t]*define[ \t]+\w*PREFIX[ \t]+"([A-Z][A-Z\d]*_)"')
_OVERRIDES = re.compile(r'[";]([A-Z][A-Z\d_]*)=')  # "SIZE=8;DEPTH=2"


class Call(NamedTuple):
    """A call of a function or a macro that is named as if it had to do with settings."""

    callee: str
    arguments: tuple[str, ...]


class Routine(NamedTuple):
    """Such a function or macro."""

    name: str
    parameters: tuple[str, ...]
    calls: tuple[Call, ...]  # those that it hands a parameter on to
    builds: tuple[str, ...]  # expressions for the name of the variable, with the fullest first
    nobody: tuple[
        str, ...
    ]  # the arguments that call for the last of those: `NULL`, and any that it tests for
    is_uppercased: bool


class Setting(NamedTuple):
    """One setting in a table."""

    name: str
    default: str
    is_deprecated: bool


class Table(NamedTuple):
    """An array of settings."""

    name: str
    row_type: str
    rows: tuple[Setting, ...]


class Mount(NamedTuple):
    """A place that names a table, and may give it a prefix."""

    table: str
    beside: tuple[str, ...]  # the expressions among which that prefix is
    parent: str | None  # the table of which this is a row


class CompiledFile(NamedTuple):
    """All that is kept of a file that is read for variables."""

    options: Options  # with the variables whose names it writes out
    constants: tuple[tuple[str, str], ...]
    calls: tuple[Call, ...] = ()
    routines: tuple[Routine, ...] = ()
    tables: tuple[Table, ...] = ()
    mounts: tuple[Mount, ...] = ()
    prefixes: tuple[tuple[str, str], ...] = ()  # a type of row that it declares, and the prefix beside that
    overridden: tuple[str, ...] = ()  # the rows to which it gives another default


def parse_compiled(source: bytes) -> CompiledFile:
    """Read a file in C, or in a language like it."""
    text = source.decode("utf-8-sig", errors="replace").replace("\r", "")
    constants = [constant for pattern in _CONSTANTS for constant in pattern.findall(text)]
    constants += [(f"{name}->name", value.strip()) for name, value in _NAMED_OBJECT.findall(text)]
    file = CompiledFile(compiled_options(source), tuple(constants))
    if not (_WORTH_READING.search(text.lower()) or _PREFIX.search(text)):
        return file
    code = Brackets(text := blanked(text))
    arrays = _TABLE.finditer(text) if "[]" in text else ()
    tables = {match.end() - 1: match for match in arrays if _IS_TOPIC.search(match[1])}
    calls, routines = _calls_and_routines(code)
    return file._replace(
        calls=tuple(dict.fromkeys(calls)),
        routines=tuple(routines),
        tables=tuple(Table(match[2], match[1], tuple(_rows(code, at))) for at, match in tables.items()),
        mounts=tuple(dict.fromkeys(_mounts(code, {at: match[2] for at, match in tables.items()}))),
        prefixes=tuple(
            (kind, p) for p in _PREFIX.findall(text)[:1] for kind in re.findall(r"\} (\w+);", text)
        ),
        overridden=tuple(_OVERRIDES.findall(text)),
    )


def _calls_and_routines(code: Brackets) -> tuple[list[Call], list[Routine]]:
    """A call that takes a parameter of the routine around it belongs to that routine."""
    text, calls, has_getenv = code.text, [], "getenv" in code.text
    found: list[tuple[Routine, list[Call]]] = []
    end, words = 0, set[str]()
    for match in _CALL.finditer(text):
        if not _IS_TOPIC.search(match[1]) or not (group := code.at.get(match.end() - 1)):
            continue
        items, after = code.items(group), group.marks[-1] + 1
        is_macro = text[max(0, match.start() - 20) : match.start()].rstrip().endswith("define")
        if match.start() >= end and (
            opening := (_MACRO_BODY if is_macro else _FUNCTION_BODY).match(text, after)
        ):
            end = opening.end() if is_macro else code.at[opening.end() - 1].marks[-1]
            parameters = tuple(re.split(r"[ *&]", item.partition(" =")[0])[-1] for item in items)
            builds = _builds(body := text[after:end], parameters, is_macro, has_getenv)
            nobody = ("NULL", *re.findall(r"[!=]= (&\w+)", body))
            found.append((Routine(match[1], parameters, (), builds, nobody, "toupper" in body), []))
            words = set(parameters)
        elif match.start() < end and words & set(re.findall(r"\w+", re.sub(STRING, "", " ".join(items)))):
            found[-1][1].append(Call(match[1], items))
        if any(re.match(r'"|[A-Z]\w+$', item) for item in items) and not is_macro:
            calls.append(Call(match[1], items))
    return calls, [routine._replace(calls=tuple(own)) for routine, own in found if own or routine.builds]


def _builds(body: str, parameters: tuple[str, ...], is_macro: bool, has_getenv: bool) -> tuple[str, ...]:
    if is_macro:  # one that takes a default, and makes a string of a parameter
        quoted = re.findall(r"(?<!#)#\w+", body) if "default" in parameters else ()
        return tuple(quoted[:1])
    builds = []
    for template, arguments in _FORMAT.findall(body) if has_getenv else ():
        holes = [f'" {argument.strip()} "' for argument in arguments.split(",")[1:]]
        if len(holes) == template.count("%s"):
            builds.append(f'"{template % tuple(holes)}"')
    return tuple(sorted(builds, key=len, reverse=True))


def _rows(code: Brackets, table: int) -> Iterator[Setting]:
    for mark in code.at[table].marks[:-1]:
        row = code.at.get(code.text.find("{", mark + 1))
        items = code.items(row) if row and row.parent is code.at[table] else ()
        if len(items) > 1 and (name := re.fullmatch(r'"([A-Z](?:[A-Z\d_]*[A-Z\d])?)"', items[0])):
            yield Setting(name[1], items[1], any("_DEPRECATED" in item for item in items[2:]))


def _mounts(code: Brackets, tables: dict[int, str]) -> Iterator[Mount]:
    for match in re.finditer(r"\b([a-z]\w++)\s*[,)}]", code.text) if tables or "_table" in code.text else ():
        if match[1] in tables.values() or (match[1].endswith("_table") and _IS_TOPIC.search(match[1])):
            group = code.around(match.start())
            while group and group.parent and len(group.marks) == 2:  # `TYPE_TABLE(name)`
                group = group.parent
            if group:
                parent = tables.get(group.parent.marks[0]) if group.parent else None
                items = [re.sub(r"^\.\w+ ?= ?", "", item) for item in code.items(group)]
                yield Mount(match[1], tuple(items[:1] if parent else items), parent)
