"""Which repositories are known to be public or private: by the settings, or by what `sync` learnt."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pullbook.github import RepoKey
from pullbook.history.git import Clone, GitError
from pullbook.settings import HistorySource, Workspace
from pullbook.support.files import write_atomically, writing

Visibility = Literal["public", "private"]

_PRIVATE_FIRST: tuple[Visibility, ...] = ("private", "public")
_PRIVATE_LIST = ".private"
_PASSWORD = re.compile(r"(?<=://)[^/]*@")


def visibility_of(workspace: Workspace, source: HistorySource) -> Visibility | None:
    """What is known of a history. None if nobody has checked it."""
    if source.private is not None:
        return "private" if source.private else "public"
    learnt = learnt_of(workspace, source)
    if learnt == "public" and any(
        _has_own_commits(clone, source) for clone in map(Clone, workspace.route_of(source).clones)
    ):
        return None
    return learnt


def learnt_of(workspace: Workspace, source: HistorySource) -> Visibility | None:
    """What `sync` learnt of a history, unless its source has changed since."""
    for visibility in _PRIVATE_FIRST:
        with suppress(OSError):
            if _mark(workspace, source, visibility).read_bytes() == _fingerprint(workspace, source):
                return visibility
    return None


def remember(workspace: Workspace, source: HistorySource, learnt: Visibility | None) -> None:
    """Replace what was learnt of a history."""
    for visibility in _PRIVATE_FIRST:
        if visibility != learnt:
            with writing(mark := _mark(workspace, source, visibility)):
                mark.unlink(missing_ok=True)
    if learnt:
        write_atomically(_mark(workspace, source, learnt), _fingerprint(workspace, source))


def _mark(workspace: Workspace, source: HistorySource, visibility: Visibility) -> Path:
    """The Pages workflow looks for this file, to tell which clones it may cache."""
    return workspace.cache / "visibility" / visibility / source.host.replace(":", "_") / source.key.repo


def _fingerprint(workspace: Workspace, source: HistorySource) -> bytes:
    """A new password makes no new source."""
    places = [_PASSWORD.sub("", place or "") for place in (source.git, workspace.route_of(source).url)]
    return hashlib.sha256(repr(places).encode()).hexdigest().encode()


def _has_own_commits(clone: Clone, source: HistorySource) -> bool:
    """Whether the history's branches or the tags have commits that were never pushed to the origin."""
    try:
        if not clone.ask("for-each-ref", "--count=1", "refs/remotes/origin"):
            return False  # a bare clone keeps no record of what its origin has
        others = ("--branches", "--remotes", "--not", "--remotes=origin")
        unpushed = set(clone.ask("rev-list", *others).split())
        tips, default = clone.branches()
        read = [tips.get(name) for name in source.branches or [default or ""]]
        return not unpushed.isdisjoint([*read, *(commit for commit, _ in clone.tags().values())])
    except GitError:
        return True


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
