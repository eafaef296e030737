"""Choose each release's notes: from a changelog file, or else GitHub's release, its tag or its commit."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from urllib.parse import quote

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import BlobReader
from pullbook.model import Release, Repository
from pullbook.model.release_notes import CUT_SHORT, ReleaseNotes
from pullbook.release_notes.changelogs import LARGEST_FILE, Changelogs
from pullbook.release_notes.convert import LONGEST_NOTES, Converter
from pullbook.release_notes.messages import Messages
from pullbook.release_notes.naming import Naming
from pullbook.release_notes.titles import COMMON_WORDS, read_title, words_of
from pullbook.text import clean_text
from pullbook.text.contacts import public_description

_ADDRESS = re.compile(r"https?://\S+")
# A line that only says where the notes are: "See the changelog", or "**Full Changelog**: https://…"
_POINTER = re.compile(
    r"(?=.*(?:change ?log|changes|release notes|history|news|pypi|milestone))"
    r"(?=.*(?:https?://|\b(?:see|refer|read|check)\b))",
    re.IGNORECASE,
)
_ITEM = re.compile(r" *[-*+] ")
_LONGEST_POINTER = 16  # words


def read_release_notes(
    clone: Clone, repository: Repository, published: Mapping[str, str], cache: Cache
) -> dict[str, ReleaseNotes]:
    """The notes of each release that has any. `published` has GitHub's, by tag."""

    def read() -> dict[str, ReleaseNotes]:
        naming, converter = Naming(repository), Converter(cache.get("parsed notes", dict[str, str]) or {})
        found = {}
        with BlobReader(clone, LARGEST_FILE) as reader:
            changelogs = Changelogs(clone, reader, repository, naming, converter)
            messages = Messages(reader, repository, naming, converter)
            for release in reversed((*repository.releases, *repository.prereleases)):
                on_github = _on_github(published.get(release.tag, ""), repository, release, naming)
                sources = chain(changelogs.notes_of(release), on_github, messages.notes_of(release))
                if notes := next((notes for notes in sources if _says_something(notes.text, naming)), None):
                    found[release.tag] = notes._replace(text=public_description(notes.text))
        cache.put("parsed notes", converter.parsed)
        return found

    releases = repository.repo, repository.branches, repository.releases, repository.prereleases
    return cache.cached("release notes", dict[str, ReleaseNotes], (releases, clone.state(), published), read)


def _on_github(body: str, repository: Repository, release: Release, naming: Naming) -> Iterator[ReleaseNotes]:
    text = clean_text(body).strip()
    first, _, rest = text.partition("\n")
    if (title := read_title(first)) and not title.after and naming.is_known(title.before):
        text = re.sub(r"\A[-=]{3,}", "", rest).strip() if naming.is_version(title.version, release) else text
    url = f"https://{repository.host}/{repository.repo}/releases/tag/{quote(release.tag)}"
    yield ReleaseNotes(_cut(text), "GitHub release", url)


def _says_something(text: str, naming: Naming) -> bool:
    for line in text.split("\n"):
        words = words_of(_ADDRESS.sub("", line))
        if len(words) <= _LONGEST_POINTER and _POINTER.match(line) and not _ITEM.match(line):
            continue
        own = set(words) if _ITEM.match(line) else set(words) - COMMON_WORDS - naming.own_words
        if own and not line.startswith("##"):
            return True
    return False


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_NOTES else text[:LONGEST_NOTES].rpartition("\n")[0] + CUT_SHORT
