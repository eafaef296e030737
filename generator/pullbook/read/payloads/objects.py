"""Safe steps into JSON whose shape is not to be trusted."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from pullbook.github.references import HOST, REPO
from pullbook.read import values

Object = Mapping[str, object]

NOTHING: Object = MappingProxyType({})

# https://github.com/octo/app/pull, https://api.github.com/repos/octo/app/pulls, or with /api/v3/repos/
_COLLECTION = re.compile(
    rf"https?://(?:(?:api\.)?(?P<api>{HOST})(?:/api/v3)?/repos|(?P<web>{HOST}))/(?P<repo>{REPO})/(?P<kind>pulls?|issues)"
)


class Address(NamedTuple):
    host: str
    repo: str
    number: int
    is_pull: bool  # the issues API serves pull requests too, so False does not rule one out


def as_object(value: object) -> Object:
    return value if isinstance(value, dict) else NOTHING


def as_list(value: object) -> list[object] | None:
    """The items of a list, or of a GraphQL connection."""
    if isinstance(value, dict):
        if isinstance(edges := value.get("edges"), list):
            return [as_object(edge).get("node") for edge in edges]
        value = value.get("nodes")
    return value if isinstance(value, list) else None


def url_of(item: Object) -> object:
    return item.get("html_url") or item.get("url") or item.get("permalink")


def address_of(url: object) -> Address | None:
    if not isinstance(url, str):
        return None
    start, _, end = url.strip().rstrip("/").rpartition("/")
    collection, number = _collection(start), values.number(end)
    return Address(collection[0], collection[1], number, collection[2]) if collection and number else None


def name_of(repository: Object) -> str | None:
    """A repository's `owner/name`, in the spelling of any of the APIs."""
    if not repository:
        return None
    name = repository.get("name")
    named = repository.get("full_name") or repository.get("nameWithOwner") or name
    if found := values.repo(named):
        return found
    owner = as_object(repository.get("owner")).get("login")
    if isinstance(owner, str) and isinstance(name, str):
        return values.repo(f"{owner}/{name}")
    url = url_of(repository)
    collection = _collection(f"{url}/pull") if isinstance(url, str) else None
    return collection[1] if collection else None


@lru_cache(maxsize=1024)
def _collection(url: str) -> tuple[str, str, bool] | None:
    found = _COLLECTION.fullmatch(url)
    host = found and values.host(found["api"] or found["web"])
    return (host, found["repo"], found["kind"] != "issues") if found and host else None
