"""Gather the records, landing and notes that are about the same pull request, and report unused notes."""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pullbook.github import RepoKey
from pullbook.model import History, Key, Landing, Note, Reading, Record
from pullbook.problems import Problem

HISTORY = "history"
_SHORT_ID = 7
_IDENTITY = ("host", "repo", "number")

NO_NOTE = Note()


@dataclass(slots=True)
class Sources:
    """All that is known of one pull request, before it is merged."""

    records: list[Record] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # where each record came from
    landing: Landing | None = None
    notes: tuple[tuple[str, Note], ...] = ()  # with their paths, in path order

    def absorb(self, other: "Sources") -> None:
        """Take in another group's records, landing and notes."""
        self.records += other.records
        self.paths += other.paths
        self.landing = self.landing or other.landing
        self.notes = _in_path_order([*self.notes, *other.notes])


def gather(readings: Sequence[Reading], histories: Sequence[History]) -> dict[Key, Sources]:
    """Group the readings and histories by the pull request that they are about."""
    notes = _NoteIndex(readings)
    gathered: defaultdict[Key, Sources] = defaultdict(Sources)
    for source, given, landing in _records(readings, histories, notes):
        record, attached = notes.identify(source, given)
        sources = gathered[record.key]
        sources.records.append(record)
        sources.paths.append(source)
        sources.landing = landing or sources.landing
        if attached:
            sources.notes = _in_path_order([*sources.notes, *attached])
    _join_those_without_a_repository(gathered)
    _join_landings(gathered, [landing for history in histories for landing in history.spare])
    return dict(gathered)


def _records(
    readings: Iterable[Reading], histories: Iterable[History], notes: "_NoteIndex"
) -> Iterator[tuple[str, Record, Landing | None]]:
    for reading in readings:
        yield from ((reading.path, record, None) for record in reading.records)
    for history in histories:
        yield from ((HISTORY, landing.record, landing) for landing in history.landings)
        noted = (landing for landing in history.spare if notes.is_about(landing.record.key))
        yield from ((HISTORY, landing.record, landing) for landing in noted)


class _NoteIndex:
    def __init__(self, readings: Iterable[Reading]) -> None:
        self._about: dict[Key | str | None, list[tuple[str, Note]]] = {}
        for reading in sorted(readings, key=lambda reading: reading.path):
            for note in reading.notes:
                self._about.setdefault(note.pr or note.file, []).append((reading.path, note))

    def is_about(self, key: Key) -> bool:
        """Whether any note names this pull request."""
        return key in self._about

    def identify(self, source: str, record: Record) -> tuple[Record, list[tuple[str, Note]]]:
        """The record under the identity that notes give it, and those notes. This precedes any merging."""
        attached = [*self._about.get(source, ()), *self._about.get(record.key, ())]
        identity: dict[str, Any] = {
            name: note.corrections[name]
            for _, note in attached
            for name in _IDENTITY
            if name in note.corrections
        }
        if identity:
            record = replace(record, **identity)
            attached += self._about.get(record.key, ())
        return record, attached


def _in_path_order(notes: Iterable[tuple[str, Note]]) -> tuple[tuple[str, Note], ...]:
    distinct = {id(note): (path, note) for path, note in notes}
    return tuple(sorted(distinct.values(), key=lambda placed: placed[0]))


def _join_those_without_a_repository(gathered: dict[Key, Sources]) -> None:
    """Such a record joins another only when its number and title match exactly one entry."""
    strays = {key: set[Key]() for key in gathered if not key.repo and key.stand_in}
    numbers = {key.number for key in strays}
    for key, sources in gathered.items():
        if key.repo and key.number in numbers:
            for record in sources.records:
                strays.get(Key.of(key.host, None, key.number, title=record.title), set()).add(key)
    for stray, matches in strays.items():
        if len(matches) == 1:
            gathered[matches.pop()].absorb(gathered.pop(stray))


def _join_landings(gathered: dict[Key, Sources], spare: Sequence[Landing]) -> None:
    """Give a saved pull request its spare landing, or the one that has its commit and no number."""
    unplaced = {key: sources for key, sources in gathered.items() if key.number and not sources.landing}
    by_commit = {
        (key.repository, record.commit[:_SHORT_ID]): (record.commit, sources)
        for key, sources in sorted(unplaced.items())
        for record in sources.records
        if record.commit and record.state == "merged"
    }

    def owner(key: Key) -> Sources | None:
        commit, sources = by_commit.get((key.repository, key.stand_in[:_SHORT_ID]), ("", None))
        found = unplaced.get(key) or (sources if key.stand_in.startswith(commit) else None)
        return found if found and not found.landing else None

    for key in [key for key in gathered if not key.number] if by_commit else ():
        if home := owner(key):
            home.absorb(gathered.pop(key))
    for landing in spare if unplaced else ():
        if home := owner(landing.record.key):
            home.absorb(Sources([landing.record], [HISTORY], landing))


def combine(notes: Sequence[tuple[str, Note]]) -> Note:
    """Make one note of several. Bodies are joined, and where notes disagree the last by path wins."""
    if not notes:
        return NO_NOTE
    latest_first = [note for _, note in reversed(notes)]
    return Note(
        corrections={name: value for _, note in notes for name, value in note.corrections.items()},
        project=next((note.project for note in latest_first if note.project), None),
        kind=next((note.kind for note in latest_first if note.kind), None),
        hide=any(note.hide for note in latest_first),
        body="\n\n".join(note.body for _, note in notes if note.body) or None,
    )


def note_problems(
    readings: Sequence[Reading], gathered: Iterable[Sources], seeds: str, unread: Collection[RepoKey]
) -> Iterator[Problem]:
    """Report notes that disagree, and those that are about nothing that is known."""
    used: set[int] = set()
    for sources in gathered:
        if sources.notes:
            used.update(id(note) for _, note in sources.notes)
            yield from _disagreements(sources.notes, seeds)
    for reading in readings:
        for note in reading.notes:
            if id(note) not in used and not (note.pr and note.pr.repository in unread):
                yield Problem(f"{seeds}/{reading.path}", _why_unused(note, readings))


def _disagreements(notes: Sequence[tuple[str, Note]], seeds: str) -> Iterator[Problem]:
    said: dict[str, tuple[str, object]] = {}
    for path, note in notes:
        chosen = {name: value for name, value in (("project", note.project), ("kind", note.kind)) if value}
        for name, value in {**note.corrections, **chosen}.items():
            if name in said and said[name][1] != value:
                message = f"`{name}` overrides another value in {said[name][0]}. Keep one of them."
                yield Problem(f"{seeds}/{path}", message, "warning")
            said[name] = path, value


def _why_unused(note: Note, readings: Sequence[Reading]) -> str:
    if note.pr:
        return (
            f"this note is about {note.pr.repo}#{note.pr.number}, which no seed or history has. "
            "Save that pull request, or correct `pr`. For a page that shows no repository, use `file`."
        )
    nearest = difflib.get_close_matches(note.file or "", [r.path for r in readings if r.records], n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else "Give a path under the seeds folder."
    return f"this note is about the file {note.file}, which is not a seed with a pull request. {advice}"
