"""Work and size grow in step with the input. These count calls and bytes, which no busy machine changes."""

import cProfile
import pstats

from pullbook.catalogs import load_catalog
from pullbook.history.changes.relations import LONGEST_RUN
from pullbook.progress import silent
from pullbook.publish.placeholders import MOST_NAVIGATED
from pullbook.releases.arrange import TagRef, arrange
from pullbook.settings import load_workspace
from tests import growing, sites
from tests.history.support import history_of
from tests.repositories import git


def calls(work, within=""):
    """Count the calls that `work` makes to functions whose file's path holds `within`."""
    with cProfile.Profile() as profile:
        work()
    return sum(count for (file, *_), (_, count, *_) in pstats.Stats(profile).stats.items() if within in file)


def test_with_many_projects_only_the_front_page_lists_them(tmp_path):
    count = MOST_NAVIGATED + 1
    few, many = (growing.many_repositories(tmp_path / str(n), n) for n in (2, count))
    sizes = []
    for site in (few, many):
        site.run("build", "--strict")
        sizes.append((site.root / "site/changelog/team0-tool0/index.html").stat().st_size)
    assert sizes[1] <= sizes[0]
    assert len(sites.texts(many.root / "site/changelog/index.html", ".pb-cards li")) == count
    assert sites.broken_links(many.root / "site") == []


def test_a_revert_chain_costs_in_step_with_its_length(tmp_path):
    short, long = (growing.revert_chain(tmp_path / str(n), n).root / "app.git" for n in (100, 1000))
    assert calls(lambda: history_of(long)) <= 12 * calls(lambda: history_of(short))
    for landing in history_of(long).landings:
        assert len(landing.links) <= 2 * LONGEST_RUN
        assert len(landing.events) <= LONGEST_RUN + 3


def test_a_revert_chain_keeps_every_state_and_release(tmp_path):
    entries = growing.revert_chain(tmp_path, 65).entries()
    assert len(entries) == 65
    for entry in entries:
        number = entry["number"]
        # A commit stands wherever an even number of reverts follows it.
        releases = [f"v1.{n // 20}" for n in (20, 40, 60) if n >= number and (n - number) % 2 == 0]
        assert (entry["releases"], entry["reverted"]) == (releases, number % 2 == 0), number


def test_a_timeline_links_to_where_a_long_run_of_reverts_goes_on(tmp_path):
    site = growing.revert_chain(tmp_path, 30)
    site.run("build")
    [first] = (site.root / "site/changelog/octo-app").glob("1[-.]*html")
    *_, tied, last, _ = sites.dom(first).css(".pb-timeline li")
    assert "Came and went with #9 from then on." in tied.text()
    assert (first.parent / tied.css_first("a").attributes["href"]).is_file()
    assert "Reverted on main by #30." in last.text()


def test_versions_are_not_sorted_again_for_each_release(tmp_path):
    # These are tagged in order, so that one sort costs in step with their number.
    few, many = (growing.revert_chain(tmp_path / str(n), n * 4, released=4) for n in (6, 60))
    compared = [calls(lambda site=site: site.run("generate"), "packaging/version") for site in (few, many)]
    assert 0 < compared[1] <= 12 * compared[0]


def test_a_fix_on_every_stable_branch_costs_the_table_a_row_for_each_and_names_that_branchs_commit(tmp_path):
    site = growing.many_tags(tmp_path, 32)
    catalog = load_catalog(load_workspace(site.root / "mkdocs.yml"), silent, for_site=True)
    [table] = (known.table for known in catalog.interfaces.values())
    assert len([row for row in table.rows if row.change.name == "load" and row.change.commits]) == 8
    last = {tag.rpartition(".")[0]: tag for tag in table.releases}
    for old, new in (("v1.0.0", last["v1.7"]), ("v1.2.1", last["v1.5"]), ("v1.4.0", last["v1.4"])):
        [change] = (change for change in table.between(old, new) if change.name == "load")
        assert change.commits == (git(site.root / "app.git", "rev-parse", new),)


def test_finding_the_release_before_each_costs_in_step_with_their_number():
    def cost(count):
        refs = [TagRef(f"v1.{n}.0", str(n), "2026-01-01") for n in range(count)]
        return calls(lambda: arrange(refs, (), "octo/app", lambda *_: False))

    assert cost(1000) <= 12 * cost(100)
