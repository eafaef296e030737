"""The check that gives only the changes with findings, and the lines that the user accepts."""

import json

import pytest

from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.findings import touching, with_findings
from pullbook.progress import silent
from pullbook.views.interface import uses_view
from tests.check.kiln import NEW, OLD
from tests.check.support import lines_of, write_marked

PACKAGES = "venv/lib/python3.11/site-packages"
MORE = """
import argparse
argparse.ArgumentParser().add_argument("--cone-size")
def sizes(): return 1, 2
def _ash(): ...
def unused(): ...
class Rack: ...
"""
CODE = """
import board, kiln.more
class Own(kiln.Oven): ...
Own(fuel=1)
kiln.Config(cone=2).cone
kiln.more._ash()
kiln.more.Rack()
a, b = kiln.more.sizes()
"""


def installed(source):
    return {
        "venv/pyvenv.cfg": "version = 3.11.0\n",
        f"{PACKAGES}/board-1.dist-info/METADATA": "Name: board\nVersion: 1\nRequires-Dist: kiln\n",
        f"{PACKAGES}/board-1.dist-info/RECORD": "board/__init__.py,,\n",
        f"{PACKAGES}/board/__init__.py": source,
    }


@pytest.fixture
def ends(project):
    old = project.commit({"kiln/__init__.py": OLD, "kiln/more.py": MORE})
    project.commit({"kiln/__init__.py": NEW})
    more = "def sizes(): return 1, 2, 3\n"
    return old, project.commit({"kiln/more.py": more, "kiln/racks.py": "class Rack: ...\n"})


def touched(interface, ends, folder):
    code = UserCode([folder])
    dependency = DependencyNames("octo/kiln", *map(interface.at, ends), None, code)
    return touching(interface, dependency, code, {"kiln"}, silent)


def test_it_gives_just_what_the_whole_report_has_findings_for(project, ends, tmp_path):
    files = {"app.py": CODE, "run.sh": "python -m kiln --cone-size 2\n"}
    write_marked(folder := tmp_path / "code", files | installed("from kiln import glaze\n"))
    with project.interface() as interface:
        part = touched(interface, ends, folder).report
    with project.interface() as interface:
        code = UserCode([folder])
        dependency = DependencyNames("octo/kiln", *map(interface.at, ends), None, code)
        whole = with_findings(interface.compare(*ends), interface, dependency, code, silent, {"kiln"}).report
    assert part.changes == tuple(change for change in whole.changes if change.findings) != whole.changes
    assert (part.code, part.unread, part.has_names) == (whole.code, whole.unread, whole.has_names)
    assert all(change.commits for change in part.changes)
    assert {change.qualified: change.moved_to for change in part.changes} == {
        "--cone-size": None,
        "kiln.Config.cone": None,
        "kiln.Oven(fuel)": None,
        "kiln.glaze": None,
        "kiln.more.Rack": "kiln.racks.Rack",
        "kiln.more._ash": None,
        "kiln.more.sizes": None,
    }


def test_with_no_finding_no_commit_between_the_ends_is_read(project, ends, tmp_path, monkeypatch):
    tolerant = "import kiln\ngetattr(kiln, 'glaze', None)\n"
    code = "import board, kiln\nkiln.fire(pot=2)\nkiln.glaze()  # pullbook: ignore\n"
    write_marked(tmp_path / "code", {"app.py": code} | installed(tolerant))
    with project.interface() as interface:
        for walk in ("explained", "edits"):
            monkeypatch.setattr(interface, walk, None)
        monkeypatch.setattr("pullbook.interface.project.Walk", None)
        report = touched(interface, ends, tmp_path / "code").report
    assert (report.changes, report.code.packages, report.code.accepted) == ((), 1, 1)


def test_a_comment_accepts_the_line_that_a_finding_starts_on(upgrade):
    code = """
        import kiln
        kiln.glaze()  # pullbook: ignore
        kiln.glaze()#pullbook:ignore
        kiln.glaze()  # noqa: E1  #  pullbook : ignore, since it is never run
        kiln.fire(  # pullbook: ignore
            heat=kiln.glaze(),  # breaks
        )
        kiln.fire(  # breaks
            heat=1,  # pullbook: ignore
        )
        kiln.glaze("# pullbook: ignore")  # breaks
        kiln.glaze()  # pullbook: ignored  # breaks
    """
    upgrade(OLD, NEW, code)


def test_scripts_and_notebooks_can_accept_lines(found):
    script = "kiln --cone-size 1 # pullbook: ignore\nkiln --cone-size '# pullbook: ignore'\n"
    cells = ["import kiln\nkiln.glaze()", "\nkiln.glaze()  # pullbook: ignore"]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    result = found(OLD + MORE, NEW, {"run.sh": script, "a.ipynb": notebook})
    places = {str(finding.location) for change in result.report.changes for finding in change.findings}
    assert (places, result.report.code.accepted) == ({"run.sh:2", "a.ipynb:cell 1:2"}, 2)


def test_c_can_accept_lines(found):
    header = "include/kiln.h"
    code = "#include <kiln.h>\nvoid f() {\n kiln_cool(); // pullbook: ignore\n kiln_cool();\n}\n"
    old, new = "void kiln_fire(void);\nvoid kiln_cool(void);\n", "void kiln_fire(void);\n"
    assert lines_of(found({header: old}, {header: new}, {"a.c": code})) == {("a.c", 4, True)}


def test_an_installed_package_cannot_accept_its_own_lines(project, ends, tmp_path):
    files = {"app.py": "import board\n"} | installed("from kiln import glaze  # pullbook: ignore\n")
    write_marked(tmp_path / "code", files)
    with project.interface() as interface:
        assert touched(interface, ends, tmp_path / "code").report.breaks_code


def test_the_verdict_counts_the_lines_that_were_accepted(found):
    code = "import kiln  # pullbook: ignore\nkiln.glaze(kiln.fire(heat=1))  # pullbook: ignore\n"
    said = uses_view(found(OLD, NEW, code).report, "octo/kiln", None, True)[0]
    assert said.startswith(
        '1 line that may break is marked "pullbook: ignore". No other line of your code was'
    )
