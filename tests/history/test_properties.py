"""What must hold of any history, tried on seeded ones."""

import re
from itertools import combinations, permutations

import pytest

from pullbook.catalogs import load_catalog
from pullbook.progress import silent
from pullbook.questions import Questions
from pullbook.releases.compare import compare, marks
from pullbook.releases.order import by_version
from pullbook.search.names import names_of
from pullbook.settings import load_workspace
from tests.history.made import FAMILIES, MadeHistory, work_of
from tests.support import Site


class Read:
    """A made history as one site reads it."""

    def __init__(self, made, name, **settings):
        site = Site(
            made.path.parent / name, history=[{"repo": "octo/app", "git": str(made.path), **settings}]
        )
        self.made, self.workspace = made, load_workspace(site.root / "mkdocs.yml")
        self.catalog = load_catalog(self.workspace, silent, for_site=True)
        (self.repository,) = self.catalog.repositories

    def family(self, prefix):
        return [r.tag for r in by_version(self.repository) if re.search(FAMILIES[prefix], r.tag)]

    def move(self, old, new):
        span = compare(self.repository, self.catalog.entries.values(), old, new)
        return [{work_of(e.facts.title) for e in side} - {None} for side in (span.gained, span.lost)]

    def names(self):
        known = self.catalog.interfaces[self.repository.key]
        return names_of(self.repository, known, known.table, lambda *_: ())


@pytest.fixture(scope="module", params=range(10))
def read(request, tmp_path_factory):
    return Read(MadeHistory(tmp_path_factory.mktemp("made") / "app.git", request.param), "default")


def upgrades(read):
    return [pair for prefix in FAMILIES for pair in combinations(read.family(prefix), 2)]


def test_no_work_is_both_gained_and_lost(read):
    for old, new in upgrades(read):
        gained, lost = read.move(old, new)
        assert not {work for work in gained & lost if work[0] == "Add"}, (old, new)


def test_work_is_lost_only_if_the_target_lacks_it_and_no_version_bump_is(read):
    for old, new in upgrades(read):
        span = compare(read.repository, read.catalog.entries.values(), old, new)
        for verb, work in (work_of(entry.facts.title) for entry in span.lost):
            assert verb != "Add" or work in read.made.tags[old] - read.made.tags[new], (old, new, work)


def test_a_release_has_all_the_work_that_an_upgrade_to_it_is_said_to_keep(read):
    works = filter(None, (work_of(entry.facts.title) for entry in read.catalog.entries.values()))
    removed = {work for verb, work in works if verb == "Remove"}
    for old, new in upgrades(read):
        gone = read.made.tags[old] - read.made.tags[new] - removed
        assert {("Add", work) for work in gone} <= read.move(old, new)[1], (old, new)


@pytest.mark.parametrize("prefix", FAMILIES)
def test_setting_tags_to_one_family_changes_nothing_said_of_it(read, prefix):
    alone, tags = Read(read.made, prefix, tags=FAMILIES[prefix]), read.family(prefix)
    assert alone.family(prefix) == tags

    def previous(repository):
        return {
            r.tag: p for r, p in zip(repository.releases, repository.previous, strict=True) if r.tag in tags
        }

    assert previous(alone.repository) == previous(read.repository)
    for old, new in permutations(tags, 2):
        assert alone.move(old, new) == read.move(old, new), (old, new)
    is_main = bool(tags) and by_version(read.repository)[-1].tag == tags[-1]
    for key, entry in alone.catalog.entries.items():
        if other := read.catalog.entries.get(key):
            assert [tag in marks(other) for tag in tags] == [tag in marks(entry) for tag in tags], key
            assert not (is_main and entry.releases) or other.first_release == entry.first_release
    if is_main:
        said = [{n.qualified: (n.presence, set(n.changes)) for n in each.names()} for each in (alone, read)]
        assert said[0] == said[1]


def test_no_name_is_removed_before_it_was_added(read):
    previous = dict(zip((r.tag for r in read.repository.releases), read.repository.previous, strict=True))
    table = read.catalog.interfaces[read.repository.key].table
    for name in read.names():
        if found := re.fullmatch(r"app\.work(\d+)", name.qualified):
            for tag in (
                table.releases[place] for place in name.changes.values() if place < len(table.releases)
            ):
                assert int(found[1]) in read.made.tags[previous[tag]] - read.made.tags[tag], (name, tag)
    questions = Questions(read.workspace, lambda *_: None)
    for work in sorted(set().union(*read.made.tags.values()))[:6]:
        name = questions.names(f"app.work{work}", ())[1][0]
        if name.added_by and name.removed_by:
            assert min(each.number for each in name.added_by) < max(each.number for each in name.removed_by)
