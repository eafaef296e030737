"""What is written and what is published are contracts, so any change shows here. `make golden` accepts it."""

import os
from pathlib import Path

import pytest

from tests import sites

GOLDEN = Path(__file__).with_name("golden")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    site = sites.storied(tmp_path_factory.mktemp("storied"))
    site.run("build", "--strict")
    return site.root


def read_all(folder, suffix, read=lambda file: file.read_text("utf-8")):
    return {file.relative_to(folder).as_posix(): read(file) for file in folder.rglob(f"*{suffix}")}


def assert_golden(pages, suffix):
    if os.environ.get("UPDATE_GOLDEN"):
        for file in list(GOLDEN.rglob(f"*{suffix}")):
            file.unlink()
        for name, text in pages.items():
            (GOLDEN / name).parent.mkdir(parents=True, exist_ok=True)
            (GOLDEN / name).write_bytes(text.encode())
    assert pages == read_all(GOLDEN, suffix)


def article(file):
    """The page without the theme, so that a new version of the theme changes nothing here."""
    return sites.dom(file).css_first("article .pb-page").html + "\n"


def test_the_markdown_of_a_small_history(root):
    assert_golden(read_all(root / "docs/changelog", ".md"), ".md")


def test_the_html_of_a_small_history(root):
    assert_golden(read_all(root / "site/changelog", ".html", article), ".html")
