from dataclasses import replace

import pytest

from pullbook.model import Project
from pullbook.render.badges import Badges
from pullbook.render.entry_page import surroundings
from pullbook.render.entry_versions import entry_versions
from pullbook.render.outline import Outline
from tests.assemble.entries import catalog_of, entry_of
from tests.history.support import history_of
from tests.repositories import GitRepository
from tests.support import record


@pytest.fixture
def repo(tmp_path):
    """#1 and #2 are released, and #3 is not."""
    repository = GitRepository(tmp_path)
    repository.commit("Add a cache (#1)")
    repository.commit("Add a parser (#2)")
    repository.tag("v1.0")
    repository.commit("Add a loader (#3)")
    return repository


def catalog(repo, *records):
    return catalog_of(*records, histories=[history_of(repo.path)])


def remade(before, after):
    """The numbers whose version changed. Every entry whose page would differ must be among them."""

    def look(catalog):
        badges = Badges(Outline(catalog))
        version = entry_versions(badges)
        return {key: (version(e), (e, surroundings(e, badges))) for key, e in catalog.entries.items()}

    old, new = look(before), look(after)
    changed, different = (
        {k.number for k in old.keys() & new.keys() if old[k][at] != new[k][at]} for at in (0, 1)
    )
    assert different <= changed
    return changed


def test_a_new_commit_remakes_only_what_is_unreleased(repo):
    before = catalog(repo)
    repo.commit("Add a writer (#4)")
    assert remade(before, catalog(repo)) == {3}


def test_a_release_whose_date_moved_remakes_its_entries(repo):
    before = catalog(repo)
    [repository] = before.repositories
    moved = replace(repository, releases=(repository.releases[0]._replace(date="2026-06-01T00:00:00Z"),))
    assert remade(before, replace(before, repositories=(moved,))) == {1, 2}


def test_release_pages_that_move_to_another_project_remake_the_entries_that_stay(repo):
    before, other = catalog(repo), Project("Other", "other")
    entries = {k: e if k.number == 1 else replace(e, project=other) for k, e in before.entries.items()}
    assert 1 in remade(before, replace(before, entries=entries, projects=(*before.projects, other)))


def test_an_entry_is_remade_when_one_that_it_links_to_appears(repo):
    needing = record(number=1, title="Add a cache", body="Depends on #9")
    assert remade(catalog(repo, needing), catalog(repo, needing, record(number=9, title="Add a key"))) == {1}


def test_an_entry_is_remade_when_whoever_reverted_it_is_hidden(repo):
    repo.revert(repo.git("rev-parse", "main~2"), number=6)
    full = catalog(repo)
    before = replace(full, entries={key: replace(entry, links=()) for key, entry in full.entries.items()})
    after = replace(before, entries={key: entry for key, entry in before.entries.items() if key.number != 6})
    assert remade(before, after) == {1}


def test_an_entry_is_remade_when_its_commit_becomes_an_entry(repo):
    commit = repo.commit("Tidy the loader")
    repo.tag("v1.1")
    both = catalog(repo, record(number=9, title="Tidy up"))
    pull = entry_of(both, 9)
    entries = {**both.entries, pull.key: replace(pull, facts=replace(pull.facts, commit=commit))}
    alone = {key: entry for key, entry in entries.items() if key.number}
    assert remade(replace(both, entries=alone), replace(both, entries=entries)) == {9}
