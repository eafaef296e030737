"""What a person types or pastes becomes names to look for."""

import pytest

from pullbook.interface.changes.errors import names_in

CASES = {
    "Kettle": [("Kettle", None, "unknown")],
    " `brew.pots.Kettle` ": [("Kettle", "brew.pots", "unknown")],
    "$BREW_LEVEL": [("BREW_LEVEL", None, "unknown")],
    "brew.h:brew_pour()": [("brew_pour", "brew.h", "unknown")],
    "Kettle.boil(heat)": [("heat", "Kettle.boil", "parameter")],
    "--steep-time=3": [("--steep-time", None, "flag")],
    "steep-time": [("--steep-time", None, "flag"), ("steep-time", None, "unknown")],
    "from brew import Cup, Pot as P": [("Cup", "brew", "name"), ("Pot", "brew", "name")],
    "ImportError: cannot import name 'Cup' from 'brew.pots' (/a/pots.py)": [("Cup", "brew.pots", "name")],
    "cannot import name Cup from brew.": [("Cup", "brew", "name")],
    "ModuleNotFoundError: No module named 'brew.pots.old'": [("old", "brew.pots", "module")],
    "AttributeError: module 'brew' has no attribute 'sip'. Did you mean: 'sit'?": [("sip", "brew", "name")],
    "AttributeError: 'Pot' object has no attribute 'lid'": [("lid", "Pot", "name")],
    "AttributeError: type object 'Pot' has no attribute 'lid'": [("lid", "Pot", "name")],
    "TypeError: Pot.__init__() got an unexpected keyword argument 'lid'": [
        ("lid", "Pot.__init__", "keyword")
    ],
    "TypeError: a.<locals>.pour() missing 2 required positional arguments: 'cup' and 'rate'": [
        ("cup", "pour", "missing"),
        ("rate", "pour", "missing"),
    ],
    "usage: b [--hot]\nb: error: unrecognized arguments: --milk -1 --no-lid=a-b": [
        ("--milk", None, "flag"),
        ("--no-lid", None, "flag"),
    ],
    "Error: No such option: --milk Did you mean --silk?": [("--milk", None, "flag")],
    "Error: No such option '--milk'.": [("--milk", None, "flag")],
    "a.c:(.text+0x1): undefined reference to `brew_pour@BREW_1.1'": [("brew_pour", None, "name")],
    "ImportError: /a/b.so: undefined symbol: _ZN4brew4pourEv": [("pour", "brew", "name")],
    "\x1b[31mNo module named \x1b[0m'brew'": [("brew", None, "module")],
    "brew 2.0 requires tea-leaf>=2, but you have tea-leaf 1.0 which is incompatible.": [
        ("tea-leaf", None, "name")
    ],
    "Because brew==2.0 depends on\n  leaf[green]<3 and you require leaf==3": [("leaf", None, "name")],
    "ERROR: Package 'brew' requires a different Python: 3.9.2 not in '>=3.10'": [("Python", None, "name")],
    "a.<locals>.Pot.pour() takes 2 positional arguments but 3 were given": [("pour", "Pot", "count")],
    "Can't instantiate abstract class Pot with abstract methods fill, pour": [
        ("fill", "Pot", "abstract"),
        ("pour", "Pot", "abstract"),
    ],
    "Can't instantiate abstract class Pot without an implementation for abstract method 'fill'": [
        ("fill", "Pot", "abstract")
    ],
    "  tea, leaves = self.pot.pour(\n  ^^^\nValueError: too many values to unpack": [
        ("pour", None, "result")
    ],
    'a, b = pour()\n  File "b.py", line 1\n  c, d = e\nValueError: too many values to unpack': [],
    "KeyError: 'brew.level'": [("brew.level", None, "string")],
    "error: argument -t/--tea: invalid choice: 'red' (choose from 'green')": [("red", "--tea", "string")],
    "Error: Invalid value for '--tea': 'red' is not one of 'green', 'black'.": [("red", "--tea", "string")],
    "Error: Invalid value for '--tea' / '-t': 'red' is not 'green'.": [("red", "--tea", "string")],
    "ValueError: 'red' is not a valid Tea": [("red", "Tea", "string")],
    "it does not work": [],
    "": [],
}


@pytest.mark.parametrize("text", CASES)
def test_text_gives_what_to_look_for(text):
    assert list(names_in(text)) == CASES[text]


def test_a_traceback_gives_its_last_error_first_and_each_once():
    lines = [
        "Traceback (most recent call last):",
        '  File "a.py", line 1, in <module>',
        "ModuleNotFoundError: No module named 'brew.old'",
        "During handling of the above exception, another exception occurred:",
        "ImportError: cannot import name 'Cup' from 'brew'",
    ]
    text = "\n".join(f"[rank{rank}]: {line}" for rank in (0, 1) for line in lines)
    assert [sought.name for sought in names_in(text)] == ["Cup", "old"]
