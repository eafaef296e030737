"""`log --mine`, asked of a repository in which each pull request makes one edit."""

import csv
import io
import json
from textwrap import dedent

import pytest

from tests.repositories import GitRepository
from tests.support import Site, pull

OVEN = '''\
import torch

from kiln.fuel import Tank, burn

LIMIT = 900
SPARE = 1


class Base:
    def __init__(self):
        self.door = "shut"

    def cool(self):
        return "slowly"


class Oven(Base):
    """Bakes.

    def not_a_method(self):
    """

    shelves = 2

    def __init__(self, tank: Tank):
        super().__init__()
        self.tank = tank

    def bake(self, hours):
        # Heat first.
        if hours:
            self.tank.drain()
            burn(hours)
        return 'baked'

    def clean(self):
        return "clean"


class Layer(torch.nn.Module):
    def forward(self, x):
        return x + 1

    def describe(self):
        return "a layer"


class Glaze:
    def mix(self):
        return "mixed"

    def shine(self):
        return "bright"
'''
FUEL = """\
def burn(hours):
    return spark() * hours


def spark():
    return 3


class Tank:
    def drain(self):
        return "drained"
"""
APP = """\
from kiln import Oven
from kiln.oven import LIMIT, Glaze, Layer


class Matte(Glaze):
    def dry(self):
        return LIMIT


oven = Oven(None)
oven.bake(2)
oven.cool()
model = Layer()
"""
BAKE, BURN = "kiln.oven.Oven.bake", "kiln.fuel.burn"
# Each is a title, a text with what replaces it, and the touches. The pin has the first.
EDITS = [
    ("Fix the first bake", "'baked'", "'done'", [(BAKE, None)]),
    ("Reword a comment", "# Heat first.", "# Warm up.", []),
    ("Reword a docstring", "Bakes.", "It bakes.", []),
    ("Use double quotes", "'done'", '(\n            "done"\n        )', []),
    ("Annotate", "def bake(self, hours):", "def bake(self, hours: int) -> str:", []),
    ("Always burn", "            burn(hours)", "        burn(hours)", [(BAKE, None)]),
    ("Fix the burn", "spark() * hours", "spark() * hours * 2", [(BURN, BAKE)]),
    ("Change what is two calls away", "return 3", "return 4", []),
    ("Drain by an inferred type", '"drained"', '"empty"', [("kiln.fuel.Tank.drain", BAKE)]),
    ("Change an unused method", 'return "clean"', 'return "cleaner"', []),
    ("Raise the limit", "LIMIT = 900", "LIMIT = 950", [("kiln.oven.LIMIT", None)]),
    ("Change an unused constant", "SPARE = 1", "SPARE = 2", []),
    ("Add a shelf", "shelves = 2", "shelves = 3", [("kiln.oven.Oven.shelves", None)]),
    ("Open the door", '"shut"', '"open"', [("kiln.oven.Base.__init__", "kiln.oven.Oven.__init__")]),
    ("Add two", "x + 1", "x + 2", [("kiln.oven.Layer.forward", None)]),
    ("Describe otherwise", '"a layer"', '"one layer"', []),
    ("Change what a subclass inherits", '"mixed"', '"stirred"', [("kiln.oven.Glaze.mix", None)]),
    ("Override", "def clean(", "def cool(self): ...\n\n    def clean(", [("kiln.oven.Base.cool", None)]),
    ("Remove shine", "def shine(self):", "def dull(self, more):", [("kiln.oven.Glaze.shine", None)]),
]


def site_of(folder, repo, code, **history):
    history = {"repo": "octo/kiln", "git": str(repo.path), **history}
    site = Site(folder / "site", history=[history], stack={"code": ["app"]})
    for name, text in code.items():
        site.write(f"app/{name}", text)
    return site


def touches(site, *arguments):
    entries = site.entries("--mine", *arguments)
    return {entry["number"]: [tuple(touch.values()) for touch in entry["touches"]] for entry in entries}


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    repo = GitRepository(tmp_path_factory.mktemp("kiln") / "kiln.git")
    files = {"kiln/__init__.py": "from kiln.oven import Oven\n", "kiln/oven.py": OVEN, "kiln/fuel.py": FUEL}
    repo.commit("Start (#100)", files=files)
    for number, (title, old, new, _) in enumerate(EDITS, 1):
        (path,) = (path for path in files if old in files[path])
        files[path] = files[path].replace(old, new)
        repo.commit(f"{title} (#{number})", files={path: files[path]})
        if number == 1:
            repo.tag("v1.0")
    repo.tag("v2.0")
    fuel = files["kiln/fuel.py"]
    repo.commit("Rename the file (#30)", files={"kiln/fuel.py": None, "kiln/gas.py": fuel})
    repo.commit("Burn less (#31)", files={"kiln/gas.py": (fuel := fuel.replace("* 2", "/ 2"))})
    repo.commit("Rename burn (#32)", files={"kiln/gas.py": (fuel := fuel.replace("def burn", "def fire"))})
    tried, kept = ({"kiln/gas.py": fuel.replace("/ 2", text)} for text in ("/ 3", "/ 2  # as before"))
    repo.merge_pull(33, "Try and undo", "Try", "Undo", files=[tried, kept])
    repo.merge_pull(34, "Fire less", "Less", "Tell", files=[tried, {"README.md": "Less."}])
    repo.commit("Stop exporting the oven (#35)", files={"kiln/__init__.py": ""})
    return repo


@pytest.fixture(scope="module")
def site(kiln, tmp_path_factory):
    return site_of(tmp_path_factory.mktemp("mine"), kiln, {"app.py": APP}, pin="v1.0")


@pytest.mark.parametrize("number", range(1, len(EDITS) + 1), ids=[edit[0] for edit in EDITS])
def test_an_entry_is_marked_by_definition(site, number):
    assert touches(site).get(number, []) == EDITS[number - 1][3]


def test_a_definition_is_followed_through_moves_renames_and_merges(site):
    burn = [(BURN, BAKE)]
    assert touches(site, "--from", "v2.0") == {
        30: [("kiln.fuel.Tank.drain", BAKE), *burn],
        31: burn,
        32: burn,
        34: burn,
        35: [("kiln.oven.Oven", None)],
    }


def test_fixes_that_the_pin_lacks_come_first_and_filters_compose(site):
    lines = site.run("log", "--mine", "--grep", "fix", "--grep", "limit").stdout.splitlines()
    assert [line.rpartition("  ")[2] for line in lines] == [
        "Fixes that your pin lacks",
        "Fix the burn",
        f"changes {BURN} (through {BAKE})",
        "",
        "Other changes that your pin lacks",
        "Raise the limit",
        "changes kiln.oven.LIMIT",
        "",
        "Changes that your pin has",
        "Fix the first bake",
        f"changes {BAKE}",
    ]


def test_every_format_names_the_definition(site):
    def printed(form):
        return site.run("log", "--mine", "--grep", "fix", "--from", "pin", "--format", form).stdout

    (row,) = csv.DictReader(io.StringIO(printed("csv")))
    assert (row["number"], row["in_pin"], row["touches"]) == ("7", "no", f"{BURN} (through {BAKE})")
    assert [entry["in_pin"] for entry in json.loads(printed("json"))] == ["no"]
    assert "## Fixes that your pin lacks\n\n- Fix the burn" in printed("markdown")
    assert f"changes {BURN} (through {BAKE})" in printed("markdown")


def test_without_a_pin_the_code_is_read_at_the_start_and_read_again_when_edited(kiln, tmp_path):
    site = site_of(tmp_path, kiln, {"app.py": "from kiln.oven import SPARE\n"})
    assert list(touches(site, "--from", "v1.0")) == [12]
    assert "no pin, so your code was read against v2.0" in site.run("log", "--mine").stderr
    site.write("app/app.py", "import os\n")
    assert "no use of a definition of octo/kiln" in site.run("log", "--mine").stderr


def test_it_needs_code(tmp_path):
    assert "--mine needs your code" in Site(tmp_path).run("log", "--mine", exit_code=2).stderr


def test_files_that_were_not_read_give_no_empty_answer(kiln, tmp_path):
    site = site_of(tmp_path, kiln, {"app.py": APP}, pin="v1.0", contents=False)
    assert "not traced: octo/kiln: its files were not read" in site.run("log", "--mine", exit_code=1).stderr


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0"])
def test_a_clone_that_lacks_files_gives_no_empty_answer(kiln, tmp_path, option):
    clone = kiln.clone(tmp_path / "partial.git", "--bare", option)
    site = site_of(tmp_path, kiln, {"app.py": APP}, pin="v1.0", git=str(clone))
    assert "not traced: octo/kiln" in site.run("log", "--mine", exit_code=1).stderr


def test_what_cannot_be_traced_is_named(tmp_path):
    repo = GitRepository(tmp_path / "kiln.git")
    old = "def fire(mode=0644):\n    say(ur'hot', 10L)\n    raise Error, 'hot', trace\n"
    repo.commit("Start in Python 2 (#1)", files={"kiln/__init__.py": old})
    stub = {"kiln/fast.pyi": "def spin(): ...\n"}
    repo.commit("Port (#2)", files={"kiln/__init__.py": "def fire(): ...\n", **stub})
    repo.tag("v1.0")
    repo.commit("Slip (#3)", files={"kiln/__init__.py": "def fire(:\n"})
    code = {"app.py": "from kiln import fire\nfrom kiln.fast import spin\n", "bad.py": "import kiln\n(\n"}
    site = site_of(tmp_path, repo, code, pin="v1.0")
    site.seed(pull(9, "Not merged", "octo/kiln", state="OPEN"))
    said = site.run("log", "--mine").stderr
    assert list(touches(site)) == [2, 1]
    for gap in (
        "a file of #3 was not read",
        "behind kiln.fast.spin",
        "not traced: bad.py",
        "1 entry not traced",
    ):
        assert gap in said
    assert "#3" not in site.run("log", "--mine", "--to", "v1.0").stderr


def test_setting_a_property_changes_only_the_setter_and_an_attribute_is_what_sets_it(tmp_path):
    text = dedent("""\
        class Base:
            @property
            def heat(self): ...

        class Oven(Base):
            def warm(self):
                self.heat = 10
                self.door = 20
                self.light = 30
        """)
    repo = GitRepository(tmp_path / "kiln.git")
    repo.commit("Start (#9)", files={"kiln/__init__.py": text})
    repo.tag("v1.0")
    edits = [
        ("10", "11"),
        ("20", "21"),
        ("30", "31"),
        ("(Base):", "(Base):\n    door: int"),
        ("...", "return 4"),
    ]
    for number, edit in enumerate(edits, 1):
        repo.commit(f"Edit (#{number})", files={"kiln/__init__.py": (text := text.replace(*edit))})
    code = {"app.py": "from kiln import Oven\nprint(Oven().heat, Oven().door)\n"}
    site = site_of(tmp_path, repo, code, pin="v1.0")
    assert touches(site, "--from", "pin") == {2: [("kiln.Oven.door", None)], 5: [("kiln.Base.heat", None)]}


def test_c_functions_are_traced_to_their_bodies_and_what_those_call(tmp_path):
    source = dedent("""\
        #include "kiln.h"
        static int check(int heat) { return heat > 0; }

        int kiln_fire(int heat)
        {
        #ifdef HOT
            if (heat > 9) { /* too hot */
        #else
            if (heat > 5) {
        #endif
                return -1;
            }
            return check(heat);
        }

        PROFILED(int, kiln_cool, (), void)
        {
            return 10;
        }

        int kiln_clean(void) {
            return 20;
        }
        """)
    header = "int kiln_fire(int heat);\nint kiln_cool(void);\nint kiln_clean(void);\n"
    repo = GitRepository(tmp_path / "kiln.git")
    build = "install(FILES include/kiln.h DESTINATION include)\n"
    repo.commit("Start (#9)", files={"include/kiln.h": header, "src/kiln.c": source, "CMakeLists.txt": build})
    repo.tag("v1.0")
    edits = [("-1", "-2"), ("> 0", "> 1"), ("too hot", "hot"), ("20", "21"), ("10", "11")]
    for number, edit in enumerate(edits, 1):
        repo.commit(f"Edit (#{number})", files={"src/kiln.c": (source := source.replace(*edit))})
    repo.commit("Widen (#6)", files={"include/kiln.h": header.replace("int heat", "long heat")})
    code = {"main.c": "#include <kiln.h>\nint main(void) { return kiln_fire(1) + kiln_cool(); }\n"}
    fire = "kiln.h:kiln_fire"
    assert touches(site_of(tmp_path, repo, code, pin="v1.0"), "--from", "pin") == {
        1: [(fire, None)],
        2: [("check", fire)],
        5: [("kiln.h:kiln_cool", None)],
        6: [(fire, None)],
    }


def test_a_backport_marks_its_original_though_only_the_pins_branch_has_the_name(tmp_path):
    repo = GitRepository(tmp_path / "kiln.git")
    repo.commit("Start (#1)", files={"kiln/__init__.py": "def fire():\n    return 1\n"})
    repo.tag("v1.0")
    repo.branch("stable")
    repo.commit("Rewrite (#2)", files={"kiln/__init__.py": "def heat():\n    return 2\n"})
    fix = repo.commit("Fix a leak (#3)", files={"kiln/__init__.py": "def heat():\n    return 3\n"})
    message = f"Fix a leak (#3)\n\n(cherry picked from commit {fix})"
    repo.commit(message, "stable", files={"kiln/__init__.py": "def fire():\n    return 3\n"})
    repo.tag("v1.0.1", "stable")
    assert list(touches(site_of(tmp_path, repo, {"a.py": "from kiln import fire\n"}, pin="v1.0"))) == [
        3,
        2,
        1,
    ]


def test_grep_matches_from_the_start_of_a_word_or_of_a_part_of_an_identifier(tmp_path):
    site = Site(tmp_path)
    titles = [
        "Add provenance",
        "FINANCE",
        "Skip NaNs",
        "Add is_nan",
        "Add isNaN",
        "Größe: HTTPError -fPIC 修正",
    ]
    site.seed(*(pull(number, title) for number, title in enumerate(titles, 1)))

    def found(text):
        return sorted(entry["number"] for entry in site.entries("--grep", text))

    assert found("nan") == [3, 4, 5]
    assert (found("add is"), found("_nan"), found("ance")) == ([4, 5], [4], [])
    assert [found(text) for text in ("error", "-fpic", "正", "GRÖSSE", "rror")] == [[6], [6], [6], [6], []]


def test_a_base_s_type_arguments_are_annotations(tmp_path):
    repo = GitRepository(tmp_path / "kiln.git")
    for number, base in enumerate(["list[int]", "list[str]", "set[str]"], 1):
        repo.commit(f"Edit (#{number})", files={"kiln/__init__.py": f"class Oven({base}): ...\n"})
        repo.tag(f"v1.{number}")
    site = site_of(tmp_path, repo, {"app.py": "from kiln import Oven\nOven()\n"}, pin="v1.1")
    assert list(touches(site, "--from", "pin")) == [3]
