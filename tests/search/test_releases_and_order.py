"""Releases as results, the order of results, dates, the user's own code, and whose name is answered."""

import re

import pytest
from playwright.sync_api import expect

from tests.repositories import GitRepository
from tests.search.support import RESULT
from tests.sites import starter_look
from tests.support import Site

SEARCH = "changelog/search.html"
PHONE = {"width": 390, "height": 844}
START, COOL, FIRE = "Start the oven", "Fix the oven's cooling", "Let the oven fire faster"
SHELF, WEAVE = "Add an oven shelf", "Weave by the oven"
OVEN = "def fire(): return 1\ndef cool(): return 1\ndef stack(): return 1\nclass Tile: ...\n"
FILLER = "Little is said in this sentence. " * 12
NOTES = {
    "v60.0": f"## 60.0\n\n- The oven runs on a spark. {FILLER}\n- It runs on DGX Spark, and <b>well</b>.\n\n",
    "v61.0": "## 61.0\n\n- Porcelain no longer cracks in the oven (#2).\n\n",
    "v62.0": "## 62.0\n\n- The oven has more room for porcelain.\n\n",
}


@pytest.fixture(scope="module")
def histories(tmp_path_factory):
    folder = tmp_path_factory.mktemp("histories")
    kiln, loom = GitRepository(folder / "kiln.git"), GitRepository(folder / "loom.git")
    oven, notes = OVEN, ""

    def change(message, month, old="", new="", tag=None, **files):
        nonlocal oven, notes
        oven, notes = oven.replace(old, new), NOTES.get(tag, "") + notes
        files |= {"kiln/oven.py": oven, "CHANGELOG.md": f"# Changelog\n\n{notes}"}
        kiln.commit(message, files=files, at=f"2026-{month}-10T10:00:00+00:00")
        if tag:
            kiln.tag(tag)

    change(f"{START} (#1)", "01", tag="v60.0", **{"kiln/__init__.py": ""})
    change(f"{COOL} (#2)", "02", "cool(): return 1", "cool(): return 2", tag="v61.0")
    change(f"{FIRE} (#3)", "03", "fire(): return 1", "fire(): return 2")
    moved = {"kiln/_parts.py": "class Tile: ...\n"}
    change(f"{SHELF} (#4)", "04", "class Tile: ...\n", "def shelf(): ...\n", tag="v62.0", **moved)
    loom.commit(f"{WEAVE} (#1)", files={"a.txt": "a"}, at="2026-03-20T10:00:00+00:00")
    loom.tag("v1.0")
    return [
        {"repo": "octo/kiln", "git": str(kiln.path), "pin": "v60.0"},
        {"repo": "octo/loom", "git": str(loom.path)},
    ]


def build(folder, histories, **stack):
    site = Site(folder)
    site.configure({"history": histories, "stack": {"code": ["app"], **stack}}, **starter_look())
    site.write("app/train.py", "import kiln.oven\n\nkiln.oven.fire()\nkiln.oven.cool()\n")
    site.run("build")
    return site.root / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory, histories):
    return build(tmp_path_factory.mktemp("published"), histories, publish_code=True)


def finds(page, typed, titles):
    page.get_by_role("searchbox").fill(typed)
    expect(page.locator(RESULT), typed).to_have_text(titles)


def test_a_release_is_found_by_its_notes_and_leads_to_its_page(visit, site, axe):
    page = visit(site, f"{SEARCH}?q=DGX+Spark")

    expect(page.locator(".pb-total")).to_have_text("1 release")
    expect(page.locator(".pb-result__excerpt")).to_contain_text("on DGX Spark, and well.")
    expect(page.locator(".pb-result__excerpt mark")).to_have_text(["DGX", "Spark"])
    assert axe(page) == []
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("h1")).to_contain_text("v60.0")


def test_an_entry_is_found_by_the_line_that_cites_it(visit, site):
    page = visit(site, f"{SEARCH}?q=porcelain")

    expect(page.locator(RESULT)).to_have_text([COOL, "kiln v62.0", "kiln v61.0"])
    expect(page.locator(".pb-total")).to_have_text("1 entry and 2 releases")
    expect(page.locator(".pb-result__excerpt").first).to_contain_text("Porcelain no longer cracks")


def test_releases_obey_the_filters_that_apply_to_them_and_no_other_lets_them_through(visit, site):
    page = visit(site, SEARCH)
    expect(page.locator(".pb-total")).to_have_text("5 entries")
    for typed, titles in {
        "porcelain repo:kiln": [COOL, "kiln v62.0", "kiln v61.0"],
        "porcelain repo:loom": [],
        "porcelain project:octo/kiln": [COOL, "kiln v62.0", "kiln v61.0"],
        "porcelain release:62": ["kiln v62.0"],
        "porcelain from:60 to:61": [COOL, "kiln v61.0"],
        "porcelain from:61.0": ["kiln v62.0"],
        "porcelain until:2026-02": [COOL, "kiln v61.0"],
        "porcelain since:2026-03": ["kiln v62.0"],
        "porcelain kind:fix": [COOL],
        "porcelain kind:docs": [],
        "porcelain path:kiln": [COOL],
        "release:60": [START],
    }.items():
        finds(page, typed, titles)


def test_the_upgrade_view_lists_no_release_among_its_entries(visit, site):
    page = visit(site, "changelog/upgrade.html?repo=octo/kiln&from=60&to=62&q=porcelain")

    # Once among the changes to the user's code, and once among the gains.
    expect(page.locator(RESULT)).to_have_text([COOL, COOL])


def test_results_are_sorted_by_a_control_a_word_or_the_address(visit, site):
    oldest = [START, "kiln v60.0", COOL, "kiln v61.0", FIRE, WEAVE, SHELF, "kiln v62.0"]
    page = visit(site, f"{SEARCH}?q=oven&sort=oldest")
    expect(page.locator(RESULT)).to_have_text(oldest)

    page.get_by_role("button", name="Oldest first").click()
    page.get_by_role("button", name="Newest first").click()
    expect(page.locator(RESULT)).to_have_text(oldest[::-1])
    expect(page).to_have_url(re.compile(r"\?q=oven&sort=newest$"))

    finds(page, "oven sort:oldest repo:kiln until:2026-02", oldest[:4])
    page.get_by_role("searchbox").fill("oven sort:stars")
    expect(page.locator(".pb-notice")).to_contain_text("cannot be sorted by “stars”")


def test_a_mistyped_date_is_explained_wherever_it_is_typed(visit, site):
    said = "“2026-3” is not a date. Dates are written 2026-03-02, 2026-03 or 2026. Did you mean 2026-03?"
    for address in (f"{SEARCH}?since=2026-3", "changelog/upgrade.html?repo=octo/kiln&q=since:2026-3"):
        expect(visit(site, address).locator(".pb-notice").first).to_have_text(said)
    page = visit(site)
    page.get_by_role("combobox").fill("until:2026-13")
    expect(page.locator(".pb-find .pb-notice")).to_contain_text("“2026-13” is not a date.")
    page.get_by_role("combobox").fill("since:2026-3")

    page.locator(".pb-find").get_by_role("link", name="2026-03").click()

    expect(page.locator(RESULT)).to_have_text([SHELF, WEAVE, FIRE])


def test_the_date_menu_shows_the_days_that_the_address_means(visit, site):
    page = visit(site, f"{SEARCH}?since=2026&until=2026-02")

    page.get_by_role("button", name="Date").click()

    expect(page.get_by_label("Since", exact=True)).to_have_value("2026-01-01")
    expect(page.get_by_label("Until", exact=True)).to_have_value("2026-02-28")


def test_a_phone_has_room_for_results_and_reaches_every_filter(visit, site, axe):
    page = visit(site, SEARCH, viewport=PHONE)
    expect(page.locator(RESULT)).to_have_count(5)
    expect(page.locator(".pb-result").nth(2)).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Date").click()

    expect(page.get_by_label("Until", exact=True)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert axe(page) == []


def test_mine_keeps_what_changes_the_users_code_with_lacking_fixes_first(visit, site):
    page = visit(site, SEARCH)

    page.get_by_role("button", name="Changes code you use").click()

    expect(page).to_have_url(re.compile(r"\?mine=1$"))
    expect(page.locator(RESULT).first).to_have_text(COOL)
    expect(page.locator(RESULT).nth(1)).to_have_text(FIRE)
    expect(page.locator(RESULT).filter(has_text=SHELF)).to_have_count(0)
    expect(page.locator(".pb-notice")).to_have_text("Your code was traced only into octo/kiln.")
    finds(page, "from:60 sort:newest", [FIRE, COOL])


def test_without_publish_code_mine_names_the_setting_and_the_index_has_nothing(visit, histories, tmp_path):
    folder = build(tmp_path, histories)
    page = visit(folder, f"{SEARCH}?q=mine:1")

    expect(page.locator(".pb-notice")).to_contain_text("That needs stack.publish_code")
    expect(page.locator(RESULT)).to_have_count(0)
    expect(page.get_by_role("group", name="Mine")).to_have_count(0)
    assert not [*folder.rglob("ranked-*"), *folder.rglob("mine-*")]


def test_a_name_is_never_answered_for_another_as_if_it_were_that(visit, site):
    page = visit(site, f"{SEARCH}?q=kiln.oven.Tile")
    box, answers, caveat = (
        page.get_by_role("searchbox"),
        page.locator(".pb-name"),
        page.locator(".pb-names__caveat"),
    )
    expect(answers).to_contain_text(["kiln.oven.Tile in octo/kiln"])
    expect(caveat).to_have_count(0)

    for typed in ("kiln._parts.Tile", "ImportError: cannot import name 'Tile' from 'kiln._old'"):
        box.fill(typed)
        expect(caveat).to_contain_text(re.compile(r"kiln\._\w+\.Tile is private.*Only pullbook find"))
        expect(answers).to_have_count(0)
    box.fill("kiln.floor.Tile")
    expect(caveat).to_contain_text("no answer for kiln.floor.Tile itself")


def test_a_names_answer_obeys_the_project_and_the_repository(visit, site):
    page = visit(site, SEARCH)
    for filters, count in {
        "repo:kiln": 1,
        "repo:loom": 0,
        "-repo:loom": 1,
        "project:octo/loom": 0,
        "project:octo/kiln": 1,
        "-project:octo/kiln": 0,
    }.items():
        page.get_by_role("searchbox").fill(f"kiln.oven.Tile {filters}")
        expect(page.locator(".pb-name"), filters).to_have_count(count)
