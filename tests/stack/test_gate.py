"""`upgrade --exit-code` passes only if all was read, and the report names what was not."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pullbook.check.code.folders import UserCode
from tests.repositories import GitRepository, git
from tests.support import Site

NOBODY = 65534
ALL_CLEARS = ("No line of your code", "none detected", "No public name", "does not use")


def library(folder, name, old, new):
    repo = GitRepository(folder / f"{name}.git")
    repo.commit("Start (#1)", files={"pyproject.toml": f'[project]\nname = "{name}"\n'} | old)
    repo.tag("v1.0")
    repo.commit("Rework (#2)", files=new)
    repo.tag("v2.0")
    return {"repo": f"octo/{name}", "git": str(repo.path)}


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    return library(
        tmp_path_factory.mktemp("calm"), "calm", {"calm/__init__.py": "def rest(): ...\n"}, {"a": ""}
    )


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    sides = ({"shop/__init__.py": text} for text in ("def pay(): ...\n", "\n"))
    return library(tmp_path_factory.mktemp("shop"), "shop", *sides)


def site_of(folder, *history, pins="calm==1.0\nshop==1.0\n", code="import calm\ncalm.rest()\n"):
    site = Site(folder / "site", history=list(history), stack={"pins": ["requirements.txt"], "code": ["app"]})
    site.write("requirements.txt", pins)
    site.write("app/main.py", code)
    return site


def unchecked(site, *arguments):
    """What a failed gate lists, once every format is seen to name it and to give no all-clear."""
    text, markdown, data = (
        site.run("upgrade", *arguments, "--exit-code", "--format", form, exit_code=1).stdout
        for form in ("text", "markdown", "json")
    )
    found = [(each["subject"], each["place"]) for each in json.loads(data)[0]["unchecked"]]
    for report in (text, markdown):
        assert "What was not checked" in report.splitlines()[0]
        assert [place for _, place in found if place not in report] == []
        assert [said for said in ALL_CLEARS if said in report] == []
    return found


def test_an_all_clear_counts_its_uses_and_an_unused_repository_is_called_so(calm, shop, tmp_path):
    site = site_of(tmp_path, calm, shop)
    text = site.run("upgrade", "--exit-code").stdout
    assert text.count("No line of your code was found to break. 2 uses were checked.") == 1
    assert "Your code does not use octo/shop" in text
    moves = json.loads(site.run("upgrade", "--format", "json").stdout)
    assert [(move["uses_checked"], move["unchecked"]) for move in moves] == [(2, []), (0, [])]


@pytest.mark.parametrize("is_alone", [False, True])
@pytest.mark.parametrize(
    "setting", [{"git": None}, {"git": "../gone"}, {"branches": ["old"]}, {"contents": False}]
)
def test_a_repository_that_was_not_read_fails(calm, shop, tmp_path, setting, is_alone):
    broken = {key: value for key, value in (shop | setting).items() if value is not None}
    site = site_of(tmp_path, broken) if is_alone else site_of(tmp_path, calm, broken)
    assert unchecked(site) == unchecked(site, "shop", "--from", "1.0") == [("repository", "octo/shop")]


@pytest.mark.parametrize("packages", [{}, {"packages": ["shop"]}])
@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_clone_without_its_files_fails(calm, shop, tmp_path, left_out, packages):
    git(shop["git"], "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--bare", f"--filter={left_out}", f"file://{shop['git']}", "partial.git")
    site = site_of(tmp_path, calm, shop | {"git": "../partial.git"} | packages)
    assert unchecked(site) == [("repository", "octo/shop")]


def test_with_nothing_to_compare_json_keeps_its_keys(calm, tmp_path):
    (whole,) = json.loads(site_of(tmp_path, calm).run("upgrade", "--format", "json").stdout)
    site = site_of(tmp_path, calm, pins="calm>=1\n")
    assert unchecked(site) == [("repository", "octo/calm")]
    (blank,) = json.loads(site.run("upgrade", "--exit-code", "--format", "json", exit_code=1).stdout)
    assert (list(blank), blank["gained"]) == (list(whole), None)


def test_a_file_of_pins_that_was_not_read_fails_and_status_says_so(calm, tmp_path):
    site = site_of(tmp_path, calm, pins="calm==1.0\n-r gone.txt\n")
    assert unchecked(site) == [("pins", "gone.txt")]
    for form in ("text", "markdown"):
        said = site.run("status", "--format", form).stdout
        assert ("Not checked: gone.txt" in said, "none detected" in said) == (True, False)
    assert json.loads(site.run("status", "--format", "json").stdout)["unchecked"][0]["place"] == "gone.txt"
    site.run("upgrade", "--from", "1.0", "--exit-code")


@pytest.mark.parametrize(("more", "safe"), [("", "v2.0"), ("-r gone.txt\n", None)])
def test_no_release_is_called_safe_from_a_pin_that_may_be_another(calm, tmp_path, more, safe):
    site = site_of(tmp_path, calm, pins=f"calm==1.0\n{more}")
    pinned, given, status = (
        json.loads(site.run(*words, "--format", "json").stdout)
        for words in (["upgrade"], ["upgrade", "--from", "1.0"], ["status"])
    )
    assert [each[0]["newest_safe"] for each in (pinned, status["repositories"], given)] == [
        safe,
        safe,
        "v2.0",
    ]


@pytest.mark.parametrize(
    ("script", "is_open"),
    [
        ("pip install -r $R; pip install calm==1.0", False),
        ("pip install calm==1.0 -r $R; pip install lib -c $C", False),
        ("pip install -r $R; git clone -b v1.0 $HUB/octo/calm; cd calm; python setup.py install", False),
        ("pip install calm==1.0; pip install -r $R", True),
        ("pip install calm==1.0; pip install $MORE", True),
        ("pip install -r $R; if test -f a; then pip install calm==1.0; fi", True),
    ],
)
def test_a_gap_fails_only_if_it_may_change_the_pin(calm, tmp_path, script, is_open):
    site = Site(tmp_path / "site", history=[calm], stack={"pins": ["a.sh"], "code": ["a.sh"]})
    site.write("a.sh", f"HUB=https://github.com\n{script}")
    (move,) = json.loads(
        site.run("upgrade", "--exit-code", "--format", "json", exit_code=int(is_open)).stdout
    )
    assert (move["from"], [each["place"] for each in move["unchecked"]] == ["a.sh:2"]) == ("v1.0", is_open)


def test_a_gap_may_hide_a_pin_that_is_not_set_and_fails_no_build(calm, shop, tmp_path):
    for history, exit_code in (([calm, shop], 1), ([calm, shop | {"pin": "v1.0"}], 0)):
        site = Site(tmp_path / "site", history=history, stack={"pins": ["a.sh"], "code": ["a.sh"]})
        site.write("a.sh", "pip install -r gone.txt calm==1.0")
        said = site.run("upgrade", "--exit-code", exit_code=exit_code).stdout
        assert ("change the pin of octo/shop." in said) == bool(exit_code)
    assert "warning: a.sh:1: the file of requirements" in site.run("build", "--strict").stderr


def test_a_repository_that_is_imported_and_has_no_pin_fails(calm, shop, tmp_path):
    site = site_of(tmp_path, calm, shop, pins="calm==1.0\nshop-gpu==1.0\n")
    site.run("upgrade", "--exit-code")
    site.write("app/buy.py", "import os, shop as store\n")
    assert unchecked(site) == [("repository", "octo/shop")]


def test_a_namesake_or_a_word_in_prose_does_not_fail(tmp_path):
    files = {"shop/__init__.py": "\n", "tools/__init__.py": "\n", "include/shop/util.h": "int shop_open();\n"}
    site = site_of(tmp_path, library(tmp_path, "shop", files, {"a": ""}), code="import shop, tools.own\n")
    site.write("app/tools/own.py", "\n")
    site.write("app/util.h", "\n")
    site.write("app/own.c", '#include "util.h"\n')
    site.write("app/a.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": ["Go to a shop."]}]}))
    site.run("upgrade", "--exit-code")
    site.write("app/a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": ["import shop"]}]}))
    site.run("upgrade", "--exit-code")
    site.write("app/a.pyx", "import shop\n")
    (site.root / "empty").mkdir()
    folders = ("--code", str(site.root / "app"), "--code", str(site.root / "empty"))
    assert unchecked(site, *folders) == [("code", "a.pyx"), ("code", "empty")]


def test_a_break_outranks_what_was_not_checked_and_no_path_hides_it(shop, tmp_path):
    site = site_of(tmp_path, shop, {"repo": "octo/calm"}, code="from shop import pay\n")
    text = site.run("upgrade", "--exit-code", "--path", "docs", exit_code=3).stdout
    assert "octo/calm: it is not synced yet" in text
    assert "1 line of your code will break. The check is incomplete" in text


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("big.py", b"#\n" * 2_600_000),
        ("bad.py", b"import calm\ndef ("),
        ("latin.py", b"import calm\nx = '\xe9'\n"),
        ("wide.sh", "python -m calm".encode("utf-16")),
        ("deep.py", b"import calm\nx = " + b"-" * 100_000 + b"1"),
        ("try.ipynb", b'{"cells": [{"source": "import os\\nimport calm"}]}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_code_that_was_not_read_fails(calm, tmp_path, name, data):
    site = site_of(tmp_path, calm)
    (site.root / "app" / name).write_bytes(data)
    assert unchecked(site) == [("code", name)]
    site.write("app/.gitignore", name)
    site.run("upgrade", "--exit-code")


def test_a_broken_link_fails_if_it_may_have_led_to_code(calm, tmp_path):
    site = site_of(tmp_path, calm)
    for name in ("lib", "util.py", "weights.bin"):
        (site.root / "app" / name).symlink_to("nowhere")
    assert unchecked(site) == [("code", "lib"), ("code", "util.py")]


def test_a_linked_folder_is_read_once(shop, tmp_path):
    site = site_of(tmp_path, shop)
    site.write("common/buy.py", "from shop import pay\n")
    (site.root / "app/common").symlink_to("../common")
    (site.root / "common/again").symlink_to(".")
    assert "1 line of your code will break. 2 files" in site.run("upgrade", "--exit-code", exit_code=3).stdout


@pytest.mark.parametrize(
    ("name", "mode", "failed"), [("lib", 0, "lib"), ("lib/a.py", 0, "lib/a.py"), ("lib", 0o444, "lib/a.py")]
)
def test_what_may_not_be_read_is_noted(name, mode, failed):
    user = os.geteuid()
    with TemporaryDirectory() as scratch:  # pytest's own folder is closed to other users
        top = Path(scratch).resolve()
        top.chmod(0o755)
        (top / "lib").mkdir()
        (top / "lib/a.py").write_text("import calm\n")
        (top / name).chmod(mode)
        os.seteuid(user or NOBODY)  # root may read anything
        try:
            failures = UserCode([top]).failures
        finally:
            os.seteuid(user)
    assert failures == {top / failed: "Permission denied"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.go", "// #include <net/verbs.h>\n"),
        ("a.cpp", '#include "all.h"\nint x = net_open();\n'),
        ("a.py", "import ctypes\nctypes.CDLL(path).net_open()\n"),
    ],
)
def test_a_c_library_passes_only_for_code_that_cannot_use_it(tmp_path, name, text):
    net = library(
        tmp_path, "net", {"include/net/verbs.h": "int net_open(void);\n"}, {"include/net/verbs.h": "\n"}
    )
    site = site_of(tmp_path, net | {"pin": "v1.0"})
    site.write("app/own.c", "#include <stdio.h>\n")
    assert "Your code does not use octo/net" in site.run("upgrade", "--exit-code").stdout
    site.write(f"app/{name}", text)
    assert unchecked(site) == [("code", name)]


@pytest.mark.parametrize(
    ("old", "new", "code", "place"),
    [
        ({"shop/tax.py": "def ("}, {"shop/tax.py": "\n"}, "from shop.tax import rate", ("use", "main.py:1")),
        ({"shop/tax.pyx": "\n"}, {"a": ""}, "from shop.tax import rate", ("use", "main.py:1")),
        ({"till/__init__.py": "\n"}, {"a": ""}, "import till", ("code", "main.py")),
        (
            {"shop/cli.py": "p.add_argument('--in-cash')"},
            {"shop/cli.py": "p.add_argument(f'--{name}')"},
            "run(['shop', '--in-cash'])",
            ("use", "main.py:1"),
        ),
    ],
)
def test_a_use_of_what_was_not_compared_fails(tmp_path, old, new, code, place):
    shop = library(tmp_path, "shop", {"shop/__init__.py": "\n"} | old, new)
    assert unchecked(site_of(tmp_path, shop, code=code)) == [place]
    site_of(tmp_path, shop, code="import shop\n").run("upgrade", "--exit-code")


def test_an_installed_command_launches_its_project(tmp_path):
    packaging = '[project]\nname = "shop"\n[project.scripts]\ntill = "shop:main"\n'
    old = {"pyproject.toml": packaging, "shop/__init__.py": "p.add_argument('--in-cash')\n"}
    site = site_of(tmp_path, library(tmp_path, "shop", old, {"shop/__init__.py": "\n"}))
    site.write("app/run.sh", "till --in-cash\n")
    site.write("app/Makefile", "pay:\n\ttill --in-cash\n")
    text = site.run("upgrade").stdout
    assert ("run.sh:1" in text, "Makefile:2" in text) == (True, True)


@pytest.mark.parametrize("code", ["import shop", "from shop import pay", "import shop.cart as cart"])
def test_an_import_of_a_renamed_package_breaks(tmp_path, code):
    files = {"__init__.py": "def pay(): ...\n", "cart.py": "\n"}
    old = {f"shop/{name}": text for name, text in files.items()}
    new = {f"store/{name}": text for name, text in files.items()} | dict.fromkeys(old)
    shop = library(tmp_path, "shop", old, new | {"pyproject.toml": '[project]\nname = "store"\n'})
    site = site_of(tmp_path, shop | {"pin": "v1.0"}, code=code)
    text = site.run("upgrade", "--exit-code", exit_code=3).stdout
    assert ("main.py:1" in text, "not checked" in text) == (True, False)


@pytest.mark.parametrize(
    ("pins", "exit_code"), [("shop==1.0", 3), ("shop==1.0\nstore; os_name == 'nt'", 3), ("", 1)]
)
def test_a_package_that_was_renamed_and_left_a_stub_is_still_checked(calm, tmp_path, pins, exit_code):
    new = {"shop/__init__.py": None, "store/__init__.py": "\n"}
    names = {"pyproject.toml": "store", "stub/pyproject.toml": "shop"}
    new |= {path: f'[project]\nname = "{name}"\n' for path, name in names.items()}
    shop = library(tmp_path, "shop", {"shop/__init__.py": "\n"}, new)
    site = site_of(tmp_path, calm, shop, pins=f"calm==1.0\n{pins}", code="import shop\n")
    assert "main.py" in site.run("upgrade", "--exit-code", exit_code=exit_code).stdout
