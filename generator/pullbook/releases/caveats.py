"""What qualifies a statement that a release lacks a change."""

from collections.abc import Iterator

from pullbook.model import Entry, Repository, Share
from pullbook.text.english import count


def how_it_was_read(repository: Repository) -> Iterator[str]:
    """Yield a sentence for each part of a history that was not read."""
    if repository.unread is None:
        yield "File contents were not read, so copies and reverts were found by messages alone."
    elif repository.unread:
        commits = count(repository.unread, "commit")
        yield f"The files of {commits} were missing, so a copy or a revert among them may be missed."
    if repository.passed_over:
        yield f"{count(repository.passed_over, 'tag was', 'tags were')} passed over."


def share_in(entry: Entry, name: str | None) -> str | None:
    """Say how much of an entry a release or a branch has, as in "v1.1 has 6 of its 13 commits"."""
    return next((f"{name} has {amount(share)}" for share in entry.shares if name in share.where), None)


def amount(share: Share) -> str:
    """Spell a share as in "6 of its 13 commits"."""
    has = f"{share.has:,}" if share.has else "none"
    return f"{has} of its {count(share.total, share.unit)}"
