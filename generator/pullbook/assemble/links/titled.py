"""What it probably means when entries of one repository have the same title."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations

from pullbook.assemble.links.table import LinkTable, link_to, name_of
from pullbook.history.wording.statements import announced_verb
from pullbook.history.wording.titles import branch_tag, is_distinctive
from pullbook.model import Entry, LinkType

# A title used more often than this is a habit, or a bot's.
_MOST_ALIKE = 6
_LONGEST_PORT_DAYS = 180


def link_titles(table: LinkTable) -> None:
    """Add the probable links between entries that share a distinctive title."""
    for (_, title), alike in table.by_title.items():
        if 1 < len(alike) <= _MOST_ALIKE and is_distinctive(title):
            ordered = _oldest_first(alike)
            _link_supersessions(table, ordered)
            _link_relands(table, ordered)
            _link_ports(table, ordered)


def _link_supersessions(table: LinkTable, alike: Sequence[Entry]) -> None:
    for closed in alike:
        if closed.facts.state == "closed" and not _has(table, closed, "superseded_by"):
            successors = (
                other
                for other in alike
                if other.facts.state == "merged"
                and _same_branch(table, closed, other) is not False
                and (other.facts.merged_at or "9999")[:10] >= (closed.facts.created_at or "")[:10]
            )
            if successor := next(successors, None):
                _suggest(table, successor, "supersedes", closed, "which was closed without merging")


def _link_relands(table: LinkTable, alike: Sequence[Entry]) -> None:
    live = [entry for entry in alike if entry.facts.state != "closed"]
    for index, later in enumerate(live):
        earlier = (e for e in reversed(live[:index]) if e.facts.state == "merged")
        original = next((e for e in earlier if _same_branch(table, e, later) is not False), None)
        if original is None or _has(table, later, "relands") or _both_revert(original, later):
            continue
        if _was_undone_before(table, original, later):
            _suggest(table, later, "relands", original, "which had been reverted")
        elif announced_verb(later.facts.title or "") == "relands":
            _suggest(table, later, "relands", original, "and says that it lands it again")


def _link_ports(table: LinkTable, alike: Sequence[Entry]) -> None:
    current = [entry for entry in alike if not _has(table, entry, "superseded_by")]
    for earlier, later in combinations(current, 2):
        if _same_branch(table, earlier, later) is False and _days_apart(earlier, later) <= _LONGEST_PORT_DAYS:
            _suggest(table, later, "ports", earlier, "which is for another branch")


def _suggest(table: LinkTable, entry: Entry, kind: LinkType, other: Entry, remark: str) -> None:
    if not table.are_joined(entry, other.key):
        name = name_of(entry.facts).capitalize()
        evidence = f"{name} has the same title as {name_of(other.facts)}, {remark}."
        table.add(entry, link_to(other.facts, kind, evidence, certain=False))


def _was_undone_before(table: LinkTable, original: Entry, later: Entry) -> bool:
    if home := original.landed_on:
        when = later.facts.merged_at or "9999"
        here = [
            e.what for e in original.events if e.at <= when and _same_place(table, original, e.where, home)
        ]
        return here[-1:] == ["reverted"] or (len(when) == len("2026-01-05") and bool(original.reverted))
    reverts = (table.entries.get(link.key) for link in table.links_of(original) if link.type == "reverted_by")
    return bool(original.reverted) or any(revert and revert.facts.state == "merged" for revert in reverts)


def _both_revert(one: Entry, other: Entry) -> bool:
    """A change that is reverted twice gets two reverts of one title, and neither re-lands the other."""
    return all(announced_verb(entry.facts.title or "") == "reverts" for entry in (one, other))


def _days_apart(one: Entry, other: Entry) -> int:
    if not one.facts.date or not other.facts.date:
        return 0
    return abs(date.fromisoformat(one.facts.date[:10]) - date.fromisoformat(other.facts.date[:10])).days


def _has(table: LinkTable, entry: Entry, kind: LinkType) -> bool:
    return any(link.type == kind for link in table.links_of(entry))


def _same_branch(table: LinkTable, one: Entry, other: Entry) -> bool | None:
    """None when nothing tells. A tag in the title, such as "[Dev]", stands in for an unknown base."""
    bases = _base(one), _base(other)
    tags = branch_tag(one.facts.title or ""), branch_tag(other.facts.title or "")
    for first, second in (bases, tags, (bases[0] or tags[0], bases[1] or tags[1])):
        if first and second and (same := _same_place(table, one, first, second)) is not None:
            return same
    return None


def _same_place(table: LinkTable, entry: Entry, one: str, other: str) -> bool | None:
    repository = table.repositories.get(entry.key.repository)
    return repository.is_same_branch(one, other) if repository else one.lower() == other.lower()


def _base(entry: Entry) -> str | None:
    if entry.facts.base and not entry.facts.is_stacked:
        return entry.facts.base
    return entry.landed_on


def _oldest_first(alike: Sequence[Entry]) -> list[Entry]:
    """By when they merged, if that is known of all that did; otherwise by number."""
    if all(entry.facts.merged_at for entry in alike if entry.facts.state == "merged"):
        return sorted(alike, key=lambda entry: (entry.facts.merged_at or "9999", entry.key))
    return sorted(alike, key=lambda entry: entry.key)
