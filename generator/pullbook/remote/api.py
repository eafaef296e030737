"""GitHub's REST API, one request at a time, as GitHub asks."""

from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache
from time import sleep, time
from typing import NamedTuple
from urllib.parse import urljoin

import httpx

from pullbook.github import RepoKey
from pullbook.github.references import Reference
from pullbook.progress import Progress
from pullbook.remote import HostError, RefusedError, RemoteError, ServerError
from pullbook.remote.hosts import Hosts, Server
from pullbook.remote.store import Pull, encode, file_under, is_pull, repository_of, trim

API_VERSION = "2022-11-28"  # later ones drop `merge_commit_sha`
TIMEOUT_SECONDS = 30.0
LONGEST_WAIT_SECONDS = 300  # past this, stopping and resuming later beats holding a terminal or a CI job
_TRIES = 4
_REDIRECTS = 5
_MOST_UNANSWERED = 3  # addresses in a row, after which the fault is taken to be the host's


class Reply(NamedTuple):
    """A successful response."""

    data: object
    etag: str | None = None
    next_page: str | None = None
    unchanged: bool = False


class Api:
    """A connection to one host's API, which retries and waits out rate limits."""

    def __init__(self, server: Server, progress: Progress) -> None:
        self.server = server
        self._progress = progress
        self._stopped: HostError | None = None
        self._unanswered = 0
        self._may_ask_anonymously = bool(server.token)
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": "pullbook",
            "X-GitHub-Api-Version": API_VERSION,
        }
        if server.token:
            headers["Authorization"] = f"Bearer {server.token}"
        try:
            self._client = httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS)
        except (ValueError, ImportError, OSError, httpx.InvalidURL):
            raise HostError("the proxy or certificate variables cannot be used. Check them.") from None

    def close(self) -> None:
        """Close the connection."""
        self._client.close()

    def serves(self, url: str) -> bool:
        """Whether `url` is this API's. No other is asked, so no redirect or link leads the token away."""
        try:
            asked, own = httpx.URL(url), httpx.URL(self.server.api)
        except httpx.InvalidURL:
            return False
        return (asked.scheme, asked.netloc) == (own.scheme, own.netloc)

    def get(self, url: str, etag: str | None = None) -> Reply:
        """Request `url`."""
        if self._stopped:
            raise self._stopped
        try:
            return self._reply(self._follow(url, {"If-None-Match": etag} if etag else {}))
        except HostError as error:
            self._stopped = error
            raise

    def _follow(self, url: str, headers: dict[str, str]) -> httpx.Response:
        for _ in range(_REDIRECTS):
            if not self.serves(url):
                raise RemoteError(f"{self.server.api} pointed to another host, which was not contacted.")
            response = self._send(url, headers)
            if response.status_code == httpx.codes.FORBIDDEN and self._may_ask_anonymously:
                response = self._send_anonymously(url, headers) or response
            if not response.next_request:
                return response
            url = str(response.next_request.url)
        raise RemoteError(f"{self.server.api} redirects in a circle. Try again later.")

    def _send(self, url: str, headers: dict[str, str]) -> httpx.Response:
        failure: RemoteError
        for attempt in range(_TRIES):
            pause: float = 2**attempt
            is_last = attempt == _TRIES - 1
            try:
                response = self._client.get(url, headers=headers)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                raise HostError(self._unreachable(error)) from None
            except httpx.RequestError as error:
                if is_last:
                    self._unanswered += 1
                kind = HostError if self._unanswered >= _MOST_UNANSWERED else ServerError
                failure = kind(self._unreachable(error))
            else:
                self._unanswered = 0
                if is_rate_limit(response):
                    pause = _limit_pause(response, attempt)
                    failure = self._limited(pause)
                elif response.is_server_error:
                    failure = ServerError(f"the server failed with {response.status_code}. Try again later.")
                else:
                    return response
            if is_last or pause > LONGEST_WAIT_SECONDS:
                break
            self._wait(round(pause))
        raise failure

    def _send_anonymously(self, url: str, headers: dict[str, str]) -> httpx.Response | None:
        """Try once without the token: an IP allow list can refuse it what anyone may read."""
        request = self._client.build_request("GET", url, headers=headers)
        del request.headers["Authorization"]
        try:
            response = self._client.send(request)
        except httpx.RequestError:
            return None
        if is_rate_limit(response):
            self._may_ask_anonymously = False  # to carry on would risk a ban
        return None if response.is_error else response

    def _wait(self, seconds: int) -> None:
        for waited in range(seconds):
            self._progress(f"Waiting for {self.server.host}, in seconds", waited, seconds)
            sleep(1)

    def _reply(self, response: httpx.Response) -> Reply:
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return Reply(None, unchanged=True)
        if not response.is_success:
            raise self._refusal(response)
        try:
            data = response.json()
        except (ValueError, RecursionError):
            raise RemoteError(f"{self.server.api} did not answer in JSON. Check that address.") from None
        link = response.links.get("next", {}).get("url")
        return Reply(data, response.headers.get("etag"), link and urljoin(str(response.url), link))

    def _refusal(self, response: httpx.Response) -> RemoteError:
        server = self.server
        if response.status_code == httpx.codes.UNAUTHORIZED:
            cause = "the token was refused" if server.token else "it needs a token"
            return HostError(f"{cause}. To give a valid one, {server.token_advice}.")
        if response.status_code == httpx.codes.NOT_FOUND:
            advice = "check that the token may read it" if server.token else server.token_advice
            given = "name" if response.url.path.endswith("/releases") else "name and number"
            return RefusedError(f"not found. Check the {given}; if it is private, {advice}.")
        said = server.redact(_message(response))[:200].rstrip(".")
        needed = response.headers.get("x-accepted-github-permissions")
        advice = f"Give the token the permission {needed}." if needed else "Check that you may read it."
        return RefusedError(f"refused with {response.status_code}: {said}. {advice}")

    def _unreachable(self, error: httpx.RequestError) -> str:
        cause = self.server.redact(str(error)).rstrip(".") or "no answer"
        return f"{self.server.api} cannot be reached ({cause}). Check the network, and run again."

    def _limited(self, pause: float) -> HostError:
        until = datetime.fromtimestamp(time() + pause + 59, UTC)
        higher = "" if self.server.token else f" For a higher limit, {self.server.token_advice}."
        return HostError(f"the rate limit is used up. Run again after {until:%H:%M} UTC to go on.{higher}")


def _message(response: httpx.Response) -> str:
    try:
        return str(response.json()["message"])
    except (ValueError, TypeError, KeyError):
        return response.reason_phrase


def is_rate_limit(response: httpx.Response) -> bool:
    """Whether waiting would help. A 403 is either a limit or a lack of permission."""
    if response.status_code != httpx.codes.FORBIDDEN:
        return response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return (
        "retry-after" in response.headers
        or response.headers.get("x-ratelimit-remaining") == "0"
        or any(words in _message(response).lower() for words in ("rate limit", "abuse detection"))
    )


def _limit_pause(response: httpx.Response, attempt: int) -> float:
    """In the order that GitHub documents."""
    after, reset = (_seconds(response.headers.get(name, "")) for name in ("retry-after", "x-ratelimit-reset"))
    if after is not None:
        return after
    if reset is not None and response.headers.get("x-ratelimit-remaining") == "0":
        return max(reset - time(), 0) + 1
    return 60 << attempt


def _seconds(header: str) -> int | None:
    return int(header) if header.isdecimal() and len(header) <= 10 else None


class PullsPage(NamedTuple):
    """One page of a repository's pull requests."""

    pulls: list[Pull]
    next_page: str | None


class Pulls:
    """Asks one host for pull requests, singly or a page at a time.

    Gives each the repository name that it was asked for, and remembers any newer name.
    Under its new name a pull request would be a second entry, beside the saved page or the history.
    """

    def __init__(self, api: Api) -> None:
        self.api = api
        self.renamed: dict[RepoKey, str] = {}
        self._parent_of = cache(self._ask_for_parent)

    def one(self, repo: str, number: int, etag: str | None = None) -> tuple[Pull | None, str | None]:
        """The pull request and its ETag. It is None if `etag` is still current."""
        reply = self.api.get(f"{self._url_of(repo)}/pulls/{number}", etag)
        if reply.unchanged and etag:
            return None, etag
        if not is_pull(reply.data) or reply.data["number"] != number:
            raise self._not_understood()
        return self._prepared(reply.data, repo), reply.etag

    def page(self, repo: str, link: str | None, size: int) -> PullsPage:
        """The page at GitHub's own `link`, or else the first `size` in any state, the last updated first."""
        query = f"state=all&sort=updated&direction=desc&per_page={size}"
        reply = self.api.get(link or f"{self._url_of(repo)}/pulls?{query}")
        if not isinstance(reply.data, list) or not all(map(is_pull, reply.data)):
            raise self._not_understood()
        return PullsPage([self._prepared(pull, repo) for pull in reply.data], reply.next_page)

    def _url_of(self, repo: str) -> str:
        return f"{self.api.server.api}/repos/{repo}"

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
            match self.api.get(self._url_of(repo)).data:
                case {"parent": {"full_name": str(name)}}:
                    return name
        return None

    def _not_understood(self) -> RemoteError:
        return RemoteError(f"{self.api.server.api} did not answer as GitHub does. Check that address.")


def fetch_pull(reference: Reference, hosts: Hosts, progress: Progress) -> bytes:
    """One pull request as a seed, under its repository's present name."""
    with closing(Api(hosts.server(reference.host), progress)) as api:
        pulls = Pulls(api)
        pull, _ = pulls.one(reference.repo, reference.number)
    assert pull is not None  # no ETag was sent
    if new_name := pulls.renamed.get(reference.repository):
        file_under(pull, reference.host, new_name)
    return encode([pull])
