"""Pins, watched paths and the user's code, on the built site."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.repositories import GitRepository
from tests.search.support import RESULT, choose
from tests.sites import broken_links, starter_look, texts, tree
from tests.support import Site, pull

PINS = "docs/hidden-requirements.txt"
FRONT = "site/changelog/index.html"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """#2 adds `walk` after v1.0, #3 removes it and `run` before v2.0, and #4 is unreleased."""
    repo = GitRepository(tmp_path_factory.mktemp("app") / "app.git")
    run = '__all__ = ["run"]\ndef run(): ...\n'
    repo.commit("Start (#1)", files={"pyproject.toml": '[project]\nname = "octo"\n', "octo/__init__.py": run})
    repo.tag("v1.0")
    both = '__all__ = ["run", "walk"]\ndef run(): ...\ndef walk(): ...\n'
    repo.between = repo.commit("Add walk (#2)", files={"octo/__init__.py": both, "io/disk.txt": "disk"})
    repo.commit("Drop both (#3)", files={"octo/__init__.py": "__all__ = []\n"})
    repo.tag("v2.0")
    repo.tip = repo.commit("Add a timer (#4)", files={"timer.txt": "timer"})
    return repo


def make(root, app, pin, code="docs/mine", **stack):
    site = Site(root)
    history = [{"repo": "octo/app", "git": str(app.path), "watch": ["io/"]}]
    site.configure({"history": history, "stack": {"pins": [PINS], "code": [code], **stack}}, **starter_look())
    site.write(PINS, "-r hidden-base.txt\n")
    site.write("docs/hidden-base.txt", f"{pin}\n")
    site.write("docs/mine/hidden_model.py", "import octo\n\nocto.run()\n")
    site.seed(pull(9, "Add plugins", state="OPEN", createdAt="2026-02-01T09:00:00Z"))
    site.run("build")
    return site


def at(commit):
    return f"octo @ git+https://github.com/octo/app@{commit}"


def leaks(site):
    files = tree(site.root / "site") | tree(site.root / "docs/changelog")
    marks = (b"hidden_model", b"hidden-base", b"hidden-requirements", b"hidden-fork")
    return [path for path, data in files.items() if any(mark in path.encode() + data for mark in marks)]


@pytest.fixture(scope="module")
def built(app, tmp_path_factory):
    return make(tmp_path_factory.mktemp("pinned"), app, at(app.between))


def test_by_default_only_counts_are_published(built):
    [said] = texts(built.root / FRONT, ".pb-pin-broken")
    assert "The latest is ahead by 1 release, 1 change." in said
    assert "Latest v2.0 1 line of your code will break" in said
    assert leaks(built) == []
    assert broken_links(built.root / "site") == []


def test_publish_code_names_the_line_and_the_pull_request(app, tmp_path):
    site = make(tmp_path, app, "octo==1.0", publish_code=True)
    [release] = site.root.glob("site/changelog/*/release-*v2.0*")
    [said] = texts(release / "index.html" if release.is_dir() else release, ".pb-page")
    assert "octo.run is removed. First in v2.0. #3 Drop both hidden_model.py:3" in said
    [said] = texts(site.root / FRONT, ".pb-pin-broken")
    assert "Pinned in docs/hidden-base.txt:1" in said


@pytest.mark.parametrize(
    ("pin", "cause"), [("octo>=1", "a range"), ("octo @ git+https://github.com/hidden-fork/app@x", "a fork")]
)
def test_an_obstacle_quotes_nothing_and_code_around_the_site_is_kept_back(app, tmp_path, pin, cause):
    site = make(tmp_path, app, pin, code=".")
    assert cause in texts(site.root / FRONT, ".pb-pin")[0]
    assert leaks(site) == []
    assert "in your version" not in (site.root / FRONT).read_text("utf-8")


def test_what_was_not_checked_is_counted_in_place_of_an_all_clear(app, tmp_path):
    site = make(tmp_path, app, "octo==1.0")

    def said():
        site.run("generate")
        return site.read("docs/changelog/index.md")

    site.write("docs/mine/hidden_model.py", "import octo\n")
    assert "No line of your code was found to break. 1 use was checked." in said()
    broken = site.write("docs/mine/hidden_model_2.py", "import octo\ndef (")
    assert "1 file or folder of your code could not be checked." in (page := said())
    assert "No line" not in page
    assert leaks(site) == []
    broken.unlink()
    site.write("uv.lock", "<<<<<<< HEAD\n")
    stack = {"pins": [PINS, "uv.lock"], "code": ["docs/mine"]}
    site.configure({"history": [{"repo": "octo/app", "git": str(app.path)}], "stack": stack})
    assert "1 file of pins could not be checked." in (page := said())
    assert "No line" not in page


def test_an_entry_says_whether_the_pin_has_it_only_where_that_is_known(built):
    pages = {
        n: next((built.root / "docs/changelog").glob(f"*/{n}-*.md")).read_text("utf-8") for n in (2, 3, 9)
    }
    assert "[In your version]" in pages[2]
    assert "[Not in your version]" in pages[3]
    assert "your version" not in pages[9]


def test_watched_paths_have_a_feed_and_lead_the_digest(built):
    feed = (built.root / "site/changelog/watched.xml").read_text("utf-8")
    assert (feed.count("<entry>"), "Add walk" in feed) == (1, True)
    weeks = [week.read_text("utf-8") for week in (built.root / "docs/changelog/weeks").glob("2*.md")]
    [section] = [week.split("\n## ")[1] for week in weeks if "Add walk" in week]
    assert "Your watched paths in" in section.splitlines()[0]
    assert "Add walk" in section
    assert "Drop both" not in section


def test_a_rebuild_after_a_pin_changes_equals_a_cold_build(app, tmp_path):
    site = make(tmp_path, app, at(app.between))
    site.write("docs/hidden-base.txt", "octo==2.0\n")
    site.run("build")
    warm = tree(site.root / "site")
    for folder in ("site", ".cache", "docs/changelog"):
        shutil.rmtree(site.root / folder)
    site.run("build")
    assert tree(site.root / "site") == warm
    assert "No later release waits" in texts(site.root / FRONT, ".pb-pin")[0]


def test_the_front_page_leads_to_the_upgrade_from_a_commit(visit, axe, built, app):
    page = visit(built.root / "site", "changelog/index.html")
    assert axe(page) == []
    page.locator(".pb-pin-broken").get_by_role("link", name="v2.0").click()
    expect(page.locator(".pb-outcome")).to_have_text(
        f"From {app.between[:12]} to v2.0 you gain 1 pull request, and lose nothing."
    )
    expect(page.locator("#pb-breaks li")).to_have_text(["octo.run is removed.", "octo.walk is removed."])
    assert axe(page) == []
    choose(page, "You want", "v1.0")
    expect(page.locator(f"#pb-loss {RESULT}")).to_have_text(["Add walk"])
    expect(page.locator("#pb-breaks li")).to_have_text(["octo.walk is removed."])


def test_a_pin_past_the_latest_release_loses_what_is_unreleased(visit, app, tmp_path):
    page = visit(make(tmp_path, app, at(app.tip)).root / "site", "changelog/upgrade.html")
    expect(page.locator(f"#pb-loss {RESULT}")).to_have_text(["Add a timer"])


def test_search_filters_by_the_pin(visit, axe, built):
    page = visit(built.root / "site", "changelog/search.html")
    page.get_by_role("button", name="Not in your version").click()
    expect(page.locator(RESULT)).to_have_text(["Add a timer", "Drop both"])
    assert axe(page) == []
