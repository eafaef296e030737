"""Descriptions and notes, shown as GitHub shows them and unable to do anything else."""

from collections.abc import Collection
from dataclasses import dataclass

from pullbook.github import RepoKey
from pullbook.model import Record, Repository
from pullbook.model.release_notes import ReleaseNotes
from pullbook.render.description.adapt import WrittenAt, adapt
from pullbook.render.description.boilerplate import split_boilerplate
from pullbook.render.description.fold import folded
from pullbook.render.description.sanitise import safe_html
from pullbook.render.description.summary import plain_text, summarise
from pullbook.render.escape import Markdown, html_block
from pullbook.text.contacts import public_description

__all__ = ["Description", "describe", "note_block", "plain_text", "release_notes_block", "release_notes_html"]

LONGEST_MARKDOWN = 65_536  # GitHub's own limit for a description
LARGEST_HTML = 80_000  # bytes: a description, its boilerplate and a note together stay within a 300 KB page

_CUT_SHORT = "\n<p><em>This is cut short here. The source has the rest.</em></p>"


@dataclass(frozen=True, slots=True)
class Description:
    """A description, rendered in its parts."""

    prose: Markdown | None = None
    boilerplate: Markdown | None = None
    summary: str | None = None


def describe(facts: Record, recurring: Collection[str]) -> Description:
    """Render a description as the author's prose, the folded template text and a one-sentence summary.

    `recurring` has those of its lines that the repository's other descriptions show to be a template's.
    """
    if not facts.body:
        return Description()
    parts = split_boilerplate(public_description(facts.body), recurring)
    at = WrittenAt(facts.host, facts.repo, facts.own_numbers_repo, facts.url)
    own, rest = _html(parts.own, at), _html(parts.boilerplate, at)
    introduction = own if parts.introduction == parts.own else _html(parts.introduction, at)
    fold = f'<details class="pb-fold">\n<summary>Template text and checklists</summary>\n{rest}\n</details>'
    return Description(_prose(own), html_block(fold) if rest else None, summarise(introduction, facts))


def note_block(note: str | None, facts: Record) -> Markdown | None:
    """Render the text of a note as one block of sanitised HTML."""
    return _prose(_html(note or "", WrittenAt(facts.host, facts.repo, facts.repo, None, is_note=True)))


def release_notes_html(notes: ReleaseNotes, repository: Repository | RepoKey) -> str:
    """Render a release's notes as sanitised HTML. Its links are absolute, and its headings `h3` or `h4`."""
    at = WrittenAt(repository.host, repository.repo, repository.repo, notes.url)
    # Files and git's messages wrap their lines. In a release on GitHub, a new line is meant.
    return _html(public_description(notes.text), at, is_wrapped=notes.source != "GitHub release")


def release_notes_block(notes: ReleaseNotes, repository: RepoKey) -> Markdown | None:
    """Render a release's notes as one block of a page, with the later part of long ones folded."""
    return _prose(folded(release_notes_html(notes, repository), "The rest of the notes"))


def _prose(markup: str) -> Markdown | None:
    return html_block(f'<div class="pb-prose">\n{markup}\n</div>') if markup else None


def _html(markdown: str, at: WrittenAt, is_wrapped: bool = False) -> str:
    if not markdown:
        return ""
    kept = markdown[:LONGEST_MARKDOWN]
    while len((markup := adapt(safe_html(kept, is_wrapped), at)).encode()) > LARGEST_HTML:
        kept = kept[: len(kept) // 2]
    return markup if len(kept) == len(markdown) else markup + _CUT_SHORT
