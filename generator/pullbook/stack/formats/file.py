"""What every parser of pins takes and gives."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pullbook.problems import Problem
from pullbook.stack.dependency import Dependency


class PinsFile(NamedTuple):
    """A file of pins, with its text."""

    name: str  # as messages show it
    path: Path
    text: str

    def line_at(self, offset: int) -> int | None:
        """The line of a position in the text. A search that failed, and so gave -1, has none."""
        return self.text.count("\n", 0, offset) + 1 if offset >= 0 else None

    def dependency(self, line: int | None, name: str | None = None) -> Dependency:
        """Start a dependency that is written at a line."""
        return Dependency(file=self.name, line=line, name=name)


class Include(NamedTuple):
    """A requirements file that another one names."""

    path: str  # relative to the one that names it


Parser = Callable[[PinsFile], Iterator[Dependency | Include | Problem]]
