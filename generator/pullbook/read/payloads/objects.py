"""Finds the pull requests in a JSON value, whatever wraps them, and trusts nothing about its shape."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from pullbook.github.references import PULL, parse_collection, pull_urls
from pullbook.read import values
from pullbook.read.identity import other_forge, parse_window_title

Object = Mapping[str, object]

NOTHING: Object = MappingProxyType({})

# Issues have none of these.
_PULL_KEYS = frozenset({
    "headRefName", "baseRefName", "isDraft", "mergedAt", "mergedBy", "mergeCommit",
    "merged", "merged_at", "head",
})  # fmt: skip
_ISSUE_KEYS = frozenset({"stateReason", "isPinned", "closedByPullRequestsReferences"})
_PULL_CONNECTIONS = frozenset({"pullRequest", "pullRequests", "associatedPullRequests"})
_LIST_KEYS = frozenset({"nodes", "edges", "node", "items", "data", "search"})
# Checks and workflow runs mention pull requests by these stubs, which say nothing about them.
_MENTIONS = "pull_requests"


class Address(NamedTuple):
    """What the URL of a pull request or an issue names."""

    host: str
    repo: str
    number: int
    is_pull: bool  # the issues API serves pull requests too, so False does not rule one out


def as_object(value: object) -> Object:
    """The value if it is an object, and otherwise an empty one."""
    return value if isinstance(value, dict) else NOTHING


def as_list(value: object) -> list[object] | None:
    """The items of a list, or of a GraphQL connection."""
    if isinstance(value, dict):
        if isinstance(edges := value.get("edges"), list):
            return [as_object(edge).get("node") for edge in edges]
        value = value.get("nodes")
    return value if isinstance(value, list) else None


def url_of(item: Object) -> object:
    """An item's address, under whichever key its API uses."""
    return item.get("html_url") or item.get("url") or item.get("permalink")


def address_of(url: object) -> Address | None:
    """Read the web or API address of a pull request or an issue."""
    if not isinstance(url, str):
        return None
    start, _, end = url.strip().rstrip("/").rpartition("/")
    collection, number = parse_collection(start), values.number(end)
    return Address(collection[0], collection[1], number, collection[2]) if collection and number else None


def name_of(repository: Object) -> str | None:
    """A repository's `owner/name`, in the spelling of any of the APIs."""
    name = repository.get("name")
    named = repository.get("full_name") or repository.get("nameWithOwner") or name
    if found := values.repo(named):
        return found
    owner = as_object(repository.get("owner")).get("login")
    if isinstance(owner, str) and isinstance(name, str):
        return values.repo(f"{owner}/{name}")
    url = url_of(repository)
    collection = parse_collection(url + PULL.rstrip("/")) if isinstance(url, str) else None
    return collection[1] if collection else None


class Found(NamedTuple):
    """A pull request in a JSON value, with what the objects around it say."""

    pull: Object
    address: Address | None
    repository: Object  # the one that it was listed under
    event: Object  # the Events API record that it came in


class _Place(NamedTuple):
    key: str = ""  # the nearest key above that says what a list holds
    repository: Object = NOTHING
    event: Object = NOTHING


_TOP = _Place()


def find_pulls(value: object, place: _Place = _TOP) -> Iterator[Found]:
    """Yield each pull request in a value. Raise if it is another forge's."""
    if isinstance(value, list):
        for item in value:
            yield from find_pulls(item, place)
    elif isinstance(value, dict):
        address = address_of(url_of(value)) or _address_of_tab(value)
        if "title" in value and (error := other_forge(_links(value))):
            raise error
        if _is_pull(value, address, place.key):
            yield Found(value, address, place.repository, place.event)
        else:
            yield from _find_inside(value, place)


def _address_of_tab(item: Object) -> Address | None:
    """A browser's tab may show any part of a pull request, such as its files. Its window title tells."""
    window = parse_window_title(values.line(item.get("title")) or "")
    urls = pull_urls(str(url_of(item))) if window else ()
    return next((Address(url.host, url.repo, url.number, is_pull=True) for url in urls), None)


def _links(item: Object) -> str:
    """Where an item says that it is, in the keys of any forge."""
    links = (url_of(item), item.get("web_url"), item.get("links"))
    return " ".join(map(str, filter(None, links)))


def _find_inside(wrapper: Object, place: _Place) -> Iterator[Found]:
    event = wrapper if "payload" in wrapper and "type" in wrapper else place.event
    candidates = (
        wrapper if place.key == "repository" else None,
        wrapper.get("repository"),
        wrapper.get("repo"),
    )
    repository = next((r for r in map(as_object, candidates) if name_of(r)), place.repository)
    if "number" in wrapper and "pull_request" not in wrapper:
        repository = NOTHING  # an issue can be linked to the pull requests of any repository
    for key, child in wrapper.items():
        if isinstance(child, dict | list):
            meaning = place.key if key in _LIST_KEYS else key
            yield from find_pulls(child, _Place(meaning, repository, event))


def _is_pull(item: Object, address: Address | None, key: str) -> bool:
    if key == _MENTIONS and "title" not in item:
        return False
    if "pull_request" in item:
        # An issue that is a pull request has a stub of links, where a webhook has the whole thing.
        stub = as_object(item["pull_request"])
        return "number" not in stub and "number" in item and bool(url_of(stub) or stub.get("diff_url"))
    if address:
        return address.is_pull
    if "number" not in item:
        return False
    if "__typename" in item or "isPullRequest" in item:
        return item.get("__typename") == "PullRequest" or item.get("isPullRequest") is True
    if key in _PULL_CONNECTIONS or not _PULL_KEYS.isdisjoint(item):
        return True
    if not _ISSUE_KEYS.isdisjoint(item):
        return False
    # `gh pr list --json number,title` has nothing else to go by.
    return key in ("", "pulls", "prs", _MENTIONS) and "title" in item and not url_of(item)
