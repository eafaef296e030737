"""Who wrote a commit: one person, whichever name and address they used."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from pullbook.history.git.clone import Commit

# 1234+ada@users.noreply.github.com
_NOREPLY = re.compile(r"(?:\d+\+)?([A-Za-z0-9][\w-]*(?:\[bot\])?)@users\.noreply\.(.+)")


class Logins:
    """Only the host's no-reply addresses show a login. A commit with one ties it to a name and an address."""

    def __init__(self, commits: Iterable[Commit], host: str) -> None:
        self._host = host
        tied: dict[str, dict[str, str]] = defaultdict(dict)
        for name, email, written in sorted(
            {(c.author_name, c.author_email, c.written_email) for c in commits}
        ):
            if login := _login_in(written, host) or _login_in(email, host):
                for handle in _handles(name, email):
                    tied[handle][login.lower()] = login
        # A name that two logins have used is two people's.
        self._tied = {handle: logins.popitem()[1] for handle, logins in tied.items() if len(logins) == 1}

    def of(self, commit: Commit) -> str | None:
        """The login of a commit's author, if anything shows it."""
        tied = filter(None, map(self._tied.get, _handles(commit.author_name, commit.author_email)))
        return _login_in(commit.written_email, self._host) or next(tied, None)


def _handles(name: str, email: str) -> tuple[str, ...]:
    """A single word, such as "root" or "Alex", is too many people's name."""
    return (email.lower(), name.casefold()) if " " in name.strip() else (email.lower(),)


@lru_cache(maxsize=4096)
def _login_in(email: str, host: str) -> str | None:
    found = _NOREPLY.fullmatch(email)
    return found[1] if found and found[2].lower() == host else None
