"""A function that became `async`, or stopped being so."""

import pytest

PLAIN, ASYNC = "def fire(): return {'heat': 1}\n", "async def fire(): return {'heat': 1}\n"


def listed(project):
    changes = project.compare(*(project.git("rev-parse", ref) for ref in ("HEAD^", "HEAD"))).changes
    return [(each.type, each.qualified, each.new) for each in changes]


def test_a_call_breaks_if_its_coroutine_is_dropped_or_used(project, upgrade):
    code = """
        import asyncio, functools, kiln
        kiln.fire()  # breaks
        kiln.fire().get("heat")  # breaks
        if kiln.fire(): ...  # breaks
        kiln.fire() if input() else None  # breaks
        with kiln.fire(): ...  # breaks
        asyncio.run(kiln.fire())
        functools.partial(kiln.fire)
        for_others = kiln.fire()
        def handed(): return kiln.fire()
        def caught():
            try:
                kiln.fire()  # breaks
            except Exception:
                pass
        async def mended(self):
            await kiln.fire()
            await asyncio.gather(*[kiln.fire() for _ in range(2)])
            self.later = kiln.fire()
            kiln.fire().close()
            made = kiln.fire()
            if made:
                await made
        def either_way():
            made = kiln.fire()
            if asyncio.iscoroutine(made):
                return asyncio.run(made)
            return made if made else None
        """
    (change,) = upgrade(PLAIN, ASYNC, code).values()
    assert (change.commits, change.public) == ((project.git("rev-parse", "HEAD"),), True)
    assert listed(project) == [("async_changed", "kiln.fire", "async")]


def test_a_result_is_followed_through_its_variable(upgrade):
    code = """
        import kiln
        def use():
            made = kiln.fire()  # breaks
            print(f'{made}')
            return made.copy()  # breaks
        """
    upgrade(PLAIN, ASYNC, code)


def test_awaiting_what_is_no_longer_async_breaks(project, upgrade):
    code = """
        import kiln
        async def use():
            await kiln.fire()  # breaks
            kiln.fire()
            try:
                await kiln.fire()  # may
            except TypeError:
                pass
        """
    assert set(upgrade(ASYNC, PLAIN, code)) == {"async_changed kiln.fire"}
    assert listed(project) == [("async_changed", "kiln.fire", "not async")]


def test_an_override_that_stayed_as_it_was_is_probable(upgrade):
    code = """
        import kiln
        class Old(kiln.Oven):
            def heat(self): ...  # may
            async def cool(self): ...  # may
        class New(kiln.Oven):
            async def heat(self): ...
            def cool(self): ...
        """
    source = "class Oven:\n    {}def heat(self): pass\n    {}def cool(self): pass\n"
    upgrade(source.format("", "async "), source.format("async ", ""), code)


def test_a_type_that_both_versions_give_is_no_awaitable(upgrade):
    source = "class Pot: ...\n{}def fire() -> {}: return _made()\n"
    upgrade(source.format("", "'Pot'"), source.format("async ", "Pot"), "import kiln\nkiln.fire()  # breaks")


OWN = "def _runs(f):\n    def inner(*a, **k): return asyncio.run(f(*a, **k))\n    return inner\n"


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("def fire(): return _request()", ASYNC),
        ("def fire() -> Awaitable[int]: return _request()", "async def fire() -> int: ..."),
        ("def fire() -> Response[int]: return _request()", "async def fire() -> int: ..."),
        ("def fire() -> Any: return _request()", "async def fire() -> Any: ..."),
        ("def fire(): raise NotImplementedError", ASYNC),
        ("@asyncio.coroutine\ndef fire(): return 1", ASYNC),
        (PLAIN, f"@blocking\n{ASYNC}"),
        (PLAIN, f"{OWN}@_runs\n{ASYNC}"),
        ("def fire(): return _Held()", "@asynccontextmanager\nasync def fire(): yield 1"),
        ("def fire() -> AsyncIterator[int]: ...", "async def fire() -> AsyncIterator[int]: ..."),
        (PLAIN, f"if FAST:\n    {ASYNC}else:\n    {PLAIN}"),
        ({"kiln/__init__.pyi": "def fire(): ..."}, {"kiln/__init__.pyi": "async def fire(): ..."}),
    ],
)
def test_what_may_be_called_as_before_is_neither_certain_nor_listed(
    project, harmless, plain, other, is_reversed
):
    code = "import kiln\nasync def use():\n    kiln.fire()\n    await kiln.fire()\n"
    harmless(*((other, plain) if is_reversed else (plain, other)), code)
    assert listed(project) == []


def test_an_await_of_what_may_still_give_an_awaitable_is_probable(upgrade):
    code = "import kiln\nasync def use():\n    await kiln.fire()  # may\n"
    upgrade(ASYNC, "def fire(): return _request()\n", code)


def test_an_async_generator_is_not_awaited(project, upgrade):
    upgrade("def fire(): yield 1\n", "async def fire(): yield 1\n", "import kiln\nkiln.fire()\n")
    assert listed(project) == []
