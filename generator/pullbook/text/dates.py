"""The one way that pages and sentences spell a day."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day(time: str) -> str:
    """Spell a day as in `2 Mar 2026`, whatever the locale."""
    return f"{time[8:10].lstrip('0')} {_MONTHS[int(time[5:7]) - 1]} {time[:4]}"
