"""Tuples and dictionaries that come from the dependency, and classes that are functions now."""

import pytest

from tests.check.support import checked, write_marked

SPLIT = "def split(): return {}\n"


def lib(text):
    return {"kiln/__init__.py": text}


def test_a_tuple_of_another_length_breaks_only_what_no_longer_fits(project, upgrade):
    code = """
        from kiln import split
        a, b, c = split()  # breaks
        [a, b, c] = split()  # breaks
        a, *rest = split()
        a, b, c, *rest = split()  # breaks
        a, b = split()
        split()[1]
        split()[2]  # breaks
        split()[-2]
        split()[-3]  # breaks
        def use():
            parts = split()
            return parts[2]  # breaks
        def own():
            return split()
        x, y, z = own()  # breaks
        """
    changes = upgrade(SPLIT.format("1, 2, 3"), SPLIT.format("1, 2"), code)
    change = changes.pop("length_changed kiln.split")
    assert (change.old, change.new, changes) == ("3", "2", {})
    assert change.commits == (project.git("rev-parse", "HEAD"),)


@pytest.mark.parametrize(
    ("source", "use"),
    [
        ("def f(): yield {}", "for a, b in kiln.f(): pass"),
        ("def f(): return [({}) for _ in 'ab']", "[a for a, b in kiln.f()]"),
        ("async def f(): return {}", "async def g(): a, b = await kiln.f()"),
        ("async def f(): return {}", "import asyncio; a, b = asyncio.run(kiln.f())"),
        ("def _g(): return {}\ndef f(): return _g()", "a, b = kiln.f()"),
        ("def f():\n    made = {}\n    return made", "a, b = kiln.f()"),
        ("def f(): return 0, ({})", "n, (a, b) = kiln.f()"),
        ("class K:\n    def _g(self): return {}\n    def f(self): return self._g()", "a, b = kiln.K().f()"),
        ("class K:\n    @property\n    def size(self): return {}", "a, b = kiln.K().size"),
        ("import contextlib\n@contextlib.contextmanager\ndef f(): yield {}", "with kiln.f() as (a, b): pass"),
    ],
)
def test_a_tuple_is_followed_however_it_is_handed_over(project, upgrade, source, use):
    changes = upgrade(source.format("1, 2"), source.format("1, 2, 3"), f"import kiln\n{use}  # breaks\n")
    head = project.git("rev-parse", "HEAD")
    assert [(each.type, each.commits) for each in changes.values()] == [("length_changed", (head,))]


def test_a_named_tuple_has_as_many_values_as_fields(upgrade):
    source = (
        "from typing import NamedTuple\ndef f(): return P(1, 2)\nclass P(NamedTuple):\n a: int\n b: int\n"
    )
    changes = upgrade(source, source + " c: int = 0\n", "import kiln\na, b = kiln.f()  # breaks\n")
    assert list(changes) == ["length_changed kiln.f"]


@pytest.mark.parametrize(
    ("after", "mark"),
    [
        ("def split(more=False): return (1, 2, 3) if more else (1, 2)", ""),
        ("def split():\n    made = (1,)\n    made += (2,)\n    return made", ""),
        ("def split(other=None): return other() if other else (1, 2, 3)", "  # may"),
        ("from elsewhere import trim\n@trim\ndef split(): return 1, 2, 3", "  # may"),
    ],
)
def test_a_length_is_certain_only_if_every_return_is_plain(upgrade, after, mark):
    upgrade(SPLIT.format("1, 2"), after, f"import kiln\na, b = kiln.split(){mark}\n")


def test_code_that_allows_for_either_length_is_not_certain(harmless):
    code = """
        import kiln
        def by_length():
            parts = kiln.Oven().split()
            if len(parts) == 2:
                a, b = parts
        try:
            a, b = kiln.Oven().split()
        except ValueError:
            pass
        a, b = kiln.Oven().split()[:2]
        class Own(kiln.Oven):
            def _parts(self): return 1, 2
        a, b = Own().split()
        """
    source = "class Oven:\n    def _parts(self): return {}\n    def split(self): return self._parts()\n"
    harmless(source.format("1, 2"), source.format("1, 2, 3"), code)


@pytest.mark.parametrize(
    "code",
    [
        "with mock.patch('kiln.split', return_value=(1, 2)): a, b = kiln.split()",
        "def own():\n    if kiln.__version__ < '2': return kiln.split()\n    raise OSError\na, b = own()",
        "def own(parts=None):\n    if not parts: parts = kiln.split()\n    a, b = parts",
        "class A:\n    def own(self): return kiln.split()\n    def use(self): a, b = self.own()\n"
        "class B(A):\n    def own(self): return 1, 2",
    ],
)
def test_a_tuple_that_may_come_from_elsewhere_is_not_certain(harmless, code):
    harmless(SPLIT.format("1, 2"), SPLIT.format("1, 2, 3"), f"import kiln, mock\n{code}\n")


@pytest.mark.parametrize(
    "code",
    [
        "state['cone'] = 1\nstate['cone']",
        "other = state\nother['cone'] = 1\nstate['cone']",
        "for each in (state, {}): each['cone'] = 1\nstate['cone']",
        "if 'cone' in kiln.read(): state['cone']",
    ],
)
def test_a_key_that_the_code_may_add_or_test_for_is_not_certain(harmless, code):
    source = "def read(): return {{'heat': 1, {}}}\n"
    harmless(source.format("'cone': 2"), source.format(""), f"import kiln\nstate = kiln.read()\n{code}\n")


def test_only_the_commit_that_changed_a_length_is_named(project, tmp_path):
    old = project.commit(lib(SPLIT.format("1, 2")))
    project.commit(lib("def split():\n    print((1, 2, 3))\n    return 3, 4\n"))
    project.commit(lib(SPLIT.format("3, 4")))
    cause = project.commit(lib(SPLIT.format("3, 4, 5")))
    new = project.commit(lib("def _parts(): return 3, 4, 5\n" + SPLIT.format("_parts()")))
    write_marked(tmp_path / "code", "import kiln\na, b = kiln.split()\n")
    changes = checked(project, old, new, tmp_path / "code").report.changes
    assert [change.commits for change in changes] == [(cause,)]


@pytest.mark.parametrize("table", ["{{'heat': 1, '{}': 2}}", "dict(heat=1, {}=2)"])
def test_a_lost_key_breaks_a_subscript_and_may_break_a_get(project, upgrade, table):
    code = """
        import kiln
        kiln.read()["cone"]  # breaks
        kiln.read().get("cone")  # may
        kiln.read()["heat"]
        kiln.read()["never"]
        kiln.read()["cone"] = 1
        {"cone": 1}["cone"]
        def tested():
            state = kiln.read()
            if "cone" in state:
                return state["cone"]  # may
        try:
            kiln.read()["cone"]  # may
        except LookupError:
            pass
        """
    source = f"def read(): return {table}\n"
    change = upgrade(source.format("cone"), source.format("cones"), code)["key_removed kiln.read"]
    assert (change.old, change.commits) == ("cone", (project.git("rev-parse", "HEAD"),))


@pytest.mark.parametrize(
    "body",
    [
        "made = {'heat': 1}\n    made['cone'] = 2\n    return made",
        "made = {'heat': 1}\n    made.update(cone=2)\n    return made",
        "made = {'heat': 1}\n    for key in ['cone']: made[key] = 2\n    return made",
        "return {'heat': 1, **_MORE}\n_MORE = {'cone': 2}",
        "return source.read()",
    ],
)
def test_a_key_that_is_given_in_another_way_is_not_lost(upgrade, body):
    before = "def read(source=None): return {'heat': 1, 'cone': 2}\n"
    upgrade(before, f"def read(source=None):\n    {body}\n", "import kiln\nkiln.read()['cone']\n")


def test_a_key_behind_a_coroutine_that_something_runs_is_probable(upgrade):
    source = """
class Oven:
    async def _step(self): return {{'{}': 1}}
    def _wait(self, work): return self.loop.finish(work)
    def step(self): return self._wait(self._step())
"""
    upgrade(
        source.format("done"), source.format("records"), "import kiln\nkiln.Oven().step()['done']  # may\n"
    )


def test_a_setting_that_left_the_defaults_is_probable_to_read_or_to_set(upgrade):
    source = """
class Settings(dict): ...
class Oven:
    defaults = {{'HEAT': 1, {}}}
    def __init__(self): self.config = self._configure()
    def _configure(self): return Settings(self.defaults)
"""
    code = """
        import kiln
        oven = kiln.Oven()
        oven.config["CONE"]  # may
        oven.config["CONE"] = 6  # may
        oven.config.update(CONE=6)  # may
        oven.config["HEAT"]
        """
    assert list(upgrade(source.format("'CONE': 2"), source.format(""), code)) == [
        "key_removed kiln.Oven.config"
    ]


def test_a_key_that_other_code_puts_into_a_kept_table_is_not_lost(upgrade):
    oven = "class Oven:\n    def __init__(self): self.marks = {{'heat': 1, {}}}\n"
    after = oven.format("") + "def mark(oven, key='cone'): oven.marks[key] = 1\n"
    upgrade(oven.format("'cone': 2"), after, "import kiln\nkiln.Oven().marks['cone']\n")


OVEN = "class Oven:\n    CONE = 6\n"
MAKER = "class _Oven:\n    CONE = 6\ndef Oven(): return _Oven()\n"


def test_a_class_that_is_now_a_function_breaks_what_needs_a_class(project, upgrade):
    code = """
        import kiln
        from kiln import Oven
        oven = Oven()
        Oven.__name__
        isinstance(oven, Oven)  # breaks
        issubclass(int, (str, kiln.Oven))  # breaks
        kiln.Oven.CONE  # breaks
        class Own(Oven): ...  # breaks
        """
    changes = upgrade(OVEN, MAKER, code)
    assert {name: each.commits for name, each in changes.items()} == {
        "became_function kiln.Oven": (project.git("rev-parse", "HEAD"),)
    }


def test_a_function_that_may_still_serve_as_the_class_is_not_certain(harmless):
    after = MAKER + "Oven.CONE = 6\nfrom elsewhere import as_class\n@as_class\ndef Lid(): ...\n"
    harmless(OVEN + "class Lid: ...\n", after, "import kiln\nkiln.Oven.CONE\nisinstance(1, kiln.Lid)\n")


def test_an_item_is_followed_through_the_built_in_functions(upgrade):
    code = """
        from kiln import split
        a, b = next(iter(split()))  # breaks
        for number, (a, b) in enumerate(split()): ...  # breaks
        for number, pair in enumerate(split()): ...
        for a, b, *rest in list(split()): ...
        """
    upgrade("def split(): yield 1, 2\n", "def split(): yield 1, 2, 3\n", code)


def test_a_tuple_that_grew_to_the_length_of_another_branch_has_its_commit(project, upgrade):
    source = "def split(more=False):\n    if more: return 1, 2, 3\n    return {}\n"
    code = "import kiln\na, b = kiln.split()  # breaks\n"
    [change] = upgrade(source.format("1, 2"), source.format("1, 2, 3"), code).values()
    assert change.commits == (project.git("rev-parse", "HEAD"),)


def test_a_named_tuple_may_keep_its_old_items_for_unpacking(harmless):
    source = "from typing import NamedTuple\nclass Parts(NamedTuple):\n    a: int\n    b: int\n{}"
    source += SPLIT.format("Parts(1, 2)")
    more = "    c: int = 0\n    def __iter__(self): return iter((self.a, self.b))\n"
    harmless(source.format(""), source.format(more), "import kiln\na, b = kiln.split()\n")


def test_a_key_that_is_read_behind_its_own_get(upgrade):
    code = "import kiln\nif kiln.split().get('cone'):  # may\n    kiln.split()['cone']  # may\n"
    upgrade(SPLIT.format("{'heat': 1, 'cone': 2}"), SPLIT.format("{'heat': 1}"), code)


def test_a_function_is_no_part_of_a_union_and_code_may_ask_if_it_is_a_class(upgrade):
    code = """
        import inspect, kiln
        def use(lock: kiln.Lock | None): ...  # breaks
        if inspect.isclass(kiln.Lock):
            class Own(kiln.Lock): ...  # may
        if isinstance(kiln.Lock, type):
            isinstance(1, kiln.Lock)  # may
        """
    upgrade("class Lock: ...\n", "def Lock(): ...\n", code)
