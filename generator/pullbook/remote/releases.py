"""Store the text of a repository's releases on GitHub."""

from itertools import takewhile
from pathlib import Path

from pullbook.release_notes.published import read_published, write_published
from pullbook.remote import RemoteError
from pullbook.remote.api import Api
from pullbook.text import clean_line, clean_text

MOST_RELEASES = 1000  # GitHub refuses to list more


def update_releases(api: Api, repo: str, file: Path) -> None:
    """List them all, since any may have been edited or deleted. The file changes only if that succeeds."""
    bodies: dict[str, str] = {}
    listed = 0
    link: str | None = f"{api.server.api}/repos/{repo}/releases?per_page=100"
    while link and listed < MOST_RELEASES:
        reply = api.get(link)
        if not isinstance(reply.data, list) or not all(isinstance(item, dict) for item in reply.data):
            raise RemoteError(f"{api.server.api} did not answer as GitHub does. Check that address.")
        for release in reply.data:
            match release:  # a token that can push is shown the drafts too
                case {"tag_name": str(tag), "body": str(body), "draft": False} if body.strip():
                    bodies.setdefault(clean_line(tag), clean_text(body))
        listed += len(reply.data)
        link = reply.next_page if reply.data else None
    stored = read_published(file)
    if listed >= MOST_RELEASES:  # those that have dropped off the end of the list still exist
        older = list(takewhile(lambda tag: tag not in bodies, reversed(stored)))
        bodies |= {tag: stored[tag] for tag in reversed(older)}
    if bodies != stored:
        write_published(file, bodies)
