"""How things go wrong: a problem is a value that a run carries on past, an error ends it."""

from dataclasses import dataclass
from typing import Literal

# "error": an input was lost. "warning": it was used, but may mislead. "notice": nothing is wrong.
Severity = Literal["error", "warning", "notice"]


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    """Something to tell the user about an input. `message` gives the cause and then the next step."""

    place: str
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class PullbookError(Exception):
    """An expected failure. The command line shows its message, never a traceback."""

    exit_code = 1


class UsageError(PullbookError):
    """The arguments or the settings are wrong."""

    exit_code = 2
