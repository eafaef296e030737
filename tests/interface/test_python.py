"""Changes to Python names, and what only looks like one."""

import pytest

from pullbook.model.symbols import Symbol

FIRE = "def fire(heat): ...\n"


def test_a_removed_module_lists_each_name_under_it(project):
    source = "class Oven:\n    def fire(self): ...\n    def _cool(self): ...\ndef _clean(): ...\n"
    changes = project.edit(source, None)
    assert {name: change.under for name, change in changes.items()} == {
        "removed kiln.oven": None,
        "removed kiln.oven.Oven": "kiln.oven",
        "removed kiln.oven.Oven.fire": "kiln.oven",
    }
    assert all(change.certain and change.file == "kiln/oven.py" for change in changes.values())


def test_parameters_are_removed_required_and_given_other_defaults(project):
    changes = project.edit(
        "def fire(heat, glaze=None, hours=8, fan=1, vent=2): ...",
        "def fire(heat, hours=12, fan=1.0, shelf=3, *, vent, cone): ...",
    )
    assert {name: (change.old, change.new) for name, change in changes.items()} == {
        "parameter_removed kiln.oven.fire(glaze)": ("glaze=None", None),
        "default_changed kiln.oven.fire(hours)": ("8", "12"),
        "parameter_required kiln.oven.fire(vent)": ("vent=2", "vent"),
        "keyword_only kiln.oven.fire(vent)": ("vent=2", "vent"),
        "parameter_required kiln.oven.fire(cone)": (None, "cone"),
    }


def test_a_default_is_followed_to_its_constant(project):
    source = "HOURS = {}\ndef fire(hours={}): ..."
    assert project.edit(source.format(8, 8), source.format(8, "HOURS")) == {}
    (change,) = project.edit(source.format(8, "HOURS"), source.format(9, "HOURS")).values()
    assert (change.old, change.new, change.certain) == ("8", "9", True)


def test_a_parameter_that_keywords_may_take_is_only_probably_removed(project):
    assert not project.edit(FIRE, "def fire(**more): ...")["parameter_removed kiln.oven.fire(heat)"].certain
    taken = project.edit(FIRE, "def fire(**more):\n    more.pop('heat')")
    assert list(taken) == ["keyword_only kiln.oven.fire(heat)"]


@pytest.mark.parametrize(
    "source",
    [
        "@deprecated('Use bake instead')\ndef fire(heat): ...",
        "def fire(heat):\n    warnings.warn('Use bake instead', DeprecationWarning)",
        'def fire(heat):\n    """Fire.\n\n    .. deprecated:: 2.0\n        Use bake instead\n    """',
        "def __getattr__(name):\n    if name == 'fire':\n"
        "        warn('Use bake instead', DeprecationWarning)\n        return 1\n    raise AttributeError",
    ],
)
def test_a_deprecation_keeps_its_words(project, source):
    assert project.edit(FIRE, source)["deprecated kiln.oven.fire"].new.endswith("Use bake instead")


@pytest.mark.parametrize(
    "source",
    [
        "def fire(heat):\n    validate_deprecated_inputs(heat)",
        "def fire(heat):\n    _migrate_deprecated()",
        "def fire(heat):\n    warn_deprecated(heat)",
        "def fire(heat):\n    _warn_deprecated()",
        "def fire(heat):\n    self._warn_deprecated('heat')",
        "@deprecated(old_args=['heat'])\ndef fire(heat): ...",
        "def fire(heat):\n    warn_if_set(heat, 'It is deprecated')",
        "def fire(heat):\n    log.warning('Cooling %s', deprecated_count)",
        "def fire(heat):\n    warnings.filterwarnings('ignore', category=DeprecationWarning)",
        "def fire(heat):\n    warn('The heat argument is deprecated', DeprecationWarning)",
        "def fire(heat):\n    for _ in heat:\n        return\n    warn('It is deprecated')",
        "@handles_deprecated_names\ndef fire(heat): ...",
    ],
)
def test_the_word_alone_deprecates_nothing(project, source):
    assert project.edit(FIRE, source) == {}


@pytest.mark.parametrize(
    "call", ["emit_deprecation_warning('fire', since='2.0')", "log.warning('%s is deprecated' % name)"]
)
def test_a_helper_that_only_warns_deprecates(project, call):
    assert list(project.edit(FIRE, f"def fire(heat):\n    {call}")) == ["deprecated kiln.oven.fire"]


def test_a_warning_about_one_argument_does_not_deprecate_the_function(project):
    assert project.edit(FIRE, "def fire(heat):\n    if heat:\n        warn('No', DeprecationWarning)") == {}


@pytest.mark.parametrize(
    "source",
    [
        "from kiln.flame import fire",
        "from .flame import *",
        "from . import flame\nfire = flame.fire",
        "try:\n    from .flame import fire\nexcept ImportError:\n    fire = None",
        "_LAZY = {'fire': '.flame'}\ndef __getattr__(name):\n    return load(_LAZY[name], name)",
        "__getattr__, __dir__ = attach(__name__, {'flame': ['fire']})",
        "lazy.install(__name__, {'fire': '.flame'})",
        "_LAZY = {'fire': '.flame'}\noffer(\n    globals(),\n    where=_LAZY,\n)",
        "def fire[T: (int, str)](heat: T): ...\ntype Pair[T] = tuple[T, T]",
        'def fire(heat):\n    return f"{heat["a"]!r:>{f"{1}"}}" + t"{heat}"',
        "def fire(heat):\n    try: ...\n    except OSError, ValueError:\n        print 'cold'",
        'NOTE = """\n\ndef not_code(\n\nclass Nor:\n"""\n\ndef fire(heat): ...',
    ],
)
def test_a_name_lives_on(project, source):
    old = project.commit({"kiln/oven.py": FIRE})
    comparison = project.compare(old, project.commit({"kiln/oven.py": source, "kiln/flame.py": FIRE}))
    assert (comparison.changes, comparison.unread) == ((), ())


@pytest.mark.parametrize(
    ("source", "is_certain"),
    [
        ("from elsewhere import *", False),
        ("def __getattr__(name):\n    return getattr(other, name)", False),
        ("for name in NAMES:\n    globals()[name] = make(name)", False),
        ("offer(scope=globals(), where=read())", False),
        ("__import__('os', globals(), locals())", True),
        ("set_up_logging(__name__, LEVEL)", True),
        ("if TYPE_CHECKING:\n    from .flame import fire", True),
        ("if TYPE_CHECKING:\n    from .flame import *", True),
        ("from .oven import *", True),
        ("__getattr__ = attach(__name__, {'flame': ['bake']})", True),
        ("def __getattr__(name):\n    if name == 'bake':\n        return 1\n    raise AttributeError", True),
        ("def __getattr__(name):\n    if name == 'fire':\n        raise AttributeError('Gone')", True),
    ],
)
def test_a_removal_is_certain_only_if_nothing_can_serve_the_name(project, source, is_certain):
    assert project.edit(FIRE, source)["removed kiln.oven.fire"].certain == is_certain


def test_a_module_that_makes_its_names_has_those_that_it_shows_type_checkers(project):
    source = "if TYPE_CHECKING:\n    from ._C import *\nfor name in dir(_C):\n    globals()[name] = get(name)"
    old = project.commit({"kiln/__init__.py": source, "kiln/_C.pyi": f"{FIRE}\ndef bake(): ..."})
    changes = project.compare(old, project.commit({"kiln/_C.pyi": "def bake(): ..."})).changes
    assert [(c.type, c.qualified, c.certain) for c in changes] == [("removed", "kiln.fire", False)]


def test_members_live_on_in_base_classes_and_other_methods(project):
    before = """
        class Oven:
            def __init__(self, size):
                self.heat = 0
            def fire(self): ...
            def keys(self): ...
    """
    after = """
        from kiln.base import Base
        class Oven(Base, dict):
            def reset(self):
                self.heat = 0
    """
    base = "class Base:\n    def __init__(self, size): ...\n    def fire(self): ..."
    assert project.changes({"kiln/oven.py": before}, {"kiln/oven.py": after, "kiln/base.py": base}) == {}


def test_a_base_from_outside_may_have_the_member(project):
    start = "import clay\nclass Oven(clay.Pot):\n"
    (change,) = project.edit(f"{start}    def fire(self): ...", f"{start}    pass").values()
    assert change.doubt == "it may be inherited from clay.Pot"


def test_a_nested_function_is_not_taken_for_a_method(project):
    source = "class Oven:\n  def fire(self):\n    heat = 1\n\n    def inner(): ...\n"
    assert project.edit(source, "class Oven:\n  def fire(self): ...") == {}


def test_fields_are_compared_by_name_where_they_are_declared(project):
    source = "@dataclass\nclass Plan:\n{}\n@dataclass\nclass LongPlan(Plan):\n    days: int = 1"
    changes = project.edit(
        source.format("    heat: int = 1\n    fan: int = 2\n    glaze: str = 'a'\n    vent: int = 0"),
        source.format("    cone: int\n    fan: int = 2\n    heat: int = field(default=5)\n    vent = 0"),
    )
    assert set(changes) == {
        "default_changed kiln.oven.Plan.heat",
        "removed kiln.oven.Plan.glaze",
        "parameter_removed kiln.oven.Plan(vent)",
        "parameter_required kiln.oven.Plan(cone)",
    }


def test_a_class_can_be_a_dataclass_by_inheritance(project):
    source = "from flax import linen as nn\nclass Layer(nn.Module):\n    rate: float = {}"
    assert set(project.edit(source.format(0.1), source.format(0.2))) == {
        "default_changed kiln.oven.Layer.rate"
    }


def test_an_export_is_followed_into_a_private_module_that_moves(project):
    client = (
        "class _Base:\n    def send(self, {0}): ...\nclass Client(_Base):\n    def __init__(self, {0}): ..."
    )
    changes = project.changes(
        {"kiln/__init__.py": "from ._a import Client", "kiln/_a.py": client.format("via=1")},
        {"kiln/__init__.py": "from ._b import Client", "kiln/_a.py": None, "kiln/_b.py": client.format("")},
    )
    assert {name: (change.evidence, change.file) for name, change in changes.items()} == {
        "parameter_removed kiln.Client(via)": ("exported", "kiln/_a.py"),
        "parameter_removed kiln.Client.send(via)": ("exported", "kiln/_a.py"),
    }


def test_names_are_ranked_by_evidence_and_second_names_are_folded(project):
    before = {
        "kiln/__init__.py": "from .oven import fire",
        "kiln/oven.py": "def fire(): ...\ndef bake(): ...\ndef rest(): ...",
        "docs/api.rst": ".. autofunction:: kiln.oven.bake",
    }
    changes = project.changes(before, {"kiln/__init__.py": "", "kiln/oven.py": ""})
    assert [(change.qualified, change.evidence, change.under) for change in changes.values()] == [
        ("kiln.fire", "exported", None),
        ("kiln.oven.bake", "documented", None),
        ("kiln.oven.fire", None, "kiln.fire"),
        ("kiln.oven.rest", None, None),
    ]


def test_a_move_and_a_rename_say_what_to_use(project):
    changes = project.changes(
        {"kiln/oven.py": f"{FIRE}def read_top_heat(): ...\ndef rest(): ...\ndef bake(heat): ..."},
        {"kiln/oven.py": "def get_top_heat(): ...\ndef bake(degrees): ...", "kiln/flame.py": FIRE},
    )
    assert {
        change.name: (change.moved_to, change.is_renamed, change.under) for change in changes.values()
    } == {
        "fire": ("kiln.flame.fire", False, None),
        "read_top_heat": ("kiln.oven.get_top_heat", True, None),
        "rest": (None, False, None),
        "heat": ("kiln.oven.bake(degrees)", True, None),
        "degrees": (None, False, "kiln.oven.bake(heat)"),
    }


def test_an_unknown_decorator_may_write_the_constructor_or_change_the_parameters(project):
    source = "class Base:\n    def __init__(self): ...\n@{}\nclass Plan(Base):\n    heat: int = 1\n"
    assert project.edit(source.format("dataclass"), source.format("record")) == {}
    assert not project.edit(FIRE, "@adapt\ndef fire(): ...")["parameter_removed kiln.oven.fire(heat)"].certain
    changes = project.edit(
        "class Oven:\n    def __init__(self, heat): ...",
        "class Oven:\n    @adapt\n    def __init__(self): ...",
    )
    assert changes["parameter_removed kiln.oven.Oven(heat)"].doubt == "`adapt` may change what it takes"


def test_a_member_of_a_class_that_was_conditional_is_only_probably_removed(project):
    changes = project.edit("if gas:\n    class Burner:\n        def light(self): ...\n", "")
    assert {name: change.certain for name, change in changes.items()} == {
        "removed kiln.oven.Burner": False,
        "removed kiln.oven.Burner.light": False,
    }


def test_a_class_that_drops_a_base_loses_what_it_inherited(project):
    source = "__all__ = ['Oven', 'Box']\nclass Box:\n    def shut(self): ...\n{}class Oven{}: ...\n"
    lid = "    def lift(self): ...\n"
    changes = project.edit(source.format(lid, "(Box)"), source.format("", ""))
    assert set(changes) == {"removed kiln.oven.Oven.shut", "removed kiln.oven.Box.lift"}
    assert all(change.is_break and change.commits and not change.moved_to for change in changes.values())


def test_a_field_that_a_written_constructor_does_not_take_is_a_removed_parameter(project):
    source = "@dataclass\nclass Plan:\n    heat: int\n    hours: int\n"
    written = source + "    def __init__(self, heat): ...\n"
    assert set(project.edit(source, written)) == {"parameter_removed kiln.oven.Plan(hours)"}
    assert project.edit(written, written.replace("hours: int", "hours: int = 1")) == {}


def test_names_and_paths_reach_a_result_as_short_clean_lines(project):
    header, broken = "include/fan\x1b[31m\udcff.h", "include/vent\n\udcff.h"
    before = {header: "int spin(void);", broken: "int (;", "kiln/oven.py": f"def {'a' * 9000}(): ..."}
    report = project.compare(project.commit(before), project.commit({header: "", "kiln/oven.py": ""}))
    spin, long = report.changes
    assert (spin.qualified, spin.file) == ("fan.h:spin", "include/fan\ufffd.h")
    assert [len(text) for text in (long.name, long.qualified, long.old)] == [500] * 3
    assert [unread.file for unread in report.unread] == ["include/vent \ufffd.h"]


def test_a_field_that_leaves_a_written_constructor_is_reported_once(project):
    source = "@dataclass\nclass Plan:\n    hours: int\n    def __init__(self{}): ...\n"
    old, new = (project.commit({"kiln/oven.py": source.format(taken)}) for taken in (", hours", ""))
    assert [change.qualified for change in project.compare(old, new).changes] == ["kiln.oven.Plan(hours)"]


def test_an_inherited_method_is_compared_with_the_one_that_replaces_it(project):
    source = (
        "__all__ = ['Oven', 'Box']\nclass Box:\n    def shut(self, hard=0): ...\nclass Oven(Box):\n    {}\n"
    )
    replaced = project.edit(source.format("..."), source.format("def shut(self): ..."))
    assert set(replaced) == {"parameter_removed kiln.oven.Oven.shut(hard)"}
    in_the_base = project.edit(source.format("..."), source.format("...").replace(", hard=0", ""))
    assert set(in_the_base) == {"parameter_removed kiln.oven.Box.shut(hard)"}


def test_an_alias_of_one_class_or_another_has_no_known_members(project):
    classes = "class _Gas:\n    def light(self): ...\nclass _Coil: ...\n"
    changes = project.edit(classes + "if gas:\n    Heater = _Gas\nelse:\n    Heater = _Coil\n", classes)
    assert {name: change.certain for name, change in changes.items()} == {"removed kiln.oven.Heater": True}


def test_a_starred_name_is_followed_beside_a_getattr(project):
    package = "from .oven import *\n__all__ = ['fire']\ndef __getattr__(name):\n    return moved(name)\n"
    before = {"kiln/__init__.py": package, "kiln/oven.py": FIRE}
    changes = project.changes(before, {"kiln/oven.py": "def fire(): ..."})
    assert set(changes) == {"parameter_removed kiln.fire(heat)"}


def test_a_warning_for_some_lazy_names_does_not_deprecate_the_others(project):
    lazy = """
        _LAZY = {"fire": ".oven"}
        def __getattr__(name):
            if name in _OLD:
                warn("This name is deprecated", DeprecationWarning)
            return getattr(import_module(_LAZY[name]), name)
    """
    before = {"kiln/__init__.py": "from .oven import fire", "kiln/oven.py": FIRE}
    assert project.changes(before, {"kiln/__init__.py": lazy}) == {}


@pytest.mark.parametrize(
    ("before", "fallback", "is_certain"),
    [("", "pass", False), ("", "raise", True), ("", "fire = None", True), ("fire = None\n", "pass", True)],
)
def test_a_name_that_needs_an_optional_import_is_only_probably_removed(project, before, fallback, is_certain):
    source = f"{before}try:\n    import gas\n    {FIRE}except ImportError:\n    {fallback}\n"
    change = project.edit(source, "")["removed kiln.oven.fire"]
    assert (change.old, change.certain) == ("fire(heat)", is_certain)


def test_the_names_of_a_project_that_is_one_module_are_public(project):
    setup = "setup(name='glaze', py_modules=['glaze'])"
    before = {"kiln/__init__.py": None, "setup.py": setup, "glaze.py": "from os import sep\ndef dip(): ...\n"}
    changes = project.changes(before, {"glaze.py": ""})
    assert {name: change.evidence for name, change in changes.items()} == {"removed glaze.dip": "exported"}


@pytest.mark.parametrize(
    ("path", "script", "evidence"),
    [
        ("examples/pots/bake.py", "from kiln.oven import fire", "used in examples"),
        ("bake.py", "from kiln import hot\nhot.fire()", "used in examples"),
        ("bake.py", "import kiln.oven\nkiln.oven.fire()", "used in examples"),
        ("bake.py", "from kiln import oven\noven.cool()", None),
        ("bake.py", "from camp import fire", None),
        ("bake.py", "from kiln.oven import fire(((", None),
        ("setup.py", "from kiln.oven import fire", None),
        ("tests/bake.py", "from kiln.oven import fire", None),
    ],
)
def test_use_in_an_example_or_an_entry_script_makes_a_name_public(project, path, script, evidence):
    before = {
        "kiln/__init__.py": "import kiln.oven as hot",
        "kiln/oven.py": "def fire(heat): ...",
        path: script,
    }
    changes = project.changes(before, {"kiln/oven.py": "def fire(): ..."})
    assert changes["parameter_removed kiln.oven.fire(heat)"].evidence == evidence


def test_a_class_with_a_name_of_one_letter_is_no_type_variable(project):
    before = {
        "kiln/__init__.py": "from kiln.oven import Q, T\n",
        "kiln/oven.py": "T = TypeVar('T')\nclass Q:\n    def negate(self): ...\n",
    }
    after = {"kiln/__init__.py": "from kiln.oven import Q\n", "kiln/oven.py": "class Q: ...\n"}
    changes = project.changes(before, after)
    assert {name: change.evidence for name, change in changes.items()} == {
        "removed kiln.Q.negate": "exported"
    }


@pytest.mark.parametrize(
    ("file", "text", "is_certain"),
    [
        (".gitignore", "kiln/made/version.py", False),
        (".gitignore", "vers*.py", False),
        (".gitignore", "/kiln/made/", False),
        ("kiln/.gitignore", "made", False),
        ("pyproject.toml", "[tool.setuptools_scm]\nwrite_to = 'kiln/made/version.py'", False),
        ("setup.py", "open(join('kiln', 'made', 'version.py'), 'w')", False),
        (".gitignore", "/*.py\n*.py[cod]\nmade/\n# version.py\nsubversion.py", True),
        ("pyproject.toml", "[tool.ruff]\nexclude = ['kiln/made/version.py']", True),
        ("setup.py", "open(join('kiln', '__init__.py'))", True),
    ],
)
def test_a_module_that_a_build_may_write_is_only_probably_removed(project, file, text, is_certain):
    commits = [
        project.commit({"kiln/made/__init__.py": "", "kiln/made/version.py": "def number(): ...\n"}),
        project.commit({"kiln/made/version.py": None}),
        project.commit({file: text}),
    ]
    with project.interface() as interface:
        table = interface.table([(f"v{number}", commit) for number, commit in enumerate(commits)])
        changes = interface.compare(commits[0], commits[2]).changes
    assert [(change.certain, change.commits) for change in changes] == [(is_certain, (commits[1],))] * 2
    assert [change.certain for change in table.between("v0", "v1")] == [True] * 2
    assert [change.certain for change in table.between("v0", "v2")] == [is_certain] * 2


def test_a_second_name_for_a_module_is_followed_and_lists_nothing_twice(project):
    old = project.commit({"kiln/__init__.py": "from kiln import oven\nstove = oven", "kiln/oven.py": FIRE})
    emptied, new = project.commit({"kiln/oven.py": ""}), project.commit({"kiln/__init__.py": ""})
    with project.interface() as interface:
        fire = Symbol("python", "kiln", ("stove", "fire"))
        assert interface.at(old).home(fire).qualified == "kiln.oven.fire"
        assert [interface.at(c).state(fire).kind for c in (old, emptied)] == [
            "function",
            "absent",
        ]
        changes = interface.compare(old, new).changes
    assert {c.qualified: c.commits for c in changes} == {"kiln.oven.fire": (emptied,), "kiln.stove": (new,)}


def test_an_alias_that_a_function_may_change_is_not_followed(state):
    source = f"{FIRE}bake = fire\ndef use_gas():\n    global bake\n    bake = gas.fire"
    assert state(source, "bake").parameters is None


@pytest.mark.parametrize("name", ["__call__", "__exit__", "__aexit__", "__iter__", "__contains__", "__add__"])
def test_a_lost_special_method_is_removed_whatever_getattr_serves(project, name):
    source = "class Oven:\n    def __getattr__(self, name): ...\n"
    changes = project.edit(f"{source}    def {name}(self): ...", source)
    assert {name: change.certain for name, change in changes.items()} == {
        f"removed kiln.oven.Oven.{name}": True
    }


def test_special_methods_change_no_more_than_python_would_notice(project):
    source = "class Oven:\n    def __getitem__(self, {}): ...\n    def __exit__(self, {}): ...\n"
    before = source.format("key", "kind, error, trace") + "    def __iter__(self): ...\n"
    changes = project.edit(before, source.format("index", "*error"))
    assert {name: change.doubt for name, change in changes.items()} == {
        "removed kiln.oven.Oven.__iter__": "Python falls back on `__getitem__`"
    }


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", "[tool.setuptools]\npackages = ['kiln', 'glaze', 'glaze.mix']"),
        ("pyproject.toml", "[tool.setuptools.packages.find]\ninclude = ['kiln*', 'glaze*']"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['kiln', './glaze/']"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'kiln'}, {include = 'glaze'}]"),
        ("setup.cfg", "[options]\npackages = kiln, glaze"),
        ("setup.cfg", "[options]\npackages = find:\n[options.packages.find]\ninclude =\n  glaze.*"),
        ("setup.py", "setup(packages=['kiln', 'glaze'])"),
        ("setup.py", "setup(packages=find_packages(include=['kiln', 'glaze']))"),
    ],
)
def test_every_package_that_a_distribution_lists_is_compared(project, file, text):
    files = {"pyproject.toml": "", file: text, "glaze/__init__.py": FIRE, "clay/__init__.py": FIRE}
    files["pyproject.toml"] += "\n[project]\nname = 'kiln'"
    changes = project.changes(files, {"glaze/__init__.py": "", "clay/__init__.py": ""})
    assert list(changes) == ["removed glaze.fire"]
