"""Many records of one pull request become one, whatever their order."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from pullbook.model import ORIGINS, Entry, Landing, OwnMerge, Record

_FIELDS = tuple(field.name for field in fields(Record))
_STATE_RANK = {"merged": 4, "closed": 3, "open": 2, "draft": 1, None: 0}
_NOT_MERGED: Mapping[str, Any] = dict.fromkeys(("merged_at", "merged_by", "commit"))


def merge(records: Sequence[Record]) -> Record:
    """Make one record of several, taking each fact from the most trusted source that has it."""
    if len(records) == 1:
        return records[0]
    ranked = sorted(records, key=lambda r: (-ORIGINS.index(r.origin), _recency(r), repr(r)), reverse=True)
    facts = {name: _first_known(ranked, name) for name in _FIELDS}
    deciding = _deciding_record(ranked)
    facts.update(state=deciding.state, state_reason=deciding.state_reason)
    if is_real_merge(deciding):
        # A label's landing time is only a stand-in, so any real one outranks it.
        facts["merged_at"] = (
            _first_known([r for r in ranked if not r.state_reason], "merged_at") or facts["merged_at"]
        )
    if landed := next((r for r in ranked if r.origin == "history"), None):
        facts["commit"] = landed.commit
        if landed.files is not None:
            facts["files"] = landed.files
        if (landed.title, landed.body) != (facts["title"], facts["body"]):
            # Whoever merged it may have declared a break that the pull request does not.
            facts["commit_messages"] = (*(landed.commit_messages or ()), _message(landed))
        # Its numbers are foreign only while its text is the commit's.
        facts["foreign_numbers"] = landed.foreign_numbers if facts["body"] == landed.body else None
    if checked := next((r for r in ranked if r.checks), None):
        facts.update(checks=checked.checks, checks_commit=checked.checks_commit)
    return _fitting_state(Record(**facts))


def correct(facts: Record, corrections: Mapping[str, Any]) -> Record:
    """Apply a note's corrections, which outrank everything."""
    if "state" in corrections:
        facts = _fitting_state(replace(facts, state=corrections["state"], state_reason=None))
    return replace(facts, **corrections)


def is_real_merge(record: Record) -> bool:
    """Whether the merge was reported, as opposed to inferred from something like a label."""
    return record.state == "merged" and not record.state_reason


def _message(landed: Record) -> str:
    return f"{landed.title or ''}\n\n{landed.body or ''}"


def _recency(record: Record) -> tuple[str, int]:
    """Dated beats undated; without dates, the state further along is taken as the later."""
    return record.updated_at or "", _STATE_RANK[record.state]


def _first_known(records: Sequence[Record], name: str) -> Any:
    return next((value for record in records if (value := getattr(record, name)) is not None), None)


def _deciding_record(ranked: Sequence[Record]) -> Record:
    """A real merge is final. One inferred from a label competes by date, like any other state."""
    final = filter(is_real_merge, ranked)
    return next(final, None) or max((r for r in ranked if r.state), key=_recency, default=ranked[0])


def _fitting_state(facts: Record) -> Record:
    """Drop what was true only of a state that it has since left."""
    if facts.state in ("open", "draft"):
        return replace(facts, closed_at=None, **_NOT_MERGED)
    return replace(facts, **_NOT_MERGED) if facts.state == "closed" else facts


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
