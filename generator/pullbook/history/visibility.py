"""Which repositories are known to be public or private: by the settings, or by what `sync` learnt."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pullbook.github import RepoKey
from pullbook.history.public_commits import reads_own_commits
from pullbook.settings import HistorySource, Workspace
from pullbook.support.files import write_atomically, writing

Visibility = Literal["public", "private"]

_PRIVATE_FIRST: tuple[Visibility, ...] = ("private", "public")
_PRIVATE_LIST = ".private"
_PASSWORD = re.compile(r"(?<=://)[^/]*@")


def visibility_of(workspace: Workspace, source: HistorySource, pinned: str | None) -> Visibility | None:
    """What is known of a history, and of the commit that is `pinned` in it. None if nobody has checked."""
    if source.private is not None:
        return "private" if source.private else "public"
    learnt = learnt_of(workspace, source)
    if learnt == "public" and workspace.route_of(source).clones:
        return None if reads_own_commits(workspace, source, pinned) else learnt
    return learnt


def private_histories(workspace: Workspace) -> set[RepoKey]:
    """The listed repositories that are known to be private, even those that hold the user's own code."""
    return {
        source.key
        for source in (*workspace.settings.history, *workspace.left_out)
        if source.private or (source.private is None and learnt_of(workspace, source) == "private")
    }


def learnt_of(workspace: Workspace, source: HistorySource) -> Visibility | None:
    """What `sync` learnt of a history, unless its source has changed since."""
    for visibility in _PRIVATE_FIRST:
        with suppress(OSError):
            if _file(workspace, source, visibility).read_bytes() == _fingerprint(workspace, source):
                return visibility
    return None


def remember(workspace: Workspace, source: HistorySource, learnt: Visibility | None) -> None:
    """Replace what was learnt of a history."""
    for visibility in _PRIVATE_FIRST:
        if visibility != learnt:
            with writing(file := _file(workspace, source, visibility)):
                file.unlink(missing_ok=True)
    if learnt:
        write_atomically(_file(workspace, source, learnt), _fingerprint(workspace, source))


def _file(workspace: Workspace, source: HistorySource, visibility: Visibility) -> Path:
    """The Pages workflow looks for this file, to tell which clones it may cache."""
    return workspace.cache / "visibility" / visibility / source.host.replace(":", "_") / source.key.repo


def _fingerprint(workspace: Workspace, source: HistorySource) -> bytes:
    """A new password makes no new source."""
    places = [_PASSWORD.sub("", place or "") for place in (source.git, workspace.route_of(source).url)]
    return hashlib.sha256(repr(places).encode()).hexdigest().encode()


def listed_as_private(workspace: Workspace) -> set[RepoKey]:
    """The repositories of saved pull requests that a `sync`, on any machine, found to be private."""
    try:
        lines = (workspace.synced / _PRIVATE_LIST).read_text("utf-8", errors="replace").split()
    except (FileNotFoundError, NotADirectoryError):
        return set()
    return {RepoKey.of(*line.split("/", 1)) for line in lines if "/" in line}


def list_as_private(workspace: Workspace, repositories: Iterable[RepoKey]) -> None:
    """Replace that list. It is committed with the seeds, since the JSON that shows them private is not."""
    file = workspace.synced / _PRIVATE_LIST
    if lines := "".join(f"{key.host}/{key.repo}\n" for key in sorted(repositories)):
        write_atomically(file, lines.encode())
    elif file.exists():
        with writing(file):
            file.unlink()
