"""The one way that pages and messages spell a day, a count and a list of words."""

from collections.abc import Sequence

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day(time: str) -> str:
    """Spell a day as in `2 Mar 2026`, whatever the locale."""
    return f"{time[8:10].lstrip('0')} {_MONTHS[int(time[5:7]) - 1]} {time[:4]}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Spell a number with its noun, as in `1,200 changes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def series(words: Sequence[str]) -> str:
    """Join words as in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def some(words: Sequence[str], most: int = 12) -> str:
    """Like `series`, but the words after the first few are only counted."""
    return series([*words[:most], f"{len(words) - most:,} more"] if len(words) > most else words)
