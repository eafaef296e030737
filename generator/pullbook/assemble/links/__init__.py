"""Links between entries: those that history proves, that descriptions state, and that titles suggest."""

from collections.abc import Sequence

from pullbook.assemble.links.stated import described_links, link_statements
from pullbook.assemble.links.table import LinkTable
from pullbook.assemble.links.titled import link_titles
from pullbook.model import Entry, Key, Link, Repository
from pullbook.support.workers import map_quick


def link_entries(entries: Sequence[Entry], repositories: Sequence[Repository]) -> dict[Key, tuple[Link, ...]]:
    """Each linked entry's links, inverses included. The surer sources go first, and their links stand."""
    table = LinkTable(entries, repositories)
    in_order = list(table.entries.values())
    for entry in in_order:
        for link in entry.links:
            table.add(entry, link)
    described = map_quick(lambda entry: list(described_links(entry.facts)), in_order)
    for entry, links in zip(in_order, described, strict=True):
        for link in links:
            table.add(entry, link)
    link_statements(table)
    link_titles(table)
    return table.links()
