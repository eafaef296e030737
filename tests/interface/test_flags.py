"""Flags whose names are not written out, and which parsers take a prefix."""

import pytest

from pullbook.model.interface import Unread

WRITTEN = """
parser.add_argument("--soak-time", default=1)
parser.add_argument("--dry", action="store_true")
parser.add_argument("--gone")
"""


@pytest.mark.parametrize(
    "source",
    [
        "for name in ('soak-time', 'dry'):\n    parser.add_argument(f'--{name}')",
        "for name, n in [('soak_time', 1), ('dry', 0)]:\n    p.add_argument('--' + name.replace('_', '-'))",
        "for flag, n in {'--soak-time': 1, '--dry': 0}.items():\n    parser.add_argument(flag, default=n)",
        "import typer\ndef go(soak_time: Annotated[int, typer.Option(help='')] = 1, dry: bool = False): ...",
        "import typer\ndef go(hours=typer.Option(1, '--soak-time'), dry=typer.Option(False)): ...",
        "from typer import Typer\n@app.command()\ndef go(pot, soak_time: int = 1, dry: bool = False): ...",
        "for name in ('--soak-time', '--dry'):\n    go = option(name)(go)",
        "click.Option(['--soak-time'], default=1), click.Option(['--dry/--wet'])",
    ],
)
def test_plain_loops_and_typer_are_read(project, source):
    changes = project.edit(WRITTEN, source)
    assert {name: change.certain for name, change in changes.items()} == {"flag_removed --gone": True}


@pytest.mark.parametrize(
    "source",
    [
        "for name in load():\n    parser.add_argument(f'--{name}')",
        "for name in ('a', 'b'):\n    name = NAMES[name]\n    parser.add_argument('--%s' % name)",
        "for name in NAMES:\n    go = option(name)(go)",
        "options = [option(name) for name in NAMES]",
        "def add(*names):\n    parser.add_argument(*names)",
        "add = partial(parser.add_argument, type=int)\nfor name in NAMES:\n    add(f'--{name}')",
    ],
)
def test_a_flag_that_may_be_computed_is_not_called_removed(project, source):
    report = project.compare(*(project.commit({"kiln/oven.py": text}) for text in (WRITTEN, source)))
    assert (report.changes, report.unread) == ((), (Unread("kiln/oven.py", "computed flags"),))


def test_a_computed_flag_hides_only_the_names_that_it_fits(project):
    changes = project.edit(WRITTEN, "parser.add_argument(f'--soak-{unit}')")
    assert sorted(changes) == ["flag_removed --dry", "flag_removed --gone"]


@pytest.mark.parametrize("library", ["typer", "fire"])
def test_a_parameter_of_any_function_that_may_be_a_command_may_be_a_flag(project, library):
    after = {
        "kiln/cli.py": f"import {library}\nfrom kiln.oven import go\nrun(go)",
        "kiln/oven.py": "def go(soak_time: Hours = 1, dry=False): ...",
    }
    assert list(project.changes({"kiln/cli.py": WRITTEN}, after)) == ["flag_removed --gone"]


@pytest.mark.parametrize(
    "source",
    [
        "def go(soak_time=1, dry=False): ...\n\n\ndef main():\n    import typer\n    typer.run(go)",
        "import typer\ndef make():\n    @app.command()\n    @timed\n    def go(soak_time: Hours, dry): ...",
    ],
)
def test_typer_may_be_imported_late_and_its_commands_nested(project, source):
    assert list(project.edit(WRITTEN, source)) == ["flag_removed --gone"]


def test_a_command_of_another_library_has_no_flags(project):
    assert project.edit(*(f"@bot.command()\ndef go({name}: int = 1): ..." for name in "ab")) == {}


EXACT = "exact = ArgumentParser(allow_abbrev=False)\n"
LENIENT = "lenient = ArgumentParser()\n"


@pytest.mark.parametrize(
    ("elsewhere", "source", "is_certain"),
    [
        (EXACT, LENIENT + "lenient.add_argument", False),
        (LENIENT, EXACT + "exact.add_argument", True),
        ("", EXACT + LENIENT + "lenient.add_argument", False),
        ("", EXACT + LENIENT + "group = exact.add_argument_group()\ngroup.add_argument", True),
        ("", EXACT + "command = exact.add_subparsers().add_parser('go')\ncommand.add_argument", False),
        (LENIENT, EXACT + "\n\ndef add(parser):\n    parser.add_argument", True),
        ("", f"{LENIENT}def make():\n    {EXACT}def add(exact):\n    exact.add_argument", False),
        (EXACT, "def add(parser):\n    parser.add_argument", True),
        (EXACT + LENIENT, "def add(parser):\n    parser.add_argument", False),
    ],
)
def test_each_parser_decides_whether_a_prefix_does(project, elsewhere, source, is_certain):
    before = {"kiln/other.py": elsewhere, "kiln/oven.py": f"{source}('--soak')"}
    changes = project.changes(before, {"kiln/oven.py": f"{source}('--soak-hours')"})
    assert changes["flag_removed --soak"].certain is is_certain


@pytest.mark.parametrize(
    "prefix", ["go(auto_envvar_prefix='KILN')", "settings.setdefault('auto_envvar_prefix', 'KILN')"]
)
def test_click_may_read_a_variable_for_each_flag(project, prefix):
    names = {"KILN_SOAK_TIME": False, "KILN_FIRE_SOAK_TIME": False, "KILN_FOLDER": False, "KILN_MODE": True}
    command = "@cli.command()\n@click.option('--soak-time')\n@click.option('--out', 'folder')\n"
    after = f"{command}def fire(**options): ...\n{prefix}"
    changes = project.edit("\n".join(f"os.environ.get({name!r})" for name in names), after)
    assert {change.name: change.certain for change in changes.values()} == names
