"""Run git against one remote, with its token, and say why it failed."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pullbook.history.git.runner import start_git
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.hosts import Server
from pullbook.remote.refs import BRANCHES, TAGS
from pullbook.support.files import writing

STALL_SECONDS = 120

LIST = ("ls-remote", "--symref", "origin", "HEAD", f"{BRANCHES}*", f"{TAGS}*")
FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--stdin", "origin")
PARTIAL = ("remote.origin.promisor=true", "remote.origin.partialCloneFilter=tree:0")

_SETTINGS = (
    "fetch.unpackLimit=1",  # a pack arrives whole or not at all, and can be moved to another clone
    "http.lowSpeedLimit=100",  # bytes a second
    # Tidying stays in the foreground, where the lock covers it.
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "gc.writeCommitGraph=false",
)
# A ref's name may be any bytes, and is handed back to git.
_TEXT = {"stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "surrogateescape"}
_TOKEN_VARIABLE = "PULLBOOK_GIT_TOKEN"
_TOKEN_HELPER = f'!f() {{ echo username=x-access-token; echo "password=${_TOKEN_VARIABLE}"; }}; f'
# Set when Pullbook runs from a git hook, and they would point git at the user's repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")

# Receiving objects:  45% (450/1000)
_COUNTER = re.compile(r"[0-9]+% \(([0-9]+)/([0-9]+)\)")
# What `git cat-file --batch-check` says of an object that is not there
_MISSING = re.compile(r"^([0-9a-f]+) missing$", re.MULTILINE)
# A host says the same of a repository that it lacks and of one that it will not show.
_NO_REPOSITORY = re.compile(r"could not read Username|Authentication failed|repository '.*' not found")
# How a server declines to send a commit, in the second version of git's protocol and in the first
_NOT_OFFERED = re.compile(r"not our ref|unadvertised object")
# The `user:secret@` of https://user:secret@example.com/app.git
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


class NotOfferedError(RemoteError):
    """The remote will not send a commit that was asked for by its id."""


@dataclass(frozen=True, slots=True)
class RemoteGit:
    """Git, as it is run for one remote."""

    url: str
    server: Server
    scratch: Path
    count: Callable[[int, int], None]  # is told how far a fetch has got
    advice: str  # for a failure whose cause is not known
    settings: Sequence[str] = ()

    def run(self, repository: Path, *arguments: str, lines: Iterable[str] = (), online: bool = False) -> str:
        """Run git with `lines` as its input, and return what it printed."""
        command = (*(part for each in self._remote() if online for part in ("-c", each)), *arguments)
        printed = []
        # The input is a file, so that no pipe can fill up.
        with writing(self.scratch), tempfile.TemporaryFile(dir=self.scratch) as stdin:
            stdin.write("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))
            stdin.seek(0)
            with start_git(
                repository, command, self._environment(), RemoteError, stdin=stdin, **_TEXT
            ) as git:
                for line in git.stdout or ():
                    if counter := _COUNTER.search(line):
                        self.count(int(counter[1]), int(counter[2]))
                    else:
                        printed.append(line)
        if git.returncode:
            raise self._failure(printed)
        return "".join(printed)

    def missing(self, repository: Path, objects: Iterable[str]) -> set[str]:
        """Those of some objects that a repository lacks."""
        return set(_MISSING.findall(self.run(repository, "cat-file", "--batch-check", lines=objects)))

    @property
    def _token(self) -> str | None:
        return self.server.token if self.url.startswith(f"{self.server.web}/") else None

    def _remote(self) -> Iterator[str]:
        # The remote is described anew for each command, and never stored. Its URL may hold a password. And
        # git fetches what a partial clone lacks whenever it is read, without end if a pack is damaged.
        yield from (f"remote.origin.url={self.url}", f"http.lowSpeedTime={STALL_SECONDS}")
        yield from (*_SETTINGS, *self.settings)
        if self._token:
            # Unlike a header, a helper is asked host by host, so a redirect cannot carry the token away.
            # The empty one switches off the user's own, which would store it.
            yield from (f"credential.{self.server.web}.helper={helper}" for helper in ("", _TOKEN_HELPER))

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
        token = {_TOKEN_VARIABLE: self._token} if self._token else {}
        return inherited | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"} | token

    def _failure(self, lines: list[str]) -> RemoteError:
        complaints = [line for line in lines if line.startswith(("fatal:", "error:"))] or lines[-1:]
        said = complaints[0].split(": ", 1)[-1].strip().rstrip(".") if complaints else "it was stopped"
        said = self.server.redact(_CREDENTIALS.sub("", said))
        if _NO_REPOSITORY.search(said):
            advice = f"Check its name; if it is private, {self.server.token_advice}."
            return RefusedError(f"git failed: {said}. {advice}")
        kind = NotOfferedError if _NOT_OFFERED.search(said) else RemoteError
        return kind(f"git failed: {said}. {self.advice}")


@contextmanager
def scratch_beside(clone: Path) -> Iterator[Path]:
    """A folder from which files can be moved into a clone. Any that a killed run left is removed."""
    with writing(clone.parent):
        clone.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in clone.parent.glob(f".{clone.name}.*"):
            remove_tree(abandoned)
        scratch = Path(tempfile.mkdtemp(prefix=f".{clone.name}.", dir=clone.parent))
    try:
        yield scratch
    finally:
        remove_tree(scratch)


def remove_tree(folder: Path) -> None:
    """Git makes its packs read-only, and Windows deletes no such file."""
    for file in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        with suppress(OSError):
            if not file.is_symlink():
                file.chmod(stat.S_IREAD | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def move_packs(source: Path, clone: Path) -> set[str]:
    """Give a clone another's packs, and return their names. Git finds each by its index, so that is last."""
    files = sorted(source.glob("objects/pack/*"), key=lambda file: file.suffix == ".idx")
    for file in files:
        if not (place := clone / "objects/pack" / file.name).exists():
            file.rename(place)
    return {file.name for file in files}
