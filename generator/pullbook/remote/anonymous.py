"""Ask a host, as a stranger would, whether a repository may be cloned.

Git is not used for the request, since it finds credentials in more places than can be switched off.
"""

import os
import re
from pathlib import Path
from subprocess import DEVNULL

import httpx

from pullbook.history.runner import start_git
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
_HEADERS = {"User-Agent": "git/2 (pullbook)", "Git-Protocol": "version=2"}
_REFUSALS = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND)


def ask_visibility(url: str, clone: Path, hosts: Hosts) -> Visibility:
    """Whether anyone may read the repository that `clone` has from `url`. Raises if there is no telling."""
    address = _web_address(_as_git_rewrites(url, clone), hosts)
    try:
        response = httpx.get(
            f"{address}/info/refs?service=git-upload-pack",
            headers=_HEADERS,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
        )
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError, OSError):
        raise RemoteError(f"{address} cannot be reached") from None
    if response.is_success and _REFS.match(response.content):
        return "public"
    if response.status_code in _REFUSALS and not is_rate_limit(response):
        return "private"
    raise RemoteError(f"{address} answered {response.status_code}, and not as git does")


def _as_git_rewrites(url: str, clone: Path) -> str:
    """The user's `insteadOf` settings can send git to another host than the URL names."""
    git_dir = clone / ".git" if os.path.exists(clone / ".git") else clone
    arguments = ("ls-remote", "--get-url", "--", url)
    with start_git(git_dir, arguments, dict(os.environ), RemoteError, stderr=DEVNULL) as git:
        return os.fsdecode(git.communicate()[0]).strip()


def _web_address(url: str, hosts: Hosts) -> str:
    """The same repository over HTTP, with no user's name, password or query."""
    web = _WEB.fullmatch(url)
    found = web or _SSH_URL.fullmatch(url) or _SSH.fullmatch(url)
    if not found:
        raise RemoteError("its source has no web address to ask")
    host = found["host"].lower()
    server = f"http://{host}" if web and web["scheme"].lower() == "http" else hosts.server(host).web
    return f"{server}/{found['path']}".rstrip("/")
