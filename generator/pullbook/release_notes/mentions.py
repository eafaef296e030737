"""Whether a release's notes mention a change. In doubt they do, since "not mentioned" is what gets said."""

import re
from functools import lru_cache

from pullbook.model.interface import InterfaceChange
from pullbook.model.release_notes import CUT_SHORT, ReleaseNotes

_WORD = re.compile(r"[^\W_]+")


def is_mentioned(change: InterfaceChange, notes: ReleaseNotes) -> bool:
    """Whether the notes have its name, that of what holds it, its new name, or its pull request."""
    if notes.text.endswith(CUT_SHORT):
        return True
    words, numbers = _read(notes.text)
    if any(made_by.number in numbers for made_by in change.entries):
        return True
    commits = {*change.commits, *(made_by.commit for made_by in change.entries)}
    if any(commit and f" {commit[:7]}" in words for commit in commits):
        return True
    return any(f" {name} " in words or f" {name}s " in words for name in map(_spaced, _names(change)) if name)


def _names(change: InterfaceChange) -> list[str]:
    # A header is too wide to stand for one of its names, and so is a whole package.
    parts = [part for part in change.subject.rpartition(":")[2].split(".") if part != "__init__"]
    own = 3 if change.is_parameter and parts[-2:][0][:1].isupper() else 1 if change.is_parameter else 2
    inner = parts if ":" in change.subject else parts[1:]
    wider = (re.split(r"[.:(]", name.rstrip(")"))[-1] for name in (change.under, change.moved_to) if name)
    return [change.name, *inner[-min(own, 2) :], *wider]


def _spaced(text: str) -> str:
    """`--max-size`, `MAX_SIZE` and "max size" are alike."""
    return " ".join(_WORD.findall(text.lower()))


@lru_cache(maxsize=256)
def _read(text: str) -> tuple[str, frozenset[int]]:
    numbers = re.findall(r"(?:#|/pull/|/issues/|\b(?:GH|gh|PR)[- ]|\()([0-9]{1,9})\b", text)
    return f" {_spaced(text)} ", frozenset(map(int, numbers))
