"""What comparing releases says, where a naive answer would be a wrong fact."""

from itertools import permutations

import pytest
from playwright.sync_api import expect

from pullbook.catalogs import load_catalog
from pullbook.progress import silent
from pullbook.releases.compare import compare
from pullbook.settings import load_workspace
from tests.history.support import landings
from tests.repositories import GITHUB
from tests.search.support import choose
from tests.support import Site, pull


def site_of(repo, *pulls, **history):
    site = Site(repo.path.parent / "site", history=[{"repo": "octo/app", "git": str(repo.path), **history}])
    site.seed(*pulls)
    return site


def upgrade(site, *options):
    return site.run("log", *options, "--format", "markdown")


def test_without_a_target_a_release_is_compared_with_the_first_branch(repo):
    repo.tag("v1.0")
    for branch in ("stable", "dev"):
        repo.branch(branch)
    repo.commit("Hotfix for the old driver (#1)", "stable")
    repo.tag("v1.0.1", "stable")
    repo.commit("Try a new kernel (#2)", "dev")
    repo.commit("Add a queue (#3)")
    site = site_of(repo, branches=["main", "dev"])
    assert [entry["number"] for entry in site.entries("--from", "v1.0")] == [3]
    assert "1 change that main lacks:\n  octo/app#1" in upgrade(site, "--from", "v1.0.1").stderr
    site.run("generate")
    assert site.read("docs/changelog/octo-app/unreleased-octo.app.md").count(" · on dev</small>") == 1


@pytest.fixture
def trimmed(repo):
    repo.tag("v1.0")
    repo.commit("feat!: remove the old API (#1)")
    repo.commit("Add a cache (#2)")
    repo.commit("Add a queue (#3)")
    repo.tag("v1.1")
    repo.commit("Add a log (#4)")
    repo.tag("v1.2")
    return site_of(repo, pull(2, "Add a cache"), since="2026-01-04")


def test_a_list_that_since_cuts_short_says_so(trimmed):
    cut = upgrade(trimmed, "--from", "v1.0", "--to", "v1.1")
    assert "incomplete" in cut.stdout
    assert "incomplete" in cut.stderr
    assert "none detected" not in cut.stdout
    assert "incomplete" in upgrade(trimmed, "--from", "v1.0", "--to", "main").stderr
    assert "incomplete" not in upgrade(trimmed, "--from", "v1.1", "--to", "main").stderr
    assert "none detected" in upgrade(trimmed, "--from", "v1.1", "--to", "v1.2").stdout
    assert "none detected" not in upgrade(trimmed, "--from", "v1.1", "--to", "v1.2", "--kind", "fix").stdout
    trimmed.run("show", "2", "--in", "v1.1")


def test_the_site_says_so_too(trimmed, visit):
    trimmed.run("build")
    assert "incomplete" in trimmed.read("site/changelog/octo-app/release-octo.app--v1.1.html")
    page = visit(trimmed.root / "site", "changelog/upgrade.html?from=v1.0&to=v1.1")
    expect(page.locator(".pb-notice")).to_contain_text("leaves out what landed before 4 Jan 2026")


@pytest.mark.parametrize(
    ("title", "is_whole"),
    [
        ("Revert #1 changes to the dockerfile", False),
        ("Revert #1 for ROCm only", False),
        ("Undo #1 workaround in tests", False),
        ('Revert "Add a cache (#1)" on XPU', False),
        ('Revert "Add a cache (#1)" on main', True),
        ("Revert #1 because it only works on Linux", True),
    ],
)
def test_a_narrowed_revert_takes_no_release_away(repo, title, is_whole):
    repo.commit("Add a cache (#1)")
    repo.commit(f"{title} (#2)")
    repo.tag("v1.0")
    assert landings(repo)[1].releases == (() if is_whole else ("v1.0",))


def test_replay_as_an_ordinary_verb_lands_nothing_again(repo):
    repo.commit("Add a tracer (#1)")
    repo.commit("Replay graphs in a side stream (#2)\n\nThis builds on the original PR #1.")
    assert landings(repo)[1].links == ()


@pytest.fixture
def picked_piecemeal(repo):
    repo.tag("v50.0")
    repo.branch("stable")
    *pieces, _ = repo.merge_pull(1, "Two fixes", "Fix the first leak", "Fix the second leak")
    repo.tag("v51.0")
    for number, piece in enumerate(pieces, 1):
        repo.pick(piece, "stable")
        repo.tag(f"v50.{number}", "stable")
    return repo


def test_a_merge_picked_over_two_releases_is_in_the_second(picked_piecemeal):
    assert landings(picked_piecemeal)[1].releases == ("v51.0", "v50.2")


def test_a_pick_is_not_lost_by_moving_to_a_release_with_its_original(repo, visit):
    repo.branch("stable")
    first, *_ = repo.merge_pull(1, "Two fixes", "Fix the first leak", "Fix the second leak")
    repo.tag("v2.0")
    repo.pick(first, "stable")
    repo.tag("v1.1", "stable")
    site = site_of(repo)
    assert upgrade(site, "--from", "v1.1", "--to", "v2.0").stderr == ""
    site.run("build")
    page = visit(site.root / "site", "changelog/upgrade.html?from=v1.1&to=v2.0")
    expect(page.locator("[data-pullbook-result]")).to_have_text(["Two fixes"])


def test_a_backport_pull_request_has_a_fate_once_saved_and_otherwise_leads_to_its_original(repo):
    repo.branch("stable")
    fix = repo.commit("Fix an overflow (#1)")
    repo.commit(f"[1.0] Fix an overflow (#2)\n\n(cherry picked from commit {fix})", "stable")
    repo.tag("v1.0.1", "stable")
    shown = site_of(repo).run("show", "octo/app#2", "--in", "v1.0.1")
    assert "this backports octo/app#1" in shown.stderr
    assert shown.stdout.startswith("octo/app#1 Fix an overflow")
    site_of(repo, pull(2, "[1.0] Fix an overflow")).run("show", "2", "--in", "v1.0.1")


def test_a_rebased_pull_request_takes_the_place_of_its_commit(repo):
    commit = repo.commit("Add a widget pool")
    repo.tag("v1.0")
    entries = site_of(repo, pull(2, "Add a widget pool", mergeCommit={"oid": commit})).entries()
    assert [(entry["number"], entry["first_release"]) for entry in entries] == [(2, "v1.0"), (None, "v1.0")]


def test_a_branch_that_got_it_by_a_later_merge_is_not_where_it_landed(repo):
    repo.branch("develop")
    repo.commit("Add a queue (#3)", "develop", committer=GITHUB)
    repo.merge("Merge pull request #4 from octo/develop\n\nRelease 1.1", "develop")
    assert "Landed as commit" in site_of(repo).run("show", "3").stdout


def test_a_number_used_again_for_other_work_swallows_nothing(repo):
    repo.commit("Fix a crash on empty input (#4)")
    repo.commit("Something else entirely (#4)")
    assert set(landings(repo)) == {"Start", 4, "Something else entirely (#4)"}


def test_the_browser_and_the_terminal_agree_on_every_pair_of_releases(picked_piecemeal, visit):
    repo = picked_piecemeal
    repo.revert(repo.commit("Fix the old installer (#2)", "stable"), "stable")
    repo.tag("v50.3", "stable~1")
    repo.tag("v50.4", "stable")
    site = site_of(repo)
    site.run("build")
    page = visit(site.root / "site", "changelog/upgrade.html")
    catalog = load_catalog(load_workspace(site.root / "mkdocs.yml"), silent)
    sides = set()
    for old, new in permutations([release.tag for release in catalog.repositories[0].releases], 2):
        choose(page, "You run", old)
        choose(page, "You want", new)
        expect(page.locator(".pb-outcome")).to_contain_text(f"From {old} to {new} ")
        span = compare(catalog.repositories[0], catalog.entries.values(), old, new)
        for side, entries in (("gain", span.gained), ("loss", span.lost)):
            shown = page.locator(f"#pb-{side} [data-pullbook-result]").all_inner_texts()
            assert sorted(shown) == sorted(entry.facts.title for entry in entries), (old, new, side)
            sides.add((side, bool(shown)))
    assert len(sides) == 4


@pytest.mark.parametrize("note", ["kind: security", "hide: true"])
def test_a_note_on_a_backport_applies_to_it(repo, note):
    repo.branch("stable")
    repo.commit("Fix an overflow (#1)", files={"a.py": "check_bounds()\n"})
    repo.commit("Hotfix (#2)", "stable", files={"a.py": "check_bounds()\n"})
    repo.tag("v1.0.1", "stable")
    site = site_of(repo)
    site.write("seeds/a.note.md", f"---\npr: octo/app#2\n{note}\n---\n")
    site.run("build", "--strict")
    is_shown = note != "hide: true"
    assert [entry["number"] for entry in site.entries("--kind", "security")] == [2] * is_shown
    assert (site.root / "site/changelog/octo-app/2-octo.app.html").exists() is is_shown
