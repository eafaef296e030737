"""What breaks, wherever people look for it: commands, entries and pages."""

import json

import jsonschema
import pytest
from playwright.sync_api import expect

from tests.repositories import GitRepository
from tests.sites import starter_look
from tests.support import Site

INIT = "from shop.cart import Cart, total\n"
CART = "class Cart:\n    def add(self, item, quiet=False): ...\n\ndef total(cart): ...\ndef helper(): ...\n"
PROJECT = '[project]\nname = "shop"\nrequires-python = ">={}"\n'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = GitRepository(tmp_path_factory.mktemp("shop") / "shop.git")
    files = {
        "shop/__init__.py": INIT,
        "shop/cart.py": f"{CART}def _cache(): ...\n",
        "pyproject.toml": PROJECT.format("3.9"),
    }
    repo.commit("Start", files=files | {"shop/old/__init__.py": "def pay(): ...\ndef refund(): ...\n"})
    repo.tag("v1.0")
    repo.commit("Remove _cache (#1)", files={"shop/cart.py": CART})
    cart = CART.replace(", quiet=False", "")
    repo.merge_pull(2, "Tidy <b>up</b>", "wip", files=[{"shop/cart.py": cart}])
    repo.commit("chore: refresh the tooling (#3)", files={"pyproject.toml": PROJECT.format("3.12")})
    repo.commit("Slim down (#4)", files={"shop/old/__init__.py": None})
    cart = cart.replace("def helper(): ...\n", "")
    repo.commit("Inline a helper (#5)", files={"shop/cart.py": cart})
    repo.tag("v1.1")
    repo.commit("Add coupons (#6)", files={"shop/coupons.py": "class Coupon: ...\n"})
    repo.tag("v1.2")
    moved = {
        "shop/cart.py": cart.replace("def total(cart): ...\n", ""),
        "shop/sums.py": "def total(cart): ...\n",
    }
    repo.commit("Sort the modules (#7)", files=moved | {"shop/__init__.py": "from shop.cart import Cart\n"})
    return repo


def site_of(shop, folder, **settings):
    site = Site(folder / "site")
    site.configure({"history": [{"repo": "octo/shop", "git": str(shop.path), **settings}]}, **starter_look())
    return site


@pytest.fixture(scope="module")
def site(shop, tmp_path_factory):
    site = site_of(shop, tmp_path_factory.mktemp("built"))
    site.run("build", "--strict")
    return site


def changes(site, *arguments):
    return json.loads(site.run("upgrade", *arguments, "--format", "json").stdout)[0]["interface"]


def test_each_change_names_the_entry_that_made_it(site):
    found = changes(site, "--from", "1.0", "--to", "1.2")
    assert {
        (c["type"], c["qualified"], c["public"], *(e["number"] for e in c["entries"])) for c in found
    } == {
        ("parameter_removed", "shop.Cart.add(quiet)", True, 2),
        ("requirement_raised", "python", True, 3),
        ("removed", "shop.old", True, 4),
        ("removed", "shop.old.pay", True, 4),
        ("removed", "shop.old.refund", True, 4),
        ("removed", "shop.cart.helper", False, 5),
    }
    assert [c["name"] for c in changes(site, "--from", "1.0", "--path", "*.toml")] == ["python"]


def test_without_contents_the_interface_is_unknown(shop, tmp_path):
    site = site_of(shop, tmp_path, contents=False)
    assert changes(site, "--from", "1.0") is None
    assert {entry["interface"] for entry in site.entries()} == {None}
    assert "No history's files were read" in site.run("find", "Cart", exit_code=1).stderr


def test_a_certain_break_of_a_public_name_decides_the_kind(site):
    entries = {entry["number"]: entry for entry in site.entries()}
    assert {n for n, entry in entries.items() if entry["kind"] == "breaking"} == {2, 3, 4, 7}
    assert entries[3]["kind_reason"] == "Its code needs a newer `python`."
    assert not any(entry["kind_probable"] for entry in entries.values())
    assert (entries[6]["interface"], entries[None]["interface"]) == ([], None)
    schema = json.loads(site.read("site/changelog/entries.schema.json"))
    jsonschema.validate(json.loads(site.read("site/changelog/octo-shop/entries.json")), schema)


def test_a_note_outranks_the_code(shop, tmp_path):
    site = site_of(shop, tmp_path)
    site.write("seeds/a.note.md", "---\npr: octo/shop#3\nkind: maintenance\n---\n")
    site.write("seeds/b.note.md", "---\npr: octo/shop#4\nhide: true\n---\n")
    assert [entry["number"] for entry in site.entries("--kind", "breaking")] == [7, 2]
    said = site.run("upgrade", "--from", "1.0").stdout
    assert "A hidden entry" in said
    assert "Slim down" not in said
    assert "#4" not in said


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_an_upgrade_opens_with_what_breaks(site, form):
    text = site.run("upgrade", "--from", "1.0", "--format", form).stdout.replace("`", "")
    order = [
        "What breaks",
        "python must now be >=3.12",
        "shop.old is removed, with 2 names",
        "no longer takes quiet",
    ]
    order += ["1 more change is to names that nothing shows", "not behaviour", "Add coupons"]
    assert sorted(order, key=text.index) == order
    assert "none detected" not in text
    assert "none detected" in site.run("upgrade", "--from", "1.1", "--format", form).stdout


def test_a_downgrade_names_what_added_the_name(site):
    text = site.run("upgrade", "--from", "1.2", "--to", "1.1", "--format", "json").stdout
    lost = [c for c in json.loads(text)[0]["interface"] if c["name"] == "Coupon"]
    assert [(c["is_lost"], c["entries"][0]["number"]) for c in lost] == [(True, 6)]


@pytest.mark.parametrize(
    ("text", "qualified", "releases", "added", "removed"),
    [
        ("Coupon", "shop.coupons.Coupon", ["v1.2"], 6, None),
        ("ModuleNotFoundError: No module named 'shop.old'", "shop.old", ["v1.0"], None, 4),
        (
            "TypeError: Cart.add() got an unexpected keyword argument 'quiet'",
            "shop.cart.Cart.add(quiet)",
            ["v1.0"],
            None,
            2,
        ),
        ("ModuleNotFoundError: No module named 'shop.sums'", "shop.sums", [], 7, None),
    ],
)
def test_find_explains_a_version_that_is_too_old_or_too_new(site, text, qualified, releases, added, removed):
    best = json.loads(site.run("find", "-", "--format", "json", stdin=text).stdout)[0]
    numbers = [best[key] and best[key][0]["number"] for key in ("added_by", "removed_by")]
    assert (best["qualified"], best["releases"], numbers) == (qualified, releases, [added, removed])


def test_find_says_where_a_name_went_or_that_there_is_none(site):
    text = site.run("find", "ImportError: cannot import name 'total' from 'shop'").stdout
    assert "v1.0 to v1.2" in text
    assert "Removed by    #7 Sort the modules\n  Write shop.sums.total instead: its code went there." in text
    nothing = site.run("find", "--no-such-flag", "--format", "json")
    assert (nothing.stdout.strip(), "was found in octo/shop" in nothing.stderr) == ("[]", True)


def test_find_says_what_changed_a_name_that_stays(site):
    best = json.loads(site.run("find", "Cart.add", "--format", "json").stdout)[0]
    assert ([by["number"] for by in best["changed_by"]], best["changed_in"]) == ([2], "v1.1")
    text = site.run("find", "Cart.add").stdout
    assert "Changed by    #2 Tidy <b>up</b>\n  Change        In v1.1: shop.cart.Cart.add() no longer" in text
    assert json.loads(site.run("find", "Coupon", "--format", "json").stdout)[0]["changed_by"] is None


def test_find_says_where_it_could_not_read_a_name(tmp_path):
    repo = GitRepository(tmp_path / "shop.git")
    repo.commit("Start", files={"shop/__init__.py": INIT, "shop/cart.py": CART})
    repo.tag("v1.0")
    repo.commit("Compile the cart (#1)", files={"shop/cart.py": None, "shop/cart.pyx": CART})
    repo.tag("v1.1")
    site = site_of(repo, tmp_path)
    best = json.loads(site.run("find", "shop.cart.total", "--format", "json").stdout)[0]
    keys = "releases", "unknown_in", "on_branch", "removed_by"
    assert [best[key] for key in keys] == [["v1.0"], ["v1.1"], None, None]
    text = site.run("find", "shop.cart.total").stdout
    assert "Unknown in    v1.1, since" in text
    assert "On main       unknown, since" in text


def test_a_releases_page_opens_with_what_breaks_and_folds_the_rest(visit, site, axe):
    page = visit(site.root / "site", "changelog/octo-shop/release-octo.shop--v1.1.html")
    expect(page.locator(".pb-page h2").first).to_have_text("What breaks")
    expect(page.locator(".pb-made-by:visible")).to_have_text(
        ["#3 chore: refresh the tooling", "#4 Slim down", "#2 Tidy <b>up</b>"]
    )
    expect(page.get_by_text("shop.cart.helper")).to_be_hidden()
    page.get_by_text("1 change to names that nothing shows to be public").click()
    expect(page.get_by_text("shop.cart.helper")).to_be_visible()
    assert axe(page) == []
    page.get_by_role("link", name="#2", exact=True).click()
    advice = "What to write The signature changed: - add(item, quiet=False)+ add(item)"
    expect(page.locator(".pb-interface li")).to_have_text(
        [f"shop.Cart.add() no longer takes quiet. {advice}"]
    )


def test_unreleased_says_what_will_break(visit, site):
    page = visit(site.root / "site", "changelog/octo-shop/unreleased-octo.shop.html")
    expect(page.get_by_text("This compares main with v1.2.")).to_be_visible()
    expect(page.locator(".pb-interface").first).to_contain_text("Write shop.sums.total instead")


@pytest.fixture
def code(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/buy.py").write_text("from shop.cart import _cache\nfrom shop.old import pay\n")
    (tmp_path / "code/safe.py").write_text("try:\n    import shop.old\nexcept ImportError:\n    pass\n")
    return tmp_path / "code"


def test_a_change_to_what_the_code_uses_comes_first_even_if_it_is_not_public(tmp_path):
    repo = GitRepository(tmp_path / "shop.git")
    cart = "def total({0}): ...\ndef tax({0}): ...\ndef tip({0}): ...\n"
    files = {"shop/__init__.py": "from shop.cart import total", "shop/cart.py": cart.format("quiet=False")}
    repo.commit("Start", files=files | {"shop/till.py": "from shop.cart import tip"})
    repo.tag("v1.0")
    repo.commit("Speak up (#1)", files={"shop/cart.py": cart.format("")})
    repo.tag("v1.1")
    (code := tmp_path / "buy.py").write_text("from shop.till import tip\ntip()\n")
    site = site_of(repo, tmp_path)
    found = changes(site, "--from", "1.0", "--code", code)
    assert [(c["qualified"], c["public"], c["uses"]) for c in found] == [
        ("shop.cart.tip(quiet)", False, []),
        ("shop.total(quiet)", True, []),
        ("shop.cart.tax(quiet)", False, []),
    ]
    first, rest = site.run("upgrade", "--from", "1.0", "--code", code).stdout.split("\nWhat breaks\n")
    assert "shop.cart.tip() no longer takes quiet" in first
    assert "1 more change is to names that nothing shows to be public" in rest


def test_upgrade_points_at_the_lines_that_break(site, code):
    assert {change["uses"] for change in changes(site, "--from", "1.0")} == {None}
    found = {change["name"]: change for change in changes(site, "--from", "1.0", "--code", code)}
    location = {"file": "buy.py", "cell": None, "line": 1, "column": 1, "end_line": 1, "end_column": 29}
    details = {"certain": True, "doubt": None, "package": None, "first_release": "v1.1", "edit": None}
    assert found["_cache"]["uses"] == [location | details]
    assert [entry["number"] for entry in found["_cache"]["entries"]] == [1]
    assert found["refund"]["uses"] == []
    text = site.run("upgrade", "--from", "1.0", "--code", code).stdout
    assert text.split("\nWhat breaks your code\n")[1].split("\n\nWhat breaks\n")[0].splitlines() == [
        "  2 lines of your code will break, and 1 more may be affected. 2 files were searched.",
        "  shop.old.pay is removed. First in v1.1. #4 Slim down",
        "      buy.py:2",
        "    Nothing was found upstream on what to write instead.",
        "  shop.cart._cache is removed. First in v1.1. #1 Remove _cache",
        "      buy.py:1",
        "    Nothing was found upstream on what to write instead.",
        "",
        "How far you can go",
        "  No later release is safe. Lines that break: 2 from v1.1 to v1.2.",
        "",
        "What may affect your code",
        "  The module shop.old is removed. First in v1.1. #4 Slim down",
        "      safe.py:2: the code catches ImportError",
        "    Nothing was found upstream on what to write instead.",
    ]
    notes = site.run("upgrade", "--from", "1.0", "--code", code, "--format", "markdown").stdout
    assert notes.split("\n## ")[1].startswith("What breaks your code\n")
    assert "[#4](https://github.com/octo/shop/pull/4) Slim down\n    - `buy.py:2`\n" in notes


def test_the_exit_code_is_3_only_for_a_certain_break(shop, tmp_path, code):
    site = site_of(shop, tmp_path)
    assert "--code" in site.run("upgrade", "--from", "1.0", "--exit-code", exit_code=2).stderr
    history = {"repo": "octo/shop", "git": str(shop.path)}
    site.configure({"history": [history], "stack": {"code": ["../code"]}})
    site.run("upgrade", "--from", "1.0")
    site.run("upgrade", "--from", "1.0", "--exit-code", exit_code=3)
    site.run("upgrade", "--from", "1.1", "--exit-code")
    site.run("upgrade", "--from", "1.0", "--exit-code", "--code", code / "safe.py")
    site.configure({"history": [history | {"contents": False}], "stack": {"code": ["../code"]}})
    assert "not checked" in site.run("upgrade", "--from", "1.0", "--exit-code", exit_code=1).stderr


def test_a_project_in_another_language_is_not_called_unbroken(tmp_path):
    repo = GitRepository(tmp_path / "shop.git")
    for version, functions in (("v1.0", "func Pay() {}\n"), ("v2.0", "")):
        repo.commit(f"Work (#{version[1]})", files={"shop.go": f"package shop\n{functions}"})
        repo.tag(version)
    site = site_of(repo, tmp_path, pin="v1.0")
    code = site.write("app/main.py", "import os\n").parent
    assert json.loads(site.run("status", "--format", "json").stdout)["repositories"][0]["breaks"] is None
    assert (
        "The code was not compared" in site.run("upgrade", "--code", code, "--exit-code", exit_code=1).stdout
    )
    assert {entry["interface"] for entry in site.entries()} == {None}


def test_status_counts_breaks_as_upgrade_does(shop, tmp_path):
    site = site_of(shop, tmp_path, pin="v1.0")
    assert json.loads(site.run("status", "--format", "json").stdout)["repositories"][0]["breaks"] == 3
    assert "3 changes break the public interface." in site.run("upgrade").stdout
