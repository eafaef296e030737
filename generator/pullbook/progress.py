"""How long work reports to whoever is watching."""

from collections.abc import Callable

# Called with what is being done, how much of it is done, and the total if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """The `Progress` for when nobody is watching."""
