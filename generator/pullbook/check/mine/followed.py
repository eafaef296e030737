"""A definition whose changes matter to the user's code."""

from typing import NamedTuple

from pullbook.check.mine.prints import Names
from pullbook.model.own_code import Touch


class Followed(NamedTuple):
    """Where some versions have it, and what to say of an entry that changes it there."""

    file: str
    names: Names
    touch: Touch
