"""Every link of a built site leads where its words say, by the facts in entries.json."""

import json
import re
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from tests import sites
from tests.sites import dom
from tests.support import pull

ROOT = "https://example.com/some-repo/"
APP = "https://github.com/octo/app"
NOTE = f"""\
---
pr: octo/lib#1
---
Read [the review]({APP}/pull/4), [#3]({APP}/pull/3) and {APP}/pull/2, then octo/app#7.
Ask [the team](mailto:team@example.com?subject=Cache).
"""
BODY = "This is #1. It needs octo/app#4 and #99. Write to [me](mailto:me@example.com)."


class Built:
    """A built site, read by its addresses."""

    def __init__(self, folder):
        self.folder = folder
        self.entries = {
            self.file_at(ROOT + entry["path"].removesuffix(".md")): entry
            for file in folder.glob("changelog/*/entries.json")
            for entry in json.loads(file.read_text("utf-8"))
        }

    def file_at(self, url):
        path = self.folder / urlsplit(url).path.removeprefix(urlsplit(ROOT).path)
        found = [
            file for file in (path, path / "index.html", path.parent / f"{path.name}.html") if file.is_file()
        ]
        assert found, url
        return found[0]

    def page_of(self, repo, number):
        return next(file for file, e in self.entries.items() if (e["repo"], e["number"]) == (repo, number))

    def links(self, page, selector):
        """The words and the whole address of each link."""
        here = ROOT + page.relative_to(self.folder).as_posix()
        return [(a.text().strip(), urljoin(here, a.attributes["href"])) for a in dom(page).css(selector)]

    def pages(self):
        return sorted(self.folder.rglob("*.html"))


@pytest.fixture(scope="module", params=[False, True], ids=["files", "directories"])
def built(request, tmp_path_factory):
    site = sites.storied(tmp_path_factory.mktemp("links"))
    site.configure(sites.STORIED_SETTINGS, site_url=ROOT, use_directory_urls=request.param)
    site.seed(pull(1, "Use the new cache", "octo/lib", body=BODY), name="lib.json")
    site.write("seeds/lib.note.md", NOTE)
    site.run("build", "--strict")
    built = Built(site.root / "site")
    assert len(built.entries) == 12
    return built


def test_every_link_inside_the_site_leads_to_a_file_and_its_anchor(built):
    inside = {url for page in built.pages() for _, url in built.links(page, "[href]") if url.startswith(ROOT)}
    reached = {built.file_at(url) for url in inside}
    assert reached >= set(built.entries)
    for url in inside:
        if anchor := urldefrag(url).fragment:
            assert dom(built.file_at(url)).css(f'[id="{anchor}"]'), url


def test_every_entry_links_to_its_pull_request_and_never_to_itself(built):
    for page, entry in built.entries.items():
        assert (f"{entry['repo']}#{entry['number']}", entry["url"]) in built.links(page, ".pb-place a")
        inside = [url for _, url in built.links(page, ".pb-page a[href]") if url.startswith(ROOT)]
        assert page not in map(built.file_at, inside)


def test_a_link_to_an_entry_names_that_entry(built):
    named = set()
    for page in built.pages():
        for words, url in built.links(page, ".pb-page a[href]"):
            if url.startswith(ROOT) and (entry := built.entries.get(built.file_at(url))):
                number = f"#{entry['number']}"
                assert words in (entry["title"], number, entry["repo"] + number), (page, url)
                named.add(entry["url"])
    assert named == {entry["url"] for entry in built.entries.values()}


def test_an_entrys_commits_filters_and_release_are_its_own(built):
    for page, entry in built.entries.items():
        if entry["releases"] is not None:
            commit = f"https://github.com/{entry['repo']}/commit/{entry['commit']}"
            assert (entry["commit"][:7], commit) in built.links(page, ".pb-facts a")
        facts = {
            "kind": entry["kind"],
            "state": entry["state"],
            "author": entry["author"] or entry["author_name"],
        }
        facts |= {"state": "reverted"} if entry["reverted"] else {}
        filters = [parse_qs(urlsplit(url).query) for _, url in built.links(page, ".pb-page a[href*='?']")]
        asked = {(key, value) for query in filters for key, [value] in query.items() if key in facts}
        assert asked == {(key, value) for key, value in facts.items() if value}
        if tag := entry["first_release"]:
            words, url = built.links(page, ".pb-chip--release")[0]
            assert words == tag
            assert re.search(rf"{re.escape(tag)}$", sites.texts(built.file_at(url), "h1")[0])


def test_a_notes_addresses_stay_as_written_and_its_shorthand_leads_to_our_entry(built):
    links = dict(built.links(built.page_of("octo/lib", 1), ".pb-note a"))
    assert built.file_at(links.pop("octo/app#7")) == built.page_of("octo/app", 7)
    assert links == {
        "the review": f"{APP}/pull/4",
        "#3": f"{APP}/pull/3",
        "octo/app#2": f"{APP}/pull/2",
        "the team": "mailto:team@example.com?subject=Cache",
    }


def test_a_description_leads_to_our_other_entries_and_else_to_github(built):
    links = dict(built.links(built.page_of("octo/lib", 1), ".pb-page > .pb-prose a[href]"))
    assert built.file_at(links.pop("octo/app#4")) == built.page_of("octo/app", 4)
    assert links == {f"#{n}": f"https://github.com/octo/lib/issues/{n}" for n in (1, 99)}


def test_a_click_leads_from_an_entry_to_its_pull_request(visit, built):
    page = visit(built.folder, built.page_of("octo/app", 4).relative_to(built.folder).as_posix())
    # The browser is answered here, so the request never leaves it.
    page.route(f"{APP}/**", lambda route: route.fulfill(content_type="text/html", body="<h1>GitHub</h1>"))
    page.get_by_role("link", name="octo/app#4").click()
    expect(page.locator("h1")).to_have_text("GitHub")
    assert page.url == f"{APP}/pull/4"


def test_a_projects_pages_advertise_its_feed_and_other_pages_the_sites(built):
    for page in built.pages():
        folder = page.relative_to(built.folder).parts[1:2]
        own = f"{folder[0]}/" if folder in (("app",), ("octo-lib",)) else ""
        assert built.links(page, "link[type='application/atom+xml']") == [
            ("", f"{ROOT}changelog/{own}feed.xml")
        ]


@pytest.mark.parametrize("home", [None, "index.md", "README.md", "index.html"])
@pytest.mark.parametrize("nav", [None, ["changelog/octo-app/index.md"]])
def test_the_logo_leads_to_a_file_since_a_folder_is_listed_from_disk(site, home, nav):
    site.seed(pull(1, "One"))
    site.configure(nav=nav)
    if home:
        site.write(f"docs/{home}", "Home")
    site.run("build")
    for name in ("index.html", "octo-app/1-octo.app.html"):
        page = site.root / "site/changelog" / name
        targets = {(page.parent / logo.attributes["href"]).resolve() for logo in dom(page).css("a.md-logo")}
        assert targets == {site.root / "site/index.html"}
