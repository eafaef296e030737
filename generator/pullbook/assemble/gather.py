"""Sort records, landings and notes into one dossier for each pull request."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pullbook.model import History, Key, Landing, Note, Reading, Record

HISTORY = "history"
_IDENTITY = ("host", "repo", "number")


@dataclass(slots=True)
class Dossier:
    records: list[Record] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # where each record came from
    landing: Landing | None = None
    notes: tuple[tuple[str, Note], ...] = ()  # with their paths, in path order


def gather(readings: Sequence[Reading], histories: Iterable[History]) -> dict[Key, Dossier]:
    notes = _Notes(readings)
    dossiers: defaultdict[Key, Dossier] = defaultdict(Dossier)
    for source, given, landing in _records(readings, histories):
        record, attached = notes.identify(source, given)
        dossier = dossiers[record.key]
        dossier.records.append(record)
        dossier.sources.append(source)
        dossier.landing = landing or dossier.landing
        if attached:
            dossier.notes = _in_path_order([*dossier.notes, *attached])
    _join_those_without_a_repository(dossiers)
    return dict(dossiers)


def _records(
    readings: Iterable[Reading], histories: Iterable[History]
) -> Iterator[tuple[str, Record, Landing | None]]:
    for reading in readings:
        yield from ((reading.path, record, None) for record in reading.records)
    for history in histories:
        yield from ((HISTORY, landing.record, landing) for landing in history.landings)


class _Notes:
    def __init__(self, readings: Iterable[Reading]) -> None:
        self._about: dict[Key | str | None, list[tuple[str, Note]]] = {}
        for reading in sorted(readings, key=lambda reading: reading.path):
            if note := reading.note:
                self._about.setdefault(note.pr or note.file, []).append((reading.path, note))

    def identify(self, source: str, record: Record) -> tuple[Record, list[tuple[str, Note]]]:
        """The record under the identity that notes give it, and those notes. This precedes any merging."""
        if not self._about:
            return record, []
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
    return tuple(sorted(dict(notes).items()))


def _join_those_without_a_repository(dossiers: dict[Key, Dossier]) -> None:
    """Such a record joins another only when its number and title match exactly one entry."""
    strays = {key: set[Key]() for key in dossiers if not key.repo and key.mark}
    numbers = {key.number for key in strays}
    for key, dossier in dossiers.items():
        if key.repo and key.number in numbers:
            for record in dossier.records:
                strays.get(Key.of(key.host, None, key.number, title=record.title), set()).add(key)
    for stray, matches in strays.items():
        if len(matches) == 1:
            joining, home = dossiers.pop(stray), dossiers[matches.pop()]
            home.records += joining.records
            home.sources += joining.sources
            home.notes = _in_path_order([*home.notes, *joining.notes])
