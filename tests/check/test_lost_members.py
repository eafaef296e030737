"""Members that are gone, where the way to them is not plain."""

import pytest

UPDATER = "class Updater:\n    def stop(self): ...\n"


def test_a_member_is_lost_though_its_class_moved_to_another_module(upgrade):
    before = {
        "kiln/__init__.py": "from kiln.updater import Updater\n",
        "kiln/updater.py": f"{UPDATER}    def __init__(self): self.dispatcher = 1\n    def idle(self): ...\n",
    }
    after = {
        "kiln/__init__.py": "from kiln._updater import Updater\n",
        "kiln/updater.py": None,
        "kiln/_updater.py": UPDATER,
    }
    code = """
        import kiln
        updater = kiln.Updater()
        updater.dispatcher  # may
        updater.idle()  # breaks
        updater.stop()
        """
    changes = upgrade(before, after, code)
    assert set(changes) == {"removed kiln.Updater.dispatcher", "removed kiln.Updater.idle"}


@pytest.mark.parametrize(("base", "mark"), [("TypedDict", "  # may"), ("NamedTuple", "")])
def test_a_key_of_a_typed_dictionary_does_not_keep_a_member_of_that_name(upgrade, base, mark):
    before = "class Guild:\n    @property\n    def icon_url(self): ...\n"
    after = f"from typing import {base}\nclass Guild: ...\nclass Footer({base}):\n    icon_url: str\n"
    upgrade(before, after, f"import kiln\ndef show(guild):\n    return guild.icon_url{mark}\n")


def test_an_object_that_may_be_none_is_still_of_an_unknown_type(upgrade):
    code = """
        import kiln
        def show(context):
            guild = context.guild if input() else None
            return guild.icon_url()  # may
        """
    upgrade("class Guild:\n    def icon_url(self): ...\n", "class Guild: ...\n", code)


META = "class _Meta(type):\n    @property\n    def TOP(cls): ...\n    def named(cls, name): ...\n"


@pytest.mark.parametrize(
    "oven",
    [
        "class Oven(metaclass=_Meta): ...",
        "import six\n@six.add_metaclass(_Meta)\nclass Oven: ...",
        "class Oven(metaclass=_Meta):\n    def __getattr__(self, key): ...",
        "class _Finer(_Meta): ...\nclass Oven(metaclass=_Finer): ...",
    ],
)
def test_a_class_loses_what_its_metaclass_gave_it(upgrade, oven):
    after = "class Oven:\n    @classmethod\n    def named(cls, name): ...\n"
    changes = upgrade(META + oven, after, "import kiln\nkiln.Oven.TOP  # breaks\nkiln.Oven.named('a')\n")
    assert set(changes) == {"removed kiln.Oven.TOP"}


def test_a_member_that_moves_to_a_metaclass_is_lost_to_instances(upgrade):
    after = f"{META}class Oven(metaclass=_Meta): ..."
    upgrade("class Oven:\n    TOP = 1\n", after, "import kiln\nkiln.Oven().TOP  # may\n")


def test_a_static_method_of_a_metaclass_is_not_given_the_class(upgrade):
    static = "    @staticmethod\n    def named(name): ...\n"
    before = f"class _Meta(type):\n{static}class Oven(metaclass=_Meta): ..."
    assert not upgrade(before, f"class Oven:\n{static}", "import kiln\nkiln.Oven.named('a')\n")


def test_what_an_instance_serves_does_not_come_from_the_metaclass(upgrade):
    before = f"{META}class Oven(metaclass=_Meta):\n    def __getattr__(self, key): return print"
    assert not upgrade(before, before.replace(", name", ""), "import kiln\nkiln.Oven().named('a')\n")


def test_a_lost_method_is_not_compared_with_a_namesake_of_the_metaclass(upgrade):
    oven = f"{META}class Oven(metaclass=_Meta):\n    def __getattr__(self, key): return print\n"
    upgrade(f"{oven}    def named(self, a, b): ...", oven, "import kiln\nkiln.Oven().named(1, 2)  # may\n")
