"""The ways that people write down which pull request they mean."""

import re
from typing import NamedTuple

from pullbook.github import GITHUB, RepoKey
from pullbook.text import clean_text

HOST = r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}(?::[0-9]{1,5})?"
REPO = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}/(?!\.\.?(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}"
NUMBER = r"[1-9][0-9]{0,8}"
PULL = "/pull/"  # what stands between a repository and a number in an address

# https://github.com/octo/app/pull/7/files
_URL = re.compile(rf"(?:https?://)?(?P<host>{HOST})/(?P<repo>{REPO}){PULL}(?P<number>{NUMBER})(?:[/?#.]\S*)?")
# octo/app#7, or git.example.com/octo/app#7
_SHORT = re.compile(rf"(?:(?P<host>{HOST})/)?(?P<repo>{REPO})#(?P<number>{NUMBER})")

# "- ", "3. " and "[x] " before an item, or a whole line that is a heading or a comment
_LIST_MARKS = re.compile(r"^[ \t]*+(?:#[# ].*|(?:[-*+•]|[0-9]+[.)])[ \t]+(?:\[[ xX]\])?)", re.MULTILINE)
_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\((\S{1,300})\)")
_ITEM = re.compile(r"[^\s,;<>\"'`]+")


class Reference(NamedTuple):
    host: str
    repo: str
    number: int

    @property
    def repository(self) -> RepoKey:
        return RepoKey.of(self.host, self.repo)


def parse_reference(text: str, default_host: str = GITHUB) -> Reference | None:
    """Read a pull request's URL or `owner/name#N`."""
    found = _URL.fullmatch(text.strip()) or _SHORT.fullmatch(text.strip())
    if not found:
        return None
    host = (found["host"] or default_host).lower().removeprefix("www.")
    return Reference(host, found["repo"], int(found["number"]))


def listed_addresses(text: str) -> list[str]:
    """Give each URL or `owner/name#N` once, or nothing if the text is more than a list of them."""
    addresses = []
    for item in _ITEM.finditer(_LINK.sub(r"\1", _LIST_MARKS.sub("", clean_text(text)))):
        if not parse_reference(item[0]):
            return []
        addresses.append(item[0])
    return list(dict.fromkeys(addresses))
