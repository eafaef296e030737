"""The shapes that people's code has, none of which may hide a break."""

from tests.check.kiln import NEW, OLD


def test_attribute_of_a_class_with_an_uninstalled_base(upgrade):
    code = """
        import kiln, torch
        class Model(torch.nn.Module):
            def __init__(self, config: kiln.Config):
                self.config = config
                self.oven = kiln.Oven()
            def forward(self):
                self.oven.load(shelf=1)  # breaks
                return self.config.cone  # breaks
        Model(kiln.Config())()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_attribute_of_a_library_class_with_an_uninstalled_base(upgrade):
    code = """
        import kiln
        class Own(kiln.Layer):
            def run(self):
                return self.config.cone  # breaks
        Own(kiln.Config()).run()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_calling_a_torch_module_runs_forward(upgrade):
    code = """
        import kiln
        layer = kiln.Layer(kiln.Config())
        layer(1, mask=2)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_import_whose_fallback_is_a_dummy_class(upgrade):
    code = """
        try:
            from kiln import Oven
        except ImportError:
            class Oven: ...
        Oven(fuel=1)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_base_whose_fallback_is_object(upgrade):
    code = """
        try:
            from kiln import Oven
        except ImportError:
            Oven = object
        class Own(Oven):
            def run(self):
                self.cool()  # breaks
        Own().run()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_base_chosen_by_a_condition(upgrade):
    code = """
        import kiln
        HAVE_KILN = True
        class Own(kiln.Oven if HAVE_KILN else object):
            def run(self):
                self.cool()  # breaks
        Own().run()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_code_that_isinstance_makes_unreachable(upgrade):
    code = """
        import kiln
        def run(size: int = None):
            if not isinstance(size, int):
                kiln.fire(heat=1)  # breaks
            if isinstance(size, int):
                return
            kiln.glaze()  # breaks
        run()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_code_that_match_makes_unreachable(upgrade):
    code = """
        import kiln
        def run(fast: bool = None):
            match fast:
                case True: pass
                case False: pass
                case _:
                    kiln.fire(heat=1)  # breaks
        run()
        """
    upgrade(OLD, NEW, code, "2.0")


def test_factory_under_a_decorator(upgrade):
    code = """
        import functools, kiln
        def timed(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper
        @timed
        def annotated() -> kiln.Oven:
            return kiln.Oven()
        @functools.lru_cache
        def cached():
            return kiln.Oven()
        annotated().cool()  # breaks
        cached().cool()  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_library_factory_under_a_decorator(upgrade):
    old = """
        import torch
        class Oven:
            def cool(self): ...
        @torch.no_grad()
        def make() -> Oven: return Oven()
        """
    new = """
        import torch
        class Oven:
            pass
        @torch.no_grad()
        def make() -> Oven: return Oven()
        """
    code = """
        import kiln
        kiln.make().cool()  # breaks
        """
    upgrade(old, new, code, "2.0")


def test_own_kwargs_whose_callers_are_not_seen(upgrade):
    code = """
        import kiln, torch
        class Model(torch.nn.Module):
            def forward(self, **options):
                kiln.fire(**options)  # may
        Model()(heat=1)
        """
    upgrade(OLD, NEW, code, "2.0")


def test_kwargs_through_a_mixin(upgrade):
    code = """
        import kiln
        class Logged:
            def __init__(self, **options):
                super().__init__(**options)  # breaks
        class Own(Logged, kiln.Oven): ...
        Own(fuel=1)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_kwargs_that_the_library_hands_to_its_base(upgrade):
    old = """
        class Oven:
            def __init__(self, fuel=0): ...
        class Gas(Oven):
            def __init__(self, **options): super().__init__(**options)
        """
    new = """
        class Oven:
            def __init__(self): ...
        class Gas(Oven):
            def __init__(self, **options): super().__init__(**options)
        """
    code = """
        import kiln
        kiln.Gas(fuel=1)  # may
        """
    upgrade(old, new, code, "2.0")


def test_dataclasses_replace(upgrade):
    code = """
        import dataclasses, kiln
        dataclasses.replace(kiln.Config(), cone=3)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_class_from_a_table_or_from_type_of_self(upgrade):
    code = """
        import kiln
        OVENS = {"gas": kiln.Oven}
        OVENS["gas"](fuel=1)  # breaks
        class Own(kiln.Oven):
            def copy(self):
                return type(self)(fuel=1)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_patch_object_and_monkeypatch(upgrade):
    code = """
        from unittest import mock
        import kiln
        def test_it(monkeypatch):
            monkeypatch.setattr(kiln, "glaze", None)  # breaks
            monkeypatch.setattr("kiln.glaze", None)  # breaks
        mock.patch.object(kiln.Oven, "cool").start()  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_importorskip(upgrade):
    code = """
        import pytest
        kiln = pytest.importorskip("kiln")
        kiln.fire(heat=1)  # breaks
        """
    upgrade(OLD, NEW, code, "2.0")


def test_assignment_that_is_now_refused(upgrade):
    old = """
        import dataclasses
        @dataclasses.dataclass
        class Plan:
            hours: int = 1
        class Oven:
            size = 1
        """
    new = """
        import dataclasses
        @dataclasses.dataclass(frozen=True)
        class Plan:
            hours: int = 1
        class Oven:
            @property
            def size(self): return 1
        """
    code = """
        import kiln
        plan, oven = kiln.Plan(), kiln.Oven()
        plan.hours = 2  # breaks
        oven.size = 2  # breaks
        """
    upgrade(old, new, code, "2.0")


def test_name_that_left_all_under_a_star_import(upgrade):
    old = """
        __all__ = ["fire", "glaze"]
        def fire(): ...
        def glaze(): ...
        """
    new = """
        __all__ = ["fire"]
        def fire(): ...
        def glaze(): ...
        """
    code = """
        from kiln import *
        glaze()  # breaks
        """
    upgrade(old, new, code, "2.0")


def test_attribute_of_a_compat_module_with_a_star(upgrade):
    code = {
        "app.py": """
            import compat
            compat.glaze()  # breaks
            """,
        "compat.py": """
            from kiln import *
            """,
    }
    upgrade(OLD, NEW, code, "2.0")


def test_bare_decorator_with_a_new_required_parameter(upgrade):
    old = """
        def register(function): return function
        """
    new = """
        def register(function, name): return function
        """
    code = """
        import kiln
        @kiln.register  # breaks
        def run(): ...
        """
    upgrade(old, new, code, "2.0")


def test_classmethod_that_became_a_method(upgrade):
    old = """
        class Oven:
            @classmethod
            def load(cls, path): ...
        """
    new = """
        class Oven:
            def load(self, path): ...
        """
    code = """
        import kiln
        kiln.Oven.load("a")  # breaks
        """
    upgrade(old, new, code, "2.0")


def test_len_of_what_lost_its_length(upgrade):
    old = """
        class Rack:
            def __len__(self): return 1
        """
    new = """
        class Rack:
            pass
        """
    code = """
        import kiln
        len(kiln.Rack())  # breaks
        """
    upgrade(old, new, code, "2.0")


def test_script_imports_its_neighbour_before_the_top_folder(upgrade):
    code = {
        "utils.py": """
            def get(): return 1
            """,
        "tools/utils.py": """
            import kiln
            def get(): return kiln.Oven()
            """,
        "tools/run.py": """
            from utils import get
            get().cool()  # breaks
            """,
    }
    upgrade(OLD, NEW, code, "2.0")


def test_script_beside_a_stray_init(upgrade):
    code = {
        "app.py": """
            from helper import get
            get().cool()  # breaks
            """,
        "__init__.py": "",
        "helper.py": """
            import kiln
            def get(): return kiln.Oven()
            """,
    }
    upgrade(OLD, NEW, code, "2.0")


def test_relative_import_below_a_folder_with_a_dash(upgrade):
    code = {
        "my-project/app/__init__.py": "",
        "my-project/app/helper.py": """
            import kiln
            def get(): return kiln.Oven()
            """,
        "my-project/app/run.py": """
            from .helper import get
            get().cool()  # breaks
            """,
    }
    upgrade(OLD, NEW, code, "2.0")


def test_bracket_in_a_comment_inside_an_import(upgrade):
    code = {
        "app.py": """
            from own import (  # noqa (kept)
                helper,
            )
            helper.oven.cool()  # breaks
            """,
        "own/helper.py": """
            import kiln
            oven = kiln.Oven()
            """,
    }
    upgrade(OLD, NEW, code, "2.0")


def test_version_flag_that_is_set_again(upgrade):
    code = """
        import kiln
        IS_OLD = kiln.__version__ < "2"
        def force():
            global IS_OLD
            IS_OLD = True
        force()
        if IS_OLD:
            kiln.glaze()  # may
        """
    upgrade(OLD, NEW, code, "2.0")


def test_f_string_in_a_file_with_newer_syntax(upgrade):
    code = """
        import kiln
        def first[T](items: list[T]): ...
        print(f"{kiln.glaze()}")  # breaks
        """
    upgrade(OLD, NEW, code)
