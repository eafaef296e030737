"""Keep a bare clone that has a history's branches, tags and pin, with their files or without."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import BlobReader
from pullbook.progress import Progress
from pullbook.release_notes.changelogs import LARGEST_FILE
from pullbook.release_notes.files import FileFinder
from pullbook.release_notes.naming import package_names
from pullbook.releases.tags import parse_tag
from pullbook.remote import RemoteError
from pullbook.remote.git import FETCH, LIST, PARTIAL, NotOfferedError, RemoteGit, move_packs, scratch_beside
from pullbook.remote.hosts import Server
from pullbook.remote.refs import BRANCHES, TAGS, Refs, choose_refs, pinned_commit
from pullbook.settings import HistorySource
from pullbook.support.files import writing

_PIN = "refs/pullbook/pin"  # keeps a pinned commit that no branch or tag may reach
_ADVICE = "Check its `repo` and `git` settings, the network and the disk, and run again."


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
    with scratch_beside(clone) as scratch:
        count, settings = partial(progress, f"Fetching {source.repo}"), () if source.contents else PARTIAL
        git = RemoteGit(clone_url(source, server), server, scratch, count, _ADVICE, settings)
        return _Cloner(source, git).update(clone)


def _is_partial(clone: Path) -> bool:
    """Git marks each pack that it fetched with a filter."""
    return any(clone.glob("objects/pack/*.promisor"))


class _Cloner:
    def __init__(self, source: HistorySource, git: RemoteGit) -> None:
        self._source, self._scratch, self._git, self._missing = source, git.scratch, git.run, git.missing

    def update(self, clone: Path) -> CloneUpdate:
        # This fails if the remote is at fault. So a fetch that fails after it is likely the clone's fault.
        remote = Refs.parse(self._git(self._scratch / "fresh", *LIST, online=True))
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
        if _is_partial(clone):
            warnings += self._bring_changelogs(clone, wanted)
        return CloneUpdate(changed or pin != former_pin, lacked_files, warnings)

    def _bring_changelogs(self, clone: Path, wanted: Refs) -> list[str]:
        """Give a clone of commits alone its changelog files, one level of folders at a time."""
        tags = {name: tag for name in wanted.names(TAGS) if (tag := parse_tag(name, self._source.name))}
        refs = [*(TAGS + name for name in tags), *(BRANCHES + name for name in wanted.names(BRANCHES))]
        asked: set[str] = set()
        try:
            while True:
                with BlobReader(Clone(clone), LARGEST_FILE) as reader:
                    finder = FileFinder(reader, self._source.name, package_names(tags.values()))
                    blobs = {file.blob for ref in refs for file in finder.files_of(wanted.targets[ref])}
                if not (lacking := (finder.missing or self._missing(clone, blobs)) - asked):
                    return []
                asked |= lacking
                # Told of the commits that are here, a server would take their files to be here too.
                fetch = ("-c", "fetch.negotiationAlgorithm=noop", *FETCH, "--filter=tree:0")
                self._git(clone, *fetch, lines=sorted(lacking), online=True)
        except (RemoteError, GitError) as error:
            return [f"its changelog files were not fetched: {error}"]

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

        Git finds a pack by its index, so that goes first.
        """
        new = move_packs(fresh, clone)
        old = [file for file in clone.glob("objects/pack/*") if file.name not in new]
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
            with suppress(NotOfferedError):
                if wanted != held and len(wanted) == id_length:  # a server takes no shorter id
                    self._fetch(clone, {wanted})
                commit = self._commit(clone, wanted)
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
            self._git(repository, *FETCH, *options, lines=sorted(objects), online=True)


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
