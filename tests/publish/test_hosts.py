"""The changelog inside other people's sites, and under other generators."""

import subprocess
import sys

import pytest

from pullbook.publish.site_files import MOST_URLS, sitemap_files
from tests import sites
from tests.sites import broken_links, dom, texts
from tests.support import pull

LOOSE_EXTENSIONS = ["attr_list", "md_in_html", "pymdownx.snippets", "pymdownx.superfences"]


def tool(site, *command, exit_code=0):
    done = subprocess.run([sys.executable, "-m", *command], cwd=site.root, capture_output=True, text=True)
    assert done.returncode == exit_code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def host(tmp_path):
    site = sites.storied(tmp_path)
    site.write("docs/index.md", "# Handbook\n\nSee [the cache](news/app/4-octo.app.md).")
    site.write("docs/guide.md", "# Guide\n\nSee [the changes](news/index.md) and [the feed](news/feed.xml).")
    site.configure(
        site_url="https://example.com/some-repo/",
        use_directory_urls=True,
        nav=["index.md", {"Upstream": "news/index.md"}, "guide.md"],
        theme={"name": "material", "font": False, "palette": {"primary": "teal"}},
        plugins=["search", {"pullbook": sites.STORIED_SETTINGS | {"output": "news"}}],
    )
    return site


def test_an_existing_site_keeps_its_home_nav_theme_and_search(host):
    tool(host, "mkdocs", "build", "--strict")
    built = host.root / "site"
    entry = built / "news/app/4-octo.app/index.html"
    assert broken_links(built) == []
    assert texts(built / "index.html", "h1") == ["Handbook"]
    top_level = ".md-nav--primary > ul > li > .md-nav__link .md-ellipsis"
    assert texts(entry, top_level) == ["Handbook", "Upstream", "Guide"]
    assert dom(entry).body.attributes["data-md-color-primary"] == "teal"
    assert dom(entry).css_first("[rel=canonical]").attributes["href"].endswith("/news/app/4-octo.app/")
    assert dom(entry).css("form[name=search]")
    assert "header-box" not in entry.read_text("utf-8")
    assert (built / "news/search.html").is_file()
    assert not [name for name, data in sites.tree(built).items() if b"pullbook-shell" in data]


def test_a_nav_laid_out_by_hand_is_left_alone(site):
    site.seed(pull(1, "Add <b>"))
    site.configure(nav=[{"Ours": "changelog/octo-app/index.md"}, "changelog/octo-app/1-octo.app.md"])
    site.run("build", "--strict")
    assert texts(site.root / "site/index.html", ".md-nav--primary .md-ellipsis") == ["Ours", "Add <b>"]


def test_the_sitemap_lists_every_page_with_its_own_date(host):
    host.run("build")
    sitemap = host.read("site/sitemap.xml")
    assert "/some-repo/news/app/4-octo.app/</loc><lastmod>2026-01-21</lastmod>" in sitemap
    assert "/some-repo/guide/</loc></url>" in sitemap
    assert sitemap.count("<url>") == len(list((host.root / "site").rglob("*.html"))) - 1  # 404.html


def test_a_sitemap_past_the_limit_is_split():
    files = dict(sitemap_files("https://example.com/", [(f"{n}.html", None) for n in range(MOST_URLS + 1)]))
    assert [files[f"sitemap-{part}.xml"].count(b"<url>") for part in (1, 2)] == [MOST_URLS, 1]
    assert b"<loc>https://example.com/sitemap-2.xml</loc>" in files["sitemap.xml"]


def test_mkdocs_reports_bad_seeds_and_settings_without_a_traceback(site):
    site.write("seeds/empty.txt", "")
    assert "seeds/empty.txt" in tool(site, "mkdocs", "build")
    tool(site, "mkdocs", "build", "--strict", exit_code=1)
    site.configure({"sedes": "x"})
    assert "Did you mean `seeds`?" in tool(site, "mkdocs", "build", exit_code=1)


def test_mkdocs_is_stopped_from_emptying_the_seeds_folder(site):
    seed = site.seed(pull(1, "One"))
    site.configure(site_dir="seeds")
    assert "overlaps the seeds folder" in tool(site, "mkdocs", "build", exit_code=1)
    site.run("build", exit_code=2)
    assert list(seed.parent.iterdir()) == [seed]


def test_a_note_links_to_the_sites_own_pages_and_invents_no_address(host):
    host.write("seeds/a.note.md", "---\npr: octo/app#1\n---\n[guide](../../guide.md#top) ![plot](plot.png)")
    host.run("build")
    links = dom(host.root / "site/news/app/1-octo.app/index.html").css(".pb-note a")
    assert [link.attributes["href"] for link in links] == ["../../../guide/#top"]


def test_pullbook_removes_stale_pages_that_mkdocs_built(site):
    site.seed(pull(1, "One"), pull(2, "Two", repo="octo/gone"))
    tool(site, "mkdocs", "build")
    site.seed(pull(1, "One"))
    site.run("build")
    assert not (site.root / "site/changelog/octo-gone").exists()


@pytest.mark.parametrize("command", [("mkdocs", "build", "--strict"), ("zensical", "build")])
def test_without_the_plugin_the_tree_is_readable_linked_and_inert(tmp_path, command):
    site = sites.storied(tmp_path)
    hostile = [pull(n, t, "octo/odd", body=sites.HOSTILE_BODY) for n, t in enumerate(sites.HOSTILE_TITLES, 1)]
    site.seed(*hostile, name="odd.json")
    site.run("generate")
    site.write("docs/index.md", "# Home")
    site.configure(plugins=[], markdown_extensions=LOOSE_EXTENSIONS, use_directory_urls=True)
    tool(site, *command)
    built = tmp_path / "site"
    assert broken_links(built) == []
    for number, title in enumerate(sites.HOSTILE_TITLES, 1):
        page = built / f"changelog/octo-odd/{number}-octo.odd/index.html"
        assert texts(page, "h1") == [title]
        assert title in texts(built / "changelog/octo-odd/index.html", "article li > a")
        assert "map<string> stay text" in texts(page, "article")[0]
        assert "site_name" not in page.read_text("utf-8")
        assert not dom(page).css("[onclick], [onerror], article script, [href^=javascript]")
        assert not any("pwned" in script.text() for script in dom(page).css("script"))
    assert "v1.1" in texts(built / "changelog/app/4-octo.app/index.html", "article li a")
