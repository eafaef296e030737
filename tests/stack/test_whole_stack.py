"""`upgrade` for every pinned repository at once."""

import json

import pytest

from tests.repositories import GitRepository
from tests.support import Site


def project(name, *needs):
    return {"pyproject.toml": f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs)}\n'}


@pytest.fixture(scope="module")
def clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    calm, shop = GitRepository(folder / "calm.git"), GitRepository(folder / "shop.git")
    calm.commit("Start", files=project("calm") | {"calm/__init__.py": "def rest(): ...\n"})
    calm.tag("v1.0")
    for number in range(1, 301):
        calm.commit(f"Add style {number}{' and more' * 25} (#{number})")
    calm.tag("v1.1")
    shop.commit("Start", files=project("shop", "numpy>=1") | {"shop/__init__.py": "def pay(): ...\n"})
    shop.tag("v1.0")
    shop.commit("Slim down (#1)", files={"shop/__init__.py": ""})
    shop.commit("Tune the tax (#2)", files={"shop/tax.py": "RATE = 1\n"})
    needs = "numpy>=2", "six>=1", "attrs<20", "rich>=13; sys_platform=='win32'"
    shop.commit("Refresh (#3)", files=project("shop", *needs))
    shop.tag("v2.0")
    return calm.path, shop.path


def site_of(clones, folder, pins="calm==1.0\nshop==1.0\nNumPy==1.26.4\nsix==1.16\nattrs==25.1\nrich==12\n"):
    calm, shop = map(str, clones)
    history = [{"repo": "octo/calm", "git": calm}, {"repo": "octo/shop", "git": shop, "watch": ["tax.py"]}]
    site = Site(folder / "site", history=history, stack={"pins": ["pins.txt"], "code": ["app"]})
    site.write("pins.txt", pins)
    site.write("app/main.py", "import calm\nfrom shop import pay\n")
    return site


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_your_code_comes_first_then_your_watched_paths_then_the_rest(clones, tmp_path, form):
    text = site_of(clones, tmp_path).run("upgrade", "--format", form, "--exit-code", exit_code=3).stdout
    order = ["octo/shop: v1.0 to v2.0", "main.py:2", "It needs numpy>=2, and pins.txt:3 pins 1.26.4."]
    order += ["In your watched paths", "Tune the tax", "What breaks\n", "octo/calm: v1.0 to v1.1"]
    assert sorted(order, key=text.index) == order
    assert text.count("Tune the tax") == 1


def test_only_a_pin_that_the_target_leaves_out_conflicts(clones, tmp_path):
    _, shop = json.loads(site_of(clones, tmp_path).run("upgrade", "--format", "json").stdout)
    assert [(c["name"], c["pinned"]) for c in shop["conflicts"]] == [
        ("numpy", "1.26.4"),
        ("attrs", "25.1"),
        ("rich", "12"),
    ]
    assert [c["needed"] for c in shop["conflicts"]] == [">=2", "<20", '>=13 (if sys_platform == "win32")']
    assert [entry["number"] for entry in shop["watched"]] == [2]


def test_markdown_fits_a_comment_and_counts_what_it_cut(clones, tmp_path):
    text = site_of(clones, tmp_path).run("upgrade", "--format", "markdown").stdout
    assert 65_000 < len(text) <= 65_536
    assert text.endswith(f"- And {300 - text.count('Add style')} more.\n")
    assert "Refresh" in text


def test_a_repository_that_was_not_checked_is_no_success(clones, tmp_path):
    site_of(clones, tmp_path, "calm==1.0\n").run("upgrade", "calm", "--exit-code")
    failed = site_of(clones, tmp_path, "calm==1.0\nshop>=1\n").run("upgrade", "--exit-code", exit_code=1)
    assert "was not checked: octo/shop" in failed.stderr
