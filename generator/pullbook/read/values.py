"""Outside values made fit for a record. Each function takes anything, and gives None for what is unfit."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pullbook.github.references import HOST, REPO
from pullbook.text import clean_line, clean_text

# octocat, mona_acme (a managed user), dependabot[bot]
LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}(?:\[bot\])?"

_HOST = re.compile(HOST)
_REPO = re.compile(REPO)
_LOGIN = re.compile(LOGIN)
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_LARGEST_NUMBER = 999_999_999


def line(value: object) -> str | None:
    return clean_line(value) or None if isinstance(value, str) else None


def body(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    # Spaces at the start stay: four of them make a code block.
    return clean_text(value).rstrip().lstrip("\n") or None


def host(value: object) -> str | None:
    found = _matching(_HOST, value)
    return found and found.lower().removeprefix("www.")


def repo(value: object) -> str | None:
    return _matching(_REPO, value)


def commit(value: object) -> str | None:
    found = _matching(_COMMIT, value)
    return found and found.lower()


def login(value: object, *, bot: bool = False) -> str | None:
    """A login, with each of a bot's three spellings turned into `name[bot]`."""
    return _login(value, bot) if isinstance(value, str) else None


def count(value: object) -> int | None:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value <= _LARGEST_NUMBER else None


def number(value: object) -> int | None:
    return count(value) or None


def flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def _matching(pattern: re.Pattern[str], value: object) -> str | None:
    found = pattern.fullmatch(value.strip()) if isinstance(value, str) else None
    return found[0] if found else None


@lru_cache(maxsize=4096)
def _login(text: str, bot: bool) -> str | None:
    text = text.strip().removeprefix("@")
    name = _matching(_LOGIN, text.removeprefix("app/"))
    # Copilot is the one bot whose login GitHub itself spells without the suffix.
    if name and (bot or text.startswith("app/")) and not name.endswith("[bot]") and name != "Copilot":
        return f"{name}[bot]"
    return name
