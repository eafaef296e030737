"""A finding on its way to the report."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.uses.reference import Failure
from pullbook.model.interface import Finding, InterfaceChange
from pullbook.rules.rule import Pair


class Probe(NamedTuple):
    """How to tell the commits that made a change which lies in the code of some files, and not in a name."""

    files: frozenset[str]
    # Given those of the files that a commit edits, as they were before it and after it
    is_made: Callable[[Sequence[str], Sequence[str]], bool]


class Breakage(NamedTuple):
    """A change that only the user's code shows, and the node that it breaks unless that is guarded."""

    spot: Spot
    pair: Pair
    change: InterfaceChange
    failure: Failure | None  # None if it raises nothing
    doubt: str | None
    probe: Probe
    given_at: Spot | None = None  # where the code gives the node to the dependency, and may guard it


class Hit(NamedTuple):
    """A finding, with the change that it is of."""

    pair: Pair
    change: InterfaceChange
    file: CodeFile
    finding: Finding
    probe: Probe | None = None  # None if the pair's name tells the commits


def one_a_line(hits: Iterable[Hit]) -> list[Hit]:
    """Of the hits of one change, the most certain on each line. They are in order, the user's own first."""

    def place(hit: Hit) -> tuple[object, ...]:
        finding = hit.finding
        return bool(finding.package), finding.location.start, finding.doubt or "", finding.location

    best: dict[object, Hit] = {}
    for hit in sorted(hits, key=place):
        best.setdefault(hit.finding.location.start, hit)
    return list(best.values())
