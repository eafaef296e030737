"""Where a name went, and whether the history proves that the new one means the same."""

import pytest

from pullbook.interface.changes.find import USED
from pullbook.interface.options.parsed import option_key
from pullbook.rules import differences
from pullbook.rules.rule import Pair

WARN = "warnings.warn('It is deprecated', DeprecationWarning)"
BODY = "(heat, hours=8):\n    done = heat * hours\n    return done + 1\n"
FIRE, BAKE = f"def fire{BODY}", f"def bake{BODY}"
OVEN = "class {}:\n    def __init__(self, heat):\n        self.heat = heat\n    def {}(self):\n"
OVEN += "        return self.heat * 2\n"


@pytest.fixture
def new_names(project):
    """Commit each version, which is some files or the text of `kiln.oven`, and compare the ends."""

    def between(*versions):
        commits = [project.commit(v if isinstance(v, dict) else {"kiln/oven.py": v}) for v in versions]
        changes = project.compare(commits[0], commits[-1]).changes
        return {change.qualified: change.advice.new_name for change in changes}

    return between


def proved(name):
    return (name.qualified, name.proof) if name and name.proof else None


def shim(result, parameters="heat, hours=8"):
    return f"def fire({parameters}):\n    {WARN}\n    return {result}\n"


@pytest.mark.parametrize(
    ("old", "proof"),
    [
        ("fire = bake", "alias"),
        (
            f"def __getattr__(name):\n    if name == 'fire':\n        {WARN}\n"
            f"        return bake\n    raise E",
            "alias",
        ),
        (
            "_OLD = 'fire'\ndef __getattr__(name):\n    if name == _OLD:\n        return bake\n    raise E",
            "alias",
        ),
        (shim("bake(heat, hours)"), "forwarded"),
        (shim("bake(hours=hours, heat=heat)"), "forwarded"),
        (shim("bake(*args, **kwargs)", "*args, **kwargs"), "forwarded"),
        (shim("bake(heat, hours)[0]"), None),
        (shim("not bake(heat, hours)"), None),
        (shim("bake(hours, heat)"), None),
        (shim("bake(heat, hours * 60)"), None),
        (shim("bake(heat)"), None),
        (shim("bake(heat, 3)", "heat"), None),
        (shim("bake(heat, hours)", "heat, hours=2"), None),
        (shim("bake(hours, heat)", "hours, heat"), None),
        ("@contextmanager\n" + shim("bake(heat, hours)"), None),
        (f"def fire(heat, hours=8):\n    {WARN}\n    bake(heat, hours)\n", None),
        ("if gas:\n    fire = bake", None),
        ("if gas:\n    fire = burn\nelse:\n    fire = bake", None),
    ],
)
def test_a_shim_that_came_and_went_is_proof_only_if_it_hands_everything_on(new_names, old, proof):
    found = new_names("def fire(heat, hours=8): ...", BAKE + old, BAKE)
    assert proved(found["kiln.oven.fire"]) == (proof and ("kiln.oven.bake", proof))


def test_a_deprecated_name_has_its_replacement(new_names):
    found = new_names(FIRE, BAKE + shim("bake(heat, hours)"))
    assert proved(found["kiln.oven.fire"]) == ("kiln.oven.bake", "forwarded")


@pytest.mark.parametrize(("parameters", "proof"), [("heat, hours=8", "announced"), ("degrees", None)])
def test_an_error_may_announce_the_new_name(new_names, parameters, proof):
    gone = "def fire(heat, hours=8):\n    raise RuntimeError('fire was removed. It was renamed to `bake`.')\n"
    name = new_names(FIRE, f"def bake({parameters}):\n    return burn() + 1\n{gone}")["kiln.oven.fire"]
    assert (name.qualified, name.proof) == ("kiln.oven.bake", proof)


@pytest.mark.parametrize(
    ("body", "is_proved"),
    [
        ("'Deprecated: use clay.Pot.'", True),
        ("'Deprecated: use Pot.'\n    def __init__(self, size=1): super().__init__(size)", True),
        ("pass", False),
        ("'Deprecated: use clay.Pot.'\n    glaze = 1", False),
    ],
)
def test_a_subclass_stands_for_its_base_only_if_it_says_so(new_names, body, is_proved):
    name = new_names(f"import clay\nclass Jar(clay.Pot):\n    {body}", "")["kiln.oven.Jar"]
    assert name == (("clay.Pot", "clay", True, "forwarded", (), True) if is_proved else None)


@pytest.mark.parametrize(
    ("setter", "is_proved"), [("self.top = value", True), ("self.top = self.low = value", False)]
)
def test_a_property_stands_for_the_one_attribute_that_it_reads_and_sets(new_names, setter, is_proved):
    oven = "class Oven:\n    top = low = 1\n"
    heat = "    @property\n    def heat(self): return self.top\n    @heat.setter\n    def heat(self, value): "
    name = new_names(oven + heat + setter, oven)["kiln.oven.Oven.heat"]
    assert proved(name) == (("kiln.oven.Oven.top", "forwarded") if is_proved else None)


def test_a_name_is_followed_through_a_rename_and_a_move_to_its_public_spelling(new_names):
    moved = {
        "kiln/oven.py": "",
        "kiln/_flame.py": f"def burn{BODY}",
        "kiln/__init__.py": "from ._flame import burn",
    }
    name = new_names(FIRE, BAKE, moved)["kiln.oven.fire"]
    assert name == ("kiln.burn", "kiln", True, "same code", ("kiln.oven.bake",), False)


def test_a_chain_is_proved_only_if_each_step_is(new_names):
    changed = {"kiln/oven.py": "", "kiln/flame.py": BAKE.replace("+ 1", "- 1")}
    name = new_names(FIRE, BAKE, changed)["kiln.oven.fire"]
    assert (name.qualified, name.proof) == ("kiln.flame.bake", None)


def test_a_name_whose_successor_is_gone_too_has_none(new_names):
    assert new_names(FIRE, BAKE, "") == {"kiln.oven.fire": None}


@pytest.mark.parametrize(
    ("after", "is_proved"),
    [
        (
            "def bake(heat: int, hours=8):\n    'Bake.'\n    done = (heat\n * hours)\n    return done + 1",
            True,
        ),
        (BAKE.replace("+ 1", "+ 2"), False),
        (BAKE.replace("+ 1", "+ True"), False),
        (BAKE.replace("=8", "=9"), False),
        (f"{BAKE}def burn{BODY}", False),
    ],
)
def test_the_same_code_is_proof_if_one_new_name_has_it(new_names, after, is_proved):
    assert bool(proved(new_names(FIRE, after)["kiln.oven.fire"])) == is_proved


@pytest.mark.parametrize("code", ["def {}(heat): pass", "class {}(Exception): pass", "{} = 10"])
def test_code_that_anything_could_have_is_no_proof(new_names, code):
    assert not proved(new_names(code.format("FIRE"), code.format("BAKE"))["kiln.oven.FIRE"])


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("SCALE = {}\ndef fire(heat):\n    return heat * SCALE", "1", "2"),
        ("SCALE = {}\ndef _up(x): return x * SCALE\ndef fire(heat):\n    return -_up(heat)", "1", "2"),
        ("import {} as np\ndef fire(heat):\n    return np.sum(heat)", "numpy", "jax.numpy"),
        ("def fire(heat):\n    from math import {} as whole\n    return whole(heat)", "floor", "ceil"),
        ("{}\ndef fire(heat):\n    return open(heat)", "", "from gzip import open"),
        ("class _Base:\n    top = {}\nclass fire(_Base):\n    low = 1\n    fan = 2", "1", "2"),
    ],
)
@pytest.mark.parametrize("is_same", [True, False])
def test_the_same_text_is_proof_only_if_what_it_reads_is_the_same(new_names, source, old, new, is_same):
    moved = {"kiln/oven.py": "", "kiln/stove.py": source.format(old if is_same else new)}
    name = new_names(source.format(old), moved)["kiln.oven.fire"]
    assert (name.qualified, name.proof) == ("kiln.stove.fire", "same code" if is_same else None)


@pytest.mark.parametrize(
    ("source", "proof"),
    [
        ("def fire(heat):\n    return f'{__name__}.{heat}'", None),
        ("HERE = dirname(__file__)\ndef fire(heat):\n    return open(HERE + heat)", None),
        ("def fire(heat):\n    return make_logger(__file__)", None),
        (f"{FIRE}if __name__ == '__main__':\n    fire(1)", "same code"),
        ("log = logging.getLogger(__name__)\ndef fire(heat):\n    return log.error(heat)", "same code"),
    ],
)
@pytest.mark.parametrize("left", ["", None])
def test_code_that_asks_where_it_is_means_something_else_once_it_moves(new_names, source, proof, left):
    name = new_names(source, {"kiln/oven.py": left, "kiln/stove.py": source})["kiln.oven.fire"]
    assert (name.qualified, name.proof) == ("kiln.stove.fire", proof)


def test_a_shim_with_a_default_of_its_own_does_not_stand_for_another_projects_name(new_names):
    assert new_names("import clay\n" + shim("clay.burn(heat, hours)"), "")["kiln.oven.fire"] is None


@pytest.mark.parametrize(("method", "is_proved"), [("__instancecheck__", True), ("__call__", False)])
def test_a_subclass_may_have_a_metaclass_that_only_tests_types(new_names, method, is_proved):
    old = f"import clay\nclass _Meta(type):\n    def {method}(cls, it): ...\n"
    old += "class Jar(clay.Pot, metaclass=_Meta):\n    'Deprecated: use clay.Pot.'"
    assert bool(proved(new_names(old, "")["kiln.oven.Jar"])) == is_proved


@pytest.mark.parametrize(
    ("first", "test", "is_proved"),
    [("pass", "temp is not None", True), ("pass", "temp", False), ("heat *= 60", "temp is not None", False)],
)
def test_a_keyword_is_not_forwarded_if_some_value_would_fare_otherwise(new_names, first, test, is_proved):
    old = f"def fire(heat=6, temp=None):\n    {first}\n    if {test}:\n        {WARN}\n        heat = temp"
    assert bool(proved(new_names(old, "def fire(heat=6): ...")["kiln.oven.fire(temp)"])) == is_proved


@pytest.mark.parametrize(
    ("default", "more", "is_proved"), [(1, "", True), (2, "", False), (1, " and is in kelvin", False)]
)
def test_a_docstring_may_announce_that_a_keyword_is_only_renamed(new_names, default, more, is_proved):
    new = f"def fire(*, heat={default}):\n    'In 2.0, ``temp`` is renamed to ``heat``{more}.'"
    name = new_names("def fire(temp=1): ...", new)["kiln.oven.fire(temp)"]
    assert proved(name) == (("kiln.oven.fire(heat)", "announced") if is_proved else None)


@pytest.mark.parametrize(
    ("last", "is_proved"),
    [("choices=['a', 'b', 'c']", True), ("", True), ("choices=FEW", False), ("type=int", False)],
)
def test_a_renamed_flag_must_still_take_each_value(new_names, last, is_proved):
    flag = "FEW = ['a']\nparser.add_argument('--{}', dest='heat', {})"
    versions = (flag.format(name, "choices=('a', 'b')") for name in ("heat", "warmth"))
    name = new_names(*versions, flag.format("warmth", last))["--heat"]
    assert (name.qualified, bool(name.proof)) == ("--warmth", is_proved)


def test_members_follow_their_class_and_then_their_own_renames(new_names):
    moved = {"kiln/oven.py": "", "kiln/stove.py": OVEN.format("Stove", "fire")}
    found = new_names(OVEN.format("Oven", "fire"), moved, {"kiln/stove.py": OVEN.format("Stove", "bake")})
    assert proved(found["kiln.oven.Oven.heat"]) == ("kiln.stove.Stove.heat", "same code")
    assert found["kiln.oven.Oven.fire"][:4] == ("kiln.stove.Stove.bake", "kiln.stove", True, "same code")


def test_a_moved_module_takes_along_a_name_that_changed_on_the_way(new_names):
    kept = "".join(f"def step{number}{BODY}" for number in range(3))
    found = new_names(
        kept + FIRE, {"kiln/oven.py": None, "kiln/stove.py": kept + FIRE.replace("+ 1", "+ one()")}
    )
    assert proved(found["kiln.oven"]) == ("kiln.stove", "same code")
    assert proved(found["kiln.oven.fire"]) == ("kiln.stove.fire", "same code")


def test_a_module_of_shims_leads_where_they_all_do(new_names):
    shims = {"kiln/oven.py": "from . import stove\n" + shim("stove.fire(heat, hours)"), "kiln/stove.py": FIRE}
    assert proved(new_names(FIRE, shims, {"kiln/oven.py": None})["kiln.oven"]) == ("kiln.stove", "forwarded")


def test_a_module_whose_names_left_before_it_moved_has_no_successor(new_names):
    others = "".join(f"def step{number}{BODY}" for number in range(3))
    split = {"kiln/oven.py": FIRE, "kiln/steps.py": others}
    assert new_names(FIRE + others, split, {"kiln/oven.py": None, "kiln/stove.py": FIRE})["kiln.oven"] is None


@pytest.mark.parametrize(
    ("old", "is_proved"),
    [
        (f"if temp is not None:\n        {WARN}\n        heat = temp", True),
        (f"if not isinstance(temp, Unset):\n        {WARN}\n        heat = temp", True),
        ("return _start(heat=heat, temp=temp)", True),
        ("return _start(heat=1, temp=temp)", False),
        ("if temp is not None:\n        heat = temp", False),
        (f"if temp is not None:\n        {WARN}\n        heat = not temp", False),
        (f"if temp is not None:\n        {WARN}\n        heat = fan = temp", False),
        (f"if temp is not None:\n        {WARN}\n        heat = temp\n        fan = True", False),
        (f"if temp is not None:\n        {WARN}\n        heat = temp\n    note(temp)", False),
    ],
)
def test_a_keyword_is_forwarded_only_if_its_value_is_just_handed_on(new_names, old, is_proved):
    helper = f"def _start(heat, temp):\n    if temp is not None:\n        {WARN}\n        heat = temp\n"
    found = new_names(
        f"{helper}def fire(heat=None, fan=None, temp=None):\n    {old}", "def fire(heat=None, fan=None): ..."
    )
    assert proved(found["kiln.oven.fire(temp)"]) == (
        ("kiln.oven.fire(heat)", "forwarded") if is_proved else None
    )


@pytest.mark.parametrize(
    ("middle", "is_proved"),
    [
        (
            f"def fire(heat=1, **more):\n    if 'temp' in more:\n        {WARN}\n"
            f"        heat = more.pop('temp')",
            True,
        ),
        ("@renamed('temp', 'heat', since='2.0')\ndef fire(heat=1): ...", True),
        ("@deprecated_alias(temp='heat')\ndef fire(heat=1): ...", True),
        ("@renamed('temp', 'heat', mapping=to_kelvin)\ndef fire(heat=1): ...", False),
    ],
)
def test_a_keyword_may_live_on_outside_the_signature(new_names, middle, is_proved):
    found = new_names("def fire(temp=1): ...", middle, "def fire(heat=1): ...")
    assert bool(proved(found["kiln.oven.fire(temp)"])) == is_proved


@pytest.mark.parametrize(("use", "is_proved"), [("self._limit", True), ("self._limit / 1000", False)])
def test_a_parameter_that_is_renamed_throughout_must_be_used_as_before(new_names, use, is_proved):
    oven = "class Oven:\n    def __init__(self, {0}=1):\n        self._limit = {0}\n"
    oven += "    def wait(self):\n        sleep({1})"
    found = new_names(oven.format("soak", "self._limit"), oven.format("rest", use), oven.format("hold", use))
    expected = ("kiln.oven.Oven(hold)", None, True, "same code", ("kiln.oven.Oven(rest)",), False)
    assert found["kiln.oven.Oven(soak)"] == (expected if is_proved else (*expected[:3], None, (), False))


@pytest.mark.parametrize(
    ("words", "proof"), [("The clay that is to be fired.", "announced"), ("What is left of the clay.", None)]
)
def test_a_parameter_that_is_described_as_before_is_announced(new_names, words, proof):
    before = 'def fire(clay_name: str):\n    """Fire.\n\n'
    before += '    clay_name (str): The clay that is to be fired.\n    """'
    after = f'def fire(clay: str | Clay):\n    """Fire.\n\n    clay (str | Clay): {words}\n    """'
    name = new_names(before, after)["kiln.oven.fire(clay_name)"]
    assert proved(name) == (proof and ("kiln.oven.fire(clay)", proof))


def test_another_type_in_the_same_position_is_no_rename(new_names):
    assert (
        new_names("def fire(loop: Loop): ...", "def fire(log: Logger): ...")["kiln.oven.fire(loop)"] is None
    )


@pytest.mark.parametrize(("added", "is_proved"), [("", True), ("    heat_low: int = 1\n", False)])
def test_a_field_is_renamed_with_its_uses_unless_it_is_split(new_names, added, is_proved):
    plan = "@dataclass\nclass Plan:\n    {0}: int = 1\n{1}def fire(plan):\n    return plan.{0} * 2"
    found = new_names(plan.format("heat", ""), plan.format("heat_top", added))
    assert bool(proved(found["kiln.oven.Plan.heat"])) == is_proved


@pytest.mark.parametrize(
    ("versions", "proof"),
    [
        (["'--warmth', dest='heat', type=int, help='New words'"], "same code"),
        (["'--warmth', '--heat', type=int", "'--warmth', type=int"], "alias"),
        (["'--warmth', dest='heat', type=float"], None),
        (["'--warmth', type=int"], None),
    ],
)
def test_a_flag_is_renamed_if_it_stores_the_same(new_names, versions, proof):
    found = new_names(*(f"parser.add_argument({each})" for each in ["'--heat', type=int", *versions]))
    assert proved(found["--heat"]) == (proof and ("--warmth", proof))


@pytest.mark.parametrize(("test", "is_proved"), [("==", True), ("!=", False)])
def test_a_variable_is_renamed_if_it_is_read_as_before(new_names, test, is_proved):
    source = "import os\ndef _fan():\n    name = os.environ.get('{}')\n    return name {} '1'"
    found = new_names(source.format("KILN_FAN", "=="), source.format("KILN_BLOWER", test))
    assert proved(found["KILN_FAN"]) == (("KILN_BLOWER", "same code") if is_proved else None)


@pytest.mark.parametrize(("callee", "expected"), [("clay.burn", "clay.burn"), ("clay.wheel.spin", None)])
def test_another_projects_name_must_be_one_that_can_be_imported(new_names, callee, expected):
    name = new_names("import clay\n" + shim(f"{callee}(heat)", "heat"), "")["kiln.oven.fire"]
    assert (name and name.qualified) == expected


def test_code_that_is_nested_too_deeply_to_compare_has_no_proof(new_names):
    source = "def {}(heat):\n    return heat" + " + 1" * 900
    assert not proved(new_names(source.format("fire"), source.format("bake"))["kiln.oven.fire"])


@pytest.mark.parametrize(
    "old",
    [
        "from ._pick import burn as fire\n__all__ = ['fire']",
        "from ._pick import burn\n" + shim("burn(heat, hours)"),
    ],
)
def test_a_name_that_is_picked_at_run_time_is_no_proof(new_names, old):
    pick = "try:\n    from .gas import burn\nexcept ImportError:\n    from .wood import burn"
    fuels = dict.fromkeys(["kiln/gas.py", "kiln/wood.py"], f"def burn{BODY}")
    found = new_names(fuels | {"kiln/_pick.py": pick, "kiln/oven.py": old}, "")
    assert not proved(found["kiln.oven.fire"])


def test_a_static_method_may_forward_through_its_class(new_names):
    oven = "class Oven:\n    @staticmethod\n    def bake(heat): ...\n"
    found = new_names(oven + "    @staticmethod\n    def fire(heat): return Oven.bake(heat)", oven)
    assert proved(found["kiln.oven.Oven.fire"]) == ("kiln.oven.Oven.bake", "forwarded")


@pytest.mark.parametrize(("settings", "proof"), [("", "same code"), (", type=float", None)])
def test_an_option_is_renamed_if_its_flag_stores_the_same(project, settings, proof):
    flag = "parser.add_argument('--heat'{})"
    ends = [
        project.commit({"kiln/oven.py": flag.format(more)}) for more in ("", f", dest='warmth'{settings}")
    ]
    with project.interface() as interface:
        key = option_key("heat")
        pair = Pair(key, USED, *(interface.at(commit).state(key) for commit in ends))
        [change] = interface.explained(*ends, {pair: differences(pair)})[pair]
    assert (change.moved_to, change.advice.new_name.proof) == ("args.warmth", proof)
