"""Ask a host, as a stranger would, whether a repository may be cloned, and which commits it has.

Git is not used for the request, since it finds credentials in more places than can be switched off.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from subprocess import DEVNULL

import httpx

from pullbook.history.git.runner import start_git
from pullbook.history.visibility import Visibility
from pullbook.remote import RemoteError
from pullbook.remote.api import TIMEOUT_SECONDS, is_rate_limit
from pullbook.remote.hosts import Hosts

# https://user:secret@example.com:8443/octo/app.git
_WEB = re.compile(r"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[^/?#]+)/?(?P<path>[^?#]*).*", re.IGNORECASE)
# git@example.com:octo/app.git, ssh://git@example.com/octo/app.git. Another port may be another service.
_SSH = re.compile(r"(?:[^/@:]+@)?(?P<host>[\w.-]+):(?!//)/?(?P<path>.+)")
_SSH_URL = re.compile(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::22)?/(?P<path>.+)")
# How git's answer starts: in the first version of its protocol, in the second, and from a plain file server
_REFS = re.compile(rb"[0-9a-f]{4}(?:# service=git-upload-pack|version 2)|[0-9a-f]{40,64}\t")
# 003f1a2b…9f refs/heads/main, with its length first. A plain file server gives no length, and a tab.
_TIP = re.compile(r"([0-9a-f]{64}|[0-9a-f]{40})[ \t](?:HEAD|refs/)")
_IN_COMMON = re.compile(r"ACK ([0-9a-f]+) common")
_LIST_REFS = "/info/refs?service=git-upload-pack"
_FETCH_HEADERS = {
    "Content-Type": "application/x-git-upload-pack-request",
    "Accept": "application/x-git-upload-pack-result",
}
_REFUSALS = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND)


def web_address(url: str, clone: Path, hosts: Hosts) -> str:
    """Where `clone` fetches `url` from, but over HTTP, and with no user's name, password or query."""
    url = _as_git_rewrites(url, clone)
    web = _WEB.fullmatch(url)
    found = web or _SSH_URL.fullmatch(url) or _SSH.fullmatch(url)
    if not found:
        raise RemoteError("its source has no web address to ask")
    host = found["host"].lower()
    server = f"http://{host}" if web and web["scheme"].lower() == "http" else hosts.server(host).web
    return f"{server}/{found['path']}".rstrip("/")


def ask_visibility(address: str) -> Visibility:
    """Whether anyone may read a repository. Raises if there is no telling."""
    response = _request(address, _LIST_REFS, {"Git-Protocol": "version=2"})  # which lists none yet
    if response.is_success and _REFS.match(response.content):
        return "public"
    if response.status_code in _REFUSALS and not is_rate_limit(response):
        return "private"
    raise _unclear(address, response)


def commits_at(address: str, commits: set[str]) -> set[str]:
    """Those of some commits that a public repository has.

    Its refs show only its tips. For the rest, this begins a fetch and offers them, in the first version of
    git's protocol, which every server speaks. The server says which it has too, and sends nothing more.
    """
    listing = _request(address, _LIST_REFS, {})
    if not (listing.is_success and _REFS.match(listing.content)):
        raise _unclear(address, listing)
    tips = _TIP.findall(listing.text)
    listed, unlisted = commits.intersection(tips), commits.difference(tips)
    if not tips or not unlisted or "# service=" not in listing.text:  # a plain file server cannot be asked
        return listed
    offer = _packets([f"want {tips[0]} multi_ack_detailed"]) + _packets(f"have {c}" for c in sorted(unlisted))
    moved_to = str(listing.url).removesuffix(_LIST_REFS)
    answer = _request(moved_to, "/git-upload-pack", _FETCH_HEADERS, offer.encode())
    if not (answer.is_success and answer.text.rstrip().endswith("NAK")):  # which ends any list of commits
        raise _unclear(address, answer)
    return listed | unlisted.intersection(_IN_COMMON.findall(answer.text))


def _packets(lines: Iterable[str]) -> str:
    """Git puts its length before each line, and 0000 after the last."""
    return "".join(f"{len(line) + 5:04x}{line}\n" for line in lines) + "0000"


def _request(address: str, path: str, headers: dict[str, str], body: bytes | None = None) -> httpx.Response:
    try:
        return httpx.request(
            "POST" if body else "GET",
            f"{address}{path}",
            headers={"User-Agent": "git/2 (pullbook)", **headers},
            content=body,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
        )
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError, OSError):
        raise RemoteError(f"{address} cannot be reached") from None


def _unclear(address: str, response: httpx.Response) -> RemoteError:
    return RemoteError(f"{address} answered {response.status_code}, and not as git does")


def _as_git_rewrites(url: str, clone: Path) -> str:
    """The user's `insteadOf` settings can send git to another host than the URL names."""
    git_dir = clone / ".git" if os.path.exists(clone / ".git") else clone
    arguments = ("ls-remote", "--get-url", "--", url)
    with start_git(git_dir, arguments, dict(os.environ), RemoteError, stderr=DEVNULL) as git:
        return os.fsdecode(git.communicate()[0]).strip()
