import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browsing import also_served
from tests.search.conftest import HOSTILE
from tests.search.support import RESULT
from tests.support import pull

SEARCH = "changelog/search.html"
BACKWARD, GROUPED, QAD = "Fix backward_dw order", "Speed up GroupedLinear", "Add --qad-train-target"
CAFE, LEAK, BATCH = "Tidy the café libraries", "修复内存泄漏 and メモリリーク", "Batch the patches"
CRASH = "[io] Fix a crash on empty files"

# Neighbours differ, so that a list left over from the last query never passes for the next.
FINDS = {
    "2376": [BACKWARD, GROUPED],
    "Lib#2376": [BACKWARD],
    "#2376": [BACKWARD, GROUPED],
    "https://github.com/octo/lib/pull/2376/files": [BACKWARD],
    "octo/app#2376": [],
    "PR #2": [BATCH, CRASH],
    "octo/app#2": [CRASH],
    "c0ffee1": [BACKWARD],
    "GroupedLinear": [GROUPED],
    "c0ffee12" * 5: [BACKWARD],
    "groupedlinear": [GROUPED],
    "linear": [GROUPED, QAD],
    "CUDA_ARCHS": [GROUPED],
    "--qad-train-target": [QAD],
    "dw": [BACKWARD],
    "cafe library": [CAFE],
    "backw": [BACKWARD],
    "batches patch": [BATCH],
    "内存": [LEAK],
    "@ada backward": [BACKWARD],
    "リーク": [LEAK],
    "?!": [],
    "author:ADA kind:fix": [BACKWARD],
    'project:"the app" component:io': [CRASH],
    "state:open state:closed": [LEAK, CAFE],
    "zeppelin": ["Deployment guide"],
}
LINKS = {
    "project=the+APP&kind=breaking": ["Remove the deprecated banner option", "feat!: drop the legacy loader"],
    "state=reverted": ["Add streaming"],
    "release=V1.0": ["Add the parser"],
    "release=unreleased&kind=revert": ['Revert "Add streaming (#60)"'],
    "q=&followed=1&since=2026-04-02&until=2026-05-01": [CAFE, QAD],
    "author=Grace+Hopper&q=140000": ["Add widget style 140000"],
}


def test_entries_are_found_by_reference_identifier_word_and_typed_filter(visit, built):
    page = visit(built, SEARCH)
    for typed, titles in FINDS.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(RESULT), typed).to_have_text(titles)


def test_links_from_elsewhere_set_the_filters(visit, built):
    page = visit(built, SEARCH)
    address = page.url
    for parameters, titles in LINKS.items():
        page.goto(f"{address}?{parameters}")
        expect(page.locator(RESULT), parameters).to_have_text(titles)


def test_a_result_shows_its_facts_and_its_match_and_keeps_outside_text_as_text(visit, built):
    page = visit(built, f"{SEARCH}?q=CUDA_ARCHS")
    expect(page.locator(".pb-result mark")).to_have_text("CUDA_ARCHS")
    expect(page.locator(".pb-result__excerpt")).to_have_text(re.compile(r"^… .* reads NVTE_CUDA_ARCHS\.$"))
    page.get_by_role("searchbox").fill("CAFE")
    expect(page.locator(".pb-result mark")).to_have_text("café")

    page.get_by_role("searchbox").fill("onerror")

    expect(page.locator(RESULT)).to_have_text(HOSTILE.replace("`", ""))
    expect(page.locator(f"{RESULT} code")).to_have_text("a<b>")
    expect(page.locator(".pb-result__facts")).to_have_text("Merged Feature The App #4 Ada Lovelace v1.1")


@also_served
def test_filters_have_counts_live_in_the_address_and_survive_back(visit, built):
    page = visit(built, f"{SEARCH}?q=followed:1")
    total = page.locator(".pb-total")
    page.get_by_role("button", name="State", exact=True).click()
    expect(page.locator(".pb-menu__option:visible")).to_have_text(["Merged 4", "Open 1", "Closed 1"])

    page.get_by_role("checkbox", name="Open").click()
    expect(total).to_have_text("1 entry")
    page.get_by_role("checkbox", name="Closed").click()
    expect(total).to_have_text("2 entries")
    expect(page).to_have_url(re.compile(r"\?followed=1&state=open&state=closed$"))
    page.keyboard.press("Escape")
    page.get_by_role("link", name=CAFE).click()
    expect(page.locator("h1")).to_contain_text(CAFE)
    page.go_back()
    expect(total).to_have_text("2 entries")
    page.go_back()
    expect(total).to_have_text("1 entry")
    page.get_by_role("button", name="Remove State: Open").click()

    expect(total).to_have_text("6 entries")


def test_removing_the_last_filter_by_keyboard_returns_to_the_box(visit, built):
    page = visit(built, f"{SEARCH}?kind=fix")
    page.get_by_role("button", name="Remove Kind: Fix").press("Enter")

    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_bots_short_name_ticks_it_in_the_menu(visit, site):
    site.seed(pull(1, "Bump a pin", author={"login": "dependabot[bot]"}), pull(2, "Add a cache"))
    site.run("build")
    page = visit(site.root / "site", f"{SEARCH}?author=dependabot")
    page.get_by_role("button", name="Author", exact=True).click()

    expect(page.get_by_role("checkbox", name="dependabot[bot]")).to_be_checked()


def test_dates_can_be_chosen_by_period_or_by_day(visit, built):
    page = visit(built, SEARCH)
    page.clock.set_fixed_time("2026-05-05T12:00:00Z")
    page.get_by_role("button", name="Date").click()
    page.get_by_role("button", name="Past 7 days 2").click()
    expect(page.locator(RESULT)).to_have_text([LEAK, CAFE])

    page.get_by_label("Until", exact=True).fill("2026-05-01")

    expect(page.locator(RESULT)).to_have_text([CAFE])


def test_the_keyboard_reaches_every_result(visit, built):
    page = visit(built, SEARCH)
    box, results = page.get_by_role("searchbox"), page.locator(RESULT)
    expect(results).to_have_count(20)
    page.keyboard.press("/")
    page.keyboard.type("widget")
    expect(page.locator(".pb-total")).to_have_text("35 entries")
    page.get_by_role("button", name="Show 15 more").press("Enter")
    expect(results.nth(20)).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(results.nth(19)).to_be_focused()
    page.keyboard.press("Escape")
    expect(box).to_be_focused()
    page.keyboard.press("Escape")
    expect(box).to_have_value("")

    page.keyboard.type("2376\n")

    expect(page.locator("h1")).to_contain_text(BACKWARD)


def test_an_empty_result_says_what_to_try(visit, built):
    page = visit(built, f"{SEARCH}?q=nonesuch")
    expect(page.get_by_text("Try fewer words")).to_be_visible()
    page.get_by_role("searchbox").fill("#999")
    expect(page.get_by_text("No entry has that reference")).to_be_visible()
    page.get_by_role("searchbox").fill("linear kind:docs")

    page.get_by_role("button", name="clear the filters").click()

    expect(page.locator(RESULT)).to_have_text([GROUPED, QAD])


def test_a_small_site_offers_only_filters_with_something_to_choose(visit, site):
    site.seed(pull(1, "Add a cache"), pull(2, "Add a parser", state="OPEN", createdAt="2026-03-02T09:00:00Z"))
    site.run("build")

    page = visit(site.root / "site", SEARCH)

    expect(page.get_by_role("group", name="Filters").get_by_role("button")).to_have_text(["State"])


def test_an_index_that_does_not_load_is_reported(browser, built, tmp_path):
    shutil.copytree(built, tmp_path / "site", ignore=shutil.ignore_patterns("terms-*"))
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{(tmp_path / 'site' / SEARCH).as_uri()}?q=linear")

        expect(page.locator(".pb-total")).to_contain_text("reload the page")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_passes_axe(visit, built, axe, scheme):
    page = visit(
        built, f"{SEARCH}?q=fix&kind=fix", color_scheme=scheme, viewport={"width": 360, "height": 700}
    )
    page.get_by_role("button", name="Author").click()
    expect(page.get_by_role("checkbox", name="Ada Lovelace")).to_be_visible()

    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert axe(page) == []
