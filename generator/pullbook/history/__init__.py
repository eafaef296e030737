"""Git history as a source: what landed, which releases have it, and what was reverted."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pullbook.history.git import Clone, GitError
from pullbook.model import History
from pullbook.problems import Problem, Severity
from pullbook.progress import Progress, silent
from pullbook.settings import HistorySource

__all__ = ["has_message", "read_history"]


def read_history(
    source: HistorySource,
    clone: Path,
    progress: Progress = silent,
    cache: Path | None = None,
    asked: Mapping[str, str] | None = None,
) -> History:
    """Read a clone, or recall it from the `cache` folder. What stands in the way becomes a problem.

    `asked` names further commits, which each landing then says whether it is in.
    """
    place = f"history of {source.repo}"

    def unread(message: str, severity: Severity = "error") -> History:
        return History(None, problems=(Problem(place, message, severity),))

    if not os.path.exists(clone):
        if source.is_remote:
            return unread("it is not synced yet. Run `pullbook sync` to bring it.", "notice")
        return unread(f"{clone} does not exist. Clone it there, or correct `git` in the settings.")

    # Imported here so that a site with no clone starts sooner.
    from pullbook.history.reader import read_clone

    try:
        return read_clone(source, Clone(clone), progress, cache, asked or {})
    except GitError as error:
        return unread(str(error))


def has_message(clone: Path, pattern: str) -> bool:
    """Whether any commit's message matches an extended regular expression. A broken clone has none."""
    with suppress(GitError):
        return Clone(clone).has_message(pattern)
    return False
