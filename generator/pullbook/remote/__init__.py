"""The only code that uses the network. It fills the seeds folder and the clones, so builds stay offline."""

from pullbook.problems import PullbookError


class RemoteError(PullbookError):
    """Fetching from one repository failed. The message gives the cause and the next step, not the place."""


class RefusedError(RemoteError):
    """The server will not give this one thing, but may give others."""


class ServerError(RemoteError):
    """The server failed, or took too long, over this one request. A smaller or another one may succeed."""


class HostError(RemoteError):
    """Nothing more can be had from this host's API in this run."""
