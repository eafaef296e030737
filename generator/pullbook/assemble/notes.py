"""What several notes on one entry add up to, and which notes went unused."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence

from pullbook.assemble.gather import Sources
from pullbook.github import RepoKey
from pullbook.model import Note, Reading
from pullbook.problems import Problem

NO_NOTE = Note()


def combine(notes: Sequence[tuple[str, Note]]) -> Note:
    """Bodies are joined. Where notes disagree, the last by path wins."""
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
