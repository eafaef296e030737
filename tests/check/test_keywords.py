"""Keywords behind `**kwargs` or a decorator are followed to where they end."""

import pytest

PLAIN = "def fire(clay, heat=1, glaze=None): ...\n"
CALLS = """
import kiln
kiln.fire("red", 2)
kiln.fire("red", heat=2)
kiln.fire("red", glaze="blue")  # {}
"""


def listed(result):
    return [(change.type, change.qualified, change.certain) for change in result.report.changes]


@pytest.mark.parametrize(
    "after",
    [
        "def _fire(clay, heat=1): ...\ndef fire(*args, **kwargs):\n    return [_fire(*args, **kwargs)]\n",
        "def _fire(clay, speed=1): ...\ndef fire(clay, heat=1, **kw):\n    _fire(clay, **kw)\n",
        """
class _Oven:
    def __init__(self, clay, heat=1): ...
def _fire(*args, **kwargs):
    with open("log"):
        return _Oven(*args, **kwargs)
def fire(*args, **kwargs):
    kwargs.pop("speed", None)
    return _fire(*args, **kwargs)
""",
    ],
)
def test_only_the_keyword_that_fails_at_the_end_is_reported(upgrade, after):
    assert list(upgrade(PLAIN, after, CALLS.format("breaks"))) == ["parameter_removed kiln.fire(glaze)"]


@pytest.mark.parametrize(
    "body",
    [
        "if clay: _fire(clay, heat, **kwargs)",
        "if not clay: return\n    _fire(clay, heat, **kwargs)",
        "print(kwargs.clear())\n    _fire(clay, heat, **kwargs)",
        "_fire = dict\n    _fire(**kwargs)",
        "clay and _fire(clay, heat, **kwargs)",
        "import json\n    json.dumps(clay, **kwargs)",
    ],
)
def test_a_keyword_that_may_not_reach_the_end_is_only_probable(upgrade, body):
    after = f"def _fire(clay, heat): ...\ndef fire(clay, heat=1, **kwargs):\n    {body}\n"
    upgrade(PLAIN, after, CALLS.format("may"))


def test_a_keyword_that_a_method_passes_on_is_kept(upgrade):
    before = "class Oven:\n    def fire(self, heat=1, glaze=None): ...\n"
    after = """
class Oven:
    def fire(self, **kwargs):
        if kwargs:
            self._fire(**kwargs)
    def _fire(self, heat=1): ...
"""
    upgrade(before, after, "import kiln\nkiln.Oven().fire(heat=2)\nkiln.Oven().fire(glaze=2)  # may\n")


def test_what_the_end_loses_is_listed_once(found):
    source = "def bake({}): ...\ndef fire(clay, **kwargs):\n    return bake(**kwargs)\n"
    result = found(source.format("heat=1, glaze=None"), source.format("heat=1"), "import kiln\n")
    assert listed(result) == [("parameter_removed", "kiln.bake(glaze)", True)]


def test_a_keyword_is_followed_to_the_base_class(upgrade):
    source = """
class Base:
    def __init__(self, {}): ...
class Oven(Base):
    def __init__(self, size, **kwargs):
        super().__init__(**kwargs)
"""
    code = """
import kiln, other
kiln.Oven(1, heat=2)
kiln.Oven(1, glaze=2)  # breaks
class Mine(kiln.Oven, other.Mixin): ...
Mine(1, glaze=2)  # may
"""
    [change] = upgrade(source.format("heat=1, glaze=None"), source.format("heat=1"), code).values()
    assert len(change.commits) == 1


DECORATED = """
def _tidy(kwargs):
    copy = dict(kwargs)
    copy.pop({!r}, None)
    return copy
def checked(function):
    def inner(*args, **kwargs):
        kwargs = _tidy(kwargs)
        return function(*args, **kwargs)
    return inner
@checked
def fire(clay, *, {}=None): ...
"""


def test_a_decorator_keeps_and_loses_keywords(upgrade):
    code = "import kiln\nkiln.fire(1, glaze=2)\nkiln.fire(1, old_heat=2)  # breaks\n"
    changes = upgrade(DECORATED.format("old_heat", "glaze"), DECORATED.format("glaze", "heat"), code)
    assert [len(change.commits) for change in changes.values()] == [1]


def test_keys_that_a_table_allows_are_kept(upgrade):
    before = "def copy(**kwargs):\n    kwargs.pop('host', None), kwargs.pop('user', None)\n"
    after = """
def _made(**kwargs):
    allowed = {"host": str}
    for key, value in kwargs.items():
        allowed[key](value)
def copy(**kwargs):
    return _made(**kwargs)
"""
    upgrade(before, after, "import kiln\nkiln.copy(host='a')\nkiln.copy(user='a')  # may\n")


def test_functions_that_pass_keywords_in_a_circle_end(upgrade):
    after = (
        "def fire(clay, heat=1, **kw):\n    return bake(**kw)\ndef bake(**kw):\n    return fire(1, **kw)\n"
    )
    upgrade(PLAIN, after, CALLS.format("may"))


def test_a_call_in_an_order_that_is_gone_breaks(upgrade):
    before = """
from typing import overload
class Order: ...
@overload
def label(order: Order, name: str, extra: dict | None = None) -> str: ...
@overload
def label(name: str, extra: dict | None = None) -> str: ...
def label(*args, **kwargs): ...
"""
    after = "class Order: ...\ndef label(order: Order, name: str, extra: dict | None = None) -> str: ...\n"
    code = """
import kiln
def labels(order, anything):
    kiln.label("mug", {"order": order})  # breaks
    kiln.label(order, "mug")
    kiln.label(kiln.Order(), anything)
    kiln.label(7, "mug")
"""
    assert list(upgrade(before, after, code)) == ["overload_removed kiln.label(name)"]


def test_a_handover_whose_error_is_suppressed_is_not_sure_to_fail(upgrade):
    after = """
from contextlib import suppress
def _fire(clay, heat=1): ...
def fire(clay, heat=1, **kwargs):
    with suppress(TypeError):
        _fire(clay, heat, **kwargs)
"""
    upgrade(PLAIN, after, CALLS.format("may"))


def test_a_new_required_parameter_is_followed_to_an_end_that_takes_any_keyword(upgrade):
    source = "def _fire({}**more): ...\ndef fire(*args, **kwargs):\n    _fire(*args, **kwargs)\n"
    code = "import kiln\nkiln.fire(heat=1)  # breaks\nkiln.fire('red', heat=1)\n"
    upgrade(source.format(""), source.format("clay, "), code)
