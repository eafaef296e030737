"""Which file, copy or message a release's notes come from."""

import pytest

from pullbook.model.release_notes import CUT_SHORT
from tests.release_notes.support import catalog_of, followed, notes_of, release, texts_of

LOG = "CHANGELOG.md"


def test_the_newest_copy_that_descends_from_the_tag_is_read(site):
    app = followed(site)
    release(app, "v0.9", {LOG: "## 0.9\n\n- Cut later"})
    release(app, "v1.0", {LOG: "## Unreleased\n\n- Written early"})
    app.branch("stable")
    release(app, "v1.0.1", {LOG: "## 1.0.1\n\n- As shipped"}, on="stable")
    release(app, "v1.0.2", message="Mend", on="stable")
    text = "## 1.0.2 (unreleased)\n\n- Planned\n\n## 1.0.1\n\n- A draft\n\n## 1.0\n\n- Written late"
    app.commit("Write notes", files={LOG: text})
    assert texts_of(site) == {"v0.9": "- Cut later", "v1.0": "- Written late", "v1.0.1": "- As shipped"}
    assert notes_of(site)["v1.0"][1:] == (LOG, f"https://github.com/octo/app/blob/main/{LOG}#10")
    app.commit("Correct notes", files={LOG: text.replace("late", "again")})
    assert texts_of(site)["v1.0"] == "- Written again"


def test_a_release_has_the_notes_of_its_candidates(site):
    app = followed(site)
    release(app, "v2.0rc1")
    release(app, "v2.0", {LOG: "## 2.0\n\n- Final\n\n## 2.0rc1\n\n### Added\n\n- Early\n\n## 1.0\n\n- Old"})
    assert texts_of(site) == {"v2.0": "- Final\n\n### 2.0rc1\n\n#### Added\n\n- Early"}


def test_a_folder_may_have_a_file_for_each_release(site):
    app = followed(site)
    files = {
        "docs/releases/v1.0.0.rst": "What's new in App 1.0\n=====\n\nIt ``starts``.",
        "docs/releases/1.1.md": "---\ntitle: x\n---\nIt goes on.",
        "docs/other-tool/changelog.md": "## 1.2\n\n- Another tool's",
        "debian/changelog": "app (1.2) unstable; urgency=low\n\n  * New upstream release.",
        "vendor/lib/CHANGELOG.md": "## 1.2\n\n- A library's",
    }
    for tag in ("v1.0", "v1.1", "v1.2"):
        release(app, tag, files)
    assert texts_of(site) == {"v1.0": "It `starts`.", "v1.1": "It goes on."}


def test_each_family_of_tags_has_its_own_notes(site):
    app = followed(site)
    files = {
        LOG: "## Core 1.0\n\n- Of the core\n\n## 1.0\n\n- Of the whole",
        "packages/cli/CHANGELOG.md": "## 1.0\n\n- Of the command",
    }
    for tag in ("v1.0", "core-v1.0", "cli-v1.0", "web-v1.0"):
        release(app, tag, files)
    assert texts_of(site) == {
        "v1.0": "- Of the whole",
        "core-v1.0": "- Of the core",
        "cli-v1.0": "- Of the command",
    }


def test_messages_count_only_where_they_describe_the_release(site):
    app = followed(site)
    signature = "-----BEGIN PGP SIGNATURE-----\n\nlots of random letters\n-----END PGP SIGNATURE-----"
    for tag, message in {
        "v1.0": f"App 1.0\n\n* Connections are now pooled\n{signature}",
        "v1.1": f"Release 1.1\n{signature}",
        "v1.2": "Adds tag v1.2 for pypi",
        "v1.3": "App 1.0\n\n* Connections are now pooled",
        "v1.4": "Release notes: https://example.com/notes/for/this/one",
    }.items():
        app.git("tag", "-a", "-m", message, tag, app.commit("Change something"))
    release(app, "v2.0-1", message="App 2.0-1\n\nSet APP_X=<n> for more rings.\n\nSigned-off-by: A <a@b.com>")
    app.commit("App 2.1-1\n\nAdd support for trees of any depth.")
    release(app, "v2.1-1", message="Add a forgotten file")
    release(app, "v2.2-1", message="Mend a leak\n\nThe pool kept every socket open.")
    release(app, "v2.3-1", message="Version 2.3-1 (#9)\n\n* Update the manual\n\n* Answer review comments")
    release(app, "v2.4-1", message="Release 2.4-1\n\nBump numbers, and tidy some old comments.")
    assert {tag: notes[:2] for tag, notes in notes_of(site).items()} == {
        "v1.0": ("* Connections are now pooled", "tag message"),
        "v2.0-1": ("Set APP_X=\\<n> for more rings.", "release commit"),
        "v2.1-1": ("Add support for trees of any depth.", "release commit"),
    }


def test_very_long_notes_say_that_they_are_cut(site):
    release(followed(site), "v1.0", {LOG: "## 1.0\n\n" + "- A line of the notes\n" * 12_000})
    text = texts_of(site)["v1.0"]
    assert len(text) < 201_000 and text.endswith(f"notes{CUT_SHORT}")


def test_a_site_has_no_notes_of_a_private_repository(site):
    release(followed(site), "v1.0", {LOG: "## 1.0\n\n- A secret plan"})
    site.configure({"history": [{"repo": "octo/app", "git": "app.git", "private": True}]})
    site.run("build")
    assert texts_of(site) == {"v1.0": "- A secret plan"}
    assert not any(b"secret" in f.read_bytes() for f in (site.root / "site").rglob("*.html"))
    withheld = list(catalog_of(site).release_notes)
    assert catalog_of(site, for_site=True, withheld=withheld).release_notes == {}


def test_a_tag_that_only_counts_builds_is_not_taken_for_a_version(site):
    release(followed(site), "build-1", {LOG: "## 1.0\n\n- Of version one"})
    site.configure({"history": [{"repo": "octo/app", "git": "app.git", "tags": "^build-"}]})
    assert [each.tag for each in catalog_of(site).repositories[0].releases] == ["build-1"]
    assert texts_of(site) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_line_end_is_read(site, encoding):
    data = "## 1.1\r\n\r\n- Thanks to José for the café's fix\r\n".encode(encoding)
    release(followed(site), "v1.1", {LOG: data})
    assert texts_of(site) == {"v1.1": "- Thanks to José for the café's fix"}


@pytest.mark.parametrize("path", ["docs/versionhistory.rst", "docs/release_history.rst", "libapp/Changes"])
def test_a_changelog_is_found_under_a_longer_name(site, path):
    text = "Version history\n===\n\n**UNRELEASED**\n\n- Soon\n\n**1.1**\n\n- New\n\n**1.0**\n\n- Old"
    release(followed(site), "v1.1", {path: text, "lib/Changes": "1.1\n\n- A library's"})
    assert texts_of(site) == {"v1.1": "- New"}
