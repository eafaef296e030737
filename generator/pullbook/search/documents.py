"""What the index needs of one entry, release or manual page, wherever in the index it ends up."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise, repeat
from typing import NamedTuple

from pullbook.github import RepoKey, bare_name
from pullbook.model import Entry
from pullbook.releases.compare import InPin
from pullbook.search.payload import stamp, to_json
from pullbook.search.release_notes import NotedRelease, citing_text
from pullbook.search.words import fold, lower, terms
from pullbook.views.wording import clip

# A document's terms, one to a line, with BAND_END between the stretches of the alphabet.
Bands = str
BAND_END = "\0"
# A stamp of all the rest; its terms; its result row, as JSON; and the text that excerpts come from.
Document = tuple[str, Bands, bytes, str]

# One band's terms fit in a processor's cache, which makes inverting them twice as fast as inverting all.
_BAND_STARTS = ":abcdefimnprstu"
IN_TITLE = "!"  # ends a title's term, and sorts before any letter: "cache!"
FIELD = ":"  # starts a term that is not a word: ":kind:fix"
COMMIT_DIGITS = 16  # enough to tell commits apart; a longer id is compared this far
ENTRY_TEXT = 20_000  # excerpts come from this much of a text, and phrases are checked against it
MANUAL_TEXT = 20_000  # and the same for a release's notes
_OPENING = 200  # characters of a release's notes, which stand for a summary


class ManualPage(NamedTuple):
    title: str
    url: str  # relative to the site's root
    text: str


def _known(value: str | None) -> tuple[str, ...]:
    return (value,) if value else ()


def _release_of(entry: Entry) -> str | None:
    return "unreleased" if entry.releases == () else entry.first_release


def _release_in_repository(entry: Entry) -> tuple[str, ...]:
    """Two repositories may have a tag of one name, and a menu counts them apart."""
    if tag := entry.first_release:
        return (f"{entry.key.host}/{entry.key.repo}:{tag}",)
    return _known(_release_of(entry))


def _day_of(entry: Entry) -> str | None:
    date = entry.facts.date
    return date and date[:10]


# An entry's values for each filter, under the name that the filter has in a URL.
FACETS: Mapping[str, Callable[[Entry], tuple[str, ...]]] = {
    "project": lambda entry: (entry.project.slug,),
    "kind": lambda entry: (entry.verdict.kind,),
    "state": lambda entry: (entry.status,),
    "component": lambda entry: entry.components,
    "label": lambda entry: entry.facts.labels or (),
    "author": lambda entry: _known(entry.facts.byline),
    "release": lambda entry: _known(_release_of(entry)),
    "followed": lambda entry: ("1",) if entry.followed else (),
}
PINNED, MINE = "pinned", "mine"  # the filters that an entry alone cannot answer
# Days are filtered by range, so they have a column but no terms.
COLUMNS = {**FACETS, "release": _release_in_repository, "day": lambda entry: _known(_day_of(entry))}


def document(entry: Entry, url: str, summary: str | None, text: str, pinned: InPin | None) -> Document:
    """Index an entry, given its page's `url` from the root, and its note and description as plain `text`."""
    facts = entry.facts
    text = f"{text} {citing_text(entry)}" if entry.noted else text
    found = _words(f"{facts.title or ''} {facts.number or ''}", f"{_details(entry)} {text}")
    found += _fields(entry)
    found += [f"{FIELD}{PINNED}:{pinned}"] if pinned else []
    excerpt = _one_line(text, ENTRY_TEXT)
    opens_text = summary and summary.isascii() and excerpt.startswith(summary)
    # In the order of ROW in assets/store.js.
    row = (
        url,
        facts.title,
        _home(entry.project.name, None if facts.fork_of else facts.repo),
        facts.number,
        None if facts.number else facts.commit,
        facts.fork_of and facts.repo,
        entry.status,
        entry.verdict.kind,
        entry.verdict.probable,
        int(entry.verdict.is_guess),
        facts.byline,
        _day_of(entry),
        facts.date_label,
        _release_of(entry),
        len(summary or "") if opens_text else summary,
    )
    return _document(found, row, excerpt)


def manual_document(page: ManualPage) -> Document:
    """Index a page of the manual."""
    return _document(_words(page.title, page.text), (page.url, page.title), _one_line(page.text, MANUAL_TEXT))


def release_document(release: NotedRelease) -> Document:
    """Index a release's notes, with the terms of the filters that apply to a release."""
    text = _one_line(whole := release.text, MANUAL_TEXT)
    found = _words(release.tag, f"{release.project.name} {release.repository.repo} {whole}")
    found += [_field("project", release.project.slug), _field("release", release.tag)]
    found += _repo_fields(release.repository)
    # As an entry's row, with nothing from `home` to `author`.
    row = (release.url, release.title, *[None] * 9, release.day, None, release.tag, clip(text, _OPENING))
    return _document(found, row, text)


def _document(found: list[str], row: Sequence[object], text: str) -> Document:
    found.sort()
    edges = [0, *map(bisect_left, repeat(found), _BAND_STARTS), len(found)]
    bands = BAND_END.join(["\n".join(found[start:end]) for start, end in pairwise(edges)])
    data = to_json([value or 0 for value in row])
    return stamp(data + f"{bands}\n{text}".encode("utf-8", "backslashreplace")), bands, data, text


def _words(title: str, rest: str) -> list[str]:
    in_title = terms(title)
    return [*(term + IN_TITLE for term in in_title), *(terms(rest) - in_title)]


def _details(entry: Entry) -> str:
    """The facts that a plain word should find too."""
    facts = entry.facts
    people = (facts.author, facts.author_name, facts.merged_by)
    places = (entry.project.name, facts.repo, facts.head, entry.first_release)
    return " ".join(filter(None, (*people, *places, *entry.components, *(facts.labels or ()))))


def _fields(entry: Entry) -> set[str]:
    """The terms that filters and references look for."""
    facts = entry.facts
    found = {_field(name, value) for name, values_of in FACETS.items() for value in values_of(entry)}
    if (author := facts.byline or "").endswith("[bot]"):
        found.add(_field("author", author.removesuffix("[bot]")))
    found.add(f"{FIELD}number:{facts.number}" if facts.number else f"{FIELD}lacks:number")
    found.update(_repo_fields(entry.key.repository) if facts.repo else [f"{FIELD}lacks:repo"])
    found.update([f"{FIELD}number:{copy.number}" for copy in entry.copies if copy.number])
    picks = [event.commit for event in entry.events if event.what in ("landed", "picked")]
    commits = filter(None, {facts.commit, facts.checks_commit, *picks, *entry.commit_ids})
    found.update([f"{FIELD}commit:{commit[:COMMIT_DIGITS].lower()}" for commit in commits])
    return found


@cache
def _home(project: str, repo: str | None) -> str:
    """A project may have several repositories, so a number or a tag needs its own repository's name."""
    if not repo or bare_name(repo).lower() in map(bare_name, project.lower().split()):
        return project
    return f"{project}: {bare_name(repo)}"


@cache
def _repo_fields(repository: RepoKey) -> tuple[str, ...]:
    return tuple(_field("repo", spelling) for spelling in repository.spellings)


@cache
def _field(name: str, value: str) -> str:
    return f"{FIELD}{name}:{' '.join(lower(fold(value)).split())}"


def _one_line(text: str, length: int) -> str:
    return " ".join(text[: 2 * length].split())[:length]
