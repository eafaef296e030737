"""Turn each pull request's sources into an entry, and the entries into a catalog."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

from pullbook.assemble.components import components_of
from pullbook.assemble.gather import HISTORY, Sources, combine, gather, note_problems
from pullbook.assemble.interface import Credits
from pullbook.assemble.kinds.decide import classify
from pullbook.assemble.links import link_entries
from pullbook.assemble.merge import correct, merge, with_own_merge
from pullbook.assemble.noted import Citation, citations
from pullbook.assemble.projects import ProjectFinder, entry_name
from pullbook.github import RepoKey
from pullbook.model import (
    Catalog,
    Entry,
    History,
    Key,
    Note,
    Presence,
    Project,
    Reading,
    Record,
    Repository,
    Verdict,
)
from pullbook.model.interface import InterfaceChange
from pullbook.model.release_notes import ReleaseNotes
from pullbook.problems import Problem
from pullbook.settings import SYNCED, Settings
from pullbook.support.workers import map_quick
from pullbook.text.english import series

_PRESENCE = tuple(field.name for field in fields(Presence))


class _Candidate(NamedTuple):
    """One pull request's merged facts, which become an entry unless it is hidden or private."""

    key: Key
    facts: Record
    note: Note
    sources: Sources
    interface: tuple[InterfaceChange, ...] | None = None
    cited: Sequence[Citation] = ()


def assemble(
    readings: Sequence[Reading],
    histories: Sequence[History],
    settings: Settings,
    unread: Collection[RepoKey],
    withheld: Collection[RepoKey] | None,
) -> Catalog:
    """Build the catalog, whose entries have only their history's links until `with_links`.

    Nothing is reported of the repositories whose histories were left `unread`. Given `withheld`, as for
    a site, those repositories are left out, and so is each one that a record shows to be private.
    """
    gathered = gather(readings, histories)
    candidates = [_candidate(key, sources) for key, sources in gathered.items()]
    private: set[tuple[object, ...]] = set()
    if withheld is not None:
        private = {*withheld, *(_privacy_scope(c.key) for c in candidates if c.facts.private)}
    shown = [c for c in candidates if not c.note.hide and _privacy_scope(c.key) not in private]
    repositories = tuple(
        repository
        for history in histories
        if (repository := history.repository) and repository.key not in private
    )

    credited = dict(_credits(histories, candidates, private))
    shown = [_with_interface(candidate, credited.get(candidate.key.repository)) for candidate in shown]
    notes = {h.repository.key: h.release_notes for h in histories if h.repository and h.release_notes}
    notes = {key: by_tag for key, by_tag in notes.items() if key not in private}
    shown = _with_citations(shown, repositories, notes)
    by_project = _by_project(shown, settings)
    components = _components(shown)
    entries = [
        entry
        for project, members in by_project.items()
        for entry in _entries(project, members, components, settings)
    ]
    # A copy that was saved, or has a note, is an entry of its own, or is hidden.
    entries = [
        replace(entry, copies=tuple(key for key in entry.copies if key not in gathered))
        if entry.copies
        else entry
        for entry in entries
    ]
    entries.sort(key=_newest_first, reverse=True)
    # Whoever withholds a history says why.
    told = {source.key for source in settings.history}.intersection(withheld or ())
    untold = [c for c in candidates if _privacy_scope(c.key) in private and c.key.repository not in told]
    problems = [
        *_reading_problems(readings, settings.seeds),
        *note_problems(readings, gathered.values(), settings.seeds, unread),
        *_privacy_problems(untold),
        *_history_problems(histories),
    ]
    return Catalog(
        entries={entry.key: entry for entry in entries},
        projects=tuple(by_project),
        repositories=repositories,
        problems=tuple(dict.fromkeys(problems)),
        hidden=frozenset(candidate.key for candidate in candidates if candidate.note.hide),
        interfaces={key: credit.interface for key, credit in credited.items()},
        release_notes=notes,
    )


def with_links(catalog: Catalog) -> Catalog:
    """Add the links that titles and descriptions give."""
    entries = dict(catalog.entries)
    for key, links in link_entries(list(entries.values()), catalog.repositories).items():
        entries[key] = replace(entries[key], links=links)
    return replace(catalog, entries=entries)


def _candidate(key: Key, sources: Sources) -> _Candidate:
    note, facts = combine(sources.notes), merge(sources.records)
    return _Candidate(key, correct(facts, note.corrections) if note.corrections else facts, note, sources)


def _credits(
    histories: Sequence[History], candidates: Sequence[_Candidate], private: Collection[object]
) -> Iterator[tuple[RepoKey, Credits]]:
    landed = defaultdict(list)
    for candidate in candidates:
        if landing := candidate.sources.landing:
            landed[landing.record.key.repository].append((candidate.facts, landing))
    for history in histories:
        if history.interface and history.repository and (key := history.repository.key) not in private:
            yield key, Credits(history, history.interface, landed[key])


def _with_interface(candidate: _Candidate, credited: Credits | None) -> _Candidate:
    landing = candidate.sources.landing if candidate.facts.state == "merged" else None
    return candidate._replace(interface=credited.changes_by(landing)) if credited and landing else candidate


def _with_citations(
    candidates: Sequence[_Candidate],
    repositories: Sequence[Repository],
    notes: Mapping[RepoKey, Mapping[str, ReleaseNotes]],
) -> list[_Candidate]:
    cited: dict[Key, list[Citation]] = {}
    for repository in (repository for repository in repositories if repository.key in notes):
        own = (candidate for candidate in candidates if candidate.key.repository == repository.key)
        landings = {candidate.key: landing for candidate in own if (landing := candidate.sources.landing)}
        cited |= citations(repository, notes[repository.key], landings)
    return [c._replace(cited=cited[c.key]) if c.key in cited else c for c in candidates]


def _privacy_scope(key: Key) -> tuple[object, ...]:
    """Privacy belongs to a repository, so one record that shows it covers all its entries."""
    return key.repository if key.repo else key


def _by_project(candidates: Sequence[_Candidate], settings: Settings) -> Mapping[Project, list[_Candidate]]:
    finder = ProjectFinder(settings.projects, (candidate.facts for candidate in candidates))
    by_name = defaultdict(list)
    for candidate in candidates:
        by_name[finder.name_for(candidate.facts, candidate.note.project)].append(candidate)
    return {project: by_name[name] for name, project in finder.projects(by_name).items()}


def _components(candidates: Sequence[_Candidate]) -> Mapping[Key, tuple[str, ...]]:
    """By repository, so that a question that reads only one gets the site's answer."""
    by_repository: dict[RepoKey, dict[Key, Record]] = defaultdict(dict)
    for candidate in candidates:
        by_repository[candidate.key.repository][candidate.key] = candidate.facts
    return {
        key: components
        for records in by_repository.values()
        for key, components in zip(records, components_of(list(records.values())), strict=True)
    }


def _entries(
    project: Project,
    candidates: Sequence[_Candidate],
    components: Mapping[Key, tuple[str, ...]],
    settings: Settings,
) -> Iterator[Entry]:
    verdicts = map_quick(lambda candidate: _verdict(candidate, settings), candidates)
    for (key, facts, note, sources, interface, cited), verdict in zip(candidates, verdicts, strict=True):
        landing = sources.landing if facts.state == "merged" else None  # a note can deny that it landed
        entry = Entry(
            key=key,
            facts=facts,
            project=project,
            verdict=verdict,
            path=f"{settings.output}/{project.slug}/{entry_name(key)}.md",
            components=components[key],
            followed=any(map(_was_saved_by_hand, sources.paths, sources.records)),
            note=note.body,
            interface=interface,
            noted=tuple(citation.line for citation in cited),
            sources=_sources(sources),
            releases=landing.releases if landing else None,
            reverted=landing.reverted if landing else None,
            **({name: getattr(landing, name) for name in _PRESENCE} if landing else {}),
        )
        yield with_own_merge(entry, sources.records, landing) if landing else entry


def _verdict(candidate: _Candidate, settings: Settings) -> Verdict:
    if candidate.note.kind:
        return Verdict(candidate.note.kind, "A note says so.")
    news = [citation.line for citation in candidate.cited if citation.is_news]
    return classify(candidate.facts, settings.kinds, candidate.interface, news)


def _was_saved_by_hand(source: str, record: Record) -> bool:
    return record.origin != "history" and not source.startswith(f"{SYNCED}/")


def _sources(sources: Sources) -> tuple[str, ...]:
    paths = {*sources.paths, *(path for path, _ in sources.notes)}
    return tuple(sorted(paths, key=lambda path: (path == HISTORY, path)))


def _newest_first(entry: Entry) -> tuple[str, Key]:
    return entry.facts.date or "", entry.key


def _reading_problems(readings: Sequence[Reading], seeds: str) -> Iterator[Problem]:
    for reading in readings:
        place = f"{seeds}/{reading.path}"
        if reading.problem:
            yield Problem(place, reading.problem)
        yield from (Problem(place, warning, "warning") for warning in reading.warnings)


def _history_problems(histories: Sequence[History]) -> Iterator[Problem]:
    """Histories that are not synced share one notice, since one command mends them all."""
    waiting = [history.not_synced for history in histories if history.not_synced]
    if len(waiting) > 1:
        message = "they are not synced yet. Run `pullbook sync` to clone them."
        yield Problem(f"histories of {series(waiting)}", message, "notice")
        histories = [history for history in histories if not history.not_synced]
    yield from (problem for history in histories for problem in history.problems)


def _privacy_problems(withheld: Sequence[_Candidate]) -> Iterator[Problem]:
    counts = Counter(candidate.key.repo or candidate.sources.paths[0] for candidate in withheld)
    for place, count in sorted(counts.items()):
        entries = "its entry is" if count == 1 else f"its {count:,} entries are"
        message = (
            f"this repository is private, so {entries} left out. Set `publish_private: true` to include them."
        )
        yield Problem(place, message, "warning")
