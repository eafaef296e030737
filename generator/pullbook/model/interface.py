"""What reading a project's interface gives: changes, a table of them, and where a name is found."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from pullbook.model.advice import NO_ADVICE, Advice
from pullbook.model.edits import Edit
from pullbook.model.steps import Steps
from pullbook.model.unchecked import Unchecked


class MadeBy(NamedTuple):
    """The entry that a commit belongs to."""

    number: int | None
    commit: str  # the one that the entry landed as


class Location(NamedTuple):
    """A range in the user's code. Lines and columns count from 1, and the end is just after it."""

    file: str  # relative to the code's folder
    cell: int | None  # of a notebook, whose lines are counted in each cell
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[str, int, int]:
        """What is the same for all that starts on one line, and sorts as the code reads."""
        return self.file, self.cell or 0, self.line

    def __str__(self) -> str:
        return f"{self.file}:cell {self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"


class Excerpt(NamedTuple):
    """Some of a project's own code."""

    file: str
    line: int
    text: str


class InstalledPackage(NamedTuple):
    """A package in the user's environment."""

    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True, slots=True)
class Finding:
    """A place in the user's code, or in a package that they have installed, that a change touches."""

    location: Location
    doubt: str | None = None  # why the line may not break
    package: InstalledPackage | None = None  # None in the user's own code
    first_release: str | None = None  # the lowest after the old version that has this finding
    back_in: str | None = None  # if some release on the way lacks it, the one since which it is back
    edit: Edit | None = None
    text: str = field(default="", compare=False)  # the line on which it starts

    @property
    def certain(self) -> bool:
        """Whether nothing is known that could save this line."""
        return self.doubt is None

    @property
    def since(self) -> str | None:
        """The release from which every one up to the target has it."""
        return self.back_in or self.first_release


@dataclass(frozen=True, slots=True)
class InterfaceChange:
    """One difference that can break a user of the old side."""

    type: str  # that of its rule
    name: str  # the last identifier, or the flag, variable or requirement
    subject: str  # `pkg.module.Class.method`, `header.h:function`, or as `name`
    file: str  # where the old side defines it
    old: str | None
    new: str | None
    evidence: str | None  # why it is public, such as "documented"
    doubt: str | None  # why it is only probable
    under: str | None = None  # the `qualified` of the wider removal that it is part of
    advice: Advice = NO_ADVICE
    commits: tuple[str, ...] = ()  # all that made it, oldest first
    is_lost: bool = False  # `commits` made the old side, and the new side lacks them
    entries: tuple[MadeBy, ...] = ()  # those that `commits` belong to
    is_parameter: bool = False  # `name` is a parameter of the subject
    is_module: bool = False
    call: Excerpt | None = None  # on the new side, of a function of the user's
    findings: tuple[Finding, ...] = ()
    is_used: bool = False  # the user's code uses the subject, even if in no way that this breaks

    @property
    def qualified(self) -> str:
        """The whole name of what changed, with any parameter in brackets."""
        return f"{self.subject}({self.name})" if self.is_parameter else self.subject

    @property
    def moved_to(self) -> str | None:
        """Where it went, or what it is now called."""
        return self.advice.new_name and self.advice.new_name.qualified

    @property
    def is_renamed(self) -> bool:
        """Whether `moved_to` has another name."""
        return bool(self.advice.new_name and self.advice.new_name.is_renamed)

    @property
    def is_break(self) -> bool:
        """Whether it certainly breaks a public name."""
        return self.public and self.certain and self.type != "deprecated"

    @property
    def public(self) -> bool:
        """Whether anything shows that users are meant to depend on the name."""
        return self.evidence is not None

    @property
    def certain(self) -> bool:
        """Whether nothing is known that could undo it."""
        return self.doubt is None


@dataclass(frozen=True, slots=True, order=True)
class Unread:
    """A source file that proves nothing."""

    file: str
    cause: Literal["unparsed", "too large", "missing", "computed flags"]


class CodeRead(NamedTuple):
    """How much of the user's code was searched for uses."""

    files: int
    uses: int  # of the repository's names, flags and variables, whether they break or not
    is_mentioned: bool  # anything shows that the code uses or launches the repository
    packages: int = 0  # installed ones that import the repository
    accepted: int = 0  # lines whose findings are left out, since they say `# pullbook: ignore`


@dataclass(frozen=True, slots=True)
class InterfaceReport:
    """The changes from one commit to another, public ones first, and what was not looked at."""

    changes: tuple[InterfaceChange, ...]
    unread: tuple[Unread, ...]
    other_languages: tuple[str, ...]  # of the changed files whose names are not read, such as "C++"
    code: CodeRead | None = None  # None if no code was given, and so no change has findings
    has_names: bool = True  # False if the old side has nothing that can be read, as in another language
    steps: Steps | None = None  # None if no code was given

    @property
    def lacks_files(self) -> bool:
        """Whether the clone lacks a source file of either side."""
        return any(unread.cause == "missing" for unread in self.unread)

    @property
    def breaks_code(self) -> bool:
        """Whether a line of the user's code certainly breaks."""
        return any(finding.certain for change in self.changes for finding in change.findings)


class Conflict(NamedTuple):
    """A version that a requirement leaves out: one of the user's, or with `required_by` the target itself."""

    name: str  # of a package, or `python`
    needed: str  # a specifier, with any condition: `>=2.1`, or `>=2.1 (if os_name == "nt")`
    pinned: str
    source: str  # the file and line
    is_range: bool = False  # `pinned` is a specifier
    entries: tuple[MadeBy, ...] = ()  # those that changed the requirement
    required_by: InstalledPackage | None = None  # None if the requirement is the target's


class Upgrade(NamedTuple):
    """All that a check found of going from one version of a repository to another."""

    report: InterfaceReport | None  # None if the files were not read
    conflicts: tuple[Conflict, ...] = ()  # what else must move
    unchecked: tuple[Unchecked, ...] = ()


@dataclass(frozen=True, slots=True)
class TableRow:
    """A change that applies to an upgrade from any release in `old_in` to any release in `new_in`."""

    change: InterfaceChange
    old_in: int  # bit `n` stands for the table's `releases[n]`
    new_in: int


@dataclass(frozen=True, slots=True)
class ChangeTable:
    """The changes between any two releases."""

    releases: tuple[str, ...]
    rows: tuple[TableRow, ...]

    def between(self, old: str, new: str) -> tuple[InterfaceChange, ...]:
        """The changes of an upgrade from one tag to another."""
        start, end = self.releases.index(old), self.releases.index(new)
        return tuple(row.change for row in self.rows if row.old_in >> start & row.new_in >> end & 1)


@dataclass(frozen=True, slots=True)
class NameHistory:
    """A name, or a text in the source, that a search found, and its history."""

    qualified: str
    releases: tuple[str, ...]  # every tag that has it
    added_by: tuple[str, ...]  # commits; none if the first release has it
    removed_by: tuple[str, ...]  # commits; none if the last release has it
    advice: Advice  # of `change` if there is one, and else of its removal
    rank: int  # 0 for exactly what was asked, and higher for looser matches
    unknown_in: tuple[str, ...] = ()  # the tags in which the answer lies in source that was not read
    change: InterfaceChange | None = None  # the last of those that could cause what was asked about
    changed_in: str | None = None  # the first tag that has that change


class FoundName(NamedTuple):
    """A name's history in one repository, with the entries behind it."""

    repo: str
    history: NameHistory
    added_by: tuple[MadeBy, ...]
    removed_by: tuple[MadeBy, ...]
    changed_by: tuple[MadeBy, ...]
    on_branch: bool | None  # whether the first listed branch has it, or None if that is unknown


@dataclass(frozen=True, slots=True)
class ProjectInterface:
    """What is known of one repository's interface."""

    # From each release's predecessor to it, and from the latest release to each listed branch.
    reports: Mapping[tuple[str, str], InterfaceReport]
    table: ChangeTable | None = None  # read only for a site
    owners: Mapping[str, MadeBy] = field(default_factory=dict)  # of each commit

    def made_by(self, commits: tuple[str, ...]) -> tuple[MadeBy, ...]:
        """The entries that some commits belong to. A commit that belongs to none stands for itself."""
        return tuple(dict.fromkeys(self.owners.get(commit) or MadeBy(None, commit) for commit in commits))

    def credited(self, report: InterfaceReport) -> InterfaceReport:
        """A report in which each change has its entries."""
        changes = (replace(change, entries=self.made_by(change.commits)) for change in report.changes)
        return replace(report, changes=tuple(changes))
