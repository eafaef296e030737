"""What stands between a check and an all-clear."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# A repository, a file of pins, a file or folder of the user's code, or one line's use of a name.
Subject = Literal["repository", "pins", "code", "use"]


@dataclass(frozen=True, slots=True, order=True)
class Unchecked:
    """Something that could not be checked. `reason` gives the cause and then the next step."""

    subject: Subject
    place: str
    reason: str
    is_mishap: bool = False  # ty or git failed, or memory ran out, so the next run may do better

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


def is_settled(unchecked: Iterable[Unchecked]) -> bool:
    """Whether the same inputs would give the same again, so that a result may be kept."""
    return not any(each.is_mishap for each in unchecked)
