"""An error leads to the commit that explains it, or to nothing."""

import pytest

OVEN = "kiln/oven.py"


def traceback(line, error, file="/venv/site-packages/kiln/oven.py"):
    frames = [("/app/main.py", "main()"), (file, line)]
    shown = "".join(f'  File "{path}", line 3, in run\n    {source}\n' for path, source in frames)
    return f"Traceback (most recent call last):\n{shown}{error}\n"


@pytest.fixture
def answers(project):
    """Release some source, make one change between two idle commits, release that, and ask."""

    def answers(before, after, text):
        before, after = ({OVEN: side} if isinstance(side, str) else side for side in (before, after))
        old = project.commit(before)
        project.commit({"kiln/idle.py": "a = 1"})
        cause = project.commit(after)
        releases = [("v1", old), ("v2", project.commit({"kiln/idle.py": "a = 2"}))]
        with project.interface() as interface:
            found = interface.find(text, releases)
        return [(name.qualified, *roles_of(cause, name)) for name in found]

    return answers


def roles_of(commit, name):
    roles = {
        "added": name.added_by,
        "changed": name.change and name.change.commits,
        "removed": name.removed_by,
    }
    assert all(commits == (commit,) for commits in roles.values() if commits)
    return [role for role, commits in roles.items() if commits]


def method(parameters, owner="Oven"):
    return f"class {owner}:\n    def fire(self, {parameters}): ...\n"


ABSTRACT = "from abc import ABC, abstractmethod\nclass Oven(ABC):\n    {}\n    def fire(self): ...\n"
UNEXPECTED = "TypeError: {}() got an unexpected keyword argument '{}'".format
TOO_MANY = "TypeError: {}() takes 2 positional arguments but 3 were given".format
BAKE = "def bake(make_pot):\n    make_pot({})\n"
CHOICES = "parser.add_argument('--fuel', choices={})"

LIGHT = (
    'def light(fuel):\n    if fuel not in {}:\n        raise ValueError(f"Unknown kind of fuel: {{fuel}}")'
)
UNPACK = traceback("a, b = oven.fire(\n    ^^^^", "ValueError: {} values to unpack ({})", "/app/a.py").format
CLASS_OR_FUNCTION = "class Lid: ...", "def Lid(): ..."


def needing(required, extra="spark"):
    extras = f'[project.optional-dependencies]\ngpu = ["{extra}"]'
    return {"pyproject.toml": f'[project]\nname = "kiln"\ndependencies = ["{required}"]\n{extras}'}


EXPLAINED = {
    "a typedef of another struct lacks a field": (
        {"include/kiln.h": "struct pot { int size; };\ntypedef struct pot pot_t;"},
        {"include/kiln.h": "struct pot { int size; };\nstruct jar { int a; };\ntypedef struct jar pot_t;"},
        "a.c:1:2: error: 'pot_t' has no member named 'size'",
        ("kiln.h:pot_t.size", "removed"),
    ),
    "a tuple grew": (
        "def fire(): return 1, 2",
        "def fire(): return 1, 2, 3",
        UNPACK("too many", "expected 2"),
        ("fire() of oven.py giving 2 values", "removed"),
    ),
    "a method's tuple was too short for newer code": (
        "class Oven:\n    def fire(self): return (1,)",
        "class Oven:\n    def fire(self):\n        both = 1, 2\n        return both",
        UNPACK("not enough", "expected 2, got 1"),
        ("fire() of oven.py giving 2 values", "added"),
    ),
    **{
        f"a class became a function: {line}": (
            *CLASS_OR_FUNCTION,
            traceback(line, error, "/app/a.py"),
            ("kiln.oven.Lid", "changed"),
        )
        for line, error in {
            "isinstance(pots['a'], oven.Lid)\n    ^^^": "TypeError: isinstance() arg 2 must be a type",
            "class Mine(Lid):": "TypeError: function() argument 'code' must be code, not str",
            "Lid.of_size(1)": "AttributeError: 'function' object has no attribute 'of_size'",
        }.items()
    },
    "a callback is called with less": (
        BAKE.format("a, size=1"),
        BAKE.format("a"),
        traceback("make_pot(a)", "TypeError: mine() missing 1 required positional argument: 'size'"),
        ("the call of make_pot() with 1 argument", "added"),
    ),
    "the project's message refuses a choice that it had": (
        LIGHT.format(["gas", "coal"]),
        LIGHT.format(["gas"]),
        "ValueError: Unknown kind of fuel: coal",
        ('"coal"', "removed"),
    ),
    "a new message names a value that was never a choice": (
        "",
        LIGHT.format(["gas"]),
        "ValueError: Unknown kind of fuel: gas",
        ('"Unknown kind of fuel: …"', "added"),
    ),
    "a requirement gained an upper bound": (
        needing("clay>=1"),
        needing("clay>=2, <3"),
        "kiln 2.0 requires clay<3,>=2, but you have clay 3.1 which is incompatible.",
        ("clay<3", "added"),
    ),
    "an extra needs more": (
        needing("clay", "spark_plug>=1"),
        needing("clay", "spark_plug>=2.9.0a0"),
        'kiln[gpu] 2.0 depends on spark-plug>=2.9.0a0; extra == "gpu"',
        ("spark-plug>=2.9.0a0", "added"),
    ),
    "an override lacks a keyword": (
        method("heat") + "def cool(): ...",
        method("heat, ctx=None") + "def cool(ctx=None): ...",
        UNEXPECTED("Mine.fire", "ctx"),
        ("kiln.oven.Oven.fire(ctx)", "added"),
    ),
    "an override lacks a position": (
        method("heat"),
        method("heat, ctx"),
        TOO_MANY("make.<locals>.Mine.fire"),
        ("kiln.oven.Oven.fire(ctx)", "added", "changed"),
    ),
    "an override needs what is no longer passed": (
        method("heat, ctx"),
        method("heat"),
        "TypeError: Mine.fire() missing 1 required positional argument: 'ctx'",
        ("kiln.oven.Oven.fire(ctx)", "removed"),
    ),
    "a default is gone": (
        method("heat=1"),
        method("heat"),
        "TypeError: Oven.fire() missing 1 required positional argument: 'heat'",
        ("kiln.oven.Oven.fire(heat)", "changed"),
    ),
    "a constructor wants a keyword": (
        "class Oven:\n    def __init__(self, heat, door=1): ...",
        "class Oven:\n    def __init__(self, heat, *, door=1): ...",
        TOO_MANY("Oven.__init__"),
        ("kiln.oven.Oven(door)", "changed"),
    ),
    "a function lost its **": (
        method("**options"),
        method(""),
        UNEXPECTED("Oven.fire", "heat"),
        ("kiln.oven.Oven.fire", "changed"),
    ),
    "a keyword is passed on to another library": (
        "def connect(extra_fuel=None, **options): ...",
        "def connect(**options): ...",
        UNEXPECTED("Loop.create_connection", "extra_fuel"),
        ("kiln.oven.connect(extra_fuel)", "removed"),
    ),
    "a package's name now means a class that passes the keyword on": (
        {
            "kiln/__init__.py": "from kiln.old import connect",
            "kiln/old.py": "class Connect:\n    def __init__(self, extra_fuel=None): ...\nconnect = Connect",
            "kiln/new.py": "def connect(**options): ...",
        },
        {"kiln/__init__.py": "from kiln.new import connect"},
        UNEXPECTED("Loop.create_connection", "extra_fuel"),
        ("kiln.connect(extra_fuel)", "removed"),
    ),
    "a callback is named like its parameter": (
        BAKE.format(""),
        BAKE.format("size=1"),
        UNEXPECTED("my_make_pot", "size"),
        ("the call make_pot(size=…)", "added"),
    ),
    "a traceback shows the callback's call": (
        BAKE.format(""),
        BAKE.format("size=1"),
        traceback("make_pot(size=1)", UNEXPECTED("mine", "size")),
        ("the call make_pot(size=…)", "added"),
    ),
    "another library's class is given a keyword": (
        "clay.Mixer()",
        "clay.Mixer(top_speed=1)",
        UNEXPECTED("Mixer.__init__", "top_speed"),
        ("the call Mixer(top_speed=…)", "added"),
    ),
    "a callback gets another position": (
        BAKE.format("a, b"),
        BAKE.format("a, b, c"),
        traceback("make_pot(a, b, c)", TOO_MANY("mine")),
        ("the call of make_pot() with 3 arguments", "added"),
    ),
    **{
        wording: (
            ABSTRACT.format(""),
            ABSTRACT.format("@abstractmethod"),
            f"TypeError: Can't instantiate abstract class Mine {wording}",
            ("kiln.oven.Oven.fire", "changed"),
        )
        for wording in (
            "with abstract methods cool, fire",
            "with abstract method fire",
            "without an implementation for abstract methods 'cool', 'fire'",
        )
    },
    "a key is gone": (
        "DEFAULTS = {'MAX_HEAT': 9}",
        "DEFAULTS = {}  # 'MAX_HEAT' is no more",
        "KeyError: 'MAX_HEAT'",
        ('"MAX_HEAT"', "removed"),
    ),
    "a choice is gone": (
        {OVEN: CHOICES.format(["gas", "coal"]), "kiln/mine.py": "ore = 'coal'"},
        CHOICES.format(["gas"]),
        "kiln: error: argument -f/--fuel: invalid choice: 'coal' (choose from 'gas')",
        ('"coal" beside --fuel', "removed"),
    ),
    "a submodule is no longer imported": (
        {"kiln/__init__.py": "from .oven import fire", OVEN: "import kiln.glaze", "kiln/glaze.py": ""},
        "def fire():\n    import kiln.glaze",
        "AttributeError: module 'kiln' has no attribute 'glaze'",
        ("kiln.glaze after `import kiln`", "removed"),
    ),
    "a part of a message": (
        '"""The door must be shut."""',
        'assert shut, (\n    "The door must "\n    "be shut before firing"\n)',
        "door must be shut",
        ('"door must be shut"', "added"),
    ),
    "a traceback that fills a message's holes": (
        "",
        'raise ValueError(f"Heat {heat!r} is over "\n    "the limit of %d." % limit)',
        "".join(
            f"[rank1]: {line}\r\n"
            for line in traceback(
                "raise ValueError(", "ValueError: Heat 9 is over the limit of 5."
            ).splitlines()
        ),
        ('"Heat … is over the limit of …."', "added"),
    ),
    "a message of C in a log": (
        {"src/oven.c": '/* WARN("Shelf %d holds %zu pots"); */'},
        {"src/oven.c": 'char c = \'"\'; WARN("Shelf %d holds %" PRIu64\n " pots\\n", shelf, count);'},
        "host:1:2 [0] oven.c:7 KILN WARN Shelf 3 holds 12 pots\nAborted",
        ('"Shelf … holds … pots"', "added"),
    ),
}

UNEXPLAINED = {
    "a tuple is only written out now": (
        "def fire(): return both()",
        "def fire(): return 1, 2",
        UNPACK("too many", "expected 2"),
    ),
    "a function that is new has another length": (
        "",
        "def fire(): return 1, 2, 3",
        UNPACK("too many", "expected 2"),
    ),
    "the line names another class": (
        *CLASS_OR_FUNCTION,
        traceback("isinstance(a, Pot)", "TypeError: isinstance() arg 2 must be a type"),
    ),
    "another method has the keyword": (method(""), method("ctx=None"), UNEXPECTED("Mine.cool", "ctx")),
    "the method always had it": (method("ctx"), method("ctx, heat=1"), UNEXPECTED("Mine.fire", "ctx")),
    "the counts do not fit": (method("a, b"), method("a, b, c"), TOO_MANY("Mine.fire")),
    "nothing passes the keyword on": (
        "def connect(extra_fuel=None): ...",
        "def connect(): ...",
        UNEXPECTED("Loop.create_connection", "extra_fuel"),
    ),
    "a callback's keyword is a plain word": (
        BAKE.format(""),
        BAKE.format("size=1"),
        UNEXPECTED("mine", "size"),
    ),
    "another constructor is given the keyword": (
        "",
        "def make(init_pot):\n    super().__init__(size=1)\n    init_pot(size=1)",
        UNEXPECTED("Mine.__init__", "size"),
    ),
    "the method is not abstract": (
        "",
        ABSTRACT.format(""),
        "TypeError: Can't instantiate abstract class Mine with abstract method fire",
    ),
    "the key is a plain word": ("", "a = {'name': 1}", "KeyError: 'name'"),
    "the key only moved": (
        "a = 'MAX_HEAT'",
        {OVEN: "", "kiln/b.py": "a = 'MAX_HEAT'"},
        "KeyError: 'MAX_HEAT'",
    ),
    "the choice is another program's": ("a = 'coal'", "", "argument --ore: invalid choice: 'coal'"),
    "the object is None": (method(""), "", "AttributeError: 'NoneType' object has no attribute 'fire'"),
    "only a parameter of the unpacked call changed": (
        "def fire(heat=1): ...",
        "def fire(heat=2): ...",
        traceback("a, b = fire()", "ValueError: too many values to unpack (expected 2)"),
    ),
    "the message could be anyone's": ("", 'raise ValueError(f"{a} is not supported")', "x is not supported"),
    "the message is mostly holes": (
        "",
        'raise ValueError(f"Expected {a} got {b}")',
        "RuntimeError: Expected all of the tensors to be on one device, but got two of them",
    ),
    "another library gave the message": (
        "",
        'raise ValueError("The door must be shut")',
        traceback("raise error", "ValueError: The door must be shut", "/venv/site-packages/car/door.py"),
    ),
}


@pytest.mark.parametrize("case", EXPLAINED)
def test_the_first_answer_explains_the_error(answers, case):
    *question, expected = EXPLAINED[case]
    assert answers(*question)[0] == expected


@pytest.mark.parametrize("case", UNEXPLAINED)
def test_there_is_no_answer_where_none_would_explain_the_error(answers, case):
    assert answers(*UNEXPLAINED[case]) == []


def releases_of(project, *texts):
    return [(f"v{number}", project.commit({OVEN: text})) for number, text in enumerate(texts)]


def test_an_error_gets_the_change_that_causes_it_and_a_name_gets_its_last(project):
    releases = releases_of(project, *map(method, ("heat=1, door=1", "heat, door=1", "heat, door=2")))
    with project.interface() as interface:
        error = interface.find("Oven.fire() missing 1 required positional argument: 'heat'", releases)[0]
        name = interface.find("Oven.fire", releases)[0]
    assert (error.changed_in, error.change.commits) == ("v1", (releases[1][1],))
    assert (name.changed_in, name.change.commits) == ("v2", (releases[2][1],))


def test_a_changed_default_is_told_for_a_flag_and_not_for_its_error(project):
    releases = releases_of(project, *(f"parser.add_argument('--fan', default={speed})" for speed in (1, 2)))
    with project.interface() as interface:
        assert interface.find("--fan", releases)[0].changed_in == "v1"
        assert interface.find("error: unrecognized arguments: --fan", releases)[0].changed_in is None


def test_an_override_of_either_of_two_classes_is_explained_only_if_its_name_says_which(project):
    texts = [method(oven) + method(pit, "Pit") for oven, pit in (("", ""), ("ctx", ""), ("ctx", "ctx"))]
    releases = releases_of(project, *texts)
    with project.interface() as interface:
        assert interface.find(UNEXPECTED("Mine.fire", "ctx"), releases) == ()
        (found,) = interface.find(UNEXPECTED("MyOven.fire", "ctx"), releases)
    assert found.added_by == (releases[1][1],)


def test_a_message_is_credited_to_the_commit_inside_a_merge_and_not_to_a_move(project):
    message = 'raise ValueError("The door must be shut")'
    old = project.commit({OVEN: ""})
    project.git("switch", "--create", "topic")
    cause = project.commit({OVEN: message})
    project.commit({OVEN: "", "kiln/door.py": message})
    project.git("switch", "main")
    project.commit({"kiln/idle.py": ""})
    project.git("merge", "--no-ff", "--message", "Merge", "topic")
    releases = [("v1", old), ("v2", project.commit({"kiln/door.py": "", "kiln/latch.py": message}))]
    with project.interface() as interface:
        (found,) = interface.find("ValueError: The door must be shut", releases)
    assert (found.releases, found.added_by) == (("v2",), (cause,))


def test_a_message_is_unknown_in_a_release_whose_file_the_clone_lacks(project):
    releases = releases_of(project, "a = 1", 'raise ValueError("The door must be shut")')
    blob = project.git("rev-parse", f"{releases[0][1]}:{OVEN}")
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with project.interface() as interface:
        (found,) = interface.find("The door must be shut", releases)
    assert (found.releases, found.unknown_in, found.added_by) == (("v1",), ("v0",), ())
