import zipfile

import pytest
from playwright.sync_api import expect

from pullbook.publish import site_build
from tests import sites
from tests.browsing import SUB_PATH, also_served, served, watched_page

PHONE = {"width": 360, "height": 740}
PAGES = [
    "index.html",
    "changelog/app/index.html",
    "changelog/app/4-octo.app.html",
    "changelog/app/5-octo.app.html",
    "changelog/app/releases.html",
    "changelog/app/release-octo.app--v1.1.html",
    "changelog/weeks/index.html",
    "changelog/weeks/2026-W04.html",
]


def build(site):
    site.run("build", "--strict")
    return site.root / "site"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(sites.storied(tmp_path_factory.mktemp("storied")))


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    return build(sites.five_seeds(tmp_path_factory.mktemp("five")))


def open_first_result(page, query):
    page.keyboard.press("/")
    page.keyboard.type(query)
    page.locator("[data-pullbook-result]").first.click()


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        *((query, "Fix backward_dw") for query in ("backward_dw", "dw", "2376", "#2376", "backw")),
        ("nccl", "rdma tools: add nccl"),
        ("Chao1Han", "internal review"),
        ("publish the site", "Publish the site"),
    ],
)
def test_the_header_box_opens_the_right_page(visit, five, query, heading):
    page = visit(five)
    open_first_result(page, query)
    expect(page.locator("h1")).to_contain_text(heading)


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", {"width": 1280, "height": 800})])
def test_every_kind_of_page_is_accessible_and_fits(visit, axe, built, scheme, viewport):
    page = visit(built, color_scheme=scheme, viewport=viewport)
    root = page.url.removesuffix("index.html")
    for path in PAGES:
        page.goto(root + path)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert axe(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path


def test_lists_and_entries_read_without_javascript(visit, built):
    page = visit(built, "changelog/app/index.html", java_script_enabled=False)
    page.get_by_text("1 maintenance or bot change").click()
    page.get_by_role("link", name="chore: bump the linter").click()
    expect(page.locator(".pb-timeline")).to_contain_text("v1.1")


def test_the_keyboard_skips_to_the_content_and_opens_a_fold(visit, built):
    page = visit(built, "changelog/app/release-octo.app--v1.1.html")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1:target")).to_be_visible()
    page.locator("summary").press("Enter")
    expect(page.get_by_role("link", name="chore: bump the linter")).to_be_visible()


@also_served
def test_a_badge_leads_to_its_filter(visit, built):
    page = visit(built, "changelog/app/2-octo.app.html")
    page.locator("a.pb-kind").click()
    expect(page.locator("#pullbook-search [data-pullbook-result]")).to_have_count(2)


def test_a_result_says_what_its_day_is_when_it_is_not_that_of_the_state(visit, built):
    page = visit(built, "changelog/search.html?state=open")
    expect(page.locator("#pullbook-search time")).to_have_text("opened 1 Feb 2026")


def test_print_shows_the_content_without_controls(visit, built):
    page = visit(built)
    page.emulate_media(media="print")
    expect(page.locator(".pb-cards")).to_be_visible()
    expect(page.locator(".pb-shortcuts")).to_be_hidden()
    expect(page.locator(".md-header")).to_be_hidden()


def test_outside_text_reads_as_typed_and_nothing_runs(visit, tmp_path):
    page = visit(build(sites.hostile(tmp_path)), "changelog/octo-app/index.html")
    folder = page.url.removesuffix("index.html")
    assert sorted(page.locator(".pb-rows li > a").all_inner_texts()) == sorted(sites.HOSTILE_TITLES)
    for number, title in enumerate(sites.HOSTILE_TITLES, 1):
        page.goto(f"{folder}{number}-octo.app.html")
        assert (page.locator("h1").inner_text(), page.title()) == (title, f"{title} - Test")
        expect(page.locator(".pb-page > .pb-facts")).to_be_visible()
        assert page.evaluate("window.pwned") is None


@also_served
def test_the_offline_copy_works_even_for_a_site_with_directory_urls(visit, tmp_path):
    site = sites.storied(tmp_path / "root")
    site.configure(sites.STORIED_SETTINGS, use_directory_urls=True)
    site.run("build", "--zip", tmp_path / "copy.zip")
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        assert {member.date_time for member in archive.infolist()} == {(2026, 2, 3, 0, 0, 0)}
        archive.extractall(tmp_path / "copy")
    page = visit(tmp_path / "copy")
    open_first_result(page, "legacy")
    expect(page.locator("h1")).to_contain_text("drop the legacy loader")


@also_served
def test_lean_pages_keep_search_the_dark_scheme_and_a_way_back(visit, axe, tmp_path, monkeypatch):
    monkeypatch.setattr(site_build, "CHROME_BUDGET", 0)
    folder = build(sites.storied(tmp_path))
    assert sites.broken_links(folder) == []
    page = visit(folder, "changelog/app/4-octo.app.html", color_scheme="dark")
    expect(page.locator(".md-sidebar")).to_have_count(0)
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert axe(page) == []
    open_first_result(page, "legacy")
    expect(page.locator("h1")).to_contain_text("drop the legacy loader")
    page.locator(".pb-home").click()
    expect(page.locator("h1")).to_have_text("Changelog")


def test_the_404_page_works_at_any_depth(browser, tmp_path):
    site = sites.storied(tmp_path)
    site.configure(sites.STORIED_SETTINGS, site_url=f"https://example.com{SUB_PATH}")
    faults = []
    with served(build(site)) as root, browser.new_context() as context:
        page = watched_page(context, root, faults)
        page.goto(f"{root}no/such/deep/page.html")
        expect(page.locator("h1")).to_contain_text("404")
        open_first_result(page, "legacy")
        expect(page.locator("h1")).to_contain_text("drop the legacy loader")
    assert len(faults) == 1  # the missing page itself
    assert "404" in faults[0]
