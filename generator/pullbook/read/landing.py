"""PyTorch's bot pushes a pull request's commit itself, so GitHub reports what landed as merely closed."""

from dataclasses import replace

from pullbook.model import Record

_REASON = (
    "GitHub shows it as closed, but it has the label Merged, which PyTorch's bot adds when it lands one."
)
_PYTORCH_LABELS = ("ciflow/", "release notes: ", "topic: not user facing")


def with_inferred_merge(record: Record) -> Record:
    if record.state != "closed" or not record.labels:
        return record
    labels = [label.lower() for label in record.labels]
    # A second revert is labelled "Reverted X2".
    landed = "merged" in labels and not any(label.startswith("reverted") for label in labels)
    if landed and _is_pytorch(record.repo, labels):
        return replace(record, state="merged", state_reason=_REASON)
    return record


def _is_pytorch(repo: str | None, labels: list[str]) -> bool:
    if repo:
        return repo.lower().startswith("pytorch/")
    return any(label.startswith(_PYTORCH_LABELS) for label in labels)
