"""What looks like a guard, and guards nothing."""

import pytest

OLD, NEW = "def glaze(): ...\ndef fire(): ...", "def fire(): ..."


@pytest.mark.parametrize(
    ("test", "mark"),
    [
        ("kind in [clay.Kind.V2_COMPAT]", "breaks"),
        ("kind == clay.Kind.V2", "breaks"),
        ("clay.IS_V2", "may"),
        ("clay.OTHER_VERSION < kind", "may"),
    ],
)
def test_a_constant_of_a_third_project_with_a_number_is_no_version_test(upgrade, test, mark):
    upgrade(OLD, NEW, f"import clay, kiln\nkind = input()\nif {test}:\n    kiln.glaze()  # {mark}\n")


@pytest.mark.parametrize(("decorator", "mark"), [("app.route('/')", "breaks"), ("functools.cache", "may")])
def test_a_function_that_is_registered_has_callers_beyond_its_file(upgrade, decorator, mark):
    code = f"""
        import clay, functools, kiln
        app = clay.App()
        @{decorator}
        def view():
            kiln.glaze()  # {mark}
        try:
            view()
        except AttributeError:
            pass
        """
    upgrade(OLD, NEW, code)
