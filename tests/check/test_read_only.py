"""Assignments that an upgrade refuses, against what Python does with the same code."""

import json
import subprocess
import sys
from itertools import product

import pytest

from tests.check.support import checked, lines_of
from tests.check.test_against_python import RUN

HEAD = """
import collections, dataclasses, functools, typing
import attr, attrs
from dataclasses import dataclass
"""
FIELD = "class Oven:\n    heat: int = 1\n"
GETTER = "class Oven:\n    @property\n    def heat(self): return 1\n"
SETTER = "@heat.setter\n{0}def heat(self, value): pass\n"
FROZEN = f"@dataclass(frozen=True)\n{FIELD}"
PLAIN = "class Oven:\n    def __init__(self): self.heat = 1\n"
HEIR = "class Oven(Base): pass\n"
OPEN = {
    "plain": PLAIN,
    "constant": "class Oven:\n    heat = 1\n",
    "dataclass": f"@dataclass(frozen=False)\n{FIELD}",
    "attrs": f"@attrs.define(slots=False)\n{FIELD}",
    "setter": f"{GETTER}    {SETTER.format('    ')}",
    "conditional_setter": f"{GETTER}    if dataclass:\n        {SETTER.format('        ')}",
    "rebound": "class Oven:\n    def heat(self): return 1\n    heat = property(heat, lambda *_: None)\n",
    "cached": GETTER.replace("property", "functools.cached_property"),
}
SHUT = {
    "frozen": FROZEN,
    "frozen_base": FROZEN.replace("Oven", "Base") + HEIR,
    "attrs_frozen": f"@attrs.frozen\n{FIELD}",
    "attr_s": "@attr.s(frozen=True)\nclass Oven:\n    heat = attr.ib(1)\n",
    "tuple": FIELD.replace("Oven", "Oven(typing.NamedTuple)"),
    "getter": GETTER,
    "getter_base": GETTER.replace("Oven", "Base") + HEIR,
    "deleter": f"{GETTER}    @heat.deleter\n    def heat(self): pass\n",
    "called": "class Oven:\n    heat = property(lambda self: 1)\n",
}
ASSIGNING = {
    "assign": "oven = Oven()\noven.heat = 2",
    "add": "oven = Oven()\noven.heat += 2",
    "unpack": "oven = Oven()\noven.heat, _ = 2, 3",
    "setattr": "setattr(Oven(), 'heat', 2)",
    "parameter": "def warm(oven: Oven):\n    oven.heat = 2\nwarm(Oven())",
    "heir": "class Mine(Oven):\n    def warm(self):\n        self.heat = 2\nMine().warm()",
}
OTHERS = {
    "read": "Oven().heat",
    "annotate": "oven = Oven()\noven.heat: int",
    "caught": "try:\n    Oven().heat = 2\nexcept AttributeError:\n    pass",
    "on_class": "Oven.heat = 2",
    "on_type": "type(Oven()).heat = 2",
    "on_dunder": "Oven().__class__.heat = 2",
    "on_given_class": "def patch(kind: type[Oven]):\n    kind.heat = 2\npatch(Oven)",
    "on_each_class": "for kind in (Oven,):\n    kind.heat = 2",
    "own_name": "class Mine(Oven):\n    def warm(self):\n        self.mine = 2\n",
}


def test_an_assignment_is_reported_just_where_python_begins_to_refuse_it(project, tmp_path):
    shapes, code = OPEN | SHUT, tmp_path / "code"
    edits = [
        *product(["plain"], shapes),
        *product(shapes, ["frozen", "getter"]),
    ]
    edits = {f"{old}_to_{new}": (shapes[old], shapes[new]) for old, new in edits}
    code.mkdir()
    for module, (name, text) in product(edits, (ASSIGNING | OTHERS).items()):
        if module.startswith("plain") or name == "assign":
            (code / f"{module}_{name}.py").write_text(f"from kiln.{module} import Oven\nresult = 0\n{text}\n")
    files = sorted(path.name for path in code.iterdir())

    def release(side):
        modules = {f"kiln/{module}.py": HEAD + texts[side] for module, texts in edits.items()}
        commit = project.commit(modules | {"kiln/__init__.py": ""})
        # Each file has the classes to itself, since some patch them.
        run = RUN.replace(
            "    try:", "    sys.modules.pop('kiln.' + open(path).read().split()[1][5:], 0)\n    try:"
        )
        command = [sys.executable, "-B", "-c", f"import sys; sys.path[0] = sys.argv[1]{run}", project.path]
        ran = subprocess.run([*command, *files], cwd=code, capture_output=True, check=True)
        return commit, {name for name, outcome in json.loads(ran.stdout).items() if "error" in outcome}

    (old, before), (new, after) = release(0), release(1)
    upgrade = checked(project, old, new, code)
    assert len(after - before) >= len(SHUT) * len(ASSIGNING)
    assert {file for file, _, is_certain in lines_of(upgrade) if is_certain} - before == after - before
    changes = [change for change in upgrade.report.changes if change.type == "became_read_only"]
    blamed = {finding.location.file for change in changes for finding in change.findings}
    assert blamed - before == (after - before) | {f"plain_to_{name}_caught.py" for name in SHUT}


def test_a_frozen_class_is_one_change_with_its_commit(upgrade, project):
    code = """
        from kiln import Oven
        oven = Oven()
        oven.heat = 2  # breaks
        oven.size = 2  # breaks
        oven.label = "mine"  # may
        print(oven.heat)
        object.__setattr__(oven, "heat", 2)
        class Mine(Oven):
            def name(self):
                self.label = "mine"
    """
    size = "    size: int = 1\n"
    changes = upgrade(f"{HEAD}@dataclass\n{FIELD}{size}", HEAD + FROZEN + size, code)
    assert {name: change.commits for name, change in changes.items()} == {
        "became_read_only kiln.Oven": (project.git("rev-parse", "HEAD"),)
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (FROZEN, SHUT["tuple"]),
        (FROZEN, GETTER),
        (SHUT["called"], GETTER),
        (PLAIN, "class Oven:\n    def heat(self, *_): return 1\n    heat = property(heat, heat)\n"),
        (GETTER.replace("heat", "warmth") + "    heat = warmth\n", GETTER),
        ("class Oven(collections.namedtuple('Oven', 'heat')): pass\n", SHUT["tuple"]),
        (PLAIN, FROZEN.replace("True", "typing.TYPE_CHECKING")),
        (PLAIN, f"{GETTER}    def __setattr__(self, name, value): vars(self)[name] = value\n"),
        (FIELD.replace("Oven", "Oven(typing.Protocol)"), GETTER.replace("Oven", "Oven(typing.Protocol)")),
    ],
)
def test_what_was_read_only_or_may_not_be_so_now_is_no_change(found, before, after):
    changes = found(HEAD + before, HEAD + after, "import kiln").report.changes
    assert "became_read_only" not in {change.type for change in changes}


def test_code_that_puts_a_setter_back_may_work(upgrade):
    code = "import kiln\nkiln.Oven.heat = property(id, print)  # may\nkiln.Oven().heat = 2  # may"
    assert "became_read_only kiln.Oven.heat" in upgrade(PLAIN, GETTER, code)


def test_a_subclass_with_a_setter_may_be_the_object(upgrade):
    heir = OPEN["setter"].replace("Oven", "Gas(Oven)")
    code = "import kiln\ndef warm(oven: kiln.Oven):\n    oven.heat = 2  # may"
    assert list(upgrade(PLAIN + heir, GETTER + heir, code)) == ["became_read_only kiln.Oven.heat"]


def test_events_that_were_made_from_keywords_and_are_now_frozen(upgrade):
    before = """
class Event:
    def __init__(self, **fields):
        self.__dict__.update(fields)
        if "headers" in self.__dict__:
            self.headers = list(self.headers)
class Closed(Event): pass
class Reply(Event): pass
def closed(): return Closed()
def reply(): return Reply(headers=[])
"""
    after = """
from dataclasses import dataclass
class Event: pass
@dataclass(frozen=True)
class Closed(Event): pass
@dataclass(frozen=True)
class Reply(Event):
    headers: list
def closed() -> Event: return Closed()
def reply() -> Event: return Reply([])
"""
    code = "import kiln\nkiln.reply().headers = []  # breaks\nkiln.reply().headers\nkiln.closed().headers"
    assert list(upgrade(before, after, code)) == ["became_read_only kiln.Reply"]
