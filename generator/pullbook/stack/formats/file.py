"""What every parser of pins takes and gives."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pullbook.problems import Problem
from pullbook.stack.dependency import DEFAULT_INDEXES, Dependency
from pullbook.stack.formats.indexes import IndexOption
from pullbook.stack.markers import Machines
from pullbook.text.encoding import decode

LARGEST_FILE = 50_000_000
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)


class UnreadPinsError(Exception):
    """A file of pins has no text that can be trusted."""

    def __init__(self, place: str, message: str) -> None:
        self.problem = Problem(place, message)


@dataclass(frozen=True)
class PinsFile:
    """A file of pins. Its text is empty until it is `loaded`."""

    name: str  # as messages show it
    path: Path
    machines: Machines
    tried: set[Path]  # every file that was asked for; all the files of one reading share it
    pythons: list[Dependency]  # every version of Python that was given, shared in the same way
    text: str = ""
    first_line: int = 1  # a here-document starts further down
    indexes: tuple[str, ...] = DEFAULT_INDEXES  # of a package that names none
    index_names: Mapping[str, str] = field(default_factory=dict)  # the address that each stands for
    index_options: list[IndexOption] = field(default_factory=list)  # shared with the files that it includes

    def loaded(self) -> "PinsFile":
        """Read its text, or raise `UnreadPinsError`."""
        self.tried.add(Path(os.path.realpath(self.path)))
        try:
            with self.path.open("rb") as stream:
                data = stream.read(LARGEST_FILE + 1)
        except OSError as error:
            message = f"this file of pins cannot be read: {error.strerror}. Correct its path."
            raise UnreadPinsError(self.name, message) from error
        if len(data) > LARGEST_FILE:
            message = f"this file of pins is over {LARGEST_FILE:,} bytes. Follow the output of `pip freeze`."
            raise UnreadPinsError(self.name, message)
        file = replace(self, text=decode(data).replace("\r\n", "\n").replace("\r", "\n"), first_line=1)
        if conflict := _CONFLICT.search(file.text):
            line = file.line_at(conflict.start())
            raise UnreadPinsError(self.name, f"this has a conflict marker at line {line}. Finish the merge.")
        return file

    def beside(self, path: str | Path) -> "PinsFile":
        """Load a file that this one names, by a path from its folder."""
        name = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), Path(path).as_posix()))
        return replace(self, name=name, path=self.path.parent / path).loaded()

    def with_python(self, version: str) -> "PinsFile":
        """Decide its markers for a version of Python."""
        if found := re.match(r"\d\.\d+(?:\.\d+)?", version):
            self.pythons.append(self._python(found[0]).at_version(found[0]))
        return replace(self, machines=self.machines.with_python(version))

    def with_pythons(self, specifier: str) -> "PinsFile":
        """Decide its markers for a range of versions of Python."""
        if found := re.search(r"\d[\d.]*\d", specifier):
            self.pythons.append(self._python(found[0]).in_range(specifier))
        return replace(self, machines=self.machines.with_pythons(specifier))

    @cached_property
    def folders(self) -> list[Path]:
        """Its folder and those above it, up to the top of its clone. Outside a clone, that is one above."""
        above = list(Path(os.path.abspath(self.path)).parents)
        top = next((index for index, folder in enumerate(above) if os.path.exists(folder / ".git")), 1)
        return above[: top + 1]

    def line_at(self, offset: int) -> int | None:
        """The line of a position in the text. A search that failed, and so gave -1, has none."""
        return bisect_left(self._line_ends, offset) + self.first_line if offset >= 0 else None

    def lines_of(self, pattern: str) -> dict[str, int | None]:
        """Each text that a pattern's group matches, with the first line that has it."""
        matches = reversed(list(re.finditer(pattern, self.text, re.MULTILINE)))
        return {found[1].strip(): self.line_at(found.start(1)) for found in matches}

    def dependency(self, line: int | None, name: str | None = None) -> Dependency:
        """Start a dependency that is written at a line."""
        return Dependency(file=self.name, line=line, name=name, indexes=self.indexes)

    def cut_short(self, sign: str) -> Problem:
        """Say that a part of the file is missing."""
        return Problem(self.name, f"this file is not whole: {sign}. Make it again.")

    def _python(self, version: str) -> Dependency:
        found = re.search(rf"(?im)^[^#\n]*?(?:\bpython(?! ::)|[-:]py)[^#\n]*?{re.escape(version)}", self.text)
        return self.dependency(self.line_at(found.start()) if found else None, "python")

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


Said = Iterator[Dependency | Problem]
Parser = Callable[[PinsFile], Said]
