"""Shapes of real code on which a finding would be false, or not worth a look."""

import pytest

from tests.check.support import checked, write_marked


def reported(result):
    return [(c.type, c.qualified) for c in result.report.changes if c.findings]


ARGUMENTS = """
from dataclasses import dataclass
from transformers import TrainingArguments
@dataclass
class Config(TrainingArguments):
%s
"""


def test_positions_are_unknown_behind_an_outside_dataclass(upgrade):
    upgrade(
        ARGUMENTS % "    beta: float = 0.1",
        ARGUMENTS % "    rate: float = 1.0\n    beta: float = 0.1",
        'import kiln\nkiln.Config("out")',
    )


def test_a_keyword_may_be_a_field_of_the_outside_base(harmless):
    harmless(
        ARGUMENTS % "    beta: float = 0.1\n    noise: float = 0.0",
        ARGUMENTS % "    beta: float = 0.1",
        "import kiln\nkiln.Config(noise=0.1)",
    )


def test_a_field_may_have_moved_to_a_new_outside_base(harmless):
    harmless(
        "from dataclasses import dataclass\n@dataclass\nclass Config:\n    seed: int = 0",
        ARGUMENTS % "    beta: float = 0.1",
        "import kiln\nkiln.Config().seed",
    )


def test_a_member_that_moved_down_to_a_subclass_is_not_certain(harmless):
    harmless(
        "class Sequence:\n    feature = 1",
        """
class Sequence:
    def __new__(cls):
        return super().__new__(List)
class List(Sequence):
    feature = 1
""",
        """
        import kiln
        def inner(value):
            if isinstance(value, kiln.Sequence):
                return value.feature
        """,
    )


def test_a_call_that_is_already_in_the_new_order_is_not_certain(harmless):
    harmless(
        "def render(name, context): ...",
        "def render(request, name, context=None): ...",
        """
        import kiln
        def view(request):
            return kiln.render(request, "index.html")
        """,
    )


def test_a_call_whose_types_fit_only_the_new_order_is_not_certain(harmless):
    harmless(
        "class Options: ...\ndef measure(text: str, width: int): ...",
        "class Options: ...\ndef measure(options: Options, text: str): ...",
        """
        import kiln
        kiln.measure(kiln.Options(), "abc")
        """,
    )


TRAINER = "from transformers import Trainer\nclass Mine(Trainer):\n%s"


def test_a_dropped_override_is_no_removal(upgrade):
    upgrade(
        TRAINER % "    def train(self):\n        return super().train()",
        TRAINER % "    pass",
        "import kiln\nkiln.Mine().train()",
    )


def test_an_attribute_that_the_class_still_reads_is_not_removed(upgrade):
    upgrade(
        TRAINER % "    def run(self):\n        self.model = self.model.half()",
        TRAINER % "    def run(self):\n        self.model.half()",
        "import kiln\nkiln.Mine().model",
    )


def test_an_attribute_of_a_self_that_is_unpacked_is_not_removed(upgrade):
    upgrade(
        "class Table:\n    def __init__(self):\n        self.rows = 1",
        """
class Table:
    def __init__(*args):
        self, *args = args
        self.rows = 1
    def size(self):
        return self.rows
""",
        "import kiln\nkiln.Table().rows",
    )


def test_a_choice_that_the_new_version_registers_is_not_removed(upgrade):
    code = """
FORMATS = {}
def register(name):
    FORMATS[name] = object()
register("numpy")
class Data:
    def set_format(self, kind):
        self.kind = kind
        if kind == "custom":
            return
    def legacy(self):
        %s
"""
    upgrade(
        code % 'if self.kind != "numpy": print(1)',
        code % "pass",
        'import kiln\nkiln.Data().set_format("numpy")',
    )


def test_a_key_that_getitem_serves_is_not_removed(upgrade):
    upgrade(
        'def decode(path):\n    return {"path": path, "array": 1}',
        {
            "kiln/__init__.py": """
def decode(path):
    from ._codec import Decoder
    return Decoder(path, sample_rate=1)
""",
            "kiln/_codec.py": """
from codec import Base
class Decoder(Base):
    def __getitem__(self, key: str):
        if key == "array":
            return 1
        elif key == "rate":
            return 2
""",
        },
        'import kiln\nkiln.decode("a")["array"]',
    )


def test_two_guesses_make_no_finding(upgrade):
    upgrade(
        "class Layer:\n    def __init__(self):\n        self.oft_r = 1",
        "class Layer: ...",
        "import kiln\ndef main(args):\n    return args.oft_r",
    )


def test_a_keyword_whose_trail_now_ends_early_is_not_lost(upgrade):
    nodes = "def nodes(graph, size=1%s): ...\n"
    upgrade(
        nodes % ", **rest" + "def draw(graph, **kw):\n    nodes(graph, **kw)",
        nodes % "" + "def draw(graph, **kw):\n    own = {k: kw[k] for k in KNOWN}\n    nodes(graph, **own)",
        "import kiln\nkiln.draw(1, size=2)",
    )


def test_a_keyword_that_the_subclass_still_reads_is_not_lost(upgrade):
    upgrade(
        """
class App:
    def route(self, rule, **options):
        self.add_rule(rule, **options)
    def add_rule(self, rule, **options):
        self.methods = options.pop("methods", None)
        print(options)
""",
        """
class Base:
    def route(self, rule, **options):
        self.add_rule(rule, **options)
    def add_rule(self, rule, **options):
        raise NotImplementedError
class App(Base):
    def add_rule(self, rule, **options):
        self.methods = options.pop("methods", None)
        print(options)
""",
        """
        import kiln
        kiln.App().route("/", methods=["POST"])
        """,
    )


def test_a_keyword_that_is_no_longer_tested_for_is_not_lost(upgrade):
    code = """
class Retry:
    def __init__(self, total=1, allowed=None): ...
    def new(self, **kw):
        params = dict(total=1)
        %s
        params.update(kw)
        return type(self)(**params)
"""
    upgrade(
        code % 'if "allowed" not in kw: params["allowed"] = ()',
        code % "pass",
        """
        import kiln
        kiln.Retry().new(allowed={"GET"})
        """,
    )


def test_a_variable_named_cls_is_not_the_class(upgrade):
    upgrade(
        "class App:\n    def __init__(self, parts=()):\n        self.parts = parts",
        """
class App:
    def __init__(self, parts=()):
        self.parts = parts
    def build(self, inner):
        for cls in self.parts:
            inner = cls(inner)
""",
        """
        import kiln
        class Mine(kiln.App):
            def __init__(self, *, title=""):
                super().__init__()
        """,
    )


def test_a_call_that_only_came_into_view_is_not_new(upgrade):
    inner = "def inner(app):\n    return app(1, 2)\n"
    upgrade(
        inner + "def hand(*args):\n    return inner(*args)\ndef run(app):\n    return hand(app)",
        inner + "def run(app):\n    return inner(app)",
        """
        import kiln
        from web import application
        @application
        def view(request): ...
        kiln.run(view)
        """,
    )


LAZY = """
import importlib
__all__ = ["web", "socket"]
def __getattr__(name):
    if name in __all__:
        return importlib.import_module("." + name, __name__)
    raise AttributeError(name)
"""


def test_a_base_class_is_followed_through_a_lazy_submodule(upgrade):
    rest = {"kiln/web.py": "class Handler:\n    def fail(self): ..."}
    socket = "import %s\nclass Socket(kiln.web.Handler): ..."
    upgrade(
        {"kiln/__init__.py": "", "kiln/socket.py": socket % "kiln.web", **rest},
        {"kiln/__init__.py": LAZY, "kiln/socket.py": socket % "kiln", **rest},
        """
        from kiln.socket import Socket
        class Mine(Socket):
            def fail(self):
                super().fail()
        """,
    )


def test_a_note_that_deprecates_only_under_a_condition_does_not_count(upgrade):
    upgrade(
        "def current(): ...",
        '''
def current():
    """Give the loop.

    .. deprecated:: 2.0
       Calling this when no loop runs is deprecated.
    """
''',
        "import kiln\nkiln.current()",
    )


def test_an_attribute_that_getattr_now_forwards_is_not_reported(upgrade):
    code = """
class Wrapper:
    def __init__(self, inner):
        self.inner = inner
        %s
    def __getattr__(self, name):
        return getattr(self.inner, name)
"""
    upgrade(code % "self.config = inner.config", code % "pass", "import kiln\nkiln.Wrapper(1).config")


def test_a_name_that_the_new_version_still_reads_is_not_lost(upgrade):
    use = "def finish(future):\n    future.set_result(1)\n"
    upgrade(
        use + "class Runner:\n    def set_result(self, value): ...",
        use + "class Runner: ...",
        """
        import kiln
        def done(future):
            future.set_result(2)
        """,
    )


def test_a_default_that_the_body_already_put_in_gives_no_finding(upgrade):
    upgrade(
        "def show(rate=None):\n    return rate or 10",
        "def show(rate=10):\n    return rate",
        "import kiln\nkiln.show()",
    )


def test_a_default_that_was_none_and_is_a_new_value_is_told(upgrade):
    upgrade(
        "def show(rate=None):\n    return rate or 5",
        "def show(rate=10): ...",
        "import kiln\nkiln.show()  # may",
    )


def test_a_parameter_that_became_its_plural_is_a_rename(upgrade):
    upgrade("def gather(model): ...", "def gather(*models): ...", "import kiln\nkiln.gather(1)")


def test_a_word_inside_a_string_is_no_sign_of_a_keyword(upgrade):
    upgrade(
        "def build(path, charset=None): ...",
        "def build(path): ...",
        """
        import kiln
        KIND = "text/plain; charset=utf-8"
        def make(options):
            return kiln.build("/", **options)
        """,
    )


def test_an_override_that_hands_on_all_it_gets_is_not_reported(upgrade):
    upgrade(
        "class Part:\n    def register(self, app, first=False): ...",
        "class Part:\n    def register(self, app): ...",
        """
        import kiln
        class Mine(kiln.Part):
            def register(self, *args, **kwargs):
                super().register(*args, **kwargs)
        def seen(state):
            return state.first
        """,
    )


def test_a_served_name_that_left_all_breaks_a_star_import(upgrade):
    head = "import warnings\n__all__ = %r\n"
    served = """
def __getattr__(name):
    if name == "Old":
        warnings.warn("Old is deprecated", DeprecationWarning)
        return New
    raise AttributeError(name)
class New: ...
"""
    upgrade(head % ["Old"] + "class Old: ...", head % ["New"] + served, "from kiln import *\nOld()  # breaks")


def test_a_line_that_breaks_is_not_said_to_still_work(found):
    result = found(
        '__all__ = ["old"]\ndef old(): ...',
        'import warnings\n__all__ = []\ndef old():\n    warnings.warn("it goes", DeprecationWarning)',
        "from kiln import *\nold()",
    )
    assert [kind for kind, _ in reported(result)] == ["code_changed"]


def test_a_name_that_left_all_is_blamed_on_that_commit(project, tmp_path):
    def commit(exported, imported):
        init = f"__all__ = {exported}\nfrom kiln.inner import {imported}"
        return project.commit({"kiln/__init__.py": init, "kiln/inner.py": "class A: ...\nclass B: ..."})

    old, _, new = commit(["A"], "A"), commit(["A"], "A, B"), commit([], "A, B")
    write_marked(tmp_path / "code", "from kiln import *\nA()")
    changes = checked(project, old, new, tmp_path / "code").report.changes
    assert [c.commits for c in changes if c.findings] == [(new,)]


def test_a_bare_decorator_fits_a_new_first_parameter_for_its_function(upgrade):
    code = "import kiln\n@kiln.fixture\ndef a(): ...\n@kiln.fixture('module')  # may\ndef b(): ...\n"
    upgrade("def fixture(scope='test'): ...", "def fixture(function=None, *, scope='test'): ...", code)


def test_a_new_name_that_leaves_the_old_one_as_a_keyword_means_the_same(upgrade):
    before = "def skip(msg=''): ...\ndef wait(time=None): ..."
    after = "def skip(reason='', *, msg=None): ...\ndef wait(until=None, *, time=None): ..."
    upgrade(before, after, "import kiln\nkiln.skip('slow')\nkiln.wait(3)  # may")


@pytest.mark.parametrize(
    ("before", "after", "mark"),
    [
        ("pot, cone=6", "vessel, cone=6, pot=None", ""),
        ("pot", "vessel, pot=None", "  # may"),
        ("pot=None, cone=6", "shelf=0, pot=None, cone=6", "  # breaks"),
        ("pot, cone=6", "cone, pot=None", "  # breaks"),
    ],
)
def test_an_old_name_may_be_left_behind_at_a_later_position(upgrade, before, after, mark):
    upgrade(f"def fire({before}): ...", f"def fire({after}): ...", f"import kiln\nkiln.fire(1){mark}")


@pytest.mark.parametrize("first", ["@staticmethod\n    def fire(", "def fire(self, "])
def test_a_method_of_a_shared_instance_is_a_function(upgrade, first):
    source = f"class Oven:\n    {first}%s): ...\n_oven = Oven()\nfire = _oven.fire\n"
    code = """
        import kiln
        from kiln import fire
        kiln.fire(1)
        kiln.fire(1, True, 6)  # breaks
        fire(1, slow=True)  # breaks
        """
    upgrade(source % "pot, slow=True, cone=None", source % "pot, cone=None, ramp=None", code)


def test_an_old_name_that_kwargs_still_takes_is_of_a_renamed_parameter(upgrade):
    after = "def table(value_kind=None, **kwargs):\n    value_kind = kwargs.pop('kind', value_kind)"
    upgrade("def table(kind=None): ...", after, "import kiln\nkiln.table(int)\nkiln.table(kind=int)")


def test_one_empty_default_for_another_touches_no_call(upgrade):
    upgrade("def send(body=''): ...", "def send(body=b''): ...", "import kiln\nkiln.send()")


def test_a_call_on_an_unknown_object_lacks_nothing(upgrade):
    source = """
class Hybrid:
    def __init__(self, getter):
        self.getter = getter
    def get(self, instance):
        return self.getter(instance)
"""
    after = f"{source}def scan(other):\n    other.getter()\n"
    upgrade(source, after, "import kiln\nkiln.Hybrid(lambda pot: 1)")


def test_a_lost_member_is_found_if_only_the_new_version_tells_the_class(upgrade):
    before = "class Engine:\n    def execute(self): ...\ndef connect(kind):\n    return globals()[kind]()"
    after = "class Engine: ...\ndef connect(kind) -> Engine:\n    return globals()[kind]()"
    code = "import kiln\nengine = kiln.connect('Engine')\nengine.execute()  # breaks\nengine.never()"
    assert list(upgrade(before, after, code)) == ["removed kiln.Engine.execute"]


def test_a_default_that_may_come_to_the_same_touches_no_call(found):
    before, after = "def show(a=tuple(), b=size()): ...", "def show(a=(), b=4): ..."
    result = found(before, after, "import kiln\nkiln.show()")
    assert ([change.name for change in result.report.changes], reported(result)) == (["b"], [])


def test_a_fallback_is_left_out_if_its_imports_cannot_fail(upgrade):
    code = """
try:
    from kiln import new
except ImportError:
    from kiln import old
try:
    import other
    from kiln import new
except ImportError:
    from kiln import old  # may
"""
    upgrade("def old(): ...", "def new(): ...", code)


def test_an_attribute_that_a_subclass_sets_for_itself_is_left_out(upgrade):
    before = "class Part:\n    def __init__(self):\n        self.owner = self.size = 1"
    code = """
import kiln
class Mine(kiln.Part):
    def __init__(self, owner):
        self.owner = owner
        self.size = 2  # may
    def run(self):
        return self.owner
"""
    upgrade(before, "class Part: ...", code)


def test_a_lost_method_of_a_class_with_getattr_is_known_by_its_name(upgrade):
    source = "class Base:\n    def __getattr__(self, name): ...\n"
    code = "import kiln\ndef level(base):\n    return base.profiling_level()  # may"
    upgrade(source + "    def profiling_level(self): ...", source, code)
