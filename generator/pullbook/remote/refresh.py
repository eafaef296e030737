"""Refresh saved pull requests one by one, paying only for those that changed."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from pullbook.github.references import Reference
from pullbook.remote import HostError, RemoteError
from pullbook.remote.pulls import Pulls
from pullbook.remote.store import Pull, Store, encode, read_block
from pullbook.support.files import write_atomically

# For each pull request, from the longest unchecked: its ETag, and a digest of the record that came with it.
_Checks = dict[str, tuple[Annotated[str, Field(pattern=r"^[ -~]*$")] | None, str]]
_CHECKS = TypeAdapter(_Checks)
_NOT_GIVEN = (None, "")


class Refresher:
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
