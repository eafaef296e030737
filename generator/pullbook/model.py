"""The values that pass between steps.

Unknown is always None. A time is `2026-03-02T23:30:00Z` (UTC), or `2026-03-02` when the source
gave only a day, so times sort as text.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from pullbook.github import GITHUB as GITHUB
from pullbook.github import RepoKey, issue_url
from pullbook.github import web_url as web_url
from pullbook.problems import Problem

State = Literal["open", "draft", "merged", "closed"]
Kind = Literal[
    "breaking", "security", "deprecation", "feature", "performance", "fix", "revert", "docs", "maintenance"
]
Origin = Literal["json", "html", "text", "history"]
LinkType = Literal[
    "reverts", "reverted_by", "relands", "relanded_by", "backports", "backported_by", "ports", "ported_by",
    "supersedes", "superseded_by", "depends_on", "needed_by", "closes",
]  # fmt: skip

STATES: tuple[State, ...] = get_args(State)
KINDS: tuple[Kind, ...] = get_args(Kind)  # in display order
ORIGINS: tuple[Origin, ...] = get_args(Origin)  # most trusted first

_LINK_PAIRS: Mapping[LinkType, LinkType] = {
    "reverts": "reverted_by",
    "relands": "relanded_by",
    "backports": "backported_by",
    "ports": "ported_by",
    "supersedes": "superseded_by",
    "depends_on": "needed_by",
}
INVERSE_LINKS = {**_LINK_PAIRS, **{inverse: kind for kind, inverse in _LINK_PAIRS.items()}}


class Key(NamedTuple):
    """What identifies an entry, with case folded. Build one with `Key.of`."""

    host: str
    repo: str  # empty when no source names it
    number: int  # 0 for a commit that landed with no pull request
    mark: str  # what stands in for the missing part: that commit's id, or the title

    @classmethod
    def of(
        cls,
        host: str,
        repo: str | None,
        number: int | None,
        commit: str | None = None,
        title: str | None = None,
    ) -> "Key":
        if repo is None:
            return cls(host.lower(), "", number or 0, " ".join((title or "").casefold().split()))
        return cls(host.lower(), repo.lower(), number or 0, "" if number else commit or "")

    @property
    def repository(self) -> RepoKey:
        return RepoKey(self.host, self.repo)


@dataclass(frozen=True, slots=True, order=True)
class Check:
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

    @property
    def key(self) -> Key:
        return Key.of(self.host, self.repo, self.number, self.commit, self.title)

    @property
    def url(self) -> str | None:
        return web_url(self.host, self.repo, self.number, self.commit)

    @property
    def byline(self) -> str | None:
        """The author's login, or else the name that a commit gives."""
        return self.author or self.author_name

    @property
    def is_stacked(self) -> bool:
        """ghstack gives every pull request a base of its own, so that is not where it lands."""
        return bool(self.base and self.base.startswith("gh/"))

    @property
    def landed_at(self) -> str | None:
        return self.merged_at or self.closed_at if self.state == "merged" else None

    @property
    def date(self) -> str | None:
        """The time that lists sort by: that of its last change of state, or the nearest known."""
        ended = self.closed_at if self.state == "closed" else self.landed_at
        return ended or self.updated_at or self.created_at

    @property
    def date_label(self) -> str | None:
        """A bare day beside a state reads as the day of that state, so any other day says what it is."""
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
    """What one file holds. `path` is relative to the seeds folder, with forward slashes."""

    path: str
    records: tuple[Record, ...] = ()
    note: Note | None = None
    later_notes: tuple[Note, ...] = ()  # when the file holds several
    warnings: tuple[str, ...] = ()
    problem: str | None = None
    signed_in: bool = False  # the page was saved while signed in, so it may hold tokens

    @property
    def notes(self) -> tuple[Note, ...]:
        """Every note in the file."""
        return (self.note, *self.later_notes) if self.note else ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    type: LinkType
    host: str = GITHUB
    repo: str | None
    number: int | None = None
    commit: str | None = None
    certain: bool
    evidence: str  # a sentence for people

    @property
    def key(self) -> Key:
        return Key.of(self.host, self.repo, self.number, self.commit)

    @property
    def url(self) -> str | None:
        if self.type == "closes" and self.repo:
            return issue_url(self.host, self.repo, self.number)
        return web_url(self.host, self.repo, self.number, self.commit)


class Release(NamedTuple):
    tag: str
    commit: str
    date: str
    line: str  # what its patch releases share: "v2.11" for v2.11.1


class Event(NamedTuple):
    """One commit that changed whether some branch or release has an entry."""

    what: Literal["landed", "picked", "reverted", "restored"]
    at: str
    commit: str
    where: str  # a listed branch, or else the first release that reaches the commit
    by: int | None = None  # the pull request that did it, when that is another one


@dataclass(frozen=True, slots=True, kw_only=True)
class Landing:
    """What a history says about one entry."""

    record: Record
    releases: tuple[str, ...]  # every tag that has it, oldest first
    reverted: bool
    branches: tuple[str, ...] = ()  # the listed ones that have it now
    originals_in: tuple[str, ...] = ()  # for a cherry-pick, the tags that have what it copies
    events: tuple[Event, ...] = ()
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Repository:
    """A repository whose history was read."""

    host: str
    repo: str
    branches: tuple[str, ...]
    releases: tuple[Release, ...]  # oldest first
    as_of: str  # the time of its newest commit
    since: str | None = None
    left_out: tuple[frozenset[str], ...] = ()  # the distinct sets of releases of what landed before `since`

    @property
    def key(self) -> RepoKey:
        return RepoKey.of(self.host, self.repo)

    def is_same_branch(self, one: str, other: str) -> bool | None:
        """Each is a branch, or a tag that stands for its own. An unlisted branch may be any tag's."""
        lines = {release.tag: release.line for release in self.releases if release.tag in (one, other)}
        if not lines:
            return one.lower() == other.lower()
        if one in lines and other in lines:
            return lines[one] == lines[other]
        branch = other if one in lines else one
        return False if branch.lower() in map(str.lower, self.branches) else None

    def hides_changes(self, old: str | None, new: str | None) -> bool:
        """Whether `since` left out something that `new` may have and `old` lacks."""
        return any(old not in tags and (new is None or new in tags) for tags in self.left_out)


@dataclass(frozen=True, slots=True)
class History:
    repository: Repository | None  # None when it could not be read; `problems` says why
    landings: tuple[Landing, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Entries only if a seed has them: what landed before `since`, and pull requests that are mere picks.
    spare: tuple[Landing, ...] = ()


class Project(NamedTuple):
    name: str
    slug: str


class Verdict(NamedTuple):
    """An entry's kind, and why."""

    kind: Kind
    reason: str
    probable: bool = False  # breaking, but only by the words of its title


@dataclass(frozen=True, slots=True)
class OwnMerge:
    """GitHub's merge into the base, when the history's landing is on another branch and may be a copy."""

    commit: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """Everything known about one pull request."""

    key: Key
    facts: Record  # its records, merged
    project: Project
    verdict: Verdict
    path: str  # its Markdown file, relative to docs_dir
    components: tuple[str, ...] = ()
    followed: bool = False
    note: str | None = None
    sources: tuple[str, ...] = ()
    releases: tuple[str, ...] | None = None  # oldest first; None without a history, () if unreleased
    reverted: bool | None = None
    branches: tuple[str, ...] = ()
    originals_in: tuple[str, ...] = ()  # so moving to one of these releases does not lose it
    events: tuple[Event, ...] = ()
    own_merge: OwnMerge | None = None
    links: tuple[Link, ...] = ()

    @property
    def first_release(self) -> str | None:
        return self.releases[0] if self.releases else None

    @property
    def landed_on(self) -> str | None:
        """A listed branch, or a tag. The landing need not be the first event: a release can be sooner."""
        return next((event.where for event in self.events if event.what == "landed"), None)

    @property
    def status(self) -> str:
        """The state as a reader needs it: a merge that was undone is "reverted"."""
        return "reverted" if self.reverted else self.facts.state or "unknown"

    @property
    def by_bot(self) -> bool:
        author = (self.facts.byline or "").lower()
        return author.endswith(("[bot]", "-bot", " bot")) or author in ("dependabot", "renovate")


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """Every entry that may be published."""

    entries: Mapping[Key, Entry]  # newest first, undated last
    projects: tuple[Project, ...] = ()  # those with entries: as the settings list them, then by name
    repositories: tuple[Repository, ...] = ()
    problems: tuple[Problem, ...] = ()

    def repository_of(self, entry: Entry) -> Repository | None:
        return self._repositories_by_key.get(entry.key.repository)

    @cached_property
    def _repositories_by_key(self) -> dict[RepoKey, Repository]:
        return {repository.key: repository for repository in self.repositories}
