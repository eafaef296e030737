"""The ways that people write down which pull request they mean."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pullbook.github import GITHUB, RepoKey, plain_host, site_host
from pullbook.text import clean_text

HOST = r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}(?::[0-9]{1,5})?"
REPO = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}/(?!\.\.?(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}"
NUMBER = r"[1-9][0-9]{0,8}"
PULL = "/pull/"  # what stands between a repository and a number in an address
ISSUE = "/issues/"
COMMIT = "/commit/"
PULL_OR_ISSUE = "/(?:pull|issues)/"
BRANCH_PATH = rf"/({REPO})/tree/"
# github.com/octo/app/pull/7, and the same for a pull request or an issue
PULL_ADDRESS = rf"(?P<host>{HOST})/(?P<repo>{REPO}){PULL}(?P<number>{NUMBER})"
ISSUE_ADDRESS = PULL_ADDRESS.replace(PULL, PULL_OR_ISSUE)
# What GitHub shows as `#7`, which includes discussions.
NUMBERED_URL = re.compile(r"https?://[^/]+/([\w.-]+/[\w.-]+)/(?:issues|pull|discussions)/([0-9]+)/?")

_NUMBERED = re.compile(r"#\d")  # as opposed to a heading
# https://github.com/octo/app/pull/7/files
_URL = re.compile(rf"(?:https?://)?{PULL_ADDRESS}(?:[/?#.]\S*)?")
_URL_IN_TEXT = re.compile(rf"https?://{PULL_ADDRESS}(?![\w…])")
# https://github.com/octo/app/pull, https://api.github.com/repos/octo/app/pulls, or with /api/v3/repos/
_COLLECTION = re.compile(
    rf"https?://(?:(?:api\.)?(?P<api>{HOST})(?:/api/v3)?/repos|(?P<web>{HOST}))/(?P<repo>{REPO})/(?P<kind>pulls?|issues)"
)
# octo/app#7, or git.example.com/octo/app#7
_SHORT = re.compile(rf"(?:(?P<host>{HOST})/)?(?P<repo>{REPO})#(?P<number>{NUMBER})")

# Add a cache by ada · Pull Request #7 · octo/app · GitHub
_TAB_TITLE = re.compile(
    rf"(?:^| [·|-] )(?:Pull Request|Issue) #(?P<number>{NUMBER}) [·|-] (?P<repo>{REPO})(?=\s|[\"'”]?$)",
    re.IGNORECASE,
)
# [Add a [new] cache](https://github.com/octo/app/pull/7), perhaps as an item of a list
_WHOLE_LINK = re.compile(r'(?:[-*+] )?\[.*\]\((\S+)(?: "[^"]*")?\)\.?')
_PLACE = rf"(?:https?://)?(?:(?:(?P<host>{HOST})/)?(?P<repo>{REPO})|(?P<name>[\w.-]{{1,100}}))?"
# Any end of an address, down to /issues/7; and octo/app#7, app#7, #7 or 7
_LOOSE_ADDRESS = re.compile(rf"{_PLACE}(?:^|/)(?:pull|issues)/(?P<number>{NUMBER})(?:[/?#.]\S*)?")
_LOOSE_SHORT = re.compile(rf"(?i:(?:pr|pull request|issue) ?#?|{_PLACE}#)?(?P<number>{NUMBER})")

# "- ", "3. " and "[x] " before an item, or a whole line that is a heading or a comment
_LIST_MARKS = re.compile(r"^[ \t]*+(?:#[# ].*|(?:[-*+•]|[0-9]+[.)])[ \t]+(?:\[[ xX]\](?!\())?)", re.MULTILINE)
_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\((\S{1,300})\)")
_ITEM = re.compile(r"[^\s,;<>\"'`]+")


class Reference(NamedTuple):
    """A pull request whose host, repository and number are all known."""

    host: str
    repo: str
    number: int

    @property
    def repository(self) -> RepoKey:
        """The key of its repository."""
        return RepoKey.of(self.host, self.repo)


class Mention(NamedTuple):
    """A pull request's number, and as much of its place as was given."""

    host: str | None
    name: str | None  # `owner/name`, or a name or part of one
    number: int


def parse_reference(text: str, default_host: str = GITHUB) -> Reference | None:
    """Read a pull request's URL or `owner/name#N`."""
    found = _URL.fullmatch(text.strip()) or _SHORT.fullmatch(text.strip())
    if not found:
        return None
    return Reference(plain_host(found["host"] or default_host), found["repo"], int(found["number"]))


def parse_mention(text: str) -> Mention | None:
    """Read a pull request as people paste one. search/assets/references.js reads the same forms."""
    text = text.strip()
    link = _WHOLE_LINK.fullmatch(text)
    bare = link[1] if link else text.strip("<>()")
    found = _LOOSE_ADDRESS.fullmatch(bare) or _LOOSE_SHORT.fullmatch(bare) or _TAB_TITLE.search(bare)
    if not found:
        return None
    parts = found.groupdict()
    host = parts.get("host")
    return Mention(host and plain_host(host), parts["repo"] or parts.get("name"), int(parts["number"]))


def pull_urls(text: str) -> Iterator[Reference]:
    """Find each pull request's URL in a text, unless it was cut short."""
    for host, repo, number in _URL_IN_TEXT.findall(text):
        yield Reference(site_host(plain_host(host)), repo, int(number))


def may_refer(text: str) -> bool:
    """Whether a text could name a pull request or an issue. This spares most text the patterns."""
    return bool(_NUMBERED.search(text)) or PULL in text or ISSUE in text or "GH-" in text


@lru_cache(maxsize=1024)
def parse_collection(url: str) -> tuple[str, str, bool] | None:
    """Read a web or API address up to its number: the host, the repository, and whether it is of pulls."""
    found = _COLLECTION.fullmatch(url)
    host = found and plain_host(found["api"] or found["web"])
    return (host, found["repo"], found["kind"] != "issues") if found and host else None


def listed_addresses(text: str) -> list[str]:
    """Give each URL or `owner/name#N` once, or nothing if the text is more than a list of them."""
    addresses = []
    for item in _ITEM.finditer(_LINK.sub(r"\1", _LIST_MARKS.sub("", clean_text(text)))):
        if not parse_reference(item[0]):
            return []
        addresses.append(item[0])
    return list(dict.fromkeys(addresses))
