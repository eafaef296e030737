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
    upgrade(source, f"{source}{caller}\n", code)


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
    before = {"kiln/ovens.py": "class Oven:\n    def heat(self, clay, glaze=None): ...\n"}
    after = {"kiln/shop.py": f"from kiln.ovens import Oven\n{shop}\n"}
    code = f"from kiln.ovens import Oven\nclass Mine(Oven):\n    def heat(self, clay): ...  # {mark}\n"
    upgrade(before, after, code)
