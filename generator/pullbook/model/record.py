"""What one source says: a record, a note, and the key that they are gathered by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from pullbook.github import GITHUB, RepoKey, web_url

State = Literal["open", "draft", "merged", "closed"]
Kind = Literal[
    "breaking", "security", "deprecation", "feature", "performance", "fix", "revert", "docs", "maintenance"
]
Origin = Literal["json", "html", "text", "history"]

STATES: tuple[State, ...] = get_args(State)
KINDS: tuple[Kind, ...] = get_args(Kind)  # in display order
ORIGINS: tuple[Origin, ...] = get_args(Origin)  # most trusted first


class Key(NamedTuple):
    """What identifies an entry, with case folded. Build one with `Key.of`."""

    host: str
    repo: str  # empty when no source names it
    number: int  # 0 for a commit that landed with no pull request
    stand_in: str  # for the missing part: that commit's id, or the title

    @classmethod
    def of(
        cls,
        host: str,
        repo: str | None,
        number: int | None,
        commit: str | None = None,
        title: str | None = None,
    ) -> "Key":
        """Make a key from what a source shows."""
        if repo is None:
            return cls(host.lower(), "", number or 0, " ".join((title or "").casefold().split()))
        return cls(host.lower(), repo.lower(), number or 0, "" if number else commit or "")

    @property
    def repository(self) -> RepoKey:
        """The key of its repository."""
        return RepoKey.of(self.host, self.repo)


@dataclass(frozen=True, slots=True, order=True)
class Check:
    """The result of one check on a pull request."""

    name: str
    result: str  # in GitHub's words: "succeeded", "failed", "skipped"


@dataclass(frozen=True, slots=True, order=True)
class Deployments:
    """All of a pull request's deployments to one environment."""

    environment: str
    count: int
    failed: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """What one source says about one pull request, or about a commit that landed without one."""

    origin: Origin
    host: str = GITHUB
    repo: str | None = None
    private: bool | None = None
    number: int | None = None
    title: str | None = None
    state: State | None = None
    # Set when "merged" was inferred rather than reported by GitHub: a sentence on how we know.
    state_reason: str | None = None
    author: str | None = None
    author_name: str | None = None
    merged_by: str | None = None
    base: str | None = None
    head: str | None = None
    head_repo: str | None = None
    fork_of: str | None = None
    commits: int | None = None
    commit: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    merged_at: str | None = None
    closed_at: str | None = None
    labels: tuple[str, ...] | None = None
    body: str | None = None
    reviewers: tuple[str, ...] | None = None
    checks: tuple[Check, ...] | None = None
    checks_summary: str | None = None  # "2 of 3 checks passed"
    checks_commit: str | None = None  # the commit that a Checks tab shows, which is not the merge commit
    deployments: tuple[Deployments, ...] | None = None
    files: tuple[str, ...] | None = None  # all the paths that it changed, sorted
    commit_messages: tuple[str, ...] | None = None  # of the commits that it brought, oldest first
    foreign_numbers: bool | None = None  # written elsewhere, so a "#7" in it is not this repository's

    @property
    def key(self) -> Key:
        """The key of the entry that it belongs to."""
        return Key.of(self.host, self.repo, self.number, self.commit, self.title)

    @property
    def url(self) -> str | None:
        """Its address on its host."""
        return web_url(self.host, self.repo, self.number, self.commit)

    @property
    def own_numbers_repo(self) -> str | None:
        """The repository that a bare "#7" in its text means, if that is known."""
        return None if self.foreign_numbers else self.repo

    @property
    def byline(self) -> str | None:
        """The author's login, or else the name that a commit gives."""
        return self.author or self.author_name

    @property
    def is_stacked(self) -> bool:
        """Whether its base is a branch that ghstack made for it alone, and so is not where it lands."""
        return bool(self.base and self.base.startswith("gh/"))

    @property
    def landed_at(self) -> str | None:
        """When it was merged, if it was."""
        return self.merged_at or self.closed_at if self.state == "merged" else None

    @property
    def date(self) -> str | None:
        """The time that lists sort by: that of its last change of state, or the nearest known."""
        ended = self.closed_at if self.state == "closed" else self.landed_at
        return ended or self.updated_at or self.created_at

    @property
    def state_date(self) -> str | None:
        """The time to show beside its state with no label. Nothing stands in for a merge's or a close's."""
        return None if self.state in ("merged", "closed") and self.date_label else self.date

    @property
    def date_label(self) -> str | None:
        """The word for what `date` is the day of, or None if it is the day of the state itself."""
        if not self.date or self.landed_at or (self.state == "closed" and self.closed_at):
            return None
        return "updated" if self.updated_at else "opened"


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A user's correction or comment. Exactly one of `pr` and `file` says what it is about."""

    pr: Key | None = None
    file: str | None = None
    corrections: Mapping[str, object] = field(default_factory=dict)  # checked values for Record fields
    project: str | None = None
    kind: Kind | None = None
    hide: bool = False
    body: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What one file holds."""

    path: str = ""  # relative to the seeds folder, with forward slashes; set once the whole file is read
    records: tuple[Record, ...] = ()
    notes: tuple[Note, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str | None = None
    signed_in: bool = False  # the page was saved while signed in, so it may hold tokens
