"""The pages that are written for their reader: the maintainers' notes, and what changes do to their code."""

import shutil

import feedparser
import pytest
from playwright.sync_api import expect

from tests.repositories import GitRepository
from tests.sites import broken_links, starter_look, texts, tree
from tests.support import Site

CODE = "import octo\n\nocto.run(hidden_one)\nocto.walk(speed=hidden_two)\nocto.rest()\n"
MODULE = "octo/__init__.py"
NOTES = {
    "1.1": "- A steadier pace (#2), as\n  [the guide](docs/guide.md) tells.\n",
    "2.0": "### Removed\n\n- `run` is gone (#3), as #99 asked. <img src=x onerror='window.pwned=1'>\n",
    "3.0": "".join(f"- Polish number {n} of the many that this release has.\n" for n in range(1, 81)),
}
PHONE = {"width": 390, "height": 800}


def release_page(tag):
    return f"changelog/app/release-octo.app--{tag}.html"


def entry_page(site, number):
    return next((site.root / "site/changelog/app").glob(f"{number}-*.html"))


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """v1.1 is safe, v2.0 breaks one line of `CODE`, and v3.0 another. v3.1 has no notes."""
    repo = GitRepository(tmp_path_factory.mktemp("app") / "app.git")
    functions = {
        "run": "def run(far): ...",
        "crawl": "def crawl(): ...",
        "fly": "def fly(): ...",
        "walk": "def walk(speed=1): ...",
        "rest": "def rest():\n    return _breathe()",
        "_breathe": "def _breathe():\n    return 1",
    }
    written, times = [], (f"2026-01-05T{hour:02}:00:00+00:00" for hour in range(24))

    def change(message, **edits):
        functions.update(edits)
        public = [name for name, text in functions.items() if text and name[0] != "_"]
        source = "\n\n".join([f"__all__ = {public}", *filter(None, functions.values())])
        files = {MODULE: f"{source}\n", "pyproject.toml": '[project]\nname = "octo"\n'}
        repo.commit(message, at=next(times), files=files)

    def release(version):
        written.insert(0, f"## {version}\n\n{NOTES[version]}\n")
        repo.commit(
            f"Release {version}", at=next(times), files={"CHANGELOG.md": "# Changelog\n\n" + "".join(written)}
        )
        repo.tag(f"v{version}")

    change("Start (#1)")
    repo.tag("v1.0")
    change("Fix the pace of `rest` (#2)", _breathe="def _breathe():\n    return 2")
    release("1.1")
    change("Drop run (#3)", run="")
    change("Tidy up (#4)", crawl="")
    change("Add a deeper rest (#5)", rest="def rest():\n    return _breathe() * 2")
    release("2.0")
    change("Keep one speed (#6)", walk="def walk(): ...")
    release("3.0")
    change("Stay on the ground (#7)", fly="")
    repo.tag("v3.1")
    return repo


def make(root, app, **stack):
    site = Site(root)
    settings = {
        "history": [{"repo": "octo/app", "git": str(app.path)}],
        "projects": [{"name": "app", "repos": ["octo/app"]}],
        "stack": {"pins": ["hidden_pins/requirements.txt"], "code": ["mine"], **stack},
    }
    site.configure(settings, use_directory_urls=False, **starter_look())
    site.write("hidden_pins/requirements.txt", "octo==1.0\n")
    site.write("mine/hidden_model.py", CODE)
    site.run("build")
    return site


@pytest.fixture(scope="module")
def published(app, tmp_path_factory):
    return make(tmp_path_factory.mktemp("published"), app, publish_code=True)


@pytest.fixture(scope="module")
def default(app, tmp_path_factory):
    return make(tmp_path_factory.mktemp("default"), app)


def test_a_card_leads_to_the_safe_and_the_latest_upgrade(visit, axe, published):
    page = visit(published.root / "site", "changelog/index.html")
    own, safe, latest = page.locator(".pb-pin-broken li").all()
    expect(own).to_contain_text("Your version v1.0 The latest is ahead by 4 releases")
    expect(safe).to_contain_text("Newest safe v1.1 No line of your code was found to break.")
    expect(safe).to_contain_text("1 change touches code that you use.")
    expect(latest).to_contain_text("Latest v3.1 2 lines of your code will break.")
    assert axe(page) == []
    for tag in ("v1.1", "v3.1"):
        page.locator(".pb-pin-broken").get_by_role("link", name=tag).click()
        expect(page.locator(".pb-outcome")).to_contain_text(f"From v1.0 to {tag}")
        page.go_back()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_release_opens_with_its_notes_and_then_says_what_it_costs(visit, axe, published, scheme):
    page = visit(published.root / "site", release_page("v2.0"), color_scheme=scheme, viewport=PHONE)
    assert page.locator(".pb-page h2").all_inner_texts()[:3] == [
        "The maintainers' notes",
        "Your upgrade from v1.0",
        "What changed",
    ]
    notes = page.locator(".pb-quoted")
    links = {link.inner_text(): link.get_attribute("href") for link in notes.locator("a").all()}
    assert links["CHANGELOG.md"].startswith("https://github.com/octo/app/blob/")
    assert links["#99"] == "https://github.com/octo/app/issues/99"
    assert page.evaluate("[window.pwned, document.documentElement.scrollWidth]") == [None, PHONE["width"]]
    assert axe(page) == []
    notes.get_by_role("link", name="#3").click()
    expect(page.locator(".pb-quoted")).to_contain_text("run is gone (#3)")
    expect(page.locator(".pb-quoted .pb-meta")).to_have_text("v2.0 · under “Removed” · in CHANGELOG.md")
    expect(page.locator(".pb-cost-broken")).to_have_text("In your code, 1 line breaks.")
    expect(page.locator(".pb-line")).to_have_text(["octo.run(hidden_one)"])
    assert axe(page) == []


def test_long_notes_and_earlier_breaks_are_folded(visit, published):
    page = visit(published.root / "site", release_page("v3.0"))
    expect(page.get_by_text("Polish number 1 of")).to_be_visible()
    expect(last := page.get_by_text("Polish number 80 of")).to_be_hidden()
    page.get_by_text("The rest of the notes").click()
    expect(last).to_be_visible()
    expect(page.locator(".pb-quoted li")).to_have_count(80)
    expect(page.locator(".pb-cost-broken")).to_contain_text("New in this release: 1 line breaks.")
    expect(page.locator(".pb-line:visible")).to_have_text(["octo.walk(speed=hidden_two)"])
    page.get_by_text("The findings that start in earlier releases").click()
    expect(page.get_by_text("octo.run(hidden_one)")).to_be_visible()


def test_a_file_s_notes_are_unwrapped_and_link_into_the_repository(published):
    page = published.read(f"site/{release_page('v1.1')}")
    assert 'as <a href="https://github.com/octo/app/blob/main/docs/guide.md">the guide</a>' in page


def test_only_a_release_with_notes_has_unmentioned_breaks(published):
    page = published.read("docs/changelog/app/release-octo.app--v2.0.md").partition("## What breaks")[2]
    unmentioned, mentioned = page.split("\n## ")[0].split("\n### ")[1:]
    assert unmentioned.startswith("Not mentioned in this release's notes")
    assert ["octo.crawl" in unmentioned, "octo.run" in unmentioned] == [True, False]
    assert ["octo.crawl" in mentioned, "octo.run" in mentioned] == [False, True]
    without = published.read("docs/changelog/app/release-octo.app--v3.1.md")
    assert "octo.fly" in without
    assert "notes" not in without


def test_an_entry_names_the_definitions_in_use_that_it_changes(published):
    assert texts(entry_page(published, 2), ".pb-interface li") == ["octo._breathe, which octo.rest calls"]
    assert texts(entry_page(published, 5), ".pb-interface li") == ["octo.rest"]
    assert "Your code" not in texts(entry_page(published, 4), "h2")


def test_changes_to_used_code_lead_the_digest_and_have_a_feed(visit, published):
    page = visit(published.root / "site", "changelog/index.html")
    feed = page.get_by_role("link", name="Feed of code that you use").get_attribute("href")
    items = feedparser.parse(published.read(f"site/changelog/{feed}")).entries
    titles = {item.title: item.summary for item in items}
    assert titles["Fix the pace of rest"].endswith("Changes octo._breathe (through octo.rest).")
    assert "Tidy up" not in titles
    page.get_by_role("link", name="Latest week").click()
    expect(page.locator(".pb-page h2").first).to_have_text("Changes to the code that you use")
    rows = page.locator(".pb-rows").first.locator("li > a:first-child").all_inner_texts()
    assert (rows[0], sorted(rows)) == ("Fix the pace of rest", sorted(titles))
    assert broken_links(published.root / "site") == []


def test_a_default_site_has_counts_and_names_the_setting(default):
    for path in ("changelog/index.html", release_page("v3.0")):
        [said] = texts(default.root / "site" / path, ".pb-page")
        assert "2 lines of your code will break." in said
        assert "Set stack.publish_code to show your lines." in said


def test_no_byte_of_a_default_site_names_the_code(default, published):
    def naming(site):
        files = tree(site.root / "site") | tree(site.root / "docs/changelog")
        return [path for path, data in files.items() if b"hidden_" in path.encode() + data]

    assert naming(published)
    assert naming(default) == []
    assert not (default.root / "site/changelog/mine.xml").exists()


def test_by_default_only_the_pages_of_counts_depend_on_the_code(app, default, tmp_path):
    site = make(tmp_path, app)
    site.write("mine/hidden_model.py", "import octo\n\nocto.crawl()\n")
    site.run("generate")
    before, after = (tree(each.root / "docs/changelog") for each in (default, site))
    changed = {path for path in before | after if before.get(path) != after.get(path)}
    assert {path.partition("--")[0] for path in changed} == {"index.md", "app/release-octo.app"}


@pytest.mark.parametrize("publish_code", [True, False])
def test_a_rebuild_after_the_code_changes_equals_a_cold_build(app, tmp_path, publish_code):
    site = make(tmp_path, app, publish_code=True)
    site.write("mine/hidden_model.py", "import octo\n\nocto.crawl()\n")
    site.write("mkdocs.yml", site.read("mkdocs.yml").replace("code: true", f"code: {publish_code}"))
    site.run("build")
    warm = tree(site.root / "site")
    assert not [path for path, data in warm.items() if b"hidden_one" in data]
    assert texts(entry_page(site, 4), ".pb-line") == (["octo.crawl()"] if publish_code else [])
    for folder in ("site", ".cache", "docs/changelog"):
        shutil.rmtree(site.root / folder)
    site.run("build")
    assert tree(site.root / "site") == warm


def test_code_that_was_not_read_gives_no_all_clear(app, tmp_path):
    site = make(tmp_path, app, publish_code=True)
    site.write("mine/unparsed.py", "import octo\ndef (")
    site.run("generate")
    card, release = (
        site.read(f"docs/changelog/{name}.md") for name in ("index", "app/release-octo.app--v1.1")
    )
    assert "Not known" in card
    assert "Not every change to code that you use could be traced." in card
    assert "The check is incomplete" in release
    assert "No line" not in card + release
