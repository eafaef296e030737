"""What `pullbook check` finds in a project: a result for each package, and what concerns them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model.interface import CodeRead, Conflict, Finding, InterfaceChange, MadeBy
from pullbook.model.steps import Steps
from pullbook.model.unchecked import Unchecked

BREAKS, INCOMPLETE = 3, 1  # exit codes


class TouchedLine(NamedTuple):
    """A finding, with the change that it is of."""

    finding: Finding
    change: InterfaceChange  # without its findings


@dataclass(frozen=True, slots=True, kw_only=True)
class PackageResult:
    """One package's upgrade. With a `problem`, nothing was compared. With `old == new`, nothing had to be."""

    name: str
    pin_file: str | None = None  # from the code's folder
    pin_line: int | None = None
    old: str | None = None  # a tag or a commit of `repo`, or else a version
    new: str | None = None
    repo: RepoKey | None = None  # None if only wheels were compared
    without_repo: str | None = None  # why that was, as a clause: "its metadata names no repository"
    problem: str | None = None  # the cause, and then the next step
    read: CodeRead | None = None
    lines: tuple[TouchedLine, ...] = ()  # in the order of their locations
    steps: Steps | None = None
    conflicts: tuple[Conflict, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    titles: Mapping[MadeBy, str] = field(default_factory=dict)  # of the entries that the above name

    @property
    def breaks(self) -> bool:
        """Whether a line certainly breaks."""
        return any(line.finding.certain for line in self.lines)

    @property
    def is_whole(self) -> bool:
        """Whether all of it was checked."""
        return not (self.problem or self.unchecked)


@dataclass(frozen=True, slots=True)
class Checkup:
    """One run over a project."""

    packages: tuple[PackageResult, ...]  # by name
    unchecked: tuple[Unchecked, ...] = ()  # what belongs to no one package, such as a broken file of pins
    notes: tuple[str, ...] = ()  # sentences on what was chosen or left out, and how to change that

    @property
    def exit_code(self) -> int:
        """What a gate makes of it."""
        if any(package.breaks for package in self.packages):
            return BREAKS
        return 0 if all(package.is_whole for package in self.packages) and not self.unchecked else INCOMPLETE
