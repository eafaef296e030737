"""Where an entry goes: the project that it belongs to, and the name of its page."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from pullbook.github import GITHUB, RepoKey, full_name
from pullbook.model import Key, Project, Record
from pullbook.settings import ProjectRule
from pullbook.settings.schema import RESERVED_SLUGS
from pullbook.text.slugs import fingerprint, slugify

UNPLACED = "Other"


class ProjectFinder:
    """Finds each entry's project, and each project's slug."""

    def __init__(self, rules: Sequence[ProjectRule], records: Iterable[Record]) -> None:
        self._rules = rules
        # One page that shows a fork's parent speaks for the whole repository.
        self._parents: dict[RepoKey, str] = {}
        self._names: dict[RepoKey, str] = {}
        sightings = {(record.host, record.repo, record.fork_of or "") for record in records if record.repo}
        for host, repo, parent in sorted(sightings):
            if parent:
                self._parents.setdefault(RepoKey.of(host, repo), parent)
        for host, repo, _ in sorted(sightings):
            self._names.setdefault(RepoKey.of(host, repo), self._for_repository(host, repo))

    def name_for(self, facts: Record, noted: str | None) -> str:
        """Name an entry's project, going by its note, then its repository, then its title."""
        if noted:
            listed = (r.name for r in self._rules if noted.lower() in (r.name.lower(), _slug_of(r)))
            return next(listed, noted)
        if facts.repo:
            return self._names[facts.key.repository]
        title = facts.title or ""
        by_title = (r.name for r in self._rules if any(re.search(p, title, re.IGNORECASE) for p in r.titles))
        return next(by_title, UNPLACED)

    def projects(self, names: Iterable[str]) -> dict[str, Project]:
        """The named projects: in the settings' order, then by name."""
        wanted = set(names)
        slugs = {rule.name: _slug_of(rule) for rule in self._rules}
        chosen = {rule.name for rule in self._rules if rule.slug}
        listed_uses = Counter(slugs.values())
        slugs |= {name: slugify(name) for name in sorted(wanted - set(slugs), key=lambda n: (n.lower(), n))}
        uses = Counter(slugs.values())
        for position, (name, slug) in enumerate(slugs.items()):
            # A listed project keeps its address when an unlisted one comes to want the same.
            is_shared = (listed_uses if position < len(self._rules) else uses)[slug] > 1
            if name not in chosen and (is_shared or not slug or RESERVED_SLUGS.fullmatch(slug)):
                slugs[name] = f"{slug or 'project'}-{fingerprint(name)}"
        return {name: Project(name, slug) for name, slug in slugs.items() if name in wanted}

    def _for_repository(self, host: str, repo: str) -> str:
        repos = [repo.lower(), self._parents.get(RepoKey.of(host, repo), repo).lower()]
        spellings = [*repos, *(f"{host}/{name}" for name in repos)]
        for rule in self._rules:
            if any(_matches(name, glob.lower()) for glob in rule.repos for name in spellings):
                return rule.name
        return full_name(host, repo)


def _matches(name: str, glob: str) -> bool:
    """A glob names a host only if it has three parts, so `*hub*` does not match through `github.com`."""
    return (name.count("/") == 2) == (glob.count("/") == 2) and fnmatchcase(name, glob)


def _slug_of(rule: ProjectRule) -> str:
    return rule.slug or slugify(rule.name)


def entry_name(key: Key) -> str:
    """Name an entry's page: `2376-octo.app`. An owner has no dots, so it reads back one way only."""
    lead = str(key.number) if key.number or not key.repo else f"commit-{key.stand_in[:12]}"
    if not key.repo:
        return f"{lead}.{fingerprint(key.host, key.stand_in)}-{slugify(key.stand_in) or 'untitled'}"
    # Windows drops a final dot from a folder's name, which this becomes with directory URLs.
    if key.host != GITHUB or key.repo.endswith("."):
        return f"{lead}.{fingerprint(key.host, key.repo)}-{slugify(key.repo)}"
    return f"{lead}-{key.repo.replace('/', '.')}"
