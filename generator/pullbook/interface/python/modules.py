"""A Python file's bytes to its names.

Versions of a file share most of their text. So a file is cut into sections, before each class, function and
member, and each section is parsed once. A cut that falls inside a string leaves a section that does not
parse, and the enclosing text is then parsed whole.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from typing import NamedTuple

from pullbook.interface.options.reader import joined, python_options
from pullbook.interface.python.definitions import ANY_NAME, Binding, bindings, settled, with_members
from pullbook.interface.python.deprecations import warning_in
from pullbook.interface.python.facts import Definition, Module, Options
from pullbook.interface.python.lazy import Getter, getter_of, hands_module_on, table_in
from pullbook.interface.python.syntax import (
    Function,
    blocks,
    dotted,
    in_our_syntax,
    parse,
    strings_in,
    text_of,
)
from pullbook.model.symbols import Doubt

_SECTION_START = re.compile(r"\n\n(?=(?:#.*\n)*+(?:def |class |async def |@))")
_MEMBER_START = re.compile(r"\n\n(?=(?:    #.*\n)*+    (?:def |async def |@|\w+: ))")
_CLASS = re.compile(r"(?:#.*\n)*+(?:@.*\n)*+class ")
_MAKES_NAMES = re.compile(
    r"(?:globals|^locals|^vars)\(\)(?:\[.{0,200}\] *=[^=]|\.update|\.setdefault)|= *globals\(\)$"
    r"|[(,= ]globals\(\)(?:\)|,(?!\s*locals))|setattr\(\s*(?:sys\.modules|_?(?:this|current)_?mod)"
    r"|^ {0,4}exec\(|\]\.__dict__\.update",
    re.MULTILINE,
)
# One of these is in any match of that pattern, and they are far quicker to look for.
_NAME_MAKERS = ("globals()", "locals()", "vars()", "setattr(", "exec(", "__dict__.update")
_MAKES_MODULES = re.compile(
    r"sys\.modules(?:\[.{0,200}\] *=[^=]|\.update|\.setdefault)|sys\.meta_path|__path__ *[=.]"
)
_REPLACES_ITSELF = re.compile(r"sys\.modules\[(?:__name__|.\w+.)\](?:\.__class__)? *=[^=]")


class _Section(NamedTuple):
    """What some statements at the top of a module say."""

    bindings: list[Binding]
    members: list[Binding]  # of a class that an earlier section began
    options: Options
    exports: list[str | None]  # None stands for any that are not literal
    tables: dict[str, str | None]  # the strings in collections, each with the module that it is paired with
    getter: Getter | None
    deprecated: str | None
    is_class: bool  # and nothing more, so that the next section may continue it
    hands_itself_on: bool
    replaces_itself: bool
    makes_names: bool
    makes_modules: bool
    imports: list[tuple[str, bool]]  # each target, and whether it is in a function


class ModuleReader:
    """Reads Python files, and remembers what each section said."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int, bool], _Section] = {}

    def read(self, data: bytes) -> Module | None:
        """What a Python file defines, or None if it cannot be parsed."""
        # The parser gives the last two for source that is nested too deeply.
        with suppress(SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
            source = decode_source(data)
            with suppress(SyntaxError):
                return _module(
                    [each for text in _SECTION_START.split(source) for each in self._sections(text)]
                )
            with suppress(SyntaxError):
                return _module([_section(source)])
            return _module([_section(in_our_syntax(source))])
        return None

    def _sections(self, text: str) -> list[_Section]:
        """Read what lies between two cuts at the top level. A class is cut again, before its members."""
        head, *others = _cut_before_members(text) if _CLASS.match(text) else [text]
        if others:
            with suppress(SyntaxError):
                first = self._once(f"{head}\n    pass")
                rest = [self._once(f"class _:\n{other}", continues_class=True) for other in others]
                if all(section.is_class for section in (first, *rest[:-1])):
                    members = [member for section in rest for member in section.members]
                    whole = [(name, found and with_members(found, members)) for name, found in first.bindings]
                    return [first._replace(bindings=whole), *rest]
        return [self._once(text)]

    def _once(self, text: str, continues_class: bool = False) -> _Section:
        key = len(text), hash(text), continues_class  # the texts are too many to keep
        if key not in self._known:
            self._known[key] = _section(text, continues_class)
        return self._known[key]


def _cut_before_members(source: str) -> list[str]:
    texts: list[str] = []
    is_in_docstring = False
    for text in _MEMBER_START.split(source):
        texts.append(f"{texts.pop()}\n\n{text}" if is_in_docstring else text)
        is_in_docstring ^= text.count('"""') % 2 == 1
    return texts


def _section(source: str, continues_class: bool = False) -> _Section:
    body = parse(source)
    inner = body[0].body if body and isinstance(body[0], ast.ClassDef) else []
    exports: list[str | None] = []
    tables: dict[str, str | None] = {}
    getter = None
    for statement in _at_top_level(body):
        if isinstance(statement, ast.FunctionDef) and statement.name == "__getattr__":
            getter = getter_of(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else None
            target = target or getattr(statement, "target", statement.value)
            if dotted(target).partition(".")[0] == "__all__":
                exports += _exports(statement.value)
            elif not isinstance(statement.value, ast.Constant):
                tables |= table_in(statement.value)
    return _Section(
        list(bindings(body[1:] if continues_class else body)),
        list(bindings(inner, in_class=True)) if continues_class else [],
        python_options(source, body),
        exports,
        tables,
        getter,
        warning_in(body),
        is_class=len(body) == 1 and bool(inner) and inner[0].col_offset == len("    "),
        hands_itself_on=any(map(hands_module_on, _at_top_level(body))),
        replaces_itself=bool(_REPLACES_ITSELF.search(source)),
        makes_names=any(word in source for word in _NAME_MAKERS) and bool(_MAKES_NAMES.search(source)),
        makes_modules=bool(_MAKES_MODULES.search(source)),
        imports=list(_imports(body)) if "import" in source else [],
    )


def _imports(body: list[ast.stmt], is_late: bool = False) -> Iterator[tuple[str, bool]]:
    for statement in body:
        match statement:
            case ast.Import(names):
                yield from ((alias.name, is_late) for alias in names)
            case ast.ImportFrom(module, names, level):
                start = "." * level + (f"{module}." if module else "")
                yield from ((start + alias.name, is_late) for alias in names)
            case ast.If(test, _, otherwise) if dotted(test).endswith("TYPE_CHECKING"):
                yield from _imports(otherwise, is_late)
            case _:
                for block in blocks(statement):
                    yield from _imports(block, is_late or isinstance(statement, Function))


def _at_top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if not isinstance(statement, Function | ast.ClassDef):
            for block in blocks(statement):
                yield from _at_top_level(block)


def _exports(value: ast.expr) -> list[str | None]:
    is_literal = isinstance(value, ast.List | ast.Tuple) and all(map(text_of, value.elts))
    return [*strings_in(value)] if is_literal else [*strings_in(value), None]


def _module(sections: list[_Section]) -> Module:
    found = [binding for section in sections for binding in section.bindings]
    makes_names = any(section.makes_names for section in sections)
    # An `import *` for type checkers says which names the module makes, as `torch` does from its stubs.
    starred = (star for name, star in found if name == ANY_NAME and star)
    stars = tuple((star.value or "")[:-1] for star in starred if makes_names or star.kind != "hint")
    names = settled(found)
    names.pop(ANY_NAME, None)
    _add_late_members(names)
    exports = [name for section in sections for name in section.exports]
    imports = dict.fromkeys(each for section in sections for each in section.imports)
    doubt = None
    has_table = any(any(section.tables.values()) for section in sections)
    is_served = any(each.replaces_itself or (each.hands_itself_on and has_table) for each in sections)
    if "__getattr__" in names or is_served:
        doubt = _add_served(names, sections)
    if makes_names:
        doubt = Doubt("makes names")
    return Module(
        {name: found for name, found in names.items() if found.kind != "hint"},
        stars,
        frozenset(filter(None, exports)) if "__all__" in names else None,
        has_more_exports=None in exports or not exports,
        deprecated=next((section.deprecated for section in sections if section.deprecated), None),
        doubt=doubt,
        makes_modules=any(section.makes_modules for section in sections),
        options=joined(section.options for section in sections),
        imports=tuple(target for target, is_late in imports if not is_late),
        late_imports=tuple(target for target, is_late in imports if is_late),
    )


def _add_late_members(names: dict[str, Definition]) -> None:
    """Move each `Class.name = value` into its class."""
    for target in [name for name in names if "." in name]:
        member = names.pop(target)
        owner, _, name = target.partition(".")
        if (found := names.get(owner)) and found.members is not None:
            names[owner] = found._replace(members={name: member, **found.members})


def _add_served(names: dict[str, Definition], sections: list[_Section]) -> Doubt | None:
    """Add the names that a lazy module serves, and say why there may be more."""
    tables = {name: module for section in sections for name, module in section.tables.items()}
    getters = [section.getter for section in sections if section.getter]
    getter = getters[-1] if getters else Getter({}, None, serves_any=not any(tables.values()))
    exported = {name: None for section in sections for name in section.exports if name}
    served = {
        name: Definition("served", f"{module}.{name}" if module else None, deprecated=getter.deprecated)
        for name, module in (exported | tables).items()
    }
    for constant, found in getter.constants:
        if text := re.fullmatch(r"'(\w+)'", names.get(constant, found).value or ""):
            served[text[1]] = found
    for name, found in (served | getter.names).items():
        if name not in names:
            names[name] = found
        elif names[name].kind == "hint":
            names[name] = found._replace(value=names[name].value, is_exported=True)
    return Doubt("module getattr") if getter.serves_any else None
