"""Start git. Reading a history and syncing one each give it an environment of their own."""

from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

OLDEST_GIT = "2.32"  # the first with GIT_CONFIG_GLOBAL, which keeps the user's settings out of a history


def start_git(
    git_dir: Path, arguments: tuple[str, ...], env: dict[str, str], failure: type[Exception], **streams: Any
) -> Popen[Any]:
    """Start git with its output on a pipe, or raise `failure`. `streams` are options of `Popen`."""
    try:
        return Popen(["git", f"--git-dir={git_dir}", *arguments], env=env, stdout=PIPE, **streams)
    except OSError as error:
        cause = f"git is not installed, or cannot be run ({error.strerror})"
        raise failure(f"{cause}. Install git {OLDEST_GIT} or later, and put it on PATH.") from None
