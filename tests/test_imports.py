"""Imports point one way, along the flow, and a class's name means one thing."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import pullbook

PACKAGE = Path(pullbook.__file__).parent

# A part may import only from the lines above its own.
LAYERS = [
    {"problems", "progress", "text"},
    {"github", "support"},
    {"model"},
    {"cache"},
    {"releases", "output"},
    {"settings"},
    {"read", "history"},
    {"rules", "release_notes"},
    {"interface"},
    {"assemble", "stack"},
    {"check"},
    {"views", "histories"},
    {"catalogs", "privacy", "remote", "render"},
    {"search"},
    {"pipeline"},
    {"publish", "questions", "checkup"},
    {"cli"},
    {"__main__", "__init__"},
]
ONLY_IN = {
    "mkdocs": {"publish", "settings"},
    "httpx": {"remote"},
    "click": {"cli", "publish"},
    "rich": {"cli"},
    "ty": {"check"},
}


@cache
def imports():
    found = []
    for file in sorted(PACKAGE.rglob("*.py")):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found += ((part, alias.name.split("."), file) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                found += ((part, [*node.module.split("."), alias.name], file) for alias in node.names)
    return found


def test_a_part_imports_only_earlier_parts():
    layer = {part: number for number, parts in enumerate(LAYERS) for part in parts}
    backwards = [
        f"{file} imports {name[1]}"
        for part, name, file in imports()
        if name[0] == "pullbook" and name[1] != part and layer[name[1]] >= layer[part]
    ]
    assert backwards == []


@pytest.mark.parametrize("library", ONLY_IN)
def test_a_library_stays_in_its_part(library):
    assert {part for part, name, _ in imports() if name[0] == library} == ONLY_IN[library]


def test_no_two_public_classes_share_a_name():
    sources = (file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"^class ([A-Z]\w*)", source, re.M))
    assert [name for name, count in names.items() if count > 1] == []
