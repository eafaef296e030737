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

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


def is_settled(unchecked: Iterable[Unchecked]) -> bool:
    """Whether a result may be kept. The type checker may have lacked memory, and do better next time."""
    return all(each.subject != "code" for each in unchecked)
