"""Find the entries that a person means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from pullbook.github import GITHUB, RepoKey
from pullbook.github.references import Mention, parse_mention
from pullbook.model import Catalog, Entry, Key, Record, Repository
from pullbook.problems import PullbookError, UsageError
from pullbook.releases.compare import in_pin
from pullbook.support.globs import path_matches

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
# Not at `Na` of `isNaN`, `Er` of `HTTPError` or `16` of `bf16`, nor in a script that has no spaces
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-zÀ-ԯ])[a-zß-ԯ]|(?<=[A-Z])[A-Z](?![a-rt-z]|s[a-z])|(?<=\d)\d")
_SHORTEST_NAME = 3  # of a part of a repository's name


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """An entry must pass every filter, with any one of its values."""

    projects: tuple[str, ...] = ()  # names or slugs
    repos: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    since: str | None = None  # days, both included
    until: str | None = None
    components: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # globs
    watched: Mapping[RepoKey, tuple[str, ...]] | None = None  # each repository's own globs

    @property
    def picks_among_changes(self) -> bool:
        """Whether a list of one repository's changes would be incomplete."""
        return any(
            (self.kinds, self.states, self.since, self.until, self.components, self.texts, self.by_path)
        )

    @property
    def by_path(self) -> bool:
        """Whether any filter needs an entry's paths."""
        return any(self.paths) or self.watched is not None

    def is_about(self, entry: Entry) -> bool:
        """Whether the entry is of a wanted project and repository."""
        project = entry.project
        is_in_project = _passes(self.projects, project.name.lower(), project.slug)
        return is_in_project and _passes(self.repos, *entry.key.repository.spellings)

    def select(self, catalog: Catalog) -> list[Entry]:
        """The entries that pass, newest first."""
        return list(filter(self.admits, catalog.entries.values()))

    def admits(self, entry: Entry) -> bool:
        """Whether the entry passes every filter."""
        day = (entry.facts.date or "")[:10]
        return (
            self.is_about(entry)
            and _passes(self.kinds, entry.verdict.kind)
            and _passes(self.states, entry.facts.state, entry.status)
            and (not self.since or self.since <= day)
            and (not self.until or "" < day <= self.until)
            and _passes(self.components, *map(str.lower, entry.components))
            and (not any(self.texts) or any(_has_text(entry.facts, text) for text in self.texts if text))
            and (not any(self.paths) or touches(entry, self.paths))
            and (self.watched is None or touches(entry, self.watched.get(entry.key.repository, ())))
        )


def matching(catalog: Catalog, wanted: str) -> list[Entry]:
    """Find entries by a reference in any form that people paste, or by the id of any commit in them.

    A copy that is not an entry leads to its original.
    """
    entries = catalog.entries.values()
    text = wanted.strip()
    mention, is_commit = parse_mention(text), _COMMIT.fullmatch(text)
    if not mention and not is_commit:
        raise UsageError(f"{wanted}: expected a pull request's URL, owner/name#N, a number or a commit id.")
    if mention and mention.name and "/" in mention.name:
        key = Key.of(mention.host or GITHUB, mention.name, mention.number)
        same = [entry for entry in entries if entry.key._replace(host=key.host) == key]
        matches = [entry for entry in same if entry.key == key] or ([] if mention.host else same)
        return matches or [entry for entry in entries if key in entry.copies][:1]
    within = _entries_in(catalog, mention.name) if mention and mention.name else list(entries)
    matches = [entry for entry in within if mention and entry.facts.number == mention.number]
    if not matches and is_commit:
        matches = [entry for entry in entries if (entry.facts.commit or "").startswith(text)]
        matches = matches or [e for e in entries if any(id_.startswith(text) for id_ in e.commit_ids)][:1]
    return matches or [e for e in within if mention and any(c.number == mention.number for c in e.copies)]


def _entries_in(catalog: Catalog, name: str) -> list[Entry]:
    """The entries of the repository or project of that name, or else of those whose names contain it."""
    named = Filters(repos=(name,)), Filters(projects=(name,))
    entries = catalog.entries.values()
    if found := [entry for entry in entries if any(each.is_about(entry) for each in named)]:
        return found
    if len(part := _letters(name)) < _SHORTEST_NAME:
        return []
    return [e for e in entries if part in _letters(e.key.repo) or part in _letters(e.project.name)]


@cache
def _letters(name: str) -> str:
    return re.sub(r"[^\w/]|_", "", name.lower())


def _possibility(catalog: Catalog, mention: Mention | None) -> str:
    """A sentence on the entries that have the number and no known repository, if there are any."""
    if not mention or not mention.name:
        return ""
    unplaced = (e for e in catalog.entries.values() if e.facts.number == mention.number and not e.facts.repo)
    return "".join(
        f'\nIt may be #{mention.number}, "{entry.facts.title or "with no title"}", whose repository is not '
        "known. If it is, give it its `repo` in a note."
        for entry in unplaced
    )


def find(catalog: Catalog, wanted: str) -> Entry:
    """The one entry that matches, or an error that says why there is none."""
    if not (matches := matching(catalog, wanted)):
        raise PullbookError(
            f"{wanted}: no entry has this. Save it with `pullbook add`, or list its history. "
            f"Hidden entries are left out.{_possibility(catalog, parse_mention(wanted))}"
        )
    if len(matches) > 1:
        names = ", ".join(
            f"{entry.facts.repo or 'no repository'}#{entry.facts.number or ''}" for entry in matches
        )
        raise UsageError(f"{wanted}: several entries have this: {names}. Name one as owner/name#N.")
    return matches[0]


def repositories_for(catalog: Catalog, filters: Filters) -> list[Repository]:
    """The repositories with a history that the filters are about, of which there must be one at least."""
    homes = {entry.key.repository for entry in catalog.entries.values() if filters.is_about(entry)}
    if not homes and (names := ", ".join(filters.repos) or ", ".join(filters.projects)):
        raise UsageError(f"{names}: no entry belongs to this. Check its spelling.")
    if not (found := [repository for repository in catalog.repositories if repository.key in homes]):
        raise UsageError("This needs a history. List the repository under `history`, and sync it.")
    return found


def touches(entry: Entry, globs: tuple[str, ...]) -> bool:
    """Whether an entry is known to change a path that matches."""
    return any(path_matches(path, globs) for path in entry.facts.files or ())


def pin_rank(entry: Entry, catalog: Catalog) -> int:
    """0 for a fix that the pin lacks, 1 for anything else that it lacks, and 2 for what it has."""
    if in_pin(entry, catalog) == "yes":
        return 2
    return 0 if entry.is_change and entry.verdict.kind in ("fix", "security") else 1


def _passes(wanted: tuple[str, ...], *spellings: str | None) -> bool:
    # An empty value, as from an unset shell variable, filters nothing.
    return not any(wanted) or any(value and value.lower() in spellings for value in wanted)


def _has_text(facts: Record, wanted: str) -> bool:
    texts = (facts.title, facts.body, *(facts.commit_messages or ()))
    return any(_starts_a_word(wanted, text) for text in texts if text)


def _starts_a_word(wanted: str, text: str) -> bool:
    """Whether a text has another, in any case, from the start of a word or of a part of an identifier."""
    folded, place = text.casefold(), -1
    if (wanted := wanted.casefold()) not in folded:
        return False
    # Folding lengthens a few letters, as it does ß.
    cased = (
        text
        if len(text) == len(folded)
        else "".join(c if len(c.casefold()) == 1 else c.casefold() for c in text)
    )
    while (place := folded.find(wanted, place + 1)) >= 0:
        if not _INSIDE_A_WORD.match(cased, place):
            return True
    return False
