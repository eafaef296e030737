"""The maintainers' notes as typed parts, for the terminal and for Markdown that is posted elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple
from urllib.parse import quote

from pullbook.github import RepoKey, issue_url
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.lines import SHORT_REFERENCE, NotesLine, Stretch, lines_of_notes
from pullbook.views.parts import Code, Inline, WebLink, joined, linked

NOT_MENTIONED = (
    "The notes have neither these names, nor what holds them, nor their pull requests. "
    "They may tell of them in other words."
)

# In a comment, @ada would notify Ada, and #7 would mean a pull request of the reader's own repository.
_ACTIVE = re.compile(rf"(?<![A-Za-z0-9/])(?P<mention>@[A-Za-z0-9][\w/@-]*)|{SHORT_REFERENCE.pattern}(?!@)")
_DEEPEST = 6


class QuotedLine(NamedTuple):
    """One line of the maintainers' notes."""

    kind: Literal["release", "heading", "item", "text", "code"]
    depth: int  # how many lists it is in
    said: Inline
    follows_gap: bool


def quoted_notes(tag: str, notes: ReleaseNotes, repository: RepoKey) -> Iterator[QuotedLine]:
    """A release's notes, under a line that credits their source."""
    source = notes.source if notes.source not in ("tag message", "release commit", "GitHub release") else None
    credit = linked(source or f"its {notes.source}", notes.url)
    yield QuotedLine("release", 0, joined("", tag, ", from ", credit), True)
    last = QuotedLine("release", 0, "", True)
    for line in lines_of_notes(notes.text):
        # An item with no words of its own is left out, so its list must not be taken for code.
        depth = min(line.depth, last.depth + (line.kind == "item"), _DEEPEST) if line.kind != "heading" else 0
        follows_gap = not line.kind == last.kind == "item"
        first, *rest = [line] if line.kind == "code" else _rows(line)
        yield (last := QuotedLine(line.kind, depth, said_in(first, repository), follows_gap))
        yield from (QuotedLine("text", depth, said_in(row, repository), False) for row in rest)


def _rows(line: NotesLine) -> list[NotesLine]:
    """Plain text keeps its breaks, since it may have a list with no bullets."""
    rows: list[list[Stretch]] = [[]]
    for run in line.runs:
        first, *rest = (run._replace(text=text) for text in run.text.split("\n"))
        rows[-1].append(first)
        rows += ([each] for each in rest)
    return [row for runs in rows if (row := replace(line, runs=runs)).text]


def said_in(line: NotesLine, repository: RepoKey) -> Inline:
    """A line's words, code and links."""
    if line.kind == "code":
        return Code("".join(run.text for run in line.runs).strip("\n"))
    runs = [*line.runs[:-1], line.runs[-1]._replace(text=line.runs[-1].text.rstrip())]
    runs[0] = runs[0]._replace(text=runs[0].text.lstrip())
    parts = [part for run in runs if run.text for part in _parts(run, repository) if part]
    return joined("", *map(_set_apart, parts, [*parts[1:], ""]))


def _set_apart(part: Inline, following: Inline) -> Inline:
    """Side by side, "!" and a link would make an image, and two spans of code would end each other."""
    makes_image = isinstance(part, str) and part.endswith("!") and isinstance(following, WebLink)
    is_code = isinstance(part, Code) and isinstance(following, Code)
    return joined("", part, " ") if makes_image or is_code else part


def _parts(run: Stretch, repository: RepoKey) -> Iterator[Inline]:
    if run.url and run.url.startswith(("https://", "http://")):
        label = Code(run.text) if run.is_code or re.search(r"[\[\]]", run.text) else run.text
        yield WebLink(label, quote(run.url, safe="%/:?#&=+@,;~!"))
    elif run.is_code:
        yield Code(run.text)
    else:
        done = 0
        for found in _ACTIVE.finditer(run.text):
            url = issue_url(repository.host, found["repo"] or repository.repo, found["number"])
            yield run.text[done : found.start()]
            yield Code(found[0]) if found["mention"] else WebLink(found[0], url)
            done = found.end()
        yield run.text[done:]
