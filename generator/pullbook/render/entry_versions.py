"""A digest of all that an entry's page and row are made from, so that a rebuild can skip them."""

from collections.abc import Callable
from dataclasses import replace

from pullbook.assemble.timeline import tells_of_others
from pullbook.model import Entry, Repository
from pullbook.output import digest
from pullbook.render.badges import Badges
from pullbook.render.entry_page import surroundings


def entry_versions(badges: Badges) -> Callable[[Entry], bytes]:
    outline = badges.outline
    repositories = {r.key: digest(_lasting(r), outline.project_of(r)) for r in outline.repositories()}

    def version(entry: Entry) -> bytes:
        shows_as_of = entry.releases == ()
        if shows_as_of or tells_of_others(entry, outline.catalog):
            return digest(entry, surroundings(entry, badges))
        # Working out `surroundings` is slow, and most entries take theirs from their repository alone.
        return digest(entry, repositories.get(entry.key.repository))

    return version


def _lasting(repository: Repository) -> Repository:
    """Every sync moves `as_of`, which only unreleased entries show. No entry shows `left_out`."""
    return replace(repository, as_of="", left_out=())
