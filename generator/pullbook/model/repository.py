"""A repository, its releases, and what its history says about each change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pullbook.github import RepoKey
from pullbook.model.interface import ProjectInterface
from pullbook.model.link import Link
from pullbook.model.record import Key, Record
from pullbook.model.release_notes import ReleaseNotes
from pullbook.problems import Problem


class Tags(tuple[str, ...]):
    """The releases that have a change. Long runs of changes have the same, so the cache shares equal ones."""

    __slots__ = ()


class Release(NamedTuple):
    """A tag that counts as a release or a pre-release."""

    tag: str
    commit: str
    date: str  # the tag's own if it is annotated and was not added long after, and otherwise its commit's
    line: str  # what its patch releases share: "v2.11" for v2.11.1
    family: str = ""  # the name before its version: "core" for core_v0.16.0
    height: int = 0  # its place in its family, from the lowest; tags of one version share it
    is_repeat: bool = False  # its version has a tag in the family's usual spelling too
    is_final: bool = True  # the `tags` setting can make a release of a release candidate


class Event(NamedTuple):
    """One commit that changed whether some branch or release has an entry."""

    # After "tied", the entry comes and goes with the change that restored it. Only the last turn is an event.
    what: Literal["landed", "picked", "reverted", "restored", "included", "tied", "dropped"]
    at: str
    commit: str
    where: str  # a listed branch, or else the first release that reaches the commit
    by: int | None = None  # the pull request that did it, when that is another one


class Share(NamedTuple):
    """Releases, branches or commits that have only some of a change."""

    where: tuple[str, ...]
    has: int
    total: int
    unit: Literal["commit", "line"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Presence:
    """Where a change is. Entries and landings both have these."""

    branches: tuple[str, ...] = ()  # the listed ones that have it now
    prereleases: tuple[str, ...] = ()  # of those that no final release has overtaken
    asked_in: tuple[str, ...] = ()  # of the further commits that a question named
    originals_in: tuple[str, ...] = ()  # whichever of all those have its work as another entry's
    shares: tuple[Share, ...] = ()
    is_copy: bool = False  # of the whole of another change, which is the one to list
    is_bump: bool = False  # it only sets the version number, on a release's own branch
    copies: tuple[Key, ...] = ()  # its copies that are not entries themselves
    commit_ids: tuple[str, ...] = ()  # of the commits inside it, and of its copies
    events: tuple[Event, ...] = ()
    links: tuple[Link, ...] = ()
    first_in_family: str | None = None  # the first release to name; None stands for the oldest of all


@dataclass(frozen=True, slots=True, kw_only=True)
class Landing(Presence):
    """What a history says about one entry."""

    record: Record
    releases: Tags  # every tag that has it, oldest first
    reverted: bool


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
    previous: tuple[str | None, ...] = ()  # for each release, the tag that it is compared with
    prereleases: tuple[Release, ...] = ()  # those that no final release has overtaken
    main_family: str = ""
    pinned_family: str | None = None  # that of the tag that the user runs
    tips: tuple[tuple[str, str], ...] = ()  # the commit of each branch, and of each name that was asked about
    passed_over: int = 0  # tags that name no version, and are newer than every release
    unread: int | None = None  # commits whose contents the clone lacks; None if no contents were read

    def __hash__(self) -> int:
        """Leave out the releases, so that a repository is a cheap key for what is worked out from them."""
        return hash((self.repo, self.as_of))

    def knows(self, name: str) -> bool:
        """Whether a name is a release's, a listed branch's, or one that was asked about."""
        return name in dict(self.tips) or any(r.tag == name for r in (*self.prereleases, *self.releases))

    def commit_of(self, name: str) -> str:
        """The commit of a release, a listed branch, or a name that was asked about."""
        tags = {release.tag: release.commit for release in (*self.prereleases, *self.releases)}
        return (dict(self.tips) | tags)[name]

    @property
    def key(self) -> RepoKey:
        """What identifies it, with case folded."""
        return RepoKey.of(self.host, self.repo)

    @property
    def usual_family(self) -> str:
        """The family of tags to answer in, when a question names none."""
        return self.main_family if self.pinned_family is None else self.pinned_family

    def is_same_branch(self, one: str, other: str) -> bool | None:
        """Whether two branches or tags mean one branch. None for a tag and a branch that is not listed."""
        lines = {release.tag: release.line for release in self.releases if release.tag in (one, other)}
        if not lines:
            return one.lower() == other.lower()
        if one in lines and other in lines:
            return lines[one] == lines[other]
        branch = other if one in lines else one
        return False if branch.lower() in map(str.lower, self.branches) else None

    def hides_changes(self, old: str | None, new: str | None) -> bool:
        """Whether `since` left out something that `new` may have and `old` lacks."""
        # Only the releases of what was left out are known, so a branch or a commit may have any of it.
        is_release = self.left_out and any(release.tag == new for release in self.releases)
        return any(old not in tags and (not is_release or new in tags) for tags in self.left_out)


@dataclass(frozen=True, slots=True)
class History:
    """What was worked out from one clone."""

    repository: Repository | None  # None when it could not be read; `problems` says why
    landings: tuple[Landing, ...] = ()
    problems: tuple[Problem, ...] = ()
    # Entries only if saved or noted: what landed before `since`, and pull requests that are only copies.
    spare: tuple[Landing, ...] = ()
    interface: ProjectInterface | None = None
    release_notes: Mapping[str, ReleaseNotes] = field(default_factory=dict)  # by tag
    not_synced: str | None = None  # the repository's name, if `sync` has yet to clone it
