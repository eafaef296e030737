"""The dependency calls the user's overrides, patches, callbacks and classes."""

import pytest

from pullbook.model.interface import Excerpt
from tests.check.support import checked, write_marked

OVEN = """
class Oven:
    def heat(self, clay, glaze=None): ...
    def fire(self, clay):
        return self.heat({})
"""
BEFORE, AFTER = OVEN.format("clay"), OVEN.format("clay, glaze='blue'")


def test_an_override_breaks_if_it_lacks_what_is_now_passed(upgrade):
    code = """
import kiln
class Old(kiln.Oven):
    def heat(self, clay): ...  # breaks
class New(kiln.Oven):
    def heat(self, clay, glaze=None): ...
class Open(kiln.Oven):
    def heat(self, clay, **kwargs): ...
class Apart:
    def heat(self, clay): ...
"""
    [(name, change)] = upgrade(BEFORE, AFTER, code).items()
    assert name == "argument_added kiln.Oven.heat(glaze)"
    assert change.call == Excerpt("kiln/__init__.py", 5, "self.heat(clay, glaze='blue')")
    assert len(change.commits) == 1


def test_a_new_parameter_that_nothing_passes_breaks_no_override(upgrade):
    code = "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...\n"
    upgrade(BEFORE.replace(", glaze=None", ""), BEFORE, code)


def test_an_override_that_was_refused_before_is_left_alone(upgrade):
    code = "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...\n"
    upgrade(AFTER, AFTER + "        self.heat(clay, glaze='red')\n", code)


def test_the_commit_that_passed_the_argument_is_blamed(project):
    first = project.commit({"kiln/__init__.py": BEFORE.replace(", glaze=None", "")})
    project.commit({"kiln/__init__.py": BEFORE})
    passing = project.commit({"kiln/__init__.py": AFTER})
    last = project.commit({"kiln/__init__.py": AFTER + "        # glaze\n"})
    code = project.path.parent / "code"
    write_marked(code, "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...\n")
    changes = checked(project, first, last, code).report.changes
    assert [change.commits for change in changes if change.findings] == [(passing,)]


@pytest.mark.parametrize(
    ("call", "own", "change"),
    [
        ("clay, 'blue'", "clay", "argument_added kiln.Oven.heat('blue')"),
        ("clay=clay", "mud", "argument_added kiln.Oven.heat(clay)"),
    ],
)
def test_a_position_or_a_name_may_be_what_is_refused(upgrade, call, own, change):
    code = f"import kiln\nclass Mine(kiln.Oven):\n    def heat(self, {own}): ...  # breaks\n"
    assert list(upgrade(BEFORE, OVEN.format(call), code)) == [change]


def test_an_override_breaks_if_it_needs_what_is_no_longer_passed(upgrade):
    code = "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay, glaze): ...  # breaks\n"
    assert list(upgrade(AFTER, BEFORE, code)) == ["argument_dropped kiln.Oven.heat(glaze)"]


@pytest.mark.parametrize(
    ("caller", "mark"),
    [
        ("def run(oven: Oven):\n    oven.heat(1, glaze=2)", "breaks"),
        ("def run(oven):\n    oven.heat(1, glaze=2)", "may"),
        ("def run(oven):\n    oven.heat(1, glaze=2, speed=3)", ""),
        ("def run(oven: Oven):\n    oven.heat(1, glaze=2)\n    oven.heat(1)", "may"),
        (
            "def run(oven: Oven, x):\n    more = {}\n    if x: more['glaze'] = 2\n    oven.heat(1, **more)",
            "may",
        ),
        ("class Pot:\n    def heat(self, clay, glaze): ...\ndef run():\n    Pot().heat(1, glaze=2)", ""),
        ("class Gas(Oven):\n    def run(self):\n        self.heat(1, glaze=2)", ""),
        ("def run(oven: Oven):\n    try: oven.heat(1, glaze=2)\n    except TypeError: oven.heat(1)", ""),
        ("def run(oven: Oven):\n    if takes(oven.heat, 'glaze'): oven.heat(1, glaze=2)", ""),
    ],
)
def test_a_call_is_as_sure_as_what_it_is_made_on(upgrade, caller, mark):
    source = "class Oven:\n    def heat(self, clay, glaze=None): ...\n"
    code = f"import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...  # {mark}\n"
    upgrade(f"{source}def run(oven: Oven):\n    oven.heat(1)\n", f"{source}{caller}\n", code)


def test_a_call_in_a_method_that_the_code_replaces_does_not_run(upgrade):
    code = """
import kiln
class Own(kiln.Oven):
    def fire(self, clay): self.heat(clay)
    def heat(self, clay): ...
class Extended(kiln.Oven):
    def fire(self, clay): super().fire(clay)
    def heat(self, clay): ...  # breaks
"""
    upgrade(BEFORE, AFTER, code)


def test_a_decorator_or_a_guard_leaves_a_doubt(upgrade):
    code = """
import kiln, other
class Mine(kiln.Oven):
    @other.lenient
    def heat(self, clay): ...  # may
def patch(self, clay): ...  # may
if kiln.__version__.startswith(other.OLD):
    kiln.Oven.heat = patch
"""
    upgrade(BEFORE, AFTER, code)


def test_monkey_patches(upgrade):
    function = "def bake(clay, glaze=None): ...\ndef run():\n    bake({})\n"
    code = """
import kiln, types
def on_class(self, clay): ...  # breaks
def on_instance(clay): ...  # breaks
def bound(self, clay): ...  # breaks
def by_string(self, clay): ...  # breaks
def on_module(clay): ...  # breaks
def fitting(clay, glaze=None): ...
kiln.Oven.heat = on_class
setattr(kiln.Oven, "heat", by_string)
oven = kiln.Oven()
oven.heat = on_instance
oven.heat = fitting
oven.heat = types.MethodType(bound, oven)
kiln.bake = on_module
"""
    upgrade(BEFORE + function.format("1"), AFTER + function.format("1, glaze=2"), code)


@pytest.mark.parametrize(
    "source",
    [
        "def fire(clay, done):\n    done({})",
        "def fire(clay, done=None):\n    def inner():\n        (done or print)({})\n    inner()",
        "def _fire(then):\n    then({})\ndef fire(clay, done):\n    _fire(then=done)",
        "class fire:\n    def __init__(self, clay, done):\n        self._done = done\n"
        "    def run(self):\n        self._done({})",
        "class Base:\n    def __init__(self, then):\n        self.then = then\n"
        "class fire(Base):\n    def __init__(self, clay, done):\n        super().__init__(done)\n"
        "    def run(self):\n        self.then({})",
        "from dataclasses import dataclass\n@dataclass\nclass fire:\n    clay: str\n    done: object\n"
        "def run(job: fire):\n    job.done({})",
    ],
)
def test_a_callback_is_followed_to_its_call(upgrade, source):
    code = """
import kiln
from functools import partial
def plain(pot): ...  # breaks
def fitting(pot, heat=0): ...
def with_label(label, pot): ...  # breaks
def maker():
    def made(pot): ...  # breaks
    return made
class Shop:
    def sell(self, pot): ...  # breaks
    def open(self):
        kiln.fire("red", self.sell)
kiln.fire("red", plain)
kiln.fire("red", done=fitting)
kiln.fire("red", partial(with_label, "mug"))
kiln.fire("red", maker())
kiln.fire("red", lambda pot: None)  # breaks
kiln.fire(lambda: "red", fitting)
"""
    [change] = upgrade(source.format("1"), source.format("1, heat=2"), code).values()
    assert (change.qualified, len(change.commits)) == ("kiln.fire.done(heat)", 1)


def test_a_callback_that_the_project_wraps_is_left_alone(upgrade):
    source = "def fire(done):\n    done = adapted(done)\n    done({})\n"
    upgrade(source.format("1"), source.format("1, heat=2"), "import kiln\nkiln.fire(lambda pot: None)\n")


SPECS = """
from dataclasses import dataclass
@dataclass
class Spec:
    part: type
@dataclass
class Parts:
    door: Spec = None
    lamp: Spec = None
def build(spec, *args, **kwargs):
    part = spec if isinstance(spec, type) else spec.part
    return part(*args, **kwargs)
class Oven:
    def __init__(self, parts: Parts):
        self.door = build(parts.door, size=1{})
        self.lamp = build(parts.lamp, size=1)
    def fire(self):
        self.door(1{})
"""


def test_a_class_in_a_spec(upgrade):
    code = """
import kiln
class Door:
    def __init__(self, size): ...  # may
    def forward(self, force): ...  # may
class Hatch:
    def __init__(self, size): ...  # breaks
class Flap:
    def __init__(self, size): ...  # may
class Lamp:
    def __init__(self, size): ...
kiln.Parts(door=kiln.Spec(Door), lamp=kiln.Spec(Lamp))
kiln.Parts(Hatch)
def alter(parts):
    parts.door = kiln.Spec(part=Flap)
"""
    changes = upgrade(SPECS.format("", ""), SPECS.format(", name='door'", ", speed=2"), code)
    assert {change.name for change in changes.values()} == {"name", "speed"}


def test_forward_is_run_by_calling_the_object(upgrade):
    source = """
import torch
class Door(torch.nn.Module):
    def forward(self, force{0}): ...
class Lamp(torch.nn.Module):
    def forward(self, force, colour=None{0}): ...
class Oven:
    def fire(self):
        self.door(1{0})
"""
    code = """
import kiln
class Mine(kiln.Door):
    def forward(self, force): ...  # may
"""
    upgrade(source.format(""), source.format(", speed=None"), code)


def test_a_class_that_makes_another_of_its_kind(upgrade):
    source = (
        "class Pot:\n    def __init__(self, size, lid=0): ...\n    def copy(self):\n        type(self)({})\n"
    )
    code = "import kiln\nclass Mug(kiln.Pot):\n    def __init__(self, size): ...  # may\n"
    upgrade(source.format("1"), source.format("1, lid=2"), code)


@pytest.mark.parametrize(
    ("shop", "mark"),
    [
        ("def run(oven: Oven):\n    oven.heat(1, glaze=2)", "breaks"),
        ("def run(oven: Oven = Oven()):\n    oven.heat(1, glaze=2)", "may"),
        ("def run():\n    oven = Oven()\n    oven.heat(1, glaze=2)", ""),
        ("def run():\n    Oven().heat(1, glaze=2)", ""),
        (
            "class Shop:\n    def __init__(self):\n        self.oven = Oven()\n"
            "    def run(self):\n        self.oven.heat(1, glaze=2)",
            "",
        ),
    ],
)
def test_an_object_that_the_project_makes_is_not_the_codes(upgrade, shop, mark):
    after = {"kiln/shop.py": f"from kiln.ovens import Oven\n{shop}\n"}
    before = {
        "kiln/ovens.py": "class Oven:\n    def heat(self, clay, glaze=None): ...\n",
        "kiln/shop.py": after["kiln/shop.py"].replace(", glaze=2", ""),
    }
    code = f"from kiln.ovens import Oven\nclass Mine(Oven):\n    def heat(self, clay): ...  # {mark}\n"
    upgrade(before, after, code)


def test_a_call_where_there_was_none_may_never_be_reached(upgrade):
    source = "class Oven:\n    def heat(self, clay, glaze=None): ...\n"
    code = "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...  # may\n"
    upgrade(source, f"{source}def run(oven: Oven):\n    oven.heat(1, glaze=2)\n", code)


def test_an_override_may_come_from_a_mixin_or_an_assignment(upgrade):
    code = """
import kiln
class First:
    def heat(self, clay): ...  # breaks
class Last:
    def heat(self, clay): ...
class Hidden:
    def heat(self, clay): ...
def plain(self, clay): ...  # breaks
class A(First, kiln.Oven): ...
class B(kiln.Oven, Last): ...
class C(Hidden, kiln.Oven):
    def heat(self, clay, glaze=None): ...
class D(Hidden, kiln.Oven):
    def fire(self, clay): ...
class E(kiln.Oven):
    heat = plain
"""
    upgrade(BEFORE, AFTER, code)


@pytest.mark.parametrize(
    ("member", "mark"),
    [("heat(self, clay, **more)", "may"), ("fire(self, clay)", "may"), ("cool(self)", "breaks")],
)
def test_a_subclass_of_the_codes_own_class_may_mend_it(upgrade, member, mark):
    code = f"""
import kiln
class Base(kiln.Oven):
    def heat(self, clay): ...  # {mark}
class Mine(Base):
    size = 1

    def {member}: ...
def fire(clay): ...
"""
    upgrade(BEFORE, AFTER, code)


@pytest.mark.parametrize("patch", ["kiln.Oven.fire = print", "setattr(kiln.Oven, 'fire', print)"])
def test_the_method_that_makes_the_call_may_be_patched_too(upgrade, patch):
    upgrade(BEFORE, AFTER, f"import kiln\nkiln.Oven.heat = lambda self, clay: 0  # may\n{patch}\n")


def test_a_private_helper_of_a_replaced_method_runs_only_if_the_code_calls_it(upgrade):
    source = OVEN.replace("def fire", "def _fire") + "    def fire(self): self._fire(1)\n"
    code = (
        "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...  # {}\n    def fire(self): {}\n"
    )
    files = {"own.py": code.format("", "..."), "copied.py": code.format("breaks", "self._fire(1)")}
    upgrade(source.format("clay"), source.format("clay, glaze=2"), files)


def test_a_name_that_python_mangles_overrides_nothing(upgrade):
    code = "import kiln\nclass Mine(kiln.Oven):\n    def __heat(self, clay): ...\n"
    upgrade(BEFORE.replace("heat", "__heat"), AFTER.replace("heat", "__heat"), code)


def test_a_call_through_the_class_gives_the_instance_itself(upgrade):
    after = BEFORE.replace("self.heat(clay)", "Oven.heat(self, clay)")
    upgrade(BEFORE, after, "import kiln\nkiln.Oven.heat = lambda self, clay: 0\n")


def test_a_call_on_import_comes_before_any_patch(upgrade):
    source = "def bake(clay, glaze=None): ...\nbake({})\n"
    upgrade(source.format("1"), source.format("1, 2"), "import kiln\nkiln.bake = lambda clay: 0\n")


def test_a_fake_that_a_test_patches_in(upgrade):
    code = """
import kiln
from unittest.mock import patch
patch.object(kiln.Oven, "heat", lambda self, clay: 0)  # breaks
patch("kiln.Oven.heat", lambda self, clay: 0)  # breaks
patch("kiln.Oven.heat", lambda self, clay, glaze=None: 0)
patch("kiln.Oven.heat")
getattr(kiln.Oven, "heat", lambda self, clay: 0)
"""
    upgrade(BEFORE, AFTER, code)


def test_other_ways_to_give_a_callback(upgrade):
    source = "def fire(done):\n    done({})\n"
    code = """
import dataclasses, kiln, other
@kiln.fire
def handler(pot): ...  # breaks
@kiln.fire
@other.lenient
def wrapped(pot): ...  # may
class Counter:
    def __call__(self, pot): ...  # breaks
kiln.fire(Counter())
class Base:
    def __init__(self, pot): ...
@dataclasses.dataclass
class Record(Base):
    pot: int
    heat: int = 0
kiln.fire(Record)
try:
    kiln.fire(lambda pot: 0)  # may
except TypeError:
    kiln.fire(lambda pot, heat: 0)
"""
    upgrade(source.format("1"), source.format("1, heat=2"), code)


def test_the_project_may_leave_early_for_a_callback_that_lacks_the_keyword(upgrade):
    after = (
        "def fire(done):\n    if not takes(done, 'heat'):\n        return old(done)\n    done(1, heat=2)\n"
    )
    upgrade("def fire(done):\n    done(1)\n", after, "import kiln\nkiln.fire(lambda pot: 0)\n")


def test_the_same_call_in_another_class_is_not_blamed(project):
    first = project.commit({"kiln/__init__.py": BEFORE + BEFORE.replace("Oven", "Pot")})
    project.commit({"kiln/__init__.py": BEFORE + AFTER.replace("Oven", "Pot")})
    last = project.commit({"kiln/__init__.py": AFTER + AFTER.replace("Oven", "Pot")})
    code = project.path.parent / "code"
    write_marked(code, "import kiln\nclass Mine(kiln.Oven):\n    def heat(self, clay): ...\n")
    changes = checked(project, first, last, code).report.changes
    assert [change.commits for change in changes if change.findings] == [(last,)]


@pytest.mark.parametrize(
    ("more", "first_line", "mark"),
    [
        ("", "@other.adapted\nclass Mine(kiln.Oven):", "may"),
        ("", "class Mine(kiln.Oven, metaclass=other.Adapting):", "may"),
        ("    def __init_subclass__(cls): ...\n", "class Mine(kiln.Oven):", "may"),
        ("", "@typing.final\nclass Mine(kiln.Oven):", "breaks"),
    ],
)
def test_making_a_class_may_wrap_its_overrides(upgrade, more, first_line, mark):
    code = f"import kiln, other, typing\n{first_line}\n    def heat(self, clay): ...  # {mark}\n"
    upgrade(BEFORE + more, AFTER + more, code)
