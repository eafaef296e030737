"""The catalog, arranged as the site needs it: by project, by repository and by week."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from pullbook.github import RepoKey
from pullbook.model import Catalog, Entry, Project, Repository
from pullbook.render import addresses


@cache
def week_of(day: str) -> str:
    year, week, _ = datetime.date.fromisoformat(day).isocalendar()
    return f"{year:04}-W{week:02}"


def monday_of(week: str) -> datetime.date:
    return datetime.date.fromisoformat(f"{week}-1")


def changes_among(entries: Sequence[Entry]) -> list[Entry]:
    """Only what landed, and stayed, is a change."""
    return [entry for entry in entries if entry.status == "merged"]


def is_routine(entry: Entry) -> bool:
    """Lists fold these away. What could hurt is never routine, whoever made it."""
    kind = entry.verdict.kind
    return not entry.followed and (
        kind == "maintenance" or (entry.by_bot and kind not in ("breaking", "security"))
    )


class Outline:
    """Every list here is newest first."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.entries = list(catalog.entries.values())
        self.followed = [entry for entry in self.entries if entry.followed]
        self.by_project: dict[Project, list[Entry]] = {project: [] for project in catalog.projects}
        self.by_week: dict[str, list[Entry]] = {}
        by_repository: defaultdict[RepoKey, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self.by_project[entry.project].append(entry)
            if entry.releases is not None:
                by_repository[entry.key.repository].append(entry)
            if landed := entry.facts.landed_at:
                self.by_week.setdefault(week_of(landed[:10]), []).append(entry)
        self._repositories = {r.key: r for r in catalog.repositories if r.key in by_repository}
        self._landed = dict(by_repository)
        # A note may move a few entries elsewhere; the release pages stay with the rest.
        self._homes = {
            name: Counter(entry.project for entry in entries).most_common(1)[0][0]
            for name, entries in by_repository.items()
        }

    def repositories(self, project: Project | None = None) -> list[Repository]:
        return [r for name, r in self._repositories.items() if project in (None, self._homes[name])]

    def landed_in(self, repository: Repository) -> list[Entry]:
        return self._landed[repository.key]

    def project_of(self, repository: Repository) -> Project:
        return self._homes[repository.key]

    def release_page(self, repository: Repository, tag: str | None) -> str:
        return addresses.release_page(self.project_of(repository), repository, tag)

    @property
    def can_compare_releases(self) -> bool:
        return any(len(repository.releases) > 1 for repository in self.repositories())

    @property
    def newest_time(self) -> str | None:
        times = [entry.facts.date for entry in self.entries[:1]] + [r.as_of for r in self.repositories()]
        return max(filter(None, times), default=None)
