"""Flags, variables, C functions and requirements, and which files are read for them."""

import pytest

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone
from pullbook.interface.blobs import LARGEST_FILE
from pullbook.interface.project import Interface
from pullbook.model.interface import Unread
from pullbook.progress import silent
from tests.repositories import git

FIRE = "def fire(): ...\n"


def test_flags_are_removed_renamed_and_given_other_defaults(project):
    changes = project.edit(
        """
        parser.add_argument("--top-shelf-heat", type=int)
        parser.add_argument("--hours", default=8)
        @click.option("--fan/--no-fan")
        def main(): ...
        """,
        """
        parser.add_argument("--upper-shelf-heat", type=int)
        parser.add_argument("--hours", default=9)
        @click.option("--fan")
        def main(): ...
        """,
    )
    assert {name: change.moved_to for name, change in changes.items()} == {
        "flag_removed --top-shelf-heat": "--upper-shelf-heat",
        "flag_removed --no-fan": None,
        "default_changed --hours": None,
    }
    assert all(change.evidence == "flag" and change.certain for change in changes.values())


def test_flags_live_on_as_the_fields_of_a_dataclass(project):
    flags = ("--top-heat", "--no-fan", "--clay", "--glaze", "--cone")
    plan = """
        @dataclass
        class Plan:
            top_heat: int = None
            fan: bool = True
            body: str = field(default=None, metadata={"names": ["--clay"]})
            glaze: str = None
    """
    maker = """
        def add(parser):
            from kiln.plan import Plan
            skipped = ["glaze"]
            ArgumentFactory(Plan, exclude=skipped).add_to(parser)
    """
    changes = project.changes(
        {"kiln/cli.py": "".join(f"parser.add_argument('{flag}')\n" for flag in flags)},
        {"kiln/cli.py": maker, "kiln/plan.py": plan},
    )
    assert set(changes) == {"flag_removed --glaze", "flag_removed --cone"}
    (change, *_) = project.changes({}, {"kiln/plan.py": plan.replace("top_heat", "_heat")}).values()
    assert (change.qualified, len(change.commits)) == ("--top-heat", 1)


def test_a_variable_is_removed_only_if_nothing_reads_it(project):
    before = """
        _NAME = "KILN_CONE"
        os.getenv(_NAME), os.environ["KILN_FAN"], os.environ.get("CLAY_HOME"), "KILN_VENT" in os.environ
        os.environ["KILN_WRITTEN"] = "1"
    """
    after = {"kiln/oven.py": "os.getenv(f'{name}_HOME')", "kiln/fan.cpp": 'getenv<bool>("KILN_FAN");'}
    changes = project.changes({"kiln/oven.py": before}, after)
    assert {name: change.doubt for name, change in changes.items()} == {
        "env_removed KILN_CONE": None,
        "env_removed KILN_VENT": None,
        "env_removed CLAY_HOME": "kiln/oven.py builds names like *_HOME",
    }


def test_c_functions_are_compared_by_the_places_and_types_of_their_parameters(project):
    before = """
        int kiln_fire(int heat);
        int kiln_cool(int hours);
        int kiln_vent(int size, char *name);
        int kiln_macro(void);
        int kiln_shared(void);
        int kiln_gone(void);
    """
    after = """
        #include <kiln/shared.h>
        int kiln_fire(int heat, const char *glaze);
        int kiln_cool(int minutes);
        int kiln_vent(int size);
        #define kiln_macro() 0
    """
    changes = project.changes(
        {"include/kiln/oven.h": before, "src/inner.h": "int inner(void);"},
        {"include/kiln/oven.h": after, "include/kiln/shared.h": "int kiln_shared(void);", "src/inner.h": ""},
    )
    assert set(changes) == {
        "parameter_required oven.h:kiln_fire(glaze)",
        "parameter_removed oven.h:kiln_vent(name)",
        "removed oven.h:kiln_gone",
    }
    assert all(change.evidence == "installed header" and change.commits for change in changes.values())


def test_a_raised_requirement_is_found_wherever_it_is_written(project):
    old = project.commit(
        {"setup.py": "setup(name='kiln', python_requires='>=3.9', install_requires=['clay>=2'])"}
    )
    settings = "[project]\nname = 'kiln'\nrequires-python = '>={}'\ndependencies = ['clay>=1']"
    project.commit({"setup.py": None, "pyproject.toml": settings.format("3.9")})
    new = project.commit({"pyproject.toml": settings.format("3.12")})
    (change,) = project.compare(old, new).changes
    assert (change.type, change.name, change.file) == ("requirement_raised", "python", "setup.py")
    assert (change.old, change.new, change.commits) == (">=3.9", ">=3.12", (new,))


def test_tests_examples_and_vendored_code_are_not_the_interface(project):
    files = [
        "tests/__init__.py",
        "examples/a.py",
        "kiln/_vendor/b.py",
        "kiln/tests/c.py",
        "tools/__init__.py",
    ]
    assert project.changes(dict.fromkeys(files, FIRE), dict.fromkeys(files, "")) == {}


def test_a_package_needs_no_init_file_and_may_move_into_src(project):
    before = {"clay/body/__init__.py": FIRE + "def dry(): ..."}
    changes = project.changes(before, {"clay/body/__init__.py": None, "src/clay/body/__init__.py": FIRE})
    assert set(changes) == {"removed clay.body.dry"}


def test_source_globs_say_where_the_interface_is(project):
    files = ["kiln/oven.py", "tools/glaze.py"]
    changes = project.changes(dict.fromkeys(files, FIRE), dict.fromkeys(files, ""), source=["tools/**"])
    assert set(changes) == {"removed tools.glaze.fire"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (:", "unparsed"),
        ("x = " + "(" * 5000 + ")" * 5000, "unparsed"),
        ("x = 1" + "+1" * 100_000, "unparsed"),
        ("\0", "unparsed"),
        ("#" * (LARGEST_FILE + 1), "too large"),
    ],
    ids=["broken", "nested", "long", "binary", "large"],
)
def test_a_file_that_is_not_read_is_counted_and_proves_no_removal(project, source, cause):
    old = project.commit({"kiln/oven.py": FIRE + "parser.add_argument('--fan')", "kiln/fan.cu": ""})
    comparison = project.compare(old, project.commit({"kiln/oven.py": source, "kiln/fan.cu": "int x;"}))
    assert [(change.name, change.doubt) for change in comparison.changes] == [
        ("--fan", "kiln/oven.py was not read")
    ]
    assert comparison.unread == (Unread("kiln/oven.py", cause),)
    assert comparison.other_languages == ("CUDA",)


def test_names_that_go_round_in_a_circle_end(project):
    source = (
        "from .oven import fire\na = b\nb = a\nclass A(B): ...\nclass B(A):\n    x: 'B' = 1\ndef dry(): ..."
    )
    assert set(project.edit(source, source.replace("def dry", "def _dry"))) == {"removed kiln.oven.dry"}


def opened(path, cache, progress=silent):
    clone = Clone(path)
    return Interface(clone, (), Cache(cache).of_clone(clone.extent(), lacks_objects=False), progress)


def test_a_partial_clone_says_what_it_lacks_and_is_read_again_once_it_has_it(project, tmp_path):
    old, new = project.commit({"kiln/oven.py": FIRE}), project.commit({"kiln/oven.py": "\n"})
    project.git("config", "uploadpack.allowFilter", "true")

    def compare(name, *options):
        git(tmp_path, "clone", "--bare", *options, project.path.as_uri(), name)
        with opened(tmp_path / name, tmp_path / "cache") as interface:
            return interface.compare(old, new)

    assert compare("treeless", "--filter=tree:0") is None
    blobless = compare("blobless", "--filter=blob:none")
    assert blobless.changes == () and Unread("kiln/oven.py", "missing") in blobless.unread
    assert [change.name for change in compare("full").changes] == ["fire"]


def test_nested_dataclasses_give_dotted_flags_in_either_spelling(project):
    source = """
        @dataclass
        class Heat:
            top_cone: int = 1
        @dataclass
        class Plan:
            heat: Heat
        tyro.cli(Plan)
    """
    assert project.edit("parser.add_argument('--heat.top_cone', default=1)", source) == {}
    changes = project.edit(source, source.replace("top_cone", "_cone"))
    assert changes["flag_removed --heat.top-cone"].certain


def test_a_missing_file_does_not_keep_comparisons_out_of_the_cache(project, tmp_path):
    old = project.commit({"kiln/oven.py": FIRE, "kiln/glaze.py": "def dip(): ...\n"})
    new = project.commit({"kiln/oven.py": "\n", "kiln/glaze.py": "\n"})

    def hide(name):
        blob = project.git("rev-parse", name)
        file = project.path / ".git/objects" / blob[:2] / blob[2:]
        file.rename(tmp_path / blob)
        return lambda: (tmp_path / blob).rename(file)

    def names():
        """The names that changed, and whether finding them took any work."""
        steps = []
        with opened(project.path, tmp_path / "cache", lambda *step: steps.append(step)) as interface:
            return [change.name for change in interface.compare(old, new).changes], bool(steps)

    restore_file = hide(f"{old}:kiln/glaze.py")
    assert [names(), names()] == [(["fire"], True), (["fire"], False)]
    restore_file()
    assert names() == (["dip", "fire"], True)


@pytest.mark.parametrize(
    ("lines", "written"),
    [
        (["clay>=2; sys_platform=='win32'"], '>=2 (if sys_platform == "win32")'),
        (
            ["clay>=1; python_version<'3.12'", "clay>=2; python_version>='3.12'"],
            '>=1 (if python_version < "3.12") or >=2 (if python_version >= "3.12")',
        ),
    ],
)
def test_a_raised_requirement_keeps_its_condition(project, lines, written):
    sides = ({"setup.py": f"setup(name='kiln', install_requires={side})"} for side in (["clay>=1"], lines))
    (change,) = project.changes(*sides).values()
    assert (change.old, change.new) == (">=1", written)


@pytest.mark.parametrize(
    ("source", "is_certain"),
    [
        ("parser.add_argument('{}')", False),
        ("parser.add_option('{}')", False),
        ("parser = ArgumentParser(allow_abbrev=False)\nparser.add_argument('{}')", True),
        ("parser.add_argument('{}')\nparser.add_argument('--soak-heat')", True),
        ("@click.option('{}')\ndef main(): ...", True),
    ],
)
def test_a_flag_that_grows_longer_may_still_be_taken_as_a_prefix(project, source, is_certain):
    change = project.edit(source.format("--soak"), source.format("--soak-hours"))["flag_removed --soak"]
    assert (change.certain, len(change.commits)) == (is_certain, 1)
    assert is_certain or (change.moved_to, change.is_renamed) == ("--soak-hours", True)


def test_a_longer_flag_that_was_there_before_is_no_new_name(project):
    kept = "parser.add_argument('--soak-hours')\n"
    change = project.edit(f"{kept}parser.add_argument('--soak')", kept)["flag_removed --soak"]
    assert (change.certain, change.moved_to) == (False, None)


def test_a_second_project_in_the_repository_is_read(project):
    source = "backend/src/kilnling/__init__.py"
    before = {
        "pyproject.toml": '[project]\nname = "kiln"\n',
        "backend/pyproject.toml": "",
        source: "SIZE = 1\n",
    }
    before["misc/src/scraps/__init__.py"] = "HEAT = 1\n"
    assert list(project.changes(before, {source: "", "misc/src/scraps/__init__.py": ""})) == [
        "removed kilnling.SIZE"
    ]
