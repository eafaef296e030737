"""The changelog beside other people's plugins. Each test runs the real one."""

import json
import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import feedparser
import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from tests import sites
from tests.sites import dom, texts, tree

ROOT = "https://example.com/some-repo/"
PULLBOOK = {"pullbook": sites.STORIED_SETTINGS}
TOP_LEVEL = ".md-nav--primary > ul > li > .md-nav__link .md-ellipsis"
ENTRY = "changelog/app/4-octo.app/index.html"


@pytest.fixture
def host(tmp_path, monkeypatch):
    site = sites.storied(tmp_path)
    site.write("docs/index.md", "# Handbook\n\nSee [the cache](changelog/app/4-octo.app.md).")
    site.write("docs/guide.md", "# Guide\n\nHow to start.")
    monkeypatch.chdir(tmp_path)  # plugins keep their caches in the current folder
    return site


@pytest.fixture(params=["pullbook", "mkdocs"])
def publish(request, host):
    """Builds strictly and in this process, where any look-up of another host fails the test."""

    def run(*plugins, **settings):
        host.configure(site_url=ROOT, use_directory_urls=True, plugins=list(plugins), **settings)
        if request.param == "pullbook":
            host.run("build", "--strict")
        else:
            config = load_config(str(host.root / "mkdocs.yml"), strict=True)
            config.plugins.on_startup(command="build", dirty=False)
            build(config)
            config.plugins.on_shutdown()
        assert_whole(host.root / "site")
        return host.root / "site"

    return run


def assert_whole(built, root=ROOT):
    """No placeholder shows, each link and each line of the sitemap leads to a file, and entries are whole."""
    files = tree(built)
    assert [name for name, data in files.items() if b"pullbook-shell" in data] == []
    addresses = {
        urljoin(root + name, node.attributes.get("href") or node.attributes.get("src"))
        for name in files
        if name.endswith(".html") and not name.startswith("SUMMARY/")  # its links are literate-nav's syntax
        for node in dom(built / name).css("[href], [src]")
    }
    listed = set(texts(built / "sitemap.xml", "loc"))
    pages = {name for name in files if name.endswith(".html") and name != "404.html"}
    assert listed == {root + name.removesuffix("index.html") for name in pages}
    for address in addresses:
        if urlsplit(address).hostname == "example.com" and "timings" not in address:
            path = urlsplit(address).path.removeprefix(urlsplit(root).path.rstrip("/")).lstrip("/")
            assert path in files or f"{path}index.html" in files, address
    assert dom(built / ENTRY).css("[href='https://github.com/octo/app/pull/4']")
    assert len(dom(built / ENTRY).css("[href$='pullbook.css']")) == 1
    assert feedparser.parse(files["changelog/feed.xml"]).entries[0].link == f"{root}changelog/app/8-octo.app/"


@pytest.mark.parametrize("order", [1, -1])
def test_the_rss_plugin_lists_the_sites_own_pages(publish, order):
    built = publish(*[PULLBOOK, {"rss": {"use_git": False}}][::order])
    feed = feedparser.parse((built / "feed_rss_created.xml").read_bytes())
    assert {item.title: item.link for item in feed.entries} == {"Handbook": ROOT, "Guide": f"{ROOT}guide/"}


def i18n(**options):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    return {"i18n": {"languages": languages, **options}}


@pytest.mark.parametrize("order", [1, -1])
def test_each_language_leads_to_the_one_changelog(host, publish, order):
    host.write("docs/index.fr.md", "# Manuel\n\nVoir [le cache](changelog/app/4-octo.app.md).")
    built = publish("search", *[PULLBOOK, i18n()][::order])
    assert texts(built / "fr/index.html", TOP_LEVEL) == ["Manuel", "Guide", "Changelog"]
    assert texts(built / ENTRY, TOP_LEVEL) == ["Handbook", "Guide", "Changelog"]
    link = dom(built / "fr/index.html").css_first("article p a")
    assert link.attributes["href"] == "../changelog/app/4-octo.app/"
    assert not (built / "fr/changelog").exists()
    switcher = [a.attributes["href"] for a in dom(built / ENTRY).css(".md-select__link")]
    assert switcher == ["/some-repo/", "/some-repo/fr/"]
    found = {
        page["location"] for page in json.loads((built / "search/search_index.json").read_bytes())["docs"]
    }
    assert {"", "fr/", "changelog/app/"} <= found


def test_languages_may_have_a_folder_each(host, publish):
    for name in ("index.md", "guide.md"):
        (host.root / "docs" / name).unlink()
    host.write("docs/en/index.md", "# Handbook")
    host.write("docs/fr/index.md", "# Manuel")
    built = publish(PULLBOOK, i18n(docs_structure="folder"))
    assert texts(built / "index.html", TOP_LEVEL) == ["Handbook", "Changelog"]
    assert texts(built / "fr/index.html", TOP_LEVEL) == ["Manuel", "Changelog"]


def test_without_a_home_page_each_language_gets_the_front_page(host, publish):
    (host.root / "docs/index.md").unlink()
    built = publish(PULLBOOK, i18n())
    assert texts(built / "index.html", "h1") == texts(built / "fr/index.html", "h1") == ["Changelog"]


def test_a_translated_nav_names_the_changelog_in_its_language(publish):
    plugin = i18n()
    plugin["i18n"]["languages"][1]["nav_translations"] = {"Upstream": "Amont"}
    built = publish(PULLBOOK, plugin, nav=["index.md", {"Upstream": "changelog/index.md"}, "guide.md"])
    assert texts(built / "fr/guide/index.html", TOP_LEVEL) == ["Handbook", "Amont", "Guide"]


@pytest.mark.parametrize(
    "lines",
    [
        None,
        "* [Upstream](changelog/index.md)",
        "* [Upstream](changelog/)",
        "* */",
        "* changelog/app/*.md\n* changelog/weeks/*.md",
        "",
    ],
)
def test_a_literate_nav_lists_real_pages(host, publish, lines):
    if lines is not None:
        host.write("docs/SUMMARY.md", f"* [Start](index.md)\n* [Guide](guide.md)\n{lines}\n")
    built = publish("literate-nav", PULLBOOK)
    assert {"App", "Weekly digest"} <= set(texts(built / "index.html", ".md-nav--primary a .md-ellipsis"))


def group(*plugins, enabled=True):
    return {"group": {"enabled": enabled, "plugins": list(plugins)}}


def test_settings_are_found_inside_a_group(host, publish):
    built = publish(group({"pullbook": {"output": "unused"}}, enabled=False), group(PULLBOOK, "search"))
    assert dom(built / ENTRY).css("form[name=search]")
    assert "header-box" not in (built / ENTRY).read_text("utf-8")
    assert {entry["project"] for entry in host.entries()} == {"App"}


def test_a_group_that_is_off_is_named_as_the_cause(host):
    host.configure(plugins=[group(PULLBOOK, enabled=False)])
    assert "in a group that is not enabled" in host.run("build", exit_code=2).stderr
    assert not (host.root / "site").exists()


def test_mike_publishes_a_version_whose_addresses_hold_that_version(host, tmp_path):
    host.configure(site_url=ROOT, use_directory_urls=True, plugins=[PULLBOOK])
    scripts = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        done = subprocess.run(command, cwd=host.root, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    run("git", "init")  # with no remote, so mike has nowhere to fetch from or push to
    run("git", "config", "user.name", "Test")
    run("git", "config", "user.email", "test@example.com")
    run("git", "commit", "--allow-empty", "-m", "Start")
    run(scripts / "mike", "deploy", "1.0")
    with tarfile.open(fileobj=BytesIO(run("git", "archive", "gh-pages"))) as archive:
        archive.extractall(tmp_path / "deployed", filter="data")
    assert_whole(tmp_path / "deployed/1.0", f"{ROOT}1.0/")
