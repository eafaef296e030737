"""The project's own words on what to write."""

import pytest

OVEN = "kiln/oven.py"
FIRE = "def fire(heat=None): ...\n"


def notice(project, before, after, change):
    found = project.edit(before, after)[change].advice.notice
    return found and found.text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "def bake():\n    message = 'bake is deprecated. '\n"
            "    message += 'Use fire.'\n    warn(message)",
            "bake is deprecated. Use fire.",
        ),
        ("@deprecated('Use `fire` instead.')\ndef bake(): ...", "Use `fire` instead."),
        (
            "class bake:\n    def __init__(self):\n        warn('Use %s now.' % 'fire', DeprecationWarning)",
            "Use fire now.",
        ),
        (
            "def _deprecate(old, new):\n    warn(f'{old!r} is renamed to {new!r}.')\n"
            "def bake():\n    _deprecate('bake', new='fire')",
            "'bake' is renamed to 'fire'.",
        ),
        (
            'def bake():\n    """Bake.\n\n    .. deprecated:: 2.1\n'
            '        Use :func:`~kiln.fire`.\n\n    More.\n    """',
            "Deprecated in 2.1: Use `kiln.fire`.",
        ),
        (
            "__all__ = ['bake']\n"
            "_OLD = {'bake': 'fire', 'dry': 'air'}\ndef __getattr__(name):\n    if name in _OLD:\n"
            "        warn(f'{name} is deprecated. Use {_OLD[name]}.')\n        return 1",
            "bake is deprecated. Use fire.",
        ),
        ("def bake():\n    warn('bake is deprecated, and will be removed in 3.0.')", None),
        ("def bake():\n    warn(f'bake is deprecated. Use {other()} instead.')", None),
        ("def bake():\n    warn('It is slow. Use a fan instead.', RuntimeWarning)", None),
        ("def bake(size):\n    if size:\n        warn('Sizes are deprecated. Use none.')", None),
        ("@deprecated_args('Use `heat` instead.')\ndef bake(cone): ...", None),
        ("def dry():\n    warn('dry is deprecated. Use air.')\ndef bake(): ...", None),
    ],
)
def test_a_removed_name_has_only_its_own_notice(project, source, text):
    assert notice(project, source, "", "removed kiln.oven.bake") == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "if cone is not None:\n        warn('cone is deprecated. Use heat.')",
            "cone is deprecated. Use heat.",
        ),
        ("if cone:\n        warn('This is deprecated and ignored.')", "This is deprecated and ignored."),
        (
            '"""Fire.\n\n    :param cone: How hot. Deprecated, use ``heat``.\n    """',
            "Deprecated, use `heat`.",
        ),
        (
            '"""Fire.\n\n    Args:\n        cone (int): Deprecated. Use\n            heat. How hot.\n    """',
            "Deprecated. Use heat.",
        ),
        ('"""Fire.\n\n    Args:\n        cone: How hot.\n        fan: Deprecated. Use heat.\n    """', None),
        ("if fan and cone is None:\n        warn('`fan` is deprecated. Use `cone` instead.')", None),
        ("if isinstance(cone, str):\n        warn('A string as `cone` is deprecated. Use a number.')", None),
        ("if cone:\n        raise ValueError('`cone` is too hot. Use a lower one.')", None),
    ],
)
def test_a_lost_keyword_has_only_its_own_notice(project, body, text):
    before = f"def fire(heat=None, cone=None, fan=None):\n    {body}\n"
    assert notice(project, before, FIRE, "parameter_removed kiln.oven.fire(cone)") == text


def test_a_notice_that_came_and_went_is_quoted_from_a_commit_that_has_it(project):
    old = project.commit({OVEN: "def bake(): ..."})
    warned = project.commit({OVEN: "def bake():\n    warn('bake is deprecated. Use fire.')"})
    (change,) = project.compare(old, project.commit({OVEN: ""})).changes
    assert change.advice.notice == ("bake is deprecated. Use fire.", "warning", OVEN, 2, warned)


def test_the_new_version_s_error_is_a_notice(project):
    after = """
        def __getattr__(name):
            if name == "dry":
                raise AttributeError("It was removed. Use air.")
            if name == "bake":
                raise AttributeError("It was removed. Use fire.")
            raise AttributeError(name)
    """
    found = project.edit("def bake(): ...", after)["removed kiln.oven.bake"].advice.notice
    assert (found.text, found.kind) == ("It was removed. Use fire.", "error")


def test_a_note_on_a_version_counts_only_if_it_is_new(project):
    source = 'def fire(heat={}):\n    """\n    .. versionchanged:: {}\n        `heat` defaults to {}."""'
    first, change = source.format(1, "1.0", 1), "default_changed kiln.oven.fire(heat)"
    assert (
        notice(project, first, source.format(2, "2.0", 2), change) == "Changed in 2.0: `heat` defaults to 2."
    )
    assert notice(project, first, source.format(2, "1.0", 1), change) is None


def test_a_flag_s_help_is_its_notice_and_not_its_replacement_s(project):
    before = """
        parser.add_argument("--fan", help="Deprecated. Use --air instead.")
        parser.add_argument("--air", help="How much air.")
        assert not args.fan, "--fan is no longer valid, use --air instead"
    """
    changes = project.edit(before, "")
    assert "--air instead" in changes["flag_removed --fan"].advice.notice.text
    assert changes["flag_removed --air"].advice.notice is None


def test_a_long_notice_keeps_what_to_use_and_is_clean(project):
    before = f"def bake():\n    warn('bake is\\x1b[31m deprecated.\\n{' It is old.' * 40} Use fire.')"
    assert notice(project, before, "", "removed kiln.oven.bake") == "bake is deprecated. Use fire."


def test_a_parameter_may_be_no_plain_word(project):
    source = "def fire({}*args):\n    if any([*args]):\n        raise TypeError('It is deprecated.')\n"
    after = source.format("pot, cone, ")
    assert notice(project, source.format("pot, "), after, "position_changed kiln.oven.fire(*args)") is None
