import pytest

from tests import sites
from tests.sites import broken_links, dom, texts
from tests.support import pull

ROWS = ".pb-rows li > a:first-child"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = sites.storied(tmp_path_factory.mktemp("storied"))
    site.run("build", "--strict")
    return site.root / "site/changelog"


def sections(file):
    """Each heading, with the numbers listed under it."""
    found = {}
    for node in dom(file).css(f".pb-page h2, {ROWS}"):
        if node.tag == "h2":
            current = found[node.text()] = []
        else:
            current.append(int(node.attributes["href"].rpartition("/")[2].partition("-")[0]))
    return found


def test_no_link_is_broken(built):
    assert broken_links(built.parent) == []


def test_a_project_is_grouped_by_kind_with_the_rest_apart(built):
    found = sections(built / "app/index.html")
    assert next(iter(found.items())) == ("Breaking changes", [3])
    assert found["Fixes"] == [9, 2]
    assert list(found.items())[-3:] == [
        ("Open", [10]),
        ("Landed, then reverted", [5]),
        ("Closed without merging", [11]),
    ]
    assert texts(built / "app/index.html", "details.pb-rows summary") == ["1 maintenance or bot change"]


def test_a_release_leads_with_what_breaks_and_omits_what_was_reverted(built):
    found = sections(built / "app/release-octo.app--v1.1.html")
    assert next(iter(found)) == "Breaking changes"
    assert sorted(number for numbers in found.values() for number in numbers) == [2, 3, 4, 6, 7]
    assert sections(built / "app/unreleased-octo.app.html") == {"Documentation": [8]}


def test_a_patch_release_is_compared_with_its_own_line(built):
    page = built / "app/release-octo.app--v1.0.1.html"
    assert sections(page) == {"Fixes": [9, 2]}
    assert "2 pull requests that v1.0 lacks. Breaking changes: none detected." in texts(page, ".pb-page")[0]
    assert "history as of 3 Feb 2026" in texts(page, ".pb-place")[0]


def test_releases_are_listed_by_version_though_a_patch_came_last(built):
    assert texts(built / "app/releases.html", ROWS) == ["Unreleased", "v1.1", "v1.0.1", "v1.0"]


def test_a_week_lists_what_landed_and_was_released(built):
    page = built / "weeks/2026-W04.html"
    assert sections(page)["Landed, then reverted"] == [5]
    assert "Released: app v1.1" in texts(page, ".pb-page")[0]


def test_an_entry_has_its_note_first_then_its_story_and_description(built):
    page = built / "app/4-octo.app.html"
    assert texts(page, "h1") == ["Cache reads between runs"]
    assert texts(page, ".pb-page h2") == ["Our note", "Timeline", "Description", "Details"]
    assert "v1.1" in texts(page, ".pb-timeline")[0]
    assert texts(page, ".highlight .c1") == ["# once"]
    assert dom(page).css_first(".pb-prose a").attributes["href"] == "1-octo.app.html"
    assert texts(page, ".md-nav__item--active > a")[-1] == "App"


def test_a_days_meaning_is_given_when_it_is_not_that_of_the_state(built):
    assert any(
        "Open Feature · app#10 · opened 1 Feb 2026" in row for row in texts(built / "index.html", ".pb-meta")
    )


def test_the_chart_has_a_text_alternative(built):
    chart = dom(built / "app/index.html").css_first(".pb-chart")
    assert "8 changes in the 26 weeks" in chart.css_first("svg").attributes["aria-label"]
    assert sum(int(bar.attributes["height"]) for bar in chart.css("rect")) == 8
    assert sum(int(cell.text()) for cell in chart.css("td + td")) == 8


def test_the_five_seeds_show_what_their_pages_say_and_no_more(tmp_path):
    site = sites.five_seeds(tmp_path)
    site.run("build", "--strict")
    pages = {e["number"]: tmp_path / "site" / e["path"].replace(".md", ".html") for e in site.entries()}
    said = {number: texts(page, ".pb-page")[0] for number, page in pages.items()}
    assert texts(tmp_path / "site/index.html", ".pb-page h3") == [
        "PyTorch",
        "TransformerEngine",
        "Megatron-LM",
        "RDMA tools",
    ]
    assert "Chao1Han/pytorch#6 · in a fork of pytorch/pytorch" in said[6]
    assert "merged by ksivaman" in said[2376]
    assert "Author" not in said[2376]
    assert "Landed as" not in said[2376]
    assert "29 deployments to release-base-images, 19 failed" in said[37]
    assert not dom(pages[37]).css(".pb-page [href*='github.com']")
    assert list(sections(pages[2167].with_name("index.html")).items())[-1] == (
        "Closed without merging",
        [2167],
    )
    assert not any("Copilot" in text or "Sign in" in text for text in said.values())
    assert not dom(pages[2376].with_name("index.html")).css(".pb-chart")
    assert broken_links(tmp_path / "site") == []


@pytest.mark.parametrize("title", ["Add it", "<{&" * 85])
def test_long_lists_are_paged_under_250_kb_and_lose_nothing(site, title):
    site.seed(*(pull(number, title, body="[many] {words} in <here> " * 20) for number in range(1, 231)))
    site.run("build")
    folder = site.root / "site/changelog/octo-app"
    listed = [
        n
        for page in [folder / "index.html", *folder.glob("page-*")]
        for ns in sections(page).values()
        for n in ns
    ]
    assert sorted(listed) == list(range(1, 231))
    assert max(page.stat().st_size for page in (site.root / "site").rglob("*.html")) < 250_000
    assert broken_links(site.root / "site") == []
