"""A function that keeps its name, and only says that it is gone."""

import pytest

WORKS = "def fire(pot): return pot\n"
GONE = "def fire(pot):\n    'Do not use.'\n    raise RuntimeError('fire is now ' 'removed. Use bake.')\n"


def test_a_call_breaks_and_an_import_does_not(upgrade):
    code = """
        from kiln import fire
        fire(1)  # breaks
        try:
            fire(2)  # may
        except RuntimeError:
            pass
    """
    (change,) = upgrade(WORKS, GONE, {"app.py": code}).values()
    assert (change.type, change.new, len(change.commits)) == ("only_raises", "RuntimeError", 1)


def test_a_method_that_only_calls_such_a_function_breaks_too(upgrade):
    method = "class Kiln:\n    def fire(self):\n        from ._gone import fire\n        return fire(self)\n"
    after = {
        "kiln/__init__.py": method,
        "kiln/_gone.py": GONE.replace("'Do not use.'", "a = 1 if pot else 2"),
    }
    code = {"app.py": "import kiln\nkiln.Kiln().fire()  # breaks\n"}
    assert list(upgrade("class Kiln:\n    def fire(self): ...\n", after, code)) == [
        "only_raises kiln.Kiln.fire"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (GONE, GONE.replace("pot", "pot, cone=6")),
        ("def fire(pot): stop(pot)\n", "def fire(pot): raise Cracked(f'{pot} is too hot')\n"),
        (WORKS, "def fire(pot):\n    if not pot: raise ValueError('no longer allowed')\n"),
        (WORKS, f"import os\nif os.name == 'nt':\n    {GONE.replace('    ', '        ')}else:\n    {WORKS}"),
    ],
)
def test_other_functions_that_raise_are_left(upgrade, before, after):
    assert upgrade(before, after, {"app.py": "import kiln\nkiln.fire(1)\n"}) == {}
