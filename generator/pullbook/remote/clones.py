"""Keep a bare clone that has a repository's commits and tags, but none of its files."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from pullbook.files import writing
from pullbook.progress import Progress
from pullbook.remote.errors import RemoteError
from pullbook.remote.hosts import Server

STALL_SECONDS = 120

_FETCH = (
    "fetch", "--progress", "--atomic", "--prune", "--no-write-fetch-head", "--filter=tree:0",
    "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*",
)  # fmt: skip
_SETTINGS = (
    "remote.origin.promisor=true",
    "remote.origin.partialCloneFilter=tree:0",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={STALL_SECONDS}",
    # Tidying stays in the foreground, where the site's lock covers it.
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "gc.writeCommitGraph=false",
)
_TOKEN_VARIABLE = "PULLBOOK_GIT_TOKEN"
_TOKEN_HELPER = f'!f() {{ echo username=x-access-token; echo "password=${_TOKEN_VARIABLE}"; }}; f'
# Set when Pullbook runs from a git hook, and they would point git at the user's repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")

# Receiving objects:  45% (450/1000)
_COUNTER = re.compile(r"[0-9]+% \(([0-9]+)/([0-9]+)\)")
# ref: refs/heads/main	HEAD
_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)
# The `user:secret@` of https://user:secret@example.com/app.git
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


def update_clone(clone: Path, url: str, server: Server, task: str, progress: Progress) -> bool:
    """Fetch into `clone`, or clone afresh if it is missing or damaged. Returns whether anything changed."""
    with writing(clone.parent):
        clone.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in clone.parent.glob(f".{clone.name}.*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{clone.name}.", dir=clone.parent))
    try:
        return _Cloner(url, server, task, progress).update(clone, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class _Cloner:
    def __init__(self, url: str, server: Server, task: str, progress: Progress) -> None:
        self._server = server
        self._task = task
        self._progress = progress
        self._environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
        self._environment |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # The remote is described anew for each command, and never stored. Its URL may hold a password. And
        # git fetches what a partial clone lacks whenever it is read, without end if a pack is damaged.
        self._remote = [f"remote.origin.url={url}", *_SETTINGS]
        if server.token and url.startswith(f"{server.web}/"):
            # Unlike a header, a helper is asked host by host, so a redirect cannot carry the token away.
            # The empty one switches off the user's own, which would store it.
            self._remote += [f"credential.{server.web}.helper={helper}" for helper in ("", _TOKEN_HELPER)]
            self._environment[_TOKEN_VARIABLE] = server.token

    def update(self, clone: Path, scratch: Path) -> bool:
        fresh = scratch / "fresh"
        self._git(fresh, "init", "--bare", "--template=")
        # This fails if the remote is at fault. So a fetch that fails after it is likely the clone's fault.
        head = _DEFAULT_BRANCH.search(
            self._git(fresh, "ls-remote", "--symref", "origin", "HEAD", online=True)
        )
        default_branch = head[1] if head else None
        with suppress(RemoteError):
            self._git(clone, "rev-list", "--quiet", "--all", "--header")  # reads every commit
            before = self._git(clone, "for-each-ref")
            self._fetch(clone, default_branch)
            return self._git(clone, "for-each-ref") != before
        self._fetch(fresh, default_branch)
        with writing(clone):
            with suppress(FileNotFoundError):
                clone.rename(scratch / "damaged")
            fresh.rename(clone)
        return True

    def _fetch(self, repository: Path, default_branch: str | None) -> None:
        self._git(repository, *_FETCH, online=True)
        if default_branch:
            self._git(repository, "symbolic-ref", "HEAD", default_branch)

    def _git(self, repository: Path, *arguments: str, online: bool = False) -> str:
        settings = [part for setting in self._remote for part in ("-c", setting)] if online else []
        try:
            process = subprocess.Popen(
                ["git", f"--git-dir={repository}", *settings, *arguments],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except FileNotFoundError:
            raise RemoteError("git is not installed. Install git 2.31 or later.") from None
        lines = []
        with process:
            for line in process.stdout or ():
                if counter := _COUNTER.search(line):
                    self._progress(self._task, int(counter[1]), int(counter[2]))
                else:
                    lines.append(line)
        if process.returncode:
            raise self._failure(lines)
        return "".join(lines)

    def _failure(self, lines: list[str]) -> RemoteError:
        complaints = [line for line in lines if line.startswith(("fatal:", "error:"))] or lines[-1:]
        said = complaints[0].split(": ", 1)[-1].strip().rstrip(".") if complaints else "it was stopped"
        said = self._server.redact(_CREDENTIALS.sub("", said))
        if "could not read Username" in said or "Authentication failed" in said:
            advice = f"Check its name; if it is private, {self._server.token_advice}."
        else:
            advice = "Check its `repo` and `git` settings, the network and the disk, and run again."
        return RemoteError(f"git failed: {said}. {advice}")
