"""The maintainers' notes in the upgrade view."""

import json
from itertools import permutations

import pytest
from playwright.sync_api import expect

from tests.browsing import also_served
from tests.repositories import GitRepository
from tests.search.support import choose
from tests.search.test_interface import CLIPBOARD, UPGRADE, copied, record_requests
from tests.sites import starter_look
from tests.support import Site

REFS = ("v1.0", "v1.1", "v1.2", "v2.0", "main")
NOTES = {
    "1.1": "- `sift` is gone.\n",
    "2.0": "- Faster wheels, by @ada (#5).\n- <script>window.pwned=1</script><img src=x onerror=pwned=1>\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each release removes a name or two. v1.2 has no notes, and the pin is a commit after v1.0."""
    site = Site(tmp_path_factory.mktemp("noted"))
    repo, names, log = GitRepository(site.root / "mill.git"), ["sift", "bag", "sack", "grind", "turn"], ""

    def commit(message, *gone, version=None):
        nonlocal log
        names[:] = [name for name in names if name not in gone]
        log = f"## {version}\n\n{NOTES[version]}\n{log}" if version else log
        source = f"__all__ = {names}\n" + "".join(f"def {name}(): ...\n" for name in names)
        return repo.commit(message, files={"mill/__init__.py": source, "CHANGELOG.md": f"# Changes\n\n{log}"})

    commit("Start (#1)")
    repo.tag("v1.0")
    pin = repo.commit("Oil the gears (#9)", files={"oil.txt": "oil"})
    commit("Tidy up (#2)", "sift", "bag", version="1.1")
    repo.tag("v1.1")
    commit("Tidy more (#3)", "sack")
    repo.tag("v1.2")
    commit("Slim down (#4)", "grind")
    commit("Speed up (#5)", "turn", version="2.0")
    repo.tag("v2.0")
    commit("Add sails (#6)")
    site.configure({"history": [{"repo": "octo/mill", "git": "mill.git", "pin": pin}]}, **starter_look())
    site.run("build")
    return site


@pytest.fixture(scope="module")
def printed(site):
    pairs = [*permutations(REFS, 2), ("pin", "v1.2"), ("pin", "v2.0")]
    return {
        (old, new): json.loads(
            site.run("upgrade", "mill", "--from", old, "--to", new, "--format", "json").stdout
        )[0]
        for old, new in pairs
    }


def test_every_pair_has_the_notes_and_the_unmentioned_breaks_that_the_command_gives(visit, site, printed):
    page = visit(site.root / "site", UPGRADE)
    for (old, new), upgrade in printed.items():
        choose(page, "You run", upgrade["from"])
        choose(page, "You want", new)
        expect(page.locator(".pb-outcome")).to_contain_text(f"From {upgrade['from']} to {new}")
        tags, names = (
            page.locator(f"#pb-notes {part}").all_text_contents() for part in ("summary b", "code")
        )
        assert tags == [notes["release"] for notes in upgrade["notes"]], (old, new)
        if new != "main":  # whose code only the command compares
            assert sorted(names) == sorted(upgrade["unmentioned"] or ()), (old, new)
    assert sorted(printed["v1.0", "v2.0"]["unmentioned"]) == ["mill.bag", "mill.grind"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@also_served
def test_notes_load_when_opened_and_are_credited_and_harmless(visit, site, axe, scheme):
    page = visit(site.root / "site", UPGRADE, color_scheme=scheme, viewport={"width": 390, "height": 800})
    requests = record_requests(page)
    expect(page.locator("#pb-notes")).to_contain_text("No notes were found for v1.2.")
    assert not [url for url in requests if "/notes/text-" in url]

    page.locator("#pb-notes summary").first.click()

    expect(page.locator(".pb-release-notes")).to_contain_text("Faster wheels")
    assert "/octo/mill/blob/" in page.get_by_role("link", name="CHANGELOG.md").get_attribute("href")
    assert page.evaluate("[window.pwned, document.documentElement.scrollWidth]") == [None, 390]
    assert axe(page) == []


def test_the_copy_quotes_the_notes_and_notifies_nobody(visit, site):
    text = copied(visit(site.root / "site", UPGRADE, permissions=CLIPBOARD))

    parts = [
        "### v2.0, from [CHANGELOG.md]",
        "by `@ada`",
        "### v1.1",
        "do not mention",
        "`mill.bag`, by [#2]",
    ]
    assert sorted(parts, key=text.index) == parts
    assert "<script" not in text
