"""An edit of the user's code that mends a finding."""

from typing import NamedTuple


class Replacement(NamedTuple):
    """New text for a range. Lines and columns count from 1, and the end is just after it."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str  # with "\n" for the file's own line ends


class Edit(NamedTuple):
    """Replacements in one file that are made together. The findings of one call or import share one."""

    path: str  # absolute, and so in no output
    digest: bytes  # of the file as it was read
    replacements: tuple[Replacement, ...]
    works_with_old: bool | None  # whether the edited lines still run with the old version, if that is known
