import re

import pytest
from playwright.sync_api import expect

from tests.browsing import also_served
from tests.search.support import RESULT, choose
from tests.support import pull

UPGRADE = "changelog/upgrade.html"
FROM_THE_PATCH = f"{UPGRADE}?repo=Octo/App&from=v1.0.1&to=v1.1"


def test_it_shows_what_is_gained_breaking_first_and_what_is_lost(visit, built):
    page = visit(built, FROM_THE_PATCH)

    expect(page.locator(".pb-outcome")).to_have_text(
        "From v1.0.1 to v1.1 you gain 2 pull requests and 1 direct commit, and lose 1 pull request."
    )
    expect(page.locator("#pb-gain h3")).to_have_text(["Breaking changes 2", "Features and improvements 1"])
    expect(page.locator("#pb-gain .pb-result", has_text="Probably breaking")).to_contain_text(
        ["banner option"]
    )
    expect(page.locator(f"#pb-loss {RESULT}")).to_have_text(["Fix the stable installer"])
    expect(page.locator(".pb-actions")).to_contain_text("History as of 13 Feb 2026")


@also_served
def test_it_starts_on_the_newest_release_and_keeps_each_choice_in_the_address(visit, built):
    page = visit(built, UPGRADE)
    outcome = page.locator(".pb-outcome")
    expect(outcome).to_contain_text("From v1.1 to v1.2 you gain 35 pull requests, and lose nothing")
    expect(page.get_by_text("None detected")).to_be_visible()
    page.get_by_role("button", name="Show 5 more").click()
    expect(page.locator(RESULT)).to_have_count(35)

    choose(page, "You run", "v1.0")
    expect(page).to_have_url(re.compile(r"\?repo=octo%2Fapp&from=v1\.0&to=v1\.2$"))
    expect(outcome).to_contain_text("38 pull requests")
    page.go_back()

    expect(outcome).to_contain_text("35 pull requests")


def test_an_unknown_release_is_named_rather_than_quietly_replaced(visit, built):
    page = visit(built, f"{UPGRADE}?from=v9&to=v1.1")

    expect(page.locator(".pb-notice")).to_have_text(
        "octo/app has no release v9, so this uses v1.0.1. Did you mean v1.2?"
    )


@pytest.mark.parametrize("name", ["app", "github.com/octo/app"])
def test_names_may_be_spelled_as_in_search(visit, built, name):
    page = visit(built, f"{UPGRADE}?repo={name}&from=V1.0&to=v1.1")

    expect(page.locator(".pb-outcome")).to_have_text(re.compile(r"^From v1\.0 to v1\.1 you gain"))


@also_served
def test_the_markdown_copy_escapes_titles(visit, built):
    page = visit(built, FROM_THE_PATCH, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    lines = page.evaluate("navigator.clipboard.readText()").splitlines()

    assert lines[0] == "# octo/app: v1.0.1 to v1.1"
    assert "## You lose 1 pull request" in lines
    title = r"feat: show \<img src=x onerror=alert(1)\> for \*all\* \[links\](x) in `a<b>`"
    assert f"- {title} ([#4](https://github.com/octo/app/pull/4))" in lines


def test_without_a_history_it_says_how_to_add_one(visit, site):
    site.seed(pull(1, "Add a cache"))
    site.run("build")

    page = visit(site.root / "site", UPGRADE)

    expect(page.locator(".pb-outcome")).to_contain_text("under history in mkdocs.yml")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_passes_axe(visit, built, axe, scheme):
    page = visit(built, FROM_THE_PATCH, color_scheme=scheme, viewport={"width": 360, "height": 700})
    expect(page.locator(RESULT)).to_have_count(4)

    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert axe(page) == []
