"""A site checks the code against every release after the pin."""

import pytest
from playwright.sync_api import expect

from pullbook.catalogs import load_catalog
from pullbook.check.pins import check_pins
from pullbook.cli.common import open_workspace
from pullbook.model.steps import ReleaseCost
from tests.repositories import GitRepository
from tests.sites import starter_look, texts
from tests.support import Site


def site_with(folder, offers, history=None, **stack):
    """A site that is pinned to v1.0 of a package, which has some functions in each release."""
    repo = GitRepository(folder / "app.git")
    for number, (tag, names) in enumerate(offers.items(), 1):
        source = "".join(f"def {name}(): ...\n" for name in names.split())
        files = {"pyproject.toml": '[project]\nname = "octo"\n', "octo/__init__.py": source}
        repo.commit(f"Work (#{number})", files=files)
        repo.tag(tag)
    history = [{"repo": "octo/app", "git": str(repo.path), "pin": "v1.0", **(history or {})}]
    site = Site(folder / "site")
    site.configure({"history": history, "stack": {"code": ["code"], **stack}}, **starter_look())
    site.write("code/train.py", "import octo\n\nocto.run()\nocto.walk()  # slowly\n")
    return site


@pytest.fixture
def site(tmp_path):
    """`run` goes in v1.2 and is back in v1.3. `walk` goes in v2.0."""
    offers = {"v1.0": "run walk", "v1.1": "run walk hop", "v1.2": "walk", "v1.3": "run walk", "v2.0": "run"}
    return site_with(tmp_path, offers)


def upgrades(site):
    """The upgrades by their tags, and whether any was searched."""
    workspace, tasks = open_workspace(site.root / "mkdocs.yml"), []
    catalog = load_catalog(workspace, lambda *_: None, for_site=True)
    [found] = check_pins(workspace, catalog, lambda task, *_: tasks.append(task)).own_code.upgrades.values()
    return found, any(task.startswith("Checking the upgrade ") for task in tasks)


def lines(upgrade):
    changes = upgrade.report.changes
    return [(f.text, f.first_release, c.entries[0].number) for c in changes for f in c.findings]


def test_each_release_has_its_own_findings_and_steps(site):
    found, _ = upgrades(site)
    assert {tag: lines(upgrade) for tag, upgrade in found.items()} == {
        "v1.1": [],
        "v1.2": [("octo.run()", "v1.2", 3)],
        "v1.3": [],
        "v2.0": [("octo.walk()  # slowly", "v2.0", 5)],
    }
    assert [upgrade.report.steps.newest_safe for upgrade in found.values()] == [
        "v1.1",
        "v1.1",
        "v1.3",
        "v1.3",
    ]
    assert found["v1.2"].report.steps.costs == (ReleaseCost("v1.1", 0, 0), ReleaseCost("v1.2", 1, 0))


def test_the_searches_are_kept_until_the_code_changes(site):
    first, _ = upgrades(site)
    again, has_searched = upgrades(site)
    assert (repr(again), has_searched) == (repr(first), False)
    site.write("code/train.py", "import octo\n\nocto.run()\n")
    changed, has_searched = upgrades(site)
    assert has_searched
    assert changed["v2.0"].report.steps.newest_safe == "v2.0"


def test_nothing_is_safe_beside_a_file_that_was_not_read(site):
    site.write("code/fast.pyx", "import octo\nocto.run()\n")
    found, _ = upgrades(site)
    assert {upgrade.report.steps.newest_safe for upgrade in found.values()} == {None}
    again, has_searched = upgrades(site)
    assert (again, has_searched) == (found, False)


def test_the_pages_agree_on_a_break_that_comes_back(tmp_path, visit):
    offers = {"v1.0": "run walk", "v1.1": "walk", "v1.2": "run walk", "v2.0": "walk"}
    site = site_with(tmp_path, offers, publish_code=True)
    site.run("build")
    assert "First in v1.1, and again in v2.0." in site.run("upgrade").stdout
    [said] = texts(site.root / "site/changelog/octo-app/release-octo.app--v2.0.html", ".pb-cost-broken")
    assert "All these findings are new in this release." in said

    page = visit(site.root / "site", "changelog/upgrade.html?to=v1.1")
    expect(page.locator(".pb-step__mark")).to_have_text(["pin", "1 new", "safe", "1 new"])
    expect(page.locator("#pb-own")).to_contain_text("The newest safe release is v1.2.")


def test_the_view_says_why_the_code_was_not_checked_without_files(tmp_path, visit):
    site = site_with(tmp_path, {"v1.0": "run", "v2.0": "walk"}, {"contents": False})
    site.run("build")
    page = visit(site.root / "site", "changelog/upgrade.html")
    expect(page.locator("#pb-own")).to_contain_text("This repository's files were not read.")


def test_only_the_entries_of_an_upgrade_make_its_trace_incomplete(tmp_path, visit):
    offers = {"v0.8": "run walk", "v0.9": "run walk ?", "v1.0": "run walk", "v2.0": "run"}
    site = site_with(tmp_path, offers, publish_code=True)
    site.run("build")
    assert "traced" not in texts(site.root / "site/changelog/index.html", ".pb-pin-broken")[0]
    page = visit(site.root / "site", "changelog/upgrade.html")
    expect(page.locator("#pb-touching")).to_contain_text("octo.walk")
    expect(page.locator("#pb-touching")).not_to_contain_text("incomplete")
    page = visit(site.root / "site", "changelog/upgrade.html?from=v0.8")
    expect(page.locator("#pb-touching")).to_contain_text("a file of #3 was not read")  # which reverts #2
