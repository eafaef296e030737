"""Ask git about a clone, without changing it, fetching into it, or heeding the user's settings."""

import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from pullbook.history.git.runner import start_git
from pullbook.support.files import writing_temporary_files
from pullbook.text import clean_line

_ISOLATION = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # stops a lazy fetch in versions that predate the line above
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "0",  # or git makes a system call for each commit
    "LC_ALL": "C",
}
_FORMAT = "%T%n%P%n%ct%n%at%n%aN%n%aE%n%ae%n%ce%n%B%x00"
_CHUNK = 1 << 15  # half of what a pipe holds, so git writes the next chunk while this one is parsed
_YEAR_10000 = 253_402_300_800


class GitError(Exception):
    """The clone cannot be read. The message gives the cause and the next step."""


class Commit(NamedTuple):
    """One commit, as git lists it."""

    id: str
    tree: str
    parents: list[str]
    time: int  # the committer's, in seconds since 1970
    written: str  # the author's time, which a cherry-pick keeps
    author_name: str  # this and the next are as .mailmap corrects them
    author_email: str
    written_email: str
    committer_email: str
    message: str


class Supplier(Protocol):
    """Fills a clone as it is read. It brings what it is asked for, or raises."""

    def bring_sides(self, *commits: str) -> None:
        """Bring some commits with their trees, so that their files can be read."""

    def bring_between(self, old: str, new: str) -> None:
        """Bring the commits that only one side has, with their trees and their parents'."""

    def bring_blobs(self, blobs: Collection[str]) -> None:
        """Bring some files."""


@dataclass(frozen=True, slots=True)
class Clone:
    """A clone on disk, which is only ever read."""

    path: Path
    supplier: Supplier | None = None  # a build has none, so it never fetches

    def is_shallow(self) -> bool:
        """Whether the clone lacks the start of its history."""
        return self.ask("rev-parse", "--is-shallow-repository").strip() == "true"

    def tags(self) -> dict[str, tuple[str, int | None]]:
        """Each tag's name, the id of what it finally points to, and its own time if it is annotated."""
        # An annotated tag is listed twice, the second time as `name^{}` with its target.
        rows = (line.split(" ") for line in self.ask("show-ref", "--tags", "--dereference").split("\n")[:-1])
        targets = {ref.removesuffix("^{}"): target for target, ref in rows}
        listing = self.ask("for-each-ref", "--format=%(refname) %(taggerdate:unix)", "refs/tags")
        times = dict(line.split(" ") for line in listing.split("\n")[:-1])
        return {
            clean_line(ref.removeprefix("refs/tags/")): (target, _seconds(times.get(ref, "")) or None)
            for ref, target in targets.items()
        }

    def tags_behind(self, commit: str) -> set[str]:
        """The tags that a commit descends from."""
        return set(
            self.ask("for-each-ref", "--format=%(refname:strip=2)", "--merged", commit, "refs/tags").split()
        )

    def times(self, ids: Iterable[str]) -> dict[str, int]:
        """The time of each of these ids that is a commit's. A tag can also point at a tree or a blob."""
        arguments = ("rev-list", "--no-walk", "--timestamp", "--ignore-missing", "--stdin")
        rows = (row.decode().split() for row in self.stream(arguments, "".join(f"{i}\n" for i in ids), b"\n"))
        return {row[1]: _seconds(row[0]) for row in rows if row}

    def commit_named(self, name: str) -> str | None:
        """The commit of a tag, a branch or an abbreviated id, if the clone has exactly one such."""
        found = self.tags().get(name, [None])[0] or self.branches()[0].get(name.removeprefix("origin/"))
        if not found and re.fullmatch(r"[0-9a-fA-F]{4,64}", name):
            with suppress(GitError):  # an id that a partial clone lacks ends older versions of git
                found = self.ask("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").strip()
        return next(iter(self.times([found])), None) if found else None

    def extent(self) -> str:
        """A value that changes when the clone gains objects, as when a treeless one is given its files."""
        # Deepening can join commits that were all there already.
        cut_at = self.ask("rev-list", "--max-parents=0", "--all") if self.is_shallow() else ""
        return self.ask("count-objects", "-v") + cut_at

    def count_objects(self) -> int:
        """How many objects the clone has."""
        return sum(
            map(int, re.findall(r"^(?:count|in-pack): (\d+)", self.ask("count-objects", "-v"), re.MULTILINE))
        )

    def branches(self) -> tuple[dict[str, str], str | None]:
        """Each branch's tip, and the default branch. Of `main` and `origin/main`, the newer one counts."""
        columns = "%(refname) %(objectname) %(committerdate:unix) %(symref) %(HEAD)"
        listing = self.ask("for-each-ref", f"--format={columns}", "refs/heads", "refs/remotes/origin")
        newest: dict[str, tuple[int, str]] = {}
        default = None
        for line in listing.split("\n")[:-1]:
            ref, commit, time, target, checked_out = line.split(" ", 4)
            name = _branch_name(ref)
            if name == "HEAD":
                default = _branch_name(target) or default
            elif name not in newest or _seconds(time) > newest[name][0]:
                newest[name] = (_seconds(time), commit)
            if checked_out == "*":  # local branches come first, so origin's default overrides this
                default = name
        return {name: commit for name, (_, commit) in newest.items()}, default

    def commits(self, tips: Sequence[str]) -> Iterator[Commit]:
        """Stream everything that the tips reach: children before parents, and otherwise newest first.

        Authors are named as the first tip's .mailmap names them.
        """
        mailmap = f"{tips[0]}:.mailmap"
        try:
            self.ask("cat-file", "-s", mailmap)
        except GitError:  # it has none, or the clone lacks it
            mailmap = ""
        arguments = ("rev-list", "--date-order", "--encoding=UTF-8", f"--format={_FORMAT}", "--stdin")
        settings = ("-c", f"mailmap.blob={mailmap}", "-c", f"mailmap.file={os.devnull}")
        for record in self.stream((*settings, *arguments), "".join(f"{tip}\n" for tip in tips)):
            if record := record.lstrip(b"\n"):
                header, tree, parents, time, *rest = _decode(record).split("\n", 9)
                yield Commit(header.removeprefix("commit "), tree, parents.split(), _seconds(time), *rest)

    def messages(self, pattern: str) -> str:
        """The message of every commit that matches an extended regular expression, in any case."""
        return self.ask("rev-list", "--all", "--format=%B", "-i", "--extended-regexp", f"--grep={pattern}")

    def state(self) -> tuple[object, ...]:
        """A value that changes when any ref moves, or the clone gains objects."""
        refs = self.ask("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(HEAD)")
        return refs, self.extent()

    def ask(self, *arguments: str) -> str:
        """Run a command, and return what it prints."""
        return _decode(b"".join(self.stream(arguments)))

    def stream(
        self, arguments: Sequence[str], request: str = "", separator: bytes = b"\0"
    ) -> Iterator[bytes]:
        """Yield a command's output in records. Its other streams are files, so no pipe can fill up."""
        with writing_temporary_files(), tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(request.encode())
            stdin.seek(0)
            with self.start(arguments, stdin, stderr) as process:
                assert process.stdout is not None
                pending = bytearray()
                while chunk := process.stdout.read(_CHUNK):
                    pending += chunk
                    if separator in pending[-len(chunk) - len(separator) :]:
                        *records, rest = bytes(pending).split(separator)
                        pending[:] = rest
                        yield from records
            if process.returncode not in (0, 1):  # 1 only says that nothing matched
                stderr.seek(0)
                raise GitError(self._explain(_decode(stderr.read())))
            yield bytes(pending)

    def start(
        self, arguments: Sequence[str], stdin: IO[bytes] | int, stderr: IO[bytes] | int
    ) -> "subprocess.Popen[bytes]":
        """Start a command whose output the caller reads."""
        # Naming the folder keeps git from falling back on a repository that encloses it, and --bare keeps
        # it from taking the current folder for the clone's files.
        inner = self.path / ".git"
        git_dir = inner if os.path.exists(inner) else self.path
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment = inherited | _ISOLATION
        return start_git(git_dir, ("--bare", *arguments), environment, GitError, stdin=stdin, stderr=stderr)

    def _explain(self, complaint: str) -> str:
        if "not a git repository" in complaint or "invalid gitfile" in complaint:
            return f"{self.path} is not a git repository. Set `git` to the top folder of a clone."
        cause = clean_line(complaint.strip().rpartition("\n")[2]).removeprefix("fatal: ") or "it was stopped"
        return f"git cannot read {self.path}: {cause}. Check the clone with `git fsck`, or clone it again."


def _branch_name(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")


def _seconds(text: str) -> int:
    """Imported histories hold empty and absurd times."""
    return min(int(text), _YEAR_10000 - 1) if text.isdigit() else 0


def _decode(raw: bytes) -> str:
    """Git gives UTF-8: it converts a commit that declares another encoding."""
    return raw.decode(errors="replace")
