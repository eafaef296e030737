"""Strings that the dependency no longer knows."""

import pytest

CODE = """
    import kiln
    kiln.fire("raku")  # may
    kiln.fire(mode="raku")  # may
    kiln.fire("bisque")
    kiln.fire("unheard")
    """


@pytest.mark.parametrize(
    "source",
    [
        "def fire(mode):\n    if mode == 'bisque' or mode == '{}': return 1",
        "def fire(mode):\n    assert mode.lower() in ('bisque', '{}')",
        "def fire(mode):\n    match mode:\n        case 'bisque' | '{}': return 1",
        "HEAT = {{'bisque': 1, '{}': 2}}\ndef fire(mode): return HEAT[mode]",
        "HEAT = dict(bisque=1, {}=2)\ndef _heat(kind): return HEAT.get(kind)\ndef fire(mode): _heat(mode)",
        "from typing import Literal\nMode = Literal['bisque', '{}']\ndef fire(mode: Mode | None): ...",
        "import enum\nclass Mode(enum.Enum):\n    A = 'bisque'\n    B = '{}'\ndef fire(mode): Mode(mode)",
        "class fire:\n    def __init__(self, mode): self.kind = mode\n"
        "    def run(self): return self.kind in ['bisque', '{}']",
    ],
)
def test_a_choice_that_the_value_no_longer_meets_is_probable(project, upgrade, source):
    change = upgrade(source.format("raku"), source.format("salt"), CODE)["choice_removed kiln.fire(mode)"]
    assert (change.old, change.commits) == ("raku", (project.git("rev-parse", "HEAD"),))


def test_an_enum_that_lost_a_value_is_found(upgrade):
    source = "import enum\nclass Mode(enum.Enum):\n    A = 'bisque'\n    B = '{}'\n"
    code = "import kiln\nkiln.Mode('raku')  # may\nkiln.Mode('bisque')\n"
    upgrade(source.format("raku"), source.format("salt"), code)


def test_a_field_is_followed_to_the_modules_that_test_it(upgrade):
    def files(choice):
        return {
            "kiln/__init__.py": "import dataclasses\n@dataclasses.dataclass\nclass Plan:\n    mode: str = ''",
            "kiln/oven.py": f"def run(plan): return plan.mode in ('bisque', '{choice}')",
        }

    code = (
        "import kiln\nplan = kiln.Plan(mode='raku')  # may\nplan.mode = 'raku'  # may\nkiln.Plan('bisque')\n"
    )
    upgrade(files("raku"), files("salt"), code)


@pytest.mark.parametrize(
    "before",
    [
        "def fire(mode):\n    'raku'",
        "def fire(mode): print(mode, 'raku')",
        "def fire(mode='raku'): ...",
        "def fire(mode, glaze=''): return glaze == 'raku'",
    ],
)
def test_a_word_that_the_value_was_never_tested_for_says_nothing(upgrade, before):
    upgrade(before, "def fire(mode='', glaze=''): return mode == 'bisque'", CODE.replace("  # may", ""))


@pytest.mark.parametrize(
    "after",
    [
        "MODES = ['bisque', 'raku']\n"
        "def _is_hot(kind): return kind in MODES\ndef fire(mode): _is_hot(kind=mode)",
        "def fire(mode='raku'): return mode == 'bisque'",
        "import ovens\novens.register('bisque', 'raku')\ndef fire(mode): return ovens.find(mode)",
    ],
)
def test_a_choice_that_only_moved_is_no_finding(upgrade, after):
    upgrade("def fire(mode): return mode in ('bisque', 'raku')", after, CODE.replace("  # may", ""))


def test_a_choice_that_is_named_only_to_be_refused_is_lost(project, upgrade):
    source = "def fire(mode):\n    if mode == 'bisque': return 1\n    if mode == 'raku': {}\n"
    changes = upgrade(source.format("return 2"), source.format("raise ValueError('raku')"), CODE)
    assert changes["choice_removed kiln.fire(mode)"].commits == (project.git("rev-parse", "HEAD"),)


@pytest.mark.parametrize(
    "body",
    [
        "if mode == 'bisque': return 1\n    else: raise ValueError",
        "if mode not in ('bisque',): raise ValueError",
        "assert mode in ['bisque']",
    ],
)
def test_a_function_that_took_any_string_may_now_refuse_all_but_its_own(project, upgrade, body):
    code = "import kiln\nkiln.fire('raku')  # may\nkiln.fire('bisque')\n"
    changes = upgrade("def fire(mode): return mode", f"def fire(mode):\n    {body}\n", code)
    assert changes["choice_removed kiln.fire(mode)"].commits == (project.git("rev-parse", "HEAD"),)


@pytest.mark.parametrize(
    "declared",
    [
        "def add(p): p.add_argument('--fire-mode', choices=['bisque', '{}'])",
        "MODES = ('bisque', '{}')\ndef add(p): p.add_argument('--fire-mode', choices=MODES)",
        "import click\n@click.option('--fire-mode', type=click.Choice(['bisque', '{}']))\ndef run(): ...",
    ],
)
def test_a_value_that_left_a_flags_choices_is_probable(project, upgrade, declared):
    files = {
        "run.sh": "kiln --fire-mode raku  # may\nkiln --fire-mode=raku  # may\nkiln --fire-mode bisque\n"
        "# kiln --fire-mode raku\n",
        "run.py": "ARGS = ['kiln', '--fire-mode', 'raku']  # may\n",
    }
    change = upgrade(declared.format("raku"), declared.format("salt"), files)["choice_removed --fire-mode"]
    assert (change.old, change.commits) == ("raku", (project.git("rev-parse", "HEAD"),))


def test_a_flag_that_now_takes_any_value_is_no_finding(upgrade):
    declared = "def add(p): p.add_argument('--fire-mode', {})"
    upgrade(declared.format("choices=['raku']"), declared.format(""), {"run.sh": "kiln --fire-mode raku\n"})
