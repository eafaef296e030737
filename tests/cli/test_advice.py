"""One history's advice, which commands and pages must all give alike."""

import json

import pytest
from playwright.sync_api import expect

from tests.repositories import GitRepository
from tests.sites import starter_look
from tests.support import Site

INIT = "from kiln.oven import fire\n"
OLD = "def fire(pot, cone=None, heat=1000):\n    return pot, cone or heat\n"
WARNED = """\
import warnings

def fire(pot, cone=None, heat=1000):
    if cone is not None:
        warnings.warn("'cone' is deprecated. Use 'heat' instead, in <b>degrees</b>.", DeprecationWarning)
    return pot, cone or heat
"""
NEW = "def fire(pot, heat=1000):\n    return pot, heat\n"
CALLER = "from kiln.oven import fire\n\ndef bisque(pot):\n    return fire(pot, {})\n"
NOTICE = "Use 'heat' instead, in <b>degrees</b>."
DIFF = "-return fire(pot, cone=4)", "+return fire(pot, heat=1060)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    repo = GitRepository(folder / "kiln.git")
    files = {"kiln/__init__.py": INIT, "kiln/oven.py": OLD, "kiln/plans.py": CALLER.format("cone=4")}
    repo.commit("Start", files=files)
    repo.tag("v1.0")
    repo.commit("Warn of cones (#1)", files={"kiln/oven.py": WARNED})
    repo.tag("v1.1")
    repo.commit("Drop cones (#2)", files={"kiln/oven.py": NEW, "kiln/plans.py": CALLER.format("heat=1060")})
    repo.tag("v2.0")
    repo.commit("Add glazes (#3)", files={"kiln/glaze.py": "def dip(): ...\n"})
    repo.tag("v2.1")
    (folder / "app").mkdir()
    (folder / "app/app.py").write_text("import kiln\n\nkiln.fire('mug', cone=6)\n")
    site = Site(folder / "site")
    history = [{"repo": "octo/kiln", "git": str(repo.path), "pin": "v1.0"}]
    site.configure({"history": history, "stack": {"code": ["../app"]}}, **starter_look())
    site.run("build", "--strict")
    return site


@pytest.mark.parametrize("form", [(), ("--format", "markdown")])
@pytest.mark.parametrize("command", [("upgrade",), ("show", "2")])
def test_a_command_gives_a_warning_that_came_and_went_and_upstreams_own_mend(site, command, form):
    text = site.run(*command, *form).stdout.replace("&lt;", "<")
    assert NOTICE in text
    assert "\n".join(DIFF) in "\n".join(map(str.strip, text.splitlines()))


def test_find_gives_the_advice_that_upgrade_does(site):
    error = "TypeError: fire() got an unexpected keyword argument 'cone'"
    found = json.loads(site.run("find", error, "--format", "json").stdout)[0]
    change = json.loads(site.run("upgrade", "--format", "json").stdout)[0]["interface"][0]
    assert found["advice"] == change["advice"]
    assert NOTICE in site.run("find", error).stdout


def test_status_and_upgrade_name_the_same_newest_safe_release(site):
    upgrade = json.loads(site.run("upgrade", "--format", "json").stdout)[0]
    status = json.loads(site.run("status", "--format", "json").stdout)["repositories"][0]
    assert (upgrade["newest_safe"], status["newest_safe"], status["steps"]) == (
        "v1.1",
        "v1.1",
        upgrade["steps"],
    )
    assert upgrade["interface"][0]["uses"][0]["first_release"] == "v2.0"
    said = "The newest safe release is v1.1. Lines that break: none found in v1.1; 1 from v2.0 to v2.1."
    assert said in site.run("status").stdout
    assert said in site.run("upgrade").stdout


def test_status_goes_on_without_code_that_is_missing(site, tmp_path):
    other = Site(tmp_path / "site")
    history = [{"repo": "octo/kiln", "git": str(site.root.parent / "kiln.git"), "pin": "v1.0"}]
    other.configure({"history": history, "stack": {"code": ["gone"]}})
    result = other.run("status", "--format", "json")
    status = json.loads(result.stdout)["repositories"][0]
    assert (status["behind"], status["newest_safe"], "no such folder" in result.stderr) == (3, None, True)


def test_a_releases_page_folds_the_advice_and_an_entrys_shows_it(visit, site, axe):
    page = visit(site.root / "site", "changelog/octo-kiln/release-octo.kiln--v2.0.html")
    expect(page.get_by_text(NOTICE)).to_be_hidden()
    page.get_by_text("What to write").click()
    expect(page.get_by_text(NOTICE)).to_be_visible()
    assert axe(page) == []
    page.get_by_role("link", name="#2", exact=True).first.click()
    expect(page.get_by_role("heading", name="Changes to the interface")).to_be_visible()
    expect(page.get_by_text(NOTICE)).to_be_visible()
    expect(page.locator(".pb-diff").last.locator("del, ins")).to_have_text(list(DIFF))
