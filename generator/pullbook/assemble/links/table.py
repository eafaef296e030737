"""The links found so far, kept in both directions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import get_args

from pullbook.github import RepoKey
from pullbook.history.wording.titles import title_key
from pullbook.model import INVERSE_LINKS, Entry, Key, Link, LinkType, Record, Repository

_ORDER = {kind: rank for rank, kind in enumerate(get_args(LinkType))}
_SHORT_ID = 7


class LinkTable:
    """The entries, and the links found so far between them."""

    def __init__(self, entries: Sequence[Entry], repositories: Sequence[Repository]) -> None:
        self.entries = {entry.key: entry for entry in sorted(entries, key=lambda entry: entry.key)}
        self.repositories = {repository.key: repository for repository in repositories}
        self._links: dict[Key, dict[tuple[LinkType, Key], Link]] = defaultdict(dict)

    def add(self, entry: Entry, link: Link) -> None:
        """Keep a link from `entry`, and its inverse if the other end is an entry too."""
        key = link.key
        if key == entry.key:
            return
        other = self.entries.get(key)
        repo = (other.facts if other else self.repositories.get(key.repository, link)).repo
        self._keep(entry.key, link if repo == link.repo else replace(link, repo=repo))
        # An entry whose repository is unknown has no address for a link to hold.
        if other and link.type in INVERSE_LINKS and entry.facts.repo:
            self._keep(
                key, link_to(entry.facts, INVERSE_LINKS[link.type], link.evidence, certain=link.certain)
            )

    def links_of(self, entry: Entry) -> Iterable[Link]:
        """The links found so far for one entry."""
        return self._links.get(entry.key, {}).values()

    def are_joined(self, entry: Entry, other: Key) -> bool:
        """Whether it is already known that one undoes, repeats or replaces the other."""
        known = self._links.get(entry.key, {})
        return any(
            (kind, other) in known for kind in INVERSE_LINKS if kind not in ("depends_on", "needed_by")
        )

    def with_commit(self, key: Key, commit: str) -> Entry | None:
        """The entry of the same repository that landed as `commit`. Either id may be abbreviated."""
        for landed, other in self._by_commit.get((key.repository, commit[:_SHORT_ID]), ()):
            if landed.startswith(commit) or commit.startswith(landed):
                return other
        return None

    def links(self) -> dict[Key, tuple[Link, ...]]:
        """Every entry's links, in the order that pages show them."""
        return {
            key: tuple(known[name] for name in sorted(known, key=lambda name: (_ORDER[name[0]], name[1])))
            for key, known in self._links.items()
        }

    @cached_property
    def by_title(self) -> Mapping[tuple[RepoKey, str], Sequence[Entry]]:
        """The entries of each repository that have each `title_key`."""
        groups = defaultdict(list)
        for key, entry in self.entries.items():
            if key.repo and entry.facts.title:
                groups[key.repository, title_key(entry.facts.title)].append(entry)
        return groups

    @cached_property
    def _by_commit(self) -> Mapping[tuple[RepoKey, str], Sequence[tuple[str, Entry]]]:
        groups = defaultdict(list)
        for key, entry in self.entries.items():
            for commit in (entry.facts.commit, entry.own_merge.commit if entry.own_merge else None):
                if commit:
                    groups[key.repository, commit[:_SHORT_ID]].append((commit, entry))
        return groups

    def _keep(self, owner: Key, link: Link) -> None:
        known, name = self._links[owner], (link.type, link.key)
        if name not in known or link.certain > known[name].certain:
            known[name] = link


def link_to(facts: Record, kind: LinkType, evidence: str, *, certain: bool) -> Link:
    """A link whose target is the pull request or commit of `facts`."""
    return Link(
        type=kind,
        host=facts.host,
        repo=facts.repo,
        number=facts.number,
        commit=facts.commit,
        certain=certain,
        evidence=evidence,
    )


def name_of(facts: Record) -> str:
    """Name an entry in evidence, so that it reads the same from either end of a link."""
    return f"#{facts.number}" if facts.number else f"commit {(facts.commit or '')[:7]}"
