"""Keep a bare clone that has a history's branches, tags and pin, with their files or without."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pullbook.history.git.runner import start_git
from pullbook.progress import Progress
from pullbook.remote import RemoteError
from pullbook.remote.hosts import Server
from pullbook.remote.refs import BRANCHES, TAGS, Refs, choose_refs, pinned_commit
from pullbook.settings import HistorySource
from pullbook.support.files import writing

STALL_SECONDS = 120

_LIST = ("ls-remote", "--symref", "origin", "HEAD", f"{BRANCHES}*", f"{TAGS}*")
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--stdin", "origin")
_PIN = "refs/pullbook/pin"  # keeps a pinned commit that no branch or tag may reach
_TREELESS = ("remote.origin.promisor=true", "remote.origin.partialCloneFilter=tree:0")
_SETTINGS = (
    "fetch.unpackLimit=1",  # a pack arrives whole or not at all, and can be moved to another clone
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={STALL_SECONDS}",
    # Tidying stays in the foreground, where the site's lock covers it.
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
# How a server declines to send a commit, in the second version of git's protocol and in the first
_NOT_OFFERED = re.compile(r"not our ref|unadvertised object")
# The `user:secret@` of https://user:secret@example.com/app.git
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


class CloneUpdate(NamedTuple):
    """What `sync` did to one clone."""

    changed: bool
    gained_files: bool
    warnings: list[str]


def clone_url(source: HistorySource, server: Server) -> str:
    """Where `sync` clones a history from."""
    return source.git or f"{server.web}/{source.name}.git"


def update_clone(clone: Path, source: HistorySource, server: Server, progress: Progress) -> CloneUpdate:
    """Fetch into `clone`, or clone afresh if it is missing or damaged."""
    with writing(clone.parent):
        clone.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in clone.parent.glob(f".{clone.name}.*"):
            _remove(abandoned)
        scratch = Path(tempfile.mkdtemp(prefix=f".{clone.name}.", dir=clone.parent))
    try:
        return _Cloner(source, server, scratch, progress).update(clone)
    finally:
        _remove(scratch)


def _remove(scratch: Path) -> None:
    """Git makes its packs read-only, and Windows deletes no such file."""
    for file in (Path(folder, name) for folder, _, names in os.walk(scratch) for name in names):
        with suppress(OSError):
            if not file.is_symlink():
                file.chmod(stat.S_IREAD | stat.S_IWRITE)
    shutil.rmtree(scratch, ignore_errors=True)


def _is_partial(clone: Path) -> bool:
    """Git marks each pack that it fetched with a filter."""
    return any(clone.glob("objects/pack/*.promisor"))


class _Cloner:
    def __init__(self, source: HistorySource, server: Server, scratch: Path, progress: Progress) -> None:
        url = clone_url(source, server)
        self._source = source
        self._scratch = scratch
        self._server = server
        self._progress = progress
        self._environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
        self._environment |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # The remote is described anew for each command, and never stored. Its URL may hold a password. And
        # git fetches what a partial clone lacks whenever it is read, without end if a pack is damaged.
        self._remote = [f"remote.origin.url={url}", *_SETTINGS, *(() if source.contents else _TREELESS)]
        if server.token and url.startswith(f"{server.web}/"):
            # Unlike a header, a helper is asked host by host, so a redirect cannot carry the token away.
            # The empty one switches off the user's own, which would store it.
            self._remote += [f"credential.{server.web}.helper={helper}" for helper in ("", _TOKEN_HELPER)]
            self._environment[_TOKEN_VARIABLE] = server.token

    def update(self, clone: Path) -> CloneUpdate:
        # This fails if the remote is at fault. So a fetch that fails after it is likely the clone's fault.
        remote = Refs.parse(self._git(self._scratch / "fresh", *_LIST, online=True))
        wanted, warnings = choose_refs(remote, self._source)
        former_pin = self._commit(clone, _PIN)
        lacked_files = self._source.contents and _is_partial(clone)
        changed = self._make_current(clone, wanted, lacked_files)
        name = pinned_commit(remote, self._source)
        # The full id outlasts a new clone, in which a short one may find nothing.
        name = former_pin if name and former_pin and former_pin.startswith(name.lower()) else name
        pin = self._bring_pin(clone, name, wanted.id_length)
        if name and not pin:
            warnings.append(
                f"its pin {self._source.pin!r} is no release, branch or commit that could be fetched. "
                "Correct the pin. A commit that no listed branch or tag has needs its full id."
            )
        return CloneUpdate(changed or pin != former_pin, lacked_files, warnings)

    def _make_current(self, clone: Path, wanted: Refs, lacks_files: bool) -> bool:
        """Give the clone the wanted refs, and return whether it changed."""
        held = None
        with suppress(RemoteError):
            held = self._checked_refs(clone)
            if not lacks_files:
                return self._bring(clone, held, wanted)
        # Git sends no files for commits that a clone has, so a treeless one gets them from a fresh one.
        fresh = self._scratch / "fresh"
        self._git(fresh, "init", "--bare", "--template=", f"--object-format={wanted.object_format}")
        self._bring(fresh, {}, wanted)
        with writing(clone):
            # A git that was killed leaves a lock, which would stop the refs from moving.
            if lacks_files and held is not None and not any(clone.rglob("*.lock")):
                self._take_packs(clone, fresh, held, wanted)
            else:
                with suppress(FileNotFoundError):
                    clone.rename(self._scratch / "damaged")
                fresh.rename(clone)
        return True

    def _take_packs(self, clone: Path, fresh: Path, held: Mapping[str, str], wanted: Refs) -> None:
        """Exchange the clone's packs for `fresh`'s. At each step it is readable, and partial until the last.

        Git finds a pack by its index, so that comes last and goes first.
        """
        packs = clone / "objects/pack"
        new = sorted(fresh.glob("objects/pack/*"), key=lambda file: file.suffix == ".idx")
        old = set(packs.iterdir()) - {packs / file.name for file in new}
        for file in new:
            if not (packs / file.name).exists():
                file.rename(packs / file.name)
        self._set_refs(clone, held, wanted)
        self._git(clone, "update-ref", "-d", _PIN)
        for file in sorted(old, key=lambda file: (file.suffix == ".promisor", file.suffix != ".idx")):
            file.rename(self._scratch / file.name)

    def _checked_refs(self, clone: Path) -> Mapping[str, str]:
        """Return the clone's refs, after reading every commit to show that none is damaged."""
        if not self._git(clone, "for-each-ref", "--count=1"):
            return {}
        refs = Refs.parse(self._git(clone, "show-ref", "--dereference"))
        targets = set(refs.targets.values())
        present = targets - self._missing(clone, targets)  # a tag's tree may have been filtered out
        self._git(clone, "rev-list", "--quiet", "--header", "--stdin", lines=present)
        return refs.ids

    def _bring(self, repository: Path, held: Mapping[str, str], wanted: Refs) -> bool:
        """Make the repository's refs the wanted ones, and return whether any changed."""
        # Objects come first, by id, so a failed fetch moves no ref.
        if self._source.contents:
            self._fetch(repository, set(wanted.ids.values()) - set(held.values()))
        else:
            # The second round is for a tree or a blob behind an annotated tag: the filter leaves it out,
            # and git cannot read the tag without it.
            for objects in (wanted.ids, wanted.targets):
                self._fetch(repository, self._missing(repository, objects.values()))
        if changed := self._set_refs(repository, held, wanted):
            self._git(repository, "gc", "--auto", "--quiet", online=True)  # once refs keep what was fetched
        return changed

    def _set_refs(self, repository: Path, held: Mapping[str, str], wanted: Refs) -> bool:
        batches = _ref_updates(held, wanted.ids)
        for batch in batches:
            self._git(repository, "update-ref", "--no-deref", "--stdin", lines=batch)
            self._git(repository, "pack-refs", "--all")
        if wanted.head:
            self._git(repository, "symbolic-ref", "HEAD", wanted.head)
        return bool(batches)

    def _bring_pin(self, clone: Path, name: str | None, id_length: int) -> str | None:
        """Make our own ref keep the commit that `name` is the id of, or the start of it. Return that id."""
        held, commit = self._commit(clone, _PIN), None
        if name and re.fullmatch(r"[0-9a-fA-F]{4,}", name):
            wanted = self._commit(clone, name) or name.lower()
            try:
                if wanted != held and len(wanted) == id_length:  # a server takes no shorter id
                    self._fetch(clone, {wanted})
                commit = self._commit(clone, wanted)
            except RemoteError as error:
                if not _NOT_OFFERED.search(str(error)):
                    raise
        if commit != held:
            self._git(clone, "update-ref", *((_PIN, commit) if commit else ("-d", _PIN)))
        return commit

    def _commit(self, repository: Path, name: str) -> str | None:
        with suppress(RemoteError):
            return self._git(repository, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").split()[-1]
        return None

    def _fetch(self, repository: Path, objects: set[str]) -> None:
        if objects:
            options = () if self._source.contents else ("--filter=tree:0",)
            self._git(repository, *_FETCH, *options, lines=sorted(objects), online=True)

    def _missing(self, repository: Path, objects: Iterable[str]) -> set[str]:
        return set(_MISSING.findall(self._git(repository, "cat-file", "--batch-check", lines=objects)))

    def _git(self, repository: Path, *arguments: str, lines: Iterable[str] = (), online: bool = False) -> str:
        """Run git with `lines` as its input, and return what it printed."""
        command = (*(part for setting in self._remote if online for part in ("-c", setting)), *arguments)
        printed = []
        # The input is a file, so that no pipe can fill up.
        with writing(self._scratch), tempfile.TemporaryFile(dir=self._scratch) as stdin:
            stdin.write("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))
            stdin.seek(0)
            with start_git(repository, command, self._environment, RemoteError, stdin=stdin, **_TEXT) as git:
                for line in git.stdout or ():
                    if counter := _COUNTER.search(line):
                        self._progress(f"Fetching {self._source.repo}", int(counter[1]), int(counter[2]))
                    else:
                        printed.append(line)
        if git.returncode:
            raise self._failure(printed)
        return "".join(printed)

    def _failure(self, lines: list[str]) -> RemoteError:
        complaints = [line for line in lines if line.startswith(("fatal:", "error:"))] or lines[-1:]
        said = complaints[0].split(": ", 1)[-1].strip().rstrip(".") if complaints else "it was stopped"
        said = self._server.redact(_CREDENTIALS.sub("", said))
        if "could not read Username" in said or "Authentication failed" in said:
            advice = f"Check its name; if it is private, {self._server.token_advice}."
        else:
            advice = "Check its `repo` and `git` settings, the network and the disk, and run again."
        return RemoteError(f"git failed: {said}. {advice}")


def _ref_updates(held: Mapping[str, str], wanted: Mapping[str, str]) -> list[list[str]]:
    """Commands for `git update-ref`, in batches that a file system which ignores case can store.

    Deletions come first, since `foo` and `foo/bar` cannot exist together. A ref is a file until it is
    packed, so a branch or a folder of tags that has a capital letter is written apart from the rest.
    """
    deletions = [f"delete {ref}" for ref in held if ref not in wanted]
    updates = defaultdict(list)
    for ref, object_id in wanted.items():
        if held.get(ref) != object_id:
            path = ref if ref.startswith(BRANCHES) else ref.rpartition("/")[0]
            updates["" if path.islower() else path].append(f"update {ref} {object_id}")
    return [batch for batch in (deletions, *updates.values()) if batch]
