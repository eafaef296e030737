"""Ask one host for pull requests, singly or a page at a time."""

from contextlib import closing, suppress
from typing import NamedTuple

from pullbook.progress import Progress
from pullbook.references import Reference
from pullbook.remote.api import Api
from pullbook.remote.errors import RefusedError, RemoteError
from pullbook.remote.hosts import Hosts
from pullbook.remote.payloads import Pull, encode, file_under, is_pull, repository_of, trim


class Page(NamedTuple):
    pulls: list[Pull]
    next_page: str | None


class Pulls:
    """Gives each pull request the repository name that it was asked for, and remembers any newer name.

    Under its new name a pull request would be a second entry, beside the saved page or the history.
    """

    def __init__(self, api: Api) -> None:
        self.api = api
        self.renamed: dict[str, str] = {}
        self._parents: dict[str, str | None] = {}

    def one(self, repo: str, number: int, etag: str | None = None) -> tuple[Pull | None, str | None]:
        """The pull request and its ETag. It is None if `etag` is still current."""
        answer = self.api.get(f"{self.api.server.api}/repos/{repo}/pulls/{number}", etag)
        if answer.unchanged and etag:
            return None, etag
        if not is_pull(answer.data) or answer.data["number"] != number:
            raise self._not_understood()
        return self._prepared(answer.data, repo), answer.etag

    def page(self, repo: str, url: str | None) -> Page:
        """The page at `url`, or else the first: pull requests in every state, the last updated first."""
        query = "state=all&sort=updated&direction=desc&per_page=100"
        answer = self.api.get(url or f"{self.api.server.api}/repos/{repo}/pulls?{query}")
        if not isinstance(answer.data, list) or not all(map(is_pull, answer.data)):
            raise self._not_understood()
        return Page([self._prepared(pull, repo) for pull in answer.data], answer.next_page)

    def _prepared(self, payload: Pull, repo: str) -> Pull:
        pull = trim(payload)
        repository = repository_of(pull)
        if repository["full_name"].lower() == repo.lower():
            repo = repository["full_name"]
        else:
            self.renamed[repo.lower()] = repository["full_name"]
        if repository.get("fork") and (parent := self._parent_of(repo)):
            repository["parent"] = {"full_name": parent}
        file_under(pull, self.api.server.host, repo)
        return pull

    def _parent_of(self, repo: str) -> str | None:
        """A fork is grouped with its parent, which a pull request's own JSON does not name."""
        if repo not in self._parents:
            parent = None
            with suppress(RefusedError):
                match self.api.get(f"{self.api.server.api}/repos/{repo}").data:
                    case {"parent": {"full_name": str(name)}}:
                        parent = name
            self._parents[repo] = parent
        return self._parents[repo]

    def _not_understood(self) -> RemoteError:
        return RemoteError(f"{self.api.server.api} did not answer as GitHub does. Check that address.")


def fetch_pull(reference: Reference, hosts: Hosts, progress: Progress) -> bytes:
    """One pull request as a seed, under its repository's present name."""
    with closing(Api(hosts.server(reference.host), progress)) as api:
        pulls = Pulls(api)
        pull, _ = pulls.one(reference.repo, reference.number)
    assert pull is not None  # no ETag was sent
    if new_name := pulls.renamed.get(reference.repo.lower()):
        file_under(pull, reference.host, new_name)
    return encode([pull])
