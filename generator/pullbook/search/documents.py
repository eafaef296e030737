"""What the index needs of one entry or manual page, wherever in the index it ends up."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pullbook.model import Entry
from pullbook.search.facets import FACETS, author_of, day_of, release_of
from pullbook.search.payload import stamp, to_json
from pullbook.search.words import fold, lower, terms

# Its terms, one to a line; its result row, as JSON; the text that excerpts come from; a stamp of those three.
Document = tuple[str, bytes, str, str]

IN_TITLE = "!"  # ends a title's term, and sorts before any letter: "cache!"
FIELD = ":"  # starts a term that is not a word: ":kind:fix"
ENTRY_TEXT = 1_200
MANUAL_TEXT = 20_000


class ManualPage(NamedTuple):
    title: str
    url: str  # relative to the site's root
    text: str


def document(entry: Entry, url: str, summary: str | None, text: str) -> Document:
    """`url` is the entry's page, from the site's root; `text` is its note and description, without markup."""
    facts = entry.facts
    found = _words(f"{facts.title or ''} {facts.number or ''}", f"{_details(entry)} {text}")
    found += sorted({f"{FIELD}{name}:{_field_value(value)}" for name, value in _fields(entry)})
    excerpt = _one_line(text, ENTRY_TEXT)
    opening = _one_line(summary or "", ENTRY_TEXT)
    row = {
        "url": url,
        "title": facts.title,
        "project": entry.project.name,
        "repo": facts.repo,
        "number": facts.number,
        "commit": None if facts.number else facts.commit,
        "fork": bool(facts.fork_of),
        "state": entry.status,
        "kind": entry.verdict.kind,
        "probable": entry.verdict.probable,
        "author": author_of(entry),
        "day": day_of(entry),
        "release": release_of(entry),
        # Most summaries open the text, and then their length says it all.
        "summary": len(opening) if opening.isascii() and excerpt.startswith(opening) else opening,
    }
    return _document(found, row, excerpt)


def manual_document(page: ManualPage) -> Document:
    row = {"url": page.url, "title": page.title}
    return _document(_words(page.title, page.text), row, _one_line(page.text, MANUAL_TEXT))


def _document(found: list[str], row: Mapping[str, object], text: str) -> Document:
    lines = "\n".join(found)
    data = to_json({name: value for name, value in row.items() if value})
    return lines, data, text, stamp(data + (lines + text).encode("utf-8", "backslashreplace"))


def _words(title: str, rest: str) -> list[str]:
    in_title = terms(title)
    return [term + IN_TITLE for term in sorted(in_title)] + sorted(terms(rest) - in_title)


def _details(entry: Entry) -> str:
    """The facts that a plain word should find too."""
    facts = entry.facts
    people = (facts.author, facts.author_name, facts.merged_by)
    places = (entry.project.name, facts.repo, facts.head, entry.first_release)
    return " ".join(filter(None, (*people, *places, *entry.components, *(facts.labels or ()))))


def _fields(entry: Entry) -> Iterator[tuple[str, str]]:
    facts = entry.facts
    for name, values_of in FACETS.items():
        yield from ((name, value) for value in values_of(entry))
    if facts.number:
        yield "number", str(facts.number)
    if facts.repo:
        spellings = (f"{facts.host}/{facts.repo}", facts.repo, facts.repo.rpartition("/")[2])
        yield from (("repo", spelling) for spelling in spellings)
    picks = (event.commit for event in entry.events if event.what in ("landed", "picked"))
    yield from (("commit", commit) for commit in (facts.commit, facts.checks_commit, *picks) if commit)


def _field_value(value: str) -> str:
    return " ".join(lower(fold(value)).split())


def _one_line(text: str, length: int) -> str:
    return " ".join(text[: 2 * length].split())[:length]
