"""A kept value comes back whole, or not at all."""

import os
import subprocess
import sys

import pytest

from pullbook.output.cache import keep, keep_if_able, recall


def test_two_runs_that_keep_one_file_at_once_leave_no_mixture(tmp_path):
    file, size = tmp_path / "catalog", 200_000

    class Interruption:
        def __reduce__(self):
            keep(file, [b"b" * size], b"the other run")
            return str, ("end",)

    keep_if_able(file, [b"a" * size, Interruption()], b"this run")
    assert recall(file, b"this run") in (None, [b"a" * size, "end"])


@pytest.mark.parametrize("library", ["chardet", "tree_sitter_python", "nh3"])
def test_a_value_is_missing_once_a_library_that_shaped_it_is_replaced(tmp_path, library):
    def recalled(folders):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
        script = "import pathlib, sys, pullbook.output as o; print(o.recall(pathlib.Path(sys.argv[1])))"
        command = [sys.executable, "-c", script, tmp_path / "value"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    keep(tmp_path / "value", "kept")
    (tmp_path / f"{library}.py").touch()
    assert recalled(sys.path) == "kept"
    assert recalled([str(tmp_path), *sys.path]) == "None"
