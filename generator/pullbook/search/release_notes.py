"""The maintainers' notes in the index: a document for each release, and the lines that cite an entry."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from pullbook.github import RepoKey, bare_name
from pullbook.model import Entry, Project
from pullbook.model.release_notes import ReleaseNotes
from pullbook.releases.order import by_tag
from pullbook.render.description import plain_text, release_notes_html
from pullbook.views.outline import Outline
from pullbook.views.release_notes import MOST_QUOTED
from pullbook.views.wording import release_name


class NotedRelease(NamedTuple):
    """A release that has notes, and a page that shows them."""

    day: str
    repository: RepoKey
    tag: str
    title: str
    project: Project
    url: str  # relative to the site's root
    notes: ReleaseNotes

    @property
    def text(self) -> str:
        """The words of its notes, as its page has them."""
        return plain_text(release_notes_html(self.notes, self.repository))


def noted_releases(
    outline: Outline, pages: Container[str], url_of: Callable[[str], str]
) -> list[NotedRelease]:
    """The releases with notes whose page is among `pages`, from the oldest."""

    def each() -> Iterator[NotedRelease]:
        for repository in outline.repositories():
            project, noted = (
                outline.project_of(repository),
                outline.catalog.release_notes.get(repository.key, {}),
            )
            for tag, release in by_tag(repository).items():
                if tag in noted and (path := outline.release_link(repository, tag).path) in pages:
                    title = release_name(bare_name(repository.repo), tag)
                    yield NotedRelease(
                        release.date[:10], repository.key, tag, title, project, url_of(path), noted[tag]
                    )

    return sorted(each(), key=lambda release: release.day)


def citing_text(entry: Entry) -> str:
    """The words of the citing lines that an entry's page quotes, and so that its version covers."""
    at = entry.key.repository
    lines = dict.fromkeys(line.text for line in entry.noted[:MOST_QUOTED])
    texts = (plain_text(release_notes_html(ReleaseNotes(line, "", None), at)) for line in lines)
    return " ".join(texts)
