"""Find the entries that a person means."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pullbook.github.references import NUMBER, parse_reference
from pullbook.model import Catalog, Entry, Key, Repository
from pullbook.problems import PullbookError, UsageError
from pullbook.releases.compare import Comparison, compare

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """An entry must pass every filter, with any one of its values."""

    projects: tuple[str, ...] = ()  # names or slugs
    repos: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    since: str | None = None  # days, both included
    until: str | None = None

    @property
    def picks_among_changes(self) -> bool:
        return any((self.kinds, self.states, self.since, self.until))

    def is_about(self, entry: Entry) -> bool:
        project = entry.project
        is_in_project = _passes(self.projects, project.name.lower(), project.slug)
        return is_in_project and _passes(self.repos, *entry.key.repository.spellings)

    def select(self, catalog: Catalog) -> list[Entry]:
        return list(filter(self.admits, catalog.entries.values()))

    def admits(self, entry: Entry) -> bool:
        day = (entry.facts.date or "")[:10]
        return (
            self.is_about(entry)
            and _passes(self.kinds, entry.verdict.kind)
            and _passes(self.states, entry.facts.state, entry.status)
            and (not self.since or self.since <= day)
            and (not self.until or "" < day <= self.until)
        )


def upgrade(catalog: Catalog, filters: Filters, old: str | None, new: str | None) -> Comparison:
    """Compare two releases of the one repository that has them both, among the entries that pass."""
    repository = _repository_with({tag for tag in (old, new) if tag}, catalog, filters)
    entries = (e for e in catalog.entries.values() if e.key.repository == repository.key)
    return compare(repository, filter(filters.admits, entries), old, new)


def matching(catalog: Catalog, wanted: str) -> list[Entry]:
    """Find entries by URL, `owner/name#N`, a number, or a commit's id."""
    entries = catalog.entries.values()
    text = wanted.strip()
    if reference := parse_reference(text):
        key = Key.of(*reference)
        same = [entry for entry in entries if entry.key._replace(host=key.host) == key]
        matches = [entry for entry in same if entry.key == key] or (same if text.count("/") == 1 else [])
    elif re.fullmatch(f"#?{NUMBER}", text) or _COMMIT.fullmatch(text):
        matches = [entry for entry in entries if str(entry.facts.number) == text.removeprefix("#")]
        if not matches and _COMMIT.fullmatch(text):
            matches = [entry for entry in entries if (entry.facts.commit or "").startswith(text)]
    else:
        raise UsageError(f"{wanted}: expected a pull request's URL, owner/name#N, a number or a commit id.")
    return matches


def find(catalog: Catalog, wanted: str) -> Entry:
    """The one entry that matches, or an error that says why there is none."""
    if not (matches := matching(catalog, wanted)):
        if reference := parse_reference(wanted):
            _refuse_if_pick(wanted, Key.of(*reference), catalog.entries.values())
        raise PullbookError(
            f"{wanted}: no entry has this. Save it with `pullbook add`, or list its history. "
            "Hidden and private entries are left out."
        )
    if len(matches) > 1:
        names = ", ".join(
            f"{entry.facts.repo or 'no repository'}#{entry.facts.number or ''}" for entry in matches
        )
        raise UsageError(f"{wanted}: several entries have this: {names}. Name one as owner/name#N.")
    return matches[0]


def unknown_tag(tag: str, repositories: Iterable[Repository]) -> str:
    """The message for a tag that none of the repositories has."""
    tags = [release.tag for repository in repositories for release in repository.releases]
    nearest = difflib.get_close_matches(tag, tags, n=1)
    advice = (
        f"Did you mean {nearest[0]}?" if nearest else "Check `tags` under `history`, or run `pullbook sync`."
    )
    return f"{tag}: no such release. {advice}"


def _passes(wanted: tuple[str, ...], *spellings: str | None) -> bool:
    # An empty value, as from an unset shell variable, filters nothing.
    return not any(wanted) or any(value and value.lower() in spellings for value in wanted)


def _refuse_if_pick(wanted: str, key: Key, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if any(link.type == "backported_by" and link.key == key for link in entry.links):
            facts = entry.facts
            original = f"{facts.repo}#{facts.number}" if facts.number else facts.commit
            raise PullbookError(
                f"{wanted}: this backports {original}, whose entry has its releases. Show that."
            )


def _repository_with(tags: set[str], catalog: Catalog, filters: Filters) -> Repository:
    homes = {entry.key.repository for entry in catalog.entries.values() if filters.is_about(entry)}
    candidates = [r for r in catalog.repositories if r.key in homes]
    if not homes and (names := ", ".join(filters.repos) or ", ".join(filters.projects)):
        raise UsageError(f"{names}: no entry belongs to this. Check its spelling.")
    if not candidates:
        raise UsageError("--from and --to need a history. List the repository under `history`, and sync it.")
    known = {r: {release.tag for release in r.releases} for r in candidates}
    matches = [repository for repository in candidates if tags <= known[repository]]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UsageError(
            f"Those releases are in {', '.join(r.repo for r in matches)}. Choose one with --repo."
        )
    if missing := tags.difference(*known.values()):
        raise UsageError(unknown_tag(min(missing), candidates))
    raise UsageError(f"{' and '.join(sorted(tags))} are releases of different repositories.")
