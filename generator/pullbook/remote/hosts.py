"""Which hosts may be contacted, where they are, and which token each one gets."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from pullbook.github import GITHUB
from pullbook.github.references import HOST
from pullbook.problems import UsageError

_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")

# https://git.example.com/api/v3
_ADDRESS = re.compile(rf"https?://{HOST}(?:/[\w./-]*)?", re.ASCII)
# localhost:8080, 127.0.0.1
_LOOPBACK = re.compile(r"(?:localhost|127\.[0-9.]+)(?::[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Server:
    """One host's addresses, and its token."""

    host: str
    web: str
    api: str
    token: str | None = field(repr=False)

    @property
    def token_advice(self) -> str:
        """How to give this host a token, as the end of a sentence."""
        if _is_cloud(self.host):
            return "set GH_TOKEN"
        return f"set GH_HOST={self.host} and GH_ENTERPRISE_TOKEN"

    def without_token(self) -> "Server":
        """The same host, for a request that must not be signed."""
        return replace(self, token=None)

    def redact(self, text: str) -> str:
        """Hide the token in a text."""
        return text.replace(self.token, "***") if self.token else text


class Hosts:
    """What the environment and the settings say about hosts. A seed has no say."""

    def __init__(self, environment: Mapping[str, str], configured: Iterable[str]) -> None:
        self._environment = environment
        self._web = _address(environment, "GITHUB_SERVER_URL")
        self._api = _address(environment, "GITHUB_API_URL")
        chosen = _chosen_host(environment)
        served = urlsplit(self._web).netloc.lower() if self._web else None
        # A loopback address is a tunnel or a stand-in for a host, and not a host of its own.
        actions = None if _LOOPBACK.fullmatch(served or "") else served
        self.default = chosen or actions or GITHUB
        self._addressed = {actions or self.default, served}  # the hosts that those two addresses are for
        self._named = {GITHUB, chosen, served, *configured}
        # A job's token belongs to the server that runs the job, even where gh would offer it to github.com.
        self._token_host = actions or (self.default if _is_cloud(self.default) else GITHUB)
        self._enterprise_hosts = {host for host in (chosen, actions) if host} or set(configured)

    def is_named(self, host: str) -> bool:
        """Whether the user named this host, so that it may be contacted."""
        return host in self._named

    def server(self, host: str) -> Server:
        """Give a host's addresses and its token."""
        web, api = (self._web, self._api) if host in self._addressed else (None, None)
        web = web or f"https://{host}"
        usual_api = f"https://api.{host}" if _is_cloud(host) and web == f"https://{host}" else f"{web}/api/v3"
        return Server(host, web, api or usual_api, self._token(host))

    def _token(self, host: str) -> str | None:
        names = (
            *(_ENTERPRISE_TOKENS if host in self._enterprise_hosts and not _is_cloud(host) else ()),
            *(_TOKENS if host == self._token_host else ()),
        )
        for name in names:
            if token := self._environment.get(name, "").strip():
                if not re.fullmatch(r"[!-~]+", token):
                    raise UsageError(f"{name}: this has characters that no token has. Copy the token again.")
                return token
        return None


def _is_cloud(host: str) -> bool:
    return host == GITHUB or host.endswith(".ghe.com")


def _chosen_host(environment: Mapping[str, str]) -> str | None:
    host = environment.get("GH_HOST", "").strip().lower()
    if host and not re.fullmatch(HOST, host):
        raise UsageError("GH_HOST: expected a host's name alone, such as git.example.com.")
    return host or None


def _address(environment: Mapping[str, str], name: str) -> str | None:
    address = environment.get(name, "").strip().rstrip("/")
    if address and not _ADDRESS.fullmatch(address):
        raise UsageError(f"{name}: expected an address such as https://git.example.com.")
    return address or None
