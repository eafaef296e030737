"""Reads of a parsed option, as in `args.name`, once its flag is gone or is stored under another name."""

import pytest

from pullbook.interface.options.parsed import option_key
from tests.check.support import checked, lines_of, write_marked

PARSER = """
def parse_args(parser):
    parser.add_argument("--kiln-size")
    parser.add_argument("-f", "--fuel-type")
    {}
    return parser.parse_args()
def get_args(): ...
def validate(args):
    {}
"""
SLOW_COOL = 'parser.add_argument("--slow-cool")'
READS = "from kiln import get_args\nargs = get_args()\nargs.slow_cool"


def parser(declaration="", validation="pass"):
    return PARSER.format(declaration, validation)


def test_a_read_of_a_removed_flag_breaks_however_it_is_spelt(project, upgrade):
    code = """
        from kiln import get_args
        get_args().slow_cool  # breaks
        def fire():
            settings = get_args()
            return getattr(settings, "slow_cool")  # breaks
        class Oven:
            def heat(self):
                return self.args.kiln_size, self.args.fuel_type
            def cool(self):
                return dict(slow_cool=self.args.slow_cool)  # breaks
        def plan(args):
            return args.slow_cool  # may
    """
    changes = upgrade(parser(SLOW_COOL), parser(), code)
    assert list(changes) == ["option_removed args.slow_cool"]
    change = changes["option_removed args.slow_cool"]
    assert (change.commits, change.moved_to) == ((project.git("rev-parse", "HEAD"),), None)


def test_a_release_lists_the_flag_alone(project):
    changes = project.edit(parser(SLOW_COOL), parser())
    assert list(changes) == ["flag_removed --slow-cool"]


def test_a_flag_that_is_stored_elsewhere_gives_the_new_name_and_its_commit(project, tmp_path):
    old = project.commit({"kiln/__init__.py": parser(SLOW_COOL)})
    renamed = parser('parser.add_argument("--slow-cool", dest="anneal")')
    made = project.commit({"kiln/__init__.py": renamed})
    new = project.commit({"kiln/__init__.py": f"{renamed}\ndef more(): ..."})
    write_marked(tmp_path / "code", READS)
    (change,) = checked(project, old, new, tmp_path / "code").report.changes
    assert (change.qualified, change.moved_to, change.commits) == ("args.slow_cool", "args.anneal", (made,))
    with project.interface() as interface:
        error = "AttributeError: 'Namespace' object has no attribute 'slow_cool'"
        best, *_ = interface.find(error, [("v1", old), ("v2", new)])
    assert (best.qualified, best.releases, best.removed_by) == ("args.slow_cool", ("v1",), (made,))
    assert best.advice.new_name.qualified == "args.anneal"


@pytest.mark.parametrize(
    ("field", "moved_to"),
    [
        ("slow_cool: bool = True", None),
        ("anneal: int = field(default=1, metadata={'meta': {'names': ['--a'], 'dest': 'slow_cool'}})", None),
        ("anneal: int = field(default=1, metadata={'meta': {'names': ['--slow-cool']}})", "args.anneal"),
    ],
)
def test_a_flag_that_is_made_from_a_field_is_stored_as_the_field(upgrade, field, moved_to):
    config = f"from dataclasses import dataclass, field\n@dataclass\nclass Config:\n    {field}\n"
    after = config + parser("ArgumentGroupFactory(Config).build(parser)")
    changes = upgrade(parser(SLOW_COOL), after, READS + ("  # breaks" if moved_to else ""))
    assert [change.moved_to for change in changes.values()] == ([moved_to] if moved_to else [])


@pytest.mark.parametrize(
    ("declaration", "validation", "mark"),
    [
        ('parser.add_argument("--anneal", dest="slow_cool")', "pass", ""),
        ('parser.add_argument("--slow_cool")', "pass", ""),
        ('parser.add_argument("slow_cool")', "pass", ""),
        ("parser.set_defaults(slow_cool=1)", "pass", ""),
        ('for x in ["slow", "fast"]: parser.add_argument(f"--{x}", dest=f"{x}_cool")', "pass", ""),
        ("", "args.slow_cool = args.kiln_size > 1", ""),
        ("", "if args.kiln_size: args.slow_cool = 1\n    else: args.slow_cool = 2", ""),
        ("", "if args.kiln_size: args.slow_cool = 1", "  # may"),
        ("", "for name in ['slow_cool']: setattr(args, name, 1)", "  # may"),
        ('parser.add_argument("--slow-cool", default=SUPPRESS)', "pass", "  # may"),
        ("", "other.slow_cool = args.slow_cool == 1", "  # breaks"),
    ],
)
def test_the_project_may_store_the_option_in_another_way(upgrade, declaration, validation, mark):
    upgrade(parser(SLOW_COOL), parser(declaration, validation), READS + mark)


def test_an_attribute_that_the_project_set_itself_can_go_too(upgrade):
    upgrade(parser(validation="args.slow_cool = 1"), parser(), f"{READS}  # breaks")


def test_an_assignment_far_from_the_parser_may_never_run(upgrade):
    after = {"kiln/__init__.py": parser(), "kiln/export.py": "def export(args):\n    args.slow_cool = 1\n"}
    upgrade(parser(SLOW_COOL), after, f"{READS}  # may")


def test_a_computed_name_leaves_the_read_unchecked(project, found):
    result = found(parser(SLOW_COOL), parser('parser.add_argument("--x", dest=f"{name}_cool")'), READS)
    assert lines_of(result) == set()
    assert [(each.subject, each.place) for each in result.unchecked] == [("use", "app.py:3")]
    with project.interface() as interface:
        assert interface.at(project.git("rev-parse", "HEAD")).state(option_key("other")).kind == "absent"


def test_a_name_in_a_table_is_followed_to_getattr(upgrade):
    code = """
        from kiln import get_args
        NAMES = ["kiln_size", "slow_cool"]
        def show(args=get_args()):
            args.kiln_size, args.fuel_type
            for label, name in [("size", "kiln_size"), ("cool", "slow_cool")]:
                print(getattr(args, label))
                print(getattr(args, name))  # may
            return [getattr(args, each) for each in NAMES]  # may
        def present(args):
            return [getattr(args, each) for each in NAMES if hasattr(args, each)]
    """
    upgrade(parser(SLOW_COOL), parser(), code)


@pytest.mark.parametrize(
    "lines",
    [
        "getattr(args, 'slow_cool', None) and args.slow_cool",
        "if hasattr(args, 'slow_cool'): args.slow_cool",
        "try: args.slow_cool  # may\nexcept AttributeError: pass",
        "def more(parser): parser.add_argument('--slow-cool')\nargs.slow_cool",
        "if not hasattr(args, 'slow_cool'): args.slow_cool = 1\ndef cool(): return args.slow_cool",
        "args.slow_cool = 1  # may\nargs.slow_cool",
        "if input(): args.slow_cool = 1  # may\nargs.slow_cool  # may",
    ],
)
def test_the_code_may_test_for_the_option_or_store_it_itself(upgrade, lines):
    upgrade(parser(SLOW_COOL), parser(), f"from kiln import get_args\nargs = get_args()\n{lines}")


@pytest.mark.parametrize(
    ("name", "text", "mark"),
    [
        ("extra.py", f"def more(parser): {SLOW_COOL}", ""),
        ("tool.py", f"import app, argparse\nparser = argparse.ArgumentParser()\n{SLOW_COOL}", "  # may"),
        ("job.yaml", "slow_cool: true", "  # may"),
        ("tests/test_app.py", "import app\nargs = dict(slow_cool=1)", "  # breaks"),
    ],
)
def test_another_file_mends_a_read_only_if_it_adds_to_the_same_parser(upgrade, name, text, mark):
    upgrade(parser(SLOW_COOL), parser(), {"app.py": f"import extra\n{READS}{mark}", name: text})


def test_other_objects_are_left_alone(upgrade):
    code = """
        import kiln
        class Plan:
            def __getattr__(self, name): ...
        def own(args: Plan):
            return args.slow_cool
        def other(server_args, oven):
            return server_args.port, server_args.host, server_args.slow_cool, oven.slow_cool
    """
    upgrade(parser(SLOW_COOL), parser(), code)


@pytest.mark.parametrize(
    "keeping",
    [
        "def main(parser):\n    plan = parser.parse_args()\n    plan.slow_cool = plan.anneal\n",
        "DEFAULTS = {'slow_cool': None}\n",
        "class Plan:\n    @property\n    def slow_cool(self): ...\n",
    ],
)
def test_the_parsers_file_may_keep_the_old_name(upgrade, keeping):
    upgrade(parser(SLOW_COOL), parser() + keeping, f"{READS}  # may")


@pytest.mark.parametrize(
    "use",
    [
        "if 'slow_cool' in args: args.slow_cool",
        "vars(args).setdefault('slow_cool', 0)\nargs.slow_cool  # may",
    ],
)
def test_a_namespace_is_also_asked_and_filled_like_a_dictionary(upgrade, use):
    upgrade(parser(SLOW_COOL), parser(), f"from kiln import get_args\nargs = get_args()\n{use}")
