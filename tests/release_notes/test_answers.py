"""What `upgrade` and `show` say of the maintainers' notes."""

import json

import pytest

from pullbook.assemble.kinds.headings import kind_headed
from pullbook.render.changelog_file import LONGEST_COMMENT
from tests.release_notes.support import catalog_of, followed, release
from tests.support import Site

NAMES = ["cited", "named", "silent", "later"]
NOTES = """## 1.2

### Fixed

- A crash that #3 brought, as @ada saw. &#27;<details>
- Look\\!#30

## 1.1

### Removed

- What was long deprecated (#1)
- `named`, and the old flag. [#6](https://github.com/other/lib/pull/6) other/lib#6 `#6`

**Security:**

- Tokens
  - They are hidden (https://github.com/octo/app/pull/4)
  - And rotated (#5)

### Features

- Pools (#3)
"""


def module(*gone):
    source = "".join(f"def {name}(): ...\n" for name in NAMES if name not in gone)
    return {"app/__init__.py": source}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("notes"))
    app = followed(site, kinds=[{"kind": "docs", "titles": ["^Rotate"]}])
    release(app, "v1.0", {"pyproject.toml": '[project]\nname = "app"\n', **module()})
    app.commit("Tidy (#1)", files=module("cited"))
    app.commit("Tidy more (#2)", files=module("cited", "named", "silent"))
    for title in ("Update pools (#3)", "Update tokens (#4)", "Rotate tokens (#5)", "Update flags (#6)"):
        app.commit(title, files={"app/_inner.py": f"# {title}\n"})
    app.tag("v1.1")
    release(app, "v1.2", {"CHANGELOG.md": NOTES})
    release(app, "v1.3", module(*NAMES), "Tidy again (#7)")
    site.write("code/use.py", "from app import silent\n")
    return site


def upgrade(site, old, new, *more):
    return site.run("upgrade", "app", "--from", old, "--to", new, *more).stdout


def test_a_line_goes_on_the_entry_that_it_cites_and_its_heading_sets_the_kind(site):
    entries = {key.number: entry for key, entry in catalog_of(site).entries.items()}
    assert entries[1].noted == (("v1.1", "Removed", "What was long deprecated (#1)"),)
    assert entries[4].verdict[:2] == ("security", "The notes of v1.1 list it under “Security”.")
    assert [line.heading for line in entries[3].noted] == ["Features", "Fixed"]
    assert entries[3].verdict.kind == "feature"  # the later line only blames it
    assert entries[5].verdict.kind == "docs"  # by the site's own rule
    assert entries[6].noted == ()
    assert "In the release notes\n  v1.1: Features: Pools (#3)\n" in site.run("show", "app#3").stdout
    assert json.loads(site.run("show", "app#3", "--format", "json").stdout)["noted"][0]["release"] == "v1.1"


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("Backwards-incompatible changes", "breaking"),
        ("🐛 Bug Fixes", "fix"),
        ("Security Improvements", "security"),
        ("Deprecation Notices", "deprecation"),
        ("New features", "feature"),
        ("Changed", None),
        ("Improvements", None),
        ("Deprecations and removals", None),
        ("Non-breaking changes", None),
        ("Known issues", None),
    ],
)
def test_only_a_heading_of_one_kind_gives_it(heading, kind):
    assert kind_headed(heading) == kind


def test_an_upgrade_gathers_the_notes_of_each_release_gained(site):
    def gathered(old, new):
        said = json.loads(upgrade(site, old, new, "--format", "json"))[0]
        return [notes["release"] for notes in said["notes"]], said["without_notes"], said["unmentioned"]

    # v1.3 has no notes, so nothing is said of `later`.
    assert gathered("v1.0", "v1.3") == (["v1.2", "v1.1"], ["v1.3"], ["app.silent"])
    assert gathered("v1.1", "main") == (["v1.2"], ["v1.3"], [])
    assert gathered("v1.2", "v1.3") == ([], ["v1.3"], None)
    assert gathered("v1.2", "v1.0") == ([], [], None)
    repository = catalog_of(site).repositories[0]
    middle = next(e.facts.commit for key, e in catalog_of(site).entries.items() if key.number == 3)
    assert gathered("v1.0", middle)[0] == []
    assert gathered(middle, repository.commit_of("v1.2"))[0] == ["v1.2", "v1.1"]


def test_the_terminal_opens_with_the_user_s_code_and_has_no_escape(site):
    text = upgrade(site, "v1.0", "v1.3", "--code", site.root / "code")
    headings = ["What breaks your code", "Breaks that the notes do not mention", "The maintainers' notes"]
    assert [line for line in text.split("\n") if line in headings] == headings
    assert "  #2 Tidy more: app.silent\n" in text and "No notes were found for v1.3." in text
    assert "  v1.2, from CHANGELOG.md\n    Fixed\n      - A crash that #3 brought, as @ada saw.\n" in text


def test_a_comment_notifies_nobody_and_links_to_the_right_repository(site):
    text = upgrade(site, "v1.1", "v1.2", "--format", "markdown")
    assert "\n- A crash that [#3](https://github.com/octo/app/issues/3) brought, as `@ada` saw.\n" in text
    assert "\n- Look! [#30](" in text  # and so is no image


def test_long_notes_are_cut_before_what_breaks(tmp_path):
    app = followed(site := Site(tmp_path))
    release(app, "v1.0", module())
    release(app, "v1.1", {"NEWS": "## 1.1\n" + "- A line of the notes\n" * 5000, **module("silent")})
    text = upgrade(site, "v1.0", "v1.1", "--format", "markdown")
    assert len(text) <= LONGEST_COMMENT + 1 and "`app.silent`" in text
    assert "- A line of the notes\n- And " in text


def test_quoted_notes_keep_their_meaning_and_command_no_runner(tmp_path):
    app = followed(site := Site(tmp_path))
    release(app, "v1.0")
    release(app, "v1.1", {"CHANGES.md": "## 1.1\n\n- ~~Not~~ <b>a</b> Vec<T>\n\n::error::Boom"})
    release(app, "v1.2", {"NEWS": "Version 1.2\n\nCommands:\nlist: add caps\nshow: drop caps"})
    text = upgrade(site, "v1.0", "v1.2")
    assert "  - ~~Not~~ a Vec<T>\n      :\\:error::Boom\n" in text
    assert "      Commands:\n      list: add caps\n      show: drop caps\n" in text
    assert "<T>" not in upgrade(site, "v1.0", "v1.2", "--format", "markdown")


def test_a_paragraph_that_only_cites_brings_the_words_of_its_item(tmp_path):
    notes = "## 1.0\n\n- Pools close.\n\n  *Related:* #1.\n- Two things.\n\n  The second is #1."
    release(followed(site := Site(tmp_path)), "v1.0", {"CHANGES.md": notes}, "Close pools (#1)")
    (entry,) = catalog_of(site).entries.values()
    assert [line.text for line in entry.noted] == ["Pools close. *Related:* #1.", "The second is #1."]


def test_a_label_ends_the_last_one_and_a_later_pull_request_is_not_meant(tmp_path):
    app = followed(site := Site(tmp_path))
    notes = "Version 1.0\nSecurity:\n- A leak (#2)\n\nOther changes:\nMore tests\n- Pools (#1)"
    release(app, "v1.0", {"NEWS": notes}, "Update pools (#1)")
    release(app, "v1.1", message="Update the manual (#2)")
    noted = {key.number: entry.noted for key, entry in catalog_of(site).entries.items()}
    assert noted == {1: (("v1.0", "Other changes", "Pools (#1)"),), 2: ()}
