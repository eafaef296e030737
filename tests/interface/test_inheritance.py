"""What a class inherits, compared with what Python makes of the same source."""

import pytest

IMPORTS = """\
import abc
from abc import ABC, ABCMeta, abstractmethod
from typing import Generic, Protocol, TypeVar
T = TypeVar('T')
"""
FIRE = "    @abstractmethod\n    def fire(self): ...\n"
HEAT = "    @property\n    @abc.abstractmethod\n    def heat(self): ...\n"
WRITTEN = "    def fire(self): ...\n"


def run(source):
    names = {}
    exec(source, names)
    return names["Oven"]


@pytest.mark.parametrize(
    "classes",
    [
        f"class Oven(ABC):\n{HEAT}{FIRE}",
        f"class Oven:\n{FIRE}",
        f"class Oven(metaclass=ABCMeta):\n{FIRE}",
        f"class Meta(abc.ABCMeta): ...\nclass Oven(metaclass=Meta):\n{FIRE}",
        f"class Base(Protocol[T]):\n{FIRE}class Oven(Base[int]): ...",
        f"class Base(ABC):\n{FIRE}{HEAT}class Oven(Base):\n{WRITTEN}",
        f"class Base(ABC):\n{FIRE}{HEAT}class Oven(Base):\n    heat = 1",
        f"class Base(ABC):\n{FIRE}class Gas:\n{WRITTEN}class Oven(Base, Gas): ...",
        f"class Base(ABC):\n{FIRE}class Gas:\n{WRITTEN}class Oven(Gas, Base): ...",
        f"class Base(ABC):\n{WRITTEN}class Oven(Base):\n{FIRE}",
        f"class Loose:\n{FIRE}class Oven(Loose, ABC): ...",
        f"class Base(ABC):\n{FIRE}{FIRE.replace('fire', 'keys')}class Oven(dict, Base): ...",
    ],
)
def test_abstract_members_are_those_that_python_enforces(state, classes):
    expected = sorted(getattr(run(IMPORTS + classes), "__abstractmethods__", ()))
    assert list(state(IMPORTS + classes, "Oven").abstract) == expected


def test_an_unknown_base_may_implement_what_comes_after_it(state):
    source = f"{IMPORTS}import clay\nclass Base(ABC):\n{FIRE}class Oven(clay.Pot, Base):\n{HEAT}"
    assert state(source, "Oven").abstract == ("heat",)


@pytest.mark.parametrize(
    "bases",
    [
        {"A": "", "B": "A", "C*": "A", "Oven": "B, C"},
        {"A*": "", "B*": "", "C": "A, B", "D": "A", "Oven": "C, D"},
        {"A": "object", "B*": "", "Oven": "A, B"},
        {"A*": "Generic[T]", "Oven": "Generic[T], A[T]"},
    ],
)
def test_a_method_is_found_where_python_finds_it(state, bases):
    source = IMPORTS
    for marked, parents in bases.items():
        name = marked.rstrip("*")
        body = f"def fire(self, by_{name}): ..." if name != marked else "..."
        source += f"class {name}({parents}):\n    {body}\n"
    (parameter,) = state(source, "Oven.fire").parameters
    assert parameter.name == run(source).fire.__code__.co_varnames[1]


def test_classes_that_inherit_from_each_other_prove_nothing(state):
    found = state("class Oven(Box, Pot): ...\nclass Box(Pot, Oven): ...\nclass Pot(Oven): ...", "Oven.fire")
    assert found.may_be_inherited
