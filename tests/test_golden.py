"""The Markdown on disk is a contract, so any change to it shows up here. `make golden` accepts one."""

import os
import shutil
from pathlib import Path

from tests import sites

GOLDEN = Path(__file__).with_name("golden")


def test_the_markdown_of_a_small_history(tmp_path):
    sites.storied(tmp_path).run("generate")
    generated = tmp_path / "docs/changelog"
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.rmtree(GOLDEN, ignore_errors=True)
        shutil.copytree(generated, GOLDEN, ignore=shutil.ignore_patterns(".*", "*.json", "*.xml"))
    pages = {name: data.decode() for name, data in sites.tree(generated).items() if name.endswith(".md")}
    assert pages == {name: data.decode() for name, data in sites.tree(GOLDEN).items()}
