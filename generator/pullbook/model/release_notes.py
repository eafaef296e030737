"""What a project's maintainers wrote about a release. All of it is outside text."""

from typing import NamedTuple

CUT_SHORT = "\n\n*This is cut short here. The source has the rest.*"  # ends notes that were too long


class ReleaseNotes(NamedTuple):
    """The notes of one release."""

    text: str  # Markdown, without the heading that names the release
    source: str  # a file's path, "GitHub release", "tag message" or "release commit"
    url: str | None  # where a reader finds them


class NotedLine(NamedTuple):
    """A line of a release's notes that cites an entry."""

    release: str  # a tag
    heading: str | None  # the one that it stands under, such as "Removed"
    text: str  # Markdown
