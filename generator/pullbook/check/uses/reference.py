"""One place where the user's code depends on a name."""

from typing import Literal, NamedTuple

from pullbook.check.code.files import Spot
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Use

Failure = Literal[
    "ModuleNotFoundError",
    "ImportError",
    "AttributeError",
    "NameError",
    "TypeError",
    "ValueError",
    "IndexError",
    "KeyError",
]


class CodeReference(NamedTuple):
    """A use of a name, and where it is."""

    key: Symbol
    use: Use
    places: tuple[Spot, ...]  # the node, and then the code's own calls that hand its arguments on
    failure: Failure  # what it raises if it breaks
    doubt: str | None = None  # why it may not be a use of that name
