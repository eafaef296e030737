"""Which lines of the user's code reach a change, and which of those are guarded."""

import pytest

from pullbook.check.code.folders import UserCode
from pullbook.problems import UsageError
from tests.check.support import checked, lines_of, write_marked
from tests.interface.conftest import Project

OPTIONS = """
import argparse, os
parser = argparse.ArgumentParser()
parser.add_argument("--peak-heat")
parser.add_argument("--soak-time")
"""
OLD = {
    "kiln/__init__.py": "from kiln.oven import Oven, Plan, fire, glaze, vent\n",
    "kiln/oven.py": """
        from dataclasses import dataclass
        class Base:
            def cool(self): ...
        class Oven(Base):
            def __init__(self, size=1, fuel=None): ...
            def load(self, pot, shelf=0): ...
            def __enter__(self): return self
            def __exit__(self, *_): ...
        @dataclass
        class Plan:
            hours: int = 1
            cone: int = 6
        def fire(pot, heat=900): ...
        def vent(pot, gap=1, wide=False): ...
        def glaze(): ...
        def _probe(): ...
        def _unused(): ...
        """,
    "kiln/wheel.py": "def spin(): ...\n",
    "kiln/cli.py": OPTIONS + 'parser.add_argument("--slow-cool")\nos.getenv("KILN_DRAFT")\n',
}
NEW = {
    "kiln/__init__.py": "from kiln.oven import Oven, Plan, fire, vent\n",
    "kiln/oven.py": """
        from dataclasses import dataclass
        class Base: ...
        class Oven(Base):
            def __init__(self, size=1): ...
            def load(self, pot, shelf): ...
            def __enter__(self): return self
            def __exit__(self, *_): ...
        @dataclass
        class Plan:
            hours: int = 1
        def fire(pot, heat=1000): ...
        def vent(pot, wide=False): ...
        def polish(cloth): ...
        """,
    "kiln/wheel.py": None,
    "kiln/cli.py": OPTIONS,
}


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("uses") / "kiln")
    old, new = project.commit(OLD), project.commit(NEW)
    return lambda folder, version=None: checked(project, old, new, folder, version)


@pytest.fixture
def check(search, tmp_path):
    def check(files, version=None):
        expected = write_marked(tmp_path, files)
        upgrade = search(tmp_path, version)
        assert lines_of(upgrade) == expected
        return {change.qualified: change for change in upgrade.report.changes}, upgrade

    return check


def test_imports_aliases_and_chains_break_where_they_first_fail(check):
    check("""
        import importlib, kiln as k
        import kiln.wheel  # breaks
        from kiln.wheel import spin  # breaks
        from kiln import (  # breaks
            Oven,
            glaze as coat,
        )
        coat(), spin()
        oven = k.oven
        oven.glaze.__name__  # breaks
        importlib.import_module("kiln.wheel")  # breaks
        getattr(k, "glaze")  # breaks
        getattr(k, "glaze", None)  # may
        "k.glaze"
        def shadowed(k):
            return k.glaze, [oven.glaze for oven in k]
        """)


def test_a_name_that_the_code_puts_back_at_import_is_not_certain(check):
    check({
        "app.py": "import kiln, shim\nkiln.glaze()  # may\nkiln.oven.glaze()  # breaks\n",
        "shim.py": "import kiln\nkiln.glaze = print  # may\n",
        "test_app.py": "import kiln\ndef test():\n    kiln.oven.glaze = print  # may\n",
    })  # fmt: skip


def test_a_name_is_put_back_only_by_a_file_on_the_way(check):
    check({
        "train.py": "import kiln\nkiln.glaze()  # breaks\n",
        "tests/conftest.py": "import kiln, train\nkiln.glaze = print  # may\n",
        "tests/test_train.py": "import kiln\nkiln.glaze()  # may\n",
        "main.py": "import setup_all, step\n",
        "setup_all.py": "import shim\n",
        "shim.py": "import kiln\nkiln.oven.glaze = print  # may\n",
        "step.py": "import kiln\nkiln.oven.glaze()  # may\n",
        "alone.py": "import kiln\nkiln.oven.glaze()  # breaks\n",
    })  # fmt: skip


def test_a_star_import_breaks_where_the_name_is_read(check):
    check("from kiln import *\nprint(Oven)\nglaze()  # breaks\n")


def test_a_private_name_is_listed_only_if_it_is_used(check):
    changes, _ = check("from kiln.oven import _probe  # breaks\n")
    assert not changes["kiln.oven._probe"].public
    assert changes["kiln.oven._probe"].commits
    assert "kiln.oven._unused" not in changes


def test_a_use_by_another_name_goes_to_the_listed_change(check):
    changes, _ = check("""
        from kiln.oven import Oven, Plan
        Oven(fuel=1)  # breaks
        Oven().cool()  # breaks
        Plan(cone=4)  # breaks
        """)
    used = {name for name, change in changes.items() if change.findings}
    assert used == {"kiln.Oven(fuel)", "kiln.oven.Base.cool", "kiln.Plan.cone"}


def test_instances_are_followed(check):
    check("""
        import kiln
        class Studio:
            def __init__(self):
                self.oven = kiln.Oven()
            def close(self, spare: "kiln.Oven | None", other):
                self.oven.cool()  # breaks
                spare.cool()  # breaks
                other.cool()
        with kiln.Oven() as oven:
            oven.cool()  # breaks
        oven = Studio()
        oven.cool()
        if input():
            oven = kiln.Oven()
        oven.cool()  # may
        """)


def test_a_parameter_counts_only_where_the_call_depends_on_it(check):
    check("""
        from functools import partial
        from kiln import Oven, fire, vent
        Oven(size=2)
        Oven(2, "gas")  # breaks
        vent("pot", 2)  # breaks
        partial(Oven, fuel="gas")  # breaks
        Oven().load("pot")  # breaks
        Oven().load("pot", 1), Oven().load("pot", shelf=1)
        Oven().load(*input())  # may
        fire("pot")  # may
        fire("pot", 5), fire("pot", heat=5)
        options = {"fuel": "gas"}
        Oven(**options)  # breaks
        del options["fuel"]
        Oven(**options)
        if input():
            options["fuel"] = "wood"
        Oven(**options)  # may
        """)


def test_subclasses_are_followed_across_files(check):
    check({
        "studio/__init__.py": "",
        "studio/ovens.py": """
            import kiln
            class Gas(kiln.Oven):
                def __init__(self):
                    super().__init__(fuel="gas")  # breaks
                    kiln.Oven.__init__(self, 2)
                    self.cool()  # breaks
            class Any(kiln.Oven):
                def __init__(self, **options):
                    super().__init__(**options)  # breaks
                def cool(self):  # may
                    super().cool()  # may
            class Own(kiln.Oven):
                def __init__(self, fuel, **options):
                    super().__init__(**options)
            """,
        "studio/run.py": """
            from .ovens import Any, Own
            Any(fuel="gas")  # breaks
            Any().cool(), Own(fuel="gas")
            """,
    })  # fmt: skip


def test_only_the_right_exception_guards(check):
    check("""
        import contextlib, kiln
        try:
            from kiln import glaze  # may
        except ImportError:
            from kiln.wheel import spin  # breaks
        try:
            from kiln import glaze  # breaks
        except ModuleNotFoundError:
            pass
        try:
            import kiln.wheel  # may
        except (OSError, ModuleNotFoundError):
            pass
        try:
            kiln.glaze  # breaks
        except ImportError:
            pass
        try:
            kiln.glaze  # breaks
        except AttributeError as error:
            raise SystemExit from error
        with contextlib.suppress(AttributeError):
            kiln.glaze  # may
            def later():
                kiln.glaze  # breaks
        """)


def test_tests_of_the_version_guard_and_other_tests_do_not(check):
    check({
        "compat.py": """
            try:
                import kiln
                HAS_KILN = True
            except ImportError:
                HAS_KILN = False
                if input():
                    kiln = object()
            try:
                from kiln import polish
            except ImportError:
                polish = None
            OLD = kiln.__version__ < "2"
            """,
        "app.py": """
            from typing import TYPE_CHECKING
            from compat import HAS_KILN, OLD, kiln, polish
            if TYPE_CHECKING:
                kiln.glaze  # may
            if HAS_KILN:
                kiln.glaze  # breaks
            if polish is None:
                kiln.glaze  # may
            hasattr(kiln, "fire") or kiln.glaze  # may
            def early():
                if not OLD:
                    return
                kiln.glaze  # may
            def helper():
                kiln.glaze  # may
            if OLD:
                helper()
                import legacy
            """,
        "legacy.py": "from kiln import glaze  # may\n",
        "hints.py": "from __future__ import annotations\nimport kiln\ndef f(x: kiln.glaze): ...  # may\n",
    })  # fmt: skip


def test_flags_and_variables_count_outside_comments_and_messages(check):
    check({
        "run.sh": """
            # kiln --slow-cool
            python -m kiln --slow-cool  # breaks
            python -m kiln --slow-cooling  # not --slow-cool
            echo "try --slow-cool"
            export KILN_DRAFT=1  # breaks
            export MY_KILN_DRAFT=1
            """,
        "job.slurm": "srun go.py --peak-heat 1 --soak-time 2 --slow-cool  # breaks\n",
        "other.sh": "fridge --slow-cool  # may\n",
        "job.yaml": "env:\n  KILN_DRAFT: 1  # breaks\n",
        "Dockerfile": "ENV KILN_DRAFT 1  # breaks\n",
        "launch.py": '''
            """Passes --slow-cool."""
            import os, subprocess
            os.environ["KILN_DRAFT"] = "1"  # breaks
            subprocess.run(["kiln", "--slow-cool"])  # breaks
            print("Leave out --slow-cool")
            ''',
    })  # fmt: skip


def test_a_flag_is_not_certain_in_another_programs_command_or_behind_a_test_for_it(check):
    check({
        "run.sh": """
            fridge --slow-cool  # may
            kiln --version && /usr/bin/fridge -v \\
                --slow-cool  # may
            sed -i 's/--slow-cool//' kiln.cfg  # may
            if python -m kiln --help | grep -q -- --slow-cool; then  # may
                if true; then date; fi
                python -m kiln --slow-cool  # may
            fi
            kiln --help | grep -q slow-cool && ARGS+=" --slow-cool"  # may
            if [ -n "$SLOW" ]; then kiln --slow-cool | grep done; fi  # breaks
            ARGS="--slow-cool"  # breaks
            export MORE="-a b \\
                c --slow-cool"  # breaks
            LIST=(
                gas --slow-cool  # breaks
            )
            torchrun train.py $ARGS "${LIST[@]}" \\
                --slow-cool  # breaks
            go() { python train.py "$@"; }
            go --slow-cool  # breaks
            """,
        "run.py": """
            import os, subprocess
            subprocess.run(["fridge", "--slow-cool"])  # may
            os.system("fridge --slow-cool")  # may
            subprocess.run(["kiln", "--slow-cool"])  # breaks
            """,
    })  # fmt: skip


def test_flags_and_variables_count_only_if_the_code_uses_or_launches_the_project(check):
    other = "# Like kiln's.\nfridge --slow-cool --peak-heat 1"
    _, read = check({"run.sh": other, "app.py": '"""Unlike kiln."""\n'})
    assert (read.report.code.is_mentioned, read.report.code.uses) == (False, 0)
    _, read = check({"run.sh": f"{other}  # may", "app.py": "import kiln\n"})
    assert (read.report.code.is_mentioned, read.report.code.uses) == (True, 2)


@pytest.mark.parametrize(
    "line", ["KILN_DRAFT=1 python go.py", "python go.py --peak-heat 1 --soak-time 2 --slow-cool"]
)
def test_a_script_alone_can_show_that_the_project_is_launched(check, line):
    check({"run.sh": f"{line}  # breaks\n"})


def test_a_flag_or_variable_that_the_code_reads_itself_is_not_certain(check):
    check({
        "own.py": 'parser.add_argument("--slow-cool")\nos.getenv("KILN_DRAFT")\n',
        "run.sh": "kiln --slow-cool  # may\nKILN_DRAFT=1 kiln  # may\n",
    })  # fmt: skip


def test_ignored_files_environments_and_the_dependencys_checkout_are_skipped(check):
    broken = "from kiln import glaze\n"
    check({
        ".gitignore": "build/\n*_made.py\n",
        "build/a.py": broken,
        "a_made.py": broken,
        "sub/.gitignore": "!kept_made.py\n",
        "sub/kept_made.py": "from kiln import glaze  # breaks\n",
        "tools/pyvenv.cfg": "",
        "tools/a.py": broken,
        "deps/kiln/.git": "gitdir: elsewhere\n",
        "deps/kiln/kiln/__init__.py": broken,
    })  # fmt: skip


def test_code_with_its_own_copy_imports_the_copy(check):
    _, read = check({"src/kiln/__init__.py": "", "app.py": "from kiln import glaze\n"})
    assert [(u.place, "your own copy of kiln" in u.reason) for u in read.unchecked] == [
        ("src/kiln/__init__.py", True)
    ]


def test_only_a_file_that_may_reach_the_dependency_is_parsed(check):
    _, read = check({"a.py": "import kiln\n", "b.py": "import json\ndef (", "c.py": "import a\ndef ("})
    assert [each.place for each in read.unchecked] == ["c.py"]


def test_a_file_that_does_not_parse_is_named_and_newer_syntax_keeps_its_lines(check):
    newer = 'import kiln\ntype Pots = list[\n  int]\nx = f"""\n{1}\n"""\nkiln.glaze  # breaks\n'
    _, read = check({"bad.py": "import kiln\ndef (", "newer.py": newer})
    assert [(u.subject, u.place) for u in read.unchecked] == [("code", "bad.py")]


@pytest.mark.parametrize("broken", ["kiln/oven.py", "kiln/__init__.py"])
def test_a_used_file_that_does_not_parse_at_the_target_is_named(tmp_path, broken):
    project = Project(tmp_path / "kiln")
    old, new = project.commit(OLD), project.commit({broken: "def (", "kiln/wheel.py": "def ("})
    (tmp_path / "app.py").write_text("import kiln\nkiln.glaze()\n")
    (unchecked,) = checked(project, old, new, tmp_path / "app.py").unchecked
    assert (unchecked.subject, unchecked.place) == ("use", "app.py:2")
    assert f"kiln.glaze may break unseen, since {broken} of octo/kiln was not read" in unchecked.reason


def test_a_files_name_is_one_clean_line(search, tmp_path):
    (tmp_path / "a\n# b\x1b[31m\x07.py").write_text("from kiln import glaze\n")
    assert lines_of(search(tmp_path)) == {("a # b.py", 1, True)}


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="no such folder"):
        UserCode([tmp_path / "nowhere"])
