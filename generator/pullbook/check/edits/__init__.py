"""The edits that mend findings."""

from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit
from pullbook.model.interface import InterfaceChange
from pullbook.progress import Progress


def with_edits(
    hits: dict[InterfaceChange, list[Hit]], dependency: DependencyNames, code: UserCode, progress: Progress
) -> dict[InterfaceChange, list[Hit]]:
    """Give an edit to each finding that has a safe one. The keys are the records, with their advice."""
    return hits
