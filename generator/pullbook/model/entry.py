"""An entry, which is all that is known of one change, and the catalog of them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.model.interface import InterfaceChange, MadeBy, ProjectInterface
from pullbook.model.own_code import OwnCode
from pullbook.model.pin import Pin
from pullbook.model.record import Key, Kind, Record
from pullbook.model.release_notes import NotedLine, ReleaseNotes
from pullbook.model.repository import Presence, Repository, Tags
from pullbook.problems import Problem


class Project(NamedTuple):
    """A group of entries, with one folder on the site."""

    name: str
    slug: str


class Verdict(NamedTuple):
    """An entry's kind, and why."""

    kind: Kind
    reason: str
    probable: bool = False  # breaking, but only by the words of its title
    is_guess: bool = False  # the kind is only a default


@dataclass(frozen=True, slots=True)
class OwnMerge:
    """GitHub's merge into the base, when the history's landing is on another branch and may be a copy."""

    commit: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Presence):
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
    releases: Tags | None = None  # oldest first; None without a history, () if unreleased
    reverted: bool | None = None
    own_merge: OwnMerge | None = None
    interface: tuple[InterfaceChange, ...] | None = None  # the changes that it made; None if not read
    noted: tuple[NotedLine, ...] = ()  # what the maintainers' notes say of it

    @property
    def first_release(self) -> str | None:
        """The earliest release that has it, in the family of tags that the question is about."""
        return self.first_in_family or (self.releases[0] if self.releases else None)

    @property
    def landed_on(self) -> str | None:
        """The listed branch or the tag where it landed. A release can have had it before that."""
        return next((event.where for event in self.events if event.what == "landed"), None)

    @property
    def status(self) -> str:
        """The state as a reader needs it: a merge that was undone is "reverted"."""
        return "reverted" if self.reverted else self.facts.state or "unknown"

    @property
    def is_change(self) -> bool:
        """Whether it landed and stayed, and is not a copy of another change."""
        return self.status == "merged" and not self.is_copy

    @property
    def by_bot(self) -> bool:
        """Whether its author's name is a bot's."""
        author = (self.facts.byline or "").lower()
        return author.endswith(("[bot]", "-bot", " bot")) or author in ("dependabot", "renovate")


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """Every entry that no note hides. A site's catalog also lacks those of private repositories."""

    entries: Mapping[Key, Entry]  # newest first, undated last
    projects: tuple[Project, ...] = ()  # those with entries: as the settings list them, then by name
    repositories: tuple[Repository, ...] = ()
    problems: tuple[Problem, ...] = ()
    hidden: frozenset[Key] = frozenset()  # by a note, so that no break is put under their numbers
    interfaces: Mapping[RepoKey, ProjectInterface] = field(default_factory=dict)
    release_notes: Mapping[RepoKey, Mapping[str, ReleaseNotes]] = field(default_factory=dict)  # by tag
    pins: Mapping[RepoKey, Pin] = field(default_factory=dict)  # also those that have an obstacle
    unread: Mapping[RepoKey, Problem] = field(default_factory=dict)  # each history that could not be read
    # The upgrades from each pin that its repository's table lacks, such as a commit. Read only for a site.
    from_pins: Mapping[RepoKey, ProjectInterface] = field(default_factory=dict)
    watched: Mapping[RepoKey, tuple[str, ...]] = field(default_factory=dict)  # globs; set only for a site
    own_code: OwnCode = field(default_factory=OwnCode)  # read only for a site
    made_from: bytes | None = field(default=None, compare=False)  # a digest of all its inputs, if known

    def repository_of(self, entry: Entry) -> Repository | None:
        """The entry's repository, if its history was read."""
        return self._repositories_by_key.get(entry.key.repository)

    def entry_of(self, repository: Repository, made_by: MadeBy) -> Entry | None:
        """The entry behind a change to a repository's interface, unless it is hidden or left out."""
        return self.entries.get(Key.of(repository.host, repository.repo, *made_by))

    @cached_property
    def _repositories_by_key(self) -> dict[RepoKey, Repository]:
        return {repository.key: repository for repository in self.repositories}
