"""Which repository a page belongs to, from the text above its conversation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.github.references import NUMBER, REPO
from pullbook.model import GITHUB
from pullbook.read import values
from pullbook.read.identity import pull_urls
from pullbook.read.text.page import Page
from pullbook.read.text.summary import Ref

_NAME = r"([\w-]{1,100})\s?/\s?([\w.-]{1,100}?)"
# "octo / app Public", on one line or on four
_WITH_VISIBILITY = re.compile(
    rf"^{_NAME}\s?(Public|Private|Internal)(?: archive| template| mirror)?$", re.MULTILINE
)
_WITH_SLASH = re.compile(rf"^(?:public |private )?{_NAME}$", re.MULTILINE)
# A repository's owner can turn any tab off but the first, and GitHub adds new ones: "Code Releases Issues 4"
_TABS = r"code\s?(?:[a-z0-9 .+()]{1,30}\s){0,8}?(?:issues|pull requests|actions|insights)"
_FIRST_TAB = re.compile(rf"^{_TABS}", re.MULTILINE | re.IGNORECASE)
# Signed in, the site's header has the two names with nothing between them.
_SIGNED_IN = re.compile(
    r"^(?:skip to content|navigation menu)\n([\w-]{1,100})\n([\w.-]{1,100})\n"
    rf"(?=type\s?/\s?to search|repository navigation|search or jump|{_TABS})",
    re.MULTILINE | re.IGNORECASE,
)
_DERIVED = re.compile(rf"^(forked|generated|mirrored) from\s({REPO})$", re.MULTILINE | re.IGNORECASE)
_RELATIVE_LINK = re.compile(rf"\]\(/({REPO})/pull/({NUMBER})\b")
_BRANCH_LINK = re.compile(rf"into\s*\[[^\]\n]{{1,300}}\]\((?:https://{GITHUB})?/({REPO})/tree/")
_MENU_WORDS = frozenset({"ci", "search", "type"})  # "CI/CD", and the key that opens the search


class Place(NamedTuple):
    host: str
    repo: str | None
    private: bool | None
    fork_of: str | None


def find_place(page: Page, heading_line: int, end: int, number: int, named: str | None, base: Ref) -> Place:
    """`named` is the window title's repository. From line `end` on, links may lead anywhere."""
    above = page.flow[: page.start_of(heading_line)]
    source = page.source(0, end)
    urls = [url for url in pull_urls(source) if url.number == number]
    derived = _DERIVED.search(above)
    breadcrumb = _DERIVED.sub("", above)
    labelled = _WITH_VISIBILITY.search(breadcrumb)
    candidates = (
        named,
        labelled and f"{labelled[1]}/{labelled[2]}",
        base.repo,
        *(link[1] for link in _RELATIVE_LINK.finditer(source) if int(link[2]) == number),
        *_BRANCH_LINK.findall(page.source(0, end + 1)),
        *(f"{name[1]}/{name[2]}" for name in _unlabelled_names(breadcrumb)),
        *(url.repo for url in urls),
    )
    owner = f"{base.owner}/".lower() if base.owner else ""
    repo = next(
        (name for name in map(values.repo, candidates) if name and name.lower().startswith(owner)), None
    )
    return Place(
        host=next((url.host for url in urls if repo and url.repo.lower() == repo.lower()), GITHUB),
        repo=repo,
        private=labelled[3] != "Public" if labelled else None,
        fork_of=derived[2] if derived and derived[1].lower() == "forked" else None,
    )


def find_breadcrumb(text: str, start: int) -> int | None:
    """Where the last repository's name is printed, from `start` on."""
    names = [*_WITH_VISIBILITY.finditer(text, start), *_unlabelled_names(text, start)]
    return max((name.start() for name in names), default=None)


def _unlabelled_names(above: str, start: int = 0) -> Iterator[re.Match[str]]:
    if signed_in := _SIGNED_IN.search(above, start):
        yield signed_in
    for tabs in _FIRST_TAB.finditer(above, start):
        names = list(_WITH_SLASH.finditer(above, start, tabs.start()))
        yield from (name for name in names[-1:] if name[1].lower() not in _MENU_WORDS)
