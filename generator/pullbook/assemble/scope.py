"""Which histories a question needs, so that it reads and reports on no other."""

from collections.abc import Collection, Iterable

from pullbook.cache.store import Cache
from pullbook.github import bare_name
from pullbook.history import mentioned_in
from pullbook.model import Catalog, Entry
from pullbook.settings import HistorySource, Workspace


def histories_named(workspace: Workspace, names: Iterable[str]) -> list[HistorySource]:
    """The listed repositories that go by any of the names. No name at all means every one."""
    wanted = {name.lower() for name in names if name}
    return [s for s in workspace.settings.history if not wanted or wanted.intersection(s.key.spellings)]


def histories_linked(
    workspace: Workspace, catalog: Catalog, entries: Collection[Entry], unread: Iterable[HistorySource]
) -> list[HistorySource]:
    """Those that the entries' links lead to, or whose commits may link to the entries."""
    if not entries:
        return []
    reached, pending = {entry.key for entry in entries}, list(entries)
    while pending:
        fresh = {link.key for link in pending.pop().links if link.type != "closes"} - reached
        reached |= fresh
        pending += (catalog.entries[key] for key in fresh if key in catalog.entries)
    names = {(bare_name(entry.key.repo), entry.key.number) for entry in entries}
    linked = {key.repository for key in reached}
    return [
        source
        for source in unread
        if source.key in linked or names & mentioned_in(workspace.clone_of(source), Cache(workspace.cache))
    ]
