"""The two ways to bring the store up to date: a repository's listing, or one pull request at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pullbook.github.references import Reference
from pullbook.progress import Progress
from pullbook.read.folder import SYNC_CURSOR
from pullbook.remote import HostError, RefusedError, RemoteError, ServerError
from pullbook.remote.api import Pulls, PullsPage
from pullbook.remote.store import Pull, Store, encode, read_block, repository_of
from pullbook.support.files import write_atomically

# For each pull request, from the longest unchecked: its ETag, and a digest of the record that came with it.
_Checks = dict[str, tuple[Annotated[str, Field(pattern=r"^[ -~]*$")] | None, str]]
_CHECKS = TypeAdapter(_Checks)
_NOT_GIVEN = (None, "")
_PAGE_SIZES = (100, 25, 5)


class Cursor(BaseModel):
    """It lives with the files that it describes, so that losing or rolling back one does so to both."""

    since: str = ""
    private: bool | None = None
    complete_to: str = ""  # every update from `since` to this time is stored
    # A walk that was cut short: the newest update that it saw, and where it goes on.
    walking_from: str = ""
    next_page: str | None = None
    # Each file's count and newest update. Both only grow, so a file that is written just before a crash
    # still passes the check, and one that was lost, damaged or replaced by an older one does not.
    files: dict[str, tuple[int, str]] = {}


class Listing:
    """Brings all of a repository's pull requests, reading only as far back as the last run got."""

    def __init__(self, store: Store, repo: str, since: date | None) -> None:
        """Checks the store against the cursor, so it must come before anything else writes there."""
        self._store = store
        self._repo = repo
        self.changed: set[int] = set()
        self._is_complete = False
        self._cursor = _load(self._file)
        self.lost_files = not all(self._is_intact(*item) for item in self._cursor.files.items())
        start = since.isoformat() if since else ""
        if self.lost_files or start < self._cursor.since:
            self._cursor = Cursor(since=start)
            self._save()
        self._cursor.since = start

    @property
    def _file(self) -> Path:
        return self._store.folder / SYNC_CURSOR

    def update(self, pulls: Pulls, progress: Progress) -> Iterator[None]:
        """Bring what changed, yielding between pages so that other work can take its turn."""
        if self._cursor.next_page and pulls.api.serves(self._cursor.next_page):
            try:
                yield from self._walk(pulls, progress)
            except RefusedError:
                self._cursor.next_page = None  # the saved link has expired
        # What was updated during or after a walk moved to the front, so a fresh walk follows a resumed one.
        self._cursor.next_page = None
        yield from self._walk(pulls, progress)
        self._is_complete = True

    def is_current(self, number: int) -> bool:
        """Whether this run's listing shows that a pull request is unchanged since it was fetched singly."""
        pull = self._store.get(number) if self._is_complete else None
        # A list's item has no commit count, and it replaces any older record.
        return pull is not None and "commits" in pull and pull["updated_at"] >= self._cursor.since

    def _walk(self, pulls: Pulls, progress: Progress) -> Iterator[None]:
        """GitHub cuts off work that takes ten seconds. No link is edited, so smaller pages start anew."""
        for size in _PAGE_SIZES[:-1]:
            try:
                yield from self._follow_links(pulls, size, progress)
                return
            except ServerError:
                self._cursor.next_page = None  # the saved one stays, until a smaller page has arrived
        yield from self._follow_links(pulls, _PAGE_SIZES[-1], progress)

    def _follow_links(self, pulls: Pulls, size: int, progress: Progress) -> Iterator[None]:
        cursor = self._cursor
        visited, seen = set(), 0
        while cursor.next_page not in visited:
            visited.add(cursor.next_page)
            progress(f"Listing {self._repo}", seen, None)
            page = pulls.page(self._repo, cursor.next_page, size)
            if not cursor.next_page:
                self._begin(page)
            self._take(page)
            if not cursor.next_page:
                return
            seen += len(page.pulls)
            yield
        cursor.next_page = None
        self._save()
        raise RemoteError("its pages link in a circle. Try again later.")

    def _begin(self, page: PullsPage) -> None:
        cursor = self._cursor
        cursor.walking_from = max((pull["updated_at"] for pull in page.pulls), default="")
        private = any(repository_of(pull).get("private") for pull in page.pulls)
        if private != cursor.private:  # every record says which it is, and none counts as updated
            cursor.private, cursor.complete_to = private, ""

    def _take(self, page: PullsPage) -> None:
        """The pull requests are written before the cursor, so it never claims more than there is."""
        cursor = self._cursor
        changed, touched = self._store.put(pull for pull in page.pulls if pull["updated_at"] >= cursor.since)
        self.changed |= changed
        cursor.files = dict(sorted((cursor.files | {f.name: _extent(p) for f, p in touched.items()}).items()))
        floor = max(cursor.since, cursor.complete_to)
        reached = any(pull["updated_at"] < floor for pull in page.pulls[-1:])
        cursor.next_page = None if reached else page.next_page
        if not cursor.next_page:
            cursor.complete_to, cursor.walking_from = max(cursor.complete_to, cursor.walking_from), ""
        self._save()

    def _is_intact(self, name: str, extent: tuple[int, str]) -> bool:
        count, newest = _extent(read_block(self._store.folder / Path(name).name))
        return count >= extent[0] and newest >= extent[1]

    def _save(self) -> None:
        if self._cursor != _load(self._file):
            write_atomically(self._file, f"{self._cursor.model_dump_json(indent=1)}\n".encode())


def _load(file: Path) -> Cursor:
    try:
        return Cursor.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return Cursor()


def _extent(pulls: Mapping[int, Pull]) -> tuple[int, str]:
    return len(pulls), max((pull["updated_at"] for pull in pulls.values()), default="")


class Refresher:
    """Refreshes saved pull requests one by one, paying only for those that changed."""

    def __init__(self, synced: Path, checks_file: Path) -> None:
        self._synced = synced
        self._file = checks_file
        try:
            self._checks = _CHECKS.validate_json(checks_file.read_bytes())
        except (OSError, ValidationError):
            self._checks = {}

    def most_overdue_first(self, references: Iterable[Reference]) -> list[Reference]:
        """Order pull requests so that runs which a rate limit cuts short still get round to every one."""
        turns = {name: turn for turn, name in enumerate(self._checks)}
        stored = cache(
            lambda key: {n for file in Store.of(self._synced, key).blocks() for n in read_block(file)}
        )

        def rank(reference: Reference) -> tuple[bool, int, Reference]:
            # One that was asked for in vain waits its turn, or it would use up the start of every run.
            was_refused = self._checks.get(_name(reference)) == _NOT_GIVEN
            can_wait = was_refused or reference.number in stored(reference.repository)
            return can_wait, turns.get(_name(reference), -1), reference

        return sorted(references, key=rank)

    def refresh(self, reference: Reference, pulls: Pulls) -> bool:
        """Fetch and store one pull request, and say whether it changed."""
        store = Store.of(self._synced, reference.repository)
        name = _name(reference)
        etag, digest = self._checks.get(name, _NOT_GIVEN)
        # "Not modified" is of use only while we still have what it was not modified from.
        still_stored = digest == _digest(store.get(reference.number))
        try:
            pull, etag = pulls.one(reference.repo, reference.number, etag if still_stored else None)
        except HostError:
            raise  # it has not had its turn
        except RemoteError:
            self._checks.pop(name, None)
            self._checks[name] = _NOT_GIVEN
            raise
        if reference.repository in pulls.renamed:
            etag = None  # a 304 would hide the new name, and so the warning about it
        self._checks.pop(name, None)  # to the back of the queue
        self._checks[name] = etag, _digest(pull) if pull else digest
        return bool(pull and store.put([pull])[0])

    def save(self) -> None:
        """Write the ETags and the order of turns, for the next run."""
        write_atomically(self._file, _CHECKS.dump_json(self._checks))


def _name(reference: Reference) -> str:
    return f"{reference.host}/{reference.repo.lower()}#{reference.number}"


def _digest(pull: Pull | None) -> str:
    return hashlib.sha256(encode([pull] if pull else [])).hexdigest()[:32]
