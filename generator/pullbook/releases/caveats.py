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


def uncounted_tags(repository: Repository) -> str | None:
    """What bears on the latest release, and on whether a change is in none."""
    if not repository.passed_over:
        return None
    tags = count(repository.passed_over, "newer tag has", "newer tags have")
    return f"{tags} no version number, and only tags with one count as releases."


def share_in(entry: Entry, name: str | None) -> str | None:
    """Say how much of an entry a release or a branch has, if only some."""
    return next((f"{name} has {part_of(share)}" for share in entry.shares if name in share.where), None)


def part_of(share: Share) -> str:
    """Spell a share as in "part of this change (6 of 13 commits)"."""
    if not share.has:
        return "none of this change"
    part = "most" if 2 * share.has > share.total else "part"
    return f"{part} of this change ({share.has:,} of {count(share.total, share.unit)})"


def amount(share: Share) -> str:
    """Spell a share as in "6 of its 13 commits", for a sentence that has named the change."""
    has = f"{share.has:,}" if share.has else "none"
    return f"{has} of its {count(share.total, share.unit)}"
