"""A pull request that was merged into one branch, and that the history has as a copy on another."""

from collections.abc import Sequence
from dataclasses import replace

from pullbook.assemble.merge import is_real_merge
from pullbook.model import Entry, Landing, OwnMerge, Record


def with_own_merge(entry: Entry, records: Sequence[Record], landing: Landing) -> Entry:
    """Keep GitHub's merge apart from the history's landing, where they may be different commits."""
    facts, landed = entry.facts, landing.record
    merges = [r for r in records if r.origin != "history" and is_real_merge(r)]
    is_corrected = facts.commit != landed.commit  # by a note, which outranks both
    if not merges or is_corrected or facts.is_stacked or facts.base in (None, entry.landed_on):
        return entry
    commit = max(sorted(merge.commit or "" for merge in merges), key=len)
    if not commit:
        # With no base, it came in through a merge or a release, and so may well be the same commit.
        return replace(entry, own_merge=OwnMerge(None)) if landed.base else entry
    if (landed.commit or "").startswith(commit):
        return entry
    links = tuple(link for link in entry.links if not (link.commit or "").startswith(commit))
    return replace(entry, own_merge=OwnMerge(commit), links=links)
