"""Submodules that a package no longer imports."""

import pytest

FUEL = {"kiln/fuel.py": "def burn(): ...\n"}
BEFORE = {"kiln/__init__.py": "from . import oven\n", "kiln/oven.py": "from .fuel import burn\n", **FUEL}
AFTER = BEFORE | {"kiln/oven.py": ""}


def test_a_submodule_that_nothing_imports_any_more_breaks(project, upgrade):
    changes = upgrade(BEFORE, AFTER, "import kiln as k\nk.oven\nk.fuel.burn()  # breaks\n")
    assert changes["submodule_unloaded kiln.fuel"].commits == (project.git("rev-parse", "HEAD"),)


@pytest.mark.parametrize("line", ["import kiln.fuel", "from kiln import fuel", "from kiln.fuel import burn"])
def test_a_file_that_imports_it_itself_is_safe(upgrade, line):
    upgrade(BEFORE, AFTER, f"import kiln\n{line}\nkiln.fuel.burn()\n")


def test_it_is_probable_if_a_string_may_import_it(upgrade):
    upgrade(BEFORE, AFTER, "import kiln, pytest\npytest.importorskip('kiln.fuel')\nkiln.fuel.burn()  # may\n")


def test_it_is_probable_if_another_file_imports_it(upgrade):
    upgrade(BEFORE, AFTER, {"a.py": "import kiln.fuel\n", "b.py": "import kiln\nkiln.fuel.burn()  # may\n"})


@pytest.mark.parametrize(
    ("files", "mark"),
    [
        ({"kiln/oven.py": "from . import lid\n", "kiln/lid.py": "import kiln.fuel\n"}, ""),
        (
            {"kiln/oven.py": "from . import *\n", "kiln/__init__.py": "__all__ = ['fuel']\nimport kiln.oven"},
            "",
        ),
        ({"kiln/oven.py": "def fire():\n    from .fuel import burn\n"}, "  # may"),
        ({"kiln/oven.py": "import importlib\nimportlib.import_module('kiln.fuel')\n"}, "  # may"),
        ({"kiln/oven.py": "import typing\nif typing.TYPE_CHECKING:\n    from . import fuel\n"}, "  # breaks"),
    ],
)
def test_the_package_may_import_it_in_another_way(upgrade, files, mark):
    upgrade(BEFORE, AFTER | files, f"import kiln\nkiln.fuel.burn(){mark}\n")


def test_a_package_that_serves_it_on_demand_is_not_certain(harmless):
    lazy = "import importlib\ndef __getattr__(name): return importlib.import_module('kiln.' + name)\n"
    harmless(BEFORE, AFTER | {"kiln/__init__.py": lazy}, "import kiln\nkiln.fuel.burn()\n")


def test_one_that_was_never_imported_is_no_finding(upgrade):
    upgrade(AFTER, AFTER | {"kiln/oven.py": "HEAT = 1\n"}, "import kiln\nkiln.fuel.burn()\n")
