"""A clone that starts empty, and is given only the commits, trees and files that are read from it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from pullbook.github import bare_name
from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import apart, file_changes, tree_of
from pullbook.progress import Progress
from pullbook.remote import RefusedError, RemoteError
from pullbook.remote.cached import cached_clone
from pullbook.remote.git import (
    FETCH,
    LIST,
    PARTIAL,
    NotOfferedError,
    RemoteGit,
    move_packs,
    remove_tree,
    scratch_beside,
)
from pullbook.remote.hosts import Server
from pullbook.remote.refs import Refs
from pullbook.support.files import write_atomically, writing

_DAY = 86_400
_DAYS_BACK = (60, 240, 960)  # from the older side. A release's branch is cut some weeks before it.
_SETTINGS = (*PARTIAL, "fetch.negotiationAlgorithm=noop")
_FROM_FOLDER = "remote.origin.uploadpack=git -c uploadpack.allowFilter=true upload-pack"
_NO_CREDENTIALS = ("credential.helper=", "http.extraHeader=")
_ADVICE = "Check the network and the disk, and run again."
_REFUSED = "refused"  # in place of a listing
_PARENT = re.compile(r"^parent (\w+)$", re.MULTILINE)


class GitOrigin(NamedTuple):
    """Where a repository is fetched from."""

    name: str  # as messages give it
    url: str
    server: Server
    is_anonymous: bool = False  # it is sent no credentials, not even those that git has stored
    local: Path | None = None  # git's folder, if it is a clone on this machine


class PartialClone:
    """Each fetch goes into an empty repository, and only a whole one is moved into the clone."""

    def __init__(self, path: Path, origin: GitOrigin, git: RemoteGit, offline: bool) -> None:
        self.clone = Clone(path, self)
        self._plain, self._origin, self._git, self._offline = Clone(path), origin, git, offline
        self._listing = path.with_suffix(".refs")
        self._whole: set[tuple[str, str]] = set()  # the pairs between which all is here
        # Files that are mostly read together, and so are fetched together: a sort of file in one of the
        # top folders of a side, or the versions of one path between the sides.
        self._batches: defaultdict[object, set[str]] = defaultdict(set)
        self._batch_of: dict[str, object] = {}

    @cached_property
    def refs(self) -> Refs:
        """The remote's branches and tags, or offline those that it last had. Raises `RefusedError`."""
        if self._offline:
            try:
                listing = self._listing.read_text("utf-8", "surrogateescape")
            except FileNotFoundError:
                raise self._not_cached() from None
            if listing == _REFUSED:
                raise RefusedError("its host did not show it when last asked. Run again without --offline.")
        else:
            try:
                listing = self._git.run(self._git.scratch / "fresh", *LIST, online=True)
            except RefusedError:
                write_atomically(self._listing, _REFUSED.encode())
                raise
            write_atomically(self._listing, listing.encode(errors="surrogateescape"))
        refs = Refs.parse(listing)
        if not self._plain.path.exists():
            self._empty(refs).rename(self._plain.path)
        if (local := self._origin.local) and not (local / "shallow").exists():  # nothing need be copied then
            write_atomically(self._plain.path / "objects/info/alternates", os.fsencode(local / "objects"))
        return refs

    def times(self, commits: Collection[str]) -> dict[str, int]:
        """The time of each of these ids that is a commit's."""
        self._fetch(self._git.missing(self._plain.path, commits), "--filter=tree:0", "--depth=1")
        return self._plain.times(commits)

    def commit_named(self, start: str) -> str | None:
        """The commit whose id starts in some way, if the remote has one."""
        tips = set(self.refs.targets.values())
        known = [start] if len(start) == self.refs.id_length else [t for t in tips if t.startswith(start)]
        with suppress(NotOfferedError):
            if known:
                self.times(known)
            elif not self._plain.commit_named(start):
                # A server takes no shorter id, so only every commit shows which one is meant.
                self._fetch(tips, "--filter=tree:0")
        return self._plain.commit_named(start)

    def bring_sides(self, *commits: str) -> None:
        """Bring some commits with their trees, so that their files can be read."""
        self.times(commits)
        self._bring_trees(commits)
        for commit in commits:
            for path, blob in (tree_of(self._plain, commit) or {}).items():
                self._batch_of.pop(blob, None)  # as a version of its path, each would be fetched apart
                self._note(blob, (path.partition("/")[0] if "/" in path else "", splitext(path)[1]))

    def bring_between(self, old: str, new: str) -> None:
        """Bring the commits that only one side has, with their trees and their parents'."""
        if (old, new) in self._whole:
            return
        oldest = min(self.times([old, new]).values())
        reaches = [[f"--shallow-since=@{max(oldest - days * _DAY, 1)} +0000"] for days in _DAYS_BACK]
        for reach in (*reaches, []):
            if self._cut_off().isdisjoint(commit for commit, _, _ in apart(self._plain, old, new)):
                break
            self._fetch({old, new}, "--filter=tree:0", *reach)
        commits = apart(self._plain, old, new)
        self._bring_trees({each for commit, parents, _ in commits for each in (commit, *parents)})
        steps = [(commit, next(iter(parents), None)) for commit, parents, _ in commits]
        for changes in file_changes(self._plain, steps):
            for path, *sides, _ in changes:
                for blob in filter(None, sides):
                    self._note(blob, path)
        self._whole.add((old, new))

    def bring_blobs(self, blobs: Collection[str]) -> None:
        """Bring some files, and those that are likely to be read next."""
        if lacking := self._git.missing(self._plain.path, blobs):
            batches = {self._batch_of[blob] for blob in lacking if blob in self._batch_of}
            wanted = lacking.union(*(self._batches[batch] for batch in batches))
            self._fetch(self._git.missing(self._plain.path, wanted), "--filter=blob:none")

    def _note(self, blob: str, batch: object) -> None:
        self._batches[batch].add(blob)
        self._batch_of.setdefault(blob, batch)

    def _bring_trees(self, commits: Collection[str]) -> None:
        def lacking() -> set[str]:
            query = ("rev-list", "--objects", "--no-walk", "--filter=blob:none", "--missing=print", "--quiet")
            printed = self._git.run(self._plain.path, *query, "--stdin", lines=commits)
            return set(re.findall(r"^\?(\w+)$", printed, re.MULTILINE))

        if trees := lacking():
            self._fetch(trees, "--filter=blob:none")
            if lacking():
                raise self._incomplete()

    def _fetch(self, objects: Collection[str], *options: str) -> None:
        if not objects:
            return
        if self._offline:
            raise self._not_cached()
        fresh = self._empty(self.refs)
        self._git.run(fresh, *FETCH, *options, lines=sorted(objects), online=True)
        if self._git.missing(fresh, objects):
            raise self._incomplete()
        # Git must know that a commit lacks its parents before it can find that commit.
        cut_off = self._cut_off() | self._cut_off(fresh)
        self._mark(cut_off)
        with writing(self._plain.path):
            move_packs(fresh, self._plain.path)
        if "--filter=tree:0" in options:
            self._mark(self._lacking_parents(cut_off))

    def _lacking_parents(self, commits: Collection[str]) -> Iterator[str]:
        """`rev-list` hides the parents of a commit that is marked, so its own text is read."""
        texts = self._plain.stream(["cat-file", "--batch"], "".join(f"{each}\n" for each in commits))
        found = re.findall(rb"(?m)^(\w+) commit \d+\ntree \w+\n((?:parent \w+\n)*)", b"".join(texts))
        parents = {commit.decode(): _PARENT.findall(lines.decode()) for commit, lines in found}
        lacking = self._git.missing(self._plain.path, {each for ids in parents.values() for each in ids})
        return (commit for commit, ids in parents.items() if lacking.intersection(ids))

    def _cut_off(self, repository: Path | None = None) -> set[str]:
        file = (repository or self._plain.path) / "shallow"
        return set(file.read_text("ascii", "replace").split()) if file.exists() else set()

    def _mark(self, cut_off: Iterable[str]) -> None:
        write_atomically(self._plain.path / "shallow", "".join(f"{c}\n" for c in sorted(cut_off)).encode())

    def _empty(self, refs: Refs) -> Path:
        remove_tree(fresh := self._git.scratch / "fresh")
        self._git.run(fresh, "init", "--bare", "--template=", f"--object-format={refs.object_format}")
        return fresh

    def _not_cached(self) -> RemoteError:
        return RemoteError(
            f"what is needed of {self._origin.name} is not cached. Run once without --offline."
        )

    def _incomplete(self) -> RemoteError:
        return RemoteError(f"the host of {self._origin.name} did not send all that was asked for. {_ADVICE}")


@contextmanager
def partial_clone(
    cache: Path, origin: GitOrigin, offline: bool, progress: Progress
) -> Iterator[PartialClone]:
    """Open a repository's clone in the cache."""
    settings = (
        *_SETTINGS,
        *(_NO_CREDENTIALS if origin.is_anonymous else ()),
        *([_FROM_FOLDER] if origin.local else ()),
    )
    with cached_clone(cache, bare_name(origin.name), origin.url) as path, scratch_beside(path) as scratch:
        count = partial(progress, f"Fetching {origin.name}")
        git = RemoteGit(origin.url, origin.server, scratch, count, _ADVICE, settings)
        yield PartialClone(path, origin, git, offline)
