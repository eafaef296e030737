"""One file of the user's code. Only the latest are held in memory, so the code can be of any size."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import decode_source
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from pullbook.check.code.notebooks import notebook_code
from pullbook.check.code.syntax import Point, Syntax, end_of, start_of
from pullbook.interface.python.syntax import Function
from pullbook.model.interface import Location

TOO_MUCH = "it is nested too deeply, or memory ran out"
_TEST = re.compile(r"(?:^|/)(?:(?:\w+_|unit)?tests?/|(?:test_[^/]*|[^/]*_test|conftest)\.py$)")


@dataclass(eq=False)
class CodeFile:
    """A Python file, a notebook, a script, or code in another language."""

    path: Path
    name: str  # relative to the code's folder, and one clean line
    is_python: bool
    failure: str | None = None  # why it could not be read
    cells: list[tuple[int, int]] = field(default_factory=list)  # a notebook's cell and line, for each line
    edited: bytes | None = None  # what is read in place of the file's own bytes

    def read(self) -> bytes:
        """The file's bytes. It may raise OSError."""
        return self.path.read_bytes() if self.edited is None else self.edited

    @property
    def text(self) -> str:
        """The file's text, which is good enough to look for names in. A notebook's is that of its code."""
        return _text_of(self)

    @property
    def words(self) -> set[str]:
        """Every word of the text."""
        return set(_words_of(self))

    @property
    def syntax(self) -> Syntax:
        """The file's syntax, which is empty if it does not parse."""
        return _syntax_of(self)

    @property
    def lines(self) -> list[bytes]:
        """The lines in which points are counted."""
        return self.syntax.lines if self.is_python else self.text.encode().split(b"\n")

    @property
    def is_test(self) -> bool:
        """Whether it belongs to the code's tests."""
        return bool(_TEST.search(self.name))

    @property
    def module_name(self) -> str:
        """The last word of the name by which it is imported."""
        return self.path.parent.name if self.path.stem == "__init__" else self.path.stem

    def location(self, start: Point, end: Point) -> Location:
        """A range of the text, as an editor counts it."""
        lines = self.lines
        column, end_column = (
            len(lines[line - 1][:at].decode(errors="ignore")) + 1 for line, at in (start, end)
        )
        if not self.cells:
            return Location(self.name, None, start[0], column, end[0], end_column)
        (cell, line), (_, end_line) = self.cells[start[0] - 1], self.cells[end[0] - 1]
        return Location(self.name, cell, line, column, end_line, end_column)

    def line_at(self, location: Location) -> str:
        """The line on which one of its locations starts."""
        lines = self.lines  # which finds a notebook's cells
        number = self.cells.index((location.cell, location.line)) if location.cell else location.line - 1
        return b"".join(lines[number : number + 1]).decode(errors="replace").rstrip()


class Spot(NamedTuple):
    """A node of the user's code."""

    file: CodeFile
    syntax: Syntax
    node: ast.AST

    @classmethod
    def top_of(cls, file: CodeFile) -> "Spot":
        """A file's whole module."""
        return cls(file, syntax := file.syntax, syntax.module)

    def at(self, node: ast.AST) -> "Spot":
        """Another node of the same file."""
        return Spot(self.file, self.syntax, node)

    @property
    def identity(self) -> tuple[CodeFile, Point, Point]:
        """What is the same for a node, even if its file is parsed again."""
        return self.file, start_of(self.node), end_of(self.node)

    @property
    def location(self) -> Location:
        """The node's range. It starts on the line that a traceback gives, so at an attribute's last word."""
        start, end = start_of(self.node), end_of(self.node)
        named = self.node.func if isinstance(self.node, ast.Call) else self.node
        if isinstance(named, ast.Attribute):
            line, column = end_of(named)
            start = line, column - len(named.attr.encode())
        elif isinstance(self.node, Function | ast.ClassDef):
            end = start[0], len(self.syntax.lines[start[0] - 1])
        return self.file.location(start, end)


@lru_cache(maxsize=1024)
def _text_of(file: CodeFile) -> str:
    try:
        text = TextIOWrapper(BytesIO(file.read()), "utf-8-sig", "replace").read()
    except OSError as error:
        file.failure = error.strerror or str(error)
        return ""
    if "\0" in text:
        file.failure = "it is not UTF-8 text"
        return ""
    if file.path.suffix == ".ipynb":
        with suppress(ValueError, RecursionError):  # which matters only if it is then parsed
            text, file.cells = notebook_code(text)
    return text


@lru_cache(maxsize=1024)
def _words_of(file: CodeFile) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", file.text))


@lru_cache(maxsize=256)
def _syntax_of(file: CodeFile) -> Syntax:
    try:
        if file.path.suffix != ".ipynb":
            return Syntax(decode_source(file.read()))
        if (text := file.text) == "" or file.cells:
            return Syntax(text)
        file.failure = "it is not a notebook"
    except (OSError, SyntaxError, ValueError, LookupError):
        file.failure = "it does not parse as Python"
    except (RecursionError, MemoryError):
        file.failure = TOO_MUCH
    return Syntax("")
