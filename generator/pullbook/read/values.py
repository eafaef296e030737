"""Outside values made fit for a record. Each function gives None for what is unfit.

A time is kept as `2026-03-02T23:30:00Z`, or as `2026-03-02` when only the day is certain.
"""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import lru_cache

from pullbook.github import plain_host
from pullbook.github.references import HOST, REPO
from pullbook.text import clean_line, clean_text

# octocat, mona_acme (a managed user), dependabot[bot]
LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}(?:\[bot\])?"

_COMMIT = r"[0-9a-fA-F]{7,64}"
_LARGEST_NUMBER = 999_999_999

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)[0-9]{2}"

# "Nov 25, 2025", "26 Apr 2021", "26-Apr-2021", "2025/11/25", "25.11.2025". Use it ignoring case.
PRINTED_DAY = (
    rf"(?:{_MONTH}\.? {_DAY},? {_YEAR}|{_DAY}\.?[ -]{_MONTH}\.?,?[ -]{_YEAR}"
    rf"|{_YEAR}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{_YEAR})(?![0-9])"
)
# "2 days ago", "last week", and "Nov 25", whose year depends on when the page was saved.
VAGUE_DAY = (
    r"(?:(?:about |over |almost )?(?:[0-9]{1,3}|an?) [a-z]{3,7} ago|(?:just )?now|yesterday|today"
    rf"|(?:last|this) (?:week|month|year)|{_MONTH}\.? {_DAY}|{_DAY} {_MONTH})\b"
)

_PRINTED_DAY = re.compile(rf"(?:[a-z]{{3,9}}, )?({PRINTED_DAY})", re.IGNORECASE)  # "Tue, 25 Nov 2025"
_FIRST_YEAR = 1971  # tools write year 1, or 1970, for "never"


def line(value: object) -> str | None:
    """Clean a text, and put it on one line."""
    return clean_line(value) or None if isinstance(value, str) else None


def body(value: object) -> str | None:
    """Clean a text of many lines. Spaces at its start stay, since four of them make a code block."""
    if not isinstance(value, str):
        return None
    return clean_text(value).rstrip().lstrip("\n") or None


def host(value: object) -> str | None:
    """Check a host's name, and spell it as a key does."""
    found = _matching(HOST, value)
    return found and plain_host(found)


def repo(value: object) -> str | None:
    """Check an `owner/name`."""
    return _matching(REPO, value)


def commit(value: object) -> str | None:
    """Check a commit's id, whole or short, and put it in lower case."""
    found = _matching(_COMMIT, value)
    return found and found.lower()


def login(value: object, *, bot: bool = False) -> str | None:
    """A login, with each of a bot's three spellings turned into `name[bot]`."""
    return _login(value, bot) if isinstance(value, str) else None


def count(value: object) -> int | None:
    """Read a whole number, from zero up."""
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value <= _LARGEST_NUMBER else None


def number(value: object) -> int | None:
    """Read a pull request's number."""
    return count(value) or None


def distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    """Keep each known name once, in order."""
    return tuple(dict.fromkeys(filter(None, names)))


def _matching(pattern: str, value: object) -> str | None:
    found = re.fullmatch(pattern, value.strip()) if isinstance(value, str) else None
    return found[0] if found else None


@lru_cache(maxsize=4096)
def _login(text: str, bot: bool) -> str | None:
    text = text.strip().removeprefix("@")
    name = _matching(LOGIN, text.removeprefix("app/"))
    # Copilot is the one bot whose login GitHub itself spells without the suffix.
    if name and (bot or text.startswith("app/")) and not name.endswith("[bot]") and name != "Copilot":
        return f"{name}[bot]"
    return name


def parse_time(value: object) -> str | None:
    """An ISO 8601 time, or a printed day. A time with no zone is local, so only its day is kept."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value)
        if moment.year < _FIRST_YEAR:
            return None
        if len(value) == 20 and value[4::3] == "--T::Z":
            return value
        if moment.tzinfo is None:
            return moment.date().isoformat()
        return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError):
        return parse_day(value)


def parse_day(text: str) -> str | None:
    """The day that `text` starts with. `01/02/2024` could be either of two, so it is unknown."""
    found = _PRINTED_DAY.match(text.strip())
    if not found:
        return None
    first, second, third = re.findall(r"[0-9]+|[a-z]{3,}", found[1].lower())
    if first.isdigit() and len(first) == 4:
        return _day(first, second, third)
    days = {_day(third, first, second), _day(third, second, first)} - {None}
    return days.pop() if len(days) == 1 else None


def _day(year: str, month: str, day: str) -> str | None:
    try:
        month_number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        return date(int(year), month_number, int(day)).isoformat()
    except ValueError:
        return None
