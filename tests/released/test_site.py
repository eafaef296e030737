"""A site folder that the release left behind opens whole. README.md says how it was made."""

import json
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.remote.conftest import github  # noqa: F401 (a fixture)
from tests.remote.support import pages_asked
from tests.repositories import git
from tests.sites import broken_links, texts, tree

HERE = Path(__file__).parent
ENTRIES = json.loads((HERE / "entries.json").read_bytes())
CLONE = ".cache/pullbook/clones/github.com/octo/app.git"


@pytest.fixture
def old(site):
    with tarfile.open(HERE / "site.tar.xz") as archive:
        archive.extractall(site.root, filter="data")
    return site


@pytest.fixture
def server(request):
    """The server, as it was when the site was last synced."""
    server = request.getfixturevalue("github")
    server.page_size = 3
    server.git().git("fetch", HERE / "app.bundle", "refs/*:refs/*")
    for pull in json.loads((HERE / "pulls.json").read_bytes()):
        server.pull(**pull)
    return server


def without_new_keys(value, released):
    if isinstance(value, dict) and isinstance(released, dict):
        return {key: without_new_keys(value[key], released[key]) for key in value if key in released}
    if isinstance(value, list) and isinstance(released, list) and len(value) == len(released):
        return list(map(without_new_keys, value, released))
    return value


def addresses(site):
    """Pages, feeds and data. Scripts and styles may be renamed."""
    return {path for path in tree(site.root / "site") if "assets/" not in path}


def feed_items(site):
    return {
        (feed, item.text)
        for feed in (site.root / "site/changelog").rglob("*.xml")
        for item in ElementTree.parse(feed).iterfind("{*}entry/{*}id")
    }


def test_log_gives_the_same_entries(old):
    assert without_new_keys(old.entries(), ENTRIES) == ENTRIES


def test_a_build_asks_for_one_sync_first(old):
    before = tree(old.root / "site"), tree(old.root / "docs")
    assert "Run `pullbook sync` to find out" in old.run("build", exit_code=1).stderr
    assert (tree(old.root / "site"), tree(old.root / "docs")) == before


def test_a_build_keeps_every_address_and_feed_item_and_changes_no_input(old, server):
    old.run("sync")
    pages, items = addresses(old), feed_items(old)
    inputs = tree(old.root / "seeds"), old.read("mkdocs.yml")
    assert (len(pages), len({feed for feed, _ in items})) == (38, 4)
    old.run("build", "--strict")
    assert pages - addresses(old) == set()
    assert items - feed_items(old) == set()
    assert broken_links(old.root / "site") == []
    assert "nightly" in texts(old.root / "site/changelog/app/2-octo.app.html", "article strong")
    assert (tree(old.root / "seeds"), old.read("mkdocs.yml")) == inputs


def test_the_addresses_are_written_and_not_only_left_over(old, server):
    old.run("sync")
    pages = addresses(old)
    (old.root / "site").rename(old.root / "former-site")
    old.run("build", "--strict")
    assert pages - addresses(old) == set()


def test_a_sync_with_nothing_new_changes_only_a_guess_that_the_files_inform(old, server):
    old.run("sync")
    assert pages_asked(server) == [1]
    reason = "Nothing marks it as another kind. It is wider than most fixes, and has no tests."
    guess = {"kind": "maintenance", "kind_reason": reason}
    expected = [entry | guess if entry["title"] == "Start the project" else entry for entry in ENTRIES]
    assert without_new_keys(old.entries(), ENTRIES) == expected


def test_the_treeless_clone_gains_its_files_once(old, server):
    mark = old.write(f"{CLONE}/mark", "A fresh clone lacks this.")
    listing = ("rev-list", "--objects", "--all", "--missing=print")
    assert "?" in git(old.root / CLONE, *listing)
    assert "octo/app: history updated, and its clone gained its files" in old.run("sync").stdout
    assert mark.exists()
    assert "?" not in git(old.root / CLONE, *listing)
    assert "octo/app: history is up to date" in old.run("sync").stdout


def test_sync_goes_on_from_the_old_clone_and_cursor(old, server):
    remote, mark = server.folder / "octo/app.git", old.write(f"{CLONE}/mark", "A fresh clone lacks this.")
    commit = git(remote, "commit-tree", "main^{tree}", "-p", "main", "-m", "Add a plugin system (#7)")
    git(remote, "update-ref", "refs/heads/main", commit)
    git(remote, "tag", "v1.2.0", commit)
    server.pull(7, merged=True, merge_commit_sha=commit, title="Add plugins")

    old.run("sync")
    assert mark.exists()
    assert pages_asked(server) == [1]  # of three
    entries = {entry["number"]: entry for entry in old.entries()}
    assert set(entries) == {entry["number"] for entry in ENTRIES}
    assert [entries[7][key] for key in ("title", "state", "releases")] == [
        "Add plugins",
        "merged",
        ["v1.2.0"],
    ]
    assert set(entries[2]["releases"]) == {"v1.0.1", "v1.1.0", "v1.2.0"}
    old.run("build", "--strict")
    assert (old.root / "site/changelog/app/release-octo.app--v1.2.0.html").exists()
