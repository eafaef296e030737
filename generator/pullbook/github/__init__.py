"""How GitHub names a repository, and spells the address of what is in one."""

from functools import lru_cache
from typing import NamedTuple

GITHUB = "github.com"


class RepoKey(NamedTuple):
    """What identifies a repository, with case folded. Build one with `RepoKey.of`."""

    host: str
    repo: str  # owner/name; empty when no source names it

    @classmethod
    @lru_cache(maxsize=1024)  # every entry asks for its repository's, many times
    def of(cls, host: str, repo: str | None) -> "RepoKey":
        """Make a key from a host and an `owner/name` in any case."""
        return cls(host.lower(), (repo or "").lower())

    @property
    def spellings(self) -> tuple[str, ...]:
        """The ways that a person may name it, longest first."""
        return f"{self.host}/{self.repo}", self.repo, bare_name(self.repo)


def bare_name(repo: str) -> str:
    """The `app` of `octo/app`, which outlasts a change of owner."""
    return repo.rpartition("/")[2]


def full_name(host: str, repo: str) -> str:
    """Name a repository for people: `octo/app`, with its host unless that is github.com."""
    return repo if host in (GITHUB, "") else f"{host}/{repo}"


def plain_host(host: str) -> str:
    """Spell a host as a key does: in lower case, and without `www.`."""
    return host.lower().removeprefix("www.")


def site_host(host: str) -> str:
    """Give github.com for any of its subdomains, and any other host as it is."""
    return GITHUB if host.endswith(f".{GITHUB}") else host


def web_url(host: str, repo: str | None, number: int | None, commit: str | None = None) -> str | None:
    """The address of a pull request, or failing that of a commit."""
    if repo and number:
        return f"https://{host}/{repo}/pull/{number}"
    return f"https://{host}/{repo}/commit/{commit}" if repo and commit else None


def issue_url(host: str, repo: str, number: int | str | None) -> str:
    """The address of an issue. GitHub sends it on to the pull request, when that is what the number is."""
    return f"https://{host}/{repo}/issues/{number}"
