"""Catalogs made from records and real histories, for the tests of links and stories."""

from pullbook.assemble.catalog import assemble, with_links
from pullbook.model import Key, Reading
from pullbook.settings import Settings


def catalog_of(*records, histories=()):
    return with_links(
        assemble([Reading(path="pulls.json", records=records)], histories, Settings(), (), None)
    )


def entry_of(catalog, number, repo="octo/app"):
    return catalog.entries[Key.of("github.com", repo, number)]
