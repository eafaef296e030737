"""The last steps for a record, whatever format it was read from."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pullbook.model import Reading, Record
from pullbook.read import values

_CUT_OFF = "this page is cut off, so its description, labels or events may be missing. Save the whole page."
_NO_STATE = (
    "this page does not show whether the pull request is open, merged or closed. "
    "Save the whole page, or give its `state` in a note."
)

# The bot pushes a pull request's commit itself, so GitHub reports what landed as merely closed.
_LANDED_BY_BOT = (
    "GitHub shows it as closed, but it has the label Merged, which PyTorch's bot adds when it lands one."
)
_PYTORCH_LABELS = ("ciflow/", "release notes: ", "topic: not user facing")


def page_reading(record: Record, *, cut_off: bool = False, signed_in: bool = False) -> Reading:
    """Make a page's reading, without the facts that its state rules out, and warn of what it lacks."""
    warnings = [_CUT_OFF] if cut_off else [_NO_STATE] if record.state is None else []
    if record.state != "merged":
        record = replace(record, merged_by=None, merged_at=None, commit=None)
    if record.state not in ("closed", "merged"):
        record = replace(record, closed_at=None)
    return Reading(records=(record,), warnings=tuple(warnings), signed_in=signed_in)


def joined(readings: Sequence[Reading], noun: str) -> Reading:
    """Make one reading of a file's pages or notes. Each message says which of them it is about."""
    if len(readings) == 1:
        return readings[0]
    places = [(f"{noun} {count} of {len(readings)}", reading) for count, reading in enumerate(readings, 1)]
    return Reading(
        records=tuple(record for reading in readings for record in reading.records),
        notes=tuple(note for reading in readings for note in reading.notes),
        warnings=tuple(f"{place}: {warning}" for place, reading in places for warning in reading.warnings),
        problem=" ".join(f"{place}: {each.problem}" for place, each in places if each.problem) or None,
        signed_in=any(reading.signed_in for reading in readings),
    )


def with_bots_marked(record: Record, bots: Collection[str]) -> Record:
    """Add `[bot]` to the logins of `bots`, which a page leaves off in most places."""

    def marked(login: str | None) -> str | None:
        return values.login(login, bot=login in bots)

    return replace(
        record,
        author=marked(record.author),
        merged_by=marked(record.merged_by),
        reviewers=record.reviewers and values.distinct(map(marked, record.reviewers)),
    )


def with_inferred_merge(record: Record) -> Record:
    """Take a closed pull request of PyTorch's for merged, if its labels say that it landed."""
    if record.state != "closed" or not record.labels:
        return record
    labels = [label.lower() for label in record.labels]
    # A second revert is labelled "Reverted X2".
    landed = "merged" in labels and not any(label.startswith("reverted") for label in labels)
    if landed and _is_pytorch(record.repo, labels):
        return replace(record, state="merged", state_reason=_LANDED_BY_BOT)
    return record


def _is_pytorch(repo: str | None, labels: list[str]) -> bool:
    if repo:
        return repo.lower().startswith("pytorch/")
    return any(label.startswith(_PYTORCH_LABELS) for label in labels)
