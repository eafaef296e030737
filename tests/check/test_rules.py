"""Each rule of signatures, where it fires and where it does not."""

import sys

import pytest

from pullbook.rules import rules
from pullbook.views.changes import sentence
from pullbook.views.parts import Code, Joined


def said(part):
    if isinstance(part, Joined):
        return part.separator.join(map(said, part.parts))
    return f"`{part.text}`" if isinstance(part, Code) else part


@pytest.mark.parametrize(
    ("before", "after", "clause", "calls"),
    [
        ("a, b=1", "a, *, b=1", "now takes `b` only by name", ["1, 2)  # breaks", "1, b=2)", "*x)  # may"]),
        ("a, b=1", "a, /, b=1", "now takes `a` only by position", ["a=1)  # breaks", "1, b=2)"]),
        ("a, *rest", "a", "no longer takes `*rest`", ["1, 2)  # breaks", "1)", "1, *x)  # may"]),
        ("a, **kw", "a", "no longer takes `**kw`", ["1, z=2)  # breaks", "a=1)", "1, **x)  # may"]),
        ("a, b", "b, a", "now takes `b` at the position of `a`", ["1, 2)  # breaks", "a=1, b=2)"]),
        ("a=0, b=0", "b=0, a=0", "now takes `b` at the position of `a`", ["0, 0)  # may", "1)  # breaks"]),
        ("a, b=1", "a", "no longer takes `b`", ["1, 2)  # breaks", "1)", "1, 2, 3)", "b=2)"]),
    ],
)
def test_a_call_is_bound_against_both_signatures(project, upgrade, before, after, clause, calls):
    code = "import kiln\nx = input()\n" + "".join(f"kiln.fire({call}\n" for call in calls)
    (change,) = upgrade(f"def fire({before}): ...", f"def fire({after}): ...", code).values()
    assert said(sentence(change)).startswith(f"`kiln.fire()` {clause}.")
    assert change.public
    assert change.commits == (project.git("rev-parse", "HEAD"),)
    listed = project.compare(*(project.git("rev-parse", ref) for ref in ("HEAD^", "HEAD"))).changes
    assert [(each.type, each.qualified) for each in listed] == [(change.type, change.qualified)]


def test_a_parameter_that_only_has_a_new_name_breaks_no_call_by_position(upgrade):
    code = "import kiln\nkiln.fire(1)\nkiln.fire(pot=1)  # breaks\nkiln.fire(1, 2)  # may\n"
    changes = upgrade("def fire(pot, slow=False): ...", "def fire(vessel, speed=9): ...", code)
    assert set(changes) == {"parameter_removed kiln.fire(pot)", "parameter_removed kiln.fire(slow)"}


def test_a_keyword_that_cannot_be_read_counts_only_if_the_code_has_its_name(upgrade):
    code = {"app.py": "import kiln\nkiln.fire(**input())  # may\n", "job.yaml": "top_heat: 1\n"}
    changes = upgrade("def fire(*, top_heat=1, low_heat=2): ...", "def fire(): ...", code)
    assert set(changes) == {"parameter_removed kiln.fire(top_heat)"}


def test_a_constructor_that_came_or_went_breaks_calls(upgrade):
    plain, made = "class {}: ...\n", "class {}:\n    def __init__(self, size): ...\n"
    code = (
        "import kiln\nkiln.A()  # breaks\nkiln.B(size=1)  # breaks\nclass Own(kiln.A): ...\nOwn()  # breaks\n"
    )
    changes = upgrade(plain.format("A") + made.format("B"), made.format("A") + plain.format("B"), code)
    assert set(changes) == {"parameter_required kiln.A(size)", "parameter_removed kiln.B(size)"}


def test_a_new_abstract_method_breaks_the_classes_that_lack_it(upgrade):
    source = "import abc\nclass Oven(abc.ABC):\n    {}\n    def cool(self): ...\n"
    code = """
        import kiln
        class Bare(kiln.Oven):  # may
            def __init__(self): ...
        class Whole(Bare):
            def cool(self): ...
        kiln.Oven()  # breaks
        Bare()  # breaks
        Whole()
        """
    changes = upgrade(source.format(""), source.format("@abc.abstractmethod"), code)
    assert set(changes) == {"abstract_added kiln.Oven.cool"}


def test_a_lost_special_method_breaks_what_relies_on_it(upgrade):
    methods = "    def __call__(self): ...\n    def __enter__(self): ...\n"
    source = "class Oven:\n    def __exit__(self, *_): ...\n{}def make(size): return Oven()\n"
    code = "import kiln\noven = kiln.make(1)\noven()  # breaks\nwith kiln.make(2): ...  # breaks\n"
    changes = upgrade(source.format(methods), source.format(""), code)
    assert set(changes) == {"removed kiln.Oven.__call__", "removed kiln.Oven.__enter__"}


def test_a_class_that_moved_is_compared_with_itself(upgrade):
    oven = "class Oven:\n    def load(self, {}): ...\n    def cool(self): ...\n"
    before = {"kiln/__init__.py": "from kiln.a import Oven", "kiln/a.py": oven.format("pot")}
    after = {"kiln/__init__.py": "from kiln.b import Oven", "kiln/a.py": None, "kiln/b.py": oven.format("")}
    upgrade(before, after, "from kiln import Oven\nOven().cool()\nOven().load(1)  # breaks\n")


def test_only_a_decorator_that_may_change_the_function_raises_a_doubt(upgrade):
    decorators = "from clay import adapt\ndef mark(f):\n    f.marked = True\n    return f\n"
    before = decorators + "def fire(a): ...\ndef cool(a): ...\n"
    after = decorators + "@mark\ndef fire(): ...\n@adapt\ndef cool(): ...\n"
    upgrade(before, after, "import kiln\nkiln.fire(a=1)  # breaks\nkiln.cool(a=1)  # may\n")


def test_the_manual_has_every_type_of_change(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/interface.md").read_text("utf-8")
    assert [name for name in rules() if f"| `{name}` |" not in manual] == []


def test_the_rule_that_the_manual_shows_works_as_one_more_file(upgrade, tmp_path, pytestconfig, monkeypatch):
    manual = (pytestconfig.rootpath / "docs/development/architecture.md").read_text("utf-8")
    (folder := tmp_path / "more").mkdir()
    (folder / "became_class.py").write_text(manual.split("```python\n")[1].split("```")[0])
    monkeypatch.setattr("pullbook.rules.__path__", [*sys.modules["pullbook.rules"].__path__, str(folder)])
    rules.cache_clear()
    try:
        (change,) = upgrade(
            "def fire(): ...", "class fire: ...", "import kiln\nkiln.fire()  # may\n"
        ).values()
        assert (said(sentence(change)), len(change.commits)) == ("`kiln.fire` is now a class.", 1)
    finally:
        rules.cache_clear()


def test_names_are_judged_as_the_code_spells_them(project, upgrade):
    source = "from dataclasses import dataclass\n@dataclass\nclass Plan:\n    fan: int = 1\n    {}\n"
    source += "class Long(Plan): ...\n"
    code = "import kiln\nkiln._cool()  # breaks\nkiln.Long(heat=1)  # breaks\nkiln.Long().heat  # breaks\n"
    changes = upgrade(source.format("heat: int = 1") + "def _cool(): ...", source.format(""), code)
    made_by = (project.git("rev-parse", "HEAD"),)
    assert {name: (c.commits, len(c.findings)) for name, c in changes.items()} == {
        "removed kiln._cool": (made_by, 1),
        "removed kiln.Plan.heat": (made_by, 2),
    }


@pytest.mark.parametrize("module", ["kiln.test_utils", "kiln.tests.helpers", "kiln._vendor.clay"])
def test_a_test_or_vendored_module_in_a_package_is_compared_only_if_it_is_used(project, upgrade, module):
    file, code = f"{module.replace('.', '/')}.py", f"import {module}\n{module}.fire()  # breaks\n"
    (change,) = upgrade({file: "def fire(): ...\nparser.add_argument('--fan')"}, {file: ""}, code).values()
    old, new = (project.git("rev-parse", ref) for ref in ("HEAD^", "HEAD"))
    assert project.compare(old, new).changes == ()
    assert (change.type, change.certain, change.public, change.commits) == ("removed", True, False, (new,))


def test_the_last_star_import_to_bring_a_name_is_the_one_compared(upgrade):
    before = {"kiln/__init__.py": "from kiln.a import *\nfrom kiln.b import *"}
    before |= dict.fromkeys(["kiln/a.py", "kiln/b.py"], "def fire(heat): ...")
    upgrade(before, {"kiln/b.py": "def fire(): ..."}, "import kiln\nkiln.fire(heat=1)  # breaks\n")
