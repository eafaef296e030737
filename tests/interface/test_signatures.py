"""What functions and classes take, compared where possible with what Python makes of the same source."""

import inspect
from textwrap import indent

import pytest

IMPORTS = """\
from abc import ABC
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar
T = TypeVar('T')
"""
KINDS = ["positional", "named", "*", "keyword", "**"]  # in the order of `inspect`'s
BASE = "@dataclass\nclass Base:\n    a: int\n    b: int = 1\n"
OVEN = "@dataclass\nclass Oven:\n"
FIRE = "def fire(first, heat=1): ...\n"


def shape(state):
    """As in a `def`, with `=` for a default, and each keyword-only parameter marked by a colon."""
    if state.parameters is None:
        return None
    marks = {"keyword": ":", "positional": "/", "key": "?"}
    return " ".join(
        marks.get(p.kind, "") + p.name + ("=" if p.default and p.kind not in ("*", "**", "key") else "")
        for p in state.parameters
    )


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class Oven: ...", "Oven"),
        ("class Base(ABC, Generic[T]): ...\nclass Oven(Base, object): ...", "Oven"),
        (
            "class A(ABC): ...\nclass B:\n    def __init__(self, a, /, *, b): ...\nclass Oven(A, B): ...",
            "Oven",
        ),
        ("def make(self, a): ...\nclass Oven:\n    __init__ = make", "Oven"),
        ("class Oven:\n    def __new__(cls, a): ...", "Oven"),
        ("@dataclass(kw_only=True)\nclass Oven:\n    a: int\n    b: int = field(kw_only=False)", "Oven"),
        (f"{OVEN}    a: int = field(kw_only=True)\n    b: int\n    _: KW_ONLY\n    c: int = 1", "Oven"),
        (f"{OVEN}    a: int = field(init=False)\n    b: InitVar[int]\n    c: ClassVar[int] = 1", "Oven"),
        (f"{OVEN}    def fire(self):\n        self.b = 1\n    a: int\n    b: int", "Oven"),
        (f"{OVEN}    a: int\n    b: int\n    b = 2", "Oven"),
        (f"{OVEN}    a: int\n    @property\n    def a(self): ...", "Oven"),
        (f"{BASE}@dataclass\nclass Oven(Base):\n    c: int = 2\n    a: int = 3", "Oven"),
        (f"{BASE}@dataclass\nclass Oven(Base):\n    b: int", "Oven"),
        (f"{BASE}@dataclass\nclass Oven(Base):\n    b: ClassVar[int] = 2", "Oven"),
        (f"{BASE}@dataclass(kw_only=True)\nclass Oven(Base):\n    a: int\n    c: int", "Oven"),
        (f"{BASE}@dataclass(init=False)\nclass Oven(Base):\n    c: int = 2", "Oven"),
        (f"{BASE}class Oven(Base):\n    c: int = 2", "Oven"),
        ("class Base(NamedTuple):\n    a: int\nclass Oven(Base):\n    b: int = 1", "Oven"),
        ("def fire(__heat, *more, fan, **rest): ...", "fire"),
        (f"class Oven:\n    {FIRE}", "Oven.fire"),
        (f"class Oven:\n    {FIRE}bake = Oven.fire", "bake"),
        (f"class Oven:\n    @classmethod\n    {FIRE}bake = Oven.fire", "bake"),
        (f"class Oven:\n    {FIRE}    bake = fire", "Oven.bake"),
        (f"class Oven:\n    {FIRE}    fire = staticmethod(fire)", "Oven.fire"),
        (f"class Oven:\n    {FIRE}    fire = classmethod(fire)", "Oven.fire"),
        (f"class Oven:\n    @staticmethod\n    {FIRE}    bake = fire", "Oven.bake"),
        (f"{FIRE}class Oven:\n    bake = fire", "Oven.bake"),
        (f"{FIRE}class Oven:\n    fire = fire", "Oven.fire"),
        (f"{FIRE}class Oven:\n    fire = staticmethod(fire)", "Oven.fire"),
        (f"{FIRE}class Oven:\n    bake = staticmethod(fire)", "Oven.bake"),
        (f"class Box:\n    @staticmethod\n    {FIRE}class Oven:\n    bake = Box.fire", "Oven.bake"),
    ],
)
def test_a_signature_is_the_one_that_python_gives(state, source, name):
    names = {}
    exec(IMPORTS + source, names)
    called = eval(name.replace(".", "()."), names)
    expected = inspect.signature(called).parameters.values()
    found = state(IMPORTS + source, name)
    assert [(p.name.lstrip("*"), p.kind, p.default is None) for p in found.parameters] == [
        (p.name, KINDS[p.kind], p.default is p.empty and "*" not in KINDS[p.kind]) for p in expected
    ]
    assert found.takes_self == (len(inspect.signature(eval(name, names)).parameters) > len(expected))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("class Oven(Exception): ...", None),
        ("class Oven(NamedTuple('Oven', [('a', int)])): ...", None),
        ("class Oven(NamedTuple('Oven', [('a', int)])):\n    def __new__(cls, b): ...", "b"),
        ("class Box:\n    def __init__(self, a): ...\nclass Oven(clay.Pot, Box): ...", None),
        ("class Box:\n    def __init__(self, a): ...\nclass Oven(Box, clay.Pot): ...", "a"),
        ("@record\nclass Box: ...\nclass Oven(Box): ...", None),
        ("class Oven(metaclass=Meta): ...", None),
        ("class Oven(TypedDict):\n    a: int", None),
        ("@dataclass(**OPTIONS)\nclass Oven:\n    a: int", None),
        (f"{BASE}class Oven(Base):\n    def __init__(self, *more, **rest): ...", "*more **rest ?a ?b"),
        ("if gas:\n    def Oven(a): ...\nelse:\n    def Oven(b): ...", None),
        ("@define\nclass Oven:\n    _a: int\n    b: int = field(alias='c', kw_only=True)", "a :c"),
        ("@define\nclass A:\n    a: int\n    b: int\n@define\nclass Oven(A):\n    a: int", "b a"),
        ("@attr.s\nclass Oven:\n    a = attr.ib()\n    b: int = 1\n    c = attr.ib(default=1)", "a c="),
        ("@attr.s(auto_attribs=True)\nclass Oven:\n    a: int", "a"),
        ("@define\nclass Oven:\n    a: int = field()\n    @a.default\n    def _a(self): ...", "a="),
        ("class Oven(BaseModel):\n    a: int\n    _b: int\n    c: int = Field(alias='d')", ":a :c= **data"),
        (
            "class Oven(BaseModel):\n    model_config = ConfigDict(alias_generator=up)\n    a: int",
            ":a= **data",
        ),
        ("class Oven(BaseSettings):\n    a: int", ":a= **data"),
        ("class A(BaseModel):\n    def __init__(self, a): ...\nclass Oven(A):\n    b: int", "a"),
        ("from pydantic.dataclasses import dataclass\n@dataclass\nclass Oven:\n    a: int", "a **data"),
        ("class Oven(msgspec.Struct, kw_only=True):\n    a: int", ":a"),
    ],
)
def test_a_signature_claims_no_more_than_the_source_shows(state, source, expected):
    assert shape(state(source, "Oven")) == expected


def test_a_stub_has_conventions_of_its_own(state):
    stub = "def fire(__heat, fan): ...\n@overload\ndef bake(a): ...\n@overload\ndef bake(a, b): ...\n"
    stub += "class Oven: ..."
    shapes = [shape(state(stub, name, "kiln/oven.pyi")) for name in ("fire", "bake", "Oven")]
    assert shapes == ["/__heat fan", None, None]


@pytest.mark.parametrize(
    ("source", "wrappers"),
    [
        ("class Box:\n    @adapt\n    def __init__(self): ...\nclass Oven(Box): ...", ("adapt",)),
        ("class Box(metaclass=Meta): ...\nclass Oven(Box):\n    def __init__(self): ...", ("Meta",)),
        ("def Oven(): ...\nOven = adapt(Oven, 2)", ("adapt",)),
        ("@dataclass\nclass Oven(clay.Plan, clay.SavingMixin):\n    a: int", ("clay.Plan",)),
    ],
)
def test_what_may_change_a_signature_is_named(state, source, wrappers):
    assert state(source, "Oven").wrappers == wrappers


def wrapping(body, taken="*args, **kwargs"):
    return f"def mark(f):\n    @wraps(f)\n    def inner({taken}):\n        {body}\n    return inner\n"


HANDS_ON = wrapping("return f(*args, **kwargs)")
FACTORY = "def mark(since):\n" + indent(HANDS_ON.replace("mark", "apply"), "    ") + "    return apply\n"


@pytest.mark.parametrize(
    ("decorator", "keeps_signature"),
    [
        ("def mark(f):\n    f.is_marked = True\n    KNOWN.append(f)\n    return f\n", True),
        ("def mark(f):\n    return cast(T, f)\n", True),
        (HANDS_ON, True),
        (FACTORY, True),
        ("def mark(f):\n    f = adapt(f)\n    return f\n", False),
        ("def mark(f):\n    if gas:\n        return adapt(f)\n    return f\n", False),
        (wrapping("return f(1, *args, **kwargs)"), False),
        (wrapping("kwargs.pop('old', 0); return f(*args, **kwargs)"), False),
        (wrapping("args = args[1:]; return f(*args, **kwargs)"), False),
        (wrapping("return f(*args, **kwargs)", "*args, old=0, **kwargs"), False),
        (wrapping("f(); return heat", "heat"), False),
    ],
)
def test_a_decorator_is_no_wrapper_if_it_keeps_the_signature(project, state, decorator, keeps_signature):
    project.commit({"kiln/marks.py": decorator})
    use = "mark('1.0')" if decorator == FACTORY else "mark"
    found = state(f"from .marks import mark\n@{use}\n{FIRE}", "fire")
    assert found.wrappers == (() if keeps_signature else ("mark",))


@pytest.mark.parametrize(
    ("statement", "lacks_fire", "expected"),
    [
        ("cls.is_marked = True", True, ""),
        ("cls.fire = fire", False, ""),
        ("cls.__init__ = make", True, None),
        ("setattr(cls, name, 1)", False, None),
        ("dataclass(cls)", False, None),
    ],
)
def test_a_class_decorator_raises_doubt_only_about_what_it_sets(state, statement, lacks_fire, expected):
    source = f"def mark(cls):\n    {statement}\n    return cls\n@mark\nclass Oven: ..."
    assert (state(source, "Oven.fire").doubt is None) == lacks_fire
    assert shape(state(source, "Oven")) == expected
