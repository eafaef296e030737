"""Nothing hides behind paging."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from pullbook.views.lists import anchor_of
from tests import sites
from tests.repositories import GitRepository
from tests.support import Site, pull

RELEASE = "changelog/app/release-octo.app--v2.0"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """v2.0 has a break, and in one week 105 features, 3 fixes and 100 chores. v1.0.1 copies 95 chores."""
    site = Site(tmp_path_factory.mktemp("long"))
    app = GitRepository(site.root / "app.git")
    app.commit("Add the parser (#1)", at="2026-01-05T10:00:00+00:00")
    app.tag("v1.0")
    app.branch("old")
    app.commit("feat!: drop the legacy loader (#2)", at="2026-01-13T10:00:00+00:00")
    monday, kinds = datetime(2026, 1, 19, tzinfo=UTC), ["feat"] * 105 + ["fix"] * 3 + ["chore"] * 100
    commits = [
        app.commit(f"{kind}: step {number} (#{number})", at=(monday + timedelta(minutes=number)).isoformat())
        for number, kind in enumerate(kinds, 3)
    ]
    app.tag("v2.0")
    for number, commit in enumerate(commits[-95:], 300):
        app.commit(
            f"Keep up (#{number})\n\n(cherry picked from commit {commit})",
            "old",
            at="2026-01-24T10:00:00+00:00",
        )
    app.tag("v1.0.1", "old")
    site.configure(sites.STORIED_SETTINGS, **sites.starter_look())
    site.seed(pull(1, "Add a lock", repo="octo/lib", mergedAt="2026-01-20T10:00:00Z"))
    site.run("build", "--strict")
    return site.root / "site"


def test_a_releases_count_lands_on_its_section(visit, built):
    page = visit(built, f"{RELEASE}.html", viewport=PHONE, java_script_enabled=False)
    page.get_by_role("link", name="Fixes (3)").click()
    expect(page.locator("h1")).to_have_text("app v2.0, page 2")
    expect(page.locator("h2 > :target")).to_have_text("Fixes")
    expect(page.locator("h2 > :target")).to_be_in_viewport()
    expect(page.locator("h2:has(:target) + .pb-rows li")).to_have_count(3)
    expect(page.locator(".pb-page h2").first).to_have_text("Features and improvements, continued")


def test_a_weeks_count_lands_on_its_section_from_the_week_and_from_the_digest(visit, built):
    for start in ("2026-W04", "index"):
        page = visit(built, f"changelog/weeks/{start}.html")
        page.get_by_role("link", name="octo/lib (1)").click()
        expect(page.locator("h1")).to_have_text("Week 4 of 2026, page 3")
        expect(page.locator("h2 > :target")).to_have_text("octo/lib")


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", {"width": 1280, "height": 800})])
def test_the_pager_is_in_view_and_the_last_page_is_not_one_fold(visit, axe, built, scheme, viewport):
    page = visit(built, f"{RELEASE}.html", color_scheme=scheme, viewport=viewport)
    pager = page.locator(".pb-pager").first
    expect(pager).to_be_in_viewport()
    pager.get_by_role("link", name="3").click()
    expect(page.locator(".pb-rows li:visible")).to_have_count(9)
    expect(page.locator(".pb-page details")).to_have_count(0)
    assert axe(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_project_says_what_it_shows_and_its_chart_leads_to_the_rest(visit, axe, built):
    page = visit(built, "changelog/app/index.html")
    expect(page.locator(".pb-page")).to_contain_text(
        "This page has the newest 100 of 210 changes, dated 19 Jan 2026."
    )
    expect(page.get_by_text("drop the legacy loader")).to_have_count(0)
    page.locator(".pb-chart").get_by_role("link", name="Breaking 1").click()
    expect(page.locator(".pb-rows li")).to_have_text([re.compile("drop the legacy loader")])
    assert axe(page) == []


def test_every_count_leads_to_a_heading_and_no_page_is_one_fold(built):
    pages = {file.resolve(): sites.dom(file) for file in built.rglob("*.html")}
    checked = 0
    for file, page in pages.items():
        assert page.css("div.pb-rows") or not page.css("details.pb-rows"), file
        for link in page.css(".pb-page a[href*='#list-']"):
            path, _, anchor = link.attributes["href"].partition("#")
            assert len(pages[(file.parent / path).resolve()].css(f"#{anchor}")) == 1, (file, anchor)
            checked += 1
    assert checked > 20
    assert sites.broken_links(built) == []


def test_headings_that_slugs_fold_together_keep_apart():
    assert len({anchor_of(heading) for heading in ("C", "C++", "C#", "工具", "模型")}) == 5


def test_a_week_of_very_many_projects_counts_on_each_page_only_its_own(site):
    site.seed(*(pull(1, "Add a lock", repo=f"octo/lib{number}") for number in range(105)))
    site.run("generate")
    assert site.read("docs/changelog/weeks/2026-W10--page-2.md").count("#list-") == 5


def test_a_guessed_maintenance_row_does_not_leave_the_rest_of_its_page_folded(site):
    wide = [{"path": f"app/lock{number}.py"} for number in range(12)]
    site.seed(pull(1, "chore: tidy the locks"), pull(2, "Lock tables", files=wide))
    site.run("build")
    assert [(entry["kind"], entry["kind_guessed"]) for entry in site.entries()] == [
        ("maintenance", True),
        ("maintenance", False),
    ]
    page = sites.dom(site.root / "site/changelog/octo-app/index.html")
    assert (len(page.css("div.pb-rows li")), page.css("details.pb-rows")) == (2, [])


def test_a_page_gives_its_days_only_if_every_row_has_one(site):
    site.seed(pull(1, "Add a lock"), pull(2, "Add a key", mergedAt=None, createdAt="2020-01-01T00:00:00Z"))
    site.run("generate")
    assert "This page has all 2 changes." in site.read("docs/changelog/octo-app/index.md")
