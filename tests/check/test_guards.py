"""A guard must test the thing that changed, and a plain test of the version is worked out."""

import pytest

OLD, NEW = (
    "__version__ = '0.13.0'\ndef glaze(): ...\ndef fire(): ...",
    "__version__ = '0.14.0'\ndef fire(): ...",
)
START = """\
import sys, kiln, clay
from importlib.metadata import version
from packaging.version import Version, parse
from clay import is_min_version
def is_at_least(wanted):
    return parse(kiln.__version__) >= parse(wanted)
IS_OLD = Version(version("kiln")) < Version("0.14")
"""


@pytest.mark.parametrize(
    ("test", "mark"),
    [
        ("kiln.__version__ < '0.14'", ""),
        ("kiln.__version__ >= '0.13'", "breaks"),
        ("kiln.__version__ < '0.9'", "breaks"),  # as strings are compared
        ("IS_OLD", ""),
        ("not IS_OLD and input()", "breaks"),
        ("IS_OLD or input()", "may"),
        ("IS_OLD and input()", ""),
        ("is_at_least('0.12')", "breaks"),
        ("not is_at_least('0.14')", ""),
        ("kiln.__version__.split('.')[1] == '13'", "may"),
        ("is_min_version('0.14')", "may"),
        ("hasattr(kiln, 'glaze')", ""),
        ("hasattr(kiln, 'fire')", "breaks"),
        ("hasattr(clay, 'glaze_kind')", "breaks"),
        ("clay.__version__ < '2'", "breaks"),
        ("parse(version('clay')) < parse('2')", "breaks"),
        ("sys.version_info < (3, 9)", "breaks"),
        ("sys.platform == 'win32'", "breaks"),
        ("clay.parse_args().version", "breaks"),
    ],
)
def test_a_condition_guards_only_if_it_may_tell_the_versions_apart(upgrade, test, mark):
    probe = "  # may" if test == "hasattr(kiln, 'glaze')" else ""
    line = f"kiln.glaze()  # {mark}" if mark else "kiln.glaze()"
    upgrade(OLD, NEW, f"{START}if {test}:{probe}\n    {line}\n", "0.14.0")


def test_a_version_test_is_only_a_doubt_if_the_target_is_no_release(upgrade):
    upgrade(OLD, NEW, f"{START}if IS_OLD:\n    kiln.glaze()  # may\n")


def test_a_handler_that_ends_the_program_guards_nothing(upgrade):
    code = """
        import sys, kiln
        def main():
            kiln.glaze()  # breaks
        try:
            main()
        except Exception as error:
            sys.exit(f"fatal: {error}")
        try:
            kiln.glaze()  # may
        except AttributeError:
            sys.exit(0)
        """
    upgrade(OLD, NEW, code)
