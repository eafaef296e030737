"""A Python file's bytes to its names."""

import re
from contextlib import suppress
from importlib.util import decode_source
from typing import NamedTuple

from pullbook.interface.options.reader import joined
from pullbook.interface.python.definitions import ANY_NAME, settled
from pullbook.interface.python.facts import Definition, Module
from pullbook.interface.python.pieces import Piece, Pieces, top_level
from pullbook.model.symbols import Doubt

_MAKES_NAMES = re.compile(
    r"(?:globals|^locals|^vars)\(\)(?:\[.*\] *=[^=]|\.update|\.setdefault)|= *globals\(\)$|[(, ]globals\(\)\)"
    r"|setattr\(\s*(?:sys\.modules|_?(?:this|current)_?mod)|^ {0,4}exec\(|\]\.__dict__\.update",
    re.MULTILINE,
)
_MAKES_MODULES = re.compile(
    r"sys\.modules(?:\[.*\] *=[^=]|\.update|\.setdefault)|sys\.meta_path|__path__ *[=.]"
)
_REPLACES_ITSELF = re.compile(r"sys\.modules\[(?:__name__|.\w+.)\](?:\.__class__)? *=[^=]")


class _RunTime(NamedTuple):
    """What a module does when it runs, that hides its names from a reader."""

    replaces_itself: bool
    makes_names: bool
    makes_modules: bool


def read_module(data: bytes, pieces: Pieces) -> Module | None:
    """What a Python file defines, or None if it cannot be parsed."""
    # The parser gives the last two for source that is nested too deeply.
    with suppress(SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        source = decode_source(data)
        texts = top_level(source)
        each = (pieces.once(_run_time, text) for text in texts)
        return _module(pieces.of(texts), _RunTime(*map(any, zip(*each, strict=True))))
    return None


def _module(pieces: list[Piece], run_time: _RunTime) -> Module:
    found = [binding for piece in pieces for binding in piece.bindings]
    stars = tuple((star.value or "")[:-1] for name, star in found if name == ANY_NAME and star)
    names = settled(found)
    names.pop(ANY_NAME, None)
    _add_late_members(names)
    exports = [name for piece in pieces for name in piece.exports]
    doubt = None
    if "__getattr__" in names or run_time.replaces_itself:
        doubt = _add_served(names, pieces)
    if run_time.makes_names:
        doubt = Doubt("makes names")
    return Module(
        {name: found for name, found in names.items() if found.kind != "hint"},
        stars,
        frozenset(filter(None, exports)) if "__all__" in names else None,
        has_more_exports=None in exports or not exports,
        deprecated=next((piece.deprecated for piece in pieces if piece.deprecated), None),
        doubt=doubt,
        makes_modules=run_time.makes_modules,
        options=joined(piece.options for piece in pieces),
    )


def _run_time(source: str) -> _RunTime:
    return _RunTime(
        _has_line(source, _REPLACES_ITSELF, "sys.modules"),
        _has_line(
            source, _MAKES_NAMES, "globals()", "locals()", "vars()", "setattr(", "exec(", "__dict__.up"
        ),
        _has_line(source, _MAKES_MODULES, "sys.m", "__path__"),
    )


def _has_line(source: str, pattern: re.Pattern[str], *words: str) -> bool:
    """Whether a pattern is on a line with one of the words, which are far quicker to look for."""
    for word in words:
        end = 0
        while (found := source.find(word, end)) >= 0:
            end = source.find("\n", found) % (len(source) + 1)
            if pattern.search(source[max(source.rfind("\n", 0, found) + 1, found - 200) : found + 200]):
                return True
    return False


def _add_late_members(names: dict[str, Definition]) -> None:
    """Move each `Class.name = value` into its class."""
    for target in [name for name in names if "." in name]:
        member = names.pop(target)
        owner, _, name = target.partition(".")
        if (found := names.get(owner)) and found.members is not None:
            names[owner] = found._replace(members={name: member, **found.members})


def _add_served(names: dict[str, Definition], pieces: list[Piece]) -> Doubt | None:
    """Add the names that a lazy module serves, and say why there may be more."""
    served = {name: found for piece in pieces for name, found in piece.served.items()}
    tables = {name: module for piece in pieces for name, module in piece.tables.items()}
    is_spelt_out = ANY_NAME in served
    from_table = served.pop(ANY_NAME, Definition("served"))
    exported = {name: None for piece in pieces for name in piece.exports if name}
    for name, module in (exported | tables).items():
        served.setdefault(name, from_table._replace(value=f"{module}.{name}" if module else None))
    for name, found in served.items():
        if name not in names:
            names[name] = found
        elif names[name].kind == "hint":
            names[name] = found._replace(value=names[name].value, is_exported=True)
    is_open = any(piece.serves_any for piece in pieces) if is_spelt_out else not any(tables.values())
    return Doubt("module getattr") if is_open else None
