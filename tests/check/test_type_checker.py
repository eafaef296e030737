"""What ty adds, what it is kept from, and what happens when it fails."""

import json
import sys

import pytest

from pullbook.check import search
from pullbook.check.ty import server
from pullbook.model.interface import Location
from tests.check.support import checked, lines_of, write_marked

KILN = """
class Base:
    def cool_down(self): ...
class Left(Base): ...
class Right(Base):
    def load(self, pot=1): ...
def make(size): return Left()
def every() -> list[Left]: ...
async def later(): return Left()
"""
LATER = KILN.replace("def cool_down", "def chill")


@pytest.fixture
def check(project, tmp_path):
    old, new = (project.commit({"kiln/__init__.py": side}) for side in (KILN, LATER))
    (tmp_path / "code").mkdir()
    return lambda: checked(project, old, new, tmp_path / "code")


def test_an_object_is_followed_wherever_it_comes_from(upgrade):
    code = {
        "app/__init__.py": "from .ovens import own_oven\n",
        "app/ovens.py": "import kiln\ndef own_oven():\n    return kiln.make(1)\n",
        "run.py": """
            from app import own_oven
            own_oven().cool_down()  # breaks
            """,
        "more.py": """
            import kiln
            for oven in kiln.every():
                print(f"{oven.cool_down()} é", [each.cool_down for each in kiln.every()])  # breaks
            async def run(unknown):
                (await kiln.later()).cool_down()  # breaks
                unknown.cool_down()  # may
            IS_ON = False
            if IS_ON:
                kiln.make(2).cool_down()  # breaks
            """,
    }
    upgrade(KILN, LATER, code)


def test_a_modules_second_name_and_a_lazy_import_are_followed(upgrade):
    start = """
        from kiln import state
        mpu = state
        def __getattr__(name):
            if name == "Oven":
                from kiln.state import Oven
                return Oven
            raise AttributeError(name)
        """
    before = {
        "kiln/__init__.py": start,
        "kiln/state.py": "def rank(): ...\nclass Oven:\n    def cool(self): ...",
    }
    code = "from kiln import mpu, Oven\nmpu.rank()  # breaks\nOven().cool()  # breaks\n"
    upgrade(before, {"kiln/state.py": "class Oven: ..."}, code)


def test_the_member_that_python_finds_among_several_bases_is_the_one_compared(upgrade):
    source = KILN.replace("class Left", "    def load(self{}): ...\nclass Left")
    code = """
        import kiln
        class Own(kiln.Left, kiln.Right): ...
        Own().load(pot=2)
        kiln.Left().load(pot=2)  # breaks
        """
    upgrade(source.format(", pot=1"), source.format(""), code)


def test_a_finding_has_its_range_and_a_notebook_its_cell(check, tmp_path):
    cells = [
        ("markdown", "kiln.make(1).cool_down()"),
        ("code", "%pip install kiln\n!echo one \\\n  two\nimport kiln"),
        ("code", "%%bash\nif true; then date; fi"),
        ("code", "await kiln.later()\n%time kiln.make(1).cool_down()"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]}
    (tmp_path / "code/a.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "code/b.py").write_bytes(
        "\ufeffimport kiln\r\nprint('é', kiln.make(1).cool_down)\r\n".encode()
    )
    (tmp_path / "code/c.ipynb").write_text('{"cells": "import kiln')
    found = check()
    first, second = (finding.location for change in found.report.changes for finding in change.findings)
    assert (str(first), second) == ("a.ipynb:cell 4:2", Location("b.py", None, 2, 25, 2, 34))
    assert [(each.place, "not a notebook" in each.reason) for each in found.unchecked] == [("c.ipynb", True)]


def test_no_setting_or_environment_of_the_users_reaches_ty(check, tmp_path, monkeypatch):
    silence = '[analysis]\nreplace-imports-with-any = ["kiln"]\n'
    script = '# /// script\n# [tool.ty.analysis]\n# replace-imports-with-any = ["kiln"]\n# ///\n'
    files = {"ty.toml": silence, "ty/ty.toml": silence, ".venv/pyvenv.cfg": "", ".venv/kiln.py": ""}
    files["app.py"] = f"{script}import kiln\nkiln.make(1).cool_down()  # breaks\n"
    expected = write_marked(tmp_path / "code", files)
    for name in ("XDG_CONFIG_HOME", "VIRTUAL_ENV", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path / "code"))
    monkeypatch.setenv("TY_CONFIG_FILE", str(tmp_path / "code/ty.toml"))
    assert lines_of(check()) == expected


def test_ty_is_started_again_when_it_has_read_much_and_loses_nothing(check, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_MOST_OPEN", 1)
    expected = write_marked(
        tmp_path / "code", dict.fromkeys(["a.py", "b.py"], "import kiln\nkiln.Left.cool_down  # breaks")
    )
    assert lines_of(check()) == expected


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import os; os.abort()", "ty stopped"),
        ("import time; time.sleep(60)", "ty gave no answer"),
        ("print('not the protocol')", "ty stopped"),
    ],
)
def test_a_failure_of_ty_leaves_the_code_unchecked(check, tmp_path, monkeypatch, program, cause):
    (stand_in := tmp_path / "ty").write_text(f"#!{sys.executable}\n{program}\n")
    stand_in.chmod(0o755)
    monkeypatch.setattr(server, "find_ty_bin", lambda: stand_in)
    monkeypatch.setattr(server, "LONGEST_WAIT", 0.2 if "sleep" in program else 60)
    write_marked(tmp_path / "code", {f"{name}.py": "import kiln\n" for name in "abcde"})
    *files, rest = check().unchecked
    assert [(each.place, each.reason.startswith(cause)) for each in files] == [
        (f"{n}.py", True) for n in "abc"
    ]
    assert "2 more of its files were not searched" in rest.reason
