"""Give each entry the lines of the maintainers' notes that cite it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pullbook.assemble.kinds.headings import kind_headed
from pullbook.github import RepoKey, bare_name
from pullbook.model import Key, Landing, Repository
from pullbook.model.release_notes import NotedLine, ReleaseNotes
from pullbook.release_notes.lines import lines_of_notes

_ONLY_CITES = re.compile(r"(?:[^:]{1,60}:)?[\W\d]+")  # "Related issues: #7, #8", under an item
_MOST_CITED = 20  # a line with more is a roll of names or numbers, and says nothing of any one


class Citation(NamedTuple):
    """A line that cites an entry."""

    line: NotedLine
    is_news: bool  # its release brought the entry. A later one may cite it as the cause of a bug.


def citations(
    repository: Repository, notes: Mapping[str, ReleaseNotes], landings: Mapping[Key, Landing]
) -> dict[Key, list[Citation]]:
    """The lines that cite each pull request or a copy of it, from the oldest release on."""
    originals = {
        copy: key for key, landing in landings.items() for copy in landing.copies if copy not in landings
    }
    previous = dict(zip((release.tag for release in repository.releases), repository.previous, strict=False))
    found: dict[Key, list[Citation]] = defaultdict(list)
    for release in (*repository.releases, *repository.prereleases):
        for place, number, line in _cited(release.tag, notes.get(release.tag), repository.key):
            key = Key.of(repository.host, repository.repo, number)
            landing = landings.get(key := originals.get(key, key))
            having = (*landing.releases, *landing.prereleases) if landing else ()
            if landing and release.tag not in having and (landing.record.merged_at or "") > release.date:
                continue  # it had not landed, so the number is a slip, or another tracker's
            is_news = release.tag in having and previous.get(release.tag) not in having
            # Under another owner it may be a fork, or this repository before it moved. The release tells.
            if (place == repository.key or is_news) and Citation(line, is_news) not in found[key]:
                found[key].append(Citation(line, is_news))
    return found


def _cited(tag: str, notes: ReleaseNotes | None, own: RepoKey) -> Iterator[tuple[RepoKey, int, NotedLine]]:
    items: dict[int, str] = {}  # the last one at each depth
    for line in lines_of_notes(notes.text) if notes else ():
        text = line.source
        if line.kind == "item":
            items[line.depth] = text
        elif line.depth in items and _ONLY_CITES.fullmatch(line.text):
            text = f"{items[line.depth]} {text}"
        cited = dict.fromkeys(line.cited(own))
        is_thanks = any("contributor" in heading.lower() for heading in line.headings)
        if cited and len(cited) <= _MOST_CITED and not is_thanks:
            heading = next(filter(kind_headed, line.headings), line.headings[0] if line.headings else None)
            for place, number in cited:
                if (place.host, bare_name(place.repo)) == (own.host, bare_name(own.repo)):
                    yield place, number, NotedLine(tag, heading, text)
