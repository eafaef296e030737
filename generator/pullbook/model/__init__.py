"""The values that pass between steps.

Unknown is always None. A time is `2026-03-02T23:30:00Z` (UTC), or `2026-03-02` when the source
gave only a day, so times sort as text.
"""

from pullbook.model.entry import Catalog, Entry, OwnMerge, Project, Verdict
from pullbook.model.link import INVERSE_LINKS, Link, LinkType
from pullbook.model.pin import Pin
from pullbook.model.record import (
    KINDS,
    ORIGINS,
    STATES,
    Check,
    Deployments,
    Key,
    Kind,
    Note,
    Origin,
    Reading,
    Record,
    State,
)
from pullbook.model.repository import Event, History, Landing, Presence, Release, Repository, Share

__all__ = [
    "INVERSE_LINKS",
    "KINDS",
    "ORIGINS",
    "STATES",
    "Catalog",
    "Check",
    "Deployments",
    "Entry",
    "Event",
    "History",
    "Key",
    "Kind",
    "Landing",
    "Link",
    "LinkType",
    "Note",
    "Origin",
    "OwnMerge",
    "Pin",
    "Presence",
    "Project",
    "Reading",
    "Record",
    "Release",
    "Repository",
    "Share",
    "State",
    "Verdict",
]
