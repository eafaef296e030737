"""The commits that the two ends of an upgrade name in one repository."""

from pathlib import Path
from typing import NamedTuple

from pullbook.history import resolve_ref
from pullbook.model import Pin, Repository

PIN = "pin"


class NamedCommit(NamedTuple):
    """What a person's name for a commit came to."""

    name: str
    commit: str | None = None  # set if it is no release or listed branch, so the history must be asked


Ends = tuple[NamedCommit | None, NamedCommit | None]


class RefResolver(NamedTuple):
    """Says what a REF means in one repository."""

    clone: Path
    repository: Repository
    pin: Pin | None

    def ends(self, old: str | None, new: str | None) -> Ends:
        """What each of two REFs means, if anything. One settles the other's family of tags."""
        start = self.commit(old, new) if old else None
        return start, self.commit(new, start.name if start else None) if new else None

    def commit(self, text: str, beside: str | None) -> NamedCommit | None:
        """What a REF means. The family of the tag `beside` settles a doubt."""
        repository, pin = self.repository, self.pin
        if text == PIN and pin:
            found = (pin.ref, pin.commit) if pin.ref and pin.commit else None
        else:
            found = resolve_ref(self.clone, repository, text, beside)
        # The history is asked even about a pin, since only then has it entries for the pin's own commits.
        tags = (release.tag for release in (*repository.releases, *repository.prereleases))
        return found and NamedCommit(
            found[0], None if found[0] in (*tags, *repository.branches) else found[1]
        )
