"""Links between entries: those that history proves, that descriptions state, and that titles suggest."""

from collections.abc import Sequence

from pullbook.assemble.links.claimed import link_claims
from pullbook.assemble.links.described import described_links
from pullbook.assemble.links.titled import link_titles
from pullbook.assemble.links.web import Web
from pullbook.model import Entry, Key, Link, Repository
from pullbook.parallel import map_quick


def link_entries(entries: Sequence[Entry], repositories: Sequence[Repository]) -> dict[Key, tuple[Link, ...]]:
    """Each linked entry's links, inverses included. The surer sources go first, and their links stand."""
    web = Web(entries, repositories)
    in_order = list(web.entries.values())
    for entry in in_order:
        for link in entry.links:
            web.add(entry, link)
    described = map_quick(lambda entry: list(described_links(entry.facts)), in_order)
    for entry, links in zip(in_order, described, strict=True):
        for link in links:
            web.add(entry, link)
    link_claims(web)
    link_titles(web)
    return web.links()
