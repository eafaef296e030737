import json

import feedparser
import jsonschema
import pytest

from tests import sites
from tests.support import pull


@pytest.fixture(scope="module")
def storied(tmp_path_factory):
    site = sites.storied(tmp_path_factory.mktemp("storied"))
    site.run("generate")
    return site


def items(site, path="feed.xml"):
    feed = feedparser.parse(site.read(f"docs/changelog/{path}"))
    assert (feed.bozo, feed.version) == (False, "atom10")
    return feed.entries


@pytest.mark.parametrize("path", ["feed.xml", "app/feed.xml"])
def test_a_feed_announces_only_what_landed_and_stayed(storied, path):
    assert [item.id.rpartition(":")[2] for item in items(storied, path)] == [
        "8",
        "9",
        "7",
        "6",
        "4",
        "3",
        "2",
        "1",
    ]


def test_the_followed_feed_tells_of_landing_release_and_revert(storied):
    assert [item.title for item in items(storied, "followed.xml")] == [
        "Released in v1.1: Cache reads between runs",
        "Reverted in main: Add streaming of partial results",
        "Landed: Add streaming of partial results",
        "Landed: Cache reads between runs",
    ]


def test_ids_survive_a_new_title_project_and_address(site):
    site.seed(pull(1, "Old"))
    site.run("generate")
    [before] = items(site)
    site.seed(pull(1, "New"))
    site.configure({"projects": [{"name": "Moved", "repos": ["*/*"]}]}, site_url="https://example.com/x/")
    site.run("generate")
    [after] = items(site)
    assert after.id == before.id
    assert after.link == "https://example.com/x/changelog/moved/1-octo.app.html"


def test_titles_read_as_typed(tmp_path):
    site = sites.hostile(tmp_path)
    site.run("generate")
    assert [item.title for item in reversed(items(site))] == sites.HOSTILE_TITLES


def test_the_json_matches_its_published_schema_key_for_key(storied, tmp_path):
    five = sites.five_seeds(tmp_path)
    schema = json.loads(storied.read("docs/changelog/entries.schema.json"))
    published = json.loads(storied.read("docs/changelog/app/entries.json"))
    assert published == storied.entries()
    jsonschema.validate([*published, *five.entries()], schema)
    assert set(published[0]) == set(schema["items"]["required"]) == set(schema["items"]["properties"])


def head(site, path="feed.xml", **mkdocs):
    site.configure(**mkdocs)
    site.run("generate")
    return feedparser.parse(site.read(f"docs/changelog/{path}")).feed


def test_a_feeds_id_follows_its_address_and_not_the_sites_name(site):
    site.seed(pull(1, "One"))
    first = head(site, site_url="https://example.com/a/").id
    assert head(site, site_url="https://example.com/a", site_name="Renamed").id == first
    assert head(site, site_url="https://example.com/b/").id != first
    assert head(site, "octo-app/feed.xml", site_url="https://example.com/a/").id != first
    assert head(site).id == head(site, site_name="Renamed").id
    assert [item.id for item in items(site)] == ["urn:pullbook:github.com/octo/app:1"]


def test_an_empty_feed_has_the_sites_latest_date_or_none(site):
    assert "updated" not in head(site)
    site.seed(pull(1, "One", state="OPEN", createdAt="2026-02-01T09:00:00Z"))
    assert head(site).updated == "2026-02-01T09:00:00Z"
    assert items(site) == []


@pytest.mark.parametrize(("known", "label"), [("createdAt", "opened"), ("updatedAt", "updated")])
def test_no_other_time_stands_in_for_a_landings(site, known, label):
    undated = pull(2, "Mend a leak", mergedAt=None, **{known: "2026-04-01T09:00:00Z"})
    site.seed(pull(1, "Add a cache", createdAt="2026-01-05T09:00:00Z"), undated)
    site.run("build")
    for path, event in (("feed.xml", ""), ("octo-app/feed.xml", ""), ("followed.xml", ":landed")):
        feed = feedparser.parse(site.read(f"site/changelog/{path}"))
        assert [(item.id, item.updated) for item in feed.entries] == [
            (f"urn:pullbook:github.com/octo/app:1{event}", "2026-03-02T10:00:00Z")
        ]
    days = [line.partition("merged")[0].strip() for line in site.run("log").stdout.splitlines()]
    assert days == [f"{label} 2026-04-01", "2026-03-02"]
    assert [page.name for page in site.root.glob("site/changelog/weeks/2*")] == ["2026-W10.html"]


def test_a_revert_is_not_dated_by_the_day_that_it_was_opened(site):
    revert = pull(2, 'Revert "Add a cache"', body="Reverts octo/app#1", createdAt="2026-04-01T09:00:00Z")
    site.seed(pull(1, "Add a cache"), revert | {"mergedAt": None})
    site.run("generate")
    page = site.read("docs/changelog/octo-app/1-octo.app.md")
    assert "reverted by" in page.lower()
    assert "Apr" not in page
    assert "2026-04" not in page


def test_a_feed_shows_code_without_its_backticks(site):
    site.seed(pull(1, "Mend `read_all`", body="It no longer drops the last `chunk` of a short file."))
    site.run("generate")
    [item] = items(site)
    assert item.title == "Mend read_all"
    assert item.summary.endswith("It no longer drops the last chunk of a short file.")
