"""Refresh saved pull requests one by one, paying only for those that changed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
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

    def neediest_first(self, references: Iterable[Reference]) -> list[Reference]:
        """So that runs which a rate limit cuts short still get round to every one."""
        by_repository = defaultdict(list)
        for reference in references:
            by_repository[reference.repository].append(reference)
        turns = {name: turn for turn, name in enumerate(self._checks)}
        ranked = []
        for (host, repo), members in by_repository.items():
            blocks = Store.of(self._synced, host, repo).blocks()
            stored = {number for file in blocks for number in read_block(file)}
            for member in members:
                # One that was asked for in vain waits its turn, or it would use up the start of every run.
                is_lacking = member.number not in stored and self._checks.get(_name(member)) != _NOT_GIVEN
                ranked.append((not is_lacking, turns.get(_name(member), -1), member))
        return [reference for *_, reference in sorted(ranked)]

    def refresh(self, reference: Reference, pulls: Pulls) -> bool:
        """Whether it changed."""
        store = Store.of(self._synced, reference.host, reference.repo)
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
        if reference.repo.lower() in pulls.renamed:
            etag = None  # a 304 would hide the new name, and so the warning about it
        self._checks.pop(name, None)  # to the back of the queue
        self._checks[name] = etag, _digest(pull) if pull else digest
        return bool(pull and store.put([pull])[0])

    def save(self) -> None:
        write_atomically(self._file, _CHECKS.dump_json(self._checks))


def _name(reference: Reference) -> str:
    return f"{reference.host}/{reference.repo.lower()}#{reference.number}"


def _digest(pull: Pull | None) -> str:
    return hashlib.sha256(encode([pull] if pull else [])).hexdigest()[:32]
