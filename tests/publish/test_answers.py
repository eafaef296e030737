"""Each page says first what became of a change, and of which repository's release it speaks."""

import re

import pytest
from playwright.sync_api import expect

from pullbook.views.wording import release_name
from tests import sites
from tests.repositories import GitRepository
from tests.support import Site, pull

TITLE = "Share one buffer between streams"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The project Tools has two repositories, and app is pinned to v1.0.1."""
    site = Site(tmp_path_factory.mktemp("answers"))
    app, lib = GitRepository(site.root / "app.git"), GitRepository(site.root / "lib.git")
    app.commit("Start")
    app.tag("v1.0.0")
    app.branch("dev")
    app.branch("old")
    app.revert(app.commit(f"[Dev] {TITLE} (#2)\n\nDepends on octo/lib#5", "dev"), "dev")
    app.commit(f"[Main] {TITLE} (#3)")
    first, *_ = app.merge_pull(4, "Mend both leaks", "Mend the reader's leak", "Mend the writer's leak")
    app.pick(first, "old")
    merged = app.commit("Add a timer (#8)", "old")
    app.tag("v1.0.1", "old")
    site.copy = app.pick(merged, "main")
    risky, late = app.commit("Add streaming (#5)"), app.commit("Add retries (#9)")
    app.tag("v1.1.0")
    app.revert(risky, number=6)
    app.tag("v1.2.0")
    app.revert(late, number=10)
    lib.commit("Order the graphs (#5)", at="2026-03-02T10:00:00+00:00")
    lib.tag("v7.0")
    history = [
        {"repo": "octo/app", "git": "app.git", "branches": ["main", "dev"], "pin": "v1.0.1"},
        {"repo": "octo/lib", "git": "lib.git"},
    ]
    projects = [{"name": "Tools", "repos": ["octo/*"]}]
    site.configure({"projects": projects, "history": history}, **sites.starter_look())
    site.seed(
        pull(1, f"[Dev] {TITLE}", state="CLOSED", baseRefName="dev", body="Depends on octo/lib#5"),
        pull(8, "Add a timer", baseRefName="old", mergeCommit={"oid": merged}),
    )
    site.merged = merged
    site.run("build", "--strict")
    return site


@pytest.fixture
def built(site):
    return site.root / "site"


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", {"width": 1280, "height": 800})])
def test_an_entry_opens_with_the_answer_that_show_gives(visit, axe, site, built, scheme, viewport):
    page = visit(built, "changelog/tools/1-octo.app.html", color_scheme=scheme, viewport=viewport)
    said = "Closed. The same work probably shipped in {}v1.1.0 as #3. Your version, v1.0.1, does not have #3."
    expect(page.locator(".pb-answer")).to_contain_text(said.format("app "))
    expect(page.locator(".pb-answer")).to_be_in_viewport(ratio=1)
    assert site.run("show", "octo/app#1").stdout.splitlines()[1] == said.format("")
    assert axe(page) == []
    page.locator(".pb-answer").get_by_role("link", name="app v1.1.0").click()
    expect(page.locator("h1")).to_have_text("app v1.1.0")


def test_a_dependency_is_listed_once_and_apart_from_the_timeline(visit, site, built):
    page = visit(built, "changelog/tools/1-octo.app.html")
    needs = page.locator("h2:text-is('Depends on') + ul > li")
    expect(needs).to_have_text([re.compile(r"octo/lib#5: Order the graphs.*First released in lib v7\.0\.")])
    expect(page.locator(".pb-timeline")).not_to_contain_text("octo/lib")
    assert sum("octo/lib#5" in line for line in site.run("show", "octo/app#1").stdout.splitlines()) == 1


def test_every_page_spells_days_one_way(site, built):
    said = [text for page in built.rglob("*.html") for text in sites.texts(page, ".pb-page")]
    said += (site.run("show", f"octo/app#{number}").stdout for number in (1, 2, 5, 10))
    assert len(said) > 25
    assert [text for text in said if re.search(r"\d{4}-\d\d-\d\d", text)] == []


def test_a_change_that_is_partly_in_the_pin_says_how_much_and_leads_to_its_like(visit, built):
    page = visit(built, "changelog/tools/4-octo.app.html")
    expect(page.locator(".pb-answer")).to_contain_text("does not have all of it: it has 1 of its 2 commits.")
    page.get_by_role("link", name="Partly in your version").click()
    expect(page.locator("#pullbook-search [data-pullbook-result]")).to_have_text(
        [re.compile("Mend both leaks")]
    )


def test_a_copied_merge_puts_each_commit_with_its_branch(site, built):
    facts = sites.texts(built / "changelog/tools/8-octo.app.html", ".pb-facts li")
    start = facts.index("Branch into old")
    assert facts[start + 1 : start + 3] == [
        f"Merged as {site.merged[:7]}",
        f"Landed as {site.copy[:7]} on main",
    ]
    assert f"Landed as     {site.copy} on main" in site.run("show", "octo/app#8").stdout


def test_a_release_is_named_with_its_repository(visit, axe, built):
    page = visit(built, viewport=PHONE)
    expect(page.locator(".pb-cards .pb-chip")).to_have_text(["lib v7.0", "app v1.2.0"])
    assert axe(page) == []
    page.locator(".pb-cards").get_by_role("link", name="Tools").click()
    expect(page.locator(".pb-page")).to_contain_text("lib: Unreleased v7.0")
    page.get_by_role("link", name="All releases").last.click()
    expect(page.locator("h2 > :target")).to_have_text("octo/lib")
    expect(page.locator(".pb-rows").last).to_contain_text("lib v7.0")


def test_a_release_says_what_was_reverted_only_later(visit, axe, built):
    page = visit(built, "changelog/tools/release-octo.app--v1.1.0.html", color_scheme="dark")
    streaming, retries = (page.locator(".pb-rows li", has_text=t) for t in ("Add streaming", "Add retries"))
    expect(streaming).to_contain_text(re.compile(r"Reverted later.*first release without it: v1\.2\.0"))
    expect(retries).to_contain_text(re.compile("Reverted later.*no release has the revert yet"))
    assert axe(page) == []
    streaming.get_by_role("link", name="v1.2.0").click()
    expect(page.locator("h1")).to_have_text("app v1.2.0")


def test_a_tag_that_names_its_repository_is_not_named_twice():
    assert [release_name("lib", tag) for tag in ("v7.0", "lib-7.0")] == ["lib v7.0", "lib-7.0"]
