"""What a finding says, and what a check leaves behind."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.check.kiln import NEW, OLD
from tests.check.support import checked, lines_of, write_marked
from tests.repositories import GitRepository
from tests.support import Site


def notebook(project, folder, source):
    old, new = (project.commit({"kiln/__init__.py": side}) for side in (OLD, NEW))
    write_marked(folder, {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": source}]})})
    return checked(project, old, new, folder)


def test_timeit_in_a_notebook(project, tmp_path):
    found = notebook(project, tmp_path / "code", "import kiln\n%timeit kiln.glaze()")
    assert lines_of(found) == {("a.ipynb", 2, True)}


def blamed(project, folder, source, edits, code):
    """The numbers of the edits that the findings name."""
    commits = [project.commit({"kiln/__init__.py": source})]
    for edit in edits:
        commits.append(project.commit({"kiln/__init__.py": (source := source.replace(*edit))}))
    write_marked(folder, code)
    changes = checked(project, commits[0], commits[-1], folder).report.changes
    return {commits.index(commit) for change in changes if change.findings for commit in change.commits}


def test_blame_for_a_lost_dunder_is_not_every_edit_of_the_class(project, tmp_path):
    source = "class Rack:\n    def __getitem__(self, i): ...\n    def other(self): return 1\n"
    edits = [("    def __getitem__(self, i): ...\n", ""), ("return 1", "return 2")]
    assert blamed(project, tmp_path / "code", source, edits, "import kiln\nkiln.Rack()[0]\n") == {1}


def test_blame_for_a_parameter_lost_to_cls_is_its_removal(project, tmp_path):
    source = "class Oven:\n    def __init__(self, fuel=1):\n        self.size = 1\n"
    code = "import kiln\nclass Own(kiln.Oven):\n    @classmethod\n    def make(cls): return cls(fuel=1)\n"
    assert blamed(project, tmp_path / "code", source, [(", fuel=1", ""), ("size = 1", "size = 2")], code) == {
        1
    }


def test_a_removed_name_behind_a_star_is_called_removed(upgrade):
    code = {"compat.py": "from kiln import *\n", "app.py": "from compat import glaze  # breaks\n"}
    assert list(upgrade(OLD, NEW, code)) == ["removed kiln.glaze"]


def test_one_removed_parameter_is_one_change(project, tmp_path):
    old, new = (project.commit({"kiln/__init__.py": side}) for side in (OLD, NEW))
    code = "import kiln\nclass Own:\n    kind = kiln.Oven\n    def make(self): return self.kind(fuel=1)\n"
    write_marked(tmp_path / "code", code)
    changes = checked(project, old, new, tmp_path / "code").report.changes
    assert [change.qualified for change in changes if change.findings] == ["kiln.Oven(fuel)"]


def test_an_augmented_assignment_is_not_said_to_raise_no_error(project, tmp_path):
    old, new = (project.commit({"kiln/__init__.py": side}) for side in (OLD, NEW))
    expected = write_marked(
        tmp_path / "code", "import kiln\nconfig = kiln.Config()\nconfig.cone += 1  # breaks\n"
    )
    assert lines_of(checked(project, old, new, tmp_path / "code")) == expected


def test_column_after_time_in_a_notebook(project, tmp_path):
    found = notebook(project, tmp_path / "code", "import kiln\n%time kiln.glaze()")
    assert [f.location.column for change in found.report.changes for f in change.findings] == [12]


def test_lone_carriage_return_in_a_notebook(project, tmp_path):
    found = notebook(project, tmp_path / "code", "import kiln\rkiln.glaze()")
    assert lines_of(found) or found.unchecked


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_no_copy_of_the_code_is_left_after_a_signal(tmp_path, ending):
    repo = GitRepository(tmp_path / "kiln.git")
    for tag, side in (("v1.0", OLD), ("v2.0", NEW)):
        repo.commit(tag, files={"kiln/__init__.py": side})
        repo.tag(tag)
    site = Site(tmp_path / "site", history=[{"repo": "octo/kiln", "git": str(repo.path)}])
    for number in range(100):
        site.write(f"app/f{number}.py", "import kiln\n" + "kiln.Oven().load()\n" * 200)
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-c", "from pullbook.cli import main; main()", "upgrade", "kiln"]
    command += ["--from", "1.0", "--to", "2.0", "--code", "app"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=site.root, env=environment, stderr=subprocess.PIPE, text=True) as run:
        assert any("Checking your code" in line for line in run.stderr)
        run.send_signal(ending)
        run.communicate()
    assert os.listdir(scratch) == []
