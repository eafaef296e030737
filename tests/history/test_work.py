"""A release has a change if it has the work, and lacks it if it does not, whatever the graph says."""

import json

import pytest

from pullbook.catalogs import load_catalog
from pullbook.model import Share
from pullbook.progress import silent
from pullbook.releases.compare import marks
from pullbook.search.names import names_of
from pullbook.settings import load_workspace
from tests.history.support import events, landings, links
from tests.history.test_upgrades import site_of
from tests.support import pull


def steps(word, count=20, adapted=0):
    names = [f"old_{word}"] * adapted + [word] * (count - adapted)
    return "".join(
        f"{name}_step({letter!r})\n" for name, letter in zip(names, "abcdefghijklmnopqrst", strict=False)
    )


@pytest.fixture
def repo(repo):
    """v1.0, from which `stable` starts."""
    repo.commit("Add the pool", files={"pool.py": steps("pool"), "version.py": "VERSION = '1.0'\n"})
    repo.tag("v1.0")
    repo.branch("stable")
    return repo


def answer_of(site, *command):
    return json.loads(site.run(*command, "--format", "json").stdout)


def lost(repo, old="v1.0.1", new="v1.1"):
    """Release both branches, and say what the upgrade loses."""
    repo.tag(old, "stable")
    repo.tag(new)
    return [
        entry["title"] for entry in answer_of(site_of(repo), "upgrade", "--from", old, "--to", new)[0]["lost"]
    ]


@pytest.mark.parametrize(
    "title",
    [
        "cp: `Log the learning rate in parallel` into `stable` (#2)",
        "Cherry pick `Log the learning rate in parallel (3525)` into `stable`",
        "Log the learning rate in parallel (#2)",
    ],
)
def test_an_adapted_copy_that_lands_before_its_original_is_folded_into_it(repo, title):
    repo.commit(title, "stable", files={"rate.py": steps("rate", adapted=6)})
    repo.commit("Log the learning rate in parallel (#1)", files={"rate.py": steps("rate")})
    assert lost(repo) == []
    assert (landings(repo)[1].releases, len(landings(repo))) == (("v1.0.1", "v1.1"), 3)


@pytest.mark.parametrize("other", ["uv.lock", ".github/workflows/test.yml", "tests/golden_values.json"])
def test_only_source_lines_are_judged(repo, other):
    repo.commit("Hotfix (#2)", "stable", files={"rate.py": steps("rate", 4), other: steps("stable")})
    repo.commit("Rework (#1)", files={"rate.py": steps("rate", 4), other: steps("main")})
    assert lost(repo) == []


def test_a_lock_that_the_target_shares_hides_no_loss(repo):
    repo.commit("Hotfix (#2)", "stable", files={"rate.py": "rate = safely()\n", "uv.lock": steps("lock")})
    repo.commit("Rework (#1)", files={"uv.lock": steps("lock")})
    assert lost(repo) == ["Hotfix"]


@pytest.mark.parametrize(("adapted", "losses"), [(2, []), (3, ["Hotfix"])])
def test_nine_tenths_of_the_lines_are_the_work(repo, adapted, losses):
    repo.commit("Hotfix (#2)", "stable", files={"rate.py": steps("rate", adapted=adapted)})
    repo.commit("Rework (#1)", files={"rate.py": steps("rate") + steps("more")})
    assert lost(repo) == losses


def test_a_release_page_gives_the_count_of_a_partial_loss(repo):
    repo.commit("Mend the rate (#2)", "stable", files={"rate.py": steps("rate", adapted=5)})
    repo.commit("Rework (#1)", files={"rate.py": steps("rate") + steps("more")})
    lost(repo, "v1.1", "v2.0")
    site = site_of(repo)
    site.run("generate")
    page = site.read("docs/changelog/octo-app/release-octo.app--v2.0.md")
    assert "v2.0 has most of this change (15 of 20 lines)" in page


def test_lines_that_the_old_release_had_rewritten_are_not_lost(repo):
    repo.commit("Drop the code (#2)", "stable", files={"rate.py": steps("rate", adapted=6)})
    repo.commit("Polish it (#3)", "stable", files={"rate.py": steps("rate")})
    repo.commit("Take the release's code (#4)", files={"rate.py": steps("rate")})
    assert lost(repo) == []


def test_work_that_the_target_took_and_then_rewrote_is_not_lost(repo):
    repo.commit("Hotfix (#2)", "stable", files={"rate.py": steps("rate")})
    repo.commit("Rework (#1)", files={"rate.py": steps("rate") + steps("more")})
    repo.commit("Rewrite it (#3)", files={"rate.py": steps("new")})
    assert lost(repo) == []


def test_an_empty_file_is_work_too(repo):
    repo.commit("Make it a package (#2)", "stable", files={"pkg/__init__.py": ""})
    repo.commit("Make another (#3)", "stable", files={"other/__init__.py": ""})
    repo.commit("Rework (#1)", files={"pkg/__init__.py": "", "pkg/a.py": steps("a")})
    assert lost(repo) == ["Make another"]


@pytest.mark.parametrize(
    ("title", "files", "is_lost"),
    [
        ("Bump to 1.0.1", {"version.py": 'VERSION = "1.0.1"\n', "CHANGELOG.md": "1.0.1\n"}, False),
        ("Release 1.0.1", {"version.py": "VERSION = '1.0.1'\n", "rate.py": "rate = 2\n"}, True),
        ("Open up for more", {"app/__init__.py": "__version__ = '1.0.2-dev'\n"}, False),
        ("Patch", {"configure.ac": "define([app_ver_patch], 1)  # for fixes\n"}, False),
        ("Bump the version of ssl", {"deps/ssl.mk": "VERSION = 3.0.7\n"}, True),
        ("Bump the version on the wire", {"protocol.py": "VERSION = 4\n"}, True),
        ("Bump torch", {"pins.py": "TORCH_VERSION = '2.9'\n"}, True),
    ],
)
def test_a_release_branchs_own_version_bump_is_no_loss(repo, title, files, is_lost):
    repo.commit(title, "stable", files=files)
    repo.commit("Rework (#1)", files={"pool.py": steps("new")})
    assert lost(repo) == [title] * is_lost
    assert landings(repo)[title].releases == ("v1.0.1",)


def test_a_reland_counts_whatever_its_title(repo):
    repo.revert(repo.commit("Skip the padding (#1)", files={"pad.py": steps("pad")}), number=2)
    repo.tag("v1.1")
    repo.commit("Tidy up (#3)", files={"pad.py": steps("pad", 3)})
    repo.commit("Fix for PR-1 (#4)", files={"pad.py": steps("pad", adapted=1) + steps("mend", 2)})
    repo.tag("v1.2")
    found = landings(repo)
    assert (found[1].reverted, found[1].releases, found[2].reverted) == (False, ("v1.2",), True)
    assert events(found[1])[-1] == ("restored", "main", 4)
    assert ("relands", 1) in links(found[4])


def test_a_change_that_comes_back_in_part_stays_reverted_with_its_count(repo):
    repo.revert(repo.commit("Skip the padding (#1)", files={"pad.py": steps("pad")}), number=2)
    repo.commit("Try less (#3)", files={"pad.py": steps("pad", 15)})
    repo.tag("v1.1")
    first = landings(repo)[1]
    assert (first.reverted, first.releases) == (True, ())
    assert first.shares == (Share(("v1.1", "main"), 15, 20, "line"),)


@pytest.fixture
def dropping(repo):
    """main merges v1.0.1, and takes its #2 but not its #1."""
    repo.commit("Mend the rate (#1)", "stable", files={"rate.py": steps("rate")})
    repo.commit("Mend the queue (#2)", "stable", files={"queue.py": steps("queue")})
    repo.tag("v1.0.1", "stable")
    repo.commit("Other work (#3)", files={"log.py": steps("log")})
    return repo


def test_a_merge_that_dropped_a_change_does_not_have_it(dropping):
    dropping.merge("Merge branch 'stable'", "stable", files={"rate.py": None})
    dropping.tag("v1.1")
    found = landings(dropping)
    assert (found[1].releases, found[1].reverted) == (("v1.0.1",), False)
    assert events(found[1]) == [("landed", "v1.0.1", None), ("dropped", "main", None)]
    assert found[2].releases == ("v1.0.1", "v1.1")
    assert "Left out on main by the merge" in site_of(dropping).run("show", "1").stdout


def test_a_merge_can_drop_its_own_first_parents_work(dropping):
    dropping.merge("Merge branch 'stable'", "stable", files={"log.py": None})
    dropping.tag("v1.1")
    assert landings(dropping)[3].releases == ()
    assert "Landed on main, then left out by the merge" in site_of(dropping).run("show", "3").stdout


def test_a_merge_that_adapts_a_change_to_another_file_has_it(dropping):
    dropping.merge("Merge branch 'stable'", "stable", files={"rate.py": None, "speed.py": steps("speed")})
    dropping.tag("v1.1")
    assert landings(dropping)[1].releases == ("v1.0.1", "v1.1")


@pytest.mark.parametrize(
    ("on_main", "has_it"),
    [
        (steps("pool") + steps("log"), False),
        (steps("pool") + steps("rate").replace("(", "(\n"), True),
        (None, True),
    ],
)
def test_a_change_is_dropped_only_where_the_code_is_as_it_was_before(repo, on_main, has_it):
    repo.commit("Mend the rate (#1)", "stable", files={"pool.py": steps("pool") + steps("rate")})
    repo.commit(
        "Mend the queue (#2)", "stable", files={"pool.py": steps("pool") + steps("rate") + "queue()\n"}
    )
    repo.tag("v1.0.1", "stable")
    repo.commit("Other work (#3)", files={"pool.py": on_main})
    repo.merge("Merge branch 'stable'", "stable", files={"pool.py": on_main and on_main + "queue()\n"})
    repo.tag("v1.1")
    assert ("v1.1" in landings(repo)[1].releases) is has_it


def test_a_merge_inside_a_pull_request_can_drop_a_side_too(repo):
    repo.commit("Mend the rate (#1)", "stable", files={"rate.py": steps("rate")})
    repo.tag("v1.0.1", "stable")
    repo.branch("sync")
    repo.merge("Merge branch 'stable'", "stable", "sync", files={"rate.py": None})
    repo.merge("Merge pull request #2 from octo/sync\n\nSync", "sync")
    repo.tag("v1.1")
    assert landings(repo)[1].releases == ("v1.0.1",)


def test_a_release_that_was_merged_back_has_the_work_that_it_took(repo):
    repo.commit("Mend the rate (#1)", files={"rate.py": steps("rate")})
    repo.commit("1.1", "stable", files={"rate.py": steps("rate"), "queue.py": steps("queue")})
    repo.tag("v1.1", "stable")
    repo.merge("Merge tag 'v1.1'", "stable")
    repo.tag("v1.2")
    assert landings(repo)[1].releases == ("v1.1", "v1.2")


def test_a_squash_is_lost_if_the_target_reverted_a_part_of_it(repo):
    first = repo.commit("Mend the rate (#1)", files={"rate.py": steps("rate")})
    repo.commit("Mend the queue (#2)", files={"queue.py": steps("queue")})
    repo.commit("Fixes", "stable", files={"rate.py": steps("rate"), "queue.py": steps("queue")})
    repo.revert(first, number=3)
    assert lost(repo) == ["Fixes"]


def test_a_dropped_revert_takes_nothing_from_the_merge(repo):
    repo.commit("Add a queue (#1)", "stable", files={"queue.py": steps("queue")})
    repo.merge("Merge branch 'stable'", "stable")
    repo.commit('Revert "Add a queue (#1)" (#2)', "stable", files={"queue.py": None})
    repo.tag("v1.0.1", "stable")
    repo.merge("Merge branch 'stable'", "stable", files={"queue.py": steps("queue")})
    repo.tag("v1.1")
    assert landings(repo)[1].releases == ("v1.1",)


def test_an_old_commit_does_not_have_a_removal_of_lines_that_it_never_had(repo):
    old = repo.commit(
        "Customer work", "stable", files={"other.py": steps("other")}, at="2026-06-01T00:00:00+00:00"
    )
    repo.commit(
        "Warn (#1)", files={"pool.py": steps("pool") + steps("warn", 5)}, at="2026-02-01T00:00:00+00:00"
    )
    repo.commit("Stop warning (#2)", files={"pool.py": steps("pool")})
    repo.tag("v1.1")
    site_of(repo).run("show", "2", "--in", old, "--exit-code", exit_code=3)


@pytest.fixture
def two_families(repo):
    """#1 is first in v1.1, and #2 removes lines that core_v0.1 never had."""
    repo.commit("Add a log (#1)", files={"log.py": steps("log")})
    repo.tag("v1.1")
    repo.commit("Name the core")
    repo.tag("core_v0.1")
    repo.commit("Warn", files={"pool.py": steps("pool") + steps("warn", 5)})
    repo.commit("Stop warning (#2)", files={"pool.py": steps("pool")})
    repo.tag("v1.2")
    for minor in range(2, 6):
        repo.commit(f"Step {minor}")
        repo.tag(f"core_v0.{minor}")
    return repo


def test_lines_are_not_looked_for_in_another_familys_older_release(two_families):
    assert "core_v0.1" not in marks(landings(two_families)[2])


@pytest.mark.parametrize(
    ("pin", "first"), [(None, "core_v0.1"), ("core_v0.2", "core_v0.1"), ("v1.0", "v1.1")]
)
def test_the_first_release_is_in_the_family_of_the_pin_or_else_the_main_one(two_families, pin, first):
    site = site_of(two_families, pin=pin)
    assert answer_of(site, "show", "1")["first_release"] == first
    answer = " ".join(site.run("show", "1").stdout.split())
    assert f"First released in {first}" in answer
    assert ("v1.1, from another family of tags, had it earlier" in answer) is (first != "v1.1")


def test_the_digest_has_the_week_in_which_a_side_branchs_work_reached_the_first_branch(repo):
    repo.branch("dev")
    repo.commit("Fuse the dense layer (#1)", "dev", files={"mlp.py": steps("mlp", adapted=3)})
    again = {"files": {"mlp.py": steps("mlp")}, "at": "2026-02-03T12:00:00+00:00"}
    repo.commit("Fuse the dense layer (#1) (#2)", **again)
    site = site_of(repo, branches=["main", "dev"])
    site.run("generate")
    week = site.read("docs/changelog/weeks/2026-W06.md")
    assert "2-octo.app.md" in week
    assert ": 1 change." in week


@pytest.mark.parametrize(
    ("since", "weeks"), [(None, "26 weeks from 28 Jul 2025"), ("2026-01-01", "4 weeks from 29 Dec 2025")]
)
def test_a_chart_has_only_the_weeks_that_were_read(repo, since, weeks):
    for day in (8, 15, 22):
        repo.commit(f"Step (#{day})", at=f"2026-01-{day:02}T12:00:00+00:00")
    site = site_of(repo, pull(99, "Saved later"), since=since)
    site.run("generate")
    assert f"5 changes in the {weeks}" in site.read("docs/changelog/octo-app/index.md")


def test_a_name_is_removed_once_though_its_release_has_two_tags(repo):
    repo.commit("Add it", files={"app/__init__.py": "def old(): ...\ndef keep(): ...\n"})
    repo.tag("v1.1")
    repo.commit("Drop it (#1)", files={"app/__init__.py": "def keep(): ...\n"})
    for tag in ("v1.2", "r1.2"):
        repo.tag(tag)
    catalog = load_catalog(load_workspace(site_of(repo).root / "mkdocs.yml"), silent, for_site=True)
    (repository,), (known,) = catalog.repositories, catalog.interfaces.values()
    old = next(n for n in names_of(repository, known, known.table, lambda *_: ()) if n.qualified == "app.old")
    assert [known.table.releases[place] for place in old.changes.values()] == ["v1.2"]


def test_a_release_has_the_work_that_a_lower_one_took_in_a_squash(repo):
    """As urllib3 1.24.3 does, whose branch was made again from the files of 1.24.2."""
    files = {"rate.py": steps("rate"), "queue.py": steps("queue")}
    repo.branch("again")
    repo.commit("Mend the rate (#1)", files={"rate.py": files["rate.py"]})
    repo.commit("Release 1.0.1 (#2)", "stable", files=files)
    repo.tag("v1.0.1", "stable")
    repo.commit(
        "Start the branch again",
        "again",
        files=files | {"ci.py": steps("ci")},
        at="2026-09-01T00:00:00+00:00",
    )
    repo.tag("v1.0.2", "again")
    repo.commit("Add a lamp (#3)")
    repo.tag("v1.1")
    assert landings(repo)[1].releases == ("v1.0.1", "v1.0.2", "v1.1")
