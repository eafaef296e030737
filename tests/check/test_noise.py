"""What looks like a break to a type checker, in the shapes that real libraries give it."""

from tests.check.support import checked, write_marked


def blamed(upgrade):
    return {f"{c.type} {c.qualified}": c.commits for c in upgrade.report.changes if c.findings}


OVEN = "class Oven:\n    def heat(self): return {}\n"


def test_a_union_error_of_both_versions_is_not_new(upgrade):
    code = """
        import kiln
        def run(pots, reduce):
            total = 0.0
            if pots:
                total = kiln.weigh(pots)
            reduce(total)
            total.item()
        """
    upgrade("def weigh(pots): return pots.sum()\n", "def weigh(pots): return pots.sum(0)\n", code)


def test_a_global_that_starts_as_none_is_not_a_new_error(upgrade):
    code = """
        _OVEN = None
        class Oven:
            def heat(self): ...
        def start(theirs=False):
            global _OVEN
            if theirs:
                import kiln
                _OVEN = kiln.Oven()
            else:
                _OVEN = Oven()
        def get():
            start()
            return _OVEN
        with get().heat():
            pass
        get().heat()
        """
    upgrade(OVEN.format(1), OVEN.format(2), code)


def test_a_union_error_behind_hasattr_is_not_new(upgrade):
    code = """
        import kiln
        def read(request, name):
            source = kiln.source(request) if name else {}
            return source.getlist(name) if hasattr(source, "getlist") else None
        """
    upgrade("def source(r): return r.args\n", "def source(r): return r.form\n", code)


def test_a_new_protocol_annotation_with_an_unrelated_edit(harmless):
    door = "from typing import Protocol\nclass Shuts(Protocol):\n    def shut(self): ...\n"
    door += "class Door:\n    def shut(self): ...\n    def lock(self): ...\n"
    harmless(
        door + "def make():\n    return Door()\n",
        door + "def make() -> Shuts:\n    print('made')\n    return Door()\n",
        "import kiln\nkiln.make().lock()\n",
    )


def test_a_member_of_a_merged_base_class_behind_a_wider_annotation(harmless):
    harmless(
        "class Base:\n    def heat(self): ...\nclass Oven(Base): ...\ndef make(): return Base()\n",
        "class Part: ...\nclass Oven(Part):\n    def heat(self): ...\ndef make() -> Part: return Oven()\n",
        "import kiln\nkiln.make().heat()\n",
    )


def test_a_proxy_that_is_now_annotated_as_what_it_stands_for(harmless):
    source = "class App: ...\nclass Proxy:\n    def __init__(self, name): ...\n    def real(self): ...\n"
    harmless(
        source + "app = Proxy('app')\n",
        "from typing import cast\n" + source + "app = cast(App, Proxy('app'))\n",
        "import kiln\nkiln.app.real()\n",
    )


def test_an_operand_that_only_an_annotation_refuses(harmless):
    source = "class Shelf:\n    pots = {}\n    def __contains__(self, {}): return False\n"
    harmless(source.format("[]", "key"), source.format("()", "key: str"), "import kiln\n42 in kiln.Shelf()")


def test_setting_an_attribute_that_ty_does_not_know_raises_nothing(harmless):
    harmless(
        "class Old: cone = 6\nclass New: ...\ndef make(): return Old()\n",
        "class Old: cone = 6\nclass New: ...\ndef make(): return New()\n",
        "import kiln\noven = kiln.make()\noven.cone = 7\n",
    )


def test_args_that_are_now_spelt_out_before_the_rest(harmless):
    harmless(
        "class Oven:\n    def fire(*args, **kwargs):\n        return args[1](*args[2:], **kwargs)\n",
        "class Oven:\n    def fire(self, task, /, *args, **kwargs):\n        return task(*args, **kwargs)\n",
        "import kiln\nkiln.Oven().fire(print, 1)\n",
    )


def test_args_that_were_passed_on_and_are_now_spelt_out(harmless):
    inner = "def _fire(pot, *rest): ...\n"
    harmless(
        inner + "def fire(*args): _fire(*args)\n",
        inner + "def fire(pot, *args): _fire(pot, *args)\n",
        "import kiln\nkiln.fire('jug')\n",
    )


def test_a_class_that_a_module_now_serves_as_an_object(harmless):
    after = """
class _Base:
    def __init__(self, name): self.name = name
def __getattr__(name: str) -> object:
    if name == "Base":
        return _Base
    raise AttributeError(name)
"""
    code = """
        import kiln
        class Own(kiln.Base):
            def __init__(self):
                kiln.Base.__init__(self, "own")
        """
    harmless("class Base:\n    def __init__(self, name): self.name = name\n", after, code)


LAZY = """
import importlib
from typing import TYPE_CHECKING
_NAMES = {{{}}}
def _attach():
    def __getattr__(name):
        if name == "ovens":
            return importlib.import_module("kiln.ovens")
        if name in _NAMES:
            return getattr(importlib.import_module(f"kiln.{{_NAMES[name]}}"), name)
        raise AttributeError(name)
    return __getattr__
__getattr__ = _attach()
if TYPE_CHECKING:
    {}
"""


def test_a_removed_lazy_name_is_not_also_a_change_of_code(found):
    before = {
        "kiln/__init__.py": LAZY.format("'Oven': 'ovens'", "from .ovens import Oven"),
        "kiln/ovens.py": "class Oven: ...\n",
    }
    after = {"kiln/__init__.py": LAZY.format("", "pass"), "kiln/ovens.py": ""}
    changes = blamed(found(before, after, "from kiln import Oven\nOven()\n"))
    assert not [name for name in changes if name.startswith("code_changed")]


def test_a_new_error_names_only_the_commit_that_caused_it(project, tmp_path):
    parts = "class Door:\n    def shut(self): ...\nclass Lid: ...\n"
    old = project.commit({"kiln/__init__.py": parts + "def make():\n    return Door()\n"})
    project.commit({"kiln/__init__.py": parts + "def make():\n    print('made')\n    return Door()\n"})
    new = project.commit({"kiln/__init__.py": parts + "def make():\n    print('made')\n    return Lid()\n"})
    write_marked(tmp_path / "code", "import kiln\nkiln.make().shut()\n")
    assert blamed(checked(project, old, new, tmp_path / "code")) == {"code_changed kiln.make": (new,)}


def test_a_member_that_the_standard_library_gives_is_not_unread_source(upgrade):
    before = {
        "kiln/__init__.py": "from .six.client import HTTPConnection\nclass Line(HTTPConnection): ...\n",
        "kiln/six.py": "import http.client, sys\nsys.modules[__name__ + '.client'] = http.client\n",
    }
    after = "from http.client import HTTPConnection\nclass Line(HTTPConnection): ...\n"
    upgrade(before, after, "import kiln\nkiln.Line('host').close()\n")


def test_a_keyword_that_kwargs_hands_to_a_base_class(upgrade):
    source = """
class Part:
    def __init__(self, name{}): ...
class Door(Part):
    def __init__(self, name, **attrs):
        super().__init__(name, **attrs)
"""
    upgrade(
        source.format(", glaze=None"), source.format(""), "import kiln\nkiln.Door('a', glaze=1)  # breaks\n"
    )


def test_a_keyword_that_was_popped_from_kwargs(upgrade):
    plan = "class Plan:\n    def __init__(self, hours=1): ...\n"
    upgrade(
        plan + "def fire(**kwargs):\n    slow = kwargs.pop('slow', False)\n    return Plan(**kwargs), slow\n",
        plan + "def fire(**kwargs):\n    return Plan(**kwargs)\n",
        "import kiln\nkiln.fire(slow=True)  # breaks\n",
    )


def test_a_default_that_became_none_and_is_put_back_in_the_body(upgrade):
    upgrade(
        "def fire(cone=6):\n    return cone\n",
        "def fire(cone=None):\n    if cone is None:\n        cone = 6\n    return cone\n",
        "import kiln\nkiln.fire()\n",
    )


def test_a_changed_default_is_not_excused_by_a_handler(found):
    code = "import kiln\ntry:\n    kiln.fire()\nexcept TypeError:\n    pass\n"
    (change,) = found("def fire(cone=6): ...\n", "def fire(cone=7): ...\n", code).report.changes
    assert [f.doubt for f in change.findings] == ["the call still runs, with the new default"]


def test_a_lost_member_that_the_code_has_a_namesake_of(upgrade):
    source = "class Plan:\n    def __init__(self):\n        self.{} = 0\n"
    code = """
        import kiln
        class Own:
            def __init__(self):
                self.hours_left = 1
        def read(own):
            return own.hours_left
        """
    upgrade(source.format("hours_left"), source.format("hours"), code)


def test_an_annotation_is_no_guarded_use_of_a_class(upgrade):
    code = """
        from __future__ import annotations
        import kiln
        class Studio:
            def run(self): kiln.glaze()  # breaks
        def visit(studio: Studio): ...
        """
    upgrade("def glaze(): ...", "", code)


def test_only_the_import_of_a_module_that_is_gone_is_reported(upgrade):
    code = "from kiln import wheel  # breaks\nwheel.spin()\n"
    upgrade({"kiln/wheel.py": "def spin(): ..."}, {"kiln/wheel.py": None}, code)


def test_what_is_given_to_the_result_of_partial_is_not_taken_for_its_function(upgrade):
    code = """
        from functools import partial
        import kiln
        partial(print, 1)(kiln.fire, heat=1)
        @partial(print, 1)
        def run(): ...
        """
    upgrade("def fire(heat=1): ...", "def fire(): ...", code)


def test_a_variable_named_cls_is_not_the_class_around_it(upgrade):
    code = """
        import kiln
        class Own(kiln.Oven):
            def other(self, table):
                cls = table["gas"]
                return cls(fuel=1), cls.cool
            @classmethod
            def make(cls):
                return cls(fuel=1)  # breaks
        """
    before = "class Oven:\n    def __init__(self, fuel=0): ...\n    def cool(self): ...\n"
    upgrade(before, "class Oven: ...", code)
