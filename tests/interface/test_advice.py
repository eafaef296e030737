"""The signatures and the mended caller of a change, and the advice in the table and in a search."""

from dataclasses import replace

import pytest

from pullbook.model.symbols import Listed, Symbol
from pullbook.rules.rule import Difference, Pair

OVEN, USER = "kiln/oven.py", "kiln/shop.py"
IMPORT = "from kiln.oven import Oven, fire\n"
OLD = "def fire(pot, cone=6): ...\nclass Oven:\n    def open(self, door): ...\n    def vent(self): ...\n"
NEW = "def fire(pot, heat=6): ...\nclass Oven:\n    def open(self, door, fan): ...\n    def air(self): ...\n"
CONE = "parameter_removed kiln.oven.fire(cone)"
FAN = "parameter_required kiln.oven.Oven.open(fan)"
VENT = "removed kiln.oven.Oven.vent"


def test_short_signatures_are_whole(project):
    change = project.edit("def fire(a, /, b=1): ...", "def fire(a, /, *, b=1, **more): ...")
    signatures = change["keyword_only kiln.oven.fire(b)"].advice.signatures
    assert signatures == ("fire(a, /, b=1)", "fire(a, /, *, b=1, **more)")


def test_long_signatures_keep_what_differs_and_what_places_it(project):
    source = f"def fire({', '.join(f'p{number}' for number in range(40))}): ..."
    change = project.edit(source, source.replace("p20, ", ""))["parameter_removed kiln.oven.fire(p20)"]
    assert change.advice.signatures == ("fire(…, p19, p20, p21, …)", "fire(…, p19, p21, …)")


def test_a_signature_has_no_parameter_that_is_only_read_from_its_keywords(project):
    changes = project.edit("def fire(a, b=1): ...", "def fire(a, **more):\n    more.pop('b', 1)")
    assert changes["keyword_only kiln.oven.fire(b)"].advice.signatures == ("fire(a, b=1)", "fire(a, **more)")


def test_a_moved_function_has_signatures_only_if_it_takes_something_else(project):
    source = "def fire_the_pots(a, b, c{}): ...\ndef dry_the_pots(a): ..."
    changes = project.changes({OVEN: source.format("")}, {OVEN: "", "kiln/heat.py": source.format(", d")})
    signatures = changes["removed kiln.oven.fire_the_pots"].advice.signatures
    assert signatures == ("fire_the_pots(a, b, c)", "fire_the_pots(a, b, c, d)")
    assert changes["removed kiln.oven.dry_the_pots"].advice.signatures is None


@pytest.mark.parametrize(
    ("change", "before", "after", "is_shown"),
    [
        (CONE, "fire(pot, cone=4)", "fire(pot, heat=4)", True),
        (CONE, "fire(pot, cone=4)", "fire(pot)", True),
        (CONE, "fire(pot)", "fire(cup)", False),
        (CONE, "fire(pot, 4)", "fire(cup, 4)", False),
        (CONE, "fire(pot, 4)", "fire(pot, 5)", False),
        (CONE, "fire(pot, 4)", "fire(pot)", True),
        (CONE, "gun.fire(pot, cone=4)", "gun.fire(pot, heat=4)", False),
        (CONE, "fire(pot, cone=4)", "pass", False),
        (FAN, "oven.open(1)", "oven.open(1, 2)", True),
        (FAN, "jar.open(1)", "jar.open(1, 2)", False),
        (VENT, "print(oven.vent())", "print(oven.air())", True),
        (VENT, "print(jar.vent())", "print(jar.air())", False),
        (VENT, "print(pot, cup, oven.vent())", "print(pot, cup)", False),
        (VENT, "print(pot, oven.vent)", "print(pot, oven.door is None)", False),
        (VENT, "print(pot, oven.vent)", "print(pot, cup)", False),
    ],
)
def test_a_caller_is_a_use_of_the_thing_that_shows_its_change(project, change, before, after, is_shown):
    user = IMPORT + "def work(pot, cup, oven: Oven, jar: Jar):\n    {}\n"
    changes = project.changes({OVEN: OLD, USER: user.format(before)}, {OVEN: NEW, USER: user.format(after)})
    mended = (USER, 3, project.git("rev-parse", "HEAD"), (f"-{before}", f"+{after}"))
    assert changes[change].advice.caller == (mended if is_shown else None)


@pytest.mark.parametrize("binding", ["for gas in pots: pass", "gas, _ = pots"])
def test_a_variable_in_place_of_a_name_shows_nothing(project, binding):
    user = IMPORT + "def work(pots, oven: Oven):\n    {}\n    print(pots, {})\n"
    old, new = user.format("pass", "oven.vent"), user.format(binding, "gas")
    assert project.changes({OVEN: OLD, USER: old}, {OVEN: NEW, USER: new})[VENT].advice.caller is None


@pytest.mark.parametrize(
    ("name", "ovens", "users"),
    [
        (
            "fire",
            ["def fire(pot): ...", "def bake(pot): ...", "def roast(pot): ..."],
            [f"from kiln import oven\nprint(oven.{it}(1))" for it in ("fire", "bake", "roast")],
        ),
        (
            "cone",
            [f"def fire(pot, {it}=6): ..." for it in ("cone", "heat", "glow")],
            [f"from kiln import oven\noven.fire(1, {it}=4)" for it in ("cone", "heat", "glow")],
        ),
        (
            "fire",
            ["def fire(pot): ...", "", ""],
            [f"from kiln.{it} import fire" for it in ("oven", "gas", "wood")],
        ),
    ],
)
def test_a_mend_that_no_longer_works_is_not_shown(project, name, ovens, users):
    others = [{}, {"kiln/gas.py": ovens[0]}, {"kiln/gas.py": "", "kiln/wood.py": ovens[0]}]
    old, *later = (
        project.commit({OVEN: oven, USER: user} | ({} if oven else other))
        for oven, user, other in zip(ovens, users, others, strict=True)
    )
    changes = (next(it for it in project.compare(old, new).changes if it.name == name) for new in later)
    assert [bool(change.advice.caller) for change in changes] == [True, False]


def test_a_commit_that_brought_a_parameter_back_is_no_mend(project):
    forms = [
        ("pot, cone", "1, 4"),
        ("fuel, pot, heat", "0, 1, 4"),
        ("pot, cone", "1, 4"),
        ("pot, heat", "1, 4"),
    ]
    old, *_, new = (
        project.commit({OVEN: f"def fire({takes}): ...", USER: f"from kiln.oven import fire\nfire({given})"})
        for takes, given in forms
    )
    assert next(it for it in project.compare(old, new).changes if it.name == "cone").advice.caller is None


def test_an_argument_in_a_place_that_it_has_since_left_is_no_mend(project):
    forms = [("pot", "1"), ("pot, cone", "1, 4"), ("pot, fuel, cone", "1, 0, 4")]
    old, *later = (
        project.commit({OVEN: f"def fire({takes}): ...", USER: f"from kiln.oven import fire\nfire({given})"})
        for takes, given in forms
    )
    changes = (next(it for it in project.compare(old, new).changes if it.name == "cone") for new in later)
    assert [bool(change.advice.caller) for change in changes] == [True, False]


def test_an_override_is_a_caller_and_the_definition_is_not(project):
    assert project.edit(OLD, NEW)[FAN].advice.caller is None
    user = IMPORT + "class Gas(Oven):\n    def open(self, door{}):\n        pass\n"
    changes = project.changes({OVEN: OLD, USER: user.format("")}, {OVEN: NEW, USER: user.format(", fan")})
    assert changes[FAN].advice.caller.diff == ("-def open(self, door):", "+def open(self, door, fan):")


def test_a_moved_name_shows_its_import(project):
    before = {OVEN: OLD, USER: "from .oven import fire\n"}
    changes = project.changes(before, {OVEN: "", "kiln/heat.py": OLD, USER: "from .heat import fire\n"})
    diff = changes["removed kiln.oven.fire"].advice.caller.diff
    assert diff == ("-from .oven import fire", "+from .heat import fire")


def test_a_flag_shows_its_line_in_a_script(project):
    flags, script = "parser.add_argument('{}')\n", "run \\\n  {} 2 \\\n  --door\n"
    old, new = ({OVEN: flags.format(it), "examples/run.sh": script.format(it)} for it in ("--fan", "--air"))
    assert project.changes(old, new)["flag_removed --fan"].advice.caller.diff == (
        "---fan 2 \\",
        "+--air 2 \\",
    )


def test_the_source_is_preferred_to_a_test_and_a_long_call_is_cut(project):
    call = IMPORT + "fire(\n" + "    pot,\n" * 20 + "    {}=4,\n)\n"
    old, new = (
        {OVEN: oven, USER: call.format(word), "tests/test_a.py": f"{IMPORT}fire(1, {word}=4)"}
        for oven, word in ((OLD, "cone"), (NEW, "heat"))
    )
    diff = project.changes(old, new)[CONE].advice.caller.diff
    assert diff == (" fire(", "     …", "-    cone=4,", "+    heat=4,", " )")


def test_the_commit_that_deprecated_a_keyword_may_have_the_caller(project):
    old = project.commit({OVEN: OLD, USER: IMPORT + "fire(1, cone=4)"})
    both = project.commit({OVEN: OLD.replace("cone=6", "heat=6, cone=6"), USER: IMPORT + "fire(1, heat=4)"})
    changes = project.compare(old, project.commit({OVEN: NEW})).changes
    assert next(change for change in changes if change.name == "cone").advice.caller.commit == both


def test_a_file_that_the_clone_lacks_gives_no_caller(project):
    old = project.commit({OVEN: OLD, "tests/test_a.py": IMPORT + "fire(1, cone=4)"})
    new = project.commit({OVEN: NEW, "tests/test_a.py": IMPORT + "fire(1, heat=4)"})
    assert any(change.advice.caller for change in project.compare(old, new).changes)
    blob = project.git("rev-parse", f"{old}:tests/test_a.py")
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    changes = project.compare(old, new).changes
    assert changes and not any(change.advice.caller for change in changes)


def test_the_table_drops_advice_that_a_longer_span_makes_false(project):
    parameters = ("cone=6", "pot=1, cone=6", "pot=1, cones=6", "pot=1, cones=6, fan=0", "pot=1")
    releases = [(f"v{n}", project.commit({OVEN: f"def fire({it}): ..."})) for n, it in enumerate(parameters)]
    with project.interface() as interface:
        table = interface.table(releases)

    def advice(old, new):
        change = next(change for change in table.between(old, new) if change.type == "parameter_removed")
        return change.moved_to, change.advice.signatures

    assert advice("v1", "v2") == ("kiln.oven.fire(cones)", ("fire(pot=1, cone=6)", "fire(pot=1, cones=6)"))
    assert advice("v0", "v2") == advice("v1", "v3") == ("kiln.oven.fire(cones)", None)
    assert advice("v1", "v4") == (None, None)


def test_the_table_tells_a_new_name_from_a_module_that_is_spelt_alike(project):
    """As `webargs.dict2schema` is both a function and, in later releases, its module."""
    body = "def fire(pot, cone, heat):\n    return pot + cone * heat\n"
    versions = (
        {"kiln/__init__.py": "", OVEN: body},
        {"kiln/__init__.py": body, OVEN: ""},
        {"kiln/__init__.py": body + "# Tidy\n"},
        {"kiln/__init__.py": "from .fire import fire\n", "kiln/fire.py": body},
    )
    releases = [(f"v{number}", project.commit(files)) for number, files in enumerate(versions)]
    with project.interface() as interface:
        table = interface.table(releases)
    for new in ("v1", "v2", "v3"):
        assert [change.moved_to for change in table.between("v0", new)] == ["kiln.fire"]


def test_a_search_gives_the_advice_of_the_removal(project):
    sources = ("def bake():\n    warn('bake is deprecated. Use fire.')", "")
    releases = [(f"v{number}", project.commit({OVEN: source})) for number, source in enumerate(sources)]
    with project.interface() as interface:
        assert interface.find("bake", releases)[0].advice.notice.text == "bake is deprecated. Use fire."


def test_a_new_argument_to_an_override_has_signatures_and_a_caller(project):
    user = IMPORT + "class Gas(Oven):\n    def open(self, door{}):\n        pass\n"
    old = project.commit({OVEN: OLD, USER: user.format("")})
    new = project.commit({OVEN: NEW.replace("fan", "fan=0"), USER: user.format(", fan=0")})
    key = Symbol("python", "kiln.oven", ("Oven", "open"))
    with project.interface() as interface:
        pair = Pair(key, Listed(), interface.at(old).state(key), interface.at(new).state(key))
        change = replace(pair.change("argument_added", Difference(parameter="fan")), commits=(new,))
        advice = interface.advised(old, new, [(pair, change)])[0].advice
    assert advice.signatures == ("open(door)", "open(door, fan=0)")
    assert advice.caller.diff == ("-def open(self, door):", "+def open(self, door, fan=0):")
