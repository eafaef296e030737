"""Git history as a source: what landed, which releases have it, and what was reverted."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pullbook.cache.store import Cache
from pullbook.github.references import ISSUE, NUMBER, PULL
from pullbook.history.git.clone import Clone, GitError
from pullbook.model import History, Release, Repository
from pullbook.problems import Problem, Severity
from pullbook.progress import Progress
from pullbook.releases.refs import LATEST, commit_in, tag_for
from pullbook.settings import HistorySource

_MENTION = f"/([a-z0-9_.-]+)(#|{PULL}|{ISSUE})({NUMBER})"  # git and Python both read it


def read_history(
    source: HistorySource, clone: Path, progress: Progress, cache: Cache, asked: Mapping[str, str]
) -> History:
    """Read a clone, or recall it from the cache. What stands in the way becomes a problem.

    `asked` names further commits, which each landing then says whether it is in.
    """
    place = f"history of {source.repo}"

    def unread(message: str, severity: Severity = "error") -> History:
        return History(None, problems=(Problem(place, message, severity),))

    if not os.path.exists(clone):
        if source.is_remote:
            notice = unread("it is not synced yet. Run `pullbook sync` to clone it.", "notice")
            return replace(notice, not_synced=source.repo)
        return unread(f"{clone} does not exist. Clone it there, or correct `git` in the settings.")

    # Imported here so that a site with no clone starts sooner.
    from pullbook.history.reader import read_clone

    try:
        return read_clone(source, Clone(clone), progress, cache, asked)
    except GitError as error:
        return unread(str(error))


def is_kept(source: HistorySource, clone: Path, cache: Cache, asked: Mapping[str, str]) -> bool:
    """Whether `read_history` would only have to recall a history."""
    from pullbook.history.reader import is_traced

    with suppress(GitError):
        return is_traced(source, Clone(clone), cache, asked)
    return False


def size_of(clone: Path) -> int:
    """How many objects a clone has, if it can be read."""
    with suppress(GitError):
        return Clone(clone).count_objects() if os.path.exists(clone) else 0
    return 0


def resolve_ref(
    clone: Path, repository: Repository, text: str, beside: str | None = None
) -> tuple[str, str] | None:
    """The name and commit that a REF means. The family of the tag `beside` settles a doubt."""
    text = repository.branches[0] if text == "HEAD" else text
    if repository.knows(text):
        return text, repository.commit_of(text)
    # A commit outranks a version, even one inside it, as in 2.12.0+5671fd36.
    if "+" not in text and (tag := tag_for(text, repository, beside)):
        return tag, repository.commit_of(tag)
    return None if text == LATEST else find_commit(clone, repository, text)


def find_commit(clone: Path, repository: Repository, text: str) -> tuple[str, str] | None:
    """The name and commit of any tag, version, branch or commit id in a clone, whether a release or not."""
    git = Clone(clone)
    with suppress(GitError):
        local = commit_in(text)
        if commit := git.commit_named(text) or (local and git.commit_named(local)):
            return text, commit
        every = tuple(Release(tag, target, repository.as_of, "") for tag, (target, _) in git.tags().items())
        # A version that names a commit which the clone lacks is not its tag.
        tag = (
            None
            if local
            else tag_for(text, repository)
            or tag_for(text, replace(repository, releases=(), prereleases=every))
        )
        if tag and (commit := git.commit_named(tag)):
            return tag, commit
    return None


def mentioned_in(clone: Path, cache: Cache) -> set[tuple[str, int]]:
    """The bare name and the number of each pull request that a commit names together with its repository."""

    def search() -> set[tuple[str, int]]:
        found = re.findall(_MENTION, Clone(clone).messages(_MENTION).lower())
        return {(name, int(number)) for name, _, number in found}

    with suppress(GitError):  # outside `cached`, so that a failure is not kept
        return cache.cached(("mentions", clone), set[tuple[str, int]], clone_state(clone), search)
    return set()


def clone_state(clone: Path) -> object:
    """A value that changes whenever what is read from a clone could."""
    try:
        return (clone, Clone(clone).state()) if os.path.exists(clone) else None
    except GitError as error:
        return str(error)
