"""What Back undoes, and what it brings back."""

from playwright.sync_api import expect

from tests.browsing import also_served, served, watched_page
from tests.repositories import GitRepository
from tests.search.support import RESULT, choose

SEARCH, UPGRADE = "changelog/search.html", "changelog/upgrade.html"


@also_served
def test_back_undoes_each_typed_filter_whole(visit, built):
    page = visit(built, SEARCH)
    box = page.get_by_role("searchbox")
    box.press_sequentially('widget kind:feature author:"Grace Hopper" ')
    for _ in '"Grace Hopper" ':
        box.press("Backspace")
    box.press_sequentially("ada")
    expect(page.locator(RESULT)).to_have_count(0)

    for text in ('widget kind:feature author:"Grace Hopper"', "widget kind:feature", "widget"):
        page.go_back()
        expect(box).to_have_value(text)
    expect(page.locator(".pb-chosen__chip")).to_have_count(0)
    expect(page.locator(".pb-total")).to_have_text("35 entries")


def test_back_undoes_a_pasted_filter_but_not_a_word(visit, built):
    page = visit(built, f"{SEARCH}?q=linear")
    box = page.get_by_role("searchbox")
    expect(box).to_have_value("linear")
    for text in ("crash", "crash kind:fix", "crash kind:fix state:open"):
        box.fill(text)

    page.go_back()
    expect(box).to_have_value("crash kind:fix")
    page.go_back()
    expect(box).to_have_value("crash")
    page.go_back()
    expect(page).to_have_url("about:blank")


def test_an_edit_of_a_date_is_one_step(visit, built):
    page = visit(built, f"{SEARCH}?since=2026-01-01")
    page.get_by_role("button", name="Date").click()
    since = page.get_by_label("Since", exact=True)
    expect(since).to_have_value("2026-01-01")
    since.press_sequentially("0415")
    expect(page.locator(".pb-chosen__chip")).to_have_text("Since: 2026-04-15")

    page.go_back()

    expect(page.locator(".pb-chosen__chip")).to_have_text("Since: 2026-01-01")
    expect(since).to_have_value("2026-01-01")


@also_served
def test_the_upgrade_view_keeps_its_length_and_place(visit, built):
    page = visit(built, UPGRADE)
    results = page.locator(RESULT)
    page.get_by_role("button", name="Show 5 more").click()
    results.last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 1000

    results.last.click()
    expect(page.locator("h1")).to_contain_text("widget style")
    page.go_back()
    expect(results).to_have_count(35)
    page.wait_for_function("place => scrollY === place", arg=place)

    choose(page, "You want", "v1.0")
    expect(page.locator(".pb-outcome")).to_contain_text("to v1.0 ")
    page.go_back()
    expect(results).to_have_count(35)


def test_it_keeps_them_under_instant_navigation_too(browser, site):
    app = GitRepository(site.root / "app.git")
    app.commit("Start")
    app.tag("v1.0")
    for number in range(1, 35):
        app.commit(f"Add style {number * 7000} (#{number})")
    app.tag("v1.1")
    faults = []
    (site.root / "site").mkdir()
    with served(site.root / "site") as root, browser.new_context() as context:
        theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
        history = {"repo": "octo/app", "git": "app.git", "private": False}
        site.configure({"history": [history]}, theme=theme, site_url=root)
        site.run("build")
        page = watched_page(context, root, faults)
        page.goto(root + UPGRADE, wait_until="networkidle")
        page.evaluate("window.neverReloaded = true")
        page.get_by_role("button", name="Show 4 more").click()
        page.locator(RESULT).nth(33).click()
        expect(page.locator("h1")).to_contain_text("Add style")

        page.go_back()

        expect(page.locator(RESULT).nth(33)).to_be_in_viewport()
        assert page.evaluate("window.neverReloaded")
    assert faults == []
