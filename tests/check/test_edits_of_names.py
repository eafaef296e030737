"""Edits of names that have moved or are renamed."""

import pytest

from pullbook.model.advice import NewName
from tests.check.editing import proven

FIRE, COOL = "def fire(pot, cone=6):\n    return pot\n", "def cool(pot):\n    return pot\n"
GLAZE = "def glaze(pot):\n    return pot\n"
OVEN = "class Oven:\n    def load(self, pot):\n        return pot\n"
MOVE = (
    {"kiln/tools.py": FIRE + COOL + GLAZE},
    {"kiln/tools.py": COOL, "kiln/heat.py": FIRE, "kiln/coat.py": GLAZE},
)
MOVED = {"kiln.tools.fire": "kiln.heat.fire", "kiln.tools.glaze": "kiln.coat.glaze"}
RENAME, RENAMED = (FIRE + COOL, FIRE.replace("fire", "bake") + COOL), {"kiln.fire": "kiln.bake"}
MODULE = {"kiln/tools.py": FIRE + COOL}, {"kiln/tools.py": None, "kiln/old/__init__.py": ""}
MODULE[1]["kiln/old/tools.py"] = FIRE + COOL
MODULE_MOVED = {"kiln.tools": proven("kiln.old.tools", "kiln.old.tools")}


def each_in_a_file(*diffs):
    return {f"use{number}.py": diff for number, diff in enumerate(diffs)}


def test_an_import_is_split_and_each_name_keeps_its_alias_and_comments(edited):
    files = each_in_a_file(
        """
        - from kiln.tools import fire as heat  # hot
        + from kiln.heat import fire as heat  # hot
        """,
        """
        - from kiln.tools import fire, cool, glaze  # noqa: F401
        + from kiln.tools import cool  # noqa: F401
        + from kiln.heat import fire  # noqa: F401
        + from kiln.coat import glaze  # noqa: F401
        """,
        """
          def run():
              from kiln.tools import (  # tools
        -         # It is slow.
        -         fire,  # hot
                  cool,  # cold
              )
        +     # It is slow.
        +     from kiln.heat import fire  # hot
        """,
        """
        - from kiln.tools import (fire,
        -                         glaze)
        + from kiln.heat import (fire,
        +                         )
        + from kiln.coat import glaze
        """,
        """
        - if input(): from kiln.tools import cool, fire; print('é')
        + if input(): from kiln.tools import cool; from kiln.heat import fire; print('é')
        """,
        """
        - from kiln.tools import cool, \\
        -     fire
        + from kiln.tools import cool
        + from kiln.heat import fire
        """,
    )
    findings = edited(*MOVE, files, MOVED)
    assert {finding.edit.works_with_old for finding in findings} == {False}
    assert len({finding.edit for finding in findings}) == len(files) < len(findings)


def test_an_attribute_is_spelt_from_its_new_module_which_is_imported_once(edited):
    files = each_in_a_file(
        """
          import kiln.tools
        + import kiln.heat
        - kiln.tools.fire(kiln.tools.fire(1)), kiln.tools.cool(2)
        - print(f"{kiln.tools.fire(3)}")
        + kiln.heat.fire(kiln.heat.fire(1)), kiln.tools.cool(2)
        + print(f"{kiln.heat.fire(3)}")
        """,
        """
          from kiln import tools
        + import kiln.heat
        - tools.fire(1)
        + kiln.heat.fire(1)
        """,
        "from kiln import tools\nkiln = 'mine'\ntools.fire(1)\n",
    )
    edited(*MOVE, files, MOVED)


def test_a_renamed_import_is_renamed_at_each_use(edited):
    diff = """
        - from kiln import cool, fire
        + from kiln import cool, bake
          import kiln as k
          def run(oven):
              "Calls fire."
        -     return fire(oven.fire), dict(fire=k.fire)  # fire
        +     return bake(oven.fire), dict(fire=k.bake)  # fire
    """
    edited(*RENAME, diff, RENAMED)


def test_a_renamed_import_keeps_its_word_where_a_new_one_may_change_the_meaning(edited):
    uses = [
        "fire(1)\ndef run(fire): return fire",
        "def run(bake): return fire(bake)",
        "fire(1)\n__all__ = ['fire']",
        "try: fire(1)\nexcept OSError as fire: print(fire)",
        "def run():\n    global bake\n    fire(1)",
        "fire(1)  # pullbook: ignore",
        "fire(1)\ndel fire",
        "",
    ]
    start = "- from kiln import fire\n+ from kiln import bake as fire\n"
    files = each_in_a_file(*(start + "".join(f"  {line}\n" for line in use.splitlines()) for use in uses))
    files |= {"shared.py": f"{start}  fire(1)\n", "user.py": "from shared import fire\nfire(2)\n"}
    edited(*RENAME, files, RENAMED)


def test_a_moved_module_is_followed_however_it_is_imported(edited):
    files = each_in_a_file(
        """
        - import kiln.tools
        - kiln.tools.fire(1)
        + import kiln.old.tools
        + kiln.old.tools.fire(1)
        """,
        "- import kiln.tools as t\n+ import kiln.old.tools as t\n  t.fire(1)\n",
        "- from kiln import tools\n+ from kiln.old import tools\n  tools.fire(1)\n",
        "- from kiln.tools import fire, cool\n+ from kiln.old.tools import fire, cool\n",
        "- from kiln.tools import *\n+ from kiln.old.tools import *\n",
    )
    assert all(finding.edit for finding in edited(*MODULE, files, MODULE_MOVED))


def test_a_module_stays_where_the_code_uses_what_it_lost_on_the_way(edited):
    files = each_in_a_file(
        "import kiln.tools as t\nt.cool(1)\n",
        """
        - from kiln.tools import fire, cool
        + from kiln.tools import cool
        + from kiln.old.tools import fire
        """,
    )
    edited(MODULE[0], MODULE[1] | {"kiln/old/tools.py": FIRE}, files, MODULE_MOVED)


def test_a_name_goes_to_another_package(edited):
    diff = "- from kiln import fire, cool\n+ from kiln import cool\n+ from forge import fire\n  fire(1)\n"
    (finding,) = edited(FIRE + COOL, COOL, diff, {"kiln.fire": proven("forge.fire", is_outside=True)})
    assert finding.edit.works_with_old is None


FILL = {"kiln.Oven.load": proven("kiln.Oven.fill", "kiln")}


def test_a_method_is_renamed(edited):
    diff = "  import kiln\n- kiln.Oven().load(1)\n+ kiln.Oven().fill(1)\n"
    edited(OVEN, OVEN.replace("load", "fill"), diff, FILL)


def test_a_name_that_the_old_version_has_for_something_else_may_not_work_there(edited):
    diff = "  import kiln\n- kiln.Oven().load(1)\n+ kiln.Oven().fill(1)\n"
    (finding,) = edited(f"{OVEN}    fill = None\n", OVEN.replace("load", "fill"), diff, FILL)
    assert finding.edit.works_with_old is None


def test_a_method_is_renamed_on_what_a_decorator_makes_of_a_function(edited):
    old = OVEN + "def oven(function) -> Oven:\n    return Oven()\n"
    diff = "  import kiln\n  @kiln.oven\n  def mine(): ...\n- mine.load(1)\n+ mine.fill(1)\n"
    edited(old, old.replace("load", "fill"), diff, FILL)


@pytest.mark.parametrize("own", ["load", "fill"])
def test_a_method_stays_if_the_code_has_its_own_by_either_name(edited, own):
    code = f"""
        import kiln
        class Mine(kiln.Oven):
            def {own}(self, pot): ...
        def run(oven: kiln.Oven):
            oven.load(1)
    """
    edited(OVEN, OVEN.replace("load", "fill"), code, FILL)


def test_a_deprecated_name_is_edited_unless_it_is_guarded(edited):
    bake = FIRE.replace("fire", "bake")
    warns = "import warnings\ndef fire(pot, cone=6):\n    warnings.warn('Use bake.', DeprecationWarning)\n"
    files = each_in_a_file(
        "  import kiln\n- kiln.fire(1)\n+ kiln.bake(1)\n",
        "import kiln\ntry:\n    kiln.fire(1)\nexcept AttributeError:\n    pass\n",
    )
    findings = edited(FIRE + bake, f"{warns}    return bake(pot, cone)\n{bake}", files, RENAMED)
    assert [finding.edit.works_with_old for finding in findings if finding.edit] == [True]


def test_a_guarded_line_an_accepted_line_and_a_notebook_stay(edited):
    files = each_in_a_file(
        "try:\n    from kiln import fire\nexcept ImportError:\n    fire = None\n",
        "from kiln import fire  # pullbook: ignore\n",
        "from kiln import (\n    fire,  # pullbook: ignore\n)\n",
    )
    files["book.ipynb"] = '{"cells": [{"cell_type": "code", "source": ["from kiln import fire"]}]}'
    edited(*RENAME, files, RENAMED)


@pytest.mark.parametrize("name", [NewName("kiln.bake", "kiln"), proven("kiln.roast")])
def test_a_name_needs_a_proof_and_must_be_there(edited, name):
    edited(*RENAME, "from kiln import fire\n", {"kiln.fire": name})


@pytest.mark.parametrize(
    ("new", "breaks", "works"),
    [
        ("def bake(pot):\n    return pot, 1\n", "(1, cone=9)", "(1)"),
        ("def bake(pot, cone=7):\n    return pot, 1\n", "(1)", "(1, 9)"),
        ("def bake(pot, cone=6):\n    return (pot,)\n", "(1)[1]", "(1)"),
        ("async def bake(pot, cone=6):\n    return pot, 1\n", "(1)[0]", ""),
    ],
)
def test_a_function_stays_where_its_new_name_would_hide_another_break(edited, new, breaks, works):
    files = each_in_a_file(
        f"from kiln import fire\nprint(fire{breaks})\n",
        f"import kiln\nprint(kiln.fire{breaks})\n",
        f"  import kiln\n- print(kiln.fire{works})\n+ print(kiln.bake{works})\n",
    )
    edited("def fire(pot, cone=6):\n    return pot, 1\n", new, files, RENAMED)


def test_a_method_stays_where_its_new_name_would_hide_another_break(edited):
    files = each_in_a_file(
        "import kiln\nkiln.Oven().load(pot=1)\n",
        "  import kiln\n- kiln.Oven().load(1)\n+ kiln.Oven().fill(1)\n",
    )
    edited(OVEN, OVEN.replace("load", "fill").replace("pot", "jug"), files, FILL)


def test_a_class_stays_if_another_file_needs_what_it_lost(edited):
    files = {
        "making.py": "from kiln import Oven as Hot\ndef make():\n    return Hot()\n",
        "using.py": "from making import make\nmake().load(1)\n",
        "apart.py": "- from kiln import Oven\n+ from kiln.heat import Oven\n  Oven()\n",
    }
    after = {"kiln/__init__.py": "", "kiln/heat.py": "class Oven: ...\n"}
    edited(OVEN, after, files, {"kiln.Oven": "kiln.heat.Oven"})


def test_a_class_stays_if_an_override_would_then_be_called_with_more(edited):
    old = OVEN + "    def run(self):\n        return self.load(1)\n"
    new = old.replace("self, pot", "self, pot, shelf=0").replace("load(1)", "load(1, shelf=2)")
    code = "from kiln import Oven\nclass Mine(Oven):\n    def load(self, pot): ...\n"
    edited(old, {"kiln/__init__.py": "", "kiln/heat.py": new}, code, {"kiln.Oven": "kiln.heat.Oven"})


PARSER = """
    import argparse
    def get_args():
        parser = argparse.ArgumentParser()
        parser.add_argument("--top-heat")
        parser.add_argument("--top-heat-rate")
        parser.add_argument("--soak-time")
        return parser.parse_args()
"""


def test_a_flag_and_its_parsed_option_are_renamed(edited):
    files = {
        "run.sh": """
              # --top-heat is in kelvin
              python -m kiln --soak-time 1 \\
            -   --top-heat-rate 2 --top-heat=3  # --top-heat
            +   --top-heat-rate 2 --peak-heat=3  # --top-heat
              python -m kiln --top-heat 3  # pullbook: ignore
              grep --top-heat notes
        """,
        "app.py": """
              import subprocess
              from kiln import get_args
            - subprocess.run(["python", "-m", "kiln", "--top-heat", "3"])
            + subprocess.run(["python", "-m", "kiln", "--peak-heat", "3"])
              args = get_args()
            - print(args.top_heat)
            + print(args.peak_heat)
        """,
    }
    names = {"--top-heat": "--peak-heat", "args.top_heat": "args.peak_heat"}
    edited(PARSER, PARSER.replace('top-heat"', 'peak-heat"'), files, names)


def test_an_error_is_renamed_where_it_is_caught_but_not_in_a_fallback(edited):
    error = "class Cracked(Exception): ...\n"
    diff = """
          import kiln
          try:
              print(1)
        - except (KeyError, kiln.Crack):
        + except (KeyError, kiln.Cracked):
              raise kiln.Crack
          if hasattr(kiln, "Crack"):
              try:
                  print(2)
              except kiln.Crack:
                  pass
    """
    edited(error + "Crack = Cracked\n", error, diff, {"kiln.Crack": "kiln.Cracked"})


@pytest.mark.parametrize(
    ("use", "name"),
    [("Urn()", "Pot"), ("isinstance(1, (int, Urn))", "Jar"), ("try: ...\n  except Urn: ...", "Jar")],
)
def test_a_subclass_does_not_become_its_base_if_the_code_tells_them_apart(edited, use, name):
    pot = "class Pot(Exception): ...\n"
    diff = f"- from kiln import Jar as Urn\n+ from kiln import {name} as Urn\n  {use}\n"
    edited(pot + "class Jar(Pot): ...\n", pot, diff, {"kiln.Jar": "kiln.Pot"})


def test_a_method_stays_on_a_parameter_that_may_be_given_an_object_of_the_codes_own(edited):
    oven = "class Oven:\n    def bake(self): ...\n"
    diff = """
          import kiln
          def run(oven: kiln.Oven):
              oven.fire()
        - kiln.Oven().fire()
        + kiln.Oven().bake()
    """
    files = {"app.py": diff, "fakes.py": "class Fake:\n    def fire(self): ...\n"}
    edited(oven + "    fire = bake\n", oven, files, {"kiln.Oven.fire": "kiln.Oven.bake"})


@pytest.mark.parametrize("setting", ["mock.patch('kiln.fire', create=True)", "kiln.__dict__['fire'] = print"])
def test_a_name_stays_if_another_file_sets_it_through_a_string(edited, setting):
    files = {"app.py": "import kiln\nkiln.fire(1)\n", "own.py": f"import kiln, mock\n{setting}\n"}
    edited(*RENAME, files, RENAMED)
