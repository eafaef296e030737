"""Code that runs with both versions has no certain finding."""

from tests.check.kiln import NEW, OLD


def test_guard_version_imported_under_another_name(harmless):
    code = """
        import kiln
        from kiln import __version__ as installed
        if installed < "2":
            kiln.glaze()
        """
    harmless(OLD, NEW, code)


def test_guard_helper_that_takes_the_packages_name(harmless):
    code = """
        from importlib.metadata import version
        from packaging.version import Version
        import kiln
        def at_least(package, least):
            return Version(version(package)) >= Version(least)
        if not at_least("kiln", "2.0"):
            kiln.glaze()
        """
    harmless(OLD, NEW, code)


def test_guard_package_name_in_a_constant(harmless):
    code = """
        from importlib.metadata import version
        import kiln
        PACKAGE = "kiln"
        if version(PACKAGE) < "2":
            kiln.glaze()
        """
    harmless(OLD, NEW, code)


def test_guard_version_of_a_distribution(harmless):
    code = """
        from importlib.metadata import distribution
        import kiln
        if distribution("kiln").version < "2":
            kiln.glaze()
        """
    harmless(OLD, NEW, code)


def test_guard_helper_around_signature(harmless):
    code = """
        import inspect, kiln
        def accepts(function, name):
            return name in inspect.signature(function).parameters
        if accepts(kiln.fire, "heat"):
            kiln.fire(heat=1)
        """
    harmless(OLD, NEW, code)


def test_guard_helper_around_find_spec(harmless):
    old = {
        "kiln/__init__.py": "",
        "kiln/wheel.py": """
            def spin(): ...
            """,
    }
    new = {
        "kiln/__init__.py": "",
        "kiln/wheel.py": None,
    }
    code = """
        from importlib.util import find_spec
        def has_module(name):
            return find_spec(name) is not None
        if has_module("kiln.wheel"):
            import kiln.wheel
        """
    harmless(old, new, code)


def test_guard_try_that_returns(harmless):
    code = """
        def pick():
            try:
                from kiln import polish
                return polish
            except ImportError:
                pass
            from kiln import glaze
            return glaze
        pick()
        """
    harmless(OLD, NEW, code)


def test_guard_elif_that_returns(harmless):
    code = """
        import kiln
        def run(is_off):
            if is_off:
                return None
            elif kiln.__version__ >= "2":
                return kiln.polish()
            return kiln.glaze()
        run(False)
        """
    harmless(OLD, NEW, code)


def test_guard_exit_without_failure(harmless):
    code = """
        import sys, kiln
        if kiln.__version__ >= "2":
            sys.exit(0)
        kiln.glaze()
        """
    harmless(OLD, NEW, code)


def test_guard_in_a_comprehension(harmless):
    code = """
        import kiln
        [oven.cool() for oven in [kiln.Oven()] if hasattr(oven, "cool")]
        """
    harmless(OLD, NEW, code)


def test_guard_skip_mark_in_a_variable(harmless):
    code = """
        import unittest, kiln
        old_only = unittest.skipIf(kiln.__version__ >= "2", "gone")
        class Test(unittest.TestCase):
            @old_only
            def test_it(self): kiln.glaze()
        unittest.main()
        """
    harmless(OLD, NEW, code)


def test_guard_pytestmark(harmless):
    code = {
        "test_it.py": """
            import pytest, kiln
            pytestmark = pytest.mark.skipif(kiln.__version__ >= "2", reason="gone")
            def test_it(): kiln.glaze()
            """,
    }
    harmless(OLD, NEW, code)


def test_guard_class_chosen_by_version(harmless):
    code = """
        import kiln
        class Old:
            def run(self): kiln.glaze()
        class New:
            def run(self): kiln.polish()
        (New if kiln.__version__ >= "2" else Old)().run()
        """
    harmless(OLD, NEW, code)


def test_guard_kwargs_filtered_by_signature(harmless):
    code = """
        import inspect, kiln
        def run(**options):
            options = {k: v for k, v in options.items() if k in inspect.signature(kiln.fire).parameters}
            kiln.fire(**options)
        run(heat=1)
        """
    harmless(OLD, NEW, code)


def test_guard_annotations_of_a_class(harmless):
    code = """
        import kiln
        if "cone" in kiln.Config.__annotations__:
            kiln.Config(cone=1)
        """
    harmless(OLD, NEW, code)


def test_guard_exceptions_in_a_constant(harmless):
    code = """
        import kiln
        ERRORS = (AttributeError, TypeError)
        try:
            kiln.glaze()
        except ERRORS:
            pass
        """
    harmless(OLD, NEW, code)


def test_mended_by_a_wrapper_put_on_the_module(harmless):
    code = """
        import kiln
        real = kiln.fire
        kiln.fire = lambda pot=1, heat=None: real(pot)
        kiln.fire(heat=1)
        """
    harmless(OLD, NEW, code)


def test_mended_by_sys_modules(harmless):
    old = {
        "kiln/__init__.py": "",
        "kiln/wheel.py": """
            def spin(): ...
            """,
        "kiln/lathe.py": """
            def spin(): ...
            """,
    }
    new = {
        "kiln/__init__.py": "",
        "kiln/wheel.py": None,
        "kiln/lathe.py": """
            def spin(): ...
            """,
    }
    code = """
        import sys, kiln.lathe
        sys.modules["kiln.wheel"] = kiln.lathe
        import kiln.wheel
        """
    harmless(old, new, code)


def test_mended_by_own_getattr(harmless):
    code = """
        import kiln
        class Own(kiln.Oven):
            def __getattr__(self, name): return print
        Own().cool
        """
    harmless(OLD, NEW, code)


def test_harmless_script_whose_neighbour_is_named_like_a_top_module(harmless):
    code = {
        "utils.py": """
            import kiln
            def get(): return kiln.Oven()
            """,
        "tools/utils.py": """
            class Own:
                def cool(self): ...
            def get(): return Own()
            """,
        "tools/run.py": """
            from utils import get
            get().cool()
            """,
    }
    harmless(OLD, NEW, code)


def test_harmless_return_annotation_that_became_a_protocol(harmless):
    old = """
        from typing import Protocol
        class Loader(Protocol):
            def load(self): ...
        class Oven:
            def load(self): ...
            def cool(self): ...
        def make() -> Oven:

            return Oven()
        """
    new = """
        from typing import Protocol
        class Loader(Protocol):
            def load(self): ...
        class Oven:
            def load(self): ...
            def cool(self): ...
        def make() -> Loader:
            print(end="")
            return Oven()
        """
    code = """
        import kiln
        kiln.make().cool()
        """
    harmless(old, new, code)
