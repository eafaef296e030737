"""Which commits of a local clone its public source has. The others may be private work.

A clone's own record cannot prove it. A bare clone keeps none, and `origin/main` stays as it was when the
origin's URL is changed. So `sync` asks the source, and its answer is kept here.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from pullbook.history.git.clone import Clone, GitError
from pullbook.settings import HistorySource, Workspace
from pullbook.support.files import write_atomically

_FETCHED = "--remotes=origin"


class _Found(NamedTuple):
    """What `sync` found of one clone."""

    public: list[str]  # commits that the source has, and so has the ancestors of
    # Whether the clone's `origin/*` were true to the source. If so, a later `git pull` needs no new check.
    trusts_origin: bool


def check_commits(
    workspace: Workspace, source: HistorySource, pin: str | None, ask: Callable[[set[str]], set[str]]
) -> None:
    """Keep which of a clone's tips its source has. `ask` picks those out of some commits."""
    folders = workspace.route_of(source).clones
    clone = Clone(folders[0])
    tips = set(clone.ask("rev-list", "--no-walk", "--branches", "--remotes", "--tags").split())
    if pinned := pin and clone.commit_named(pin):
        tips.add(pinned)
    public = sorted(ask(tips))
    # A push moves `origin/main` too, wherever it goes.
    is_direct = len(folders) == 1 and not clone.ask("config", "--get", "remote.origin.pushurl")
    trusts_origin = is_direct and not _goes_beyond(clone, public, [_FETCHED])
    write_atomically(_file(workspace, source), json.dumps(_Found(public, trusts_origin)).encode())


def reads_own_commits(workspace: Workspace, source: HistorySource, pinned: str | None) -> bool:
    """Whether a history's branches, its tags or a pinned commit have any that is not known to be public."""
    clone = Clone(workspace.clone_of(source))
    try:
        found = _Found(*json.loads(_file(workspace, source).read_bytes()))
        public = [*found.public]
        if found.trusts_origin:
            public += clone.ask("rev-parse", _FETCHED).split()
        tips, default = clone.branches()
        names = source.branches or ([default] if default in tips else ["main", "master"])
        read = filter(None, (*map(tips.get, names), pinned))
        return _goes_beyond(clone, public, ["--tags", *read])
    except (GitError, OSError, ValueError, TypeError):
        return True


def _goes_beyond(clone: Clone, known: Iterable[str], revisions: Iterable[str]) -> bool:
    """Whether some revisions reach a commit that the `known` ones do not."""
    arguments = ("rev-list", "--max-count=1", "--ignore-missing", *revisions, "--stdin")
    return any(clone.stream(arguments, "".join(f"^{commit}\n" for commit in known)))


def _file(workspace: Workspace, source: HistorySource) -> Path:
    host = source.host.replace(":", "_")
    return workspace.cache / "histories" / host / source.key.repo / "public-commits.json"
