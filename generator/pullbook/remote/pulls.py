"""Ask one host for pull requests, singly or a page at a time."""

from contextlib import closing, suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import httpx

from pullbook.github import RepoKey, api_pulls_url, api_url
from pullbook.github.references import Reference
from pullbook.progress import Progress
from pullbook.remote import RefusedError, RemoteError, ServerError
from pullbook.remote.api import Answer, Api
from pullbook.remote.hosts import Hosts
from pullbook.remote.store import Pull, encode, file_under, is_pull, repository_of, trim

# Each divides the one before, so a smaller page can start exactly where a larger one would have.
_PAGE_SIZES = (100, 50, 25, 5, 1)
_NEXT_SIZE: dict[int | None, int] = dict(pairwise(_PAGE_SIZES))


class PullsPage(NamedTuple):
    pulls: list[Pull]
    next_page: str | None


class Pulls:
    """Gives each pull request the repository name that it was asked for, and remembers any newer name.

    Under its new name a pull request would be a second entry, beside the saved page or the history.
    """

    def __init__(self, api: Api) -> None:
        self.api = api
        self.renamed: dict[RepoKey, str] = {}
        self._parent_of = cache(self._ask_for_parent)

    def one(self, repo: str, number: int, etag: str | None = None) -> tuple[Pull | None, str | None]:
        """The pull request and its ETag. It is None if `etag` is still current."""
        answer = self.api.get(f"{api_pulls_url(self.api.server.api, repo)}/{number}", etag)
        if answer.unchanged and etag:
            return None, etag
        if not is_pull(answer.data) or answer.data["number"] != number:
            raise self._not_understood()
        return self._prepared(answer.data, repo), answer.etag

    def page(self, repo: str, url: str | None) -> PullsPage:
        """The page at `url`, or else the first: pull requests in every state, the last updated first."""
        query = f"state=all&sort=updated&direction=desc&per_page={_PAGE_SIZES[0]}"
        answer = self._get_page(url or f"{api_pulls_url(self.api.server.api, repo)}?{query}")
        if not isinstance(answer.data, list) or not all(map(is_pull, answer.data)):
            raise self._not_understood()
        next_page = answer.next_page and (_resized(answer.next_page, _PAGE_SIZES[0]) or answer.next_page)
        return PullsPage([self._prepared(pull, repo) for pull in answer.data], next_page)

    def _get_page(self, url: str) -> Answer:
        """GitHub cuts off work that takes ten seconds, so after a failure a smaller page is asked for."""
        while (size := _NEXT_SIZE.get(_parameter(url, "per_page"))) and (smaller := _resized(url, size)):
            with suppress(ServerError):
                return self.api.get(url, retry=False)
            url = smaller
        return self.api.get(url)

    def _prepared(self, payload: Pull, repo: str) -> Pull:
        pull = trim(payload)
        repository = repository_of(pull)
        if repository["full_name"].lower() == repo.lower():
            repo = repository["full_name"]
        else:
            self.renamed[RepoKey.of(self.api.server.host, repo)] = repository["full_name"]
        if repository.get("fork") and (parent := self._parent_of(repo)):
            repository["parent"] = {"full_name": parent}
        file_under(pull, self.api.server.host, repo)
        return pull

    def _ask_for_parent(self, repo: str) -> str | None:
        """A fork is grouped with its parent, which a pull request's own JSON does not name."""
        with suppress(RefusedError):
            match self.api.get(api_url(self.api.server.api, repo)).data:
                case {"parent": {"full_name": str(name)}}:
                    return name
        return None

    def _not_understood(self) -> RemoteError:
        return RemoteError(f"{self.api.server.api} did not answer as GitHub does. Check that address.")


def _resized(url: str, size: int) -> str | None:
    """The link to a page of `size` items that starts where `url` starts, or None if there is none."""
    old_size, page = _parameter(url, "per_page"), _parameter(url, "page")
    if old_size is None or old_size not in _PAGE_SIZES or old_size == size:
        return None
    if page is None:  # the first page, or one that a cursor marks
        return str(httpx.URL(url).copy_set_param("per_page", size)) if size < old_size else None
    pages_before, left_over = divmod((page - 1) * old_size, size)
    changes = {"per_page": size, "page": pages_before + 1}
    return None if left_over else str(httpx.URL(url).copy_merge_params(changes))


def _parameter(url: str, name: str) -> int | None:
    try:
        return int(httpx.URL(url).params[name])
    except (httpx.InvalidURL, KeyError, ValueError):
        return None


def fetch_pull(reference: Reference, hosts: Hosts, progress: Progress) -> bytes:
    """One pull request as a seed, under its repository's present name."""
    with closing(Api(hosts.server(reference.host), progress)) as api:
        pulls = Pulls(api)
        pull, _ = pulls.one(reference.repo, reference.number)
    assert pull is not None  # no ETag was sent
    if new_name := pulls.renamed.get(reference.repository):
        file_under(pull, reference.host, new_name)
    return encode([pull])
