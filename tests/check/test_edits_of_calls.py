"""Edits of arguments, and of the overrides that must take more."""

import pytest

from pullbook.check.ty.server import TyServer
from pullbook.model.advice import NewName


def fire(parameters):
    return f"def fire({parameters}):\n    return pot\n"


HEAT = {"kiln.fire(cone)": "kiln.fire(heat)"}


def test_a_keyword_is_renamed_in_place(edited):
    diff = """
          from kiln import fire
          fire(
              'é',
        -     cone  = 9,  # cone
        +     heat  = 9,  # cone
          )
        - fire('é', cone=fire(1, cone=2))
        + fire('é', heat=fire(1, heat=2))
          fire(1, **{"cone": 9})
    """
    findings = edited(fire("pot, cone=6"), fire("pot, heat=6"), diff, HEAT)
    assert [finding.edit and finding.edit.works_with_old for finding in findings] == [False, False, None]


@pytest.mark.parametrize("name", [None, NewName("kiln.fire(heat)", is_renamed=True)])
def test_an_argument_is_never_dropped_or_renamed_on_a_guess(edited, name):
    code = "import kiln\nkiln.fire(1, cone=9)\n"
    edited(fire("pot, cone=6"), fire("pot, heat=6"), code, {"kiln.fire(cone)": name})


def test_a_keyword_stays_if_the_call_has_its_new_name_too(edited):
    diff = "  import kiln\n  kiln.fire(1, cone=9, heat=8)\n- kiln.fire(1, cone=9)\n+ kiln.fire(1, heat=9)\n"
    findings = edited(fire("pot, heat=6, cone=6"), fire("pot, heat=6"), diff, HEAT)
    assert findings[1].edit.works_with_old


@pytest.mark.parametrize(("new", "more"), [("pot, heat=6", ", soak=1"), ("pot, heat=6, soak=1", "")])
def test_half_a_call_is_not_mended_if_that_would_hide_the_rest(edited, new, more):
    edited(fire("pot, cone=6, soak=0"), fire(new), f"import kiln\nkiln.fire(1, cone=9{more})\n", HEAT)


def test_half_a_call_is_mended_if_the_rest_is_still_found(edited):
    diff = "  import kiln\n- kiln.fire(1, cone=9, soak=1)\n+ kiln.fire(1, heat=9, soak=1)\n"
    findings = edited(fire("pot, heat=6, cone=6, soak=0"), fire("pot, heat=6"), diff, HEAT)
    assert sorted(bool(finding.edit) for finding in findings) == [False, True]


def test_arguments_that_must_be_named_are(edited):
    diff = """
          from functools import partial
          import kiln
        - kiln.fire((1), (2), 3)
        + kiln.fire((1), cone=(2), soak=3)
          kiln.fire(
              1,  # the pot, (or jug)
        -     ("a"
        +     cone=("a"
               "b"),
          )
          kiln.fire(1, 2, *[3])
          partial(kiln.fire, 1, 2)
    """
    findings = edited(fire("pot, cone=6, soak=0"), fire("pot, *, cone=6, soak=0"), diff)
    assert {finding.edit.works_with_old for finding in findings if finding.edit} == {True}


def test_arguments_that_would_reach_other_parameters_are_named_in_their_order(edited):
    old = "class Oven:\n    def load(self, pot, shelf=0, side=0): ...\n"
    diff = """
          from kiln import Oven
        - Oven().load(1, 2, 3)
        - Oven.load(Oven(), 1, 2)
        + Oven().load(1, shelf=2, side=3)
        + Oven.load(Oven(), 1, shelf=2)
    """
    edited(old, old.replace("shelf=0, side=0", "side=0, shelf=0"), diff)


def test_an_argument_that_lost_its_position_and_its_name_needs_a_proof(edited):
    diff = "  import kiln\n- kiln.fire(9, 1)\n+ kiln.fire(heat=9, pot=1)\n"
    sides = fire("cone, pot"), fire("pot, *, heat=6")
    edited(*sides, "import kiln\nkiln.fire(9, 1)\n")
    edited(*sides, diff, HEAT)


def test_a_guarded_call_stays(edited):
    code = "import kiln\ntry:\n    kiln.fire(1, 2)\nexcept TypeError:\n    pass\n"
    edited(fire("pot, cone=6"), fire("pot, *, cone=6"), code)


def oven(parameters, arguments):
    load = f"    def load(self, {parameters}):\n        return pot\n"
    return f"class Oven:\n{load}    def run(self):\n        return self.load({arguments})\n"


@pytest.mark.parametrize("arguments", ["1, shelf=3", "1, 3"])
def test_an_override_takes_a_new_parameter_and_hands_it_on(edited, arguments):
    diff = """
          import kiln
          class Plain(kiln.Oven):
        -     def load(self, pot: int):  # mine
        +     def load(self, pot: int, shelf=2):  # mine
                  return 1
          class Heir(kiln.Oven):
              def load(
                  self,
                  pot,  # a jug
        +         shelf=2,
              ):
        -         return super().load(pot) + kiln.Oven.load(self, pot=pot)
        +         return super().load(pot, shelf=shelf) + kiln.Oven.load(self, pot=pot, shelf=shelf)
          shelf = 1
          class Clashing(kiln.Oven):
              def load(self, pot):
                  return shelf
    """
    findings = edited(oven("pot", "1"), oven("pot, shelf=2", arguments), diff)
    assert [finding.edit and finding.edit.works_with_old for finding in findings] == [True, False, None]


def test_handing_on_mends_the_call_that_lacks_a_required_argument(edited):
    diff = """
          import kiln
          class Heir(kiln.Oven):
        -     def load(self, pot):
        -         return super().load(pot)
        +     def load(self, pot, shelf=None):
        +         return super().load(pot, shelf=shelf)
    """
    findings = edited(oven("pot", "1"), oven("pot, shelf", "1, shelf=3"), diff)
    assert len(findings) > len({finding.edit for finding in findings}) == 1


@pytest.mark.parametrize(
    ("old", "new", "own"),
    [
        (("pot, rack=0", "1, rack=3"), ("pot, shelf=0", "1, shelf=3"), "pot, rack=0"),
        (("pot", "1"), ("pot", "pot=1"), "jug"),
        (("pot", "1"), ("pot, shelf=object()", "1, shelf=3"), "pot"),
    ],
)
def test_an_override_stays_if_a_new_parameter_might_not_keep_its_meaning(edited, old, new, own):
    code = f"import kiln\nclass Mine(kiln.Oven):\n    def load(self, {own}):\n        super().load(1)\n"
    edited(oven(*old), oven(*new), code)


def test_findings_that_can_have_no_edit_start_no_other_type_checker(edited, monkeypatch):
    started, start = [], TyServer._start
    monkeypatch.setattr(TyServer, "_start", lambda *given: started.append(start(*given)))
    edited(fire("pot, cone=6"), fire("pot"), "import kiln\nkiln.fire(1, cone=9)\n")
    assert len(started) == 2


def test_a_value_that_a_shim_may_take_for_not_given_keeps_its_keyword(edited):
    diff = """
          import kiln, os
        - kiln.fire(1, cone=0)
        + kiln.fire(1, heat=0)
          kiln.fire(1, cone=None)
          kiln.fire(1, cone=os.getenv("CONE"))
    """
    edited(fire("pot, heat=6, cone=None"), fire("pot, heat=6"), diff, HEAT)


@pytest.mark.parametrize(("own", "named"), [("cone", "cone="), ("**more", "cone="), ("size", "")])
def test_an_argument_is_named_only_if_each_override_takes_that_name(edited, own, named):
    oven = "class Oven:\n    def fire(self, {}cone): ...\n"
    files = {
        "own.py": f"import kiln\nclass Own(kiln.Oven):\n    def fire(self, {own}): ...\n",
        "app.py": f"  import kiln\n  def run(it: kiln.Oven):\n-     it.fire(9)\n+     it.fire({named}9)\n",
    }
    edited(oven.format(""), oven.format("*, "), files)


def test_a_call_that_an_f_string_prints_stays(edited):
    diff = """
          import kiln
          print(f"{kiln.fire(1, 2) = }")
        - print(f"pot={kiln.fire(1, 2)}")
        + print(f"pot={kiln.fire(1, cone=2)}")
    """
    edited(fire("pot, cone=6"), fire("pot, *, cone=6"), diff)


def test_an_override_stays_if_it_hands_on_a_generator_with_no_brackets_of_its_own(edited):
    oven = "class Oven:\n    def load(self, pots{0}): ...\n    def fire(self):\n        self.load([]{0})\n"
    code = """
        import kiln
        class Own(kiln.Oven):
            def load(self, pots):
                return dict(super().load(pot for pot in pots))
    """
    edited(oven.format(""), oven.format(", shelf=1"), code)


@pytest.mark.parametrize(("key", "word"), [("ramp", "heat"), ("heat", "cone")])
def test_a_keyword_stays_beside_unread_ones_that_may_have_its_new_name(edited, key, word):
    diff = f"""
          import kiln, json
          more = json.loads('{{"{key}": 1}}')
        - kiln.fire(1, cone=2, **more)
        + kiln.fire(1, {word}=2, **more)
    """
    edited(fire("pot, heat=None, cone=None, ramp=0"), fire("pot, heat=None, ramp=0"), diff, HEAT)
