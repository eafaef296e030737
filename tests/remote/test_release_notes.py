"""`sync` stores GitHub's releases, and gives a clone without files its changelog."""

import pytest

from tests.release_notes.support import notes_of, release, texts_of
from tests.remote.github import Reply
from tests.remote.support import committed, workspace
from tests.repositories import GitRepository, git


def published(tag, body, draft=False):
    return {"tag_name": tag, "name": tag, "body": body, "draft": draft, "prerelease": False}


@pytest.fixture
def app(site, github):
    app = github.git()
    for tag in ("v1.0", "v1.1", "v1.2", "v1.3"):
        release(app, tag)
    site.configure({"history": [{"repo": "octo/app"}]})
    return app


def test_every_page_is_stored_but_no_draft_and_no_pointer(site, github, app):
    release(app, "v1.4", {"CHANGES.md": "## 1.4\n\n- From the file"})
    github.page_size = 2
    releases = github.repository()["releases"]
    releases += [published("v1.4", "From GitHub"), published("v1.3", "A secret plan", draft=True)]
    releases += [published("v1.2", None), published("v1.1", "**Full Changelog**: https://example.com/c")]
    releases += [published("v1.0", "## App 1.0\r\n\r\nPools \ud800are here.")]
    assert "not fetched" not in site.run("sync").stderr
    assert texts_of(site) == {"v1.4": "- From the file", "v1.0": "Pools are here."}
    assert notes_of(site)["v1.0"][1:] == ("GitHub release", "https://github.com/octo/app/releases/tag/v1.0")
    assert not any(b"secret" in file.read_bytes() for file in site.root.rglob("releases.json"))
    assert not any(
        b"Pools" in data for name, data in committed(site).items() if not name.startswith("github")
    )


def test_edits_and_deletions_are_followed_and_a_failure_changes_nothing(site, github, app):
    github.page_size = 1
    github.repository(releases=[published("v1.1", "Quicker pools"), published("v1.0", "First pools")])
    site.run("sync")
    github.repository(releases=[published("v1.2", "Safer pools"), published("v1.1", "Much quicker pools")])
    github.intercept = lambda path: Reply(502) if "page=2" in path else None
    assert "its releases' notes were not fetched" in site.run("sync").stderr
    assert texts_of(site) == {"v1.1": "Quicker pools", "v1.0": "First pools"}
    github.queue()
    site.run("sync")
    assert texts_of(site) == {"v1.2": "Safer pools", "v1.1": "Much quicker pools"}


def test_a_release_that_drops_off_the_end_of_the_list_is_kept(site, github, app):
    nightly = [published(f"nightly-{number}", "Built overnight") for number in range(1000)]
    old = [published("v1.0", "First pools")]
    github.repository(releases=[published("v1.1", "Deleted soon"), *nightly[500:], *old])
    site.run("sync")
    github.repository(releases=[*nightly[::-1][500:], *nightly[500:], *old])
    assert "not fetched" not in site.run("sync").stderr
    assert texts_of(site) == {"v1.0": "First pools"}


def test_a_local_clone_gets_releases_only_if_its_origin_is_that_repository(site, github, app):
    github.repository(releases=[published("v1.0", "First pools")])
    release(local := GitRepository(site.root / "app.git"), "v1.0")
    site.configure({"history": [{"repo": "octo/app", "git": "app.git", "private": False}]})
    site.run("sync")
    assert texts_of(site) == {}
    local.git("remote", "add", "origin", f"{github.url}/octo/app.git")
    site.run("sync")
    assert texts_of(site) == {"v1.0": "First pools"}


def test_a_clone_without_files_is_given_its_changelogs_alone(site, github, app):
    release(app, "v1.4", {"docs/source/changes.rst": "1.4\n===\n\n- Cut later", "app/big.py": "x = 1"})
    site.configure({"history": [{"repo": "octo/app", "contents": False}]})
    site.run("sync")
    release(app, "v1.5", {"docs/source/changes.rst": "1.5\n===\n\n- The newest"})
    assert "not fetched" not in site.run("sync").stderr
    github.requests.clear()
    assert texts_of(site) == {"v1.5": "- The newest", "v1.4": "- Cut later"}
    assert github.requests == []
    own = workspace(site)
    clone = own.clone_of(own.settings.history[0])
    assert git(clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").count("blob") == 2
