"""The cache outlives a reinstall, but no change to code that could alter a value."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pullbook


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, at another path and with new times."""
    copy = tmp_path / "packages/pullbook"
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(pullbook.__file__).parent, copy, ignore=ignore, copy_function=shutil.copyfile)


@pytest.fixture
def is_reused(site, installed):
    """Whether the copy finds all that the original kept for a site."""
    site.write("seeds/a.json", '{"url": "https://github.com/octo/app/pull/1", "title": "Add a cache"}')
    site.run("generate")

    def kept():
        return {file.name: file.read_bytes() for file in site.root.glob(".cache/pullbook/store/*")}

    def is_reused():
        before, environment = kept(), os.environ | {"PYTHONPATH": str(installed.parent)}
        subprocess.run(
            [sys.executable, "-m", "pullbook", "generate"], cwd=site.root, env=environment, check=True
        )
        assert before
        return kept() == before

    return is_reused


def append(file, text):
    file.write_text(file.read_text("utf-8") + text, "utf-8")


def test_a_copy_with_another_stylesheet_and_script_reuses_the_cache(installed, is_reused):
    append(installed / "publish/static/theme.css", "a { color: red }")
    append(installed / "publish/static/lean.js", "// More")
    assert is_reused()


@pytest.mark.parametrize("file", ["assemble/merge.py", "render/templates/entry.md"])
def test_changed_source_does_not(installed, is_reused, file):
    append(installed / file, "\n# More\n")
    assert not is_reused()


@pytest.mark.parametrize(
    ("library", "reused"), [("chardet", False), ("tree_sitter_python", False), ("nh3", False), ("rich", True)]
)
def test_another_version_counts_if_the_library_can_change_a_value(installed, is_reused, library, reused):
    about = installed.parent / f"{library}-99.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    assert is_reused() == reused
