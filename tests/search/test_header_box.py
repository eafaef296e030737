import re

import pytest
from playwright.sync_api import expect

from tests.browsing import also_served, served, watched_page
from tests.search.support import RESULT
from tests.support import pull

PHONE = {"width": 360, "height": 700}


@also_served
def test_nothing_loads_until_the_box_is_used_and_then_enter_opens_the_entry(visit, built):
    page = visit(built, "guide.html")
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.reload()
    scripts = {url.rpartition("/")[2] for url in loaded if "/changelog/assets/" in url and ".js" in url}
    assert scripts == {"site.js", "header-box.js"}

    page.keyboard.press("/")
    page.keyboard.type("#2376\n")

    expect(page.locator("h1")).to_contain_text("Fix backward_dw order")


def test_arrows_choose_a_result_and_escape_leaves(visit, built):
    page = visit(built)
    box = page.get_by_role("combobox")
    box.fill("linear")
    expect(page.locator(RESULT)).to_have_count(2)
    box.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(box).not_to_be_focused()

    box.fill("linear")
    expect(page.locator(RESULT).first).to_be_visible()
    box.press("ArrowDown")
    expect(page.get_by_role("option", selected=True)).to_contain_text("qad-train-target")
    box.press("ArrowDown")
    box.press("Enter")

    expect(page).to_have_url(re.compile(r"changelog/search\.html\?q=linear$"))


def test_a_phone_finds_a_manual_page_by_touch(visit, built, axe):
    page = visit(built, viewport=PHONE, has_touch=True, is_mobile=True, color_scheme="dark")
    page.get_by_role("combobox").tap()
    page.keyboard.type("zeppelin")
    expect(page.locator(f"{RESULT} mark")).to_have_text("zeppelin")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert axe(page) == []

    page.locator(RESULT).tap()

    expect(page.locator("h1")).to_contain_text("Deployment guide")


def test_search_works_in_a_nested_folder_with_directory_urls_and_instant_navigation(browser, site):
    faults = []
    (site.root / "site").mkdir()
    with served(site.root / "site") as root, browser.new_context() as context:
        theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
        site.configure({"output": "news/log"}, theme=theme, use_directory_urls=True, site_url=root)
        site.seed(pull(1, "Add a cache"), pull(2, "Fix the parser"))
        site.run("build")
        page = watched_page(context, root, faults)
        page.goto(root, wait_until="networkidle")
        page.evaluate("window.neverReloaded = true")

        page.locator(".md-nav--primary").get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").fill("cache")
        expect(page.locator(RESULT)).to_have_count(1)
        page.locator(RESULT).click()
        expect(page.locator("h1")).to_contain_text("Add a cache")
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value("cache")
        page.get_by_role("combobox").fill("parser")
        page.get_by_role("option", name="Fix the parser").click()

        expect(page.locator("h1")).to_contain_text("Fix the parser")
        assert page.evaluate("window.neverReloaded")
    assert faults == []


@pytest.mark.parametrize("keyboard", [0, 300])
def test_a_phone_has_the_way_to_all_results_in_view(visit, built, axe, keyboard):
    page = visit(built, viewport={**PHONE, "height": 560}, has_touch=True, is_mobile=True)
    page.get_by_role("combobox").tap()
    # A keyboard changes the visual viewport alone, and a headless browser has none.
    page.evaluate(
        """height => {
            Object.defineProperty(visualViewport, "height", { value: height });
            visualViewport.dispatchEvent(new Event("resize"));
        }""",
        560 - keyboard,
    )
    page.keyboard.type("widget")
    option = page.get_by_role("option", name="See all 35 results")

    expect(option).to_be_in_viewport(ratio=0.99)
    assert option.evaluate("option => option.getBoundingClientRect().bottom") <= 560 - keyboard
    assert axe(page) == []
