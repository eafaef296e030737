"""The catalog, arranged as the site needs it: by project, by repository and by week."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from pullbook.assemble.answer import Answers
from pullbook.assemble.recurring import recurring_lines
from pullbook.assemble.select import touches
from pullbook.github import RepoKey, bare_name
from pullbook.model import Catalog, Entry, Key, Project, Repository
from pullbook.model.interface import InterfaceChange, InterfaceReport
from pullbook.views import addresses, wording
from pullbook.views.parts import PageLink


@cache
def week_of(day: str) -> str:
    """Return a day's ISO week, as in `2026-W09`."""
    year, week, _ = datetime.date.fromisoformat(day).isocalendar()
    return f"{year:04}-W{week:02}"


def monday_of(week: str) -> datetime.date:
    """Return the first day of an ISO week."""
    return datetime.date.fromisoformat(f"{week}-1")


def changes_among(entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries that landed and stayed, since only those are changes."""
    return [entry for entry in entries if entry.is_change]


def is_routine(entry: Entry) -> bool:
    """Tell whether lists fold an entry away. What could hurt is never routine, whoever made it."""
    kind = entry.verdict.kind
    return not entry.followed and (
        (kind == "maintenance" and not entry.verdict.is_guess)
        or (entry.by_bot and kind not in ("breaking", "security"))
    )


def _with_findings_of(later: InterfaceChange, first: InterfaceChange) -> InterfaceChange:
    """A place is listed once, and as certain if it is so in any release. A sole maker goes unnamed."""
    findings = {(found.package, found.location): found for found in first.findings}
    for found in later.findings:
        if found.certain > findings.setdefault(place := (found.package, found.location), found).certain:
            findings[place] = found
    return replace(first, findings=tuple(findings.values()), entries=first.entries[1:] and first.entries)


class Outline:
    """Every list here is newest first."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.answers = Answers(catalog)
        self.entries = list(catalog.entries.values())
        self.followed = [entry for entry in self.entries if entry.followed]
        self.by_project: dict[Project, list[Entry]] = {project: [] for project in catalog.projects}
        self.by_week: dict[str, list[Entry]] = {}
        by_repository: defaultdict[RepoKey, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self.by_project[entry.project].append(entry)
            if entry.releases is not None:
                by_repository[entry.key.repository].append(entry)
            if (landed := entry.facts.landed_at) and (not entry.is_copy or self._reaches_first_branch(entry)):
                self.by_week.setdefault(week_of(landed[:10]), []).append(entry)
        self._repositories = {r.key: r for r in catalog.repositories if r.key in by_repository}
        self._landed = dict(by_repository)
        # A note may move a few entries elsewhere; the release pages stay with the rest.
        self._homes = {
            name: Counter(entry.project for entry in entries).most_common(1)[0][0]
            for name, entries in by_repository.items()
        }
        self._at_home: dict[Project | None, list[Repository]] = {None: list(self._repositories.values())}
        for name, repository in self._repositories.items():
            self._at_home.setdefault(self._homes[name], []).append(repository)

    def _reaches_first_branch(self, copy: Entry) -> bool:
        """Whether a copy brought a side branch's work to the branch that is released, in a later week."""
        repository = self.catalog.repository_of(copy)
        if not repository or copy.landed_on != repository.branches[0]:
            return False
        originals = (self.catalog.entries.get(link.key) for link in copy.links if link.type == "backports")
        days = ((entry.facts.landed_at or "")[:10] for entry in (copy, *filter(None, originals)))
        own, *others = (day and week_of(day) for day in days)
        return own not in others

    def repositories(self, project: Project | None = None) -> list[Repository]:
        """Return the histories that have entries: all of them, or one project's."""
        return self._at_home.get(project, [])

    def is_watched(self, entry: Entry) -> bool:
        """Tell whether an entry is known to change a path under its history's `watch`."""
        return bool(globs := self.catalog.watched.get(entry.key.repository, ())) and touches(entry, globs)

    def is_mine(self, entry: Entry) -> bool:
        """Tell whether an entry landed, stayed, and changes code that the user uses."""
        return entry.status == "merged" and bool(self.catalog.own_code.touches_of(entry.key))

    def landed_in(self, repository: Repository) -> list[Entry]:
        """Return the entries that a repository's history has."""
        return self._landed[repository.key]

    def project_of(self, repository: Repository) -> Project:
        """Return the project that has a repository's release pages."""
        return self._homes[repository.key]

    def as_of(self, project: Project) -> str | None:
        """Return the time of the newest commit in a project's histories."""
        return max((repository.as_of for repository in self.repositories(project)), default=None)

    def release_link(self, repository: Repository, tag: str | None) -> PageLink:
        """Link to a release's page, or with no tag to that of what is unreleased."""
        path = addresses.release_page(self.project_of(repository), repository.key, tag)
        return PageLink(tag or "Unreleased", path, role="release")

    def named_release(self, repository: Repository, tag: str | None) -> PageLink:
        """Link to a release's page, and name its repository unless the project's own name does."""
        link = self.release_link(repository, tag)
        name = self._names[repository.key]
        return link._replace(label=wording.release_name(name, tag or "unreleased")) if name else link

    def repository_name(self, repository: Repository) -> str | None:
        """Return what tells a repository from the rest of its project, if anything needs to."""
        return self._names[repository.key]

    @cached_property
    def _names(self) -> dict[RepoKey, str | None]:
        shorts = {
            project: Counter(map(bare_name, {entry.key.repo for entry in entries if entry.key.repo}))
            for project, entries in self.by_project.items()
        }
        names: dict[RepoKey, str | None] = {}
        for key, repository in self._repositories.items():
            project, short = self._homes[key], bare_name(key.repo)
            if project.name.lower() in (key.repo, short) and shorts[project].total() == 1:
                names[key] = None
            else:
                names[key] = repository.repo if shorts[project][short] > 1 else bare_name(repository.repo)
        return names

    def page_of(self, key: Key) -> str | None:
        """Return the page of a pull request or commit, if it is an entry."""
        return addresses.entry_page(entry) if (entry := self.catalog.entries.get(key)) else None

    @cached_property
    def recurring(self) -> Mapping[Key, tuple[str, ...]]:
        """The lines of each description that are a template's."""
        return recurring_lines(self.entries)

    @cached_property
    def findings_by_entry(self) -> Mapping[Key, InterfaceReport]:
        """Each entry's changes that have findings in any later release. It is empty unless published."""
        own_code, reports = self.catalog.own_code, dict[Key, InterfaceReport]()
        for (host, repo), upgrades in own_code.upgrades.items() if own_code.is_published else ():
            made = defaultdict[Key, dict[tuple[str, str], InterfaceChange]](dict)
            for report in filter(None, (upgrade.report for upgrade in upgrades.values())):
                # The entries of a lost change made the old side: it is their absence that breaks.
                for change in (c for c in report.changes if c.findings and not c.is_lost):
                    for key in (Key.of(host, repo, *made_by) for made_by in change.entries):
                        name = change.type, change.qualified
                        made[key][name] = _with_findings_of(change, made[key].get(name, change))
                        reports[key] = replace(report, changes=tuple(made[key].values()))
        return reports

    @property
    def can_compare_releases(self) -> bool:
        """Whether any repository has two releases."""
        return any(len(repository.releases) > 1 for repository in self.repositories())

    @property
    def newest_time(self) -> str | None:
        """The time of the newest entry or commit."""
        times = [entry.facts.date for entry in self.entries[:1]] + [r.as_of for r in self.repositories()]
        return max(filter(None, times), default=None)
